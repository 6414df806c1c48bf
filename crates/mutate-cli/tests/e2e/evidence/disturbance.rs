//! Tests that get in each other's way.

use super::{add_tests, assert_only_unchecked_survives, outside, project};
use crate::checkout::Checkout;

#[test]
fn tests_that_share_a_lock_get_the_same_verdicts_at_any_number_of_jobs() {
    let checkout = project("");
    let folder = outside(&checkout);
    add_tests(&checkout, &format!(
        "#[test] fn holds_the_lock() {{
            demo::unchecked(9);
            let lock = std::fs::File::create(std::path::Path::new({folder}).join(\"lock\")).unwrap();
            lock.try_lock().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(20));
        }}"
    ));
    for jobs in ["-j1", "-j8"] {
        assert_only_unchecked_survives(&checkout.report(&["--all", jobs]));
    }
}

#[test]
fn a_file_left_by_an_earlier_run_hides_no_kill() {
    let checkout = Checkout::krate(
        "fn write() { std::fs::write(\"saved\", [1]).unwrap(); }\npub fn save() {\n    write();\n}\n\
         #[test] fn saves() { save(); assert!(std::path::Path::new(\"saved\").exists()); }",
    );
    let report = checkout.report(&["--all", "-j8"]);
    let removals: Vec<_> = report.mutants().iter().filter(|m| m["function"] == "save").collect();
    assert!(!removals.is_empty());
    assert!(removals.iter().all(|mutant| mutant["status"] == "killed"), "{removals:#?}");
    assert!(!checkout.root.join("saved").exists());
}
