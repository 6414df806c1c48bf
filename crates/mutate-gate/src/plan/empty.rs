//! Says why a change has nothing to mutate.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{ScopeKind, Skipped};
use mutate_core::{Lines, Notice, Request, Role, Skip, Source, some_of};

use super::skipped::BLANK;
use super::within;
use crate::change::Change;

const REMOVED: &str = "removed lines";

pub(crate) fn why_empty(change: &Change, paths: &[Utf8PathBuf], skipped: &[Skipped]) -> Notice {
    let in_scope = |path: &&Utf8PathBuf| within(paths, path);
    let claimed = skipped.iter().filter(|it| change.role(it.path.as_str().into()) != Role::Foreign);
    let mut reasons: BTreeSet<_> = claimed.map(|skip| skip.why.as_str()).collect();
    for path in change.diff.reduced.iter().filter(in_scope) {
        match change.role(path) {
            Role::Foreign => false,
            Role::Test => reasons.insert(Skip::TEST_CODE),
            Role::Source if lost_only_tests(change, path) => reasons.insert(Skip::TEST_CODE),
            Role::Source | Role::Skipped(_) | Role::Unjudged(_) => reasons.insert(REMOVED),
        };
    }
    if reasons.len() > 1 {
        reasons.remove(BLANK);
    }
    let touched = change.diff.files.keys().chain(&change.diff.reduced).filter(in_scope);
    let foreign: Vec<_> = touched.filter(|path| change.role(path) == Role::Foreign).collect();

    let whole = change.diff.scope.kind == ScopeKind::All;
    let mut why = match Vec::from_iter(reasons).as_slice() {
        [] if whole || !foreign.is_empty() => "no source file is in scope".to_owned(),
        [] if paths.is_empty() => "no line changed".to_owned(),
        [] => format!("no line changed in {}", some_of(paths)),
        [Skip::TEST_CODE] if !whole => "only tests changed".to_owned(),
        [Skip::COMMENT] if !whole => "only comments changed".to_owned(),
        [Skip::COMMENT, Skip::TEST_CODE] if !whole => "only tests changed, and comments".to_owned(),
        reasons => format!("the lines in scope gave no mutant ({})", reasons.join(", ")),
    };
    if !foreign.is_empty() {
        why += &format!(". No language or adapter claims {}", some_of(foreign));
    }
    Notice::new("nothing_to_mutate", format!("Nothing to mutate: {why}."))
}

/// Whether the lines that a source file lost were all its own inline tests.
fn lost_only_tests(change: &Change, path: &Utf8Path) -> bool {
    let product = |bytes: Option<Vec<u8>>| {
        let (language, _) = change.claim(path)?;
        let request = [Request::new(Source::new(path, bytes?), Lines::NONE)];
        let skipped = language.mutator().mutate(change.tree(), &request).ok()?.pop()?.skipped;
        let tests = skipped.into_iter().filter(|skip| skip.why == Skip::TEST_CODE);
        let tests: BTreeSet<_> = tests.flat_map(|skip| skip.lines).collect();
        let rest = request[0].source.lines().filter(|(line, _)| !tests.contains(line));
        let text = rest.flat_map(|(_, text)| text.trim_ascii()).copied();
        Some((tests.len(), text.collect::<Vec<_>>()))
    };
    let before = product(change.read_before(path).ok().flatten());
    let after = product(Some(change.tree().read(path).unwrap_or_default()));
    before.zip(after).is_some_and(|(before, after)| before.0 > after.0 && before.1 == after.1)
}
