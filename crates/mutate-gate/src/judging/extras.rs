//! Mutants and tests that share the build and the run of the change's own mutants, and stay out of
//! its score.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutate_core::report::Report;
use mutate_core::{Mutant, MutantId, Subject, Test};
use mutate_engine::{CostlySuites, Interest};

use super::projects::Work;
use super::record::test_key;
use crate::plan;

#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Their files, each with all of its mutants in their order.
    pub(crate) files: Vec<Work<'a>>,
    /// None is among the change's own.
    pub(crate) interests: BTreeMap<MutantId, Interest>,
    /// The keys of the tests that must run.
    pub(crate) required: BTreeSet<String>,
    pub(crate) needs_doctests: bool,
}

impl<'a> Extras<'a> {
    /// Has the tests of a file's project listed, which takes one of its mutants, other than the `unfit`.
    pub(crate) fn list_tests_of(&mut self, file: &Work<'a>, unfit: &BTreeSet<MutantId>) {
        let mutants = || file.1.mutants.iter().filter(|it| !unfit.contains(&it.id));
        if let Some(mutant) = mutants().min_by_key(|it| !self.interests.contains_key(&it.id)) {
            self.interests.entry(mutant.id.clone()).or_insert(Interest::Reach);
            if self.files.iter().all(|it| it.1.source.path != file.1.source.path) {
                self.files.push(file.clone());
            }
        }
    }

    pub(super) fn requires(&self, test: &Test) -> bool {
        self.required.contains(&test_key(test))
    }

    pub(super) fn costly_suites(&self) -> CostlySuites {
        if self.needs_doctests { CostlySuites::AtStart } else { CostlySuites::AfterMiss }
    }

    /// The change's files with the extras in them. Lists those in the report too.
    pub(super) fn join(&self, own: &[Work<'a>], report: &mut Report) -> Vec<Work<'a>> {
        let mut work = own.to_vec();
        for (language, whole) in &self.files {
            let mut extra = whole.clone();
            extra.mutants.retain(|it| self.interests.contains_key(&it.id));
            report.mutants.extend(plan::entries(&extra));
            match work.iter_mut().find(|it| it.1.source.path == whole.source.path) {
                Some((_, subject)) => add_in_order(subject, extra.mutants, whole),
                None if extra.mutants.is_empty() => {}
                None => work.push((*language, extra)),
            }
        }
        work
    }

    /// Moves the extras to a report of their own, with the tests that only they name.
    pub(super) fn take_from(&self, report: &mut Report) -> Report {
        let mut others = Report::new(report.scope.clone(), report.threshold);
        let is_extra = |id: &MutantId| self.interests.contains_key(id);
        others.mutants.extend(report.mutants.extract_if(.., |it| is_extra(&it.id)));
        others.tests = report.tests.clone();
        let named = report.mutants.iter().flat_map(|it| it.covered_by.iter().chain(&it.killed_by));
        let named = BTreeSet::from_iter(named);
        report.tests.retain(|name, _| named.contains(name));
        others
    }
}

/// Switches around one span nest in the order of their mutants, so that order is kept.
fn add_in_order(subject: &mut Subject, more: Vec<Mutant>, whole: &Subject) {
    let ranks: HashMap<_, _> = whole.mutants.iter().map(|it| &it.id).zip(0..).collect();
    subject.mutants.extend(more);
    subject.mutants.sort_by_key(|it| (it.position.line, it.position.column, ranks.get(&it.id)));
}
