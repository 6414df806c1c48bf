//! A report in, text out: one module for each format.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]
#![allow(unused_variables, clippy::todo)]

use mutate_core::report::{Entry, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Github,
    Gitlab,
    Sarif,
    Stryker,
    Html,
}

impl Format {
    pub const NAMES: [&str; 8] =
        ["text", "json", "markdown", "github", "gitlab", "sarif", "stryker", "html"];
}

impl std::str::FromStr for Format {
    type Err = String;
    fn from_str(name: &str) -> Result<Self, String> {
        todo!()
    }
}

/// How text for people is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    pub quiet: bool,
    pub verbose: bool,
}

pub fn render(report: &Report, format: Format, style: Style) -> String {
    todo!()
}

/// The Markdown for an Actions step summary, within its size limit.
pub fn step_summary(report: &Report) -> String {
    todo!()
}

/// One mutant in full, for `mutate show`.
pub fn show(report: &Report, mutant: &Entry, style: Style) -> String {
    todo!()
}

/// The change in a few words on one line, as the survivor line has it.
pub fn change(mutant: &Entry) -> String {
    todo!()
}

/// Gives each missed mutant its survivor line and its advice. `rerun` is the words of a command
/// that judges the same scope; `test_file` suggests a file for a source path that no test reaches.
pub fn advise(report: &mut Report, rerun: &[String], test_file: &dyn Fn(&str) -> Option<String>) {
    todo!()
}
