//! Tests as data: a little source, and the mutants that it gives.

mod constants;
mod extents;
mod families;
mod faults;
mod files;
mod guards;
mod hoisting;
mod ids;
mod inherited;
mod macros;
mod operators;
mod properties;
mod restores;
mod reverts;
mod risks;
mod roles;
mod skips;
mod switches;
mod walking;

use expect_test::Expect;
use mutate_core::{Blocked, Lines, Mutant, Request, Skip, Source, Subject, weave};
use mutate_testbed::{Files, subject_of};

fn mutated(code: impl Into<Vec<u8>>) -> Result<(Subject, Vec<Skip>), Blocked> {
    mutated_by(false, code)
}

/// By the mutants that stand in for want of a better, or by the others.
fn mutated_by(stand_ins: bool, code: impl Into<Vec<u8>>) -> Result<(Subject, Vec<Skip>), Blocked> {
    let source = Source::new("src/lib.rs", code);
    let request = Request::new(source.clone(), Lines::All);
    let tree = Files::new(&[("src/lib.rs", &source.text())]);
    let mut answer = super::mutator().mutate(&tree, &[request])?.remove(0);
    answer.proposals.retain(|it| stand_ins == answer.stand_ins.contains_key(&it.edit));
    let skipped = answer.skipped.clone();
    Ok((subject_of(source, answer), skipped))
}

fn subject(code: &str) -> Subject {
    mutated(code).unwrap_or_else(|blocked| panic!("{blocked}\n{code}")).0
}

fn describe(code: &str, mutant: &Mutant) -> String {
    format!("{} -> {}", &code[mutant.edit.range.clone()], mutant.edit.replacement)
}

/// The file with the switches that `keep` accepts, and without its harmless edit.
fn woven(subject: &Subject, keep: impl Fn(&Mutant) -> bool) -> String {
    let text = String::from_utf8(weave(subject, keep).bytes).unwrap();
    text.strip_suffix(super::HARMLESS).unwrap().to_owned()
}

/// Statements, in a function whose result has no mutant.
fn in_function(body: &str) -> String {
    format!("fn f() -> T {{ {body} }}")
}

/// The mutants of one family, or of all for `""`.
#[track_caller]
fn check_file(family: &str, code: &str, expected: &[&str]) {
    let mutants = subject(code).mutants.into_iter();
    let wanted = mutants.filter(|mutant| family.is_empty() || mutant.operator == family);
    assert_eq!(
        wanted.map(|mutant| describe(code, &mutant)).collect::<Vec<_>>(),
        expected,
        "{code}"
    );
}

#[track_caller]
fn check(family: &str, body: &str, expected: &[&str]) {
    check_file(family, &in_function(body), expected);
}

/// A table whose inputs are each a file, or else a function's body.
fn table(expected: Expect, answer: impl Fn(&str) -> Vec<String>) {
    mutate_testbed::table(expected, |code| {
        let items = ["fn ", "const ", "static ", "enum ", "impl", "trait ", "mod ", "macro_", "#["];
        let is_file = items.iter().any(|start| code.starts_with(start));
        if is_file { answer(code) } else { answer(&in_function(code)) }
    });
}

/// A table of the mutants of some families, or of all for `""`, and of the lines passed over.
fn gives(families: &str, expected: Expect) {
    table(expected, |code| {
        let (subject, skipped) = mutated(code).unwrap();
        let wanted = |mutant: &&Mutant| families.is_empty() || families.contains(&mutant.operator);
        let mutants = subject.mutants.iter().filter(wanted).map(|mutant| describe(code, mutant));
        let skipped =
            skipped.iter().filter(|skip| families.is_empty() && skip.why != Skip::NO_OPERATOR);
        mutants
            .chain(skipped.map(|skip| format!("{:?} skipped: {}", skip.lines, skip.why)))
            .collect()
    });
}

/// With what a comparison with the file's past adds.
fn compared(request: &mutate_core::Request) -> mutate_core::Mutations {
    let language = crate::mutator();
    let mutate = |request: &_| {
        language.mutate(&mutate_testbed::Files::default(), std::slice::from_ref(request))
    };
    mutate_compare::Excerpt::mutations(&*language, request, |it| {
        Ok::<_, ()>(mutate(it).unwrap().remove(0))
    })
    .unwrap()
}
