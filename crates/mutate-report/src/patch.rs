//! A mutant as a unified diff. Only the lines around it are read, however long the file is.

use mutate_core::report::Entry;
use similar::{Algorithm, capture_diff_slices};

use crate::code::Code;

const CONTEXT: usize = 3;

/// None if the mutant's range is not in the code, or it changes nothing.
pub(crate) fn patch(code: &Code, mutant: &Entry) -> Option<String> {
    let rows = code.rows(mutant)?;
    let rows = rows.start.saturating_sub(CONTEXT)..rows.end + CONTEXT;
    let (offset, before) = (code.start(rows.start), code.text(rows.clone()));
    let mut after = before.to_owned();
    after.replace_range(mutant.start_byte - offset..mutant.end_byte - offset, &mutant.replacement);
    if before == after {
        return None;
    }

    // Git ends a line at a line feed alone, and `patch` wants even context on both sides.
    let old: Vec<_> = before.split_inclusive('\n').collect();
    let new: Vec<_> = after.split_inclusive('\n').collect();
    let head = shared(old.iter().zip(&new));
    let tail = shared(old[head..].iter().rev().zip(new[head..].iter().rev()));
    let first = rows.start + head;
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let context = |rows| code.text(rows).split_inclusive('\n').collect::<Vec<_>>();
    let top = first.saturating_sub(CONTEXT);
    let above = context(top..first);
    let below = context(first + old.len()..first + old.len() + CONTEXT);

    let range = |changed: &[&str]| match above.len() + changed.len() + below.len() {
        0 => format!("{top},0"),
        length => format!("{},{length}", top + 1),
    };
    let (from, to) = (file_name("a", &mutant.path), file_name("b", &mutant.path));
    let mut patch = format!("--- {from}\n+++ {to}\n@@ -{} +{} @@\n", range(old), range(new));
    patch.extend(above.iter().map(|line| marked(' ', line)));
    for step in capture_diff_slices(Algorithm::Myers, old, new) {
        patch.extend(step.iter_changes(old, new).map(|line| marked(line.tag(), line.value())));
    }
    patch.extend(below.iter().map(|line| marked(' ', line)));
    Some(patch)
}

fn shared<T: PartialEq>(pairs: impl Iterator<Item = (T, T)>) -> usize {
    pairs.take_while(|(a, b)| a == b).count()
}

fn marked(mark: impl std::fmt::Display, line: &str) -> String {
    let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
    format!("{mark}{line}{end}")
}

/// As git writes it: quoted if it must be, and closed by a tab if it has a space.
fn file_name(side: &str, path: &str) -> String {
    let is_special = |byte: u8| byte.is_ascii_control() || matches!(byte, b'"' | b'\\');
    if !path.bytes().any(is_special) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escape = |byte: u8| match is_special(byte) || !byte.is_ascii() {
        true => format!("\\{byte:03o}"),
        false => char::from(byte).to_string(),
    };
    format!("\"{side}/{}\"", path.bytes().map(escape).collect::<String>())
}
