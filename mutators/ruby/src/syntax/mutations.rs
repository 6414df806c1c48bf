//! One file's mutants: walks its tree, offers each node to the operators, and checks the result.

use std::collections::HashSet;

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
        switchable: !root.subtree().any(depends_on_its_place),
    };
    walk.visit(root);
    let (harmless, poison) = (controls::harmless(&parsed), controls::poison(&parsed, root));
    Ok(Mutations { proposals: walk.proposals, skipped: walk.skipped, harmless, poison })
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
    /// No statement of the file needs a closer look.
    switchable: bool,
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
        let lines = bodies.chain([&range]).flat_map(|range| {
            self.source.line_of(range.start)..=self.source.line_of(range.end.saturating_sub(1))
        });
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
        let is_copy = change.form == Form::Value && change.dropped != switch.span;
        let differs = is_copy && self.locals.forbids_copy(&switch.span)
            || self.locals.shapes_block(&change.dropped)
            || !self.switchable && change.expr.statement().subtree().any(depends_on_its_place);
        (!differs).then_some(switch)
    }
}
