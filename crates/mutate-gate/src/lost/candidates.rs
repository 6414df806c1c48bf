//! The mutants whose kills could be lost: those that both sides have, and that the tests at risk
//! reached at the base.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Report};
use mutate_core::{
    Engine, Lines, MutantId, RESTORE, Request, Role, Source, Status, Subject, Tree, identify, words,
};
use mutate_scope::Before;

use crate::change::Change;
use crate::compare::Risks;
use crate::judging::Work;
use crate::languages::{Language, Tester};
use crate::plan::{self, Plan};

/// The bounds that the docs state: how many mutants are looked at for their reach, how many of
/// those are judged, and how many of those may need a build of their own.
pub(super) const MOST_SURVEYED: usize = 20_000;
pub(super) const MOST_JUDGED: usize = 1_000;
pub(super) const MOST_BUILT: usize = 10;

const FILES_AT_ONCE: usize = 64;

/// The source files that the tests at risk may run, the nearest first.
pub(super) fn sources<'c>(
    change: &'c Change,
    risks: &Risks,
    paths: &[Utf8PathBuf],
) -> Vec<&'c Utf8Path> {
    let files = change.tree().files();
    let homes: BTreeSet<_> = risks.files().flat_map(|it| homes(files, it)).collect();
    let is_wanted = |path: &&Utf8PathBuf| {
        let Some((language, Role::Source)) = change.claim(path) else { return false };
        let marker = match language.tester(&change.config) {
            Tester::Cargo => "rs",
            Tester::Ruby(settings) if settings.test_command.is_none() => "rb",
            _ => return false,
        };
        homes.iter().any(|(kind, home)| *kind == marker && path.starts_with(home))
            && change.source_before(path) == Some(path)
    };
    let mut sources: Vec<_> =
        files.iter().filter(|it| plan::within(paths, it)).filter(is_wanted).collect();
    sources.sort_by_cached_key(|path| {
        let stem = path.file_stem().unwrap_or_default();
        let closeness = |test: &Utf8PathBuf| {
            let shared = test.iter().zip(path.iter()).take_while(|(a, b)| a == b).count();
            (test.file_stem().is_some_and(|it| it.contains(stem)), shared)
        };
        Reverse(risks.files().map(closeness).max())
    });
    sources.into_iter().map(Utf8PathBuf::as_path).collect()
}

/// For each language that a file may matter to, the folder of its outermost project.
fn homes<'f>(files: &[Utf8PathBuf], file: &'f Utf8Path) -> Vec<(&'static str, &'f Utf8Path)> {
    let home = |marker: &str| {
        let is_marked = |it: &&Utf8Path| files.contains(&it.join(marker));
        file.ancestors().filter(is_marked).last().unwrap_or("".into())
    };
    let kinds = [("rs", "Cargo.toml", ["rb", "rspec"]), ("rb", "Gemfile", ["rs", "Cargo.toml"])];
    let may_matter = |others: &[&str]| !others.iter().any(|it| file.as_str().ends_with(it));
    kinds
        .iter()
        .filter(|it| may_matter(&it.2))
        .map(|(kind, marker, _)| (*kind, home(marker)))
        .collect()
}

/// Their mutants in the change's tree, but for those in `planned`. Says too whether all were read.
pub(super) fn at_head<'c>(
    change: &'c Change,
    sources: &[&Utf8Path],
    planned: &Report,
) -> (Plan<'c>, bool) {
    let planned: BTreeSet<_> = planned.mutants.iter().map(|it| &it.id).collect();
    let mut plan = Plan::default();
    for batch in sources.chunks(FILES_AT_ONCE) {
        if plan.ids().count() >= MOST_SURVEYED {
            return (plan, false);
        }
        for mut file in Plan::whole(change, batch.iter().copied()).files {
            plan::drop_spares(&mut file);
            let is_changed = |line| {
                change
                    .diff
                    .files
                    .get(file.subject.source.path.as_path())
                    .is_some_and(|it| it.contains(line))
            };
            let mut mutants = std::mem::take(&mut file.subject.mutants);
            mutants.retain(|it| {
                it.operator != RESTORE && !planned.contains(&it.id) && !is_changed(it.position.line)
            });
            file.subject.mutants = mutants;
            plan.files.push(file);
        }
    }
    (plan, true)
}

