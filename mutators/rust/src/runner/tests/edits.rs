//! Programs with a plain edit in them.

use std::time::Duration;

use expect_test::expect;
use mutate_core::{Build, Edit, Limits, Program, Refusal, Runner, Source};
use mutate_testbed::{FIRST, digits, refusal};

use super::script::{Crate, LIBRARY, OWN_MAIN, cargo_does};
use super::{built, demo, runner};
use crate::runner::cargo::Cargo;

fn edited<'a>(cargo: &'a Cargo<'_>, path: &str) -> Result<Box<dyn Build + 'a>, Refusal> {
    cargo.build(Program::Edited(&[(&Source::new(path, "a + b"), &Edit::new(2..3, "-"))]), FIRST)
}

#[test]
fn suites_are_compiled_one_by_one_and_then_all_at_once() {
    let scene = demo(&[]);
    let suites =
        [("a", "tests/a.rs"), ("b", "tests/b.rs"), ("c", "tests/c.rs"), ("d", "tests/d.rs")];
    let step = |(name, root)| {
        let tested = Crate("test", name, root, "").tested("");
        format!("case $MUTATE_CARGO_WANTED in null | *{root}*) {tested} ;; esac\n")
    };
    cargo_does(
        &scene,
        &["log \"$(cat src/lib.rs)\" \"$MUTATE_CARGO_WANTED\"", &suites.map(step).concat()],
    );
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let build = edited(&cargo, "src/lib.rs").unwrap();
    for suite in ["test/b", "test/b", "test/a", "test/c", "test/d"] {
        build.prepare(suite).unwrap();
    }
    expect![[r#"
         null
        a - b []
        a - b ["tests/b.rs"]
        a - b ["tests/b.rs","tests/a.rs"]
        a - b ["tests/b.rs","tests/a.rs","tests/a.rs","tests/b.rs","tests/c.rs","tests/d.rs"]
    "#]]
    .assert_eq(&scene.log().replace("<rust-2de1fd37-0>/", ""));
    assert!(
        refusal(build.prepare("test/e"))
            .starts_with("blocked: cannot run test/e: Cargo did not build it")
    );
}

#[test]
fn with_no_woven_program_the_checkout_is_built_whole_and_lists_the_tests() {
    let scene = demo(&[]);
    cargo_does(&scene, &["log $MUTATE_CARGO_WANTED", &OWN_MAIN.tested("")]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    cargo.build(Program::Edited(&[]), FIRST).unwrap();
    assert_eq!(edited(&cargo, "src/lib.rs").unwrap().tests("test/own").unwrap().len(), 1);
    assert_eq!(scene.log(), "null\n[]\n");
}

#[test]
fn an_edit_is_rejected_only_by_an_error_about_code() {
    let scene = demo(&[]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let refused = |steps: &[&str]| {
        cargo_does(&scene, steps);
        refusal(edited(&cargo, "src/lib.rs"))
    };
    let error = LIBRARY.fails("E0308", "-");
    assert_eq!(refused(&[&error, "echo more >&2"]), "rejected: error[E0308]\nmore\n");
    assert_eq!(refused(&[&error, &LIBRARY.spins("-")]), "rejected: error[E0308]\n");
    assert_eq!(refused(&[&LIBRARY.spins("-")]), "rejected: a slow constant");
    assert_eq!(refused(&["echo undefined symbol >&2; exit 1"]), "rejected: undefined symbol\n");
    let lost = [LIBRARY.fails("E0463", "-")];
    let others = [LIBRARY.fails("E0001", ""), "echo custom build command >&2; exit 1".to_owned()];
    for step in lost.iter().chain(&others) {
        assert!(refused(&[step]).starts_with("blocked: cannot build a mutant: "), "{step}");
    }
}

#[test]
fn an_edit_to_code_that_runs_during_the_build_is_noticed_by_what_it_breaks() {
    let scene = demo(&[("build/main.rs", ""), ("tests/own.rs", "use")]);
    let script = Crate("custom-build", "script", "build/main.rs", "");
    cargo_does(&scene, &[&script.compiled("")]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    cargo.build(Program::Woven(&[digits("build/main.rs", "0")]), FIRST).unwrap();
    let refused = |step: &str| {
        cargo_does(&scene, &[step]);
        refusal(edited(&cargo, "build/main.rs"))
    };
    assert_eq!(refused(&script.fails("E0308", "-")), "rejected: error[E0308]\n");
    assert_eq!(refused(&OWN_MAIN.fails("E0308", "use")), "failed to load: error[E0308]\n");
    let panics = "echo custom build command >&2; exit 1";
    assert_eq!(refused(panics), "failed to load: custom build command\n");
    assert!(refused("exit 1").starts_with("blocked: "));
}

#[test]
fn a_build_that_an_edit_makes_endless_has_overrun() {
    let scene = demo(&[]);
    let sandbox = scene.open();
    let mut cargo = runner(&sandbox);
    built(&cargo);
    cargo.catalogue.get_mut().unwrap().limits = Limits::time(Duration::from_millis(20));
    cargo_does(&scene, &["sleep 60"]);
    let refused = refusal(edited(&cargo, "src/lib.rs"));
    assert_eq!(refused, "overran: a build went past its time limit of 0.0 s");
    cargo_does(&scene, &["sleep 0.1"]);
    assert!(cargo.build(Program::Edited(&[]), FIRST).is_ok());
}

#[test]
fn an_endless_build_of_the_checkout_blocks() {
    let mut scene = demo(&[]);
    scene.policy.build_time = Duration::from_millis(50);
    cargo_does(&scene, &["sleep 60"]);
    let refused = refusal(runner(&scene.open()).build(Program::Edited(&[]), FIRST));
    assert!(refused.starts_with("blocked: the build did not finish"), "{refused}");
}
