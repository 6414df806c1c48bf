use expect_test::expect;
use mutate_testbed::{Scene, table};

use super::{demo, paths, settings, workspace};
use crate::runner::Settings;
use crate::runner::selection::{Selection, Selector};
use crate::runner::workspace::Workspace;
use crate::runner::wrapper::Part;

struct Project(Scene, Workspace);

impl Project {
    fn of(scene: Scene) -> Self {
        let workspace = Workspace::read(&scene.root, "".into()).unwrap();
        Self(scene, workspace)
    }

    fn select(&self, settings: &Settings, files: &str, tests: &str, extras: bool) -> Selection {
        Selector::new(&self.0.checkout(), &self.1, settings, &paths(files), &paths(tests))
            .select(extras)
    }

    /// For changed files, `--tests` paths and test arguments, with `|` between them.
    fn describe(&self, call: &str, extras: bool) -> Vec<String> {
        let [files, tests, arguments] = [0, 1, 2].map(|n| call.split('|').nth(n).unwrap_or(""));
        let selection = self.select(&settings(arguments), files, tests, extras);
        let those = |wanted| {
            let members = self.1.members.iter().filter(|m| selection.parts[&m.dir] == wanted);
            members.map(|member| member.name.clone()).collect()
        };
        let lines = [
            ("tested", those(Part::Tested)),
            ("needed", those(Part::Needed)),
            ("extras", selection.extras.clone()),
            (
                "cargo build",
                if selection.builds_first { selection.unfiltered.clone() } else { Vec::new() },
            ),
            ("cargo test", selection.test.clone()),
        ];
        let lines = lines.into_iter().filter(|(_, words): &(_, Vec<_>)| !words.is_empty());
        lines.map(|(title, words)| format!("{title}: {}", words.join(" "))).collect()
    }
}

