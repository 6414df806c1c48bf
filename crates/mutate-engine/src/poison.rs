//! Before a mutant is called missed, shows that the tests run the sandbox's copy of its file.

use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Blocked, Control, ControlKind, Loading, Place, Program, Refusal};

use crate::crew::{Manner, Seat};
use crate::inquiry::Inquiry;
use crate::roster::Trust;
use crate::search::FLAKY_CHANCES;

/// Poison, like a mutant, must fail the tests twice.
const CHANCES: usize = 2;

impl Inquiry<'_> {
    /// Poisons each file that has a missed mutant and no other proof.
    pub(crate) fn prove_files(&mut self) -> Result<(), Refusal> {
        let unproven = self
            .cases
            .iter()
            .filter(|case| case.is_missed(&self.roster) && !case.is_proven(self.proofs[case.file]));
        for file in unproven.map(|case| case.file).collect::<BTreeSet<_>>() {
            let control = self.poison(file)?;
            self.proofs[file].edited = true;
            self.proofs[file].unloaded = !control.held;
            // A file that nothing loads is uncovered, and no fault of the run.
            self.controls.push(Control { held: true, ..control });
        }
        Ok(())
    }

    /// The control holds if the tests notice. If they do not and may be running another copy of
    /// the file, the run is blocked.
    pub(crate) fn poison(&mut self, file: usize) -> Result<Control, Refusal> {
        self.run.ledger.stage("poison");
        let path = &self.run.subjects[file].source.path;
        let control = |held, detail| Control { kind: ControlKind::Poisoned, held, detail };
        match self.unnoticed(file) {
            Ok(None) | Err(Refusal::Rejected(_) | Refusal::FailedToLoad(_)) => {
                Ok(control(true, format!("poisoning {path} failed the tests")))
            }
            Ok(Some(Loading::Nowhere)) => Ok(control(false, format!("no test loads {path}"))),
            Ok(Some(Loading::Elsewhere(output))) => {
                let detail = format!(
                    "the tests pass even with {path} poisoned, so no mutant in it could be killed"
                );
                self.controls.push(control(false, detail.clone()));
                let cause = "they run an installed or cached copy of the code. Make them load it from the project, by a relative path";
                Err(Blocked::SuspiciousRun { control: detail, cause: cause.to_owned(), output }
                    .into())
            }
            Err(blocked) => Err(blocked),
        }
    }

    /// Where the tests get the file from, if they pass with it poisoned.
    fn unnoticed(&self, file: usize) -> Result<Option<Loading>, Refusal> {
        let (subject, roster) = (&self.run.subjects[file], &self.roster);
        let mut tests =
            roster.select(|witness| matches!(witness.trust, Trust::Full | Trust::EditsOnly));
        if tests.is_empty() && roster.trusted(Trust::Flaky).is_empty() {
            return Ok(Some(Loading::Nowhere));
        }
        tests.sort_by_key(|test| !roster[*test].near.contains(&file));
        let edit = [(&subject.source, &subject.poison)];
        let build = self.run.build(Program::Edited(&edit), Place { lane: 0, fresh: false })?;
        let mut seat = Seat::new(self.run, &*build, 0, false)?;
        let manner = Manner { stop_at_failure: true, alone: true, ..Manner::default() };
        let flaky =
            roster.trusted(Trust::Flaky).into_iter().map(|test| (vec![test], FLAKY_CHANCES));
        let steady =
            roster.batches(&tests, Duration::MAX).into_iter().map(|batch| (batch, CHANCES));
        for (batch, chances) in steady.chain(flaky) {
            let mut passed = false;
            for _ in 0..chances {
                passed =
                    passed || seat.hear(roster, &batch, manner)?.passed().count() == batch.len();
            }
            if !passed {
                return Ok(None);
            }
        }
        // A suite that has no tests may be all that compiles the file.
        build.suites().iter().try_for_each(|suite| build.prepare(&suite.name))?;
        Ok(Some(build.loading(&subject.source.path)))
    }
}
