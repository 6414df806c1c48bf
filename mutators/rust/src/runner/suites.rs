//! A program's suites: which there are, and which tests each holds.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use camino::Utf8Path;
use mutate_core::{Blocked, Limits, Refusal, Test};
use mutate_sandbox::{Command, Exit, Finished, write_atomically};

use super::build_dir::empty;
use super::callback::{Launch, RUNNER};
use super::catalogue::{Entry, Kind, Ready};
use super::doctests::Doctest;
use super::faults::{missing, too_slow};
use super::libtest::Listed;
use super::messages::Messages;
use super::nextest::{Binary, Nextest};
use super::no_tests::unit_of;
use super::program::{Built, State};
use super::wrapper::{LIBRARY, Part, runtime_folder};
use super::{doctests, faults, libtest, lock};

impl Built<'_, '_> {
    /// Notes the suites that a call of Cargo left ready to run, and gives them in its order.
    pub(super) fn register(&self, mut messages: Messages, state: &mut State) -> Vec<Entry> {
        let (members, top) = (&self.cargo.workspace.members, self.build_dir.copy.root());
        let mut entries = Vec::new();
        for launch in std::mem::take(&mut messages.launches) {
            let package = launch.env.get("CARGO_MANIFEST_DIR").map(Utf8Path::new);
            let Some(member) = members.iter().find(|m| Some(&*top.join(&m.dir)) == package) else {
                continue;
            };
            let unit = unit_of(&messages, &launch);
            let (name, root, kind) = match unit {
                _ if self.cargo.selection().parts[&member.dir] != Part::Tested => continue,
                _ if launch.rustdoc => ("doc".into(), None, Kind::Doctests(Mutex::default())),
                Some((target, unit)) => {
                    let name = match target.kind[0].as_str() {
                        kind @ ("bin" | "test" | "example" | "bench") => {
                            format!("{kind}/{}", target.name)
                        }
                        _ => "lib".into(),
                    };
                    let root = target.src_path.strip_prefix(top).unwrap_or(&target.src_path);
                    let kind = if unit.has_harness() { Kind::Harness } else { Kind::Whole };
                    (name, Some(root.to_owned()), kind)
                }
                None => continue,
            };
            let name = if members.len() > 1 { format!("{}/{name}", member.name) } else { name };
            let target =
                unit.filter(|_| self.cargo.nextest.is_some() && !launch.rustdoc).map(|it| &it.0);
            let binary =
                target.map(|it| Binary::new(&self.cargo.workspace, member, &it.kind[0], &it.name));
            let ready =
                state.ready.entry(name.clone()).or_insert(Arc::new(Ready { launch, kind, binary }));
            entries.push(Entry {
                ready: Arc::clone(ready),
                name,
                root,
                tests: Vec::new(),
                parts: Vec::new(),
            });
        }
        entries
    }

    fn capture(&self, command: Command, limits: Limits) -> Result<(Finished, String), Blocked> {
        let read = |path: &Utf8Path| libtest::ends(path, 1 << 26);
        self.cargo
            .worker_dirs
            .with(self.worker, |worker_dir| worker_dir.capture(command, limits, read))
    }

    pub(super) fn list(&self, entry: &Entry) -> Result<Vec<Test>, Refusal> {
        let ready = self.ready(&entry.name)?;
        let nextest = self.cargo.nextest.as_ref().zip(ready.binary.as_ref());
        let test = |name: &str| {
            let (suite, selector) = (entry.name.clone(), name.to_owned());
            let test = Test { name: name.to_owned(), suite, selector, ..Test::default() };
            let concurrency =
                nextest.map(|(it, binary)| it.concurrency(binary, entry.names_of(&test)[0]));
            Test { concurrency: concurrency.unwrap_or_default(), ..test }
        };
        let runs = |name: &str| nextest.is_none_or(|(nextest, binary)| nextest.runs(binary, name));
        match ready.kind {
            Kind::Doctests(_) => Ok(Vec::new()),
            Kind::Whole if !entry.names_of(&Test::default()).into_iter().any(runs) => {
                Ok(Vec::new())
            }
            Kind::Whole => Ok(vec![Test { file: entry.root.clone(), ..test(&entry.name) }]),
            Kind::Harness => {
                let (listed, mut files) =
                    (self.listed(&ready.launch, &entry.name)?, HashMap::new());
                let located = listed.into_iter().filter(|it| runs(&it.name)).map(|listed| {
                    let file = files
                        .entry(listed.source_path)
                        .or_insert_with_key(|p| self.build_dir.locate(p));
                    Test { file: file.clone(), line: Some(listed.start_line), ..test(&listed.name) }
                });
                Ok(located.collect())
            }
        }
    }

