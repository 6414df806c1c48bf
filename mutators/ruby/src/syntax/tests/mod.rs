//! Tests as data: a little Ruby, and the mutants that it gives.

mod corners;
mod files;
mod ids;
mod meaning;
mod operators;
mod skips;
mod switches;
mod weaving;

use expect_test::Expect;
use mutate_core::{Lines, Mutations, Request, Source, Subject, identify};

use super::{mutations, parse};

fn mutations_of(source: &Source, lines: Lines) -> Mutations {
    let request = Request { source: source.clone(), lines };
    parse::on_deep_stack(|| mutations::of(&request)).unwrap()
}

fn subject_of(source: Source, mutations: Mutations) -> Subject {
    let mut mutants = identify(&source, mutations.proposals);
    mutants.iter_mut().zip(0..).for_each(|(mutant, number)| mutant.number = number);
    Subject { source, mutants, harmless: mutations.harmless, poison: mutations.poison }
}

fn subject(ruby: impl AsRef<[u8]>) -> Subject {
    let source = Source::new("lib/a.rb", ruby.as_ref());
    let mutations = mutations_of(&source, Lines::All);
    subject_of(source, mutations)
}

/// The mutants of `family`, or of every family for `*`, each as `original -> replacement`.
fn changes(family: &str, ruby: &str) -> Vec<String> {
    let mutants =
        subject(ruby).mutants.into_iter().filter(|m| family == "*" || m.operator == family);
    mutants.map(|m| format!("{} -> {}", &ruby[m.edit.range], m.edit.replacement)).collect()
}

#[track_caller]
fn check(family: &str, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().map(|(ruby, expected)| (ruby, expected, changes(family, ruby)));
    let wrong = wrong.filter(|(_, expected, actual)| actual != *expected);
    let wrong: Vec<_> =
        wrong.map(|(ruby, _, actual)| format!("{ruby:?} gives {actual:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each line that is not indented is a file, with `⏎` for a line break and `␍` for a carriage
/// return. Under it stands what `answer` says of it. `UPDATE_EXPECT=1` rewrites those lines.
fn table(expected: Expect, answer: impl Fn(&str) -> Vec<String>) {
    let margin = " ".repeat(8);
    let files = expected.data().lines().filter_map(|line| line.strip_prefix(&margin));
    let entry = |file: &str| {
        let answers = answer(&file.replace('⏎', "\n").replace('␍', "\r"));
        let line = |text: &String| {
            format!("    {}\n", text.replace('\n', "⏎").replace('\r', "␍").trim_end())
        };
        format!("{file}\n{}", String::from_iter(answers.iter().map(line)))
    };
    expected.assert_eq(&String::from_iter(files.filter(|f| !f.starts_with(' ')).map(entry)));
}

/// A table of the mutants of `family`.
fn gives(family: &str, expected: Expect) {
    table(expected, |ruby| changes(family, ruby));
}

/// With each of `words` for `$`, the Ruby gives just these mutants of `family`.
#[track_caller]
fn check_each(family: &str, words: &str, ruby: &str, expected: &[&str]) {
    for word in words.split_whitespace() {
        let expected: Vec<_> = expected.iter().map(|change| change.replace('$', word)).collect();
        assert_eq!(changes(family, &ruby.replace('$', word)), expected, "{word}");
    }
}
