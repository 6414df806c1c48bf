//! A runner that plays a [`World`], and lies about it in one seeded way. No time really passes.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{
    Batching, Blocked, Build, Ending, Limit, Loading, Number, Observation, Place, Program, Refusal,
    Runner, Standing, Suite, Test, TestRun, Trial, Worker,
};

use crate::world::{Effect, Kind, World};

/// Lies about one test are about test 0, except where said.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lie {
    None,
    /// It fails with this chance.
    Flakes(f64),
    /// Any process hangs with this chance.
    Stalls(f64),
    /// Any process ends with no result, with this chance.
    Crashes(f64),
    /// Every test fails after this many processes.
    GoesRed(usize),
    /// Every test fails after this many processes, until the sandbox is a fresh one.
    Spoils(usize),
    /// Every test fails when any switch is named, even one that does not exist.
    FailsWhenSwitched,
    /// Switches record reach and never turn on.
    IgnoresSwitch,
    /// The tests run some other copy of the code.
    RunsOtherCopy,
    /// Every test fails unless the text is the first that was built.
    CachesFirstText,
    /// Every test fails on any change to the text.
    RejectsAnyEdit,
    /// It fails on any change to the text.
    ReadsSource,
    /// It fails on a build with switches.
    HatesSwitches,
    /// It leaves a file in the tree, and fails while that is there.
    LeavesMarker,
    /// Test 1 fails unless test 0 shares its process.
    NeedsCompany,
    /// Every test fails on worker 1.
    BreaksOneWorker,
    /// Every test fails in each process of this range.
    FailsFor(usize, usize),
    /// It fails in every process whose number is a multiple of this.
    FailsEvery(usize),
    /// It fails when a real switch is named, although the switch is never reached.
    FailsUnfired,
    /// The process of this number ends with no result.
    CrashesAt(usize),
    /// Each process takes 40 ms to start.
    Boots,
    /// It fails unless the tree was restored just before.
    Collides,
    /// The build with switches is rejected.
    RejectsSwitches,
    /// Every build is rejected, unless its text is the checkout's.
    BuildsNoEdit,
    /// No test loads the code.
    LoadsNothing,
    /// It is simply red.
    Red,
}

pub(crate) struct Liar {
    world: World,
    lie: Lie,
    batching: Batching,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rng: fastrand::Rng,
    processes: usize,
    first_text: Option<String>,
    renewed: bool,
    /// By lane.
    markers: [bool; 8],
    /// The mutants whose one failure is spent.
    failed_once: BTreeSet<usize>,
}

impl Liar {
    pub(crate) fn new(world: &World, lie: Lie, batching: Batching, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        let state = State { rng, ..State::default() };
        Self { world: world.clone(), lie, batching, state: Mutex::new(state) }
    }
}

struct Built<'a> {
    liar: &'a Liar,
    lane: usize,
    /// By mutant. Empty unless woven.
    switched: Vec<bool>,
    edit: Option<usize>,
    /// Stands for what was changed in the file.
    text: String,
}

impl Runner for Liar {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let mut built = Built {
            liar: self,
            lane: place.lane,
            switched: Vec::new(),
            edit: None,
            text: String::new(),
        };
        match program {
            Program::Woven(subjects) => {
                built.switched =
                    subjects.iter().flat_map(|s| &s.mutants).map(|m| m.switch.is_some()).collect();
                built.text = if built.has_switches() { "woven" } else { "#" }.to_owned();
            }
            Program::Edited([]) => {}
            Program::Edited([(_, edit), ..]) => {
                built.edit = (edit.replacement == "m").then_some(edit.range.start);
                built.text.clone_from(&edit.replacement);
            }
        }
        match (self.lie, built.edit.map(|mutant| self.world.kinds[mutant])) {
            (Lie::RejectsSwitches, _) if built.has_switches() => {
                return Err(Refusal::Rejected("no switches".to_owned()));
            }
            (Lie::BuildsNoEdit, _) if !built.text.is_empty() => {
                return Err(Refusal::Rejected("wrong checksum".to_owned()));
            }
            (_, Some(Kind::Rejected)) => return Err(Refusal::Rejected("no such type".to_owned())),
            (_, Some(Kind::Unloadable)) => return Err(Refusal::FailedToLoad("no boot".to_owned())),
            _ => {}
        }
        let mut state = self.state.lock().unwrap();
        state.first_text.get_or_insert(built.text.clone());
        state.renewed |= place.fresh;
        state.markers[place.lane] = false;
        Ok(Box::new(built))
    }
}

impl Built<'_> {
    fn has_switches(&self) -> bool {
        self.switched.contains(&true)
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

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        let World { suites, files, .. } = &self.liar.world;
        let tests = (0..suites.len()).filter(|test| suite.starts_with(suites[*test]));
        let test = |test: usize| Test {
            name: format!("test_{test}"),
            suite: suite.to_owned(),
            selector: test.to_string(),
            file: files.get(test).map(Into::into),
            line: None,
        };
        Ok(tests.map(test).collect())
    }

    fn batching(&self) -> Batching {
        self.liar.batching
    }

    fn worker(&self, index: usize) -> Result<Box<dyn Worker + '_>, Blocked> {
        Ok(Box::new(Player { built: self, index, restored: false }))
    }

    fn loading(&self, _: &Utf8Path) -> Loading {
        match self.liar.lie {
            Lie::LoadsNothing => Loading::Nowhere,
            _ => Loading::Elsewhere("an installed copy".to_owned()),
        }
    }
}

