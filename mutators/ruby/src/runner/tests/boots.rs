//! What a build makes of its boots.

use std::time::Duration;

use expect_test::expect;
use mutate_core::{Batching, Edit, Program, Runner, Source, Standing, Worker};
use mutate_testbed::{FIRST, digits, refusal, worker};

use super::{project, runner, serves, woven};

fn notices(runner: &dyn Runner) -> String {
    runner.notices().iter().map(|notice| format!("{}: {}\n", notice.code, notice.message)).collect()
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
    let sandbox = scene.open();
    let runner = runner(&sandbox);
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
    assert_eq!((build.batching(), runner.shared_state()), (Batching::Traced, None));
    assert_eq!(notices(&runner), "");
}

#[test]
fn only_a_program_with_switches_is_traced_and_takes_short_cuts() {
    let scene = project(&[]);
    serves(&scene, r#"boot() { log $pace $(cat "$folder/setting") $(cut -c1-11 lib/a.rb); }"#);
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let build = runner.build(
        Program::Woven(&[digits("lib/a.rb", "0 1!"), digits("test/a_test.rb", "2!")]),
        FIRST,
    );
    assert_eq!(
        [0, 1].map(|n| build.as_ref().unwrap().standing(n)),
        [Standing::Switched, Standing::NeedsEdit]
    );
    let edit = [(&Source::new("lib/a.rb", "0 1"), &Edit::new(0..1, "x"))];
    for program in
        [Program::Woven(&[digits("lib/a.rb", "0!")]), Program::Edited(&edit), Program::Edited(&[])]
    {
        runner.build(program, FIRST).unwrap();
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
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    woven(&runner);
    assert_eq!(scene.log(), "minitest fast\nrspec fast\nstop\nminitest careful\nrspec careful\n");

    serves(
        &scene,
        r#"boot() { [ $suite = minitest ] || { log $pace; echo "in $PWD/a.rb"; reply=no; }; }"#,
    );
    let refused = refusal(runner.build(Program::Edited(&[]), worker(1)));
    assert_eq!(scene.portable(refused), "failed to load: in <checkout>/a.rb\n");
    assert_eq!(scene.log(), "plain\n");
}

#[test]
fn a_boot_that_hangs_has_overrun() {
    let mut scene = project(&[]);
    scene.policy.build_time = Duration::from_millis(50);
    serves(&scene, "boot() { sleep 60; exit; }");
    let refused = refusal(runner(&scene.open()).build(Program::Edited(&[]), FIRST));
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
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let subjects = [digits("lib/a.rb", "0"), digits("lib/b.rb", "1")];
    let build = runner.build(Program::Woven(&subjects), FIRST).unwrap();
    assert_eq!([0, 1].map(|n| build.standing(n)), [Standing::NeedsEdit, Standing::Switched]);
    assert_eq!(scene.log(), "boot\nstop\nboot\n");

    serves(&scene, &refuses("0 1"));
    let refused = refusal(runner.build(Program::Edited(&[]), FIRST));
    assert_eq!(scene.portable(refused), "rejected: <checkout>/lib/a.rb: no");
}

#[test]
fn a_worker_boots_when_it_is_started_and_again_once_it_was_stopped() {
    let scene = project(&[]);
    serves(&scene, "boot() { log $MUTATE_WORKER; [ $MUTATE_WORKER != 2 ] || exit; }");
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let build = woven(&runner);
    let second = Worker { number: 9, ..worker(1) };
    [FIRST, second, second].into_iter().for_each(|worker| build.start(worker).unwrap());
    assert_eq!(scene.log(), "0\n9\n");
    runner.stop(second).unwrap();
    build.start(second).unwrap();
    assert_eq!(refusal(build.start(worker(2))), "failed to load: ");
    assert_eq!(scene.log(), "stop\n9\n2\n");
}

#[test]
fn a_focus_that_a_boot_notes_is_passed_on() {
    let scene = project(&[]);
    serves(&scene, r#"boot() { note '{"focus":null}'; }"#);
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    woven(&runner);
    assert!(notices(&runner).starts_with("focused_tests: RSpec ran only"));
}
