//! What the usual macros and methods do, by their names.

use syn::Macro;

use super::shapes::{among, last_name};

pub(super) const LOGGING: &str = "logging";

pub(super) const WORDING: &str = "the wording of a panic or an error";

pub(super) const DEBUG_ASSERTION: &str = "debug assertion";

pub(super) const METRICS: &str = "metrics or tracing";

const MACROS: &[(&str, &str)] = &[
    ("trace debug info warn error log event dbg eprint eprintln log_enabled enabled", LOGGING),
    ("span trace_span debug_span info_span warn_span error_span", LOGGING),
    ("counter gauge histogram increment_counter increment_gauge decrement_gauge", METRICS),
    ("describe_counter describe_gauge describe_histogram", METRICS),
    ("debug_assert debug_assert_eq debug_assert_ne", DEBUG_ASSERTION),
    ("panic unreachable unimplemented todo bail anyhow eyre format_err", WORDING),
];

/// Why a macro call is left alone.
pub(super) fn macro_call(call: &Macro) -> Option<&'static str> {
    let name = last_name(&call.path);
    MACROS.iter().find(|(names, _)| among(&name, names)).map(|(_, why)| *why)
}

/// Whether a macro of this name only puts something into words.
pub(super) fn only_reports(name: &str) -> bool {
    among(name, "print println format format_args")
        || MACROS.iter().any(|(names, _)| among(name, names))
}

/// A function whose name starts with one of these changes something.
const VERBS: &str = "push pop insert remove extend append clear drain retain truncate take next swap \
    set store fetch send recv write read flush create delete rename commit rollback execute spawn \
    kill wait close shutdown notify update save charge increment decrement";

pub(super) fn names_an_effect(name: &str) -> bool {
    name.trim_start_matches("try_").split('_').next().is_some_and(|verb| among(verb, VERBS))
}
