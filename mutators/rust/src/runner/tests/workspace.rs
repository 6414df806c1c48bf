use mutate_sandbox::Sandbox;
use mutate_testbed::{Scene, unwrap_err, write};

use super::{demo, manifest, paths, scene, workspace};
use crate::runner::workspace::{Workspace, holding};

/// Each workspace's root, its members, and its files.
fn sorted(sandbox: &Sandbox, files: &str) -> Vec<String> {
    let describe = |(workspace, files): (Workspace, _)| {
        let names: Vec<_> = workspace.members.iter().map(|member| &member.spec).collect();
        format!("{:?} {names:?} {files:?}", workspace.root).replace('"', "")
    };
    holding(sandbox, &paths(files)).unwrap().into_iter().map(describe).collect()
}

#[test]
fn files_are_sorted_into_their_workspaces() {
    let scene = scene(&[
        ("deep/down/Cargo.toml", &manifest("down", "")),
        ("deep/down/src/lib.rs", ""),
        ("w/Cargo.toml", "[workspace]\nmembers = ['a', 'b']"),
        ("w/a/Cargo.toml", &manifest("a", "")),
        ("w/a/src/lib.rs", ""),
        ("w/b/Cargo.toml", &manifest("b", "")),
        ("w/b/src/lib.rs", ""),
        ("loose.rs", ""),
        ("z/z/z/Cargo.toml", ""),
    ]);
    let (sandbox, files) =
        (scene.open(), "w/a/src/lib.rs deep/down/src/lib.rs w/b/src/lib.rs loose.rs");
    let expected = [
        "w [a@0.1.0, b@0.1.0] [w/a/src/lib.rs, w/b/src/lib.rs, loose.rs]",
        "deep/down [down@0.1.0] [deep/down/src/lib.rs]",
    ];
    assert_eq!(sorted(&sandbox, files), expected);
    let members = Workspace::read(&scene.root, "w/a".into()).unwrap().members;
    assert!(members.iter().all(|member| member.default));
}

#[test]
fn staged_manifests_are_read_in_place_of_those_on_disk() {
    let scene = demo(&[("inner/Cargo.toml", "half an edit"), ("inner/a.rs", "")]);
    write(&scene.root.join("target/large"), "");
    let mut checkout = scene.checkout();
    checkout.overlay.insert("Cargo.toml".into(), manifest("staged", "").into());
    assert_eq!(
        sorted(&scene.open_with(checkout, &|| {}), "src/lib.rs"),
        [" [staged@0.1.0] [src/lib.rs]"]
    );

    let mut checkout = scene.checkout();
    checkout.hidden.extend(checkout.files.extract_if(.., |path| path == "inner/Cargo.toml"));
    assert_eq!(
        sorted(&scene.open_with(checkout, &|| {}), "inner/a.rs"),
        [" [demo@0.1.0] [inner/a.rs]"]
    );
}

fn problem(scene: &Scene) -> String {
    scene.portable(unwrap_err(holding(&scene.open(), &paths("src/lib.rs"))))
}

#[test]
fn a_file_that_no_workspace_in_the_checkout_builds_blocks() {
    assert_eq!(
        problem(&scene(&[("src/lib.rs", "")])),
        "no Cargo.toml builds src/lib.rs. Add one, or name the file under `exclude` in mutate.toml."
    );
    let member = demo(&[]);
    write(&member.top.join("Cargo.toml"), "[workspace]\nmembers = ['the café/project']");
    assert_eq!(
        problem(&member),
        "<checkout>/ belongs to the workspace at <top>. Run mutate on a folder or a repository that \
         holds the whole workspace."
    );
    let broken = problem(&demo(&[("Cargo.toml", "[package]")]));
    assert!(
        broken.starts_with("the project does not build") && broken.contains("name"),
        "{broken}"
    );
}

#[test]
fn macros_build_dependencies_and_what_they_need_run_during_builds() {
    let members = [
        ("macros", "[lib]\nproc-macro = true\n[dependencies]\nbelow.path = '../below'"),
        ("below", "[dev-dependencies]\nplain.path = '../plain'"),
        ("script", ""),
        ("plain", ""),
    ];
    let needs =
        "[build-dependencies]\nscript.path = 'script'\n[dependencies]\nplain.path = 'plain'";
    let scene = workspace(needs, &members, &[("macros/tests/a.rs", "")]);
    let workspace = Workspace::read(&scene.root, "".into()).unwrap();
    assert_eq!(Vec::from_iter(workspace.run_by_builds()), ["below", "macros", "script"]);
}

#[test]
fn a_member_is_overlooked_when_cargo_test_compiles_none_of_what_it_ships() {
    let untested = "[lib]\ntest = false\ndoctest = false";
    let members = [
        ("untested", untested),
        ("integration", untested),
        ("documented", "[lib]\ntest = false"),
        ("extras", "[lib]\ndoctest = false"),
    ];
    let files = [
        "integration/tests/a.rs",
        "extras/examples/a.rs",
        "extras/benches/a.rs",
        "extras/build.rs",
    ];
    let scene = workspace("", &members, &files.map(|path| (path, "")));
    let workspace = Workspace::read(&scene.root, "".into()).unwrap();
    let overlooked = workspace.members.iter().filter(|member| member.overlooked);
    assert_eq!(Vec::from_iter(overlooked.map(|member| &member.name)), ["untested"]);
}
