//! Running tests, and reading what their switches recorded.

use std::time::Duration;

use expect_test::expect;
use mutate_core::{Edit, Limits, Observation, Program, Runner, Source, Test, Trial};
use mutate_testbed::{FIRST, Scene, digits, spelled_out, summary, trial, unwrap_err, write};

use super::script::{LIBRARY, OWN_MAIN, UNIT_TESTS, cargo_does, harness};
use super::suites::RUSTDOC;
use super::{built, demo, runner};
use crate::runner::callback::Launch;

/// `mark AT VALUE` writes a byte of the channel.
const MARK: &str =
    r#"mark() { printf "\\$2" | dd of="$MUTATE_CHANNEL" bs=1 seek=$1 conv=notrunc 2>/dev/null; }"#;

/// Passes every test that it is given.
const PASS: &str = r#"printf '\ntest result: ok. %s passed; 0 failed' $(($# - 5))"#;

/// With the suites `lib`, `test/own` and `doc`, and the switches 0 to 2.
fn project() -> Scene {
    let scene = demo(&[]);
    harness(&scene, "unit", "a b", "");
    scene.tool("rustdoc", RUSTDOC);
    let suites = [UNIT_TESTS.tested("filter"), OWN_MAIN.tested("given"), LIBRARY.documented("")];
    cargo_does(&scene, &[&suites.concat()]);
    scene
}

