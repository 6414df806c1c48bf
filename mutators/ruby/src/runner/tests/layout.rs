use camino::Utf8PathBuf;
use expect_test::expect;
use mutate_sandbox::Checkout;
use mutate_testbed::{Scene, table};

use super::project;
use crate::runner::layout::{Layout, project_folder};
use crate::runner::{Settings, projects};

/// Each word is a path, with `=` before its text if it has any.
fn checkout(files: &str) -> Checkout {
    let files = files.split_whitespace().map(|word| word.split_once('=').unwrap_or((word, "")));
    Checkout {
        overlay: files.clone().map(|(path, text)| (path.into(), text.into())).collect(),
        ..Checkout::on_disk("/nowhere".into(), files.map(|(path, _)| path.into()).collect())
    }
}

/// For files, then the `--tests` paths, then the project's folder, with `|` between them.
fn layout(call: &str) -> Layout {
    let [files, chosen, dir] = [0, 1, 2].map(|n| call.split('|').nth(n).unwrap_or("").trim());
    let chosen: Vec<_> = chosen.split_whitespace().map(Utf8PathBuf::from).collect();
    Layout::of(&checkout(files), dir.into(), &chosen)
}

fn suites(call: &str) -> Vec<String> {
    let suites = layout(call).suites.into_iter();
    let line = |name: &str, files: Vec<_>| {
        files.iter().fold(name.to_owned(), |all, file| format!("{all} {file}"))
    };
    suites.map(|(framework, files)| line(framework.name(), files)).collect()
}

