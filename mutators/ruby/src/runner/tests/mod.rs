//! The runner against a stand-in for Ruby and the harness, which is a shell script. The harness has
//! its own tests, and the two meet in the command's.

mod boots;
mod environment;
mod harness;
mod layout;
mod limits;
mod priming;
mod trials;
mod workers;

use mutate_core::{Build, Program, Runner, Subject};
use mutate_sandbox::Sandbox;
use mutate_testbed::{FIRST, Scene, digits, stand_in_for_mutate};

use super::layout::Layout;
use super::project::RubyRunner;

stand_in_for_mutate!(|| None, &["BUNDLE_", "BUNDLER_", "RUBYLIB", "RUBYOPT"]);

/// A project with `lib/a.rb`, a Minitest file and these other files.
fn project(files: &[(&str, &str)]) -> Scene {
    let scene = Scene::new(&[&[("lib/a.rb", "0 1"), ("test/a_test.rb", "")], files].concat());
    scene.tool("ruby", include_str!("ruby.sh"));
    serves(&scene, "");
    scene
}

/// Redefines some of `boot`, `ready`, `run`, `preload` and `prime`, from the next request on.
fn serves(scene: &Scene, script: &str) {
    scene.tool("server", script);
}

fn runner(sandbox: &Sandbox) -> RubyRunner<'_> {
    RubyRunner::new(sandbox, Layout::of(sandbox.checkout(), "".into(), &[])).unwrap()
}

fn library() -> [Subject; 1] {
    [digits("lib/a.rb", "0 1")]
}

fn woven<'a>(runner: &'a RubyRunner<'_>) -> Box<dyn Build + 'a> {
    runner.build(Program::Woven(&library()), FIRST).unwrap()
}
