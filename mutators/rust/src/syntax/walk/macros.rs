//! Macros: the arguments of well-known ones by their meaning, and of any other as far as they read
//! as Rust.

use mutate_core::{Proposal, Skip, SkipKind};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Macro, Pat, Token};

use super::Walk;
use super::expressions::{IN_A_TABLE, LONGEST_LIST};
use super::items::{member, owned_by};
use crate::syntax::arguments::{Piece, QUOTING};
use crate::syntax::context::{Call, Context, Form, Mode};
use crate::syntax::extent::{extent, macro_extent};
use crate::syntax::needless::names_an_error;
use crate::syntax::operators::{Node, Test};
use crate::syntax::shapes::{among, is_constant, last_name, literal};
use crate::syntax::vocabulary::WORDING;
use crate::syntax::{arguments, effects};

/// They turn their arguments into tests.
const TESTS: &str = "proptest prop_compose quickcheck";

impl Walk<'_> {
    /// One in an expression's or a statement's place.
    pub(super) fn macro_call(&mut self, call: &Macro, cx: &Context) {
        let name = last_name(&call.path);
        let walked = match name.trim_start_matches("r#") {
            "vec" => self.vector(call, cx),
            "matches" => self.matches(call, cx),
            "try" | "ready" => self.checks(call, 1, cx),
            "assert" | "ensure" => self.checks(call, 1, &cx.in_mode(Mode::Quoted)),
            "assert_eq" | "assert_ne" => self.checks(call, 2, cx),
            "format" | "format_args" | "print" | "println" => self.formatted(call, 0, cx),
            "write" | "writeln" => self.formatted(call, 1, cx),
            _ => None,
        };
        if walked.is_none() {
            let quotes = among(&name, QUOTING) || cx.own.macro_says(&name, "stringify");
            let outer = cx.call.map(|outer| Call { quotes: quotes || outer.quotes, ..outer });
            self.pieces(call, &Context { call: outer.or(Some(Call { cx, quotes })), ..cx.clone() });
        }
    }

    /// One in an item's place, or with a `name` the definition of one.
    pub(super) fn item_macro(&mut self, call: &Macro, name: Option<&Ident>, cx: &Context) {
        let called = name.map_or_else(|| last_name(&call.path), Ident::to_string);
        if among(&called, TESTS) || cx.own.macros(&called).any(|it| it.makes_only_tests) {
            return self.note(&macro_extent(call), Skip::TEST_CODE, SkipKind::Dormant);
        }
        let owner = name.map(|name| member(&format!("{name}!"), cx));
        // Nothing stands outside it, so what it quotes has no place for a switch.
        let outside = &owned_by(owner.as_ref().unwrap_or(cx.owner), cx);
        let quotes = name.is_none() && cx.own.macro_says(&called, "stringify");
        let quoting = outside.call.or(quotes.then_some(Call { cx: outside, quotes }));
        self.pieces(call, &Context { mode: Mode::RunTime, call: quoting, ..outside.clone() });
    }

    fn pieces(&mut self, call: &Macro, cx: &Context) {
        let (name, mut reading) = (last_name(&call.path), arguments::read(call));
        let is_body = arguments::is_definition(call) || among(&name, QUOTING);
        reading.repetitions.extend(cx.repetitions.into_iter().flatten().cloned());
        let repetitions = (is_body || cx.repetitions.is_some()).then_some(&reading.repetitions[..]);
        let words =
            !is_body && (names_an_error(&name) || cx.own.macro_says(&name, "Err Error panic"));
        let cx = &Context { repetitions, parent: None, wording: cx.wording || words, ..cx.apart() };
        let is_value = |piece: &Piece| matches!(piece, Piece::Expr(it) if is_constant(it));
        let count = reading.pieces.len();
        let is_table = count > LONGEST_LIST && reading.pieces.iter().all(is_value);
        for (index, piece) in reading.pieces.iter().enumerate() {
            match piece {
                // Each switch would repeat the whole table, and all that the macro makes of it.
                Piece::Expr(it) if is_table && index > 0 && index + 1 < count => {
                    let first = self.proposals.len();
                    self.branch(it, false, Form::Operand, cx);
                    let stand_in = |it: &Proposal| (it.edit.clone(), macro_extent(call));
                    self.stand_ins.extend(self.proposals[first..].iter().map(stand_in));
                    self.note(&extent(it), IN_A_TABLE, SkipKind::Logic);
                }
                Piece::Item(item) => self.item(item, cx),
                Piece::Statement(it) => self.statements(std::slice::from_ref(it), false, cx),
                Piece::Expr(it) if matches!(literal(it), Some(Lit::Str(it)) if it.value().contains('{')) =>
                {
                    self.skip(extent(it), "format string");
                }
                Piece::Expr(it) => self.branch(it, false, Form::Operand, cx),
                Piece::Exempt(bytes, why) => self.note(bytes, why, SkipKind::Dormant),
            }
        }
        if reading.pieces.is_empty() {
            self.skip(macro_extent(call), &format!("no Rust inside the macro `{name}!`"));
        }
    }

    fn vector(&mut self, call: &Macro, cx: &Context) -> Option<()> {
        let repeated = || call.parse_body_with(Punctuated::<Expr, Token![;]>::parse_terminated);
        let elements = arguments(call).or_else(|| Some(repeated().ok()?.into_iter().collect()))?;
        self.list(elements.iter().collect(), cx);
        Some(())
    }

    fn matches(&mut self, call: &Macro, cx: &Context) -> Option<()> {
        let (value, pattern, guard) = call.parse_body_with(matches_arguments).ok()?;
        self.expression(&value, cx);
        self.offer(Node::Pattern(&pattern), cx);
        guard.iter().for_each(|guard| self.condition(guard, Test::Guard, cx));
        Some(())
    }

    /// The first `count` arguments are checked, and the rest word the failure.
    fn checks(&mut self, call: &Macro, count: usize, cx: &Context) -> Option<()> {
        for (index, argument) in arguments(call)?.iter().enumerate() {
            if index < count {
                self.expression(argument, cx);
            } else if effects::has_any(argument, cx.own) {
                self.expression(argument, &Context { wording: true, ..cx.apart() });
            } else {
                self.skip(extent(argument), WORDING);
            }
        }
        Some(())
    }

    fn formatted(&mut self, call: &Macro, template: usize, cx: &Context) -> Option<()> {
        for (index, argument) in arguments(call)?.iter().enumerate() {
            match argument {
                _ if index == template => self.skip(extent(argument), "format string"),
                Expr::Assign(named) => self.expression(&named.right, cx),
                _ => self.expression(argument, cx),
            }
        }
        Some(())
    }
}

fn arguments(call: &Macro) -> Option<Vec<Expr>> {
    let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    Some(list.ok()?.into_iter().collect())
}

fn matches_arguments(input: ParseStream) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}
