//! Tests as data: a little source, and the mutants that it gives.

mod constants;
mod extents;
mod families;
mod files;
mod hoisting;
mod ids;
mod operators;
mod properties;
mod roles;
mod skips;
mod switches;
mod walking;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use expect_test::Expect;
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

/// Each line that is not indented is a file, or else a function's body, with `⏎` for a line break.
/// Under it stands what `answer` says of it. `UPDATE_EXPECT=1` rewrites those lines.
fn table(expected: Expect, answer: impl Fn(&str) -> Vec<String>) {
    let first = expected.data().trim_start_matches('\n');
    let indent = &first[..first.len() - first.trim_start().len()];
    let inputs = expected.data().lines().filter_map(|line| line.strip_prefix(indent));
    let mut actual = String::new();
    for input in inputs.filter(|line| !line.is_empty() && !line.starts_with(' ')) {
        let code = input.replace('⏎', "\n");
        let items = ["fn ", "const ", "static ", "enum ", "impl", "trait ", "mod ", "macro_", "#["];
        let is_file = items.iter().any(|start| input.starts_with(start));
        actual += &format!("{input}\n");
        for line in answer(&if is_file { code } else { in_function(&code) }) {
            actual += &format!("    {}\n", line.replace('\n', "⏎").trim_end());
        }
    }
    expected.assert_eq(&actual);
}

/// A table of the mutants of some families, or of all for `""`, and of the lines passed over.
fn gives(families: &str, expected: Expect) {
    table(expected, |code| {
        let (subject, skipped) = mutated(code).unwrap();
        let wanted = |mutant: &&Mutant| families.is_empty() || families.contains(&mutant.operator);
        let mutants = subject.mutants.iter().filter(wanted).map(|mutant| describe(code, mutant));
        let skipped = skipped.iter().filter(|_| families.is_empty());
        mutants
            .chain(skipped.map(|skip| format!("{:?} skipped: {}", skip.lines, skip.why)))
            .collect()
    });
}
