//! What one run leaves for another.

use std::time::Duration;

use crate::scene::{Scene, write};

/// What the next run finds, when this one does `meanwhile` before it saves.
fn left_after(meanwhile: impl FnOnce(&Scene)) -> Vec<u8> {
    let scene = Scene::new(&[("a", "1")]);
    let sandbox = scene.open();
    // A file's times are coarser than the clock.
    std::thread::sleep(Duration::from_millis(20));
    meanwhile(&scene);
    let memories = sandbox.memories("settings").unwrap();
    memories.save(1, &7_u8);
    memories.load(1).collect()
}

#[test]
fn a_run_whose_checkout_was_edited_leaves_no_memory() {
    assert_eq!(left_after(|scene| write(&scene.root.join("ignored"), "2")), [7]);
    assert_eq!(left_after(|scene| write(&scene.root.join("a"), "2")), [0; 0]);
    assert_eq!(left_after(|scene| std::fs::remove_file(scene.root.join("a")).unwrap()), [0; 0]);
}
