//! Respells a macro's body as plain Rust: `$x` as a name, and `$( … )*` as one turn of it. Spans
//! stay as they are.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::text::Bytes;

pub(super) struct Expanded {
    pub(super) tokens: TokenStream,
    pub(super) repetitions: Vec<Bytes>,
}

/// The matcher and the body of each rule of a `macro_rules!`.
pub(super) fn rules(tokens: TokenStream) -> Vec<(Group, Group)> {
    let groups = tokens
        .into_iter()
        .filter_map(|it| if let TokenTree::Group(it) = it { Some(it) } else { None });
    groups
        .collect::<Vec<_>>()
        .chunks_exact(2)
        .map(|rule| (rule[0].clone(), rule[1].clone()))
        .collect()
}

pub(super) fn of_rules(tokens: TokenStream) -> Vec<Expanded> {
    let expand = |(matcher, body): (Group, Group)| {
        let mut speller = Speller { sigil: '$', kinds: HashMap::new(), repetitions: Vec::new() };
        speller.learn(matcher.stream());
        Expanded { tokens: speller.respell(body.stream()), repetitions: speller.repetitions }
    };
    rules(tokens).into_iter().map(expand).collect()
}

pub(super) fn of_quote(tokens: TokenStream) -> Expanded {
    let mut speller = Speller { sigil: '#', kinds: HashMap::new(), repetitions: Vec::new() };
    Expanded { tokens: speller.respell(tokens), repetitions: speller.repetitions }
}

struct Speller {
    sigil: char,
    /// Each metavariable's fragment specifier.
    kinds: HashMap<String, String>,
    repetitions: Vec<Bytes>,
}

impl Speller {
    fn learn(&mut self, matcher: TokenStream) {
        let tokens: Vec<_> = matcher.into_iter().collect();
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [TokenTree::Group(group), ..] => self.learn(group.stream()),
                [sigil, name, colon, kind, ..] if is_mark(sigil, '$') && is_mark(colon, ':') => {
                    self.kinds.insert(name.to_string(), kind.to_string());
                }
                _ => {}
            }
        }
    }

    fn respell(&mut self, tokens: TokenStream) -> TokenStream {
        let (tokens, mut plain) = (Vec::from_iter(tokens), TokenStream::new());
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match after {
                [TokenTree::Ident(name), after @ ..] if is_mark(first, self.sigil) => {
                    plain.extend(self.stand_in(first, name));
                    after
                }
                [TokenTree::Group(group), after @ ..]
                    if is_mark(first, self.sigil)
                        && group.delimiter() == Delimiter::Parenthesis =>
                {
                    self.repetitions.push(group.span().byte_range());
                    plain.extend(self.respell(group.stream()));
                    // Its separator, of up to two marks, goes with the operator.
                    let is_operator = |it: &TokenTree| "*+?".chars().any(|mark| is_mark(it, mark));
                    let doubled = after.iter().take(2).filter(|it| is_operator(it)).count() == 2;
                    let last = after
                        .iter()
                        .take(3)
                        .position(is_operator)
                        .map(|at| at + usize::from(doubled));
                    &after[last.map_or(0, |at| at + 1)..]
                }
                _ => {
                    plain.extend([match first {
                        TokenTree::Group(group) => {
                            let mut copy =
                                Group::new(group.delimiter(), self.respell(group.stream()));
                            copy.set_span(group.span());
                            copy.into()
                        }
                        other => other.clone(),
                    }]);
                    after
                }
            };
        }
        plain
    }

    fn stand_in(&self, sigil: &TokenTree, name: &Ident) -> Vec<TokenTree> {
        let span = sigil.span().join(name.span()).unwrap_or(name.span());
        let word = name.to_string();
        // A prefix keeps `$type` from being a keyword, and `$warn` from being taken by its name.
        let ident = if word == "crate" {
            word.clone()
        } else {
            format!("_{}", word.trim_start_matches("r#"))
        };
        let ident = TokenTree::from(Ident::new(&ident, span));
        let mut tokens = match self.kinds.get(&word).map(String::as_str) {
            Some("vis" | "item") => Vec::new(),
            Some("block") => vec![Group::new(Delimiter::Brace, ident.into()).into()],
            Some("lifetime") => vec![Punct::new('\'', Spacing::Joint).into(), ident],
            _ => vec![ident],
        };
        tokens.iter_mut().for_each(|token| token.set_span(span));
        tokens
    }
}

pub(super) fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}
