//! Which wanted job starts next, and on which worker. It does not know why a job is wanted.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::job::{Action, Capacity, Isolation, Job, Spare, Version};

/// A worker boots once the jobs that wait would take this share of a boot for each live one, since
/// more will follow them.
const WORTH_A_BOOT: u32 = 4;

/// A job may pass one that waits, if it takes this share of the longest under way, and that share
/// is worth the search.
const ROOM_BESIDE: u32 = 4;
const LEAST_ROOM: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Slot {
    holds: Option<Version>,
    job: Option<Job>,
    /// That of the sandbox in which it started.
    epoch: u64,
}

#[derive(Default)]
struct Workers {
    slots: Vec<Slot>,
    /// Its workers' numbers start at this multiple of their limit.
    block: Option<usize>,
    /// The shared version that is built.
    built: Option<Version>,
    /// The worker that started in a fresh sandbox, and has run nothing.
    spare: Option<usize>,
    /// That of the last renewal, and how many fresh sandboxes there have been.
    epoch: u64,
    epochs: u64,
}

pub(crate) struct Scheduler {
    processors: usize,
    most_workers: usize,
    projects: Vec<Workers>,
}

/// The wanted jobs so far that cannot start yet.
#[derive(Default)]
struct PassedOver {
    /// How many are for the shared version, and what those would take.
    count: usize,
    time: Duration,
    /// The workers that they name, which keep their versions for them.
    workers: BTreeSet<usize>,
}

/// A job that can start now, on all of its workers.
pub(crate) enum Choice {
    Start(Job),
    /// As that, for the start of a spare worker.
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
    pub(crate) fn held(&self, project: usize) -> Vec<Option<Version>> {
        self.projects[project].slots.iter().map(|slot| slot.holds).collect()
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
        let awake = self.running().filter(|(_, job)| !job.sleeps).count();
        let idle = self.most_workers.saturating_sub(self.running().count());
        self.processors.saturating_sub(awake).min(idle)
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
        for job in wanted {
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
                let is_spare = capacity.spare > Spare::None
                    && job.workers.is_empty()
                    && workers.may_reserve(job.version, worker);
                return Some(if is_spare { Choice::Reserve(start) } else { Choice::Start(start) });
            }
            passed.workers.extend(job.workers);
        }
        if is_draining {
            return Some(Choice::Drain);
        }
        let version = workers.built.filter(|_| capacity.spare == Spare::Wanted && testing)?;
        let is_vacant = |it: &usize| {
            workers.is_idle(*it)
                && workers.holds(*it).is_none()
                && workers.may_reserve(version, *it)
        };
        let worker = (0..capacity.workers).find(is_vacant)?;
        Some(Choice::Reserve(Job::new(version, Action::Start, Isolation::None).on([worker])))
    }

    /// Has a worker that was just started be the spare.
    pub(crate) fn reserve(&mut self, project: usize, worker: usize) {
        let workers = &mut self.projects[project];
        workers.epochs += 1;
        (workers.spare, workers.slots[worker].epoch) = (Some(worker), workers.epochs);
    }

    /// Gives the workers that must stop first, each with its project.
    pub(crate) fn start(&mut self, project: usize, worker: usize, job: Job) -> Vec<(usize, usize)> {
        let is_sole = job.isolation == Isolation::OnlyWorker;
        let is_renewal = matches!(job.action, Action::Renew);
        let stops = |it: &(usize, usize)| match is_renewal {
            true => it.0 == project && Some(it.1) != self.projects[project].spare,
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
        workers.spare.take_if(|spare| *spare == worker);
        workers.slots.resize_with(workers.slots.len().max(worker + 1), Slot::default);
        let is_start = matches!(job.action, Action::Start);
        let epoch = if is_start { workers.epoch } else { workers.slots[worker].epoch };
        workers.slots[worker] =
            Slot { holds: (!is_renewal).then_some(job.version), job: Some(job), epoch };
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

impl Workers {
    fn vacate(&mut self, worker: usize) {
        self.slots[worker].holds = None;
        self.spare.take_if(|spare| *spare == worker);
    }

    /// The spare's sandbox is the fresh one, and its build goes on serving.
    fn renew(&mut self) {
        match self.spare.take() {
            Some(spare) => self.epoch = self.slots[spare].epoch,
            None => {
                self.epochs += 1;
                (self.epoch, self.built) = (self.epochs, None);
            }
        }
    }

    /// The first worker is the one that renews.
    fn may_reserve(&self, version: Version, worker: usize) -> bool {
        self.spare.is_none()
            && worker > 0
            && self.built == Some(version)
            && self.holders(version).next().is_some()
    }

    /// The spare, until the jobs that wait would take the other workers as long as a boot.
    fn kept(&self, version: Version, capacity: Capacity, passed: &PassedOver) -> Option<usize> {
        let spare = self.spare.filter(|_| capacity.spare >= Spare::Kept && version.is_shared())?;
        let others = self.holders(version).filter(|worker| *worker != spare).count();
        (passed.time < capacity.boot * others as u32).then_some(spare)
    }

    fn holders(&self, version: Version) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(move |worker| self.slots[*worker].holds == Some(version))
    }

    fn is_idle(&self, worker: usize) -> bool {
        self.slots.get(worker).is_none_or(|slot| slot.job.is_none())
    }

    fn holds(&self, worker: usize) -> Option<Version> {
        self.slots.get(worker)?.holds
    }

    /// The workers on which a job can start as they are.
    fn ready_for(&self, job: &Job, kept: Option<usize>) -> Option<Vec<usize>> {
        let is_ready = |w: &usize| self.is_idle(*w) && self.holds(*w) == Some(job.version);
        match (&job.action, &job.workers[..]) {
            (Action::Renew, _) => Some(vec![0]),
            (_, []) => {
                let ready = (0..self.slots.len()).filter(|it| is_ready(it) && Some(*it) != kept);
                ready.min_by_key(|it| Some(*it) == self.spare).map(|worker| vec![worker])
            }
            (_, named) => named.iter().all(is_ready).then(|| named.to_vec()),
        }
    }

    /// A worker to start for a job.
    fn place_for(&self, job: &Job, capacity: Capacity, passed: &PassedOver) -> Option<usize> {
        let is_free = |worker: &usize| self.is_idle(*worker) && !passed.workers.contains(worker);
        let live = self.holders(job.version).count();
        if job.version.is_shared() && self.built != Some(job.version) && live > 0 {
            return None;
        }
        if !job.workers.is_empty() {
            let lacking = job.workers.iter().copied().find(|w| self.holds(*w) != Some(job.version));
            return lacking.filter(is_free);
        }
        let jobs = || self.slots.iter().filter_map(|slot| slot.job.as_ref());
        if job.version.is_shared() {
            let booting =
                jobs().filter(|it| it.version == job.version && matches!(it.action, Action::Start));
            let foreseen = passed.time * if capacity.is_ending { 1 } else { WORTH_A_BOOT };
            let is_worth =
                passed.count > booting.count() && foreseen >= capacity.boot * live as u32;
            let free = (0..capacity.workers).filter(|worker| is_worth && is_free(worker));
            return free.min_by_key(|worker| self.holds(*worker).is_some());
        }
        // A worker that was dear to boot stays while its version has work.
        let is_kept = !capacity.boot.is_zero() && jobs().any(|it| it.version.is_shared());
        let is_booted = |worker: &usize| self.holds(*worker).is_some_and(Version::is_shared);
        let free = (0..capacity.builders).filter(|worker| live == 0 && is_free(worker));
        free.filter(|worker| !(is_kept && is_booted(worker))).min_by_key(is_booted)
    }
}
