//! The functions and macros that a project defines itself, looked up by name in its text. A rule
//! that goes by a name asks here whether the name means what it seems to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Tree;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::Expr;

use super::arguments::is_braced;
use super::metavariables::is_mark;
use super::parse::lex;
use super::shapes::{among, callee};
use super::signatures::{Function, Signatures};
use super::vocabulary::{names_an_effect, only_reports};

/// For one package, and those of the repository that it depends on.
pub(super) struct Definitions<'a> {
    tree: &'a dyn Tree,
    package: Utf8PathBuf,
    texts: OnceLock<Vec<String>>,
    signatures: OnceLock<Signatures>,
    found: Mutex<HashMap<String, Arc<Vec<Definition>>>>,
}

/// As text, since tokens belong to the thread that read them.
pub(super) struct Definition {
    /// The attributes before a macro, or a function's signature.
    pub(super) head: String,
    pub(super) body: String,
}

/// The folder of the nearest manifest.
pub(super) fn package_of<'p>(tree: &dyn Tree, path: &'p Utf8Path) -> Option<&'p Utf8Path> {
    let holds = |folder: &&Utf8Path| tree.files().binary_search(&folder.join("Cargo.toml")).is_ok();
    path.ancestors().skip(1).find(holds)
}

impl<'a> Definitions<'a> {
    /// Reads nothing until it is asked.
    pub(super) fn new(tree: &'a dyn Tree, package: &Utf8Path) -> Self {
        Self {
            tree,
            package: package.to_owned(),
            texts: OnceLock::new(),
            signatures: OnceLock::new(),
            found: Mutex::default(),
        }
    }

    pub(super) fn signatures(&self) -> &Signatures {
        self.signatures.get_or_init(|| Signatures::of(self.texts()))
    }

    /// The project's function that `call` seems to call, with as many arguments as it takes.
    pub(super) fn called(&self, call: &Expr) -> Option<Arc<Function>> {
        let (is_method, count) = match call {
            Expr::MethodCall(it) => (true, it.args.len()),
            Expr::Call(it) => (false, it.args.len()),
            _ => return None,
        };
        let fits =
            |it: &Arc<Function>| it.receiver.is_some() == is_method && it.parameters.len() == count;
        self.signatures().function(&callee(call)?).filter(fits)
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        self.signatures().declares(name)
    }

    /// Whether some function of this name can change something.
    pub(super) fn function_acts(&self, name: &str) -> bool {
        let acts = |Definition { head, body }: &Definition| {
            let mut calls =
                body.split('.').skip(1).filter_map(|rest| Some(rest.split_once('(')?.0.trim()));
            head.contains("& mut self") || !head.contains("->") || calls.any(names_an_effect)
        };
        self.named("fn ", name).iter().any(acts)
    }

    pub(super) fn macros(&self, name: &str) -> Arc<Vec<Definition>> {
        self.named("macro_rules! ", name)
    }

    pub(super) fn macro_says(&self, name: &str, words: &str) -> bool {
        let says =
            |it: &Definition| it.body.split(|it: char| !is_word(it)).any(|word| among(word, words));
        self.macros(name).iter().any(says)
    }

    /// Whether the project's macro of this name does more than log, or word a failure.
    pub(super) fn macro_acts(&self, name: &str) -> bool {
        let bodies =
            |it: &Definition| super::metavariables::rules(lex(&it.body).unwrap_or_default());
        self.macros(name).iter().flat_map(bodies).any(|(_, body)| acts(body.stream()))
    }

    /// Whether the package has an `impl` of this trait for the type called `name`.
    pub(super) fn implements(&self, name: &str, implemented: &str) -> bool {
        let said = |text: &String| {
            let mut impls =
                text.match_indices(implemented).filter(|(at, _)| !text[..*at].ends_with(is_word));
            impls.any(|(at, _)| {
                let words = text[at..].split(|it| !is_word(it)).filter(|it| !it.is_empty());
                words.take(3).eq([implemented, "for", name])
            })
        };
        self.texts().iter().any(said)
    }

