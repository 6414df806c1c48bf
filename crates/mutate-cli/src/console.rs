//! Standard output and standard error. A reader that has gone away is no error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use mutate_core::Blocked;
use mutate_report::Style;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::time::Uptime;

use crate::args::Global;

pub(crate) fn style(global: &Global) -> Style {
    let color = match global.color {
        clap::ColorChoice::Always => true,
        clap::ColorChoice::Never => false,
        clap::ColorChoice::Auto => AutoStream::choice(&std::io::stdout()) != ColorChoice::Never,
    };
    Style {
        color,
        quiet: global.quiet,
        verbose: global.verbose,
        is_terminal: std::io::stdout().is_terminal(),
    }
}

/// `MUTATE_LOG=debug` explains each verdict, and `trace` each job too.
pub(crate) fn start_log() {
    let level =
        std::env::var("MUTATE_LOG").ok().and_then(|level| level.parse::<LevelFilter>().ok());
    if let Some(level) = level {
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_target(false)
            .with_timer(Uptime::default())
            .with_writer(std::io::stderr)
            .init();
    }
}

/// Writes to standard output.
pub(crate) fn result(text: &str) -> Result<(), Blocked> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Blocked::io("write to standard output", error))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, where users' text in it stays text.
pub(crate) fn remark(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", mutate_report::printable(&text.to_string()));
}
