//! The runner for one workspace: its build dirs, and how Cargo is called in them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Limits, Subject, Worker};
use mutate_sandbox::{Exit, Finished, Sandbox};

use super::build_dir::{BuildDir, TOOLS, WOVEN};
use super::callback::{RUNNER, RUSTC, RUSTDOC};
use super::catalogue::Catalogue;
use super::conditions::Options;
use super::faults::too_slow;
use super::lock_file::LockFile;
use super::memory::Memory;
use super::messages::Messages;
use super::nextest::Nextest;
use super::seed::Seed;
use super::selection::{Selection, Selector};
use super::toolchain::{Toolchain, ask_tool};
use super::worker_dirs::WorkerDirs;
use super::workspace::{Member, Workspace};
use super::wrapper::{Part, Plan, RUNTIME, WANTED, Wanted};
use super::{Settings, cannot, faults, lock};

pub(super) struct Cargo<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) workspace: Workspace,
    pub(super) toolchain: Toolchain,
    pub(super) nextest: Option<Nextest>,
    pub(super) worker_dirs: WorkerDirs<'a>,
    /// What the first build showed.
    pub(super) catalogue: OnceLock<Catalogue>,
    pub(super) memory: OnceLock<Memory<'a>>,
    /// Files with no mutants, of whose functions the memory is to learn too.
    pub(super) watched: Vec<Subject>,
    /// The `--tests` paths.
    pub(super) tests: Vec<Utf8PathBuf>,
    /// Stands for the workspace, the features, the profile and the toolchain.
    pub(super) name: String,
    /// With the extra members, and without.
    pub(super) selections: [Selection; 2],
    /// The extra members do not build here.
    pub(super) narrowed: AtomicBool,
    /// The woven program has the build dir `None` to itself, and so stays built.
    pub(super) build_dirs: Mutex<HashMap<Option<usize>, Arc<BuildDir<'a>>>>,
}

impl<'a> Cargo<'a> {
    pub(super) fn new(
        sandbox: &'a Sandbox,
        settings: &Settings,
        workspace: Workspace,
        toolchain: Toolchain,
        files: &[Utf8PathBuf],
        tests: &[Utf8PathBuf],
    ) -> Result<Self, Blocked> {
        let checkout = sandbox.checkout();
        // Each set of features has build dirs of its own, and so stays built. So has each toolchain,
        // which may not read the lock file that another wrote there.
        let features = settings.feature_arguments().concat();
        let profile = settings.values("--config").concat() + settings.profile().unwrap_or_default();
        let name = [workspace.root.as_str(), &features, &profile, &toolchain.version].concat();
        let name = format!("rust-{}", &blake3::hash(name.as_bytes()).to_hex()[..8]);
        let selector = Selector::new(checkout, &workspace, settings, files, tests);
        let nextest = Nextest::read(sandbox, &workspace.root, &toolchain)?;
        let select = |with_extras| match nextest.as_ref().is_some_and(Nextest::has_scripts) {
            true => selector.select(with_extras).with_nothing_idle(),
            false => selector.select(with_extras),
        };
        Ok(Self {
            selections: [true, false].map(select),
            tests: tests.to_vec(),
            narrowed: AtomicBool::new(false),
            nextest,
            toolchain,
            worker_dirs: WorkerDirs::new(sandbox, &name)?,
            catalogue: OnceLock::new(),
            memory: OnceLock::new(),
            watched: Vec::new(),
            build_dirs: Mutex::default(),
            sandbox,
            workspace,
            name,
        })
    }

    pub(super) fn selection(&self) -> &Selection {
        &self.selections[usize::from(self.narrowed.load(Ordering::Relaxed))]
    }

    /// The build dir with this index, or the woven program's.
    pub(super) fn build_dir(&self, index: Option<usize>) -> Result<Arc<BuildDir<'a>>, Blocked> {
        if let Some(build_dir) = lock(&self.build_dirs).get(&index) {
            return Ok(Arc::clone(build_dir));
        }
        let (checkout, root) = (&self.sandbox.checkout().root, &self.workspace.root);
        let lock_file = root.join("Cargo.lock");
        let mut own = vec![root.join("target")];
        own.extend(self.workspace.outputs.iter().filter(|path| path.is_relative()).cloned());
        let unlocked = !checkout.join(&lock_file).exists();
        own.extend(unlocked.then(|| lock_file.clone()));
        let suffix = index.map_or(WOVEN.into(), |index| index.to_string());
        let copy = self.sandbox.copy(&format!("{}-{suffix}", self.name), &own)?.with_exact_times();
        let build_dir = BuildDir::new(copy, root);

