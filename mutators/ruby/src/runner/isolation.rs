//! Keeps the Ruby processes of one worker to that worker's databases and caches, whether the
//! harness starts them or the project's own test command does.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::symlink;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_sandbox::{Command, Sandbox, WorkerDir};

use super::harness;
use super::sharing::Sharing;

/// For the harness, the databases and Bootsnap's cache. These may hold secrets, so they lie in the
/// copy and not in a store.
pub(super) const FOLDER: &str = ".mutate-ruby";

/// Where one suite of one worker keeps its things.
pub(super) struct Isolation {
    /// The copy of the checkout.
    pub(super) root: Utf8PathBuf,
    /// Leads to the harness's `preload`, by a path that `RUBYLIB` can hold.
    pub(super) preload: Utf8PathBuf,
    pub(super) databases: Utf8PathBuf,
    /// Goes into the names of its databases on a server.
    pub(super) tag: String,
}

/// Puts the harness into the copy at `root`.
pub(super) fn install(root: &Utf8Path, sharing: &Sharing<'_>) -> Result<(), Blocked> {
    let folder = root.join(FOLDER);
    harness::install(&folder)?;
    link(&sharing.folder, &folder.join("shared"))
}

/// Tells the harness in the copy at `root` which files differ from the checkout's, and whether
/// they hold a mutant that has no switch.
pub(super) fn announce<'p>(
    root: &Utf8Path,
    subjects: impl IntoIterator<Item = &'p Utf8PathBuf>,
    is_edited: bool,
) -> Result<(), Blocked> {
    mutate_harness::write(&root.join(FOLDER).join("edited"), if is_edited { "yes" } else { "" })?;
    write_paths(root, "subjects", subjects)
}

pub(super) fn write_paths<'p>(
    root: &Utf8Path,
    name: &str,
    paths: impl IntoIterator<Item = &'p Utf8PathBuf>,
) -> Result<(), Blocked> {
    let paths = paths.into_iter().map(|path| format!("{}\0", root.join(path)));
    mutate_harness::write(&root.join(FOLDER).join(name), paths.collect::<String>())
}

impl Isolation {
    /// Starts with no databases. Those that it makes on a server are dropped by `ruby` when
    /// `worker_dir` closes.
    pub(super) fn new(
        sandbox: &Sandbox,
        root: &Utf8Path,
        suite: &str,
        (ruby, worker_dir): (&str, &mut WorkerDir<'_>),
    ) -> Result<Self, Blocked> {
        let folder = root.join(FOLDER);
        let mut preload = folder.join("preload");
        if preload.as_str().contains(':') {
            let name = blake3::hash(preload.as_str().as_bytes()).to_hex();
            let other = sandbox.store("ruby")?.join(&name[..16]);
            link(&preload, &other)?;
            preload = other;
        }
        let databases = folder.join("databases/copies").join(suite);
        harness::empty(&databases)?;
        // Other machines may use the same database server.
        let tag = format!("{:010x}", RandomState::new().hash_one(&folder) >> 24);
        let isolation = Self { root: root.to_owned(), preload, databases, tag };
        worker_dir.on_close(&isolation.drop_databases(ruby))?;
        Ok(isolation)
    }

    /// Has every Ruby that `command` starts load the isolation first. `options` are the words
    /// of `RUBYOPT` to keep.
    pub(super) fn apply(&self, sandbox: &Sandbox, command: Command, options: &[&str]) -> Command {
        let libraries = sandbox.policy().variable("RUBYLIB").unwrap_or_default();
        let libraries = libraries.split_terminator(':').map(|path| self.in_copy(sandbox, path));
        let libraries: Vec<_> = libraries.chain([self.preload.to_string()]).collect();
        command
            .env("RUBYOPT", [options, &["-rmutate_isolation"]].concat().join(" "))
            .env("RUBYLIB", libraries.join(":"))
            .env("MUTATE_RUBY_DATABASES", self.databases.as_str())
            .env("MUTATE_RUBY_TAG", &self.tag)
            .env("DISABLE_SPRING", "1")
    }

    /// A path into the checkout, moved into the copy.
    pub(super) fn in_copy(&self, sandbox: &Sandbox, path: &str) -> String {
        let inside = Utf8Path::new(path).strip_prefix(&sandbox.checkout().root);
        inside.map_or_else(|_| path.to_owned(), |inside| self.root.join(inside).into())
    }

    /// Has the next process make a new copy of each database that was written to. The harness
    /// keeps a `.state` file beside each copy, and blanks it at a write.
    pub(super) fn discard_written_copies(&self) -> Result<(), Blocked> {
        let files = self.databases.read_dir_utf8().into_iter().flatten().flatten();
        let states = files.filter(|file| file.path().extension() == Some("state"));
        let mut written = states.filter(|file| file.metadata().is_ok_and(|it| it.len() == 0));
        written.try_for_each(|file| {
            fs::remove_file(file.path())
                .map_err(|error| Blocked::io(format!("remove {}", file.path()), error))
        })
    }

    /// Starts no Ruby where there are none.
    fn drop_databases(&self, ruby: &str) -> Command {
        let script = r#"set -- "$1" "$2" "$3"/*.drop; [ ! -e "$3" ] || exec "$@""#;
        let folder = self.root.join(FOLDER);
        let drop = folder.join("databases/drop.rb");
        let argv = ["sh", "-c", script, "sh", ruby, drop.as_str(), self.databases.as_str()];
        let mut command = Command::new(argv, folder);
        command.env.extend(["RUBYOPT", "BUNDLER_SETUP"].map(|name| (name.to_owned(), None)));
        command
    }
}

impl mutate_harness::SuiteState for Isolation {
    fn has_databases(&self) -> bool {
        self.databases.read_dir().is_ok_and(|all| all.count() > 0)
    }
}

fn link(target: &Utf8Path, link: &Utf8Path) -> Result<(), Blocked> {
    let _ = fs::remove_file(link);
    symlink(target, link).map_err(|error| Blocked::io(format!("make {link}"), error))
}
