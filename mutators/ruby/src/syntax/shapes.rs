//! What the operators ask about a node: which call it is, and what becomes of its value.

use std::ops::Range;
use std::str;

use ruby_prism::{CallNode, Node};

use super::tree::{Expr, range};

/// `is!(expr, A | B)`: whether it is one of these kinds of Prism node.
macro_rules! is {
    ($expr:expr, $($kind:ident)|+) => {
        matches!($expr.node(), $(ruby_prism::Node::$kind { .. })|+)
    };
}
pub(super) use is;

/// Blocks whose statements are those of a class body.
const CLASS_BODY_BLOCKS: &[&str] =
    &["included", "prepended", "with_options", "concerning", "class_methods"];

/// Methods that ignore what their block gives.
const LOOPS: &[&str] = &["times", "upto", "downto", "step", "loop", "tap"];

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Discarded,
    /// It ends a method or a block whose result nobody takes.
    Ending,
    /// It is the result of a method.
    Returned,
    /// It is the result of a block or a lambda.
    Yielded,
    /// A larger expression takes it.
    Used,
}

/// `left operator right`, where the operator is a method.
pub(super) struct Binary<'a> {
    pub(super) left: Expr<'a>,
    pub(super) operator: &'a str,
    pub(super) token: Range<usize>,
    pub(super) right: Expr<'a>,
}

