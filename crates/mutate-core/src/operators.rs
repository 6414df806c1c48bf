//! The names of the operator families.

/// The family of mutants that put back what a change only removed.
pub const RESTORE: &str = "restore";

/// The family of mutants that undo an edit within one statement.
pub const REVERT: &str = "revert";

/// The built-in operator families. All are in the `default` set.
pub const OPERATORS: &[&str] = &[
    "argument",
    "arithmetic",
    "assignment",
    "bitwise",
    "chain",
    "comparison",
    "condition",
    "constant",
    "control",
    "declaration",
    "entry",
    "fallback",
    "logical",
    "match-arm",
    "method",
    "nudge",
    "operand",
    "range",
    "reach",
    "regexp",
    RESTORE,
    "result",
    REVERT,
    "safe-navigation",
    "shift",
    "statement",
    "string",
    "unary",
    "value",
];
