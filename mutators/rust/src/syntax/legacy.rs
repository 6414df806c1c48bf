//! Respells the tokens of editions 2015 and 2018 so that `syn` takes them. Spans stay as they are.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

const LATER_KEYWORDS: &[&str] = &["async", "await", "try", "gen"];

pub(super) fn modernise(tokens: TokenStream) -> TokenStream {
    respell(tokens, false)
}

fn respell(tokens: TokenStream, in_trait: bool) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut respelled = Vec::with_capacity(tokens.len());
    let (mut trait_head, mut signature) = (false, false);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        match token {
            TokenTree::Ident(word) if is_plain_name(word, next) => {
                respelled.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            TokenTree::Ident(word) => {
                trait_head |= word == "trait";
                signature |= in_trait && word == "fn";
                if is_closure_trait(word, next) {
                    mark_trait_object(&mut respelled, word);
                }
                respelled.push(token.clone());
            }
            TokenTree::Group(group) => {
                let braces = group.delimiter() == Delimiter::Brace;
                // A trait's method may leave its parameters unnamed, and nothing here reads them.
                let parameters = signature && group.delimiter() == Delimiter::Parenthesis;
                let inside = if parameters { TokenStream::new() } else { group.stream() };
                let mut copy = Group::new(group.delimiter(), respell(inside, trait_head && braces));
                copy.set_span(group.span());
                respelled.push(copy.into());
                trait_head &= !braces;
                signature &= !braces;
            }
            _ => {
                signature &= !is(token, ";") && !is(token, "-");
                respelled.push(token.clone());
            }
        }
    }
    respelled.into_iter().collect()
}

fn is_plain_name(word: &Ident, next: Option<&TokenTree>) -> bool {
    let bound_follows = match next {
        Some(TokenTree::Ident(next)) => next != "as" && next != "in",
        Some(next) => is(next, "'"),
        None => false,
    };
    LATER_KEYWORDS.iter().any(|keyword| word == keyword) || (word == "dyn" && !bound_follows)
}

fn is_closure_trait(word: &Ident, next: Option<&TokenTree>) -> bool {
    ["Fn", "FnMut", "FnOnce"].iter().any(|name| word == name)
        && matches!(next, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis)
}

/// Puts `dyn` before the path that is about to end in `name`, unless it is a bound.
fn mark_trait_object(before: &mut Vec<TokenTree>, name: &Ident) {
    let mut start = before.len();
    while start >= 2 && is(&before[start - 1], ":") && is(&before[start - 2], ":") {
        start -= 2;
        if start > 0 && matches!(&before[start - 1], TokenTree::Ident(word) if word != "mut") {
            start -= 1;
        }
    }
    if start > 0 && is(&before[start - 1], ">") {
        start = before.iter().rposition(|token| is(token, "for")).unwrap_or(start);
    }
    let bound = start > 0 && [":", "+", "impl", "dyn"].iter().any(|t| is(&before[start - 1], t));
    if !bound {
        before.insert(start, Ident::new("dyn", name.span()).into());
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}
