//! What surrounds a node: all that an operator or a switch may know beside the node itself.

use std::collections::HashSet;
use std::iter;

use mutate_core::Reversal;
use syn::{Expr, ExprBinary, ExprIf};

use super::definitions::Definitions;
use super::locals::Locals;
use super::secrets::Fields;
use super::text::{Bytes, Text};

/// The function, constant or module that code belongs to.
#[derive(Default)]
pub(super) struct Owner {
    /// As a reader would name it.
    pub(super) name: String,
    /// With all that tells it from its namesakes, for ids.
    pub(super) qualified: String,
    /// What `Self` is called.
    pub(super) self_type: Option<String>,
    /// It returns `impl Trait`.
    pub(super) opaque: bool,
    pub(super) locals: Locals,
    /// None unless it is a function.
    pub(super) body: Option<Bytes>,
    /// The expressions that give a function its result, and the plainest values of that type.
    pub(super) exits: HashSet<Bytes>,
    pub(super) plain_results: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    RunTime,
    /// A macro puts this code's text in a message, so switches must stay outside the macro.
    Quoted,
    CompileTime,
}

/// Code whose temporaries are dropped at its end, so that an `if` around it changes nothing.
#[derive(Clone)]
pub(super) struct Scope {
    pub(super) bytes: Bytes,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// An expression where only another in parentheses may stand.
    Operand,
    /// An expression where a bare `if` may stand: a block's value, an arm, an `else`.
    Branch,
    /// A statement with its semicolon.
    Statement,
    /// A block where nothing else may stand, with its braces.
    Block,
}

#[derive(Clone)]
pub(super) struct Context<'a> {
    pub(super) text: &'a Text<'a>,
    /// The file's types that have a `Default`.
    pub(super) defaults: &'a HashSet<String>,
    pub(super) fields: &'a Fields,
    pub(super) own: &'a Definitions<'a>,
    /// The words of the file that the change put in place of others.
    pub(super) reversals: &'a [Reversal],
    pub(super) owner: &'a Owner,
    /// The expression that the node is an operand of.
    pub(super) parent: Option<(&'a Expr, &'a Context<'a>)>,
    /// Its two sides are known to differ here.
    pub(super) unequal: Option<&'a ExprBinary>,
    /// The `if` whose first branch this is.
    pub(super) guard: Option<&'a ExprIf>,
    /// The innermost statement, condition or body, for ids.
    pub(super) statement: Bytes,
    /// The pattern of the innermost match arm, for ids.
    pub(super) pattern: Bytes,
    pub(super) scope: Option<Scope>,
    pub(super) mode: Mode,
    /// Strings here word an error.
    pub(super) wording: bool,
    /// The macro call that switches must stay outside of.
    pub(super) call: Option<Call<'a>>,
    /// The `$( … )` of the macro bodies around it. None outside any.
    pub(super) repetitions: Option<&'a [Bytes]>,
    /// The code lies in a macro's tokens, or under a name that seems to excuse it. Ids count twins,
    /// and count these apart, so that no such mutant changes the id of one outside.
    pub(super) apart: bool,
}

/// A macro may do anything with its tokens, so a switch repeats the whole call.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) cx: &'a Context<'a>,
    /// It makes text of them. Any other is taken to run the blocks and items among them.
    pub(super) quotes: bool,
}

impl<'a> Context<'a> {
    /// The expressions around the node, from the inside out, without parentheses.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        let all = iter::successors(self.parent, |(_, outer)| outer.parent).map(|(expr, _)| expr);
        all.filter(|expr| !matches!(expr, Expr::Paren(_)))
    }

    pub(super) fn inside(&'a self, parent: &'a Expr) -> Self {
        Self { parent: Some((parent, self)), ..self.clone() }
    }

    pub(super) fn in_statement(&self, statement: Bytes) -> Self {
        Self { statement, ..self.clone() }
    }

    pub(super) fn in_scope(&self, bytes: Bytes, form: Form) -> Self {
        match self.mode {
            Mode::Quoted => self.clone(),
            _ => Self { scope: Some(Scope { bytes, form }), ..self.clone() },
        }
    }

    pub(super) fn apart(&self) -> Self {
        Self { apart: true, ..self.clone() }
    }

    /// For a block or an item, which has a place for switches unless a macro quotes it.
    pub(super) fn in_block(&self) -> Self {
        Self { call: self.call.filter(|call| call.quotes), ..self.clone() }
    }

    /// For code that no switch further out may stand for.
    pub(super) fn without_scope(&self) -> Self {
        Self { scope: None, ..self.clone() }
    }

    pub(super) fn in_mode(&self, mode: Mode) -> Self {
        Self { mode: if self.mode == Mode::CompileTime { self.mode } else { mode }, ..self.clone() }
    }
}
