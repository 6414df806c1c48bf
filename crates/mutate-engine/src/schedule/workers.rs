//! One project's workers: what each holds, and which of them suit a job.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::job::{Action, Capacity, Job, Standby, Version};

/// A worker boots once the jobs that wait would take each live one this share of a boot, since more
/// will follow them. When none will, they must clearly outlast the boot, which the run waits for too.
const WORTH_A_BOOT: f64 = 0.25;
const WORTH_A_LAST_BOOT: f64 = 1.5;

#[derive(Default)]
pub(super) struct Slot {
    pub(super) holds: Option<Version>,
    pub(super) job: Option<Job>,
    /// That of the sandbox in which it started.
    pub(super) epoch: u64,
    pub(super) is_seen_asleep: bool,
}

impl Slot {
    /// A build's processors are the jobserver's to share, so its waiting frees none.
    pub(super) fn is_awake(&self) -> bool {
        let sleeps = |job: &Job| job.sleeps || self.is_seen_asleep && job.run().is_some();
        self.job.as_ref().is_some_and(|job| !sleeps(job))
    }
}

#[derive(Default)]
pub(super) struct Workers {
    pub(super) slots: Vec<Slot>,
    /// Its workers' numbers start at this multiple of their limit.
    pub(super) block: Option<usize>,
    /// The shared version that is built.
    pub(super) built: Option<Version>,
    /// The worker that started in a fresh sandbox, and has run nothing.
    pub(super) standby: Option<usize>,
    /// That of the last renewal, and how many fresh sandboxes there have been.
    pub(super) epoch: u64,
    pub(super) epochs: u64,
}

/// The wanted jobs so far that cannot start yet.
#[derive(Default)]
pub(super) struct PassedOver {
    /// How many are for the shared version, and what those would take.
    pub(super) count: usize,
    pub(super) time: Duration,
    /// The workers that they name, which keep their versions for them.
    pub(super) workers: BTreeSet<usize>,
}

impl Workers {
    pub(super) fn vacate(&mut self, worker: usize) {
        self.slots[worker].holds = None;
        self.standby.take_if(|standby| *standby == worker);
    }

    /// The standby's sandbox is the fresh one, and its build goes on serving.
    pub(super) fn renew(&mut self) {
        match self.standby.take() {
            Some(standby) => self.epoch = self.slots[standby].epoch,
            None => {
                self.epochs += 1;
                (self.epoch, self.built) = (self.epochs, None);
            }
        }
    }

    /// The first worker is the one that renews.
    pub(super) fn may_reserve(&self, version: Version, worker: usize) -> bool {
        self.standby.is_none()
            && worker > 0
            && self.built == Some(version)
            && self.holders(version).next().is_some()
    }

    /// The standby, until the jobs that wait would take the other workers as long as a boot.
    pub(super) fn kept(
        &self,
        version: Version,
        capacity: Capacity,
        passed: &PassedOver,
    ) -> Option<usize> {
        let standby =
            self.standby.filter(|_| capacity.standby >= Standby::Kept && version.is_shared())?;
        let others = self.holders(version).filter(|worker| *worker != standby).count();
        (passed.time < capacity.boot * others as u32).then_some(standby)
    }

    pub(super) fn holders(&self, version: Version) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(move |worker| self.slots[*worker].holds == Some(version))
    }

    pub(super) fn is_idle(&self, worker: usize) -> bool {
        self.slots.get(worker).is_none_or(|slot| slot.job.is_none())
    }

    pub(super) fn holds(&self, worker: usize) -> Option<Version> {
        self.slots.get(worker)?.holds
    }

    /// The workers on which a job can start as they are.
    pub(super) fn ready_for(&self, job: &Job, kept: Option<usize>) -> Option<Vec<usize>> {
        let is_ready = |w: &usize| self.is_idle(*w) && self.holds(*w) == Some(job.version);
        match (&job.action, &job.workers[..]) {
            (Action::Renew, _) => Some(vec![0]),
            (_, []) => {
                let ready = (0..self.slots.len()).filter(|it| is_ready(it) && Some(*it) != kept);
                ready.min_by_key(|it| Some(*it) == self.standby).map(|worker| vec![worker])
            }
            (_, named) => named.iter().all(is_ready).then(|| named.to_vec()),
        }
    }

    /// A worker to start for a job.
    pub(super) fn place_for(
        &self,
        job: &Job,
        capacity: Capacity,
        passed: &PassedOver,
    ) -> Option<usize> {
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
            let share = if capacity.is_ending { WORTH_A_LAST_BOOT } else { WORTH_A_BOOT };
            let is_worth = passed.count > booting.count()
                && passed.time >= capacity.boot.mul_f64(share * live as f64);
            let free = (0..capacity.workers).filter(|worker| is_worth && is_free(worker));
            return free.min_by_key(|worker| self.holds(*worker).is_some());
        }
        // A worker that was slow to boot stays while its version has work.
        let is_kept = !capacity.boot.is_zero() && jobs().any(|it| it.version.is_shared());
        let is_booted = |worker: &usize| self.holds(*worker).is_some_and(Version::is_shared);
        let free = (0..capacity.builders).filter(|worker| live == 0 && is_free(worker));
        free.filter(|worker| !(is_kept && is_booted(worker))).min_by_key(is_booted)
    }
}
