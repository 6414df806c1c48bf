//! The runner of one gem or application: its seats, and what its boots have shown.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{Blocked, Build, Limits, Notice, Place, Program, Refusal, Runner, Usage};
use mutate_sandbox::Site;

use super::environment::{Environment, Pace};
use super::journal::Event;
use super::layout::{Framework, Layout};
use super::program::{RubyBuild, Text};
use super::seat::{Boot, Seat};

/// An edited program that takes this much more than five good boots is taken to hang.
const BOOT_GRACE: Duration = Duration::from_secs(3);
const BOOT_MEMORY: u64 = 2 << 30;
const BOOT_WRITTEN: u64 = 512 << 20;

pub(super) struct RubyRunner<'a> {
    pub(super) environment: Environment<'a>,
    seats: Mutex<BTreeMap<usize, Arc<Mutex<Seat<'a>>>>>,
    programs: AtomicUsize,
    findings: Mutex<Findings>,
}

#[derive(Default)]
pub(super) struct Findings {
    /// What the slowest good boot used.
    boot: Option<Usage>,
    /// The most that a test spent on loading what later tests found loaded.
    pub(super) lazy_time: Duration,
    /// Why workers cannot run side by side.
    pub(super) solitary: Option<String>,
    postgres_refused: bool,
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
    pub(super) fn new(site: &'a Site, layout: Layout) -> Result<Self, Blocked> {
        let uncopied = layout.uncopied_database(site.origin());
        let runner = Self {
            environment: Environment::new(site, layout)?,
            seats: Mutex::default(),
            programs: AtomicUsize::new(0),
            findings: Mutex::default(),
        };
        if let Some(gem) = uncopied {
            runner.share(&format!("the database behind the `{gem}` gem"));
        }
        Ok(runner)
    }

    pub(super) fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }

    pub(super) fn seat(&self, index: usize) -> Result<Arc<Mutex<Seat<'a>>>, Blocked> {
        let mut seats = lock(&self.seats);
        let seat = match seats.get(&index) {
            Some(seat) => Arc::clone(seat),
            None => Arc::new(Mutex::new(Seat::new(&self.environment, index)?)),
        };
        seats.insert(index, Arc::clone(&seat));
        Ok(seat)
    }

    /// Boots one suite of `text` on a seat.
    pub(super) fn boot(
        &self,
        seat: &mut Seat<'a>,
        framework: Framework,
        text: &Text,
    ) -> Result<Boot, Blocked> {
        if self.findings().solitary.is_some() {
            self.stop_idle_seats()?;
        }
        seat.hold(&self.environment, text)?;
        let copy = !self.findings().postgres_refused;
        let limits = self.findings().boot_limits().filter(|_| text.edited());
        let limits = limits.unwrap_or(Limits::time(self.environment.site.policy().build_time));
        let boot = seat.boot(&self.environment, framework, text, limits, copy)?;
        self.learn(&boot.events);
        if boot.succeeded() {
            self.findings().note_boot(boot.answer.usage);
        }
        Ok(boot)
    }

    fn stop_idle_seats(&self) -> Result<(), Blocked> {
        let seats: Vec<_> = lock(&self.seats).values().cloned().collect();
        seats.iter().filter_map(|seat| seat.try_lock().ok()).try_for_each(|mut seat| seat.stop())
    }

    pub(super) fn learn(&self, events: &[Event]) {
        for event in events {
            match event {
                Event::Focus => self.findings().focus = true,
                Event::Shared(adapter) => self.share(&format!("the `{adapter}` database")),
                Event::Uncopied(name) => {
                    self.share(&format!(
                        "the database {name}, since its role cannot create others"
                    ));
                    self.findings().postgres_refused = true;
                }
                _ => {}
            }
        }
    }

    /// A `setup` command is the user's word that workers are kept apart.
    fn share(&self, what: &str) {
        if self.environment.site.policy().setup.is_empty() {
            self.findings().solitary.get_or_insert(format!(
                "workers would share {what}. To use more, have `setup` under `[sandbox]` in mutate.toml make one for each MUTATE_WORKER."
            ));
        }
    }

    fn boot_suites(&self, index: usize, text: &Text) -> Result<Vec<Boot>, Blocked> {
        let seat = self.seat(index)?;
        let mut seat = lock(&seat);
        let suites = self.environment.layout.suites.iter();
        suites.map(|(framework, _)| self.boot(&mut seat, *framework, text)).collect()
    }

    /// Boots some workers side by side, and gives the first's boots.
    fn boot_together(&self, text: &Text, workers: Range<usize>) -> Result<Vec<Boot>, Blocked> {
        let refused_before = self.findings().postgres_refused;
        let mut all = thread::scope(|scope| {
            let boot = |index| scope.spawn(move || self.boot_suites(index, text));
            let threads: Vec<_> = workers.clone().map(boot).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .map(|boots| boots.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        let good = all.iter().filter(|boots| boots.iter().all(Boot::succeeded)).count();
        let refused_now = self.findings().postgres_refused && !refused_before;
        if good == workers.len() || (good == 0 && !refused_now) {
            return Ok(all.swap_remove(0));
        }
        if good > 0 {
            let why = "the tests do not load in two places at once. Look for a fixed port or a lock in their helper.";
            self.findings().solitary.get_or_insert(why.to_owned());
        }
        self.boot_suites(workers.start, text)
    }
}

impl Runner for RubyRunner<'_> {
    fn build<'b>(
        &'b self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'b>, Refusal> {
        let mut text = Text::new(self.programs.fetch_add(1, Ordering::Relaxed), program, place);
        let workers = match program {
            Program::Woven(subjects) if place.lane == 0 && self.findings().solitary.is_none() => {
                let mutants = subjects.iter().map(|subject| subject.mutants.len()).sum();
                self.environment.site.policy().jobs.min(mutants).max(1)
            }
            _ => 1,
        };
        let mut boots = self.boot_together(&text, place.lane..place.lane + workers)?;
        let root = lock(&*self.seat(place.lane)?).root().to_owned();
        if let Program::Woven(subjects) = program
            && rejections(&boots).count() > 0
        {
            // This Ruby is older than the parser's, and refuses some switch.
            let refused = |path: &_| rejections(&boots).any(|(other, _)| root.join(path) == other);
            text.unswitch(self.programs.fetch_add(1, Ordering::Relaxed), subjects, refused);
            boots = self.boot_suites(place.lane, &text)?;
        }
        if text.pace == Pace::Fast && !boots.iter().all(Boot::succeeded) {
            text.pace = Pace::Careful;
            boots = self.boot_suites(place.lane, &text)?;
        }
        match refusal(&boots, &root, &self.environment.site.origin().root) {
            Some(refusal) => Err(refusal),
            None => Ok(Box::new(RubyBuild::new(self, text, &root, boots))),
        }
    }

    fn notices(&self) -> Vec<Notice> {
        let findings = self.findings();
        let solitary = findings.solitary.iter();
        let mut notices: Vec<_> = solitary
            .map(|why| Notice::new("one_worker", format!("Ruby tests ran on one worker: {why}")))
            .collect();
        if findings.focus {
            let message = "RSpec ran only the examples marked `focus`, as `rspec` does. Remove the mark to let the others judge.";
            notices.push(Notice::new("focused_tests", message));
        }
        notices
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
