//! A throwaway folder or repository, and its changes in a form that is easy to compare.

use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Lines};
use mutate_scope::{Change, Checkout, Selection};
use tempfile::TempDir;

pub(crate) const FIVE_LINES: &str = "one\ntwo\nthree\nfour\nfive\n";

pub(crate) struct Folder {
    pub(crate) root: Utf8PathBuf,
    _scratch: TempDir,
}

impl Folder {
    pub(crate) fn plain() -> Self {
        let scratch = TempDir::new().unwrap();
        let top = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let root = top.join("my projéct");
        fs::create_dir(&root).unwrap();
        Self { root, _scratch: scratch }
    }

    /// `lib.rs` with [`FIVE_LINES`], committed to `main`.
    pub(crate) fn on_main() -> Self {
        let folder = Self::plain();
        folder.git("init -q -b main");
        folder.commit("lib.rs", FIVE_LINES);
        folder
    }

    /// The same, and then on the branch `change`.
    pub(crate) fn on_branch() -> Self {
        let folder = Self::on_main();
        folder.git("checkout -q -b change");
        folder
    }

    /// What is left after `git init`, and a fetch and a checkout of `refspec`, as in CI.
    pub(crate) fn fetched(&self, flags: &str, refspec: &str) -> Self {
        let clone = Self::plain();
        clone.git("init -q");
        clone.git(&format!("remote add origin 'file://{}'", self.root));
        clone.git(&format!("fetch -q --no-tags {flags} origin +{refspec}:refs/built"));
        clone.git("checkout -q --detach refs/built");
        clone
    }

    pub(crate) fn cloned(&self, flags: &str) -> Self {
        let clone = Self::plain();
        clone.git(&format!("clone -q {flags} 'file://{}' .", self.root));
        clone
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes a file, and commits everything.
    pub(crate) fn commit(&self, path: &str, content: &str) {
        self.write(path, content).shell("git add -A && git commit -qm 'A commit'");
    }

    pub(crate) fn git(&self, args: &str) -> String {
        self.shell(&format!("git {args}")).trim().to_owned()
    }

    pub(crate) fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
            shell.env(format!("GIT_{role}_DATE"), "2020-01-01T00:00:00Z");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the first command that a message quotes.
    pub(crate) fn follow(&self, blocked: &Blocked) {
        self.shell(blocked.to_string().split('`').nth(1).unwrap());
    }

    pub(crate) fn open(&self, below: &str, variables: &[(&str, &str)]) -> Checkout {
        let variables = variables.iter().map(|(name, value)| ((*name).into(), (*value).into()));
        Checkout::open_with(&self.root.join(below), variables).unwrap()
    }

    pub(crate) fn change(&self, selection: Selection) -> Change {
        self.open("", &[]).change(&selection).unwrap()
    }

    pub(crate) fn since(&self, name: &str) -> Change {
        self.change(Selection::Since(name.to_owned()))
    }

    pub(crate) fn refusal(&self, selection: Selection) -> Blocked {
        refusal(self.open("", &[]).change(&selection))
    }
}

pub(crate) fn refusal(change: Result<Change, Blocked>) -> Blocked {
    change.map(|change| lines(&change)).unwrap_err()
}

/// `new.rs lib.rs:2,3 -gone.rs`: whole files, lines of files, and files that were only reduced.
pub(crate) fn lines(change: &Change) -> String {
    let files = change.files.iter().map(|(path, lines)| match lines {
        Lines::All => path.to_string(),
        Lines::Only(lines) => {
            format!("{path}:{}", lines.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
        }
    });
    files.chain(change.reduced.iter().map(|path| format!("-{path}"))).collect::<Vec<_>>().join(" ")
}

pub(crate) fn notices(change: &Change) -> String {
    change.notices.iter().map(|notice| format!("{}: {}\n", notice.code, notice.message)).collect()
}
