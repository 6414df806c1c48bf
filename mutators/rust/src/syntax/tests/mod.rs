//! Tests as data: a little source, and the mutants that it gives.

mod constants;
mod files;
mod ids;
mod operators;
mod properties;
mod roles;
mod switches;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Lines, Mutant, Request, Skip, Source, Subject, Tree, identify, weave};

#[derive(Default)]
struct Files {
    paths: Vec<Utf8PathBuf>,
    texts: BTreeMap<Utf8PathBuf, String>,
}

impl Files {
    fn new(files: &[(&str, &str)]) -> Self {
        let texts =
            BTreeMap::from_iter(files.iter().map(|&(path, text)| (path.into(), text.into())));
        Self { paths: texts.keys().cloned().collect(), texts }
    }
}

impl Tree for Files {
    fn files(&self) -> &[Utf8PathBuf] {
        &self.paths
    }

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.texts.get(path).map(|text| text.clone().into_bytes())
    }
}

fn mutated(code: impl Into<Vec<u8>>) -> Result<(Subject, Vec<Skip>), Blocked> {
    let source = Source::new("src/lib.rs", code);
    let request = Request { source: source.clone(), lines: Lines::All };
    let answer = super::mutator().mutate(&[request])?.remove(0);
    let mut mutants = identify(&source, answer.proposals);
    (0..).zip(&mut mutants).for_each(|(number, mutant)| mutant.number = number);
    let (harmless, poison) = (answer.harmless, answer.poison);
    Ok((Subject { source, mutants, harmless, poison }, answer.skipped))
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