struct Player<'a> {
    built: &'a Built<'a>,
    index: usize,
    restored: bool,
}

impl Player<'_> {
    /// Whether the lie makes this test fail, whatever the mutant does.
    fn fails_anyway(&self, state: &mut State, test: usize, trial: &Trial<'_>) -> bool {
        let Built { liar, text, lane, .. } = self.built;
        match liar.lie {
            Lie::Flakes(chance) => test == 0 && state.rng.f64() < chance,
            Lie::GoesRed(after) => state.processes > after,
            Lie::Spoils(after) => state.processes > after && !state.renewed,
            Lie::FailsWhenSwitched => trial.mutant.is_some(),
            Lie::CachesFirstText => state.first_text.as_ref() != Some(text),
            Lie::RejectsAnyEdit => !text.is_empty(),
            Lie::ReadsSource => test == 0 && !text.is_empty(),
            Lie::HatesSwitches => test == 0 && self.built.has_switches(),
            Lie::LeavesMarker => test == 0 && std::mem::replace(&mut state.markers[*lane], true),
            Lie::NeedsCompany => test == 1 && trial.tests.iter().all(|test| test.selector != "0"),
            Lie::BreaksOneWorker => self.index == 1,
            Lie::FailsFor(first, last) => (first..=last).contains(&state.processes),
            Lie::FailsEvery(period) => test == 0 && state.processes.is_multiple_of(period),
            Lie::FailsUnfired => {
                test == 0 && trial.mutant.is_some_and(|n| (n as usize) < liar.world.kinds.len())
            }
            Lie::Collides => test == 0 && !self.restored,
            Lie::Red => test == 0,
            _ => false,
        }
    }
}

impl Worker for Player<'_> {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        let Built { liar, switched, edit, text, .. } = self.built;
        let (world, mut state) = (&liar.world, liar.state.lock().unwrap());
        state.processes += 1;
        let mut seen = Observation::default();
        if liar.lie == Lie::CrashesAt(state.processes)
            || matches!(liar.lie, Lie::Crashes(chance) if state.rng.f64() < chance)
        {
            seen.fault = Some("the runner crashed".to_owned());
            return Ok(seen);
        }
        let stalls = matches!(liar.lie, Lie::Stalls(chance) if state.rng.f64() < chance);
        let ours = !matches!(liar.lie, Lie::RunsOtherCopy | Lie::LoadsNothing);
        let switch = trial.mutant.map(|number| number as usize).filter(|number| {
            switched.get(*number) == Some(&true)
                && !matches!(liar.lie, Lie::IgnoresSwitch | Lie::FailsUnfired)
        });
        let mut idle = stalls;
        if liar.lie == Lie::Boots {
            seen.usage.time = Duration::from_millis(40);
        }
        for (index, test) in trial.tests.iter().enumerate() {
            let test: usize = test.selector.parse().unwrap();
            let mutant = switch.or(*edit).filter(|_| ours);
            let effect = mutant.map_or(Effect::Unreached, |mutant| world.effects[mutant][test]);
            seen.fired |= switch.is_some() && effect != Effect::Unreached;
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
            let fails = self.fails_anyway(&mut state, test, trial) || (text == "!" && ours);
            let ending = match effect {
                _ if seen.usage.time + time > trial.limits.time => Ending::Exceeded(Limit::Time),
                _ if fails => Ending::Failed,
                Effect::Fails | Effect::FailsLate => Ending::Failed,
                Effect::FailsOnce if state.failed_once.insert(mutant.unwrap()) => Ending::Failed,
                Effect::FailsInCompany if index > 0 => Ending::Failed,
                Effect::Skips => Ending::Skipped,
                _ => Ending::Passed,
            };
            if ending == Ending::Failed {
                seen.output += &format!("test_{test} failed\n");
            }
            seen.usage.time = trial.limits.time.min(seen.usage.time + time);
            let reached = |kind: Kind| {
                let reaches = move |mutant: &usize| {
                    trial.trace
                        && ours
                        && switched[*mutant]
                        && world.kinds[*mutant] == kind
                        && world.effects[*mutant][test] != Effect::Unreached
                };
                (0..switched.len()).filter(reaches).map(|mutant| mutant as Number)
            };
            seen.lasting.extend(reached(Kind::Lasting));
            let reach = reached(Kind::Switched).collect();
            seen.runs.push(TestRun { index, ending, time: Some(time), reach });
            if matches!(ending, Ending::Exceeded(_))
                || (ending == Ending::Failed && trial.stop_at_failure)
            {
                break;
            }
        }
        // One that works gets half of a processor at least.
        seen.usage.cpu = seen.usage.time / if idle { 3 } else { 2 };
        seen.differed = seen.fired.then_some(!seen.output.is_empty());
        self.restored = false;
        Ok(seen)
    }

    fn restore(&mut self) -> Result<bool, Blocked> {
        self.restored = true;
        Ok(std::mem::take(&mut self.built.liar.state.lock().unwrap().markers[self.built.lane]))
    }
}
