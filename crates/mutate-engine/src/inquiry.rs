//! The state of one run as its stages leave it.

use std::collections::VecDeque;

use mutate_core::{Control, Notice, Suite};

use crate::Hints;
use crate::case::{Case, Proof};
use crate::roster::{Roster, TestId, Trust};
use crate::run::Run;

/// A file's killer hints are started afresh past this many, since ids come and go.
const MOST_HINTS: usize = 4096;

pub(crate) struct Inquiry<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) roster: Roster,
    /// By mutant number.
    pub(crate) cases: Vec<Case<'a>>,
    /// By file.
    pub(crate) proofs: Vec<Proof>,
    /// Costly suites that have not been needed yet.
    pub(crate) unlisted: VecDeque<Suite>,
    /// The first test that was found to read the source, with its output.
    pub(crate) read_source: Option<(TestId, String)>,
    /// Tests disturb one another, so whatever decides a verdict runs alone.
    pub(crate) crowded: bool,
    /// Kills have been tried in a fresh sandbox.
    pub(crate) cross_examined: bool,
    /// How many lanes can be used, and how many have been.
    pub(crate) most_lanes: usize,
    pub(crate) lanes: usize,
    pub(crate) controls: Vec<Control>,
    pub(crate) notices: Vec<Notice>,
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(run: &'a Run<'a>) -> Self {
        let cases = run.subjects.iter().enumerate().flat_map(|(file, subject)| {
            subject.mutants.iter().map(move |mutant| Case::new(subject, file, mutant))
        });
        Self {
            run,
            roster: Roster::new(run.options.allowance),
            cases: cases.collect(),
            proofs: vec![Proof::default(); run.subjects.len()],
            unlisted: VecDeque::new(),
            read_source: None,
            crowded: false,
            cross_examined: false,
            most_lanes: 1,
            lanes: 1,
            controls: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(crate) fn all_heard(&self) -> bool {
        self.unlisted.is_empty() && self.roster.trusted(Trust::Unheard).is_empty()
    }

    /// Whether some mutant is missed so far, among the switched ones or among the others.
    pub(crate) fn any_missed(&self, switched: bool) -> bool {
        self.cases.iter().any(|case| case.is_switched() == switched && case.is_missed(&self.roster))
    }

    /// Whether tests that have not run yet could still settle one of those mutants.
    pub(crate) fn wants_more_tests(&self, switched: bool) -> bool {
        let undecided = |case: &Case<'_>| case.is_switched() == switched && case.is_undecided();
        (self.any_missed(switched) || self.cases.iter().any(undecided))
            && !self.all_heard()
            && !self.run.is_closing()
    }

    pub(crate) fn any_claimed(&self, switched: bool) -> bool {
        self.cases.iter().any(|case| case.is_switched() == switched && case.claim().is_some())
    }

    pub(crate) fn remember(&self, hints: &mut Hints) {
        for (file, subject) in self.run.subjects.iter().enumerate() {
            let killers = hints.killers.entry(subject.source.path.clone()).or_default();
            let reach = hints.reach.entry(subject.source.path.clone()).or_default();
            if killers.len() > MOST_HINTS {
                killers.clear();
                reach.clear();
            }
            for case in self.cases.iter().filter(|case| case.file == file) {
                if let Some(claim) = case.claim() {
                    let name = &self.roster[claim.killer].test.name;
                    killers.insert(case.mutant.id.clone(), name.clone());
                    reach.insert(name.clone());
                }
            }
        }
    }
}
