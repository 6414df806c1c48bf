//! Questions about the platform or a framework's version, and the branches that are for one on which `mutate` does not run:
//! Windows, JRuby, TruffleRuby, or a Ruby before 3.1.

use std::collections::BTreeSet;

use mutate_core::{Skip, SkipKind, Source, among};

use super::shapes::is;
use super::tree::{Expr, Tree};

const FACTS: &[&str] = &["RUBY_PLATFORM", "RUBY_ENGINE", "RUBY_VERSION"];
const GEMS: &[&str] = &[
    "Rails",
    "Rack",
    "ActiveRecord",
    "ActiveSupport",
    "ActiveModel",
    "ActiveJob",
    "ActionPack",
    "Gem",
];
/// Whether one of these has a method depends on Ruby's version alone.
const CORE: &str = "Array Hash String Symbol Integer Regexp Time Fiber Thread Process IO File Kernel Module Object GC";
const REFLECTION: &str = "respond_to? method_defined? public_method_defined? const_defined?";
const OLDEST: [u32; 2] = [3, 1];
/// What the facts hold only elsewhere.
#[rustfmt::skip]
const ELSEWHERE: &[&str] = &[
    "java", "jruby", "truffleruby", "rbx", "opal", "mswin", "mswin32", "mingw", "mingw32", "cygwin",
    "bccwin", "win32", "msys", "wince", "emx", "emc", "windows", "solaris",
];

/// It has one answer in any run of the tests.
pub(super) fn is_a_question(expr: Expr<'_>) -> bool {
    let is_about_a_constant =
        |it: Expr<'_>| is!(it, DefinedNode) && it.children().all(|it| !it.constant().is_empty());
    if is!(expr, AndNode | OrNode) || expr.method() == "!" {
        return expr.children().all(|it| is_a_question(it) || is_about_a_constant(it));
    }
    let asks = expr.method().ends_with('?')
        || ["=~", "!~", "==", "!=", "<", "<=", ">", ">="].contains(&expr.method());
    let is_given = |it: Expr<'_>| is_fact(it) || it.is_literal() || is!(it, RegularExpressionNode);
    let operands = || expr.children().map(unwrapped);
    is!(expr, CallNode) && asks && operands().any(is_fact) && operands().all(is_given)
        || expr.text() == b"Gem.win_platform?"
        || among(expr.method(), REFLECTION)
            && expr
                .receiver()
                .is_some_and(|it| is!(it, ConstantReadNode) && among(it.constant(), CORE))
            && expr.arguments().all(Expr::is_literal)
}

fn is_fact(expr: Expr<'_>) -> bool {
    let owner = expr.text().split(|byte| b":.".contains(byte)).find(|name| !name.is_empty());
    let is_a_version = match is!(expr, ConstantPathNode) {
        true => {
            expr.text().split(|byte| *byte == b':').any(|it| matches!(it, b"VERSION" | b"RELEASE"))
        }
        false => {
            matches!(expr.method(), "version" | "gem_version" | "ruby_version" | "release")
                && expr.receiver().is_some_and(|it| !it.constant().is_empty())
        }
    };
    FACTS.contains(&expr.constant())
        || is_a_version && GEMS.iter().any(|gem| Some(gem.as_bytes()) == owner)
        || expr.method() == "[]"
            && expr.receiver().is_some_and(|it| it.text() == b"RbConfig::CONFIG")
}

/// The `a` of `Gem::Version.new(a)`.
fn unwrapped(expr: Expr<'_>) -> Expr<'_> {
    let is_version = expr.receiver().is_some_and(|it| it.text() == b"Gem::Version");
    expr.arguments().next().filter(|_| is_version).unwrap_or(expr)
}

/// The lines that such branches have to themselves.
pub(super) fn foreign(source: &Source, tree: &Tree<'_>) -> Option<Skip> {
    let mut lines = BTreeSet::new();
    for branch in tree.root().subtree().filter(|it| is!(it, IfNode | UnlessNode)) {
        let Some(holds) = branch.children().next().and_then(answer) else { continue };
        let first = match branch.node().as_if_node() {
            Some(it) => it.statements(),
            None => branch.node().as_unless_node().and_then(|it| it.statements()),
        };
        let end = first.map_or(0, |it| it.location().end() as usize);
        let is_taken = |it: &Expr<'_>| (it.range().end <= end) == (holds == is!(branch, IfNode));
        let (taken, passed): (Vec<_>, Vec<_>) = branch.children().skip(1).partition(is_taken);
        let lines_of = |all: Vec<Expr<'_>>| -> BTreeSet<_> {
            all.into_iter().flat_map(|it| source.lines_of(&it.range())).collect()
        };
        let is_alone = |line: &u32| {
            let around = source.lines_of(&branch.range());
            branch.statement().index == branch.index
                || (around.start() + 1..*around.end()).contains(line)
        };
        lines.extend((&lines_of(passed) - &lines_of(taken)).into_iter().filter(is_alone));
    }
    let why = "for another Ruby or platform".to_owned();
    (!lines.is_empty()).then_some(Skip { lines, why, kind: SkipKind::Foreign })
}

/// What a condition is wherever `mutate` runs.
fn answer(condition: Expr<'_>) -> Option<bool> {
    let mut terms = condition.children().map(answer);
    match condition.text() {
        b"Gem.win_platform?" | b"defined?(JRUBY_VERSION)" => Some(false),
        _ if is!(condition, AndNode) => terms.any(|it| it == Some(false)).then_some(false),
        _ if is!(condition, OrNode) => terms.all(|it| it == Some(false)).then_some(false),
        _ if condition.method() == "!" => terms.next()?.map(|it| !it),
        _ if is_a_question(condition) => {
            let [fact, given] = Vec::from_iter(condition.children().map(unwrapped))[..] else {
                return None;
            };
            let (is_reversed, (fact, given)) =
                if is_fact(fact) { (false, (fact, given)) } else { (true, (given, fact)) };
            let given = String::from_utf8_lossy(given.text());
            let given = given.trim_end_matches('i').trim_matches(['"', '\'', '/']);
            match (fact.constant(), condition.method()) {
                ("RUBY_VERSION", order @ ("<" | ">=")) if !is_reversed => {
                    let version: Result<Vec<u32>, _> = given.split('.').map(str::parse).collect();
                    (version.ok()?[..] <= OLDEST[..]).then_some(order == ">=")
                }
                ("RUBY_ENGINE", test @ ("==" | "!=")) if given == "ruby" => Some(test == "=="),
                (_, test @ ("==" | "=~" | "match?" | "include?" | "!=" | "!~")) => {
                    let mut names = given.trim_matches(['(', ')']).split('|');
                    names.all(|it| ELSEWHERE.contains(&it)).then_some(test.starts_with('!'))
                }
                _ => None,
            }
        }
        _ => None,
    }
}
