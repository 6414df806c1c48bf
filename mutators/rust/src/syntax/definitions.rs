//! The functions, enums and macros that a project defines itself, looked up by name. A rule that
//! goes by a name asks here whether the name means what it seems to.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Tree;
use syn::Expr;

use super::declarations::{self, Declaration, Function, KEYWORDS, Macro};
use super::parse::lex;
use super::shapes::callee;

/// For one package, and those of the repository that it depends on.
pub(super) struct Definitions<'a> {
    tree: &'a dyn Tree,
    package: Utf8PathBuf,
    index: OnceLock<Index>,
}

/// A file is parsed only when a name that it may declare is asked for.
#[derive(Default)]
struct Index {
    files: Vec<File>,
    /// By name, the files in which it follows a keyword.
    candidates: HashMap<String, BTreeSet<usize>>,
}

struct File {
    text: String,
    declarations: OnceLock<HashMap<String, Vec<Declaration>>>,
}

/// The folder of the nearest manifest.
pub(super) fn package_of<'p>(tree: &dyn Tree, path: &'p Utf8Path) -> Option<&'p Utf8Path> {
    let holds = |folder: &&Utf8Path| tree.files().binary_search(&folder.join("Cargo.toml")).is_ok();
    path.ancestors().skip(1).find(holds)
}

impl<'a> Definitions<'a> {
    /// Reads nothing until it is asked.
    pub(super) fn new(tree: &'a dyn Tree, package: &Utf8Path) -> Self {
        Self { tree, package: package.to_owned(), index: OnceLock::new() }
    }

    /// The project's function that `call` seems to call, with as many arguments as it takes. All
    /// functions of that name must agree.
    pub(super) fn called(&self, call: &Expr) -> Option<&Function> {
        let (is_method, count) = match call {
            Expr::MethodCall(it) => (true, it.args.len()),
            Expr::Call(it) => (false, it.args.len()),
            _ => return None,
        };
        let name = callee(call)?;
        let mut shapes = self.named(&name).filter_map(|it| match it {
            Declaration::Function { shape, .. } => Some(shape.as_ref()),
            _ => None,
        });
        let first = shapes.next()??;
        let fits = first.receiver.is_some() == is_method && first.parameters.len() == count;
        (fits && shapes.all(|other| other == Some(first))).then_some(first)
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        self.named(name).any(|it| matches!(it, Declaration::Function { .. }))
    }

    /// Whether some function of this name can change something.
    pub(super) fn function_acts(&self, name: &str) -> bool {
        self.named(name).any(|it| matches!(it, Declaration::Function { acts: true, .. }))
    }

    /// The next variant without fields, in the one enum of this name that has `variant`.
    pub(super) fn sibling(&self, of: &str, variant: &str) -> Option<String> {
        let mut next = self.named(of).filter_map(|it| {
            let Declaration::Enum(variants) = it else { return None };
            variants.iter().cycle().nth(variants.iter().position(|name| name == variant)? + 1)
        });
        next.next().filter(|it| *it != variant && next.next().is_none()).cloned()
    }

    pub(super) fn macros(&self, name: &str) -> impl Iterator<Item = &Macro> {
        self.named(name).filter_map(|it| match it {
            Declaration::Macro(it) => Some(it),
            _ => None,
        })
    }

    pub(super) fn macro_says(&self, name: &str, words: &str) -> bool {
        self.macros(name).any(|it| words.split(' ').any(|word| it.words.contains(word)))
    }

    pub(super) fn macro_acts(&self, name: &str) -> bool {
        self.macros(name).any(|it| it.acts)
    }

    /// Whether the package has an `impl` of this trait for the type called `name`.
    pub(super) fn implements(&self, name: &str, implemented: &str) -> bool {
        self.named(name).any(|it| matches!(it, Declaration::Impl(it) if it == implemented))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        let index = self.index.get_or_init(|| self.read());
        let declared = index.candidates.get(name).into_iter().flatten().map(|file| {
            let File { text, declarations } = &index.files[*file];
            declarations.get_or_init(|| declarations::of(lex(text).unwrap_or_default()))
        });
        declared.filter_map(move |file| file.get(name)).flatten()
    }

    fn read(&self) -> Index {
        let text = |path: &Utf8Path| {
            String::from_utf8_lossy(&self.tree.read(path).unwrap_or_default()).into_owned()
        };
        let manifest: toml::Table =
            text(&self.package.join("Cargo.toml")).parse().unwrap_or_default();
        let is_needed =
            |name: &str| manifest.get("dependencies").is_some_and(|all| all.get(name).is_some());
        let is_ours = |file: &&Utf8PathBuf| {
            file.extension() == Some("rs")
                && package_of(self.tree, file).is_none_or(|package| {
                    let ships = !["tests", "examples", "benches"]
                        .iter()
                        .any(|it| file.starts_with(package.join(it)));
                    ships && (package == self.package || package.file_name().is_some_and(is_needed))
                })
        };
        let mut index = Index::default();
        self.tree.files().iter().filter(is_ours).for_each(|file| index.add(text(file)));
        index
    }
}

impl Index {
    fn add(&mut self, text: String) {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));

        for pair in words.windows(2).filter(|pair| KEYWORDS.contains(&pair[0])) {
            self.candidates.entry(pair[1].to_owned()).or_default().insert(self.files.len());
        }
        self.files.push(File { text, declarations: OnceLock::new() });
    }
}
