//! Which suites and tests a build has.

use expect_test::expect;
use mutate_core::{Batching, Build, Loading, Program, Runner, Test};
use mutate_testbed::{FIRST, Scene, refusal, write};

use super::script::{Crate, LIBRARY, OWN_MAIN, UNIT_TESTS, cargo_does, harness};
use super::{built, demo, runner, workspace};

/// Its doctests are `runs`, `panics`, `unrun` and, if they are not merged, `broken`.
/// `tools/doctest` is their binary.
pub(super) const RUSTDOC: &str = r#"case $* in
*--merge-doctests*)
  [ -e "$TOP/unmergeable" ] && exit 1
  cd "$MUTATE_DOCTESTS" && mkdir merged-1 && cd merged-1 || exit
  printf '#!/bin/sh\nexec "%s/tools/doctest"\n' "$TOP" >rust_out && chmod +x rust_out
  printf 'RUSTDOC_DOCTEST_RUN_NB_TEST new_doctest(\n"src/lib.rs - %s (line %s)", false, "", 0, %s, %s,\n' \
    runs 1 false false panics 2 false true unrun 3 true false >list ;;
*)
  printf 'test src/lib.rs - %s ... FAILED\n' 'runs (line 1)' 'broken (line 4)'
  printf '\n---- src/lib.rs - %s stdout ----\n%s\n' 'runs (line 1)' "mutate kept $TOP/tools/doctest" \
    'broken (line 4)' 'it does not compile' ;;
esac"#;

fn catalogue(build: &dyn Build) -> String {
    let mut lines = String::new();
    for suite in build.suites() {
        lines += &format!("{}{}\n", suite.name, if suite.costly { " (costly)" } else { "" });
        for Test { name, selector, file, line, suite: own, .. } in build.tests(&suite.name).unwrap()
        {
            assert_eq!(own, suite.name);
            lines += &format!("  {name} | {selector} | {} {line:?}\n", file.unwrap());
        }
    }
    lines
}

