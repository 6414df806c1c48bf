//! The types that a project's own functions and enums declare. They are all that is known of types
//! without a compiler, and they keep a mutant that could not build from being made.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use quote::ToTokens;
use syn::{FnArg, ItemEnum, ReturnType, Signature};

use super::attributes::is_conditional;

/// Words that show a function to refuse something by itself, and not only pass a failure on.
const REFUSALS: &[&str] = &["Err(", "ensure!", "bail!", ".ok_or", "return None"];

/// What every function of one name agrees on. Types are spelled without white space.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Function {
    /// Such as `self` or `&mutself`.
    pub(super) receiver: Option<String>,
    pub(super) parameters: Vec<String>,
    pub(super) result: String,
    pub(super) refuses: bool,
}

pub(super) struct Signatures {
    /// By name, the text of each function up to its body, and whether that body refuses.
    functions: HashMap<String, Vec<(String, bool)>>,
    enums: HashMap<String, Vec<String>>,
    read: Mutex<HashMap<String, Option<Arc<Function>>>>,
}

impl Signatures {
    pub(super) fn of(texts: &[String]) -> Self {
        let (mut functions, mut enums) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for text in texts {
            for (name, rest) in declared(text, "fn ") {
                let head = &rest[..end_of_head(rest)];
                let body = rest[head.len()..].split("fn ").next().unwrap_or_default();
                let refuses = REFUSALS.iter().any(|word| body.contains(word));
                functions.entry(name.to_owned()).or_default().push((head.to_owned(), refuses));
            }
            for (name, rest) in declared(text, "enum ") {
                enums
                    .entry(name.to_owned())
                    .or_default()
                    .push(rest[..end_of_block(rest)].to_owned());
            }
        }
        Self { functions, enums, read: Mutex::default() }
    }

    pub(super) fn declares(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    pub(super) fn function(&self, name: &str) -> Option<Arc<Function>> {
        let heads = self.functions.get(name)?;
        let agreed = || {
            let mut each = heads.iter().map(|(head, refuses)| function(head, *refuses));
            let first = each.next()??;
            each.all(|other| other.as_ref() == Some(&first)).then(|| Arc::new(first))
        };
        let mut read = mutate_core::lock(&self.read);
        read.entry(name.to_owned()).or_insert_with(agreed).clone()
    }

    /// The next variant without fields, in the one enum of this name that has `variant`.
    pub(super) fn sibling(&self, of: &str, variant: &str) -> Option<String> {
        let units = |text: &String| {
            let variants = syn::parse_str::<ItemEnum>(text).ok()?.variants.into_iter();
            let plain =
                variants.filter(|it| it.fields == syn::Fields::Unit && !is_conditional(&it.attrs));
            let names: Vec<_> = plain.map(|it| it.ident.to_string()).collect();
            let place = names.iter().position(|name| name == variant)?;
            names.into_iter().cycle().nth(place + 1)
        };
        let texts = self.enums.get(of)?.iter().filter(|text| text.contains(variant));
        match &texts.filter_map(units).collect::<Vec<_>>()[..] {
            [next] if next != variant => Some(next.clone()),
            _ => None,
        }
    }
}

/// Each name after the keyword, with the text from the keyword on. Comments declare nothing.
fn declared<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(keyword).filter_map(move |(at, _)| {
        let lead = text[..at].rsplit('\n').next()?;
        let name = text[at + keyword.len()..].split(|it| !is_word(it)).next()?;
        (!lead.contains("//") && !lead.ends_with(is_word)).then_some((name, &text[at..]))
    })
}

/// A `;` inside square brackets belongs to an array's type.
fn end_of_head(text: &str) -> usize {
    let mut depth = 0;
    let ends = |character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == '{' || character == ';' && depth == 0
    };
    text.find(ends).unwrap_or(0)
}

fn end_of_block(text: &str) -> usize {
    let mut depth = 0;
    let closes = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == '}' && depth == 0
    };
    text.find(closes).map_or(0, |at| at + 1)
}

fn function(head: &str, refuses: bool) -> Option<Function> {
    let signature: Signature = syn::parse_str(head).ok()?;
    let spelled = |it: &dyn ToTokens| it.to_token_stream().to_string().replace(' ', "");
    let typed = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(it) => Some(spelled(&it.ty)),
        FnArg::Receiver(_) => None,
    });
    Some(Function {
        receiver: signature.receiver().map(|it| spelled(it)),
        parameters: typed.collect(),
        result: match &signature.output {
            ReturnType::Type(_, result) => spelled(result),
            ReturnType::Default => String::new(),
        },
        refuses,
    })
}
