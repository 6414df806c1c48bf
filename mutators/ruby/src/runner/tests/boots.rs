//! What a build makes of its boots.

use std::time::Duration;

use expect_test::expect;
use mutate_core::{Batching, Edit, Place, Program, Runner, Source, Standing};
use mutate_testbed::{LANE_ZERO, Scene, digits, refusal};

use super::{library, project, runner, serves, woven};

fn notices(runner: &dyn Runner) -> String {
    runner.notices().iter().map(|notice| format!("{}: {}\n", notice.code, notice.message)).collect()
}

fn sorted_log(scene: &Scene) -> String {
    let log = scene.log();
    let mut lines: Vec<_> = log.lines().collect();
    lines.sort();
    lines.join(", ")
}

#[test]
fn each_suite_lists_its_tests_under_unique_names() {
    let scene = project(&[(".rspec", "")]);
    serves(
        &scene,
        r#"boot() {
        note '{"link":0}' '{"test":["'$suite'","same","'"$PWD"'/test/a_test.rb",3]}'
        note '{"test":["shared","same","/gems/a.rb",null]}' '{"test":["'$suite'!","'$suite'",null,null]}'
    }"#,
    );
    let site = scene.open();
    let runner = runner(&site);
    let build = woven(&runner);
    let mut lines = String::new();
    for suite in build.suites() {
        assert!(!suite.costly);
        for test in build.tests(&suite.name).unwrap() {
            lines += &format!(
                "{} | {} | {} | {:?} {:?}\n",
                test.suite, test.name, test.selector, test.file, test.line
            );
        }
    }
    expect![[r#"
        minitest | same | minitest | Some("test/a_test.rb") Some(3)
        minitest | same [2] | shared | None None
        minitest | minitest | minitest! | None None
        rspec | same [3] | rspec | Some("test/a_test.rb") Some(3)
        rspec | same [4] | shared | None None
        rspec | rspec | rspec! | None None
    "#]]
    .assert_eq(&lines);
    assert_eq!((build.batching(), build.most_workers()), (Batching::Traced, usize::MAX));
    assert_eq!(notices(&runner), "");
}

#[test]
fn only_a_program_with_switches_is_traced_and_takes_short_cuts() {
    let scene = project(&[]);
    serves(&scene, r#"boot() { log $pace $(cat "$folder/setting") $(cut -c1-11 lib/a.rb); }"#);
    let site = scene.open();
    let runner = runner(&site);
    let build = runner.build(
        Program::Woven(&[digits("lib/a.rb", "0 1!"), digits("test/a_test.rb", "2!")]),
        LANE_ZERO,
    );
    assert_eq!(
        [0, 1].map(|n| build.as_ref().unwrap().standing(n)),
        [Standing::Switched, Standing::NeedsEdit]
    );
    let edit = [(&Source::new("lib/a.rb", "0 1"), &Edit::new(0..1, "x"))];
    for program in
        [Program::Woven(&[digits("lib/a.rb", "0!")]), Program::Edited(&edit), Program::Edited(&[])]
    {
        runner.build(program, LANE_ZERO).unwrap();
    }
    expect![[r#"
        fast trace <0:0> 1! BEGIN { def
        stop
        plain off 0!
        stop
        plain off x 1
        stop
        plain off 0 1
    "#]]
    .assert_eq(&scene.log());
}

#[test]
fn a_boot_that_fails_with_short_cuts_is_tried_without() {
    let scene = project(&[(".rspec", "")]);
    serves(&scene, "boot() { log $suite $pace; [ $suite$pace != rspecfast ] || exit; }");
    let site = scene.open();
    let runner = runner(&site);
    woven(&runner);
    assert_eq!(scene.log(), "minitest fast\nrspec fast\nminitest careful\nrspec careful\n");

    serves(
        &scene,
        r#"boot() { [ $suite = minitest ] || { log $pace; echo "in $PWD/a.rb"; reply=no; }; }"#,
    );
    let refused = refusal(runner.build(Program::Edited(&[]), Place { lane: 1, fresh: false }));
    assert_eq!(scene.portable(refused), "failed to load: in <checkout>/a.rb\n");
    assert_eq!(scene.log(), "plain\n");
}

#[test]
fn a_boot_that_hangs_has_overrun() {
    let mut scene = project(&[]);
    scene.policy.build_time = Duration::from_millis(50);
    serves(&scene, "boot() { sleep 60; exit; }");
    let refused = refusal(runner(&scene.open()).build(Program::Edited(&[]), LANE_ZERO));
    assert_eq!(refused, "loading ran past the time limit: ");
}

#[test]
fn a_file_whose_switches_this_ruby_refuses_goes_without() {
    let scene = project(&[("lib/b.rb", "")]);
    let refuses = |text| {
        format!(
            r#"boot() {{ log boot; ! grep -q '{text}' lib/a.rb || note '{{"rejected":["'"$PWD"'/lib/a.rb","'"$PWD"'/lib/a.rb: no"]}}'; }}"#
        )
    };
    serves(&scene, &refuses("<0:"));
    let site = scene.open();
    let runner = runner(&site);
    let subjects = [digits("lib/a.rb", "0"), digits("lib/b.rb", "1")];
    let build = runner.build(Program::Woven(&subjects), LANE_ZERO).unwrap();
    assert_eq!([0, 1].map(|n| build.standing(n)), [Standing::NeedsEdit, Standing::Switched]);
    assert_eq!(scene.log(), "boot\nstop\nboot\n");

    serves(&scene, &refuses("0 1"));
    let refused = refusal(runner.build(Program::Edited(&[]), LANE_ZERO));
    assert_eq!(scene.portable(refused), "rejected: <checkout>/lib/a.rb: no");
}

#[test]
fn the_first_woven_build_boots_a_worker_for_each_job_that_has_a_mutant() {
    let mut scene = project(&[]);
    serves(&scene, "boot() { log $MUTATE_WORKER; }");
    let mut booted = |jobs, program: Program<'_>, lane| {
        scene.policy.jobs = jobs;
        runner(&scene.open()).build(program, Place { lane, fresh: false }).unwrap();
        sorted_log(&scene)
    };
    assert_eq!(booted(3, Program::Woven(&library()), 0), "0, 1");
    assert_eq!(booted(1, Program::Woven(&library()), 0), "0");
    assert_eq!(booted(3, Program::Woven(&[]), 0), "0");
    assert_eq!(booted(3, Program::Woven(&library()), 2), "2");
    assert_eq!(booted(3, Program::Edited(&[]), 0), "0");
}

fn with_two_jobs(files: &[(&str, &str)], boot: &str) -> Scene {
    let mut scene = project(files);
    scene.policy.jobs = 2;
    serves(&scene, &format!("boot() {{ log $MUTATE_WORKER; {boot}\n}}"));
    scene
}

#[test]
fn tests_that_load_in_one_place_only_get_one_worker() {
    let scene = with_two_jobs(
        &[],
        r#"[ $MUTATE_WORKER = 1 ] || [ -e "$folder/tried" ] || { touch "$folder/tried"; exit; }"#,
    );
    let site = scene.open();
    let runner = runner(&site);
    assert_eq!(woven(&runner).most_workers(), 1);
    assert_eq!(sorted_log(&scene), "0, 0, 1, stop");
    expect![[r#"
        one_worker: Ruby tests ran on one worker: the tests do not load in two places at once. Look for a fixed port or a lock in their helper.
    "#]].assert_eq(&notices(&runner));
}

#[test]
fn tests_that_load_nowhere_are_not_taken_for_such() {
    let scene = with_two_jobs(&[(".rspec", "")], "[ $suite = minitest ] || exit");
    let site = scene.open();
    let runner = runner(&site);
    refusal(runner.build(Program::Woven(&library()), LANE_ZERO));
    assert_eq!((&*sorted_log(&scene), &*notices(&runner)), ("0, 0, 0, 0, 1, 1", ""));
}

#[test]
fn a_database_that_workers_would_share_means_one_worker_unless_there_is_a_setup() {
    let mut scene = with_two_jobs(&[("Gemfile", ""), ("Gemfile.lock", "\n    mongo (1)")], "");
    let site = scene.open();
    let locked = runner(&site);
    woven(&locked);
    assert_eq!(scene.log(), "0\n");
    expect![[r#"
        one_worker: Ruby tests ran on one worker: workers would share the database behind the `mongo` gem. To use more, have `setup` under `[sandbox]` in mutate.toml make one for each MUTATE_WORKER.
    "#]].assert_eq(&notices(&locked));
    drop(locked);
    drop(site);
    scene.policy.setup = vec!["true".to_owned()];
    assert_eq!(notices(&runner(&scene.open())), "");
}

#[test]
fn what_a_boot_notes_becomes_notices() {
    let scene = project(&[]);
    serves(&scene, r#"boot() { note '{"shared":"oracle"}' '{"focus":null}'; }"#);
    let site = scene.open();
    let runner = runner(&site);
    woven(&runner);
    expect![[r#"
        one_worker: Ruby tests ran on one worker: workers would share the `oracle` database. To use more, have `setup` under `[sandbox]` in mutate.toml make one for each MUTATE_WORKER.
        focused_tests: RSpec ran only the examples marked `focus`, as `rspec` does. Remove the mark to let the others judge.
    "#]].assert_eq(&notices(&runner));
}

#[test]
fn when_postgres_refuses_a_copy_the_projects_own_database_is_used() {
    let scene = project(&[]);
    serves(
        &scene,
        r#"boot() {
        log $pace ${#MUTATE_RUBY_TAG}
        [ -z "$MUTATE_RUBY_TAG" ] || { note '{"uncopied":"shop"}'; exit; }
    }"#,
    );
    let site = scene.open();
    let runner = runner(&site);
    woven(&runner);
    assert_eq!(scene.log(), "fast 10\nfast 0\n");
    assert!(notices(&runner).contains("the database shop, since its role cannot create others"));

    serves(&scene, "boot() { log boot; exit; }");
    refusal(runner.build(Program::Edited(&[]), LANE_ZERO));
    assert_eq!(scene.log(), "stop\nboot\n");
}
