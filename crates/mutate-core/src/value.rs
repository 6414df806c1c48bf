//! A value that a test saw at a mutant.

use serde::Deserialize;

/// One thing that a probe showed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Value {
    pub moment: Moment,
    /// The variable's name, or the expression's text.
    pub name: String,
    /// None if it cannot be printed.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    /// The function around the mutant is entered. Its arguments follow.
    Call,
    Argument,
    /// A side of a comparison at the mutant.
    Operand,
    /// The mutated expression, or the comparison or condition that it is in.
    Expression,
    Result,
    /// An argument as it is once the function has returned.
    Afterwards,
    /// There was more than is shown.
    More,
}
