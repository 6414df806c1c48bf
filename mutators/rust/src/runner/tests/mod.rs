//! The runner against stand-ins for Cargo, the compiler and test binaries, which are shell scripts.
//! The real ones are met in the command's own tests.

mod blame;
mod build_dirs;
mod calls;
mod doctests;
mod edits;
mod messages;
mod runtime;
mod script;
mod seed;
mod selection;
mod suites;
mod toolchain;
mod trials;
mod weaving;
mod workspace;
mod wrapper;

use camino::Utf8PathBuf;
use mutate_core::{Build, Program, Runner};
use mutate_sandbox::Sandbox;
use mutate_testbed::{FIRST, Scene, stand_in_for_mutate};

use super::Settings;
use super::cargo::Cargo;

stand_in_for_mutate!(
    super::intercept,
    &["CARGO_BUILD_", "CARGO_HOME", "CARGO_TARGET_", "RUSTC", "RUSTC_WRAPPER", "RUSTDOC", "INSTA_"]
);

/// Its options are `unix`, and those that it is given.
const RUSTC: &str = r#"case $1 in
  -vV) printf 'rustc 1.%s.0\nhost: some-host\n' "$(cat "$TOP/release" || echo 95)" ;;
  --print=sysroot) echo "$TOP/tools/rustup/toolchains/named" ;;
  --print=cfg) log rustc "$@"; printf '%s\n' unix "$@" ;;
esac"#;

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}")
}

/// A checkout with these files, whose Cargo does nothing.
fn scene(files: &[(&str, &str)]) -> Scene {
    let mut scene = Scene::new(files);
    script::cargo_does(&scene, &[]);
    scene.set("RUSTC", scene.tool("rustc", RUSTC));
    scene.set("HOME", scene.top.join("home"));
    scene
}

/// The package `demo`, with a library and these other files.
fn demo(files: &[(&str, &str)]) -> Scene {
    scene(&[&[("Cargo.toml", &*manifest("demo", "")), ("src/lib.rs", "")], files].concat())
}

/// `demo`, in a workspace with libraries that each have a name and the rest of a manifest.
fn workspace(demo: &str, members: &[(&str, &str)], files: &[(&str, &str)]) -> Scene {
    let names: Vec<_> = members.iter().map(|(name, _)| name).collect();
    let root = manifest("demo", &format!("{demo}\n[workspace]\nmembers = {names:?}"));
    let mut all = vec![("Cargo.toml".to_owned(), root), ("src/lib.rs".to_owned(), String::new())];
    for (name, rest) in members {
        all.push((format!("{name}/Cargo.toml"), manifest(name, rest)));
        all.push((format!("{name}/src/lib.rs"), String::new()));
    }
    let all = all.iter().map(|(path, text)| (path.as_str(), text.as_str()));
    scene(&all.chain(files.iter().copied()).collect::<Vec<_>>())
}

fn paths(list: &str) -> Vec<Utf8PathBuf> {
    list.split_whitespace().map(Utf8PathBuf::from).collect()
}

fn settings(test_args: &str) -> Settings {
    let test_args = test_args.split_whitespace().map(String::from).collect();
    Settings { test_args, ..Settings::default() }
}

/// The runner for a change to `src/lib.rs`.
fn runner(sandbox: &Sandbox) -> Cargo<'_> {
    runner_with(sandbox, "")
}

fn runner_with<'a>(sandbox: &'a Sandbox, test_args: &str) -> Cargo<'a> {
    let (workspace, files) =
        super::workspace::holding(sandbox, &paths("src/lib.rs")).unwrap().remove(0);
    let toolchain = super::toolchain::Toolchain::of(
        sandbox,
        &sandbox.checkout().root.join(&workspace.root),
        &settings(test_args),
    )
    .unwrap();
    Cargo::new(sandbox, &settings(test_args), workspace, toolchain, &files, &[]).unwrap()
}

/// A woven program with no mutant.
fn built<'a>(cargo: &'a Cargo<'_>) -> Box<dyn Build + 'a> {
    cargo.build(Program::Woven(&[]), FIRST).unwrap()
}
