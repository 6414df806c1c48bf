//! Tests that fail with nothing mutated, where the caller would set them aside.

use mutate_core::{Batching, Test};
use mutate_engine::{Baseline, Goal, Judgement, Options};

use crate::clock::Event;
use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, summary, tests_with};

fn lenient() -> Options<'static> {
    Options { stops_at: &|_, _| false, ..Options::default() }
}

/// A letter for each test.
fn baselines(judgement: &Judgement) -> String {
    let letter = |baseline: &Baseline| match baseline {
        Baseline::NotRun => '.',
        Baseline::Passed => 'p',
        Baseline::Skipped => 's',
        Baseline::Untraced => 'u',
        Baseline::Red(_) => 'R',
    };
    judgement.baselines.iter().map(letter).collect()
}

#[test]
fn a_tenth_of_the_tests_may_be_red_and_those_kill_nothing() {
    let world = World::padded(&["Fp", "pF"], 20);
    for batching in [Batching::Never, Batching::Untraced, Batching::Traced] {
        let judge =
            |red| Setup { batching, ..Setup::lying(Lie::RedBelow(red)) }.play(&world, lenient()).0;
        assert_eq!(summary(&judge(2)), "survived killed");
        assert_eq!(baselines(&judge(2)), "RRpppppppppppppppppp");
        assert_eq!(summary(&judge(3)), "baseline_failed");
    }
}

#[test]
fn a_suite_that_is_all_red_is_found_out_from_a_few_tests() {
    let setup = Setup { batching: Batching::Never, ..Setup::lying(Lie::RedBelow(200)) };
    let (judgement, events) = setup.play(&World::padded(&["F"], 200).taking(&[1000]), lenient());
    assert_eq!(summary(&judgement), "baseline_failed");
    assert_eq!(baselines(&judgement).trim_end_matches('.'), "R".repeat(21));
    let runs_of =
        |test| events.iter().filter_map(Event::ran).filter(|it| it.endings[0].0 == test).count();
    assert_eq!((0..200).filter(|test| runs_of(*test) > 1).count(), 3);
}

#[test]
fn red_tests_at_the_start_of_a_slow_suite_are_held_against_all_of_it() {
    let world = World::padded(&["....F."], 100).taking(&[1000]);
    let (judgement, _) = Setup::lying(Lie::RedBelow(4)).play(&world, lenient());
    assert_eq!(summary(&judgement), "killed");
    assert!(baselines(&judgement).matches('p').count() >= 36);
}

#[test]
fn the_caller_is_told_whether_a_red_test_looks_related_to_the_change() {
    let blocks = |row, file| {
        let world = World { files: vec![file], ..World::padded(&[row], 10) };
        let options = Options { stops_at: &|_, is_related| is_related, ..Options::default() };
        Setup::lying(Lie::Red).play(&world, options).0.blocked.is_some()
    };
    assert!(blocks("pF", "t/other"), "it reaches a mutant");
    assert!(blocks(".F", "t/code_test"), "it is named after the file");
    assert!(!blocks(".F", "t/other"));
}

#[test]
fn where_only_some_tests_judge_any_number_may_be_red_once_one_has_passed() {
    let survey = |red, tests| {
        let options = Options { goal: Goal::Survey, required: &|_| true, ..lenient() };
        let setup = Setup { batching: Batching::Never, ..Setup::lying(Lie::RedBelow(red)) };
        setup.play(&World::padded(&["p"], tests), options).0
    };
    assert_eq!(baselines(&survey(9, 10)), "RRRRRRRRRp");
    assert_eq!([survey(20, 20), survey(21, 21)].map(|it| it.blocked.is_some()), [false, true]);
}

#[test]
fn each_test_has_the_baseline_that_it_showed() {
    let world = World::drawn(&["pp", "pF"]);
    let with = |lie| baselines(&Setup::lying(lie).judge(&world));
    assert_eq!(
        [Lie::HatesSwitches, Lie::ReadsSource, Lie::Flakes(0.5)].map(with),
        ["up", "pp", "pp"]
    );
    let is_second = |test: &Test| test.name == "test_1";
    let options = Options { goal: Goal::Survey, required: &is_second, ..lenient() };
    let (judgement, events) = Setup::lying(Lie::Red).play(&world, options);
    assert_eq!((&*baselines(&judgement), tests_with(None, &events)), (".p", [1].into()));
}

#[test]
fn a_test_that_fails_alone_finds_the_one_that_it_needs_in_any_file_and_keeps_only_that() {
    let files = Vec::from_iter((0..120).map(|it| &*format!("t/{}", it / 2).leak()));
    let world = World { files, ..World::padded(&["F."], 120) };
    for needed in [4, 30, 118] {
        let (judgement, events) = Setup::lying(Lie::Needs(0, needed)).play(&world, lenient());
        assert_eq!(summary(&judgement), "killed order_dependent_test", "{needed}");
        assert_eq!(tests_with(Some(0), &events), [0, needed].into());
    }
}

#[test]
fn the_search_for_such_a_test_has_more_time_for_one_that_the_change_edits() {
    let files = Vec::from_iter((0..60).map(|it| &*format!("t/{it}").leak()));
    let world = World { files, ..World::padded(&["F."], 60).taking(&[1000]) };
    let first = |is_edited: &dyn Fn(&Test) -> bool| {
        let options = Options { is_edited, ..lenient() };
        baselines(&Setup::lying(Lie::Needs(0, 59)).play(&world, options).0).remove(0)
    };
    assert_eq!([first(&|_| false), first(&|it| it.name == "test_0")], ['R', 'p']);
}

#[test]
fn a_test_that_skips_itself_is_told_from_one_that_passes() {
    assert_eq!(baselines(&Setup::lying(Lie::SkipsItself).judge(&World::drawn(&["pp"]))), "sp");
}

#[test]
fn the_controls_allow_no_more_red_tests_than_a_run_does() {
    let blocks = |red| {
        let options = Options { goal: Goal::Controls, ..lenient() };
        Setup::lying(Lie::RedBelow(red))
            .play(&World::padded(&["p"], 20), options)
            .0
            .blocked
            .is_some()
    };
    assert_eq!([2, 3].map(blocks), [false, true]);
}

#[test]
fn a_survey_goes_on_past_many_red_tests_once_one_has_passed() {
    let options = Options { goal: Goal::Survey, required: &|_| true, ..lenient() };
    let setup = Setup { batching: Batching::Traced, ..Setup::lying(Lie::RedBelow(21)) };
    let (judgement, _) = setup.play(&World::padded(&["p"], 22), options);
    assert_eq!((baselines(&judgement), judgement.blocked), ("R".repeat(21) + "p", None));
}

#[test]
fn the_files_next_to_a_test_that_fails_alone_are_tried_before_the_others() {
    let files = Vec::from_iter((0..200).map(|it| &*format!("t/{it}").leak()));
    let mut world = World { files, ..World::padded(&["."], 200) };
    world.effects[0][100] = crate::world::Effect::Fails;
    let largest_run = |needed| {
        let setup = Setup { batching: Batching::Untraced, ..Setup::lying(Lie::Needs(100, needed)) };
        let (judgement, events) = setup.play(&world, lenient());
        assert_eq!(summary(&judgement), "killed order_dependent_test");
        let runs = events.iter().filter_map(Event::ran).map(|it| &it.endings);
        runs.filter(|it| it.last().unwrap().0 == 100).map(Vec::len).max().unwrap()
    };
    assert_eq!([96, 104, 95, 76, 75].map(largest_run), [9, 9, 49, 49, 200]);
}
