//! A worker's copy of the checkout, from one build to the next.

use expect_test::expect;
use mutate_core::{Program, Runner, Worker};
use mutate_testbed::{FIRST, worker, write};

use super::{project, runner, serves, woven};
use crate::runner::lock;

#[test]
fn the_harness_is_told_the_files_under_test_and_those_to_load() {
    let mut scene = project(&[(".rspec", ""), ("test/b_test.rb", "")]);
    scene.policy.setup = vec![scene.tool("setup", "show PWD MUTATE_WORKER").into()];
    serves(
        &scene,
        r#"boot() { cd "$folder"; log $(ls main.rb) $(cat subjects $suite.tests | tr '\0' '|'); }"#,
    );
    woven(&runner(&scene.open()));
    expect![[r#"
        PWD=<ruby-af1349b9-0>/
        MUTATE_WORKER=0
        main.rb <ruby-af1349b9-0>/lib/a.rb|<ruby-af1349b9-0>/test/a_test.rb|<ruby-af1349b9-0>/test/b_test.rb|
        main.rb <ruby-af1349b9-0>/lib/a.rb|
    "#]].assert_eq(&scene.log());
}

#[test]
fn logs_and_caches_are_not_copied_unless_git_tracks_files_there() {
    let folders = "coverage log tmp/cache/assets tmp/cache/bootsnap tmp/cache/shakapacker \
        tmp/cache/vite tmp/cache/webpacker tmp/other";
    let found = |tracked: &[(&str, &str)]| {
        let scene = project(tracked);
        folders.split_whitespace().for_each(|name| write(&scene.root.join(name).join("old"), ""));
        serves(&scene, "boot() { log $(find . -name old -o -name test.log | sort); }");
        woven(&runner(&scene.open()));
        scene.log()
    };
    assert_eq!(found(&[("log/.keep", ""), ("log/a.log", "")]), "./log/test.log ./tmp/other/old\n");
    assert_eq!(found(&[("log/logger.rb", ""), ("log/.keep", "")]), "./log/old ./tmp/other/old\n");
}

#[test]
fn a_fresh_build_keeps_only_the_harnesss_caches() {
    let scene = project(&[]);
    serves(
        &scene,
        r#"boot() {
        log found $(ls -d made log/made .mutate-ruby/cache) $(ls "$MUTATE_RUBY_DATABASES")
        mkdir -p log; touch made log/made .mutate-ruby/cache "$MUTATE_RUBY_DATABASES/copy"
    }"#,
    );
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    for epoch in [0, 0, 1] {
        runner.build(Program::Edited(&[]), Worker { epoch, ..FIRST }).unwrap();
    }
    expect![[r#"
        found
        stop
        found .mutate-ruby/cache log/made copy
        stop
        found .mutate-ruby/cache
    "#]]
    .assert_eq(&scene.log());
}

#[test]
fn setup_runs_again_for_a_fresh_build() {
    let mut scene = project(&[]);
    scene.policy.setup = vec![scene.tool("setup", "log setup").into()];
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    for epoch in [0, 0, 1] {
        runner.build(Program::Edited(&[]), Worker { epoch, ..FIRST }).unwrap();
    }
    assert_eq!(scene.log(), "setup\nstop\nstop\nsetup\n");
}

#[test]
fn what_tests_write_is_undone_and_what_the_boot_wrote_is_not() {
    let scene = project(&[]);
    serves(&scene, "boot() { touch booted; }");
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    let build = runner.build(Program::Edited(&[]), FIRST).unwrap();
    assert!(!build.restore(worker(1)).unwrap());

    let root = lock(&runner.ruby_worker(FIRST).unwrap()).root().to_owned();
    for (paths, matters) in [(&["a.log", "left"][..], true), (&[], false)] {
        paths.iter().for_each(|path| write(&root.join(path), ""));
        assert_eq!(build.restore(FIRST).unwrap(), matters);
        assert!(root.join("booted").exists() && paths.iter().all(|path| !root.join(path).exists()));
    }
    assert!(!root.join("log").exists());
}
