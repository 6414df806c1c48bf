//! The runner of one gem or application: its workers, and what its boots have shown.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{Blocked, Build, Limits, Notice, Program, Refusal, Runner, Usage, Worker};
use mutate_sandbox::Sandbox;

use super::environment::{Environment, Pace};
use super::journal::Event;
use super::layout::{Framework, Layout};
use super::memory::{self, Loaded, Memory};
use super::program::{RubyBuild, Text};
use super::worker::{Boot, RubyWorker};

/// An edited program that takes this much more than five good boots is taken to hang.
const BOOT_GRACE: Duration = Duration::from_secs(3);
const BOOT_MEMORY: u64 = 2 << 30;
const BOOT_WRITTEN: u64 = 512 << 20;

pub(super) struct RubyRunner<'a> {
    pub(super) environment: Environment<'a>,
    workers: Mutex<BTreeMap<usize, Arc<Mutex<RubyWorker<'a>>>>>,
    /// For each suite, the selectors of the tests that it has unmutated.
    pub(super) known: OnceLock<BTreeMap<Framework, Vec<String>>>,
    /// Set by the first program that has switches.
    pub(super) memory: OnceLock<Mutex<Memory<'a>>>,
    programs: AtomicUsize,
    findings: Mutex<Findings>,
}

#[derive(Default)]
pub(super) struct Findings {
    /// What the slowest good boot used.
    boot: Option<Usage>,
    /// The most that a test spent on loading what later tests found loaded.
    pub(super) lazy_time: Duration,
    /// The project has hooks that check something once all its tests have run, and they pass unmutated.
    pub(super) has_suite_hooks: Option<bool>,
    focus: bool,
}

impl Findings {
    pub(super) fn note_boot(&mut self, used: Usage) {
        self.boot = self.boot.into_iter().chain([used]).max_by_key(|usage| usage.time);
    }

    /// For the boot of an edited program, once a good one has been seen.
    pub(super) fn boot_limits(&self) -> Option<Limits> {
        self.boot.map(|good| Limits {
            time: BOOT_GRACE + good.time * 5,
            memory: BOOT_MEMORY.max(good.memory * 2),
            written: BOOT_WRITTEN.max(good.written * 2),
        })
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
            None => Arc::new(Mutex::new(RubyWorker::new(&self.environment, worker)?)),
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
        let limits = self.findings().boot_limits().filter(|_| text.edited());
        let limits = limits.unwrap_or(Limits::time(self.environment.sandbox.policy().build_time));
        let boot = ruby_worker.boot(&self.environment, framework, text, limits)?;
        self.learn(&boot.events);
        if boot.succeeded() {
            self.findings().note_boot(boot.answer.usage);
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
        ruby_worker.hold(&self.environment, worker, text)?;
        let suites = self.environment.layout.suites.iter().map(|(framework, _)| *framework);
        let unbooted: Vec<_> = suites.filter(|it| ruby_worker.server(*it).is_none()).collect();
        unbooted.into_iter().map(|framework| self.boot(&mut ruby_worker, framework, text)).collect()
    }

    pub(super) fn require_booted(&self, worker: Worker, boots: &[Boot]) -> Result<(), Refusal> {
        let root = lock(&*self.ruby_worker(worker)?).root().to_owned();
        refusal(boots, &root, &self.environment.sandbox.checkout().root).map_or(Ok(()), Err)
    }
}

impl Runner for RubyRunner<'_> {
    fn build<'b>(
        &'b self,
        program: Program<'_>,
        worker: Worker,
    ) -> Result<Box<dyn Build + 'b>, Refusal> {
        let next_id = || self.programs.fetch_add(1, Ordering::Relaxed);
        let mut text = Text::new(next_id(), program);
        let mut boots = self.boot_suites(worker, &text)?;
        let root = lock(&*self.ruby_worker(worker)?).root().to_owned();
        if let Program::Woven(subjects) = program
            && rejections(&boots).count() > 0
        {
            // This Ruby is older than the parser's, and refuses some switch.
            let refused = |path: &_| rejections(&boots).any(|(other, _)| root.join(path) == other);
            text.unswitch(next_id(), subjects, refused);
            boots = self.boot_suites(worker, &text)?;
        }
        if text.pace == Pace::Fast && !boots.iter().all(Boot::succeeded) {
            (text.id, text.pace) = (next_id(), Pace::Careful);
            boots = self.boot_suites(worker, &text)?;
        }
        self.require_booted(worker, &boots)?;
        if let Program::Woven(subjects) = program
            && text.switched()
            && self.memory.get().is_none()
        {
            let ruby_worker = self.ruby_worker(worker)?;
            let is_foreign = |name: &str| lock(&ruby_worker).is_foreign(name);
            let events = boots.iter().flat_map(|boot| &boot.events).collect();
            let loaded = Loaded { root: &root, events, is_foreign: &is_foreign };
            let memory = memory::recall(&self.environment, subjects, &|it| text.has_switch(it), loaded)?;
            self.memory.get_or_init(|| Mutex::new(memory));
        }
        Ok(Box::new(RubyBuild::new(self, text, &root, boots)))
    }

    fn stop(&self, worker: Worker) -> Result<(), Blocked> {
        lock(&*self.ruby_worker(worker)?).stop()
    }

    fn shared_state(&self) -> Option<String> {
        self.environment.sharing.shared_state()
    }

    fn notices(&self) -> Vec<Notice> {
        let message = "RSpec ran only the examples marked `focus`, as `rspec` does. Remove the mark to let the others judge.";
        let focus = self.findings().focus.then(|| Notice::new("focused_tests", message));
        focus.into_iter().chain(self.environment.sharing.notices()).collect()
    }
}

/// The files that do not parse, with Ruby's words.
fn rejections(boots: &[Boot]) -> impl Iterator<Item = (&Utf8Path, &str)> {
    boots.iter().flat_map(|boot| &boot.events).filter_map(|event| match event {
        Event::Rejected(path, words) => Some((path.as_path(), words.as_str())),
        _ => None,
    })
}

/// What went wrong in the copy at `root`, with the paths that it has in `checkout`.
fn refusal(boots: &[Boot], root: &Utf8Path, checkout: &Utf8Path) -> Option<Refusal> {
    let relocate = |words: &str| words.replace(root.as_str(), checkout.as_str());
    if let Some((_, words)) = rejections(boots).next() {
        return Some(Refusal::Rejected(relocate(words)));
    }
    let answer = &boots.iter().find(|boot| !boot.succeeded())?.answer;
    Some(match answer.exceeded {
        Some(limit) => Refusal::LoadOverran(limit, relocate(&answer.output)),
        None => Refusal::FailedToLoad(relocate(&answer.output)),
    })
}
