//! Mutants that a reviewer would not ask a test for, though the code around them is logic.

use std::ops::Range;

use camino::Utf8Path;
use mutate_core::{among, is_prose, is_tuning_name};

use super::change::Change;
use super::dialect::Dialect;
use super::settings;
use super::shapes::is;
use super::tree::Expr;
use super::vocabulary::{LOOKS, WORDING, is_conversion};

pub(super) const WORDS: &str = "words and looks";

const TRANSLATING: &str = "t l _ translate";
/// They dress up the words that they are given.
const DRESSING: &str = "simple_format content_tag h raw title html_title sprite_icon icon icon_tag breadcrumb concat \
    safe_join link_to submit_tag button_tag submit pluralize truncate";
/// Options that only put a thing into words, and those that only style a part of a page.
const CAPTIONS: &str = "label caption placeholder hint help tooltip";
const STYLES: &str = "class style rows cols color";

/// Their arguments tune how long something may take, or how much is done at once.
const TUNED: &str = "timeout each_slice in_groups_of";
/// What they find with a regexp is thrown away or replaced.
const CLEANING: &str = "gsub gsub! sub sub! split remove";

/// A list of this many characters or numbers is a table, which a test can only sample.
const LEAST_TABLE: usize = 4;

/// Whether a file makes pages, or helps to.
pub(super) fn is_for_pages(path: &Utf8Path) -> bool {
    let is_in = |folder| path.iter().any(|part| part == folder);
    Dialect::of(path).is_template() || is_in("app") && (is_in("helpers") || is_in("components"))
}

/// A number, or a sum or a duration of numbers, that only tunes the code.
pub(super) fn is_tuning(expr: Expr<'_>) -> bool {
    let is_amount = |it: Expr<'_>| {
        is!(it, IntegerNode | FloatNode | ParenthesesNode)
            || is!(it, CallNode) && it.receiver().is_some()
    };
    let (parent, node) = (expr.parent(), expr.parent().node());
    let name = || {
        let name = node.as_constant_write_node().map(|it| it.name());
        let name = name.or_else(|| node.as_optional_keyword_parameter_node().map(|it| it.name()));
        let name = name.or_else(|| node.as_optional_parameter_node().map(|it| it.name()));
        let name = name.or_else(|| node.as_instance_variable_write_node().map(|it| it.name()));
        let name = name.or_else(|| node.as_local_variable_write_node().map(|it| it.name()));
        name.map_or_else(
            || {
                [parent.option(), if parent.method().ends_with('=') { parent.method() } else { "" }]
                    .concat()
            },
            |it| String::from_utf8_lossy(it.as_slice()).into_owned(),
        )
    };
    // A caller can test any limit through the parameter. A small default is more often a rule.
    let is_default_limit = || {
        is!(parent, OptionalKeywordParameterNode | OptionalParameterNode)
            && name().split('_').any(|word| among(word, "max limit"))
            && expr.text().len() > 1
    };
    let is_argument = parent.arguments().next().is_some_and(|it| it.index == expr.index);
    expr.subtree().all(is_amount)
        && (is_tuning_name(&name())
            || is_default_limit()
            || is_argument && among(parent.method(), TUNED))
}

/// A message for the next page, with or without a condition around it.
pub(super) fn is_flash(expr: Expr<'_>) -> bool {
    let is_flash = |it: Expr<'_>| {
        it.method() == "flash" || it.receiver().is_some_and(|it| it.method() == "flash")
    };
    let is_message = |it: Expr<'_>| it.is_text() || is_translation(it);
    expr.method() == "[]="
        && expr.receiver().is_some_and(is_flash)
        && expr.arguments().last().is_some_and(is_message)
}

fn is_translation(call: Expr<'_>) -> bool {
    among(call.method(), TRANSLATING)
        && call.receiver().is_none_or(|it| it.constant() == "I18n")
        && call.arguments().next().is_some_and(Expr::is_literal)
}

