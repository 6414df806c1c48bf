//! Has the engine judge each project that holds some of the mutants.

mod projects;
mod record;
mod site;
mod under_base;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Instant;

use mutate_core::report::Report;
use mutate_core::{Blocked, Status};
use mutate_engine::Options;
use mutate_sandbox::Site;

use self::projects::Work;
pub(crate) use self::projects::judge_each;
use self::record::Recorder;
pub(crate) use self::site::open_site;
use crate::args::JudgingArgs;
use crate::config::Config;
use crate::languages::Language;
use crate::notes::Notes;
use crate::plan::Plan;
use crate::progress::Meter;
use crate::submission::Submission;

pub(crate) fn options(
    submission: &Submission,
    args: &JudgingArgs,
    start: Instant,
) -> Result<Options, Blocked> {
    let jobs = args.jobs.or(std::thread::available_parallelism().ok());
    Ok(Options {
        engine: args.engine,
        jobs: jobs.map_or(1, NonZeroUsize::get),
        allowance: submission.config.limits.allowance(),
        deadline: args.budget.and_then(|budget| start.checked_add(budget)),
        changed: submission
            .change
            .files
            .keys()
            .chain(&submission.change.reduced)
            .cloned()
            .collect(),
        tests: submission.resolve(&args.tests)?,
    })
}

/// Judges the plan's mutants, which the report already lists. After [`Blocked::BudgetSpent`], the
/// verdicts reached still stand.
pub(crate) fn judge(
    submission: &Submission,
    plan: Plan<'_>,
    options: &Options,
    meter: &Meter,
    report: &mut Report,
) -> Result<(), Blocked> {
    let work: Vec<_> = plan.files.into_iter().map(|file| (file.language, file.subject)).collect();
    let session = Session { submission, options, meter };
    let judged = session.judge(&submission.config, &work, report);
    if matches!(judged, Ok(()) | Err(Blocked::BudgetSpent)) {
        under_base::judge_again(&session, &work, report)?;
    }
    judged
}

struct Session<'a> {
    submission: &'a Submission,
    options: &'a Options,
    meter: &'a Meter,
}

impl Session<'_> {
    /// Builds and tests as `config` says. If the tests are red, they run once more, watched, to
    /// see whether the sandbox refused them a write.
    fn judge(
        &self,
        config: &Config,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let start = Instant::now();
        let mut site = open_site(self.submission, config, self.options, self.meter)?;
        report.confinement = Some(site.confinement());
        *report.stats.stages.entry("sandbox".to_owned()).or_default() +=
            start.elapsed().as_secs_f64();
        let notes = Notes::of(self.submission.root())?;
        let judge_on = |site: &Site, work: &[Work<'_>], report: &mut Report| {
            let mut recorder = Recorder::new(report, self.options, self.meter, &notes);
            judge_each(site, config, work, &self.options.tests, &mut recorder)
        };
        match judge_on(&site, work, report) {
            Err(Blocked::BaselineFailed { test, output }) if site.watch_refusals() => {
                let left = narrowed(work, report, |_, status| status == Status::Pending);
                let _ = judge_on(&site, &left, &mut report.clone());
                Err(match site.refused_write() {
                    Some(path) => Blocked::BaselineConfined { test, path, output },
                    None => Blocked::BaselineFailed { test, output },
                })
            }
            judged => judged,
        }
    }
}

/// The files that have wanted mutants, with those alone.
fn narrowed<'a>(
    work: &[Work<'a>],
    report: &Report,
    wanted: impl Fn(&Language, Status) -> bool,
) -> Vec<Work<'a>> {
    let statuses: BTreeMap<_, _> = report.mutants.iter().map(|it| (&it.id, it.status)).collect();
    let mut work = work.to_vec();
    work.retain_mut(|(language, subject)| {
        subject.mutants.retain(|mutant| wanted(language, statuses[&mutant.id]));
        !subject.mutants.is_empty()
    });
    work
}
