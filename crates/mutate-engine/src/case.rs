//! All that is known about one mutant, and the verdict that follows from it.

use std::collections::BTreeSet;

use mutate_core::{Ending, Engine, Evidence, Mutant, Number, Status, Subject, Verdict};

use crate::ledger::Leaning;
use crate::roster::{Roster, TestId, Trust, Witness};

/// A kill needs this many failures with the mutant.
const FAILURES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Behind its switch, against the tests that reach it.
    Switched,
    /// As a plain edit, against every test.
    Edited,
    /// Missed behind its switch. As a plain edit, against the tests that cannot run woven.
    Remainder,
}

/// A test's failure with a mutant, on its way to being a kill.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(crate) killer: TestId,
    /// The tests that shared its process, until it has failed without them.
    pub(crate) batch: Option<Vec<TestId>>,
    pub(crate) ending: Ending,
    pub(crate) output: String,
    pub(crate) failures: u32,
    /// It failed on a restored tree, with nothing else running.
    pub(crate) seen_alone: bool,
    /// The killer's controls have held since.
    pub(crate) vouched: bool,
}

impl Claim {
    pub(crate) fn needs_repeat(&self, alone: bool) -> bool {
        self.failures < FAILURES || (alone && !self.seen_alone)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    Open,
    Claimed(Claim),
    /// Unviable, not built or undecided, with the reason.
    LeftOut(Status, Option<String>),
}

/// What shows that the tests run the sandbox's copy of a file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proof {
    /// Some switch in it was reached.
    pub(crate) woven: bool,
    /// An edit to it was noticed, or else nothing loads it.
    pub(crate) edited: bool,
    pub(crate) unloaded: bool,
}

pub(crate) struct Case<'a> {
    pub(crate) subject: &'a Subject,
    /// The subject's place in the run.
    pub(crate) file: usize,
    pub(crate) mutant: &'a Mutant,
    pub(crate) route: Route,
    pub(crate) state: State,
    pub(crate) reached_by: Vec<TestId>,
    /// Suites in which its effect outlives the test that reaches it.
    pub(crate) lasts_in: BTreeSet<String>,
    pub(crate) passed: BTreeSet<TestId>,
    /// Its tests run on a restored tree, with nothing else running.
    pub(crate) alone: bool,
    /// It was put into a program, whether or not a test ran.
    pub(crate) built: bool,
    pub(crate) fired: bool,
    pub(crate) differed: Option<bool>,
}

impl<'a> Case<'a> {
    pub(crate) fn new(subject: &'a Subject, file: usize, mutant: &'a Mutant) -> Self {
        Self {
            subject,
            file,
            mutant,
            route: Route::Edited,
            state: State::Open,
            reached_by: Vec::new(),
            lasts_in: BTreeSet::new(),
            passed: BTreeSet::new(),
            alone: false,
            built: false,
            fired: false,
            differed: None,
        }
    }

    pub(crate) fn is_switched(&self) -> bool {
        self.route == Route::Switched
    }

    pub(crate) fn switch(&self) -> Option<Number> {
        self.is_switched().then_some(self.mutant.number)
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, State::Open)
    }

    pub(crate) fn is_undecided(&self) -> bool {
        matches!(self.state, State::LeftOut(Status::Undecided, _))
    }

    pub(crate) fn claim(&self) -> Option<&Claim> {
        if let State::Claimed(claim) = &self.state { Some(claim) } else { None }
    }

    pub(crate) fn claim_mut(&mut self) -> Option<&mut Claim> {
        if let State::Claimed(claim) = &mut self.state { Some(claim) } else { None }
    }

    /// Starts again as a plain edit.
    pub(crate) fn reroute(&mut self, route: Route) {
        (self.route, self.state, self.built) = (route, State::Open, false);
        if route == Route::Edited {
            self.passed.clear();
        }
    }

    /// The tests that could notice it and have not passed with it, the flaky ones included.
    pub(crate) fn untried(&self, roster: &Roster) -> Vec<TestId> {
        let judges = |witness: &Witness| match witness.trust {
            Trust::Full | Trust::Flaky => self.route != Route::Remainder,
            Trust::EditsOnly => self.route != Route::Switched,
            Trust::Unheard | Trust::ReadsSource => false,
        };
        let mut tests = self.reached_by.clone();
        if !self.is_switched() || !self.lasts_in.is_empty() {
            let lasts = |witness: &Witness| self.lasts_in.contains(&witness.test.suite);
            tests.extend(roster.select(|witness| !self.is_switched() || lasts(witness)));
        }
        tests.sort_unstable();
        tests.dedup();
        tests.retain(|test| judges(&roster[*test]) && !self.passed.contains(test));
        tests
    }

    pub(crate) fn has_work(&self, roster: &Roster) -> bool {
        self.is_open() && (!self.built || !self.untried(roster).is_empty())
    }

    /// Every test that has had its baseline has had its say, and none noticed.
    pub(crate) fn is_missed(&self, roster: &Roster) -> bool {
        self.is_open() && !self.has_work(roster)
    }

    pub(crate) fn is_proven(&self, proof: Proof) -> bool {
        proof.edited || (self.is_switched() && proof.woven)
    }

    pub(crate) fn leaning(&self) -> Leaning {
        match self.state {
            State::Open => Leaning::Missed,
            State::Claimed(_) => Leaning::Detected,
            State::LeftOut(..) => Leaning::LeftOut,
        }
    }

    /// `all_heard` says that no test is left that might yet notice it.
    pub(crate) fn verdict(&self, roster: &Roster, proof: Proof, all_heard: bool) -> Verdict {
        let engine = if self.is_switched() { Engine::Fast } else { Engine::Plain };
        let mut evidence = Evidence {
            engine: self.built.then_some(engine),
            fired: self.fired,
            tests_passed: self.passed.len() as u32,
            differed: self.differed,
            ..Evidence::default()
        };
        let (mut killed_by, mut covered_by) = (None, self.reached_by.clone());
        let status = match &self.state {
            State::LeftOut(status, why) => {
                evidence.detail.clone_from(why);
                *status
            }
            State::Claimed(claim) if claim.vouched => {
                killed_by = Some(roster[claim.killer].test.name.clone());
                covered_by.push(claim.killer);
                evidence.failures = claim.failures;
                evidence.clean_passes = roster[claim.killer].clean_passes;
                evidence.detail = Some(claim.output.clone());
                if claim.ending == Ending::Failed { Status::Killed } else { Status::Timeout }
            }
            State::Open if all_heard && self.is_missed(roster) && self.is_proven(proof) => {
                if self.passed.is_empty() || proof.unloaded {
                    Status::Uncovered
                } else {
                    if covered_by.is_empty() {
                        covered_by = self.likely_to_reach(roster);
                    }
                    Status::Survived
                }
            }
            State::Open | State::Claimed(_) => Status::Pending,
        };
        covered_by.sort_unstable();
        covered_by.dedup();
        Verdict { status, killed_by, covered_by, evidence }
    }

    /// Where reach cannot be seen: the tests that ran with it, or those of them near its file.
    fn likely_to_reach(&self, roster: &Roster) -> Vec<TestId> {
        let ran = self.passed.iter().copied();
        let near: Vec<_> = ran.clone().filter(|t| roster[*t].near.contains(&self.file)).collect();
        if near.is_empty() { ran.collect() } else { near }
    }
}
