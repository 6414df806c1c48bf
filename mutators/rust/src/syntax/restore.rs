//! Makes mutants of what a comparison would put back.

use mutate_core::{Proposal, Restore, Switch};
use syn::Stmt;

use super::parse::lex;
use super::switch::ON;
use super::text::Text;

pub(super) fn mutant(restore: &Restore) -> Proposal {
    let switch = restore.statement.as_deref().and_then(one_line).map(|code| Switch {
        span: restore.proposal.edit.range.clone(),
        open: format!("if {ON}"),
        then: format!(") {{ {code} }} "),
        ..Switch::default()
    });
    Proposal { switch, ..restore.proposal.clone() }
}

/// A variable would not outlive the switch's block, and an arm cannot stand in one.
fn one_line(statement: &str) -> Option<String> {
    let code = Text::new(statement, lex(statement).ok()?).one_line(&(0..statement.len()), &[]);
    syn::parse_str::<Stmt>(&code).is_ok_and(|it| !matches!(it, Stmt::Local(_))).then_some(code)
}