    fn named(&self, keyword: &str, name: &str) -> Arc<Vec<Definition>> {
        let key = format!("{keyword}{name}");
        let lock = || mutate_core::lock(&self.found);
        let known = lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let defines =
                |text: &&String| text.split(&key).skip(1).any(|rest| !rest.starts_with(is_word));
            let mut found = Vec::new();
            for text in self.texts().iter().filter(defines) {
                find(lex(text).unwrap_or_default(), keyword == "fn ", name, 0, &mut found);
            }
            Arc::clone(lock().entry(key.clone()).or_insert(Arc::new(found)))
        })
    }

    fn texts(&self) -> &[String] {
        self.texts.get_or_init(|| {
            let text = |path: &Utf8Path| {
                String::from_utf8_lossy(&self.tree.read(path).unwrap_or_default()).into_owned()
            };
            let manifest: toml::Table =
                text(&self.package.join("Cargo.toml")).parse().unwrap_or_default();
            let is_needed = |name: &str| {
                manifest.get("dependencies").is_some_and(|all| all.get(name).is_some())
            };
            let is_ours = |file: &&Utf8PathBuf| {
                file.extension() == Some("rs")
                    && package_of(self.tree, file).is_none_or(|package| {
                        let ships = !["tests", "examples", "benches"]
                            .iter()
                            .any(|it| file.starts_with(package.join(it)));
                        ships
                            && (package == self.package
                                || package.file_name().is_some_and(is_needed))
                    })
            };
            self.tree.files().iter().filter(is_ours).map(|file| text(file)).collect()
        })
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Definitions lie in modules and blocks no deeper than this.
const MOST_DEPTH: usize = 8;

fn find(
    tokens: TokenStream,
    function: bool,
    name: &str,
    depth: usize,
    found: &mut Vec<Definition>,
) {
    let tokens = Vec::from_iter(tokens);
    let text = |tokens: &[TokenTree]| TokenStream::from_iter(tokens.iter().cloned()).to_string();
    let ends_item = |token: &TokenTree| is_braced(token).is_some() || is_mark(token, ';');
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [TokenTree::Ident(keyword), TokenTree::Ident(it), rest @ ..]
                if function && keyword == "fn" && it == name =>
            {
                let end = rest.iter().position(ends_item).unwrap_or(0);
                let head = text(&rest[..end]).replace("&mut", "& mut");
                found
                    .push(Definition { head, body: text(rest.get(end..=end).unwrap_or_default()) });
            }
            [TokenTree::Ident(keyword), _, TokenTree::Ident(it), TokenTree::Group(rules), ..]
                if !function && keyword == "macro_rules" && it == name =>
            {
                let start = tokens[..at].iter().rposition(ends_item).map_or(0, |end| end + 1);
                found.push(Definition {
                    head: text(&tokens[start..at]),
                    body: rules.stream().to_string(),
                });
            }
            [TokenTree::Group(group), ..]
                if group.delimiter() == Delimiter::Brace && depth < MOST_DEPTH =>
            {
                find(group.stream(), function, name, depth + 1, found);
            }
            _ => {}
        }
    }
}

/// Whether it assigns, or calls something that seems to change things, outside what it reports.
fn acts(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    let ends_statement = |token: &TokenTree| is_mark(token, ';');
    tokens.split(ends_statement).any(|statement| {
        let declares = statement.iter().any(|it| matches!(it, TokenTree::Ident(it) if it == "let"));
        (1..=statement.len()).any(|end| match &statement[..end] {
            [.., TokenTree::Ident(name), mark, TokenTree::Group(_)]
                if is_mark(mark, '!') && only_reports(&name.to_string()) =>
            {
                false
            }
            [.., mark, TokenTree::Group(_)] if is_mark(mark, '#') => false,
            [.., TokenTree::Ident(name), TokenTree::Group(group)]
                if group.delimiter() == Delimiter::Parenthesis
                    && names_an_effect(&name.to_string()) =>
            {
                true
            }
            [.., TokenTree::Group(group)] => acts(group.stream()),
            [.., before, TokenTree::Punct(it)]
                if it.as_char() == '=' && it.spacing() == Spacing::Alone =>
            {
                !declares && !"=!<>".chars().any(|mark| is_mark(before, mark))
            }
            _ => false,
        })
    })
}
