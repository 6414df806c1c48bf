//! The cache folder: its lock, its size and its privacy.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::mpsc;

use camino::Utf8PathBuf;
use mutate_sandbox::{Cache, Checkout, Sandbox, write_atomically};

use crate::scene::{Scene, held, sh, write};

/// A run in another checkout, and the megabyte that it built.
fn build_in(scene: &Scene, checkout: &str) -> (Sandbox, Utf8PathBuf) {
    let sandbox =
        scene.open_with(Checkout { root: scene.top.join(checkout), ..scene.checkout() }, &|| {});
    let product = sandbox.store("target").unwrap().join("product");
    write(&product, &"x".repeat(1 << 20));
    (sandbox, product)
}

#[test]
fn second_run_says_that_it_waits_and_then_has_the_sandboxes() {
    let scene = &Scene::new(&[("a", "1")]);
    let first = scene.open();
    let (say, said) = mpsc::channel();
    std::thread::scope(|scope| {
        let second =
            scope.spawn(move || scene.open_with(scene.checkout(), &|| say.send(()).unwrap()));
        said.recv().unwrap();
        assert!(!second.is_finished());
        drop(first);
        assert_eq!(sh(held(&second.join().unwrap()).root(), "cat a"), "1");
    });
}

#[test]
fn least_recently_used_checkouts_are_evicted_unless_a_run_holds_them() {
    let mut scene = Scene::new(&[]);
    scene.policy.cache_limit = 7 << 19;
    let (_running, in_use) = build_in(&scene, "running");
    let products = ["a", "b", "a", "c"].map(|checkout| build_in(&scene, checkout).1);
    assert!(in_use.exists());
    assert_eq!(products.map(|product| product.exists()), [true, false, true, true]);
}

#[test]
fn checkout_that_is_too_large_by_itself_keeps_only_its_notes() {
    let mut scene = Scene::new(&[]);
    scene.policy.cache_limit = 1 << 19;
    let note = Cache::under(&scene.cache, &scene.top.join("a")).notes().unwrap().join("report");
    write(&note, "");
    let product = build_in(&scene, "a").1;
    assert_eq!((note.exists(), product.exists()), (true, false));
}

#[test]
fn cache_is_private_and_holds_no_ignored_file_after_a_run() {
    let scene = Scene::new(&[("a", "1")]);
    write(&scene.root.join("config/master.key"), "hush");
    let sandbox = scene.open();
    let copy = held(&sandbox);
    sh(copy.root(), "cp config/master.key derived");
    copy.settle().unwrap();
    drop(sandbox);
    assert_eq!(sh(&scene.cache, "find . -type f -exec grep -l hush {} + || true"), "");
    for folder in ["", "kept", "copies"] {
        assert_eq!(scene.cache.join(folder).metadata().unwrap().mode() & 0o777, 0o700);
    }
}

#[test]
fn cache_inside_the_checkout_is_not_copied_not_seen_by_git_and_holds_no_copy() {
    let mut scene = Scene::new(&[("a", "1")]);
    scene.cache = scene.root.join(".mutate");
    let sandbox = scene.open();
    write(&sandbox.store("target").unwrap().join("product"), "");
    let copy = held(&sandbox).root().to_owned();
    assert!(!copy.starts_with(&scene.root));
    assert_eq!(sh(&copy, "find . -type f"), "./a");
    assert_eq!(sh(&scene.root, "git init -q; git status --porcelain"), "?? a");
    drop(sandbox);

    assert!(Cache::under(&scene.cache, &scene.root).clean(&|| {}).unwrap() > 0);
    assert!(!copy.exists());
    fs::remove_dir_all(copy.ancestors().find(|folder| folder.exists()).unwrap()).unwrap();
}

#[test]
fn atomic_write_keeps_a_link_and_a_mode_and_names_a_full_disk() {
    let scene = Scene::new(&[("list", "old")]);
    sh(&scene.root, "chmod 750 list; ln -s list link");
    write_atomically(&scene.root.join("link"), b"new").unwrap();
    assert_eq!(sh(&scene.root, "ls -A; test -x list; test -h link; cat list"), "link\nlist\nnew");
    if cfg!(target_os = "linux") {
        let error = write_atomically("/dev/full".into(), b"new").unwrap_err().to_string();
        assert!(error.starts_with("the disk that holds /dev/full is full"), "{error}");
    }
}
