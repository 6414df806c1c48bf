//! How one file's text changed, and whether that only adds tests.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Lines that open one test, or a group of them.
const OPENERS: &[&str] = &[
    "def test",
    "test ",
    "test(",
    "it ",
    "it(",
    "it{",
    "specify ",
    "example ",
    "scenario ",
    "should ",
    "describe ",
    "describe(",
    "context ",
    "context(",
    "feature ",
    "RSpec.describe",
    "sub_test_case",
];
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
/// Methods that a framework calls by their names.
const HOOKS: &[&str] =
    &["setup", "teardown", "before", "after", "run", "self", "assert", "refute", "expect"];
/// These narrow a run to some tests.
const FOCUS: &[&str] = &["focus", "fit", "fdescribe", "fcontext", "fspecify", "fexample"];

/// How many hunks one new layout may be taken to span.
const MOST_PIECES: usize = 8;

/// A line that holds more than white space, with its number. It runs on to the end of a string
/// that it opens.
#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub(super) number: u32,
    pub(super) indent: usize,
    pub(super) text: &'t str,
}

/// `tokens` are the text's, as far as they are known.
pub(super) fn lines<'t>(text: &'t str, tokens: &[Range<usize>]) -> Vec<Line<'t>> {
    let is_in_string = |start: usize| {
        let next = tokens.get(tokens.partition_point(|it| it.end <= start));
        next.is_some_and(|it| it.start <= start && text.as_bytes()[it.clone()].contains(&b'\n'))
    };
    let later = text.match_indices('\n').map(|(at, _)| at + 1).zip(2..);
    let starts = Vec::from_iter([(0, 1)].into_iter().chain(later.filter(|it| !is_in_string(it.0))));
    let ends = starts.iter().skip(1).map(|it| it.0).chain([text.len()]);
    let lines = starts.iter().zip(ends).map(|(&(start, number), end)| {
        let whole = text[start..end].trim_start_matches('\u{feff}');
        Line { number, indent: whole.len() - whole.trim_start().len(), text: whole.trim() }
    });
    lines.filter(|it| !it.text.is_empty()).collect()
}

