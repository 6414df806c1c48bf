//! For each key of `mutate.toml`: can a change to it turn a failure into a pass, and does this one?

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{OPERATORS, some_of};

use super::{Adapter, Config, Limits, NewIgnores};

pub(super) struct Loosened {
    pub(super) key: String,
    how: String,
}

impl fmt::Display for Loosened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.key, self.how)
    }
}

/// Each key that `head` loosens, and how.
pub(super) fn loosened(base: &Config, head: &Config, files: &[Utf8PathBuf]) -> Vec<Loosened> {
    // Every key is named, so that a new one cannot be forgotten. `sandbox`, `ruby` and the rest of
    // `rust` say how to test: what they gain a change is judged again under the base's.
    let Config {
        threshold,
        include: _,
        exclude,
        operators,
        new_ignores,
        limits,
        rust,
        adapters: _,
        path: _,
        sandbox: _,
        ruby: _,
    } = head;
    // Running past one of the last three blocks the run, or leaves a mutant undecided.
    let Limits { time, memory, output, baseline_time: _, build_time: _, cache_size: _ } = limits;

    let mut found = Vec::new();
    let mut note = |key: &str, how: String| found.push(Loosened { key: key.to_owned(), how });
    if threshold.0 < base.threshold.0 {
        note("threshold", format!("lowered from {} to {}", base.threshold.0, threshold.0));
    }
    let lost: Vec<_> = files.iter().filter(|f| base.admits(f) && !head.admits(f)).collect();
    let left_out: Vec<_> = lost.iter().filter(|file| !head.includes(file)).collect();
    if !left_out.is_empty() {
        note("include", format!("narrowed to leave out {}", some_of(left_out)));
    }
    for pattern in exclude {
        if lost.iter().any(|file| pattern.matches(head.folder(), file)) {
            note("exclude", format!("widened by \"{}\"", pattern.text));
        }
    }
    let families = ["default"].iter().chain(OPERATORS);
    let dropped: Vec<_> =
        families.filter(|name| base.operators.has(name) && !operators.has(name)).collect();
    if !dropped.is_empty() {
        note("operators", format!("narrowed to leave out {}", some_of(dropped)));
    }
    if (base.new_ignores, *new_ignores) == (NewIgnores::Review, NewIgnores::Allow) {
        note("new-ignores", "changed from \"review\" to \"allow\"".to_owned());
    }
    let lowered = [
        ("limits.time", time.0 < base.limits.time.0),
        ("limits.memory", memory.0 < base.limits.memory.0),
        ("limits.output", output.0 < base.limits.output.0),
    ];
    for (key, _) in lowered.into_iter().filter(|(_, lowered)| *lowered) {
        note(key, "lowered, which makes timeouts".to_owned());
    }
    let skipped: Vec<_> =
        rust.skip_features.iter().filter(|it| !base.rust.skip_features.contains(it)).collect();
    if !skipped.is_empty() {
        note("rust.skip-features", format!("widened by {}", some_of(skipped)));
    }
    let is_parsed_otherwise = |file: &&Utf8PathBuf| match (parser(base, file), parser(head, file)) {
        (None, Some(_)) => crate::languages::is_built_in(file),
        (before, after) => before != after,
    };
    let taken: Vec<_> = files.iter().filter(is_parsed_otherwise).collect();
    if !taken.is_empty() {
        note(
            "adapters",
            format!("changed to read {} with another parser, or none", some_of(taken)),
        );
    }
    found
}

/// The command of the adapter that takes a file.
fn parser<'a>(config: &'a Config, file: &Utf8Path) -> Option<&'a [String]> {
    let takes =
        |it: &&Adapter| it.files.iter().any(|pattern| pattern.matches(config.folder(), file));
    config.adapters.values().find(takes).map(|adapter| &adapter.command[..])
}