        let woven = index.and_then(|_| lock(&self.build_dirs).get(&None).cloned());
        let (from, lock_file) = match &woven {
            Some(woven) => (woven.target(), woven.root.join("Cargo.lock")),
            None => (checkout.join(&self.workspace.outputs[1]), checkout.join(lock_file)),
        };
        let locked = LockFile::read(&lock_file);
        let profile = &*self.selection().profile;
        let of_sibling = |root: Utf8PathBuf| {
            let packages = LockFile::read(&root.join("Cargo.lock")).foreign();
            Seed { from: root.join("target"), packages, profile }
        };
        let siblings =
            woven.is_none().then(|| build_dir.siblings()).into_iter().flatten().map(of_sibling);
        let seeds =
            [Seed { from, packages: locked.foreign(), profile }].into_iter().chain(siblings);
        let plan = self.plan(&build_dir, &locked, index.is_none());
        let stamp = [RUNTIME, env!("CARGO_PKG_VERSION"), &self.toolchain.version].concat();
        let stamp =
            blake3::hash(format!("{stamp}{}{}", plan.debug_info, build_dir.root).as_bytes());
        build_dir.equip(&stamp.to_hex(), &plan, seeds)?;
        if unlocked && woven.is_some() {
            // Every build dir is to have the same versions.
            std::fs::copy(&lock_file, build_dir.root.join("Cargo.lock"))
                .map_err(cannot("copy", &lock_file))?;
        }
        Ok(Arc::clone(lock(&self.build_dirs).entry(index).or_insert(Arc::new(build_dir))))
    }

    fn plan(&self, build_dir: &BuildDir<'_>, lock_file: &LockFile, woven: bool) -> Plan {
        let top = build_dir.copy.root();
        let busy =
            self.workspace.members.iter().filter(|m| self.selection().parts[&m.dir] != Part::Idle);
        Plan {
            unneeded: lock_file.unneeded(busy.map(|member| member.name.as_str()).collect()),
            lock_file: (build_dir.root.join("Cargo.lock"), lock_file.digest.clone()),
            members: self
                .selection()
                .parts
                .iter()
                .map(|(dir, part)| (top.join(dir), *part))
                .collect(),
            examples: self.selection().idle_examples.iter().map(|root| top.join(root)).collect(),
            channels: woven.then(|| self.worker_dirs.folder.clone()),
            wrapper: self.toolchain.wrapper.clone(),
            debug_info: self.keeps_backtraces(),
            stops_endless_constants: self.catalogue.get().is_some_and(|c| !c.slow_constants),
        }
    }

    pub(super) fn keeps_backtraces(&self) -> bool {
        self.sandbox.policy().env.contains_key("RUST_BACKTRACE")
    }

    /// Calls `cargo test`, which compiles what is wanted, and runs no test.
    pub(super) fn call(
        &self,
        build_dir: &BuildDir<'_>,
        worker: usize,
        wanted: &Wanted,
        limits: Limits,
    ) -> Result<(Finished, Messages), Blocked> {
        let run = |verb, arguments: &[String]| {
            let (finished, messages) =
                self.run(build_dir, worker, wanted, limits, verb, arguments)?;
            match faults::met_bad_library(&messages) {
                true => Err(build_dir.discard(&messages.rendered_errors())),
                false => Ok((finished, messages)),
            }
        };
        let Selection { builds_first, unfiltered, .. } = self.selection();
        let built = builds_first.then(|| run("build", unfiltered)).transpose()?;
        let earlier = match built {
            Some(failed) if failed.0.exit != Exit::Code(0) => return Ok(failed),
            built => built.map(|(_, messages)| messages).unwrap_or_default(),
        };
        let (finished, mut messages) = run("test", &self.selection().test)?;
        messages.units.extend(earlier.units);
        messages.rebuilt.extend(earlier.rebuilt);
        Ok((finished, messages))
    }

    /// The `cfg` options that a member has under other settings. Only build scripts are compiled.
    /// None if one of them fails, or if Cargo refuses the settings.
    pub(super) fn options_under(
        &self,
        settings: &Settings,
        member: &Member,
    ) -> Result<Option<Options>, Blocked> {
        let build_dir = self.build_dir(Some(0))?;
        build_dir.copy.load(Worker::default(), [], &self.workspace.root, Default::default())?;
        let mut arguments = [settings.feature_arguments(), settings.building_arguments()].concat();
        arguments.extend(settings.profile().is_none().then(|| "--profile=test".to_owned()));
        arguments.push("--keep-going".to_owned());
        let limits = Limits::time(self.sandbox.policy().build_time);
        let (finished, messages) = match self.run(&build_dir, 0, &None, limits, "check", &arguments)
        {
            Err(blocked) if faults::is_of_download(&blocked) => return Ok(None),
            called => called?,
        };
        if let Exit::Exceeded(_) = finished.exit {
            return Err(too_slow(limits.time));
        }
        let package = build_dir.copy.root().join(&member.dir);
        let own = messages.units.iter().find(|(it, unit)| it.package == package && unit.is_check());
        let printed =
            own.map(|(_, unit)| ask_tool(&self.toolchain.command(unit.query(), &build_dir.root)));
        Ok(printed.transpose()?.as_deref().map(Options::parse))
    }

    /// A failure that is the machine's is an error.
    pub(super) fn run(
        &self,
        build_dir: &BuildDir<'_>,
        worker: usize,
        wanted: &Wanted,
        limits: Limits,
        verb: &str,
        arguments: &[String],
    ) -> Result<(Finished, Messages), Blocked> {
        let argv = ["cargo", verb, "--message-format=json", "--color=never"].into_iter();
        let target = ["--target", &self.toolchain.target].into_iter();
        let argv = argv.chain(target.filter(|_| self.toolchain.names_target));
        let argv = argv.chain(arguments.iter().map(String::as_str));
        let command = self
            .toolchain
            .command(argv, &build_dir.root)
            .env("CARGO_TARGET_DIR", build_dir.target())
            .env("CARGO_BUILD_BUILD_DIR", build_dir.target())
            .env("CARGO_BUILD_JOBS", self.sandbox.policy().jobs.to_string())
            .env("RUSTC_WRAPPER", build_dir.tools().join(RUSTC))
            .env("RUSTDOC", build_dir.tools().join(RUSTDOC))
            // Cargo splits this one at spaces, which a path from the root does not have.
            .env(&self.toolchain.runner_variable, format!("{TOOLS}/{RUNNER}"))
            .env(WANTED, serde_json::json!(wanted).to_string());
        let command = self.sandbox.sharing_processors(command);
        let (finished, messages) = self
            .worker_dirs
            .with(worker, |worker_dir| worker_dir.capture(command, limits, Messages::read))?;
        faults::of_build(&finished, &messages).map_or(Ok((finished, messages)), Err)
    }
}
