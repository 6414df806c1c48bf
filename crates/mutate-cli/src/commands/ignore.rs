//! `mutate ignore`: adds an entry to the ignore list, or drops its stale ones.

use std::process::ExitCode;

use mutate_core::report::{Entry, Ignore, Report, ScopeKind};
use mutate_core::{Blocked, RESTORE};

use super::show::unjudged;
use crate::args::IgnoreArgs;
use crate::console;
use crate::ignores::{self, Editor, IgnoreList};
use crate::notes::Notes;
use crate::submission::Submission;

pub(super) fn ignore(args: &IgnoreArgs) -> Result<ExitCode, Blocked> {
    let submission = Submission::open_any()?;
    // Without a cache there are no saved runs, and all else still works.
    let notes = Notes::of(submission.root()).ok();
    let mut said = Vec::new();
    if let Some((prefix, reason)) = args.id.as_ref().zip(args.reason.as_ref()) {
        said.push(add(&submission, notes.as_ref(), prefix, reason.trim())?);
    }
    if args.prune {
        said.push(prune(&submission, notes.as_ref())?);
    }
    super::done(&said.join("\n"))
}

fn add(
    submission: &Submission,
    notes: Option<&Notes>,
    prefix: &str,
    reason: &str,
) -> Result<String, Blocked> {
    if ignores::is_placeholder(reason) {
        return Err(Blocked::Usage(format!(
            "{reason:?} is no real reason, so nothing was ignored. Say in --reason why no test could or should notice this change."
        )));
    }
    let saved = notes.map(|notes| notes.recall(prefix)).transpose()?.flatten();
    let mutant = current(submission, saved, prefix)?;
    if mutant.status.is_detected() {
        console::remark("mutate: this mutant was killed when last judged, so its entry is stale");
    }
    let (id, change) = (mutant.id.clone(), mutate_report::change(&mutant));
    let list = ignores::place(submission)?;
    let said = format!("Ignored {id} in {list}: {}:{}: {change}", mutant.path, mutant.line);
    let (path, change) = (Some(mutant.path), Some(change));
    let mut editor = Editor::open(submission.root(), &list)?;
    editor.set(&Ignore { id, reason: reason.to_owned(), path, change, why: None });
    editor.save().map(|()| said)
}

/// The mutant, if it still exists. A saved run knows its file, which spares a search of them all.
fn current(submission: &Submission, saved: Option<Report>, prefix: &str) -> Result<Entry, Blocked> {
    let Some(mut saved) = saved else {
        return Ok(unjudged(submission, submission.tree().files(), prefix)?.mutants.remove(0));
    };
    let mutant = saved.mutants.remove(0);
    // A staged mutant need not be in the working tree, nor a restore one in the default change.
    if saved.scope.kind != ScopeKind::Staged && mutant.operator != RESTORE {
        unjudged(submission, &[mutant.path.as_str().into()], &mutant.id.0)?;
    }
    Ok(mutant)
}

fn prune(submission: &Submission, notes: Option<&Notes>) -> Result<String, Blocked> {
    let path = ignores::place(submission)?;
    let mut editor = Editor::open(submission.root(), &path)?;
    let list = IgnoreList::load(submission)?;
    let mut judged = super::blank_report();
    let runs = notes.iter().flat_map(|notes| notes.runs(|id| list.entries.contains_key(id)));
    judged.mutants = runs.flat_map(|run| run.mutants).collect();
    let restores = judged.mutants.iter().filter(|mutant| mutant.operator == RESTORE);
    judged.stale_ignores = list.gone(submission, restores.map(|mutant| &mutant.id), true);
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
