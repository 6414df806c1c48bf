//! What the tests do in a throwaway checkout.

use std::process::Command;

use camino::Utf8Path;
use mutate_sandbox::{Sandbox, TreeCopy};
pub(crate) use mutate_testbed::{Scene, write};

/// Enough ignored files to make a folder large.
pub(crate) fn crowd(scene: &Scene, folder: &str) {
    (0..501).for_each(|number| write(&scene.root.join(format!("{folder}/{number}")), ""));
}

pub(crate) fn held(sandbox: &Sandbox) -> TreeCopy<'_> {
    let copy = sandbox.copy("copy", &["own".into()]).unwrap();
    hold(&copy, &[]);
    copy
}

pub(crate) fn hold(copy: &TreeCopy<'_>, files: &[(&str, &str)]) {
    copy.hold(files.iter().map(|(path, text)| (path.into(), (*text).into())).collect()).unwrap();
}

/// What a script prints. It must succeed.
pub(crate) fn sh(folder: &Utf8Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    for role in ["AUTHOR", "COMMITTER"] {
        shell
            .env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let output = shell.args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The names, kinds, modes and contents of all that is in a folder.
pub(crate) fn contents(folder: &Utf8Path) -> String {
    let listings = "find . -type d; find . -type l; find . -type f -perm -100; find . -type f -exec cksum {} +";
    sh(folder, &format!("({listings}) | sort"))
}
