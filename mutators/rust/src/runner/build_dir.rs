//! A copy with its own target folder, in which Cargo builds one program at a time.

use std::fs;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_sandbox::TreeCopy;

use super::callback::{RUNNER, RUSTC, RUSTDOC};
use super::nextest::Prepared;
use super::seed::{Seed, names};
use super::wrapper::{PLAN, Plan};
use super::{cannot, lock, seal};

/// Our folder, from the workspace's root.
pub(super) const TOOLS: &str = "target/mutate";

/// Ends the name of a woven program's copy.
pub(super) const WOVEN: &str = "woven";

pub(super) struct BuildDir<'a> {
    pub(super) copy: TreeCopy<'a>,
    /// The workspace's root in the copy.
    pub(super) root: Utf8PathBuf,
    /// None until nextest's setup scripts have run here.
    pub(super) prepared: Mutex<Option<Prepared<'a>>>,
    /// What those left in the target folder.
    kept: Mutex<Vec<Utf8PathBuf>>,
    is_discarded: AtomicBool,
}

impl<'a> BuildDir<'a> {
    /// `root` is the workspace's, from the checkout's.
    pub(super) fn new(copy: TreeCopy<'a>, root: &Utf8Path) -> Self {
        let (prepared, kept, is_discarded) = Default::default();
        Self {
            root: copy.root().join(root).components().collect(),
            copy,
            prepared,
            kept,
            is_discarded,
        }
    }

    /// It is where tests that spell out `target/debug` expect it.
    pub(super) fn target(&self) -> Utf8PathBuf {
        self.root.join("target")
    }

    pub(super) fn tools(&self) -> Utf8PathBuf {
        self.root.join(TOOLS)
    }

    /// The workspace's root in each other copy that is for a woven program: one of other features,
    /// or of the base.
    pub(super) fn siblings(&self) -> Vec<Utf8PathBuf> {
        let own = self.copy.surroundings();
        let (Some(all), Ok(inside)) = (own.parent(), self.root.strip_prefix(&own)) else {
            return Vec::new();
        };
        let woven = names(all).into_iter().filter(|name| name.ends_with(WOVEN));
        woven.map(|name| all.join(name).join(inside)).filter(|it| *it != self.root).collect()
    }

    /// A path that the compiler gave, as a path from the checkout's root.
    pub(super) fn locate(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let real = self.root.join(path).canonicalize_utf8().ok()?;
        Some(real.strip_prefix(self.copy.root()).ok()?.to_owned())
    }

