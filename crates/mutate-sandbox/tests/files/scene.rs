//! A throwaway checkout beside a cache folder.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_sandbox::{Cache, Origin, Policy, Replica, Site};
use tempfile::TempDir;

pub(crate) struct Scene {
    pub(crate) top: Utf8PathBuf,
    pub(crate) root: Utf8PathBuf,
    pub(crate) cache: Utf8PathBuf,
    pub(crate) tracked: Vec<Utf8PathBuf>,
    pub(crate) cache_limit: u64,
    _scratch: TempDir,
}

impl Scene {
    pub(crate) fn new(tracked: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let top = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let root = top.join("the café/project");
        fs::create_dir_all(&root).unwrap();
        tracked.iter().for_each(|(path, text)| write(&root.join(path), text));
        let tracked = tracked.iter().map(|(path, _)| path.into()).collect();
        Self {
            cache: top.join("cache"),
            top,
            root,
            tracked,
            cache_limit: u64::MAX,
            _scratch: scratch,
        }
    }

    /// Enough ignored files to make a folder large.
    pub(crate) fn crowd(&self, folder: &str) {
        (0..501).for_each(|number| write(&self.root.join(format!("{folder}/{number}")), ""));
    }

    pub(crate) fn origin(&self) -> Origin {
        let (root, files) = (self.root.clone(), self.tracked.clone());
        Origin { root, files, overlay: BTreeMap::new(), hidden: Vec::new() }
    }

    pub(crate) fn open(&self) -> Site {
        self.open_with(self.origin(), &|| {})
    }

    pub(crate) fn open_with(&self, origin: Origin, on_wait: &dyn Fn()) -> Site {
        let policy = Policy {
            confine: false,
            writable: Vec::new(),
            env: BTreeMap::new(),
            setup: Vec::new(),
            teardown: Vec::new(),
            cache_limit: self.cache_limit,
            build_time: Duration::MAX,
            jobs: 1,
            deadline: None,
        };
        Site::open(&Cache::under(&self.cache, &origin.root), origin, policy, on_wait).unwrap()
    }
}

pub(crate) fn held(site: &Site) -> Replica<'_> {
    let replica = site.replica("copy", &["own".into()]).unwrap();
    hold(&replica, &[]);
    replica
}

pub(crate) fn hold(replica: &Replica<'_>, files: &[(&str, &str)]) {
    replica.hold(files.iter().map(|(path, text)| (path.into(), (*text).into())).collect()).unwrap();
}

pub(crate) fn write(path: &Utf8Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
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
