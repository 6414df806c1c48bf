//! What tests find in a sandbox, beyond the tracked files.

use super::{acting, contents, statuses};
use crate::checkout::Run;

const NEEDS: &str = r#"
set -e
test "$(cat .env config/master.key node_modules/pad/7 near far ../beside)" = abcaad
test "$(git describe --tags)" = v1
git ls-files | grep -q src/lib.rs
test -z "$(git status --porcelain)"
git tag "made-by-a-test-$$"
echo used > db/test.sqlite3
mkdir -p node_modules/.cache
"#;

#[test]
fn ignored_files_links_run_bits_and_git_work_as_in_the_checkout_even_from_a_hook() {
    let checkout = acting(&[("fails", "panic!()"), ("passes", "")]);
    let test = r#"#[test] fn has_what_it_needs() {
        assert!(Command::new("bin/needs").status().unwrap().success());
        super::passes();
    }"#;
    checkout.write("src/tests.rs", checkout.read("src/tests.rs") + test);
    checkout.write(".gitignore", "Cargo.lock\n.env\n*.key\n/far\n/db\n/node_modules\n/target\n");
    checkout.write(".env", "a").write("config/master.key", "b").write("../beside", "d");
    checkout.write("db/test.sqlite3", "").write("bin/needs", format!("#!/bin/sh -x{NEEDS}"));
    for number in 0..600 {
        checkout.write(&format!("node_modules/pad/{number}"), "c");
    }
    let links = r#"chmod +x bin/needs; ln -s .env near; ln -s "$PWD/.env" far"#;
    assert_eq!(Run::of(checkout.command("sh").args(["-ec", links])).code, 0);
    checkout.commit().git(&["tag", "v1"]);
    // The change that `mutate` makes to its copy is none of the script's business.
    checkout.git(&["update-index", "--assume-unchanged", "src/lib.rs"]);

    let before = contents(&checkout.root);
    let mut mutate = checkout.mutate_command(&["--all", "--format", "json"]);
    mutate.env("GIT_DIR", checkout.root.join(".git"));
    mutate.env("GIT_INDEX_FILE", checkout.root.join(".git/index"));
    assert_eq!(statuses(&Run::of(&mut mutate).report()), ["killed", "survived"]);
    assert_eq!(contents(&checkout.root), before);
}
