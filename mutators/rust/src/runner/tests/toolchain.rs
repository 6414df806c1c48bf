use mutate_testbed::{Scene, unwrap_err, write};

use super::{scene, settings};
use crate::runner::toolchain::Toolchain;

fn toolchain(scene: &Scene) -> Toolchain {
    Toolchain::of(&scene.open(), &scene.root.join("inner"), &settings("")).unwrap()
}

/// With these settings in a workspace's folder, and in the folder above.
fn configured(near: &str, far: &str) -> Scene {
    scene(&[("inner/.cargo/config.toml", near), (".cargo/config", far)])
}

fn runner(scene: &Scene) -> String {
    let toolchain = toolchain(scene);
    scene.portable(format!("{}={}", toolchain.runner_variable, toolchain.runner.join("|")))
}

#[test]
fn the_compiler_tells_its_release_its_real_path_and_rustups_name_for_it() {
    let scene = configured("", "");
    let toolchain = toolchain(&scene);
    assert_eq!(toolchain.release(), 95);
    assert_eq!(scene.portable(&toolchain.rustc), "<top>/tools/rustup/toolchains/named/bin/rustc");
    let command = toolchain.command(["cargo"], "/".into());
    assert_eq!(command.env["RUSTUP_TOOLCHAIN"].as_deref(), Some("named"));
    assert_eq!((toolchain.wrapper, &*toolchain.rustdoc), (None, "rustdoc"));
    assert_eq!(scene.log(), "");

    write(&scene.top.join("release"), "unknown");
    assert_eq!(self::toolchain(&scene).release(), 0);
}

#[test]
fn programs_come_from_the_environment_or_else_the_nearest_file() {
    let near = "[build]\nrustdoc = 'my tools/doc'\nrustc = '../../../tools/rustc'";
    let mut scene = configured(near, "[build]\nrustdoc = 'far'\nrustc-wrapper = 'cache'");
    scene.policy.env.remove("RUSTC");
    let programs = |scene: &Scene| {
        let Toolchain { wrapper, rustdoc, version, .. } = toolchain(scene);
        assert!(version.contains("some-host"));
        scene.portable(format!("{wrapper:?} {rustdoc}"))
    };
    assert_eq!(programs(&scene), "Some(\"cache\") <checkout>/inner/my tools/doc");
    scene.set("CARGO_BUILD_RUSTC_WRAPPER", "bin/other");
    assert!(programs(&scene).starts_with("Some(\"<checkout>/inner/bin/other\")"));
    scene.set("RUSTC_WRAPPER", "");
    scene.set("RUSTDOC", "given");
    assert_eq!(programs(&scene), "None given");
}

#[test]
fn an_included_file_counts_after_the_one_that_includes_it() {
    let scene = configured("include = ['a.toml', { path = 'b.toml' }]\nbuild.rustdoc = 'own'", "");
    write(&scene.root.join("inner/.cargo/a.toml"), "build.rustc-wrapper = 'a'");
    write(
        &scene.root.join("inner/.cargo/b.toml"),
        "build = { rustc-wrapper = 'b', rustdoc = 'b' }",
    );
    let found = toolchain(&scene);
    assert_eq!((&*found.rustdoc, found.wrapper.as_deref()), ("own", Some("b")));
}

#[test]
fn with_no_setting_the_compiler_is_the_one_on_the_path() {
    let mut scene = configured("", "");
    scene.policy.env.remove("RUSTC");
    assert!(toolchain(&scene).release() > 0);
}

#[test]
fn settings_in_the_users_home_come_last() {
    let mut scene = configured("[build]\nrustdoc = 'near'", "not TOML");
    write(
        &scene.top.join("home/.cargo/config.toml"),
        "build = { rustdoc = 'a', rustc-wrapper = 'b' }",
    );
    write(&scene.top.join("elsewhere/config.toml"), "build.rustc-wrapper = 'c'");
    let found = toolchain(&scene);
    assert_eq!((&*found.rustdoc, found.wrapper.as_deref()), ("near", Some("b")));
    scene.set("CARGO_HOME", scene.top.join("elsewhere"));
    assert_eq!(toolchain(&scene).wrapper.as_deref(), Some("c"));
}

#[test]
fn the_runner_is_that_of_the_target() {
    let runners =
        "[target]\nsome-host.runner = 'bin/run  a/b'\n'v8.1-x'.runner = ['emulate', 'a b']";
    let host = "CARGO_TARGET_SOME_HOST_RUNNER=<checkout>/bin/run|a/b";
    assert_eq!(runner(&configured("", runners)), host);
    assert_eq!(runner(&configured("target.'cfg(unix)'.runner = 'no'", runners)), host);
    assert_eq!(runner(&configured("build.target = 'host-tuple'", runners)), host);
    let cross = configured("build.target = 'v8.1-x'", runners);
    assert_eq!(runner(&cross), "CARGO_TARGET_V8_1_X_RUNNER=emulate|a b");
}

#[test]
fn the_target_in_the_test_arguments_beats_the_environment_and_the_files() {
    let mut scene = configured("build.target = ['board', 'some-host']", "");
    let target = |scene: &Scene, arguments| {
        let found = Toolchain::of(&scene.open(), &scene.root.join("inner"), &settings(arguments));
        let Toolchain { runner_variable, runner, names_target, .. } = found.unwrap();
        format!("{runner_variable} {runner:?} {names_target}")
    };
    assert_eq!(target(&scene, ""), "CARGO_TARGET_SOME_HOST_RUNNER [] true");
    scene.set("CARGO_BUILD_TARGET", "set");
    assert_eq!(target(&scene, ""), "CARGO_TARGET_SET_RUNNER [] false");
    assert_eq!(target(&scene, "--target given"), "CARGO_TARGET_GIVEN_RUNNER [] true");
    assert_eq!(target(&scene, "--target=specs/own.json"), "CARGO_TARGET_OWN_RUNNER [] true");
    let inline = "--config build.target='a' --config target.a.runner='emulate'";
    assert_eq!(target(&scene, inline), "CARGO_TARGET_A_RUNNER [\"emulate\"] false");
}

#[test]
fn a_runner_may_be_set_for_a_condition() {
    let near =
        "[target]\n'cfg(all())'.linker = 'cc'\n'cfg(other)'.runner = 'no'\nunix.runner = 'no'";
    let scene = configured(near, "target.'cfg(unix)'.runner = 'yes'");
    assert_eq!(runner(&scene), "CARGO_TARGET_SOME_HOST_RUNNER=yes");
    assert_eq!(scene.log(), "rustc --print=cfg --target some-host\n");
}

#[test]
fn a_compiler_that_is_missing_or_fails_blocks() {
    let mut scene = configured("", "");
    let problem = |scene: &Scene| {
        unwrap_err(Toolchain::of(&scene.open(), &scene.root, &settings(""))).to_string()
    };
    scene.tool("rustc", "echo 'no such toolchain' >&2; exit 1");
    assert!(problem(&scene).ends_with("run again.\nno such toolchain\n"));
    scene.set("RUSTC", "absent");
    let missing = problem(&scene);
    assert!(missing.starts_with("cannot start `absent`: "), "{missing}");
    assert!(missing.ends_with("Install Rust, and put `cargo` and `rustc` on the PATH."));
}
