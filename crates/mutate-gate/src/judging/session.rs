//! The settings of one run, and one pass of the engine over some mutants under them.

use std::num::NonZeroUsize;
use std::time::Instant;

use camino::Utf8PathBuf;
use mutate_core::report::Report;
use mutate_core::{Blocked, MutantId, Status, Test};
use mutate_engine::{Goal, Options};
use mutate_sandbox::Sandbox;

use super::projects::{Work, judge_each, narrowed};
use super::record::{FeatureLines, Recorder};
use super::sandbox::{Side, open_sandbox};
use crate::change::Change;
use crate::config::Config;
use crate::notes::Notes;
use crate::request::{Events, Request};

/// Unless `--jobs` is given, this many tests for each processor may run while they sleep.
const WORKERS_PER_PROCESSOR: usize = 4;

/// `--only` is asked for its speed, so it spends this share on tests that it may not need.
const ONLY_IS_QUICKER: u32 = 10;

pub(crate) struct Session<'a> {
    pub(crate) change: &'a Change,
    pub(crate) events: &'a dyn Events,
    /// The `--tests` paths, from the checkout's root.
    pub(crate) tests: Vec<Utf8PathBuf>,
    options: Options<'static>,
    start: Instant,
}

/// What one pass asks, and of which tests.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub(crate) side: Side,
    pub(crate) config: &'a Config,
    pub(crate) goal: Goal,
    /// If any, only the tests in these files and folders are loaded.
    pub(crate) paths: &'a [Utf8PathBuf],
    pub(crate) chosen: &'a (dyn Fn(&Test) -> bool + Sync),
    pub(crate) doctests: bool,
    pub(crate) features_in: FeatureLines<'a>,
    pub(crate) trusts_memory: bool,
    pub(crate) enough_misses: Option<usize>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        change: &'a Change,
        request: &Request,
        events: &'a dyn Events,
        start: Instant,
    ) -> Result<Self, Blocked> {
        let jobs = request.jobs.or(std::thread::available_parallelism().ok());
        let processors = jobs.map_or(1, NonZeroUsize::get);
        // Each worker costs a run of the setup.
        let is_free = request.jobs.is_none() && change.config.sandbox.setup.is_empty();
        let mut options = Options {
            engine: request.engine,
            processors,
            workers: if is_free { processors * WORKERS_PER_PROCESSOR } else { processors },
            allowance: change.config.limits.allowance(),
            deadline: request.budget.and_then(|budget| start.checked_add(budget)),
            changed: change.diff.files.keys().chain(&change.diff.reduced).cloned().collect(),
            ..Options::default()
        };
        if !request.only.is_empty() {
            options.quick_suite /= ONLY_IS_QUICKER;
        }
        Ok(Self { change, events, tests: change.resolve(&request.tests)?, options, start })
    }

    /// Tells the engine of the ignore list's entries, each with whether the change adds it.
    pub(crate) fn ignoring(mut self, entries: impl Iterator<Item = (MutantId, bool)>) -> Self {
        self.options.ignored.extend(entries);
        self
    }

    /// All of the change's own tests, for verdicts.
    pub(crate) fn pass(&self) -> Pass<'_> {
        let (config, paths) = (&self.change.config, &self.tests[..]);
        Pass {
            side: Side::Head,
            config,
            goal: Goal::Verdicts,
            paths,
            chosen: &|_| true,
            doctests: true,
            features_in: &|_| vec![0..=u32::MAX],
            trusts_memory: false,
            enough_misses: None,
        }
    }

    /// Whether the budget may be why a pass left mutants pending.
    pub(crate) fn is_late(&self) -> bool {
        let (Some(deadline), now) = (self.options.deadline, Instant::now()) else { return false };
        now - self.start >= deadline.saturating_duration_since(now)
    }

    pub(crate) fn open_sandbox(&self, pass: Pass<'_>) -> Result<Sandbox, Blocked> {
        let on_wait = || self.events.say("waiting for another run in this checkout");
        open_sandbox(self.change, pass.side, pass.config, &self.options, &on_wait)
    }

    /// Judges mutants that the report already lists. After [`Blocked::BudgetSpent`], the verdicts
    /// reached still stand. If one of the change's tests is red, it runs once more, watched, to see
    /// whether the sandbox refused them a write.
    pub(crate) fn judge(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let start = Instant::now();
        let mut sandbox = self.open_sandbox(pass)?;
        report.confinement = Some(sandbox.confinement());
        *report.stats.stages.entry("sandbox".to_owned()).or_default() +=
            start.elapsed().as_secs_f64();
        self.events.judging(report.mutants.len());
        match self.judge_on(&sandbox, pass, work, report) {
            Err(Blocked::BaselineFailed { test, output })
                if pass.side == Side::Head && sandbox.watch_refusals() =>
            {
                let left = narrowed(work, report, |_, mutant| mutant.status == Status::Pending);
                let chosen = |it: &Test| test.trim_matches('`') == it.name;
                let _ = self.judge_on(
                    &sandbox,
                    Pass { chosen: &chosen, ..pass },
                    &left,
                    &mut report.clone(),
                );
                Err(match sandbox.refused_write() {
                    Some(path) => Blocked::BaselineConfined { test, path, output },
                    None => Blocked::BaselineFailed { test, output },
                })
            }
            judged => judged,
        }
    }

    pub(crate) fn judge_on(
        &self,
        sandbox: &Sandbox,
        pass: Pass<'_>,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Result<(), Blocked> {
        // A test whose file is unknown cannot be ruled out.
        let is_named = |it: &Utf8PathBuf| crate::plan::within(pass.paths, it);
        let chosen = |test: &Test| test.file.as_ref().is_none_or(is_named) && (pass.chosen)(test);
        let options = Options {
            goal: pass.goal,
            costly_suites: pass.doctests,
            trusts_memory: pass.trusts_memory,
            enough_misses: pass.enough_misses,
            chosen: &chosen,
            asleep_for: &|worker| sandbox.asleep_for(worker),
            ..self.options.clone()
        };
        let notes = Notes::of(self.change.root())?;
        let mut recorder = Recorder::new(report, &options, pass.features_in, self.events, &notes);
        judge_each(sandbox, pass.config, work, pass.paths, &mut recorder)
    }
}
