//! A report in, text out: one module for each format.
//!
//! A saved report is input like any other, so no text in it is trusted and no offset is assumed.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod advice;
mod change;
mod code;
mod explanation;
mod github;
mod gitlab;
mod html;
mod json;
mod markdown;
mod page;
mod patch;
mod sarif;
mod show;
mod stryker;
mod summary;
mod tasks;
mod terminal;
mod text;
mod verdict;
mod visible;

use mutate_core::report::Report;

pub use advice::advise;
pub use change::{change, label, survivor_line};
pub use explanation::explain;
pub use show::show;
pub use visible::block as printable;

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

const NAMED: [(&str, Format); 8] = [
    ("text", Format::Text),
    ("json", Format::Json),
    ("markdown", Format::Markdown),
    ("github", Format::Github),
    ("gitlab", Format::Gitlab),
    ("sarif", Format::Sarif),
    ("stryker", Format::Stryker),
    ("html", Format::Html),
];

impl Format {
    pub fn names() -> [&'static str; NAMED.len()] {
        NAMED.map(|(name, _)| name)
    }
}

impl std::str::FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = NAMED.iter().find(|(known, _)| *known == name).map(|(_, format)| *format);
        found.ok_or_else(|| format!("`{name}` is not a format: use {}", Self::names().join(", ")))
    }
}

/// How text for people is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    pub quiet: bool,
    pub verbose: bool,
    /// A person reads it at a terminal, so survivors need not be one line each.
    pub is_terminal: bool,
}

pub fn render(report: &Report, format: Format, style: Style) -> String {
    match format {
        Format::Text => text::render(report, style),
        Format::Json => json::pretty(report),
        Format::Markdown => markdown::render(report, markdown::COMMENT_BYTES),
        Format::Github => github::render(report),
        Format::Gitlab => gitlab::render(report),
        Format::Sarif => sarif::render(report),
        Format::Stryker => stryker::render(report),
        Format::Html => html::render(report),
    }
}

/// The Markdown for an Actions step summary, within its size limit.
pub fn step_summary(report: &Report) -> String {
    markdown::render(report, markdown::STEP_SUMMARY_BYTES)
}
