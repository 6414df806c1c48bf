//! What each status promises, held against all that the runner was asked: in random projects, at
//! every width and in seeded orders.

use std::time::{Duration, Instant};

use mutate_core::{Batching, Blocked, Ending, Engine, Status, Verdict};
use mutate_engine::{Hints, Judgement, Options};

use crate::clock::{Event, Ran, What};
use crate::lies::Lie;
use crate::world::{Effect, World};
use crate::{Setup, WIDTHS};

struct Played {
    setup: Setup,
    world: World,
    judgement: Judgement,
    events: Vec<Event>,
}

/// A promise that holds only in some runs is put to the test by at least this many.
const LEAST_RUNS: usize = 10;

fn for_those(lie: Lie, applies: impl Fn(&Played) -> bool, check: impl Fn(&Played)) {
    let mut checked = 0;
    for seed in 0..200 {
        let played = Played::new(lie, seed, None);
        assert_eq!(played.judgement.blocked, None, "{:?}", played.setup);
        if applies(&played) {
            check(&played);
            checked += 1;
        }
    }
    assert!(checked >= LEAST_RUNS, "only {checked} runs were of the kind");
}

impl Played {
    fn new(lie: Lie, seed: u64, budget: Option<Duration>) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut world = World::random(&mut rng);
        let idles = |it: &&mut Effect| **it == Effect::Hangs && seed.is_multiple_of(3);
        world.effects.iter_mut().flatten().filter(idles).for_each(|it| *it = Effect::Idles);
        let setup = Setup {
            engine: if seed.is_multiple_of(7) { Engine::Plain } else { Engine::Fast },
            batching: [Batching::Never, Batching::Untraced, Batching::Traced][rng.usize(..3)],
            jobs: WIDTHS[rng.usize(..WIDTHS.len())],
            seed,
            lie,
        };
        // Every other run has the hints of its own project, or of another with the same names.
        let mut hints = Hints::default();
        if seed % 2 == 1 {
            let mut earlier = if seed % 4 == 1 { world.clone() } else { World::random(&mut rng) };
            let fails = |it: &&mut Effect| **it == Effect::Fails && seed % 8 == 3;
            earlier.effects.iter_mut().flatten().filter(fails).for_each(|it| *it = Effect::Hangs);
            setup.judge_with(&earlier, Options::default(), &mut hints);
        }
        let options =
            Options { deadline: budget.map(|it| Instant::now() + it), ..Options::default() };
        let (mut judgements, events) =
            setup.watch(std::slice::from_ref(&world), options, &mut hints);
        Self { setup, world, judgement: judgements.remove(0), events }
    }

    /// The runs in which `test` ran with `mutant`, or with none, and how it ended.
    fn runs(
        &self,
        mutant: Option<usize>,
        test: usize,
    ) -> impl Iterator<Item = (&Event, &Ran, Ending)> {
        self.events.iter().filter_map(move |event| {
            let ran = event.ran().filter(|ran| ran.mutant == mutant && !ran.is_probed)?;
            Some((event, ran, ran.endings.iter().find(|it| it.0 == test)?.1))
        })
    }

    /// Each with its number and its killer's.
    fn kills(&self) -> impl Iterator<Item = (usize, usize, &Verdict)> {
        self.judgement.verdicts.iter().enumerate().filter_map(|(mutant, verdict)| {
            Some((
                mutant,
                verdict.killed_by.as_ref()?.strip_prefix("test_")?.parse().ok()?,
                verdict,
            ))
        })
    }

    fn last_failure(&self, mutant: usize, test: usize) -> (&Event, &Ran, Ending) {
        self.runs(Some(mutant), test).filter(|it| it.2 != Ending::Passed).last().unwrap()
    }

    fn is_alone(&self, event: &Event) -> bool {
        self.events.iter().filter(|other| other.ran().is_some() && other.overlaps(event)).count()
            == 1
    }

    /// No test ran in its sandbox until all had ended in the others.
    fn is_fresh(&self, event: &Event) -> bool {
        let runs = self.events.iter().filter(|it| it.ran().is_some());
        let (own, others): (Vec<_>, Vec<_>) =
            runs.partition(|it| it.worker.epoch == event.worker.epoch);
        let first = own.iter().map(|it| it.span.start).min();
        event.worker.epoch != 0 && others.iter().all(|it| Some(it.span.end) <= first)
    }

    /// Each missed mutant, with each test that reaches it.
    fn misses(&self) -> impl Iterator<Item = (usize, usize)> {
        let missed =
            self.judgement.verdicts.iter().enumerate().filter(|it| it.1.status.is_missed());
        missed.flat_map(|(mutant, _)| {
            let effects = self.world.effects[mutant].iter().enumerate();
            effects.filter(|it| it.1.reaches()).map(move |(test, _)| (mutant, test))
        })
    }
}

