//! One booted suite: asks the harness for runs, and turns its notes into observations.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{Blocked, Ending, Limits, Number, Observation, Trial, Usage};
use mutate_sandbox::{Answer, WorkerDir};

use crate::autoloads::Autoloads;
use crate::files::write;
use crate::journal::{self, Account, Event};
use crate::origins::{Attempted, Origin};
use crate::priming::Priming;

/// For the fork, and for the requests to pass along the chain.
const FORK_TIME: Duration = Duration::from_millis(30);

const PRELOAD_TIME: Duration = Duration::from_secs(60);

/// From this link on, the project has configured its libraries.
const HELPER_LOADED: usize = 2;

/// What a boot showed.
#[derive(Debug, Default)]
pub struct Server {
    usage: Usage,
    /// For each switch that the boot reached, the last link that had not.
    branches: BTreeMap<Number, usize>,
    last_link: usize,
    /// The boot leaves something running that no fork would have, so every trial needs a branch.
    is_live: bool,
    /// The harness has the list of the tests that there are unmutated.
    knows_tests: bool,
    /// They may need rewinding before a run.
    has_databases: bool,
    /// The switches that fired as the newest branch of each link booted.
    fired: BTreeMap<usize, BTreeSet<Number>>,
    /// Libraries' names alone.
    autoloads: Autoloads,
    priming: Priming,
    /// It answers no more.
    pub gone: bool,
}

/// A trial, and how to go about it.
pub struct RunOptions<'a> {
    pub trial: &'a Trial<'a>,
    /// As [`Server::origin_for`] gives it.
    pub origin: Origin,
    /// For what the first test of a process loads.
    pub lazy_time: Duration,
    pub find_copies: bool,
    pub is_switched: bool,
    /// The tests that there are unmutated, if this trial's boot may make others.
    pub known: Option<&'a [String]>,
    /// The suite ends in hooks that check something, and whether this trial runs them.
    pub has_hooks: bool,
    pub ends_suite: bool,
}

impl RunOptions<'_> {
    fn request(&self, address: &str) -> String {
        let flags = [
            (self.trial.stop_at_failure, "stop"),
            (self.find_copies, "copies"),
            (self.known.is_some(), "new_tests"),
            (self.ends_suite, "hooks"),
            (self.trial.trace && self.is_switched, "usage"),
        ];
        let flags = flags.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag));
        let flags = Vec::from_iter(["-"].into_iter().chain(flags)).join(",");
        let selectors: Vec<_> = self.trial.tests.iter().map(|test| &*test.selector).collect();
        format!("run\t{address}\t{flags}\t{}", selectors.join("\t"))
    }
}

impl Server {
    pub fn new(events: &[Event], usage: Usage, has_databases: bool) -> Self {
        let mut server = Self { usage, has_databases, ..Self::default() };
        for event in events {
            match *event {
                Event::Link(depth) => server.last_link = depth,
                Event::Hit(number) => _ = server.branches.entry(number).or_insert(server.last_link),
                Event::Live => server.is_live = true,
                _ => {}
            }
        }
        server
    }

    pub fn boot_time(&self) -> Duration {
        self.usage.time
    }

    pub fn is_foreign(&self, worker_dir: &mut WorkerDir<'_>, name: &str) -> bool {
        let request = format!("foreign\t{}\t-\t{name}", self.last_link);
        let answer =
            worker_dir.ask_and_keep(&request, self.boot_limits(Limits::time(PRELOAD_TIME)));
        self.is_live || !answer.is_ok_and(|it| it.line.as_deref() == Some("false"))
    }

