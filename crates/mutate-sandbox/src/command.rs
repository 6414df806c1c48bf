//! What to run, and how it ended.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{io, process};

use camino::Utf8PathBuf;
use mutate_core::{Limit, Usage};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments.
    pub argv: Vec<String>,
    pub dir: Utf8PathBuf,
    /// Changes to the worker dir's environment. None removes a variable.
    pub env: BTreeMap<String, Option<String>>,
    /// A file that gets all of standard output, which is then not in [`Finished::output`].
    pub stdout: Option<Utf8PathBuf>,
}

impl Command {
    pub fn new(
        argv: impl IntoIterator<Item = impl Into<String>>,
        dir: impl Into<Utf8PathBuf>,
    ) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            dir: dir.into(),
            ..Self::default()
        }
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), Some(value.into()));
        self
    }

    /// The standard library's form of it, with no streams set.
    pub(crate) fn to_process(&self) -> process::Command {
        let program = self.argv.first().map_or("", String::as_str);
        let mut process = if program.contains('/') {
            process::Command::new(self.dir.join(program))
        } else {
            process::Command::new(program)
        };
        process.args(self.argv.iter().skip(1));
        if self.dir.is_absolute() {
            process.env("PWD", &self.dir);
        }
        if !self.dir.as_str().is_empty() {
            process.current_dir(&self.dir);
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
        process
    }

    pub(crate) fn not_started(&self, error: &io::Error) -> String {
        format!("{}: {error}", self.argv.first().map_or("an empty command", String::as_str))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Exceeded(Limit),
    /// With the system's reason.
    NotStarted(String),
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        status.signal().map_or_else(|| Self::Code(status.code().unwrap_or(-1)), Self::Signal)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    pub exit: Exit,
    pub usage: Usage,
    /// The first and last 16 KiB of standard output and error together.
    pub output: String,
}

/// What a server did with one request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// Its reply. None when it died or was stopped; it is then gone.
    pub line: Option<String>,
    pub exceeded: Option<Limit>,
    pub usage: Usage,
    /// As [`Finished::output`], since the last answer.
    pub output: String,
}
