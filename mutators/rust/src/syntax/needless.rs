//! What nobody should test, and the reason that the report gives for leaving it alone. Most is known
//! by its name, unless the project gives that name a meaning of its own.

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use mutate_core::{Skip, is_tuning_name};
use syn::visit::Visit;
use syn::{BinOp, Block, Expr, Lit, Macro, Member, Stmt, visit};

use super::context::Context;
use super::definitions::Definitions;
use super::locals::{HINTS, is_hint};
use super::secrets;
use super::shapes::{
    among, callee, calls, is_comparison, is_constant, is_place, last_name, literal, number,
    operands, sole_value,
};
use super::vocabulary::{DEBUG_ASSERTION, METRICS, WORDING, macro_call};

const IMPOSSIBLE: &str = "a check for what cannot happen";
const PLATFORM: &str = "depends on the platform";
const PAUSE: &str = "a pause";
pub(super) const HINT: &str = "capacity hint";

const PAUSES: &str = "sleep park_timeout snooze";
/// They add to a metric or a span, when their receiver is named as one.
const MEASURING: &str = "inc inc_by dec increment decrement observe record set absolute add";
const MEASURES: &str = "metric metrics span histogram";

/// Traits whose `size_hint` promises nothing.
const HINTING: &str = "Iterator Stream AsyncIterator SeqAccess MapAccess Arbitrary";

/// Calls that mark a place which no test can reach.
const DEAD_ENDS: &str = "unreachable unreachable_unchecked handle_alloc_error";

/// Calls whose string arguments word a failure.
const FAILURES: &str = "Err expect expect_err context with_context wrap_err wrap_err_with ok_or \
    ok_or_else map_err custom invalid_value invalid_type invalid_length expect_throw";

/// The methods of a command line's builder that only word its help.
const HELPING: &str = "help long_help about long_about before_help after_help before_long_help \
    after_long_help help_heading next_help_heading help_template override_usage value_name value_names author \
    term_width max_term_width display_order";

/// Words in the names of constants that hold a program's help.
const HELP: &str = "HELP USAGE ABOUT";

/// Whether code that is needless by its names calls something that only shares such a name.
pub(super) fn is_misnamed(expr: &Expr, own: &Definitions<'_>) -> bool {
    struct Search<'a>(&'a Definitions<'a>, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_macro(&mut self, call: &Macro) {
            let of_a_library = call.path.segments.len() > 1
                && among(&call.path.segments[0].ident.to_string(), "log tracing std core");
            self.1 |= macro_call(call).is_some()
                && !of_a_library
                && self.0.macro_acts(&last_name(&call.path));
        }
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 |= calls(expr, HINTS) && !is_hint(expr, self.0);
            let is_own = || callee(expr).is_some_and(|name| self.0.has_function(&name));
            let by_name =
                calls(expr, PAUSES) || calls(expr, MEASURING) && expression(expr).is_some();
            self.1 |= by_name && is_own();
            visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(own, false);
    search.visit_expr(expr);
    search.1
}

/// Why an expression, with all that is in it, is left alone.
pub(super) fn expression(expr: &Expr) -> Option<&'static str> {
    match expr {
        Expr::Macro(call) => macro_call(&call.mac),
        Expr::Call(_) | Expr::MethodCall(_) if calls(expr, HINTS) => Some(HINT),
        Expr::Call(_) | Expr::MethodCall(_) if calls(expr, PAUSES) => Some(PAUSE),
        Expr::Await(it) if calls(&it.base, PAUSES) => Some(PAUSE),
        Expr::MethodCall(it) if calls(expr, MEASURING) && is_a_measure(&it.receiver) => {
            Some(METRICS)
        }
        Expr::If(it) if is_debug_build(&it.cond) && it.else_branch.is_none() => {
            Some(DEBUG_ASSERTION)
        }
        Expr::If(it)
            if it.else_branch.is_none() && is_dead_end(&it.then_branch) && !acts(&it.cond) =>
        {
            Some(IMPOSSIBLE)
        }
        Expr::Binary(it)
            if is_comparison(&it.op)
                && (is_platform(&it.left) || is_platform(&it.right))
                && is_fixed(expr) =>
        {
            Some(PLATFORM)
        }
        Expr::Binary(it) if is_comparison(&it.op) && is_past_any_length(&it.left, &it.right) => {
            Some(IMPOSSIBLE)
        }
        Expr::Binary(it) if matches!(it.op, BinOp::And(_)) && is_elsewhere(&it.left) => {
            Some(PLATFORM)
        }
        Expr::If(it) if !acts(&it.cond) => {
            let otherwise = it.else_branch.as_ref();
            block(&it.then_branch).filter(|_| otherwise.is_none_or(|(_, it)| idle(it).is_some()))
        }
        Expr::Block(it) => block(&it.block),
        _ => None,
    }
}

