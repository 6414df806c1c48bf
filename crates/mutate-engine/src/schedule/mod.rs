//! Which wanted job starts next, and on which worker.

mod priorities;
mod workers;

use std::time::Duration;

use self::workers::{PassedOver, Slot, Workers};
use crate::job::{Action, Capacity, Isolation, Job, Run, Standby, WorkerState};

pub(crate) use self::priorities::in_order;

/// A job may pass one that waits, if it takes this share of the longest under way, and that share
/// is worth the search.
const ROOM_BESIDE: u32 = 4;
const LEAST_ROOM: Duration = Duration::from_millis(20);

pub(crate) struct Scheduler {
    processors: usize,
    most_workers: usize,
    projects: Vec<Workers>,
}

/// A job that can start now, on all of its workers.
pub(crate) enum Choice {
    Start(Job),
    /// As that, for the start of a standby worker.
    Reserve(Job),
    /// Other jobs must end before the first that is wanted can start, so no later one does.
    Drain,
}

impl Scheduler {
    pub(crate) fn new(processors: usize, most_workers: usize, projects: usize) -> Self {
        let projects = (0..projects).map(|_| Workers::default()).collect();
        Self { processors, most_workers, projects }
    }

    /// Each with its project.
    pub(crate) fn running(&self) -> impl Iterator<Item = (usize, &Job)> {
        self.slots().filter_map(|(project, _, slot)| Some((project, slot.job.as_ref()?)))
    }

    /// The project and the index of each worker that holds a version.
    pub(crate) fn live(&self) -> impl Iterator<Item = (usize, usize)> {
        self.slots().filter(|it| it.2.holds.is_some()).map(|(project, worker, _)| (project, worker))
    }

    /// By worker.
    pub(crate) fn states(&self, project: usize) -> Vec<WorkerState> {
        let state = |slot: &Slot| WorkerState { holds: slot.holds, is_idle: slot.job.is_none() };
        self.projects[project].slots.iter().map(state).collect()
    }

    /// No two live workers have the same.
    pub(crate) fn number(&self, project: usize, worker: usize) -> usize {
        self.projects[project].block.unwrap_or_default() * self.most_workers + worker
    }

    pub(crate) fn epoch(&self, project: usize, worker: usize) -> u64 {
        self.projects[project].slots[worker].epoch
    }

    pub(crate) fn is_built(&self, project: usize) -> bool {
        self.projects[project].built.is_some()
    }

    fn slots(&self) -> impl Iterator<Item = (usize, usize, &Slot)> {
        let projects = self.projects.iter().enumerate();
        projects.flat_map(|(p, it)| it.slots.iter().enumerate().map(move |(w, slot)| (p, w, slot)))
    }

    fn free_processors(&self) -> usize {
        let awake = self.slots().filter(|(.., slot)| slot.is_awake()).count();
        let idle = self.most_workers.saturating_sub(self.running().count());
        self.processors.saturating_sub(awake).min(idle)
    }

    /// Whether one more job could start, should one that runs fall asleep.
    pub(crate) fn lacks_only_processors(&self) -> bool {
        self.free_processors() == 0 && self.running().count() < self.most_workers
    }

    pub(crate) fn see_sleep(&mut self, project: usize, worker: usize, sleeps: bool) {
        self.projects[project].slots[worker].is_seen_asleep = sleeps;
    }

    /// Whether its tests may run beside those that are running, on each of its workers.
    fn has_room_for(&self, job: &Job) -> bool {
        let Some(Run { concurrency, .. }) = job.run() else { return true };
        let running =
            Vec::from_iter(self.running().filter_map(|(_, job)| Some(&job.run()?.concurrency)));
        concurrency.fits(running.into_iter().chain(job.workers.iter().skip(1).map(|_| concurrency)))
    }

    /// The job, with the least number that no running job of its group has.
    pub(crate) fn with_group_slot(&self, mut job: Job) -> Job {
        if let Action::Run(run) = &mut job.action {
            let others = self
                .running()
                .filter_map(|(_, job)| job.run())
                .filter(|it| it.concurrency == run.concurrency);
            let taken = Vec::from_iter(others.map(|it| it.group_slot));
            run.group_slot = (0..).find(|slot| !taken.contains(slot)).unwrap_or_default();
        }
        job
    }

