//! Doctests of every kind, merged into one binary or not.

use super::{check, field, manifest, project};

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
