//! Names that Ruby and Rails give a meaning, for the rules that share them.

use super::shapes::is;
use super::tree::Expr;

pub(super) const WORDING_OPTIONS: &[&str] =
    &["message", "notice", "alert", "too_short", "too_long", "wrong_length"];

/// In lower case, and without a sigil or a namespace.
pub(super) fn last_name(receiver: Expr<'_>) -> String {
    let name = if is!(receiver, CallNode) { receiver.method().as_bytes() } else { receiver.text() };
    let name = name.rsplit(|byte| b"@$:".contains(byte)).next().unwrap_or_default();
    String::from_utf8_lossy(name).to_lowercase()
}

/// They say how a page looks.
pub(super) const LOOKS: &[&str] =
    &["class", "style", "id", "title", "placeholder", "label", "alt", "size"];

pub(super) fn is_conversion(call: Expr<'_>) -> bool {
    CONVERSIONS.contains(&call.method())
}

/// They mostly give what they were called on, and are there for the input that is not so.
#[rustfmt::skip]
const CONVERSIONS: &[&str] = &[
    "to_s", "to_str", "to_sym", "to_a", "to_h", "to_i", "to_f", "dup", "clone", "deep_dup", "b",
    "force_encoding", "encode", "scrub",
];

pub(super) const WORDING: &str = "wording of a message";
