//! The cache folder over many runs, and on a disk that is too small.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use super::{acting, contents, statuses};
use crate::checkout::Run;

#[test]
fn cache_of_many_worktrees_stays_within_its_size_is_private_and_keeps_no_secret() {
    let checkout = acting(&[("passes", "")]);
    checkout.write(".gitignore", ".env\n").write("ballast", vec![b'x'; 4 << 20]).commit();
    let sh = |script| Run::of(Command::new("sh").args(["-c", script]).current_dir(&checkout.cache));
    let kibibytes = || sh("du -sk | cut -f1").stdout.trim().parse::<u64>().unwrap();

    let mut limit = None;
    for name in ["../one", "../two", "../three"] {
        checkout.git(&["worktree", "add", "-q", "--detach", name]);
        checkout.write(&format!("{name}/.env"), "TOKEN=hush-hush");
        if let Some(limit) = limit {
            let settings = format!("[limits]\ncache-size = \"{limit}KiB\"\n");
            checkout.write(&format!("{name}/mutate.toml"), settings);
        }
        assert_eq!(statuses(&checkout.report(&["--all", "-C", name])), ["survived"]);
        assert!(kibibytes() <= *limit.get_or_insert(kibibytes() * 5 / 2));
    }
    assert_eq!(
        fs::read_dir(checkout.cache.join("copies"))
            .unwrap()
            .flatten()
            .filter(|e| e.path().is_dir())
            .count(),
        2
    );
    assert_eq!(checkout.cache.metadata().unwrap().mode() & 0o777, 0o700);
    assert_eq!(sh("grep -rl hush-hush .").stdout, "");
}

#[test]
fn full_disk_blocks_by_name_and_the_next_run_is_right() {
    let checkout = acting(&[("fails", "panic!()")]);
    fs::create_dir(&checkout.cache).unwrap();
    let before = contents(&checkout.root);
    // The first size stops the sandbox from being made, and the second stops the build.
    for size in ["4k", "1m"] {
        let script = r#"mount -t tmpfs -o "size=$1" small "$MUTATE_CACHE_DIR"
            "$0" --all --format json
            mount -t tmpfs -o remount,size=1g small "$MUTATE_CACHE_DIR" && "$0" --all >&2"#;
        let mut small = checkout.command("unshare");
        small.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            env!("CARGO_BIN_EXE_mutate"),
            size,
        ]);
        let run = Run::of(&mut small);
        assert_eq!(run.code, 0, "this needs `unshare` and user namespaces: {}", run.stderr);
        let report = run.report();
        assert_eq!(report.blocked(), ["environment"], "{:#}", report.json["blocked"]);
        let message = report.json["blocked"][0]["message"].as_str().unwrap();
        assert!(message.contains("is full"), "{message}");
    }
    assert_eq!(contents(&checkout.root), before);
}

#[test]
fn a_build_that_was_damaged_in_the_cache_is_made_again() {
    let checkout = acting(&[("fails", "panic!()")]);
    assert_eq!(statuses(&checkout.report(&["--all"])), ["killed"]);
    for pattern in ["demo-*.d", "*.rlib"] {
        let cut = ["-name", pattern, "-print", "-exec", "truncate", "-s", "9", "{}", "+"];
        assert_ne!(Run::of(Command::new("find").arg(&checkout.cache).args(cut)).stdout, "");
        assert_eq!(statuses(&checkout.report(&["--all"])), ["killed"]);
    }
}
