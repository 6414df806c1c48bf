//! Repeats and controls.

use super::*;

#[test]
fn a_kill_is_repeated_among_its_controls() {
    HONEST.check(
        World::drawn(&["pF", "pp", "F."]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          trace 0
          trace 1
          decoy 0 restored
        mutants:
          m0 0 within 29ms restored
          m0 1F within 29ms
          m1 1 within 29ms
          m1 0 within 29ms
          m2 0F within 29ms
        confirm:
          decoy 0 1 restored
          decoy 0 1 ×2
          decoy 0
          m0 1F
          decoy 0 1 ×7
          m2 0F
          decoy 1
          decoy 0 1 ×2
          decoy 1
          decoy 0 1
        mutants:
    "#]],
    );
}

#[test]
fn an_all_killed_run_is_confirmed_in_a_fresh_sandbox() {
    HONEST.check(
        World::drawn(&["F.", ".H"]),
        "mutants confirm cross-examine",
        expect![[r#"
        mutants:
          m0 0F within 29ms restored
          m1 1H within 29ms
          m1 1H
        confirm:
          decoy 0 1 restored
        cross-examine:
          build woven in lane 0, fresh
        confirm:
          decoy 0 1 ×3
          decoy 0
          decoy 0 1 ×3
          m0 0F
          decoy 0 1 ×3
          decoy 1
          decoy 0 1 ×2
          decoy 1
          decoy 0 1
    "#]],
    );
}

#[test]
fn slow_killers_share_the_time_for_controls() {
    HONEST.check(
        World::drawn(&["F..", ".F.", "..F", "p.."]).taking(&[20, 25, 500]),
        "confirm",
        expect![[r#"
            confirm:
              decoy 0 1 restored
              decoy 0
              m0 0F
              decoy 2
              decoy 0 1
              decoy 2
              m1 1F
              decoy 1
              decoy 0 1
              decoy 2
              decoy 0 1
              m2 2F
              decoy 2
              decoy 0
              decoy 0 1 2
        "#]],
    );
}

#[test]
fn an_edit_is_repeated_at_once_and_controlled_on_a_new_text() {
    HONEST.check(
        World::drawn(&["=pF", "=pp"]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          run 0
          run 1
          run 0 restored
        edits:
          build m0 in lane 0
          run 0 within 29ms
          run 1F within 29ms
          run 1F restored
          build m1 in lane 0
          run 1 within 29ms
          run 0 within 29ms
        confirm:
          build with ## in lane 0
          run 1 ×15
    "#]],
    );
}

#[test]
fn edits_that_are_all_killed_are_made_again_in_a_fresh_sandbox() {
    HONEST.check(
        World::drawn(&["=H", "=F"]),
        "edits confirm cross-examine",
        expect![[r#"
        edits:
          build m0 in lane 0
          run 0H within 29ms
          run 0H
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with ## in lane 0
          run 0 ×14
        cross-examine:
          build with ### in lane 0, fresh
        confirm:
          run 0 ×2
        edits:
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with #### in lane 0
          run 0 ×2
    "#]],
    );
}

#[test]
fn a_kill_that_needs_its_batch_has_that_batch_as_a_control() {
    TRACED.check(
        World::drawn(&["ppppC", "p...."]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0 within 29ms restored
          m0 1 within 29ms
          m0 2 within 29ms
          m0 3 4F within 33ms
          m1 0 within 29ms
        confirm:
          decoy 4 restored
          decoy 4 ×6
          m0 4
          m0 3 4F
          decoy 4 ×8
        mutants:
        confirm:
          decoy 3 4 restored
          decoy 4 ×2
        mutants:
    "#]],
    );
}

#[test]
fn a_late_failure_is_waited_for_and_repeated() {
    HONEST.check(
        World::drawn(&["L", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0H within 29ms restored
          m0 0F
          m1 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×5
          m0 0F
          decoy 0 ×8
        mutants:
    "#]],
    );
}

#[test]
fn an_idle_hang_is_repeated_alone() {
    HONEST.check(
        World::drawn(&["I", "H", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0H within 29ms restored
          m0 0H
          m1 0H within 29ms
          m1 0H
          m2 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×5
          m0 0H restored
          decoy 0 ×8
        mutants:
    "#]],
    );
}

#[test]
fn a_test_that_wavers_has_its_other_kills_repeated_alone() {
    HONEST.check(
        World::drawn(&["O", "F", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0F within 29ms restored
          m1 0F within 29ms
          m2 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×2
          m0 0
          decoy 0 ×7
          m1 0F
          decoy 0 ×4
        mutants:
        confirm:
          decoy 0 restored
          m1 0F restored
          decoy 0
        mutants:
    "#]],
    );
    HONEST.check(
        World::drawn(&["=O", "=F"]),
        "edits confirm",
        expect![[r#"
        edits:
          build m0 in lane 0
          run 0F within 29ms
          run 0 restored
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with ## in lane 0
          run 0 ×14
    "#]],
    );
}

#[test]
fn once_tests_collide_every_verdict_is_seen_alone() {
    Setup::lying(Lie::LeavesMarker).check(
        World::drawn(&[".F", ".p"]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          trace 0
          trace 1
          decoy 1 restored
        mutants:
          m0 1F within 29ms restored
          m1 1 within 29ms
        confirm:
          decoy 1 restored ×13
          m0 1F restored
          decoy 1 restored
        mutants:
          m1 1 within 29ms restored
    "#]],
    );
}

#[test]
fn poison_must_fail_twice() {
    let world = World { files: vec!["t/x", "t/code"], ..World::drawn(&[".."]) };
    HONEST.check(
        world.clone(),
        "poison",
        expect![[r#"
        poison:
          build code poisoned in lane 0
          run 1F 0? restored ×2
    "#]],
    );
    Setup::lying(Lie::LoadsNothing).check(
        world,
        "poison",
        expect![[r#"
        poison:
          build code poisoned in lane 0
          run 1 0 restored
    "#]],
    );
}

#[test]
fn the_first_test_answers_for_a_control_with_no_result() {
    Setup::lying(Lie::CrashesAt(7)).check(
        World::drawn(&["F.", ".F", "p."]).taking(&[50]),
        "confirm",
        expect![[r#"
            confirm:
              decoy 0? 1? restored
              m0 0F
              decoy 0
              decoy 0 1
              decoy 1
              m1 1F
              decoy 1
              decoy 0 1
              decoy 0 restored ×11
            confirm:
              decoy 0 restored
              decoy 1 restored
              m0 0F restored
              m1 1F restored
              decoy 0 restored
              decoy 1 restored
        "#]],
    );
}

#[test]
fn a_test_that_wavered_is_controlled_like_a_killer() {
    HONEST.check(
        World::drawn(&["=O.", "=.F"]).taking(&[50]),
        "confirm",
        expect![[r#"
        confirm:
          build with ## in lane 0
          run 0 1
          run 0
          run 0 1
          run 1 ×2
          run 0 1
    "#]],
    );
}

#[test]
fn a_failure_to_load_has_its_controls() {
    HONEST.check(
        World::drawn(&["^p", "=p"]),
        "confirm",
        expect![[r#"
        confirm:
          build with ## in lane 0
          run 0 ×14
    "#]],
    );
}
