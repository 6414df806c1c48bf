//! The formats that CI systems and dashboards read.

use mutate_core::Blocked;
use mutate_core::Status::{Ignored, Killed, NotBuilt, Survived, Uncovered, Undecided, Unviable};
use serde_json::{Value, json};

use crate::sample::{Sample, assert_has, blocked, draw, ignore, many, parsed, price, ungated};

#[test]
fn github_annotates_ten_survivors_across_the_files_and_counts_the_rest() {
    let text = draw(&many(500, &[Survived]), "github");
    let errors: Vec<_> = text.lines().filter(|line| line.starts_with("::error file=")).collect();
    assert_eq!(errors.len(), 10);
    assert_has(errors[9], "file=src/part004.rs,line=2,col=23,title=Mutant survived::src/part004");
    assert_has(&text, "%0ANot annotated: 490 more missed mutants.");
}

#[test]
fn github_escapes_data_and_properties() {
    let report = Sample::new().with("a,b:c%.rs", "a % b", ["%", "/"], Survived).gated();
    let expected = "::error file=a%2Cb%3Ac%25.rs,line=1,col=3,title=Mutant survived::\
                    a,b:c%25.rs:1:3: `%25` -> `/`";
    assert_has(&draw(&report, "github"), expected);
}

#[test]
fn survivors_of_a_passing_run_are_not_errors() {
    let report = many(10, &[[Survived].as_slice(), &[Killed; 9]].concat());
    assert!(draw(&report, "github").starts_with("::warning file="));
    assert_eq!(parsed(&report, "gitlab")[0]["severity"], "minor");
    assert_eq!(parsed(&report, "sarif")["runs"][0]["results"][0]["level"], "warning");
}

#[test]
fn new_ignores_are_shown_on_their_lines_within_the_limit() {
    let mut report = many(12, &[Ignored]);
    report.new_ignores = report.mutants.iter().map(|mutant| ignore(mutant, "Same.")).collect();
    let text = draw(&report, "github");
    assert_eq!(text.lines().filter(|line| line.starts_with("::notice ")).count(), 10);
    assert_has(&text, "Not annotated: 3 more notes.");
    assert_has(&text, "[000000000001] is ignored by this change: Same.\n");
    assert_eq!(parsed(&report, "gitlab")[11]["location"]["lines"]["begin"], 12);
}

#[test]
fn gitlab_gets_one_finding_for_each_missed_mutant() {
    let expected = json!([{
        "check_name": "mutate/survived",
        "description":
            "`>=` -> `>` in `discount` [000000000001]: add a test that fails under this change",
        "fingerprint": "000000000001",
        "severity": "major",
        "location": { "path": "src/price.rs", "lines": { "begin": 2 } },
    }]);
    assert_eq!(parsed(&price(&[Survived, Killed]), "gitlab"), expected);
    assert_eq!(parsed(&price(&[Killed]), "gitlab"), json!([]));
}

#[test]
fn sarif_and_stryker_count_columns_in_utf16_units() {
    let source = "\u{feff}f(\"😀é\", {\r\n  '😀' });\r\n";
    let report = Sample::new().with("my é.rs", source, ["{\r\n  '😀' }", "0"], Uncovered).gated();
    assert_eq!(report.mutants[0].column, 9);

    let sarif = parsed(&report, "sarif");
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    let region = json!({ "startLine": 1, "startColumn": 10, "endLine": 2, "endColumn": 9 });
    assert_eq!(place["region"], region);
    assert_eq!(place["artifactLocation"]["uri"], "my%20%C3%A9.rs");
    assert_has(result["message"]["text"].as_str().unwrap(), "`{{ '😀' }}`");

    let file = &parsed(&report, "stryker")["files"]["my é.rs"];
    let location =
        json!({ "start": { "line": 1, "column": 10 }, "end": { "line": 2, "column": 9 } });
    assert_eq!(file["mutants"][0]["location"], location);
    assert_eq!(file["source"], source[3..]);
}

fn stryker_statuses(stryker: &Value, path: &str) -> Value {
    let mutants = stryker["files"][path]["mutants"].as_array().unwrap();
    mutants.iter().map(|mutant| mutant["status"].clone()).collect()
}

#[test]
fn stryker_leaves_out_of_its_score_what_we_leave_out_of_ours() {
    let stryker = parsed(&price(&[Killed, NotBuilt, Undecided, Unviable]), "stryker");
    let expected = json!(["Killed", "Ignored", "RuntimeError", "CompileError"]);
    assert_eq!(stryker_statuses(&stryker, "src/price.rs"), expected);
    assert_eq!(stryker["files"]["src/price.rs"]["mutants"][0]["killedBy"], json!(["0"]));
    let test = &stryker["testFiles"]["tests/price.rs"]["tests"][0];
    assert_eq!([&test["id"], &test["name"]], ["0", "bulk_order"]);
}

#[test]
fn a_blocked_run_looks_clean_in_no_format() {
    for format in mutate_report::Format::names() {
        assert_has(&draw(&blocked(), format), "fails before any mutation");
    }
    assert!(draw(&blocked(), "github").starts_with("::error title="));
    assert_eq!(parsed(&blocked(), "gitlab")[0]["severity"], "blocker");

    let mut late = price(&[Killed]);
    late.block(&Blocked::BudgetSpent);
    assert_eq!(stryker_statuses(&parsed(&late, "stryker"), "src/price.rs"), json!(["Pending"]));
}

#[test]
fn only_a_whole_run_may_close_code_scanning_alerts() {
    let successful = [price(&[Survived]), blocked(), ungated(price(&[Killed]))].map(|report| {
        parsed(&report, "sarif")["runs"][0]["invocations"][0]["executionSuccessful"].clone()
    });
    assert_eq!(successful, [true, false, false]);
}
