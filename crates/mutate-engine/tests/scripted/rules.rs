//! Each rule of evidence on a project small enough to read.

use std::time::Instant;

use mutate_core::{Batching, Blocked, ControlKind, Engine};
use mutate_engine::{Goal, Hints, Judgement, Options};

use crate::clock::{Event, What};
use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, WIDTHS, summary};

/// The result is the same for any number of jobs, and whether or not processes are slow to start.
#[track_caller]
fn check(lie: Lie, rows: &[&str], expected: &str) {
    for (jobs, seed) in WIDTHS.into_iter().flat_map(|jobs| (0..4).map(move |seed| (jobs, seed))) {
        let batching = [Batching::Untraced, Batching::Traced][seed as usize % 2];
        let setup = Setup { jobs, batching, seed, ..Setup::lying(lie) };
        assert_eq!(summary(&setup.judge(&World::drawn(rows))), expected, "{setup:?}");
    }
}

fn kinds(judgement: &Judgement) -> Vec<ControlKind> {
    judgement.controls.iter().filter(|control| control.held).map(|control| control.kind).collect()
}

#[test]
fn each_effect_has_its_status() {
    check(
        Lie::None,
        &["pF", "pH", "pp", "..", "dp", "=pF", "=pH", "=pd"],
        "killed timeout survived uncovered survived killed timeout survived",
    );
}

#[test]
fn a_test_that_fails_outright_is_preferred_to_one_that_hangs() {
    check(Lie::None, &["HHF", "ppp"], "killed survived");
}

#[test]
fn with_no_tests_all_are_uncovered() {
    check(Lie::None, &["", "="], "uncovered uncovered");
}

#[test]
fn a_kill_names_its_test_and_its_evidence() {
    let judgement = Setup::lying(Lie::None).judge(&World::drawn(&[".pF", "p.p"]));
    let [kill, survivor] = &judgement.verdicts[..] else { panic!() };
    assert_eq!(kill.killed_by.as_deref(), Some("test_2"));
    assert_eq!((kill.evidence.failures, kill.evidence.fired), (2, true));
    assert!(kill.evidence.clean_passes >= 16);
    let covering: Vec<_> = survivor.covering(&judgement.tests).map(|test| &test.name).collect();
    assert_eq!(covering, ["test_0", "test_2"]);
    assert_eq!((survivor.evidence.tests_passed, survivor.evidence.fired), (2, true));
    assert_eq!(judgement.builds, 1);
}

#[test]
fn a_slow_killer_still_passes_six_times() {
    let world = World::drawn(&["F", "p"]).taking(&[5000]);
    assert_eq!(Setup::lying(Lie::None).judge(&world).verdicts[0].evidence.clean_passes, 6);
}

#[test]
fn a_red_test_blocks_by_name() {
    let judgement = Setup::lying(Lie::Red).judge(&World::drawn(&["pF"]));
    assert!(
        matches!(judgement.blocked, Some(Blocked::BaselineFailed { test, .. }) if test == "`test_0`")
    );
}

#[test]
fn a_hanging_baseline_blocks() {
    check(Lie::Stalls(1.0), &["pF"], "baseline_failed");
}

#[test]
fn a_runner_that_never_answers_kills_nothing() {
    check(Lie::Crashes(1.0), &["pF"], "baseline_failed");
}

#[test]
fn a_suite_that_goes_red_is_suspicious() {
    check(Lie::GoesRed(3), &["p", "p", "p"], "suspicious_run");
    check(Lie::Spoils(3), &["p", "p", "p"], "suspicious_run");
}

#[test]
fn a_fault_in_the_mutants_own_path_is_suspicious() {
    check(Lie::FailsWhenSwitched, &["pp"], "suspicious_run");
}

#[test]
fn a_project_that_any_edit_breaks_is_suspicious() {
    check(Lie::RejectsAnyEdit, &["pp"], "suspicious_run source_reading_test");
    check(Lie::RejectsAnyEdit, &["=pp"], "suspicious_run source_reading_test");
    check(Lie::CachesFirstText, &["=pp"], "suspicious_run");
}

#[test]
fn a_test_that_reads_the_source_kills_nothing() {
    check(Lie::ReadsSource, &["pp", "pF", "=pp"], "survived killed survived source_reading_test");
}

#[test]
fn a_test_that_switches_break_judges_plain_edits() {
    check(Lie::HatesSwitches, &["Fp", "pp", "pF"], "killed survived killed unwoven_test");
}

#[test]
fn a_test_that_leaves_a_marker_gets_a_restored_tree() {
    check(Lie::LeavesMarker, &["p.", "F.", "=p.", "=F."], "survived killed survived killed");
}

#[test]
fn a_test_that_fails_alone_runs_with_its_suite() {
    check(
        Lie::NeedsOthersFirst,
        &[".p", ".F", "=.p"],
        "survived killed survived order_dependent_test",
    );
}

