//! A test, and what is remembered of it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use camino::Utf8PathBuf;

use crate::{Concurrency, Number};

/// A test. One that a build lists can be run on any build of the same runner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Test {
    /// For people, and unique in the project.
    pub name: String,
    /// The name of its [`Suite`].
    pub suite: String,
    /// Whatever the runner needs to select it.
    pub selector: String,
    /// Relative to the checkout's root.
    pub file: Option<Utf8PathBuf>,
    pub line: Option<u32>,
    pub remembered: Option<Arc<Remembered>>,
    pub concurrency: Concurrency,
}

/// What earlier runs saw of a test that passes, and that nothing has changed for since.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remembered {
    pub time: Duration,
    /// All the switches of this build that it reaches or depends on.
    pub reach: BTreeSet<Number>,
    /// The mutants that it passed with, and those that it failed with.
    pub passed: BTreeSet<Number>,
    pub failed: BTreeSet<Number>,
}
