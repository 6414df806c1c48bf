//! The two control edits. Neither moves a line of code or a magic comment.

use mutate_core::Edit;
use ruby_prism::ParseResult;

use super::tree::Expr;

/// `rescue LoadError` and a bare `rescue` both let an `Exception` through.
const RAISE: &str = "::Kernel.raise(::Exception, \"mutate poisoned this file\");";

/// A comment after the last line of code.
pub(super) fn harmless(parsed: &ParseResult<'_>) -> Edit {
    after_code(parsed, "# mutate changed this file and not its meaning")
}

pub(super) fn poison(parsed: &ParseResult<'_>, root: Expr<'_>) -> Edit {
    match root.children().next() {
        Some(first) => Edit::new(first.range().start..first.range().start, RAISE),
        None => after_code(parsed, RAISE),
    }
}

fn after_code(parsed: &ParseResult<'_>, line: &str) -> Edit {
    let bytes = parsed.source();
    let end = parsed.data_loc().map_or(bytes.len(), |data| data.start() as usize);
    let lead = if bytes[..end].ends_with(b"\n") { "" } else { "\n" };
    Edit::new(end..end, format!("{lead}{line}\n"))
}
