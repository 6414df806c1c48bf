//! One program, woven or edited, and the workers that run its tests.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{
    Batching, Blocked, Build, Loading, Notice, Number, Observation, Program, Refusal, Runner,
    Standing, Suite, Test, Trial, Worker,
};
use mutate_harness::journal::{Account, Event};
use mutate_harness::{Attempted, Boot, Origin, Origins, RunOptions};

use super::environment::Pace;
use super::layout::Framework;
use super::memory::Loaded;
use super::project::RubyRunner;
use super::text::Text;
use super::{lock, memory, worker};

/// A trial with this share of a suite's tests, in tenths, ends with the suite's own hooks.
const WHOLE_SUITE: usize = 9;

pub(super) struct RubyBuild<'b, 'a> {
    runner: &'b RubyRunner<'a>,
    text: Text,
    tests: Vec<Test>,
    origins: Origins,
    /// Where the code of an edited file was seen to come from.
    copies: Mutex<BTreeMap<Utf8PathBuf, String>>,
}

impl<'b, 'a> RubyBuild<'b, 'a> {
    /// `boots` are one for each suite, in the copy at `root`.
    pub(super) fn new(
        runner: &'b RubyRunner<'a>,
        text: Text,
        root: &Utf8Path,
        boots: Vec<Boot>,
    ) -> Self {
        let mut tests = Vec::new();
        let mut namesakes = HashMap::<String, usize>::new();
        for ((framework, _), boot) in runner.environment.layout.suites.iter().zip(&boots) {
            for event in &boot.events {
                let Event::Test(selector, name, file, line) = event else { continue };
                let name = match namesakes.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1)
                {
                    1 => name.clone(),
                    ordinal => format!("{name} [{ordinal}]"),
                };
                let file =
                    file.as_ref().and_then(|file| Some(file.strip_prefix(root).ok()?.to_owned()));
                let suite = framework.name().to_owned();
                let (selector, line) = (selector.clone(), *line);
                tests.push(Test { name, suite, selector, file, line, ..Test::default() });
            }
        }
        runner.known.get_or_init(|| {
            runner.memory.get().inspect(|memory| lock(memory).mark(&mut tests));
            let of = |it: Framework| tests.iter().filter(move |test| test.suite == it.name());
            let suites = runner.environment.layout.suites.iter();
            suites
                .map(|(it, _)| (*it, of(*it).map(|test| test.selector.clone()).collect()))
                .collect()
        });
        Self { runner, text, tests, origins: Origins::default(), copies: Mutex::default() }
    }
}

impl Build for RubyBuild<'_, '_> {
    fn standing(&self, mutant: Number) -> Standing {
        if self.text.has_switch(mutant) { Standing::Switched } else { Standing::NeedsEdit }
    }

    fn suites(&self) -> Vec<Suite> {
        let suites = self.runner.environment.layout.suites.iter();
        suites.map(|(kind, _)| Suite { name: kind.name().to_owned(), costly: false }).collect()
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        Ok(self.tests.iter().filter(|test| test.suite == suite).cloned().collect())
    }

    fn batching(&self) -> Batching {
        Batching::Traced
    }

    fn can_probe(&self, mutant: Number) -> bool {
        self.text.probed.contains(&mutant)
    }

    fn can_share_runs(&self) -> bool {
        true
    }

    fn knows_dependents(&self, mutant: Number) -> bool {
        self.runner
            .memory
            .get()
            .is_some_and(|memory| lock(memory).declared().any(|it| it == mutant))
    }

    fn start(&self, worker: Worker) -> Result<(), Refusal> {
        self.runner.require_booted(worker, &self.runner.boot_suites(worker, &self.text)?)
    }

    fn loading(&self, _: Worker, path: &Utf8Path) -> Result<Loading, Blocked> {
        Ok(lock(&self.copies).get(path).cloned().map_or(Loading::Nowhere, Loading::Elsewhere))
    }

    fn run(&self, worker: Worker, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        let attempt = |trial: &Trial<'_>, origin| {
            self.runner.guard(worker, &|worker| self.run_from(worker, trial, origin))
        };
        if trial.mutant.is_some_and(|number| !self.text.has_switch(number)) {
            return self.origins.control(trial, &attempt);
        }
        let may_prime = trial.mutant.is_some() && !trial.probe && self.text.pace == Pace::Fast;
        let lazy_time = may_prime.then(|| self.runner.findings().lazy_time);
        self.origins.run(trial, lazy_time.unwrap_or_default(), &attempt)
    }

    fn restore(&self, worker: Worker) -> Result<bool, Blocked> {
        lock(&*self.runner.ruby_worker(worker)?).restore()
    }
}

