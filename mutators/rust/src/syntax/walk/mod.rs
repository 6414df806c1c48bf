//! Walks a file, shows each node to the operators, and turns their changes into proposals.

mod expressions;
mod items;
mod macros;
mod statements;

use std::collections::HashMap;

use mutate_core::{Identity, Proposal, Request, Skip, Switch};

use super::attributes::exemption;
use super::change::Change;
use super::context::{Context, Mode, Owner};
use super::operators::{self, Node};
use super::parse::Syntax;
use super::switch::switch;
use super::text::{Bytes, Text};

/// Switches around the same code nest, and the compiler's parser has only so much stack.
const MOST_NESTED_SWITCHES: usize = 100;

struct Walk<'a> {
    request: &'a Request,
    proposals: Vec<Proposal>,
    skipped: Vec<Skip>,
    digests: HashMap<Bytes, blake3::Hash>,
    switches_around: HashMap<Bytes, usize>,
}

pub(super) fn file(request: &Request, text: &Text, syntax: &Syntax) -> (Vec<Proposal>, Vec<Skip>) {
    let mut walk = Walk {
        request,
        proposals: Vec::new(),
        skipped: Vec::new(),
        digests: HashMap::new(),
        switches_around: HashMap::new(),
    };
    let whole = 0..text.source().len();
    let cx = Context {
        text,
        defaults: &operators::types_with_a_default(syntax),
        owner: &Owner::default(),
        parent: None,
        statement: whole.clone(),
        pattern: 0..0,
        scope: None,
        // An included expression may be a constant's.
        mode: Mode::CompileTime,
        wording: false,
    };
    match syntax {
        Syntax::Fragment(expr) => walk.expression(expr, &cx),
        Syntax::File(file) if walk.is_exempt(&file.attrs, || whole) => {}
        Syntax::File(file) => file.items.iter().for_each(|item| walk.item(item, &cx)),
    }
    walk.skip_comments(text);
    (walk.proposals, walk.skipped)
}

impl Walk<'_> {
    fn offer(&mut self, node: Node, cx: &Context) {
        for change in operators::changes(node, cx) {
            let at = change.point.range.start;
            let in_scope = self.request.lines.contains(self.request.source.line_of(at));
            let proposal = Proposal {
                edit: change.edit(cx.text),
                at,
                operator: change.family.to_owned(),
                function: Some(cx.owner.name.clone()).filter(|name| !name.is_empty()),
                identity: self.identity(&change, node, cx),
                switch: in_scope.then(|| self.switch(&change, node, cx)).flatten(),
            };
            self.proposals.push(proposal);
        }
    }

    fn switch(&mut self, change: &Change, node: Node, cx: &Context) -> Option<Switch> {
        let switch = switch(change, node.expression(), cx)?;
        let nested = self.switches_around.entry(switch.span.clone()).or_default();
        *nested += 1;
        (*nested <= MOST_NESTED_SWITCHES).then_some(switch)
    }

    /// Users store ids, so what goes into them here can never change.
    fn identity(&mut self, change: &Change, node: Node, cx: &Context) -> Identity {
        let mut digest = |bytes: &Bytes| {
            let hash = || blake3::hash(cx.text.normalised(bytes).as_bytes());
            *self.digests.entry(bytes.clone()).or_insert_with(hash)
        };
        // A replaced body is the same mutant whatever the body was.
        let (old, statement) = match node {
            Node::Body(..) => (String::new(), String::new()),
            _ => (
                cx.text.normalised(&change.point.range),
                format!("{} {}", digest(&cx.pattern), digest(&cx.statement)),
            ),
        };
        let change = format!("{old} -> {}", change.point.replacement);
        Identity { item: cx.owner.qualified.clone(), change, statement }
    }

    fn skip(&mut self, bytes: Bytes, why: &str) {
        let line = |offset| self.request.source.line_of(offset);
        let lines = line(bytes.start)..=line(bytes.end.saturating_sub(1));
        let lines = lines.filter(|line| self.request.lines.contains(*line));
        match self.skipped.iter_mut().find(|skip| skip.why == why) {
            Some(skip) => skip.lines.extend(lines),
            None => self.skipped.push(Skip { lines: lines.collect(), why: why.to_owned() }),
        }
    }

    fn skip_comments(&mut self, text: &Text) {
        let mut start = 0;
        for line in text.source().split_inclusive('\n') {
            let bytes = start..start + line.len();
            start = bytes.end;
            if !line.trim().is_empty() && !text.has_code(&bytes) {
                self.skip(bytes, "comment");
            }
        }
    }

    /// Skips code that its attributes exempt, with the attributes.
    fn is_exempt(&mut self, attributes: &[syn::Attribute], code: impl FnOnce() -> Bytes) -> bool {
        let Some(why) = exemption(attributes) else { return false };
        let (first, code) = (super::extent::bytes(&attributes[0]), code());
        self.skip(first.start.min(code.start)..code.end, why);
        true
    }
}
