//! What a run has done so far, for its progress and its statistics.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use mutate_core::Number;

use crate::Progress;

pub(crate) struct Ledger<'a> {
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

impl<'a> Ledger<'a> {
    pub(crate) fn new(progress: &'a dyn Progress) -> Self {
        Self { progress, tallies: Mutex::default() }
    }

    pub(crate) fn stage(&self, name: &'static str) {
        if self.tallies.lock().unwrap().turn_to(Some(name)) != Some(name) {
            self.progress.stage(name);
        }
    }

    pub(crate) fn count_build(&self) {
        self.tallies.lock().unwrap().builds += 1;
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

    pub(crate) fn close(&self) -> Tallies {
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
