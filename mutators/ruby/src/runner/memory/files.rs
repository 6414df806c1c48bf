//! How the checkout differs from the one that a memory was made in, and which tests that concerns.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Source, Tree, fingerprint};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::syntax::Methods;

/// A larger file is not taken apart, or searched.
const MOST_BYTES: usize = 1 << 20;

/// How the unindented lines of a file start, if it holds tests and does nothing to other tests.
const OF_TESTS: &[&str] = &[
    "#",
    "RSpec.describe",
    "RSpec.feature",
    "context",
    "describe",
    "end",
    "feature",
    "module ",
    "require",
];

/// Prose and reports. Unless code names one, no test reads it.
const UNREAD: &[&str] = &["html", "json", "log", "md", "sarif", "toml", "txt"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct File {
    hash: u64,
    is_tests: bool,
    /// For other Ruby, once it is saved.
    outline: Option<Outline>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Outline {
    rest: u64,
    /// By name, a hash for each definition.
    methods: BTreeMap<String, Vec<u64>>,
}

pub(super) type Files = BTreeMap<Utf8PathBuf, File>;

/// The tests that used any of this may behave differently now.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Edits {
    pub(super) test_files: BTreeSet<Utf8PathBuf>,
    pub(super) methods: BTreeSet<(Utf8PathBuf, String)>,
}

pub(super) fn survey(tree: &(dyn Tree + Sync), test_files: &BTreeSet<&Utf8PathBuf>) -> Files {
    let file = |path: &Utf8PathBuf| {
        let bytes = tree.read(path).unwrap_or_default();
        let is_tests =
            test_files.contains(path) && holds_only_tests(&String::from_utf8_lossy(&bytes));
        (path.clone(), File { hash: fingerprint(&[&bytes]), is_tests, outline: None })
    };
    tree.files().par_iter().map(file).collect()
}

/// Stands for all but the tests.
pub(super) fn of_code(files: &Files) -> u64 {
    let code = files.iter().filter(|(_, file)| !file.is_tests);
    code.fold(0, |sum, (path, file)| {
        sum ^ fingerprint(&[path.as_str().as_bytes(), &file.hash.to_le_bytes()])
    })
}

/// Gives each file its outline, from `known` where that has the same file.
pub(super) fn outline_all(tree: &(dyn Tree + Sync), files: &mut Files, known: &Files) {
    files.par_iter_mut().filter(|(_, file)| !file.is_tests).for_each(|(path, file)| {
        let old =
            known.get(path).filter(|old| old.hash == file.hash).and_then(|it| it.outline.clone());
        // One that was edited during the run gets none.
        let is_same = |it: &(Source, Methods)| fingerprint(&[it.0.bytes()]) == file.hash;
        file.outline =
            old.or_else(|| parse(tree, path).filter(is_same).map(|it| Outline::of(&it.0, &it.1)));
    });
}

fn holds_only_tests(text: &str) -> bool {
    text.trim_start_matches('\u{feff}')
        .lines()
        .filter(|it| it.starts_with(|c: char| !c.is_whitespace()))
        .all(|line| {
            OF_TESTS.iter().any(|start| line.starts_with(start))
                || line.starts_with("class ") && line.contains(" < ")
        })
}

fn parse(tree: &dyn Tree, path: &Utf8Path) -> Option<(Source, Methods)> {
    let bytes = tree.read(Some(path).filter(|it| it.extension() == Some("rb"))?)?;
    let source = Source::new(path, Some(bytes).filter(|it| it.len() <= MOST_BYTES)?);
    Methods::of(&source).map(|methods| (source, methods))
}

impl Outline {
    fn of(source: &Source, Methods { all, rest }: &Methods) -> Self {
        let mut methods = BTreeMap::<_, Vec<_>>::new();
        for (name, range, place) in all {
            let text = &source.bytes()[range.clone()];
            methods
                .entry(name.clone())
                .or_default()
                .push(fingerprint(&[text, &place.to_le_bytes()]));
        }
        Self { rest: fingerprint(&[rest]), methods }
    }
}

/// None if something differs that any test might depend on.
pub(super) fn compare(tree: &(dyn Tree + Sync), was: &Files, now: &Files) -> Option<Edits> {
    let (mut edits, mut edited_text) = (Edits::default(), String::new());
    let (mut added, mut unread) = (BTreeSet::new(), BTreeSet::new());
    for path in was.keys().chain(now.keys().filter(|path| !was.contains_key(*path))) {
        let (old, new) = (was.get(path), now.get(path));
        if old.map(|it| it.hash) == new.map(|it| it.hash) {
            continue;
        } else if old.into_iter().chain(new).all(|it| it.is_tests) {
            edits.test_files.insert(path.clone());
            continue;
        } else if is_prose(path) {
            unread.extend(path.file_name());
            continue;
        }
        let (old, (source, methods)) = (old?.outline.as_ref()?, new.and(parse(tree, path))?);
        let new = Some(Outline::of(&source, &methods)).filter(|new| new.rest == old.rest)?;
        for (name, range, _) in
            methods.all.iter().filter(|it| old.methods.get(&it.0) != new.methods.get(&it.0))
        {
            edited_text += &String::from_utf8_lossy(&source.bytes()[range.clone()]);
            edited_text += "\n";
            if old.methods.get(name).map_or(0, Vec::len) < new.methods[name].len() {
                added.insert(name.clone());
            }
        }
        let changed =
            old.methods.iter().filter(|(name, hashes)| new.methods.get(*name) != Some(hashes));
        edits.methods.extend(changed.map(|(name, _)| (path.clone(), name.clone())));
    }

    // A new method may override another, or be found by its name, unless only edited ones name it.
    let texts = |keep: &(dyn Fn(&Utf8Path, &File) -> bool + Sync), word: &str| -> usize {
        let paths = now.par_iter().filter(|(path, file)| keep(path, file));
        let small =
            paths.filter_map(|(path, _)| tree.read(path).filter(|it| it.len() <= MOST_BYTES));
        small.map(|bytes| mentions(&String::from_utf8_lossy(&bytes), word)).sum()
    };
    let is_private = |name: &String| {
        let here = mentions(&edited_text, name);
        here > 1 && here == texts(&|path, file| !file.is_tests && !is_prose(path), name)
    };
    let is_unnamed = |name: &&str| texts(&|path, _| path.extension() == Some("rb"), name) == 0;
    (added.iter().all(is_private) && unread.iter().all(is_unnamed)).then_some(edits)
}

fn is_prose(path: &Utf8Path) -> bool {
    let is_at_top = path.parent() == Some("".into());
    is_at_top && path.extension().is_some_and(|it| UNREAD.contains(&it))
        || path.starts_with(".github")
}

fn mentions(text: &str, word: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word).map(|it| it.0).filter(is_whole).count()
}

