//! Cuts a file into its tests, its other functions and the rest, for the memory of what tests use.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use mutate_core::{MutantId, Source, Switch, fingerprint};
use mutate_memory::{Kind, Piece};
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

/// The rest of a file is at no line, so that nothing is taken to run it.
const NOWHERE: RangeInclusive<u32> = 0..=0;

#[derive(Default)]
pub(crate) struct Pieces {
    all: Vec<Piece>,
    /// For each function that only a running program enters, a switch that does nothing but record that.
    pub(crate) entrances: Vec<(MutantId, Switch)>,
}

impl Pieces {
    pub(crate) fn of(source: &Source) -> Self {
        on_deep_stack(|| Self::parsed(source)).unwrap_or_default()
    }

    /// Any test may depend on a file that is not Rust, unless it is prose that no code names.
    pub(crate) fn of_each(sources: &[Source]) -> Vec<Vec<Piece>> {
        let cut = |source: &Source| {
            let path = &source.path;
            let is_data = path.iter().any(|part| among(part, "src tests examples data fixtures"));
            let is_prose =
                path.extension() == Some("md") && !is_data || path.starts_with(".github");
            let whole = || {
                Piece::whole_file(if is_prose { Kind::Text } else { Kind::Setting }, source.bytes())
            };
            let parsed = (path.extension() == Some("rs")).then(|| Self::parsed(source)).flatten();
            parsed.map_or_else(|| vec![whole()], |it| it.all)
        };
        let pool = deep_stacks(sources.len()).expect("the system starts a thread for each core");
        pool.install(|| sources.par_iter().map(cut).collect())
    }

    fn parsed(source: &Source) -> Option<Self> {
        proc_macro2::extra::invalidate_current_thread_spans();
        let (text, Syntax::File(file)) = parse(source).ok()? else { return None };
        let (pieces, taken, namesakes) = Default::default();
        let mut found = Found { source, text: &text, pieces, taken, namesakes };
        let is_of_tests = source.path.with_extension("").iter().any(|part| part == "tests");
        found.module(&file.items, source.path.as_str(), is_of_tests, 0);
        found.taken.sort_by_key(|it| it.start);
        let is_taken = |token: &&Bytes| {
            let next = found.taken.partition_point(|it| it.end <= token.start);
            found.taken.get(next).is_some_and(|it| it.contains(&token.start))
        };
        let rest = text.tokens().iter().filter(|it| !is_taken(it));
        let rest = Vec::from_iter(rest.map(|it| text.slice(it.clone())));
        found
            .pieces
            .all
            .extend((!rest.is_empty()).then(|| piece(Kind::Setting, NOWHERE, 0, &rest)));
        Some(found.pieces)
    }
}

fn piece(kind: Kind, lines: RangeInclusive<u32>, seed: u64, tokens: &[&str]) -> Piece {
    let bytes = Vec::from_iter(tokens.iter().map(|it| it.as_bytes()));
    Piece::new(kind, lines, seed, &bytes).mentioning(tokens)
}

struct Found<'a> {
    source: &'a Source,
    text: &'a Text<'a>,
    pieces: Pieces,
    taken: Vec<Bytes>,
    namesakes: HashMap<String, usize>,
}

impl Found<'_> {
    fn take(&mut self, kind: Kind, code: Bytes, seed: u64) -> Piece {
        self.taken.push(code.clone());
        piece(kind, self.source.lines_of(&code), seed, &Vec::from_iter(self.text.words(&code)))
    }

    /// `imports` stands for those of the test code around it.
    fn module(&mut self, items: &[Item], path: &str, is_of_tests: bool, mut imports: u64) {
        let is_test = |item: &Item| matches!(item, Item::Fn(it) if it.attrs.iter().any(|it| last_name(it.path()) == "test"));
        let is_private = |item: &&Item| matches!(item, Item::Use(it) if matches!(it.vis, syn::Visibility::Inherited));
        let holds_tests = is_of_tests && items.iter().any(is_test);
        for import in items.iter().take_while(|_| holds_tests).filter(is_private) {
            imports = self.take(Kind::Block, bytes(import), imports).digest;
        }
        for item in items {
            match item {
                _ if is_test(item) => {
                    let test = self.take(Kind::Block, bytes(item), imports);
                    self.pieces.all.push(test);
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
        let key = fingerprint(&[path.as_bytes(), name.as_bytes(), &count.to_le_bytes()]);
        let mut function = self.take(Kind::Function, own, 0).defining([name]);
        function.key = key;
        self.pieces.all.push(function);
        let (at, open, then) = (bytes(body).start + 1, ON.to_owned(), "); ".to_owned());
        let entrance = Switch { span: at..at, open, then, ..Switch::default() };
        self.pieces.entrances.push((MutantId(format!("{key:x}")), entrance));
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
            let file = Pieces::of(&Source::new("src/lib.rs", text)).all;
            let at = |line| file.iter().find(|it| it.lines.contains(&line));
            let named = |name| file.iter().find(|it| it.defines == [name]);
            [at(0), at(6), at(7), named("add"), named("drop")].map(|it| it.map(|it| it.digest))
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
        let count = |path| Pieces::of(&Source::new(path, "use a::b; #[test] fn c() {}")).all.len();
        assert_eq!([count("tests/a.rs"), count("src/a.rs")], [1, 2]);
    }
}
