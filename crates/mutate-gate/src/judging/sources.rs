//! Finds the source files that go with some tests, and reads source files as the base had them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Edit, Lines, Mutant, MutantId, Request, Role, Source, Subject, Tree, identify};

use super::projects::Work;
use crate::change::Change;
use crate::languages::{Language, Tester};

/// The change's source files in the projects that these files belong to, the nearest first.
pub(crate) fn near<'c>(change: &'c Change, files: &BTreeSet<&Utf8Path>) -> Vec<&'c Utf8Path> {
    let mut homes = BTreeMap::new();
    let is_near = |path: &&Utf8PathBuf| {
        let Some((language, Role::Source)) = change.claim(path) else { return false };
        let homes = homes.entry(language.name()).or_insert_with(|| {
            BTreeSet::from_iter(files.iter().filter_map(|file| home(change, language, file)))
        });
        homes.iter().any(|home| path.starts_with(home))
            && files.iter().any(|file| language.mutator().may_test(change.tree(), file, path))
    };
    let mut sources = Vec::from_iter(change.tree().files().iter().filter(is_near));
    sources.sort_by_cached_key(|path| {
        let stem = path.file_stem().unwrap_or_default();
        let closeness = |test: &&Utf8Path| {
            let shared = test.iter().zip(path.iter()).take_while(|(a, b)| a == b).count();
            (shared, test.file_stem().is_some_and(|it| it.contains(stem)))
        };
        Reverse(files.iter().map(closeness).max())
    });
    sources.into_iter().map(Utf8PathBuf::as_path).collect()
}

/// The folder of the outermost project of a language around a file, unless the file is another
/// language's.
pub(crate) fn home<'f>(
    change: &Change,
    language: &dyn Language,
    file: &'f Utf8Path,
) -> Option<&'f Utf8Path> {
    let tester = language.tester(&change.config);
    let before = || change.languages_before.claim(&change.diff.before()?, file);
    let owner = change.claim(file).or_else(before).map(|it| it.0.tester(&change.config));
    let mut testers = change.languages.all().map(|it| it.tester(&change.config));
    let is_manifest = |it: &Tester| it.manifest == file.file_name();
    if owner.or_else(|| testers.find(is_manifest)).is_some_and(|owner| owner != tester) {
        return None;
    }
    let files = change.tree().files();
    let is_top =
        |it: &&Utf8Path| tester.manifest.is_some_and(|name| files.contains(&it.join(name)));
    Some(file.ancestors().filter(is_top).last().unwrap_or("".into()))
}

/// A source file of the base, with all its mutants. None if it has no such file, or cannot parse it.
pub(crate) fn at_base<'c>(change: &'c Change, path: &Utf8Path) -> Option<Work<'c>> {
    let before = change.diff.before()?;
    let (language, Role::Source) = change.languages_before.claim(&before, path)? else {
        return None;
    };
    let request = [Request::new(Source::new(path, before.read(path)?), Lines::All)];
    let answer = language.mutator().mutate(&before, &request).ok()?.pop()?;
    let [Request { source, .. }] = request;
    let mutants = identify(&source, answer.proposals);
    Some((language, Subject { source, mutants, harmless: answer.harmless, poison: answer.poison }))
}

/// The file as it is, with no switch. Its mutants are there only to have its project's tests run,
/// so one that has none gets an empty one.
pub(crate) fn unwoven<'c>((language, subject): Work<'c>) -> Work<'c> {
    let Subject { source, mut mutants, .. } = subject;
    mutants.iter_mut().for_each(|mutant| mutant.switch = None);
    mutants.extend(mutants.is_empty().then(|| Mutant {
        id: MutantId(source.path.to_string()),
        number: 0,
        position: source.position(0),
        edit: Edit::new(0..0, ""),
        operator: String::new(),
        function: None,
        switch: None,
    }));
    (language, Subject { mutants, ..Subject::bare(source) })
}
