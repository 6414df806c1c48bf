//! Tests as data: a little Ruby, and the mutants that it gives.

mod files;
mod ids;
mod meaning;
mod operators;
mod switches;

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
