//! Whole changes, each gated as CI would gate it: a green must mean that the change is tested.

mod activated;
mod blocks;
mod composed;
mod features;
mod gaps;
mod loosening;
mod macros;
mod moves;
mod rails;
mod red_tests;
mod refactors;
mod removals;
mod ruby;
mod silencing;
mod state;
mod weakening;
mod worth;

use serde_json::Value;

use crate::checkout::{Checkout, Report};

const MANIFEST: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

/// A repository with a change checked out. In each text, a line that starts with `+` is the
/// change's alone, and one with `-` the base's. A file with no line on a side is not there.
pub(crate) fn change(files: &[(&str, &str)]) -> Checkout {
    change_in(Checkout::new(&[(".gitignore", "target\n*.lock\n")]), files)
}

fn change_in(checkout: Checkout, files: &[(&str, &str)]) -> Checkout {
    for other in ['+', '-'] {
        for (path, text) in files {
            let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(other));
            let text: String =
                lines.map(|line| line.strip_prefix(['+', '-']).unwrap_or(line)).collect();
            let _ = std::fs::remove_file(checkout.root.join(path));
            if !text.is_empty() {
                checkout.write(path, text);
            }
        }
        if other == '+' {
            checkout.branch();
        }
    }
    checkout
}

/// A crate with this library, and these lines after the head of its manifest.
pub(crate) fn krate(manifest: &str, library: &str, others: &[(&str, &str)]) -> Checkout {
    let manifest = format!("{MANIFEST}{manifest}");
    change(&[&[("Cargo.toml", &*manifest), ("src/lib.rs", library)], others].concat())
}

/// A gem with `lib/shop.rb`, and one Minitest test with this body.
pub(crate) fn gem(library: &str, test: &str, others: &[(&str, &str)]) -> Checkout {
    let test = format!(
        "require 'minitest/autorun'\nrequire 'shop'\nclass ShopTest < Minitest::Test\ndef test_it\n{test}\nend\nend\n"
    );
    change(&[&[("lib/shop.rb", library), ("test/shop_test.rb", &*test)], others].concat())
}

/// What the mutants of one line come to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    /// Some mutant is missed.
    Missed,
    /// It has scored mutants, and all are detected.
    Caught,
    /// It has mutants, and none is scored.
    Unscored,
    Bare,
}

impl Report {
    /// The mutants on the first line of `path` that holds `text`.
    fn on(&self, checkout: &Checkout, path: &str, text: &str) -> Vec<&Value> {
        let line =
            checkout.read(path).lines().position(|line| line.contains(text)).expect(text) + 1;
        self.mutants().iter().filter(|it| it["path"] == path && it["line"] == line).collect()
    }

    #[track_caller]
    fn assert_lines(&self, checkout: &Checkout, code: i32, lines: &[(&str, &str, Line)]) {
        let verdicts = self.outcomes().join("\n");
        assert_eq!(self.code, code, "{:#}\n{verdicts}", self.json["blocked"]);
        for (path, text, expected) in lines {
            let mutants = self.on(checkout, path, text);
            let any = |statuses: [&str; 2]| {
                mutants.iter().any(|it| statuses.iter().any(|s| it["status"] == *s))
            };
            let found = match mutants[..] {
                [] => Line::Bare,
                _ if any(["survived", "uncovered"]) => Line::Missed,
                _ if any(["killed", "timeout"]) => Line::Caught,
                _ => Line::Unscored,
            };
            assert_eq!(found, *expected, "{text}\n{verdicts}");
        }
    }

    /// Each file and line that has a mutant, once.
    fn places(&self) -> Vec<String> {
        let place = |it: &Value| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]);
        let mut places: Vec<_> = self.mutants().iter().map(place).collect();
        places.dedup();
        places
    }
}
