//! What Minitest, RSpec and test-unit make of the code in a test file.

use std::ops::Range;

use camino::Utf8Path;
use mutate_core::{Mark, Part, PartKind};

use super::product;
use crate::syntax::shapes::{is, is_loop};
use crate::syntax::skips;
use crate::syntax::tree::{Expr, range};

const GROUPS: &[&str] = &["describe", "context", "feature", "sub_test_case", "example_group"];
const SHARED: &[&str] = &["shared_examples", "shared_examples_for", "shared_context"];
const TESTS: &[&str] = &["it", "its", "specify", "example", "scenario", "test", "should"];
/// Their blocks run without being asked for by name.
#[rustfmt::skip]
const HOOKS: &[&str] = &[
    "before", "after", "around", "setup", "teardown", "let!", "subject!", "background",
    "prepend_before", "append_before",
];
/// A framework calls these, and the methods whose names start with one and `_`.
#[rustfmt::skip]
const UNASKED: &[&str] = &[
    "setup", "teardown", "before", "after", "startup", "shutdown", "cleanup", "initialize",
    "included", "inherited", "extended", "runnable",
];
/// The same, for these very names.
#[rustfmt::skip]
const CALLED_BY_GEMS: &[&str] = &[
    "run", "method_missing", "subject", "app", "page", "response", "request", "controller",
];
const NESTING: &[&str] = &["it_behaves_like", "it_should_behave_like"];
const EQUALITIES: &[&str] =
    &["assert_equal", "must_equal", "eq", "eql", "==", "match_array", "contain_exactly"];

/// Checks by how many values they take before a message, without `assert_` or `refute_`.
const COMPARING: [&[&str]; 2] = [
    &["", "not", "nil", "empty", "true", "false"],
    &["equal", "same", "match", "no_match", "includes", "kind_of", "instance_of", "respond_to"],
];

/// Runners collect files by their folder and by the form of their name.
pub(super) fn suite(path: &Utf8Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    let form = [stem.split('_').next(), stem.rsplit('_').next()]
        .map(|it| it.filter(|it| ["test", "spec"].contains(it)));
    format!("{:?} {form:?}", path.parent())
}

fn runs_unasked(name: &str) -> bool {
    CALLED_BY_GEMS.contains(&name) || name.split('_').next().is_some_and(|it| UNASKED.contains(&it))
}

/// Says what the part of a `def` is.
pub(super) fn method(def: Expr<'_>, part: &mut Part) {
    let has_receiver = def.node().as_def_node().is_some_and(|it| it.receiver().is_some());
    let scope = def.scope();
    let is_local = is!(scope, ClassNode) || verb(scope.parent(), GROUPS).is_some();
    // Within a test, `def self.name` is that one test's.
    let is_on_self =
        def.node().as_def_node().and_then(|it| it.receiver()?.as_self_node()).is_some();
    let is_one_tests = is_on_self
        && def
            .ancestry()
            .skip(1)
            .find(|it| is!(it, BlockNode | ClassNode | ModuleNode | DefNode))
            .is_some_and(|it| verb(it.parent(), TESTS).is_some());
    let is_public = !is_one_tests && (!is_local || has_receiver);
    let is_callable = std::mem::replace(&mut part.is_public, is_public);
    if part.name.starts_with("test")
        && is_callable
        && !has_receiver
        && def.children().all(|it| !is!(it, ParametersNode))
    {
        part.kind = PartKind::Test;
    } else if runs_unasked(&part.name) {
        part.name.clear();
    }
}

/// Which of `verbs` a call is, with or without the letter that skips it or focuses on it.
fn verb<'a>(call: Expr<'a>, verbs: &[&str]) -> Option<&'a str> {
    let name = call.method();
    let is_ours = call.is_own_call() || call.receiver().is_some_and(|it| it.constant() == "RSpec");
    [Some(name), name.strip_prefix(['x', 'f'])]
        .into_iter()
        .flatten()
        .find(|it| is_ours && verbs.contains(it))
}

