//! Keeps the tests of a group from running at once, in all projects. Their limits start afterwards.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::runner::lock;

/// Which other tests may run beside a test.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::runner) enum Share {
    Free,
    /// At most this many of the group.
    Group(String, usize),
    Alone,
}

/// Each with its slot: the least number that no other of its group had when it started.
static RUNNING: Mutex<Vec<(Share, usize)>> = Mutex::new(Vec::new());
static ENDED: Condvar = Condvar::new();

impl Share {
    fn fits(&self, running: &[(Self, usize)]) -> bool {
        let count = |share: &Self| running.iter().filter(|it| it.0 == *share).count();
        count(&Self::Alone) == 0
            && match self {
                Self::Free => true,
                Self::Group(_, most) => count(self) < (*most).max(1),
                Self::Alone => running.is_empty(),
            }
    }

    /// `run` gets its slot.
    pub(in crate::runner) fn in_turn<T>(&self, run: impl FnOnce(usize) -> T) -> T {
        let running = ENDED.wait_while(lock(&RUNNING), |running| !self.fits(running));
        let mut running = running.unwrap_or_else(PoisonError::into_inner);
        let mut own = (self.clone(), 0);
        while running.contains(&own) {
            own.1 += 1;
        }
        running.push(own.clone());
        drop(running);
        let result = run(own.1);
        lock(&RUNNING).retain(|it| *it != own);
        ENDED.notify_all();
        result
    }
}
