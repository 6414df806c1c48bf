//! Which tests to try first. Order changes the speed of a run and never its verdicts.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use mutate_core::{Subject, Test};

use crate::case::Case;
use crate::roster::{Roster, TestId};
use crate::{Hints, Options};

pub(crate) struct Order {
    hints: Hints,
    records: Mutex<HashMap<TestId, Record>>,
}

/// How a test has done against this run's mutants.
#[derive(Default)]
struct Record {
    tries: u32,
    /// Kills in each file and function.
    kills: HashMap<(usize, Option<String>), u32>,
}

impl Order {
    pub(crate) fn new(hints: Hints) -> Self {
        Self { hints, records: Mutex::default() }
    }

    /// The files that a test is likely to judge: it changed with them, is named after them, or
    /// reached them last time.
    pub(crate) fn near(
        &self,
        test: &Test,
        subjects: &[Subject],
        options: &Options,
    ) -> BTreeSet<usize> {
        let changed = test.file.as_ref().is_some_and(|file| options.changed.contains(file));
        let stem = test.file.as_ref().and_then(|file| file.file_stem()).unwrap_or_default();
        let is_near = |subject: &Subject| {
            let path = &subject.source.path;
            changed
                || path.file_stem().is_some_and(|name| stem.contains(name))
                || self.hints.reach.get(path).is_some_and(|tests| tests.contains(&test.name))
        };
        (0..subjects.len()).filter(|file| is_near(&subjects[*file])).collect()
    }

    /// Sorts by the chance of a kill for the time that a test takes.
    pub(crate) fn rank(&self, tests: &mut [TestId], case: &Case<'_>, roster: &Roster) {
        let killers = self.hints.killers.get(&case.subject.source.path);
        let last_killer = killers.and_then(|killers| killers.get(&case.mutant.id));
        let place = (case.file, case.mutant.function.clone());
        let (records, blank) = (self.records.lock().unwrap(), Record::default());
        tests.sort_by_cached_key(|test| {
            let (witness, record) = (&roster[*test], records.get(test).unwrap_or(&blank));
            if Some(&witness.test.name) == last_killer {
                return Duration::ZERO;
            }
            let here = record.kills.get(&place).copied().unwrap_or(0);
            let rate = (record.kills.values().sum::<u32>() + 1) as f64 / (record.tries + 2) as f64;
            let near = if witness.near.contains(&case.file) { 4.0 } else { 1.0 };
            let cost = roster.time(&roster.party(*test)) + Duration::from_millis(1);
            cost.div_f64(rate * near * f64::from(1 + 4 * here.min(4)))
        });
    }

    pub(crate) fn record(&self, test: TestId, case: &Case<'_>, killed: bool) {
        let mut records = self.records.lock().unwrap();
        let record = records.entry(test).or_default();
        record.tries += 1;
        if killed {
            *record.kills.entry((case.file, case.mutant.function.clone())).or_default() += 1;
        }
    }
}
