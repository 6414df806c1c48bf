//! Outlines a version of a file, to compare it with the other, and switches restore mutants.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;

use mutate_core::{Edit, Outline, Part, PartKind, Removal, Restored, Sketch, Source, Switch};

use super::flatten::flatten;
use super::operators::{is_compound_assignment, is_refining, is_removable_option, is_structural};
use super::shapes::{Fate, is};
use super::switch::TEST;
use super::tree::{Expr, Tree};
use super::{effects, locals, misnamed, names, settings, skips, tokens};

/// Their blocks guard the statements in them.
const GUARDS: &[&str] = &["transaction", "with_lock", "synchronize"];
/// Each of their keys narrows what is found.
const LOOKUPS: &[&str] = &["where", "find_by", "find_by!", "exists?"];
/// Their absence shows in no result.
const UNSEEN: &[&str] =
    &["sleep", "freeze", "puts", "print", "p", "debugger", "byebug", "pry", "irb"];
/// What follows a body's last statement.
const CLOSERS: &[&str] = &["end", "else", "elsif", "when", "in", "rescue", "ensure", "}", ")"];

pub(super) fn outline<'a>(source: &'a Source, tree: &Tree<'_>, end: usize) -> Outline<'a> {
    let mut sketch = Sketch { tokens: tokens::of(tree, end), ..Sketch::default() };
    survey(tree.root(), !settings::applies(tree.dialect), &mut sketch);
    sketch.bindings = tree.root().subtree().filter_map(locals::binding).collect();
    let reads = tree
        .root()
        .subtree()
        .filter(|it| is!(it, LocalVariableReadNode) && !it.text().starts_with(b"_"));
    sketch.reads = reads.map(Expr::range).collect();
    // White space can decide what Ruby takes a token for, as in `a -1`.
    for expr in tree.root().subtree().skip(1) {
        let (start, mut hasher) = (expr.range().start, DefaultHasher::new());
        (sketch.senses.get(&start), discriminant(expr.node())).hash(&mut hasher);
        sketch.senses.insert(start, hasher.finish());
        let is_pun =
            is!(expr, ImplicitNode | RequiredKeywordParameterNode | OptionalKeywordParameterNode);
        sketch.puns.extend(is_pun.then_some(start));
    }
    sketch.tokens.retain(|token| &tree.bytes[token.clone()] != b";");
    Outline::new(source, sketch)
}

/// With `logic`, it is not among bare settings.
fn survey(expr: Expr<'_>, logic: bool, sketch: &mut Sketch) {
    let is_needless = skips::reason(expr).is_some_and(|why| !misnamed::is_logic(expr, why))
        && effects::within(expr).is_empty();
    let logic = logic || settings::is_logic(expr);
    let is_statement = expr.place().is_some() && expr.statement().index == expr.index;
    let kind = match expr {
        _ if is!(expr, DefNode | ClassNode | ModuleNode | SingletonClassNode) => {
            Some(PartKind::Item)
        }
        _ if is!(expr, WhenNode | InNode) => Some(PartKind::Other),
        _ if !is_statement => None,
        _ if is_needless => Some(PartKind::Needless),
        _ if logic => Some(kind(expr)),
        _ => Some(PartKind::Other),
    };
    if let Some(kind) = kind {
        let inside = expr.children().last().filter(|_| kind == PartKind::Item);
        let function = names::of(inside.unwrap_or(expr));
        // An empty method has nothing inside to take a name from.
        let item = match kind {
            PartKind::Item => {
                format!("{}{}", names::own(expr), names::of(expr).unwrap_or_default())
            }
            _ => function.clone().unwrap_or_default(),
        };
        sketch.parts.push(Part { range: expr.range(), kind, function, item });
    }
    if !is_needless {
        sketch.options.extend(options(expr, logic));
        expr.children().for_each(|child| survey(child, logic, sketch));
    }
}

