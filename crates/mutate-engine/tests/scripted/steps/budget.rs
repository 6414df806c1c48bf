//! Progress, lanes and the end of a budget.

use mutate_engine::Judgement;

use super::*;

/// An honest run whose first mutant takes until `busy`. Both times are in milliseconds from now.
fn judge(world: &World, busy: u64, budget: Option<u64>) -> (Judgement, Recorder) {
    let (mut recorder, now) = (HONEST.recorder(world), Instant::now());
    let after = |millis| now + Duration::from_millis(millis);
    let options = Options { deadline: budget.map(after), ..Options::default() };
    recorder.busy_until = after(busy);
    let hints = &mut Hints::default();
    (mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder), recorder)
}

#[test]
fn progress_counts_each_mutant_once() {
    let world = World::drawn(&["!pp", "pF", "Fp", "=pp", "#pp"]).in_suites("aB");
    let (_, recorder) = judge(&world, 0, None);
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
        let (judgement, recorder) = judge(&world, 170, Some(200));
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
    let (judgement, _) = judge(&World::drawn(&["F"]), 100, Some(100));
    assert_eq!(judgement.verdicts[0].status.name(), "pending");
}