/// Places among the old lines and among the new.
pub(super) struct Hunk {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

/// Leaves out those that only lay the text out anew.
pub(super) fn hunks(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<Hunk> {
    let texts = |lines: &[Line<'_>]| Vec::from_iter(lines.iter().map(|it| it.text.to_owned()));
    let steps = capture_diff_slices(Algorithm::Patience, &texts(old), &texts(new));
    let steps = steps.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    let mut hunks = Vec::from_iter(steps.map(|(_, old, new)| Hunk { old, new }));
    // The diff may match a line by chance, and so cut one such edit in pieces.
    let mut at = 0;
    while let Some(first) = hunks.get(at) {
        let is_same = |last: &Hunk| {
            essence(&old[first.old.start..last.old.end])
                == essence(&new[first.new.start..last.new.end])
        };
        match hunks[at..].iter().take(MOST_PIECES).position(is_same) {
            Some(last) => drop(hunks.drain(at..=at + last)),
            None => at += 1,
        }
    }
    hunks
}

/// Without white space, and the commas that a formatter puts before a line that closes a list.
fn essence(lines: &[Line<'_>]) -> String {
    let closes = |next: Option<&Line<'_>>| next.is_some_and(|it| it.starts(&[")", "]", "}"]));
    let texts = lines.iter().enumerate().map(|(at, line)| {
        line.text.strip_suffix(',').filter(|_| closes(lines.get(at + 1))).unwrap_or(line.text)
    });
    texts.flat_map(str::split_whitespace).collect()
}

impl Line<'_> {
    pub(super) fn is_doc(self) -> bool {
        self.starts(&["///", "//!"])
    }

    pub(super) fn is_comment(self) -> bool {
        self.starts(&["//"]) || self.starts(&["#"]) && !self.starts(&["#[", "#![", "#{"])
    }

    /// No test notices anything by it.
    pub(super) fn is_neutral(self) -> bool {
        self.is_comment() || self.starts(&["use ", "extern crate "])
    }

    pub(super) fn is_attribute(self) -> bool {
        self.starts(&["#["])
    }

    pub(super) fn needs_a_feature(self) -> bool {
        self.starts(&["#[cfg", "#![cfg"]) && self.text.contains("feature")
    }

    /// Whether it opens a Ruby test or group, and does not assign to a variable of that name.
    fn opens(self) -> bool {
        let second = self.text.split_whitespace().nth(1).unwrap_or_default();
        self.starts(OPENERS) && !(second.ends_with('=') && second.len() < 4)
    }

    pub(super) fn starts(self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.text.starts_with(start))
    }

    /// The name that a Ruby method, a Rust function or a macro is given here.
    pub(super) fn defines(&self) -> Option<&str> {
        let mut words =
            words(self.text).skip_while(|it| ["pub", "crate", "super", "async"].contains(it));
        words
            .next()
            .filter(|it| ["def", "fn", "macro_rules"].contains(it))
            .and_then(|_| words.next())
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// The lines that the one at `at` opens, by their indentation, with its attributes and its end.
pub(super) fn block(lines: &[Line<'_>], at: usize) -> Range<usize> {
    let indent = lines[at].indent;
    let start =
        at - lines[..at].iter().rev().take_while(|it| it.is_attribute() || it.is_comment()).count();
    let goes_on = |it: &&Line<'_>| {
        it.indent > indent
            || it.indent == indent && it.starts(&[")", "{", "where", "rescue", "ensure"])
    };
    let end = at + 1 + lines[at + 1..].iter().take_while(goes_on).count();
    let is_closed = lines.get(end).is_some_and(|it| it.indent == indent && is_closer(*it));
    start..end + usize::from(is_closed)
}

fn is_closer(line: Line<'_>) -> bool {
    line.text == "end" || line.text.chars().all(|it| "})];,".contains(it))
}

pub(super) fn opens_tests(lines: &[Line<'_>], at: usize) -> bool {
    let mut attributes =
        lines[..at].iter().rev().take_while(|it| it.is_attribute() || it.is_comment());
    lines[at].opens()
        || lines[at].defines().is_some()
            && attributes
                .any(|it| it.is_attribute() && it.text.contains("test") && !it.starts(&["#[cfg"]))
}

/// Whether the line at `at` is such an attribute, or lies in an item or a file that has one.
pub(super) fn is_behind_a_feature(lines: &[Line<'_>], at: usize) -> bool {
    let holds = |gate: usize| {
        let item = (gate..lines.len()).find(|it| !lines[*it].is_attribute());
        lines[gate].starts(&["#!"]) || item.is_some_and(|item| block(lines, item).contains(&at))
    };
    (0..lines.len()).any(|gate| lines[gate].needs_a_feature() && holds(gate))
}

pub(super) fn has_focus(lines: &[Line<'_>]) -> bool {
    let code = lines.iter().flat_map(|line| line.text.split(['"', '\'']).step_by(2));
    code.flat_map(words).any(|word| FOCUS.contains(&word))
        && lines.iter().any(|it| it.opens() || it.starts(FOCUS))
}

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
                    || names_a_new_lambda(old, line)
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

fn names_a_new_lambda(old: &[Line<'_>], line: Line<'_>) -> bool {
    line.text.split_once(" = ").is_some_and(|(name, value)| {
        ["lambda", "proc", "->"].iter().any(|it| value.starts_with(it))
            && words(name).eq([name])
            && old.iter().flat_map(|it| words(it.text)).all(|word| word != name)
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
            "describe 'a' do\n+  # Why.\n+  it 'b' do\n+    go\n+  end\nend\n",
        ] {
            assert!(is_harmless(text), "{text}");
        }
    }

    #[test]
    fn a_new_layout_is_no_edit() {
        let edits = |old, new| hunks(&lines(old, &[]), &lines(new, &[])).len();
        let old = "go(a,\n   b);\ngo(\n    c\n);\n";
        assert_eq!(edits(old, "go(\n    a,\n    b,\n);\ngo(c);\n"), 0);
        assert!(edits(old, "go(\n    a,\n    d,\n);\ngo(c);\n") > 0);
    }

    #[test]
    fn a_string_belongs_to_the_line_that_opens_it() {
        let text = "def a\n  b = '\n# c\nend'\n\nend\n";
        let seen = lines(text, &[4..5, 12..22]);
        let seen = Vec::from_iter(seen.iter().map(|it| (it.number, it.indent, it.text)));
        assert_eq!(seen, [(1, 0, "def a"), (2, 2, "b = '\n# c\nend'"), (6, 0, "end")]);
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
            "def test_a\n+  context = nil\n  go(context)\nend\n",
            "describe 'a' do\n+  before { allow(A).to receive(:go) }\n  it { go }\nend\n",
        ] {
            assert!(!is_harmless(text), "{text}");
        }
    }
}