    /// The origin that is `wanted`, unless the trial needs an earlier one: a switch cannot be turned
    /// on in a process whose loading has reached it.
    pub fn origin_for(
        &mut self,
        worker_dir: &mut WorkerDir<'_>,
        folder: &Utf8Path,
        trial: &Trial<'_>,
        wanted: Origin,
    ) -> Result<Origin, Blocked> {
        self.preload(worker_dir, folder, trial.limits)?;
        let link = trial.switches().filter_map(|number| self.branches.get(&number)).min();
        let origin = link.map_or(wanted, |link| Origin::Branch(*link));
        if origin != Origin::Primed {
            return Ok(origin);
        }
        let is_of_use = self.priming.has_own_names || self.has_databases;
        let may_load = is_of_use && !self.is_live && self.priming.can_run(trial);
        if let Some(fields) = may_load.then(|| self.priming.next_request(trial)).flatten() {
            let limits = Limits { time: PRELOAD_TIME, ..self.boot_limits(trial.limits) };
            let request = format!("prime\t{}\t-\t{fields}", self.last_link + 1);
            let answer = worker_dir.ask_and_keep(&request, limits)?;
            self.priming.record(answer.line.as_deref() == Some("primed"), &journal::take(folder)?);
            self.gone |= answer.line.is_none();
        }
        Ok(if may_load && self.priming.can_run(trial) { Origin::Primed } else { Origin::Booted })
    }

    /// Gives the run's events too, for what they say besides its tests.
    pub fn run(
        &mut self,
        worker_dir: &mut WorkerDir<'_>,
        folder: &Utf8Path,
        options: &RunOptions<'_>,
    ) -> Result<(Attempted, Vec<Event>), Blocked> {
        let trial = options.trial;
        let setting = match trial.mutant {
            Some(number) if trial.probe => format!("probe{number}"),
            Some(_) => Vec::from_iter(trial.switches().map(|it| it.to_string())).join(","),
            None => if trial.trace { "trace" } else { "off" }.to_owned(),
        };
        write(&folder.join("setting"), &setting)?;
        if let Some(known) = options.known.filter(|_| !self.knows_tests) {
            write(&folder.join(format!("{}.known", trial.tests[0].suite)), known.join("\n"))?;
            self.knows_tests = true;
        }
        let (link, branch) = match options.origin {
            Origin::Branch(link) => (link, Some(link)),
            Origin::Primed => (self.last_link + 1, None),
            Origin::Booted => (self.last_link, self.is_live.then_some(self.last_link)),
        };
        let address = format!("{link}\t{setting}");

        let mut sides = Vec::new();
        if branch.is_some() || self.has_databases {
            let limits = self.boot_limits(trial.limits);
            let answer = worker_dir.ask_and_keep(&format!("ready\t{address}"), limits)?;
            let events = journal::take(folder)?;
            if let Some(link) = branch.filter(|_| answer.line.as_deref() != Some("kept")) {
                self.fired.insert(link, fired(trial, &events));
            }
            if !matches!(answer.line.as_deref(), Some("kept" | "booted")) {
                let answer = Answer { usage: Usage::default(), ..answer };
                let seen = self.observe(options, branch, answer, &[]);
                return Ok((self.attempted(options, seen), events));
            }
            sides.extend(events.into_iter().filter(|event| matches!(event, Event::Equal(_))));
        }

        let time = trial.limits.time.saturating_add(FORK_TIME + options.lazy_time);
        let answer = worker_dir.ask(&options.request(&address), Limits { time, ..trial.limits })?;
        let mut events = journal::take(folder)?;
        events.extend(sides);
        self.note_autoloads(&events);
        let seen = self.observe(options, branch, answer, &events);
        Ok((self.attempted(options, seen), events))
    }

    fn attempted(&mut self, options: &RunOptions<'_>, seen: Observation) -> Attempted {
        let (trial, origin, mut is_in_doubt) = (options.trial, options.origin, false);
        for run in seen.runs.iter().filter(|_| origin == Origin::Primed) {
            let selector = &trial.tests[run.index].selector;
            match run.ending {
                Ending::Passed | Ending::Skipped if seen.fired => {}
                Ending::Passed | Ending::Skipped => {
                    _ = self.priming.passed.insert(selector.clone())
                }
                _ => is_in_doubt |= !self.priming.passed.contains(selector),
            }
        }
        Attempted { seen, origin, is_in_doubt }
    }

