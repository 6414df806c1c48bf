//! Walks a file's tree, offers each node to the operators, and keeps the account of each line.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use mutate_core::{Edit, Identity, Proposal, REVERT, Reversal, Skip, SkipKind, Source, Switch};

use super::change::{Change, Form};
use super::dialect::Dialect;
use super::identity::Identities;
use super::locals::Locals;
use super::operators::{
    FAMILIES, in_pattern, is_compound_assignment, is_structural, of_branch, reverted,
};
use super::pointless::{is_looks, reason_in_a_template};
use super::shapes::is;
use super::tree::{Expr, range};
use super::vocabulary::WORDING;
use super::{effects, misnamed, names, pointless, settings, skips, switch};

pub(super) struct Walk<'a> {
    source: &'a Source,
    reversals: &'a [Reversal],
    locals: Locals<'a>,
    identities: Identities,
    pub(super) proposals: Vec<Proposal>,
    pub(super) skipped: Vec<Skip>,
    pub(super) stand_ins: HashMap<Edit, Range<usize>>,
    is_for_pages: bool,
    /// The statements that can hold no switch.
    fixed: HashSet<usize>,
    /// The node lies under a name that seems to excuse it. Ids count twins, and count these apart,
    /// so that no such mutant changes the id of one outside.
    apart: bool,
    /// Without it, only the account is kept.
    proposes: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn over(
        source: &'a Source,
        root: Expr<'a>,
        reversals: &'a [Reversal],
        proposes: bool,
    ) -> Self {
        let fixed = root.subtree().filter(|expr| depends_on_its_place(*expr));
        let mut walk = Self {
            source,
            reversals,
            locals: Locals::of(root),
            identities: Identities::default(),
            proposals: Vec::new(),
            skipped: Vec::new(),
            stand_ins: HashMap::new(),
            is_for_pages: pointless::is_for_pages(&source.path),
            fixed: fixed.map(|expr| expr.statement().index).collect(),
            apart: false,
            proposes,
        };
        if settings::applies(root.tree.dialect) {
            walk.visit_settings(root)
        } else {
            walk.visit(root)
        }
        walk
    }

    fn visit(&mut self, expr: Expr<'a>) {
        let is_words = || {
            self.is_for_pages
                && expr.place().is_some()
                && is!(expr, CallNode)
                && pointless::is_words(expr)
        };
        let words = || is_words().then_some(pointless::WORDS);
        match skips::reason(expr).or_else(|| reason_in_a_template(expr)).or_else(words) {
            Some(why) if misnamed::is_logic(expr, why) => {
                self.set_apart(why, |walk| walk.mutate(expr))
            }
            Some(why) => self.pass_over(expr, why),
            None => self.mutate(expr),
        }
    }

    fn mutate(&mut self, expr: Expr<'a>) {
        if skips::is_pattern(expr) {
            for (operator, change) in expr.subtree().filter_map(in_pattern) {
                self.propose(operator, &change);
            }
        } else if !skips::is_not_a_value(expr) {
            self.note_logic(expr);
            for (operator, changes) in FAMILIES.iter().filter(|_| self.proposes).collect::<Vec<_>>()
            {
                changes(expr).iter().for_each(|change| self.propose(operator, change));
            }
            let near = Reversal::near(self.reversals, &expr.range());
            if let Some(change) = near.iter().find_map(|it| reverted(expr, it)) {
                self.propose(REVERT, &change);
            }
            expr.children().for_each(|child| self.visit(child));
        }
    }

    /// Only its effects are mutated, and the statement that they would go with.
    fn pass_over(&mut self, expr: Expr<'a>, why: &str) {
        let kind = match why {
            Skip::TEST_CODE => SkipKind::Dormant,
            skips::TABLE => SkipKind::Logic,
            _ => SkipKind::Needless,
        };
        self.note(expr, why, kind);
        let has_work = [skips::LOGGING, skips::METRICS, skips::PAUSE, WORDING].contains(&why);
        let effects = if has_work { effects::within(expr) } else { Vec::new() };
        self.set_apart(why, |walk| {
            if why != WORDING && expr.place().is_some() && !effects.is_empty() {
                walk.propose("statement", &expr.replaced("nil"));
            }
            effects.into_iter().for_each(|effect| walk.mutate(effect));
        });
    }

    fn visit_settings(&mut self, expr: Expr<'a>) {
        let is_loaded_by_tests = expr.tree.dialect == Dialect::Settings;
        let is_condition = settings::is_condition(expr);
        if skips::reason(expr).is_some() && expr.place().is_some() || settings::is_logic(expr) {
            return self.visit(expr);
        }
        if !is_loaded_by_tests
            && (is_condition
                || settings::runs_later(expr) && expr.tree.dialect == Dialect::Deployment)
        {
            return self.note(expr, "runs only outside the tests", SkipKind::Logic);
        }
        if is_condition {
            return self.visit(expr);
        }
        if is_loaded_by_tests {
            for (operator, change) in of_branch(expr) {
                if settings::value_in_tests(change.expr) != Some(&change.label) {
                    self.propose(operator, &change);
                }
            }
            settings::constraints(expr)
                .iter()
                .for_each(|change| self.propose("declaration", change));
        }
        expr.children().for_each(|child| self.visit_settings(child));
        if expr.place().is_some() {
            self.note(expr, "setting", SkipKind::Needless);
        }
    }

    /// Mutants in a pause or a metric are counted with the rest, as their stored ids need.
    fn set_apart(&mut self, why: &str, work: impl FnOnce(&mut Self)) {
        let outer = self.apart;
        self.apart |= ![skips::PAUSE, skips::METRICS].contains(&why);
        work(self);
        self.apart = outer;
    }

    fn note(&mut self, expr: Expr<'a>, why: &str, kind: SkipKind) {
        let range = expr.range();
        let bodies = expr.tree.heredocs_opened_in(&range).iter().map(|heredoc| &heredoc.body);
        bodies.chain([&range]).for_each(|range| self.note_lines(range, why, kind));
    }

    /// Notes the line where `expr` does something, if it is more than a name or a literal.
    fn note_logic(&mut self, expr: Expr<'a>) {
        let at = match expr.call().and_then(|call| call.message_loc()) {
            Some(_) if is_structural(expr) => return,
            Some(name) => range(&name).start,
            None if is!(
                expr,
                ReturnNode | NextNode | BreakNode | YieldNode | SuperNode | ForwardingSuperNode
            ) || is_compound_assignment(expr) =>
            {
                expr.range().start
            }
            None => return,
        };
        self.note_lines(&(at..at), Skip::NO_OPERATOR, SkipKind::Logic);
    }

    pub(super) fn note_lines(&mut self, range: &Range<usize>, why: &str, kind: SkipKind) {
        let lines = self.source.lines_of(range);
        match self.skipped.iter_mut().find(|skip| skip.kind == kind && skip.why == why) {
            Some(skip) => skip.lines.extend(lines),
            None => self.skipped.push(Skip { lines: lines.collect(), why: why.to_owned(), kind }),
        }
    }

    fn propose(&mut self, operator: &str, change: &Change<'a>) {
        let Some(edit) = change.whole_edit() else { return };
        if self.locals.needs(&change.dropped) || is_looks(operator, change.expr) {
            return;
        }
        if pointless::is_pointless(operator, change, self.is_for_pages) {
            return;
        }
        if pointless::is_defensive(operator, change)
            && Reversal::near(self.reversals, &change.edit.range).is_empty()
        {
            self.stand_ins.insert(edit.clone(), 0..self.source.bytes().len());
        }
        self.stand_ins
            .extend(pointless::rewords(operator, change.expr).map(|it| (edit.clone(), it)));
        let function = names::of(change.expr);
        let identity = Identity {
            item: function.clone().unwrap_or_default(),
            change: self.identities.of(operator, change) + if self.apart { " apart" } else { "" },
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

/// A range or a regexp that is a condition, or a constant that must be a literal, means something
/// else inside a switch.
fn depends_on_its_place(expr: Expr<'_>) -> bool {
    is!(
        expr,
        FlipFlopNode | MatchLastLineNode | InterpolatedMatchLastLineNode | ShareableConstantNode
    )
}
