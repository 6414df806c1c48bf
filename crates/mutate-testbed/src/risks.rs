//! What an edit to tests puts at risk, as lines of a table.

use mutate_compare::Excerpt;
use mutate_core::{Mutator, Realm, Source};

/// `both` is the file at the base, ` =>> `, and the file now. `others` are tests that stay as they
/// are. Each risk is its effect, and the files and first lines of its tests.
pub fn risks(
    language: &dyn Mutator,
    (path, realm): (&str, Realm),
    both: &str,
    others: &[(&str, &str)],
) -> Vec<String> {
    let (before, now) = both.split_once(" =>> ").expect("a base and a change");
    let files = [before, now].map(|text| {
        let others = others.iter().map(|(path, text)| (Source::new(*path, *text), Realm::Test));
        others.chain([(Source::new(path, text), realm)]).collect()
    });
    let risks = Excerpt::new(language, files).compare(|view| view.risks());
    let line = |risk: mutate_compare::Risk| {
        let tests = risk.tests.iter().map(|(path, lines)| format!("{path}:{}", lines.start()));
        let tests = Some(Vec::from_iter(tests).join(" ")).filter(|it| !it.is_empty());
        format!("{:?} {}", risk.effect, tests.as_deref().unwrap_or("any test"))
    };
    let mut lines = Vec::from_iter(risks.into_iter().map(line));
    lines.dedup();
    lines
}
