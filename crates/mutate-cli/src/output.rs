//! Sends a report where the caller asked: standard output, files, and GitHub Actions.

use std::fs;
use std::io::Write;
use std::process::ExitCode;

use camino::Utf8Path;
use mutate_core::Blocked;
use mutate_core::report::{Outcome, Report};
use mutate_report::{Format, Style, render};

use crate::args::OutputArgs;
use crate::{console, interrupt};

/// Finds a `--report` path that cannot be written, before any time is spent.
pub(crate) fn check(output: &OutputArgs) -> Result<(), Blocked> {
    for (at, (_, path)) in output.reports.iter().enumerate() {
        if output.reports[..at].iter().any(|(_, earlier)| earlier == path) {
            return Err(unwritable(path, "another --report has the same path"));
        }
        check_path(path)?;
    }
    Ok(())
}

fn check_path(path: &Utf8Path) -> Result<(), Blocked> {
    if path.is_dir() || path.as_str().ends_with('/') {
        return Err(unwritable(path, "it is a folder"));
    }
    if !is_stream(path) {
        tempfile::tempfile_in(Utf8Path::new(".").join(path).with_file_name(""))
            .map_err(|error| unwritable(path, error.kind()))?;
    }
    Ok(())
}

fn unwritable(path: &Utf8Path, why: impl std::fmt::Display) -> Blocked {
    Blocked::Usage(format!(
        "cannot write the report {path}: {why}. Give --report a file in a folder that exists and can be written."
    ))
}

/// Such as `/dev/stderr` or a named pipe, which must be written to and not replaced.
fn is_stream(path: &Utf8Path) -> bool {
    (path.starts_with("/dev") && path.is_symlink())
        || path.metadata().is_ok_and(|found| !found.is_file())
}

/// Writes the report everywhere, and gives the exit code.
pub(crate) fn deliver(mut report: Report, output: &OutputArgs, style: Style) -> ExitCode {
    interrupt::halt_if_signalled();
    let plain = Style { color: false, quiet: false, is_terminal: false, ..style };
    for (format, path) in &output.reports {
        let written = check_path(path).and_then(|()| write(path, &render(&report, *format, plain)));
        if let Err(blocked) = written
            && !report.blocked.iter().any(|known| known.message == blocked.to_string())
        {
            report.block(&blocked);
        }
    }
    interrupt::halt_if_signalled();
    if let Err(blocked) = console::result(&render(&report, output.format, style)) {
        report.block(&blocked);
        console::remark(format_args!("mutate: {blocked}"));
    } else if output.format != Format::Text {
        // Standard output may be going to a program, and a person must still see the cause.
        for blocker in &report.blocked {
            let cause = blocker.message.lines().next().unwrap_or_default();
            console::remark(format_args!("mutate: blocked: {cause}"));
        }
    }
    // Listings have nothing to annotate, and shards leave it to `mutate merge`.
    if std::env::var("GITHUB_ACTIONS").as_deref() == Ok("true") && report.status != Outcome::Partial
    {
        tell_actions(&report, output.format, plain);
    }
    report.status.exit_code().into()
}

fn write(path: &Utf8Path, text: &str) -> Result<(), Blocked> {
    if is_stream(path) {
        append(path, text).map_err(|error| unwritable(path, error.kind()))
    } else {
        mutate_sandbox::write_atomically(path, text.as_bytes())
    }
}

fn append(path: &Utf8Path, text: &str) -> std::io::Result<()> {
    fs::File::options().create(true).append(true).open(path)?.write_all(text.as_bytes())
}

fn tell_actions(report: &Report, format: Format, style: Style) {
    let annotations = || render(report, Format::Github, style);
    match format {
        Format::Github => {}
        Format::Text => drop(console::result(&annotations())),
        // Actions reads commands from both streams.
        _ => drop(std::io::stderr().write_all(annotations().as_bytes())),
    }
    if let Ok(path) = std::env::var("GITHUB_STEP_SUMMARY")
        && let Err(error) = append(path.as_str().into(), &mutate_report::step_summary(report))
    {
        console::remark(format_args!("mutate: cannot write the step summary {path}: {error}"));
    }
}
