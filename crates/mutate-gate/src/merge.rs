//! `mutate merge`: joins the shards of one run and applies the gate, or renders one saved report.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutate_core::report::{Outcome, Report, SCHEMA_VERSION, Shard};
use mutate_core::{Blocked, Status, some_of};

use crate::outcome;
use crate::request::Strictness;

struct Part<'a> {
    path: &'a Utf8Path,
    report: Report,
}

/// `inputs` are the saved reports, with their paths. `report` tells what was known, even if this blocks.
pub fn merge(
    report: &mut Report,
    inputs: &[(&Utf8Path, Vec<u8>)],
    strictness: Strictness,
) -> Result<(), Blocked> {
    let parts = inputs.iter().map(|(path, bytes)| Ok(Part { path, report: read(path, bytes)? }));
    let mut parts = parts.collect::<Result<Vec<_>, Blocked>>()?;
    if parts.len() == 1 && parts[0].report.shard.is_none() {
        *report = parts.remove(0).report;
        let has_verdicts = report.status != Outcome::Partial
            && report.blocked.iter().all(|blocker| blocker.code == "needs_review");
        let regate = strictness.threshold.is_some() || strictness.accept_policy_change;
        return if has_verdicts && regate { decide(report, strictness) } else { Ok(()) };
    }

    report.scope = parts[0].report.scope.clone();
    report.threshold = parts[0].report.threshold;
    if let Err(problem) = check(&parts) {
        // The cause in a blocked shard says who must act, so it is kept.
        add_new(&mut report.blocked, parts.into_iter().flat_map(|part| part.report.blocked));
        return Err(Blocked::Incomplete(problem));
    }
    *report = join(parts.into_iter().map(|part| part.report).collect());
    decide(report, strictness)
}

fn decide(report: &mut Report, flags: Strictness) -> Result<(), Blocked> {
    report.blocked.clear();
    report.threshold = flags.threshold.map_or(report.threshold, |threshold| threshold.0);
    report.review_new_ignores &= !flags.accept_policy_change;
    outcome::decide(report)
}

fn read(path: &Utf8Path, bytes: &[u8]) -> Result<Report, Blocked> {
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice::<Report>(json) {
        Ok(report) if report.schema_version == SCHEMA_VERSION => Ok(report),
        Ok(report) => Err(Blocked::Usage(format!(
            "{path} has schema version {}. Merge it with the mutate that wrote it.",
            report.schema_version
        ))),
        Err(error) => Err(Blocked::Incomplete(format!(
            "{path} is not a whole JSON report in UTF-8: {error}. Write it again with --report json=PATH."
        ))),
    }
}

/// Says what keeps the parts from being one whole run.
fn check(parts: &[Part<'_>]) -> Result<(), String> {
    let shards = parts.iter().map(finished_shard).collect::<Result<Vec<_>, _>>()?;
    let (first, Shard { count, mutants, .. }) = (&parts[0], shards[0]);
    let mut seen = BTreeSet::new();
    for (Part { path, report }, Shard { index, .. }) in parts.iter().zip(&shards) {
        if let Some(what) = difference(&first.report, report) {
            return Err(format!(
                "{} and {path} are shards of different runs: they differ in their {what}. Run every shard on the same commit, with the same options.",
                first.path
            ));
        }
        if !seen.insert(*index) {
            return Err(format!("{path} repeats shard {index}/{count}. Give each shard once."));
        }
    }
    let mut missing = (1..=*count).filter(|index| !seen.contains(index)).peekable();
    if missing.peek().is_some() {
        let missing = some_of(missing.map(|index| format!("{index}/{count}")));
        return Err(format!("shards are missing: {missing}. Give the report of every shard."));
    }
    let ids: Vec<_> = parts
        .iter()
        .flat_map(|part| &part.report.mutants)
        .filter(|m| m.lost_kill.is_empty())
        .map(|m| &m.id)
        .collect();
    if ids.len() != *mutants || BTreeSet::from_iter(ids).len() != *mutants {
        return Err(format!(
            "the shards do not hold each of {mutants} mutants once. Run them again."
        ));
    }
    Ok(())
}

fn finished_shard<'a>(Part { path, report }: &'a Part<'_>) -> Result<&'a Shard, String> {
    if report.status == Outcome::Blocked {
        return Err(format!("{path} is from a blocked run. Put that right, then run it again."));
    }
    if report.mutants.iter().any(|mutant| mutant.status == Status::Pending) {
        return Err(format!("{path} has mutants that were not judged. Run it with --shard K/N."));
    }
    let unsharded = || format!("{path} is no shard. Only runs with --shard K/N can be joined.");
    report.shard.as_ref().ok_or_else(unsharded)
}

fn difference(a: &Report, b: &Report) -> Option<&'static str> {
    let (x, y) = a.shard.as_ref().zip(b.shard.as_ref())?;
    let same = [
        ("number of shards", x.count == y.count),
        ("version of mutate", a.tool_version == b.tool_version),
        ("commit or files", a.checkout == b.checkout),
        ("scope", a.scope == b.scope),
        ("mutants", x.plan == y.plan),
        ("threshold", a.threshold == b.threshold),
        ("rule for new ignores", a.review_new_ignores == b.review_new_ignores),
    ];
    same.into_iter().find(|(_, same)| !same).map(|(what, _)| what)
}

fn join(mut shards: Vec<Report>) -> Report {
    shards.sort_by_key(|report| report.shard.as_ref().map(|shard| shard.index));
    // The mutants were dealt out in turn, so taking them back in turn restores their order.
    let hands = shards.iter_mut().map(|shard| std::mem::take(&mut shard.mutants));
    let mut lost = Vec::new();
    let planned = hands.flat_map(|mut hand| {
        lost.extend(hand.extract_if(.., |mutant| !mutant.lost_kill.is_empty()));
        hand.into_iter().enumerate()
    });
    let mut dealt: Vec<_> = planned.collect();
    dealt.sort_by_key(|(round, _)| *round);
    let mutants = dealt.into_iter().map(|(_, mutant)| mutant).chain(lost).collect();

    let mut whole = Report { mutants, shard: None, ..shards.remove(0) };
    for shard in shards {
        add_new(&mut whole.stale_ignores, shard.stale_ignores);
        add_new(&mut whole.notices, shard.notices);
        add_new(&mut whole.controls, shard.controls);
        whole.confinement = whole.confinement.or(shard.confinement);
        whole.tests.extend(shard.tests);
        whole.files.extend(shard.files);
        whole.stats.tests = whole.stats.tests.max(shard.stats.tests);
        whole.stats.tests_run = whole.stats.tests_run.max(shard.stats.tests_run);
        whole.stats.test_runs += shard.stats.test_runs;
        whole.stats.builds += shard.stats.builds;
        whole.stats.seconds += shard.stats.seconds;
        for (stage, seconds) in shard.stats.stages {
            whole.stats.add_time(&stage, seconds);
        }
    }
    whole.stale_ignores.sort_by(|a, b| a.id.cmp(&b.id));
    whole.sort();
    whole.complete = true;
    whole.count_unjudged();
    whole
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
