//! When kills must be seen again in a fresh sandbox.

use mutate_core::Ending;

use super::controls::SuspectedKill;
use super::reading::Route;
use super::review::Review;
use super::test_list::Known;
use crate::job::{Action, Isolation, Job, Standby, Version};
use crate::options::Goal;

impl Review<'_> {
    /// A miss that rests on memory alone says nothing of the sandbox. A test must have passed with
    /// the mutant in this run.
    fn any_missed(self) -> bool {
        let Known { facts, list } = self.known;
        self.searches.missed.iter().any(|it| {
            let tries = &facts.mutants[*it].switched;
            list.omitted.is_empty() || tries.fired && !tries.passed.is_empty()
        })
    }

    /// Small, well-tested changes often kill every mutant, and so does a broken sandbox. Such a
    /// run is repeated in a fresh one.
    pub(super) fn needs_fresh_sandbox(self) -> bool {
        let facts = self.known.facts;
        facts.options.goal == Goal::Verdicts && facts.renewed.is_none() && !self.any_missed()
    }

    /// How likely that is to come. Misses mean little before the likely tests have had their baseline.
    pub(super) fn standby(self) -> Standby {
        let Known { facts, list } = self.known;
        let mut unkilled = self.searches.open.iter().chain(&self.searches.missed);
        let has_mutants = facts.files.iter().any(|it| it.has_scored || it.has_compared);
        let has_switches = facts.has_switches && has_mutants && !self.known.is_plain();
        match self.needs_fresh_sandbox() {
            _ if facts.options.goal != Goal::Verdicts
                || facts.renewed.is_some()
                || !has_switches =>
            {
                Standby::None
            }
            _ if self.is_opening => Standby::Possible,
            false => Standby::None,
            true if !list.omitted.is_empty() => Standby::Wanted,
            true if unkilled.all(|it| facts.mutants[*it].last_killer.is_some()) => Standby::Wanted,
            true => Standby::Kept,
        }
    }

    /// Failures behind a switch are repeated in the fresh sandbox. All else is controlled first.
    pub(super) fn is_repeated_afresh(kill: &SuspectedKill<'_>) -> bool {
        kill.route == Route::Switched && kill.failure.ending == Ending::Failed
    }

    pub(super) fn renewal(self) -> Option<Job> {
        let known = self.known;
        let has_switched = || self.kills().any(|kill| Self::is_repeated_afresh(&kill));
        let is_searching = || {
            self.searches.open_switched().next().is_some()
                || !self.searches.open.is_empty() && !has_switched()
                || self.wants_more_tests()
        };
        let is_ready = |kill: SuspectedKill<'_>| match Self::is_repeated_afresh(&kill) {
            true => kill.has_lone_control(known),
            false => kill.is_controlled(known),
        };
        let is_wanted = self.needs_fresh_sandbox()
            && (known.facts.is_closing || !is_searching())
            && self.kills().next().is_some()
            && self.kills().all(is_ready);
        is_wanted.then(|| known.job(known.shared(), Action::Renew, Isolation::OnlyWorker))
    }

    /// If no kill is seen in the fresh sandbox anyway, one edit is made again there.
    pub(super) fn to_remake(self) -> Option<usize> {
        let facts = self.known.facts;
        let renewed = facts.renewed.filter(|_| !self.any_missed())?;
        let is_fresh = |it: SuspectedKill<'_>| {
            it.failure.last.started > renewed || it.failure.repeat.is_some()
        };
        let can_run = |it: &SuspectedKill<'_>| {
            it.failure.ending == Ending::Failed
                && facts.refusals(Version::Mutant(it.mutant)).is_empty()
        };
        let first = (!self.kills().any(is_fresh)).then(|| self.kills().find(can_run))?;
        first.map(|kill| kill.mutant)
    }
}
