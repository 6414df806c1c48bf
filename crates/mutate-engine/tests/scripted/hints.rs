//! What one run leaves for the next.

use expect_test::expect;
use mutate_core::Batching;
use mutate_engine::{Hints, Options};
use serde_json::{Value, json};

use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, tests_with};

/// The hints after each of these runs in turn.
fn after(runs: &[(Lie, &World)]) -> Value {
    let mut hints = Hints::default();
    for (lie, world) in runs {
        let options = Options { stops_at: &|_, _| false, ..Options::default() };
        Setup::lying(*lie).judge_with(world, options, &mut hints);
    }
    json!(hints)
}

#[test]
fn they_hold_each_killer_each_hang_and_the_tests_of_each_function() {
    let world = World { function_size: 2, ..World::drawn(&["Fp.", ".H.", "..p"]) };
    expect![[r#"
        {
          "callers": {
            "code": {
              "f0": [
                "test_0",
                "test_1"
              ],
              "f1": [
                "test_2"
              ]
            }
          },
          "hangs": [
            "ce0cba68344c"
          ],
          "killers": {
            "code": {
              "69ef84becb5f": "test_0",
              "ce0cba68344c": "test_1"
            }
          },
          "orders": {},
          "paces": {
            "code": {
              "cpu": {
                "nanos": 2000000,
                "secs": 0
              },
              "memory": 0,
              "time": {
                "nanos": 2000000,
                "secs": 0
              },
              "written": 0
            }
          },
          "reach": {
            "code": [
              "test_0",
              "test_1"
            ]
          },
          "red": [],
          "runs": 1
        }
    "#]]
    .assert_eq(&format!("{:#}\n", after(&[(Lie::None, &world)])));
}

#[test]
fn a_hang_a_red_test_and_an_order_are_forgotten_once_they_are_over() {
    let (hangs, fails) = (World::padded(&[".H."], 10), World::padded(&[".F."], 10));
    let cases = [
        ("hangs", Lie::None, &hangs, json!([hangs.id(0)]), json!([])),
        ("red", Lie::Red, &fails, json!(["test_0"]), json!([])),
        (
            "orders",
            Lie::NeedsOthersFirst,
            &fails,
            json!({ "test_1": ["test_0", "test_1"] }),
            json!({}),
        ),
    ];
    for (key, lie, world, first, second) in cases {
        assert_eq!(after(&[(lie, world)])[key], first);
        assert_eq!(after(&[(lie, world), (Lie::None, &fails)])[key], second);
    }
}

#[test]
fn those_about_tests_start_afresh_past_4096() {
    let red_after = |stale: usize| {
        let red = Vec::from_iter((0..stale).map(|it| it.to_string()));
        let mut hints =
            serde_json::from_value(json!({ "red": red, "orders": { "gone": [] } })).unwrap();
        Setup::lying(Lie::None).judge_with(&World::drawn(&["F"]), Options::default(), &mut hints);
        json!(hints)["red"].as_array().unwrap().len()
    };
    assert_eq!([red_after(4095), red_after(4096)], [4095, 0]);
}

#[test]
fn the_tests_that_reached_a_function_before_can_be_required() {
    let mut world =
        World { files: vec!["t/code_test"], ..World::padded(&["F."], 100).taking(&[1000]) };
    world.effects[0][99] = crate::world::Effect::Passes;
    let (setup, worlds) = (Setup::honest(1, Batching::Traced), [world]);
    let mut hints = Hints::default();
    setup.watch(&worlds, Options { required: &|_| true, ..Options::default() }, &mut hints);
    let runs_last = |requires_known_reach| {
        let options = Options { requires_known_reach, ..Options::default() };
        tests_with(None, &setup.watch(&worlds, options, &mut hints.clone()).1).contains(&99)
    };
    assert_eq!([false, true].map(runs_last), [false, true]);
}

#[test]
fn a_new_file_is_taken_to_have_the_pace_of_another_in_its_language() {
    let runs_all = |path: &str| {
        let time = json!({ "secs": 60, "nanos": 0 });
        let pace = json!({ "time": time, "cpu": time, "memory": 0, "written": 0 });
        let mut hints = serde_json::from_value(json!({ "paces": { path: pace } })).unwrap();
        let world = World { files: vec!["t/code_test"], ..World::padded(&["F."], 20) };
        let (_, events) = Setup::lying(Lie::None).watch(&[world], Options::default(), &mut hints);
        (
            tests_with(None, &events).len() == 20,
            json!(hints)["paces"]["code"]["time"]["secs"].clone(),
        )
    };
    // The tests that did not run may be the slow ones, so the earlier pace is kept.
    assert_eq!(["other", "other.rb"].map(runs_all), [(false, json!(60)), (true, json!(0))]);
}

#[test]
fn a_file_that_starts_afresh_loses_its_hangs_and_its_callers() {
    let killers: serde_json::Map<_, _> =
        (0..4097).map(|n| (format!("{n:012x}"), json!("gone"))).collect();
    let stored = json!({
        "killers": { "code": killers },
        "hangs": ["000000000001", "ffffffffffff"],
        "callers": { "code": { "f9": ["gone"] } },
    });
    let mut hints = serde_json::from_value(stored).unwrap();
    Setup::lying(Lie::None).judge_with(&World::drawn(&["F"]), Options::default(), &mut hints);
    assert_eq!(json!(hints)["hangs"], json!(["ffffffffffff"]));
    assert_eq!(json!(hints)["callers"], json!({ "code": { "f0": ["test_0"] } }));
}

#[test]
fn a_survey_leaves_the_test_that_noticed_a_mutant_and_forgets_nothing() {
    let world = World::drawn(&["pF", "Hp"]);
    let mut hints = Hints::default();
    Setup::lying(Lie::None).judge_with(
        &World::drawn(&["pp", "Hp"]),
        Options::default(),
        &mut hints,
    );
    let before = json!(hints);
    let pick = |reach: &mutate_engine::Judgement| reach.ids.iter().cloned().collect();
    let goal = mutate_engine::Goal::Survey;
    let options = Options { goal, required: &|_| true, pick: &pick, ..Options::default() };
    Setup::lying(Lie::None).judge_with(&world, options, &mut hints);
    assert_eq!(json!(hints)["killers"]["code"][&world.id(0).0], "test_1");
    assert_eq!(
        (&json!(hints)["hangs"], &before["hangs"]),
        (&json!([world.id(1)]), &json!([world.id(1)]))
    );
}
