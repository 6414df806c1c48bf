//! `mutate show`: one mutant, as it was last judged.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use mutate_core::Blocked;
use mutate_core::report::Report;
use mutate_report::Style;

use crate::notes::Notes;
use crate::submission::{self, Submission};
use crate::{console, plan};

pub(super) fn show(prefix: &str, style: Style) -> Result<ExitCode, Blocked> {
    let report = match Notes::of(submission::locate()?.0.root())?.recall(prefix)? {
        Some(report) => report,
        None => {
            let submission = Submission::open_any()?;
            unjudged(&submission, submission.tree().files(), prefix)?
        }
    };
    console::result(&mutate_report::show(&report, &report.mutants[0], style))?;
    Ok(ExitCode::SUCCESS)
}

/// A report of the one mutant in `files` whose id starts with `prefix`.
pub(super) fn unjudged(
    submission: &Submission,
    files: &[Utf8PathBuf],
    prefix: &str,
) -> Result<Report, Blocked> {
    let mut report = super::blank_report();
    plan::find(submission, files, &[prefix.to_owned()])?.describe(&mut report);
    Ok(report)
}