fn layers() -> Project {
    let members = [
        ("base", "[dev-dependencies]\nkit.path = '../kit'"),
        ("kit", ""),
        ("app", "[dependencies]\ndemo.path = '..'\n[dev-dependencies]\nkit.path = '../kit'"),
        ("tool", "[lib]\ntest = false\ndoctest = false"),
        ("runs", ""),
        ("includes", ""),
    ];
    let files = [
        ("tool/src/main.rs", ""),
        ("runs/tests/a.rs", r#"run(a, "../target/debug/tool"); // "demo""#),
        ("app/src/a.rs", "  // \"tool\"\nfn a() { \"a\"tool\"b\" }"),
        ("kit/notes.md", r#""tool""#),
        (
            "includes/src/a.rs",
            r#"#[path = "../../base/src/shared/mod.rs"] "../x/../kit/src/lib.rs""#,
        ),
        ("includes/src/b.rs", r#"include!("../src/one.rs"); "base/src/two.rs"; "../base/src""#),
    ];
    Project::of(workspace("[dependencies]\nbase.path = 'base'", &members, &files))
}

#[test]
fn the_members_that_can_reach_a_change_are_tested() {
    let project = layers();
    let expected = expect![[r#"
        src/lib.rs
            tested: app demo
            needed: base kit
            extras: app
            cargo test: --package=app@0.1.0 --package=demo@0.1.0
        base/src/two.rs
            tested: base app demo
            needed: kit
            extras: app
            cargo test: --package=base@0.1.0 --package=app@0.1.0 --package=demo@0.1.0
        base/src/one.rs | includes
            tested: includes
            needed: base
            cargo test: --package=base@0.1.0 --package=demo@0.1.0 --package=includes@0.1.0
        base/src/shared/deep.rs | includes/src/a.rs
            tested: includes
            needed: base
            cargo test: --package=base@0.1.0 --package=demo@0.1.0 --package=includes@0.1.0
        kit/src/deep.rs | includes base/tests
            tested: base includes
            needed: kit
            extras: base
            cargo test: --package=base@0.1.0 --package=kit@0.1.0 --package=demo@0.1.0 --package=includes@0.1.0
        tool/src/main.rs
            tested: tool runs
            extras: runs
            cargo build: --package=demo@0.1.0 --package=tool@0.1.0 --package=runs@0.1.0
            cargo test: --package=demo@0.1.0 --package=tool@0.1.0 --package=runs@0.1.0
        src/lib.rs tool/src/main.rs | runs
            tested: runs
            needed: base demo tool
            extras: runs
            cargo build: --package=demo@0.1.0 --package=tool@0.1.0 --package=runs@0.1.0
            cargo test: --package=demo@0.1.0 --package=tool@0.1.0 --package=runs@0.1.0
        base/src/two.rs | tests/a.rs
            tested: demo
            needed: base
            cargo test: --package=base@0.1.0 --package=demo@0.1.0
        src/lib.rs | | --workspace
            tested: app demo
            needed: base kit
            cargo test: --workspace
        src/lib.rs | | --all
            tested: app demo
            needed: base kit
            cargo test: --all
        src/lib.rs | | --package=app
            tested: app demo
            needed: base kit
            cargo test: --package=app
        src/lib.rs | | -papp
            tested: app demo
            needed: base kit
            cargo test: -papp
        src/lib.rs | | --lib -- -p
            tested: app demo
            needed: base kit
            extras: app
            cargo test: --package=app@0.1.0 --package=demo@0.1.0 --lib -- -p
    "#]];
    table(expected, |call| project.describe(call, true));
}

#[test]
fn without_extras_only_default_members_and_holders_are_tested() {
    let project = layers();
    let expected = expect![[r#"
        src/lib.rs
            tested: demo
            needed: base
        base/src/two.rs
            tested: base demo
            needed: kit
            cargo test: --package=base@0.1.0 --package=demo@0.1.0
        src/lib.rs | | --workspace
            tested: app demo
            needed: base kit
            cargo test: --workspace
    "#]];
    table(expected, |call| project.describe(call, false));
}

#[test]
fn a_file_that_no_member_owns_may_be_any_members() {
    let manifest = "[workspace]\nmembers = ['a/x', 'a/y']";
    let project = Project::of(workspace(
        "",
        &[],
        &[
            ("Cargo.toml", manifest),
            ("a/x/Cargo.toml", &super::manifest("x", "")),
            ("a/x/src/lib.rs", ""),
            ("a/y/Cargo.toml", &super::manifest("y", "")),
            ("a/y/src/lib.rs", ""),
        ],
    ));
    assert_eq!(project.describe("shared.rs | a", true), ["tested: x y"]);
}

#[test]
fn examples_are_idle_unless_a_tested_members_code_speaks_of_them() {
    let idle = |code: &str, tests| {
        let project = Project::of(demo(&[("examples/a.rs", "examples"), ("tests/a.rs", code)]));
        project.select(&settings(""), "src/lib.rs", tests, true).idle_examples
    };
    for code in ["run(\"target/debug/examples/a\")\nrest", "arg(\"--example\")", "example(\"a\")"] {
        assert_eq!(idle(code, ""), [""; 0], "{code}");
    }
    assert_eq!(idle("// examples\n  fn examples() {}\nrest", ""), ["examples/a.rs"]);

    let files = [("a/examples/a.rs", ""), ("a/src/lib.rs", "examples"), ("examples/b.rs", "")];
    let project = Project::of(workspace("", &[("a", "")], &files));
    let mut idle = project.select(&settings(""), "src/lib.rs", "", true).idle_examples;
    idle.sort();
    assert_eq!(idle, ["a/examples/a.rs", "examples/b.rs"]);
}

#[test]
fn settings_become_arguments_and_name_the_profiles_folder() {
    let project = Project::of(demo(&[]));
    let select = |settings: &Settings| project.select(settings, "src/lib.rs", "", true);
    let features = vec!["a".to_owned(), "b".to_owned()];
    let all =
        Settings { features, all_features: true, no_default_features: true, ..settings("--lib") };
    assert_eq!(
        select(&all).test.join(" "),
        "--features=a --features=b --all-features --no-default-features --lib"
    );
    let options = "--exact --ignored --include-ignored --no-capture --nocapture --show-output \
        --skip=a=b --test-threads=1";
    for option in options.split_whitespace() {
        assert_eq!(select(&settings(option)).test, ["--", option]);
    }
    let profiles = [
        ("debug", "--lib,--profile dev,--profile=test,--profile"),
        ("release", "--release,--lib -r,--profile bench"),
        ("quick", "--profile=quick"),
    ];
    for (folder, calls) in profiles {
        calls.split(',').for_each(|call| assert_eq!(select(&settings(call)).profile, folder));
    }
}
