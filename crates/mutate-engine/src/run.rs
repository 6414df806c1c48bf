//! What all the threads of one run share: its inputs, its threads, and its tallies.

use std::collections::BTreeMap;
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};

use mutate_core::{Blocked, Build, Edit, Number, Place, Program, Refusal, Runner, Subject};

use crate::order::Order;
use crate::{Hints, Options, Progress};

/// The share of a budget that may go to finding kills. The rest is for confirming them.
const SEARCH_SHARE: f64 = 0.75;

pub(crate) struct Run<'a> {
    pub(crate) runner: &'a dyn Runner,
    pub(crate) subjects: &'a [Subject],
    pub(crate) options: &'a Options,
    pub(crate) order: Order,
    /// Every running test holds this. One that must run alone holds it for writing.
    pub(crate) floor: RwLock<()>,
    /// A switch that no mutant has. Controls turn it on, and so take the mutants' path.
    pub(crate) decoy: Number,
    threads: rayon::ThreadPool,
    closing: Option<Instant>,
    progress: &'a dyn Progress,
    tallies: Mutex<Tallies>,
}

#[derive(Clone, Default)]
pub(crate) struct Tallies {
    pub(crate) test_runs: usize,
    pub(crate) builds: usize,
    pub(crate) stages: BTreeMap<&'static str, Duration>,
    stage: Option<(&'static str, Instant)>,
    leanings: BTreeMap<Number, Leaning>,
    counts: [usize; 3],
}

/// What a mutant looks like so far. For progress alone.
#[derive(Clone, Copy)]
pub(crate) enum Leaning {
    Detected,
    Missed,
    LeftOut,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        runner: &'a dyn Runner,
        subjects: &'a [Subject],
        options: &'a Options,
        hints: Hints,
        progress: &'a dyn Progress,
    ) -> Self {
        let now = Instant::now();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.max(1)).build();
        Self {
            runner,
            subjects,
            options,
            order: Order::new(hints),
            floor: RwLock::new(()),
            decoy: subjects.iter().map(|subject| subject.mutants.len() as Number).sum(),
            threads: threads.expect("the system starts a thread for each job"),
            closing: options.deadline.map(|end| now + (end - now).mul_f64(SEARCH_SHARE)),
            progress,
            tallies: Mutex::default(),
        }
    }

    pub(crate) fn jobs(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// Whether the budget is too low to take up another mutant.
    pub(crate) fn is_closing(&self) -> bool {
        self.closing.is_some_and(|closing| Instant::now() >= closing)
    }

    pub(crate) fn build(
        &self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        self.tallies.lock().unwrap().builds += 1;
        self.runner.build(program, place)
    }

    /// Builds the checkout with every file's harmless edit, made `times` over so that the text
    /// can be one that no cache has seen.
    pub(crate) fn build_harmless(
        &self,
        times: usize,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let repeated = |Subject { harmless, .. }: &Subject| {
            let times = if harmless.range.is_empty() { times } else { 1 };
            Edit::new(harmless.range.clone(), harmless.replacement.repeat(times))
        };
        let edits: Vec<Edit> = self.subjects.iter().map(repeated).collect();
        let edits: Vec<_> = self.subjects.iter().map(|s| &s.source).zip(&edits).collect();
        self.build(Program::Edited(&edits), place).map_err(|refusal| match refusal {
            Refusal::Rejected(output) | Refusal::FailedToLoad(output) => {
                harmless_failed("the project does not build or load", output).into()
            }
            blocked @ Refusal::Blocked(_) => blocked,
        })
    }

    /// Calls `work` with each lane below `lanes`, side by side.
    pub(crate) fn in_lanes<R: Send>(
        &self,
        lanes: usize,
        work: impl Fn(usize) -> Result<R, Refusal> + Sync,
    ) -> Result<Vec<R>, Refusal> {
        if lanes == 1 {
            return Ok(vec![work(0)?]);
        }
        let results = self.threads.broadcast(|t| (t.index() < lanes).then(|| work(t.index())));
        results.into_iter().flatten().collect()
    }

    /// Hands `items` out in order to the lanes below `lanes`, until one fails.
    pub(crate) fn share<T: Send, R: Send>(
        &self,
        lanes: usize,
        items: Vec<T>,
        work: impl Fn(usize, T) -> Result<R, Refusal> + Sync,
    ) -> Result<Vec<R>, Refusal> {
        let queue = Mutex::new(items.into_iter());
        let next = || queue.lock().unwrap().next();
        let results = self.in_lanes(lanes, |lane| {
            let results = std::iter::from_fn(next).map(|item| work(lane, item));
            let results: Result<Vec<R>, Refusal> = results.collect();
            results.inspect_err(|_| *queue.lock().unwrap() = Vec::new().into_iter())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    pub(crate) fn stage(&self, name: &'static str) {
        if self.tallies.lock().unwrap().turn_to(Some(name)) != Some(name) {
            self.progress.stage(name);
        }
    }

    pub(crate) fn count_test_run(&self) {
        self.tallies.lock().unwrap().test_runs += 1;
    }

    pub(crate) fn lean(&self, mutant: Number, leaning: Leaning) {
        let mut tallies = self.tallies.lock().unwrap();
        if let Some(before) = tallies.leanings.insert(mutant, leaning) {
            tallies.counts[before as usize] -= 1;
        }
        tallies.counts[leaning as usize] += 1;
        let [detected, missed, left_out] = tallies.counts;
        self.progress.counts(detected, missed, left_out);
    }

    pub(crate) fn final_tallies(&self) -> Tallies {
        let mut tallies = self.tallies.lock().unwrap();
        tallies.turn_to(None);
        tallies.clone()
    }
}

impl Tallies {
    /// Books the stage that ends, and gives its name.
    fn turn_to(&mut self, next: Option<&'static str>) -> Option<&'static str> {
        let next = next.map(|name| (name, Instant::now()));
        let (name, since) = std::mem::replace(&mut self.stage, next)?;
        *self.stages.entry(name).or_default() += since.elapsed();
        Some(name)
    }
}

/// What a refusal means when the program had no mutant in it.
pub(crate) fn unmutated(refusal: Refusal) -> Blocked {
    match refusal {
        Refusal::Rejected(output) => Blocked::BuildFailed { output },
        Refusal::FailedToLoad(output) => red_baseline("loading the tests".to_owned(), output),
        Refusal::Blocked(blocked) => blocked,
    }
}

pub(crate) fn red_baseline(test: String, output: String) -> Blocked {
    let denied = ["Permission denied", "PermissionDenied", "Operation not permitted"];
    if denied.iter().any(|words| output.contains(words)) {
        Blocked::BaselineConfined { test, output }
    } else {
        Blocked::BaselineFailed { test, output }
    }
}

pub(crate) fn harmless_failed(what: &str, output: String) -> Blocked {
    Blocked::SuspiciousRun {
        control: format!("{what} once a comment is added to the source, so any mutant would look killed"),
        cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml".to_owned(),
        output,
    }
}
