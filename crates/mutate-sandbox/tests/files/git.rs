//! Git in a copy.

use crate::scene::{Scene, contents, crowd, held, sh};

const COMMIT: &str = "git init -q -b main; git add -A; git commit -qm one; git tag -am v1 v1";
const LOOK: &str = "git rev-parse HEAD; git ls-files; git describe --dirty; git status -sb";
const MEDDLE: &str = "echo 2 > a; git commit -qam two; git tag v2; git config a.b c; git gc -q";

#[test]
fn git_answers_as_in_the_checkout_and_writes_only_to_the_copy() {
    let mut scene = Scene::new(&[("a", "1")]);
    sh(&scene.root, &format!("{COMMIT}; git worktree add -q ../linked"));
    for name in ["project", "linked"] {
        scene.root.set_file_name(name);
        let expected = sh(&scene.root, LOOK);
        let before = contents(scene.root.parent().unwrap());
        let sandbox = scene.open();
        let copy = held(&sandbox);
        assert_eq!(sh(copy.root(), LOOK), expected);
        assert_eq!(sh(copy.root(), "git rev-parse --show-toplevel"), copy.root());
        assert_eq!(copy.restore().unwrap(), [""; 0]);
        sh(copy.root(), MEDDLE);
        assert_eq!(contents(scene.root.parent().unwrap()), before);
        copy.restore().unwrap();
        assert_eq!(sh(copy.root(), LOOK), expected);
    }
}

#[test]
fn submodule_is_copied_with_a_repository_of_its_own() {
    let scene = Scene::new(&[("a", "1")]);
    crowd(&scene, "../library/src");
    sh(&scene.root.join("../library"), &format!("echo 1 > a; {COMMIT}"));
    let add = "git init -q -b main; git -c protocol.file.allow=always submodule -q add ../library";
    sh(&scene.root, &format!("{add}; {COMMIT}"));
    let look = format!("git submodule status; cd library; {LOOK}");
    let expected = sh(&scene.root, &look);
    let before = contents(&scene.root);
    let sandbox = scene.open();
    let copy = held(&sandbox);
    assert_eq!(sh(copy.root(), &look), expected);
    sh(copy.root(), &format!("cd library; echo 2 > src/7; {MEDDLE}"));
    assert_eq!(contents(&scene.root), before);
}
