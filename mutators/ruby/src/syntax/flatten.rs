//! Prints an edited expression on one line, so that a switch moves no line of the file.

use std::ops::Range;

use mutate_core::Edit;

use super::shapes::is;
use super::tree::Expr;

/// The most source that one switch repeats. It keeps a woven file in proportion to its source.
const MOST_BYTES: usize = 2000;

/// None when it is too long, is not UTF-8, or has a line break that is part of a value.
pub(super) fn flatten(expr: Expr<'_>, edit: &Edit) -> Option<String> {
    let span = expr.range();
    let (before, after) = (span.start..edit.range.start, edit.range.end..span.end);
    if before.len() + after.len() > MOST_BYTES {
        return None;
    }
    let mut line = Vec::new();
    copy(expr, before, &mut line)?;
    line.extend(edit.replacement.bytes());
    copy(expr, after, &mut line)?;
    let line = String::from_utf8(line).ok().filter(|line| !line.contains(['\r', '\n']))?;
    (!line.contains("__LINE__") || !expr.text().contains(&b'\n')).then_some(line)
}

fn copy(expr: Expr<'_>, piece: Range<usize>, line: &mut Vec<u8>) -> Option<()> {
    let tree = expr.tree;
    if !tree.heredocs_opened_in(&piece).is_empty() || tree.holds_stray_body(&piece) {
        return None;
    }
    let mut offset = piece.start;
    while offset < piece.end {
        if let Some(comment) = tree.comment_at(offset) {
            offset = comment.end;
        } else if tree.bytes[offset] == b'\n' {
            let rest = tree.bytes[offset..piece.end].trim_ascii_start();
            join(innermost(expr, offset), offset, line)?;
            offset = piece.end - rest.len();
        } else {
            line.push(tree.bytes[offset]);
            offset += 1;
        }
    }
    Some(())
}

fn innermost(expr: Expr<'_>, offset: usize) -> Expr<'_> {
    // Prism gives a block's implicit parameters the range of the whole block.
    let mut children =
        expr.children().filter(|child| !is!(child, NumberedParametersNode | ItParametersNode));
    let child = children.find(|child| child.range().contains(&offset));
    child.map_or(expr, |child| innermost(child, offset))
}

/// Writes what stands for the line break at `offset`, which belongs to `owner`.
fn join(owner: Expr<'_>, offset: usize, line: &mut Vec<u8>) -> Option<()> {
    let is_concatenation =
        owner.node().as_interpolated_string_node().is_some_and(|s| s.opening_loc().is_none());
    if is_quoted(owner) && !is_concatenation {
        return None;
    }
    line.truncate(line.trim_ascii_end().len());
    let continued = line.pop_if(|byte| *byte == b'\\').is_some() || line.ends_with(b",");
    if !continued && !line.ends_with(b";") && ends_statement(owner, offset) {
        line.push(b';');
    }
    line.push(b' ');
    Some(())
}

fn is_quoted(expr: Expr<'_>) -> bool {
    expr.is_text()
        || is!(expr, XStringNode | InterpolatedXStringNode | SymbolNode | InterpolatedSymbolNode)
        || is!(expr, RegularExpressionNode | InterpolatedRegularExpressionNode)
}

fn ends_statement(owner: Expr<'_>, offset: usize) -> bool {
    if is!(owner, ParenthesesNode | EmbeddedStatementsNode) {
        let starts = || owner.children().map(|child| child.range().start);
        return starts().any(|start| start < offset) && starts().any(|start| start > offset);
    }
    is!(owner, BlockNode | LambdaNode | BeginNode | DefNode | ForNode)
        || is!(owner, ClassNode | ModuleNode | SingletonClassNode)
        || is!(owner, CaseNode | WhenNode | CaseMatchNode | InNode)
        || is!(owner, IfNode | UnlessNode | WhileNode | UntilNode) && !owner.is_inline_branch()
}
