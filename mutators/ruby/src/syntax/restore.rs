//! Makes mutants of what a comparison would put back.

use mutate_core::{Edit, Proposal, Restore, Source, Switch};
use mutate_external::protocol::OwnMethods;

use super::dialect::Dialect;
use super::flatten::flatten;
use super::parse::Parser;
use super::screen::screen;
use super::switch::TEST;
use super::tree::Tree;
use super::{locals, templates, tokens};

/// What follows a body's last statement.
const CLOSERS: &[&str] = &["end", "else", "elsif", "when", "in", "rescue", "ensure", "}", ")"];

pub(super) fn mutants(source: &Source, restores: &[Restore]) -> Vec<Proposal> {
    let proposal = |restore: &Restore, switch| {
        let mut proposal = Proposal { switch, ..restore.proposal.clone() };
        // As the adapter's protocol gives it.
        proposal.identity.item = proposal.function.clone().unwrap_or_default();
        proposal
    };
    if Dialect::of(&source.path).is_template() {
        let all = restores.iter().map(|it| proposal(it, None));
        return all.filter(|it| templates::can_take(source, &it.edit)).collect();
    }
    let Ok(parser) = Parser::accepting(source) else { return Vec::new() };
    let tokens = tokens::of_file(source).unwrap_or_default();
    // A statement that ends its body would change the body's value while off, except a class's.
    let switched = |restore: &Restore| {
        let at = restore.proposal.edit.range.start;
        let next = tokens.get(tokens.partition_point(|token| token.start < at));
        let is_last = next.is_some_and(|token| {
            CLOSERS.iter().any(|it| it.as_bytes() == &source.bytes()[token.clone()])
        });
        let code = restore
            .statement
            .as_deref()
            .filter(|_| !is_last || restore.is_declaration)
            .and_then(one_line);
        let switch = |code| Switch {
            span: at..at,
            open: format!("if {TEST}"),
            then: format!(") then {code} end; "),
            ..Switch::default()
        };
        proposal(restore, code.map(switch))
    };
    screen(&parser, source, restores.iter().map(switched).collect())
}

/// None if it declares a variable, which would be there while the switch is off.
fn one_line(statement: &str) -> Option<String> {
    let (parser, own) = (Parser::for_views(), OwnMethods::default());
    let parsed = parser.parse(statement.as_bytes());
    let tree = Tree::new(&parsed, Dialect::Plain, &own).ok()?;
    let expr = tree.root().children().next().filter(|_| parsed.is_success())?;
    let declares = expr.subtree().any(|it| locals::binding(it).is_some() && it.scope().index == 0);
    flatten(expr, &Edit::new(statement.len()..statement.len(), "")).filter(|_| !declares)
}
