//! Rewrites the ignore list: sorted by id, with its comments, in one step.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_core::report::Ignore;
use toml_edit::{ArrayOfTables, DocumentMut, Item, RawString, Table, value};
use toml_parser::lexer::TokenKind;

use super::Written;
use crate::config::Document;

const HEADING: &str = "\
# Mutants that no test could or should notice, each with its reason.
# `mutate ignore ID --reason TEXT` adds one, and `mutate ignore --prune` drops the stale ones.
";

pub(crate) struct Editor {
    path: Utf8PathBuf,
    /// The comments that open the file, and belong to no entry.
    heading: String,
    entries: Vec<Table>,
    trailing: String,
    crlf: bool,
    /// On the folder, because saving replaces the file.
    _lock: File,
}

impl Editor {
    /// Waits for any other editor. `path` is from `root`, and need not exist.
    pub(crate) fn open(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Blocked> {
        let full = root.join(path);
        let failed = |error| Blocked::io(format_args!("open {path}"), error);
        let lock = File::open(full.with_file_name("")).map_err(failed)?;
        lock.lock().map_err(failed)?;
        let bytes = match fs::read(&full) {
            Err(error) if error.kind() == ErrorKind::NotFound => HEADING.into(),
            bytes => bytes.map_err(failed)?,
        };
        let document = Document::new(path.to_owned(), bytes)?;
        document.parse::<Written>()?;
        let text = document.text.replace("\r\n", "\n");
        let parsed = toml_edit::Document::parse(&*text)
            .map_err(|error| Blocked::io(format_args!("edit {path}"), error))?;
        let inline = parsed.get("ignore").and_then(Item::as_array).map(|list| {
            let ends = list.iter().filter_map(|entry| Some(entry.span()?.end));
            let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |rest| at + rest);
            Vec::from_iter(
                [list.span().unwrap_or_default().start].into_iter().chain(ends.map(line_end)),
            )
        });
        let mut toml = parsed.into_mut();

        let entries = toml.remove("ignore").and_then(|item| item.into_array_of_tables().ok());
        let mut entries: Vec<_> = entries.into_iter().flatten().collect();
        let mut trailing = text_of(Some(toml.trailing()));
        let heading = match (inline, entries.first_mut()) {
            // A list in brackets becomes tables, each under the comments up to the end of its line.
            (Some(cuts), _) => {
                for (entry, cut) in entries.iter_mut().zip(cuts.windows(2)) {
                    entry.iter_mut().for_each(|(mut key, _)| key.fmt());
                    entry.fmt();
                    entry.decor_mut().set_prefix(comments(&text, cut[0]..cut[1]));
                }
                trailing = comments(&text, cuts[cuts.len() - 1]..text.len());
                comments(&text, 0..cuts[0])
            }
            (None, Some(first)) => take_heading(first),
            (None, None) => std::mem::take(&mut trailing),
        };
        let crlf = document.text.contains("\r\n");
        Ok(Self { path: full, heading, entries, trailing, crlf, _lock: lock })
    }

    /// Adds an entry, or rewords the one with its id.
    pub(crate) fn set(&mut self, entry: &Ignore) {
        let has_id = |table: &Table| id_of(table) == entry.id.0;
        if !self.entries.iter().any(has_id) {
            self.entries.push(Table::from_iter([("id", value(&entry.id.0))]));
        }
        let keys = [("path", &entry.path), ("change", &entry.change)];
        let keys = keys.into_iter().filter_map(|(key, text)| Some((key, text.as_ref()?)));
        for (key, text) in keys.chain([("reason", &entry.reason)]) {
            for table in self.entries.iter_mut().filter(|table| has_id(table)) {
                let mut new = toml_edit::Value::from(text);
                if let Some(old) = table.get(key).and_then(Item::as_value) {
                    *new.decor_mut() = old.decor().clone();
                }
                table[key] = value(new);
            }
        }
    }

    /// Its comments stay, since they may be about its neighbours too.
    pub(crate) fn remove(&mut self, entry: &Ignore) {
        while let Some(at) = self.entries.iter().position(|table| id_of(table) == entry.id.0) {
            let text = tables(vec![self.entries.remove(at)]);
            let kept = comments(&text, 0..text.len());
            match self.entries.get_mut(at) {
                _ if kept.is_empty() => {}
                Some(next) => {
                    let own = text_of(next.decor().prefix());
                    next.decor_mut().set_prefix(kept + &own);
                }
                None => self.trailing.insert_str(0, &format!("\n{kept}")),
            }
        }
    }

    pub(crate) fn save(mut self) -> Result<(), Blocked> {
        self.entries.sort_by_key(id_of);
        for entry in &mut self.entries {
            let comments = text_of(entry.decor().prefix());
            entry.decor_mut().set_prefix(format!("\n{}", comments.trim_start()));
            entry.set_position(None);
        }
        let toml = tables(self.entries);
        let text = format!("{}\n{toml}{}", self.heading.trim_end(), self.trailing);
        let line_end = if self.crlf { "\r\n" } else { "\n" };
        mutate_sandbox::write_atomically(
            &self.path,
            text.trim_start().replace('\n', line_end).as_bytes(),
        )
    }
}

fn tables(entries: Vec<Table>) -> String {
    let mut toml = DocumentMut::new();
    toml["ignore"] = Item::ArrayOfTables(ArrayOfTables::from_iter(entries));
    toml.to_string()
}

/// Those that start in `range`, a line each.
fn comments(toml: &str, range: Range<usize>) -> String {
    let tokens = toml_parser::Source::new(toml).lex().filter(|it| it.kind() == TokenKind::Comment);
    let spans = tokens.map(|token| token.span()).filter(|span| range.contains(&span.start()));
    spans.map(|span| format!("{}\n", &toml[span.start()..span.end()])).collect()
}

/// Splits off the comments that a blank line parts from the first entry.
fn take_heading(first: &mut Table) -> String {
    let comments = text_of(first.decor().prefix());
    let (heading, own) = comments.rsplit_once("\n\n").unwrap_or(("", &comments));
    first.decor_mut().set_prefix(own);
    heading.to_owned()
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

fn id_of(entry: &Table) -> String {
    entry.get("id").and_then(Item::as_str).unwrap_or_default().to_ascii_lowercase()
}
