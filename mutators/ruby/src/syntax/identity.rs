//! What a mutant's id is made from. Users store ids, so all of this is a released format.

use std::collections::HashMap;

use super::change::Change;
use super::tree::Expr;

/// Remembers each statement, so that one with many mutants is read once.
#[derive(Default)]
pub(super) struct Identities(HashMap<usize, Statement>);

/// A statement without layout, comments, or the statements inside it.
struct Statement {
    digest: blake3::Hash,
    offsets: Vec<usize>,
}

impl Identities {
    pub(super) fn of(&mut self, operator: &str, change: &Change<'_>) -> String {
        let statement = change.expr.statement();
        let statement = self.0.entry(statement.index).or_insert_with(|| Statement::new(statement));
        let place = statement.offsets.partition_point(|offset| *offset < change.at);
        format!("{operator} {} {place} {}", change.label, &statement.digest.to_hex()[..16])
    }
}

impl Statement {
    fn new(statement: Expr<'_>) -> Self {
        let (tree, range) = (statement.tree, statement.range());
        let mut inner = HashMap::new();
        let mut unvisited = vec![statement];
        while let Some(expr) = unvisited.pop() {
            if expr.statement().index == statement.index {
                unvisited.extend(expr.children());
            } else {
                inner.insert(expr.range().start, expr.range().end);
            }
        }
        inner.extend(tree.heredocs_opened_in(&range).iter().map(|h| (h.body.start, h.body.end)));

        let (mut offsets, mut offset) = (Vec::new(), range.start);
        while offset < range.end {
            let passed = inner.get(&offset).copied().or_else(|| Some(tree.comment_at(offset)?.end));
            if passed.is_none() && !is_layout(&tree.bytes[offset..]) {
                offsets.push(offset);
            }
            offset = passed.unwrap_or(0).max(offset + 1);
        }
        let text: Vec<_> = offsets.iter().map(|offset| tree.bytes[*offset]).collect();
        Self { digest: blake3::hash(&text), offsets }
    }
}

fn is_layout(rest: &[u8]) -> bool {
    matches!(rest, [b';', ..] | [b'\\', b'\r' | b'\n', ..]) || rest[0].is_ascii_whitespace()
}