#[test]
fn the_tests_that_one_needs_first_are_sought_nearby_and_not_sought_again() {
    let row = format!(".F{}", ".".repeat(198));
    let files = Vec::from_iter((0..200).map(|it| &*format!("t/{it}").leak()));
    let world = World { files, ..World::drawn(&[&row]).taking(&[500]) };
    let setup = Setup { batching: Batching::Untraced, ..Setup::lying(Lie::NeedsOthersFirst) };
    let mut hints = Hints::default();
    let mut longest_run = || {
        let (judged, events) =
            setup.watch(std::slice::from_ref(&world), Options::default(), &mut hints);
        assert_eq!(summary(&judged[0]), "killed order_dependent_test");
        let size = |event: &Event| match &event.what {
            What::Run(ran) if ran.endings.iter().any(|it| it.0 == 1) => ran.endings.len(),
            _ => 0,
        };
        events.iter().map(size).max()
    };
    assert_eq!([longest_run(), longest_run()], [Some(9), Some(2)]);
}

#[test]
fn a_test_that_fails_alone_meets_its_own_files_tests_before_any_other() {
    let files = [["t/a"; 2], ["t/b"; 2], ["t/c"; 2]].concat();
    let world = World { files, ..World::drawn(&[".F...."]) };
    let setup = Setup::lying(Lie::NeedsOthersFirst);
    let (_, events) = setup.watch(&[world], Options::default(), &mut Hints::default());
    let tests = |event: &Event| match &event.what {
        What::Run(ran) => Vec::from_iter(ran.endings.iter().map(|it| it.0)),
        _ => Vec::new(),
    };
    let first = events.iter().map(tests).find(|it| it.len() > 1 && it.contains(&1));
    assert_eq!(first, Some(vec![0, 1]));
}

#[test]
fn a_flaky_test_is_named_and_others_decide() {
    check(Lie::Flakes(0.5), &["pp", "FF", "Fp"], "survived killed undecided flaky_test");
}

#[test]
fn a_costly_suite_decides_what_a_flaky_test_cannot() {
    for rows in [["pF.", "FpF"], ["=pF.", "=FpF"]] {
        let world = World::drawn(&rows).in_suites("aaB");
        let judgement = Setup::lying(Lie::Flakes(0.5)).judge(&world);
        assert_eq!(summary(&judgement), "killed killed flaky_test");
    }
}

#[test]
fn one_broken_worker_makes_no_kills() {
    let setup = Setup { jobs: 2, ..Setup::lying(Lie::BreaksOneWorker) };
    let judgement = setup.judge(&World::drawn(&["pp", "pp", "pF", "pp"]));
    // Its tests look flaky, so the order of the jobs decides between survived and undecided.
    let detected = judgement.verdicts.iter().map(|verdict| verdict.status.is_detected());
    assert_eq!(Vec::from_iter(detected), [false, false, true, false]);
}

#[test]
fn another_copy_of_the_code_makes_no_survivors() {
    check(Lie::RunsOtherCopy, &["F"], "suspicious_run");
    check(Lie::RunsOtherCopy, &["=F"], "suspicious_run");
}

#[test]
fn only_an_all_killed_run_is_repeated_in_a_fresh_sandbox() {
    let examined = |rows| {
        kinds(&Setup::lying(Lie::None).judge(&World::drawn(rows)))
            .contains(&ControlKind::FreshSandbox)
    };
    assert!(examined(&["F", "H"]) && examined(&["=F"]));
    assert!(!examined(&["F", "p"]) && !examined(&["=F", "=p"]));
}

#[test]
fn a_costly_suite_waits_for_a_missed_mutant() {
    let judge = |rows| Setup::lying(Lie::None).judge(&World::drawn(rows).in_suites("aB"));
    assert_eq!(judge(&["Fp", "=Fp"]).tests.len(), 1);
    assert_eq!(summary(&judge(&["Fp", "pF"])), "killed killed");
    assert_eq!(summary(&judge(&["Fp", "=pF"])), "killed killed");
}

#[test]
fn the_rest_of_a_slow_suite_waits_for_a_missed_mutant() {
    let runs = |last: &str, hints: &mut Hints| {
        let row = format!("{}{last}", ".".repeat(499));
        let world = World::drawn(&[&row]).taking(&[500]);
        let judgement = Setup::lying(Lie::None).judge_with(&world, Options::default(), hints);
        (summary(&judgement), judgement.test_runs > 500)
    };
    let mut hints = Hints::default();
    assert_eq!(runs("F", &mut hints), ("killed".to_owned(), true));
    assert_eq!(runs("F", &mut hints), ("killed".to_owned(), false));
    assert_eq!(runs("p", &mut hints), ("survived".to_owned(), true));
}

#[test]
fn the_plain_engine_builds_every_mutant() {
    let setup = Setup { engine: Engine::Plain, ..Setup::lying(Lie::None) };
    let judgement = setup.judge(&World::drawn(&["pF", "pp", "Hp"]));
    assert_eq!(summary(&judgement), "killed survived timeout");
    assert!(
        judgement.verdicts.iter().all(|verdict| verdict.evidence.engine == Some(Engine::Plain))
    );
}

