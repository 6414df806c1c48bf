//! What is known of each test of one project, from earlier runs and from this one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use mutate_core::{
    Blocked, Ending, MutantId, Number, Observation, Remembered, Subject, Test, TestRun, Trial,
    fingerprint,
};
use mutate_sandbox::{Memories, Sandbox};
use serde::{Deserialize, Serialize};

use crate::code::{Code, Cutter, Unit, Use, digests};
use crate::concern::Concern;
use crate::piece::Kind;

/// What is known of mutants is dropped past this many, since their ids come and go.
const MOST_MUTANTS: usize = 30_000;

/// A run may be stopped at any moment, so it saves now and then: no sooner than this after the last
/// time, and so that saving takes at most this share of the run.
const BETWEEN_SAVES: Duration = Duration::from_secs(2);
const SAVING_SHARE: u32 = 50;

/// What a runner knows once its tests are built or loaded.
pub struct Session<'a> {
    /// Stands for the tools and the settings. A memory serves only runs with the same.
    pub settings: String,
    /// How the environment variables that those tools read start.
    pub variables: &'a [&'a str],
    pub cut: Cutter<'a>,
    pub subjects: &'a [Subject],
    pub has_switch: &'a dyn Fn(Number) -> bool,
    /// What ran as the tests were loaded.
    pub boot: &'a [Use],
    /// The functions that the runner sees run, if it does not see all.
    pub watched: Option<&'a [Use]>,
    /// Whether a library has a class or a method of this name too.
    pub is_foreign: &'a dyn Fn(&str) -> bool,
}

/// What one traced test used.
pub struct Usage<'a> {
    pub uses: Vec<&'a Use>,
    /// It started a process, which may have used anything.
    pub is_opaque: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    code: Code,
    /// Digests of the environment variables that the code names or reads.
    variables: BTreeMap<String, u64>,
    units: IndexSet<Unit>,
    mutants: IndexSet<MutantId>,
    /// By name, each test that passed.
    tests: BTreeMap<String, Trace>,
}

/// The sets hold places in [`Saved::units`] and in [`Saved::mutants`].
#[derive(Default, Serialize, Deserialize)]
struct Trace {
    time: Duration,
    used: FixedBitSet,
    is_opaque: bool,
    /// The mutants that had a switch while it was traced, in code that it used.
    watched: FixedBitSet,
    reached: FixedBitSet,
    /// The mutants whose effect outlived the test that reached them, in the process where it ran.
    persistent: FixedBitSet,
    passed: FixedBitSet,
    failed: FixedBitSet,
}

impl Trace {
    fn has_used(&self, units: &[usize]) -> bool {
        units.iter().all(|unit| self.used.contains(*unit))
    }
}

/// The switched mutants in one piece.
struct Site {
    /// Each with its place in [`Saved::mutants`].
    mutants: Vec<(Number, usize)>,
    /// Only a test that used one of these units can notice them. None if any test can.
    signs: Option<Vec<usize>>,
    /// They are in a declaration, which a test depends on without reaching it.
    is_declared: bool,
}

impl Site {
    fn concerns(&self, trace: &Trace) -> bool {
        let is_used = |signs: &Vec<_>| signs.iter().any(|unit| trace.used.contains(*unit));
        trace.is_opaque || self.signs.as_ref().is_none_or(is_used)
    }
}

pub struct Memory<'a> {
    memories: Memories<'a>,
    /// Stands for the checkout's files.
    name: u64,
    saved: Saved,
    sites: Vec<Site>,
    /// By number: each switched mutant's place in [`Saved::mutants`].
    places: BTreeMap<Number, usize>,
    /// The units that every test is taken to use.
    always: FixedBitSet,
    /// The places in [`Saved::units`] of each use so far.
    resolved: HashMap<Use, Vec<usize>>,
    /// The places of the mutants that persisted beside a remembered test, and beside any test.
    persisted: FixedBitSet,
    persistent: FixedBitSet,
    /// The tests that this run has traced.
    traced: HashSet<String>,
    environment: BTreeMap<String, u64>,
    /// When to save next, if there is anything new.
    due: Instant,
    is_dirty: bool,
}

