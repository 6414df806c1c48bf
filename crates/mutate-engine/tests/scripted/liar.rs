//! A runner that plays a [`World`], and lies about it in one seeded way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{
    Batching, Blocked, Build, Ending, Limit, Loading, Notice, Number, Observation, Program,
    Refusal, Runner, Standing, Suite, Test, TestRun, Trial, Worker,
};

use crate::clock::{Clock, Event, Ran, What};
use crate::lies::Lie;
use crate::world::{Effect, Kind, World};

pub(crate) struct Liar {
    world: World,
    project: usize,
    lie: Lie,
    batching: Batching,
    clock: Arc<Clock>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rng: fastrand::Rng,
    processes: usize,
    first_text: Option<String>,
    /// The trees in which a test has left a file, and those that no test has run in.
    marked: BTreeSet<usize>,
    restored: BTreeSet<usize>,
    /// The mutants whose one failure is spent.
    failed_once: BTreeSet<usize>,
    /// The text that each live worker has.
    live: BTreeMap<usize, String>,
    /// When the port, or the database, is free again.
    free_at: Duration,
}

impl Liar {
    pub(crate) fn new(
        world: &World,
        project: usize,
        lie: Lie,
        batching: Batching,
        seed: u64,
        clock: &Arc<Clock>,
    ) -> Self {
        let state = Mutex::new(State { rng: fastrand::Rng::with_seed(seed), ..State::default() });
        Self { world: world.clone(), project, lie, batching, clock: Arc::clone(clock), state }
    }

    fn note(
        &self,
        State { live, .. }: &State,
        worker: Worker,
        text: &str,
        time: Duration,
        what: What,
    ) {
        let (project, span, text) = (self.project, self.clock.spend(time), text.to_owned());
        let beside = live.keys().filter(|it| **it != worker.index).count();
        self.clock.note(Event { project, worker, beside, span, text, what });
    }
}

impl Drop for Liar {
    fn drop(&mut self) {
        if let (Ok(state), false) = (self.state.get_mut(), std::thread::panicking()) {
            assert_eq!(state.live, BTreeMap::new(), "these workers were never stopped");
        }
    }
}

struct Built<'a> {
    liar: &'a Liar,
    /// By mutant. Empty unless woven.
    switched: Vec<bool>,
    edit: Option<usize>,
    text: String,
    shares_tree: bool,
    prepared: Mutex<BTreeSet<String>>,
}

impl Runner for Liar {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        worker: Worker,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let (switched, text, prepared) = Default::default();
        let mut built =
            Built { liar: self, switched, edit: None, text, shares_tree: false, prepared };
        match program {
            Program::Woven(subjects) => {
                built.switched =
                    subjects.iter().flat_map(|s| &s.mutants).map(|m| m.switch.is_some()).collect();
                built.text = if built.has_switches() { "woven" } else { "#" }.to_owned();
                built.shares_tree = self.batching != Batching::Traced;
            }
            Program::Edited([]) => {}
            Program::Edited([(_, edit), ..]) => {
                built.edit = (edit.replacement == "m").then_some(edit.range.start);
                built.text.clone_from(&edit.replacement);
            }
        }
        let mut state = self.state.lock().unwrap();
        self.note(&state, worker, &built.text, self.world.build_time, What::Build);
        match (self.lie, built.edit.map(|mutant| self.world.kinds[mutant])) {
            (Lie::RejectsSwitches, _) if built.has_switches() => {
                return Err(Refusal::Rejected("no switches".to_owned()));
            }
            (Lie::BuildsNoEdit, _) if !built.text.is_empty() => {
                return Err(Refusal::Rejected("wrong checksum".to_owned()));
            }
            (Lie::RejectsPoison, _) if built.text == "!" => {
                return Err(Refusal::Rejected("broken".to_owned()));
            }
            (Lie::BuildsPoisonForever, _) if built.text == "!" => {
                return Err(Refusal::BuildOverran("the build ran long".to_owned()));
            }
            (Lie::LoadsNoVersion, _) => return Err(Refusal::FailedToLoad("no boot".to_owned())),
            (Lie::WeavesForever, _) | (_, Some(Kind::BuildsForever)) => {
                return Err(Refusal::BuildOverran("the build ran long".to_owned()));
            }
            (_, Some(Kind::LoadsForever)) => {
                return Err(Refusal::LoadOverran(Limit::Time, "loading".to_owned()));
            }
            (_, Some(Kind::Rejected)) => return Err(Refusal::Rejected("no such type".to_owned())),
            (_, Some(Kind::Unloadable)) => return Err(Refusal::FailedToLoad("no boot".to_owned())),
            _ => {}
        }
        state.first_text.get_or_insert(built.text.clone());
        state.marked.remove(&built.tree(worker));
        Ok(Box::new(built))
    }

    fn stop(&self, worker: Worker) -> Result<(), Blocked> {
        self.state.lock().unwrap().live.remove(&worker.index);
        Ok(())
    }

    fn notices(&self) -> Vec<Notice> {
        Vec::from_iter(self.world.notice.map(|code| Notice::new(code, "")))
    }

    fn shared_state(&self) -> Option<String> {
        let processes = self.state.lock().unwrap().processes;
        matches!(self.lie, Lie::SharesDatabase(from) if processes >= from)
            .then(|| "one database".to_owned())
    }
}

