//! What the server is asked for a trial, and what its notes add up to.

use std::time::Duration;

use mutate_core::{
    Edit, Limits, Loading, Number, Observation, Program, Runner, Source, Test, Trial,
};
use mutate_testbed::{FIRST, Scene, summary, trial, worker};

use super::{project, runner, serves, woven};

pub(super) const CONTROL: Option<Number> = Some(9);

/// Switch 0 is reached after link 2, and the last link is 4.
const REACHED_BOOTING: &str =
    r#"boot() { note '{"link":1}' '{"link":2}' '{"hit":0}' '{"link":4}' '{"hit":0}'; }"#;

pub(super) fn tests(selectors: &str) -> Vec<Test> {
    let test = |selector: &str| Test {
        suite: "minitest".into(),
        selector: selector.into(),
        ..Test::default()
    };
    selectors.split(' ').map(test).collect()
}

/// Runs a trial with the server redefined.
pub(super) type Run<'a> = &'a mut dyn FnMut(&str, &Trial<'_>) -> Observation;

/// Gives `job` a way to run trials on the woven program, once that has booted so.
pub(super) fn booted(boot: &str, job: impl FnOnce(&Scene, Run<'_>)) {
    let scene = project(&[(".rspec", "")]);
    serves(&scene, boot);
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let build = woven(&runner);
    job(&scene, &mut |script, trial| {
        serves(&scene, &format!("{boot}\n{script}"));
        build.run(FIRST, trial).unwrap()
    });
}

#[test]
fn a_request_names_the_last_link_the_setting_and_the_tests() {
    booted(r#"boot() { note '{"link":5}'; }"#, |scene, run| {
        let shows = r#"run() { log $suite $(cat "$folder/setting"); ends 1 skipped; ends 0 passed; finish; }"#;
        let mut two = tests("a b");
        assert_eq!(summary(&run(shows, &trial(&two))), "1 Skipped, 0 Passed");
        run(shows, &Trial { trace: true, ..trial(&two) });
        two.iter_mut().for_each(|test| test.suite = "rspec".into());
        run(shows, &Trial { mutant: Some(1), stop_at_failure: true, ..trial(&two) });
        assert_eq!(summary(&run(shows, &trial([]))), "");
        let log = "run 5 off - a b\nminitest off\nrun 5 trace -,usage a b\nminitest trace\n\
            run 5 1 -,stop a b\nrspec 1\n";
        assert_eq!(scene.log(), log);
    });
}

#[test]
fn reach_is_told_only_when_traced_and_firing_only_for_the_mutant() {
    booted(REACHED_BOOTING, |_, run| {
        let hits = r#"run() { note '{"hit":2}'; ends 0 failed '{"hit":1}'; finish; echo "at $PWD/a.rb"; }"#;
        let one = tests("a");
        let seen = run(hits, &Trial { trace: true, ..trial(&one) });
        assert_eq!(summary(&seen), "0 Failed {1}, persistent {0, 1, 2}");
        assert_eq!(seen.runs[0].time, Some(Duration::from_millis(500)));
        assert!(seen.output.ends_with("/project/a.rb\n") && !seen.output.contains("copies"));
        assert_eq!(
            summary(&run(hits, &Trial { mutant: Some(1), ..trial(&one) })),
            "0 Failed, fired"
        );
        assert_eq!(summary(&run(hits, &Trial { mutant: CONTROL, ..trial(&one) })), "0 Failed");
    });
}

#[test]
fn a_run_that_ends_early_falls_on_a_test_and_one_that_leaves_tests_out_is_a_fault() {
    booted("", |_, run| {
        let three = tests("a b c");
        let mut check = |script: &str, expected: &str| {
            assert_eq!(summary(&run(&format!("run() {{ {script}; }}"), &trial(&three))), expected);
        };
        check(r#"ends 0 passed; note '{"start":2}'"#, "0 Passed, 2 Failed");
        check(
            r#"ends 0 passed; note '{"gone":1}'; ends 2 passed"#,
            "0 Passed, 1 Skipped, 2 Failed",
        );
        check("ends 0 passed; ends 1 failed; finish", "0 Passed, 1 Failed");
        check(
            "ends 0 passed; finish",
            "0 Passed, fault: the test framework ran 1 of the 3 tests that it was given",
        );
        let limits = Limits::time(Duration::from_millis(20));
        assert_eq!(
            summary(&run("run() { sleep 60; }", &Trial { limits, ..trial(&three) })),
            "0 Exceeded(Time)"
        );
    });
}

#[test]
fn a_comparison_differed_if_its_sides_were_ever_equal() {
    booted(REACHED_BOOTING, |_, run| {
        let one = tests("a");
        let mut differed = |booting: &str, running: &str| {
            let notes = |all: &str| {
                String::from_iter(
                    all.split_whitespace().map(|it| format!(r#" '{{"equal":{it}}}'"#)),
                )
            };
            let script = format!(
                "ready() {{ ends 0 failed{}; }}; run() {{ ends 0 passed{}; finish; }}",
                notes(booting),
                notes(running)
            );
            let seen = run(&script, &Trial { mutant: Some(0), probe: true, ..trial(&one) });
            assert_eq!(seen.runs.len(), 1);
            seen.differed
        };
        assert_eq!(differed("true", "false null"), Some(true));
        assert_eq!(differed("", "false"), Some(false));
        assert_eq!(differed("null", "false"), None);
        assert_eq!(differed("", ""), None);
    });
}

#[test]
fn a_mutant_that_the_boot_reaches_boots_a_branch_from_the_link_before() {
    booted(REACHED_BOOTING, |scene, run| {
        let one = tests("a");
        let mutated = Trial { mutant: Some(0), ..trial(&one) };
        assert_eq!(summary(&run(r#"ready() { note '{"hit":0}'; }"#, &mutated)), "0 Passed, fired");
        assert_eq!(scene.log(), "ready 2 0\nrun 2 0 -,new_tests a\n");
        assert_eq!(summary(&run("ready() { reply=kept; }", &mutated)), "0 Passed, fired");
        assert_eq!(summary(&run("", &mutated)), "0 Passed");
        scene.log();

        let died = run(r#"ready() { note '{"hit":0}'; echo why; reply=died; }"#, &mutated);
        assert_eq!(
            (&*summary(&died), &*died.output, died.usage),
            ("0 Failed, fired", "why\n", Default::default())
        );
        assert_eq!(
            summary(&run("boot() { log boot; }", &Trial { mutant: Some(1), ..trial(&one) })),
            "0 Passed"
        );
        assert_eq!(scene.log(), "ready 2 0\nrun 4 1 - a\n");
    });
}

#[test]
fn a_test_that_failed_on_a_branch_goes_down_one_in_its_next_control() {
    booted(REACHED_BOOTING, |scene, run| {
        let two = tests("a b");
        let mut requests = |on_branch: &str, mutant, tests: &[Test]| {
            let script = format!(
                "run() {{ if [ $1 = 2 ]; then {on_branch}; else ends 0 passed; fi; finish; }}"
            );
            run(&script, &Trial { mutant, ..trial(tests) });
            scene
                .log()
                .lines()
                .filter(|line| line.starts_with("run"))
                .map(|line| &line[4..5])
                .collect::<String>()
        };
        let (passes, second_fails) = ("ends 0 passed", "ends 0 passed; ends 1 failed");
        assert_eq!(requests(second_fails, Some(0), &two), "2");
        assert_eq!(requests(passes, CONTROL, &two[..1]), "4");
        assert_eq!(requests(passes, Some(1), &two[1..]), "4");
        assert_eq!(requests(passes, None, &two[1..]), "4");
        assert_eq!(requests(passes, CONTROL, &two[1..]), "24");
        assert_eq!(requests(passes, CONTROL, &two[1..]), "4");

        requests(second_fails, Some(0), &two);
        assert_eq!(requests(second_fails, CONTROL, &two), "2");
        assert_eq!(requests(passes, CONTROL, &two), "2", "a fault there is the control's too");
    });
}

#[test]
fn a_live_boot_puts_every_trial_on_a_branch_and_databases_are_rewound_first() {
    let one = tests("a");
    booted(r#"boot() { note '{"link":1}' '{"live":null}'; }"#, |scene, run| {
        run("run() { reply=died; }", &trial(&one));
        run("boot() { log boot; }", &trial(&one));
        assert_eq!(scene.log(), "ready 1 off\nrun 1 off - a\n".repeat(2));
    });
    booted(r#"boot() { touch "$MUTATE_RUBY_DATABASES/copy"; }"#, |scene, run| {
        run("ready() { reply=kept; }", &trial(&one));
        assert_eq!(scene.log(), "ready 0 off\nrun 0 off - a\n");
    });
}

#[test]
fn a_server_that_is_gone_boots_again() {
    booted("", |scene, run| {
        let one = tests("a");
        for end in ["reply=died", "exit"] {
            assert_eq!(summary(&run(&format!("run() {{ {end}; }}"), &trial(&one))), "0 Failed");
            assert_eq!(summary(&run("boot() { log boot; }", &trial(&one))), "0 Passed");
            assert_eq!(scene.log(), "run 0 off - a\nboot\nrun 0 off - a\n");
        }
        run("run() { exit; }", &trial(&one));
        let seen = run("boot() { echo why; exit; }", &trial(&one));
        assert_eq!(
            (&*summary(&seen), &*seen.output),
            ("fault: the tests loaded once, and do not load again", "why\n")
        );
    });
}

#[test]
fn constants_that_a_run_had_to_load_are_preloaded_once() {
    let boot = r#"boot() { note '{"link":1}' '{"hit":5}' '{"link":2}' '{"hit":0}' '{"link":4}'; }"#;
    booted(boot, |scene, run| {
        let one = tests("a");
        let script =
            r#"preload() { note '{"hit":1}'; }; run() { note '{"autoloaded":["A","B"]}'; }"#;
        for mutant in [None, None, Some(1)] {
            run(script, &Trial { mutant, ..trial(&one) });
        }
        let log = "run 4 off - a\npreload 2 - A B\npreload 4 - A B\nrun 4 off - a\nready 0 1\nrun 0 1 -,new_tests a\n";
        assert_eq!(scene.log(), log);
    });
}

#[test]
fn a_trial_gets_extra_time_for_what_a_first_test_loads() {
    booted(REACHED_BOOTING, |_, run| {
        let one = tests("a");
        let brief = Trial { limits: Limits::time(Duration::ZERO), ..trial(&one) };
        let sleeps = |seconds| format!("run() {{ sleep {seconds} && ends 0 passed && finish; }}");
        let lazy = r#"run() { note '{"again":[0,[],30]}'; }"#;
        run(lazy, &trial(&one));
        assert_eq!(summary(&run(&sleeps(20.0), &brief)), "0 Exceeded(Time)");
        for script in [lazy, ""] {
            run(script, &Trial { trace: true, ..trial(&one) });
        }
        assert_eq!(summary(&run(&sleeps(0.1), &brief)), "0 Passed");
    });
}

#[test]
fn a_worker_that_served_another_program_boots_this_one() {
    let scene = project(&[]);
    serves(&scene, "run() { log $(head -n1 lib/a.rb); }");
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let build = woven(&runner);
    runner.build(Program::Edited(&[]), worker(1)).unwrap();
    build.run(worker(1), &trial(&tests("a"))).unwrap();
    assert_eq!(scene.log(), "stop\nrun 0 off - a\n<0:0> <1:1>\n");
}

#[test]
fn a_test_that_hung_on_a_branch_goes_down_one_in_its_next_control() {
    booted(REACHED_BOOTING, |scene, run| {
        let one = tests("a");
        run(r#"run() { note '{"again":[0,[],30]}'; }"#, &Trial { trace: true, ..trial(&one) });
        let limits = Limits::time(Duration::ZERO);
        let hung = run("run() { sleep 20; }", &Trial { mutant: Some(0), limits, ..trial(&one) });
        assert_eq!(summary(&hung), "0 Exceeded(Time)");
        scene.log();
        run("", &Trial { mutant: CONTROL, ..trial(&one) });
        assert!(scene.log().starts_with("ready 2 9\n"));
    });
}

#[test]
fn a_run_of_an_edit_says_where_an_edited_files_code_came_from() {
    let scene = project(&[]);
    serves(
        &scene,
        r#"run() {
        note '{"copy":["/outside.rb",""]}' '{"copy":["'"$PWD"'/a.rb","/gems/a.rb"]}'
        note '{"copy":["'"$PWD"'/b.rb","'"$PWD"'/b.rb"]}'
    }"#,
    );
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let edit = [(&Source::new("lib/a.rb", ""), &Edit::new(0..0, "x"))];
    let build = runner.build(Program::Edited(&edit), FIRST).unwrap();
    build.run(FIRST, &trial(&tests("a"))).unwrap();
    assert_eq!(scene.log(), "run 0 off -,copies,new_tests a\n");
    let expected = [
        Loading::Elsewhere("the tests get the code of a.rb from /gems/a.rb".into()),
        Loading::Elsewhere(
            "b.rb is loaded and its new text has no effect, so a cache serves the old".into(),
        ),
        Loading::Nowhere,
    ];
    assert_eq!(
        ["a.rb", "b.rb", "c.rb"].map(|path| build.loading(FIRST, path.into()).unwrap()),
        expected
    );
}

#[test]
fn a_hook_that_fails_after_the_tests_fails_them() {
    booted("", |_, run| {
        let script = r#"run() { ends 0 passed; ends 1 passed; ends 1 failed; ends 1 passed; ends 2 passed; note '{"spoiled":[2]}'; finish; }"#;
        assert_eq!(summary(&run(script, &trial(&tests("a b c")))), "0 Passed, 1 Failed, 2 Failed");
    });
}

#[test]
fn the_suites_own_hooks_run_with_the_whole_suite_until_they_fail_unmutated() {
    let boot = r#"boot() { note '{"test":["a","a",null,null]}' '{"test":["b","b",null,null]}' '{"suite_hooks":null}'; }"#;
    booted(boot, |_, run| {
        let script = r#"run() { ends 0 passed '{"hit":1}'; [ -z "$5" ] || ends 1 passed; note '{"again":[0,[],0]}'
            case $3 in *hooks) note '{"suite_failed":null}';; esac; finish; }"#;
        let two = tests("a b");
        let mut ending =
            |tests, mutant, trace| summary(&run(script, &Trial { mutant, trace, ..trial(tests) }));
        assert_eq!(ending(&two[..1], None, true), "0 Passed {1}, persistent {1}");
        assert_eq!(ending(&two[..1], Some(0), false), "0 Passed");
        assert_eq!(ending(&two, Some(0), false), "0 Passed, 1 Failed");
        assert_eq!(ending(&two, CONTROL, false), "0 Passed, 1 Failed");
        assert_eq!(ending(&two, Some(0), false), "0 Passed, 1 Passed");
    });
}
