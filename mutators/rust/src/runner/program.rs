//! One program in a lane: its suites, compiled on demand, and their tests.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{
    Batching, Blocked, Build, Edit, Limits, Loading, Number, Refusal, Source, Standing, Subject,
    Suite, Test, Worker,
};
use mutate_sandbox::{Command, Exit, Finished};

use super::callback::Launch;
use super::cargo::Cargo;
use super::doctests::{self, Doctest};
use super::lane::{Lane, empty};
use super::messages::Messages;
use super::worker::Tester;
use super::wrapper::{Part, runtime_folder};
use super::{libtest, lock, weaving};

/// What holds for every program of one runner.
pub(super) struct Catalogue {
    suites: Vec<Entry>,
    run_by_builds: BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
    limits: Limits,
    pub(super) slow_constants: bool,
    /// Merging changed what some doctest does.
    pub(super) unmerged: AtomicBool,
}

struct Entry {
    name: String,
    /// The root of its crate, from the checkout's root. Doctests have none.
    root: Option<Utf8PathBuf>,
    /// As the woven program has it.
    ready: Arc<Ready>,
    /// Doctests are not listed here.
    tests: Vec<Test>,
}

/// A suite that is compiled.
pub(super) struct Ready {
    pub(super) launch: Launch,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Harness,
    /// A test target with a `main` of its own.
    Whole,
    /// None until rustdoc has run.
    Doctests(Mutex<Option<Arc<BTreeMap<String, Doctest>>>>),
}

pub(super) struct Built<'a, 'site> {
    pub(super) cargo: &'a Cargo<'site>,
    pub(super) lane: Arc<Lane<'site>>,
    /// Whose cell compiles.
    worker: usize,
    pub(super) standings: BTreeMap<Number, Standing>,
    /// The files that differ from the checkout, in a program that is not woven.
    pub(super) edited: Option<Vec<Utf8PathBuf>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    wanted: Vec<Utf8PathBuf>,
    ready: HashMap<String, Arc<Ready>>,
}

impl<'a, 'site> Built<'a, 'site> {
    pub(super) fn woven(
        cargo: &'a Cargo<'site>,
        lane: Arc<Lane<'site>>,
        worker: usize,
        subjects: &[Subject],
    ) -> Result<Self, Refusal> {
        let weaving = weaving::build(cargo, &lane, worker, subjects)?;
        let standings = weaving.standings;
        let built = Self { cargo, lane, worker, standings, edited: None, state: Mutex::default() };
        if let Some(first) = cargo.catalogue.get().filter(|_| weaving.messages.rebuilt.is_empty()) {
            let kept =
                first.suites.iter().map(|suite| (suite.name.clone(), Arc::clone(&suite.ready)));
            lock(&built.state).ready.extend(kept);
        }
        let slow_constants = weaving.messages.slow_constant.is_some();
        let mut suites = built.register(weaving.messages, &mut lock(&built.state));
        if cargo.catalogue.get().is_none() {
            for suite in &mut suites {
                suite.tests = built.list(suite)?;
            }
            qualify(&mut suites);
            let (run_by_builds, limits) = (weaving.run_by_builds, weaving.limits);
            let unmerged = AtomicBool::new(cargo.toolchain.release() < doctests::MERGING_RELEASE);
            cargo.catalogue.get_or_init(|| Catalogue {
                suites,
                run_by_builds,
                limits,
                slow_constants,
                unmerged,
            });
        }
        Ok(built)
    }

    /// Compiles the libraries and binaries. Tests wait for [`Build::prepare`].
    pub(super) fn edited(
        cargo: &'a Cargo<'site>,
        lane: Arc<Lane<'site>>,
        worker: usize,
        edits: &[(&Source, &Edit)],
    ) -> Result<Self, Refusal> {
        let texts = edits.iter().map(|(file, edit)| (file.path.clone(), edit.apply(file.bytes())));
        lane.replica.hold(texts.collect())?;
        cargo.site.set_up(worker, &lane.replica, &cargo.workspace.root)?;
        let edited = Some(edits.iter().map(|(file, _)| file.path.clone()).collect());
        let standings = BTreeMap::new();
        let built = Self { cargo, lane, worker, standings, edited, state: Mutex::default() };
        built.compile(&mut lock(&built.state))?;
        built.lane.replica.settle()?;
        Ok(built)
    }

    pub(super) fn catalogue(&self) -> &Catalogue {
        self.cargo.catalogue.get().expect("the engine builds the woven program first")
    }

    fn limits(&self) -> Limits {
        match &self.edited {
            Some(files) if !files.is_empty() => self.catalogue().limits,
            _ => Limits::time(self.cargo.site.policy().build_time),
        }
    }