    fn note_autoloads(&mut self, events: &[Event]) {
        self.priming.note_autoloads(events);
        for event in events {
            let Event::Autoloaded(names) = event else { continue };
            self.autoloads.note(names);
        }
    }

    /// Has the links that fork load what earlier runs had to. A switch that this reaches can no
    /// longer be turned on in them, so its mutant boots from the start.
    fn preload(
        &mut self,
        worker_dir: &mut WorkerDir<'_>,
        folder: &Utf8Path,
        limits: Limits,
    ) -> Result<(), Blocked> {
        let names = self.autoloads.take_new().join("\t");
        if names.is_empty() {
            return Ok(());
        }
        let links: BTreeSet<_> = self.branches.values().chain([&self.last_link]).collect();
        for link in links.into_iter().filter(|link| **link >= HELPER_LOADED) {
            let limits = Limits { time: PRELOAD_TIME, ..self.boot_limits(limits) };
            worker_dir.ask_and_keep(&format!("preload\t{link}\t-\t{names}"), limits)?;
        }
        for event in journal::take(folder)? {
            if let Event::Hit(number) = event {
                self.branches.insert(number, 0);
            }
        }
        Ok(())
    }

    /// For a branch to boot, when its tests have these.
    pub fn boot_limits(&self, tests: Limits) -> Limits {
        Limits {
            time: tests.time.saturating_add(self.usage.time * 3 + FORK_TIME),
            memory: tests.memory.saturating_add(self.usage.memory),
            written: tests.written.saturating_add(self.usage.written),
        }
    }

    fn observe(
        &mut self,
        options: &RunOptions<'_>,
        branch: Option<usize>,
        answer: Answer,
        events: &[Event],
    ) -> Observation {
        let trial = options.trial;
        let trunk_died = branch.is_none() && answer.line.as_deref() == Some("died");
        self.gone = answer.line.is_none() || trunk_died;
        let mut account = Account::of(events);
        let mut fault = None;
        if !trial.trace && events.iter().any(|event| matches!(event, Event::SuiteFailed)) {
            account.spoil(Vec::from_iter(account.runs.last().map(|run| run.index)).as_slice());
        }
        let failed = account.runs.iter().any(|run| run.ending == Ending::Failed);
        if !account.done {
            let ending = answer.exceeded.map_or(Ending::Failed, Ending::Exceeded);
            account.cut_short(trial.tests.len(), ending);
        } else if account.runs.len() < trial.tests.len() && !failed {
            let (ran, asked) = (account.runs.len(), trial.tests.len());
            fault = Some(format!(
                "the test framework ran {ran} of the {asked} tests that it was given"
            ));
        }
        let booting = branch.and_then(|link| self.fired.get(&link)).into_iter().flatten();
        let fired = &fired(trial, events) | &booting.copied().collect();
        if trial.trace {
            account.persistent.extend(self.branches.keys());
            // A server that the boot started, or a hook at the end, sees the work of every test.
            let runs = account.runs.iter().filter(|_| self.is_live || options.has_hooks);
            account.persistent.extend(runs.flat_map(|run| &run.reach));
        } else if !trial.others.is_empty() {
            account.persistent.clone_from(&fired);
        } else {
            account.persistent.clear();
            account.runs.iter_mut().for_each(|run| run.reach.clear());
        }
        Observation {
            runs: account.runs,
            fault,
            fired: !fired.is_empty(),
            differed: differed(events),
            persistent: account.persistent,
            only_remembered: BTreeSet::new(),
            usage: answer.usage,
            output: answer.output,
        }
    }
}

fn fired(trial: &Trial<'_>, events: &[Event]) -> BTreeSet<Number> {
    let has_fired =
        |number: &Number| events.iter().any(|it| matches!(it, Event::Hit(hit) if hit == number));
    trial.switches().filter(has_fired).collect()
}

fn differed(events: &[Event]) -> Option<bool> {
    let seen = |wanted| events.iter().any(|e| matches!(e, Event::Equal(equal) if *equal == wanted));
    let agreed = seen(Some(false)) && !seen(None);
    if seen(Some(true)) { Some(true) } else { agreed.then_some(false) }
}
