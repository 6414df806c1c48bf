//! Reading `mutate.toml`.

use super::{ADAPTER, flags};
use crate::checkout::Checkout;

#[test]
fn each_mistake_names_its_line_and_its_fix() {
    let checkout = Checkout::new(&[]);
    for (text, words) in [
        ("\ntreshold = 80", "mutate.toml:2: unknown key `treshold`. Did you mean `threshold`?"),
        ("new_ignores = 'review'", "Did you mean `new-ignores`?"),
        ("new-ignores = 'reveiw'", "unknown value `reveiw`. Did you mean `review`?"),
        ("[rust]\nfeature = []", ":2: unknown key `feature`. Did you mean `features`?"),
        ("[ruby]\ntest_command = []", "Did you mean `test-command`?"),
        ("[sandbx]", "Did you mean `sandbox`?"),
        ("operators = [\n'default',\n'comparision']", ":3: unknown operator `comparision`"),
        ("operators = ['arithmatic']", "Did you mean `arithmetic`?"),
        ("operators = []", "Name some, or remove the key."),
        ("threshold = 120", ":1: the threshold 120 is no percentage. Give a number from 0 to 100."),
        ("threshold = 0.9", "90"),
        ("threshold = '90'", "Write a number there."),
        ("exclude = 'src/**'", "Write a list in [brackets] there."),
        ("exclude = [\n'src/[a']", ":2: in `src/[a`: unclosed"),
        ("[limits]\ntime = 3", ":2: 3 is no length of time. Write one with its unit"),
        ("[limits]\nmemory = '2048'", "is no size. Write one with its unit"),
        ("[adapters.x]\nfiles = []\ncommand = []", ":3: this command is empty"),
        ("[adapters.x]\nfiles = []\ncommand = ['x']", "Give it either `test-command` or"),
        ("[adapters.x]\nrunner = 'ruby'", ":1: missing key `files`. Add it."),
        ("threshold = 80\nthreshold = 70", "mutate.toml:2: duplicate key"),
        ("\n\ninclude = [src]", "mutate.toml:3: "),
        ("threshold =\u{a0}80", r#"this line: "threshold =\u{a0}80""#),
    ] {
        checkout
            .write("mutate.toml", text)
            .report(&["list", "--all"])
            .assert_blocked("config", words);
    }
}

#[test]
fn a_config_in_other_capitals_is_not_passed_over() {
    let checkout = Checkout::new(&[("Mutate.toml", "threshold = 100")]);
    checkout.report(&["list", "--all"]).assert_blocked("config", "Mutate.toml");
}

#[test]
fn byte_order_mark_and_crlf_change_nothing_and_utf16_is_named() {
    let checkout = flags("threshold = 62.5", "a", "");
    let text = checkout.read("mutate.toml");
    let report = checkout.write("mutate.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let report = report.report(&["list", "--since", "main"]);
    assert_eq!((report.json["threshold"].as_f64(), report.notices()), (Some(62.5), vec![]));
    for mark in ["\u{feff}", ""] {
        let units = mark.encode_utf16().chain(text.encode_utf16());
        checkout.write("mutate.toml", units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        checkout.report(&["list"]).assert_blocked("config", "UTF-16");
    }
}

#[test]
fn nearest_file_applies_and_its_globs_and_commands_start_at_its_folder() {
    let checkout = Checkout::new(&[
        ("mutate.toml", "threshold = 10"),
        ("api/mutate.toml", &format!("exclude = ['src/made']\n{}", *ADAPTER)),
        ("api/adapter.py", include_str!("flags_adapter.py")),
        ("api/src/flags.sh", "a=yes\n"),
        ("api/src/made/table.sh", "b=yes\n"),
        ("api/tests/check.sh", ". ./src/flags.sh && [ $a = yes ]\n"),
    ]);
    let report = checkout.commit().report(&["-C", "api/src", "--all"]);
    report.assert_ends(0, "passed");
    assert_eq!(report.field("path"), ["api/src/flags.sh"]);
    assert_eq!(report.json["threshold"], 90);
}

#[test]
fn pattern_that_matches_nothing_is_a_warning() {
    let report = flags("exclude = ['generated/**']", "a", "").report(&["list"]);
    report.assert_ends(0, "partial");
    report.assert_notice("unmatched_pattern", "`exclude` pattern \"generated/**\"");
    assert_eq!(report.mutants().len(), 1);
}

#[test]
fn staged_run_takes_config_and_ignores_from_the_index() {
    let checkout = flags("", "a", "");
    checkout.git(&["add", "-A"]);
    checkout.ignore(&checkout.ids()[0]).configure("not toml");
    let report = checkout.report(&["--staged"]);
    report.assert_ends(1, "failed");
    report.assert_notice("unstaged_settings", "mutate-ignore.toml");
    checkout.git(&["add", "mutate-ignore.toml"]);
    checkout.report(&["--staged"]).assert_ends(0, "passed");
}

#[test]
fn sandbox_settings_reach_the_tests() {
    let checkout = flags("[sandbox]\nenv = { MODE = 'x' }\nwritable = ['~/shared']", "a", "a");
    let home = checkout.scratch.path().join("home");
    std::fs::create_dir_all(home.join("shared")).unwrap();
    let test = format!("{}echo \"$MODE\" > ~/shared/mode\n", checkout.read("tests/check.sh"));
    let mut command = checkout.write("tests/check.sh", test).mutate_command(&[]);
    assert!(command.env("HOME", &home).output().unwrap().status.success());
    assert_eq!(std::fs::read_to_string(home.join("shared/mode")).unwrap(), "x\n");
}
