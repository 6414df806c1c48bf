//! The one loop that owns a run: it starts what is wanted, waits, and records what came of it.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use mutate_core::{Blocked, Project, Worker};

use crate::activity::activity;
use crate::evidence::Findings;
use crate::execute::{Executed, Executor};
use crate::facts::{Facts, News};
use crate::job::{Action, Isolation, Job, Setting, Tick};
use crate::options::{Hints, Interest, Judgement, Options, Progress, Snapshot};
use crate::pool::Pool;
use crate::schedule::{Choice, Scheduler, in_order};

/// The share of a budget that may go to finding kills. The rest is for confirming them.
const SEARCH_SHARE: f64 = 0.75;

/// How often it looks for jobs that have fallen asleep, while a worker is left to take their place.
const LOOK_FOR_SLEEPERS: Duration = Duration::from_millis(50);

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// A job that has ended.
pub struct Done<'a> {
    project: usize,
    worker: usize,
    executed: Executed<'a>,
}

struct ProjectRun<'a, 'p> {
    facts: Facts<'p>,
    findings: Findings,
    executor: Executor<'a>,
    stages: BTreeMap<&'static str, Duration>,
    is_done: bool,
}

/// What is known of a running job from its start.
struct Begun {
    tick: Tick,
    time: Duration,
    /// No other worker was live.
    was_sole: bool,
}

struct Dispatcher<'a, 'p> {
    pool: &'p mut dyn Pool<'a, Done<'a>>,
    progress: &'p dyn Progress,
    scheduler: Scheduler,
    runs: Vec<ProjectRun<'a, 'p>>,
    begun: HashMap<(usize, usize), Begun>,
    tick: Tick,
    /// When progress is next told how the run stands.
    report_due: Duration,
}

/// As [`crate::judge`], on any pool, for projects whose mutants are numbered.
pub fn judge_on<'a>(
    pool: &mut dyn Pool<'a, Done<'a>>,
    projects: &'a [Project<'a>],
    options: &'a Options<'a>,
    hints: &mut Hints,
    progress: &dyn Progress,
) -> Vec<Judgement> {
    let budget = options.deadline.map(|end| end.saturating_duration_since(Instant::now()));
    let earlier = hints.clone();
    let runs = projects.iter().map(|project| {
        let facts = Facts::new(&project.subjects, options, &earlier);
        ProjectRun {
            findings: Findings::new(&facts),
            facts,
            executor: Executor::new(project, options.engine),
            stages: BTreeMap::new(),
            is_done: false,
        }
    });
    let mut dispatcher = Dispatcher {
        pool,
        progress,
        scheduler: Scheduler::new(options.processors, options.workers, projects.len()),
        runs: runs.collect(),
        begun: HashMap::new(),
        tick: 0,
        report_due: Duration::ZERO,
    };
    loop {
        dispatcher.mind(options, budget);
        while dispatcher.start_next() {}
        dispatcher.report();
        if dispatcher.begun.is_empty() {
            break;
        }
        dispatcher.await_one();
        dispatcher.note_sleepers(options);
    }
    let judgement = |run: ProjectRun<'_, '_>| {
        let mut judgement = run.findings.conclude(&run.facts, hints);
        judgement.notices.extend(run.executor.notices());
        let Executor { builds, test_runs, .. } = run.executor;
        Judgement { builds, test_runs, stages: run.stages, ..judgement }
    };
    dispatcher.runs.into_iter().map(judgement).collect()
}

impl Dispatcher<'_, '_> {
    /// Stops the search once time is short, or enough is known.
    fn mind(&mut self, options: &Options<'_>, budget: Option<Duration>) {
        let misses = self.runs.iter().flat_map(|ProjectRun { facts, findings, .. }| {
            findings.missed(facts).map(|mutant| &facts.mutants[mutant].mutant.id)
        });
        let misses = misses.filter(|id| !options.ignored.contains_key(id));
        let is_enough = options.enough_misses.is_some_and(|enough| misses.count() >= enough);
        let has_spent = |share| budget.is_some_and(|it| self.pool.now() >= it.mul_f64(share));
        let (is_late, is_spent) = (has_spent(SEARCH_SHARE), has_spent(1.0));
        for ProjectRun { facts, .. } in self.runs.iter_mut().filter(|run| !run.is_done) {
            facts.is_closing = is_late || is_enough;
            if is_spent {
                facts.halt.get_or_insert(Blocked::BudgetSpent);
            }
        }
    }

    /// Starts one job, or closes a project that wants none. Says whether it did either.
    fn start_next(&mut self) -> bool {
        for project in 0..self.runs.len() {
            let ProjectRun { facts, findings, is_done: false, .. } = &self.runs[project] else {
                continue;
            };
            let workers = self.scheduler.states(project);
            let mut wanted =
                findings.lacks(facts, &workers).into_iter().flat_map(in_order).peekable();
            let is_idle = self.scheduler.running().all(|(other, _)| other != project);
            let is_done = is_idle && wanted.peek().is_none();
            match self.scheduler.choose(project, findings.capacity(facts), wanted) {
                _ if is_done => self.close(project),
                Some(Choice::Start(job)) => {
                    let job = findings.with_partners(facts, job);
                    for worker in &job.workers {
                        let job = self.scheduler.with_group_slot(job.clone());
                        self.place(project, *worker, &job);
                        self.start(project, *worker, &job);
                    }
                }
                Some(Choice::Reserve(job)) => {
                    self.place(project, job.workers[0], &job);
                    self.scheduler.reserve(project, job.workers[0]);
                    self.start(project, job.workers[0], &job);
                }
                Some(Choice::Drain) => return false,
                None => continue,
            }
            return true;
        }
        false
    }

