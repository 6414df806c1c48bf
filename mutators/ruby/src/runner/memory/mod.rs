//! Remembered reach. A test can behave differently only if something that it used has changed, so
//! one that used nothing edited, and nothing that holds a mutant, reaches no mutant.

mod files;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Ending, MutantId, Number, Observation, Subject, Test, Trial};
use mutate_sandbox::{Checkout, Memories};
use serde::{Deserialize, Serialize};

use self::files::{Edits, Files};
use super::environment::Environment;
use super::journal::Event;
use super::layout::test_files;
use crate::syntax::Methods;

/// Files that git may ignore, and that say how the tests run. So do those in `config`.
const SETTINGS: &[&str] = &[".env", ".env.local", ".env.test", ".env.test.local", ".rspec-local"];

/// The harness's name for every method of a file.
const WHOLE_FILE: &str = "*all";

/// A file, and the name of a method in it.
type Unit = (Utf8PathBuf, String);

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    files: Files,
    units: Vec<Unit>,
    /// The sets of switches that tests were traced with.
    weaves: Vec<BTreeSet<MutantId>>,
    /// Those whose effect outlived the test that reached them.
    lasting: BTreeSet<MutantId>,
    /// By selector, each that passed.
    tests: BTreeMap<String, Trace>,
}

#[derive(Serialize, Deserialize)]
struct Trace {
    file: Utf8PathBuf,
    /// Places in [`Saved::units`].
    used: Vec<usize>,
    /// It started a process, which may have used anything.
    is_opaque: bool,
    weave: usize,
    reached: BTreeSet<MutantId>,
}

pub(super) struct Memory<'a> {
    checkout: &'a Checkout,
    memories: Memories<'a>,
    saved: Saved,
    files: Files,
    has_edited_methods: bool,
    /// Each with the method that it is in.
    switches: BTreeMap<Number, (MutantId, Option<Unit>)>,
    places: HashMap<Unit, usize>,
    /// The place of this run's switches in [`Saved::weaves`], once it has traced a test.
    weave: Option<usize>,
    traced: BTreeSet<String>,
    /// The switches that lasted in earlier runs. The tests that showed it may be gone.
    lasted: Vec<Number>,
}

impl<'a> Memory<'a> {
    /// `is_woven` tells the mutants that have a switch.
    pub(super) fn recall(
        environment: &Environment<'a>,
        subjects: &[Subject],
        is_woven: impl Fn(Number) -> bool,
    ) -> Result<Self, Blocked> {
        let (sandbox, dir) = (environment.sandbox, &environment.layout.dir);
        let checkout = sandbox.checkout();
        let files = files::survey(checkout, &test_files(checkout, dir).into_iter().collect());
        let memories = sandbox.memories(&project(environment))?;
        let carried = |saved: Saved| {
            let edits = files::compare(checkout, &saved.files, &files)?;
            Some((saved.after(&edits)?, !edits.methods.is_empty()))
        };
        let (saved, has_edited_methods) =
            memories.load(files::of_code(&files)).find_map(carried).unwrap_or_default();

        let mut switches = BTreeMap::new();
        for Subject { source, mutants, .. } in subjects {
            let methods =
                (source.path.extension() == Some("rb")).then(|| Methods::of(source)).flatten();
            for mutant in mutants.iter().filter(|it| is_woven(it.number)) {
                let name = methods.as_ref().and_then(|it| it.around(&mutant.edit.range));
                let unit = name.map(|name| (source.path.clone(), name.to_owned()));
                switches.insert(mutant.number, (mutant.id.clone(), unit));
            }
        }
        let places = saved.units.iter().cloned().zip(0..).collect();
        let lasted =
            switches.iter().filter(|it| saved.lasting.contains(&it.1.0)).map(|it| *it.0).collect();
        let (weave, traced) = Default::default();
        Ok(Self {
            checkout,
            memories,
            saved,
            files,
            has_edited_methods,
            switches,
            places,
            weave,
            traced,
            lasted,
        })
    }

    /// `boot` are the events of the tests' loading.
    pub(super) fn mark(&mut self, tests: &mut [Test], boot: &[&Event]) {
        // An edited method that runs as the tests load may have changed any of them.
        if self.has_edited_methods && boot.iter().any(|event| matches!(event, Event::Hit(_))) {
            self.saved.tests.clear();
        }
        let signs = Vec::from_iter(self.saved.weaves.iter().map(|weave| self.signs(weave)));
        let ids: BTreeSet<_> = self.switches.values().map(|it| &it.0).collect();
        for test in tests.iter_mut() {
            test.is_bystander = self.saved.tests.get(&test.selector).is_some_and(|trace| {
                let Some(signs) = &signs[trace.weave] else { return false };
                !trace.reached.iter().any(|id| ids.contains(id))
                    && (!trace.is_opaque || signs.is_empty())
                    && !trace.used.iter().any(|unit| signs.contains(unit))
            });
        }
        // With no test left out, this run sees for itself what lasts.
        if !tests.iter().any(|test| test.is_bystander) {
            self.lasted.clear();
        }
    }

