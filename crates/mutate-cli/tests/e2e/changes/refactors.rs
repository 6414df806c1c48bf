//! A refactor neither hides a fix nor inherits old debt.

use super::Line::{Bare, Missed};
use super::{gem, krate};

const SHOP: &str = "lib/shop.rb";

#[test]
fn kills_on_renamed_lines_do_not_outvote_a_fix() {
    let library = "def fee(n)\n-  f = n * 3 + 5\n-  f\n+  total = n * 3 + 5\n+  return 0 if n > 99\n+  total\nend\n";
    let checkout = gem(library, "assert_equal 11, fee(2)", &[]);
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[(SHOP, "n * 3", Bare), (SHOP, "n > 99", Missed)]);
    assert_eq!(report.json["skipped"][0]["lines"], serde_json::json!([2, 4]));
}

#[test]
fn a_function_that_moves_whole_to_another_file_is_the_bases_and_a_copy_is_not() {
    let library = "mod other;
-fn moved(n: u8) -> u8 {\n-    n + 1\n-}
-fn edited(n: u8) -> u8 {\n-    n + 2\n-}
fn copied(n: u8) -> u8 {\n    n + 3\n}
-#[cfg(test)] mod tests { fn woken(n: u8) -> u8 { n + 4 } }
";
    let other = "// More.
+pub(crate) fn moved(n: u8) -> u8 { n + 1 }
+fn edited(n: u8) -> u8 { n - 2 }
+fn copied(n: u8) -> u8 { n + 3 }
+mod tests { fn woken(n: u8) -> u8 { n + 4 } }
";
    let checkout = krate("", library, &[("src/other.rs", other)]);
    assert_eq!(
        checkout.report(&["list"]).places(),
        ["src/other.rs:3", "src/other.rs:4", "src/other.rs:5"]
    );
}

#[test]
fn a_pass_names_first_the_line_that_it_outvotes_and_survivors_come_as_tasks() {
    let library = "# Fees.\n+def fee(n) = n * 3 + 5\n+def tip(n)\n+  n + 1\n+end\n";
    let checkout = gem(library, "assert_equal 11, fee(2)", &[]);
    let run = checkout.mutate(&["--threshold=50"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[0], "No test detects any mutant of 1 changed line: lib/shop.rb:4.");
    assert!(
        lines[1].starts_with("One test of `tip` may detect the next 2. Start with `+` -> `-`"),
        "{}",
        lines[1]
    );
    assert!(lines[2..4].iter().all(|line| line.starts_with("lib/shop.rb:4:")));
}