    fn worker(&self, project: usize, index: usize) -> Worker {
        let epoch = self.scheduler.epoch(project, index);
        Worker { index, number: self.scheduler.number(project, index), epoch }
    }

    fn stop(&mut self, project: usize, index: usize) {
        let worker = self.worker(project, index);
        self.runs[project].executor.stop(worker);
    }

    fn close(&mut self, project: usize) {
        let live: Vec<_> = self.scheduler.live().filter(|it| it.0 == project).collect();
        live.into_iter().for_each(|(_, index)| self.stop(project, index));
        self.scheduler.close(project);
        self.runs[project].is_done = true;
    }

    /// Gives a job its worker, and ends what must not be there beside it.
    fn place(&mut self, project: usize, index: usize, job: &Job) {
        for (project, index) in self.scheduler.start(project, index, job.clone()) {
            self.stop(project, index);
        }
        if !self.scheduler.is_built(project) {
            self.runs[project].executor.drop_shared();
        }
    }

    fn start(&mut self, project: usize, index: usize, job: &Job) {
        tracing::trace!(project, worker = index, "starts {job:?}");
        self.tick += 1;
        let was_sole = self.scheduler.live().count() <= 1;
        let begun = Begun { tick: self.tick, time: self.pool.now(), was_sole };
        self.begun.insert((project, index), begun);

        let worker = self.worker(project, index);
        let ProjectRun { facts, executor, .. } = &mut self.runs[project];
        let task = executor.task(job.clone(), worker, facts.begin(job));
        self.pool.start(Box::new(move || Done { project, worker: index, executed: task() }));
        self.progress.stage(job.stage(facts.renewed.is_some()));
    }

    fn await_one(&mut self) {
        let before = self.pool.now();
        let is_watching = self.scheduler.lacks_only_processors();
        let done = self.pool.wait(if is_watching { LOOK_FOR_SLEEPERS } else { Duration::MAX });
        let share = (self.pool.now() - before) / self.begun.len() as u32;
        for (project, job) in self.scheduler.running() {
            let ProjectRun { stages, facts, .. } = &mut self.runs[project];
            let is_compared = |mutant: usize| facts.mutants[mutant].interest == Interest::Compared;
            let stage = match job.mutant().is_some_and(is_compared) {
                true => "lost kills",
                false => job.stage(facts.renewed.is_some()),
            };
            *stages.entry(stage).or_default() += share;
        }
        let Some(Done { project, worker, executed: Executed { outcome, build } }) = done else {
            return;
        };

        self.tick += 1;
        let begun = self.begun.remove(&(project, worker)).expect("only a started job ends");
        let is_sole = begun.was_sole && self.scheduler.live().count() <= 1;
        let refused = outcome.answer.is_err();
        let job = self.scheduler.end(project, worker, refused);
        let isolation = match job.action {
            Action::Start if is_sole => Isolation::OnlyWorker,
            _ => job.isolation,
        };
        let setting = Setting { worker, started: begun.tick, ended: self.tick, isolation };
        if refused {
            self.stop(project, worker);
        }
        let ProjectRun { facts, findings, executor, .. } = &mut self.runs[project];
        executor.keep(worker, job.version, build);
        let time = self.pool.now() - begun.time;
        tracing::trace!(project, worker, "ends after {time:?}");
        let news = facts.record(&job, setting, time, outcome);
        findings.update(facts, &news);
        if let Some(survey) = findings.awaits_pick(facts) {
            facts.pick(&(facts.options.pick)(&survey));
            findings.update(facts, &News::Everything);
        }
    }

    /// Another worker may have to boot in a sleeper's place, so it must have slept that long.
    fn note_sleepers(&mut self, options: &Options<'_>) {
        for &(project, worker) in self.begun.keys() {
            let slept = (options.asleep_for)(self.scheduler.number(project, worker));
            let ProjectRun { facts, findings, .. } = &self.runs[project];
            let sleeps = slept.is_some_and(|slept| slept >= findings.capacity(facts).boot);
            self.scheduler.see_sleep(project, worker, sleeps);
        }
    }

    /// A job that may take long is always reported. Brief ones are now and then, since that looks at many mutants.
    fn report(&mut self) {
        let oldest = self.scheduler.running().min_by_key(|(project, job)| {
            job.workers
                .iter()
                .filter_map(|worker| Some(self.begun.get(&(*project, *worker))?.tick))
                .min()
        });
        let is_brief = |job: &Job| job.run().is_some() && job.time < BETWEEN_REPORTS;
        let are_brief = oldest.is_some() && self.scheduler.running().all(|(_, job)| is_brief(job));
        if are_brief && self.pool.now() < self.report_due {
            return;
        }
        self.report_due = self.pool.now() + BETWEEN_REPORTS;
        let (mut counts, mut survivors) = ([0; 3], Vec::new());
        for ProjectRun { facts, findings, .. } in &self.runs {
            let own = findings.counts(facts);
            counts = std::array::from_fn(|at| counts[at] + own[at]);
            let likely = findings.likely_survivors(facts);
            survivors.extend(likely.map(|it| &facts.mutants[it].mutant.id));
        }
        let activity = oldest.map(|(project, job)| {
            let ProjectRun { facts, findings, .. } = &self.runs[project];
            activity(facts, findings, job)
        });
        let [detected, missed, left_out] = counts;
        self.progress.stands(&Snapshot { detected, missed, left_out, survivors, activity });
    }
}
