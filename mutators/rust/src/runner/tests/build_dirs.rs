use std::fs;
use std::sync::Arc;

use expect_test::expect;
use mutate_core::{Program, Runner, Worker};
use mutate_testbed::{FIRST, Scene, worker, write};

use super::script::{LIBRARY, cargo_does};
use super::{built, demo, runner, workspace};
use crate::runner::seed::names;

const LOCK_FILE: &str = "package = [{ name = 'demo' }, { name = 'dep', source = 's' }]";

#[test]
fn a_plan_tells_the_wrapper_what_to_compile_and_how() {
    let files = [("Cargo.lock", LOCK_FILE), ("examples/a.rs", "")];
    let mut scene = workspace("", &[("idle", "")], &files);
    scene.set("RUSTC_WRAPPER", "cache");
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let plan = |build_dir| {
        fs::read_to_string(cargo.build_dir(build_dir).unwrap().tools().join("plan.json")).unwrap()
    };
    let plans = scene.portable(plan(None) + "\n" + &plan(Some(1))).replace(",\"", ",\n \"");
    expect![[r#"
        {"members":{"<rust-2de1fd37-woven>/":"Tested",
         "<rust-2de1fd37-woven>/idle":"Idle"},
         "examples":["<rust-2de1fd37-woven>/examples/a.rs"],
         "unneeded":["dep"],
         "lock_file":["<rust-2de1fd37-woven>/Cargo.lock",
         "18c5d75bfefa24b140d62dffe93a4aaa27078fc673606dbd89035f80a73fcff0"],
         "channels":"<kept>/stores/rust-2de1fd37/channels",
         "wrapper":"cache",
         "debug_info":false,
         "stops_endless_constants":false}
        {"members":{"<rust-2de1fd37-1>/":"Tested",
         "<rust-2de1fd37-1>/idle":"Idle"},
         "examples":["<rust-2de1fd37-1>/examples/a.rs"],
         "unneeded":["dep"],
         "lock_file":["<rust-2de1fd37-1>/Cargo.lock",
         "18c5d75bfefa24b140d62dffe93a4aaa27078fc673606dbd89035f80a73fcff0"],
         "channels":null,
         "wrapper":"cache",
         "debug_info":false,
         "stops_endless_constants":true}"#]]
    .assert_eq(&plans);
}

#[test]
fn packages_that_only_idle_members_need_are_passed_over() {
    let lock_file = "package = [
        { name = 'demo', dependencies = ['ours'] }, { name = 'ours', source = 's' },
        { name = 'idle', dependencies = ['theirs'] }, { name = 'theirs', source = 's' },
    ]";
    let scene = workspace("", &[("idle", "")], &[("Cargo.lock", lock_file)]);
    let sandbox = scene.open();
    let plan =
        fs::read_to_string(runner(&sandbox).build_dir(None).unwrap().tools().join("plan.json"));
    assert!(plan.unwrap().contains(r#""unneeded":["theirs"]"#));
}

#[test]
fn a_slow_constant_of_the_projects_own_is_not_stopped_in_edits() {
    let scene = demo(&[]);
    cargo_does(&scene, &[&LIBRARY.spins(""), "status=0"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let plan = fs::read_to_string(cargo.build_dir(Some(0)).unwrap().tools().join("plan.json"));
    assert!(plan.unwrap().contains(r#""stops_endless_constants":false"#));
}

#[test]
fn a_build_dir_has_links_to_this_program_and_is_made_once() {
    let scene = demo(&[]);
    for _run in 0..2 {
        let sandbox = scene.open();
        let cargo = runner(&sandbox);
        let build_dir = cargo.build_dir(None).unwrap();
        for role in ["rustc", "rustdoc", "runner"] {
            let link = build_dir.root.join(format!("target/mutate/mutate-as-{role}"));
            assert_eq!(fs::read_link(link).unwrap(), std::env::current_exe().unwrap());
        }
        fs::remove_file(build_dir.tools().join("plan.json")).unwrap();
        assert!(Arc::ptr_eq(&build_dir, &cargo.build_dir(None).unwrap()));
        assert!(!build_dir.tools().join("plan.json").exists());
    }
}

#[test]
fn the_users_output_is_not_copied_but_seeds_the_woven_build_dir_which_seeds_the_others() {
    let scene =
        demo(&[("Cargo.lock", LOCK_FILE), (".cargo/config.toml", "build.target-dir = 'out'")]);
    for path in ["out/debug/.fingerprint/dep-1/a", "out/debug/build/dep-1/output", "target/old"] {
        write(&scene.root.join(path), "");
    }
    let look = "log $(ls -d out target/old target/debug/build/*)";
    cargo_does(&scene, &[look, "cd target/debug; mkdir -p .fingerprint/dep-2 build/dep-2"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    cargo.build(Program::Edited(&[]), worker(1)).unwrap();
    assert_eq!(
        scene.log(),
        "target/debug/build/dep-1\ntarget/debug/build/dep-1 target/debug/build/dep-2\n"
    );
}

#[test]
fn a_seed_in_cargos_newer_layout_is_still_there_when_cargo_starts() {
    let scene = demo(&[("Cargo.lock", LOCK_FILE)]);
    for path in ["fingerprint/lib", "out/libdep-1.rlib"] {
        write(&scene.root.join("target/debug/build/dep/1").join(path), "");
    }
    cargo_does(&scene, &["log $(ls target/debug/build/dep/1/out)"]);
    built(&runner(&scene.open()));
    assert_eq!(scene.log(), "libdep-1.rlib\n");
}

#[test]
fn what_one_woven_build_dir_has_built_seeds_the_next() {
    let scene = demo(&[("Cargo.lock", LOCK_FILE)]);
    let build = "mkdir -p target/debug; cd target/debug; mkdir -p .fingerprint/dep-2 build/dep-2";
    cargo_does(&scene, &["log $(ls target/debug/build)", build]);
    built(&runner(&scene.open()));
    built(&runner(&scene.open().apart_as("base-")));
    assert_eq!(scene.log(), "\ndep-2\n");
}

#[test]
fn a_lock_file_that_cargo_makes_is_shared_by_all_build_dirs() {
    let scene = demo(&[]);
    cargo_does(&scene, &["log $(cat Cargo.lock); echo made >Cargo.lock"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    cargo.build(Program::Edited(&[]), Worker { epoch: 1, ..worker(1) }).unwrap();
    assert_eq!(scene.log(), "\nmade\n");
}

#[test]
fn what_was_built_stays_until_the_compiler_or_the_debug_information_changes() {
    let mut scene = demo(&[]);
    let kept = |scene: &Scene| {
        let sandbox = scene.open();
        let build_dir = runner(&sandbox).build_dir(None).unwrap();
        let (marker, plan) =
            (build_dir.target().join("marker"), build_dir.tools().join("plan.json"));
        let time = format!("{:?}", plan.metadata().unwrap().modified());
        let kept = fs::read_to_string(&marker).map(|earlier| assert_eq!(earlier, time));
        write(&marker, &time);
        kept.is_ok()
    };
    assert_eq!([kept(&scene), kept(&scene)], [false, true]);
    write(&scene.top.join("release"), "96");
    assert_eq!([kept(&scene), kept(&scene)], [false, true]);
    scene.set("RUST_BACKTRACE", "1");
    assert_eq!([kept(&scene), kept(&scene)], [false, true]);
}

#[test]
fn a_sweep_takes_what_tests_left_in_the_target_folder_and_keeps_builds() {
    let scene = demo(&[]);
    let sandbox = scene.open();
    let build_dir = runner(&sandbox).build_dir(None).unwrap();
    let kept = ".future-incompat-report.json .rustc_info.json CACHEDIR.TAG debug/.fingerprint/a \
        nested/wasm/debug/.cargo-lock";
    let fill =
        |paths: &str| paths.split_whitespace().for_each(|p| write(&build_dir.target().join(p), ""));
    fill(kept);
    assert!(!build_dir.sweep().unwrap());
    fill("stray deep/a/b/c/.cargo-lock tmp/file tmp/folder/file");
    assert!(build_dir.sweep().unwrap());
    let mut left = names(&build_dir.target());
    left.sort();
    assert_eq!(
        left.join(" "),
        ".future-incompat-report.json .rustc_info.json CACHEDIR.TAG debug mutate nested tmp"
    );
    assert_eq!(names(&build_dir.target().join("tmp")), [""; 0]);
}

#[test]
fn what_a_build_writes_in_the_tree_stays_until_a_fresh_one() {
    let scene = demo(&[]);
    cargo_does(&scene, &["log found $(ls made target/stray); touch made target/stray"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    for program in [Program::Woven(&[]), Program::Edited(&[])] {
        for epoch in [0, 0, 1] {
            cargo.build(program, Worker { epoch, ..FIRST }).unwrap();
        }
        assert_eq!(scene.log(), "found\nfound made\nfound\n");
    }
}

#[test]
fn the_setup_of_every_worker_of_a_tree_runs_before_its_build() {
    let mut scene = demo(&[]);
    scene.policy.jobs = 2;
    scene.policy.setup = vec![scene.tool("setup", "log setup $MUTATE_WORKER \"$PWD\"").into()];
    cargo_does(&scene, &["log cargo $MUTATE_WORKER"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    cargo.build(Program::Edited(&[]), worker(2)).unwrap();
    expect![[r#"
        setup 0 <rust-2de1fd37-woven>/
        setup 1 <rust-2de1fd37-woven>/
        cargo 0
        setup 2 <rust-2de1fd37-2>/
        cargo 2
    "#]]
    .assert_eq(&scene.log());
}
