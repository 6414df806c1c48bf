//! One mutant, as it was last judged.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Report, Scope};
use mutate_core::{Blocked, Notice};
use mutate_scope::Selection;

use crate::change::{self, Change};
use crate::config::Threshold;
use crate::notes::Notes;
use crate::plan;

/// A report of the one mutant whose id starts with `prefix`. Its only notice says if the verdict is
/// older than the checkout.
pub fn recall(here: &Utf8Path, prefix: &str) -> Result<Report, Blocked> {
    let Some(mut report) = Notes::of(change::locate(here)?.0.root())?.recall(prefix)? else {
        let change = Change::open_any(here)?;
        return unjudged(&change, change.tree().files(), prefix);
    };
    let is_staged = report.scope.kind == mutate_core::report::ScopeKind::Staged;
    let now =
        Change::open(here, if is_staged { &Selection::Staged } else { &Selection::All }, false);
    let now = now.ok().map(|change| change.diff.tree.fingerprint(&|path| change.matters(path)));
    let id = &report.mutants[0].id;
    let message = format!(
        "The checkout has changed since this verdict. `mutate --only {id}` judges it again."
    );
    report.notices = Vec::from_iter(
        (now != report.checkout.fingerprint).then(|| Notice::new("outdated", message)),
    );
    Ok(report)
}

pub(crate) fn blank_report() -> Report {
    Report::new(Scope::default(), Threshold::default().0)
}

/// A report of the one mutant in `files` whose id starts with `prefix`.
pub(crate) fn unjudged(
    change: &Change,
    files: &[Utf8PathBuf],
    prefix: &str,
) -> Result<Report, Blocked> {
    let mut report = blank_report();
    plan::find(change, files, &[prefix.to_owned()])?.describe(&mut report);
    Ok(report)
}
