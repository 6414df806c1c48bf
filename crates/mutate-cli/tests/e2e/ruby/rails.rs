//! The shop in `examples/`, with real Rails and Bootsnap.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::*;

const SURVIVORS: [&str; 4] =
    ["4: 5000 -> 5001", "7: , dependent: :delete_all -> ", "16: >= -> >", "10: > -> >="];

pub(super) fn shop() -> Checkout {
    let shop = Checkout::example("rails-shop");
    let packages = [
        ("railties", "ruby-railties"),
        ("activerecord", "ruby-activerecord"),
        ("bootsnap", "ruby-bootsnap"),
        ("sqlite3", "ruby-sqlite3"),
    ];
    require_packages(&shop, &packages);
    shop
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.flat_map(read).collect()
}

#[test]
fn the_shop_has_four_survivors_whatever_the_state_of_bootsnaps_cache() {
    let shop = shop();
    let check = |paths: &[&str]| {
        let before = contents(&shop.root);
        let report = shop.report(&[&["--all", "-j1"], paths].concat());
        assert_eq!(report.with_status("survived"), SURVIVORS, "{:#}", report.json["blocked"]);
        assert_eq!(verdicts(&report).len(), report.with_status("killed").len() + 4);
        assert!(contents(&shop.root) == before, "the checkout or its cache has changed");
    };
    check(&[]);

    let models = ["app/models/order.rb", "app/models/product.rb"];
    succeed(shop.command("bin/rails").arg("test").env("PARALLEL_WORKERS", "1"));
    assert!(shop.root.join("tmp/cache/bootsnap").is_dir());
    check(&models);

    let cache = shop.root.join("tmp/cache");
    let explicit = format!("require 'bootsnap'\nBootsnap.setup(cache_dir: {cache:?})");
    let boot = shop.read("config/boot.rb").replace("require 'bootsnap/setup'", &explicit);
    shop.write("config/boot.rb", boot);
    check(&models);
}

#[test]
fn a_cache_that_fails_every_mutant_blocks_the_shop() {
    let shop = shop();
    let cache = "RubyVM::InstructionSequence.singleton_class.prepend(Module.new do
          def load_iseq(path)
            cached = \"tmp/compiled/#{File.basename(path)}\"
            raise 'stale compile cache' if File.exist?(cached) && File.read(cached) != File.read(path)

            super
          end
        end)\n";
    shop.write("config/boot.rb", shop.read("config/boot.rb") + cache);
    shop.write("tmp/compiled/line_item.rb", shop.read("app/models/line_item.rb"));
    let only = ["--tests", "test/models/order_test.rb", "app/models/line_item.rb"];
    let report = shop.report(&[&["--all", "-j1"], &only[..]].concat());
    let message = blocked_message(&report, "suspicious_run");
    assert!(message.contains("stale compile cache"), "{message}");
}
