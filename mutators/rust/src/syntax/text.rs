//! A file's text as its tokens, so that any part can be read without its comments and line breaks.

use std::borrow::Cow;
use std::ops::Range;

use mutate_core::Edit;
use proc_macro2::{Literal, TokenStream, TokenTree};
use syn::Lit;

/// A range of the file's bytes.
pub(super) type Bytes = Range<usize>;

pub(super) struct Text<'a> {
    source: &'a str,
    /// In order. A bracket is a token, as is each character of an operator.
    tokens: Vec<Bytes>,
}

impl<'a> Text<'a> {
    pub(super) fn new(source: &'a str, tokens: TokenStream) -> Self {
        let mut text = Self { source, tokens: Vec::new() };
        text.record(tokens);
        text
    }

    fn record(&mut self, tokens: TokenStream) {
        for token in tokens {
            let bytes = token.span().byte_range();
            // The lexer turns a doc comment into an attribute whose tokens all span the comment.
            if bytes.len() > 1 && self.source[bytes.start..].starts_with('/') {
                continue;
            }
            if let TokenTree::Group(group) = token {
                self.tokens.push(bytes.start..bytes.start + 1);
                self.record(group.stream());
                self.tokens.push(bytes.end - 1..bytes.end);
            } else {
                self.tokens.push(bytes);
            }
        }
    }

    pub(super) fn source(&self) -> &'a str {
        self.source
    }

    pub(super) fn slice(&self, bytes: Bytes) -> &'a str {
        &self.source[bytes]
    }

    fn within(&self, bytes: &Bytes) -> &[Bytes] {
        let index = |offset| self.tokens.partition_point(|token| token.start < offset);
        &self.tokens[index(bytes.start)..index(bytes.end)]
    }

    pub(super) fn words(
        &self,
        bytes: &Bytes,
    ) -> impl ExactSizeIterator<Item = &'a str> + use<'a, '_> {
        self.within(bytes).iter().map(|token| self.slice(token.clone()))
    }

    pub(super) fn tokens(&self) -> &[Bytes] {
        &self.tokens
    }

    /// Whether each bracket in these bytes has its partner in them.
    pub(super) fn is_balanced(&self, bytes: &Bytes) -> bool {
        let depth = self.words(bytes).try_fold(0_usize, |depth, word| match word {
            "(" | "[" | "{" => Some(depth + 1),
            ")" | "]" | "}" => depth.checked_sub(1),
            _ => Some(depth),
        });
        depth == Some(0)
    }

    /// Whether any token lies in these bytes, even in part.
    pub(super) fn has_code(&self, bytes: &Bytes) -> bool {
        let next = self.tokens.partition_point(|token| token.end <= bytes.start);
        self.tokens.get(next).is_some_and(|token| token.start < bytes.end)
    }

    /// The tokens, less those that a formatter adds and removes. Ids are made from this.
    pub(super) fn normalised(&self, bytes: &Bytes) -> String {
        let kept = self.words(bytes).filter(|word| !matches!(*word, "," | ";" | "{" | "}"));
        kept.collect::<Vec<_>>().join(" ").replace("\r\n", "\n")
    }

    /// The code on one line, with `splices` made. They are in order, and split no token.
    pub(super) fn one_line(&self, bytes: &Bytes, splices: &[Edit]) -> String {
        let (mut line, mut from) = (String::new(), bytes.start);
        for splice in splices {
            self.flatten(from..splice.range.start, &mut line);
            line.push_str(&splice.replacement);
            from = splice.range.end;
        }
        self.flatten(from..bytes.end, &mut line);
        line
    }

    fn flatten(&self, bytes: Bytes, line: &mut String) {
        let mut end = bytes.start;
        for token in self.within(&bytes) {
            if token.start > end {
                line.push(' ');
            }
            line.push_str(&unbroken(self.slice(token.clone())));
            end = token.end;
        }
        if bytes.end > end {
            line.push(' ');
        }
    }
}

/// Spells a literal that spans lines with escapes. The compiler reads CRLF in one as LF.
fn unbroken(token: &str) -> Cow<'_, str> {
    if !token.contains('\n') {
        return token.into();
    }
    let literal = match syn::parse_str(&token.replace("\r\n", "\n")) {
        Ok(Lit::Str(text)) => Literal::string(&text.value()),
        Ok(Lit::ByteStr(bytes)) => Literal::byte_string(&bytes.value()),
        Ok(Lit::CStr(text)) => Literal::c_string(&text.value()),
        _ => return token.replace('\n', "\\n").into(),
    };
    literal.to_string().into()
}
