//! The seam for parsers: source and changed lines in, mutants out.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Blocked, Edit, Lines, Proposal, Source};

/// The built-in operator families. All are in the `default` set.
pub const OPERATORS: &[&str] = &[
    "arithmetic",
    "assignment",
    "bitwise",
    "chain",
    "comparison",
    "condition",
    "constant",
    "declaration",
    "logical",
    "match-arm",
    "method",
    "range",
    "result",
    "safe-navigation",
    "shift",
    "statement",
    "string",
    "unary",
];

/// The files being judged: the working tree, or the index for `--staged`.
pub trait Tree: Sync {
    /// Tracked and untracked files, sorted, without those that git ignores.
    fn files(&self) -> &[Utf8PathBuf];

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>>;
}

/// What a file is to one language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Not this language's file.
    Foreign,
    Source,
    Test,
    /// This language's, and never mutated, for the reason given.
    Skipped(String),
}

pub struct Request {
    pub source: Source,
    pub lines: Lines,
}

/// Lines that were passed over on purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip {
    pub lines: BTreeSet<u32>,
    /// A few words, such as `logging`. Test code says [`Skip::TEST_CODE`].
    pub why: String,
}

impl Skip {
    pub const TEST_CODE: &str = "test code";
}

/// What one file gave.
#[derive(Clone, Debug)]
pub struct Mutations {
    /// At least every mutant of each item that has a line in scope, since ids count twins.
    /// The caller narrows them to the scope.
    pub proposals: Vec<Proposal>,
    /// May name lines out of scope, or lines that gave a mutant as well. The first reason wins.
    pub skipped: Vec<Skip>,
    pub harmless: Edit,
    pub poison: Edit,
}

pub trait Mutator: Sync {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role;

    /// One answer for each request, in order. A file that does not parse blocks.
    fn mutate(&self, requests: &[Request]) -> Result<Vec<Mutations>, Blocked>;
}
