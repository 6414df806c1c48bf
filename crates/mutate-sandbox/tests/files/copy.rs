//! Holding, restoring and dating a copy's files.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use mutate_sandbox::TreeCopy;

use crate::scene::{Scene, contents, held, hold, sh, write};

fn modified(copy: &TreeCopy<'_>, path: &str) -> SystemTime {
    copy.root().join(path).metadata().unwrap().modified().unwrap()
}

#[test]
fn restore_undoes_and_names_what_was_written() {
    let scene = Scene::new(&[("a", "1"), ("b", "2"), ("c", "3"), ("d/e", "4")]);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    hold(&copy, &[("b", "held")]);
    let before = contents(copy.root());
    sh(
        copy.root(),
        "printf 9 > a; rm b; chmod +x c; mkdir -p new/inner; chmod 500 new; echo > own",
    );
    assert_eq!(copy.restore().unwrap(), ["a", "b", "c", "new"]);
    assert_eq!(copy.restore().unwrap(), [""; 0]);
    sh(copy.root(), "rm own");
    assert_eq!(contents(copy.root()), before);
}

#[test]
fn nothing_is_written_through_a_link_that_a_test_left() {
    let scene = Scene::new(&[("a", "1"), ("d/e", "2")]);
    write(&scene.root.join("d/.env"), "secret");
    let before = contents(&scene.root);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    let plant = format!("rm -r a d; ln '{0}/a' a; ln -s '{0}/d' d", scene.root);
    sh(copy.root(), &plant);
    hold(&copy, &[("a", "mutant"), ("d/e", "mutant")]);
    sh(copy.root(), &plant);
    drop(sandbox);
    assert_eq!(contents(&scene.root), before);
}

#[test]
fn every_write_gets_a_second_of_its_own_across_runs() {
    let scene = Scene::new(&[("a.rb", "a + b")]);
    let mut seconds = HashSet::new();
    for _ in 0..2 {
        let sandbox = scene.open();
        let copy = held(&sandbox);
        for text in ["a - b", "a * b", "a / b"] {
            hold(&copy, &[("a.rb", text)]);
            assert!(seconds.insert(copy.root().join("a.rb").metadata().unwrap().mtime()));
        }
    }
}

#[test]
fn exact_times_move_forward_and_never_lie_ahead() {
    let scene = Scene::new(&[("a", "1")]);
    let sandbox = scene.open();
    let copy = sandbox.copy("copy", &[]).unwrap().with_exact_times();
    for files in [&[("a", "2")][..], &[], &[("a", "3")]] {
        let before = SystemTime::now();
        hold(&copy, files);
        assert!((before..=SystemTime::now()).contains(&modified(&copy, "a")));
    }
}

#[test]
fn right_file_keeps_its_time_through_renewal_and_the_next_run() {
    let scene = Scene::new(&[("a", "1"), ("b", "2")]);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    let time = modified(&copy, "a");
    copy.renew().unwrap();
    hold(&copy, &[("b", "3")]);
    assert_eq!(modified(&copy, "a"), time);
    drop(sandbox);
    assert_eq!(modified(&held(&scene.open()), "a"), time);
}

#[test]
fn edit_that_keeps_size_and_time_reaches_the_next_run() {
    let scene = Scene::new(&[("a", "1"), ("gone", "")]);
    held(&scene.open());
    sh(&scene.root, "touch -r a gone; printf 2 > a; touch -r gone a; rm gone");
    assert_eq!(contents(held(&scene.open()).root()), contents(&scene.root));
}

#[test]
fn settled_files_last_until_renewal_and_marked_ones_until_the_next_hold() {
    let scene = Scene::new(&[("a", "1")]);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    let all = || sh(copy.root(), "grep -r . . | sort");
    sh(copy.root(), "mkdir db; echo ready > db/test");
    copy.settle().unwrap();
    sh(copy.root(), "echo booted > pid");
    copy.mark().unwrap();
    sh(copy.root(), "echo used > db/test; echo left > db/journal");
    assert_eq!(copy.restore().unwrap(), ["db/journal", "db/test"]);
    assert_eq!(all(), "./a:1\n./db/test:ready\n./pid:booted");
    hold(&copy, &[]);
    assert_eq!(all(), "./a:1\n./db/test:ready");
    copy.renew().unwrap();
    hold(&copy, &[]);
    assert_eq!(all(), "./a:1");
}

/// A copy of this size is watched, and only the folders that were touched are compared.
#[test]
fn large_copy_is_restored_after_any_series_of_writes() {
    const WRITES: &[&str] = &[
        "echo more >> A/B/0",
        "rm -f A/B/1",
        "chmod +x A/B/2",
        "mkdir -p A/B/new/inner",
        "rm -r A/B; mkdir A/B; echo stray > A/B/stray",
        "cp -R A twin; rm -r A; mv twin A; echo more >> A/B/3",
        "mv A spare; mv B A; mv spare B",
        "rm -r A; ln -s B A",
    ];
    let paths: Vec<_> = (0..2025).map(|n| format!("{}/{}/{}", n % 3, n / 3 % 3, n / 9)).collect();
    let scene = Scene::new(&paths.iter().map(|path| (&**path, &**path)).collect::<Vec<_>>());
    let (sandbox, expected) = (scene.open(), contents(&scene.root));
    let copy = held(&sandbox);
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..24 {
        if random.bool() {
            hold(&copy, &[(&paths[random.usize(..paths.len())], "held")]);
        }
        let (a, b) = (random.u8(..3), random.u8(1..3));
        let script = WRITES[round % WRITES.len()].replace('A', &a.to_string());
        let script = script.replace('B', &((a + b) % 3).to_string());
        sh(copy.root(), &script);
        match random.u8(..3) {
            0 => copy.mark().unwrap(),
            1 => assert!(!copy.restore().unwrap().is_empty(), "{script}"),
            _ => {}
        }
        hold(&copy, &[]);
        assert!(contents(copy.root()) == expected, "round {round}: {script}");
    }
}
