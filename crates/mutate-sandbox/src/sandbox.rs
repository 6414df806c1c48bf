//! One run's hold on a checkout's sandboxes: it makes the copies and the worker dirs.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, fingerprint};

use crate::confinement::{self, Confinement, SignalGuard};
use crate::copy::{TreeCopies, git_folders};
use crate::disk::{self, failed};
use crate::jobserver::Jobserver;
use crate::link::{Asleep, Link};
use crate::protocol::Settings;
use crate::{
    Cache, Checkout, Command, Memories, Policy, SUPERVISE, TreeCopy, WorkerDir, locked, platform,
};

/// A git hook sets these, and they would lead git in a copy to the user's repository.
const GIT_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// A worker's `setup` that has run: how often its copy had been renewed by then, and the
/// supervisor that keeps its daemons and will run the `teardown`.
type Setup = Arc<Mutex<Option<(u64, Link)>>>;

/// A checkout's sandboxes, held by one run at a time. Dropping it ends every process.
pub struct Sandbox {
    pub(crate) cache: Cache,
    checkout: Checkout,
    policy: Policy,
    /// With the name of its means; or the reason that there is none.
    confinement: Result<(Confinement, &'static str), &'static str>,
    /// Or the reason that signals are not confined.
    signals: Result<SignalGuard, &'static str>,
    /// Some setup command has left a process running.
    pub(crate) has_daemons: AtomicBool,
    /// The list of refused writes, once they are watched.
    refusals: Option<Utf8PathBuf>,
    supervisor: PathBuf,
    copies: TreeCopies,
    setups: Mutex<HashMap<(usize, Utf8PathBuf), Setup>>,
    /// By worker.
    asleep: Mutex<HashMap<usize, Asleep>>,
    /// Goes before the name of each copy.
    prefix: &'static str,
    jobserver: OnceLock<Option<Jobserver>>,
    lock: File,
    opened: Instant,
}

impl Sandbox {
    /// Calls `on_wait` once if another run holds them, and waits.
    pub fn open(
        cache: &Cache,
        checkout: Checkout,
        policy: Policy,
        on_wait: &dyn Fn(),
    ) -> Result<Self, Blocked> {
        let lock = cache.lock(on_wait)?;
        let stores = cache.kept.join("stores");
        disk::make_private(&stores)?;
        let root = disk::resolve(&checkout.root);
        let wanted = if policy.confine { Ok(()) } else { Err("`confine` is false") };
        let means = wanted.and_then(|()| platform::means_of_confinement());
        let confinement = means.map(|means| {
            confinement::make_missing(&policy.writable, &root);
            let repository = git_folders(&root).into_iter().flatten().chain([root.clone()]);
            let ours = vec![stores, cache.copies.clone()];
            (Confinement::new(repository.collect(), ours, &policy.writable), means)
        });
        Ok(Self {
            cache: cache.clone(),
            checkout,
            policy,
            confinement,
            signals: wanted.and_then(|()| platform::signal_guard()),
            has_daemons: AtomicBool::new(false),
            refusals: None,
            supervisor: std::env::current_exe().map_err(|e| Blocked::io("find this program", e))?,
            copies: TreeCopies::new(root),
            setups: Mutex::default(),
            asleep: Mutex::default(),
            prefix: "",
            jobserver: OnceLock::new(),
            lock,
            opened: Instant::now(),
        })
    }

    /// Names the `mutate` binary, for a caller that is some other program, such as a test.
    pub fn supervised_by(mut self, program: impl Into<PathBuf>) -> Self {
        self.supervisor = program.into();
        self
    }

    /// Gives it copies of its own, so that two versions of a checkout both stay built.
    pub fn apart_as(mut self, prefix: &'static str) -> Self {
        self.prefix = prefix;
        self
    }

    /// Has a build tool share the processors with the others that run at the same time.
    pub fn sharing_processors(&self, command: Command) -> Command {
        let new =
            || Jobserver::new(self.store("jobserver").ok()?.join("slots"), self.policy.jobs).ok();
        match self.jobserver.get_or_init(new) {
            Some(jobserver) => jobserver.serve(command),
            None => command,
        }
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// What confinement is in force, in a few words.
    pub fn confinement(&self) -> String {
        let writes = match &self.confinement {
            Ok((_, means)) => format!("confined by {means}"),
            Err(reason) => format!("not confined: {reason}"),
        };
        let signals = match self.signals {
            Ok(SignalGuard::Landlock) => "confined by Landlock",
            Ok(SignalGuard::Seccomp) => "confined by seccomp",
            Ok(SignalGuard::SandboxExec) if self.policy.setup.is_empty() => {
                "confined by sandbox-exec"
            }
            Ok(SignalGuard::SandboxExec) => {
                "confined by sandbox-exec, unless `setup` leaves a process running"
            }
            Err(reason) => &format!("not confined: {reason}"),
        };
        format!("writes {writes}; signals {signals}")
    }

    /// Has new worker dirs note the writes that their confinement refuses, which slows them. False if
    /// nothing is confined.
    pub fn watch_refusals(&mut self) -> bool {
        let log = self.cache.kept.join("refusals");
        self.refusals =
            (self.confinement.is_ok() && std::fs::write(&log, "").is_ok()).then_some(log);
        self.refusals.is_some()
    }

    /// The last path that a watched worker dir could not write to, and could have without confinement.
    pub fn refused_write(&self) -> Option<String> {
        std::fs::read_to_string(self.refusals.as_ref()?).ok()?.lines().last().map(str::to_owned)
    }

    /// A writable folder that outlives the run. Its path is stable.
    /// CI systems may cache it, so no ignored file of the checkout belongs there.
    pub fn store(&self, name: &str) -> Result<Utf8PathBuf, Blocked> {
        let store = self.cache.kept.join("stores").join(name);
        disk::make_private(&store).map(|()| store)
    }

    /// What any checkout has learned with the same tools and `settings`.
    pub fn memories(&self, settings: &str) -> Result<Memories<'_>, Blocked> {
        let project = fingerprint(&[env!("CARGO_PKG_VERSION").as_bytes(), settings.as_bytes()]);
        let folder = self.cache.shared();
        disk::make_private(&folder)?;
        let (project, since) =
            (format!("{project:016x}"), SystemTime::now() - self.opened.elapsed());
        Ok(Memories { folder, project, checkout: &self.checkout, since })
    }

