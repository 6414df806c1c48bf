//! What earlier runs saw of each test, and how much of that outlasts the edits since.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8PathBuf;
use mutate_core::{MutantId, Test, Tree, fingerprint};
use serde::{Deserialize, Serialize};

use crate::syntax::{Function, Functions};

/// The checkout, taken apart.
pub(super) struct Code {
    files: BTreeMap<Utf8PathBuf, Functions>,
    /// Stands for all that is no function.
    rest: u64,
}

impl Code {
    pub(super) fn of(tree: &(dyn Tree + Sync)) -> Self {
        let files = Functions::in_each(tree);
        // Such as a changelog.
        let is_unread = |path: &Utf8PathBuf| {
            let is_named =
                |name| files.values().flat_map(Functions::pieces).any(|it| it.mentions(name));
            path.extension() == Some("md")
                && files.contains_key(&path.with_file_name("Cargo.toml"))
                && !path.file_stem().is_some_and(is_named)
        };
        let rests = files.iter().filter(|it| !is_unread(it.0)).filter_map(|(path, file)| {
            let digest = file.rest.as_ref()?.digest;
            Some(fingerprint(&[path.as_str().as_bytes(), &digest.to_le_bytes()]))
        });
        Self { rest: rests.fold(0, |sum, it| sum ^ it), files }
    }

    fn functions(&self) -> impl Iterator<Item = &Function> {
        self.files.values().flat_map(|file| &file.others)
    }

