//! The files that a change brings into scope, beyond those whose lines it adds.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Lines, Notice, Role, normalise, some_of};

use crate::submission::Submission;

pub(crate) type Scope = BTreeMap<Utf8PathBuf, Lines>;

/// A source file that only lost lines is there with none, and one that the change makes source
/// with all.
pub(crate) fn of(submission: &Submission) -> Scope {
    let mut scope = submission.change.files.clone();
    let Some(before) = submission.change.before() else { return scope };
    for path in before.touched() {
        let edited = submission.change.reduced.contains(path);
        if let Some(was) = before.path_of(path).filter(|_| submission.role(path) == Role::Source) {
            if submission.source_before(path).is_none() || !submission.policy.admits(was) {
                scope.extend(submission.policy.admits(path).then(|| (path.to_owned(), Lines::All)));
            } else if edited {
                scope.insert(path.to_owned(), Lines::NONE);
            }
        }
        for language in submission.languages.all() {
            let woken = language.mutator.brought_in(&before, submission.tree(), path);
            scope.extend(woken.into_iter().map(|path| (path, Lines::All)));
        }
    }
    scope
}

/// Whether the policy has the file mutated. A move under `exclude` does not take it out.
pub(super) fn admits(submission: &Submission, path: &Utf8Path) -> bool {
    let policy = &submission.policy;
    let was = || submission.change.before()?.path_of(path).filter(|_| !policy.accepted);
    policy.admits(path) || was().is_some_and(|was| policy.admits(was))
}

/// Names the files that were source, and that the change would have passed over.
pub(super) fn hidden<'a>(
    submission: &Submission,
    paths: impl Iterator<Item = &'a Utf8PathBuf>,
) -> Option<Notice> {
    let hidden = paths.filter_map(|path| {
        let (_, role) = submission.languages.claim(submission.tree(), path)?;
        let why = match &role {
            Role::Skipped(why) | Role::Unjudged(why) if submission.hides(path, &role) => why,
            Role::Source if !submission.policy.admits(path) => {
                submission.source_before(path).filter(|was| submission.policy.admits(was))?;
                "moved under `exclude`"
            }
            _ => return None,
        };
        Some(format!("{path} ({why})"))
    });
    let hidden: Vec<_> = hidden.collect();
    let what = || format!("This change takes source out of the gate: {}.", some_of(&hidden));
    (!hidden.is_empty()).then(|| submission.policy.notice(&what()))
}

/// An adapter says what is mutated, so a change may not edit one and be judged by it.
pub(crate) fn require_unchanged_adapters(
    submission: &Submission,
    scope: &Scope,
) -> Result<(), Blocked> {
    let Some(before) = submission.change.before().filter(|_| !submission.policy.accepted) else {
        return Ok(());
    };
    for path in scope.keys() {
        let Some((language, Role::Source)) = submission.claim(path) else { continue };
        let Some(adapter) = &language.adapter else { continue };
        let mut named = adapter.command.iter().map(|word| normalise(&adapter.folder.join(word)));
        if let Some(script) = named.find(|script| before.replaced().any(|path| path == script)) {
            return Err(Blocked::GateChanged(format!(
                "this change edits {script}, the adapter that says what is mutated in {path}."
            )));
        }
    }
    Ok(())
}
