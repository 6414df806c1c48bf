//! Which lines `mutate list` mutates.

use std::collections::BTreeSet;
use std::fs::File;

use crate::checkout::{Checkout, Report, Run};

const LIBRARY: &str = "\
pub fn fits(a: u32, b: u32, c: u32) -> bool {
    a > 1
        && b > 2
        && c > 3
}
";

/// [`LIBRARY`] on `main`, with its third line edited since.
fn edited() -> Checkout {
    let checkout = Checkout::krate(LIBRARY);
    checkout.branch().write("src/lib.rs", LIBRARY.replace("b > 2", "b > 20"));
    checkout
}

/// Each line that has a mutant, as `path:line`.
fn places(report: &Report) -> Vec<String> {
    assert_eq!(report.blocked(), [""; 0], "{:#}", report.json["blocked"]);
    let mutants = report.mutants().iter();
    let places = mutants.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]));
    places.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn one_changed_line_of_an_expression_is_mutated_alone() {
    let checkout = edited();
    let report = checkout.report(&["list", "--since", "main"]);
    assert_eq!(places(&report), ["src/lib.rs:3"]);
    assert_eq!(report.json["checkout"]["base"], checkout.git(&["rev-parse", "main"]));

    let by_default = checkout.report(&["list", "-C", "src"]);
    assert_eq!(by_default.mutants(), report.mutants());
    assert_eq!(by_default.notices(), ["base"]);
}

#[test]
fn diff_on_standard_input_needs_no_repository_and_must_match() {
    let checkout = edited();
    let diff = checkout.scratch.path().join("change.diff");
    std::fs::write(&diff, checkout.git(&["diff", "main"])).unwrap();
    std::fs::remove_dir_all(checkout.root.join(".git")).unwrap();
    let list = || {
        let mut command = checkout.mutate_command(&["list", "--diff", "-", "--format", "json"]);
        Run::of(command.stdin(File::open(&diff).unwrap())).report()
    };
    assert_eq!(places(&list()), ["src/lib.rs:3"]);

    checkout.write("src/lib.rs", LIBRARY);
    let report = list();
    assert_eq!((report.code, report.blocked()), (2, vec!["diff_mismatch"]));
}

#[test]
fn offsets_count_the_bytes_on_disk_or_in_the_index() {
    let checkout = Checkout::krate(LIBRARY);
    checkout.branch().git(&["config", "core.autocrlf", "true"]);
    let staged = format!("\u{feff}{}", LIBRARY.replace("b > 2", "/* é */\tb > 20").trim_end());
    let saved = staged.replace('\n', "\r\n");
    checkout.write("src/lib.rs", &saved).git(&["add", "-A"]);
    for (scope, text) in [("--since=main", &saved), ("--staged", &staged)] {
        let report = checkout.report(&["list", scope]);
        assert_eq!(places(&report), ["src/lib.rs:3"]);
        for mutant in report.mutants() {
            let offset = |field: &str| mutant[field].as_u64().unwrap() as usize;
            assert_eq!(mutant["original"], text[offset("start_byte")..offset("end_byte")]);
        }
        assert!(report.mutants().iter().any(|it| it["original"] == ">" && it["column"] == 22));
    }
}

#[test]
fn shallow_pull_request_checkout_gives_its_lines_or_the_fetch_command() {
    let origin = edited();
    origin.commit().git(&["checkout", "-q", "main"]);
    origin.write("src/other.rs", LIBRARY).commit().git(&["checkout", "-q", "--detach"]);
    origin.git(&["merge", "-q", "--no-edit", "change"]);
    let merge = origin.git(&["rev-parse", "HEAD"]);

    let clone = Checkout::new(&[]);
    clone.git(&["clone", "-q", "--depth=1", &format!("file://{}", origin.root.display()), "."]);
    let list = || {
        let mut command = clone.mutate_command(&["list", "--format", "json"]);
        command.env("GITHUB_BASE_REF", "main").env("GITHUB_REF", "refs/pull/1/merge");
        Run::of(command.env("GITHUB_SHA", &merge)).report()
    };
    let report = list();
    assert_eq!((report.code, report.blocked()), (2, vec!["base_not_found"]));
    let fetch = report.json["blocked"][0]["message"].as_str().unwrap().split('`').nth(1).unwrap();
    clone.git(&fetch.split(' ').skip(1).collect::<Vec<_>>());
    assert_eq!(places(&list()), ["src/lib.rs:3"]);
}

#[test]
fn pre_commit_hook_sees_what_commit_all_stages() {
    let checkout = edited();
    let listing = checkout.scratch.path().join("listing.json");
    let (mutate, saved) = (env!("CARGO_BIN_EXE_mutate"), listing.display());
    let hook = format!("#!/bin/sh\ncd src && '{mutate}' list --staged --format json > '{saved}'\n");
    checkout.write(".git/hooks/pre-commit", hook);
    assert_eq!(Run::of(checkout.command("chmod").args(["+x", ".git/hooks/pre-commit"])).code, 0);
    checkout.git(&["-c", "core.hooksPath=.git/hooks", "commit", "-qam", "An edit"]);
    let json = serde_json::from_slice(&std::fs::read(listing).unwrap()).unwrap();
    assert_eq!(places(&Report { code: 0, json }), ["src/lib.rs:3"]);
}

#[test]
fn pure_rename_passes_with_no_mutants() {
    let checkout = Checkout::krate(LIBRARY);
    checkout.branch().git(&["mv", "src/lib.rs", "src/main.rs"]);
    let report = checkout.report(&["--since", "main"]);
    assert_eq!((report.code, places(&report)), (0, vec![]));
}
