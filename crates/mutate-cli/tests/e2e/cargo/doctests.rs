//! Doctests of every kind, merged into one binary or not.

use super::{check, field, manifest, project};
use crate::checkout::Checkout;

const LIBRARY: &str = r#"/// ```
/// assert_eq!(demo::plain(5), 7);
/// ```
pub fn plain(a: u32) -> u32 { a + 2 } // killed
/// ```should_panic
/// assert!(demo::panics(5) != 7);
/// ```
pub fn panics(a: u32) -> u32 { a + 2 } // killed
/// ```should_panic,standalone_crate
/// assert!(demo::apart(5) != 7);
/// ```
pub fn apart(a: u32) -> u32 { a + 2 } // killed
/// ```no_run
/// assert_eq!(demo::unrun(5), 7);
/// ```
/// ```ignore
/// assert_eq!(demo::unrun(5), 7);
/// ```
/// ```compile_fail
/// let text: &str = demo::unrun(5);
/// ```
pub fn unrun(a: u32) -> u32 { a + 2 } // uncovered
/// ```standalone_crate
/// demo::unchecked(5);
/// ```
pub fn unchecked(a: u32) -> u32 { a + 2 } // survived
"#;

#[test]
fn each_kind_of_doctest_counts_as_rustdoc_counts_it() {
    for edition in [2021, 2024] {
        let manifest = manifest("demo", edition, "[lib]\ntest = false\n");
        let report = check(&project(&[("Cargo.toml", &manifest), ("src/lib.rs", LIBRARY)]), &[]);
        assert_eq!(field(&report, "src/lib.rs", 4, "/killed_by"), "src/lib.rs - plain (line 1)");
    }
}

#[test]
fn a_doctest_that_cannot_be_merged_still_judges() {
    let library = r#"/// ```
/// assert_eq!(module_path!(), "rust_out");
/// assert_eq!(demo::SEVEN, 7);
/// ```
pub const SEVEN: u32 = FIVE + TWO; // killed
const FIVE: u32 = 5;
const TWO: u32 = 2;
"#;
    let manifest = manifest("demo", 2021, "[lib]\ntest = false\n");
    check(&project(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]), &[]);
}

#[test]
fn denied_warnings_stop_no_switch_and_still_fail_a_doctest_that_counts_on_them() {
    let library = "#![deny(warnings)]
/// ```
/// assert_eq!(demo::pick(true), 1);
/// ```
/// ```compile_fail
/// #![deny(unused_must_use)]
/// demo::pick(true);
/// ```
#[must_use]
pub fn pick(first: bool) -> u8 { if first { 1 } else { 2 } }
";
    let report = Checkout::krate(library).report(&["--all"]);
    assert_eq!((report.code, report.with_status("killed").len()), (1, 3), "{:#}", report.json);
}
