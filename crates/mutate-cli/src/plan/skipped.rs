//! Gives a reason for each line in scope that has no mutant.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutate_core::report::Skipped;
use mutate_core::{Lines, Source, Tree};

use super::Parsed;

pub(super) const BLANK: &str = "blank";

pub(super) fn whole_file(
    tree: &dyn Tree,
    path: &Utf8Path,
    lines: &Lines,
    why: String,
) -> Option<Skipped> {
    let lines: Vec<_> = match lines {
        Lines::Only(lines) => lines.iter().copied().collect(),
        Lines::All => Source::new(path, tree.read(path)?).lines().map(|(line, _)| line).collect(),
    };
    (!lines.is_empty()).then(|| Skipped { path: path.to_string(), lines, why })
}

/// `offered` are the lines that some operator could mutate, and `mutated` those that have a mutant.
pub(super) fn account(
    file: &Parsed<'_>,
    offered: &BTreeSet<u32>,
    mutated: &BTreeSet<u32>,
) -> Vec<Skipped> {
    // Reversed, because of several reasons for a line the first wins.
    let skips = file.skipped.iter().rev();
    let reasons: BTreeMap<_, _> =
        skips.flat_map(|skip| skip.lines.iter().map(|line| (*line, skip.why.as_str()))).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (line, text) in file.subject.source.lines() {
        let why = match reasons.get(&line) {
            _ if !file.lines.contains(line) || mutated.contains(&line) => continue,
            _ if offered.contains(&line) => "operator switched off in mutate.toml",
            Some(why) => why,
            None if text.trim_ascii().is_empty() => BLANK,
            None => "no operator applies",
        };
        groups.entry(why).or_default().push(line);
    }
    let skipped = |(why, lines): (&str, _)| Skipped {
        path: file.path().to_string(),
        lines,
        why: why.to_owned(),
    };
    groups.into_iter().map(skipped).collect()
}
