//! The suites of a workspace, as its first build shows them.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;
use mutate_core::{Limits, Test};

use super::callback::Launch;
use super::doctests::Doctest;
use super::nextest::Binary;

/// What holds for every program of one runner.
pub(super) struct Catalogue {
    pub(super) suites: Vec<Entry>,
    pub(super) run_by_builds: BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
    pub(super) limits: Limits,
    pub(super) slow_constants: bool,
    /// Merging changed what some doctest does.
    pub(super) unmerged: AtomicBool,
}

pub(super) struct Entry {
    pub(super) name: String,
    /// The root of its crate, from the checkout's root. Doctests have none.
    pub(super) root: Option<Utf8PathBuf>,
    /// As the first build has it.
    pub(super) ready: Arc<Ready>,
    /// Doctests are not listed here.
    pub(super) tests: Vec<Test>,
    /// The tests inside a target with its own `main`, if nextest's setup scripts depend on them.
    pub(super) parts: Vec<String>,
}

impl Entry {
    /// What nextest calls one of its tests.
    pub(super) fn names_of<'a>(&'a self, test: &'a Test) -> Vec<&'a str> {
        match self.ready.kind {
            Kind::Whole if self.parts.is_empty() => vec![""],
            Kind::Whole => self.parts.iter().map(String::as_str).collect(),
            _ => vec![&test.selector],
        }
    }
}

/// A suite that is compiled.
pub(super) struct Ready {
    pub(super) launch: Launch,
    pub(super) kind: Kind,
    /// For a project that uses nextest, which knows no doctests.
    pub(super) binary: Option<Binary>,
}

pub(super) enum Kind {
    Harness,
    /// A test target with a `main` of its own.
    Whole,
    /// None until rustdoc has run.
    Doctests(Mutex<Option<Arc<BTreeMap<String, Doctest>>>>),
}

/// Puts its suite's name before each test whose own name is not unique.
pub(super) fn qualify(suites: &mut [Entry]) {
    let mut counts = HashMap::<String, usize>::new();
    for test in suites.iter().flat_map(|suite| &suite.tests) {
        *counts.entry(test.name.clone()).or_default() += 1;
    }
    for test in suites.iter_mut().flat_map(|suite| &mut suite.tests) {
        if counts[&test.name] > 1 {
            test.name = format!("{}::{}", test.suite, test.name);
        }
    }
}