    fn compile(&self, state: &mut State) -> Result<(), Refusal> {
        let wanted = Some(state.wanted.clone());
        let (finished, messages) =
            self.cargo.call(&self.lane, self.worker, &wanted, self.limits())?;
        if finished.exit != Exit::Code(0) {
            return Err(self.refusal(finished, &messages));
        }
        self.register(messages, state);
        Ok(())
    }

    /// Why an edited program did not build. Code that runs during a build can be valid itself, and
    /// break what it is run on: that is a test noticing it.
    fn refusal(&self, finished: Finished, messages: &Messages) -> Refusal {
        let output = messages.rendered_errors() + &finished.output;
        let edited = self.edited.as_deref().unwrap_or_default();
        if let Exit::Exceeded(limit) = finished.exit {
            return match edited {
                [] => weaving::too_slow(self.limits().time).into(),
                _ => Refusal::FailedToLoad(format!(
                    "the build went past its {limit} limit\n{output}"
                )),
            };
        }
        if let Some(words) = messages.slow_constant.clone().filter(|_| messages.errors.is_empty()) {
            return Refusal::FailedToLoad(words);
        }
        let roots = edited.iter().filter_map(|file| self.catalogue().run_by_builds.get(file));
        let roots: Vec<_> =
            roots.flatten().map(|root| self.lane.replica.root().join(root)).collect();
        let in_itself = messages.errors.iter().any(|(target, _)| roots.contains(&target.src_path));
        let about_code = messages.errors.iter().any(|(_, error)| !error.spans.is_empty())
            || output.contains("undefined");
        // A library that went missing, or was replaced, says nothing about the edit.
        let about_code =
            about_code && !["E0460", "E0463", "E0786"].iter().any(|c| output.contains(c));
        if !roots.is_empty()
            && !in_itself
            && (about_code || output.contains("custom build command"))
        {
            Refusal::FailedToLoad(output)
        } else if about_code || edited.is_empty() {
            Refusal::Rejected(output)
        } else {
            Blocked::io("build a mutant", output).into()
        }
    }

