//! Methods and classes under a comment that asks for no mutants.

use mutate_core::{Skip, SkipKind, Source};

use super::shapes::is;
use super::tree::Tree;

const MARK: &[u8] = b"mutant:disable";

pub(super) fn of(source: &Source, tree: &Tree<'_>) -> Vec<Skip> {
    let marks =
        tree.comments.iter().filter(|it| tree.bytes[it.start + 1..it.end].trim_ascii() == MARK);
    let marked = marks.filter_map(|mark| {
        let next = tree
            .root()
            .subtree()
            .find(|it| it.place().is_some() && it.range().start > mark.start)?;
        let code = Some(next).filter(|it| is!(it, DefNode | ClassNode | ModuleNode))?;
        let lines = source.lines_of(&(mark.start..code.range().end)).collect();
        Some(Skip { lines, why: Skip::MARKED.to_owned(), kind: SkipKind::Marked })
    });
    marked.collect()
}
