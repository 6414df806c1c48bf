//! The fast path: one woven build, on which each mutant is a switch.

use std::collections::BTreeSet;
use std::sync::Once;

use mutate_core::{Build, Ending, Notice, Place, Program, Refusal, Standing, Status};

use crate::blocks::harmless_refused;
use crate::case::{Case, Route, State};
use crate::crew::Crew;
use crate::inquiry::Inquiry;
use crate::ledger::Leaning;
use crate::roster::{TestId, Trust};
use crate::search::{Search, tail};

impl<'a> Inquiry<'a> {
    /// Makes the first build, takes the baseline on it, and judges the mutants that it switches.
    pub(crate) fn judge_switched(&mut self) -> Result<(), Refusal> {
        self.run.ledger.stage("build");
        let build = self.first_build()?;
        self.route(&*build);
        self.most_lanes = self.run.jobs().min(build.most_workers()).max(1);
        let woven = self.cases.iter().any(|case| case.is_switched());
        let lanes = if woven { self.most_lanes } else { 1 };

        self.run.ledger.stage("baseline");
        let crew = Crew::new(self.run, &vec![&*build; lanes], woven)?;
        self.first_baseline(&crew)?;
        self.opening_control(&crew)?;
        if woven && !self.settle(&crew)? {
            drop(crew);
            drop(build);
            self.cross_examine()?;
        }
        self.require_other_witnesses(woven)?;
        self.pass_on_the_unsettled();
        Ok(())
    }

    /// If the switches are refused, the run goes on as the plain engine's would.
    fn first_build(&mut self) -> Result<Box<dyn Build + 'a>, Refusal> {
        let place = Place { lane: 0, fresh: false };
        let output = match self.run.build(Program::Woven(self.run.subjects), place) {
            Err(
                Refusal::Rejected(output)
                | Refusal::FailedToLoad(output)
                | Refusal::LoadOverran(_, output),
            ) => output,
            built => return built,
        };
        let mut bare = self.run.subjects.to_vec();
        bare.iter_mut().flat_map(|it| &mut it.mutants).for_each(|mutant| mutant.switch = None);
        let build = self.run.build(Program::Woven(&bare), place).or_else(|refusal| {
            self.run.build(Program::Edited(&[]), place)?;
            Err(harmless_refused(refusal))
        })?;
        let message = format!(
            "The project does not work with switches woven in, so each mutant gets a build of its own. {}",
            tail(&output)
        );
        self.notices.push(Notice::new("plain_fallback", message));
        Ok(build)
    }

    fn route(&mut self, build: &dyn Build) {
        for case in &mut self.cases {
            match build.standing(case.mutant.number) {
                Standing::Switched => (case.route, case.built) = (Route::Switched, true),
                Standing::NeedsEdit => {}
                Standing::Unviable(why) => {
                    case.state = State::LeftOut(Status::Unviable, Some(tail(&why)))
                }
                Standing::NotBuilt => case.state = State::LeftOut(Status::NotBuilt, None),
            }
            if !case.is_open() {
                self.run.ledger.lean(case.mutant.number, Leaning::LeftOut);
            }
        }
    }

    /// Searches, widens and confirms until every switched mutant is settled. Stops short, saying
    /// so, when all look killed and the sandbox is not yet a fresh one.
    fn settle(&mut self, crew: &Crew<'_>) -> Result<bool, Refusal> {
        loop {
            self.search(crew)?;
            let missed = self.any_missed(true);
            if self.wants_more_tests(true) {
                self.widen(crew)?;
            } else if !missed && !self.cross_examined && self.any_claimed(true) {
                if self.killers_still_pass(crew)? {
                    return Ok(false);
                }
            } else if self.confirm(crew, true)? && !self.doubt_the_missed() {
                return Ok(true);
            }
        }
    }

    fn search(&mut self, crew: &Crew<'_>) -> Result<(), Refusal> {
        let Self { run, roster, cases, unlisted, .. } = self;
        let (run, roster) = (*run, &*roster);
        let mut open: Vec<_> =
            cases.iter_mut().filter(|c| c.is_switched() && c.is_open()).collect();
        if run.is_closing() || open.is_empty() {
            return Ok(());
        }
        run.ledger.stage("mutants");
        // Costly suites are prepared as soon as they are sure to be next, beside the other mutants.
        let (ahead, next) = (Once::new(), roster.trusted(Trust::Unheard).is_empty());
        open.sort_by_key(|case| !case.reached_by.is_empty());
        let (lone, shared) = open.into_iter().partition(|case| case.alone);
        for (alone, cases) in [(false, shared), (true, lone)] {
            crew.share(alone, cases, |seat, case: &mut Case<'_>| {
                if run.is_closing() {
                    return Ok(());
                }
                Search { run, roster, seat, case }.find_killer()?;
                run.ledger.lean(case.mutant.number, case.leaning());
                let mut first = false;
                if next && case.is_open() {
                    ahead.call_once(|| first = true);
                }
                unlisted
                    .iter()
                    .filter(|_| first)
                    .try_for_each(|suite| seat.build.prepare(&suite.name))
            })?;
        }
        self.crowded |= crew.tidy()?;
        Ok(())
    }

    fn killers_still_pass(&mut self, crew: &Crew<'_>) -> Result<bool, Refusal> {
        self.run.ledger.stage("confirm");
        let claims = self.cases.iter().filter_map(|case| case.claim());
        let killers: BTreeSet<TestId> = claims.map(|claim| claim.killer).collect();
        let results = self.closing_controls(crew, &Vec::from_iter(killers), true)?;
        self.weigh(crew, results)
    }

    /// Where tests disturb one another, a pass may be another run's doing, so the missed mutants
    /// are tried again alone. Says whether there are any such.
    fn doubt_the_missed(&mut self) -> bool {
        let doubt = self.crowded && !self.run.is_closing();
        let mut any = false;
        for case in &mut self.cases {
            if self.crowded && case.is_switched() && case.is_open() && !case.alone {
                case.alone = true;
                case.passed.clear();
                any = doubt;
            }
        }
        any
    }

    /// Confirms an all-killed run's kills in a fresh sandbox.
    fn cross_examine(&mut self) -> Result<(), Refusal> {
        self.run.ledger.stage("cross-examine");
        self.cross_examined = true;
        for claim in self.cases.iter_mut().filter_map(|case| case.claim_mut()) {
            claim.vouched = false;
            if claim.ending == Ending::Failed {
                claim.failures = claim.failures.min(1);
            }
        }
        let place = Place { lane: 0, fresh: true };
        let build = self.run.build(Program::Woven(self.run.subjects), place)?;
        let crew = Crew::new(self.run, &vec![&*build; self.most_lanes], true)?;
        self.settle(&crew).map(drop)
    }

    /// A missed mutant goes on as a plain edit if its switch never fired, or if some tests cannot
    /// run woven.
    fn pass_on_the_unsettled(&mut self) {
        let unwoven = !self.roster.trusted(Trust::EditsOnly).is_empty();
        for case in &mut self.cases {
            if case.is_switched() && case.is_missed(&self.roster) {
                if !case.fired && !case.passed.is_empty() {
                    case.reroute(Route::Edited);
                } else if unwoven {
                    case.reroute(Route::Remainder);
                }
            }
        }
    }
}