    /// Makes the target folder ready. Cargo does not notice a changed wrapper, so what was built
    /// under another `stamp` goes. So does what has changed since the last run left it.
    pub(super) fn equip<'s>(
        &self,
        stamp: &str,
        plan: &Plan,
        mut seeds: impl Iterator<Item = Seed<'s>>,
    ) -> Result<(), Blocked> {
        let (target, tools) = (self.target(), self.tools());
        if !fs::read_to_string(tools.join("stamp")).is_ok_and(|old| old == stamp)
            || seal::is_broken(&tools, &self.built())
        {
            empty(&target)?;
        }
        // The user may have built other dependencies since the last run.
        if seeds.any(|seed| seed.plant(&target).is_err()) {
            empty(&target)?;
        }
        self.install(stamp, plan).map_err(cannot("write in", &tools))
    }

    fn install(&self, stamp: &str, plan: &Plan) -> io::Result<()> {
        let (tools, program) = (self.tools(), std::env::current_exe()?);
        fs::create_dir_all(&tools)?;
        for link in [RUSTC, RUSTDOC, RUNNER].map(|name| tools.join(name)) {
            fs::remove_file(&link).ok();
            std::os::unix::fs::symlink(&program, link)?;
        }
        // Crates that were passed over depend on the plan's modification time.
        let plan = serde_json::to_vec(plan)?;
        if !fs::read(tools.join(PLAN)).is_ok_and(|old| old == plan) {
            fs::write(tools.join(PLAN), plan)?;
        }
        // A Cargo that a test starts on this very workspace needs the wrapper too.
        let settings = self.copy.surroundings().join(".cargo");
        let wrapper = toml::Value::from(tools.join(RUSTC).as_str());
        fs::create_dir_all(&settings)?;
        fs::write(settings.join("config.toml"), format!("build.rustc-wrapper = {wrapper}\n"))?;
        fs::write(tools.join("stamp"), stamp)
    }

    /// Gives up on what was built here, so that the next to equip the build dir starts afresh.
    pub(super) fn discard(&self, problem: &str) -> Blocked {
        fs::remove_file(self.tools().join("stamp")).ok();
        self.is_discarded.store(true, Ordering::Relaxed);
        Blocked::Environment {
            problem: format!("a build in the cache cannot be used: {problem}"),
            fix: "Run again. If this comes back, check the disk, and run `cargo clean` and `mutate clean`."
                .to_owned(),
        }
    }

    pub(super) fn is_discarded(&self) -> bool {
        self.is_discarded.load(Ordering::Relaxed)
    }

    /// The folders that a later run relies on.
    fn built(&self) -> Vec<Utf8PathBuf> {
        let all = names(&self.target()).into_iter().map(|name| self.target().join(name));
        let ours = ["runtime", "merged", "doctests"].map(|name| self.tools().join(name));
        all.filter(|path| !path.ends_with("tmp") && holds_build(path, 2)).chain(ours).collect()
    }

    /// What is in the target folder, and is neither Cargo's nor ours.
    fn strays(&self) -> Vec<Utf8PathBuf> {
        let (target, scratch) = (self.target(), self.target().join("tmp"));
        let ours =
            ["mutate", "tmp", "CACHEDIR.TAG", ".rustc_info.json", ".future-incompat-report.json"];
        let strays = names(&target).into_iter().filter(|name| !ours.contains(&name.as_str()));
        let strays = strays.map(|name| target.join(name)).filter(|path| !holds_build(path, 2));
        strays.chain(names(&scratch).iter().map(|name| scratch.join(name))).collect()
    }

    /// Keeps sweeps from removing what the setup scripts have made.
    pub(super) fn keep_what_is_there(&self) {
        *lock(&self.kept) = self.strays();
    }

    /// Ends the daemons of the setup scripts, which then have to run again.
    pub(super) fn forget_scripts(&self) {
        *lock(&self.prepared) = None;
        lock(&self.kept).clear();
    }

    /// Removes what tests left in the target folder, and says whether there was anything.
    pub(super) fn sweep(&self) -> Result<bool, Blocked> {
        let mut left = self.strays();
        left.retain(|path| !lock(&self.kept).contains(path));
        for path in &left {
            let removed = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            removed.map_err(cannot("remove", path))?;
        }
        Ok(!left.is_empty())
    }
}

impl Drop for BuildDir<'_> {
    fn drop(&mut self) {
        seal::close(&self.tools(), &self.built());
    }
}

/// Whether some Cargo builds in this folder, or within `depth` below it. A seed has no lock yet.
fn holds_build(folder: &Utf8Path, depth: usize) -> bool {
    let inside =
        |folder: Utf8PathBuf| names(&folder).into_iter().map(move |name| folder.join(name));
    folder.join(".fingerprint").exists()
        || inside(folder.join("build"))
            .flat_map(inside)
            .any(|unit| unit.join("fingerprint").exists())
        || folder.join(".cargo-lock").exists()
        || depth > 0 && names(folder).iter().any(|name| holds_build(&folder.join(name), depth - 1))
}

/// Makes `folder` an empty folder.
pub(super) fn empty(folder: &Utf8Path) -> Result<(), Blocked> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::create_dir_all(folder),
    }
    .map_err(cannot("empty", folder))
}
