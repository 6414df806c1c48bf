//! Which other files a file brings into its crate, read from its tokens alone.

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::normalise;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::{Expr, Lit, LitStr, Meta};

use super::attributes::{self, marks_test_code};
use super::guards::{all, not, predicate};
use super::parse::lex;
use super::shapes::literal;

/// Modules and macros that hold modules nest no deeper than this.
const MOST_DEPTH: usize = 16;

/// A `mod name;` or an `include!`.
#[derive(Clone)]
pub(super) struct Declaration {
    /// The files that it may name.
    pub(super) targets: Vec<Utf8PathBuf>,
    pub(super) test_only: bool,
    /// Its offset in the file, and the condition under which `#[cfg_attr]` gives it these targets.
    pub(super) at: usize,
    pub(super) condition: CfgExpr,
}

#[derive(Default)]
pub(super) struct Outline {
    /// The file starts with `#![cfg(test)]`.
    pub(super) test_only: bool,
    pub(super) declarations: Vec<Declaration>,
}

/// Where the code being read looks for its modules.
#[derive(Clone)]
struct Nest<'a> {
    file_folder: &'a Utf8Path,
    /// A file that is a crate's root, or has a `#[path]`, keeps its modules beside it, and any
    /// other in a folder of its name. Only the parent knows which, so both are kept.
    folders: Vec<Utf8PathBuf>,
    test_only: bool,
    depth: usize,
}

impl Outline {
    pub(super) fn of(path: &Utf8Path, text: &str) -> Self {
        let file_folder = path.parent().unwrap_or(path);
        let folders = vec![file_folder.to_owned(), path.with_extension("")];
        let mut outline = Self::default();
        let nest = Nest { file_folder, folders, test_only: false, depth: 0 };
        outline.test_only = outline.read(lex(text).unwrap_or_default(), nest);
        outline
    }

    /// Says whether the code is for tests alone.
    fn read(&mut self, tokens: TokenStream, mut nest: Nest) -> bool {
        use TokenTree::{Group, Ident, Punct};
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut attributes = Vec::new();
        for end in 1..=tokens.len() {
            match &tokens[..end] {
                [.., Punct(hash), Punct(_), Group(inner)] if hash.as_char() == '#' => {
                    nest.test_only |= meta(inner).is_some_and(|meta| marks_test_code(&meta));
                }
                [.., Punct(hash), Group(outer)] if hash.as_char() == '#' => {
                    attributes.extend(meta(outer))
                }
                [.., Ident(keyword), Ident(name), rest] if keyword == "mod" => {
                    let name = name.to_string();
                    self.module(
                        name.trim_start_matches("r#"),
                        rest,
                        &attributes,
                        nest.under(&attributes),
                    );
                    attributes.clear();
                }
                [.., Ident(name), Punct(_), Group(argument)] if name == "include" => {
                    let path = syn::parse2::<LitStr>(argument.stream()).map(|path| path.value());
                    let targets = path.iter().map(|path| nest.file_folder.join(path));
                    self.declare(targets, name.span(), CfgExpr::True, &nest.under(&attributes));
                }
                [.., Group(block)] if block.delimiter() == Delimiter::Brace => {
                    self.read_nested(block, nest.under(&attributes));
                    attributes.clear();
                }
                [.., Punct(end)] if end.as_char() == ';' => attributes.clear(),
                _ => {}
            }
        }
        nest.test_only
    }

    fn read_nested(&mut self, block: &Group, nest: Nest) {
        if nest.depth < MOST_DEPTH {
            self.read(block.stream(), Nest { depth: nest.depth + 1, ..nest });
        }
    }

    fn module(&mut self, name: &str, rest: &TokenTree, attributes: &[Meta], nest: Nest) {
        let path = attributes.iter().find_map(path_attribute);
        let within =
            |name: &str| nest.folders.iter().map(|folder| folder.join(name)).collect::<Vec<_>>();
        for (condition, path) in attributes.iter().filter_map(conditional_path) {
            self.declare(within(&path), rest.span(), condition, &nest);
        }
        match (rest, path) {
            (TokenTree::Group(block), path) => {
                let folders = within(path.as_deref().unwrap_or(name));
                self.read_nested(block, Nest { folders, ..nest });
            }
            (_, Some(path)) => self.declare(within(&path), rest.span(), CfgExpr::True, &nest),
            (_, None) => {
                let targets = [within(&format!("{name}.rs")), within(&format!("{name}/mod.rs"))];
                let others = attributes.iter().filter_map(conditional_path).map(|(it, _)| not(it));
                self.declare(targets.concat(), rest.span(), all(others), &nest);
            }
        }
    }

    fn declare(
        &mut self,
        targets: impl IntoIterator<Item = Utf8PathBuf>,
        place: Span,
        condition: CfgExpr,
        nest: &Nest,
    ) {
        let targets = targets.into_iter().map(|path| normalise(&path)).collect();
        self.declarations.push(Declaration {
            targets,
            test_only: nest.test_only,
            at: place.byte_range().start,
            condition,
        });
    }
}

impl Nest<'_> {
    fn under(&self, attributes: &[Meta]) -> Self {
        Self { test_only: self.test_only || attributes.iter().any(marks_test_code), ..self.clone() }
    }
}

/// Only the attributes that matter are parsed: most are documentation.
fn meta(brackets: &Group) -> Option<Meta> {
    let name = brackets.stream().into_iter().next()?.to_string();
    matches!(name.as_str(), "cfg" | "cfg_attr" | "path")
        .then(|| syn::parse2(brackets.stream()).ok())?
}

fn conditional_path(meta: &Meta) -> Option<(CfgExpr, String)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let path = attributes::arguments(meta).iter().skip(1).find_map(path_attribute)?;
    Some((predicate(list.tokens.clone()), path))
}

fn path_attribute(meta: &Meta) -> Option<String> {
    let value: &Expr = &meta.require_name_value().ok()?.value;
    match literal(value)? {
        Lit::Str(path) => Some(path.value()),
        _ => None,
    }
}