/// A group, a test, a hook, a `let` or a constant, with the marks of its name.
pub(super) fn item(expr: Expr<'_>, marks: &mut Vec<(Mark, Range<usize>)>) -> Option<Part> {
    let text = |range: Range<usize>| String::from_utf8_lossy(&expr.tree.bytes[range]).into_owned();
    if is!(expr, ConstantWriteNode) {
        let name = text(defined_name(expr)?);
        return Some(Part {
            kind: PartKind::Function,
            item: name.clone(),
            name,
            is_public: true,
            ..Part::default()
        });
    }
    let has_block = expr.place().is_some() && expr.children().any(|it| is!(it, BlockNode));
    let first = Some(expr).filter(|it| has_block && is!(it, CallNode))?.arguments().next();
    let title = first.map(|it| text(content(it).unwrap_or(it.range()))).unwrap_or_default();
    let is = |verbs| verb(expr, verbs).is_some();
    let (kind, is_defined) = match expr.method() {
        _ if is(GROUPS) => (PartKind::Container, false),
        _ if is(SHARED) => (PartKind::Container, true),
        "define_method"
            if title.starts_with(['"', ':']) && title.contains("test")
                || title.starts_with("test") =>
        {
            (PartKind::Test, true)
        }
        name if is(TESTS) => (PartKind::Test, name == "test"),
        "let" | "subject" | "given" if expr.is_own_call() => {
            (PartKind::Function, expr.method() != "subject" && !runs_unasked(&title))
        }
        _ if is(HOOKS) => (PartKind::Function, false),
        _ => return None,
    };
    marks.extend(first.and_then(content).filter(|_| is_defined).map(|it| (Mark::Definition, it)));
    let is_wording = |it: &Expr<'_>| is!(it, StringNode) && expr.method() != "its";
    marks.extend(
        first
            .filter(|it| is_wording(it) && !is(SHARED) && kind != PartKind::Function)
            .map(|it| (Mark::Label, it.range())),
    );
    let is_shared = is(SHARED)
        || kind == PartKind::Function
            && expr.scopes().any(|it| is!(it, ModuleNode) || verb(it.parent(), SHARED).is_some());
    let item = if kind == PartKind::Function {
        format!("{} {title}", expr.method())
    } else {
        title.clone()
    };
    let name = if kind == PartKind::Function && !is_defined { String::new() } else { title };
    Some(Part { kind, item, name, is_public: is_shared, ..Part::default() })
}

/// The name of the shared group that this text asks for.
pub(super) fn shared_group(expr: Expr<'_>) -> Option<Range<usize>> {
    let name = expr.parent().method();
    content(expr).filter(|_| {
        NESTING.contains(&name) || matches!(name, "include_examples" | "include_context")
    })
}

pub(super) fn is_needless(expr: Expr<'_>) -> bool {
    let is_plain = |it: Expr<'_>| !is!(it, CallNode) || it.method() == "inspect";
    expr.is_own_call()
        && matches!(expr.method(), "puts" | "p" | "pp" | "warn")
        && expr.subtree().skip(1).all(is_plain)
}

pub(super) fn kind(statement: Expr<'_>) -> PartKind {
    match statement.method() {
        name if statement.is_own_call() && skips::LOADING.contains(&name) => PartKind::Import,
        _ if product::includes(statement) => PartKind::Inclusion,
        _ if product::is_access(statement) => PartKind::Access,
        _ if is_check(statement) => PartKind::Check,
        _ if is!(statement, CallNode) => PartKind::Step,
        _ => PartKind::Other,
    }
}

/// `expect(a).to receive(:b)` reads as a check, and is a stub.
fn is_check(call: Expr<'_>) -> bool {
    let name = call.method();
    let stubs = || {
        call.arguments()
            .flat_map(Expr::subtree)
            .any(|it| it.is_own_call() && it.method().starts_with("receive"))
    };
    let is_matched = matches!(name, "to" | "not_to" | "to_not" | "should" | "should_not")
        || call.receiver().is_some_and(|it| matches!(it.method(), "should" | "should_not"));
    is!(call, CallNode)
        && (["assert", "refute", "must_", "wont_"].iter().any(|it| name.starts_with(it))
            || NESTING.contains(&name)
            || name == "flunk"
            || is_matched && !stubs())
}

