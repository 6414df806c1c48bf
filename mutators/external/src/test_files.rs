//! Which files are tests, by the names that most languages use.

use camino::Utf8Path;

const FOLDERS: &[&str] = &["test", "tests", "spec", "specs", "__tests__", "testdata"];
const STEMS: &[&str] = &["test", "tests", "conftest"];
const ENDINGS: &[&str] = &["_test", "_tests", "_spec", ".test", ".spec"];

pub fn is_test(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    path.parent().into_iter().flatten().any(|folder| FOLDERS.contains(&folder))
        || STEMS.contains(&stem)
        || stem.starts_with("test_")
        || ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::is_test;

    #[test]
    fn a_test_is_known_by_its_folder_or_its_name() {
        let tests = "a/test/b.py tests/a.py spec/a.js specs/a.js a/__tests__/b.js testdata/a.go \
            test.py a/tests.py conftest.py test_a.py a_test.go a_tests.py a_spec.lua a.test.js a.spec.ts";
        for path in tests.split_whitespace() {
            assert!(is_test(path.into()), "{path}");
        }
        for path in ["a.py", "testing/latest.py", "a_test_plan.py", "contest_a.py"] {
            assert!(!is_test(path.into()), "{path}");
        }
    }
}
