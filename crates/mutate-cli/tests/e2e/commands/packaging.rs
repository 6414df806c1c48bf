//! The gems that a release publishes, as Bundler meets them.

use std::path::Path;

use super::assert_has;
use crate::checkout::{Checkout, Run};

/// Those of a new Rails 8 application that have no binary, and Windows.
const OTHER_PLATFORMS: [&str; 3] = ["arm-linux-gnu", "arm-linux-musl", "x64-mingw-ucrt"];

#[test]
fn gem_resolves_on_every_platform_and_says_where_it_has_no_binary() {
    let checkout = Checkout::new(&[("binary", "#!/bin/sh\necho the binary ran\n")]);
    let run = |program: &str, args: &[&str], gems: &str| {
        Run::of(checkout.command(program).args(args).env("BUNDLE_PATH", gems))
    };
    let succeed = |program: &str, args: &[&str], gems: &str| {
        let run = run(program, args, gems);
        assert_eq!(run.code, 0, "{program} {args:?}: {}{}", run.stdout, run.stderr);
        run.stdout
    };
    let pack = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packaging/pack");
    succeed(pack.to_str().unwrap(), &["binary", "source/gems"], "");
    succeed("gem", &["generate_index", "--directory", "source"], "");
    let source = checkout.root.join("source");
    let gemfile =
        format!("source 'file://{}'\ngem 'mutate-cli', require: false\n", source.display());
    checkout.write("Gemfile", gemfile);
    succeed("bundle", &[&["lock", "--add-platform"][..], &OTHER_PLATFORMS].concat(), "native");
    succeed("bundle", &["install"], "native");
    assert_eq!(succeed("bundle", &["exec", "mutate"], "native"), "the binary ran\n");

    checkout.write(".bundle/config", "BUNDLE_FORCE_RUBY_PLATFORM: \"true\"\n");
    succeed("bundle", &["install"], "other");
    let blocked = run("bundle", &["exec", "mutate"], "other");
    assert_has(&blocked.stderr, "has no binary");
    assert_eq!([blocked.code, run("bundle", &["exec", "mutate", "hook"], "other").code], [2, 1]);
}