#[cfg(test)]
mod tests {
    use mutate_testbed::Scene;

    use super::*;

    const ORDER: &str = "class Order\n  LIMIT = 3\n  def total = 1\n  def tax = 2\nend\n";
    const TEST: &str = "require 'a'\nclass OrderTest < Test\n  def test_a; end\nend\n";

    /// The methods and test files that count as edited once `path` has this text.
    fn edited(path: &str, text: &str) -> Option<String> {
        let usual = [
            ("order.rb", ORDER),
            ("order_test.rb", TEST),
            ("page.erb", "<%= name %>"),
            ("read.rb", "read('RATES.md')"),
        ];
        let test_file = Utf8PathBuf::from("order_test.rb");
        let look = |files: &[(&str, &str)]| {
            let scene = Scene::new(files);
            let sandbox = scene.open();
            let mut files = survey(sandbox.checkout(), &[&test_file].into());
            outline_all(sandbox.checkout(), &mut files, &Files::new());
            drop(sandbox);
            (scene, files)
        };
        let others = usual.into_iter().filter(|it| it.0 != path);
        let ((_, was), (scene, now)) =
            (look(&usual), look(&Vec::from_iter(others.chain([(path, text)]))));
        let edits = compare(scene.open().checkout(), &was, &now)?;
        let names = edits
            .methods
            .into_iter()
            .map(|it| it.1)
            .chain(edits.test_files.into_iter().map(String::from));
        Some(Vec::from_iter(names).join(" "))
    }

    #[test]
    fn an_edit_concerns_the_tests_of_its_method_or_its_test_file_or_else_all() {
        let order = |from, to| edited("order.rb", &ORDER.replace(from, to));
        assert_eq!(order("= 1", "= 5").as_deref(), Some("total"));
        assert_eq!(order("  def tax", "\r\n  # Why.\n  def tax").as_deref(), Some(""));
        assert_eq!(order("= 2", "= rate\n  def rate = 2").as_deref(), Some("tax"));
        assert_eq!(
            edited("order_test.rb", &TEST.replace("_a", "_b")).as_deref(),
            Some("order_test.rb")
        );
        assert_eq!(edited("report.json", "{}").as_deref(), Some(""));
        let all = [
            order("= 3", "= 4"),
            order("  def tax", "  private\n  def tax"),
            order("= 2", "= 2\n  def to_s = ''"),
            order("= 2", "= name\n  def name = ''"),
            order("end", ""),
            edited("order_test.rb", &format!("{TEST}class Order\n  def total = 0\nend\n")),
            edited("page.erb", ""),
            edited("RATES.md", ""),
            edited("new.rb", ""),
        ];
        assert_eq!(all, [const { None }; 9]);
    }
}
