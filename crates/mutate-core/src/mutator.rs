//! The seam for parsers: source and changed lines in, mutants out.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Blocked, Edit, Effect, Lines, Outline, Proposal, Realm, Restore, Reversal, Source, Switch,
};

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
    /// This language's, and no part of the product's logic, for the reason given.
    Skipped(String),
    /// Logic that is never mutated, for the reason given. The result counts its changed lines.
    Unjudged(String),
}

pub struct Request {
    pub source: Source,
    pub lines: Lines,
    /// The file as the change found it, if it was source then.
    pub before: Option<Source>,
    /// The edits within its statements, in order of position.
    pub reversals: Vec<Reversal>,
}

impl Request {
    /// For a file with no past.
    pub fn new(source: Source, lines: Lines) -> Self {
        Self { source, lines, before: None, reversals: Vec::new() }
    }
}

/// Lines that were passed over on purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip {
    pub lines: BTreeSet<u32>,
    /// A few words, such as `logging`. Test code says [`Skip::TEST_CODE`].
    pub why: String,
    pub kind: SkipKind,
}

impl Skip {
    pub const TEST_CODE: &str = "test code";
    pub const COMMENT: &str = "comment";
    pub const MARKED: &str = "marked to have no mutants";
    pub const INHERITED: &str = "the base's logic, laid out, renamed or moved";
    pub const TUNING: &str = "a time limit, a size or another tuning value";
    pub const REPEATED: &str = "the same call as in another view, which has the mutant";
    pub const NO_OPERATOR: &str = "no operator applies";
}

/// What the lines are to the product.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipKind {
    /// Code that nobody should have to test, such as logging.
    #[default]
    Needless,
    /// Not its code: a comment, a test or text. A change that makes it code has changed it.
    Dormant,
    /// One piece of code under a mark that asks for no mutants. Its mutants are given all the
    /// same, since a mark that the change adds excuses nothing.
    Marked,
    /// Lines whose logic is provably that of the file before the change. Their mutants are dropped.
    Inherited,
    /// Logic for a platform that the tests cannot be on. Its mutants are dropped, and the result
    /// counts its lines.
    Foreign,
    /// Logic. The result counts such a line if no mutant judges it.
    Logic,
}

/// What one file gave.
#[derive(Clone, Debug)]
pub struct Mutations {
    /// At least every mutant of each item that has a line in scope, since ids count twins.
    /// The caller narrows them to the scope, which every [`RESTORE`] mutant is in.
    pub proposals: Vec<Proposal>,
    /// For the whole file. May name lines that gave a mutant as well. The first reason wins.
    pub skipped: Vec<Skip>,
    /// The edits of mutants that stand in for want of a better, each with the bytes where any
    /// other mutant in scope makes it needless.
    pub stand_ins: HashMap<Edit, Range<usize>>,
    /// From an adapter, which gives no outline: each function, so that one which moved is known.
    pub functions: Vec<Fingerprint>,
    pub harmless: Edit,
    pub poison: Edit,
}

/// A function's first and last line, and a digest of its name and its code in any layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    pub first: u32,
    pub last: u32,
    pub digest: String,
}

pub trait Mutator: Send + Sync {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role;

    /// One answer for each request, in order. A file that does not parse blocks.
    fn mutate(&self, tree: &dyn Tree, requests: &[Request]) -> Result<Vec<Mutations>, Blocked>;

    /// Whether a file is written in this language, wherever it lies.
    fn reads(&self, _source: &Source) -> bool {
        false
    }

    /// One for each file that it reads, in order. None if it does not parse. `tree` is the
    /// change's, so that both versions of a file are read alike.
    fn outlines(&self, _tree: &dyn Tree, _files: &[(&Source, Realm)]) -> Vec<Option<Outline>> {
        Vec::new()
    }

    /// The mutants of those that can stand in the file, with a switch where one fits.
    fn restores(&self, _source: &Source, _restores: &[Restore]) -> Vec<Proposal> {
        Vec::new()
    }

    /// Switches that show the values around a mutant, the outermost first. Each list is tried if the
    /// one before it does not build. None are of use for a mutant with no switch.
    fn probes(&self, _source: &Source, _mutant: &Switch) -> Vec<Vec<Switch>> {
        Vec::new()
    }

    /// What an edit can do to the tests, if the file says how they are built or run. The text of a
    /// file that is not there is empty.
    fn setting(&self, _path: &Utf8Path, _texts: &dyn Fn() -> [String; 2]) -> Option<Effect> {
        None
    }

    /// Whether the tests that a file holds or sets up may run a source file's code.
    fn may_test(&self, _tree: &dyn Tree, _file: &Utf8Path, _source: &Utf8Path) -> bool {
        true
    }

    /// A folder that holds every test which the test code in a file can serve, if one is known.
    fn served_folder<'p>(&self, _tree: &dyn Tree, _file: &'p Utf8Path) -> Option<&'p Utf8Path> {
        None
    }

    /// Where this language would keep a new test of a source file, if the file is its own.
    fn test_file(&self, _tree: &dyn Tree, _source: &Utf8Path) -> Option<Utf8PathBuf> {
        None
    }

    /// The files that are no part of the product in `before`, and that the change to `path`
    /// makes part of it in `now`.
    fn brought_in(
        &self,
        _before: &dyn Tree,
        _now: &dyn Tree,
        _path: &Utf8Path,
    ) -> Vec<Utf8PathBuf> {
        Vec::new()
    }
}
