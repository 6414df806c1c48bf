//! The comparison of small projects in Ruby and Rust, as tables.
//!
//! An input is the base's files, `=>>`, and the change's. After a second `=>>` come files that both
//! have. Files have `##` between them, and start with their path and a colon, unless that is the
//! table's own. `«` and `»` mark the code that a question is about.

mod kept;
mod restores;
mod reverts;
mod risks;

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use expect_test::Expect;
use mutate_compare::{Excerpt, Side, View};
use mutate_core::{Realm, Source};

struct Case {
    /// Those of the base, and those of the change.
    files: [Vec<Source>; 2],
    marked: [Option<(Utf8PathBuf, Range<usize>)>; 2],
}

impl Case {
    fn read(input: &str, usual_path: &str) -> Self {
        let parts = Vec::from_iter(input.split(" =>> "));
        let mut case = Self { files: Default::default(), marked: Default::default() };
        for side in [0, 1] {
            for file in [parts[side]].iter().chain(parts.get(2)).flat_map(|it| it.split(" ## ")) {
                let is_path = |it: &(&str, &str)| it.0.contains('/') && !it.0.contains([' ', '\n']);
                let (path, text) =
                    file.split_once(": ").filter(is_path).unwrap_or((usual_path, file));
                if let Some((start, end)) = text.find('«').zip(text.find('»')) {
                    case.marked[side] = Some((path.into(), start..end - '«'.len_utf8()));
                }
                case.files[side].push(Source::new(path, text.replace(['«', '»'], "")));
            }
        }
        case
    }

    fn file(&self, side: Side, path: &Utf8Path) -> &Source {
        self.files[side as usize].iter().find(|it| it.path == path).unwrap()
    }

    fn marked(&self, side: Side) -> (&Utf8Path, &Range<usize>) {
        let (path, range) = self.marked[side as usize].as_ref().expect("nothing is marked");
        (path, range)
    }
}

#[track_caller]
fn check(path: &str, expected: Expect, answer: impl Fn(View<'_>, &Case) -> Vec<String>) {
    let language = match path.ends_with(".rs") {
        true => mutate_rust::mutator(),
        false => mutate_ruby::mutator(Vec::new(), "".into()),
    };
    let with_realm = |source: &Source| match source.path.iter().next() {
        Some("test" | "tests" | "spec") => (source.clone(), Realm::Test),
        Some("vendor") => (source.clone(), Realm::Exempt),
        _ => (source.clone(), Realm::Product),
    };
    mutate_testbed::table(expected, |input| {
        let case = Case::read(input, path);
        let files = case.files.each_ref().map(|side| side.iter().map(with_realm).collect());
        Excerpt::new(&*language, files).compare(|view| answer(view, &case))
    });
}