impl RubyBuild<'_, '_> {
    fn run_from(
        &self,
        worker: Worker,
        trial: &Trial<'_>,
        wanted: Origin,
    ) -> Result<Attempted, Blocked> {
        let RubyBuild { runner, text, .. } = self;
        let not_run = |seen| Ok(Attempted { seen, origin: Origin::Booted, is_in_doubt: false });
        let mut suites = runner.environment.layout.suites.iter().map(|(framework, _)| *framework);
        let of_trial = |kind: &Framework| trial.tests.iter().any(|test| test.suite == kind.name());
        let Some(framework) = suites.find(of_trial) else { return not_run(Observation::default()) };

        let ruby_worker = runner.ruby_worker(worker)?;
        let mut ruby_worker = lock(&ruby_worker);
        worker::hold(&mut ruby_worker, &runner.environment, worker, text)?;
        let mut output = String::new();
        if ruby_worker.booted(framework.name()).is_none() {
            output = runner.boot(&mut ruby_worker, framework, text)?.answer.output;
        }
        let Some((server, worker_dir, folder)) = ruby_worker.booted(framework.name()) else {
            let fault = Some("the tests loaded once, and do not load again".to_owned());
            return not_run(Observation { fault, output, ..Observation::default() });
        };
        let origin = server.origin_for(worker_dir, folder, trial, wanted)?;
        if server.gone && wanted == Origin::Primed {
            // Its priming overran a limit. The next attempt boots it again.
            drop(ruby_worker);
            self.origins.stop_priming();
            return self.run_from(worker, trial, Origin::Booted);
        }
        let is_branch = matches!(origin, Origin::Branch(_));
        let lazy_time = match text.switched() && !is_branch {
            true => runner.findings().lazy_time * 2,
            false => server.boot_time(),
        };
        let known = runner.known.get().map_or(&[][..], |known| &known[&framework]);
        let has_hooks = runner.findings().has_suite_hooks == Some(true);
        let options = RunOptions {
            trial,
            origin,
            lazy_time,
            find_copies: text.edited(),
            is_switched: text.switched(),
            known: (text.edited() || is_branch).then_some(known),
            has_hooks,
            ends_suite: has_hooks && trial.tests.len() * 10 >= known.len() * WHOLE_SUITE,
        };
        let (mut run, events) = server.run(worker_dir, folder, &options)?;

        self.remember(ruby_worker.root(), trial, &events);
        if let Some(memory) = runner.memory.get().filter(|_| text.switched()) {
            memory::learn(&mut lock(memory), ruby_worker.root(), trial, &mut run.seen, &events);
        }
        let checkout = &runner.environment.sandbox.checkout().root;
        run.seen.output = run.seen.output.replace(ruby_worker.root().as_str(), checkout.as_str());
        Ok(run)
    }

    fn remember(&self, root: &Utf8Path, trial: &Trial<'_>, events: &[Event]) {
        let RubyBuild { runner, copies, .. } = self;
        runner.learn(events);
        // Hooks that fail with no mutant, such as for a coverage minimum, say nothing of one.
        let is_mutated =
            self.text.edited() || trial.mutant.is_some_and(|it| self.text.has_switch(it));
        if !is_mutated && events.iter().any(|event| matches!(event, Event::SuiteFailed)) {
            runner.findings().has_suite_hooks = Some(false);
        }
        if trial.trace {
            let lazy_time = &mut runner.findings().lazy_time;
            *lazy_time = Account::of(events).lazy_time.max(*lazy_time);
        }
        for event in events {
            let Event::Copy(path, place) = event else { continue };
            let Ok(file) = path.strip_prefix(root) else { continue };
            let why = match path == place {
                true => format!(
                    "{file} is loaded and its new text has no effect, so a cache serves the old"
                ),
                false => format!("the tests get the code of {file} from {place}"),
            };
            lock(copies).insert(file.to_owned(), why);
        }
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
            && Boot::rejections(&boots).count() > 0
        {
            // This Ruby is older than the parser's, and refuses some switch.
            let refused =
                |path: &_| Boot::rejections(&boots).any(|(other, _)| root.join(path) == other);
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
            let memory =
                memory::recall(&self.environment, subjects, &|it| text.has_switch(it), loaded)?;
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
