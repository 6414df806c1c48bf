//! Which trials start from the primed link, and what a failure there needs.

use mutate_core::{Number, Test, Trial};
use mutate_testbed::{summary, trial};

use super::trials::{CONTROL, booted, tests};

/// Gives the requests of a trial, and what it showed.
type Ask<'a> = &'a mut dyn FnMut(&str, Option<Number>, &[Test]) -> String;

/// The last link is 4, and a traced test has spent a second on loading `Cart`.
fn slow_to_load(job: impl FnOnce(Ask<'_>)) {
    booted(r#"boot() { note '{"link":4}'; }"#, |scene, run| {
        let lazy = r#"run() { ends 0 passed '{"again":[0,[],1]}' '{"own_autoloaded":["Cart"]}'; finish; }"#;
        run(lazy, &Trial { trace: true, ..trial(&tests("a")) });
        assert_eq!(scene.log(), "run 4 trace -,usage a\n");
        job(&mut |script, mutant, tests| {
            let seen = run(script, &Trial { mutant, ..trial(tests) });
            format!("{}{}", scene.log().replace('\n', "; "), summary(&seen))
        });
    });
}

/// The test fails with this link and setting, which is a pattern of the shell.
fn fails_at(place: &str) -> String {
    format!("run() {{ case $1:$2 in {place}) ends 0 failed;; *) ends 0 passed;; esac; finish; }}")
}

#[test]
fn a_mutant_is_tried_in_the_primed_link_unless_the_priming_reaches_it() {
    slow_to_load(|ask| {
        let (one, reaches) = (tests("a"), r#"prime() { note '{"hit":1}'; reply=primed; }"#);
        assert_eq!(ask(reaches, Some(0), &one), "prime 5 - Cart a; run 5 0 - a; 0 Passed");
        assert_eq!(ask("", Some(0), &one), "run 5 0 - a; 0 Passed");
        assert_eq!(ask("", Some(1), &one), "run 4 1 - a; 0 Passed");
        assert_eq!(ask("", CONTROL, &one), "run 4 9 - a; 0 Passed");
    });
}

#[test]
fn a_test_that_fails_there_must_pass_there_at_once_and_in_its_controls() {
    slow_to_load(|ask| {
        let (one, script) = (tests("a"), fails_at("*:[01]"));
        let first = ask(&script, Some(0), &one);
        assert_eq!(first, "prime 5 - Cart a; run 5 0 - a; run 5 off - a; 0 Failed");
        assert_eq!(ask(&script, Some(1), &one), "run 5 1 - a; 0 Failed");
        for _ in 0..2 {
            assert_eq!(ask(&script, CONTROL, &one), "run 5 9 - a; 0 Passed");
        }
        assert_eq!(ask(&fails_at("5:*"), CONTROL, &one), "run 5 9 - a; 0 Failed");
        assert_eq!(ask(&script, CONTROL, &one), "run 4 9 - a; 0 Passed");
        assert_eq!(ask(&script, Some(0), &one), "run 4 0 - a; 0 Failed");
    });
}

#[test]
fn a_test_that_also_failed_in_the_last_link_has_its_controls_in_both() {
    slow_to_load(|ask| {
        let reaches = r#"prime() { note '{"hit":1}'; reply=primed; }"#;
        let (one, script) = (tests("a"), format!("{reaches}; {}", fails_at("*:[01]")));
        ask(&script, Some(0), &one);
        ask(&script, Some(1), &one);
        assert_eq!(ask(&fails_at("4:*"), CONTROL, &one), "run 5 9 - a; run 4 9 - a; 0 Failed");
    });
}

#[test]
fn a_test_that_the_priming_breaks_kills_nothing_and_ends_the_priming() {
    slow_to_load(|ask| {
        let (one, script) = (tests("a"), fails_at("5:*"));
        let first = ask(&script, Some(0), &one);
        assert_eq!(first, "prime 5 - Cart a; run 5 0 - a; run 5 off - a; run 4 0 - a; 0 Passed");
        assert_eq!(ask(&script, Some(1), &one), "run 4 1 - a; 0 Passed");
    });
}

#[test]
fn a_priming_that_fails_or_ends_the_server_is_not_tried_again() {
    for end in ["reply=died", "exit"] {
        slow_to_load(|ask| {
            let (one, script) = (tests("a"), format!("prime() {{ {end}; }}"));
            assert_eq!(ask(&script, Some(0), &one), "prime 5 - Cart a; run 4 0 - a; 0 Passed");
            assert_eq!(ask(&script, Some(0), &one), "run 4 0 - a; 0 Passed");
        });
    }
}