#[test]
fn honest_runs_keep_every_promise() {
    for_those(
        Lie::None,
        |_| true,
        |played| {
            a_kill_has_two_failures_and_its_test_passes_among_and_after_them_on_that_worker(played);
            a_control_takes_its_mutants_path_and_each_harmless_edit_has_new_text(played);
            a_survivor_has_passed_every_test_that_reaches_it(played);
            a_busy_hang_is_confirmed_without_switches_and_an_idle_one_alone(played);
            no_more_jobs_run_than_asked_and_no_worker_does_two(played);
            poison_meets_its_tests_with_no_other_worker_live(played);
        },
    );
}

#[test]
fn a_run_that_is_cut_short_at_any_point_gives_only_verdicts_that_keep_their_promises() {
    let lies = [Lie::None, Lie::LeavesMarker, Lie::HoldsPort, Lie::Pollutes, Lie::None];
    let mut with_some_verdicts = 0;
    for seed in 0..300 {
        let budget = Duration::from_secs_f64(0.1 * 1.017_f64.powi(seed as i32));
        let lie =
            if seed % 11 == 0 { Lie::GoesRed(seed as usize / 4) } else { lies[seed as usize % 5] };
        let played = Played::new(lie, seed, Some(budget));
        let Played { setup, judgement, world, events } = &played;
        let statuses = Vec::from_iter(judgement.verdicts.iter().map(|it| it.status));
        for (status, is_detected) in statuses.iter().zip(world.detected()) {
            assert!(
                if is_detected { !status.is_missed() } else { !status.is_detected() },
                "{setup:?}"
            );
        }
        let is_short = statuses.contains(&Status::Pending);
        assert!(!is_short || judgement.blocked.is_some(), "{setup:?}");
        if lie == Lie::None {
            assert_eq!(judgement.blocked, is_short.then_some(Blocked::BudgetSpent), "{setup:?}");
            a_kill_has_two_failures_and_its_test_passes_among_and_after_them_on_that_worker(
                &played,
            );
            a_survivor_has_passed_every_test_that_reaches_it(&played);
        }
        assert!(events.iter().all(|it| it.ran().is_none() || it.span.start <= budget), "{setup:?}");
        with_some_verdicts += usize::from(is_short && played.kills().next().is_some());
    }
    assert!(with_some_verdicts >= LEAST_RUNS, "{with_some_verdicts}");
}

fn poison_meets_its_tests_with_no_other_worker_live(played: &Played) {
    let mut poisoned = played.events.iter().filter(|it| it.text == "!");
    assert!(poisoned.all(|it| it.beside == 0), "{:?}", played.setup);
}

fn a_kill_has_two_failures_and_its_test_passes_among_and_after_them_on_that_worker(
    played: &Played,
) {
    for (mutant, test, verdict) in played.kills() {
        let failures: Vec<_> =
            played.runs(Some(mutant), test).filter(|it| it.2 != Ending::Passed).collect();
        let (first, last) = (failures[0].0, failures[failures.len() - 1].0);
        let passes = || played.runs(None, test).filter(|it| it.2 == Ending::Passed).map(|it| it.0);
        assert!(failures.len() >= 2 && passes().count() >= 6, "{:?}", played.setup);
        assert!(passes().any(|it| it.span.start >= last.span.end), "{:?}", played.setup);
        if verdict.status == Status::Killed {
            let closes =
                |it: &Event| it.span.start >= last.span.end && it.worker.index == last.worker.index;
            let is_among =
                |it: &Event| it.span.start >= first.span.end && it.span.end <= last.span.start;
            assert!(passes().any(closes), "{:?}", played.setup);
            assert!(passes().any(is_among) || played.is_alone(last), "{:?}", played.setup);
        }
    }
}

