//! Suites that are wrong, or absent, before any mutation.

use super::{assert_blocked, assert_names, assert_only_unchecked_survives, project};
use crate::checkout::Checkout;

#[test]
fn a_red_test_blocks_with_its_name_and_output() {
    let checkout = project("#[test]\nfn broken() { panic!(\"the reason\"); }");
    assert_blocked(&checkout.report(&["--all"]), "baseline_failed", &["broken", "the reason"]);
}

#[test]
fn a_hanging_test_blocks_with_its_name() {
    let checkout = project("#[test]\nfn stuck() { loop { std::thread::park(); } }");
    checkout.write("mutate.toml", "[limits]\nbaseline-time = \"1s\"\n");
    assert_blocked(&checkout.report(&["--all"]), "baseline_failed", &["stuck", "1.0 s"]);
}

#[test]
fn with_no_tests_every_mutant_is_uncovered() {
    let checkout =
        Checkout::krate("pub const MOST: u32 = 7;\npub fn f(a: u32) -> u32 { a + MOST }\n");
    let report = checkout.report(&["--all"]);
    assert_eq!((report.code, report.json["score"].as_f64()), (1, Some(0.0)));
    assert_eq!(report.with_status("uncovered").len(), report.mutants().len());
}

#[test]
fn a_test_that_fails_alone_runs_with_its_suite() {
    let report = project(
        "use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
         static READY: AtomicBool = AtomicBool::new(false);
         #[test] fn a_prepares() { READY.store(true, SeqCst); }
         #[test] fn b_depends() { assert!(READY.load(SeqCst)); demo::unchecked(9); }",
    )
    .report(&["--all"]);
    assert_only_unchecked_survives(&report);
    assert_names(&report, "order_dependent_test", "b_depends");
}
