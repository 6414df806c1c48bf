//! Which of the base's tests a change may have weakened, told from its text alone. In any doubt, a
//! test is among them: that costs time, and no verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Lines, Request, Role, Skip, Source, Test, Tree, words};
use mutate_scope::Before;

use super::additions::only_adds;
use super::hunks::{Hunk, hunks};
use super::lines::{Line, block, has_focus, is_behind_a_feature, lines, opens_tests};
use crate::change::Change;
use crate::config;

const WHOLE_FILE: RangeInclusive<u32> = 0..=u32::MAX;

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "fixtures", "snapshots", "testdata", "test_data", "test-data"];

/// Keys of `Cargo.toml` that say which tests run, and those that say what they notice.
const SELECTING: &[&str] =
    &["test", "doctest", "autotests", "required-features", "default", "default-members", "members"];
const NOTICING: &[&str] = &["harness", "overflow-checks", "debug-assertions"];

#[derive(Default)]
pub(crate) struct Risks {
    /// The tests that start on these lines, by the paths that they had.
    pub(crate) places: BTreeMap<Utf8PathBuf, Vec<RangeInclusive<u32>>>,
    /// Files by which any test may be weakened.
    pub(crate) shared: BTreeSet<Utf8PathBuf>,
    /// Files that may keep tests from running.
    pub(crate) selecting: BTreeSet<Utf8PathBuf>,
    pub(crate) doctests: bool,
    /// Files in which an edit lies behind a feature.
    gated: BTreeSet<Utf8PathBuf>,
    /// The words of the product's code that the change removes.
    pub(crate) removed: BTreeSet<String>,
}

impl Risks {
    pub(crate) fn of(change: &Change) -> Self {
        let Some(before) = change.diff.before() else { return Self::default() };
        let mut reader = Reader { change, before, risks: Self::default() };
        let now: BTreeMap<_, _> =
            before.touched().filter_map(|it| Some((before.path_of(it)?, it))).collect();
        before.replaced().for_each(|was| reader.file(was, now.get(was).copied()));
        before
            .touched()
            .filter(|it| before.path_of(it).is_none())
            .for_each(|it| reader.file(it, Some(it)));
        reader.risks
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files().next().is_none()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.places.keys().chain(&self.shared).chain(&self.selecting)
    }

    /// The lines of a file whose features the tests at risk may need.
    pub(crate) fn features_in(&self, file: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        match self.places.get(file) {
            _ if self.gated.is_empty() => Vec::new(),
            Some(places) if self.shared.is_empty() => places.clone(),
            _ if self.gated.contains(file) || !self.shared.is_empty() => vec![WHOLE_FILE],
            _ => Vec::new(),
        }
    }

    /// Whether the change edits this test, or something that only tests like it use.
    pub(crate) fn touches(&self, test: &Test) -> bool {
        let places = test.file.as_ref().and_then(|file| self.places.get(file));
        places.into_iter().flatten().any(|lines| test.line.is_none_or(|line| lines.contains(&line)))
    }
}

struct Reader<'a> {
    change: &'a Change,
    before: Before<'a>,
    risks: Risks,
}

fn text_of(tree: &dyn Tree, path: &Utf8Path) -> String {
    String::from_utf8_lossy(&tree.read(path).unwrap_or_default()).into_owned()
}

fn is_code(path: &Utf8Path) -> bool {
    matches!(path.extension(), Some("rs" | "rb"))
}

