use std::fs;

use expect_test::expect;
use mutate_core::Blocked;
use mutate_sandbox::Sandbox;
use mutate_testbed::{Scene, spelled_out, unwrap_err};

use super::{project, runner, serves, woven};
use crate::runner::environment::{Environment, Pace};
use crate::runner::isolation::Isolation;
use crate::runner::layout::{Framework, Layout};

fn environment(sandbox: &Sandbox) -> Result<Environment<'_>, Blocked> {
    Environment::new(sandbox, Layout::of(sandbox.checkout(), "gem".into(), &[]))
}

fn gem(files: &[(&str, &str)]) -> Scene {
    project(&[&[("gem/.rspec", "")], files].concat())
}

fn server(scene: &Scene) -> String {
    let isolation = Isolation {
        root: "/copy".into(),
        preload: "/ours/preload".into(),
        databases: "/ours/databases".into(),
        tag: "tag".to_owned(),
    };
    let command =
        environment(&scene.open()).unwrap().server(&isolation, Framework::RSpec, Pace::Careful);
    scene.portable(spelled_out(&command))
}

#[test]
fn a_server_starts_in_the_copy_with_what_would_lead_out_of_it_turned_off() {
    let mut scene = gem(&[]);
    scene.set("RUBYOPT", "-W0  -r/gems/bundler/setup");
    scene.set("RUBYLIB", format!("/other:{}/lib:", scene.root));
    expect![[r#"
        /copy/gem$ <top>/tools/ruby /copy/.mutate-ruby/main.rb rspec careful
        no BUNDLER_SETUP
        no BUNDLE_BIN_PATH
        no BUNDLE_GEMFILE
        no BUNDLE_LOCKFILE
        DISABLE_SPRING=1
        MUTATE_RUBY_DATABASES=/ours/databases
        MUTATE_RUBY_TAG=tag
        PARALLEL_WORKERS=1
        RUBYLIB=/other:/copy/lib:/ours/preload
        RUBYOPT=-W0 -rmutate_isolation
    "#]]
    .assert_eq(&server(&scene));
    scene.set("RAILS_ENV", "ci");
    assert!(server(&scene).contains("RAILS_ENV=ci\n"));
}

#[test]
fn a_gemfile_that_is_asked_for_holds_only_if_it_is_in_the_checkout() {
    let mut scene = gem(&[("gem/Gemfile", "")]);
    let inside = scene.root.join("gemfiles/old");
    for (asked, used) in [
        ("/outer/Gemfile", "/copy/gem/Gemfile"),
        ("old", "old"),
        (inside.as_str(), "/copy/gemfiles/old"),
    ] {
        scene.set("BUNDLE_GEMFILE", asked);
        assert!(server(&scene).contains(&format!("BUNDLE_GEMFILE={used}\n")), "{asked}");
    }
}

#[test]
fn the_projects_ruby_is_asked_for_in_its_folder() {
    let scene = gem(&[]);
    scene.tool("ruby", "show PWD; PATH=${PATH#*:} exec ruby \"$@\"");
    let command = server(&scene);
    let ruby = command.split(' ').nth(1).unwrap();
    assert!(ruby.starts_with('/') && fs::exists(ruby).unwrap(), "{command}");
    assert_eq!(scene.log(), "PWD=<checkout>/gem\n");
}

#[test]
fn a_ruby_that_is_old_broken_or_missing_blocks_unless_there_are_no_tests() {
    let mut scene = gem(&[]);
    let problem = |scene: &Scene| unwrap_err(environment(&scene.open())).to_string();
    scene.tool("ruby", "");
    expect!["the project's Ruby is older than 3.1. Put Ruby 3.1 or later on PATH, or set `test-command` under `[ruby]` in mutate.toml."].assert_eq(&problem(&scene));
    scene.tool("ruby", "echo some; echo 'no such version' >&2; exit 1");
    assert!(problem(&scene).starts_with("`ruby` fails to start: no such version. Put"));
    scene.set("PATH", "/nowhere");
    assert!(problem(&scene).starts_with("cannot start `ruby`: "));

    fs::remove_file(scene.root.join("gem/.rspec")).unwrap();
    assert!(environment(&scene.open()).is_ok());
}

#[test]
fn databases_are_dropped_at_the_end_if_any_order_was_left() {
    let mut scene = project(&[]);
    scene.set("RUBYOPT", "-W0");
    scene.set("BUNDLER_SETUP", "outer");
    woven(&runner(&scene.open()));
    assert_eq!(scene.log(), "");
    serves(&scene, r#"boot() { cd "$MUTATE_RUBY_DATABASES"; touch a.drop b.drop c.state; }"#);
    woven(&runner(&scene.open()));
    expect![[r#"
        drop .mutate-ruby/databases/drop.rb .mutate-ruby/databases/copies/minitest/a.drop .mutate-ruby/databases/copies/minitest/b.drop
        PWD=.mutate-ruby
    "#]].assert_eq(&scene.log().replace("<ruby-af1349b9-0>/", ""));
}
