//! Members that reach a change, members that do not, and several workspaces in one repository.

use super::{ADD, check, field, manifest, project};

const NO_TESTS: &str = "[lib]\ntest = false\ndoctest = false\n";

#[test]
fn only_members_that_reach_the_change_are_built_and_features_stay_unified() {
    let core = format!("#[cfg(feature = \"sums\")] {ADD}");
    let broken = "[dependencies]\nbase = { path = \"../base\", features = [\"sums\"] }\n";
    let app = "[lib]\ndoctest = false\n[dependencies]\ncalc.path = \"../calc\"\n";
    let checkout = project(&[
        (
            "Cargo.toml",
            "[workspace]\nresolver = \"2\"\nmembers = [\"base\", \"calc\", \"app\", \"red\"]\n",
        ),
        ("base/Cargo.toml", &manifest("base", 2021, "[features]\nsums = []\n")),
        ("base/src/lib.rs", &format!("{core}#[test] fn red() {{ panic!() }}")),
        (
            "calc/Cargo.toml",
            &manifest(
                "calc",
                2021,
                &format!("{NO_TESTS}[dependencies]\nbase.path = \"../base\"\n"),
            ),
        ),
        ("calc/src/lib.rs", "pub fn triple(a: u32) -> u32 { base::add(a, 0) * 3 } // killed\n"),
        ("app/Cargo.toml", &manifest("app", 2021, app)),
        ("app/src/lib.rs", "#[test] fn triples() { assert_eq!(calc::triple(5), 15); }"),
        ("red/Cargo.toml", &manifest("red", 2021, broken)),
        ("red/build.rs", "fn main() { panic!() }"),
        ("red/src/lib.rs", "compile_error!(\"it cannot reach the change\");"),
    ]);
    let report = check(&checkout, &["calc"]);
    assert_eq!(field(&report, "calc/src/lib.rs", 1, "/killed_by"), "triples");

    // What was passed over is built as soon as a change needs it.
    assert_eq!(checkout.report(&["--all", "base"]).blocked(), ["build_failed"]);
}

#[test]
fn a_member_reaches_a_change_by_running_its_binary_or_including_its_file() {
    let tests = r#"#[path = "../../tool/src/shared.rs"] mod shared;
#[test] fn includes() { assert_eq!(shared::add(5, 2), 7); }
#[test] fn runs() {
    assert_eq!(std::process::Command::new("../target/debug/tool").output().unwrap().stdout, b"7");
}"#;
    let main = "fn main() {\n    print!(\"{}\", std::env::args().count() + 6); // killed\n}\n";
    let checkout = project(&[
        ("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"tool\", \"checks\"]\n"),
        ("tool/Cargo.toml", &manifest("tool", 2021, "")),
        ("tool/src/main.rs", main),
        ("tool/src/shared.rs", ADD),
        ("tool/tests/builds_the_binary.rs", ""),
        ("checks/Cargo.toml", &manifest("checks", 2021, NO_TESTS)),
        ("checks/src/lib.rs", ""),
        ("checks/tests/all.rs", tests),
    ]);
    check(&checkout, &[]);
}

#[test]
fn each_workspace_in_a_repository_judges_its_own_files() {
    let untested = ADD.replace("killed", "uncovered");
    let tested = format!("{ADD}#[test] fn adds() {{ assert_eq!(add(5, 2), 7); }}");
    let checkout = project(&[
        ("one side/Cargo.toml", &manifest("demo", 2021, "")),
        ("one side/src/lib.rs", &tested),
        ("tools/other/Cargo.toml", &manifest("demo", 2021, NO_TESTS)),
        ("tools/other/src/lib.rs", &untested),
    ]);
    assert_eq!(check(checkout.commit(), &[]).json["score"], 50.0);
}

#[test]
fn staged_manifests_decide_what_is_built() {
    let tested = format!("{ADD}#[test] fn adds() {{ assert_eq!(add(5, 2), 7); }}");
    let checkout = project(&[("Cargo.toml", &manifest("demo", 2021, "")), ("src/lib.rs", "")]);
    checkout.commit().write("src/lib.rs", tested).git(&["add", "-A"]);
    checkout.write("Cargo.toml", "half an edit");
    let report = checkout.report(&["--staged"]);
    assert_eq!(report.json["score"], 100.0, "{:#}", report.json["blocked"]);
}

#[test]
fn a_member_that_cargo_test_leaves_out_judges_if_it_builds() {
    let extra = "[lib]\ndoctest = false\n[dependencies]\ndemo.path = \"..\"\n";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, "[workspace]\nmembers = [\"extra\"]\n")),
        ("src/lib.rs", ADD),
        ("extra/Cargo.toml", &manifest("extra", 2021, extra)),
        ("extra/src/lib.rs", "#[test] fn adds() { assert_eq!(demo::add(5, 2), 7); }"),
    ]);
    check(&checkout, &[]);

    checkout.write("extra/src/lib.rs", "compile_error!(\"for another platform\");");
    checkout.write("src/lib.rs", ADD.replace("killed", "uncovered"));
    assert!(check(&checkout, &[]).notices().contains(&"members_left_out"));
}