impl<'a> Memory<'a> {
    /// Of the memories at hand, takes the first that still knows most of its tests, or else the best.
    pub fn recall(sandbox: &'a Sandbox, session: &Session<'_>) -> Result<Self, Blocked> {
        let (checkout, environment) = (sandbox.checkout(), environment(sandbox));
        let is_of_tools = |name: &str| session.variables.iter().any(|it| name.starts_with(it));
        let of_tools = Vec::from_iter(environment.iter().filter(|it| is_of_tools(it.0)));
        let settings =
            (&session.settings, &sandbox.policy().env, &sandbox.policy().setup, of_tools);
        let memories = sandbox.memories(&format!("{settings:?}"))?;
        let digests = digests(checkout);
        let name = fingerprint(&[format!("{digests:?}").as_bytes()]);

        let answers = RefCell::new(HashMap::new());
        let is_foreign = |name: &str| {
            *answers
                .borrow_mut()
                .entry(name.to_owned())
                .or_insert_with(|| (session.is_foreign)(name))
        };
        let mut best: Option<Saved> = None;
        for saved in memories.load::<Saved>(name) {
            let known = saved.tests.len();
            let code = Code::of(checkout, &digests, &saved.code, session.cut);
            let saved = saved.carried_to(code, &environment, session.boot, &is_foreign);
            let is_good = saved.tests.len() * 2 > known;
            best = best.into_iter().chain([saved]).max_by_key(|it| it.tests.len());
            if is_good {
                break;
            }
        }
        let saved = best.unwrap_or_else(|| Saved {
            code: Code::of(checkout, &digests, &Code::default(), session.cut),
            ..Saved::default()
        });
        let (sites, places, always, resolved, persisted, persistent, traced) = Default::default();
        let (due, is_dirty) = (Instant::now() + BETWEEN_SAVES, false);
        let mut memory = Self {
            memories,
            name,
            saved,
            sites,
            places,
            always,
            resolved,
            persisted,
            persistent,
            traced,
            environment,
            due,
            is_dirty,
        };
        memory.always = memory.saved.always_used(session);
        memory.place_mutants(session, &is_foreign);
        Ok(memory)
    }

    fn place_mutants(&mut self, session: &Session<'_>, is_foreign: &dyn Fn(&str) -> bool) {
        let Saved { code, units, mutants, .. } = &mut self.saved;
        let boot = HashSet::from_iter(session.boot.iter().flat_map(|it| code.units(it)));
        for Subject { source, mutants: all, .. } in session.subjects {
            let mut by_pieces = BTreeMap::<_, (u32, Vec<_>)>::new();
            for mutant in all.iter().filter(|it| (session.has_switch)(it.number)) {
                let (line, place) =
                    (mutant.position.line, mutants.insert_full(mutant.id.clone()).0);
                let keys = Vec::from_iter(code.at(&source.path, line).map(|piece| piece.key));
                by_pieces.entry(keys).or_insert((line, Vec::new())).1.push((mutant.number, place));
                self.places.insert(mutant.number, place);
            }
            for (keys, (line, mutants)) in by_pieces {
                let mut concern = Concern::new(code, &boot, is_foreign);
                code.at(&source.path, line).for_each(|piece| concern.piece(&source.path, piece));
                let signs = concern.units().filter(|_| !keys.is_empty());
                let signs =
                    signs.map(|it| it.into_iter().map(|it| units.insert_full(it).0).collect());
                let is_declared = signs.is_some()
                    && code.at(&source.path, line).any(|it| it.kind == Kind::Declaration);
                self.sites.push(Site { mutants, signs, is_declared });
            }
        }
    }

    /// The mutants in declarations whose users can be told.
    pub fn declared(&self) -> impl Iterator<Item = Number> {
        let sites = self.sites.iter().filter(|site| site.is_declared);
        sites.flat_map(|site| &site.mutants).map(|it| it.0)
    }

    /// Gives each test what is remembered of it, if that says how it stands to every mutant.
    pub fn mark(&mut self, tests: &mut [Test]) {
        for trace in tests.iter().filter_map(|test| self.saved.tests.get(&test.name)) {
            self.persisted.union_with(&trace.persistent);
        }
        self.persistent.union_with(&self.persisted);
        for test in tests {
            let own = self.own_units(test);
            let trace = self.saved.tests.get(&test.name).filter(|it| it.has_used(&own));
            test.remembered = trace.and_then(|trace| self.remembered(trace)).map(Arc::new);
        }
    }

    fn remembered(&self, trace: &Trace) -> Option<Remembered> {
        let mut known = Remembered { time: trace.time, ..Remembered::default() };
        for site in &self.sites {
            let is_concerned = site.concerns(trace);
            for (number, place) in site.mutants.iter().copied() {
                if is_concerned && !trace.watched.contains(place) {
                    return None;
                }
                let depends = self.persisted.contains(place) && (is_concerned || !site.is_declared);
                if depends || trace.reached.contains(place) {
                    known.reach.insert(number);
                    known.passed.extend(trace.passed.contains(place).then_some(number));
                    known.failed.extend(trace.failed.contains(place).then_some(number));
                }
            }
        }
        Some(known)
    }