#[test]
fn tests_are_known_by_their_names_and_folders() {
    let expected = expect![[r#"
        test/test_a.rb test/spec_a.rb tests/tc_a.rb test/deep/a_test.rb test/a.rb test/a_test.yml
            minitest test/deep/a_test.rb test/spec_a.rb test/test_a.rb tests/tc_a.rb
        test/test_helper.rb test/test_helpers.rb test/spec_helper.rb test/test_case.rb
        test/a_test.rb test/dummy/b_test.rb test/fixtures/c_test.rb test/support/d_test.rb e_test.rb
            minitest test/a_test.rb
        a_test.rb lib/b_test.rb
            minitest a_test.rb
        test/a_test.rb | | test
        gem/a_test.rb | | gem
            minitest gem/a_test.rb
        gem/test/a_test.rb test/b_test.rb | | gem
            minitest gem/test/a_test.rb
        config/application.rb test/a_test.rb test/system/b_test.rb
            minitest test/a_test.rb
        test/a_test.rb test/system/b_test.rb
            minitest test/a_test.rb test/system/b_test.rb
    "#]];
    table(expected, suites);
}

#[test]
fn chosen_paths_narrow_the_tests_and_may_name_any_ruby_file() {
    let expected = expect![[r#"
        config/application.rb test/a_test.rb test/system/b_test.rb | test/system
            minitest test/system/b_test.rb
        test/b_test.rb test/c_test.rb check.rb notes.md | test/b_test.rb check.rb notes.md absent.rb
            minitest check.rb test/b_test.rb
        gem/check.rb check.rb | check.rb gem/check.rb | gem
            minitest gem/check.rb
        .rspec spec/a_spec.rb spec/b_spec.rb test/a_test.rb | spec/b_spec.rb
            rspec spec/b_spec.rb
        .rspec spec/a_spec.rb test/a_test.rb | test
            minitest test/a_test.rb
        .rspec spec/check.rb lib/a_spec.rb | spec/check.rb lib/a_spec.rb
            rspec lib/a_spec.rb spec/check.rb
    "#]];
    table(expected, suites);
}

#[test]
fn specs_belong_to_the_framework_that_they_name() {
    let expected = expect![[r#"
        .rspec
            rspec
        spec/a_spec.rb
            rspec
        spec/a_spec.rb test/a_test.rb
            minitest test/a_test.rb
            rspec
        spec/a_spec.rb=minitest
            minitest spec/a_spec.rb
        spec/a_spec.rb=RSpec spec/spec_helper.rb=minitest
            rspec
        spec/a_spec.rb spec/spec_helper.rb=minitest
            minitest spec/a_spec.rb
        spec/a_spec.rb spec/helper.rb=minitest
            minitest spec/a_spec.rb
        spec/a_spec.rb test/test_helper.rb=minitest
            rspec
        test/a_spec.rb
            minitest test/a_spec.rb
        test/a_spec.rb test/test_helper.rb=RSpec
            rspec
    "#]];
    table(expected, suites);
}

#[test]
fn a_gem_without_a_gemfile_uses_the_repositorys() {
    let gemfile = |files| layout(&format!("{files} | | a/b")).gemfile.unwrap_or_default();
    assert_eq!(gemfile("Gemfile a/b/gems.rb a/b/b.gemspec"), "a/b/gems.rb");
    assert_eq!(gemfile("Gemfile a/b/b.gemspec"), "Gemfile");
    assert_eq!(gemfile("a/Gemfile a/a.gemspec a/b/b.rb"), "");
    assert_eq!(gemfile("a/b/Gemfile"), "a/b/Gemfile");
}

#[test]
fn a_project_is_the_nearest_marked_folder_with_tests_or_else_the_nearest_with_tests() {
    let folder = |files: &str| project_folder(&checkout(files), "a/b/lib".into(), &[]).to_owned();
    for mark in ["a.gemspec", "Gemfile", "gems.rb", ".rspec"] {
        assert_eq!(folder(&format!("a/{mark} a/test/a_test.rb a/b/test/b_test.rb")), "a", "{mark}");
    }
    assert_eq!(folder("Gemfile test/a_test.rb a/b/b.gemspec"), "");
    assert_eq!(folder("a/.rspec"), "a");
    assert_eq!(folder("a/test/a_test.rb a/b/test/b_test.rb"), "a/b");
    assert_eq!(folder("a/Gemfile"), "");
}

#[test]
fn chosen_tests_of_a_project_further_up_judge_a_nested_gem() {
    let checkout = checkout("test/a_test.rb a/a.gemspec a/test/a_test.rb b/test/b_test.rb");
    let folder = |chosen: &[&str]| {
        project_folder(&checkout, "a/lib".into(), &Vec::from_iter(chosen.iter().map(Into::into)))
    };
    assert_eq!(folder(&["b/test", "test"]), "");
    assert_eq!([folder(&["b/test"]), folder(&["test", "a/test/a_test.rb"])], ["a"; 2]);
}

fn grouped(scene: &Scene, test_command: Option<Vec<String>>) -> Vec<Vec<Utf8PathBuf>> {
    let files = ["lib/a.rb", "gem/lib/b.rb", "own/lib/c.rb", "top.rb"].map(Utf8PathBuf::from);
    let sandbox = scene.open();
    let subjects = files.map(|path| mutate_testbed::digits(path.as_str(), ""));
    let projects =
        projects(&sandbox, &Settings { test_command }, &subjects.each_ref(), &[]).unwrap();
    projects
        .into_iter()
        .map(|project| project.subjects.into_iter().map(|it| it.source.path).collect())
        .collect()
}

#[test]
fn files_are_grouped_by_their_project_or_by_the_config_that_gives_a_command() {
    let scene = project(&[("gem/test/b_test.rb", ""), ("own/mutate.toml", "")]);
    assert_eq!(
        grouped(&scene, None),
        [&["lib/a.rb", "own/lib/c.rb", "top.rb"][..], &["gem/lib/b.rb"]]
    );
    let command = Some(vec!["rake".to_owned()]);
    assert_eq!(
        grouped(&scene, command),
        [&["lib/a.rb", "gem/lib/b.rb", "top.rb"][..], &["own/lib/c.rb"]]
    );
}
