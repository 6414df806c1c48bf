//! `mutate-ignore.toml`: the mutants that are excused, each with its reason.

mod edit;

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Ignore, Report};
use mutate_core::{Blocked, MutantId, Status};
use serde::Deserialize;
use toml::Spanned;

pub(crate) use edit::Editor;

use crate::change::{Change, read_setting};
use crate::config::{self, Document, IGNORE_FILE as FILE};
use crate::plan::search;

/// What people and agents write when they have no reason, without case or punctuation.
const PLACEHOLDERS: &[&str] = &[
    "",
    "asdf",
    "because",
    "bar",
    "foo",
    "ignore",
    "ignored",
    "later",
    "n a",
    "na",
    "nil",
    "no",
    "no reason",
    "none",
    "null",
    "ok",
    "placeholder",
    "reason",
    "skip",
    "test",
    "text",
    "unknown",
    "why",
    "your reason",
    "your reason here",
    "reason here",
];
/// Words that put the reason off, whatever follows them.
const DEFERRALS: &[&str] = &["fixme", "tba", "tbc", "tbd", "todo", "wip", "xxx"];

pub(crate) struct IgnoreList {
    pub(crate) entries: BTreeMap<MutantId, Ignore>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    ignore: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[ignore]] table")]
struct WrittenEntry {
    id: Spanned<String>,
    reason: Option<Spanned<String>>,
    path: Option<String>,
    change: Option<String>,
}

pub(crate) fn is_placeholder(written: &str) -> bool {
    let reason = written.trim().to_lowercase();
    let words: Vec<_> =
        reason.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let letters: BTreeSet<_> = words.iter().flat_map(|word| word.chars()).collect();
    let is_blank_to_fill = reason.starts_with('<') && reason.find('>') == Some(reason.len() - 1);
    // "Todo items are sorted twice" is a sentence, and puts nothing off.
    let is_deferral = words.first().is_some_and(|word| DEFERRALS.contains(word))
        && (words.len() < 4 || !written.starts_with("Todo "));
    is_blank_to_fill
        || letters.len() < 2
        || PLACEHOLDERS.contains(&words.join(" ").as_str())
        || is_deferral
}

/// Where the list is or would be, from the checkout's root: beside `mutate.toml`, or without one
/// the nearest list, or else at the root.
pub(crate) fn place(change: &Change) -> Result<Utf8PathBuf, Blocked> {
    if change.config.path.is_some() {
        return Ok(change.config.folder().join(FILE));
    }
    let found = config::nearest(&change.dir, FILE, |path| read_setting(change.tree(), path))?;
    Ok(found.map_or(FILE.into(), |(path, _)| path))
}

impl IgnoreList {
    pub(crate) fn load(change: &Change) -> Result<Self, Blocked> {
        let path = place(change)?;
        let bytes = read_setting(change.tree(), &path)?.unwrap_or_default();
        Self::parse(&Document::new(path, bytes)?)
    }

    fn parse(document: &Document) -> Result<Self, Blocked> {
        let mut entries = BTreeMap::new();
        for WrittenEntry { id, reason, path, change } in document.parse::<Written>()?.ignore {
            let (at, id) = (id.span().start, id.into_inner());
            if id.len() != 12 || !id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                let fix = "Write all 12 hex digits, as `mutate list` prints them.";
                return Err(document.error(at, &format!("`{id}` is no mutant's id"), fix));
            }
            let at = reason.as_ref().map_or(at, |reason| reason.span().start);
            let reason = reason.map(Spanned::into_inner).unwrap_or_default().replace("\r\n", "\n");
            if is_placeholder(&reason) {
                let (path, line) = (document.path.clone(), document.line_of(at));
                return Err(Blocked::IgnoreReason { path, line, id });
            }
            let id = MutantId(id.to_ascii_lowercase());
            entries.entry(id.clone()).or_insert(Ignore { id, reason, path, change, why: None });
        }
        Ok(Self { entries })
    }

    /// The entries that the change adds. One that gave no real reason before counts as added.
    pub(crate) fn added(&self, change: &Change) -> Result<Vec<Ignore>, Blocked> {
        if self.entries.is_empty() || !change.has_past() {
            return Ok(Vec::new());
        }
        let found = config::nearest(&change.dir, FILE, |path| change.read_before(path))?;
        let before = found.and_then(|(path, bytes)| Document::new(path, bytes).ok()?.parse().ok());
        let before = before.map_or(Vec::new(), |written: Written| written.ignore).into_iter();
        let old: BTreeSet<_> = before
            .filter(|entry| entry.reason.as_ref().is_some_and(|why| !is_placeholder(why.get_ref())))
            .map(|entry| entry.id.get_ref().to_ascii_lowercase())
            .collect();
        Ok(self.entries.values().filter(|entry| !old.contains(&entry.id.0)).cloned().collect())
    }

    /// Excuses the report's missed mutants that have an entry, and lists the entries that a test
    /// has made needless.
    pub(crate) fn apply(&self, report: &mut Report) {
        for mutant in &mut report.mutants {
            let Some(entry) = self.entries.get(&mutant.id) else { continue };
            if mutant.status.is_detected() {
                let killer = mutant.killed_by.as_deref().unwrap_or("a test");
                report
                    .stale_ignores
                    .push(stale(entry, format!("its mutant is killed by {killer}")));
            } else {
                mutant.ignore_reason = Some(entry.reason.clone());
            }
            // An undecided mutant is either detected or excused, so neither way can it fail the run.
            if mutant.status.is_missed() || mutant.status == Status::Undecided {
                mutant.status = Status::Ignored;
            }
        }
        report.stale_ignores.sort_by(|a, b| a.id.cmp(&b.id));
    }

    /// The entries whose mutant no longer exists, given some ids that do. Unless the search goes
    /// `everywhere`, it reads just the files that entries name, and passes over those that name none.
    pub(crate) fn gone<'a>(
        &self,
        change: &Change,
        live: impl Iterator<Item = &'a MutantId>,
        everywhere: bool,
    ) -> Vec<Ignore> {
        let mut open: BTreeMap<_, _> = self.entries.iter().collect();
        for id in live {
            open.remove(id);
        }
        open.retain(|_, entry| everywhere || entry.path.is_some());
        if open.is_empty() {
            return Vec::new();
        }
        let named: BTreeSet<_> = open.values().filter_map(|entry| entry.path.as_deref()).collect();
        let files = change.tree().files().iter().map(Utf8PathBuf::as_path);
        let files = files.filter(|file| everywhere || named.contains(file.as_str()));
        let found = search(change, files, &|id| open.contains_key(id));
        for id in found.plan.ids() {
            open.remove(id);
        }
        let searched = |entry: &&Ignore| match &entry.path {
            Some(path) => !found.unread.contains_key(Utf8Path::new(path)),
            None => found.unread.is_empty(),
        };
        let why =
            "its mutant is gone: the code was edited or renamed, or has gained an identical twin";
        open.into_values().filter(searched).map(|entry| stale(entry, why.to_owned())).collect()
    }
}

fn stale(entry: &Ignore, why: String) -> Ignore {
    Ignore { why: Some(why), ..entry.clone() }
}