    /// Takes in a traced trial. `usage` is None for a test whose uses were not seen.
    ///
    /// Adds to the observation the declarations that each test depends on, and the mutants that
    /// persisted in earlier runs, since the tests that showed it may be left out of this one.
    pub fn learn_reach<'u>(
        &mut self,
        trial: &Trial<'_>,
        seen: &mut Observation,
        usage: impl Fn(&TestRun) -> Option<Usage<'u>>,
    ) {
        let persistent = FixedBitSet::from_iter(
            seen.persistent.iter().filter_map(|it| self.places.get(it).copied()),
        );
        self.persistent.union_with(&persistent);
        let earlier = self.places.iter().filter(|it| self.persisted.contains(*it.1));
        seen.only_remembered =
            earlier.map(|it| *it.0).filter(|it| seen.persistent.insert(*it)).collect();
        let share = seen.usage.time / seen.runs.len().max(1) as u32;
        for run in &mut seen.runs {
            let test = trial.tests[run.index];
            let own = self.own_units(test);
            let earlier = self.saved.tests.remove(&test.name).filter(|it| it.has_used(&own));
            let usage =
                usage(run).filter(|_| matches!(run.ending, Ending::Passed | Ending::Skipped));
            let Some(Usage { uses, is_opaque }) = usage else {
                run.depends_on.extend(self.declared());
                continue;
            };
            let mut trace =
                Trace { time: run.time.unwrap_or(share), is_opaque, ..earlier.unwrap_or_default() };
            trace.used.union_with(&self.always);
            trace.persistent.union_with(&persistent);
            own.into_iter().for_each(|unit| trace.used.grow_and_insert(unit));
            for used in uses {
                self.resolve(used).iter().for_each(|unit| trace.used.grow_and_insert(*unit));
            }
            self.note_reach(&mut trace, run);
            // Other tests may be remembered just as wrongly.
            if test.remembered.as_ref().is_some_and(|it| it.is_belied_by(run, &seen.persistent)) {
                self.saved.tests.retain(|name, _| self.traced.contains(name));
            }
            self.traced.insert(test.name.clone());
            self.saved.tests.insert(test.name.clone(), trace);
        }
        self.save_if_due();
    }

    fn note_reach(&self, trace: &mut Trace, run: &mut TestRun) {
        for site in &self.sites {
            let is_reached = || site.mutants.iter().any(|it| run.reach.contains(&it.0));
            if !site.concerns(trace) {
                // The runner missed a use, which the switch shows.
                let unseen =
                    site.signs.iter().flatten().filter(|_| !site.is_declared && is_reached());
                unseen.for_each(|unit| trace.used.grow_and_insert(*unit));
            }
            let is_concerned = site.concerns(trace);
            for (number, place) in site.mutants.iter().filter(|_| is_concerned) {
                trace.watched.grow_and_insert(*place);
                if run.reach.contains(number) {
                    trace.reached.grow_and_insert(*place);
                }
                run.depends_on.extend(site.is_declared.then_some(number));
            }
        }
    }

    /// Takes in a trial that was not traced.
    pub fn learn_results(&mut self, trial: &Trial<'_>, seen: &Observation) {
        let Self { saved: Saved { tests, .. }, places, persistent, .. } = self;
        let has =
            |set: &FixedBitSet, number| places.get(&number).is_some_and(|it| set.contains(*it));
        for run in seen.runs.iter().filter(|_| !trial.probe && seen.fault.is_none()) {
            let name = &trial.tests[run.index].name;
            let Some(trace) = tests.get_mut(name) else { continue };
            match (trial.mutant.and_then(|number| places.get(&number)), run.ending) {
                _ if !trial.others.is_empty() => {
                    let is_as_alone =
                        run.passes_as_usual(|it| has(&trace.reached, it) || has(persistent, it));
                    let earlier = seen.persistent.iter().filter(|it| has(persistent, **it));
                    let missed = run.reach.iter().chain(earlier).filter(|_| is_as_alone);
                    missed
                        .filter_map(|it| places.get(it))
                        .for_each(|it| trace.passed.grow_and_insert(*it));
                }
                (Some(place), Ending::Passed | Ending::Skipped) if seen.fired => {
                    trace.passed.grow_and_insert(*place)
                }
                (Some(place), Ending::Failed) => trace.failed.grow_and_insert(*place),
                (None, Ending::Failed) => {
                    tests.remove(name);
                    continue;
                }
                _ => {}
            }
            // A test that has done both with a mutant is not known to pass with it.
            trace.passed.difference_with(&trace.failed);
        }
        self.save_if_due();
    }

    /// A test uses its own text, and the declarations in its file. A trace without them is another
    /// test's, which had this name because tests are numbered by their place.
    fn own_units(&mut self, test: &Test) -> Vec<usize> {
        let Some(file) = &test.file else { return Vec::new() };
        let own = test.line.map(|line| Use::Line(file.clone(), line));
        let uses = own.into_iter().chain([Use::Name(file.to_string())]);
        uses.flat_map(|used| self.resolve(&used).to_vec()).collect()
    }

    fn resolve(&mut self, used: &Use) -> &[usize] {
        if !self.resolved.contains_key(used) {
            let Saved { code, units, .. } = &mut self.saved;
            let places = code.units(used).into_iter().map(|unit| units.insert_full(unit).0);
            self.resolved.insert(used.clone(), places.collect());
        }
        &self.resolved[used]
    }

    fn save_if_due(&mut self) {
        self.is_dirty = true;
        if Instant::now() >= self.due {
            self.save();
        }
    }

    fn save(&mut self) {
        let (start, Saved { code, units, .. }) = (Instant::now(), &self.saved);
        let is_used = |name: &String| {
            code.mentioning(name).next().is_some() || units.contains(&Unit::Name(name.clone()))
        };
        let variables = self.environment.iter().filter(|it| is_used(it.0));
        self.saved.variables = variables.map(|(name, digest)| (name.clone(), *digest)).collect();
        self.memories.save(self.name, &self.saved);
        self.due = Instant::now() + BETWEEN_SAVES.max(start.elapsed() * SAVING_SHARE);
        self.is_dirty = false;
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        if self.is_dirty {
            self.save();
        }
    }
}

