//! Where local variables are declared. Ruby decides that as it parses, so it is the same whether
//! a switch is on or off, and an edit that moves a declaration differs from its switch.

use std::collections::HashMap;
use std::ops::Range;

use ruby_prism::Node;

use super::shapes::is;
use super::tree::Expr;

/// Each list is in order of position.
pub(super) struct Locals<'a> {
    declarations: Vec<Declaration<'a>>,
    /// Uses of `it` and `_1` that decide how their block takes its arguments.
    implicit: Vec<usize>,
}

struct Declaration<'a> {
    at: usize,
    scope: Expr<'a>,
    /// The last place before it where the name means something else.
    other_meaning: Option<usize>,
}

impl<'a> Locals<'a> {
    pub(super) fn of(root: Expr<'a>) -> Self {
        let mut named: Vec<_> = root.subtree().filter_map(|e| Some((e, mention(e)?))).collect();
        named.sort_by_key(|(expr, _)| takes_effect(*expr));
        let (mut declared, mut last_seen) = (HashMap::new(), HashMap::new());
        let mut declarations = Vec::new();
        for (expr, (name, binds_here)) in named {
            let (at, scope) = (expr.range().start, expr.scope());
            let other_meaning = last_seen.insert(name, at);
            if binds_here && declared.insert((scope.index, name), at).is_none() {
                declarations.push(Declaration { at, scope, other_meaning });
            }
        }
        declarations.sort_by_key(|declaration| declaration.at);
        let implicit = root.subtree().filter(|expr| shapes_its_block(*expr));
        let mut implicit: Vec<_> = implicit.map(|expr| expr.range().start).collect();
        implicit.sort_unstable();
        Self { declarations, implicit }
    }

    /// Those whose variables outlive `range`.
    fn declared_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Declaration<'a>> {
        let index = |offset| self.declarations.partition_point(|d| d.at < offset);
        let within = self.declarations[index(range.start)..index(range.end)].iter();
        within.filter(|d| d.scope.index == 0 || d.scope.range().start < range.start)
    }

    /// Without `range`, a variable would be undefined, and a test would fail for that alone.
    pub(super) fn needs(&self, range: &Range<usize>) -> bool {
        self.declared_in(range).next().is_some()
    }

    /// A copy of `span` before it would turn a name in it into a variable.
    pub(super) fn forbids_copy(&self, span: &Range<usize>) -> bool {
        self.declared_in(span).any(|d| d.other_meaning.is_some_and(|at| at >= span.start))
    }

    pub(super) fn shapes_block(&self, range: &Range<usize>) -> bool {
        let next = self.implicit.partition_point(|at| *at < range.start);
        self.implicit.get(next).is_some_and(|at| *at < range.end)
    }
}

/// A named capture is declared after the string that it is matched against.
fn takes_effect(expr: Expr<'_>) -> usize {
    let is_capture = is!(expr, LocalVariableTargetNode) && is!(expr.parent(), MatchWriteNode);
    if is_capture { expr.parent().range().end } else { expr.range().start }
}

/// Where the name is, if it declares or assigns a variable.
pub(super) fn binding(expr: Expr<'_>) -> Option<Range<usize>> {
    let (name, _) = mention(expr).filter(|_| !is!(expr, CallNode))?;
    let start =
        expr.range().start + expr.text().windows(name.len().max(1)).position(|it| it == name)?;
    Some(start..start + name.len())
}

/// The name, and whether it is assigned to a variable of the node's own scope.
fn mention(expr: Expr<'_>) -> Option<(&[u8], bool)> {
    let node = expr.node();
    macro_rules! first_of {
        ($($cast:ident)+, |$found:ident| $value:expr) => {
            None$(.or_else(|| node.$cast().map(|$found| $value)))+
        };
    }
    let write = first_of!(
        as_local_variable_write_node as_local_variable_target_node as_local_variable_or_write_node
        as_local_variable_and_write_node as_local_variable_operator_write_node,
        |write| (Some(write.name()), write.depth() == 0)
    );
    let parameter = || {
        first_of!(
            as_required_parameter_node as_optional_parameter_node
            as_required_keyword_parameter_node as_optional_keyword_parameter_node
            as_block_local_variable_node,
            |parameter| (Some(parameter.name()), true)
        )
        .or(first_of!(
            as_rest_parameter_node as_keyword_rest_parameter_node as_block_parameter_node,
            |parameter| (parameter.name(), true)
        ))
    };
    let call =
        || expr.call().filter(|call| call.receiver().is_none()).map(|c| (Some(c.name()), false));
    let (name, binds_here) = write.or_else(parameter).or_else(call)?;
    Some((name?.as_slice(), binds_here))
}

/// A plain block that names one parameter takes its arguments like one that names none.
fn shapes_its_block(expr: Expr<'_>) -> bool {
    let is_numbered =
        is!(expr, LocalVariableReadNode) && matches!(expr.text(), [b'_', b'1'..=b'9']);
    if !is_numbered && !is!(expr, ItLocalVariableReadNode) {
        return false;
    }
    let block = expr.scope();
    let several =
        |node: &Node<'_>| node.as_numbered_parameters_node().is_some_and(|n| n.maximum() > 1);
    is!(block, LambdaNode)
        || matches!(block.parent().method(), "lambda" | "define_method" | "define_singleton_method")
        || block.children().any(|child| several(child.node()))
}