    /// The first of `wanted` that can start, or the start of a worker that it needs.
    pub(crate) fn choose(
        &self,
        project: usize,
        capacity: Capacity,
        wanted: impl Iterator<Item = Job>,
    ) -> Option<Choice> {
        let strictest = self.running().map(|(_, job)| exclusion(job)).max();
        let free = self.free_processors();
        let open = self.projects.iter().filter(|it| it.block.is_some()).count();
        let workers = &self.projects[project];
        if free == 0 || strictest == Some(Isolation::OnlyWorker) {
            return Some(Choice::Drain);
        }
        if workers.block.is_none() && open >= self.processors {
            return None;
        }
        let testing = self.running().any(|(_, job)| !matches!(job.action, Action::Start));
        let mut passed = PassedOver::default();
        // Once a job waits for the others to end, only those that are over far sooner may pass it.
        let longest = self.running().map(|(_, job)| job.time).max().unwrap_or_default();
        let (room, mut is_draining) = (longest / ROOM_BESIDE, false);
        for job in wanted.filter(|job| self.has_room_for(job)) {
            let kept = workers.kept(job.version, capacity, &passed);
            let ready = workers.ready_for(&job, kept);
            let has_worker = workers.holders(job.version).next().is_some();
            let must_wait = match ready {
                _ if job.isolation == Isolation::OnlyWorker && strictest.is_some() => true,
                Some(_) => {
                    testing && strictest.max(Some(job.isolation)) >= Some(Isolation::Exclusive)
                }
                None => {
                    job.isolation >= Isolation::Exclusive && has_worker && job.workers.is_empty()
                }
            };
            if must_wait && (room < LEAST_ROOM || strictest >= Some(Isolation::Exclusive)) {
                return Some(Choice::Drain);
            }
            is_draining |= must_wait;
            let is_brief = job.run().is_some() && job.time <= room && ready.is_some();
            if is_draining && (must_wait || !is_brief) {
                continue;
            }
            if let Some(ready) = ready.filter(|it| it.len() <= free.max(2)) {
                return Some(Choice::Start(job.on(ready)));
            }
            if job.version.is_shared() {
                (passed.count, passed.time) = (passed.count + 1, passed.time + job.time);
            }
            let place = workers.place_for(&job, capacity, &passed);
            if let Some(worker) = place.filter(|_| kept.is_none() || !job.workers.is_empty()) {
                let start = Job::new(job.version, Action::Start, job.isolation).on([worker]);
                let is_standby = capacity.standby > Standby::None
                    && job.workers.is_empty()
                    && workers.may_reserve(job.version, worker);
                return Some(if is_standby {
                    Choice::Reserve(start)
                } else {
                    Choice::Start(start)
                });
            }
            passed.workers.extend(job.workers);
        }
        if is_draining {
            return Some(Choice::Drain);
        }
        let version = workers.built.filter(|_| capacity.standby == Standby::Wanted && testing)?;
        let is_vacant = |it: &usize| {
            workers.is_idle(*it)
                && workers.holds(*it).is_none()
                && workers.may_reserve(version, *it)
        };
        let worker = (0..capacity.workers).find(is_vacant)?;
        Some(Choice::Reserve(Job::new(version, Action::Start, Isolation::None).on([worker])))
    }

    /// Has a worker that was just started be the standby.
    pub(crate) fn reserve(&mut self, project: usize, worker: usize) {
        let workers = &mut self.projects[project];
        workers.epochs += 1;
        (workers.standby, workers.slots[worker].epoch) = (Some(worker), workers.epochs);
    }

    /// Gives the workers that must stop first, each with its project.
    pub(crate) fn start(&mut self, project: usize, worker: usize, job: Job) -> Vec<(usize, usize)> {
        let is_sole = job.isolation == Isolation::OnlyWorker;
        let is_renewal = matches!(job.action, Action::Renew);
        let stops = |it: &(usize, usize)| match is_renewal {
            true => it.0 == project && Some(it.1) != self.projects[project].standby,
            false => is_sole && *it != (project, worker),
        };
        let stopped: Vec<_> = self.live().filter(stops).collect();
        stopped.iter().for_each(|(p, w)| self.projects[*p].vacate(*w));

        let is_free = |block: &usize| self.projects.iter().all(|it| it.block != Some(*block));
        let block = (0..).find(is_free);
        let workers = &mut self.projects[project];
        workers.block = workers.block.or(block);
        if is_renewal {
            workers.renew();
        }
        workers.standby.take_if(|standby| *standby == worker);
        workers.slots.resize_with(workers.slots.len().max(worker + 1), Slot::default);
        let is_start = matches!(job.action, Action::Start);
        let epoch = if is_start { workers.epoch } else { workers.slots[worker].epoch };
        let holds = (!is_renewal).then_some(job.version);
        workers.slots[worker] = Slot { holds, job: Some(job), epoch, is_seen_asleep: false };
        stopped
    }

    /// Gives the job back. A worker whose version was `refused` holds none.
    pub(crate) fn end(&mut self, project: usize, worker: usize, refused: bool) -> Job {
        let workers = &mut self.projects[project];
        if refused {
            workers.vacate(worker);
        }
        let slot = &mut workers.slots[worker];
        workers.built = workers.built.or(slot.holds.filter(|it| it.is_shared()));
        slot.job.take().expect("only a started job ends")
    }

    /// Frees the numbers of a project that is done.
    pub(crate) fn close(&mut self, project: usize) {
        self.projects[project] = Workers::default();
    }
}

/// What a running job keeps from starting. A build may go on beside an exclusive test.
fn exclusion(job: &Job) -> Isolation {
    match job.action {
        Action::Start if job.isolation < Isolation::OnlyWorker => Isolation::None,
        _ => job.isolation,
    }
}
