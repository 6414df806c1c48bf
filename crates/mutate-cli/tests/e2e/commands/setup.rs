//! `mutate init`, `mutate doctor` and `mutate clean`.

use super::{assert_has, flags};
use crate::checkout::{Checkout, Run};

#[test]
fn init_fits_the_project_changes_nothing_and_never_overwrites() {
    let checkout = Checkout::krate("pub fn half(n: u32) -> u32 {\n    n / 2\n}\n");
    let before = checkout.commit().report(&["list", "--all"]);
    assert_eq!(checkout.mutate(&["init", "-C", "src"]).code, 0);
    let after = checkout.report(&["list", "--all"]);
    for field in ["mutants", "threshold", "notices", "review_new_ignores"] {
        assert_eq!(before.json[field], after.json[field], "{field}");
    }
    let text = checkout.read("mutate.toml");
    assert!(text.contains("[rust]") && !text.contains("[ruby]"), "{text}");
    assert_has(&text, "include = [\"src/**\"]");

    let settings = text.lines().skip(2).map(|line| format!("{}\n", line.trim_start_matches("# ")));
    let switched_on: String = settings.collect();
    let report = checkout.write("mutate.toml", &switched_on).report(&["list", "--all"]);
    assert_eq!(report.json["mutants"], before.json["mutants"]);
    assert_eq!(checkout.mutate(&["init", "-C", "src"]).code, 2);
    assert_eq!(checkout.read("mutate.toml"), switched_on);
}

#[test]
fn doctor_plants_both_changes_and_leaves_the_checkout_alone() {
    let checkout = flags("", "a", "a");
    checkout.write("src/a_file_that_nothing_loads.sh", "b=yes\n");
    let status = checkout.git(&["status", "--porcelain"]);
    let run = checkout.mutate(&["doctor"]);
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert_has(&run.stdout, "ok    base: main");
    assert_has(&run.stdout, "ok    a change to src/flags.sh that the tests must catch");
    assert_has(&run.stdout, "ok    a change to src/flags.sh that the tests must not notice");
    assert_eq!(checkout.git(&["status", "--porcelain"]), status);
}

#[test]
fn doctor_fails_where_the_gate_could_not_fire() {
    let checkout = flags("", "a", "a");
    let failing = |args: &[&str], words: &str| {
        let run = checkout.mutate(&[&["doctor"], args].concat());
        assert_eq!(run.code, 2, "{}", run.stdout);
        assert_has(&run.stdout, words);
    };
    failing(&["--since", "nowhere"], "FAIL  base");
    checkout.write("tests/check.sh", "true\n");
    failing(&[], "FAIL  a change to src/flags.sh that the tests must catch");
    checkout.write("tests/check.sh", "[ $(wc -c < src/flags.sh) = 6 ]\n");
    failing(&[], "FAIL");
    checkout.check("z");
    failing(&[], "fails before any mutation");
    checkout.configure("treshold = 1");
    failing(&[], "FAIL  config");
}

#[test]
fn doctor_names_a_missing_tool() {
    let checkout = Checkout::krate("pub fn half(n: u32) -> u32 {\n    n / 2\n}\n");
    let run = Run::of(checkout.mutate_command(&["doctor"]).env("PATH", "/nowhere"));
    assert_eq!(run.code, 2);
    assert_has(&run.stdout, "FAIL  tools: `cargo` does not run");
}

#[test]
fn clean_removes_sandboxes_and_saved_runs() {
    let checkout = flags("", "a", "a");
    let id = &checkout.report(&[]).field("id")[0];
    assert_eq!(checkout.mutate(&["clean"]).code, 0);
    let files = Run::of(checkout.command("find").arg(&checkout.cache).args(["-name", "*.sh"]));
    assert_eq!(files.stdout, "");
    assert_has(&checkout.mutate(&["show", id]).stdout, "pending");
}
