//! Progress, lanes and the end of a budget.

use super::*;

#[test]
fn progress_counts_each_mutant_once() {
    let world = World::drawn(&["!pp", "pF", "Fp", "=pp", "#pp"]).in_suites("aB");
    let liar = Liar::new(&world, Lie::None, Batching::Untraced, 0);
    let recorder = Recorder::new(&liar, 5);
    mutate_engine::judge(
        &recorder,
        world.subjects(),
        &Options::default(),
        &mut Hints::default(),
        &recorder,
    );
    let counts = [[0, 0, 1], [0, 1, 1], [1, 1, 1], [2, 0, 1], [2, 1, 1], [2, 1, 2]];
    assert_eq!(*recorder.counts.lock().unwrap(), counts);
}

#[test]
fn a_lane_is_opened_for_every_two_edits() {
    let lanes = |edits: usize| {
        let steps = Setup { jobs: 3, ..HONEST }.steps(
            &World::drawn(&vec!["=F"; edits]),
            "cross-examine",
            Options::default(),
            &mut Hints::default(),
        );
        steps.matches("fresh").count()
    };
    assert_eq!([2, 3, 4, 5, 9].map(lanes), [1, 2, 2, 3, 3]);
}

/// On a slow machine the whole budget is gone, and the same holds.
#[test]
fn the_last_quarter_of_a_budget_takes_up_no_more_work() {
    for rows in [["p.", "F."], ["=p.", "=F."], ["!..", "F."]] {
        let world = World::drawn(&rows).in_suites("aB");
        let liar = Liar::new(&world, Lie::None, Batching::Untraced, 0);
        let mut recorder = Recorder::new(&liar, 2);
        let now = Instant::now();
        recorder.busy_until = now + Duration::from_millis(170);
        let options =
            Options { deadline: Some(now + Duration::from_millis(200)), ..Options::default() };
        let hints = &mut Hints::default();
        let judgement =
            mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder);
        assert_eq!(judgement.blocked, Some(Blocked::BudgetSpent));
        assert!(
            judgement.verdicts.iter().all(|v| ["pending", "unviable"].contains(&v.status.name()))
        );
        let steps = recorder.transcript("all");
        assert!(!steps.contains("m1") && steps.matches("baseline").count() == 1, "{steps}");
    }
}

#[test]
fn a_kill_that_the_budget_leaves_unconfirmed_is_pending() {
    let world = World::drawn(&["F"]);
    let liar = Liar::new(&world, Lie::None, Batching::Untraced, 0);
    let mut recorder = Recorder::new(&liar, 1);
    recorder.busy_until = Instant::now() + Duration::from_millis(100);
    let options = Options { deadline: Some(recorder.busy_until), ..Options::default() };
    let hints = &mut Hints::default();
    let judgement = mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder);
    assert_eq!(judgement.verdicts[0].status.name(), "pending");
}