    /// Notes the suites that a call of Cargo left ready to run, and gives them in its order.
    fn register(&self, messages: Messages, state: &mut State) -> Vec<Entry> {
        let (members, top) = (&self.cargo.workspace.members, self.lane.replica.root());
        let mut entries = Vec::new();
        for launch in messages.launches {
            let package = launch.env.get("CARGO_MANIFEST_DIR").map(Utf8Path::new);
            let Some(member) = members.iter().find(|m| Some(&*top.join(&m.dir)) == package) else {
                continue;
            };
            let unit =
                messages.units.iter().find(|(_, unit)| unit.output("", "") == launch.argv[0]);
            let (name, root, kind) = match unit {
                _ if self.cargo.parts[&member.dir] != Part::Tested => continue,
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
            let ready = state.ready.entry(name.clone()).or_insert(Arc::new(Ready { launch, kind }));
            entries.push(Entry { ready: Arc::clone(ready), name, root, tests: Vec::new() });
        }
        entries
    }

    /// A suite, compiled if need be.
    pub(super) fn ready(&self, suite: &str) -> Result<Arc<Ready>, Refusal> {
        let mut state = lock(&self.state);
        if !state.ready.contains_key(suite) {
            let entry = self.catalogue().suites.iter().find(|entry| entry.name == suite);
            let root = entry.and_then(|entry| entry.root.clone()).unwrap_or_default();
            state.wanted.push(self.lane.replica.root().join(root));
            self.compile(&mut state)?;
        }
        let ready = state.ready.get(suite).cloned();
        Ok(ready.ok_or_else(|| Blocked::io(format!("run {suite}"), "Cargo did not build it"))?)
    }

    /// The command for a test binary with these arguments.
    pub(super) fn command(&self, launch: &Launch, argv: Vec<String>) -> Command {
        self.cargo.command(&self.lane, launch, self.cargo.behind_runner(&self.lane, argv))
    }

    fn capture(&self, command: Command) -> Result<(Finished, String), Blocked> {
        let read = |path: &Utf8Path| libtest::ends(path, 1 << 26);
        self.cargo.cells.with(self.worker, |cell| cell.capture(command, self.limits(), read))
    }

    fn list(&self, entry: &Entry) -> Result<Vec<Test>, Refusal> {
        let ready = self.ready(&entry.name)?;
        let test = |name: &str| Test {
            name: name.to_owned(),
            suite: entry.name.clone(),
            selector: name.to_owned(),
            ..Test::default()
        };
        match ready.kind {
            Kind::Doctests(_) => Ok(Vec::new()),
            Kind::Whole => {
                Ok(vec![Test { file: entry.root.clone(), whole: true, ..test(&entry.name) }])
            }
            Kind::Harness => {
                let given = ready.launch.argv.iter().filter(|word| *word != "--quiet").cloned();
                let argv = given.chain(libtest::LIST.map(String::from)).collect();
                let command = self.command(&ready.launch, argv).env("RUSTC_BOOTSTRAP", "1");
                let (finished, listing) = self.capture(command)?;
                if finished.exit != Exit::Code(0) {
                    let words =
                        format!("{} cannot list its tests\n{}", entry.name, finished.output);
                    return Err(Refusal::FailedToLoad(words));
                }
                let mut files = HashMap::new();
                let located = libtest::listed(&listing).map(|listed| {
                    let file =
                        files.entry(listed.source_path).or_insert_with_key(|p| self.lane.locate(p));
                    Test { file: file.clone(), line: Some(listed.start_line), ..test(&listed.name) }
                });
                Ok(located.collect())
            }
        }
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
            let merge = !unmerged.load(Ordering::Relaxed);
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

    fn compile_doctests(
        &self,
        launch: &Launch,
        merge: bool,
    ) -> Result<BTreeMap<String, Doctest>, Refusal> {
        let (tools, package) = (self.lane.tools(), &launch.env["CARGO_PKG_NAME"]);
        let folder = tools.join(if merge { "merged" } else { "doctests" }).join(package);
        empty(&folder)?;
        let target = launch.argv.iter().skip_while(|word| *word != "--target").nth(1);
        let mut argv = vec![self.cargo.toolchain.rustdoc.clone()];
        argv.extend(launch.argv.iter().cloned());
        argv.push(format!("-Ldependency={}", runtime_folder(&tools, target.map(String::as_str))));
        argv.extend((!self.cargo.keeps_backtraces()).then(|| "-Cstrip=debuginfo".into()));
        let command =
            doctests::compile(self.cargo.command(&self.lane, launch, argv), &folder, merge)
                .env("RUST_TEST_THREADS", self.cargo.site.policy().jobs.to_string());
        let limits = Limits::time(self.cargo.site.policy().build_time);
        let read = |path: &Utf8Path| libtest::ends(path, 1 << 26);
        let (finished, report) =
            self.cargo.cells.with(self.worker, |cell| cell.capture(command, limits, read))?;
        match finished.exit {
            Exit::Exceeded(_) => Err(weaving::too_slow(limits.time).into()),
            Exit::NotStarted(reason) => Err(super::toolchain::missing("rustdoc", &reason).into()),
            _ => doctests::collect(&folder, &report).ok_or(Refusal::Rejected(finished.output)),
        }
    }
}

/// Puts its suite's name before each test whose own name is not unique.
fn qualify(suites: &mut [Entry]) {
    let mut counts = HashMap::<String, usize>::new();
    for test in suites.iter().flat_map(|suite| &suite.tests) {
        *counts.entry(test.name.clone()).or_default() += 1;
    }
    for test in suites.iter_mut().flat_map(|suite| &mut suite.tests) {
        if counts[&test.name] > 1 {
            test.name = format!("{}::{}", test.suite, test.name);
        }
    }
}

impl Build for Built<'_, '_> {
    fn standing(&self, mutant: Number) -> Standing {
        self.standings.get(&mutant).cloned().unwrap_or(Standing::NeedsEdit)
    }

    fn suites(&self) -> Vec<Suite> {
        let suite =
            |entry: &Entry| Suite { name: entry.name.clone(), costly: entry.root.is_none() };
        self.catalogue().suites.iter().map(suite).collect()
    }

    fn prepare(&self, suite: &str) -> Result<(), Refusal> {
        self.doctests(&*self.ready(suite)?).map(drop)
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        let entries = self.catalogue().suites.iter().filter(|entry| entry.name == suite);
        let mut tests: Vec<_> = entries.flat_map(|entry| entry.tests.clone()).collect();
        for (key, doctest) in self.doctests(&*self.ready(suite)?)?.iter() {
            let place = doctest.place();
            tests.push(Test {
                name: doctest.name.clone(),
                suite: suite.to_owned(),
                selector: key.clone(),
                file: place.and_then(|(file, _)| self.lane.locate(Utf8Path::new(file))),
                line: place.map(|(_, line)| line),
                whole: false,
            });
        }
        Ok(tests)
    }

    fn batching(&self) -> Batching {
        match self.lane.root.join(".config/nextest.toml").exists() {
            true => Batching::Never,
            false => Batching::Untraced,
        }
    }

    fn worker(&self, index: usize) -> Result<Box<dyn Worker + '_>, Blocked> {
        self.cargo.site.set_up(index, &self.lane.replica, &self.cargo.workspace.root)?;
        Ok(Box::new(Tester { built: self, index }))
    }

    fn loading(&self, path: &Utf8Path) -> Loading {
        Loading::Elsewhere(format!(
            "the compiler reads {path}, yet an error in it did not stop the build: a compiler \
             cache may be serving an old result"
        ))
    }
}
