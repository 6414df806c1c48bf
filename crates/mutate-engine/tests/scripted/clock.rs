//! A clock on which no time really passes, and a record of what was done when.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use mutate_core::{Ending, Limits, Worker};
use mutate_engine::{Pool, Task};

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) project: usize,
    pub(crate) worker: Worker,
    /// How many of the project's other workers were live.
    pub(crate) beside: usize,
    pub(crate) span: Range<Duration>,
    /// Stands for what was changed in the file.
    pub(crate) text: String,
    pub(crate) what: What,
}

#[derive(Clone, Debug)]
pub(crate) enum What {
    Build,
    Boot,
    Run(Ran),
}

#[derive(Clone, Debug)]
pub(crate) struct Ran {
    /// The one in effect.
    pub(crate) mutant: Option<usize>,
    /// Those that were on with it.
    pub(crate) others: Vec<usize>,
    pub(crate) is_switched: bool,
    pub(crate) is_probed: bool,
    pub(crate) limits: Limits,
    pub(crate) group_slot: usize,
    pub(crate) is_restored: bool,
    pub(crate) endings: Vec<(usize, Ending)>,
}

impl Event {
    pub(crate) fn ran(&self) -> Option<&Ran> {
        if let What::Run(ran) = &self.what { Some(ran) } else { None }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }
}

#[derive(Default)]
pub(crate) struct Clock {
    /// How far the task that is being played has come.
    now: Mutex<Duration>,
    events: Mutex<Vec<Event>>,
}

impl Clock {
    pub(crate) fn now(&self) -> Duration {
        *self.now.lock().unwrap()
    }

    pub(crate) fn spend(&self, time: Duration) -> Range<Duration> {
        let start = self.now();
        *self.now.lock().unwrap() += time;
        start..start + time
    }

    pub(crate) fn note(&self, event: Event) {
        self.events.lock().unwrap().push(event);
    }

    pub(crate) fn events(&self) -> Vec<Event> {
        std::mem::take(&mut self.events.lock().unwrap())
    }
}

/// Plays each task at once, and gives its result when its time is up. A seeded delay after each
/// changes the order in which they end.
pub(crate) struct VirtualPool<'c, T> {
    clock: &'c Clock,
    now: Duration,
    started: usize,
    running: Vec<(Duration, T)>,
    rng: fastrand::Rng,
}

impl<'c, T> VirtualPool<'c, T> {
    pub(crate) fn new(clock: &'c Clock, seed: u64) -> Self {
        Self {
            clock,
            now: Duration::ZERO,
            started: 0,
            running: Vec::new(),
            rng: fastrand::Rng::with_seed(seed),
        }
    }
}

impl<'a, T> Pool<'a, T> for VirtualPool<'_, T> {
    fn start(&mut self, task: Task<'a, T>) {
        self.started += 1;
        if self.started > 10_000 {
            panic!(
                "the run does not end: {:?}",
                Vec::from_iter(
                    self.clock.events().iter().rev().take(5).map(|it| (it.worker, &it.what))
                )
            );
        }
        *self.clock.now.lock().unwrap() = self.now;
        let result = task();
        let delay = Duration::from_micros(self.rng.u64(1..2000));
        self.running.push((self.clock.now() + delay, result));
    }

    fn wait(&mut self, most: Duration) -> Option<T> {
        let first = (0..self.running.len()).min_by_key(|at| self.running[*at].0).unwrap();
        let end = self.running[first].0;
        self.now = end.min(self.now.saturating_add(most));
        (self.now == end).then(|| self.running.swap_remove(first).1)
    }

    fn now(&self) -> Duration {
        self.now
    }
}
