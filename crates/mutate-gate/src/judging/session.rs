//! The settings of one run, and one pass of the engine over some mutants under them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Report, ScopeKind};
use mutate_core::{Blocked, Engine, Lines, MutantId, Test};
use mutate_engine::{CostlySuites, Goal, Interest, Judgement, Options};
use mutate_sandbox::Sandbox;

use super::projects::{Work, judge_each};
use super::record::{FeatureLines, Judged, Recorder};
use super::sandbox::{Side, open_sandbox};
use super::set_aside::SetAside;
use crate::change::Change;
use crate::config::Config;
use crate::notes::Notes;
use crate::plan;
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
    /// The lines of a file that the change edits.
    edited_lines: LinesOf<'a>,
    pub(super) set_aside: RefCell<SetAside>,
}

type LinesOf<'a> = Box<dyn Fn(&Utf8Path) -> Vec<RangeInclusive<u32>> + 'a>;

static ALL_SCORED: BTreeMap<MutantId, Interest> = BTreeMap::new();

/// What one pass asks, and of which tests. [`Options`] explains the fields that it has too.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub(crate) side: Side,
    pub(crate) config: &'a Config,
    pub(crate) goal: Goal,
    /// If any, only the tests in these files and folders are loaded.
    pub(crate) paths: &'a [Utf8PathBuf],
    pub(crate) chosen: &'a dyn Fn(&Test) -> bool,
    pub(crate) required: &'a dyn Fn(&Test) -> bool,
    pub(crate) stops_at: &'a dyn Fn(&Test, bool) -> bool,
    pub(crate) pick: &'a dyn Fn(&Judgement) -> BTreeSet<MutantId>,
    pub(crate) interests: &'a BTreeMap<MutantId, Interest>,
    pub(crate) costly_suites: CostlySuites,
    pub(crate) deadline: Option<Instant>,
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
            requires_known_reach: request.runs_related_tests,
            ..Options::default()
        };
        if !request.only.is_empty() {
            options.quick_suite /= ONLY_IS_QUICKER;
        }
        let (tests, set_aside) = (change.resolve(&request.tests)?, RefCell::default());
        let edited_lines = Box::new(|file: &Utf8Path| {
            match change.diff.files.get(file).filter(|_| change.diff.scope.kind != ScopeKind::All) {
                Some(Lines::All) => vec![0..=u32::MAX],
                Some(Lines::Only(lines)) => lines.iter().map(|line| *line..=*line).collect(),
                None => Vec::new(),
            }
        });
        Ok(Self { change, events, tests, options, start, edited_lines, set_aside })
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
            required: &|_| false,
            stops_at: &|_, _| true,
            pick: &|_| BTreeSet::new(),
            interests: &ALL_SCORED,
            costly_suites: CostlySuites::AfterMiss,
            deadline: self.options.deadline,
            features_in: &self.edited_lines,
            trusts_memory: false,
            enough_misses: None,
        }
    }

    /// Whether the ignore list has an entry for this mutant.
    pub(crate) fn ignores(&self, mutant: &MutantId) -> bool {
        self.options.ignored.contains_key(mutant)
    }

    /// Whether the budget may be why a pass left mutants pending.
    pub(crate) fn is_late(&self) -> bool {
        let (Some(deadline), now) = (self.options.deadline, Instant::now()) else { return false };
        now - self.start >= deadline.saturating_duration_since(now)
    }

    pub(crate) fn open_sandbox(&self, pass: Pass<'_>) -> Result<Sandbox, Blocked> {
        let on_wait = || self.events.say("waiting for another run in this checkout");
        open_sandbox(self.change, pass.side, pass.config, &self.options, pass.deadline, &on_wait)
    }

    /// Judges mutants that the report already lists. After [`Blocked::BudgetSpent`], the verdicts
    /// reached still stand.
    pub(crate) fn judge(&self, pass: Pass<'_>, work: &[Work<'_>], report: &mut Report) -> Judged {
        if work.is_empty() {
            return Ok(()).into();
        }
        let start = Instant::now();
        self.events.waiting("preparing the sandbox");
        let sandbox = match self.open_sandbox(pass) {
            Ok(sandbox) => sandbox,
            Err(blocked) => return Err(blocked).into(),
        };
        report.confinement = Some(sandbox.confinement());
        report.stats.add_time("sandbox", start.elapsed().as_secs_f64());
        self.judge_on(&sandbox, pass, work, report)
    }

    /// Has `judge` fill in a report of this work alone, and adds only its cost to `report`.
    pub(crate) fn aside(
        &self,
        report: &mut Report,
        work: &[Work<'_>],
        judge: impl FnOnce(&mut Report) -> Judged,
    ) -> (Judged, Report) {
        let mut own = Report::new(report.scope.clone(), report.threshold);
        own.mutants.extend(work.iter().flat_map(|(_, subject)| plan::entries(subject)));
        let judged = judge(&mut own);
        report.stats.test_runs += own.stats.test_runs;
        report.stats.builds += own.stats.builds;
        report.confinement = report.confinement.take().or(own.confinement.clone());
        (judged, own)
    }

    pub(crate) fn judge_on(
        &self,
        sandbox: &Sandbox,
        pass: Pass<'_>,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Judged {
        // A test whose file is unknown cannot be ruled out.
        let is_named = |it: &Utf8PathBuf| plan::within(pass.paths, it);
        let chosen = |test: &Test| test.file.as_ref().is_none_or(is_named) && (pass.chosen)(test);
        let options = Options {
            goal: pass.goal,
            // Only switches show reach.
            engine: if pass.goal == Goal::Survey { Engine::Fast } else { self.options.engine },
            deadline: pass.deadline,
            costly_suites: pass.costly_suites,
            interests: pass.interests.clone(),
            trusts_memory: pass.trusts_memory,
            enough_misses: pass.enough_misses,
            chosen: &chosen,
            is_edited: &|test| pass.side == Side::Head && self.edits(test),
            required: pass.required,
            stops_at: pass.stops_at,
            pick: pass.pick,
            asleep_for: &|worker| sandbox.asleep_for(worker),
            ..self.options.clone()
        };
        let notes = match Notes::of(self.change.root()) {
            Ok(notes) => notes,
            Err(blocked) => return Err(blocked).into(),
        };
        let mut recorder = Recorder::new(report, &options, pass.features_in, self.events, &notes);
        let ended = judge_each(sandbox, pass.config, work, pass.paths, &mut recorder);
        Judged { ended, judgements: recorder.judgements }
    }
}