#[test]
fn a_spent_budget_leaves_mutants_pending() {
    let options = Options { deadline: Some(Instant::now()), ..Options::default() };
    let world = World::drawn(&["F", "p"]);
    let judgement = Setup::lying(Lie::None).judge_with(&world, options, &mut Hints::default());
    assert_eq!(judgement.blocked, Some(Blocked::BudgetSpent));
    assert!(judgement.verdicts.iter().all(|verdict| verdict.status.name() == "pending"));
}

#[test]
fn a_probe_plants_a_harmless_edit_and_a_poison() {
    let world = World::drawn(&["-p"]);
    let probe = |lie| {
        let setup = Setup { engine: Engine::Plain, ..Setup::lying(lie) };
        let options = Options { goal: Goal::Controls, ..Options::default() };
        let Judgement { controls, blocked, .. } =
            setup.judge_with(&world, options, &mut Hints::default());
        let controls = Vec::from_iter(controls.iter().map(|it| (it.kind, it.held)));
        blocked.map_or(Ok(controls), |blocked| Err(blocked.code()))
    };
    let held = [ControlKind::Baseline, ControlKind::Harmless, ControlKind::Poisoned]
        .map(|kind| (kind, true));
    assert_eq!(probe(Lie::None), Ok(held.to_vec()));
    assert_eq!(probe(Lie::RunsOtherCopy), Err("suspicious_run"));
    assert_eq!(probe(Lie::RejectsAnyEdit), Err("suspicious_run"));
}

#[test]
fn what_a_probe_or_a_switch_costs_decides_no_verdict() {
    check(Lie::None, &["Pp", "pF"], "survived killed");
    check(Lie::SlowSwitches, &["dp", "Hp"], "survived timeout");
}

#[test]
fn a_mutant_that_lasts_meets_its_suite_in_order() {
    for (rows, jobs) in [["~pC.", "ppp"], ["=pC.", "ppp"]].into_iter().zip([1, 8]) {
        let setup = Setup { batching: Batching::Traced, jobs, ..Setup::lying(Lie::None) };
        assert_eq!(
            summary(&setup.judge(&World::drawn(&rows).taking(&[9, 1, 900]))),
            "killed survived"
        );
    }
}

#[test]
fn a_port_that_is_bound_at_boot_kills_nothing() {
    for (jobs, seed) in WIDTHS.into_iter().zip(0..) {
        let setup =
            Setup { batching: Batching::Traced, jobs, seed, ..Setup::lying(Lie::BindsAtBoot) };
        let words = summary(&setup.judge(&World::drawn(&["pF", "pp", "=pp", "=pp", "=pp", "^pp"])));
        let notice = if jobs == 1 { "" } else { " one_worker" };
        assert_eq!(words, format!("killed survived survived survived survived killed{notice}"));
    }
}

#[test]
fn workers_that_turn_out_to_share_a_database_have_their_verdicts_checked_again() {
    for (jobs, from) in WIDTHS.into_iter().flat_map(|jobs| [1, 4, 7].map(|from| (jobs, from))) {
        let setup = Setup { jobs, ..Setup::lying(Lie::SharesDatabase(from)) };
        let words = summary(&setup.judge(&World::drawn(&["pF", "pp", "pp", "pp"])));
        assert!(
            words.starts_with("killed survived survived survived") && words.ends_with("one_worker"),
            "{words}"
        );
    }
}

#[test]
fn a_survey_gives_reach_and_tries_only_the_mutants_that_are_picked() {
    let pick = |reach: &Judgement| {
        assert_eq!(reach.verdicts[0].covered_by, [0, 2]);
        [reach.ids[0].clone(), reach.ids[2].clone()].into()
    };
    let options =
        Options { goal: Goal::Survey, required: &|_| true, pick: &pick, ..Options::default() };
    let world = World::drawn(&["F.p", "...", "ppp", "F.."]);
    let (judgements, events) =
        Setup::lying(Lie::None).watch(&[world], options, &mut Hints::default());
    assert_eq!(summary(&judgements[0]), "undecided uncovered survived uncovered");
    let tried = events.iter().filter_map(|event| event.ran()?.mutant).filter(|it| *it < 4);
    assert_eq!(std::collections::BTreeSet::from_iter(tried), [0, 2].into());
}

#[test]
fn a_search_for_kills_repeats_as_often_as_asked_and_proves_nothing_else() {
    let options = Options { goal: Goal::Kills(9), required: &|_| true, ..Options::default() };
    let world = World { second_file_from: 2, ..World::drawn(&["F", "=F", "."]) };
    let judgement = Setup::lying(Lie::None).judge_with(&world, options, &mut Hints::default());
    assert_eq!(Vec::from_iter(judgement.verdicts.iter().map(|it| it.evidence.failures)), [9, 9, 0]);
    assert!(!kinds(&judgement).contains(&ControlKind::Poisoned));
}
