//! Which files are tests, by the names that most languages use.

use camino::Utf8Path;

const FOLDERS: &[&str] = &["test", "tests", "spec", "specs", "__tests__", "testdata"];
const STEMS: &[&str] = &["test", "tests", "conftest"];
const ENDINGS: &[&str] = &["_test", "_tests", "_spec", ".test", ".spec"];

pub(crate) fn is_test(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    path.parent().into_iter().flatten().any(|folder| FOLDERS.contains(&folder))
        || STEMS.contains(&stem)
        || stem.starts_with("test_")
        || ENDINGS.iter().any(|ending| stem.ends_with(ending))
}