    /// A test that a macro writes is part of the code around that.
    pub(super) fn digest(&self, test: &Test) -> u64 {
        let place = test.file.as_ref().zip(test.line);
        let text = place.and_then(|(file, line)| self.files.get(file)?.test_at(line));
        text.map_or(0, |it| it.digest)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Saved {
    rest: u64,
    /// The digest of each function.
    functions: BTreeMap<MutantId, u64>,
    /// The lists of switches, for mutants and for functions, that tests were traced with.
    weaves: Vec<Vec<MutantId>>,
    /// Each that passed, by suite and selector.
    tests: BTreeMap<String, Trace>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Trace {
    digest: u64,
    weave: usize,
    /// Places in its weave.
    reached: BTreeSet<usize>,
}

/// A test that misses any one of these switches misses some piece of code.
pub(super) type Signs<'a> = Vec<&'a MutantId>;

impl Saved {
    pub(super) fn blank(code: &Code) -> Self {
        let functions = code.functions().map(|it| (it.id.clone(), it.text.digest)).collect();
        Self { rest: code.rest, functions, ..Self::default() }
    }

    /// Without the tests that may behave differently in `code`. None if all may.
    pub(super) fn carried_to(mut self, code: &Code) -> Option<Self> {
        if self.rest != code.rest {
            return None;
        }
        let now = Self::blank(code);
        let is_kept = |id: &MutantId| self.functions.get(id) == now.functions.get(id);
        let added =
            Vec::from_iter(code.functions().filter(|it| !self.functions.contains_key(&it.id)));
        // A new function may hide one that old code calls by the same name.
        let old = code.functions().filter(|it| is_kept(&it.id)).map(|it| &it.text);
        let mut old = old.chain(code.files.values().flat_map(|file| &file.rest));
        if old.any(|it| added.iter().any(|new| it.mentions(&new.name))) {
            return None;
        }
        let tests = code.files.values().flat_map(|file| &file.tests).map(|it| &it.1);
        let callers = tests.filter(|it| added.iter().any(|new| it.mentions(&new.name)));
        let callers: HashSet<_> = callers.map(|it| it.digest).collect();

        let edited = self.functions.keys().filter(|id| !is_kept(id)).map(|id| vec![id]);
        let apart = self.missing(&Vec::from_iter(edited));
        self.tests.retain(|key, it| apart.contains_key(key) && !callers.contains(&it.digest));
        // Only an edited function leads to a new one, so no test that is left enters those.
        for weave in &mut self.weaves {
            weave.extend(added.iter().map(|it| it.id.clone()));
        }
        Some(Self { weaves: self.weaves, tests: self.tests, ..now })
    }

    /// The tests that are known to miss each of these, with their digests.
    pub(super) fn missing(&self, all: &[Signs<'_>]) -> HashMap<String, u64> {
        let in_weave = |weave: &Vec<MutantId>| {
            let places: HashMap<_, _> = weave.iter().zip(0..).collect();
            let placed = |signs: &Signs<'_>| -> Vec<usize> {
                signs.iter().filter_map(|id| places.get(id).copied()).collect()
            };
            Vec::from_iter(all.iter().map(placed))
        };
        let placed = Vec::from_iter(self.weaves.iter().map(in_weave));
        let misses_all = |trace: &Trace| {
            placed[trace.weave].iter().all(|it| it.iter().any(|at| !trace.reached.contains(at)))
        };
        let tests = self.tests.iter().filter(|(_, trace)| misses_all(trace));
        tests.map(|(key, trace)| (key.clone(), trace.digest)).collect()
    }

    /// Each test comes with its digest and, if it passed, the places in `weave` that it reached.
    pub(super) fn add(
        &mut self,
        weave: Vec<MutantId>,
        tests: impl Iterator<Item = (String, u64, Option<BTreeSet<usize>>)>,
    ) {
        let known = self.weaves.iter().position(|it| *it == weave);
        let place = known.unwrap_or(self.weaves.len());
        self.weaves.push(weave);
        for (key, digest, reached) in tests {
            self.tests.remove(&key);
            self.tests
                .extend(reached.map(|reached| (key, Trace { digest, weave: place, reached })));
        }
        let live: BTreeSet<_> = self.tests.values().map(|trace| trace.weave).collect();
        self.weaves = live.iter().map(|it| std::mem::take(&mut self.weaves[*it])).collect();
        self.tests.values_mut().for_each(|trace| trace.weave = live.range(..trace.weave).count());
    }
}

#[cfg(test)]
mod tests {
    use mutate_testbed::Files;

    use super::*;

    const LIBRARY: &str = "struct A; fn a() { len() } fn b() { 2 } fn unwatched() { 3 }";

    fn code(library: &str, other: (&str, &str)) -> Code {
        Code::of(&Files::new(&[("Cargo.toml", ""), ("src/lib.rs", library), other]))
    }

    /// Of two tests that enter `a` and `b`, those that are known to miss `target` after an edit.
    fn missing(target: &str, (from, to): (&str, &str), other: (&str, &str)) -> String {
        let (was, is) = (code(LIBRARY, ("NEWS.md", "")), code(&LIBRARY.replace(from, to), other));
        let mut saved = Saved::blank(&was);
        let tests = [("a", 0), ("b", 1)].map(|(name, at)| (name.to_owned(), 0, Some([at].into())));
        saved.add(was.functions().take(2).map(|it| it.id.clone()).collect(), tests.into_iter());
        let target = is.functions().find(|it| it.name == target).unwrap();
        let left = saved.carried_to(&is).map(|it| it.missing(&[vec![&target.id]]));
        String::from_iter(BTreeSet::from_iter(left.unwrap_or_default().into_keys()))
    }

    #[test]
    fn a_test_is_known_while_nothing_that_it_entered_has_changed() {
        for (target, from, to, expected) in [
            ("b", "2", "2", "a"),
            ("b", "2", "4", "a"),
            ("b", "len()", "b()", ""),
            ("a", "fn b() { 2 }", "", ""),
            ("c", "{ 2 }", "{ c() } fn c() {}", "a"),
            ("len", "{ 2 }", "{ len() } fn len() {}", ""),
            ("b", "3", "4", ""),
            ("unwatched", "2", "2", ""),
            ("b", "A;", "B;", ""),
        ] {
            assert_eq!(missing(target, (from, to), ("NEWS.md", "")), expected, "{to}");
        }
    }

    #[test]
    fn of_other_files_only_prose_that_no_code_names_may_change() {
        let after = |other| missing("b", ("2", "2"), other);
        let others = [("NEWS.md", "more"), ("A.md", ""), ("data/B.md", ""), ("NEWS.txt", "")];
        assert_eq!(others.map(after), ["a", "", "", ""]);
    }
}