/// Whether all that a part of a page shows is fixed words, however they are dressed up or linked.
pub(super) fn is_words(expr: Expr<'_>) -> bool {
    let is_fixed = |it: Expr<'_>| {
        is!(it, StringNode | SymbolNode | IntegerNode | TrueNode | FalseNode | NilNode)
            || is!(it, KeywordHashNode | HashNode | AssocNode | ArrayNode)
                && it.children().all(is_words)
    };
    let body = || expr.children().filter(|it| is!(it, BlockNode)).flat_map(Expr::children);
    let is_route = |it: Expr<'_>| it.method().ends_with("_path") || it.method().ends_with("_url");
    match expr.method() {
        _ if is!(expr, CallNode) && is_translation(expr) => true,
        "proc" => body().next().is_some() && body().all(is_words),
        "+" | "html_safe" => expr.children().all(is_words),
        name if among(name, DRESSING) || expr.receiver().is_some_and(|it| it.text() == b"tag") => {
            let is_link = |it: Expr<'_>| name == "link_to" && is_route(it);
            let changes_data = expr.subtree().any(|it| among(it.option(), "method turbo_method"));
            expr.arguments().chain(body()).next().is_some()
                && expr.arguments().all(|it| is_words(it) || is_link(it))
                && body().all(is_words)
                && !changes_data
        }
        _ => is_fixed(expr),
    }
}

pub(super) fn is_pointless(operator: &str, change: &Change<'_>, is_for_pages: bool) -> bool {
    let expr = change.expr;
    let is_literal = among(operator, "string constant revert") && expr.is_literal();
    let is_key = || {
        expr.argument_of().is_some_and(|it| {
            is_translation(it) && it.arguments().next().is_some_and(|it| it.index == expr.index)
        })
    };
    let is_dressing = || {
        let whole = expr.ancestry().find(|it| it.parent().method() != "+").unwrap_or(expr);
        LOOKS.contains(&whole.parent().option())
            || whole.argument_of().is_some_and(|it| among(it.method(), DRESSING))
                && !is!(whole.parent(), AssocNode)
    };
    let is_quantifier = || {
        change.expr.tree.bytes.get(change.edit.range.start).is_some_and(|it| b"+*?{".contains(it))
    };
    let sets_looks = || {
        let mut around = expr.ancestry().take_while(|it| !is!(it, BlockNode | DefNode));
        around.any(|it| it.index != expr.index && among(it.option(), STYLES))
    };
    match operator {
        _ if is_for_pages && sets_looks() => true,
        "arithmetic" | "constant" if is_line_number(expr) || is_line_number(expr.parent()) => true,
        _ if is_literal
            && among(expr.parent().option(), CAPTIONS)
            && !is!(expr, TrueNode | FalseNode) =>
        {
            true
        }
        _ if is_literal && (is_key() || is_for_pages && is_dressing()) => true,
        "statement" => is_first_nil(expr),
        "declaration" if expr.method().ends_with('=') => {
            expr.arguments().last().is_some_and(|it| rewords("string", it).is_some())
        }
        "entry" if is_for_pages => LOOKS.contains(&expr.option()) || is_the_default(expr),
        "entry" => among(expr.option(), CAPTIONS) && expr.children().all(Expr::is_literal),
        "operand" => is!(expr, DefinedNode) && expr.children().all(|it| !it.constant().is_empty()),
        "condition" => settings::value_in_tests(expr) == Some(&change.label),
        "regexp" => {
            expr.argument_of().is_some_and(|it| among(it.method(), CLEANING)) && is_quantifier()
        }
        "constant" | "string" | "match-arm" => is_table(expr) || is_table(expr.parent()),
        _ => false,
    }
}

/// `__LINE__ + 1` only places evaluated code in a backtrace.
fn is_line_number(expr: Expr<'_>) -> bool {
    expr.binary().is_some_and(|it| is!(it.left, SourceLineNode))
}

/// A form is posted unless it says otherwise, or is a record's.
fn is_the_default(option: Expr<'_>) -> bool {
    option.option() == "method"
        && option.children().last().is_some_and(|it| it.text() == b":post")
        && option.argument_of().is_some_and(|it| among(it.method(), "form_tag form_with"))
        && option.parent().children().all(|it| it.option() != "model")
}

/// As an object or a class is set up, an instance variable is `nil` whether or not it is told so.
fn is_first_nil(expr: Expr<'_>) -> bool {
    let sets_up = |name: &str| {
        name.starts_with("initialize")
            && !among(name, "initialize_copy initialize_dup initialize_clone")
    };
    is!(expr, InstanceVariableWriteNode)
        && expr.children().all(|it| is!(it, NilNode))
        && is!(expr.parent(), DefNode)
        && sets_up(expr.parent().method())
}