    /// The units whose use may mean that a test reaches a switch which `weave` lacked. None if
    /// nothing would show that, since a switch is in no method.
    fn signs(&self, weave: &BTreeSet<MutantId>) -> Option<BTreeSet<usize>> {
        let mut signs = BTreeSet::new();
        for (_, unit) in self.switches.values().filter(|(id, _)| !weave.contains(id)) {
            let unit = unit.as_ref()?;
            let whole = (unit.0.clone(), WHOLE_FILE.to_owned());
            signs.extend([unit, &whole].into_iter().filter_map(|it| self.places.get(it)));
            // Keeps it from being empty, which would clear the opaque tests.
            signs.insert(usize::MAX);
        }
        Some(signs)
    }

    /// Takes in a traced trial in the copy at `root`, and adds what lasted in earlier runs.
    pub(super) fn learn(
        &mut self,
        root: &Utf8Path,
        trial: &Trial<'_>,
        seen: &mut Observation,
        events: &[Event],
    ) {
        let Self { saved, switches, places, traced, .. } = self;
        let ids = |numbers: &BTreeSet<Number>| -> BTreeSet<_> {
            numbers.iter().filter_map(|it| Some(switches.get(it)?.0.clone())).collect()
        };
        let weave = *self.weave.get_or_insert_with(|| {
            let weave = switches.values().map(|it| it.0.clone()).collect();
            saved.weaves.iter().position(|it| *it == weave).unwrap_or_else(|| {
                saved.weaves.push(weave);
                saved.weaves.len() - 1
            })
        });
        saved.lasting.extend(ids(&seen.lasting));
        seen.lasting.extend(&self.lasted);
        if seen.runs.iter().any(|run| trial.tests[run.index].is_bystander && !run.reach.is_empty())
        {
            saved.tests.retain(|selector, _| traced.contains(selector));
        }

        trial.tests.iter().for_each(|test| _ = saved.tests.remove(&test.selector));
        let mut units = Vec::new();
        for event in events {
            if let Event::Unit(path, name) = event {
                let unit = (path.strip_prefix(root).unwrap_or(path).to_owned(), name.clone());
                units.push(*places.entry(unit).or_insert_with_key(|unit| {
                    saved.units.push(unit.clone());
                    saved.units.len() - 1
                }));
            }
            let Event::Used(index, used, is_opaque) = event else { continue };
            let run = seen.runs.iter().find(|it| it.index == *index && it.ending == Ending::Passed);
            let test = trial.tests[*index];
            let used: Option<_> = used.iter().map(|number| units.get(*number).copied()).collect();
            if let (Some(run), Some(file), Some(used)) = (run, test.file.clone(), used) {
                let trace =
                    Trace { file, used, is_opaque: *is_opaque, weave, reached: ids(&run.reach) };
                saved.tests.insert(test.selector.clone(), trace);
                traced.insert(test.selector.clone());
            }
        }
    }
}

impl Saved {
    /// Without the tests that `edits` concern. None if a method was edited that no test calls,
    /// since it may run as they load.
    fn after(mut self, edits: &Edits) -> Option<Self> {
        let has_edits = |path: &Utf8PathBuf| edits.methods.iter().any(|it| it.0 == *path);
        let is_edited = |unit: &Unit| {
            edits.test_files.contains(&unit.0)
                || edits.methods.contains(unit)
                || unit.1 == WHOLE_FILE && has_edits(&unit.0)
        };
        let edited = Vec::from_iter(self.units.iter().map(is_edited));
        self.tests.retain(|_, trace| {
            !edits.test_files.contains(&trace.file)
                && (!trace.is_opaque || edits.methods.is_empty())
                && !trace.used.iter().any(|unit| edited[*unit])
        });
        edits.methods.iter().all(|unit| self.units.contains(unit)).then_some(self)
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        if self.weave.is_none() {
            return;
        }
        files::outline_all(self.checkout, &mut self.files, &self.saved.files);
        let saved = &mut self.saved;
        saved.files = std::mem::take(&mut self.files);
        let live: BTreeSet<_> = saved.tests.values().map(|trace| trace.weave).collect();
        saved.weaves = live.iter().map(|it| std::mem::take(&mut saved.weaves[*it])).collect();
        saved.tests.values_mut().for_each(|trace| trace.weave = live.range(..trace.weave).count());
        self.memories.save(files::of_code(&saved.files), saved);
    }
}

/// Stands for what every test depends on, and git may not list.
fn project(environment: &Environment<'_>) -> String {
    let Environment { sandbox, layout, ruby, .. } = environment;
    let (checkout, policy) = (sandbox.checkout(), sandbox.policy());
    let locks = layout
        .gemfile
        .iter()
        .flat_map(|it| ["Gemfile.lock", "gems.locked"].map(|name| it.with_file_name(name)));
    let config = checkout.root.join(&layout.dir).join("config").read_dir_utf8();
    let config = config
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| layout.dir.join("config").join(it.file_name()));
    let config = config.filter(|path| !checkout.files.contains(path));
    let paths: BTreeSet<_> =
        SETTINGS.iter().map(|it| layout.dir.join(it)).chain(locks).chain(config).collect();

    let texts = Vec::from_iter(paths.iter().map(|path| checkout.text(path)));
    format!("{:?}", (ruby, &layout.dir, &policy.env, &policy.setup, texts))
}
