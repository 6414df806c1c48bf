//! What one file declares: its functions, enums, macros and `impl`s of traits. They are read from its
//! tokens, so that those inside a macro's call are found too.
//!
//! This is all that is known of types without a compiler. It keeps a mutant that could not build
//! from being made.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenTree::{Group, Ident, Punct};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{FnArg, ItemEnum, ReturnType, Signature};

use super::arguments::is_braced;
use super::attributes::is_conditional;
use super::metavariables::{is_mark, rules};
use super::vocabulary::{names_an_effect, only_reports};

/// The name of what is declared follows one of these.
pub(super) const KEYWORDS: &[&str] = &["fn", "enum", "macro_rules", "for"];

pub(super) enum Declaration {
    /// `shape` is None if the signature does not parse. With `acts`, it can change something.
    Function {
        shape: Option<Function>,
        acts: bool,
    },
    /// Its variants without fields.
    Enum(Vec<String>),
    Macro(Macro),
    /// The type implements the trait of this name.
    Impl(String),
}

/// Types are spelled without white space.
#[derive(PartialEq, Eq)]
pub(super) struct Function {
    /// Such as `self` or `&mutself`.
    pub(super) receiver: Option<String>,
    pub(super) parameters: Vec<String>,
    pub(super) result: String,
    /// It refuses something by itself, and does not only pass a failure on.
    pub(super) refuses: bool,
}

/// Its parts are kept as text, since tokens belong to the thread that read them.
pub(super) struct Macro {
    pub(super) attributes: String,
    pub(super) rules: String,
    /// The names and keywords in its rules.
    pub(super) words: HashSet<String>,
    /// It does more than log, or word a failure.
    pub(super) acts: bool,
    /// It defines tests, and no other function.
    pub(super) makes_only_tests: bool,
}

/// By name.
pub(super) fn of(file: TokenStream) -> HashMap<String, Vec<Declaration>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for tokens in levels(file) {
        let each = (0..tokens.len()).filter_map(|at| declaration(&tokens[..at], &tokens[at..]));
        each.for_each(|(name, declaration)| found.entry(name).or_default().push(declaration));
    }
    found
}

/// The tokens at the top, and those of each pair of brackets within.
fn levels(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut levels, mut unread) = (Vec::new(), vec![tokens]);
    while let Some(stream) = unread.pop() {
        let level = Vec::from_iter(stream);
        unread.extend(level.iter().filter_map(|it| match it {
            Group(group) => Some(group.stream()),
            _ => None,
        }));
        levels.push(level);
    }
    levels
}

