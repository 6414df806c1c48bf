//! The lines that a snapshot adds to a commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use git2::{DiffOptions, Oid, Patch};
use mutate_core::{Blocked, Lines, Notice, some_of};

use crate::entry::{Entry, Kind};
use crate::git::{absent, unreadable};
use crate::past::{Content, Past, text};
use crate::renames;
use crate::snapshot::Snapshot;
use crate::text::lines;

#[derive(Default)]
pub(crate) struct Difference {
    pub(crate) files: BTreeMap<Utf8PathBuf, Lines>,
    pub(crate) reduced: BTreeSet<Utf8PathBuf>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) past: Past,
}

impl Difference {
    /// Records a file that differs, and gained the `added` lines.
    pub(crate) fn record(&mut self, path: &Utf8Path, added: BTreeSet<u32>) {
        if added.is_empty() {
            self.reduced.insert(path.to_owned());
        } else {
            self.files.insert(path.to_owned(), Lines::Only(added));
        }
    }

    pub(crate) fn leave_out(&mut self, paths: &[impl std::fmt::Display]) {
        self.notices.extend((!paths.is_empty()).then(|| {
            let names = some_of(paths);
            let message = format!(
                "Not mutated, since they are submodules, ignored by git or outside the sparse checkout: {names}."
            );
            Notice::new("files_left_out", message)
        }));
    }

    pub(crate) fn explain_if_empty(&mut self, why: &str) {
        if self.files.is_empty() && self.reduced.is_empty() {
            self.notices.push(Notice::new("empty_scope", why));
        }
    }
}

/// With no `base`, every line is new.
pub(crate) fn compare(base: Option<Oid>, tree: &Snapshot) -> Result<Difference, Blocked> {
    let past = tree.git.as_ref().zip(base);
    let mut before = past.map(|(git, base)| git.files_at(base)).transpose()?.unwrap_or_default();
    let (mut added, mut edited, mut elsewhere) = (Vec::new(), Vec::new(), Vec::new());
    for entry in &tree.entries {
        let Some(kind) = tree.kind(entry) else { continue };
        match (kind, before.remove(entry.path.as_str())) {
            (_, Some(old)) if tree.id(entry) == Some(old) => {}
            (Kind::File, Some(old)) => edited.push((entry, entry.path.to_string(), old)),
            (Kind::File, None) => added.push(entry),
            (Kind::Elsewhere, _) => elsewhere.push(&entry.path),
            (Kind::Link, _) => {}
        }
    }

    let mut difference = Difference::default();
    difference.leave_out(&elsewhere);
    if let Some((git, base)) = past {
        edited.extend(renames::take(git, tree, &mut before, &mut added));
        difference.past = past_of(&added, &edited, &before);
        for (entry, _, old) in edited.into_iter().filter(|(it, _, old)| tree.id(it) != Some(*old)) {
            match text(tree, entry) {
                Some(new) => {
                    let old = git.blob(old).map_err(|error| absent(error, base))?;
                    let changed = added_lines(&old, &new).map_err(unreadable)?;
                    changed.into_iter().for_each(|lines| difference.record(&entry.path, lines));
                }
                None => added.push(entry),
            }
        }
    } else {
        difference.past = past_of(&added, &[], &before);
    }
    difference.files.extend(added.iter().map(|entry| (entry.path.clone(), Lines::All)));
    difference.reduced.extend(HashMap::into_keys(before).map(Utf8PathBuf::from));
    Ok(difference)
}

fn past_of(
    added: &[&Entry],
    edited: &[(&Entry, String, Oid)],
    removed: &HashMap<String, Oid>,
) -> Past {
    let mut past = Past::default();
    let was = |path: &String, id: &Oid| Some((path.into(), Content::Blob(*id)));
    added.iter().for_each(|entry| past.record(Some(&entry.path), None));
    edited.iter().for_each(|(entry, path, id)| past.record(Some(&entry.path), was(path, id)));
    removed.iter().for_each(|(path, id)| past.record(None, was(path, id)));
    past
}

/// None when only line ends or a byte order mark set the two apart.
fn added_lines(old: &[u8], new: &[u8]) -> Result<Option<BTreeSet<u32>>, git2::Error> {
    let plain = |bytes| lines(bytes).flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat();
    let (old, new) = (plain(old), plain(new));
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(&old, None, &new, None, Some(&mut options))?;
    let mut added = BTreeSet::new();
    for index in 0..patch.num_hunks() {
        let (hunk, _) = patch.hunk(index)?;
        added.extend(hunk.new_start()..hunk.new_start() + hunk.new_lines());
    }
    Ok((patch.num_hunks() > 0).then_some(added))
}