/// The same mutants in the base's tree, where it has them.
pub(super) fn at_base<'c>(change: &Change, before: Before<'_>, head: &[Work<'c>]) -> Vec<Work<'c>> {
    let earlier = |(language, subject): &Work<'c>| -> Option<(&'c Language, Subject)> {
        let path = &subject.source.path;
        let bytes = before.read(path)?;
        if bytes == subject.source.bytes() {
            return Some((*language, subject.clone()));
        }
        let request = [Request::new(Source::new(path, bytes), Lines::All)];
        let parser = &change.languages_before.claim(&before, path)?.0.mutator;
        let answer = parser.mutate(&before, &request).ok()?.pop()?;
        let [Request { source, .. }] = request;
        let kept: BTreeSet<_> = subject.mutants.iter().map(|it| &it.id).collect();
        let mut mutants = identify(&source, answer.proposals);
        mutants.retain(|it| kept.contains(&it.id));
        Some((
            *language,
            Subject { source, mutants, harmless: answer.harmless, poison: answer.poison },
        ))
    };
    head.iter().filter_map(earlier).filter(|it| !it.1.mutants.is_empty()).collect()
}

/// The mutants that the tests of a survey may notice: first those that they reach, and then those
/// whose reach cannot be seen, if the tests or the code that they reach name them.
pub(super) fn reached<'r>(survey: &'r Report, before: Before<'_>) -> Vec<&'r Entry> {
    let open = || survey.mutants.iter().filter(|it| it.status == Status::Pending);
    let (seen, unseen): (Vec<_>, Vec<_>) = open().partition(|it| !it.covered_by.is_empty());
    let functions: BTreeSet<_> = seen.iter().map(|it| (&it.path, &it.function)).collect();
    let mut spans = BTreeMap::<_, (u32, u32)>::new();
    for mutant in survey.mutants.iter().filter(|it| functions.contains(&(&it.path, &it.function))) {
        let span = spans.entry((&mutant.path, &mutant.function)).or_insert((mutant.line, 0));
        span.1 = mutant.line + mutant.original.lines().count() as u32;
    }
    let mut texts = BTreeMap::new();
    let mut lines_of = |path: &String, (first, last): (u32, u32)| {
        let read = || {
            String::from_utf8_lossy(&before.read(path.as_str().into()).unwrap_or_default())
                .into_owned()
        };
        let text: &String = texts.entry(path.clone()).or_insert_with(read);
        let lines = text.lines().take(last as usize).skip(first as usize - 1);
        Vec::from_iter(lines.flat_map(words).map(str::to_owned))
    };
    let test_files: BTreeSet<_> = survey.tests.values().filter_map(|it| it.file.as_ref()).collect();
    let own = survey
        .tests
        .values()
        .filter_map(|it| it.file.as_ref().zip(it.line))
        .map(|(file, line)| (file, (line, line + TEST_LINES)));
    let tops =
        test_files.into_iter().filter(|it| it.ends_with(".rb")).map(|file| (file, (1, TEST_LINES)));
    let code = spans.into_iter().map(|((path, _), span)| (path, span));
    let named: HashSet<_> =
        code.chain(own).chain(tops).flat_map(|(path, span)| lines_of(path, span)).collect();

    let is_named = |mutant: &&Entry| {
        let line = lines_of(&mutant.path, (mutant.line, mutant.line));
        let constant = line.first().filter(|it| it.len() > 1 && !it.contains(char::is_lowercase));
        let item = mutant.function.as_deref().and_then(|it| words(it).last());
        functions.contains(&(&mutant.path, &mutant.function))
            || constant.map(String::as_str).or(item).is_some_and(|name| named.contains(name))
    };
    let unseen: Vec<_> = unseen.into_iter().filter(is_named).collect();
    [seen, unseen].concat()
}

/// How much of a test is read for the names in it.
const TEST_LINES: u32 = 40;

/// As many as the bounds allow, in the order given.
pub(super) fn bounded<'r>(mutants: &[&'r Entry]) -> BTreeSet<&'r MutantId> {
    let (switched, built): (Vec<&Entry>, Vec<&Entry>) =
        mutants.iter().partition(|it| it.evidence.engine == Some(Engine::Fast));
    let kept = switched.into_iter().take(MOST_JUDGED).chain(built.into_iter().take(MOST_BUILT));
    kept.map(|it| &it.id).collect()
}
