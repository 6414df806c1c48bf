//! Text that shows the values around a mutant, for `mutate explain`.

use std::collections::BTreeSet;
use std::ops::Range;

use mutate_core::{Source, Switch, among};
use mutate_external::protocol::OwnMethods;

use super::dialect::Dialect;
use super::parse::{Parser, on_deep_stack};
use super::settings::is_condition;
use super::shapes::is;
use super::tree::{Expr, Tree, range};

const COMPARISONS: &str = "< <= > >= == != =~ !~ <=> ===";

pub(super) fn of(source: &Source, mutant: &Switch) -> Vec<Vec<Switch>> {
    let span = &mutant.span;
    // Any other switch stands among arguments or in a pattern.
    let is_a_value = mutant.open.trim_start().starts_with('(');
    let own = is_a_value.then(|| show(source, "expression", span.clone()));
    if Dialect::of(&source.path).is_template() {
        return vec![Vec::from_iter(own)];
    }
    let find = || {
        let (parser, methods) = (Parser::accepting(source).ok()?, OwnMethods::default());
        let parsed = parser.parse(source.bytes());
        let tree = Tree::new(&parsed, Dialect::of(&source.path), &methods).ok()?;
        let holds = |it: &Expr<'_>| it.range().start <= span.start && span.end <= it.range().end;
        let inner = tree.root().subtree().filter(holds).last()?;
        let mut in_statement =
            inner.ancestry().take_while(|it| it.statement().index == inner.statement().index);
        let decision = in_statement.find(|it| is_comparison(*it) || is_condition(*it));
        let value = decision.map(|it| show(source, "expression", it.range())).or(own);
        let comparisons =
            decision.into_iter().flat_map(Expr::subtree).filter(|it| is_comparison(*it));
        // On the left of `=~`, only a literal gives its captures to variables.
        let sides =
            comparisons.filter(|it| !is!(it.parent(), MatchWriteNode)).flat_map(Expr::children);
        let sides = sides.map(|it| show(source, "operand", it.range()));
        Some(vec![inner.def().and_then(entrance).into_iter().chain(value).chain(sides).collect()])
    };
    on_deep_stack(find).unwrap_or_default()
}

fn is_comparison(expr: Expr<'_>) -> bool {
    expr.binary().is_some_and(|it| among(it.operator, COMPARISONS))
}

fn show(source: &Source, moment: &str, span: Range<usize>) -> Switch {
    let code = String::from_utf8_lossy(&source.bytes()[span.clone()]);
    let code = Vec::from_iter(code.split_whitespace())
        .join(" ")
        .replace('\\', "\\\\")
        .replace('\'', "\\'");
    let (open, then) =
        (" ::MUTATE__::Values.show(".to_owned(), format!(", :{moment}, '{code}', ("));
    Switch { span, open, then, close: "))".to_owned(), needs: Vec::new() }
}

/// Goes around a method's first statement, and names its parameters and the instance variables in it.
fn entrance(def: Expr<'_>) -> Option<Switch> {
    let name = |it: Expr<'_>| {
        let text = String::from_utf8_lossy(it.text());
        let is_in_name = |it: &char| it.is_alphanumeric() || "_@".contains(*it);
        String::from_iter(text.trim_start_matches(['*', '&']).chars().take_while(is_in_name))
    };
    let list = def.node().as_def_node()?.parameters().map(|it| range(&it.location()));
    let is_parameter =
        |it: &Expr<'_>| list.as_ref().is_some_and(|list| list.contains(&it.range().start));
    let parameters = def.children().filter(is_parameter);
    let state =
        def.subtree().filter(|it| it.text().starts_with(b"@") && !is!(it, CallNode)).map(name);
    let names = parameters.map(name).chain(BTreeSet::from_iter(state)).filter(|it| !it.is_empty());
    let body = def.children().filter(|it| !is_parameter(it)).flat_map(Expr::subtree);
    let first = body.into_iter().find(|it| it.place().is_some())?;
    let then = format!(", binding, %w[{}]); ", Vec::from_iter(names).join(" "));
    let open = "(::MUTATE__::Values.enter(".to_owned();
    Some(Switch { span: first.range(), open, then, close: ")".to_owned(), needs: Vec::new() })
}
