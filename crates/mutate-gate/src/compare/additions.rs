//! Whether added lines only add tests and checks, which costs no comparison.

use std::ops::Range;

use mutate_core::words;

use super::lines::{Line, block, is_closer};

/// Lines that check something, and can take nothing from the checks around them.
const CHECKS: &[&str] = &["assert", "refute", "expect(", "expect {", "it_behaves_like"];
/// Rust's items. A new one cannot take the place of an old.
const ITEMS: &[&str] = &[
    "fn ",
    "async fn ",
    "pub ",
    "mod ",
    "struct ",
    "enum ",
    "impl",
    "const ",
    "static ",
    "type ",
    "trait ",
];
const SHARING: &[&str] = &["it_behaves_like", "it_should_behave_like", "include"];
const CALLED_BY_GEMS: &[&str] = &["subject", "app", "page", "response", "request", "controller"];
/// Methods that a framework calls by their names.
const HOOKS: &[&str] =
    &["setup", "teardown", "before", "after", "run", "self", "assert", "refute", "expect"];

/// Whether the new lines at `added` leave each old test noticing all that it did.
pub(super) fn only_adds(old: &[Line<'_>], new: &[Line<'_>], added: Range<usize>) -> bool {
    // A diff may start within the test before or after, where the new one starts or ends alike.
    let length = added.len();
    let repeats = |at: &usize| new.get(at + length).is_some_and(|it| it.text == new[*at].text);
    let first = added.start - (0..added.start).rev().take_while(repeats).count();
    let last = added.start + (added.start..).take_while(repeats).count();
    let takes_an_attribute =
        |start: &usize| new[..*start].last().is_some_and(|it| it.is_attribute());
    length == 0
        || (first..=last).any(|start| {
            !takes_an_attribute(&start) && are_new_tests(old, new, start..start + length)
        })
}

fn are_new_tests(old: &[Line<'_>], new: &[Line<'_>], added: Range<usize>) -> bool {
    let mut at = added.start;
    while at < added.end {
        let line = new[at];
        let is_new = |name: &str| old.iter().all(|it| it.defines() != Some(name));
        let is_whole = match line.defines() {
            Some(name) if line.starts(&["def ", "macro_rules"]) => {
                is_new(name)
                    && (name.starts_with("test")
                        || !HOOKS.iter().any(|it| name.starts_with(it)) && is_in_tests(new, at))
            }
            _ => {
                line.opens()
                    || line.starts(CHECKS)
                    || line.starts(ITEMS)
                    || names_something_new(old, line)
                    || line.starts(&["class "]) && line.text.contains(" < ")
            }
        };
        let is_own_attribute = || {
            let item =
                (at..new.len()).find(|it| !new[*it].is_attribute() && !new[*it].is_comment());
            line.text == "#[test]" || item.is_some_and(|item| item < added.end)
        };
        let guards_tests = line.starts(&["if ", "unless "])
            && block(new, at).end <= added.end
            && new.get(at + 1).is_some_and(|it| it.opens());
        let is_idle = guards_tests
            || line.is_neutral()
            || is_closer(line)
            || line.starts(&["require", "module ", "private"]);
        if !(is_whole || is_idle || line.is_attribute() && is_own_attribute()) {
            return false;
        }
        at = if is_whole { block(new, at).end } else { at + 1 };
    }
    true
}

/// A lambda or a `let` does nothing until it is named. Shared examples may name one from elsewhere.
fn names_something_new(old: &[Line<'_>], line: Line<'_>) -> bool {
    let is_lazy = |value: &str| ["lambda", "proc", "->"].iter().any(|it| value.starts_with(it));
    let lambda = line.text.split_once(" = ").filter(|it| is_lazy(it.1)).map(|it| it.0);
    let shares = old.iter().any(|it| it.starts(SHARING));
    let value = line.text.strip_prefix("let(:").and_then(|it| Some(it.split_once(')')?.0));
    lambda.or(value.filter(|it| !shares && !CALLED_BY_GEMS.contains(it))).is_some_and(|name| {
        words(name).eq([name]) && old.iter().flat_map(|it| words(it.text)).all(|word| word != name)
    })
}

/// A new method of any other class may stand in for the product's.
fn is_in_tests(lines: &[Line<'_>], at: usize) -> bool {
    let owner = lines[..at].iter().rfind(|it| it.indent < lines[at].indent);
    owner.is_some_and(|it| it.opens() || it.text.contains("Test"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::hunks::hunks;
    use crate::compare::lines::lines;

    /// For a text whose new lines start with `+`.
    fn is_harmless(text: &str) -> bool {
        let old = String::from_iter(text.split_inclusive('\n').filter(|it| !it.starts_with('+')));
        let new = text.replace('+', "");
        let (old, new) = (lines(&old, &[]), lines(&new, &[]));
        hunks(&old, &new).into_iter().all(|hunk| only_adds(&old, &new, hunk.new))
    }

    #[test]
    fn new_tests_and_new_checks_take_nothing_from_the_old() {
        for text in [
            "#[test]\nfn a() {\n    go();\n}\n+#[test]\n+fn b() {\n+    go();\n+}\n",
            "#[test]\nfn a() {\n    go();\n+    assert!(b());\n}\n",
            "#[cfg(unix)]\n#[test]\n+fn b() {\n+    go();\n+}\n+#[cfg(unix)]\n+#[test]\nfn a() {\n}\n",
            "class ATest < Test\n  def test_a\n    go\n  end\n+  def test_b\n+    skip\n+  end\nend\n",
            "describe 'a' do\n+  if b\n+    it { go }\n+  end\n+  c = -> { go }\nend\n",
            "class ATest < Test\n+  sub_test_case('b') do\n+    def setup = go\n+  end\nend\n",
            "describe 'a' do\n+  let(:b) do\n+    go\n+  end\n  it { go }\nend\n",
            "describe 'a' do\n+  # Why.\n+  it 'b' do\n+    go\n+  end\nend\n",
        ] {
            assert!(is_harmless(text), "{text}");
        }
    }

    #[test]
    fn an_added_line_can_weaken_a_test() {
        for text in [
            "#[test]\n+#[ignore]\nfn a() {\n    go();\n}\n",
            "#[test]\n+fn b() {}\nfn a() {\n    go();\n}\n",
            "#[test]\nfn a() {\n+    return;\n    go();\n}\n",
            "class ATest < Test\n  def test_a\n+    skip\n    go\n  end\nend\n",
            "class ATest < Test\n  def test_a = go\n+  def test_a = pass\nend\n",
            "class ATest < Test\n+  def assert_equal(*) = pass\n  def test_a = go\nend\n",
            "describe 'a' do\n+  if b\n    it { go }\n+  end\nend\n",
            "describe 'a' do\n+  go = -> {}\n  it { go }\nend\n",
            "describe 'a' do\n+  let(:go) { 1 }\n  it { go }\nend\n",
            "describe 'a' do\n+  let!(:b) { 1 }\n  it { go }\nend\n",
            "describe 'a' do\n+  let(:b) { 1 }\n  it_behaves_like 'c'\nend\n",
            "def test_a\n+  context = nil\n  go(context)\nend\n",
            "describe 'a' do\n+  before { allow(A).to receive(:go) }\n  it { go }\nend\n",
        ] {
            assert!(!is_harmless(text), "{text}");
        }
    }
}
