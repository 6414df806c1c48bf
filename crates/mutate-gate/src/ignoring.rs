//! `mutate ignore`: adds an entry to the ignore list, or drops its stale ones.

use camino::Utf8Path;
use mutate_core::report::{Entry, Ignore, Report, ScopeKind};
use mutate_core::{Blocked, MutantId, RESTORE, REVERT};

use crate::change::Change;
use crate::ignores::{self, Editor, IgnoreList};
use crate::notes::Notes;
use crate::recall::{blank_report, unjudged};
use crate::request::Events;

/// The note of the entries that were added at a terminal.
const BY_PEOPLE: &str = "ignored-by-people.json";

/// Whether a person added this mutant's entry in this checkout.
pub fn is_a_persons(notes: &Notes, mutant: &MutantId) -> bool {
    notes.load::<Vec<MutantId>>(BY_PEOPLE).is_some_and(|ids| ids.contains(mutant))
}

/// Adds an entry, and says so.
pub fn ignore(
    here: &Utf8Path,
    prefix: &str,
    reason: &str,
    is_a_person: bool,
    events: &dyn Events,
) -> Result<String, Blocked> {
    let change = &Change::open_any(here)?;
    // Without a cache there are no saved runs, and all else still works.
    let notes = Notes::of(change.root()).ok();
    if ignores::is_placeholder(reason) {
        return Err(Blocked::Usage(format!(
            "{reason:?} is no real reason, so nothing was ignored. Say in --reason why no test could or should notice this change."
        )));
    }
    let saved = notes.as_ref().map(|notes| notes.recall(prefix)).transpose()?.flatten();
    let mutant = current(change, saved, prefix)?;
    if mutant.status.is_detected() {
        events.say("this mutant was killed when last judged, so its entry is stale");
    }
    let (id, edit) = (mutant.id.clone(), mutate_report::change(&mutant));
    if let Some(notes) = notes.filter(|_| is_a_person) {
        let earlier = notes.load::<Vec<MutantId>>(BY_PEOPLE).unwrap_or_default();
        notes.save(BY_PEOPLE, &[earlier, vec![id.clone()]].concat())?;
    }
    let list = ignores::place(change)?;
    let said = format!("Ignored {id} in {list}: {}:{}: {edit}", mutant.path, mutant.line);
    let mut editor = Editor::open(change.root(), &list)?;
    editor.set(&Ignore {
        id,
        reason: reason.to_owned(),
        path: Some(mutant.path),
        change: Some(edit),
        why: None,
    });
    editor.save().map(|()| said)
}

/// The mutant, if it still exists. A saved run knows its file, which saves a search of them all.
fn current(change: &Change, saved: Option<Report>, prefix: &str) -> Result<Entry, Blocked> {
    let Some(mut saved) = saved else {
        return Ok(unjudged(change, change.tree().files(), prefix)?.mutants.remove(0));
    };
    let mutant = saved.mutants.remove(0);
    // A staged mutant need not be in the working tree, nor one that undoes an edit in the default change.
    if saved.scope.kind != ScopeKind::Staged && !undoes(&mutant) {
        unjudged(change, &[mutant.path.as_str().into()], &mutant.id.0)?;
    }
    Ok(mutant)
}

/// Drops the stale entries, and says which.
pub fn prune(here: &Utf8Path) -> Result<String, Blocked> {
    let change = &Change::open_any(here)?;
    let notes = Notes::of(change.root()).ok();
    let path = ignores::place(change)?;
    let mut editor = Editor::open(change.root(), &path)?;
    let list = IgnoreList::load(change)?;
    let mut judged = blank_report();
    let runs = notes.iter().flat_map(|notes| notes.runs(|id| list.entries.contains_key(id)));
    judged.mutants = runs.flat_map(|run| run.mutants).collect();
    let restores = judged.mutants.iter().filter(|mutant| undoes(mutant));
    judged.stale_ignores = list.gone(change, restores.map(|mutant| &mutant.id), true);
    list.apply(&mut judged);
    judged.stale_ignores.dedup_by(|a, b| a.id == b.id);
    if judged.stale_ignores.is_empty() {
        return Ok(format!("No entry of {path} is stale."));
    }
    let mut said = String::new();
    for entry in &judged.stale_ignores {
        editor.remove(entry);
        let why = entry.why.as_deref().unwrap_or_default();
        said += &format!("Dropped {} from {path}: {why}\n", entry.id);
    }
    editor.save().map(|()| said)
}

/// Whether it is made from the base as well as from the file.
fn undoes(mutant: &Entry) -> bool {
    [RESTORE, REVERT].contains(&mutant.operator.as_str())
}
