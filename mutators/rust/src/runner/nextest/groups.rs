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

static RUNNING: Mutex<Vec<Share>> = Mutex::new(Vec::new());
static ENDED: Condvar = Condvar::new();

impl Share {
    fn fits(&self, running: &[Self]) -> bool {
        !running.contains(&Self::Alone)
            && match self {
                Self::Free => true,
                Self::Group(_, most) => {
                    running.iter().filter(|it| *it == self).count() < (*most).max(1)
                }
                Self::Alone => running.is_empty(),
            }
    }

    pub(in crate::runner) fn in_turn<T>(&self, run: impl FnOnce() -> T) -> T {
        let running = ENDED.wait_while(lock(&RUNNING), |running| !self.fits(running));
        running.unwrap_or_else(PoisonError::into_inner).push(self.clone());
        let result = run();
        let mut running = lock(&RUNNING);
        running.iter().position(|it| it == self).map(|at| running.swap_remove(at));
        ENDED.notify_all();
        result
    }
}
