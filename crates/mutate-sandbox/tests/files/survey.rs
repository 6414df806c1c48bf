//! What a copy has of each kind of thing in and around the checkout.

use std::collections::BTreeMap;

use mutate_sandbox::Checkout;

use crate::scene::{Scene, contents, crowd, held, sh, write};

#[test]
fn modes_and_links_are_kept_and_links_into_the_checkout_lead_into_the_copy() {
    let scene = Scene::new(&[("bin/run", "echo ran"), ("data", "real")]);
    sh(
        &scene.root,
        r#"chmod +x bin/run; ln -s data near; ln -s "$PWD/data" far; ln -s none lost; mkfifo pipe"#,
    );
    let sandbox = scene.open();
    let script = "echo copy > data; bin/run; cat near far; readlink lost";
    assert_eq!(sh(held(&sandbox).root(), script), "ran\ncopy\ncopy\nnone");
}

#[test]
fn paths_that_leave_the_checkout_find_what_they_find_from_it() {
    let scene = Scene::new(&[("a", "1")]);
    write(&scene.root.join("../sibling/b"), "2");
    write(&scene.root.join("../.cargo/config.toml"), "3");
    write(&scene.top.join("c"), "4");
    let script = "cat ../project/a ../sibling/b ../.cargo/config.toml ../../c";
    assert_eq!(sh(held(&scene.open()).root(), script), "1234");
}

#[test]
fn overlay_takes_the_place_of_the_disk_and_hidden_files_are_left_out() {
    let scene = Scene::new(&[("a", "disk"), ("untracked", "disk")]);
    let overlay = BTreeMap::from([("a".into(), "index".into()), ("d/b".into(), "index".into())]);
    let checkout = Checkout { overlay, hidden: vec!["untracked".into()], ..scene.checkout() };
    let sandbox = scene.open_with(checkout, &|| {});
    assert_eq!(sh(held(&sandbox).root(), "grep -r . . | sort"), "./a:index\n./d/b:index");
}

#[test]
fn large_ignored_folders_are_linked_unless_tests_write_to_them() {
    let scene = Scene::new(&[("tmp/.keep", "")]);
    for folder in ["node_modules/tmp", "vendor/bundle/gems", "tmp/cache", "storage/ab", "built"] {
        crowd(&scene, folder);
    }
    for file in [
        ".env",
        "db/test.sqlite3",
        "tmp/secret",
        "log/test.log",
        "node_modules/.cache/x",
        "built/CACHEDIR.TAG",
        "own/x",
    ] {
        write(&scene.root.join(file), "1");
    }
    let before = contents(&scene.root);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    assert_eq!(sh(copy.root(), "find . -type l | sort"), "./node_modules/tmp\n./vendor/bundle");
    assert_eq!(sh(copy.root(), "ls"), "db\nlog\nnode_modules\nstorage\ntmp\nvendor");
    let read = "cat .env db/test.sqlite3 tmp/secret node_modules/tmp/7 vendor/bundle/gems/7";
    assert_eq!(sh(copy.root(), read), "111");
    let written = "db/test.sqlite3 log/test.log tmp/cache/7 storage/ab/7 node_modules/.cache/x";
    sh(copy.root(), &format!("echo 2 | tee {written}"));
    assert_eq!(contents(&scene.root), before);
}
