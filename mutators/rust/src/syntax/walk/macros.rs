//! The macros whose arguments are known to be expressions. Any other is listed as skipped.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Pat, Token};

use super::Walk;
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{extent, macro_extent};
use crate::syntax::needless::WORDING;
use crate::syntax::operators::{Node, Test};
use crate::syntax::shapes::last_name;

impl Walk<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, cx: &Context) {
        let walked = match last_name(&call.path).trim_start_matches("r#") {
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
            self.skip_macro(call);
        }
    }

    pub(super) fn skip_macro(&mut self, call: &Macro) {
        self.skip(macro_extent(call), &format!("inside the macro `{}!`", last_name(&call.path)));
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