/// Gives `job` a way to run trials on the woven program.
fn with_worker(scene: &Scene, job: impl FnOnce(&mut dyn FnMut(&Trial<'_>) -> Observation)) {
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    let build = cargo.build(Program::Woven(&[digits("src/lib.rs", "0 1 2")]), FIRST).unwrap();
    job(&mut |trial| build.run(FIRST, trial).unwrap());
}

fn tests(suite: &str, selectors: &[&str]) -> Vec<Test> {
    let test = |selector: &&str| Test {
        suite: suite.into(),
        selector: (*selector).into(),
        ..Test::default()
    };
    selectors.iter().map(test).collect()
}

fn doctests(items: &[&str]) -> Vec<Test> {
    let keys: Vec<_> = items.iter().map(|item| format!("src/lib.rs - {item} #0000")).collect();
    tests("doc", &Vec::from_iter(keys.iter().map(String::as_str)))
}

#[test]
fn a_harness_runs_the_named_tests_in_one_process() {
    let scene = project();
    harness(&scene, "unit", "a b", &format!("log \"$@\"; {PASS}; echo warning >&2"));
    with_worker(&scene, |run| {
        let seen = run(&trial(&tests("lib", &["b", "a"])));
        assert_eq!(summary(&seen), "0 Passed, 1 Passed");
        assert_eq!(seen.output, "\ntest result: ok. 2 passed; 0 failedwarning\n");
        assert_eq!((seen.runs[0].time, seen.usage.written > 0), (None, true));
        assert_eq!(
            scene.log(),
            "--exact --include-ignored --test-threads=1 --format=pretty --color=never b a\n"
        );

        let alone = run(&trial(&tests("lib", &["a"])));
        assert_eq!(alone.runs[0].time, Some(alone.usage.time));
        assert!(alone.usage.cpu > Duration::ZERO && alone.usage.memory > 0);
        assert_eq!(summary(&run(&trial([]))), "");
    });
}

#[test]
fn very_many_names_are_split_among_processes() {
    let scene = project();
    harness(&scene, "unit", "a", &format!("log $(($# - 5)); {PASS}"));
    with_worker(&scene, |run| {
        let long = "x".repeat(1015);
        let seen = run(&trial(&tests("lib", &[&["a"], &[long.as_str(); 99][..]].concat())));
        assert!(seen.runs.iter().map(|run| run.index).eq(0..100));
        assert_eq!(scene.log(), "96\n4\n");
        assert_eq!(summary(&run(&trial(&tests("lib", &[&"x".repeat(100_000)])))), "0 Passed");
    });
}

#[test]
fn a_binary_with_its_own_main_speaks_through_its_exit_status() {
    let (scene, own) = (project(), tests("test/own", &["", ""]));
    with_worker(&scene, |run| {
        let unstarted = summary(&run(&trial(&own)));
        assert!(unstarted.starts_with("fault: the test binary did not start: "), "{unstarted}");

        scene.tool("own", "log \"$@\"; wc -l <\"$TOP/log\"; [ $(wc -l <\"$TOP/log\") = 2 ]");
        let seen = run(&trial(&own));
        assert_eq!((&*summary(&seen), seen.output.trim()), ("0 Failed, 1 Passed", "1"));
        assert_eq!(Some(seen.usage.time), seen.runs.iter().map(|run| run.time).sum());
        assert_eq!(scene.log(), "given\ngiven\n");
        assert_eq!(summary(&run(&Trial { stop_at_failure: true, ..trial(&own) })), "0 Failed");

        scene.tool(
            "own",
            "if mkdir \"$TOP/ran\" 2>/dev/null; then echo first; else echo second; exit 1; fi",
        );
        let seen = run(&Trial { stop_at_failure: true, ..trial(own.iter().chain(&own)) });
        assert_eq!((&*summary(&seen), &*seen.output), ("0 Passed, 1 Failed", "second\n"));

        scene.tool("own", "sleep 60");
        let limits = Limits::time(Duration::from_millis(20));
        assert_eq!(summary(&run(&Trial { limits, ..trial(&own) })), "0 Exceeded(Time)");
    });
}

#[test]
fn a_trials_processes_share_its_time() {
    let scene = project();
    scene.tool("own", "sleep 0.1");
    with_worker(&scene, |run| {
        let limits = Limits::time(Duration::from_millis(250));
        let seen = summary(&run(&Trial { limits, ..trial(&tests("test/own", &[""; 20])) }));
        assert!(seen.ends_with("Exceeded(Time)"), "{seen}");
    });
}

#[test]
fn a_switch_is_on_only_while_its_trial_runs() {
    let (scene, own) = (project(), tests("test/own", &[""]));
    scene.tool(
        "own",
        r#"log $(od -An -tu4 -N4 "$MUTATE_CHANNEL") $(wc -c <"$MUTATE_CHANNEL")
        ln -sf "$MUTATE_CHANNEL" "$TOP/channel""#,
    );
    with_worker(&scene, |run| {
        run(&trial(&own));
        run(&Trial { mutant: Some(2), ..trial(&own) });
        assert_eq!(scene.log(), "0 1048584\n3 1048584\n");
        assert_eq!(std::fs::read(scene.top.join("channel")).unwrap()[..4], [0; 4]);
    });
}

#[test]
fn the_channel_tells_what_was_reached_and_whether_comparisons_differed() {
    let (scene, own) = (project(), tests("test/own", &[""]));
    with_worker(&scene, |run| {
        let mut check = |marks: &str, mutant, expected: &str| {
            scene.tool("own", &format!("{MARK}\n{marks}"));
            let seen = run(&Trial { mutant, trace: mutant.is_none(), ..trial(&own) });
            assert_eq!(summary(&seen), format!("0 Passed{expected}"), "{marks}");
        };
        check("mark 8 2; mark 10 1; mark 11 1", None, " {2}, persistent {0}");
        check("mark 8 2; mark 10 1", Some(0), ", fired");
        check("mark 8 2; mark 10 1", Some(1), "");
        check("mark 8 2; mark 10 1", Some(2), ", fired");
        check("mark 4 1", Some(0), ", agreed");
        check("mark 4 1; mark 5 1; mark 6 1", Some(0), ", differed");
        check("mark 4 1; mark 6 1", Some(0), "");
    });
}

#[test]
fn what_one_process_of_a_trial_recorded_is_kept() {
    let scene = project();
    let once = "if mkdir \"$TOP/once\"; then mark 8 1; mark 5 1; else mark 4 1; fi";
    scene.tool("own", &format!("{MARK}\n{once}"));
    with_worker(&scene, |run| {
        let seen = run(&Trial { mutant: Some(0), ..trial(&tests("test/own", &["", ""])) });
        assert_eq!(summary(&seen), "0 Passed, 1 Passed, fired, differed");
    });
}

#[test]
fn long_output_keeps_its_start_and_its_end() {
    let (scene, own) = (project(), tests("test/own", &[""]));
    with_worker(&scene, |run| {
        let mut output = |dots: usize| {
            scene.tool("own", &format!("printf 'a%s%sz' $(head -c {dots} /dev/zero | tr '\\0' .)"));
            run(&trial(&own)).output
        };
        assert_eq!(output(16382), format!("a{}z", ".".repeat(16382)));
        assert_eq!(output(20000), format!("a{0}\n[...]\n{0}z", ".".repeat(8191)));
    });
}

#[test]
fn a_doctest_runs_in_its_packages_folder_or_is_known_already() {
    let scene = project();
    scene.tool(
        "doctest",
        "show PWD RUSTDOC_DOCTEST_RUN_NB_TEST; [ $RUSTDOC_DOCTEST_RUN_NB_TEST = 0 ]",
    );
    with_worker(&scene, |run| {
        let seen = run(&trial(&doctests(&["runs", "panics", "unrun", "gone"])));
        assert_eq!(summary(&seen), "0 Passed, 1 Passed, 2 Passed, 3 Skipped");
        expect![[r#"
            PWD=<rust-2de1fd37-woven>/
            RUSTDOC_DOCTEST_RUN_NB_TEST=0
            PWD=<rust-2de1fd37-woven>/
            RUSTDOC_DOCTEST_RUN_NB_TEST=1
        "#]]
        .assert_eq(&scene.log());
    });
    let scene = project();
    write(&scene.top.join("unmergeable"), "");
    with_worker(&scene, |run| {
        let seen = run(&trial(&doctests(&["broken"])));
        assert_eq!((&*summary(&seen), &*seen.output), ("0 Failed", "it does not compile\n"));
    });
}

#[test]
fn a_doctest_that_fails_unmutated_only_when_merged_stands_alone_from_then_on() {
    let (scene, runs) = (project(), doctests(&["runs"]));
    scene.tool("doctest", "[ -z \"$RUSTDOC_DOCTEST_RUN_NB_TEST\" ]");
    with_worker(&scene, |run| {
        let mutated = Trial { mutant: Some(0), ..trial(&runs) };
        let endings = [&mutated, &trial(&runs), &mutated].map(|trial| summary(&run(trial)));
        assert_eq!(endings, ["0 Failed", "0 Passed", "0 Passed"]);
        scene.tool("doctest", "exit 1");
        assert_eq!(summary(&run(&trial(&runs))), "0 Failed");
    });

    scene.tool("doctest", "[ -z \"$RUSTDOC_DOCTEST_RUN_NB_TEST\" ]");
    let sandbox = scene.open();
    let ending = |edits| {
        let cargo = runner(&sandbox);
        built(&cargo);
        let build = cargo.build(Program::Edited(edits), FIRST).unwrap();
        summary(&build.run(FIRST, &trial(&runs)).unwrap())
    };
    let edit = [(&Source::new("src/lib.rs", ""), &Edit::new(0..0, "x"))];
    assert_eq!([ending(&edit), ending(&[])], ["0 Failed", "0 Passed"]);
    cargo_does(&scene, &[&LIBRARY.documented("--edition=2024")]);
    assert_eq!(ending(&[]), "0 Failed", "this edition merges in `cargo test` too");
}

#[test]
fn a_suite_that_does_not_compile_is_a_fault_and_one_that_is_unknown_blocks() {
    let scene = project();
    scene.tool("rustdoc", "echo broken >&2");
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    let build = built(&cargo);
    assert_eq!(
        summary(&build.run(FIRST, &trial(&doctests(&["runs"]))).unwrap()),
        "fault: broken\n"
    );
    assert_eq!(unwrap_err(build.run(FIRST, &trial(&tests("other", &[""])))).code(), "environment");
}

#[test]
fn what_a_test_writes_in_the_tree_or_the_target_folder_is_undone() {
    let scene = project();
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    let (build, root) = (built(&cargo), cargo.build_dir(None).unwrap().root.clone());
    for paths in [&["left"][..], &["target/left"], &["left", "target/left"], &[]] {
        paths.iter().for_each(|path| write(&root.join(path), ""));
        assert_eq!(build.restore(FIRST).unwrap(), !paths.is_empty());
        assert!(paths.iter().all(|path| !root.join(path).exists()));
    }
}

#[test]
fn a_test_gets_cargos_environment_without_what_could_hide_a_kill() {
    let mut scene = demo(&[(".cargo/config.toml", "target.some-host.runner = 'bin/run /other'")]);
    let command = |scene: &Scene, snapshots: Option<&str>| {
        let sandbox = scene.open();
        let cargo = runner(&sandbox);
        let build_dir = cargo.build_dir(None).unwrap();
        let names = "KEPT TMPDIR TMP TEMP MUTATE_WORKER CARGO_MAKEFLAGS RUSTDOC MUTATE_CARGO_WANTED \
            CARGO_TARGET_SOME_HOST_RUNNER RUST_BACKTRACE INSTA_UPDATE UPDATE_EXPECT";
        let mut env: Vec<_> =
            names.split_whitespace().map(|name| (name.into(), "1".into())).collect();
        env.extend(
            snapshots.map(|path| ("INSTA_WORKSPACE_ROOT".into(), scene.root.join(path).into())),
        );
        let launch = Launch {
            rustdoc: false,
            argv: vec![],
            dir: "/dir".into(),
            env: env.into_iter().collect(),
        };
        let command = cargo.command(
            &build_dir,
            &launch,
            cargo.behind_runner(&build_dir, vec!["binary".into()]),
        );
        scene.portable(spelled_out(&command))
    };
    expect![[r#"
        /dir$ <rust-2de1fd37-woven>/bin/run /other binary
        no BLESS
        no EXPECTORATE
        no GOLDIE_UPDATE
        INSTA_FORCE_PASS=0
        no INSTA_FORCE_UPDATE
        no INSTA_FORCE_UPDATE_SNAPSHOTS
        INSTA_UPDATE=no
        INSTA_WORKSPACE_ROOT=<rust-2de1fd37-woven>
        no K9_UPDATE_SNAPSHOTS
        KEPT=1
        no MACROTEST
        no REGENERATE_GOLDENFILES
        no RUSTC_BLESS
        no RUST_BACKTRACE
        no RUST_TEST_NOCAPTURE
        no SNAPSHOTS
        no TRYBUILD
        no TRYCMD
        no UPDATE_EXPECT
        no UPDATE_GOLDENFILES
        no UPDATE_SNAPSHOTS
    "#]]
    .assert_eq(&command(&scene, None));
    scene.set("RUST_BACKTRACE", "1");
    let given = command(&scene, Some("snapshots"));
    assert!(
        given.contains("RUST_BACKTRACE=1")
            && given.contains("ROOT=<rust-2de1fd37-woven>/snapshots")
    );
}
