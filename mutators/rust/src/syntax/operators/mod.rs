//! The operator families. Each looks at one node, and answers with the changes that it would make.

mod argument;
mod arithmetic;
mod chain;
mod comparison;
mod condition;
mod constant;
mod control;
mod entry;
mod equivalence;
mod fallback;
mod logical;
mod match_arm;
mod method;
mod nudge;
mod operand;
mod range;
mod result;
mod reveal;
mod revert;
mod statement;
mod swap;
mod term;
mod unary;
mod value;

use syn::{Arm, Block, Expr, ExprIf, ItemEnum, Lit, Pat, Signature, Stmt};

use super::change::Change;
use super::context::{Context, Mode};
use super::text::Bytes;

pub(super) use equivalence::{is_idle, same_as_its_condition, unequal_in};
pub(super) use nudge::NUDGE;
pub(super) use result::{plain_results, types_with_a_default};
pub(super) use reveal::masked_field;

type Family = fn(Node, &Context) -> Option<Vec<Change>>;

const FAMILIES: &[Family] = &[
    arithmetic::changes,
    chain::changes,
    comparison::changes,
    condition::changes,
    constant::changes,
    logical::changes,
    match_arm::changes,
    method::changes,
    range::changes,
    result::changes,
    reveal::changes,
    statement::changes,
    term::changes,
    unary::changes,
    argument::changes,
    control::changes,
    entry::changes,
    fallback::changes,
    operand::changes,
    value::changes,
    nudge::changes,
    revert::changes,
];

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Expr(&'a Expr),
    /// An expression that may decide something. It is shown as an `Expr` too.
    Condition(&'a Expr, Test<'a>),
    /// An expression of type `()` with no semicolon. It is shown as an `Expr` too.
    Effect(&'a Expr),
    Statement(&'a Stmt),
    /// A `return` that the code after it could follow, with its semicolon if any.
    Leaving(&'a Bytes),
    /// An `if let`, with its first block as the scope.
    Binding(&'a ExprIf),
    /// The `else` block of a `let`, as the scope.
    Otherwise(&'a Expr),
    /// The value of a `let`. It is shown as an `Expr` too.
    Initial(&'a Expr),
    /// Needless code that has an effect all the same, and what is left without it.
    Idle(&'a Bytes, &'a str),
    /// An arm, and those after it.
    Arm(&'a Arm, &'a [Arm]),
    /// The pattern of a `matches!`.
    Pattern(&'a Pat),
    Body(&'a Signature, &'a Block),
    Discriminant(&'a Lit, &'a ItemEnum),
}

/// What a condition belongs to.
#[derive(Clone, Copy)]
pub(super) enum Test<'a> {
    If(&'a ExprIf),
    While,
    Guard,
    /// One link of a `let` chain.
    Link,
    /// A closure, which may or may not be a predicate.
    Closure,
}

impl<'a> Node<'a> {
    /// The expression that a switch might stand around.
    pub(super) fn expression(self) -> Option<&'a Expr> {
        match self {
            Self::Expr(expr) | Self::Effect(expr) | Self::Initial(expr) => Some(expr),
            _ => None,
        }
    }
}

pub(super) fn changes(node: Node, cx: &Context) -> Vec<Change> {
    // Each mutant of a constant costs a build, and its literals and operators already test its value.
    if cx.mode == Mode::CompileTime && !matches!(node, Node::Expr(_) | Node::Discriminant(..)) {
        return Vec::new();
    }
    FAMILIES.iter().filter_map(|family| family(node, cx)).flatten().collect()
}
