//! The files that a change brings into scope, beyond those whose lines it adds.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Lines, Notice, Role, some_of};

use crate::change::Change;

pub(crate) type Scope = BTreeMap<Utf8PathBuf, Lines>;

/// A source file that only lost lines is there with none, and one that the change makes source
/// with all.
pub(crate) fn of(change: &Change) -> Scope {
    let mut scope = change.diff.files.clone();
    let Some(before) = change.diff.before() else { return scope };
    for path in before.touched() {
        let edited = change.diff.reduced.contains(path);
        if let Some(was) = before.path_of(path).filter(|_| change.role(path) == Role::Source) {
            if change.source_before(path).is_none() || !change.policy.admits(was) {
                scope.extend(change.policy.admits(path).then(|| (path.to_owned(), Lines::All)));
            } else if edited {
                scope.insert(path.to_owned(), Lines::NONE);
            }
        }
        for language in change.languages.all() {
            let included = language.mutator().brought_in(&before, change.tree(), path);
            scope.extend(included.into_iter().map(|path| (path, Lines::All)));
        }
    }
    scope
}

/// Whether the policy has the file mutated. A move under `exclude` does not take it out.
pub(crate) fn admits(change: &Change, path: &Utf8Path) -> bool {
    let policy = &change.policy;
    let was = || change.diff.before()?.path_of(path).filter(|_| !policy.accepted);
    policy.admits(path) || was().is_some_and(|was| policy.admits(was))
}

/// Names the files that were source, and that the change would have passed over.
pub(super) fn hidden<'a>(
    change: &Change,
    paths: impl Iterator<Item = &'a Utf8PathBuf>,
) -> Option<Notice> {
    let hidden = paths.filter_map(|path| {
        let (_, role) = change.languages.claim(change.tree(), path)?;
        let why = match &role {
            Role::Skipped(why) | Role::Unjudged(why) if change.hides(path, &role) => why,
            Role::Source if !change.policy.admits(path) => {
                change.source_before(path).filter(|was| change.policy.admits(was))?;
                "moved under `exclude`"
            }
            _ => return None,
        };
        Some(format!("{path} ({why})"))
    });
    let hidden: Vec<_> = hidden.collect();
    let what = || format!("This change takes source out of the gate: {}.", some_of(&hidden));
    (!hidden.is_empty()).then(|| change.policy.notice(&what()))
}

/// An adapter says what is mutated, so a change may not edit one and be judged by it.
pub(crate) fn require_unchanged_adapters(change: &Change, scope: &Scope) -> Result<(), Blocked> {
    let Some(before) = change.diff.before().filter(|_| !change.policy.accepted) else {
        return Ok(());
    };
    for path in scope.keys() {
        let Some((language, Role::Source)) = change.claim(path) else { continue };
        let mut named = language.scripts().into_iter().flatten();
        if let Some(script) = named.find(|script| before.replaced().any(|path| path == script)) {
            return Err(Blocked::GateChanged(format!(
                "this change edits {script}, the adapter that says what is mutated in {path}."
            )));
        }
    }
    Ok(())
}
