//! What runs cost on the virtual clock. No verdict depends on the order of the work, so these figures
//! are all that holds the rules which only save time. A change to those shows here what it gains or loses.

use std::time::Duration;

use expect_test::{Expect, expect};
use fastrand::Rng;
use mutate_core::Batching::{self, Never, Traced, Untraced};
use mutate_core::{Engine, Test};
use mutate_engine::{Goal, Hints, Judgement, Options};

use crate::Setup;
use crate::clock::{Event, What};
use crate::lies::Lie;
use crate::resources::{length, recorded};
use crate::world::{Effect, Kind, World};

#[derive(Default)]
struct Cost {
    time: Duration,
    builds: usize,
    boots: usize,
    processes: usize,
    tests: usize,
}

impl Cost {
    fn add(&mut self, judgement: &Judgement, events: &[Event]) {
        self.time += length(events);
        self.builds += judgement.builds;
        self.boots += events.iter().filter(|it| matches!(it.what, What::Boot)).count();
        self.processes += judgement.test_runs;
        self.tests +=
            events.iter().filter_map(Event::ran).map(|it| it.endings.len()).sum::<usize>();
    }
}

/// Each project is judged twice, the second time with the hints of the first.
#[track_caller]
fn check<'a>(runs: impl IntoIterator<Item = (Setup, World, Options<'a>)>, expected: Expect) {
    let mut costs = [Cost::default(), Cost::default()];
    for (setup, world, options) in runs {
        let mut hints = Hints::default();
        for cost in &mut costs {
            let (judged, events) =
                setup.watch(std::slice::from_ref(&world), options.clone(), &mut hints);
            cost.add(&judged[0], &events);
        }
    }
    let line = |Cost { time, builds, boots, processes, tests }| {
        let seconds = time.as_secs_f64();
        format!(
            "{seconds:.2} s, {builds} builds, {boots} boots, {processes} processes, {tests} tests\n"
        )
    };
    expected.assert_eq(&costs.map(line).concat());
}

/// A change of up to twelve mutants to a project of up to `tests` tests, in two files.
fn project(rng: &mut Rng, tests: usize) -> World {
    let (mutants, tests) = (rng.usize(1..=12), rng.usize(tests / 4..=tests));
    let (gaps, spread) = ([0, 3, 6][rng.usize(..3)], [1, 3, 12][rng.usize(..3)]);
    let mut world = World::padded(&vec!["."; mutants], tests);
    for (mutant, row) in world.effects.iter_mut().enumerate() {
        let is_missed = rng.u8(..10) < gaps;
        let notice = [Effect::Hangs, Effect::Idles, Effect::FailsLate].get(rng.usize(..20));
        for effect in row.iter_mut().skip(mutant / 3).step_by(spread) {
            let notices = !is_missed && rng.u8(..3) == 0;
            *effect = if notices { *notice.unwrap_or(&Effect::Fails) } else { Effect::Passes };
        }
        let rare = [Kind::Edited, Kind::Persistent, Kind::Declared].get(rng.usize(..16));
        world.kinds[mutant] = *rare.unwrap_or(&Kind::Switched);
    }
    let pace = [1, 10, 150][rng.usize(..3)];
    let names = ["t/a", "t/code_test", "t/b", "t/more_test", "t/c", "t/d"];
    World {
        times: (0..tests).map(|_| Duration::from_millis(pace * rng.u64(1..4).pow(2))).collect(),
        files: (0..tests).map(|test| names[test * names.len() / tests]).collect(),
        suites: (0..tests).map(|test| b"aaaabbbC"[test * 8 / tests] as char).collect(),
        second_file_from: rng.usize(1..=mutants),
        function_size: 3,
        build_time: Duration::from_millis([50, 2000][rng.usize(..2)]),
        boot_time: Duration::from_millis([5, 1500][rng.usize(..2)]),
        process_time: Duration::from_millis([1, 40][rng.usize(..2)]),
        shares_runs: rng.bool(),
        ..world
    }
}

