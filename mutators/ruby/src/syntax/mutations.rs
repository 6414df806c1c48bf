//! One file's mutants, checked by the parser.

use std::collections::HashSet;

use mutate_core::{Lines, Mutations, Proposal, Request, Skip, SkipKind, Source};
use mutate_external::protocol::{OwnMethods, ParseError};

use super::dialect::Dialect;
use super::operators::YIELDING;
use super::parse::{Parser, end_of_code, error_at};
use super::screen::screen;
use super::tree::{MOST_DEPTH, TooDeep, Tree};
use super::walk::Walk;
use super::{controls, marks, platform, tokens};

pub(super) fn of_ruby(request: &Request, own: &OwnMethods) -> Result<Mutations, ParseError> {
    let source = &request.source;
    let parser = Parser::accepting(source)?;
    let mut mutations = unscreened(&parser, request, own)?;
    mutations.proposals = screen(&parser, source, with_twins(mutations.proposals, request));
    Ok(mutations)
}

pub(super) fn unscreened(
    parser: &Parser,
    request: &Request,
    own: &OwnMethods,
) -> Result<Mutations, ParseError> {
    let source = &request.source;
    let parsed = parser.parse(source.bytes());
    let tree = Tree::new(&parsed, Dialect::of(&source.path), own).map_err(|TooDeep(offset)| {
        error_at(source, offset, format!("it nests deeper than the limit of {MOST_DEPTH} levels"))
    })?;
    let mut walk =
        Walk::over(source, tree.root(), &request.reversals, request.lines != Lines::NONE);
    note_what_is_no_code(&mut walk, source, &tree, end_of_code(&parsed));
    let Walk { mut proposals, mut skipped, stand_ins, .. } = walk;
    proposals.sort_by_key(|proposal| YIELDING.contains(&proposal.operator.as_str()));
    skipped.extend(marks::of(source, &tree).into_iter().chain(platform::foreign(source, &tree)));
    // Of several reasons for a line, the first wins.
    skipped.sort_by_key(|skip| (skip.why != Skip::COMMENT, skip.why == Skip::NO_OPERATOR));
    let (harmless, poison) = (controls::harmless(&parsed), controls::poison(&parsed, tree.root()));
    Ok(Mutations { proposals, skipped, stand_ins, functions: Vec::new(), harmless, poison })
}

/// Comments, the lines inside a string, and data.
fn note_what_is_no_code(walk: &mut Walk<'_>, source: &Source, tree: &Tree<'_>, end: usize) {
    let bodies: HashSet<_> =
        tree.heredocs_opened_in(&(0..end)).iter().map(|it| it.body.start).collect();
    let starts = tokens::of(tree, end).into_iter().filter(|token| !bodies.contains(&token.start));
    let code: HashSet<_> = starts.map(|token| source.line_of(token.start)).collect();
    let comments: HashSet<_> = tree.comments.iter().flat_map(|it| source.lines_of(it)).collect();
    for (line, text) in source.lines().filter(|(line, _)| !code.contains(line)) {
        let (start, why) =
            (source.start_of(line), if comments.contains(&line) { Skip::COMMENT } else { "text" });
        if !text.trim_ascii().is_empty() {
            walk.note_lines(&(start..start), why, SkipKind::Dormant);
        }
    }
}

/// Those in scope, and those that their ids count. A string whose later lines alone have changed
/// reports the first of them.
fn with_twins(
    mut proposals: Vec<Proposal>,
    Request { source, lines, .. }: &Request,
) -> Vec<Proposal> {
    for string in proposals.iter_mut().filter(|proposal| proposal.operator == "string") {
        let changed = source.lines_of(&string.edit.range).find(|line| lines.contains(*line));
        string.at = string.at.max(changed.map_or(0, |line| source.start_of(line)));
    }
    let in_scope = proposals.iter().filter(|it| lines.contains(source.line_of(it.at)));
    let wanted: HashSet<_> = in_scope.map(|proposal| proposal.identity.clone()).collect();
    proposals.retain(|proposal| wanted.contains(&proposal.identity));
    proposals
}
