//! Has the engine judge each project that holds some of the mutants.

mod record;
mod site;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::Report;
use mutate_core::{Blocked, Project, Status, Subject};
use mutate_engine::{Hints, Options};
use mutate_sandbox::Site;

use self::record::record;
pub(crate) use self::site::open_site;
use crate::args::JudgingArgs;
use crate::languages::Tester;
use crate::notes::Notes;
use crate::plan::{Parsed, Plan};
use crate::progress::Meter;
use crate::submission::Submission;

const HINTS: &str = "hints.json";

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

/// The projects that test `files`.
pub(crate) fn projects<'a>(
    submission: &Submission,
    site: &'a Site,
    files: &[Parsed<'_>],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    let mut by_tester = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        by_tester.entry(&file.language.tester).or_default().push(file.path().to_owned());
    }
    let (config, mut projects) = (&submission.config, Vec::new());
    for (tester, files) in by_tester {
        projects.extend(match tester {
            Tester::Cargo => mutate_rust::projects(site, &config.rust, &files, tests)?,
            Tester::Ruby => mutate_ruby::projects(site, &config.ruby, &files, tests)?,
            Tester::Command { name, argv } => {
                let dir = config.folder();
                let runner = mutate_external::command_runner(site, name, argv.clone(), dir, tests)?;
                vec![Project { runner, files }]
            }
        });
    }
    Ok(projects.into_iter().map(|project| screen(submission, files, project)).collect())
}

/// Lets an adapter refuse the edits that it cannot parse, which tests would take for kills.
fn screen<'a>(
    submission: &Submission,
    files: &[Parsed<'_>],
    mut project: Project<'a>,
) -> Project<'a> {
    let adapted = files.iter().filter_map(|file| Some((file, file.language.adapter.as_ref()?)));
    let mut own = adapted.filter(|(file, _)| project.files.iter().any(|path| path == file.path()));
    if let Some((file, command)) = own.next() {
        let (name, dir) = (&file.language.name, submission.root().join(submission.config.folder()));
        project.runner = mutate_external::screened(project.runner, name, command.clone(), &dir);
    }
    project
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
    let start = Instant::now();
    let site = open_site(submission, options, meter)?;
    report.confinement = Some(site.confinement());
    let projects = projects(submission, &site, &plan.files, &options.tests)?;
    report.stats.stages.insert("sandbox".to_owned(), start.elapsed().as_secs_f64());

    let mut subjects: BTreeMap<_, _> =
        plan.files.into_iter().map(|file| (file.path().to_owned(), file.subject)).collect();
    let mut take = |files: &[Utf8PathBuf]| -> Vec<Subject> {
        files.iter().filter_map(|path| subjects.remove(path)).collect()
    };
    let work: Vec<_> = projects.into_iter().map(|p| (take(&p.files), p.runner)).collect();
    for mutant in &mut report.mutants {
        if subjects.contains_key(Utf8Path::new(&mutant.path)) {
            mutant.status = Status::NotBuilt;
            mutant.evidence.detail = Some("no project builds this file".to_owned());
        }
    }

    let notes = Notes::of(submission.root())?;
    let mut hints: Hints = notes.load(HINTS).unwrap_or_default();
    for (subjects, runner) in work.into_iter().filter(|(subjects, _)| !subjects.is_empty()) {
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let ids: Vec<_> = mutants.map(|mutant| mutant.id.clone()).collect();
        meter.next_project();
        let mut judgement = mutate_engine::judge(&*runner, subjects, options, &mut hints, meter);
        // Hints only save time, so losing them is no reason to lose the verdicts.
        let _ = notes.save(HINTS, &hints);
        let blocked = judgement.blocked.take();
        record(report, &ids, judgement);
        blocked.map_or(Ok(()), Err)?;
    }
    Ok(())
}