/// Seeded projects, on one, two and four processors in turn.
fn projects(
    count: u64,
    tests: usize,
    setup: Setup,
) -> impl Iterator<Item = (Setup, World, Options<'static>)> {
    (0..count).map(move |seed| {
        let jobs = [1, 2, 4][seed as usize % 3];
        let options = Options { workers: jobs * 2, stops_at: &|_, _| false, ..Options::default() };
        (Setup { jobs, seed, ..setup }, project(&mut Rng::with_seed(seed), tests), options)
    })
}

fn lying(lie: Lie, batching: Batching) -> Setup {
    Setup { batching, ..Setup::lying(lie) }
}

#[test]
fn a_crate_whose_processes_start_at_once() {
    check(
        projects(15, 40, lying(Lie::None, Untraced)),
        expect![[r#"
        265.87 s, 46 builds, 87 boots, 1422 processes, 1794 tests
        244.00 s, 48 builds, 91 boots, 1317 processes, 1677 tests
    "#]],
    );
}

#[test]
fn a_gem_whose_tests_are_traced_in_one_process() {
    check(
        projects(18, 80, lying(Lie::None, Traced)),
        expect![[r#"
        656.37 s, 38 builds, 60 boots, 1511 processes, 3295 tests
        627.93 s, 38 builds, 58 boots, 1400 processes, 3146 tests
    "#]],
    );
}

#[test]
fn a_test_command_and_the_plain_engine() {
    check(
        projects(4, 12, lying(Lie::None, Never)),
        expect![[r#"
        30.08 s, 6 builds, 10 boots, 158 processes, 158 tests
        29.10 s, 6 builds, 10 boots, 151 processes, 151 tests
    "#]],
    );
    check(
        projects(6, 20, Setup { engine: Engine::Plain, ..lying(Lie::None, Untraced) }),
        expect![[r#"
            111.24 s, 48 builds, 57 boots, 191 processes, 506 tests
            111.11 s, 48 builds, 57 boots, 189 processes, 503 tests
        "#]],
    );
}

#[test]
fn a_crate_at_the_pace_of_a_real_one() {
    check(
        [(Setup::honest(16, Untraced), recorded("humantime"), Options::default())],
        expect![[r#"
            4.45 s, 1 builds, 16 boots, 2084 processes, 3618 tests
            4.21 s, 1 builds, 16 boots, 1605 processes, 3140 tests
        "#]],
    );
}

#[test]
fn an_application_at_the_pace_of_a_real_one() {
    check(
        [(Setup::honest(4, Traced), recorded("redmine"), Options::default())],
        expect![[r#"
        83.76 s, 1 builds, 4 boots, 1205 processes, 2768 tests
        66.81 s, 1 builds, 4 boots, 928 processes, 2249 tests
    "#]],
    );
}

#[test]
fn a_slow_suite_of_which_little_reaches_the_change() {
    let runs = [(Untraced, 3), (Untraced, 90), (Traced, 3), (Traced, 90), (Traced, 900)].map(
        |(batching, millis)| {
            let mut world = World::padded(&[".F.", "."], 1200).taking(&[millis]);
            (500..1100).step_by(50).for_each(|test| world.effects[1][test] = Effect::Passes);
            let world = World {
                boot_time: Duration::from_secs(1),
                files: vec!["t/code_test"; 60],
                ..world
            };
            (Setup::honest(4, batching), world, Options::default())
        },
    );
    check(
        runs,
        expect![[r#"
        367.36 s, 5 builds, 18 boots, 1332 processes, 6572 tests
        368.17 s, 5 builds, 18 boots, 1334 processes, 6571 tests
    "#]],
    );
}

#[test]
fn a_suite_that_is_remembered() {
    let runs = projects(18, 80, lying(Lie::None, Traced)).map(|(setup, world, options)| {
        let bystanders = setup.seed as usize % 4..world.times.len();
        (setup, World { bystanders, remembers_passes: true, ..world }, options)
    });
    check(
        runs,
        expect![[r#"
        539.19 s, 38 builds, 63 boots, 1304 processes, 3012 tests
        543.20 s, 38 builds, 61 boots, 1268 processes, 2989 tests
    "#]],
    );
}

#[test]
fn tests_that_sleep() {
    let runs = [Untraced, Traced].into_iter().flat_map(|it| projects(6, 16, lying(Lie::None, it)));
    let runs = runs.map(|(setup, world, options)| {
        let asleep_for = &|worker: usize| Some(Duration::from_secs(worker as u64));
        (setup, World { sleeps: true, ..world }, Options { asleep_for, ..options })
    });
    check(
        runs,
        expect![[r#"
        64.79 s, 13 builds, 47 boots, 450 processes, 582 tests
        62.16 s, 13 builds, 50 boots, 438 processes, 568 tests
    "#]],
    );
}

#[test]
fn a_survey_of_the_base_and_a_search_for_its_kills() {
    let required = |test: &Test| test.file.as_ref().is_some_and(|it| it != "t/b");
    let pick = |reach: &Judgement| reach.ids.iter().skip(1).cloned().collect();
    let runs = |goal| {
        let runs =
            [Untraced, Traced].into_iter().flat_map(|it| projects(6, 40, lying(Lie::None, it)));
        runs.map(move |(setup, world, options)| (setup, world, Options { goal, ..options })).map(
            |(setup, world, options)| {
                (setup, world, Options { required: &required, pick: &pick, ..options })
            },
        )
    };
    check(
        runs(Goal::Survey),
        expect![[r#"
        51.32 s, 12 builds, 24 boots, 139 processes, 210 tests
        48.02 s, 12 builds, 24 boots, 137 processes, 210 tests
    "#]],
    );
    check(
        runs(Goal::Kills(5)),
        expect![[r#"
        159.69 s, 27 builds, 49 boots, 872 processes, 1097 tests
        146.09 s, 26 builds, 49 boots, 794 processes, 994 tests
    "#]],
    );
}

fn both(lie: Lie) -> impl Iterator<Item = (Setup, World, Options<'static>)> {
    [Untraced, Traced].into_iter().flat_map(move |it| projects(3, 24, lying(lie, it)))
}

#[test]
fn tests_that_disturb_each_other() {
    let lies = [
        Lie::LeavesMarker,
        Lie::Collides,
        Lie::HoldsPort,
        Lie::BindsAtBoot,
        Lie::SharesDatabase(9),
    ];
    check(
        lies.into_iter().flat_map(both),
        expect![[r#"
        186.61 s, 43 builds, 81 boots, 2397 processes, 3049 tests
        182.21 s, 44 builds, 86 boots, 2272 processes, 2919 tests
    "#]],
    );
}

#[test]
fn tests_that_must_be_examined() {
    let lies =
        [Lie::Red, Lie::Needs(0, 3), Lie::NeedsOthersFirst, Lie::ReadsSource, Lie::HatesSwitches];
    check(
        lies.into_iter().flat_map(both),
        expect![[r#"
        210.18 s, 92 builds, 145 boots, 2637 processes, 3557 tests
        198.67 s, 92 builds, 145 boots, 2435 processes, 3204 tests
    "#]],
    );
}

#[test]
fn tests_and_machines_that_fail_by_chance() {
    let lies = [Lie::Flakes(0.3), Lie::FailsEvery(7), Lie::Stalls(0.03), Lie::Crashes(0.03)];
    check(
        lies.into_iter().flat_map(both),
        expect![[r#"
        753.34 s, 34 builds, 67 boots, 2020 processes, 2422 tests
        738.58 s, 32 builds, 64 boots, 1913 processes, 2280 tests
    "#]],
    );
}
