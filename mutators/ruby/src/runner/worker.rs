//! What one worker owns, from one build to the next: a copy of the checkout, a folder for the
//! harness, and for each suite a worker dir and its databases.

use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Limits, Observation, Worker};
use mutate_harness::journal::Event;
use mutate_harness::{Boot, RunOptions, Server, journal};
use mutate_sandbox::{TreeCopy, WorkerDir};

use super::environment::Environment;
use super::isolation;
use super::isolation::{FOLDER, Isolation};
use super::layout::Framework;
use super::text::Text;
use crate::syntax::Dialect;

/// Output that no test reads back, and caches that are keyed by their input.
const UNTRACKED: [&str; 7] = [
    "coverage",
    "log",
    "tmp/cache/assets",
    "tmp/cache/bootsnap",
    "tmp/cache/shakapacker",
    "tmp/cache/vite",
    "tmp/cache/webpacker",
];

pub(super) struct RubyWorker<'a> {
    number: usize,
    copy: TreeCopy<'a>,
    folder: Utf8PathBuf,
    own: Vec<Utf8PathBuf>,
    /// The [`Text::id`] of what the copy holds.
    held: Option<usize>,
    suites: BTreeMap<Framework, SuiteState<'a>>,
}

struct SuiteState<'a> {
    worker_dir: WorkerDir<'a>,
    isolation: Isolation,
    server: Option<Server>,
}

impl<'a> RubyWorker<'a> {
    pub(super) fn new(environment: &Environment<'a>, worker: Worker) -> Result<Self, Blocked> {
        let (sandbox, dir) = (environment.sandbox, &environment.layout.dir);
        let project = blake3::hash(dir.as_str().as_bytes()).to_hex();
        let name = format!("ruby-{}-{}", &project[..8], worker.index);
        let holds_files = |path: &Utf8PathBuf| {
            let mut inside = sandbox.checkout().files.iter().filter(|file| file.starts_with(path));
            inside.any(|file| file.extension().is_some_and(|extension| extension != "log"))
        };
        let own = UNTRACKED.iter().map(|path| dir.join(path)).filter(|path| !holds_files(path));
        let own: Vec<_> = own.chain([FOLDER.into()]).collect();
        let copy = sandbox.copy(&name, &own)?;
        let folder = copy.root().join(FOLDER);
        Ok(Self { number: worker.number, copy, folder, own, held: None, suites: BTreeMap::new() })
    }

    pub(super) fn root(&self) -> &Utf8Path {
        self.copy.root()
    }

    pub(super) fn hold(
        &mut self,
        environment: &Environment<'a>,
        worker: Worker,
        text: &Text,
    ) -> Result<(), Blocked> {
        let needs_renewal = self.copy.needs_renewal(worker);
        if self.held == Some(text.id) && !needs_renewal {
            return Ok(());
        }
        self.stop()?;
        if needs_renewal {
            self.discard()?;
        }
        let dir = &environment.layout.dir;
        self.copy.load(worker, [], dir, text.files(&self.folder))?;
        if self.suites.is_empty() {
            isolation::install(self.root(), &environment.sharing)?;
        }
        isolation::announce(self.root(), text.paths(), text.edited())?;
        let log = dir.join("log");
        if self.own.contains(&log) && environment.sandbox.checkout().root.join(&log).is_dir() {
            mutate_harness::write(&self.root().join(log).join("test.log"), "")?;
        }
        let scripts = text.paths().filter(|path| !Dialect::of(path).is_view());
        isolation::write_paths(self.root(), "scripts", scripts)?;
        for (framework, files) in &environment.layout.suites {
            isolation::write_paths(self.root(), &format!("{}.tests", framework.name()), files)?;
        }
        self.held = Some(text.id);
        Ok(())
    }

    /// Ends the servers, and keeps their databases.
    pub(super) fn stop(&mut self) -> Result<(), Blocked> {
        for suite in self.suites.values_mut() {
            if suite.server.take().is_some_and(|server| !server.gone) {
                suite.worker_dir.ask("stop", Limits::time(Duration::from_secs(10)))?;
            }
        }
        Ok(())
    }

    fn discard(&mut self) -> Result<(), Blocked> {
        self.suites.clear();
        // The caches in the harness's folder stay: they hold no edited file, or check its text.
        let mut written = self.own.iter().filter(|path| *path != FOLDER);
        written.try_for_each(|path| mutate_harness::remove(&self.root().join(path)))
    }

    pub(super) fn server(&self, framework: Framework) -> Option<&Server> {
        self.suites.get(&framework)?.server.as_ref().filter(|server| !server.gone)
    }

    pub(super) fn boot(
        &mut self,
        environment: &Environment<'a>,
        framework: Framework,
        text: &Text,
        limits: Limits,
    ) -> Result<Boot, Blocked> {
        let folder = self.folder.as_path();
        let suite = match self.suites.remove(&framework) {
            Some(suite) => suite,
            None => self.suite(environment, framework)?,
        };
        let suite = self.suites.entry(framework).or_insert(suite);
        mutate_harness::write(
            &folder.join("setting"),
            if text.switched() { "trace" } else { "off" },
        )?;
        mutate_harness::write(&folder.join("journal"), "")?;
        let command = environment.server(&suite.isolation, framework, text.pace);
        let answer = suite.worker_dir.start(&command, limits)?;
        let boot = Boot { answer, events: journal::take(folder)? };
        let server = Server::new(&boot.events, boot.answer.usage, suite.isolation.has_databases());
        suite.server = boot.succeeded().then_some(server);
        self.copy.mark()?;
        Ok(boot)
    }

    fn suite(
        &self,
        environment: &Environment<'a>,
        framework: Framework,
    ) -> Result<SuiteState<'a>, Blocked> {
        let Environment { sandbox, ruby, .. } = environment;
        let mut worker_dir = sandbox.worker_dir(self.number)?;
        let isolation =
            Isolation::new(sandbox, self.root(), framework.name(), (ruby, &mut worker_dir))?;
        Ok(SuiteState { worker_dir, isolation, server: None })
    }

    /// None if the suite is not booted.
    pub(super) fn run(
        &mut self,
        framework: Framework,
        options: &RunOptions<'_>,
    ) -> Option<Result<(Observation, Vec<Event>), Blocked>> {
        let SuiteState { worker_dir, server, .. } = self.suites.get_mut(&framework)?;
        Some(server.as_mut()?.run(worker_dir, &self.folder, options))
    }

    /// Whether a library that the tests load has a class or a method of this name, or may have.
    pub(super) fn is_foreign(&mut self, name: &str) -> bool {
        self.suites.values_mut().any(|SuiteState { worker_dir, server, .. }| {
            server.as_ref().is_none_or(|server| server.is_foreign(worker_dir, name))
        })
    }

    pub(super) fn restore(&mut self) -> Result<bool, Blocked> {
        if self.held.is_none() {
            return Ok(false);
        }
        Ok(!self.copy.restore()?.is_empty())
    }
}
