//! Makes sure that a build which shows no tests has none. Otherwise every mutant would be
//! `uncovered`, and the score would blame the author for a fault of the settings or the cache.

use mutate_core::{Blocked, Refusal};

use super::callback::Launch;
use super::messages::{Messages, Target};
use super::program::Built;
use super::unit::Unit;
use super::wrapper::Part;

impl Built<'_, '_> {
    /// Cargo has handed us the test binaries that it built, and we know how it built each.
    pub(super) fn check_launches(&self, messages: &Messages) -> Result<(), Blocked> {
        let mut binaries = messages.launches.iter().filter(|launch| !launch.rustdoc).peekable();
        if binaries.peek().is_none() && messages.units.iter().any(|(_, unit)| unit.has_harness()) {
            return Err(Blocked::Environment {
                problem: "Cargo built the tests, and did not hand them to mutate to run".to_owned(),
                fix:
                    "Look for a `runner` in a file that `--config` names, or for a package with a \
                      target of its own. Set both in .cargo/config.toml."
                        .to_owned(),
            });
        }
        match binaries.find(|it| self.is_tested(it) && unit_of(messages, it).is_none()) {
            Some(it) => {
                Err(self.build_dir.discard(&format!("Cargo has no record of {}", it.argv[0])))
            }
            None => Ok(()),
        }
    }

    /// Blocks if the user's filters leave no test, where there are some without them.
    pub(super) fn check_filters(&self) -> Result<(), Refusal> {
        let (suites, selection) = (&self.catalogue().suites, self.cargo.selection());
        let is_filtered = selection.test != selection.unfiltered || self.cargo.nextest.is_some();
        if !is_filtered || suites.iter().any(|suite| !suite.tests.is_empty()) {
            return Ok(());
        }
        for suite in suites {
            if !self.doctests(&suite.ready)?.is_empty() {
                return Ok(());
            }
        }
        let (limits, arguments) = (self.limits(), &selection.unfiltered);
        let (_, all) =
            self.cargo.run(&self.build_dir, self.worker, &None, limits, "test", arguments)?;
        for launch in all.launches.iter().filter(|launch| !launch.rustdoc) {
            let Some((target, unit)) = unit_of(&all, launch) else { continue };
            if !unit.has_harness() || !self.listed(launch, &target.name)?.is_empty() {
                return Err(Refusal::Blocked(Blocked::Environment {
                    problem: format!(
                        "the settings leave no test to judge the change, though `{}` has some",
                        target.name
                    ),
                    fix:
                        "Check `test-args` under `[rust]` in mutate.toml, and any `default-filter` \
                          in .config/nextest.toml."
                            .to_owned(),
                }));
            }
        }
        Ok(())
    }

    fn is_tested(&self, launch: &Launch) -> bool {
        let package = launch.env.get("CARGO_MANIFEST_DIR");
        let mut tested = self.cargo.selection().parts.iter().filter(|it| *it.1 == Part::Tested);
        tested.any(|(dir, _)| package.is_some_and(|it| self.build_dir.copy.root().join(dir) == *it))
    }
}

pub(super) fn unit_of<'m>(messages: &'m Messages, launch: &Launch) -> Option<&'m (Target, Unit)> {
    messages.units.iter().find(|(_, unit)| unit.output("", "") == launch.argv[0])
}
