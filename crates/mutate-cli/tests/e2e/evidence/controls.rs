//! Suites that fail, or pass, for reasons other than the mutant.

use super::{
    add_tests, assert_blocked, assert_names, assert_only_unchecked_survives, outside, project,
};

#[test]
fn an_honest_all_killed_run_passes_and_says_which_controls_held() {
    let checkout = project("#[test]\nfn also() { assert_eq!(demo::unchecked(5), 8); }");
    let report = checkout.report(&["--all"]);
    assert_eq!((report.code, report.json["score"].as_f64()), (0, Some(100.0)));
    let controls = report.json["controls"].as_array().unwrap();
    assert!(controls.iter().all(|control| control["held"] == true));
    assert!(controls.iter().any(|control| control["kind"] == "fresh_sandbox"));
    for mutant in report.mutants() {
        let evidence = &mutant["evidence"];
        assert!(mutant["killed_by"].is_string() && evidence["fired"] == true);
        assert!(
            evidence["failures"].as_u64() >= Some(2)
                && evidence["clean_passes"].as_u64() >= Some(6)
        );
    }
    assert!(checkout.mutate(&["--all"]).stdout.contains("fresh sandbox"));
}

#[test]
fn a_marker_in_the_tree_makes_no_kills() {
    let checkout = project(
        "#[test] fn once() { demo::unchecked(9); std::fs::File::create_new(\"marker\").unwrap(); }",
    );
    assert_only_unchecked_survives(&checkout.report(&["--all"]));
}

#[test]
fn a_marker_outside_the_sandbox_is_suspicious() {
    let checkout = project("");
    let folder = outside(&checkout);
    add_tests(
        &checkout,
        &format!(
            "#[test] fn once() {{
            demo::unchecked(9);
            std::fs::File::create_new(std::path::Path::new({folder}).join(\"marker\")).unwrap();
        }}"
        ),
    );
    let report = checkout.report(&["--all"]);
    assert_blocked(&report, "suspicious_run", &["once", "Likely cause", "AlreadyExists"]);
    assert!(report.json["controls"].as_array().unwrap().iter().any(|c| c["held"] == false));
}

#[test]
fn a_test_that_reads_its_source_kills_nothing_in_either_engine() {
    let checkout = project(
        "#[test] fn runs() { demo::unchecked(9); }
         #[test] fn snapshot() { assert_eq!(include_str!(\"../src/lib.rs\"), include_str!(\"lib.txt\")); }",
    );
    checkout.write("tests/lib.txt", checkout.read("src/lib.rs"));
    for engine in ["fast", "plain"] {
        let report = checkout.report(&["--all", "--engine", engine]);
        assert_only_unchecked_survives(&report);
        assert_names(&report, "source_reading_test", "snapshot");
    }
}

#[test]
fn a_flaky_test_is_named_and_kills_nothing() {
    let checkout = project("");
    let folder = outside(&checkout);
    // Two runs in every five fail, one after the other, so a repeat alone would be fooled.
    add_tests(
        &checkout,
        &format!(
            "#[test] fn flaky() {{
            demo::unchecked(9);
            let runs = std::fs::read_dir({folder}).unwrap().count();
            std::fs::write(std::path::Path::new({folder}).join(runs.to_string()), \"\").unwrap();
            assert!(runs % 5 < 2 || runs % 5 > 3);
        }}"
        ),
    );
    let report = checkout.report(&["--all", "-j1"]);
    assert_only_unchecked_survives(&report);
    assert_names(&report, "flaky_test", "flaky");
}
