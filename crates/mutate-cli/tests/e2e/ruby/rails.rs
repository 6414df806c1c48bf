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
    shop.write("mutate.toml", "operators = [\"comparison\", \"constant\", \"declaration\"]\n");
    let check = |path: &str, survivors: &[&str]| {
        let before = contents(&shop.root);
        let report = shop.report(&["--all", "-j1", path]);
        assert_eq!(report.with_status("survived"), survivors, "{:#}", report.json["blocked"]);
        assert_eq!(verdicts(&report).len(), report.with_status("killed").len() + survivors.len());
        assert!(contents(&shop.root) == before, "the checkout or its cache has changed");
    };
    check(".", &SURVIVORS);

    succeed(shop.command("bin/rails").arg("test").env("PARALLEL_WORKERS", "1"));
    assert!(shop.root.join("tmp/cache/bootsnap").is_dir());
    let cache = shop.root.join("tmp/cache");
    let explicit = format!("require 'bootsnap'\nBootsnap.setup(cache_dir: {cache:?})");
    let boot = shop.read("config/boot.rb").replace("require 'bootsnap/setup'", &explicit);
    shop.write("config/boot.rb", boot);
    check("app/models/product.rb", &SURVIVORS[3..]);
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
    let test = "require 'test_helper'
        class ItemTest < ActiveSupport::TestCase
          test('costs') { assert LineItem.first.cents }
        end";
    shop.write("test/models/item_test.rb", test);
    let only = ["--tests", "test/models/item_test.rb", "app/models/line_item.rb"];
    let report = shop.report(&[&["--all", "-j1"], &only[..]].concat());
    let message = blocked_message(&report, "suspicious_run");
    assert!(message.contains("stale compile cache"), "{message}");
}
