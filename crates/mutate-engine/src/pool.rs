//! The engine's only threads and its only clock. Tests put a virtual one in their place.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

pub type Task<'a, T> = Box<dyn FnOnce() -> T + Send + 'a>;

pub trait Pool<'a, T> {
    fn start(&mut self, task: Task<'a, T>);

    /// Waits for one of the started tasks to end.
    fn wait(&mut self) -> T;

    /// The time since the pool was made.
    fn now(&self) -> Duration;
}

struct Threads<'s, 'a, T> {
    scope: &'s rayon::Scope<'a>,
    sender: Sender<std::thread::Result<T>>,
    receiver: Receiver<std::thread::Result<T>>,
    made: Instant,
}

pub(crate) fn with_threads<'a, T: Send + 'a, R>(
    count: usize,
    work: impl FnOnce(&mut dyn Pool<'a, T>) -> R,
) -> R {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    threads.expect("the system starts a thread for each worker").in_place_scope(|scope| {
        let (sender, receiver) = channel();
        work(&mut Threads { scope, sender, receiver, made: Instant::now() })
    })
}

impl<'a, T: Send + 'a> Pool<'a, T> for Threads<'_, 'a, T> {
    fn start(&mut self, task: Task<'a, T>) {
        let sender = self.sender.clone();
        self.scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(task)))));
    }

    fn wait(&mut self) -> T {
        let ended = self.receiver.recv().expect("the pool keeps a sender");
        ended.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn now(&self) -> Duration {
        self.made.elapsed()
    }
}
