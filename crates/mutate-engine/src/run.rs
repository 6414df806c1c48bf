//! What all the threads of one run share: its inputs, its threads and its builds.

use std::sync::{Mutex, RwLock};
use std::time::Instant;

use mutate_core::{Build, Edit, Number, Place, Program, Refusal, Runner, Subject};

use crate::blocks::harmless_refused;
use crate::ledger::Ledger;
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
    pub(crate) ledger: Ledger<'a>,
    threads: rayon::ThreadPool,
    closing: Option<Instant>,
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
            ledger: Ledger::new(progress),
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
        self.ledger.count_build();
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
        self.build(Program::Edited(&edits), place).map_err(harmless_refused)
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
}
