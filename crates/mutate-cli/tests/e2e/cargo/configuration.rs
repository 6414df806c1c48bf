//! Cargo's configuration and environment are honoured, and the user's files are left alone.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{ADD, check, manifest, project};
use crate::checkout::{Checkout, Run};

fn script(checkout: &Checkout, path: &str, body: &str) {
    checkout.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(checkout.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn tests_get_the_configuration_environment_and_stack_of_cargo_test() {
    let config = r#"[build]
rustflags = ["--cfg", "from_flags"]
rustc-wrapper = "bin/wrapper"
target-dir = "out"
[env]
FROM_CONFIG = "yes"
RUST_MIN_STACK = "33554432"
[target.'cfg(unix)']
runner = "bin/runner given"
"#;
    let library = r#"#[cfg(all(from_flags, not(debug_assertions)))]
pub fn add(a: u32, b: u32) -> u32 { a + b } // killed
#[test] fn adds() {
    let var = |name| std::env::var(name).unwrap();
    assert_eq!([var("FROM_CONFIG"), var("FROM_RUNNER"), var("CARGO_PKG_NAME")], ["yes", "given", "demo"]);
    assert_eq!(env!("FROM_WRAPPER"), "yes");
    assert_eq!(std::env::current_dir().unwrap(), std::path::Path::new(&var("CARGO_MANIFEST_DIR")));
    std::hint::black_box(&mut [0u8; 12 << 20]);
    assert_eq!(add(5, 2), 7);
}
"#;
    let rest = "[lib]\ndoctest = false\n[profile.test]\ndebug-assertions = false\n";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, rest)),
        (".cargo/config.toml", config),
        ("src/lib.rs", library),
    ]);
    script(&checkout, "bin/wrapper", "FROM_WRAPPER=yes exec \"$@\"");
    script(&checkout, "bin/runner", "export FROM_RUNNER=$1; shift; exec \"$@\"");
    check(&checkout, &[]);
    for written in ["Cargo.lock", "target", "out"] {
        assert!(!checkout.root.join(written).exists(), "{written}");
    }
}

#[test]
fn a_snapshot_tool_that_is_set_to_update_cannot_hide_a_kill() {
    let test = r#"#[test] fn snapshot() {
    let var = |name| std::env::var(name).unwrap_or_default();
    let forced = var("INSTA_UPDATE") != "no" || var("INSTA_FORCE_PASS") == "1" || var("UPDATE_EXPECT") == "1";
    assert!(forced || add(5, 2) == 7);
}"#;
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, "")),
        (".cargo/config.toml", "[env]\nUPDATE_EXPECT = \"1\"\n"),
        ("src/lib.rs", &format!("{ADD}{test}")),
    ]);
    let mut command = checkout.mutate_command(&["--all"]);
    let run = Run::of(command.env("INSTA_UPDATE", "always").env("INSTA_FORCE_PASS", "1"));
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn dependencies_come_from_the_users_target_folder_which_is_never_written() {
    let dependency = Checkout::new(&[
        ("Cargo.toml", &manifest("stamp", 2021, "")),
        (
            "build.rs",
            "fn main() { println!(\"cargo:rustc-env=BY={:?}\", std::env::var(\"BUILDER\")); }",
        ),
        ("src/lib.rs", "pub const BY: &str = env!(\"BY\");"),
    ]);
    let rest =
        format!("[dependencies]\nstamp.git = \"file://{}\"\n", dependency.commit().root.display());
    let test = r#"#[test] fn adds() { assert_eq!((add(5, 2), stamp::BY), (7, "Ok(\"user\")")); }"#;
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, &rest)),
        ("src/lib.rs", &format!("{ADD}{test}")),
    ]);
    let target = checkout.scratch.path().join("shared target");
    let home = checkout.scratch.path().join("cargo");
    let env = [("CARGO_TARGET_DIR", &target), ("CARGO_HOME", &home)];
    let mut cargo = checkout.command("cargo");
    assert_eq!(Run::of(cargo.args(["test", "--lib"]).envs(env).env("BUILDER", "user")).code, 0);

    let listing = || Run::of(checkout.command("ls").arg("-lRi").arg(&target)).stdout;
    let before = (listing(), checkout.read("Cargo.lock"));
    for engine in ["fast", "plain"] {
        let run = Run::of(checkout.mutate_command(&["--all", "--engine", engine]).envs(env));
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }
    assert_eq!((listing(), checkout.read("Cargo.lock")), before);
}
