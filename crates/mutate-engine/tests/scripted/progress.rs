//! What the person who waits is told, and where the statistics say that the time went.

use std::cell::RefCell;

use expect_test::{Expect, expect};
use mutate_core::Batching;
use mutate_engine::{Hints, Options, Progress, Snapshot};

use crate::Setup;
use crate::lies::Lie;
use crate::world::World;

#[derive(Default)]
struct Lines {
    stage: RefCell<&'static str>,
    told: RefCell<Vec<String>>,
}

impl Progress for Lines {
    fn stage(&self, name: &'static str) {
        self.stage.replace(name);
    }

    fn stands(&self, snapshot: &Snapshot<'_>) {
        let Snapshot { detected, missed, left_out, survivors, activity } = snapshot;
        let (stage, doing) = (self.stage.borrow(), activity.as_deref().unwrap_or("nothing"));
        let likely = survivors.len();
        self.told
            .borrow_mut()
            .push(format!("{detected}/{missed}/{left_out}, {likely} likely, {stage}: {doing}\n"));
    }
}

#[track_caller]
fn check(setup: Setup, world: World, expected: Expect) {
    let lines = Lines::default();
    let (judged, _) = setup.report_to(&lines, &[world], Options::default(), &mut Hints::default());
    let mut told = lines.told.take();
    told.dedup();
    told.extend(
        judged[0].stages.iter().map(|(stage, time)| format!("{stage}: {} ms\n", time.as_millis())),
    );
    expected.assert_eq(&told.concat());
}

#[test]
fn each_slow_job_is_named_with_the_counts_so_far() {
    let world = World {
        second_file_from: 4,
        ..World::drawn(&["F.", "pp", "=.F", "!pp", ".."]).taking(&[200])
    };
    check(
        Setup::honest(1, Batching::Untraced),
        world,
        expect![[r#"
        0/0/0, 0 likely, build: building or loading the tests
        0/0/1, 0 likely, baseline: preparing the tests of `a`
        0/0/1, 0 likely, baseline: learning which tests reach the change, 1 of 2 run
        0/1/1, 1 likely, mutants: running 1 test with the mutant at code:1
        1/1/1, 1 likely, mutants: running 1 test with the mutant at code:1
        1/2/1, 2 likely, edits: building the mutant at code:1
        1/2/1, 2 likely, edits: running 1 test with the mutant at code:1
        2/2/1, 2 likely, edits: running 1 test with the mutant at code:1
        2/2/1, 2 likely, build: building or loading the tests
        2/2/1, 2 likely, confirm: confirming that `test_0` passes without a mutant
        2/2/1, 2 likely, mutants: running 1 test with the mutant at code:1
        2/2/1, 2 likely, confirm: confirming that `test_0` passes without a mutant
        2/2/1, 2 likely, mutants: checking the sandbox
        2/2/1, 2 likely, confirm: building or loading the tests
        2/2/1, 2 likely, confirm: confirming that `test_1` passes without a mutant
        2/2/1, 2 likely, poison: checking that the tests load more
        2/2/1, 2 likely, poison: nothing
        baseline: 400 ms
        build: 34 ms
        confirm: 2041 ms
        edits: 635 ms
        mutants: 804 ms
        poison: 436 ms
    "#]],
    );
}

#[test]
fn so_are_a_diagnosis_and_the_fresh_sandbox() {
    let world = World::drawn(&[".F"]).taking(&[200]);
    check(
        Setup::lying(Lie::NeedsOthersFirst),
        world,
        expect![[r#"
        0/0/0, 0 likely, build: building or loading the tests
        0/0/0, 0 likely, baseline: preparing the tests of `a`
        0/0/0, 0 likely, baseline: learning which tests reach the change, 1 of 2 run
        0/0/0, 0 likely, baseline: finding out why `test_1` fails without a mutant
        0/0/0, 0 likely, mutants: running 2 tests with the mutant at code:1
        1/0/0, 0 likely, confirm: confirming that `test_1` passes without a mutant
        1/0/0, 0 likely, mutants: building or loading the tests
        1/0/0, 0 likely, cross-examine: building or loading the tests
        1/0/0, 0 likely, cross-examine: running 2 tests with the mutant at code:1
        1/0/0, 0 likely, cross-examine: confirming that `test_1` passes without a mutant
        1/0/0, 0 likely, cross-examine: checking the sandbox
        1/0/0, 0 likely, cross-examine: nothing
        baseline: 3414 ms
        build: 32 ms
        confirm: 401 ms
        cross-examine: 2038 ms
        mutants: 400 ms
    "#]],
    );
}

#[test]
fn of_several_jobs_the_oldest_is_named() {
    let world = World::drawn(&["F.", ".p"]).taking(&[900, 200]);
    check(
        Setup::honest(2, Batching::Never),
        world,
        expect![[r#"
        0/0/0, 0 likely, build: building or loading the tests
        0/0/0, 0 likely, baseline: preparing the tests of `a`
        0/0/0, 0 likely, build: learning which tests reach the change, 0 of 2 run
        0/0/0, 0 likely, mutants: learning which tests reach the change, 1 of 2 run
        0/1/0, 1 likely, mutants: running 1 test with the mutant at code:1
        1/1/0, 1 likely, confirm: confirming that `test_1` passes without a mutant
        1/1/0, 1 likely, confirm: confirming that `test_0` passes without a mutant
        1/1/0, 1 likely, mutants: confirming that `test_0` passes without a mutant
        1/1/0, 1 likely, confirm: running 1 test with the mutant at code:1
        1/1/0, 1 likely, confirm: confirming that `test_0` passes without a mutant
        1/1/0, 1 likely, mutants: checking the sandbox
        1/1/0, 1 likely, mutants: nothing
        baseline: 799 ms
        build: 33 ms
        confirm: 3355 ms
        mutants: 1451 ms
    "#]],
    );
}

#[test]
fn brief_jobs_are_reported_only_now_and_then() {
    let (lines, world) = (Lines::default(), World::drawn(&["p"; 200]));
    let setup = Setup::lying(Lie::None);
    setup.report_to(&lines, &[world], Options::default(), &mut Hints::default());
    let count = lines.told.take().len();
    assert!((8..16).contains(&count), "{count}");
}
