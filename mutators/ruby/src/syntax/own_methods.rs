//! Looks up, in the whole project, the methods that seemingly needless code calls. From one file,
//! the project's `warn` cannot be told from Ruby's.

use std::collections::HashSet;

use mutate_core::{Role, Source};
use mutate_external::protocol::OwnMethods;

use super::dialect::Dialect;
use super::effects::names_an_effect;
use super::operators::is_compound_assignment;
use super::parse::{Parser, on_deep_stack};
use super::shapes::is;
use super::tree::{Expr, Tree};
use super::{role, skips, templates};

pub(super) fn of<'s>(
    project: &dyn mutate_core::Tree,
    sources: impl Iterator<Item = &'s Source> + Send,
) -> OwnMethods {
    on_deep_stack(|| {
        let (mut wanted, mut own) = (HashSet::new(), OwnMethods::new());
        for source in sources {
            match Dialect::of(&source.path).is_template() {
                true => read(&templates::ruby(source), |root| passed_over(root, &mut wanted)),
                false => read(source, |root| passed_over(root, &mut wanted)),
            }
        }
        let files = project.files().iter().filter(|file| file.extension() == Some("rb"));
        for file in files.filter(|_| !wanted.is_empty()) {
            let source = Source::new(file, project.read(file).unwrap_or_default());
            if may_define(&source.text(), &wanted) && role::of(project, file) == Role::Source {
                read(&source, |root| note_methods(root, &wanted, &mut own));
            }
        }
        own
    })
}

/// A file that does not parse says nothing.
fn read(source: &Source, visit: impl FnOnce(Expr<'_>)) {
    let Ok(parser) = Parser::accepting(source) else { return };
    let (parsed, own) = (parser.parse(source.bytes()), OwnMethods::new());
    if let Ok(tree) = Tree::new(&parsed, Dialect::of(&source.path), &own) {
        visit(tree.root());
    }
}

/// Adds the methods that are called in such code, or that take it as an argument.
fn passed_over(root: Expr<'_>, wanted: &mut HashSet<String>) {
    for needless in root.subtree().filter(|it| skips::reason(*it).is_some()) {
        let calls = needless.subtree().chain([needless.parent()]).filter(|it| is!(it, CallNode));
        wanted.extend(calls.map(|it| it.method().to_owned()));
    }
}

/// Saves parsing most of a large project.
fn may_define(text: &str, wanted: &HashSet<String>) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || "_?!".contains(it);
    let rests = text.split("def ").skip(1).map(|rest| rest.trim_start_matches("self."));
    rests.filter_map(|rest| rest.split(|it| !is_in_name(it)).next()).any(|it| wanted.contains(it))
}

fn note_methods(root: Expr<'_>, wanted: &HashSet<String>, own: &mut OwnMethods) {
    let is_named = |name: &str| wanted.contains(name) && name.starts_with(char::is_alphabetic);
    for def in root.subtree().filter(|it| is!(it, DefNode) && is_named(it.method())) {
        *own.entry(def.method().to_owned()).or_default() |= def.subtree().any(acts);
    }
}

/// A remembered value, as in `@total ||= sum`, is no effect. Nor is a change to a local variable.
fn acts(expr: Expr<'_>) -> bool {
    let writes =
        is!(expr, InstanceVariableWriteNode | ClassVariableWriteNode | GlobalVariableWriteNode)
            || is_compound_assignment(expr)
            || expr.call().is_some_and(|it| it.is_attribute_write() || expr.method() == "<<");
    let is_state = matches!(expr.text(), [b'@' | b'$', ..]) || expr.text().starts_with(b"self.");
    writes && is_state || expr.receiver().is_some() && names_an_effect(expr.method())
}