impl Built<'_> {
    fn has_switches(&self) -> bool {
        self.switched.contains(&true)
    }

    fn tree(&self, worker: Worker) -> usize {
        if self.shares_tree { usize::MAX } else { worker.index }
    }

    /// Whether the lie makes this test fail, whatever the mutant does.
    fn fails_anyway(
        &self,
        state: &mut State,
        worker: Worker,
        test: usize,
        trial: &Trial<'_>,
    ) -> bool {
        let Built { liar, text, .. } = self;
        let follows = |other: usize| {
            let mut before = trial.tests.iter().take_while(|it| it.selector != test.to_string());
            before.any(|it| it.selector == other.to_string())
        };
        match liar.lie {
            Lie::Flakes(chance) => test == 0 && state.rng.f64() < chance,
            Lie::GoesRed(after) => state.processes > after,
            Lie::Spoils(after) => state.processes > after && worker.epoch == 0,
            Lie::FailsWhenSwitched => trial.mutant.is_some(),
            Lie::CachesFirstText => state.first_text.as_ref() != Some(text),
            Lie::RejectsAnyEdit => !text.is_empty(),
            Lie::ReadsSource => test == 0 && !text.is_empty(),
            Lie::HatesSwitches => test == 0 && self.has_switches(),
            Lie::LeavesMarker => test == 0 && !state.marked.insert(self.tree(worker)),
            Lie::NeedsOthersFirst => {
                test == 1 && trial.tests.iter().all(|test| test.selector != "0")
            }
            Lie::BreaksOneWorker => worker.index == 1,
            Lie::FailsFor(first, last) => (first..=last).contains(&state.processes),
            Lie::FailsEvery(period) => test == 0 && state.processes.is_multiple_of(period),
            Lie::FailsUnfired => {
                test == 0 && trial.mutant.is_some_and(|n| (n as usize) < liar.world.kinds.len())
            }
            Lie::Collides => test == 0 && !state.restored.contains(&self.tree(worker)),
            Lie::HoldsPort => test == 0 && liar.clock.now() < state.free_at,
            Lie::SharesDatabase(_) => liar.clock.now() < state.free_at,
            Lie::Red => test == 0,
            Lie::RedBelow(count) => test < count,
            Lie::Needs(needy, other) => test == needy && !follows(other),
            Lie::Pollutes => test == 1 && follows(0),
            _ => false,
        }
    }

    /// `mutant` is the one in effect.
    fn play(
        &self,
        state: &mut State,
        worker: Worker,
        mutant: Option<usize>,
        trial: &Trial<'_>,
    ) -> Observation {
        let Built { liar, switched, text, .. } = self;
        let (world, mut seen) = (&liar.world, Observation::default());
        let stalls = matches!(liar.lie, Lie::Stalls(chance) if state.rng.f64() < chance);
        let ours = !matches!(liar.lie, Lie::RunsOtherCopy | Lie::LoadsNothing);
        let (mut idle, mut has_run) = (stalls || world.sleeps, Vec::new());
        seen.usage.time = world.process_time;
        let is_cached = liar.lie == Lie::CachesResult
            && mutant.is_some()
            && !state.marked.insert(self.tree(worker));
        for (index, test) in trial.tests.iter().enumerate() {
            let test: usize = test.selector.parse().unwrap();
            let on = Vec::from_iter(
                mutant.into_iter().chain(trial.others.iter().map(|it| *it as usize)),
            );
            let is_hidden = |it: &usize| {
                world.hides.is_some_and(|(by, hidden)| hidden == *it && on.contains(&by))
            };
            let shown = || on.iter().copied().filter(|it| !is_hidden(it));
            let worst = shown().map(|it| world.effects[it][test]).max_by_key(|it| *it as usize);
            let effect = worst.unwrap_or(Effect::Unreached);
            seen.fired |= self.has_switches() && effect.reaches();
            idle |= effect == Effect::Idles;
            if effect == Effect::Faults {
                seen.fault = Some("the runner lost its pipe".to_owned());
            }
            let time = match effect {
                _ if stalls => Duration::from_secs(3600),
                Effect::Hangs | Effect::Idles => Duration::from_secs(3600),
                Effect::Dawdles | Effect::FailsLate => Duration::from_secs(2),
                _ => world.times[test],
            };
            let time =
                time * if liar.lie == Lie::SlowSwitches && self.has_switches() { 5 } else { 1 };
            let fails = self.fails_anyway(state, worker, test, trial) || (text == "!" && ours);
            let ending = match effect {
                _ if seen.usage.time + time > trial.limits.time => Ending::Exceeded(Limit::Time),
                _ if fails => Ending::Failed,
                _ if is_cached => Ending::Passed,
                Effect::Bloats => Ending::Exceeded(Limit::Memory),
                Effect::Fails | Effect::FailsLate => Ending::Failed,
                Effect::FailsOnce if state.failed_once.insert(mutant.unwrap()) => Ending::Failed,
                Effect::FailsAfterFirst if has_run.contains(&0) => Ending::Failed,
                Effect::FailsWhenProbed if trial.probe => Ending::Failed,
                Effect::Skips => Ending::Skipped,
                _ if liar.lie == Lie::SkipsItself && test == 0 => Ending::Skipped,
                _ => Ending::Passed,
            };
            has_run.push(test);
            if ending == Ending::Failed {
                seen.output += &format!("test_{test} failed\n");
            }
            seen.usage.time = trial.limits.time.min(seen.usage.time + time);
            let reached = |kind: Kind| {
                let is_traced = trial.trace && ours;
                let reaches = move |it: &usize| {
                    is_traced
                        && switched[*it]
                        && world.kinds[*it] == kind
                        && world.effects[*it][test].reaches()
                };
                (0..switched.len()).filter(reaches).map(|mutant| mutant as Number)
            };
            let persistent = [Kind::Persistent, Kind::Declared, Kind::OncePersistent];
            seen.persistent.extend(persistent.into_iter().flat_map(reached));
            seen.only_remembered.extend(reached(Kind::OncePersistent));
            let depends_on = reached(Kind::Declared).collect();
            let is_exposed = |it: usize| {
                world.exposes.is_some_and(|(by, exposed)| exposed == it && on.contains(&by))
            };
            let fired = shown().filter(|it| {
                on.len() > 1 && (world.effects[*it][test].reaches() || is_exposed(*it))
            });
            let fired = BTreeSet::from_iter(fired.map(|it| it as Number));
            seen.persistent.extend(&fired);
            let reach = reached(Kind::Switched).chain(fired).collect();
            seen.runs.push(TestRun {
                reach,
                depends_on,
                ..TestRun::new(index, ending, Some(time))
            });
            if matches!(ending, Ending::Exceeded(_))
                || (ending == Ending::Failed && trial.stop_at_failure)
            {
                break;
            }
        }
        if has_run.contains(&0) || matches!(liar.lie, Lie::SharesDatabase(_)) {
            state.free_at = state.free_at.max(liar.clock.now() + seen.usage.time);
        }
        seen.usage.cpu = seen.usage.time / if idle { 9 } else { 1 };
        let differs = mutant
            .is_some_and(|it| has_run.iter().any(|test| world.effects[it][*test] == Effect::Skips));
        seen.differed = (seen.fired && trial.probe).then_some(differs);
        seen.usage.memory = world.memory;
        seen.usage.written = world.memory / 2;
        seen
    }
}

