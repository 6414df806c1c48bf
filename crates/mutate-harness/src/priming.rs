//! What a server's primed link has loaded. That link comes after the last one of the boot, and also
//! holds the project's code and data that tests load as they run, so its forks start sooner.

use std::collections::{BTreeSet, HashSet};

use camino::Utf8PathBuf;
use mutate_core::{Number, Trial};

use crate::autoloads::Autoloads;
use crate::journal::Event;

#[derive(Debug, Default)]
pub(crate) struct Priming {
    autoloads: Autoloads,
    /// Some of those names are the project's own, which no other link loads.
    pub(crate) has_own_names: bool,
    /// The files for whose tests it is prepared.
    test_files: HashSet<Option<Utf8PathBuf>>,
    /// The switches that its loading reached. They can no longer be turned on in it.
    reached: BTreeSet<Number>,
    /// The selectors of the tests that have passed in it with no mutant, since it last loaded anything.
    pub(crate) passed: HashSet<String>,
    /// It could not load something, or that left something running.
    has_failed: bool,
}

impl Priming {
    pub(crate) fn note_autoloads(&mut self, events: &[Event]) {
        for event in events {
            let (Event::Autoloaded(names) | Event::OwnAutoloaded(names)) = event else { continue };
            self.has_own_names |= matches!(event, Event::OwnAutoloaded(_));
            self.autoloads.note(names);
        }
    }

    /// The fields of the request that makes it ready for a trial, unless it is.
    pub(crate) fn next_request(&mut self, trial: &Trial<'_>) -> Option<String> {
        let new = trial.tests.iter().filter(|test| self.test_files.insert(test.file.clone()));
        let selectors = Vec::from_iter(new.map(|test| &*test.selector));
        let names = self.autoloads.take_new();
        let is_needed = !selectors.is_empty() || !names.is_empty();
        is_needed.then(|| format!("{}\t{}", names.join(" "), selectors.join("\t")))
    }

    /// Takes in what came of that request.
    pub(crate) fn record(&mut self, has_succeeded: bool, events: &[Event]) {
        self.has_failed |= !has_succeeded;
        self.passed.clear();
        for event in events {
            if let Event::Hit(number) = event {
                self.reached.insert(*number);
            }
        }
    }

    pub(crate) fn can_run(&self, trial: &Trial<'_>) -> bool {
        !self.has_failed && !trial.switches().any(|it| self.reached.contains(&it))
    }
}
