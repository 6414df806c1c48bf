//! How Cargo is called.

use expect_test::expect;
use mutate_core::{Limits, Program, Runner};
use mutate_testbed::{FIRST, refusal};

use super::script::{LIBRARY, OWN_MAIN, cargo_does};
use super::{built, demo, manifest, runner, runner_with, workspace};
use crate::runner::seed::names;

#[test]
fn cargo_builds_in_the_build_dir_and_calls_us_back() {
    let mut scene = demo(&[]);
    scene.policy.jobs = 3;
    let shown = "show PWD CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR CARGO_BUILD_JOBS RUSTC_WRAPPER \
        RUSTDOC CARGO_TARGET_SOME_HOST_RUNNER MUTATE_CARGO_WANTED RUSTUP_TOOLCHAIN";
    cargo_does(&scene, &["log cargo \"$@\"", shown]);
    let sandbox = scene.open();
    let cargo = runner_with(&sandbox, "--offline");
    built(&cargo);
    expect![[r#"
        cargo test --message-format=json --color=never --offline
        PWD=<rust-2de1fd37-woven>
        CARGO_TARGET_DIR=<rust-2de1fd37-woven>/target
        CARGO_BUILD_BUILD_DIR=<rust-2de1fd37-woven>/target
        CARGO_BUILD_JOBS=3
        RUSTC_WRAPPER=<rust-2de1fd37-woven>/target/mutate/mutate-as-rustc
        RUSTDOC=<rust-2de1fd37-woven>/target/mutate/mutate-as-rustdoc
        CARGO_TARGET_SOME_HOST_RUNNER=target/mutate/mutate-as-runner
        MUTATE_CARGO_WANTED=null
        RUSTUP_TOOLCHAIN=named
    "#]]
    .assert_eq(&scene.log());
    built(&cargo);
    assert_eq!(
        names(&cargo.worker_dirs.folder).len(),
        1,
        "one worker_dir serves, and keeps no output"
    );
    assert_eq!(cargo.notices(), []);
}

#[test]
fn a_library_that_cargo_test_leaves_out_is_built_first() {
    let scene = demo(&[("Cargo.toml", &manifest("demo", "[lib]\ntest = false\ndoctest = false"))]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let call = |status| {
        let build = format!("{}{}exit {status}", LIBRARY.compiled(""), LIBRARY.rebuilt());
        let test = OWN_MAIN.compiled("") + &OWN_MAIN.rebuilt();
        cargo_does(&scene, &[&format!("log $1; [ $1 = test ] || {{ {build}; }}"), &test]);
        let limits = Limits::time(scene.policy.build_time);
        let (_, messages) = cargo.call(&cargo.build_dir(None).unwrap(), 0, &None, limits).unwrap();
        (scene.log(), messages.units.len(), messages.rebuilt.len())
    };
    assert_eq!(call(0), ("build\ntest\n".to_owned(), 2, 2));
    assert_eq!(call(1), ("build\n".to_owned(), 1, 1));
}

#[test]
fn members_beyond_the_default_ones_are_left_out_if_the_first_build_fails_with_them() {
    let needs = "[dependencies]\ndemo.path = '..'";
    let scene = workspace("", &[("a", needs), ("b", needs)], &[]);
    let sandbox = scene.open();
    let tested = "shift 3; log \"$*\" $(grep -o Tested target/mutate/plan.json)";
    cargo_does(&scene, &[tested, "[ $# = 0 ] || exit 101"]);
    let cargo = runner(&sandbox);
    built(&cargo);
    expect![[r#"
        --package=a@0.1.0 --package=demo@0.1.0 --package=b@0.1.0 Tested Tested Tested
         Tested
        [Notice { code: "members_left_out", message: "the tests of a, b did not judge: they can reach the change, but the workspace does not build with them. To choose the members yourself, set `test-args` under `[rust]`." }]"#]].assert_eq(&format!("{}{:?}", scene.log(), cargo.notices()));

    cargo_does(&scene, &["log call; exit 101"]);
    let broken = runner(&sandbox);
    assert_eq!(refusal(broken.build(Program::Woven(&[]), FIRST)), "rejected: ");
    assert_eq!((scene.log(), broken.notices()), ("call\ncall\n".to_owned(), vec![]));

    cargo_does(&scene, &[]);
    let whole = runner(&sandbox);
    built(&whole);
    cargo_does(&scene, &["log call; exit 101"]);
    assert_eq!(refusal(whole.build(Program::Edited(&[]), FIRST)), "rejected: ");
    assert_eq!((scene.log(), whole.notices()), ("call\n".to_owned(), vec![]));
}