impl Build for Built<'_> {
    fn standing(&self, mutant: Number) -> Standing {
        match self.liar.world.kinds[mutant as usize] {
            _ if !self.switched[mutant as usize] => Standing::NeedsEdit,
            Kind::Unviable => Standing::Unviable("no such operator".to_owned()),
            Kind::NotBuilt => Standing::NotBuilt,
            _ => Standing::Switched,
        }
    }

    fn suites(&self) -> Vec<Suite> {
        let mut letters = self.liar.world.suites.clone();
        letters.dedup();
        let suite = |letter: char| Suite { name: letter.into(), costly: letter.is_uppercase() };
        letters.into_iter().map(suite).collect()
    }

    fn prepare(&self, suite: &str) -> Result<(), Refusal> {
        self.prepared.lock().unwrap().insert(suite.to_owned());
        match self.edit.map(|mutant| self.liar.world.kinds[mutant]) {
            Some(Kind::BreaksSuites) => Err(Refusal::FailedToLoad("no suite".to_owned())),
            _ => Ok(()),
        }
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        assert!(self.prepared.lock().unwrap().contains(suite), "{suite} was not prepared");
        let World { suites, files, .. } = &self.liar.world;
        let tests = (0..suites.len()).filter(|test| suite.starts_with(suites[*test]));
        let test = |test: usize| Test {
            name: format!("test_{test}"),
            suite: suite.to_owned(),
            selector: test.to_string(),
            file: files.get(test).map(Into::into),
            line: None,
            remembered: self.liar.world.remembered(test),
            concurrency: self.liar.world.concurrency.clone(),
        };
        Ok(tests.map(test).collect())
    }

    fn batching(&self) -> Batching {
        self.liar.batching
    }

    fn shares_tree(&self) -> bool {
        self.shares_tree
    }

    fn can_share_runs(&self) -> bool {
        self.liar.world.shares_runs
    }

    fn knows_dependents(&self, mutant: Number) -> bool {
        self.liar.world.kinds[mutant as usize] == Kind::Declared
    }

    fn can_probe(&self, mutant: Number) -> bool {
        self.liar.world.effects[mutant as usize].contains(&Effect::FailsWhenProbed)
            || mutant % 8 == 3
    }

    fn start(&self, worker: Worker) -> Result<(), Refusal> {
        let (liar, mut state) = (self.liar, self.liar.state.lock().unwrap());
        liar.note(&state, worker, &self.text, liar.world.boot_time, What::Boot);
        state.live.remove(&worker.index);
        state.marked.remove(&worker.index);
        if liar.lie == Lie::BindsAtBoot && !state.live.is_empty() {
            return Err(Refusal::FailedToLoad("address in use".to_owned()));
        }
        state.live.insert(worker.index, self.text.clone());
        Ok(())
    }

    fn run(&self, worker: Worker, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        let (liar, mut state) = (self.liar, self.liar.state.lock().unwrap());
        assert_eq!(state.live.get(&worker.index), Some(&self.text), "{worker:?} was not started");
        state.processes += 1;
        if matches!(liar.lie, Lie::Quits(after) if state.processes > after) {
            return Err(Blocked::io("run", format!("process {}", state.processes)));
        }
        let switch = trial.mutant.map(|number| number as usize).filter(|number| {
            self.switched.get(*number) == Some(&true)
                && !matches!(liar.lie, Lie::IgnoresSwitch | Lie::FailsUnfired)
        });
        let ours = !matches!(liar.lie, Lie::RunsOtherCopy | Lie::LoadsNothing);
        let mutant = switch.or(self.edit).filter(|_| ours);
        let crashes = matches!(liar.lie, Lie::Crashes(chance) if state.rng.f64() < chance)
            || liar.lie == Lie::CrashesWhenShared && !trial.others.is_empty();
        let seen = match crashes {
            true => Observation {
                fault: Some("the runner crashed".to_owned()),
                ..Observation::default()
            },
            false => self.play(&mut state, worker, mutant, trial),
        };
        let ending = |run: &TestRun| (trial.tests[run.index].selector.parse().unwrap(), run.ending);
        let ran = Ran {
            mutant,
            others: trial.others.iter().map(|it| *it as usize).collect(),
            is_switched: trial.mutant.is_some(),
            is_probed: trial.probe,
            limits: trial.limits,
            group_slot: trial.group_slot,
            is_restored: state.restored.remove(&self.tree(worker)),
            endings: seen.runs.iter().map(ending).collect(),
        };
        liar.note(&state, worker, &self.text, seen.usage.time, What::Run(ran));
        Ok(seen)
    }

    fn restore(&self, worker: Worker) -> Result<bool, Blocked> {
        let mut state = self.liar.state.lock().unwrap();
        state.restored.insert(self.tree(worker));
        Ok(state.marked.remove(&self.tree(worker)))
    }

    fn loading(&self, _: Worker, _: &Utf8Path) -> Result<Loading, Blocked> {
        assert_eq!(self.prepared.lock().unwrap().len(), self.suites().len());
        Ok(match self.liar.lie {
            Lie::LoadsNothing => Loading::Nowhere,
            _ => Loading::Elsewhere("an installed copy".to_owned()),
        })
    }
}
