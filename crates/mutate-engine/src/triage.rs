//! Finds out whose fault it is that tests are red on the first build: the project's, the
//! harmless edit's, or the switches'.

use mutate_core::{Blocked, Place, Program, Refusal};

use crate::blocks::harmless_failed;
use crate::crew::Seat;
use crate::examine::{Finding, examine};
use crate::inquiry::Inquiry;
use crate::roster::{TestId, Trust};

impl Inquiry<'_> {
    /// The first build stays live meanwhile, so these go in a lane of their own.
    fn spare(&self) -> Place {
        Place { lane: self.run.jobs(), fresh: false }
    }

    /// Blocks the run if one of `tests` is red on the checkout as it is.
    pub(crate) fn require_green_as_it_is(&mut self, tests: &[TestId]) -> Result<(), Refusal> {
        let build = self.run.build(Program::Edited(&[]), self.spare())?;
        let mut seat = Seat::new(self.run, &*build, self.spare().lane, false)?;
        for test in tests {
            if let Some(output) = self.red_output(&mut seat, *test)? {
                let name = format!("`{}`", self.roster[*test].test.name);
                return Err(Blocked::BaselineFailed { test: name, output }.into());
            }
        }
        Ok(())
    }

    /// The first of `red` is known to be green on the checkout as it is.
    pub(crate) fn triage(&mut self, red: &[TestId]) -> Result<(), Refusal> {
        match red {
            [] => return Ok(()),
            [_] => {}
            [_, rest @ ..] => self.require_green_as_it_is(rest)?,
        }
        let build = self.run.build_harmless(1, self.spare())?;
        let mut seat = Seat::new(self.run, &*build, self.spare().lane, false)?;
        for test in red {
            if let Some(output) = self.red_output(&mut seat, *test)? {
                self.roster[*test].trust = Trust::ReadsSource;
                self.read_source.get_or_insert((*test, output));
            } else {
                self.trace(&mut seat, *test)?;
                if self.roster[*test].trust != Trust::Flaky {
                    self.roster[*test].trust = Trust::EditsOnly;
                }
            }
        }
        Ok(())
    }

    fn red_output(&mut self, seat: &mut Seat<'_>, test: TestId) -> Result<Option<String>, Refusal> {
        if seat.hear(&self.roster, &[test], seat.unmutated(true))?.passes(test) {
            return Ok(None);
        }
        Ok(match examine(seat, &self.roster, test)? {
            Finding::Red(output) => Some(output),
            finding => self.accept(test, finding),
        })
    }

    /// A few tests that read the source are set aside. When they are all that runs the code, it
    /// is more likely that every edit breaks the project.
    pub(crate) fn require_other_witnesses(&self, woven: bool) -> Result<(), Refusal> {
        let Some((test, output)) = &self.read_source else { return Ok(()) };
        let others = match woven {
            true => self.proofs.iter().any(|proof| proof.woven),
            false => !self.roster.trusted(Trust::Full).is_empty(),
        };
        if others || !self.all_heard() || !self.roster.trusted(Trust::EditsOnly).is_empty() {
            return Ok(());
        }
        let name = &self.roster[*test].test.name;
        let what = format!("no test of this code is left to judge it: `{name}` fails");
        Err(harmless_failed(&what, output.clone()).into())
    }
}
