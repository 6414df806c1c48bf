//! What happens to switches that do not compile.

use super::{ADD, check, field, manifest, project};

const NO_DOCTESTS: &str = "[lib]\ndoctest = false\n";

#[test]
fn an_unviable_mutant_is_asked_about_again_when_other_code_changes() {
    let library = r#"mod money;
pub fn total(a: money::Money, b: money::Money) -> money::Money { a + b } // unviable
"#;
    let operator = |name: &str, method: &str| {
        format!(
            "impl std::ops::{name} for Money {{ type Output = Self; fn {method}(self, _: Self) -> Self {{ self }} }}\n"
        )
    };
    let money = format!("pub struct Money;\n{}", operator("Add", "add"));
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, NO_DOCTESTS)),
        ("src/lib.rs", library),
        ("src/money.rs", &money),
    ]);
    check(&checkout, &[]);
    let report = check(&checkout, &[]);
    assert!(
        field(&report, "src/lib.rs", 2, "/evidence/detail").as_str().unwrap().contains("E0369")
    );

    checkout.write("src/money.rs", money + &operator("Sub", "sub") + &operator("Mul", "mul"));
    let report = checkout.report(&["--all"]);
    assert_eq!(report.with_status("uncovered").len(), report.mutants().len());
}

#[test]
fn a_const_fn_is_switched_unless_the_compiler_runs_it() {
    let library = "pub const fn free(a: u32) -> u32 { a + 2 } // killed
const fn inner(a: u32) -> u32 { a + 2 } // killed
pub const fn outer(a: u32) -> u32 { inner(a) * 3 } // killed
pub const fn unchanged(a: u32) -> u32 { free(a) }
";
    let tests = "const OUTER: u32 = demo::outer(5);
#[test] fn both() { assert_eq!((demo::unchanged(5), OUTER), (7, 21)); }";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, &format!("{NO_DOCTESTS}test = false\n"))),
        ("src/lib.rs", library),
        ("tests/constant.rs", tests),
    ]);
    let report = check(&checkout, &[]);
    let engines = [1, 2, 3].map(|line| field(&report, "src/lib.rs", line, "/evidence/engine"));
    assert_eq!(engines, ["fast", "plain", "plain"]);
}

#[test]
fn a_project_whose_code_or_tests_do_not_build_is_shown_its_own_error() {
    for condition in ["all()", "test"] {
        let library = format!("{ADD}#[cfg({condition})] fn wrong(a: u32) -> String {{ a + 1 }}\n");
        let checkout =
            project(&[("Cargo.toml", &manifest("demo", 2021, "")), ("src/lib.rs", &library)]);
        let report = checkout.report(&["--all"]);
        assert_eq!(report.blocked(), ["build_failed"]);
        let message = report.json["blocked"][0]["message"].as_str().unwrap();
        assert!(message.contains("E0308") && !message.contains("__mutate"), "{message}");
    }
}

#[test]
fn a_project_that_refuses_every_switch_is_judged_by_edits() {
    let off = "#[cfg(any())] fn off(a: u32) -> u32 { a + 2 } // not_built\n";
    let library = ADD.replace("killed", "survived") + off + "#[test] fn calls() { add(5, 2); }";
    let script = r#"fn main() { assert!(!include_str!("src/lib.rs").contains("__mutate")); }"#;
    let manifest = manifest("demo", 2021, NO_DOCTESTS);
    let checkout =
        project(&[("Cargo.toml", &manifest), ("build.rs", script), ("src/lib.rs", &library)]);
    assert!(check(&checkout, &[]).notices().contains(&"plain_fallback"));
}
