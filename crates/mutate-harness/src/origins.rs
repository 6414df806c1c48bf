//! Which process of a server's chain a trial is forked from. A control starts wherever its tests
//! have failed, so that a fault of one such process cannot pass for a kill.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mutate_core::{Blocked, Ending, Observation, Test, Trial, lock};

/// Priming begins once tests that each spend the first time on loading have spent the second in all.
const SLOW_LOADING: Duration = Duration::from_millis(10);
const WORTH_PRIMING: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A fork of this link, which finishes the boot with the switch on.
    Branch(usize),
    /// The primed link.
    Primed,
    /// The last link of the boot.
    Booted,
}

/// Runs a trial from the origin that is asked for, if it can. Also says where it did run.
type Attempt<'a> = &'a dyn Fn(&Trial<'_>, Origin) -> Result<Attempted, Blocked>;

pub struct Attempted {
    pub seen: Observation,
    pub origin: Origin,
    /// A test failed in the primed link that has not been seen to pass there, at its present state.
    pub is_in_doubt: bool,
}

/// What all the workers of one program have seen.
#[derive(Default)]
pub struct Origins {
    /// By selector: where each test has failed. A branch is dropped once a control has gone down one.
    failures: Mutex<HashMap<String, BTreeSet<Origin>>>,
    /// What the trials so far would spend on loading, with no priming.
    loading_time: Mutex<Duration>,
    has_stopped_priming: AtomicBool,
}

fn failed<'t>(trial: &Trial<'t>, seen: &Observation) -> Vec<&'t Test> {
    let runs =
        seen.runs.iter().filter(|it| matches!(it.ending, Ending::Failed | Ending::Exceeded(_)));
    runs.map(|run| trial.tests[run.index]).collect()
}

impl Origins {
    /// Runs a trial that is no control. `saving` is the time that the primed link would save it.
    pub fn run(
        &self,
        trial: &Trial<'_>,
        saving: Duration,
        attempt: Attempt<'_>,
    ) -> Result<Observation, Blocked> {
        let may_prime = saving >= SLOW_LOADING
            && self.add_loading_time(saving) >= WORTH_PRIMING
            && !self.has_stopped_priming.load(Ordering::Relaxed);
        let mut run = attempt(trial, if may_prime { Origin::Primed } else { Origin::Booted })?;
        if run.is_in_doubt {
            let count = run.seen.runs.iter().map(|it| it.index + 1).max().unwrap_or_default();
            let tests = trial.tests[..count].to_vec();
            let unmutated = Trial { mutant: None, others: &[], tests, ..trial.clone() };
            let check = attempt(&unmutated, Origin::Primed)?;
            if check.origin != Origin::Primed || !failed(trial, &check.seen).is_empty() {
                self.stop_priming();
                run = attempt(trial, Origin::Booted)?;
            }
        }
        self.note(trial, &run);
        Ok(run.seen)
    }

    /// Runs a control from each origin that it needs, until it fails.
    pub fn control(&self, trial: &Trial<'_>, attempt: Attempt<'_>) -> Result<Observation, Blocked> {
        let mut origins = BTreeSet::new();
        for test in &trial.tests {
            let mut failures = lock(&self.failures);
            let Some(own) = failures.get_mut(&test.selector) else { continue };
            origins.extend(own.iter());
            own.retain(|it| !matches!(it, Origin::Branch(_)));
        }
        if !origins.contains(&Origin::Primed) {
            origins.insert(Origin::Booted);
        }
        let mut seen = Observation::default();
        for origin in origins {
            let run = attempt(trial, origin)?;
            self.note(trial, &run);
            seen = run.seen;
            let failed = failed(trial, &seen);
            if run.origin == Origin::Primed && !failed.is_empty() {
                // The engine examines these tests next, which it must do without the priming.
                self.stop_priming();
                let mut failures = lock(&self.failures);
                for test in &failed {
                    failures.entry(test.selector.clone()).or_default().remove(&Origin::Primed);
                }
            }
            if seen.fault.is_some() || !failed.is_empty() {
                break;
            }
        }
        Ok(seen)
    }

    /// No more mutants are tried in primed links, since priming has broken a test or a server.
    pub fn stop_priming(&self) {
        self.has_stopped_priming.store(true, Ordering::Relaxed);
    }

    fn add_loading_time(&self, time: Duration) -> Duration {
        let mut all = lock(&self.loading_time);
        *all += time;
        *all
    }

    fn note(&self, trial: &Trial<'_>, run: &Attempted) {
        for test in failed(trial, &run.seen) {
            lock(&self.failures).entry(test.selector.clone()).or_default().insert(run.origin);
        }
    }
}