pub(super) fn stops(expr: Expr<'_>) -> bool {
    is!(expr, RescueNode | RescueModifierNode)
        || expr.is_own_call()
            && matches!(
                expr.method(),
                "skip"
                    | "pend"
                    | "pending"
                    | "omit"
                    | "omit_if"
                    | "omit_unless"
                    | "exit"
                    | "exit!"
                    | "throw"
                    | "undef_method"
                    | "remove_method"
            )
        || is!(expr, UndefNode)
}

pub(super) fn focuses(expr: Expr<'_>) -> bool {
    let name = expr.method();
    let is_declared = |it: Expr<'_>| verb(it, TESTS).or(verb(it, GROUPS)).is_some();
    name == "focus" && expr.is_own_call()
        || name.starts_with("filter_run")
        || name.starts_with('f')
            && verb(expr, TESTS).or(verb(expr, GROUPS)).is_some_and(|verb| verb != name)
        || matches!(expr.text(), b":focus" | b"focus:")
            && expr.argument_of().is_some_and(is_declared)
}

/// Whether a test checks no less with it than without. One more value that a check allows, or one
/// more option of a check or of a test, is no entry.
pub(super) fn is_entry(expr: Expr<'_>) -> bool {
    let (parent, call) = (expr.parent(), expr.argument_of());
    let is_expected = call.is_some_and(|it| EQUALITIES.contains(&it.method()));
    if is!(expr, AssocNode) {
        let sets_up = |it: Expr<'_>| {
            !is_check(it) && [TESTS, GROUPS, HOOKS].iter().all(|verbs| verb(it, verbs).is_none())
        };
        return is_expected || call.is_none_or(sets_up);
    }
    if is!(parent, ArrayNode) {
        let holder = parent.with_freeze().parent();
        let is_table = is!(holder, ConstantWriteNode) || is_loop(holder.method());
        return is_table || is_expected || is!(expr, ArrayNode | HashNode);
    }
    // For a check of the project's own, it may be a message.
    let is_last = || parent.arguments().skip(1).last().is_some_and(|it| it.index == expr.index);
    expr.is_text() && is_check(parent) && is_last()
}

/// Whether it is what a framework's check says when it fails.
pub(super) fn is_message(expr: Expr<'_>) -> bool {
    let call = expr.parent();
    let name = ["assert", "refute"].iter().find_map(|it| call.method().strip_prefix(it));
    let name =
        name.filter(|_| expr.is_text() && call.is_own_call()).map(|it| it.trim_start_matches('_'));
    let values = name.and_then(|name| {
        COMPARING.iter().position(|it| it.contains(&name.trim_start_matches("not_")))
    });
    values.and_then(|it| call.arguments().nth(it + 1)).is_some_and(|it| it.index == expr.index)
}

/// The text of a symbol or a plain string, without its marks.
pub(super) fn content(literal: Expr<'_>) -> Option<Range<usize>> {
    let symbol = literal.node().as_symbol_node().map(|it| it.content_loc());
    symbol.or_else(|| Some(literal.node().as_string_node()?.content_loc())).map(|it| range(&it))
}

/// That of a method, a class, a module or a constant.
pub(in crate::syntax) fn defined_name(expr: Expr<'_>) -> Option<Range<usize>> {
    let node = expr.node();
    let name = node.as_def_node().map(|it| it.name_loc());
    let name = name.or_else(|| node.as_constant_write_node().map(|it| it.name_loc()));
    let path = || last_name(expr.children().next().filter(|_| is!(expr, ClassNode | ModuleNode))?);
    name.map(|it| range(&it)).or_else(path)
}

pub(super) fn last_name(constant: Expr<'_>) -> Option<Range<usize>> {
    let (length, end) = (constant.constant().len(), constant.range().end);
    (length > 0).then_some(end - length..end)
}
