//! What a caller can ask for besides verdicts, and what it is told besides them.

use mutate_core::{Batching, Blocked, Gap, Status, Test};
use mutate_engine::{CostlySuites, Goal, Interest, Options, replaces, with_gap};

use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, summary, tests_with};

const SETUP: Setup = Setup::honest(1, Batching::Traced);

/// 100 slow tests. The first is named after the code, and kills its one mutant.
fn slow() -> World {
    World {
        files: vec!["t/code_test", "t/a", "t/b", "t/c"],
        ..World::padded(&["F."], 100).taking(&[1000])
    }
}

#[test]
fn a_test_that_is_required_runs_though_no_mutant_needs_it() {
    let is_last = |test: &Test| test.name == "test_99";
    let runs_last = |options| tests_with(None, &SETUP.play(&slow(), options).1).contains(&99);
    assert!(!runs_last(Options::default()));
    assert!(runs_last(Options { required: &is_last, ..Options::default() }));
}

#[test]
fn a_test_that_the_change_edits_runs_before_those_in_its_file() {
    let mut world = World { files: vec!["t/a"; 100], ..World::padded(&["p"], 100).taking(&[1000]) };
    world.effects[0][77] = crate::world::Effect::Fails;
    let is_edited = |test: &Test| test.name == "test_77";
    let options =
        Options { changed: ["t/a".into()].into(), is_edited: &is_edited, ..Options::default() };
    assert_eq!(tests_with(Some(0), &SETUP.play(&world, options).1), [77].into());
}

#[test]
fn a_costly_suite_runs_when_the_caller_says() {
    let judge = |row, costly_suites| {
        let world = World::drawn(&[row]).in_suites("aB");
        let judgement = SETUP.play(&world, Options { costly_suites, ..Options::default() }).0;
        (
            summary(&judgement),
            judgement.tests.len(),
            Vec::from_iter(judgement.costly_suites).concat(),
        )
    };
    assert_eq!(judge("pF", CostlySuites::Never), ("survived".into(), 1, "".into()));
    assert_eq!(judge("Fp", CostlySuites::AfterMiss), ("killed".into(), 1, "B".into()));
    assert_eq!(judge("Fp", CostlySuites::AtStart), ("killed".into(), 2, "B".into()));
}

#[test]
fn scored_mutants_go_first_and_one_that_only_shows_reach_is_never_tried() {
    let world = World::drawn(&["F.", ".F", "F.", "p."]);
    let interests = [(world.id(0), Interest::Compared), (world.id(1), Interest::Reach)].into();
    let (judgement, events) = SETUP.play(&world, Options { interests, ..Options::default() });
    assert_eq!(summary(&judgement), "killed pending killed survived");
    assert_eq!(judgement.verdicts[1].covered_by, [1]);
    let tried = Vec::from_iter(events.iter().filter_map(|it| it.ran()?.mutant));
    assert_eq!(tried[..3], [2, 3, 0]);
    assert!(judgement.stages.contains_key("lost kills"));
}

#[test]
fn the_search_stops_at_enough_misses_that_are_not_ignored() {
    let world = World::drawn(&["p"; 6]);
    let ignored = [(world.id(0), false)].into();
    let judgement =
        SETUP.play(&world, Options { enough_misses: Some(2), ignored, ..Options::default() }).0;
    assert_eq!(judgement.blocked, Some(Blocked::BudgetSpent));
    let statuses = Vec::from_iter(judgement.verdicts.iter().map(|it| it.status));
    assert_eq!(statuses, [[Status::Survived; 3], [Status::Pending; 3]].concat());
}

#[test]
fn the_mutants_whose_reach_says_too_little_are_named() {
    let world = World::drawn(&["p", "~p", "=p", "+p", "."]);
    let judgement = SETUP.judge(&world);
    assert_eq!(judgement.untraceable, [1, 2, 3].map(|it| world.id(it)).into());
    assert_eq!(judgement.reached_outside_tests, [world.id(1)].into());
}

#[test]
fn a_survey_takes_no_mutant_to_persist_on_the_word_of_an_earlier_run() {
    let world = World::drawn(&["~p", "+p"]);
    let options = Options { goal: Goal::Survey, required: &|_| true, ..Options::default() };
    assert_eq!(SETUP.play(&world, options).0.untraceable, [world.id(0)].into());
}

#[test]
fn a_declaration_meets_only_its_users_once_the_suite_is_slow() {
    let tried = |row, millis| {
        let (judgement, events) =
            SETUP.play(&World::drawn(&[row]).taking(&[millis]), Options::default());
        assert_eq!(summary(&judgement), "survived");
        tests_with(Some(0), &events).len()
    };
    assert_eq!([tried("@.pp.", 500), tried("@.pp.", 501), tried("~.pp.", 501)], [4, 2, 4]);
}

