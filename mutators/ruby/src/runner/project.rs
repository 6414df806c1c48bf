//! The runner of one gem or application: its workers, and what its boots have shown.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use mutate_core::{Blocked, Limits, Refusal, Runner, Worker};
use mutate_harness::journal::Event;
use mutate_harness::{Boot, BootLimits};
use mutate_sandbox::Sandbox;

use super::environment::Environment;
use super::layout::{Framework, Layout};
use super::lock;
use super::memory::Memory;
use super::text::Text;
use super::worker::{self, RubyWorker};

pub(super) struct RubyRunner<'a> {
    pub(super) environment: Environment<'a>,
    workers: Mutex<BTreeMap<usize, Arc<Mutex<RubyWorker<'a>>>>>,
    /// For each suite, the selectors of the tests that it has unmutated.
    pub(super) known: OnceLock<BTreeMap<Framework, Vec<String>>>,
    /// Set by the first program that has switches.
    pub(super) memory: OnceLock<Mutex<Memory<'a>>>,
    pub(super) programs: AtomicUsize,
    findings: Mutex<Findings>,
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) boots: BootLimits,
    /// The most that a test spent on loading what later tests found loaded.
    pub(super) lazy_time: Duration,
    /// The project has hooks that check something once all its tests have run, and they pass unmutated.
    pub(super) has_suite_hooks: Option<bool>,
    pub(super) focus: bool,
}

impl<'a> RubyRunner<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, layout: Layout) -> Result<Self, Blocked> {
        Ok(Self {
            environment: Environment::new(sandbox, layout)?,
            workers: Mutex::default(),
            known: OnceLock::new(),
            memory: OnceLock::new(),
            programs: AtomicUsize::new(0),
            findings: Mutex::default(),
        })
    }

    pub(super) fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }

    pub(super) fn ruby_worker(
        &self,
        worker: Worker,
    ) -> Result<Arc<Mutex<RubyWorker<'a>>>, Blocked> {
        let mut workers = lock(&self.workers);
        let ruby_worker = match workers.get(&worker.index) {
            Some(ruby_worker) => Arc::clone(ruby_worker),
            None => Arc::new(Mutex::new(worker::open(&self.environment, worker)?)),
        };
        workers.insert(worker.index, Arc::clone(&ruby_worker));
        Ok(ruby_worker)
    }

    /// Boots one suite of the `text` that a worker holds.
    pub(super) fn boot(
        &self,
        ruby_worker: &mut RubyWorker<'a>,
        framework: Framework,
        text: &Text,
    ) -> Result<Boot, Blocked> {
        let limits = self.findings().boots.get().filter(|_| text.edited());
        let limits = limits.unwrap_or(Limits::time(self.environment.sandbox.policy().build_time));
        let boot = worker::boot(ruby_worker, &self.environment, framework, text, limits)?;
        self.learn(&boot.events);
        if boot.succeeded() {
            self.findings().boots.note(boot.answer.usage);
        }
        Ok(boot)
    }

    pub(super) fn learn(&self, events: &[Event]) {
        for event in events {
            match event {
                Event::Focus => self.findings().focus = true,
                Event::SuiteHooks => _ = self.findings().has_suite_hooks.get_or_insert(true),
                _ => {}
            }
        }
    }

    /// Has `attempt` boot or run under the guard of the workers' [`Sharing`](super::sharing::Sharing).
    /// A repeat boots anew, since a boot decides which databases are used.
    pub(super) fn guard<T>(
        &self,
        worker: Worker,
        attempt: &dyn Fn(Worker) -> Result<T, Blocked>,
    ) -> Result<T, Blocked> {
        let is_repeat = Cell::new(false);
        self.environment.sharing.guard(worker, &|worker| {
            if is_repeat.replace(true) {
                self.stop(worker)?;
            }
            attempt(worker)
        })
    }

    /// Has a worker hold `text`, and boots the suites that are not booted on it.
    pub(super) fn boot_suites(&self, worker: Worker, text: &Text) -> Result<Vec<Boot>, Blocked> {
        let attempt = |worker| self.boot_unbooted(worker, text);
        let boots = self.guard(worker, &attempt)?;
        let has_failed = !text.edited() && !boots.iter().all(Boot::succeeded);
        if has_failed && worker.index > 0 && self.environment.sharing.suspect_collision() {
            self.stop(worker)?;
            return self.guard(worker, &attempt);
        }
        Ok(boots)
    }

    fn boot_unbooted(&self, worker: Worker, text: &Text) -> Result<Vec<Boot>, Blocked> {
        let ruby_worker = self.ruby_worker(worker)?;
        let mut ruby_worker = lock(&ruby_worker);
        worker::hold(&mut ruby_worker, &self.environment, worker, text)?;
        let suites = self.environment.layout.suites.iter().map(|(framework, _)| *framework);
        let unbooted: Vec<_> =
            suites.filter(|it| ruby_worker.booted(it.name()).is_none()).collect();
        unbooted.into_iter().map(|framework| self.boot(&mut ruby_worker, framework, text)).collect()
    }

    pub(super) fn require_booted(&self, worker: Worker, boots: &[Boot]) -> Result<(), Refusal> {
        let root = lock(&*self.ruby_worker(worker)?).root().to_owned();
        Boot::refusal(boots, &root, &self.environment.sandbox.checkout().root).map_or(Ok(()), Err)
    }
}
