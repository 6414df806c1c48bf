//! One file's mutants: walks its tree, offers each node to the operators, and checks the result.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use mutate_core::{Identity, Mutations, Proposal, Request, Skip, Source, Switch};
use mutate_external::protocol::ParseError;

use super::change::{Change, Form};
use super::identity::Identities;
use super::locals::Locals;
use super::operators::{FAMILIES, in_pattern};
use super::parse::{Parser, error_at};
use super::screen::screen;
use super::shapes::is;
use super::tree::{Expr, MOST_DEPTH, TooDeep, Tree};
use super::{controls, names, skips, switch};

pub(super) fn of(request: &Request) -> Result<Mutations, ParseError> {
    let source = &request.source;
    let parser = Parser::accepting(source)?;
    let mut mutations = unscreened(&parser, source)?;
    mutations.proposals = screen(&parser, source, with_twins(mutations.proposals, request));
    mutations.skipped.retain(|skip| skip.lines.iter().any(|line| request.lines.contains(*line)));
    Ok(mutations)
}

pub(super) fn unscreened(parser: &Parser, source: &Source) -> Result<Mutations, ParseError> {
    let parsed = parser.parse(source.bytes());
    let tree = Tree::new(&parsed).map_err(|TooDeep(offset)| {
        error_at(source, offset, format!("it nests deeper than the limit of {MOST_DEPTH} levels"))
    })?;
    let root = tree.root();
    let mut walk = Walk {
        source,
        locals: Locals::of(root),
        identities: Identities::default(),
        proposals: Vec::new(),
        skipped: Vec::new(),
        fixed: root
            .subtree()
            .filter(|e| depends_on_its_place(*e))
            .map(|e| e.statement().index)
            .collect(),
    };
    walk.visit(root);
    walk.skipped.push(comment_lines(source, &tree));
    let (harmless, poison) = (controls::harmless(&parsed), controls::poison(&parsed, root));
    Ok(Mutations { proposals: walk.proposals, skipped: walk.skipped, harmless, poison })
}

fn comment_lines(source: &Source, tree: &Tree<'_>) -> Skip {
    let stands_alone = |comment: &&Range<usize>| {
        let mut before =
            tree.bytes[..comment.start].iter().rev().take_while(|byte| **byte != b'\n');
        source.position(comment.start).column == 1 || before.all(u8::is_ascii_whitespace)
    };
    let lines =
        tree.comments.iter().filter(stands_alone).flat_map(|comment| lines(source, comment));
    Skip { lines: lines.collect(), why: "comment".to_owned() }
}

fn lines(source: &Source, range: &Range<usize>) -> RangeInclusive<u32> {
    source.line_of(range.start)..=source.line_of(range.end.saturating_sub(1))
}

/// Those in scope, and those that their ids count.
fn with_twins(mut proposals: Vec<Proposal>, request: &Request) -> Vec<Proposal> {
    let in_scope =
        proposals.iter().filter(|p| request.lines.contains(request.source.line_of(p.at)));
    let wanted: HashSet<_> = in_scope.map(|proposal| proposal.identity.clone()).collect();
    proposals.retain(|proposal| wanted.contains(&proposal.identity));
    proposals
}

/// A range or a regexp that is a condition, or a constant that must be a literal, means something
/// else inside a switch.
fn depends_on_its_place(expr: Expr<'_>) -> bool {
    is!(
        expr,
        FlipFlopNode | MatchLastLineNode | InterpolatedMatchLastLineNode | ShareableConstantNode
    )
}

struct Walk<'a> {
    source: &'a Source,
    locals: Locals<'a>,
    identities: Identities,
    proposals: Vec<Proposal>,
    skipped: Vec<Skip>,
    /// The statements that can hold no switch.
    fixed: HashSet<usize>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, expr: Expr<'a>) {
        if let Some(why) = skips::reason(expr) {
            self.skip(expr, why);
        } else if skips::is_pattern(expr) {
            for (operator, change) in expr.subtree().filter_map(in_pattern) {
                self.propose(operator, &change);
            }
        } else if !skips::is_not_a_value(expr) {
            for (operator, changes) in FAMILIES {
                changes(expr).iter().for_each(|change| self.propose(operator, change));
            }
            expr.children().for_each(|child| self.visit(child));
        }
    }

    fn skip(&mut self, expr: Expr<'a>, why: &str) {
        let range = expr.range();
        let bodies = expr.tree.heredocs_opened_in(&range).iter().map(|heredoc| &heredoc.body);
        let lines = bodies.chain([&range]).flat_map(|range| lines(self.source, range));
        self.skipped.push(Skip { lines: lines.collect(), why: why.to_owned() });
    }

    fn propose(&mut self, operator: &str, change: &Change<'a>) {
        let Some(edit) = change.whole_edit() else { return };
        if self.locals.needs(&change.dropped) {
            return;
        }
        let function = names::of(change.expr);
        let identity = Identity {
            item: function.clone().unwrap_or_default(),
            change: self.identities.of(operator, change),
            statement: String::new(),
        };
        let (at, operator, switch) = (change.at, operator.to_owned(), self.switch(change));
        self.proposals.push(Proposal { edit, at, operator, function, identity, switch });
    }

    fn switch(&self, change: &Change<'a>) -> Option<Switch> {
        let switch = switch::of(change)?;
        let is_copy =
            matches!(change.form, Form::Value | Form::Boundary) && change.dropped != switch.span;
        let differs = is_copy && self.locals.forbids_copy(&switch.span)
            || self.locals.shapes_block(&change.dropped)
            || self.fixed.contains(&change.expr.statement().index);
        (!differs).then_some(switch)
    }
}
