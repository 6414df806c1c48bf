//! Opens the sandbox, has the engine judge each project, and puts the verdicts into the report.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Location, Report};
use mutate_core::{Blocked, MutantId, Notice, Project, Status, Subject, Verdict};
use mutate_engine::{Hints, Judgement, Options};
use mutate_sandbox::{Cache, Origin, Policy, Site};

use crate::args::JudgingArgs;
use crate::case::Case;
use crate::languages::Tester;
use crate::notes::Notes;
use crate::plan::{Parsed, Plan};
use crate::progress::Meter;

const HINTS: &str = "hints.json";
/// How many test names all of a report's `covered_by` lists may hold. Many mutants that many tests
/// reach would otherwise take gigabytes.
const MOST_NAMES: usize = 200_000;

pub(crate) fn options(case: &Case, args: &JudgingArgs, start: Instant) -> Result<Options, Blocked> {
    let jobs = args.jobs.or(std::thread::available_parallelism().ok());
    Ok(Options {
        engine: args.engine,
        jobs: jobs.map_or(1, NonZeroUsize::get),
        allowance: case.config.limits.allowance(),
        deadline: args.budget.and_then(|budget| start.checked_add(budget)),
        changed: case.change.files.keys().chain(&case.change.reduced).cloned().collect(),
        tests: case.resolve(&args.tests)?,
    })
}

pub(crate) fn open_site(case: &Case, options: &Options, meter: &Meter) -> Result<Site, Blocked> {
    let origin = Origin {
        root: case.root().to_owned(),
        files: case.tree().files().to_vec(),
        overlay: case.change.tree.overlay(),
        hidden: case.change.tree.hidden(),
    };
    let (sandbox, limits) = (&case.config.sandbox, &case.config.limits);
    let folder = case.root().join(case.config.folder());
    let policy = Policy {
        confine: sandbox.confine.unwrap_or(true),
        writable: sandbox.writable.iter().map(|path| folder.join(expand_home(path))).collect(),
        env: sandbox.env.clone(),
        setup: sandbox.setup.clone(),
        teardown: sandbox.teardown.clone(),
        cache_limit: limits.cache_size.0,
        build_time: limits.build_time.0,
        jobs: options.jobs,
        deadline: options.deadline,
    };
    let on_wait = || meter.say("waiting for another run in this checkout");
    Site::open(&Cache::of(case.root())?, origin, policy, &on_wait)
}

fn expand_home(path: &Utf8Path) -> Utf8PathBuf {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::try_from(home).ok());
    home.zip(path.strip_prefix("~").ok()).map_or(path.to_owned(), |(home, rest)| home.join(rest))
}

/// The projects that test `files`.
pub(crate) fn projects<'a>(
    case: &Case,
    site: &'a Site,
    files: &[Parsed<'_>],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    let mut by_tester = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        by_tester.entry(&file.language.tester).or_default().push(file.path().to_owned());
    }
    let (config, mut projects) = (&case.config, Vec::new());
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
    Ok(projects.into_iter().map(|project| screen(case, files, project)).collect())
}

/// Lets an adapter refuse the edits that it cannot parse, which tests would take for kills.
fn screen<'a>(case: &Case, files: &[Parsed<'_>], mut project: Project<'a>) -> Project<'a> {
    let adapted = files.iter().filter_map(|file| Some((file, file.language.adapter.as_ref()?)));
    let mut own = adapted.filter(|(file, _)| project.files.iter().any(|path| path == file.path()));
    if let Some((file, command)) = own.next() {
        let (name, dir) = (&file.language.name, case.root().join(case.config.folder()));
        project.runner = mutate_external::screened(project.runner, name, command.clone(), &dir);
    }
    project
}

/// Judges the plan's mutants, which the report already lists. After [`Blocked::BudgetSpent`], the
/// verdicts reached still stand.
pub(crate) fn judge(
    case: &Case,
    plan: Plan<'_>,
    options: &Options,
    meter: &Meter,
    report: &mut Report,
) -> Result<(), Blocked> {
    let start = Instant::now();
    let site = open_site(case, options, meter)?;
    report.confinement = Some(site.confinement());
    let projects = projects(case, &site, &plan.files, &options.tests)?;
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

    let notes = Notes::of(case.root())?;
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

fn record(report: &mut Report, ids: &[MutantId], judgement: Judgement) {
    let Judgement { verdicts, tests, .. } = judgement;
    // Shards share the allowance, since `mutate merge` holds them all at once.
    let mutants = report.shard.as_ref().map_or(report.mutants.len(), |shard| shard.mutants);
    let most_each = (MOST_NAMES / mutants).max(1);
    if verdicts.iter().any(|verdict| verdict.covered_by.len() > most_each) {
        let message = format!("`covered_by` names at most {most_each} tests for each mutant here.");
        report.notices.push(Notice::new("covered_by_shortened", message));
    }
    let mut verdicts: BTreeMap<_, _> = ids.iter().zip(verdicts).collect();
    for mutant in &mut report.mutants {
        let Some(verdict) = verdicts.remove(&mutant.id) else { continue };
        let covering = verdict.covering(&tests).take(most_each);
        let covered_by = covering.map(|test| test.name.clone()).collect();
        let Verdict { status, killed_by, evidence, .. } = verdict;
        (mutant.status, mutant.killed_by) = (status, killed_by);
        (mutant.covered_by, mutant.evidence) = (covered_by, evidence);
    }
    let named: BTreeSet<_> = report.mutants.iter().flat_map(named_tests).collect();
    for test in tests.iter().filter(|test| named.contains(&test.name)) {
        let file = test.file.as_ref().map(Utf8PathBuf::to_string);
        report.tests.entry(test.name.clone()).or_insert(Location { file, line: test.line });
    }
    report.controls.extend(judgement.controls);
    report.notices.extend(judgement.notices);
    report.stats.tests += tests.len();
    report.stats.test_runs += judgement.test_runs;
    report.stats.builds += judgement.builds;
    for (stage, time) in judgement.stages {
        *report.stats.stages.entry(stage.to_owned()).or_default() += time.as_secs_f64();
    }
}

fn named_tests(mutant: &Entry) -> impl Iterator<Item = &String> {
    mutant.covered_by.iter().chain(&mutant.killed_by)
}
