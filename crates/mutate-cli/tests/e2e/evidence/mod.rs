//! Suites that would fool a tool which trusts exit codes.

mod baseline;
mod controls;
mod disturbance;
mod time;

use crate::checkout::{Checkout, Report};

/// Two functions. `checked` has a test that asserts its results, and `unchecked` is left to `tests`.
fn project(tests: &str) -> Checkout {
    let checkout = Checkout::krate(
        "pub fn checked(a: u32) -> u32 { a * 2 }\npub fn unchecked(a: u32) -> u32 { a + 3 }\n",
    );
    let honest = "#[test]\nfn honest() { assert_eq!(demo::checked(5), 10); }\n";
    checkout.write("tests/suite.rs", format!("{honest}{tests}"));
    checkout
}

/// The right verdicts for [`project`], when no test asserts anything about `unchecked`.
#[track_caller]
fn assert_only_unchecked_survives(report: &Report) {
    assert_eq!((report.code, report.blocked()), (1, vec![]), "{:#}", report.json);
    assert!(report.mutants().len() >= 4);
    for mutant in report.mutants() {
        let expected = if mutant["line"] == 1 { "killed" } else { "survived" };
        assert_eq!(mutant["status"], expected, "{mutant:#}");
    }
}

#[track_caller]
fn assert_blocked(report: &Report, code: &str, words: &[&str]) {
    assert_eq!((report.code, report.blocked()), (2, vec![code]), "{:#}", report.json);
    assert!(report.json["score"].is_null());
    let message = report.json["blocked"][0]["message"].as_str().unwrap();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[track_caller]
fn assert_names(report: &Report, code: &str, test: &str) {
    let notices = report.json["notices"].as_array().unwrap();
    let notice = notices.iter().find(|notice| notice["code"] == code);
    assert!(notice.is_some_and(|n| n["message"].as_str().unwrap().contains(test)), "{notices:#?}");
}

/// A folder outside the checkout that its tests may write to, as a Rust string literal.
fn outside(checkout: &Checkout) -> String {
    let folder = checkout.root.with_file_name("outside");
    std::fs::create_dir(&folder).unwrap();
    checkout.write("mutate.toml", format!("[sandbox]\nwritable = [{folder:?}]\n"));
    format!("{folder:?}")
}

fn add_tests(checkout: &Checkout, tests: &str) {
    checkout.write("tests/suite.rs", checkout.read("tests/suite.rs") + tests);
}