fn a_control_takes_its_mutants_path_and_each_harmless_edit_has_new_text(played: &Played) {
    for (mutant, test, _) in played.kills().filter(|it| it.2.status == Status::Killed) {
        let (last, failure, _) = played.last_failure(mutant, test);
        let same_path = |(event, ran, _): (&Event, &Ran, _)| {
            event.span.start >= last.span.end
                && ran.is_switched == failure.is_switched
                && (ran.is_switched || event.text.starts_with("##"))
        };
        assert!(played.runs(None, test).any(same_path), "{:?}", played.setup);
    }
    let built = played.events.iter().filter(|it| matches!(it.what, What::Build));
    let mut texts: Vec<_> = built.map(|it| &it.text).filter(|it| it.starts_with("##")).collect();
    texts.sort();
    assert!(texts.windows(2).all(|pair| pair[0] != pair[1]), "{:?}", played.setup);
}

fn a_survivor_has_passed_every_test_that_reaches_it(played: &Played) {
    for (mutant, test) in played.misses() {
        assert!(
            played.runs(Some(mutant), test).any(|it| it.2 == Ending::Passed),
            "{:?}",
            played.setup
        );
    }
}

fn a_busy_hang_is_confirmed_without_switches_and_an_idle_one_alone(played: &Played) {
    for (mutant, test, _) in played.kills().filter(|it| it.2.status == Status::Timeout) {
        let (last, ran, _) = played.last_failure(mutant, test);
        let is_idle = played.world.effects[mutant][test] == Effect::Idles;
        let hangs =
            || played.runs(Some(mutant), test).filter(|it| it.2 != Ending::Passed).map(|it| it.0);
        assert!(
            hangs().any(|it| (it.span.end - it.span.start).as_secs() >= 3),
            "{:?}",
            played.setup
        );
        let is_sure = if is_idle { played.is_alone(last) } else { !ran.is_switched };
        assert!(is_sure, "{:?}", played.setup);
    }
}

#[test]
fn an_all_killed_run_has_its_killers_pass_in_a_fresh_sandbox() {
    let kills_all = |it: &Played| it.judgement.verdicts.iter().all(|it| it.status.is_detected());
    for_those(Lie::None, kills_all, |played| {
        for (_, test, _) in played.kills() {
            assert!(played.runs(None, test).any(|it| played.is_fresh(it.0)), "{:?}", played.setup);
        }
        let mut failed = played.kills().filter(|it| it.2.status == Status::Killed).peekable();
        let is_fresh = |(mutant, test, _)| played.is_fresh(played.last_failure(mutant, test).0);
        assert!(failed.peek().is_none() || failed.any(is_fresh), "{:?}", played.setup);
    });
}

#[test]
fn once_tests_write_into_the_tree_every_verdict_is_seen_on_a_restored_one() {
    let tries_after_a_write = |played: &Played| {
        let woven = || played.events.iter().filter(|it| it.text == "woven");
        let tries_a_mutant = |marking: &Event| {
            let mut later = woven().filter(|it| it.span.start >= marking.span.start);
            later.any(|it| {
                it.worker == marking.worker && it.ran().is_some_and(|it| it.mutant.is_some())
            })
        };
        woven().filter(|it| it.ran().is_some_and(|it| it.endings[0].0 == 0)).any(tries_a_mutant)
    };
    for_those(Lie::LeavesMarker, tries_after_a_write, |played| {
        for (mutant, test, _) in played.kills() {
            assert!(played.last_failure(mutant, test).1.is_restored, "{:?}", played.setup);
        }
        for (mutant, test) in played.misses() {
            assert!(
                played.runs(Some(mutant), test).any(|it| it.1.is_restored),
                "{:?}",
                played.setup
            );
        }
    });
}

fn no_more_jobs_run_than_asked_and_no_worker_does_two(played: &Played) {
    for event in played.events.iter().filter(|it| !it.span.is_empty()) {
        let beside = || played.events.iter().filter(|it| it.span.contains(&event.span.start));
        assert!(beside().count() <= played.setup.jobs, "{:?}", played.setup);
        assert_eq!(beside().filter(|it| it.worker.index == event.worker.index).count(), 1);
    }
}
