//! The result of a run, as `--format json` prints it. Every other format is drawn from it alone.
//!
//! This is a released format: add fields, with defaults, and never rename or remove one.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Action, Blocked, Control, Evidence, MutantId, Notice, Status, Tally};

pub const SCHEMA_VERSION: u32 = 1;

/// The result of `mutate`, `mutate list` or `mutate merge`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema_version: u32,
    pub tool_version: String,
    pub status: Outcome,
    /// Every mutant in scope was judged.
    pub complete: bool,
    pub scope: Scope,
    /// Detected over detected and missed, in per cent, rounded down. Null when nothing was scored
    /// or the run is blocked.
    pub score: Option<f64>,
    /// The score without `new_ignores`, when there are any.
    #[serde(default)]
    pub score_without_new_ignores: Option<f64>,
    #[serde(serialize_with = "whole_if_possible")]
    pub threshold: f64,
    /// A change that passes only by its own new ignores needs a review.
    #[serde(default)]
    pub review_new_ignores: bool,
    pub blocked: Vec<Blocker>,
    pub checkout: Checkout,
    #[serde(default)]
    pub shard: Option<Shard>,
    /// In order of path and position.
    pub mutants: Vec<Entry>,
    /// The ignore entries that this change adds.
    pub new_ignores: Vec<Ignore>,
    pub stale_ignores: Vec<Ignore>,
    pub notices: Vec<Notice>,
    /// Changed source lines that gave no mutant.
    pub skipped: Vec<Skipped>,
    #[serde(default)]
    pub controls: Vec<Control>,
    /// What kept the tests from writing outside their sandbox. Null when none ran.
    #[serde(default)]
    pub confinement: Option<String>,
    /// Where each test that a mutant names is, by its name.
    #[serde(default)]
    pub tests: BTreeMap<String, Location>,
    /// Each file that has a mutant, by its path.
    #[serde(default)]
    pub files: BTreeMap<String, File>,
    pub stats: Stats,
    /// How many changed lines of logic nothing judged.
    #[serde(default)]
    pub unjudged_lines: usize,
}

impl Report {
    /// A report of nothing yet.
    pub fn new(scope: Scope, threshold: f64) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            status: Outcome::Partial,
            complete: false,
            scope,
            score: None,
            score_without_new_ignores: None,
            threshold,
            review_new_ignores: false,
            blocked: Vec::new(),
            checkout: Checkout::default(),
            shard: None,
            mutants: Vec::new(),
            new_ignores: Vec::new(),
            stale_ignores: Vec::new(),
            notices: Vec::new(),
            skipped: Vec::new(),
            controls: Vec::new(),
            confinement: None,
            tests: BTreeMap::new(),
            files: BTreeMap::new(),
            stats: Stats::default(),
            unjudged_lines: 0,
        }
    }

    pub fn tally(&self) -> Tally {
        self.mutants.iter().map(|mutant| mutant.status).collect()
    }

    /// Adds a notice, unless the report has it.
    pub fn notice(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// The kills that the change loses, and that no entry excuses.
    pub fn lost_kills(&self) -> impl Iterator<Item = &Entry> {
        self.mutants.iter().filter(|it| it.status.is_missed() && !it.lost_kill.is_empty())
    }

    /// The mutants that look missed, and that the run ended too soon to confirm.
    pub fn likely_survivors(&self) -> impl Iterator<Item = &Entry> {
        let is_likely = |it: &&Entry| it.status == Status::Pending && it.evidence.likely_survivor;
        self.mutants.iter().filter(is_likely).filter(|it| it.ignore_reason.is_none())
    }

    /// Puts the mutants in order of path and position.
    pub fn sort(&mut self) {
        self.mutants.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    }

    /// Counts the lines of logic that have no mutant, or only mutants that say nothing of the tests.
    pub fn count_unjudged(&mut self) {
        let lines = |blind: bool| -> BTreeSet<_> {
            let is_blind =
                |it| matches!(it, Status::Unviable | Status::NotBuilt | Status::Undecided);
            let mutants = self.mutants.iter().filter(|mutant| is_blind(mutant.status) == blind);
            mutants.map(|mutant| (&mutant.path, mutant.line)).collect()
        };
        let bare = self.skipped.iter().filter(|skip| skip.logic).map(|skip| skip.lines.len());
        self.unjudged_lines = bare.sum::<usize>() + lines(true).difference(&lines(false)).count();
    }

    /// Takes away the score, for the reason given.
    pub fn block(&mut self, blocked: &Blocked) {
        self.status = Outcome::Blocked;
        self.complete = false;
        self.score = None;
        self.score_without_new_ignores = None;
        self.blocked.push(Blocker {
            code: blocked.code().to_owned(),
            message: blocked.to_string().trim_end().to_owned(),
            action: blocked.action(),
        });
    }
}

