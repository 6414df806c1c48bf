//! A file as its test functions and the rest, so that an edit to one test is known to concern no other.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use mutate_core::{Source, Tree, fingerprint};
use rayon::prelude::*;
use syn::Item;

use super::extent::bytes;
use super::parse::{Syntax, parse};
use super::shapes::last_name;
use super::text::Bytes;
use super::{attributes, deep_stacks};

pub(crate) struct TestFunctions {
    /// The lines and the digest of each, which takes in the imports of test code around it.
    tests: Vec<(RangeInclusive<u32>, u64)>,
    /// None if there is nothing else.
    pub(crate) rest: Option<u64>,
}

impl TestFunctions {
    /// Of every file. One that is not Rust is all rest.
    pub(crate) fn in_each(tree: &(dyn Tree + Sync)) -> BTreeMap<Utf8PathBuf, Self> {
        let file = |path: &Utf8PathBuf| {
            (path.clone(), Self::of(&Source::new(path, tree.read(path).unwrap_or_default())))
        };
        let pool =
            deep_stacks(tree.files().len()).expect("the system starts a thread for each core");
        pool.install(|| tree.files().par_iter().map(file).collect())
    }

    fn of(source: &Source) -> Self {
        let may_hold_tests =
            source.path.extension() == Some("rs") && source.text().contains("test");
        let parsed = may_hold_tests.then(|| Self::parsed(source)).flatten();
        parsed.unwrap_or_else(|| Self {
            tests: Vec::new(),
            rest: Some(fingerprint(&[source.bytes()])),
        })
    }

    fn parsed(source: &Source) -> Option<Self> {
        proc_macro2::extra::invalidate_current_thread_spans();
        let (text, Syntax::File(file)) = parse(source).ok()? else { return None };
        let mut found = Found { source, tests: Vec::new(), taken: Vec::new() };
        let is_of_tests = source.path.with_extension("").iter().any(|part| part == "tests");
        found.module(&file.items, is_of_tests, 0);
        found.taken.sort_by_key(|it| it.start);
        let is_taken = |token: &&Bytes| {
            let next = found.taken.partition_point(|it| it.end <= token.start);
            found.taken.get(next).is_some_and(|it| it.contains(&token.start))
        };
        let rest = text.tokens().iter().filter(|it| !is_taken(it));
        let rest = Vec::from_iter(rest.map(|it| &source.bytes()[it.clone()]));
        Some(Self { tests: found.tests, rest: (!rest.is_empty()).then(|| fingerprint(&rest)) })
    }

    pub(crate) fn at(&self, line: u32) -> Option<u64> {
        self.tests.iter().find(|(lines, _)| lines.contains(&line)).map(|it| it.1)
    }
}

struct Found<'a> {
    source: &'a Source,
    tests: Vec<(RangeInclusive<u32>, u64)>,
    taken: Vec<Bytes>,
}

impl Found<'_> {
    /// `imports` stands for those of the modules around it.
    fn module(&mut self, items: &[Item], is_of_tests: bool, mut imports: u64) {
        let is_test = |item: &Item| matches!(item, Item::Fn(it) if it.attrs.iter().any(|it| last_name(it.path()) == "test"));
        let source = self.source;
        let digest = |seed: u64, item: &Item| {
            fingerprint(&[&seed.to_le_bytes(), &source.bytes()[bytes(item)]])
        };
        let is_private = |item: &&Item| matches!(item, Item::Use(it) if matches!(it.vis, syn::Visibility::Inherited));
        let holds_tests = is_of_tests && items.iter().any(is_test);
        for import in items.iter().take_while(|_| holds_tests).filter(is_private) {
            imports = digest(imports, import);
            self.taken.push(bytes(import));
        }
        for item in items {
            if is_test(item) {
                self.tests.push((source.lines_of(&bytes(item)), digest(imports, item)));
                self.taken.push(bytes(item));
            } else if let Item::Mod(syn::ItemMod { attrs, content: Some((_, items)), .. }) = item {
                self.module(items, is_of_tests || attributes::exemption(attrs).is_some(), imports);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "use a::b;
        fn add() {}
        #[cfg(test)] mod tests {
            use super::*;
            fn helper() {}
            #[test] fn one() { add() }
            #[tokio::test] async fn two() { helper() }
        }";

    /// Whether the rest, and each test, are as they were after the edit.
    fn kept(from: &str, to: &str) -> [bool; 3] {
        let read = |text: &str| TestFunctions::of(&Source::new("src/lib.rs", text));
        let (was, is) = (read(FILE), read(&FILE.replace(from, to)));
        [was.rest == is.rest, was.at(6) == is.at(6), was.at(7) == is.at(7)]
    }

    #[test]
    fn an_edit_concerns_its_test_or_the_tests_of_its_module_or_else_the_rest() {
        assert_eq!(kept("{ add() }", "{ add(); add() }"), [true, false, true]);
        assert_eq!(kept("helper() }\n", "helper() }\n// Why.\n#[test] fn three() {}\n"), [true; 3]);
        assert_eq!(kept("super::*;", "super::*; use c::d;"), [true, false, false]);
        for (from, to) in [("a::b", "a::c"), ("add() {}", "add() { go() }"), ("fn helper() {}", "")]
        {
            assert!(!kept(from, to)[0], "{from}");
        }
    }

    #[test]
    fn a_new_file_of_tests_adds_nothing_to_the_rest() {
        let rest = |path| TestFunctions::of(&Source::new(path, "use a::b; #[test] fn c() {}")).rest;
        assert_eq!(
            [rest("tests/a.rs"), rest("src/a.rs"), rest("tests/a.txt")].map(|it| it.is_some()),
            [false, true, true]
        );
    }
}
