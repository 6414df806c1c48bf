//! The ways of writing one thing that a lint or a tidy-up chooses between.

use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Path, Token};

use super::Survey;
use crate::syntax::extent::{bytes, extent, macro_extent};
use crate::syntax::shapes::{among, last_name, literal, variable};
use crate::syntax::text::Bytes;
use crate::syntax::vocabulary::{WORDING, macro_call};

impl Survey<'_> {
    fn spell(&mut self, code: &Bytes, spelling: &[u8]) {
        let tokens = self.text.tokens();
        let first = tokens.partition_point(|it| it.start < code.start);
        let own = tokens[first..].iter().take_while(|it| it.start < code.end);
        self.outline.spellings.extend(own.map(|it| (it.start, spelling.to_vec())));
    }

    /// `::std::mem`, `std::mem` and `core::mem` are one module.
    pub(super) fn spell_path(&mut self, path: &Path) {
        let first = path.segments.first().filter(|_| path.segments.len() > 1);
        if let Some(first) = first.filter(|it| among(&it.ident.to_string(), "std core alloc")) {
            self.spell(&(bytes(path).start..bytes(&first.ident).start), b"");
            self.spell(&bytes(&first.ident), b"std");
        }
    }

    /// Other words in the product's messages leave the logic around them as it was.
    pub(super) fn spell_message(&mut self, message: &Bytes) {
        let tokens = self.text.tokens();
        let first = tokens.partition_point(|it| it.start < message.start);
        for token in tokens[first..].iter().take_while(|it| it.start < message.end) {
            let text = self.text.slice(token.clone());
            if !self.in_tests() && text.starts_with('"') && text.contains(' ') {
                self.outline.spellings.insert(token.start, b"words".to_vec());
            }
        }
    }

    pub(super) fn spell_macro(&mut self, call: &Macro) -> Option<()> {
        let list = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok();
        match last_name(&call.path).as_str() {
            _ if macro_call(call) == Some(WORDING) => self.spell_message(&macro_extent(call)),
            "assert" | "ensure" => self.spell_message(&extent(list()?.get(1)?)),
            "assert_eq" | "assert_ne" => self.spell_message(&extent(list()?.get(2)?)),
            "format" | "format_args" | "print" | "println" => self.spell_format(list()?.iter())?,
            "write" | "writeln" => self.spell_format(list()?.iter().skip(1))?,
            _ => {}
        }
        Some(())
    }

    /// `format!("{}", name)` is `format!("{name}")`.
    fn spell_format<'e>(&mut self, mut arguments: impl Iterator<Item = &'e Expr>) -> Option<()> {
        let first = arguments.next()?;
        let Lit::Str(template) = literal(first)? else { return None };
        let (mut spelled, mut end, mut inlined) = (String::new(), extent(first).end, Vec::new());
        for piece in template.value().replace("{{", "\0").split_inclusive('{') {
            if spelled.ends_with('{') && piece.starts_with(['}', ':']) {
                let argument = arguments.next()?;
                if let Some(name) = variable(argument) {
                    spelled += &name.to_string();
                    inlined.push(end..extent(argument).end);
                }
                end = extent(argument).end;
            }
            spelled += piece;
        }
        // A width or a position may take an argument too.
        let is_plain = arguments.next().is_none();
        inlined.iter().filter(|_| is_plain).for_each(|it| self.spell(it, b""));
        is_plain.then(|| {
            _ = self
                .outline
                .spellings
                .entry(extent(first).start)
                .or_insert(format!("\"{spelled}").into())
        })
    }
}
