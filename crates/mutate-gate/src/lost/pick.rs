//! Chooses the mutants to compare, from what the base's tests reach.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use mutate_core::{Engine, Mutant, MutantId, Source, Status, Tree, fingerprint, words};
use mutate_engine::Judgement;

use super::at_risk::{AtRisk, Scrutiny};
use crate::judging::Work;

/// How many mutants are compared for an edit that many tests share. A loss of one in a hundred is
/// then seen 19 times in 20.
const SAMPLE: usize = 300;

/// How many are compared that need a build each.
const MOST_BUILT: usize = 10;

/// How much of a test, and of the top of its file, is read for the names in it.
const TEST_LINES: u32 = 40;

pub(super) struct Picker<'a> {
    at_risk: &'a AtRisk<'a>,
    base: &'a dyn Tree,
    mutants: HashMap<&'a MutantId, (&'a Source, &'a Mutant)>,
    /// The same for every shard and every run against one base.
    seed: &'a str,
    sampled: Bounded,
    built: Bounded,
}

/// Mutants of which only so many are taken, over all of a survey's projects.
#[derive(Default)]
struct Bounded {
    offered: BTreeSet<MutantId>,
    taken: BTreeSet<MutantId>,
}

impl Bounded {
    fn take(&mut self, ids: Vec<&MutantId>, most: usize) -> Vec<MutantId> {
        let mut taken = Vec::new();
        for id in ids {
            let is_new = self.offered.insert(id.clone());
            self.taken.extend((is_new && self.taken.len() < most).then(|| id.clone()));
            taken.extend(self.taken.get(id).cloned());
        }
        taken
    }
}

impl<'a> Picker<'a> {
    pub(super) fn new(
        at_risk: &'a AtRisk<'a>,
        base: &'a dyn Tree,
        work: &'a [Work<'a>],
        seed: &'a str,
    ) -> Self {
        let each = |(_, file): &'a Work<'a>| {
            file.mutants.iter().map(move |mutant| (&mutant.id, (&file.source, mutant)))
        };
        let (mutants, (sampled, built)) =
            (work.iter().flat_map(each).collect(), Default::default());
        Self { at_risk, base, mutants, seed, sampled, built }
    }

    pub(super) fn pick(&mut self, survey: &Judgement) -> BTreeSet<MutantId> {
        let closest = Vec::from_iter(survey.tests.iter().map(|it| self.at_risk.of(it).pop_last()));
        let (mut picked, mut built, mut sampled) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut met = BTreeSet::new();
        for level in [Scrutiny::Whole, Scrutiny::Sampled] {
            let tests = BTreeSet::from_iter(
                (0..).zip(&closest).filter(|it| *it.1 == Some(level)).map(|it| it.0),
            );
            let mut mutants = self.noticeable(survey, &tests);
            mutants.retain(|(id, _)| met.insert(*id));
            if level == Scrutiny::Sampled {
                mutants.sort_by_cached_key(|it| {
                    fingerprint(&[self.seed.as_bytes(), it.0.0.as_bytes()])
                });
            }
            for (id, has_switch) in mutants {
                match level {
                    _ if !has_switch => built.push(id),
                    Scrutiny::Whole => _ = picked.insert(id.clone()),
                    _ => sampled.push(id),
                }
            }
        }
        // A line that has other mutants to speak for it needs a build least.
        let line = |id: &MutantId| (&self.mutants[id].0.path, self.mutants[id].1.position.line);
        let lines = HashSet::<_>::from_iter(picked.iter().chain(sampled.iter().copied()).map(line));
        built.sort_by_key(|id| lines.contains(&line(id)));
        picked.extend(self.sampled.take(sampled, SAMPLE));
        picked.extend(self.built.take(built, MOST_BUILT));
        picked
    }

    /// What was left out, if anything.
    pub(super) fn shortfall(&self) -> Option<String> {
        let (all, taken) = (self.sampled.offered.len(), self.sampled.taken.len());
        let unbuilt = self.built.offered.len() - self.built.taken.len();
        // A larger loss is in the sample at least 19 times in 20.
        let unseen = (all as f64 * (1.0 - 0.05_f64.powf(1.0 / taken as f64))) as usize;
        let parts = [
            (taken < all).then(|| {
                format!("in a sample of {taken} of {all} mutants, which could miss a loss of up to {unseen}")
            }),
            (unbuilt > 0).then(|| format!("without {unbuilt} of the mutants that need a build each")),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten());
        (!parts.is_empty()).then(|| format!("Lost kills were sought {}.", parts.join(", and ")))
    }

    /// The mutants that some tests may notice, each with whether it has a switch: those that they
    /// reach, and those whose reach cannot be seen, if the tests or the code that they reach name them.
    fn noticeable<'j>(
        &self,
        survey: &'j Judgement,
        tests: &BTreeSet<u32>,
    ) -> Vec<(&'j MutantId, bool)> {
        let all = survey.ids.iter().zip(&survey.verdicts);
        let all = all.filter(|it| !matches!(it.1.status, Status::Unviable | Status::NotBuilt));
        let (reached, others): (Vec<_>, Vec<_>) =
            all.partition(|it| it.1.covered_by.iter().any(|test| tests.contains(test)));
        let function = |id: &MutantId| (&self.mutants[id].0.path, &self.mutants[id].1.function);
        let functions = HashSet::<_>::from_iter(reached.iter().map(|it| function(it.0)));

        let mut named = HashSet::new();
        for (source, mutant) in
            self.mutants.values().filter(|it| functions.contains(&function(&it.1.id)))
        {
            let lines = source.lines_of(&mutant.edit.range);
            named.extend(words_on(source, *lines.start(), *lines.end()));
        }
        let mut files = BTreeMap::<&Utf8Path, Source>::new();
        let places = tests.iter().map(|it| &survey.tests[*it as usize]);
        let places =
            places.filter_map(|test| Some((test.file.as_deref()?, test.line.unwrap_or(1))));
        let edits = self.at_risk.risks.iter().map(|it| (it.cause.as_path(), *it.lines.start()));
        for (path, line) in places.chain(edits.filter(|_| !tests.is_empty())) {
            let source = files.entry(path).or_insert_with(|| {
                let source = Source::new(path, self.base.read(path).unwrap_or_default());
                named.extend(words_on(&source, 1, TEST_LINES));
                source
            });
            named.extend(words_on(source, line, line + TEST_LINES));
        }

        let is_named = |id: &MutantId| {
            let (source, Mutant { position, function: item, .. }) = self.mutants[id];
            let first = words_on(source, position.line, position.line).into_iter().next();
            let constant = first.filter(|it| it.len() > 1 && !it.contains(char::is_lowercase));
            let item = item.as_deref().and_then(|it| words(it).last());
            functions.contains(&function(id))
                || constant.as_deref().or(item).is_some_and(|name| named.contains(name))
        };
        let unseen =
            others.into_iter().filter(|it| survey.untraceable.contains(it.0) && is_named(it.0));
        let unseen = Vec::from_iter(unseen);
        let all = reached.into_iter().chain(unseen);
        all.map(|(id, verdict)| (id, verdict.evidence.engine == Some(Engine::Fast))).collect()
    }
}

fn words_on(source: &Source, first: u32, last: u32) -> Vec<String> {
    let end = source.line_of(source.bytes().len());
    let start_of = |line| if line > end { source.bytes().len() } else { source.start_of(line) };
    let bytes = &source.bytes()[start_of(first.max(1))..start_of(last + 1)];
    words(&String::from_utf8_lossy(bytes)).map(str::to_owned).collect()
}
