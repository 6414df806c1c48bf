//! One run's hold on a checkout's sandboxes: it makes the copies and the worker dirs.

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, fingerprint};

use crate::confinement::{Confinement, SignalGuard};
use crate::copy::{TreeCopies, git_folders};
use crate::jobserver::Jobserver;
use crate::link::{Asleep, Link};
use crate::{Cache, Checkout, Command, Memories, Policy, confinement, disk, locked, platform};

/// A worker's `setup` that has run: how often its copy had been renewed by then, and the
/// supervisor that keeps its daemons and will run the `teardown`.
pub(crate) type Setup = Arc<Mutex<Option<(u64, Link)>>>;

/// A checkout's sandboxes, held by one run at a time. Dropping it ends every process.
pub struct Sandbox {
    pub(crate) cache: Cache,
    checkout: Checkout,
    pub(crate) policy: Policy,
    /// With the name of its means; or the reason that there is none.
    pub(crate) confinement: Result<(Confinement, &'static str), &'static str>,
    /// Or the reason that signals are not confined.
    pub(crate) signals: Result<SignalGuard, &'static str>,
    /// Some setup command has left a process running.
    pub(crate) has_daemons: AtomicBool,
    /// The list of refused writes, once they are watched.
    pub(crate) refusals: Option<Utf8PathBuf>,
    pub(crate) supervisor: PathBuf,
    pub(crate) copies: TreeCopies,
    pub(crate) setups: Mutex<HashMap<(usize, Utf8PathBuf), Setup>>,
    /// By worker.
    pub(crate) asleep: Mutex<HashMap<usize, Asleep>>,
    /// Goes before the name of each copy.
    pub(crate) prefix: &'static str,
    jobserver: OnceLock<Option<Jobserver>>,
    pub(crate) lock: File,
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

    /// For how long the command that a worker runs has been known to sleep, if it does.
    pub fn asleep_for(&self, worker: usize) -> Option<Duration> {
        let since = *locked(locked(&self.asleep).get(&worker)?);
        since.map(|since| since.elapsed())
    }

    pub(crate) fn check_deadline(&self) -> Result<(), Blocked> {
        let is_spent = self.policy.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_spent { Err(Blocked::BudgetSpent) } else { Ok(()) }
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
