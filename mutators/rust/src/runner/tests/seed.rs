use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use expect_test::expect;
use mutate_testbed::{Scene, write};

use crate::runner::lock_file::LockFile;
use crate::runner::seed::{Seed, names};

fn listing(folder: &Utf8Path, from: &Utf8Path) -> String {
    let mut inside = names(folder);
    inside.sort();
    let entry = |name: &String| {
        let path = folder.join(name);
        let shown = path.strip_prefix(from).unwrap();
        match path.read_link_utf8() {
            Ok(target) => format!("{shown} -> {target}\n"),
            Err(_) if names(&path).is_empty() => format!("{shown}\n"),
            Err(_) => listing(&path, from),
        }
    };
    inside.iter().map(entry).collect()
}

#[test]
fn downloaded_packages_are_linked_or_copied_and_nothing_else_is() {
    let (registry, git) = ("/c/registry/src/a.rs:", "/c/git/checkouts/a.rs:");
    let files = [
        ("debug/.fingerprint/a-b-01/lib", ""),
        ("debug/deps/liba_b-01.rlib", ""),
        ("debug/deps/liba_b-01.rmeta", ""),
        ("debug/deps/a_b-01.d", registry),
        ("debug/.fingerprint/a-b-02/checked", ""),
        ("debug/deps/liba_b-02.rmeta", ""),
        ("debug/deps/a_b-02.d", registry),
        ("debug/.fingerprint/a-b-03/member", ""),
        ("debug/deps/liba_b-03.rlib", ""),
        ("debug/deps/a_b-03.d", "src/lib.rs:"),
        ("debug/.fingerprint/a-b-04/script", ""),
        ("debug/build/a-b-04/build-script-build", ""),
        ("debug/build/a-b-04/build_script_build-04.d", git),
        ("debug/.fingerprint/a-b-05/run", ""),
        ("debug/build/a-b-05/output", ""),
        ("debug/build/a-b-05/out/build.rs", ""),
        ("debug/.fingerprint/other-06/lib", ""),
        ("debug/deps/libother-06.rlib", ""),
        ("debug/.fingerprint/stray", ""),
        ("debug/build/a-b/11/fingerprint/lib", ""),
        ("debug/build/a-b/11/out/liba_b-11.rlib", ""),
        ("debug/build/a-b/11/out/a_b-11.d", registry),
        ("debug/build/a-b/12/fingerprint/checked", ""),
        ("debug/build/a-b/12/out/liba_b-12.rmeta", ""),
        ("debug/build/a-b/13/fingerprint/run", ""),
        ("debug/build/a-b/13/run/stdout", ""),
        ("debug/build/a-b/13/out/made.rs", ""),
        ("release/.fingerprint/a-b-07/lib", ""),
        ("release/deps/liba_b-07.rlib", ""),
        ("wasm/debug/.fingerprint/a-b-08/lib", ""),
        ("wasm/debug/deps/liba_b-08.rlib", ""),
    ];
    let scene = Scene::new(&files);
    let (out, target) = (scene.root.join("debug/build/a-b-05/out"), scene.top.join("target"));
    fs::create_dir(out.join("empty")).unwrap();
    std::os::unix::fs::symlink("empty", out.join("link")).unwrap();
    let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    File::open(out.join("build.rs")).unwrap().set_modified(old).unwrap();

    let seed =
        Seed { from: scene.root.clone(), packages: ["a-b".to_owned()].into(), profile: "debug" };
    seed.plant(&target).unwrap();
    expect![[r#"
        debug/.fingerprint/a-b-01/lib
        debug/.fingerprint/a-b-04/script
        debug/.fingerprint/a-b-05/run
        debug/build/a-b/11/fingerprint/lib
        debug/build/a-b/11/out/a_b-11.d
        debug/build/a-b/11/out/liba_b-11.rlib -> <checkout>/debug/build/a-b/11/out/liba_b-11.rlib
        debug/build/a-b/13/fingerprint/run
        debug/build/a-b/13/out/made.rs
        debug/build/a-b/13/run/stdout
        debug/build/a-b-04/build-script-build -> <checkout>/debug/build/a-b-04/build-script-build
        debug/build/a-b-04/build_script_build-04.d
        debug/build/a-b-05/out/build.rs
        debug/build/a-b-05/out/empty
        debug/build/a-b-05/out/link -> empty
        debug/build/a-b-05/output
        debug/deps/a_b-01.d
        debug/deps/liba_b-01.rlib -> <checkout>/debug/deps/liba_b-01.rlib
        debug/deps/liba_b-01.rmeta -> <checkout>/debug/deps/liba_b-01.rmeta
        wasm/debug/.fingerprint/a-b-08/lib
        wasm/debug/deps/liba_b-08.rlib -> <checkout>/wasm/debug/deps/liba_b-08.rlib
    "#]]
    .assert_eq(&scene.portable(listing(&target, &target)));
    let copy = target.join("debug/build/a-b-05/out/build.rs");
    assert_eq!(copy.metadata().unwrap().modified().unwrap(), old);
}

#[test]
fn a_lock_file_names_the_foreign_packages_that_some_members_do_without() {
    let scene = Scene::new(&[]);
    let path = scene.root.join("Cargo.lock");
    let missing = LockFile::read(&path);
    let text = r#"package = [
        { name = "app", dependencies = ["log 1.0.0"] },
        { name = "tool", dependencies = ["clap"] },
        { name = "log", source = "s", dependencies = ["deep", "app"] },
        { name = "deep", source = "s" },
        { name = "clap", source = "s" },
    ]"#;
    write(&path, text);
    let locked = LockFile::read(&path);
    assert_eq!(Vec::from_iter(locked.foreign()), ["clap", "deep", "log"]);
    assert_eq!(Vec::from_iter(locked.unneeded(vec!["app"])), ["clap"]);
    assert!(missing.foreign().is_empty() && missing.digest != locked.digest);
}
