//! Reads what one call of Cargo printed, with what our callbacks added to it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::callback::Launch;
use super::unit::Unit;
use super::wrapper::ENDLESS_CONSTANT;

#[derive(Default)]
pub(super) struct Messages {
    /// The workspace's crates that are really compiled, now or earlier.
    pub(super) units: Vec<(Target, Unit)>,
    /// The roots of those that were compiled in this call, or passed over.
    pub(super) rebuilt: Vec<Utf8PathBuf>,
    pub(super) errors: Vec<(Target, Diagnostic)>,
    pub(super) launches: Vec<Launch>,
    /// The warning that a constant seems to take for ever.
    pub(super) slow_constant: Option<Diagnostic>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Target {
    pub(super) name: String,
    pub(super) kind: Vec<String>,
    pub(super) src_path: Utf8PathBuf,
    /// The folder of its package.
    #[serde(skip)]
    pub(super) package: Utf8PathBuf,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Diagnostic {
    pub(super) message: String,
    code: Option<Code>,
    level: String,
    pub(super) spans: Vec<Span>,
    pub(super) children: Vec<Diagnostic>,
    pub(super) rendered: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct Code {
    code: String,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Span {
    pub(super) file_name: Utf8PathBuf,
    pub(super) byte_start: usize,
    pub(super) byte_end: usize,
    pub(super) is_primary: bool,
    pub(super) label: Option<String>,
    text: Vec<SpanLine>,
    expansion: Option<Box<Expansion>>,
}

/// The bounds count characters from 1.
#[derive(Clone, Debug, Deserialize)]
struct SpanLine {
    text: String,
    highlight_start: usize,
    highlight_end: usize,
}

#[derive(Clone, Debug, Deserialize)]
struct Expansion {
    span: Span,
}

#[derive(Deserialize)]
struct Line {
    manifest_path: Utf8PathBuf,
    target: Target,
    message: Option<Diagnostic>,
    fresh: Option<bool>,
}

impl Messages {
    pub(super) fn read(path: &Utf8Path) -> io::Result<Self> {
        let mut messages = Self::default();
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            let line = line?;
            if let Ok(line) = serde_json::from_slice(&line) {
                messages.add(line);
            } else if let Ok(launch) = serde_json::from_slice(&line) {
                messages.launches.push(launch);
            }
        }
        Ok(messages)
    }

    fn add(&mut self, Line { manifest_path, mut target, message, fresh }: Line) {
        target.package = manifest_path.parent().map(Utf8Path::to_owned).unwrap_or_default();
        match message {
            Some(count) if count.message.starts_with("aborting due to") => {}
            Some(error) if error.level.starts_with("error") => self.errors.push((target, error)),
            Some(lint) if lint.code() == Some(ENDLESS_CONSTANT) => self.slow_constant = Some(lint),
            Some(note) => {
                self.units.extend(serde_json::from_str(&note.message).map(|unit| (target, unit)));
            }
            None if fresh == Some(false) => self.rebuilt.push(target.src_path),
            None => {}
        }
    }

    /// The first few errors as the compiler words them. A crate and its tests repeat each other.
    pub(super) fn rendered_errors(&self) -> String {
        let mut texts = Vec::new();
        for text in self.errors.iter().filter_map(|(_, error)| error.rendered.as_deref()) {
            if texts.len() < 5 && !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts.concat()
    }
}

impl Diagnostic {
    pub(super) fn code(&self) -> Option<&str> {
        self.code.as_ref().map(|code| code.code.as_str())
    }

    /// The words of its message and of the code that it points at, in any file.
    pub(super) fn words(&self) -> HashSet<String> {
        let lines = self.spans.iter().flat_map(Span::origins).flat_map(|span| &span.text);
        let marked = lines.map(|line| {
            let before = line.text.chars().take(line.highlight_end.saturating_sub(1));
            before.skip(line.highlight_start.saturating_sub(1)).collect()
        });
        let text = marked.chain([self.message.clone()]).collect::<Vec<String>>().join(" ");
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
    }

    /// The error without its source lines, which in a woven file are not the user's.
    pub(super) fn summary(&self) -> String {
        let code = self.code().map(|code| format!("[{code}]")).unwrap_or_default();
        let label = self.spans.iter().find(|span| span.is_primary).and_then(|s| s.label.as_ref());
        let label = label.map(|label| format!(": {label}")).unwrap_or_default();
        format!("error{code}: {}{label}", self.message)
    }
}

impl Span {
    /// This span, then each macro call that it came from.
    pub(super) fn origins(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |span| Some(&span.expansion.as_ref()?.span))
    }
}
