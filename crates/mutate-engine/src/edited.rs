//! The plain path: one build for each mutant, with its edit written into the file.

use mutate_core::{Ending, Engine, Place, Program, Refusal, Status};

use crate::case::{Case, Claim, State};
use crate::crew::{Crew, Seat};
use crate::inquiry::Inquiry;
use crate::roster::{Roster, TestId, Trust};
use crate::run::Run;
use crate::search::{Search, Surprise, tail};

/// A lane starts with a cold build, so it is opened only for this many mutants.
const MUTANTS_PER_LANE: usize = 2;

impl Inquiry<'_> {
    pub(crate) fn judge_edited(&mut self) -> Result<(), Refusal> {
        // Each control gets a text of its own, and none has the first build's.
        for text in 2.. {
            let searched = self.search_edited()?;
            let unvouched = self.cases.iter().any(|case| case.claim().is_some_and(|c| !c.vouched));
            let widen = self.wants_more_tests(false);
            let missed = self.any_missed(false) || self.any_missed(true);
            let fresh = !(unvouched || missed || self.cross_examined) && self.any_claimed(false);
            if unvouched || widen || fresh {
                self.control_edited(text, widen, fresh)?;
            } else if !searched {
                break;
            }
        }
        for case in self.cases.iter().filter(|case| !case.is_switched() && case.claim().is_some()) {
            self.proofs[case.file].edited = true;
        }
        self.require_other_witnesses(false)
    }

    /// Says whether any mutant had tests left to try.
    fn search_edited(&mut self) -> Result<bool, Refusal> {
        let Self { run, roster, cases, .. } = self;
        let (run, shared) = (*run, &*roster);
        let open = cases.iter_mut().filter(|case| !case.is_switched() && case.has_work(shared));
        let open: Vec<_> = open.collect();
        if open.is_empty() || run.is_closing() {
            return Ok(false);
        }
        run.ledger.stage("edits");
        self.lanes = open.len().div_ceil(MUTANTS_PER_LANE).clamp(self.lanes, self.most_lanes);
        let wavered = run.share(self.lanes, open, |lane, case| {
            if run.is_closing() {
                return Ok(Vec::new());
            }
            let wavered = judge_edit(run, shared, lane, case)?;
            run.ledger.lean(case.mutant.number, case.leaning());
            Ok(wavered)
        })?;
        wavered.into_iter().flatten().for_each(|test| roster[test].wavers = true);
        Ok(true)
    }

    /// Puts a harmless edit through every lane that mutants went through.
    fn control_edited(&mut self, text: usize, widen: bool, fresh: bool) -> Result<(), Refusal> {
        let run = self.run;
        run.ledger.stage(if fresh { "cross-examine" } else { "confirm" });
        let builds =
            run.in_lanes(self.lanes, |lane| run.build_harmless(text, Place { lane, fresh }))?;
        let crew = Crew::new(run, &builds.iter().map(|build| &**build).collect::<Vec<_>>(), false)?;
        if fresh {
            self.cross_examined = true;
            self.cases.iter_mut().filter_map(Case::claim_mut).for_each(|c| c.vouched = false);
        }
        while !self.confirm(&crew, false)? {}
        if fresh {
            // One kill is made again there, and has its controls after it like any other.
            let killed = |case: &&mut Case<'_>| case.claim().is_some();
            let hangs =
                |case: &&mut Case<'_>| case.claim().is_some_and(|c| c.ending != Ending::Failed);
            if let Some(case) = self.cases.iter_mut().filter(killed).min_by_key(hangs) {
                case.state = State::Open;
            }
        }
        if widen { self.widen(&crew) } else { Ok(()) }
    }
}

/// Gives back the tests that wavered.
fn judge_edit(
    run: &Run<'_>,
    roster: &Roster,
    lane: usize,
    case: &mut Case<'_>,
) -> Result<Vec<TestId>, Refusal> {
    let mut wavered = Vec::new();
    let mut attempt = try_edit(run, roster, lane, case, &mut wavered);
    if !matches!(attempt, Ok(()) | Err(Refusal::Rejected(_) | Refusal::Blocked(_))) {
        attempt = try_edit(run, roster, lane, case, &mut wavered);
    }
    case.built = true;
    match attempt {
        Ok(()) => {}
        Err(Refusal::Rejected(why)) => {
            case.state = State::LeftOut(Status::Unviable, Some(tail(&why)))
        }
        Err(Refusal::FailedToLoad(output)) => {
            let output = format!("the tests do not build or load with it:\n{}", tail(&output));
            case.state = stops_every_test(run, roster, case, Ending::Failed, output);
        }
        Err(Refusal::LoadOverran(limit, output)) => {
            let output =
                format!("stopped at the {limit} limit as the tests loaded\n{}", tail(&output));
            case.state = stops_every_test(run, roster, case, Ending::Exceeded(limit), output);
        }
        Err(Refusal::BuildOverran(what)) => {
            let why = format!(
                "{what}, twice, so no test has seen it. If it makes the build endless, ignore it with that reason"
            );
            case.state = State::LeftOut(Status::Undecided, Some(why));
        }
        Err(blocked) => {
            case.built = false;
            return Err(blocked);
        }
    }
    Ok(wavered)
}

/// No test can pass, twice over. The likeliest of those that are trusted answers for them all.
fn stops_every_test(
    run: &Run<'_>,
    roster: &Roster,
    case: &Case<'_>,
    ending: Ending,
    output: String,
) -> State {
    let mut tests = roster.select(|w| matches!(w.trust, Trust::Full | Trust::EditsOnly));
    run.order.rank(&mut tests, case, roster);
    let Some(&killer) = tests.first() else {
        return State::LeftOut(Status::Undecided, Some(output));
    };
    State::Claimed(Claim {
        killer,
        batch: None,
        ending,
        output,
        failures: 2,
        seen_alone: true,
        vouched: false,
    })
}

/// A failure is repeated at once, since the build will not be there later, and alone, since the
/// controls will not be among the mutants.
fn try_edit(
    run: &Run<'_>,
    roster: &Roster,
    lane: usize,
    case: &mut Case<'_>,
    wavered: &mut Vec<TestId>,
) -> Result<(), Refusal> {
    let edit = [(&case.subject.source, &case.mutant.edit)];
    let build = run.build(Program::Edited(&edit), Place { lane, fresh: false })?;
    if run.options.engine == Engine::Plain {
        build.suites().iter().try_for_each(|suite| build.prepare(&suite.name))?;
    }
    let mut seat = Seat::new(run, &*build, lane, false)?;
    let mut search = Search { run, roster, seat: &mut seat, case };
    loop {
        search.find_killer()?;
        if search.case.claim().is_none_or(|claim| !claim.needs_repeat(false)) {
            return Ok(());
        }
        if let Some(Surprise::Wavered(test)) = search.repeat(true)? {
            wavered.push(test);
        }
    }
}
