//! Processors, workers and the budget.

use std::time::{Duration, Instant};

use mutate_core::{Batching, Blocked, Status};
use mutate_engine::{Hints, Options};

use crate::Setup;
use crate::clock::{Event, What};
use crate::lies::Lie;
use crate::world::{Effect, Kind, World};

fn watch(setup: Setup, world: World, options: Options<'_>) -> Vec<Event> {
    setup.watch(&[world], options, &mut Hints::default()).1
}

pub(crate) fn length(events: &[Event]) -> Duration {
    events.iter().map(|event| event.span.end).max().unwrap()
}

/// 300 mutants in 30 functions, each reached by a twentieth of 400 tests. One in twelve survives.
fn large() -> World {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut row = |mutant: usize| {
        let effect = |test: usize| match test % 20 == mutant / 10 % 20 {
            true if !mutant.is_multiple_of(12) && rng.u8(..3) == 0 => Effect::Fails,
            true => Effect::Passes,
            false => Effect::Unreached,
        };
        (0..400).map(effect).collect()
    };
    let effects = (0..300).map(&mut row).collect();
    let world = World::drawn(&[&".".repeat(400)]);
    World {
        effects,
        kinds: vec![Kind::Switched; 300],
        second_file_from: 300,
        function_size: 10,
        ..world
    }
}

/// As [`large`], at the pace of a real project.
pub(crate) fn recorded(name: &str) -> World {
    let line = include_str!("durations.txt").lines().find_map(|it| it.strip_prefix(name)).unwrap();
    let millis = Vec::from_iter(line.split_whitespace().map(|it| it.parse().unwrap()));
    let [first, boot_time, process_time] = [0, 1, 2].map(|at| Duration::from_millis(millis[at]));
    let mut world = large().taking(&millis[3..]);
    fastrand::Rng::with_seed(1).shuffle(&mut world.times);
    World { build_time: first - boot_time, boot_time, process_time, ..world }
}

/// The first build is one job, however many processors the compiler uses.
#[test]
fn sixteen_workers_are_kept_busy_after_the_first_build() {
    for (name, batching) in [("humantime", Batching::Untraced), ("redmine", Batching::Traced)] {
        let world = recorded(name);
        let first = world.build_time + world.boot_time;
        let mut shares = [0, 1, 2].map(|seed| {
            let events = watch(
                Setup { seed, ..Setup::honest(16, batching) },
                world.clone(),
                Options::default(),
            );
            let busy: Duration = events.iter().map(|event| event.span.end - event.span.start).sum();
            let share = (busy - first).div_duration_f64((length(&events) - first) * 16);
            (share, busy.div_duration_f64(length(&events) * 16))
        });
        shares.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (share, whole) = shares[1];
        println!("{name}: {share:.2} busy after the first build, {whole:.2} with it");
        assert!(share >= 0.8, "{name}: {share}");
    }
}

#[test]
fn one_mutant_boots_no_more_on_sixteen_workers_than_on_one() {
    for row in ["pFpp", "pppp", "=pFpp"] {
        let boots = [1, 16].map(|jobs| {
            let world = World { boot_time: Duration::from_secs(2), ..World::drawn(&[row]) };
            let events = watch(
                Setup::honest(jobs, Batching::Traced),
                world.taking(&[900]),
                Options::default(),
            );
            events.iter().filter(|event| matches!(event.what, What::Boot)).count()
        });
        assert_eq!(boots[0], boots[1], "{row}");
    }
}

#[test]
fn a_worker_boots_only_for_work_that_is_worth_it() {
    let workers = |millis| {
        let world = World { boot_time: Duration::from_secs(2), ..World::drawn(&["pp"; 8]) };
        let events =
            watch(Setup::honest(4, Batching::Traced), world.taking(&[millis]), Options::default());
        events.iter().map(|event| event.worker.index + 1).max().unwrap()
    };
    assert_eq!([workers(2), workers(3000)], [1, 4]);
}

#[test]
fn the_fresh_sandbox_boots_beside_a_search_that_is_likely_to_kill_everything() {
    let world =
        World { boot_time: Duration::from_secs(5), ..World::drawn(&["F"; 12]).taking(&[300]) };
    let repeat = repeat(Setup::honest(2, Batching::Traced), &world, &Options::default());
    let fresh =
        repeat.iter().find(|it| it.worker.epoch != 0 && matches!(it.what, What::Boot)).unwrap();
    let of_the_search = |it: &&Event| it.worker.epoch == 0 && it.ran().is_some();
    assert!(repeat.iter().filter(of_the_search).any(|it| it.overlaps(fresh)));
    let confirming = repeat.iter().find(|it| it.worker.epoch != 0 && it.ran().is_some()).unwrap();
    assert_eq!(confirming.worker, fresh.worker);
    assert!(confirming.span.start < fresh.span.end + Duration::from_millis(10));
}

