//! Decides what becomes of a test that is red with nothing mutated. One that is red at the base
//! too, and that the change does not edit, is named and set aside. Any other blocks the run.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutate_core::report::Report;
use mutate_core::{Action, Blocked, Notice, Test, some_of};
use mutate_engine::{Baseline, CostlySuites, Goal, Judgement};

use super::projects::Work;
use super::record::{Judged, test_key};
use super::sandbox::{Side, is_unbuildable};
use super::session::{Pass, Session};
use super::set_aside::{Cause, SetAside};
use super::sources;
use crate::base_notes::BaseNotes;

/// At most one test in this many is set aside, apart from those that only fail in the sandbox.
const ONE_IN: usize = 10;

/// How many red tests are run again to see whether the sandbox is the cause.
const MOST_RETRIED: usize = 20;

/// How many source files beside a red test have their projects' tests listed at the base.
const NEAREST: usize = 3;

/// The notes of the tests that were set aside against the same base.
const EXCUSED: &str = "red-at-base.json";

const MEND: &str = "Make the tests pass, then run again.";

struct Red<'j> {
    test: &'j Test,
    key: String,
    error: &'j Blocked,
    is_costly: bool,
}

fn red_tests(judgement: &Judgement) -> impl Iterator<Item = Red<'_>> {
    judgement.tests.iter().zip(&judgement.baselines).filter_map(|(test, baseline)| match baseline {
        Baseline::Red(error) => {
            let is_costly = judgement.costly_suites.contains(&test.suite);
            Some(Red { test, key: test_key(test), error, is_costly })
        }
        _ => None,
    })
}

impl Red<'_> {
    /// `why` says what keeps it from being set aside, if there is more to say than that it fails.
    fn block(&self, why: &str, cause: Option<&Cause>) -> Blocked {
        let Blocked::BaselineFailed { test, output } = self.error.clone() else {
            return self.error.clone();
        };
        let (next, action) = match cause {
            Some(cause) => (cause.to_string(), Action::FixSetup),
            None => (MEND.to_owned(), Action::FixCode),
        };
        Blocked::RedTest { test, why: format!("{why} {next}").trim().to_owned(), action, output }
    }
}

