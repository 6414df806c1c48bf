//! Walks a file, shows each node to the operators, and turns their changes into proposals.

mod derives;
mod expressions;
mod items;
mod macros;
mod reach;
mod skipping;
mod statements;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use mutate_core::{Edit, Identity, Lines, Proposal, REVERT, Request, Skip, Switch, is_prose};
use syn::{Expr, Lit};

use self::reach::REACH;
use super::change::Change;
use super::context::{Context, Mode, Owner};
use super::definitions::Definitions;
use super::extent::extent;
use super::operators::{self, NUDGE, Node};
use super::parse::Syntax;
use super::shapes::literal;
use super::switch::switch;
use super::text::{Bytes, Text};
use super::{restyled, secrets};

/// Switches around the same code nest, and the compiler's parser has only so much stack.
const MOST_NESTED_SWITCHES: usize = 100;

/// Where one of these families makes the same edit as another, the other has it. Nor are their
/// mutants ever another family's twins.
const YIELDING: &[&str] =
    &["argument", "control", "entry", "fallback", "operand", "value", NUDGE, REACH, REVERT];

struct Walk<'a> {
    request: &'a Request,
    proposals: Vec<Proposal>,
    skipped: Vec<Skip>,
    stand_ins: HashMap<Edit, Bytes>,
    /// What the base already passed a failure on from, without `?`.
    passed_on: OnceCell<HashSet<String>>,
    /// Where the statement that is being walked does something, outside the statements in it.
    work: Vec<usize>,
    digests: HashMap<Bytes, blake3::Hash>,
    switches_around: HashMap<Bytes, usize>,
}

pub(super) fn file(
    request: &Request,
    text: &Text,
    syntax: &Syntax,
    own: &Definitions<'_>,
) -> (Vec<Proposal>, Vec<Skip>, HashMap<Edit, Bytes>) {
    let mut walk = Walk {
        request,
        proposals: Vec::new(),
        skipped: Vec::new(),
        stand_ins: HashMap::new(),
        passed_on: OnceCell::new(),
        work: Vec::new(),
        digests: HashMap::new(),
        switches_around: HashMap::new(),
    };
    let whole = 0..text.source().len();
    let cx = Context {
        text,
        defaults: &operators::types_with_a_default(syntax),
        fields: &secrets::fields(syntax),
        own,
        reversals: &request.reversals,
        owner: &Owner::default(),
        parent: None,
        unequal: None,
        guard: None,
        statement: whole.clone(),
        pattern: 0..0,
        scope: None,
        // An included expression may be a constant's.
        mode: Mode::CompileTime,
        wording: false,
        call: None,
        repetitions: None,
        apart: false,
    };
    match syntax {
        Syntax::Fragment(expr) => walk.expression(expr, &cx),
        Syntax::File(file) if walk.is_exempt(&file.attrs, || whole.clone()) => {}
        Syntax::File(file) => file.items.iter().for_each(|item| walk.item(item, &cx)),
    }
    walk.skip_what_is_no_code(text);
    walk.proposals.sort_by_key(|proposal| YIELDING.contains(&proposal.operator.as_str()));
    // Of several reasons for a line, the first wins.
    walk.skipped.sort_by_key(|skip| skip.why == Skip::NO_OPERATOR);
    (walk.proposals, walk.skipped, walk.stand_ins)
}