#[test]
fn a_busy_hang_is_waited_out_once_though_another_test_turns_out_to_collide() {
    let world = World::drawn(&[".H", "p."]).in_suites("Ba");
    let events = watch(
        Setup { lie: Lie::Collides, ..Setup::honest(2, Batching::Untraced) },
        world,
        Options::default(),
    );
    assert_eq!(events.iter().filter(|it| (it.span.end - it.span.start).as_secs() >= 3).count(), 1);
}

/// The events of a run that follows one with the same hints.
fn repeat(setup: Setup, world: &World, options: &Options<'_>) -> Vec<Event> {
    let mut hints = Hints::default();
    let mut run = || setup.watch(std::slice::from_ref(world), options.clone(), &mut hints).1;
    run();
    run()
}

#[test]
fn a_known_hang_goes_first_and_meets_one_short_limit_before_its_whole_one() {
    let (setup, world) = (Setup::honest(1, Batching::Untraced), World::drawn(&["F", "p", "H"]));
    let tries = |events: &[Event]| {
        let runs =
            events.iter().filter_map(|it| Some((it.ran()?.mutant?, it.span.end - it.span.start)));
        Vec::from_iter(runs)
    };
    let waits = |tries: &[(usize, Duration)]| {
        Vec::from_iter(tries.iter().filter(|it| it.1.as_millis() > 300).map(|it| it.1.as_secs()))
    };
    let first = tries(&watch(setup, world.clone(), Options::default()));
    let second = tries(&repeat(setup, &world, &Options::default()));
    assert_eq!((first[0].0, waits(&first)), (0, vec![0, 3]));
    assert_eq!((second[0].0, waits(&second)), (2, vec![3]));
}

#[test]
fn tests_that_are_known_to_sleep_start_side_by_side() {
    let world = World { sleeps: true, ..World::drawn(&["pppppppp"]).taking(&[500]) };
    let options = Options { workers: 8, ..Options::default() };
    let events = repeat(Setup::honest(2, Batching::Untraced), &world, &options);
    let runs = || events.iter().filter(|it| it.ran().is_some());
    let first = runs().next().unwrap();
    assert_eq!(runs().filter(|it| it.span.start < first.span.end).count(), 8);
}

#[test]
fn a_test_that_is_seen_to_sleep_gives_its_processor_back_the_first_time() {
    let side_by_side = |slept: Option<Duration>| {
        let world = World { sleeps: true, ..World::drawn(&["pppppppp"]).taking(&[5000]) };
        let options = Options { workers: 8, asleep_for: &|_| slept, ..Options::default() };
        let events = watch(Setup::honest(2, Batching::Untraced), world, options);
        let runs = || events.iter().filter(|it| it.ran().is_some());
        runs().filter(|it| it.span.start < runs().next().unwrap().span.end).count()
    };
    assert_eq!([None, Some(Duration::ZERO)].map(side_by_side), [2, 8]);
}

#[test]
fn a_slow_killer_is_not_controlled_on_every_worker() {
    let row = |mutant: usize| {
        String::from_iter((0..8).map(|test| if test == mutant / 8 { 'F' } else { '.' }))
    };
    let rows = Vec::from_iter((0..64).map(row).chain(["p.......".to_owned()]));
    let world = World::drawn(&Vec::from_iter(rows.iter().map(String::as_str))).taking(&[1000]);
    let events = watch(Setup::honest(8, Batching::Untraced), world, Options::default());
    let unmutated = events.iter().filter_map(Event::ran).filter(|it| it.mutant.is_none());
    let passes: usize = unmutated.map(|it| it.endings.len()).sum();
    assert!(passes <= 8 * 9, "{passes}");
}

#[test]
fn tests_that_sleep_give_their_processor_back() {
    let time = |sleeps| {
        let world = World { sleeps, ..World::drawn(&["pppp"; 16]).taking(&[500]) };
        length(&watch(
            Setup::honest(2, Batching::Untraced),
            world,
            Options { workers: 8, ..Options::default() },
        ))
    };
    assert!(time(true) * 2 < time(false));
}

#[test]
fn projects_share_the_queue_and_no_live_workers_share_a_number() {
    let worlds = [(); 3].map(|()| World::drawn(&["pF", "pp", "=Fp"]).taking(&[50]));
    let (judgements, events) = Setup::honest(8, Batching::Traced).watch(
        &worlds,
        Options::default(),
        &mut Hints::default(),
    );
    for judgement in judgements {
        let statuses = Vec::from_iter(judgement.verdicts.iter().map(|verdict| verdict.status));
        assert_eq!(statuses, [Status::Killed, Status::Survived, Status::Killed]);
    }
    let pairs = || events.iter().flat_map(|a| events.iter().map(move |b| (a, b)));
    assert!(pairs().any(|(a, b)| a.project != b.project && a.overlaps(b)));
    assert!(pairs().all(|(a, b)| a.project == b.project || a.worker.number != b.worker.number));
}