impl Saved {
    /// Without the tests that may behave differently now.
    fn carried_to(
        mut self,
        code: Code,
        environment: &BTreeMap<String, u64>,
        boot: &[Use],
        is_foreign: &dyn Fn(&str) -> bool,
    ) -> Self {
        let boot = HashSet::from_iter(boot.iter().flat_map(|it| code.units(it)));
        let mut concern = Concern::new(&code, &boot, is_foreign);
        concern.edits_since(&self.code, self.units.iter());
        let names = BTreeSet::from_iter(environment.keys().chain(self.variables.keys()));
        for name in names.into_iter().filter(|it| environment.get(*it) != self.variables.get(*it)) {
            if code.mentioning(name).next().is_some()
                || self.units.contains(&Unit::Name(name.clone()))
            {
                concern.variable(name);
            }
        }
        let concerns_children = concern.concerns_children;
        let Some(units) = concern.units().filter(|_| self.mutants.len() <= MOST_MUTANTS) else {
            return Self { code, ..Self::default() };
        };
        let edited =
            FixedBitSet::from_iter(units.iter().filter_map(|it| self.units.get_index_of(it)));
        self.tests
            .retain(|_, it| it.used.is_disjoint(&edited) && !(it.is_opaque && concerns_children));
        Self { code, ..self }
    }

    /// What ran as the tests loaded, apart from class bodies, and each function that is not watched.
    fn always_used(&mut self, session: &Session<'_>) -> FixedBitSet {
        let units =
            |uses: &[Use]| HashSet::<_>::from_iter(uses.iter().flat_map(|it| self.code.units(it)));
        let (mut always, watched) = (units(session.boot), session.watched.map(units));
        for (path, file) in &self.code.files {
            for (piece, unit) in file.pieces.iter().filter_map(|it| Some((it, Unit::of(path, it)?)))
            {
                if piece.kind == Kind::Block {
                    always.remove(&unit);
                } else if piece.kind == Kind::Function
                    && watched.as_ref().is_some_and(|it| !it.contains(&unit))
                {
                    always.insert(unit);
                }
            }
        }
        always.into_iter().map(|unit| self.units.insert_full(unit).0).collect()
    }
}

/// A digest of each variable that tests get. The shell's own `_` is left out, since all code has it.
fn environment(sandbox: &Sandbox) -> BTreeMap<String, u64> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let value = |name: &str| sandbox.policy().variable(name).unwrap_or_default();
    let digest = |name: String| (name.clone(), fingerprint(&[value(&name).as_bytes()]));
    names.filter(|name| name != "_").map(digest).collect()
}