/// How often a run of tokens starts in the way that `starts` asks for.
fn count(levels: &[Vec<TokenTree>], starts: impl Fn(&[TokenTree]) -> bool) -> usize {
    let runs = levels.iter().flat_map(|level| (0..level.len()).map(|at| &level[at..]));
    runs.filter(|run| starts(run)).count()
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

fn ends_item(token: &TokenTree) -> bool {
    is_braced(token).is_some() || is_mark(token, ';')
}

fn declaration(before: &[TokenTree], rest: &[TokenTree]) -> Option<(String, Declaration)> {
    let item = || rest.iter().position(ends_item).map(|end| &rest[..=end]);
    let (name, declaration) = match rest {
        [Ident(keyword), Ident(name), ..] if keyword == "fn" => (name, function(item()?)?),
        [Ident(keyword), Ident(name), ..] if keyword == "enum" => (name, variants(item()?)?),
        [Ident(keyword), _, Ident(name), Group(rules), ..] if keyword == "macro_rules" => {
            let start = before.iter().rposition(ends_item).map_or(0, |end| end + 1);
            (name, Declaration::Macro(by_example(&before[start..], rules.stream())))
        }
        [Ident(implemented), Ident(keyword), Ident(name), ..] if keyword == "for" => {
            (name, Declaration::Impl(implemented.to_string()))
        }
        _ => return None,
    };
    Some((name.to_string(), declaration))
}

fn function(item: &[TokenTree]) -> Option<Declaration> {
    let (body, head) = item.split_last()?;
    let body = levels(body.clone().into());
    let shape = syn::parse2(stream(head)).ok().map(|it| shape(&it, count(&body, refuses) > 0));
    let is_for_its_result = shape.as_ref().is_some_and(|it| {
        let changes_self = |it: &String| it.starts_with('&') && it.ends_with("mutself");
        !it.result.is_empty() && !it.receiver.as_ref().is_some_and(changes_self)
    });
    let changes = |run: &[TokenTree]| match run {
        [dot, Ident(method), Group(_), ..] => {
            is_mark(dot, '.') && names_an_effect(&method.to_string())
        }
        _ => false,
    };
    Some(Declaration::Function { shape, acts: !is_for_its_result || count(&body, changes) > 0 })
}

fn refuses(run: &[TokenTree]) -> bool {
    match run {
        [Ident(name), Group(_), ..] => name == "Err",
        [Ident(name), Punct(it), ..] => it.as_char() == '!' && (name == "ensure" || name == "bail"),
        [Punct(it), Ident(name), ..] => {
            it.as_char() == '.' && (name == "ok_or" || name == "ok_or_else")
        }
        [Ident(keyword), Ident(value), ..] => keyword == "return" && value == "None",
        _ => false,
    }
}

fn shape(signature: &Signature, refuses: bool) -> Function {
    let spelled = |it: &dyn ToTokens| it.to_token_stream().to_string().replace(' ', "");
    let typed = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(it) => Some(spelled(&it.ty)),
        FnArg::Receiver(_) => None,
    });
    Function {
        receiver: signature.receiver().map(|it| spelled(it)),
        parameters: typed.collect(),
        result: match &signature.output {
            ReturnType::Type(_, result) => spelled(result),
            ReturnType::Default => String::new(),
        },
        refuses,
    }
}

fn variants(item: &[TokenTree]) -> Option<Declaration> {
    let variants = syn::parse2::<ItemEnum>(stream(item)).ok()?.variants.into_iter();
    let plain = variants.filter(|it| it.fields == syn::Fields::Unit && !is_conditional(&it.attrs));
    Some(Declaration::Enum(plain.map(|it| it.ident.to_string()).collect()))
}

fn by_example(attributes: &[TokenTree], body: TokenStream) -> Macro {
    let levels = levels(body.clone());
    let words = levels.iter().flatten().filter(|it| matches!(it, Ident(_)));
    let functions = count(&levels, |run| matches!(&run[0], Ident(it) if it == "fn"));
    let tests = count(&levels, |run| match run {
        [mark, Group(attribute), ..] if is_mark(mark, '#') => {
            let last = attribute.stream().into_iter().last();
            last.is_some_and(|it| it.to_string().ends_with("test"))
        }
        _ => false,
    });
    Macro {
        attributes: stream(attributes).to_string(),
        rules: body.to_string(),
        words: words.map(ToString::to_string).collect(),
        acts: rules(body).iter().any(|(_, body)| acts(body.stream())),
        makes_only_tests: tests > 0 && tests >= functions,
    }
}

/// Whether it assigns, or calls something that seems to change things, outside what it reports.
fn acts(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.split(|token| is_mark(token, ';')).any(|statement| {
        let declares = statement.iter().any(|it| matches!(it, Ident(it) if it == "let"));
        (1..=statement.len()).any(|end| match &statement[..end] {
            [.., Ident(name), mark, Group(_)]
                if is_mark(mark, '!') && only_reports(&name.to_string()) =>
            {
                false
            }
            [.., mark, Group(_)] if is_mark(mark, '#') => false,
            [.., Ident(name), Group(group)]
                if group.delimiter() == Delimiter::Parenthesis
                    && names_an_effect(&name.to_string()) =>
            {
                true
            }
            [.., Group(group)] => acts(group.stream()),
            [.., before, Punct(it)] if it.as_char() == '=' && it.spacing() == Spacing::Alone => {
                !declares && !"=!<>".chars().any(|mark| is_mark(before, mark))
            }
            _ => false,
        })
    })
}
