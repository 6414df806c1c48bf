//! The engine's only threads and its only clock. Tests put a virtual one in their place.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

pub type Task<'a, T> = Box<dyn FnOnce() -> T + Send + 'a>;

pub trait Pool<'a, T> {
    fn start(&mut self, task: Task<'a, T>);

    /// Waits this long at most for one of the started tasks to end.
    fn wait(&mut self, most: Duration) -> Option<T>;

    /// The time since the pool was made.
    fn now(&self) -> Duration;
}

struct Threads<'a, T> {
    tasks: Sender<Task<'a, T>>,
    receiver: Receiver<std::thread::Result<T>>,
    made: Instant,
}

/// They are not rayon's. One of those takes up another task while it waits for a runner's parallel
/// work, and that task may need a lock which the first one holds.
pub(crate) fn with_threads<'a, T: Send + 'a, R>(
    count: usize,
    work: impl FnOnce(&mut dyn Pool<'a, T>) -> R,
) -> R {
    let ((tasks, waiting), (results, receiver)) = (channel::<Task<'a, T>>(), channel());
    let waiting = Mutex::new(waiting);
    let next = || waiting.lock().ok()?.recv().ok();
    std::thread::scope(|scope| {
        for results in vec![results; count] {
            let ended = std::iter::from_fn(next).map(|task| catch_unwind(AssertUnwindSafe(task)));
            scope.spawn(move || ended.for_each(|it| drop(results.send(it))));
        }
        work(&mut Threads { tasks, receiver, made: Instant::now() })
    })
}

impl<'a, T> Pool<'a, T> for Threads<'a, T> {
    fn start(&mut self, task: Task<'a, T>) {
        self.tasks.send(task).expect("the threads last as long as the pool");
    }

    fn wait(&mut self, most: Duration) -> Option<T> {
        let ended = self.receiver.recv_timeout(most).ok()?;
        Some(ended.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    fn now(&self) -> Duration {
        self.made.elapsed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_run_side_by_side_and_a_panic_reaches_the_caller() {
        let both = std::sync::Barrier::new(2);
        let leaders = with_threads(2, |pool| {
            (0..2).for_each(|_| pool.start(Box::new(|| both.wait().is_leader())));
            [pool.wait(Duration::MAX), pool.wait(Duration::MAX)]
        });
        assert_ne!(leaders[0], leaders[1]);
        let panics = |pool: &mut dyn Pool<'_, ()>| {
            pool.start(Box::new(|| resume_unwind(Box::new(()))));
            pool.wait(Duration::MAX)
        };
        assert!(catch_unwind(|| with_threads(1, panics)).is_err());
    }
}