    /// What a binary of the standard harness would run.
    pub(super) fn listed(&self, launch: &Launch, suite: &str) -> Result<Vec<Listed>, Refusal> {
        let given = launch.argv.iter().filter(|word| *word != "--quiet").cloned();
        let argv = given.chain(libtest::LIST.map(String::from)).collect();
        let command = self.command(launch, argv).env("RUSTC_BOOTSTRAP", "1");
        let (finished, listing) = self.capture(command, self.limits())?;
        match finished.exit {
            Exit::Code(0) if listing.contains("\"discovery\"") || !self.is_behind_runner() => {
                Ok(libtest::listed(&listing).collect())
            }
            Exit::NotStarted(reason) => Err(self.cannot_run(suite, &reason).into()),
            Exit::Code(0) => {
                Err(self.cannot_run(suite, "its runner passes on no list of them").into())
            }
            _ => Err(Refusal::FailedToLoad(format!(
                "{suite} cannot list its tests\n{}",
                finished.output
            ))),
        }
    }

    fn is_behind_runner(&self) -> bool {
        !self.cargo.toolchain.runner.is_empty()
    }

    fn cannot_run(&self, suite: &str, why: &str) -> Blocked {
        let target = &self.cargo.toolchain.target;
        Blocked::Environment {
            problem: format!("cannot run the tests of {suite}, which are built for {target}: {why}"),
            fix: "Check the target's `runner` in .cargo/config.toml, or name a target that runs here \
                  with `--target` in `test-args` under `[rust]` in mutate.toml."
                .to_owned(),
        }
    }

    /// Asks a target with its own `main` for its tests as nextest does, which requires an answer.
    pub(super) fn parts(&self, ready: &Ready) -> Result<Vec<String>, Blocked> {
        let has_scripts = self.cargo.nextest.as_ref().is_some_and(Nextest::has_scripts);
        if !(has_scripts && matches!(ready.kind, Kind::Whole)) {
            return Ok(Vec::new());
        }
        let argv = [&*ready.launch.argv[0], "--list", "--format", "terse"].map(String::from);
        let (_, listing) = self.capture(self.command(&ready.launch, argv.into()), self.limits())?;
        let name = |line: &str| {
            line.strip_suffix(": test").or(line.strip_suffix(": benchmark")).map(String::from)
        };
        Ok(listing.lines().filter_map(name).collect())
    }

    /// The doctests of a suite, compiled if need be. Any other suite has none.
    pub(super) fn doctests(
        &self,
        ready: &Ready,
    ) -> Result<Arc<BTreeMap<String, Doctest>>, Refusal> {
        let Kind::Doctests(slot) = &ready.kind else { return Ok(Arc::default()) };
        let mut slot = lock(slot);
        let unmerged = &self.catalogue().unmerged;
        loop {
            // A merged binary would be asked for its tests past the user's filters.
            let filtered = ready.launch.argv.iter().any(|word| word == "--test-args");
            let merge = !filtered && !unmerged.load(Ordering::Relaxed);
            let is_merged = |doctest: &Doctest| doctest.pick().is_some();
            if let Some(kept) = slot.as_ref().filter(|kept| merge || !kept.values().any(is_merged))
            {
                return Ok(Arc::clone(kept));
            }
            match self.compile_doctests(&ready.launch, merge) {
                Err(Refusal::Rejected(_)) if merge => unmerged.store(true, Ordering::Relaxed),
                compiled => *slot = Some(Arc::new(compiled?)),
            }
        }
    }