impl Walk<'_> {
    fn offer(&mut self, node: Node, cx: &Context) {
        if self.request.lines == Lines::NONE {
            return;
        }
        for change in operators::changes(node, cx) {
            let (at, source) = (self.reported(&change), &self.request.source);
            let line = || {
                source.start_of(source.line_of(at))
                    ..at + cx.text.source()[at..].find('\n').unwrap_or(0)
            };
            // Which kind of error it is matters less than that there is one.
            let names_an_error =
                cx.wording && change.family == "value" && matches!(node, Node::Expr(Expr::Path(_)));
            let is_stand_in =
                change.family == NUDGE || names_an_error || operators::is_idle(&change, node, cx);
            let needless = is_stand_in
                .then(line)
                .or_else(|| operators::same_as_its_condition(&change, node, cx))
                .or_else(|| is_a_sentence(node).then(|| cx.owner.body.clone()).flatten());
            let passed_on =
                || self.request.before.as_ref().map(restyled::passed_on).unwrap_or_default();
            let is_restyled = matches!(node, Node::Expr(Expr::Try(it))
                if self.passed_on.get_or_init(passed_on).contains(&cx.text.normalised(&extent(&it.expr))));
            if !is_restyled {
                self.propose(&change, at, Some(node), needless, cx);
            }
        }
    }

    /// With `needless`, any other mutant in those bytes takes its place.
    fn propose(
        &mut self,
        change: &Change,
        at: usize,
        node: Option<Node>,
        needless: Option<Bytes>,
        cx: &Context,
    ) {
        let edit = change.edit(cx.text);
        if self.request.lines == Lines::NONE || !suits_the_repetitions(&edit, cx) {
            return;
        }
        self.stand_ins.extend(needless.map(|bytes| (edit.clone(), bytes)));
        let in_scope = self.request.lines.contains(self.request.source.line_of(at));
        let proposal = Proposal {
            edit,
            at,
            operator: change.family.to_owned(),
            function: Some(cx.owner.name.clone()).filter(|name| !name.is_empty()),
            identity: self.identity(change, node, cx),
            switch: in_scope.then(|| self.switch(change, node, cx)).flatten(),
        };
        self.proposals.push(proposal);
    }

    /// A string whose later lines alone have changed reports the first of them.
    fn reported(&self, change: &Change) -> usize {
        let (Request { source, lines, .. }, point) = (self.request, &change.point.range);
        let changed = || source.lines_of(point).find(|line| lines.contains(*line));
        let later = (change.family == "string").then(changed).flatten();
        point.start.max(later.map_or(0, |line| source.start_of(line)))
    }

    fn switch(&mut self, change: &Change, node: Option<Node>, cx: &Context) -> Option<Switch> {
        let switch = switch(change, node.and_then(Node::expression), cx)?;
        let nested = self.switches_around.entry(switch.span.clone()).or_default();
        *nested += 1;
        (*nested <= MOST_NESTED_SWITCHES).then_some(switch)
    }

    /// Users store ids, so what goes into them here can never change.
    fn identity(&mut self, change: &Change, node: Option<Node>, cx: &Context) -> Identity {
        let family = change.family;
        let mut digest = |bytes: &Bytes| {
            let hash = || blake3::hash(cx.text.normalised(bytes).as_bytes());
            *self.digests.entry(bytes.clone()).or_insert_with(hash)
        };
        // A replaced body is the same mutant whatever the body was.
        let (old, mut statement) = match node {
            Some(Node::Body(..)) => (String::new(), String::new()),
            _ => (
                cx.text.normalised(&change.point.range),
                format!("{} {}", digest(&cx.pattern), digest(&cx.statement)),
            ),
        };
        statement.extend(cx.apart.then_some(" apart"));
        let mut change = change
            .label
            .clone()
            .unwrap_or_else(|| format!("{old} -> {}", change.point.replacement));
        change.extend(YIELDING.contains(&family).then_some(family));
        Identity { item: cx.owner.qualified.clone(), change, statement }
    }
}

/// Its mutants ask only for a test of its wording, so any other in its function is better.
fn is_a_sentence(node: Node) -> bool {
    matches!(node, Node::Expr(it) if matches!(literal(it), Some(Lit::Str(it)) if is_prose(&it.value())))
}

/// An edit may not cut across a `$( … )`, nor leave it without a metavariable to repeat by.
fn suits_the_repetitions(edit: &Edit, cx: &Context) -> bool {
    let Some(repetitions) = cx.repetitions else { return true };
    let mut around =
        repetitions.iter().filter(|it| it.start < edit.range.start && edit.range.end < it.end);
    let repeats = |it: &Bytes| {
        cx.text.one_line(it, std::slice::from_ref(edit)).replace("$crate", "").contains(['$', '#'])
    };
    cx.text.is_balanced(&edit.range) && around.all(repeats)
}
