//! What tests saw with a mutant and without it, as `mutate explain` prints it. The values may be
//! secrets, so none of this is ever saved.

use serde::{Deserialize, Serialize};

use crate::report::Entry;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub mutant: Entry,
    pub case: Case,
    /// What was seen, in a sentence.
    pub summary: String,
    /// What to do about it.
    pub advice: String,
    /// A few calls, those that differ first.
    pub calls: Vec<Call>,
    /// The values that each side of a comparison had without the mutant.
    pub operands: Vec<Operand>,
    pub tests_run: usize,
    pub tests_that_reach: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Case {
    /// The result differed, and nothing checked it.
    UncheckedResult,
    /// No test gave an input that tells the two versions apart.
    MissingInput,
    /// Nothing can be seen to differ.
    NoDifference,
    Unreached,
    /// A test fails with it.
    Detected,
    /// No value can be shown.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub test: String,
    pub arguments: Vec<Named>,
    /// The result, and the arguments that the call changes.
    pub without: Vec<Named>,
    pub with: Vec<Named>,
    pub differs: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    /// Null if it cannot be printed.
    pub value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    pub code: String,
    pub values: Vec<String>,
}