fn is_a_measure(receiver: &Expr) -> bool {
    let is_named = |name: String| {
        name.to_lowercase().rsplit('_').next().is_some_and(|word| among(word, MEASURES))
    };
    match receiver {
        Expr::Macro(it) => macro_call(&it.mac) == Some(METRICS),
        Expr::Path(it) => it.path.segments.iter().any(|it| is_named(it.ident.to_string())),
        Expr::Field(it) => {
            matches!(&it.member, Member::Named(name) if is_named(name.to_string()))
                || is_a_measure(&it.base)
        }
        Expr::MethodCall(it) => it.method == "with_label_values" || is_a_measure(&it.receiver),
        Expr::Call(it) => is_a_measure(&it.func),
        _ => false,
    }
}

/// Whether the mutants in code that has this reason are counted apart, for their ids.
pub(super) fn counts_apart(why: &str) -> bool {
    why != PAUSE && why != METRICS
}

/// Why a block is left alone: none of its statements has an effect that a test should check.
pub(super) fn block(block: &Block) -> Option<&'static str> {
    let reasons = block.stmts.iter().map(|statement| match statement {
        Stmt::Expr(expr, _) => idle(expr),
        Stmt::Macro(call) => macro_call(&call.mac).filter(|why| *why != WORDING),
        _ => None,
    });
    let reasons: Vec<_> = reasons.collect::<Option<_>>()?;
    reasons.iter().find(|why| !counts_apart(why)).or(reasons.first()).copied()
}

/// That a panic happens matters, though its wording does not.
pub(super) fn idle(expr: &Expr) -> Option<&'static str> {
    expression(expr).filter(|why| *why != WORDING)
}

/// In `if let Err(error) = save(a + b) { warn!(..) }` the condition does the work.
fn acts(condition: &Expr) -> bool {
    matches!(condition, Expr::Let(it) if !is_place(&it.expr))
}

fn is_dead_end(block: &Block) -> bool {
    match &block.stmts[..] {
        [Stmt::Expr(expr, _)] => never_runs(expr),
        [Stmt::Macro(call)] => among(&last_name(&call.mac.path), DEAD_ENDS),
        _ => false,
    }
}

pub(super) fn never_runs(expr: &Expr) -> bool {
    match expr {
        Expr::Block(it) => is_dead_end(&it.block),
        Expr::Unsafe(it) => is_dead_end(&it.block),
        _ => calls(expr, DEAD_ENDS),
    }
}

fn is_platform(expr: &Expr) -> bool {
    calls(expr, "size_of align_of")
        || matches!(expr, Expr::Path(it) if last_name(&it.path) == "BITS"
            || it.path.segments.iter().any(|it| it.ident == "consts") && among(&last_name(&it.path), "OS FAMILY ARCH"))
}

fn is_fixed(comparison: &Expr) -> bool {
    operands(comparison).into_iter().all(|side| is_platform(side) || is_constant(side))
}

/// `len() > u32::MAX as usize`, which a test would need gigabytes to meet.
fn is_past_any_length(length: &Expr, limit: &Expr) -> bool {
    let uncast =
        |it| if let &Expr::Cast(syn::ExprCast { ref expr, .. }) = it { &**expr } else { it };
    let Expr::Path(limit) = uncast(limit) else { return false };
    let names = Vec::from_iter(limit.path.segments.iter().map(|it| it.ident.to_string()));
    calls(uncast(length), "len")
        && matches!(&names[..], [.., of, max] if max == "MAX" && among(of, "u32 i32 u64 i64 usize isize"))
}

/// Whether it is a `cfg!` for a platform on which `mutate` does not run, or starts with one.
pub(super) fn is_elsewhere(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) => matches!(it.op, BinOp::And(_)) && is_elsewhere(&it.left),
        Expr::Macro(it) if calls(condition, "cfg") => {
            let predicate = it.mac.tokens.to_string().parse::<CfgExpr>();
            predicate.is_ok_and(|it| needs_another_platform(&it))
        }
        _ => false,
    }
}

fn needs_another_platform(predicate: &CfgExpr) -> bool {
    match predicate {
        CfgExpr::All(parts) => parts.iter().any(needs_another_platform),
        CfgExpr::Any(parts) => parts.iter().all(needs_another_platform),
        CfgExpr::Not(inner) => inner.to_string() == "unix",
        CfgExpr::Value(Cfg::Name(name)) => name == "windows",
        CfgExpr::Value(Cfg::KeyPair(key, value)) => match key.as_str() {
            "target_os" => !among(value, "linux macos"),
            "target_family" => value != "unix",
            _ => false,
        },
        CfgExpr::True | CfgExpr::False => false,
    }
}

