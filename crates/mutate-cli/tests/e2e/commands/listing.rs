//! Which mutants are in scope, and the account of the lines that gave none.

use serde_json::json;

use super::flags;
use crate::checkout::Checkout;

#[test]
fn listing_is_partial_and_accounts_for_every_other_changed_line() {
    let checkout = flags("exclude = ['src/made.sh']", "", "a");
    checkout.write("src/flags.sh", "a=yes\n\nb=1\nc=yes\n").write("src/made.sh", "d=yes\n");
    let report = checkout.write("notes.txt", "words\n").report(&["list"]);
    report.assert_ends(0, "partial");
    assert_eq!(report.with_status("pending"), ["1: yes -> no", "4: yes -> no"]);
    assert_eq!(
        report.json["skipped"],
        json!([
            { "path": "src/flags.sh", "lines": [2], "why": "blank" },
            { "path": "src/flags.sh", "lines": [3], "why": "no operator applies" },
            { "path": "src/made.sh", "lines": [1], "why": "excluded by mutate.toml", "logic": true },
            { "path": "tests/check.sh", "lines": [3], "why": "test code" },
        ])
    );
    assert_eq!(report.json["unjudged_lines"], 1);
    assert!(!checkout.cache.exists());
}

#[test]
fn nothing_to_mutate_passes_with_its_reason_and_opens_no_sandbox() {
    const CODE: &str = "pub fn double(n: u32) -> u32 {\n    n * 2\n}\n";
    const UNIT: &str = "\n#[test]\nfn doubles() {\n    assert_eq!(double(3), 6);\n}\n";
    let checkout = Checkout::krate(&format!("{CODE}{UNIT}"));
    checkout.write("tests/api.rs", UNIT).branch();
    for (path, text, words) in [
        ("README.md", "words\n".to_owned(), "No language or adapter claims README.md"),
        ("tests/api.rs", UNIT.to_owned() + &UNIT.replace("doubles", "again"), "only tests changed"),
        (
            "src/lib.rs",
            format!("{CODE}{UNIT}{}", UNIT.replace("doubles", "again")),
            "only tests changed",
        ),
        ("src/lib.rs", format!("// Doubles.\n{CODE}{UNIT}"), "only comments changed"),
        ("src/lib.rs", UNIT.to_owned(), "removed lines"),
    ] {
        let report = checkout.write(path, text).report(&["--since", "main"]);
        report.assert_ends(0, "passed");
        report.assert_notice("nothing_to_mutate", words);
        assert!(report.json["score"].is_null() && report.json["complete"] == true);
        checkout.git(&["stash", "-qu"]);
    }
    assert!(!checkout.cache.join("copies").exists());
}

#[test]
fn path_narrows_the_scope() {
    let checkout = flags("", "a", "");
    checkout.write("lib/more.sh", "b=yes\n");
    assert_eq!(checkout.report(&["list", "./lib/"]).field("path"), ["lib/more.sh"]);
    let untouched = checkout.report(&["adapter.py"]);
    untouched.assert_notice("nothing_to_mutate", "no line changed in adapter.py");
}

#[test]
fn only_finds_an_id_anywhere_unless_a_scope_is_named() {
    let checkout = flags("", "ab", "");
    let ids = checkout.ids();
    checkout.commit().git(&["branch", "-f", "main"]);
    assert_eq!(checkout.report(&["list", "--only", &ids[1][..6]]).field("id"), [ids[1].as_str()]);
    checkout.report(&["list", "--since=main", "--only", &ids[1]]).assert_blocked("usage", &ids[1]);

    checkout.write("src/broken.sh", "(((\n").commit().git(&["branch", "-f", "main"]);
    std::fs::remove_dir_all(checkout.root.join(".git")).unwrap();
    assert_eq!(checkout.report(&["list", "--only", &ids[0]]).field("id"), [ids[0].as_str()]);
}

#[test]
fn prefix_of_several_ids_is_refused() {
    let checkout = flags("", "abcdefghijklmnopq", "");
    let mut digits: Vec<_> = checkout.ids().iter().map(|id| id[..1].to_owned()).collect();
    digits.sort();
    let shared = &digits.windows(2).find(|pair| pair[0] == pair[1]).unwrap()[0];
    checkout.report(&["list", "--only", shared]).assert_blocked("usage", "Give more digits");
}

#[test]
fn file_that_does_not_parse_or_is_too_large_blocks_by_name() {
    let checkout = flags("", "a", "");
    checkout.write("src/odd.sh", "(((\n").report(&[]).assert_blocked("parse_error", "src/odd.sh:1");
    let report = checkout.write("src/odd.sh", "#".repeat(5 << 20)).report(&[]);
    report.assert_blocked("too_large", "src/odd.sh is past the limit of 4 MiB");
}

#[test]
fn changed_code_that_no_language_claims_is_counted_in_the_last_line() {
    let checkout = Checkout::new(&[("app/javascript/cart.js", "let old = 1\n")]);
    checkout.branch();
    for (path, text) in [
        ("app/javascript/cart.js", "let old = 1\n// Adds.\n#add() {\n  old += 1\n}\n"),
        ("db/report.sql", "-- All.\nSELECT 1;\n"),
        ("bin/deploy", "#!/bin/sh\nrsync a b\n"),
        ("app/javascript/cart.test.js", "expect(1)\n"),
        ("app/assets/cart.css", "a { color: red }\n"),
        ("README", "words\n"),
    ] {
        checkout.write(path, text);
    }
    let run = checkout.mutate(&["--since", "main"]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(run.stdout.ends_with("4 lines of logic not judged\n"), "{}", run.stdout);
}
