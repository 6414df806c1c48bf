//! Builds the woven program, withdrawing switches until the compiler accepts it.

use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Limits, Number, Refusal, Standing, Subject, Usage, Worker, weave};
use mutate_sandbox::{Exit, Finished, write_atomically};
use serde::{Deserialize, Serialize};

use super::blame::WovenFiles;
use super::build_dir::BuildDir;
use super::cargo::Cargo;
use super::compiled::{Reader, not_built, readers};
use super::faults::too_slow;
use super::messages::Messages;
use super::reuse::{Contents, Renumbering, Texts};
use super::wrapper;

pub(super) struct Weaving {
    pub(super) messages: Messages,
    pub(super) standings: BTreeMap<Number, Standing>,
    /// For each file whose code runs during a build, the roots of the crates that read it.
    pub(super) run_by_builds: BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
    /// For one build of an edited program.
    pub(super) limits: Limits,
    pub(super) renumbering: Option<Renumbering>,
}

/// What the last build in the woven build dir found.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Memo {
    /// A hash of the files and switches. Empty while a build is under way.
    program: String,
    /// With the compiler's words, if the mutant is unviable.
    withdrawn: BTreeMap<Number, Option<String>>,
    /// The most that one call of Cargo has used, which a first, cold build sets.
    most: Usage,
    contents: Contents,
}

struct Weaver<'a, 'sandbox> {
    cargo: &'a Cargo<'sandbox>,
    build_dir: &'a BuildDir<'sandbox>,
    worker: Worker,
    subjects: &'a [Subject],
    memo: Memo,
}

pub(super) fn build<'a, 'sandbox>(
    cargo: &'a Cargo<'sandbox>,
    build_dir: &'a BuildDir<'sandbox>,
    worker: Worker,
    subjects: &'a [Subject],
) -> Result<Weaving, Refusal> {
    let path = build_dir.tools().join("memo.json");
    let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut weaver =
        Weaver { cargo, build_dir, worker, subjects, memo: stored.unwrap_or_default() };
    let program = fingerprint(subjects);
    if std::mem::take(&mut weaver.memo.program) != program {
        if let Some((messages, renumbering)) = weaver.reuse()? {
            return Ok(weaver.finish(messages, Some(renumbering))?);
        }
        weaver.memo.withdrawn.clear();
    }
    weaver.memo.contents = Contents::default();
    weaver.save(&path)?;

    // The memo's verdicts stand only if Cargo finds that nothing they rested on has changed.
    let remembered = weaver.memo.withdrawn.values().any(Option::is_some);
    // The wrapper would compile the runtime on demand. This does it while Cargo is starting.
    let (mut messages, rounds) = std::thread::scope(|scope| {
        let (channels, rustc) = (&cargo.worker_dirs.folder, &cargo.toolchain.rustc);
        scope.spawn(|| wrapper::runtime(&build_dir.tools(), channels, rustc, None));
        weaver.converge()
    })?;
    if remembered && (rounds > 1 || weaver.has_rebuilt(&messages)?) {
        weaver.memo.withdrawn.retain(|_, words| words.is_none());
        messages = weaver.converge()?.0;
    }
    weaver.memo.program = program;
    weaver.save(&path)?;
    Ok(weaver.finish(messages, None)?)
}

impl Weaver<'_, '_> {
    /// Builds the build dir's last program again, if that can stand in for this one.
    fn reuse(&mut self) -> Result<Option<(Messages, Renumbering)>, Refusal> {
        let (checkout, root) = (self.cargo.sandbox.checkout(), self.build_dir.copy.root());
        let serving = self.memo.contents.serving(self.subjects, checkout, root);
        let Some((texts, renumbering)) = serving else { return Ok(None) };
        let (finished, messages) = self.compile(texts)?;
        let mut mutants = self.subjects.iter().flat_map(|subject| &subject.mutants);
        let withdrawn = |number| self.memo.withdrawn.get(&renumbering.theirs(number));
        let has_unviable = mutants.any(|it| matches!(withdrawn(it.number), Some(Some(_))));
        let stands =
            finished.exit == Exit::Code(0) && !(has_unviable && self.has_rebuilt(&messages)?);
        Ok(stands.then_some((messages, renumbering)))
    }

    fn has_rebuilt(&self, messages: &Messages) -> Result<bool, Blocked> {
        let readers = readers(self.build_dir, &messages.units, self.subjects)?;
        Ok(readers.iter().any(|reader| messages.rebuilt.contains(&reader.target.src_path)))
    }

