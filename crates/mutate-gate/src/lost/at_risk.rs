//! Which of the base's tests are looked at, and how closely.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Effect, Test};
use mutate_engine::CostlySuites;

use crate::compare::Risk;
use crate::judging::test_key;

/// How closely one test is looked at. Each costs more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scrutiny {
    /// The change must still list it.
    Listed,
    /// It must still pass, and reach all that it reached.
    Reach,
    /// A sample of the kills of all such tests is compared.
    Sampled,
    /// All of its kills are compared.
    Whole,
}

#[derive(Debug)]
pub(super) struct AtRisk<'a> {
    pub(super) risks: &'a [Risk],
    /// The keys of the tests that were seen to stop, or to reach less. If there are any, only they
    /// are looked at.
    pub(super) weakened: BTreeSet<String>,
}

fn scrutiny_for(risk: &Risk) -> Scrutiny {
    match risk.effect {
        Effect::Selects => Scrutiny::Listed,
        Effect::Inserts => Scrutiny::Reach,
        Effect::Replaces if risk.tests.is_empty() => Scrutiny::Sampled,
        Effect::Replaces => Scrutiny::Whole,
    }
}

impl AtRisk<'_> {
    /// All the ways in which a test is looked at. One whose place is unknown may be any.
    pub(super) fn of(&self, test: &Test) -> BTreeSet<Scrutiny> {
        if !self.weakened.is_empty() {
            let is_weakened = self.weakened.contains(&test_key(test));
            return BTreeSet::from_iter(is_weakened.then_some(Scrutiny::Whole));
        }
        let is_at = |(file, lines): &(Utf8PathBuf, RangeInclusive<u32>)| {
            test.file.as_ref().is_none_or(|own| own == file)
                && test.line.is_none_or(|line| lines.contains(&line))
        };
        let risks = self.risks.iter().filter(|it| match it.tests.is_empty() {
            true => test.file.as_ref().is_none_or(|own| own.starts_with(&it.folder)),
            false => it.tests.iter().any(is_at),
        });
        risks.map(scrutiny_for).collect()
    }

    pub(super) fn must_run(&self, test: &Test) -> bool {
        self.of(test).last() > Some(&Scrutiny::Listed)
    }

    pub(super) fn only_lists(&self) -> bool {
        self.weakened.is_empty() && self.risks.iter().all(|it| it.effect == Effect::Selects)
    }

    /// Whether the change may bear on any test.
    pub(super) fn is_broad(&self) -> bool {
        self.risks.iter().any(|risk| risk.tests.is_empty())
    }

    /// The edited files, and those of the tests at risk.
    pub(super) fn files(&self) -> BTreeSet<&Utf8Path> {
        let causes = self.risks.iter().map(|risk| risk.cause.as_path());
        causes.chain(self.test_files()).collect()
    }

    pub(super) fn test_files(&self) -> BTreeSet<&Utf8Path> {
        self.risks.iter().flat_map(|risk| &risk.tests).map(|it| it.0.as_path()).collect()
    }

    /// The files and folders that hold every test at risk. None if any test of the checkout may be.
    pub(super) fn paths(&self) -> Vec<Utf8PathBuf> {
        let folders =
            self.risks.iter().filter(|it| it.tests.is_empty()).map(|it| it.folder.as_path());
        let paths = BTreeSet::from_iter(folders.chain(self.test_files()));
        let is_all = paths.contains(Utf8Path::new(""));
        paths.into_iter().filter(|_| !is_all).map(Utf8Path::to_owned).collect()
    }

    /// The lines of a file that are edited or hold a test at risk, and so may need a feature.
    pub(super) fn lines_in(&self, file: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        let edited = self.risks.iter().map(|risk| (&risk.cause, &risk.lines));
        let tests = self.risks.iter().flat_map(|risk| &risk.tests).map(|it| (&it.0, &it.1));
        edited.chain(tests).filter(|it| it.0 == file).map(|it| it.1.clone()).collect()
    }

    pub(super) fn costly_suites(&self) -> CostlySuites {
        match self.risks.iter().any(|risk| risk.doctests) {
            true => CostlySuites::AtStart,
            false => CostlySuites::Never,
        }
    }
}
