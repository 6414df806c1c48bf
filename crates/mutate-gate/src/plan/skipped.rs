//! Gives a reason for each line in scope that has no mutant, and says whether it holds logic.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutate_core::report::Skipped;
use mutate_core::{Lines, Mutant, Skip, SkipKind, Source, Tree};

use super::Parsed;

pub(super) const BLANK: &str = "blank";

/// Such a file is not parsed, so where it has `logic`, each line that looks like code counts.
pub(super) fn whole_file(
    tree: &dyn Tree,
    path: &Utf8Path,
    lines: &Lines,
    why: &str,
    logic: bool,
) -> Vec<Skipped> {
    let source = Source::new(path, tree.read(path).unwrap_or_default());
    let in_scope = source.lines().filter(|(line, _)| lines.contains(*line));
    let is_code = |text| logic && looks_like_code(text, &["#", "//", "/*", "* "]);
    grouped(path, in_scope.map(|(line, text)| (line, why, is_code(text))))
}

pub(super) fn looks_like_code(line: &[u8], comment_marks: &[&str]) -> bool {
    let line = line.trim_ascii();
    let is_comment = comment_marks.iter().any(|mark| line.starts_with(mark.as_bytes()));
    !is_comment && line != b"end" && line.iter().any(u8::is_ascii_alphanumeric)
}

/// `offered` are the lines that some operator could mutate.
pub(super) fn account(file: &Parsed<'_>, offered: &BTreeSet<u32>) -> Vec<Skipped> {
    let (source, mutants) = (&file.subject.source, &file.subject.mutants);
    let mutated = super::lines_with_mutants(file);
    // A replaced result says that a function's value is checked, and nothing of any one line.
    let spans = mutants.iter().filter(|mutant| mutant.operator != "result");
    let spanned: BTreeSet<_> =
        spans.flat_map(|Mutant { edit, .. }| source.lines_of(&edit.range)).collect();
    let reasons = |wanted: &dyn Fn(SkipKind) -> bool| -> BTreeMap<u32, &str> {
        // Reversed, because of several reasons for a line the first wins.
        let skips = file.skipped.iter().rev().filter(|skip| wanted(skip.kind));
        skips.flat_map(|skip| skip.lines.iter().map(|line| (*line, skip.why.as_str()))).collect()
    };
    let (any, logic) = (reasons(&|_| true), reasons(&|kind| kind == SkipKind::Logic));
    let marked = reasons(&|kind| matches!(kind, SkipKind::Marked | SkipKind::Foreign));
    let inherited = super::activated::of_kind(&file.skipped, SkipKind::Inherited);
    let bare =
        source.lines().filter(|(line, _)| file.lines.contains(*line) && !mutated.contains(line));
    let reason =
        |(line, text): (u32, &[u8])| match (marked.get(&line), logic.get(&line), any.get(&line)) {
            _ if inherited.contains(&line) => (line, Skip::INHERITED, false),
            _ if offered.contains(&line) => (line, "operator switched off in mutate.toml", true),
            (Some(why), logic, _) => (line, *why, logic.is_some()),
            (_, Some(_), _) if spanned.contains(&line) => {
                (line, "within another line's mutant", false)
            }
            (_, Some(why), _) => (line, *why, true),
            (_, _, Some(why)) => (line, *why, false),
            _ if text.trim_ascii().is_empty() => (line, BLANK, false),
            _ => (line, Skip::NO_OPERATOR, false),
        };
    grouped(file.path(), bare.map(reason))
}

pub(super) fn grouped<'a>(
    path: &Utf8Path,
    lines: impl Iterator<Item = (u32, &'a str, bool)>,
) -> Vec<Skipped> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (line, why, logic) in lines {
        groups.entry((why, logic)).or_default().push(line);
    }
    let skipped = |((why, logic), lines): ((&str, _), _)| Skipped {
        path: path.to_string(),
        lines,
        why: why.to_owned(),
        logic,
    };
    groups.into_iter().map(skipped).collect()
}
