//! Tests as tables of inputs, each with its output under it.

use expect_test::Expect;

/// Each line that is not indented is an input, with `⏎` for a line break and `␍` for a carriage
/// return. Under it stands what `answer` says of it. `UPDATE_EXPECT=1` rewrites those lines.
pub fn table(expected: Expect, answer: impl Fn(&str) -> Vec<String>) {
    let first = expected.data().trim_start_matches('\n');
    let margin = &first[..first.len() - first.trim_start().len()];
    let lines = expected.data().lines().filter_map(|line| line.strip_prefix(margin));
    let mut actual = String::new();
    for input in lines.filter(|line| !line.is_empty() && !line.starts_with(' ')) {
        actual += &format!("{input}\n");
        for line in answer(&input.replace('⏎', "\n").replace('␍', "\r")) {
            actual += &format!("    {}\n", line.replace('\n', "⏎").replace('\r', "␍").trim_end());
        }
    }
    expected.assert_eq(&actual);
}