fn kind(statement: Expr<'_>) -> PartKind {
    let tree = statement.tree;
    let branches = statement.node();
    let otherwise = branches.as_if_node().map(|it| it.subsequent().is_some());
    let otherwise = otherwise.or(branches.as_unless_node().map(|it| it.else_clause().is_some()));
    let has_block = statement.children().any(|it| is!(it, BlockNode));
    let range = statement.range();
    match statement {
        _ if tree.heredocs_opened_in(&range).iter().any(|it| it.body.end > range.end) => {
            PartKind::Other
        }
        _ if otherwise.is_some()
            && statement.children().filter(|it| it.place().is_some()).all(is_structural) =>
        {
            PartKind::Other
        }
        _ if otherwise == Some(false) || has_block && GUARDS.contains(&statement.method()) => {
            PartKind::Guard
        }
        // Nothing would run after it.
        _ if matches!(statement.text(), b"return" | b"next")
            && statement.fate() != Fate::Discarded =>
        {
            PartKind::Other
        }
        // What a page shows is not checked by its absence.
        _ if tree.dialect.is_view()
            || is_structural(statement)
            || UNSEEN.contains(&statement.method()) =>
        {
            PartKind::Other
        }
        _ if is!(
            statement,
            CallNode
                | ReturnNode
                | NextNode
                | BreakNode
                | SuperNode
                | ForwardingSuperNode
                | YieldNode
        ) =>
        {
            PartKind::Step
        }
        // In a class body, it is a setting.
        _ if is_compound_assignment(statement) && !is!(statement.scope(), ClassNode) => {
            PartKind::Step
        }
        _ => PartKind::Other,
    }
}

/// The checks that `expr` adds to its statement, each with the mark or the space before it.
fn options(expr: Expr<'_>, logic: bool) -> Vec<Range<usize>> {
    let parent = expr.parent();
    let Range { start, end } = expr.range();
    let is_a_constants = is!(parent.with_freeze().parent(), ConstantWriteNode)
        && is!(expr, StringNode | SymbolNode | IntegerNode);
    let is_an_options = parent.argument_of().is_some_and(Expr::is_declaration)
        && matches!(parent.parent().option(), "only" | "except" | "on" | "scope");
    let is_listed = is!(parent, ArrayNode) && (is_a_constants || is_an_options)
        || is!(expr, SymbolNode) && is!(parent, CallNode) && parent.method() == "permit";
    let is_key = is!(expr, AssocNode)
        && expr.argument_of().is_some_and(|call| LOOKUPS.contains(&call.method()));
    let is_name = is!(expr, SymbolNode)
        && parent.is_declaration()
        && parent.method().starts_with("validates");
    if expr.option() == "constraints"
        || logic
            && (is!(parent, AndNode | OrNode) && !is!(expr, NilNode)
                || is_listed
                || is_key
                || is_name
                || is_removable_option(expr))
    {
        let list = if is!(parent, KeywordHashNode) {
            parent.parent().arguments().chain(parent.children()).collect()
        } else {
            parent.children().collect::<Vec<_>>()
        };
        let before = list.iter().map(|it| it.range().end).filter(|it| *it <= start).max();
        let after = list.iter().map(|it| it.range().start).filter(|it| *it >= end).min();
        return before.map(|it| it..end).or(after.map(|it| start..it)).into_iter().collect();
    }
    let receiver = expr.receiver().filter(|_| logic && is_refining(expr));
    receiver.map(|it| it.range().end..end).into_iter().collect()
}

/// A statement that ends its body would change the body's value while off, except a class's.
pub(super) fn switch(removal: &Removal<'_>, old: &Tree<'_>, new: &Tree<'_>) -> Option<Switch> {
    let [piece] = &removal.pieces[..] else { return None };
    let statement = old.root().subtree().find(|it| it.range() == *piece && it.place().is_some())?;
    let at = removal.edit.range.start;
    let next = tokens::of(new, new.bytes.len()).into_iter().find(|token| token.start >= at);
    let is_last = next
        .is_some_and(|token| CLOSERS.iter().any(|it| it.as_bytes() == &new.bytes[token.clone()]));
    let declares = statement
        .subtree()
        .any(|it| locals::binding(it).is_some() && it.scope().index == statement.scope().index);
    let fits = removal.restored == Restored::Steps
        && !declares
        && (!is_last || statement.is_declaration());
    let code = flatten(statement, &Edit::new(piece.end..piece.end, "")).filter(|_| fits)?;
    Some(Switch {
        span: at..at,
        open: format!("if {TEST}"),
        then: format!(") then {code} end; "),
        ..Switch::default()
    })
}