/// Writes 90 and not 90.0, for readers that tell the two apart.
fn whole_if_possible<S: serde::Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 { to.serialize_u64(*value as u64) } else { to.serialize_f64(*value) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    Blocked,
    /// A listing or a finished shard: no gate was applied.
    Partial,
}

impl Outcome {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed | Self::Partial => 0,
            Self::Failed => 1,
            Self::Blocked => 2,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The base of a `since` scope.
    #[serde(rename = "ref", default)]
    pub reference: Option<String>,
    /// The PATH arguments that narrowed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The `--tests` that alone judged it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScopeKind {
    #[default]
    Since,
    Staged,
    Diff,
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Blocker {
    /// Stable, from an open-ended set.
    pub code: String,
    pub message: String,
    pub action: Action,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checkout {
    pub head: Option<String>,
    pub base: Option<String>,
    /// A hash of the files tested.
    pub fingerprint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
    /// How many mutants all the shards hold.
    pub mutants: usize,
    /// A hash of their ids. Shards of one run agree on it.
    pub plan: String,
}

/// One mutant and its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub id: MutantId,
    pub path: String,
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Replacing the file's bytes `start_byte..end_byte` with `replacement` gives the program
    /// that was judged.
    pub start_byte: usize,
    pub end_byte: usize,
    pub original: String,
    pub replacement: String,
    pub operator: String,
    pub function: Option<String>,
    pub status: Status,
    pub killed_by: Option<String>,
    /// The tests that were seen to reach it.
    pub covered_by: Vec<String>,
    /// The survivor line of a missed mutant.
    pub message: Option<String>,
    /// The ignore list's reason.
    #[serde(default)]
    pub ignore_reason: Option<String>,
    #[serde(default)]
    pub evidence: Evidence,
    /// What to do about a missed mutant.
    #[serde(default)]
    pub advice: Option<Advice>,
    /// For a mutant that the change's tests miss, the base's tests that killed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_kill: Vec<String>,
}

impl Entry {
    /// Makes it pending again.
    pub fn forget_verdict(&mut self) {
        (self.status, self.killed_by) = (Status::Pending, None);
        (self.covered_by, self.evidence) = Default::default();
    }

    /// Whether no test reaches it, be it ignored or not.
    pub fn is_unreached(&self) -> bool {
        let Evidence { tests_passed, detail, .. } = &self.evidence;
        self.status == Status::Uncovered
            || self.status == Status::Ignored && *tests_passed == 0 && detail.is_none()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Advice {
    /// Shared by the missed mutants that one test may detect together: the id of the most serious.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<MutantId>,
    /// Why it survived, as far as can be told.
    pub why: String,
    /// A unified diff that applies the mutant.
    pub patch: String,
    /// The best file for a new test.
    pub test_file: Option<String>,
    /// A shell command that judges this mutant again.
    pub recheck_command: String,
    /// A shell command that ignores it, once its reason is filled in.
    pub ignore_command: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ignore {
    pub id: MutantId,
    pub reason: String,
    #[serde(default)]
    pub path: Option<String>,
    #[serde(default)]
    pub change: Option<String>,
    /// For a stale entry, what made it so.
    #[serde(default)]
    pub why: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub lines: Vec<u32>,
    pub why: String,
    /// They hold logic that no mutant stands for, and count in `unjudged_lines`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub logic: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct File {
    /// `rust`, `ruby`, or an adapter's name.
    pub language: String,
    /// Its text, with `?` for each byte that is not UTF-8, so that offsets hold.
    pub source: String,
    /// The lines in scope. Null when all are.
    pub changed_lines: Option<Vec<u32>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stats {
    /// How many tests were listed.
    pub tests: usize,
    /// How many of those ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests_run: Option<usize>,
    pub test_runs: usize,
    pub builds: usize,
    pub seconds: f64,
    /// Seconds in each stage.
    #[serde(default)]
    pub stages: BTreeMap<String, f64>,
}

impl Stats {
    pub fn add_time(&mut self, stage: &str, seconds: f64) {
        *self.stages.entry(stage.to_owned()).or_default() += seconds;
    }
}