/// Other files' tests use it, whatever tests it holds itself: by its name, or since those are in a
/// module that is only there to be included.
fn is_helper(path: &Utf8Path, lines: &[Line<'_>]) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    let has_owner = |it: &Line<'_>| it.starts(&["class "]) || it.text.contains("describe");
    let is_mixin = lines.iter().any(|it| it.starts(&["module "])) && !lines.iter().any(has_owner);
    is_mixin
        || stem.trim_end_matches('s').ends_with("helper") && !stem.starts_with("test_")
        || stem == "test_helper"
        || path.iter().any(|part| ["support", "common"].contains(&part))
}

impl Reader<'_> {
    fn role(&self, path: &Utf8Path) -> Role {
        self.change.languages_before.claim(&self.before, path).map_or(Role::Foreign, |it| it.1)
    }

    fn lines<'t>(&self, path: &Utf8Path, text: &'t str) -> Vec<Line<'t>> {
        let language = self.change.claim(path).filter(|_| is_code(path));
        let tokens = language.map(|it| it.0.mutator.tokens(&Source::new(path, text)));
        lines(text, &tokens.unwrap_or_default())
    }

    /// `now` is the file's path after the change, if it is still there.
    fn file(&mut self, was: &Utf8Path, now: Option<&Utf8Path>) {
        let is_new = self.before.path_of(was).is_none() && now == Some(was);
        let role = if is_new { self.change.role(was) } else { self.role(was) };
        let name = was.file_name().unwrap_or_default();
        let is_data = !is_code(was) && was.iter().any(|part| TEST_FOLDERS.contains(&part));
        let is_setting = [".rspec", "nextest.toml", "Cargo.toml", config::FILE].contains(&name);
        // No old test has a new Rust file among its modules, unless another edit says so.
        let is_apart = is_new && (is_data || was.extension() == Some("rs"));
        if !(is_setting || (is_data || is_code(was)) && !is_apart) {
            return;
        }
        let old = if is_new { String::new() } else { text_of(&self.before, was) };
        let new = now.map(|now| text_of(self.change.tree(), now)).unwrap_or_default();
        let (old, new) = (self.lines(was, &old), self.lines(was, &new));
        let edit = FileEdit { path: was, hunks: hunks(&old, &new), old: &old, new: &new };
        match role {
            _ if is_setting => self.setting(&edit, is_new),
            _ if is_data && edit.hunks.iter().any(|it| !it.old.is_empty()) => self.data(was),
            Role::Test
                if is_code(was) && now != Some(was) && has_tests(&old) && !is_helper(was, &old) =>
            {
                self.risks
                    .gated
                    .extend(old.iter().any(|it| it.needs_a_feature()).then(|| was.into()));
                self.risk(was, WHOLE_FILE)
            }
            Role::Test if is_code(was) => {
                edit.hunks.iter().for_each(|hunk| self.test_code(&edit, hunk))
            }
            Role::Source if !is_new => self.source(&edit),
            _ => {}
        }
    }

    fn risk(&mut self, path: &Utf8Path, lines: RangeInclusive<u32>) {
        self.risks.places.entry(path.to_owned()).or_default().push(lines);
    }

    fn setting(&mut self, edit: &FileEdit<'_>, is_new: bool) {
        let changed = || {
            edit.hunks
                .iter()
                .flat_map(|it| edit.old[it.old.clone()].iter().chain(&edit.new[it.new.clone()]))
        };
        let sets = |keys: &[&str]| {
            changed().any(|it| keys.contains(&it.text.split('=').next().unwrap_or_default().trim()))
        };
        let (head, base) = (&self.change.config, self.change.policy.base());
        let (selects, notices) = match edit.path.file_name() {
            Some("Cargo.toml") => (!is_new && sets(SELECTING), !is_new && sets(NOTICING)),
            Some(config::FILE) => (
                base.is_some_and(|base| base.rust != head.rust || base.ruby != head.ruby),
                base.is_some_and(|base| base.sandbox.env != head.sandbox.env),
            ),
            _ => (
                !edit.hunks.is_empty(),
                changed().any(|it| it.starts(&["-r", "--require", "--dry-run"])),
            ),
        };
        self.risks.selecting.extend(selects.then(|| edit.path.to_owned()));
        self.risks.shared.extend(notices.then(|| edit.path.to_owned()));
        self.risks.doctests |= selects || notices;
    }

    /// A fixture or a snapshot is for the tests that name it, or its folder.
    fn data(&mut self, path: &Utf8Path) {
        let stem = path.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
        let own = stem.rsplit("__").next().and_then(|it| it.split('-').next()).unwrap_or(stem);
        let folder = path
            .parent()
            .and_then(Utf8Path::file_name)
            .filter(|it| !["test", "tests", "spec"].contains(it));
        if !self.named(path, own) && !folder.is_some_and(|folder| self.named(path, folder)) {
            self.risks.shared.insert(path.to_owned());
        }
    }

    /// Puts the test files that hold `name` at risk. False if there are none, or if a helper other
    /// than `origin` holds it too.
    fn named(&mut self, origin: &Utf8Path, name: &str) -> bool {
        let files = self.before.files().iter().filter(|it| is_code(it) && *it != origin);
        let files = files.filter(|it| it.extension() == Some("rs") || self.role(it) == Role::Test);
        let texts = files
            .map(|it| (it.clone(), text_of(&self.before, it)))
            .filter(|it| it.1.contains(name));
        let users: Vec<_> =
            texts.map(|(path, text)| (has_tests(&lines(&text, &[])), path)).collect();
        let is_known =
            users.iter().all(|(has_tests, path)| *has_tests || self.role(path) != Role::Test);
        let users: Vec<_> = users.into_iter().filter(|it| it.0 && is_known).collect();
        users.iter().for_each(|(_, path)| self.risk(path, WHOLE_FILE));
        !users.is_empty()
    }

    /// The tests and the doctests among the product's code.
    fn source(&mut self, edit: &FileEdit<'_>) {
        let has_any = edit.path.extension() == Some("rs")
            && edit.old.iter().any(|it| it.text.contains("test"));
        let test_lines = has_any.then(|| self.test_lines(edit.path)).flatten().unwrap_or_default();
        let is_test =
            |at: usize| edit.old.get(at).is_some_and(|it| test_lines.contains(&it.number));
        let examples = examples(edit.old);
        for hunk in &edit.hunks {
            let Hunk { old, new } = hunk;
            let product = old.clone().filter(|at| !is_test(*at) && !edit.old[*at].is_comment());
            self.risks
                .removed
                .extend(product.flat_map(|at| words(edit.old[at].text)).map(str::to_owned));
            let tests =
                old.clone().find(|at| is_test(*at)).zip(old.clone().rfind(|at| is_test(*at)));
            match tests {
                Some((first, last)) => {
                    self.test_code(edit, &Hunk { old: first..last + 1, new: new.clone() })
                }
                None if old.is_empty()
                    && is_test(old.start)
                    && (edit.new[new.end - 1].is_attribute()
                        || old.start > 0 && is_test(old.start - 1)) =>
                {
                    self.test_code(edit, hunk);
                }
                None => {}
            }
            let only_checks =
                old.is_empty() && edit.new[new.clone()].iter().all(|it| it.text.contains("assert"));
            let is_touched =
                |it: &&RangeInclusive<usize>| *it.start() < old.end && old.start <= *it.end();
            for example in examples.iter().filter(is_touched).filter(|_| !only_checks) {
                self.risk(
                    edit.path,
                    edit.old[*example.start()].number - 1..=edit.old[*example.end()].number,
                );
                self.risks.doctests = true;
            }
        }
    }

    fn test_lines(&self, path: &Utf8Path) -> Option<BTreeSet<u32>> {
        let (language, _) = self.change.languages_before.claim(&self.before, path)?;
        let request = Request::new(Source::new(path, self.before.read(path)?), Lines::NONE);
        let skipped = language.mutator.mutate(&self.before, &[request]).ok()?.pop()?.skipped;
        Some(
            skipped
                .into_iter()
                .filter(|it| it.why == Skip::TEST_CODE)
                .flat_map(|it| it.lines)
                .collect(),
        )
    }

    fn test_code(&mut self, edit: &FileEdit<'_>, hunk: &Hunk) {
        let FileEdit { path, old, new, .. } = *edit;
        if has_focus(&new[hunk.new.clone()]) {
            self.risks.selecting.insert(path.to_owned());
        }
        let mut touched: Vec<_> = hunk.old.clone().filter(|at| !old[*at].is_neutral()).collect();
        if touched.is_empty() && only_adds(old, new, hunk.new.clone()) {
            return;
        }
        let added = new.get(hunk.new.start).filter(|_| touched.is_empty());
        // What is added belongs to the test that it stands in, or that it is an attribute of.
        let depth = added.filter(|it| !it.is_attribute()).map_or(usize::MAX, |it| it.indent);
        touched.extend(added.map(|_| hunk.old.start));
        for at in touched {
            self.risks.gated.extend(is_behind_a_feature(old, at).then(|| path.into()));
            let around = |opens: &dyn Fn(usize) -> bool| {
                let item = (at..old.len()).find(|it| !old[*it].is_attribute()).unwrap_or(at);
                let starts = (0..old.len().min(item + 1))
                    .rev()
                    .filter(|it| old[*it].indent < depth && opens(*it));
                starts.map(|start| (start, block(old, start))).find(|it| it.1.contains(&at))
            };
            let helper = || around(&|it| old[it].defines().is_some()).map(|it| old[it.0]);
            let is_shared = || old.iter().any(|it| it.starts(&["shared_", "RSpec.shared_"]));
            // A test that a macro writes is listed where the macro is called.
            let writer = around(&|it| old[it].starts(&["macro_rules"])).map(|it| old[it.0]);
            let mentions = |name: &str| {
                old.iter().filter(|it| words(it.text).any(|word| word == name)).count()
            };
            let is_for_others =
                writer.as_ref().and_then(Line::defines).is_some_and(|it| mentions(it) == 1);
            match around(&|it| opens_tests(old, it)).filter(|_| writer.is_none()) {
                _ if is_for_others && has_tests(old) => {
                    _ = self.risks.shared.insert(path.to_owned())
                }
                _ if !has_tests(old)
                    || is_helper(path, old)
                    || is_shared() && !path.as_str().ends_with("_spec.rb") =>
                {
                    let helper = helper();
                    let name = helper.as_ref().and_then(Line::defines);
                    if !name
                        .filter(|it| mentions(it) == 1)
                        .is_some_and(|name| self.named(path, name))
                    {
                        self.risks.shared.insert(path.to_owned());
                    }
                }
                Some((_, lines)) => {
                    self.risk(path, old[lines.start].number..=old[lines.end - 1].number)
                }
                None if old
                    .get(at)
                    .is_some_and(|it| it.starts(&["mod "]) && it.text.ends_with(';')) =>
                {
                    self.risks.selecting.insert(path.to_owned());
                }
                None => self.risk(path, WHOLE_FILE),
            }
        }
    }
}

struct FileEdit<'e> {
    path: &'e Utf8Path,
    old: &'e [Line<'e>],
    new: &'e [Line<'e>],
    hunks: Vec<Hunk>,
}

fn has_tests(lines: &[Line<'_>]) -> bool {
    (0..lines.len()).any(|at| opens_tests(lines, at))
}

/// The places of the code blocks in doc comments, with their fences.
fn examples(lines: &[Line<'_>]) -> Vec<RangeInclusive<usize>> {
    let is_fence =
        |at: &usize| lines[*at].is_doc() && lines[*at].text[3..].trim_start().starts_with("```");
    let fences: Vec<_> = (0..lines.len()).filter(is_fence).collect();
    let runs = |pair: &&[usize]| {
        !["text", "ignore", "no_run"].iter().any(|it| lines[pair[0]].text.contains(it))
    };
    fences.chunks_exact(2).filter(runs).map(|pair| pair[0]..=pair[1]).collect()
}