impl Session<'_> {
    /// As [`Session::judge`], for the change's side.
    ///
    /// A test that the change breaks must block soon, and is likely to be near the change. So the
    /// first such red test stops the engine, which starts again if the base excuses it. The base is
    /// asked about all other red tests at the end.
    pub(super) fn judge_past_red_tests(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Judged {
        let blank = report.clone();
        loop {
            let aside = self.set_aside.borrow().clone();
            let chosen = |test: &Test| !aside.contains_key(&test_key(test)) && (pass.chosen)(test);
            let stops_at = |test: &Test, is_related: bool| {
                self.change.diff.before().is_none()
                    || self.edits(test)
                    || is_related && aside.is_empty()
            };
            let mut judged =
                self.judge(Pass { chosen: &chosen, stops_at: &stops_at, ..pass }, work, report);
            let has_red = |it: &Judgement| red_tests(it).next().is_some();
            let is_red = |it: &Blocked| it.code() == "baseline_failed";
            let has_stopped = judged
                .judgements
                .iter()
                .any(|it| has_red(it) && it.blocked.as_ref().is_some_and(is_red));
            let goes_on = has_stopped || matches!(judged.ended, Ok(()) | Err(Blocked::BudgetSpent));
            if goes_on && judged.judgements.iter().any(has_red) {
                let excused = self.set_aside(pass, work, &judged.judgements, report);
                match (excused, &judged.ended) {
                    (Ok(()), _) if has_stopped => {
                        forget(report, &blank);
                        continue;
                    }
                    // A language knows best what follows from red tests under one set of features.
                    (Ok(()), _) | (Err(_), Err(Blocked::FeatureSet { .. })) => {}
                    (Err(_), Ok(())) if has_stopped => {}
                    (Err(blocked), _) => {
                        forget(report, &blank);
                        judged.ended = Err(blocked);
                    }
                }
            }
            self.name_those_set_aside(report);
            return judged;
        }
    }

    /// Whether the change adds or edits this test.
    pub(crate) fn edits(&self, test: &Test) -> bool {
        let file = test.file.as_deref().filter(|_| self.change.diff.before().is_some());
        file.is_some_and(|file| self.change.comparison().edits_test(file, test.line))
    }

    /// Sets all the red tests aside, or says why one of them blocks.
    fn set_aside(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        judgements: &[Judgement],
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let mut reds = Vec::from_iter(judgements.iter().flat_map(red_tests));
        reds.sort_by_cached_key(|red| !self.edits(red.test));
        let files = BTreeSet::from_iter(work.iter().map(|it| it.1.source.path.as_path()));
        let notes = BaseNotes::open(self.change, pass.config, &files);
        let excused = notes.as_ref().and_then(|it| it.load::<SetAside>(EXCUSED, ""));
        let excused = excused.filter(|it| reds.iter().all(|red| it.contains_key(&red.key)));
        let causes = match excused.clone() {
            Some(all) => all.into_iter().filter_map(|(key, it)| Some((key, it.1?))).collect(),
            None => self.causes_in_sandbox(pass, work, &reds, report),
        };
        let block = |red: &Red<'_>, why: &str| Err(red.block(why, causes.get(&red.key)));
        if self.change.diff.before().is_none() {
            return block(&reds[0], "");
        }
        if self.edits(reds[0].test) {
            return block(&reds[0], "This change adds or edits that test.");
        }
        for judgement in judgements {
            let aside = self.set_aside.borrow();
            let earlier = judgement.unchosen.iter().filter_map(|it| aside.get(&test_key(it)));
            let is_own = |cause: Option<&Cause>| !matches!(cause, Some(Cause::TemporaryFolder(_)));
            let own = Vec::from_iter(red_tests(judgement).filter(|it| is_own(causes.get(&it.key))));
            let count = own.len() + earlier.clone().filter(|it| is_own(it.1.as_ref())).count();
            let listed = judgement.tests.len() + earlier.count();
            if let Some(first) = own.first().filter(|_| count * ONE_IN > listed) {
                let why = format!(
                    "The suite has {count} of {listed} tests red, and at most a tenth can be set aside."
                );
                return block(first, if listed > 1 { &why } else { "" });
            }
        }

        if excused.is_none() {
            self.require_red_at_base(work, &reds, &causes, report)?;
        }
        let entry = |red: &Red<'_>| {
            (red.key.clone(), (red.test.name.clone(), causes.get(&red.key).cloned()))
        };
        self.set_aside.borrow_mut().extend(reds.iter().map(entry));
        if let Some(notes) = notes.filter(|_| excused.is_none()) {
            notes.save(EXCUSED, "", &*self.set_aside.borrow());
        }
        Ok(())
    }

    fn require_red_at_base(
        &self,
        work: &[Work<'_>],
        reds: &[Red<'_>],
        causes: &BTreeMap<String, Cause>,
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let block = |red: &Red<'_>, why: &str| Err(red.block(why, causes.get(&red.key)));
        self.events.say(&format!("seeing whether the base fails {}", names(reds)));
        let at_base = match self.baselines_at_base(work, reds, report) {
            Err(cause) if is_unbuildable(&cause) => {
                return block(&reds[0], "The base's tests do not run, so they cannot excuse it.");
            }
            Err(Blocked::BudgetSpent) => {
                return Err(Blocked::Incomplete(format!(
                    "the budget ran out before it was known whether the base fails {} too. Run again with a larger --budget.",
                    names(reds)
                )));
            }
            seen => seen?,
        };
        reds.iter().try_for_each(|red| match at_base.get(&red.key) {
            Some(Baseline::Red(_)) => Ok(()),
            Some(_) => block(red, "It is not red at the base, so this change breaks it."),
            None => block(red, "The base does not run it."),
        })
    }

    /// Runs red tests again, with the user's own temporary folder, and watches for refused writes.
    fn causes_in_sandbox(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        reds: &[Red<'_>],
        report: &mut Report,
    ) -> BTreeMap<String, Cause> {
        let failing = reds.iter().filter(|it| matches!(it.error, Blocked::BaselineFailed { .. }));
        let reds = Vec::from_iter(failing.take(MOST_RETRIED));
        let (mut config, usual) = (pass.config.clone(), std::env::temp_dir());
        let usual = usual.to_string_lossy().into_owned();
        let is_other = !config.sandbox.env.contains_key("TMPDIR");
        config.sandbox.env.entry("TMPDIR".to_owned()).or_insert(usual.clone());
        let chosen = |test: &Test| reds.iter().any(|red| red.key == test_key(test));
        let lines = |file: &Utf8Path| lines_of(&reds, file);
        let pass = Pass { config: &config, chosen: &chosen, ..self.rerun(&reds, &chosen, &lines) };
        let Some(mut sandbox) = self.open_sandbox(pass).ok().filter(|_| !reds.is_empty()) else {
            return BTreeMap::new();
        };
        sandbox.watch_refusals();
        let seen =
            baselines(self.aside(report, work, |own| self.judge_on(&sandbox, pass, work, own)).0);
        let cause = |red: &&Red<'_>| match seen.get(&red.key)? {
            Baseline::Red(_) => {
                Some((red.key.clone(), Cause::RefusedWrite(sandbox.refused_write()?)))
            }
            _ => is_other.then(|| (red.key.clone(), Cause::TemporaryFolder(usual.clone()))),
        };
        reds.iter().filter_map(cause).collect()
    }

    /// The base is built and tested under the change's settings, so that only the code differs.
    fn baselines_at_base(
        &self,
        work: &[Work<'_>],
        reds: &[Red<'_>],
        report: &mut Report,
    ) -> Result<BTreeMap<String, Baseline>, Blocked> {
        let change = self.change;
        let files = BTreeSet::from_iter(reds.iter().filter_map(|red| red.test.file.as_deref()));
        let judged = work.iter().map(|it| it.1.source.path.as_path());
        let nearest = sources::near(change, &files).into_iter();
        let at_base = |path| sources::at_base(change, change.source_before(path)?);
        let nearest = nearest.filter_map(at_base);
        let base = judged.filter_map(at_base).chain(nearest.take(NEAREST));
        let base: BTreeMap<_, _> = base.map(|it| (it.1.source.path.clone(), it)).collect();

        // The same functions are likely to need the same features.
        let functions = work.iter().flat_map(|it| &it.1.mutants).map(|it| &it.function);
        let functions = BTreeSet::from_iter(functions);
        let base = Vec::from_iter(base.into_values().map(|mut file| {
            let mut is_first = true;
            let mutants = &mut file.1.mutants;
            mutants.retain(|it| std::mem::take(&mut is_first) || functions.contains(&it.function));
            sources::unwoven(file)
        }));
        let required = |test: &Test| reds.iter().any(|red| red.key == test_key(test));
        let reds = Vec::from_iter(reds);
        let lines = |file: &Utf8Path| match lines_of(&reds, file) {
            // An edit of the file may have moved them.
            lines if !lines.is_empty() && change.diff.files.contains_key(file) => {
                vec![0..=u32::MAX]
            }
            lines => lines,
        };
        let pass = Pass { side: Side::Base, ..self.rerun(&reds, &required, &lines) };
        let (judged, _) = self.aside(report, &base, |own| self.judge(pass, &base, own));
        judged.ended.clone().map(|()| baselines(judged))
    }

    /// A pass that only runs red tests.
    fn rerun<'p>(
        &'p self,
        reds: &[&Red<'_>],
        required: &'p dyn Fn(&Test) -> bool,
        features_in: super::FeatureLines<'p>,
    ) -> Pass<'p> {
        let is_costly = reds.iter().any(|red| red.is_costly);
        let costly_suites = if is_costly { CostlySuites::AtStart } else { CostlySuites::Never };
        let stops_at = &|_: &Test, _| false;
        Pass { goal: Goal::Survey, required, stops_at, features_in, costly_suites, ..self.pass() }
    }

    fn name_those_set_aside(&self, report: &mut Report) {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for (name, cause) in self.set_aside.borrow().values() {
            by_cause.entry(cause.clone()).or_default().push(format!("`{name}`"));
        }
        report.notices.retain(|notice| notice.code != "red_test");
        report.notices.extend(by_cause.into_iter().map(|(cause, names)| {
            let cause = cause.map(|it| format!(" {it}")).unwrap_or_default();
            let names = names.join(", ");
            let message = format!(
                "Tests that are red at the base too were set aside, and kill nothing: {names}.{cause}"
            );
            Notice::new("red_test", message)
        }));
    }
}

/// By key. A test that is red under any set of features counts as red.
fn baselines(judged: Judged) -> BTreeMap<String, Baseline> {
    let each = |it: Judgement| it.tests.into_iter().zip(it.baselines);
    let mut all = Vec::from_iter(judged.judgements.into_iter().flat_map(each));
    all.retain(|it| it.1 != Baseline::NotRun);
    all.sort_by_key(|it| matches!(it.1, Baseline::Red(_)));
    all.into_iter().map(|(test, baseline)| (test_key(&test), baseline)).collect()
}

fn lines_of(reds: &[&Red<'_>], file: &Utf8Path) -> Vec<std::ops::RangeInclusive<u32>> {
    let tests = reds.iter().map(|red| red.test).filter(|it| it.file.as_deref() == Some(file));
    tests.map(|test| test.line.map_or(0..=u32::MAX, |line| line..=line)).collect()
}

fn names(reds: &[Red<'_>]) -> String {
    some_of(std::collections::BTreeSet::from_iter(
        reds.iter().map(|red| format!("`{}`", red.test.name)),
    ))
}

/// Takes back the verdicts of a run, and keeps what it cost.
fn forget(report: &mut Report, blank: &Report) {
    let Report { mut stats, confinement, .. } = std::mem::replace(report, blank.clone());
    (stats.tests, stats.tests_run) = (blank.stats.tests, blank.stats.tests_run);
    (report.stats, report.confinement) = (stats, confinement);
}
