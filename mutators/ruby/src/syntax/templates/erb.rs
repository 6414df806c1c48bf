//! Finds the Ruby in ERB, as Erubi and Rails do.

use std::ops::Range;

use mutate_core::Source;

use super::script::Script;
use super::{OUTPUT, opens_block};

pub(super) fn script(template: &Source) -> Script<'_> {
    let (mut script, text, mut from) = (Script::new(template), template.text(), 0);
    let mut search = 0;
    while let Some(open) = text[search..].find("<%").map(|at| search + at) {
        let Some(close) = text[open + 2..].find("%>").map(|at| open + 2 + at) else { break };
        let (tag, inner) = (open..close + 2, &text[open + 2..close]);
        search = tag.end;
        if inner.starts_with('%') {
            continue;
        }
        markup(&mut script, &text, from..open);
        from = tag.end;
        let code = inner.strip_prefix('-').unwrap_or(inner.trim_start_matches('='));
        let start = close - code.trim_start_matches([' ', '\t']).len();
        let code = text[start..close].strip_suffix(['-', '=']).unwrap_or(&text[start..close]);
        let is_comment = inner.starts_with('#') || code.starts_with('#') && !code.contains('\n');
        if !is_comment && !code.trim().is_empty() {
            let around =
                if inner.starts_with('=') && !opens_block(code) { OUTPUT } else { ["", ""] };
            script.code(tag, start..start + code.trim_end_matches([' ', '\t']).len(), around);
        }
    }
    markup(&mut script, &text, from..text.len());
    script
}

/// Line by line, and without the white space, which may stand between a `case` and its `when`.
fn markup(script: &mut Script<'_>, text: &str, range: Range<usize>) {
    let mut start = range.start;
    for line in text[range].split_inclusive('\n') {
        let trimmed = line.trim_start_matches('\u{feff}').trim_start();
        if !trimmed.is_empty() {
            let first = start + line.len() - trimmed.len();
            script.markup(first..first + trimmed.trim_end().len());
        }
        start += line.len();
    }
}
