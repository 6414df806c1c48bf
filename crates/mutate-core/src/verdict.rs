//! What the engine concludes about a mutant and about a run, and on what evidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Test;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A named test fails with it and passes without it.
    Killed,
    /// A named test exceeds a limit with it, twice, and finishes without it.
    Timeout,
    /// It ran, and every test that reaches it passed.
    Survived,
    /// No test reaches it.
    Uncovered,
    /// It would be missed, and the ignore list gives a reason.
    Ignored,
    /// The compiler or parser rejects it.
    Unviable,
    /// Its line is for another platform or toolchain, or for a feature that the policy leaves out.
    NotBuilt,
    /// No verdict can be trusted.
    Undecided,
    /// It was not run.
    Pending,
}

impl Status {
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::Uncovered)
    }

    /// As the JSON report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::Timeout => "timeout",
            Self::Survived => "survived",
            Self::Uncovered => "uncovered",
            Self::Ignored => "ignored",
            Self::Unviable => "unviable",
            Self::NotBuilt => "not_built",
            Self::Undecided => "undecided",
            Self::Pending => "pending",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// One build holds every mutant behind a switch.
    #[default]
    Fast,
    /// The edit is written into the file.
    Plain,
}

/// Why a mutant has its status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// How it was put into the program, if it was.
    pub engine: Option<Engine>,
    /// Its switch was seen to fire.
    pub fired: bool,
    /// How often the killing test failed with it.
    pub failures: u32,
    /// How often the killing test passed without it.
    pub clean_passes: u32,
    /// How many tests passed with it.
    pub tests_passed: u32,
    /// Whether the two versions ever gave different values, where that can be seen.
    pub differed: Option<bool>,
    /// It is still pending, and the tests that were likeliest to notice it have passed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub likely_survivor: bool,
    /// The killing test's output, the compiler's words, or the reason that there is no verdict.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub status: Status,
    pub killed_by: Option<String>,
    /// The tests that reach it, as places in the run's list of [`Test`]s.
    pub covered_by: Vec<u32>,
    pub evidence: Evidence,
}

impl Verdict {
    pub fn new(status: Status) -> Self {
        Self { status, killed_by: None, covered_by: Vec::new(), evidence: Evidence::default() }
    }

    pub fn covering<'a>(&'a self, tests: &'a [Test]) -> impl Iterator<Item = &'a Test> {
        self.covered_by.iter().map(|index| &tests[*index as usize])
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    /// The tests pass before any mutant.
    Baseline,
    /// The killing tests pass with no mutant on, among the mutants and after them.
    Unmutated,
    /// The tests pass when the text changes and its meaning does not.
    Harmless,
    /// The tests fail when a file is poisoned, so they run this copy of it.
    Poisoned,
    /// In a fresh sandbox, the killing tests pass unmutated and kills repeat.
    FreshSandbox,
}

/// A check on the run itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    pub kind: ControlKind,
    pub held: bool,
    /// What was checked, in a few words.
    pub detail: String,
}

/// Something that a reviewer should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    pub code: String,
    pub message: String,
}

impl Notice {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}