#[test]
fn the_tests_that_were_not_chosen_and_the_runners_notices_are_passed_on() {
    let world = World { notice: Some("own"), ..World::drawn(&["pF"]) };
    let chosen = |test: &Test| test.name == "test_0";
    let judgement = SETUP.play(&world, Options { chosen: &chosen, ..Options::default() }).0;
    assert_eq!(summary(&judgement), "survived own");
    assert_eq!(Vec::from_iter(judgement.unchosen.iter().map(|it| &*it.name)), ["test_1"]);
}

#[test]
fn a_run_that_time_cuts_short_says_which_mutants_look_missed() {
    let world = World::padded(&["p"; 30], 40).taking(&[1000]);
    let deadline = Some(std::time::Instant::now() + std::time::Duration::from_millis(70_500));
    let judgement =
        Setup::lying(Lie::None).play(&world, Options { deadline, ..Options::default() }).0;
    assert!(judgement.verdicts.iter().all(|it| it.status == Status::Pending));
    let likely = [0, 29].map(|it| judgement.verdicts[it].evidence.likely_survivor);
    assert_eq!(likely, [true, false]);
}

#[test]
fn a_mutant_that_has_its_verdict_is_no_likely_survivor() {
    let judgement = SETUP.judge(&World::drawn(&["p", "F", "!p"]));
    assert!(judgement.verdicts.iter().all(|it| !it.evidence.likely_survivor));
}

#[test]
fn of_two_builds_any_kill_wins_and_a_doubt_beats_a_miss() {
    use Status::{Killed, NotBuilt, Pending, Survived, Timeout, Uncovered, Undecided, Unviable};
    let rising = [NotBuilt, Unviable, Uncovered, Survived, Undecided, Timeout, Killed];
    for (place, new) in rising.into_iter().enumerate() {
        assert_eq!(rising.map(|old| replaces(new, old)), std::array::from_fn(|old| old <= place));
        assert!(replaces(new, Pending));
        assert_eq!(replaces(Pending, new), !new.is_detected());
    }
}

#[test]
fn a_mutant_that_some_tests_could_not_meet_is_no_survivor() {
    let why = || "why".to_owned();
    let gaps =
        [Gap::InNoTestBuild, Gap::UnknownBuild(why()), Gap::BrokenTests(why()), Gap::OutOfTime];
    let statuses = [Status::Uncovered, Status::Undecided, Status::Undecided, Status::Pending];
    assert_eq!(gaps.map(|gap| with_gap(gap).0), statuses);
}

#[test]
fn on_real_threads_a_project_gets_the_same_verdicts() {
    let (world, clock) = (World::drawn(&["pF", "pp", "=F."]), Default::default());
    let runner = crate::liar::Liar::new(&world, 0, Lie::None, Batching::Traced, 0, &clock);
    let projects = vec![mutate_core::Project::new(Box::new(runner), world.subjects())];
    let judged = mutate_engine::judge(projects, &Options::default(), &mut Default::default(), &());
    assert_eq!(summary(&judged[0]), "killed survived killed");
    assert!(judged[0].stages.values().any(|time| !time.is_zero()));
}

#[test]
fn a_survey_names_the_test_that_did_not_pass() {
    let pick = |reach: &mutate_engine::Judgement| reach.ids.iter().cloned().collect();
    let options =
        Options { goal: Goal::Survey, required: &|_| true, pick: &pick, ..Options::default() };
    let judgement = SETUP.play(&World::drawn(&["pF", "pp"]), options).0;
    let killers = Vec::from_iter(judgement.verdicts.iter().map(|it| it.killed_by.as_deref()));
    assert_eq!(killers, [Some("test_1"), None]);
}

#[test]
fn a_run_with_no_mutant_to_try_is_blocked_if_time_runs_out_before_its_required_tests_do() {
    let world = World::padded(&["p"], 4).in_suites("aabb").taking(&[1000]);
    let blocked = |millis| {
        let deadline = Some(std::time::Instant::now() + std::time::Duration::from_millis(millis));
        let interests = [(world.id(0), Interest::Reach)].into();
        let options = Options { interests, deadline, required: &|_| true, ..Options::default() };
        Setup::lying(Lie::None).play(&world, options).0.blocked.is_some()
    };
    // Before the build, before the tests are listed, among them, and after them.
    assert_eq!([0, 10, 2500, 4500].map(blocked), [true, true, true, false]);
}

#[test]
fn only_scored_mutants_count_towards_enough_misses() {
    let world = World::drawn(&["=p", "p", "p", "=p"]);
    let interests = [1, 2].map(|it| (world.id(it), Interest::Compared)).into();
    let options = Options { interests, enough_misses: Some(2), ..Options::default() };
    assert_eq!(summary(&SETUP.play(&world, options).0), "survived survived survived survived");
}
