//! What `mutate` and an adapter say to each other. These types are a released format, and their
//! comments are the text of the published schemas.

use std::collections::BTreeMap;

use mutate_core::{Fingerprint, SkipKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// For the built-in Ruby parser, which passes over logging by its names: the methods that the
/// project defines and that such code calls, each with whether it has an effect.
pub type OwnMethods = BTreeMap<String, bool>;

/// What an adapter reads from its standard input. It ignores fields that it does not know.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    #[schemars(extend("const" = VERSION))]
    pub version: u32,
    pub files: Vec<File>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub own_methods: OwnMethods,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct File {
    /// From the repository's root, with `/`. The file on disk may differ from `text`.
    pub path: String,
    /// The content as stored, with any byte order mark and carriage returns. Offsets count its
    /// UTF-8 bytes. A stored byte that is not UTF-8 appears as `?`.
    pub text: String,
    /// The stored bytes, given only when they are not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Vec<u8>>,
    /// The lines whose mutants are wanted, from 1. Mutants on other lines may be given too.
    pub lines: Vec<u32>,
    /// The content before the change, as `text` is. Mutants of the family `restore`, which put
    /// back what the change removed, are in scope on any line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The edits within its statements. Only the built-in Ruby parser is given them.
    #[schemars(skip)]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reversals: Vec<mutate_core::Reversal>,
}

/// What an adapter writes to its standard output.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    #[schemars(extend("const" = VERSION))]
    pub version: u32,
    /// One for each file of the request, in any order.
    pub files: Vec<Answer>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub path: String,
    #[serde(default)]
    pub mutants: Vec<Mutant>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skip>,
    /// A function that leaves one file and enters another with the same digest has moved, and
    /// gives no mutants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Fingerprint>,
    /// Changes the text and not the meaning. By default, a line break at the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harmless: Option<Edit>,
    /// Makes whatever loads the file fail. By default, unbalanced brackets in place of the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub poison: Option<Edit>,
    /// Given when the file does not parse.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ParseError>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mutant {
    /// The offset of the first byte replaced.
    pub start: usize,
    /// The offset after the last byte replaced.
    pub end: usize,
    pub replacement: String,
    /// The family, such as `comparison`.
    pub operator: String,
    /// The offset to report, from `start` to `end`. By default, `start`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<usize>,
    /// The qualified name of the enclosing function or item. It is part of the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// Tells the mutant from others in its function, whatever the layout and the comments. By
    /// default, the change and its line without white space. An adapter that gives it must give
    /// all the mutants that share it, in or out of `lines`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub switch: Option<Switch>,
    /// It only stands in for want of a better, and is left out if another mutant in scope starts
    /// between these two offsets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needless_beside: Option<[usize; 2]>,
}

/// Makes the bytes from `start` to `end` behave as mutated while the mutant's number is on. They
/// become `open`, the number, `then`, themselves, `close`. No part holds a line break, and the
/// spans of a file nest or lie apart. Only a mutant that inserts text may have an empty span.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    pub start: usize,
    pub end: usize,
    pub open: String,
    pub then: String,
    pub close: String,
}

/// Replaces the bytes from `start` to `end`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub start: usize,
    pub end: usize,
    pub replacement: String,
}

/// Lines that were passed over on purpose.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skip {
    pub lines: Vec<u32>,
    /// A few words, such as `logging`.
    pub why: String,
    #[serde(default)]
    pub kind: SkipKind,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParseError {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    pub message: String,
}