#[test]
fn the_last_quarter_of_a_budget_confirms_and_takes_up_no_more_mutants() {
    let world = World::drawn(&[&["p"][..], &["F"; 60]].concat()).taking(&[1000]);
    let budget = |seconds| Options {
        deadline: Some(Instant::now() + Duration::from_secs(seconds)),
        ..Options::default()
    };
    let judge = |world: &World, seconds| {
        Setup::honest(1, Batching::Untraced).judge_with(
            world,
            budget(seconds),
            &mut Hints::default(),
        )
    };
    let judgement = judge(&world, 40);
    assert_eq!(judgement.blocked, Some(Blocked::BudgetSpent));
    let pending = judgement.verdicts.iter().filter(|verdict| verdict.status == Status::Pending);
    assert!(pending.count() > 30 && judgement.verdicts[0].status == Status::Survived);

    let judgement = judge(&World::drawn(&[&["F"][..], &["p"; 60]].concat()).taking(&[1000]), 40);
    assert_eq!(judgement.verdicts[0].status, Status::Killed);
    assert_eq!(judgement.verdicts[60].status, Status::Pending);
}

#[test]
fn idle_hangs_wait_out_their_limit_side_by_side() {
    let world = World::drawn(&["I"; 8]);
    let options = Options { workers: 8, ..Options::default() };
    let time = length(&watch(Setup::honest(2, Batching::Untraced), world, options));
    assert!(time < Duration::from_secs(8), "{time:?}");
}

#[test]
fn brief_jobs_go_on_while_a_long_hang_keeps_another_from_running_alone() {
    let world = World {
        sleeps: true,
        ..World::drawn(&["I..", ".I.", "..F", "..p"]).taking(&[3000, 50, 50])
    };
    let events = watch(
        Setup::honest(2, Batching::Untraced),
        world,
        Options { workers: 8, ..Options::default() },
    );
    let of = |mutant| {
        events.iter().filter(move |it| it.ran().is_some_and(|it| it.mutant == Some(mutant)))
    };
    let hang = of(0).next().unwrap();
    assert_eq!(of(0).count(), 2, "its limit, and once alone");
    assert!(of(2).count() > 1 && of(2).take(2).all(|it| it.span.end < hang.span.end));
}

#[test]
fn a_survivors_tests_are_shared_among_idle_workers() {
    let time = |jobs| {
        let world = World::drawn(&[&"p".repeat(160)]).taking(&[100]);
        length(&watch(Setup::honest(jobs, Batching::Untraced), world, Options::default()))
    };
    assert!(time(8) * 5 < time(1));
}

#[test]
fn a_file_that_a_slow_suite_never_reaches_does_not_cost_the_suite_again() {
    let poisoned_tests = |sign: &str, millis| {
        let world = World::drawn(&[&format!("{sign}{}", ".".repeat(1000))]).taking(&[millis]);
        let setup = Setup { batching: Batching::Traced, ..Setup::lying(Lie::LoadsNothing) };
        let (judgements, events) = setup.watch(&[world], Options::default(), &mut Hints::default());
        assert_eq!(judgements[0].verdicts[0].status, mutate_core::Status::Uncovered);
        let count = |event: &Event| match &event.what {
            What::Run(ran) if event.text == "!" => ran.endings.len(),
            _ => 0,
        };
        events.iter().map(count).sum::<usize>()
    };
    let counts = [poisoned_tests("", 100), poisoned_tests("=", 100), poisoned_tests("", 20)];
    assert_eq!(counts, [25, 1000, 1000]);
}

#[test]
fn no_more_tests_of_a_group_run_at_once_than_it_allows() {
    use mutate_core::Concurrency::{Alone, Free, Group};
    let most_at_once = |concurrency| {
        let world = World { concurrency, ..World::drawn(&["ppF"; 8]).taking(&[100]) };
        let mut runs = watch(Setup::honest(4, Batching::Never), world, Options::default());
        runs.retain(|it| matches!(it.what, What::Run(_)));
        let beside =
            |run: &Event| runs.iter().filter(|it| it.span.contains(&run.span.start)).count();
        runs.iter().map(beside).max().unwrap()
    };
    assert_eq!([Free, Group("db".to_owned(), 2), Alone].map(most_at_once), [4, 2, 1]);
}

#[test]
fn tests_of_a_group_that_run_at_once_have_the_lowest_slots_and_never_the_same() {
    let concurrency = mutate_core::Concurrency::Group("db".to_owned(), 3);
    let world = World { concurrency, ..World::drawn(&["ppF"; 8]).taking(&[100, 30, 70]) };
    let events = watch(Setup::honest(4, Batching::Never), world, Options::default());
    let runs = || events.iter().filter_map(|it| Some((it, it.ran()?.group_slot)));
    for (run, slot) in runs() {
        assert_eq!(runs().filter(|it| it.1 == slot && it.0.overlaps(run)).count(), 1);
    }
    assert_eq!(runs().map(|it| it.1).max(), Some(2));
}
