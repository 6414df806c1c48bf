//! Takes the engine's place, to run a probed program and collect what its probes show.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use mutate_core::{
    Batching, Blocked, Build, Engine, Gap, Judge, Limits, MutantId, Notice, Number, Program,
    Project, Refusal, Standing, Status, Test, TestRun, Trial, Worker,
};

/// No more tests are started after this long, or this many.
const MOST_TIME: Duration = Duration::from_secs(10);
const MOST_TESTS: usize = 60;
const TESTS_IN_A_PROCESS: usize = 10;
const TRIAL_TIME: Duration = Duration::from_secs(60);

/// One test's runs. The second without the mutant shows which values differ by themselves.
pub(super) struct Sighting {
    pub(super) test: String,
    pub(super) without: [TestRun; 2],
    pub(super) with: TestRun,
}

pub(super) struct Watcher<'a> {
    /// Of the tests that reach the mutant.
    pub(super) names: BTreeSet<&'a str>,
    pub(super) sightings: Vec<Sighting>,
}

impl Watcher<'_> {
    /// The mutant is the project's last.
    fn watch(&mut self, project: &Project<'_>) -> Result<(), Refusal> {
        let mutant = project.subjects[0].mutants.len() as Number - 1;
        let build = project.runner.build(Program::Woven(&project.subjects), Worker::default())?;
        if build.standing(mutant) != Standing::Switched {
            return Ok(());
        }
        build.start(Worker::default())?;
        let start = Instant::now();
        for suite in build.suites() {
            let is_enough = |seen: &[Sighting]| {
                !seen.is_empty()
                    && (suite.costly || seen.len() >= MOST_TESTS || start.elapsed() > MOST_TIME)
            };
            if is_enough(&self.sightings) {
                continue;
            }
            build.prepare(&suite.name)?;
            let mut tests = build.tests(&suite.name)?;
            tests.retain(|test| self.names.contains(test.name.as_str()));
            // Neighbours are alike, so those that are left out lie evenly among the others.
            let tests =
                Vec::from_iter(tests.iter().step_by(tests.len().div_ceil(MOST_TESTS).max(1)));
            let size = if build.batching() == Batching::Traced { TESTS_IN_A_PROCESS } else { 1 };
            for tests in tests.chunks(size) {
                self.sightings.extend(run(&*build, tests, mutant)?);
                if start.elapsed() > MOST_TIME {
                    break;
                }
            }
        }
        Ok(())
    }
}

fn run(build: &dyn Build, tests: &[&Test], mutant: Number) -> Result<Vec<Sighting>, Blocked> {
    let runs = |switch| {
        let trial = Trial {
            group_slot: 0,
            tests: tests.to_vec(),
            mutant: Some(switch),
            others: &[],
            trace: false,
            probe: true,
            stop_at_failure: false,
            limits: Limits { memory: 4 << 30, ..Limits::time(TRIAL_TIME) },
        };
        build.restore(Worker::default())?;
        build.run(Worker::default(), &trial).map(|seen| seen.runs)
    };
    // No mutant has the next number.
    let each = runs(mutant + 1)?.into_iter().zip(runs(mutant + 1)?).zip(runs(mutant)?);
    let same = each
        .filter(|((first, second), with)| first.index == second.index && first.index == with.index);
    let sighting = |((first, second), with): ((TestRun, _), _)| Sighting {
        test: tests[first.index].name.clone(),
        without: [first, second],
        with,
    };
    Ok(same.map(sighting).collect())
}

impl Judge for Watcher<'_> {
    /// A program that does not build or load with its probes shows nothing.
    fn judge(&mut self, projects: Vec<Project<'_>>) -> Vec<Result<(), Blocked>> {
        let watch = |mut project: Project<'_>| {
            mutate_engine::number(&mut project, Engine::Fast);
            let watched = self.watch(&project);
            project.runner.stop(Worker::default())?;
            if let Err(Refusal::Blocked(blocked)) = watched { Err(blocked) } else { Ok(()) }
        };
        projects.into_iter().map(watch).collect()
    }

    /// Nothing more is wanted of any mutant.
    fn status(&self, _: &MutantId) -> Status {
        Status::Pending
    }

    fn lines_of_use(&self, _: &MutantId, _: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        Vec::new()
    }

    fn seeks_any_test(&self) -> bool {
        false
    }

    fn note_gap(&mut self, _: &MutantId, _: Gap) {}

    fn notice(&mut self, _: Notice) {}
}
