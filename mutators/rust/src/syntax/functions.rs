//! A file as its tests, its other functions and the rest. An edit to a function concerns only the
//! tests that enter it, which a switch at its start can show.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use mutate_core::{MutantId, Source, Switch, Tree, fingerprint, words};
use rayon::prelude::*;
use syn::visit::Visit;
use syn::{AttrStyle, Attribute, Block, ImplItem, Item, Signature, TraitItem};

use super::extent::bytes;
use super::parse::{Syntax, parse};
use super::shapes::{among, last_name};
use super::switch::ON;
use super::text::{Bytes, Text};
use super::{attributes, deep_stacks, on_deep_stack};

/// Attributes that leave a function to be called by its name, and its body as it is written.
const PLAIN_ATTRIBUTES: &str =
    "doc cfg cfg_attr allow expect warn deny deprecated inline cold must_use track_caller skip";

#[derive(Default)]
pub(crate) struct Functions {
    /// With their lines. A test's digest takes in the imports of test code around it.
    pub(crate) tests: Vec<(RangeInclusive<u32>, Piece)>,
    pub(crate) others: Vec<Function>,
    /// None if there is nothing else.
    pub(crate) rest: Option<Piece>,
}

pub(crate) struct Piece {
    pub(crate) digest: u64,
    /// The digests of its words, in order.
    words: Vec<u64>,
}

/// One that only a running program enters.
pub(crate) struct Function {
    /// It outlasts edits to the function.
    pub(crate) id: MutantId,
    pub(crate) name: String,
    pub(crate) body: Bytes,
    pub(crate) text: Piece,
}

impl Piece {
    fn of<'t>(seed: u64, tokens: impl Iterator<Item = &'t str>) -> Self {
        let (tokens, seed) = (Vec::from_iter(tokens), seed.to_le_bytes());
        let named = tokens.iter().flat_map(|it| words(it)).map(|it| fingerprint(&[it.as_bytes()]));
        let mut words = Vec::from_iter(named);
        words.sort_unstable();
        words.dedup();
        let parts = tokens.iter().map(|it| it.as_bytes()).chain([&seed[..]]);
        Self { digest: fingerprint(&Vec::from_iter(parts)), words }
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.words.binary_search(&fingerprint(&[word.as_bytes()])).is_ok()
    }
}

impl Function {
    /// It does nothing but record that it was reached.
    pub(crate) fn entrance(&self) -> Switch {
        let (at, open, then) = (self.body.start + 1, ON.to_owned(), "); ".to_owned());
        Switch { span: at..at, open, then, ..Switch::default() }
    }
}

impl Functions {
    /// Of every file. One that is not Rust is all rest.
    pub(crate) fn in_each(tree: &(dyn Tree + Sync)) -> BTreeMap<Utf8PathBuf, Self> {
        let file = |path: &Utf8PathBuf| {
            let source = Source::new(path, tree.read(path).unwrap_or_default());
            let whole = || Piece { digest: fingerprint(&[source.bytes()]), words: Vec::new() };
            let parsed = (path.extension() == Some("rs")).then(|| Self::parsed(&source)).flatten();
            (
                path.clone(),
                parsed.unwrap_or_else(|| Self { rest: Some(whole()), ..Self::default() }),
            )
        };
        let pool =
            deep_stacks(tree.files().len()).expect("the system starts a thread for each core");
        pool.install(|| tree.files().par_iter().map(file).collect())
    }

    pub(crate) fn of(source: &Source) -> Self {
        on_deep_stack(|| Self::parsed(source)).unwrap_or_default()
    }

    fn parsed(source: &Source) -> Option<Self> {
        proc_macro2::extra::invalidate_current_thread_spans();
        let (text, Syntax::File(file)) = parse(source).ok()? else { return None };
        let (all, taken, namesakes) = Default::default();
        let mut found = Found { source, text: &text, all, taken, namesakes };
        let is_of_tests = source.path.with_extension("").iter().any(|part| part == "tests");
        found.module(&file.items, source.path.as_str(), is_of_tests, 0);
        found.taken.sort_by_key(|it| it.start);
        let is_taken = |token: &&Bytes| {
            let next = found.taken.partition_point(|it| it.end <= token.start);
            found.taken.get(next).is_some_and(|it| it.contains(&token.start))
        };
        let rest = text.tokens().iter().filter(|it| !is_taken(it));
        let mut rest = rest.map(|it| text.slice(it.clone())).peekable();
        Some(Self { rest: rest.peek().is_some().then(|| Piece::of(0, rest)), ..found.all })
    }

    pub(crate) fn test_at(&self, line: u32) -> Option<&Piece> {
        self.tests.iter().find(|(lines, _)| lines.contains(&line)).map(|it| &it.1)
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        let tests = self.tests.iter().map(|it| &it.1);
        tests.chain(self.others.iter().map(|it| &it.text)).chain(&self.rest)
    }
}

struct Found<'a> {
    source: &'a Source,
    text: &'a Text<'a>,
    all: Functions,
    taken: Vec<Bytes>,
    namesakes: HashMap<String, usize>,
}