impl<'a> Expr<'a> {
    pub(super) fn call(self) -> Option<CallNode<'a>> {
        self.node().as_call_node()
    }

    /// The name of the method that it calls or defines, or else nothing.
    pub(super) fn method(self) -> &'a str {
        let name = self.call().map(|call| call.name());
        let name = name.or_else(|| self.node().as_def_node().map(|def| def.name()));
        name.and_then(|name| str::from_utf8(name.as_slice()).ok()).unwrap_or_default()
    }

    pub(super) fn receiver(self) -> Option<Self> {
        self.child(&self.call()?.receiver()?)
    }

    /// Whether it calls a method of `self`, as in `validates :name`.
    pub(super) fn is_own_call(self) -> bool {
        is!(self, CallNode) && self.receiver().is_none_or(|receiver| is!(receiver, SelfNode))
    }

    /// A call's arguments, without its block.
    pub(super) fn arguments(self) -> impl Iterator<Item = Self> {
        let children = self.children().skip(self.receiver().iter().len());
        children.filter(|child| !is!(child, BlockNode | BlockArgumentNode))
    }

    /// The call that takes it as an argument, maybe as part of a list or of an option.
    pub(super) fn argument_of(self) -> Option<Self> {
        let top = self
            .ancestry()
            .find(|e| !is!(e.parent(), ArrayNode | AssocNode | HashNode | KeywordHashNode))?;
        let call = top.parent();
        (is!(call, CallNode) && call.receiver().is_none_or(|r| r.index != top.index))
            .then_some(call)
    }

    pub(super) fn binary(self) -> Option<Binary<'a>> {
        let call = self
            .call()
            .filter(|call| call.call_operator_loc().is_none() && call.opening_loc().is_none())?;
        let (left, right) = (self.receiver()?, self.arguments().next()?);
        Some(Binary { left, operator: self.method(), token: range(&call.message_loc()?), right })
    }

    /// The name in `name: value`.
    pub(super) fn option(self) -> &'a str {
        let key = self.node().as_assoc_node().and_then(|pair| pair.key().as_symbol_node());
        key.and_then(|key| str::from_utf8(key.content_loc().as_slice()).ok()).unwrap_or_default()
    }

    /// The last name of a constant such as `ActiveRecord::Base`, or else nothing.
    pub(super) fn constant(self) -> &'a str {
        let text = str::from_utf8(self.text())
            .ok()
            .filter(|_| is!(self, ConstantReadNode | ConstantPathNode));
        text.and_then(|text| text.rsplit(':').next()).unwrap_or_default()
    }

    pub(super) fn superclass(self) -> Option<Self> {
        self.child(&self.node().as_class_node()?.superclass()?)
    }

    /// `"a".freeze` for the `"a"` in it, and else itself.
    pub(super) fn with_freeze(self) -> Self {
        Some(self.parent())
            .filter(|call| is!(call, CallNode) && call.method() == "freeze")
            .unwrap_or(self)
    }

    pub(super) fn is_text(self) -> bool {
        is!(self, StringNode | InterpolatedStringNode)
    }

    pub(super) fn is_literal(self) -> bool {
        self.is_text()
            || is!(self, IntegerNode | FloatNode | SymbolNode | TrueNode | FalseNode | NilNode)
    }

    /// The method that it is written in.
    pub(super) fn def(self) -> Option<Self> {
        self.scopes().find(|scope| !is!(scope, BlockNode | LambdaNode)).filter(|s| is!(s, DefNode))
    }

    /// Whether it is a statement of a class body that calls a method of the class.
    pub(super) fn is_declaration(self) -> bool {
        let is_body =
            |s: &Self| is!(s, BlockNode) && CLASS_BODY_BLOCKS.contains(&s.parent().method());
        let scope = self.scopes().find(|scope| !is_body(scope));
        self.place().is_some()
            && self.is_own_call()
            && scope.is_some_and(|scope| is!(scope, ClassNode | ModuleNode | SingletonClassNode))
    }

    /// Whether it is `a if b` or the like, or `a ? b : c`.
    pub(super) fn is_inline_branch(self) -> bool {
        let node = self.node();
        let end = match node {
            Node::IfNode { .. } => node.as_if_node().and_then(|n| n.end_keyword_loc()),
            Node::UnlessNode { .. } => node.as_unless_node().and_then(|n| n.end_keyword_loc()),
            Node::WhileNode { .. } => node.as_while_node().and_then(|n| n.end_keyword_loc()),
            Node::UntilNode { .. } => node.as_until_node().and_then(|n| n.end_keyword_loc()),
            _ => return false,
        };
        end.is_none()
    }

    pub(super) fn fate(self) -> Fate {
        self.ancestry().find_map(Self::fate_in_parent).unwrap_or(Fate::Discarded)
    }

    /// None when its value is its parent's.
    fn fate_in_parent(self) -> Option<Fate> {
        let parent = self.parent();
        let is_clause = is!(self, WhenNode | InNode)
            || is!(self, BeginNode) && !self.text().starts_with(b"begin")
            || is!(self, IfNode) && self.text().starts_with(b"elsif");
        match self.place() {
            Some(place) if !place.last => return Some(Fate::Discarded),
            None if is!(parent, ReturnNode) => return Some(Fate::Returned),
            None if !is_clause => return Some(Fate::Used),
            _ => {}
        }
        match parent.node() {
            Node::DefNode { .. } if is_procedure(parent.method()) => Some(Fate::Ending),
            Node::DefNode { .. } => Some(Fate::Returned),
            Node::BlockNode { .. } if is_loop(parent.parent().method()) => Some(Fate::Ending),
            Node::BlockNode { .. } | Node::LambdaNode { .. } => Some(Fate::Yielded),
            Node::EmbeddedStatementsNode { .. } => Some(Fate::Used),
            Node::WhileNode { .. } | Node::UntilNode { .. } | Node::ForNode { .. } => {
                Some(Fate::Ending)
            }
            Node::ProgramNode { .. }
            | Node::ClassNode { .. }
            | Node::ModuleNode { .. }
            | Node::SingletonClassNode { .. } => Some(Fate::Discarded),
            _ => None,
        }
    }
}

fn is_procedure(method: &str) -> bool {
    let is_setter = method.ends_with('=') && !matches!(method, "==" | "===" | "!=" | "<=" | ">=");
    is_setter || method.starts_with("initialize")
}

pub(super) fn is_loop(method: &str) -> bool {
    method.split('_').any(|word| word == "each") || LOOPS.contains(&method)
}