    /// A digest of what doctests are made from: the command, the libraries that it links, and the
    /// files that rustdoc may read and the compiler does not.
    fn doctest_inputs(&self, launch: &Launch) -> String {
        let mut hasher = blake3::Hasher::new();
        for word in &launch.argv {
            let library = word.split_once('=').and_then(|it| std::fs::metadata(it.1).ok());
            let built = library.filter(|it| it.is_file()).and_then(|it| it.modified().ok());
            hasher.update(format!("{word:?} {built:?}").as_bytes());
        }
        let is_test =
            |path: &Utf8Path| path.extension() == Some("rs") && path.iter().any(|it| it == "tests");
        let (top, package) =
            (self.build_dir.copy.root(), Utf8Path::new(&launch.env["CARGO_MANIFEST_DIR"]));
        for path in self
            .cargo
            .sandbox
            .checkout()
            .files
            .iter()
            .filter(|it| !is_test(it))
            .map(|it| top.join(it))
        {
            if path.starts_with(package) || path.extension() == Some("md") {
                hasher
                    .update(path.as_str().as_bytes())
                    .update(&std::fs::read(&path).unwrap_or_default());
            }
        }
        hasher.finalize().to_string()
    }

    fn compile_doctests(
        &self,
        launch: &Launch,
        merge: bool,
    ) -> Result<BTreeMap<String, Doctest>, Refusal> {
        let (tools, package) = (self.build_dir.tools(), &launch.env["CARGO_PKG_NAME"]);
        let folder = tools.join(if merge { "merged" } else { "doctests" }).join(package);
        let (inputs, saved) = (self.doctest_inputs(launch), folder.join("report"));
        let report = std::fs::read_to_string(&saved).unwrap_or_default();
        if let Some(kept) =
            report.strip_prefix(&inputs).and_then(|it| doctests::collect(&folder, it))
        {
            return Ok(kept);
        }
        empty(&folder)?;
        let target = launch.argv.iter().skip_while(|word| *word != "--target").nth(1);
        let mut argv = vec![self.cargo.toolchain.rustdoc.clone()];
        argv.extend(launch.argv.iter().cloned());
        let release = self.cargo.toolchain.release();
        if release < doctests::RUNNER_RELEASE && !argv.iter().any(|word| word.ends_with("runtool"))
        {
            let option =
                if release + 1 < doctests::RUNNER_RELEASE { "--runtool" } else { "--test-runtool" };
            argv.push(format!("{option}={}", tools.join(RUNNER)));
        }
        let runtime = runtime_folder(&tools, target.map(String::as_str));
        argv.push(format!("-Ldependency={runtime}"));
        // Rustdoc forgives a name that it cannot resolve, but only after a search of every crate.
        let library = runtime.join(LIBRARY);
        argv.extend(library.exists().then(|| format!("--extern=__mutate={library}")));
        argv.extend((!self.cargo.keeps_backtraces()).then(|| "-Cstrip=debuginfo".into()));
        let command =
            doctests::compile(self.cargo.command(&self.build_dir, launch, argv), &folder, merge)
                .env("RUST_TEST_THREADS", self.cargo.sandbox.policy().jobs.to_string());
        let limits = Limits::time(self.cargo.sandbox.policy().build_time);
        let (finished, report) = self.capture(command, limits)?;
        match finished.exit {
            Exit::Exceeded(_) => Err(too_slow(limits.time).into()),
            Exit::NotStarted(reason) => Err(missing("rustdoc", &reason).into()),
            Exit::Signal(signal) => {
                Err(Blocked::io("run rustdoc", format!("it was killed by signal {signal}")).into())
            }
            // Its report holds no test's output, only what the compiler and the linker said.
            Exit::Code(_) => match faults::in_words(&[&*report, &finished.output].join("\n")) {
                Some(fault) => Err(fault.into()),
                None => {
                    write_atomically(&saved, format!("{inputs}{report}").as_bytes())?;
                    doctests::collect(&folder, &report).ok_or(Refusal::Rejected(finished.output))
                }
            },
        }
    }
}