    fn compile(&mut self, texts: Texts) -> Result<(Finished, Messages), Refusal> {
        let policy = self.cargo.sandbox.policy();
        // Every worker runs in this tree, so none can have its setup later.
        let first = self.worker.number - self.worker.index;
        self.build_dir.copy.load(
            self.worker,
            first..first + policy.jobs,
            &self.cargo.workspace.root,
            texts,
        )?;
        let limits = Limits::time(policy.build_time);
        let (finished, messages) =
            self.cargo.call(self.build_dir, self.worker.number, &None, limits)?;
        let Usage { time, cpu, memory, .. } = finished.usage;
        self.memo.most.time = self.memo.most.time.max(time.max(cpu));
        self.memo.most.memory = self.memo.most.memory.max(memory);
        self.build_dir.copy.settle()?;
        match finished.exit {
            Exit::Exceeded(_) => Err(too_slow(limits.time).into()),
            _ => Ok((finished, messages)),
        }
    }

    /// Gives the messages of the call that succeeded, and the number of calls.
    fn converge(&mut self) -> Result<(Messages, usize), Refusal> {
        let (mut width, mut rounds) = (1, 0);
        loop {
            rounds += 1;
            let kept = |subject| weave(subject, |m| !self.memo.withdrawn.contains_key(&m.number));
            let files: Vec<_> = self.subjects.iter().map(|s| (s, kept(s))).collect();
            let texts = files.iter().map(|(s, woven)| (s.source.path.clone(), woven.bytes.clone()));
            let texts = Texts::from_iter(texts);
            let (finished, messages) = self.compile(texts.clone())?;
            if finished.exit == Exit::Code(0) {
                self.memo.contents = Contents::of(self.subjects, &texts);
                return Ok((messages, rounds));
            }
            let locate = |path: &Utf8Path| self.build_dir.locate(path);
            let woven = WovenFiles::new(files, &locate);
            let errors: Vec<_> = messages.errors.iter().map(|(_, error)| error).collect();
            let mut blamed = woven.endless(messages.slow_constant.as_ref());
            if !errors.is_empty() {
                blamed.append(&mut woven.blame(&errors, &mut width));
            } else if blamed.is_empty() {
                return Err(Refusal::Rejected(finished.output));
            }
            if blamed.is_empty() {
                return Err(Refusal::Rejected(messages.rendered_errors()));
            }
            self.memo.withdrawn.extend(blamed.into_iter().map(
                |(number, standing)| match standing {
                    Standing::Unviable(words) => (number, Some(words)),
                    _ => (number, None),
                },
            ));
        }
    }

    fn finish(
        self,
        messages: Messages,
        renumbering: Option<Renumbering>,
    ) -> Result<Weaving, Blocked> {
        let readers = readers(self.build_dir, &messages.units, self.subjects)?;
        let absent = not_built(
            &self.cargo.workspace.crates(self.cargo.sandbox.checkout()),
            &self.cargo.toolchain,
            self.build_dir,
            &readers,
            self.subjects,
        )?;
        let run_by_builds = self.run_by_builds(&readers);
        let mut standings = BTreeMap::new();
        for subject in self.subjects {
            let switchable = !run_by_builds.contains_key(&subject.source.path);
            for mutant in &subject.mutants {
                let number =
                    renumbering.as_ref().map_or(mutant.number, |it| it.theirs(mutant.number));
                let standing = match self.memo.withdrawn.get(&number) {
                    _ if absent.contains(&mutant.number) => Standing::NotBuilt,
                    Some(Some(words)) => Standing::Unviable(words.clone()),
                    None if switchable && mutant.switch.is_some() => Standing::Switched,
                    _ => Standing::NeedsEdit,
                };
                standings.insert(mutant.number, standing);
            }
        }
        let Usage { time, memory, .. } = self.memo.most;
        let time = (Duration::from_secs(5) + 5 * time).min(self.cargo.sandbox.policy().build_time);
        let limits = Limits { memory: (2 << 30) + 3 * memory, ..Limits::time(time) };
        Ok(Weaving { standings, run_by_builds, limits, messages, renumbering })
    }

    fn run_by_builds(&self, readers: &[Reader<'_>]) -> BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>> {
        let (members, top) = (self.cargo.workspace.run_by_builds(), self.build_dir.copy.root());
        let runs = |reader: &&Reader<'_>| match reader.target.kind[0].as_str() {
            "custom-build" => true,
            "bin" | "test" | "example" | "bench" => false,
            _ => members.iter().any(|dir| top.join(dir) == reader.target.package),
        };
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for reader in readers.iter().filter(runs) {
            for file in &reader.files {
                let root = self.build_dir.locate(&reader.target.src_path);
                files.entry(file.clone()).or_default().extend(root);
            }
        }
        files
    }

    fn save(&self, path: &Utf8Path) -> Result<(), Blocked> {
        write_atomically(path, serde_json::json!(self.memo).to_string().as_bytes())
    }
}

fn fingerprint(subjects: &[Subject]) -> String {
    let mut hasher = blake3::Hasher::new();
    for subject in subjects {
        hasher.update(subject.source.path.as_str().as_bytes());
        hasher.update(&weave(subject, |_| true).bytes);
    }
    hasher.finalize().to_string()
}