impl Found<'_> {
    fn take(&mut self, code: Bytes, seed: u64) -> Piece {
        self.taken.push(code.clone());
        Piece::of(seed, self.text.words(&code))
    }

    /// `imports` stands for those of the test code around it.
    fn module(&mut self, items: &[Item], path: &str, is_of_tests: bool, mut imports: u64) {
        let is_test = |item: &Item| matches!(item, Item::Fn(it) if it.attrs.iter().any(|it| last_name(it.path()) == "test"));
        let is_private = |item: &&Item| matches!(item, Item::Use(it) if matches!(it.vis, syn::Visibility::Inherited));
        let holds_tests = is_of_tests && items.iter().any(is_test);
        for import in items.iter().take_while(|_| holds_tests).filter(is_private) {
            imports = self.take(bytes(import), imports).digest;
        }
        for item in items {
            match item {
                _ if is_test(item) => {
                    let test = self.take(bytes(item), imports);
                    self.all.tests.push((self.source.lines_of(&bytes(item)), test));
                }
                Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                    let is_of_tests = is_of_tests || attributes::exemption(attrs).is_some();
                    self.module(items, &format!("{path} {ident}"), is_of_tests, imports);
                }
                Item::Fn(it) => self.function(path, bytes(it), (&it.attrs, &it.sig, &it.block)),
                Item::Impl(block) if are_plain(&block.attrs) => self.methods(block, path),
                Item::Trait(block) if are_plain(&block.attrs) => {
                    for item in &block.items {
                        let TraitItem::Fn(it) = item else { continue };
                        let Some(body) = &it.default else { continue };
                        let path = format!("{path} {}", block.ident);
                        self.function(&path, bytes(body), (&it.attrs, &it.sig, body));
                    }
                }
                _ => {}
            }
        }
    }

    /// A trait's method is called where nothing names it, so that there is one belongs to the rest.
    fn methods(&mut self, block: &syn::ItemImpl, path: &str) {
        let head = bytes(&block.impl_token).start..bytes(&block.self_ty).end;
        let path = format!("{path} {}", self.text.normalised(&head));
        for item in &block.items {
            let ImplItem::Fn(it) = item else { continue };
            let own = if block.trait_.is_some() { bytes(&it.block) } else { bytes(it) };
            self.function(&path, own, (&it.attrs, &it.sig, &it.block));
        }
    }

    fn function(&mut self, path: &str, own: Bytes, parts: (&[Attribute], &Signature, &Block)) {
        let ((attributes, signature, body), mut inner) = (parts, InnerItems(false));
        inner.visit_block(body);
        if signature.constness.is_some() || inner.0 || !are_plain(attributes) {
            return;
        }
        let name = signature.ident.to_string();
        let count = self.namesakes.entry(format!("{path} {name}")).or_default();
        *count += 1;
        let id = fingerprint(&[path.as_bytes(), name.as_bytes(), &count.to_le_bytes()]);
        let (id, text) = (MutantId(format!("{id:x}")), self.take(own, 0));
        self.all.others.push(Function { id, name, body: bytes(body), text });
    }
}

fn are_plain(attributes: &[Attribute]) -> bool {
    let is_plain = |it: &Attribute| among(&last_name(it.path()), PLAIN_ATTRIBUTES);
    attributes.iter().all(|it| matches!(it.style, AttrStyle::Outer) && is_plain(it))
}

/// Whether a body holds an item that may be of use to code which never enters it.
struct InnerItems(bool);

impl Visit<'_> for InnerItems {
    fn visit_item(&mut self, item: &Item) {
        self.0 |= !matches!(item, Item::Use(_) | Item::Const(_));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "use a::b;
        fn add() { 1 }
        #[cfg(test)] mod tests {
            use super::*;
            struct Helper;
            #[test] fn one() { add() }
            #[tokio::test] async fn two() { helper() }
        }
        impl Drop for A { fn drop(&mut self) { 2 } }
        const fn early() { 3 }";

    /// Which of the rest, the two tests and the two functions an edit changes.
    fn changed(from: &str, to: &str) -> String {
        let digests = |text: &str| {
            let file = Functions::of(&Source::new("src/lib.rs", text));
            let named = |name| Some(&file.others.iter().find(|it| it.name == name)?.text);
            [file.rest.as_ref(), file.test_at(6), file.test_at(7), named("add"), named("drop")]
                .map(|piece| piece.map(|it| it.digest))
        };
        let (was, is) = (digests(FILE), digests(&FILE.replace(from, to)));
        let names = ["rest", "one", "two", "add", "drop"].into_iter().enumerate();
        Vec::from_iter(names.filter(|(at, _)| was[*at] != is[*at]).map(|it| it.1)).join(" ")
    }

    #[test]
    fn an_edit_concerns_its_function_or_the_tests_of_its_module_or_else_the_rest() {
        for (from, to, expected) in [
            ("{ add() }", "{ add(); add() }", "one"),
            ("helper() }\n", "helper() }\n// Why.\n#[test] fn three() {}\nfn new() {}\n", ""),
            ("super::*;", "super::*; use c::d;", "one two"),
            ("add() { 1 }", "add(a: u8) { const B: u8 = 1; B }", "add"),
            ("{ 2 }", "{ 4 }", "drop"),
            ("{ 2 }", "{ 2 } fn more() {}", "rest"),
            ("{ 3 }", "{ 4 }", "rest"),
            ("{ 1 }", "{ impl A for B {} }", "rest add"),
            ("fn add", "#[ctor] fn add", "rest add"),
            ("a::b", "a::c", "rest"),
            ("struct Helper;", "", "rest"),
        ] {
            assert_eq!(changed(from, to), expected, "{to}");
        }
    }

    #[test]
    fn a_new_file_of_tests_adds_nothing_to_the_rest() {
        let rest = |path| Functions::of(&Source::new(path, "use a::b; #[test] fn c() {}")).rest;
        assert_eq!([rest("tests/a.rs"), rest("src/a.rs")].map(|it| it.is_some()), [false, true]);
    }
}