/// An array, or the values of a `when`.
fn is_table(list: Expr<'_>) -> bool {
    let is_entry = |it: Expr<'_>| {
        let text = it
            .node()
            .as_string_node()
            .map(|it| String::from_utf8_lossy(it.unescaped()).into_owned());
        is!(it, IntegerNode) || text.is_some_and(|it| it.chars().count() == 1)
    };
    let entries = || list.children().filter(|it| it.place().is_none());
    is!(list, ArrayNode | WhenNode)
        && entries().nth(LEAST_TABLE - 1).is_some()
        && entries().all(is_entry)
}

/// A sentence that is emptied or put back asks only for a test of its wording. Gives the bytes in
/// which any other mutant asks for a better one.
pub(super) fn rewords(operator: &str, expr: Expr<'_>) -> Option<Range<usize>> {
    let pieces =
        expr.subtree().filter(|it| it.index == expr.index || it.parent().index == expr.index);
    let pieces = pieces.filter_map(|it| {
        Some(String::from_utf8_lossy(it.node().as_string_node()?.unescaped()).into_owned())
    });
    (among(operator, "string revert")
        && expr.is_text()
        && is_prose(&Vec::from_iter(pieces).join(" ")))
    .then(|| expr.def().unwrap_or(expr.tree.root()).range())
}

/// It takes away a conversion or a `&.` that is there for an input which seldom comes. Where that
/// is what the change adds to a statement, or all that a statement does, it is the change's point.
pub(super) fn is_defensive(operator: &str, change: &Change<'_>) -> bool {
    let expr = change.expr;
    let write = expr.parent().node().as_local_variable_write_node();
    let is_the_point =
        write.zip(expr.receiver()).is_some_and(|(it, from)| it.name().as_slice() == from.text());
    let statement = expr.statement();
    let is_all_a_method_does =
        is!(statement.parent(), DefNode) && statement.place().is_some_and(|it| it.first && it.last);
    !(is_the_point || is_all_a_method_does && operator == "argument")
        && (operator == "safe-navigation"
            || operator == "chain" && expr.method() == "presence"
            || operator == "argument" && change.edit.replacement.is_empty() && is_conversion(expr))
}

/// Helpers that give fixed words, or a page's fittings, when they are given only literals.
#[rustfmt::skip]
const FITTINGS: &[&str] = &[
    "t", "l", "_", "translate", "csp_meta_tag", "stylesheet_link_tag", "javascript_include_tag",
    "javascript_importmap_tags", "favicon_link_tag", "image_tag", "label", "label_tag",
];

/// Why a template's code is passed over, beside the reasons for any file.
pub(super) fn reason_in_a_template(expr: Expr<'_>) -> Option<&'static str> {
    let is_fixed =
        |it: Expr<'_>| it.is_literal() || is!(it, KeywordHashNode | HashNode | AssocNode);
    let is_fitting = |it: Expr<'_>| {
        FITTINGS.contains(&it.method())
            && it.children().skip(it.receiver().iter().len()).flat_map(Expr::subtree).all(is_fixed)
    };
    let shown = Some(expr)
        .filter(|it| it.method() == "proc")
        .and_then(|it| it.children().last()?.children().last());
    (expr.tree.dialect.is_template() && is_fitting(shown.unwrap_or(expr))).then_some(WORDING)
}

/// A template's literals are its words and its looks, unless they count or decide something.
pub(super) fn is_looks(operator: &str, expr: Expr<'_>) -> bool {
    let statement = expr.statement().index;
    let decides =
        expr.ancestry().take_while(|it| it.index != statement).any(settings::is_condition);
    let counts = is!(expr, IntegerNode | FloatNode) && !is!(expr.parent(), AssocNode);
    let is_default_flag =
        is!(expr, TrueNode | FalseNode) && is!(expr.parent(), OptionalKeywordParameterNode);
    let shows_a_value = is!(expr, InterpolatedStringNode) && expr.place().is_some();
    expr.tree.dialect.is_template()
        && !shows_a_value
        && matches!(operator, "string" | "constant")
        && !decides
        && !counts
        && !is_default_flag
}
