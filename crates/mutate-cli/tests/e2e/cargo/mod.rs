//! Cargo projects as people really lay them out. A fixture's comments give the right verdicts.

mod configuration;
mod doctests;
mod layouts;
mod memory;
mod targets;
mod withdrawal;
mod workspaces;

use std::collections::BTreeSet;

use crate::checkout::{Checkout, Report};

/// A function whose mutants a test of `add(5, 2)` kills.
const ADD: &str = "pub fn add(a: u32, b: u32) -> u32 { a + b } // killed\n";

/// A folder with these files, in which only arithmetic is mutated.
fn project(files: &[(&str, &str)]) -> Checkout {
    let checkout = Checkout::new(&[("mutate.toml", "operators = [\"arithmetic\"]\n")]);
    for (path, text) in files {
        checkout.write(path, text);
    }
    checkout
}

fn manifest(name: &str, edition: u32, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n{rest}")
}

/// Runs on every line, and holds each mutant's status against the comment that ends its line.
fn check(checkout: &Checkout, args: &[&str]) -> Report {
    let report = checkout.report(&[&["--all"], args].concat());
    assert_eq!(report.blocked(), [""; 0], "{:#}", report.json["blocked"]);
    let mut found = BTreeSet::new();
    let mut expected = BTreeSet::new();
    for mutant in report.mutants() {
        let (path, status) = (mutant["path"].as_str().unwrap(), mutant["status"].as_str().unwrap());
        found.insert(format!("{path}:{} {status}", mutant["line"]));
        for (line, text) in (1..).zip(checkout.read(path).lines()) {
            expected.extend(text.rsplit_once(" // ").map(|(_, s)| format!("{path}:{line} {s}")));
        }
    }
    assert!(!found.is_empty());
    assert_eq!(found, expected, "{:#}", report.json["mutants"]);
    report
}

/// What a field of the first mutant on this line of this file holds.
fn field<'a>(report: &'a Report, path: &str, line: u32, pointer: &str) -> &'a serde_json::Value {
    let mutant = report.mutants().iter().find(|m| m["path"] == path && m["line"] == line);
    mutant.unwrap().pointer(pointer).unwrap()
}
