//! Tests as data: a little Ruby, and the mutants that it gives.

mod corners;
mod dialects;
mod faults;
mod files;
mod ids;
mod inherited;
mod meaning;
mod operators;
mod restores;
mod reverts;
mod risks;
mod skips;
mod switches;
mod weaving;

use expect_test::Expect;
use mutate_core::{Lines, Mutations, Request, Source, Subject};
use mutate_testbed::{subject_of, table};

use super::parse;

fn mutations_of(source: &Source, lines: Lines) -> Mutations {
    let request = Request::new(source.clone(), lines);
    parse::on_deep_stack(|| crate::syntax::mutations_of(&request, &Default::default())).unwrap()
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