    /// The copy called `name`, at a stable path. It is usable after its first [`TreeCopy::hold`].
    /// `own` are paths in it, from its root, that are neither copied nor restored.
    pub fn copy(&self, name: &str, own: &[Utf8PathBuf]) -> Result<TreeCopy<'_>, Blocked> {
        self.copies.open(self, &format!("{}{name}", self.prefix), own)
    }

    /// A new worker dir, whose commands see `MUTATE_WORKER={worker}`, the policy's `env`, and a
    /// temporary folder of their own.
    pub fn worker_dir(&self, worker: usize) -> Result<WorkerDir<'_>, Blocked> {
        self.check_deadline()?;
        let temporary = self.new_temporary()?;
        let mut confinement = self.confinement.as_ref().ok().map(|(rules, _)| rules.clone());
        confinement.iter_mut().for_each(|rules| rules.open.push(temporary.clone()));

        let has_daemons = !self.policy.setup.is_empty() && self.has_daemons.load(Ordering::Relaxed);
        let signals =
            self.signals.ok().filter(|it| !(*it == SignalGuard::SandboxExec && has_daemons));
        let (env, refusals) = (self.loader_variables(), self.refusals.clone());
        let settings = Settings { temporary, confinement, signals, env, refusals };

        let mut launcher = platform::launcher(&self.supervisor, &settings);
        launcher.arg(SUPERVISE).current_dir("/");
        for name in GIT_VARIABLES {
            launcher.env_remove(name);
        }
        launcher
            .env("GIT_CEILING_DIRECTORIES", &self.cache.copies)
            .envs(["TMPDIR", "MUTATE_TMPDIR"].map(|name| (name, &settings.temporary)));
        launcher.envs(&self.policy.env).env("MUTATE_WORKER", worker.to_string());

        let asleep = Arc::clone(locked(&self.asleep).entry(worker).or_default());
        let link = Link::open(launcher, &self.lock, &settings, asleep)
            .map_err(|error| Blocked::io("start a process to supervise the tests", error))?;
        Ok(WorkerDir { sandbox: self, link, temporary: settings.temporary })
    }

    /// The variables of macOS's dynamic loader. The system drops them as it starts one of its own
    /// programs, such as `sandbox-exec`.
    fn loader_variables(&self) -> BTreeMap<String, String> {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let names = names.chain(self.policy.env.keys().cloned());
        let names = names.filter(|name| name.starts_with("DYLD_"));
        names.filter_map(|name| Some((name.clone(), self.policy.variable(&name)?))).collect()
    }

    /// For how long the command that a worker runs has been known to sleep, if it does.
    pub fn asleep_for(&self, worker: usize) -> Option<Duration> {
        let since = *locked(locked(&self.asleep).get(&worker)?);
        since.map(|since| since.elapsed())
    }

    /// Runs the policy's `setup` in `dir` of `copy`, unless this worker has had it there, and
    /// keeps what it wrote from being undone. `teardown` follows when the sandbox closes, or before
    /// the setup is run again for a renewed copy.
    pub fn set_up(
        &self,
        worker: usize,
        copy: &TreeCopy<'_>,
        dir: &Utf8Path,
    ) -> Result<(), Blocked> {
        let Policy { setup, teardown, .. } = &self.policy;
        if setup.is_empty() && teardown.is_empty() {
            return Ok(());
        }
        let dir = copy.root().join(dir);
        let slot = locked(&self.setups).entry((worker, dir.clone())).or_default().clone();
        let mut slot = locked(&slot);
        if slot.as_ref().is_some_and(|(renewals, _)| *renewals == copy.renewals()) {
            return Ok(());
        }
        *slot = None;

        copy.hold(BTreeMap::new())?;
        let mut worker_dir = self.worker_dir(worker)?;
        if !teardown.is_empty() {
            worker_dir.on_close(&Command::new(teardown, &dir))?;
        }
        if !setup.is_empty() {
            let hint = "`setup` under `[sandbox]` in mutate.toml";
            worker_dir.set_up(&Command::new(setup, &dir), hint)?;
            copy.settle()?;
        }
        *slot = Some((copy.renewals(), worker_dir.link));
        Ok(())
    }

    pub(crate) fn check_deadline(&self) -> Result<(), Blocked> {
        let is_spent = self.policy.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_spent { Err(Blocked::BudgetSpent) } else { Ok(()) }
    }

    fn new_temporary(&self) -> Result<Utf8PathBuf, Blocked> {
        let pattern = &self.cache.temporary;
        let (parent, prefix) = (pattern.parent().unwrap_or(pattern), pattern.file_name());
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix.unwrap_or_default()).permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent).map_err(failed("create a folder in", parent))?;
        Ok(folder.keep().to_string_lossy().into_owned().into())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // The teardowns come first, since they may need the copies' ignored files.
        locked(&self.setups).clear();
        self.copies.close();
        self.cache.remove_temporary();
        self.cache.trim(self.policy.cache_limit, self.opened.elapsed());
        // A child that another thread is starting shares the lock until it executes its program.
        let _ = self.lock.unlock();
    }
}
