//! Seeded changes, each of one or two harmless edits and at most one weakening. `mutate --all` on
//! both trees says whether a kill was lost. `MUTATE_TEST_CASES` sets how many each language gets.

mod project;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use self::project::{Language, Project};
use crate::checkout::Checkout;

const CASES_FOR_A_BASE: u64 = 25;

#[test]
fn in_ruby_every_loss_fails_and_nothing_harmless_does() {
    check(Language::Ruby, 8);
}

#[test]
fn in_rust_every_loss_fails_and_nothing_harmless_does() {
    check(Language::Rust, 4);
}

fn check(language: Language, quick: u64) {
    let cases = std::env::var("MUTATE_TEST_CASES").map_or(quick, |it| it.parse().unwrap());
    let (mut tally, mut wrong) = (BTreeMap::<_, u32>::new(), Vec::new());
    for first in (0..cases).step_by(CASES_FOR_A_BASE as usize) {
        let base = Project::new(language, &mut Rng::with_seed(first));
        let checkout = Checkout::new(&[(".gitignore", "target\n*.lock\n")]);
        base.write(&checkout);
        checkout.branch();
        let [killed, debt] = verdicts(&checkout);
        for seed in first..cases.min(first + CASES_FOR_A_BASE) {
            let (head, edits) = base.edited(&mut Rng::with_seed(seed));
            head.write(&checkout);
            let [_, missed] = verdicts(&checkout);
            // New code that no test notices is for the score to weigh, and may go either way.
            let (kind, codes): (_, &[i32]) = match &missed - &debt {
                new if new.is_empty() => ("harmless", &[0]),
                new if new.is_disjoint(&killed) => ("new gap", &[0, 1]),
                _ => ("loss", &[1]),
            };
            let report = checkout.report(&["--since", "main"]);
            *tally.entry(kind).or_default() += 1;
            if !codes.contains(&report.code) {
                let missed = [report.with_status("survived"), report.with_status("uncovered")];
                wrong.push(format!(
                    "seed {seed}, {edits:?}: {kind} gave {} {missed:?} {:?}",
                    report.code,
                    report.blocked()
                ));
            }
        }
    }
    eprintln!("{language:?}: {tally:?}");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(tally.contains_key("loss") && tally.contains_key("harmless"), "{tally:?}");
}

/// The detected mutants of the whole tree, and the missed ones. Each is known by the number of its
/// function and by its edit without names and layout, which no harmless edit changes.
fn verdicts(checkout: &Checkout) -> [BTreeSet<String>; 2] {
    let report = checkout.report(&["--all"]);
    assert!(report.code < 2, "{:#}", report.json["blocked"]);
    [["killed", "timeout"], ["survived", "uncovered"]].map(|statuses| {
        let mutants = report
            .mutants()
            .iter()
            .filter(|it| statuses.iter().any(|status| it["status"] == *status));
        let key = |mutant: &serde_json::Value| {
            let text = |field: &str| mutant[field].as_str().unwrap_or_default();
            let number = text("function").rsplit('_').next().unwrap();
            let edit = [text("original"), text("replacement")]
                .map(|it| it.replace(|it: char| it.is_alphabetic() || it.is_whitespace(), ""));
            format!("{number} {} {edit:?}", text("operator"))
        };
        mutants.map(key).collect()
    })
}