/// Whether the arguments of this call only word or lay out the help of a command line.
pub(super) fn words_help(call: &Expr) -> bool {
    let receivers = std::iter::successors(Some(call), |it| match it {
        Expr::MethodCall(it) => Some(&*it.receiver),
        _ => None,
    });
    let is_a_builder = |root: &Expr| {
        matches!(root, Expr::Call(it) if matches!(&*it.func, Expr::Path(it)
            if it.path.segments.iter().any(|it| among(&it.ident.to_string(), "Arg Command App"))))
            || calls(root, "arg command")
    };
    matches!(call, Expr::MethodCall(_))
        && calls(call, HELPING)
        && receivers.last().is_some_and(is_a_builder)
}

fn is_debug_build(condition: &Expr) -> bool {
    matches!(condition, Expr::Macro(it) if it.mac.tokens.to_string() == "debug_assertions")
}

/// Why a whole function is left alone. `implemented` is the trait of its `impl`.
pub(super) fn function(
    name: &str,
    body: &Block,
    implemented: &str,
    cx: &Context,
) -> Option<&'static str> {
    let of = cx.owner.self_type.as_deref().unwrap_or_default();
    match (implemented, name) {
        ("Debug", "fmt") if !secrets::are_hidden(of, body, cx.fields, cx.text) => {
            Some("debug output")
        }
        ("Display", "fmt") if names_an_error(of) || cx.own.implements(of, "Error") => Some(WORDING),
        _ if name.split('_').any(|word| among(word, "doc help usage about"))
            && sole_value(body).is_some_and(is_prose) =>
        {
            Some("help text")
        }
        ("Hasher", _) => Some("the mixing of a hash"),
        ("Error", "description") | ("Visitor", "expecting") => Some(WORDING),
        (_, "size_hint")
            if among(implemented, HINTING) && !cx.own.implements(of, "ExactSizeIterator") =>
        {
            Some(HINT)
        }
        _ => None,
    }
}

fn is_prose(value: &Expr) -> bool {
    matches!(literal(value), Some(Lit::Str(it)) if it.value().contains(char::is_whitespace))
}

/// Why a `const` or a `static` is left alone.
pub(super) fn constant(name: &str, value: &Expr) -> Option<&'static str> {
    // `const _` also gives a scope of their own to items such as an `impl`.
    let holds_code = matches!(value, Expr::Block(it) if it.block.stmts.iter().any(|it| matches!(it, Stmt::Item(syn::Item::Impl(_)))));
    match name {
        "_" if !holds_code => Some("compile-time assertion"),
        _ if is_prose(value) && name.split('_').any(|word| among(word, HELP)) => Some("help text"),
        _ if is_tuning(name, value) => Some(Skip::TUNING),
        _ => None,
    }
}

/// A constant, a field or a variable that only tunes the code.
pub(super) fn is_tuning(name: &str, value: &Expr) -> bool {
    fn is_amount(value: &Expr) -> bool {
        let is_sum = matches!(value, Expr::Binary(_) | Expr::Paren(_) | Expr::Cast(_));
        let is_made_of_amounts = match value {
            Expr::Call(it) => {
                calls(value, "from_secs from_millis Some") && it.args.iter().all(is_amount)
            }
            _ => is_sum && operands(value).into_iter().all(is_amount),
        };
        number(value).is_some_and(|it| it > 0.0) || is_made_of_amounts
    }
    is_tuning_name(name) && is_amount(value)
}

/// Whether the strings among the operands of `expr` word a failure.
pub(super) fn words_a_failure(expr: &Expr) -> bool {
    match expr {
        Expr::Struct(it) => is_of_an_error(&it.path),
        _ if words_a_failure_of_type(expr) => true,
        _ => callee(expr).is_some_and(|name| among(&name, FAILURES) || names_an_error(&name)),
    }
}

/// Whether a call that seems to word a failure is the project's own, such as a parser's `expect`.
pub(super) fn takes_data(call: &Expr, own: &Definitions<'_>) -> bool {
    let gives_up = |name: &str| {
        name.starts_with("invalid_") || name == "custom" && words_a_failure_of_type(call)
    };
    callee(call)
        .is_some_and(|name| among(&name, FAILURES) && !gives_up(&name) && own.has_function(&name))
        && !matches!(call, Expr::MethodCall(it) if !is_place(&it.receiver))
}

fn words_a_failure_of_type(call: &Expr) -> bool {
    matches!(call, Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if is_of_an_error(&it.path)))
}

fn is_of_an_error(path: &syn::Path) -> bool {
    path.segments.iter().any(|it| names_an_error(&it.ident.to_string()))
}

pub(super) fn names_an_error(name: &str) -> bool {
    let endings = ["Error", "ErrorKind", "Err", "error", "_err"];
    endings.iter().any(|ending| name.ends_with(ending)) || name == "err"
}