#[test]
fn each_binary_that_cargo_would_run_is_a_suite() {
    let scene = demo(&[]);
    harness(&scene, "unit", "same only", "");
    harness(&scene, "tool", "same", "");
    scene.tool("rustdoc", RUSTDOC);
    let crates = [
        UNIT_TESTS,
        Crate("bin", "tool", "src/main.rs", "--test"),
        OWN_MAIN,
        Crate("example", "shown", "examples/shown.rs", ""),
        Crate("bench", "timed", "benches/timed.rs", ""),
        Crate("lib", "foreign", "elsewhere/src/lib.rs", ""),
    ];
    cargo_does(&scene, &[&crates.map(|it| it.tested("")).concat(), &LIBRARY.documented("")]);
    let sandbox = scene.open();
    expect![[r#"
        lib
          lib::same | same | src/lib.rs Some(1)
          only | only | src/lib.rs Some(2)
        bin/tool
          bin/tool::same | same | src/lib.rs Some(1)
        test/own
          test/own | test/own | tests/own.rs None
        example/shown
          example/shown | example/shown | examples/shown.rs None
        bench/timed
          bench/timed | bench/timed | benches/timed.rs None
        doc (costly)
          src/lib.rs - panics (line 2) | src/lib.rs - panics #0000 | src/lib.rs Some(2)
          src/lib.rs - runs (line 1) | src/lib.rs - runs #0000 | src/lib.rs Some(1)
          src/lib.rs - unrun (line 3) | src/lib.rs - unrun #0000 | src/lib.rs Some(3)
    "#]]
    .assert_eq(&catalogue(&*built(&runner(&sandbox))));
}

#[test]
fn in_a_workspace_suites_are_named_after_their_members_and_only_tested_ones_count() {
    let scene = workspace("", &[("idle", "")], &[]);
    let idle = Crate("test", "idle", "idle/tests/a.rs", "");
    cargo_does(&scene, &[&idle.tested(""), &idle.documented(""), &OWN_MAIN.tested("")]);
    let sandbox = scene.open();
    assert_eq!(
        Vec::from_iter(built(&runner(&sandbox)).suites().into_iter().map(|it| it.name)),
        ["demo/test/own"]
    );
}

#[test]
fn a_harness_lists_its_tests_once_and_under_the_users_filters() {
    let scene = demo(&[]);
    scene.tool("unit", "log \"$@\"; show RUSTC_BOOTSTRAP");
    cargo_does(&scene, &[&UNIT_TESTS.tested("--quiet --skip slow")]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    built(&cargo);
    assert_eq!(
        scene.log(),
        "--skip slow --list --format=json -Zunstable-options\nRUSTC_BOOTSTRAP=1\n"
    );

    scene.tool("unit", "echo 'no library' >&2; exit 127");
    assert_eq!(
        refusal(runner(&sandbox).build(Program::Woven(&[]), FIRST)),
        "failed to load: lib cannot list its tests\nno library\n"
    );
}

/// Its rustdoc runs `first` before anything else.
fn documented(arguments: &str, first: &str) -> Scene {
    let scene = demo(&[]);
    scene.tool("rustdoc", &format!("{first}\n{RUSTDOC}"));
    cargo_does(&scene, &[&LIBRARY.documented(arguments)]);
    scene
}

#[test]
fn rustdoc_is_told_to_leave_its_binaries_behind() {
    let shown = "log \"$@\"; show MUTATE_DOCTESTS RUSTC_BOOTSTRAP RUST_TEST_THREADS";
    let mut scene = documented("--target wasm", shown);
    scene.policy.jobs = 3;
    let prepare = |scene: &Scene| {
        let sandbox = scene.open();
        let cargo = runner(&sandbox);
        let build = built(&cargo);
        write(&cargo.build_dir(None).unwrap().tools().join("runtime/wasm/lib__mutate.rlib"), "");
        build.prepare("doc").unwrap();
    };
    prepare(&scene);
    scene.set("RUST_BACKTRACE", "1");
    cargo_does(&scene, &[&LIBRARY.documented("--test-args name")]);
    prepare(&scene);
    expect![[r#"
        src/lib.rs --target wasm -Ldependency=runtime/wasm --extern=__mutate=runtime/wasm/lib__mutate.rlib -Cstrip=debuginfo --cap-lints=allow -Zunstable-options --persist-doctests=merged/demo --test-args=--format=pretty --color=never --merge-doctests=auto
        MUTATE_DOCTESTS=merged/demo
        RUSTC_BOOTSTRAP=1
        RUST_TEST_THREADS=3
        src/lib.rs --test-args name -Ldependency=runtime/host --cap-lints=allow -Zunstable-options --persist-doctests=doctests/demo --test-args=--format=pretty --color=never --test-args=--show-output
        MUTATE_DOCTESTS=doctests/demo
        RUSTC_BOOTSTRAP=1
        RUST_TEST_THREADS=3
    "#]].assert_eq(&scene.log().replace("<rust-2de1fd37-woven>/target/mutate/", ""));
}

const MODE: &str = "log $(basename \"${MUTATE_DOCTESTS%/*}\") $(ls \"$MUTATE_DOCTESTS\")";

#[test]
fn doctests_are_compiled_again_only_when_their_crate_was() {
    let scene = documented("", MODE);
    let library = scene.top.join("libdemo.rlib");
    cargo_does(&scene, &[&LIBRARY.documented(&format!("--extern demo={library}"))]);
    let logs = ["one", "one", "two"].map(|text| {
        if std::fs::read_to_string(&library).ok().as_deref() != Some(text) {
            write(&library, text);
        }
        built(&runner(&scene.open())).prepare("doc").unwrap();
        scene.log()
    });
    assert_eq!(logs, ["merged\n", "", "merged\n"]);
}

#[test]
fn doctests_stand_alone_if_merging_fails_or_is_unknown_to_rustdoc() {
    for (file, log) in [("unmergeable", "merged\ndoctests\n"), ("release", "doctests\n")] {
        let scene = documented("", MODE);
        write(&scene.top.join(file), "94");
        let sandbox = scene.open();
        assert_eq!(built(&runner(&sandbox)).tests("doc").unwrap().len(), 2);
        assert_eq!(scene.log(), log);
    }
}

#[test]
fn a_rustdoc_that_fails_or_is_missing_gives_no_tests() {
    let mut scene = documented("", "echo broken >&2; exit 1");
    let refused = |scene: &Scene| refusal(built(&runner(&scene.open())).prepare("doc"));
    assert_eq!(refused(&scene), "rejected: broken\n");
    scene.set("RUSTDOC", "absent");
    assert!(refused(&scene).starts_with("blocked: cannot start `rustdoc`"));
}

#[test]
fn tests_share_a_process_unless_the_project_uses_nextest() {
    let batching = |files| built(&runner(&demo(files).open())).batching();
    assert_eq!(batching(&[]), Batching::Untraced);
    assert_eq!(batching(&[(".config/nextest.toml", "")]), Batching::Never);
}

#[test]
fn a_poisoned_file_that_builds_is_not_the_one_that_runs() {
    let loading = built(&runner(&demo(&[]).open())).loading(FIRST, "a.rs".into()).unwrap();
    assert!(matches!(loading, Loading::Elsewhere(why) if why.contains("reads a.rs")));
}
