//! Fingerprints, and changes during a run.

use camino::Utf8Path;
use mutate_core::Blocked;
use mutate_scope::Selection;

use crate::folder::{Folder, lines};

fn is_rust(path: &Utf8Path) -> bool {
    path.extension() == Some("rs")
}

fn fingerprint(folder: &Folder) -> String {
    folder.change(Selection::All).tree.fingerprint(&is_rust)
}

#[test]
fn fingerprint_depends_on_content_alone() {
    let repo = Folder::on_main();
    let first = fingerprint(&repo);
    let converted = repo.cloned("-c core.autocrlf=true");
    assert_eq!(fingerprint(&converted), first);
    converted.shell("touch lib.rs; echo '{}' > shard-1.json");
    assert_eq!(fingerprint(&converted), first);
    assert_eq!(lines(&converted.since("main")), "shard-1.json");

    let untracked = fingerprint(repo.write("new.rs", "a\n"));
    assert_ne!(untracked, first);
    repo.commit("new.rs", "a\n");
    assert_eq!(fingerprint(&repo), untracked);
    repo.shell("rm -rf .git");
    assert_eq!(fingerprint(&repo), untracked);
    assert_ne!(fingerprint(repo.write("new.rs", "b\n")), untracked);
}

/// The file that is blamed when `script` runs in the middle of a run.
fn blamed(selection: Selection, script: &str) -> Option<String> {
    let repo = Folder::on_main();
    repo.write("notes.txt", "a\n").write("edited.rs", "a\n").commit(".gitignore", "/out.rs\n");
    repo.write("loose.rs", "a\n").write("edited.rs", "b\n").write("run.log", "");
    let tree = repo.change(selection).tree;
    tree.fingerprint(&is_rust);
    repo.shell(script);
    tree.verify(&is_rust).err().map(|blocked| match blocked {
        Blocked::SourceChanged { path } => path.into_string(),
        other => panic!("{other}"),
    })
}

#[test]
fn edit_during_a_run_is_named() {
    for (script, path) in [
        ("echo b > notes.txt", "notes.txt"),
        ("echo b > loose.rs", "loose.rs"),
        ("git checkout -q edited.rs", "edited.rs"),
        ("printf 'a\\r\\n' > notes.txt", "notes.txt"),
        ("rm lib.rs", "lib.rs"),
        ("echo a > new.rs", "new.rs"),
    ] {
        assert_eq!(blamed(Selection::All, script).as_deref(), Some(path), "{script}");
    }
}

#[test]
fn touches_commits_logs_and_swap_files_are_no_edits() {
    let script =
        "touch *.rs; git add -A; git commit -qm Later; echo a | tee out.rs run.log .lib.rs.swp";
    assert_eq!(blamed(Selection::All, script), None);
}

#[test]
fn staged_run_minds_the_index_and_what_it_takes_from_the_disk() {
    assert_eq!(blamed(Selection::Staged, "echo c | tee edited.rs loose.rs new.rs"), None);
    assert_eq!(blamed(Selection::Staged, "git add edited.rs").as_deref(), Some("edited.rs"));
    assert_eq!(blamed(Selection::Staged, "git add loose.rs").as_deref(), Some("loose.rs"));
    assert_eq!(blamed(Selection::Staged, "echo b > lib.rs").as_deref(), Some("lib.rs"));
}
