//! A plain command as the only test.

use super::{TWO, shell_project};

#[test]
fn a_command_that_cannot_start_blocks_and_kills_nothing() {
    let checkout = shell_project("a=1\n", "", TWO);
    checkout
        .write("mutate.toml", checkout.read("mutate.toml").replace("\"sh\"", "\"no-such-shell\""));
    let report = checkout.report(&["--all"]);
    assert_eq!(report.blocked(), ["environment"]);
    assert_eq!(report.with_status("pending"), ["1: 1 -> 2"]);
}

#[test]
fn setup_runs_unmutated_before_the_command() {
    let checkout = shell_project("a=1\n", ". ./lib.sh; [ $a = 1 ] && grep a=1 prepared", TWO);
    let setup = "[sandbox]\nsetup = [\"cp\", \"lib.sh\", \"prepared\"]\n";
    checkout.write("mutate.toml", checkout.read("mutate.toml") + setup);
    let report = checkout.report(&["--all"]);
    assert_eq!(report.code, 0, "{:#}", report.json["blocked"]);
    assert_eq!(report.with_status("killed"), ["1: 1 -> 2"]);
    assert!(!checkout.root.join("prepared").exists());
}

#[test]
fn a_file_that_nothing_mentions_is_uncovered() {
    let report = shell_project("a=1\n", "true", TWO).report(&["--all"]);
    assert_eq!(report.with_status("uncovered"), ["1: 1 -> 2"]);
    assert_eq!(report.code, 1);
}

#[test]
fn tests_that_load_an_installed_copy_give_no_survivors() {
    let checkout = shell_project("a=1\n", ". ./installed/lib; [ $a = 1 ] # source lib.sh", TWO);
    let report = checkout.write("installed/lib", "a=1\n").report(&["--all"]);
    assert_eq!(report.blocked(), ["suspicious_run"]);
}
