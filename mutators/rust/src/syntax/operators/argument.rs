//! Calls of the project's own functions: two arguments of one type swapped, a flag turned off, and
//! a call that gives what it takes replaced by its argument.

use syn::Expr;

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::{Context, Mode};
use crate::syntax::declarations::Function;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{among, callee, is_place, literal};

const FAMILY: &str = "argument";

/// A function with one of these words in its name mostly takes its arguments either way round.
const SYMMETRIC: &str = "eq ne equal equals same max min add mul sum gcd lcm swap xor and or union \
    intersect intersects intersection overlap overlaps distance mid midpoint";

/// Borrowed text, its owned form, and the path of its type.
const TEXTS: &[(&str, &str, &str)] = &[
    ("&str", "String", "str"),
    ("&[u8]", "Vec<u8>", "<[u8]>"),
    ("&Path", "PathBuf", "::std::path::Path"),
];

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(call) = node else { return None };
    let arguments: Vec<_> = match call {
        _ if cx.mode == Mode::CompileTime => return None,
        Expr::Call(it) => it.args.iter().collect(),
        Expr::MethodCall(it) => it.args.iter().collect(),
        _ => return None,
    };
    let function = cx.own.called(call)?;
    let change = match arguments[..] {
        [] => unlinked(call, function),
        [only] => unlinked(call, function).or_else(|| unwrapped(call, only, function, cx)),
        _ => swapped(call, &arguments, function, cx),
    };
    // Text that goes in with options and comes out as text has been escaped, cleaned or cut.
    let takes_text = arguments.len() > 1 && TEXTS.iter().any(|it| it.0 == function.parameters[0]);
    let unwrapped = takes_text.then(|| unwrapped(call, arguments[0], function, cx)).flatten();
    let flags = arguments.iter().zip(&function.parameters).filter(|(_, kind)| *kind == "bool");
    // A call that takes only a flag is a setter, and its removal asks for the same test.
    let flags = flags.filter(|_| arguments.len() > 1).filter_map(|(flag, _)| turned_off(flag));
    Some(change.into_iter().chain(unwrapped).chain(flags).collect())
}

/// A literal or a comparison has mutants of its own.
fn turned_off(flag: &Expr) -> Option<Change> {
    matches!(flag, Expr::Path(_) | Expr::Field(_))
        .then(|| Change::new(FAMILY, extent(flag), "false"))
}

fn swapped(call: &Expr, arguments: &[&Expr], function: &Function, cx: &Context) -> Option<Change> {
    if callee(call)?.split('_').any(|word| among(word, SYMMETRIC)) {
        return None;
    }
    let text = |index: usize| cx.text.one_line(&extent(arguments[index]), &[]);
    let can_swap = |first: &usize| {
        let (types, pair) = (&function.parameters[*first..], &arguments[*first..first + 2]);
        types[0] == types[1]
            && !types[0].contains("impl")
            && !pair.iter().all(|it| literal(it).is_some())
            && text(*first) != text(first + 1)
    };
    let first = (0..arguments.len() - 1).find(can_swap)?;
    let both = extent(arguments[first]).start..extent(arguments[first + 1]).end;
    Some(
        Change::new(FAMILY, both, format!("{}, {}", text(first + 1), text(first)))
            .labelled(format!("swap {}", callee(call)?)),
    )
}

fn unwrapped(call: &Expr, argument: &Expr, function: &Function, cx: &Context) -> Option<Change> {
    let (taken, text) = (&function.parameters[0], cx.text.one_line(&extent(argument), &[]));
    let is_simple =
        is_place(argument) && !matches!(argument, Expr::Unary(_)) || callee(argument).is_some();
    // `a.max(b)` combines two values, and a method that borrows mutably is there for its effect.
    let wraps = function.receiver.as_ref().is_none_or(|it| it == "&self" && taken != "Self");
    let replacement = match (taken.as_str(), function.result.as_str()) {
        _ if !wraps || literal(argument).is_some() => return None,
        (taken, given) if taken == given && is_simple => text,
        (taken, given) if taken == given => format!("({text})"),
        (taken, given) => {
            let (_, owned, path) = TEXTS.iter().find(|it| it.0 == taken)?;
            match given {
                _ if given == *owned => format!("{path}::to_owned({text})"),
                _ if given.starts_with("Cow<") && given.ends_with(&format!("{}>", &taken[1..])) => {
                    format!(
                        "::std::borrow::Cow::<{}>::Borrowed({text})",
                        path.trim_matches(['<', '>'])
                    )
                }
                _ => return None,
            }
        }
    };
    Some(
        Change::new(FAMILY, extent(call), replacement)
            .labelled(format!("unwrap {}", callee(call)?)),
    )
}

/// A builder's step.
fn unlinked(call: &Expr, function: &Function) -> Option<Change> {
    let Expr::MethodCall(link) = call else { return None };
    let keeps_the_type =
        matches!(function.receiver.as_deref()?, "self" | "mutself") && function.result == "Self";
    keeps_the_type.then(|| Change::new(FAMILY, bytes(&link.dot_token).start..extent(call).end, ""))
}
