//! What a reviewer is told of a run: the controls that held, and the tests that needed care.

use mutate_core::{Control, ControlKind, Notice, Verdict, plural, some_of};

use super::diagnosis::{Reliability, Trust};
use super::test_list::Known;
use super::versions::fallback_notice;
use crate::facts::TestRecord;

type Kind = (&'static str, fn(&Reliability, &TestRecord) -> bool, &'static str);

const KINDS: [Kind; 6] = [
    (
        "flaky_test",
        |it, _| it.trust == Trust::Flaky,
        "Flaky tests both pass and fail unmutated, so they kill nothing",
    ),
    (
        "source_reading_test",
        |it, _| it.trust == Trust::ReadsSource,
        "Tests that fail on any change to the source's text kill nothing",
    ),
    (
        "unwoven_test",
        |it, _| it.trust == Trust::EditsOnly,
        "Tests that fail in the one build that holds all mutants get a build of each missed mutant",
    ),
    (
        "order_dependent_test",
        |it, _| it.runs_after.is_some(),
        "Tests that fail alone were run with others that they need",
    ),
    (
        "colliding_test",
        |it, _| it.collides && it.trust != Trust::Flaky,
        "Tests that fail beside other runs, or after their own, were judged alone on a restored tree",
    ),
    (
        "unsteady_test",
        |it, record| record.wavers && !it.collides && it.trust != Trust::Flaky,
        "Tests failed and then passed with one mutant, as random inputs or a flaky test would, so verdicts may vary",
    ),
];

pub(super) fn notices(known: Known<'_>, has_misses: bool) -> Vec<Notice> {
    let facts = known.facts;
    let of_tests = KINDS.into_iter().filter_map(|(code, applies, words)| {
        let tests = facts.test_ids().filter(|it| applies(known.reliability(*it), facts.test(*it)));
        let names = some_of(tests.map(|test| format!("`{}`", facts.test(test).test.name)));
        (!names.is_empty()).then(|| Notice::new(code, format!("{words}: {names}.")))
    });
    let one_worker = known.list.one_worker.iter();
    let one_worker =
        one_worker.map(|why| Notice::new("one_worker", format!("Tests ran on one worker: {why}")));
    let omitted = known.list.omitted.len();
    let remembered = (has_misses && omitted > 0).then(|| {
        let message = format!(
            "Left out {}. An earlier run saw them miss these mutants, and nothing that they use has changed. After `mutate clean`, all run.",
            plural(omitted, "test")
        );
        Notice::new("reach_remembered", message)
    });
    of_tests.chain(fallback_notice(facts)).chain(one_worker).chain(remembered).collect()
}

pub(super) fn held_controls(known: Known<'_>, verdicts: &[Verdict]) -> Vec<Control> {
    let green = known.facts.tests.iter().filter(|test| test.clean_passes > 0).count();
    let detected = verdicts.iter().filter(|verdict| verdict.status.is_detected());
    let least = detected.map(|verdict| verdict.evidence.clean_passes).min();
    let is_whole = known.all_heard() && known.list.omitted.is_empty();
    let of_all = match known.facts.tests.len() {
        all if all > green => format!(" of {all}"),
        _ => String::new(),
    };
    let waiting = if is_whole { "" } else { "; the others were not run" };
    let details = [
        (green > 0).then(|| {
            let tests = plural(green, "test");
            (ControlKind::Baseline, format!("{tests}{of_all} passed before any mutation{waiting}"))
        }),
        (green > 0).then(|| {
            (ControlKind::Harmless, "a comment added to each file killed nothing".to_owned())
        }),
        least.map(|least| {
            let detail = format!("each killing test passed unmutated, {least} times or more");
            (ControlKind::Unmutated, detail)
        }),
        least.and(known.facts.renewed).map(|_| {
            let detail = "in a fresh sandbox, kills repeated and their tests passed unmutated";
            (ControlKind::FreshSandbox, detail.to_owned())
        }),
    ];
    let held = details.into_iter().flatten();
    held.map(|(kind, detail)| Control { kind, held: true, detail }).collect()
}
