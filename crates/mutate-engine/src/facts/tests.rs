//! What has been seen of one test with no mutant in effect, and how it has done against mutants.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Blocked, Test, Usage};

use crate::job::{Setting, TestId, Tick, Version};

#[derive(Default)]
pub(crate) struct TestRecord {
    pub(crate) test: Arc<Test>,
    /// Its suite's place in the project's list.
    pub(crate) suite: usize,
    /// The files under test that it is likely to judge.
    pub(crate) near: BTreeSet<usize>,
    /// It must have its baseline, even if no mutant needs that.
    pub(crate) is_required: bool,
    /// The change edits it, or it is some mutant's last killer, or else the cheapest that is
    /// remembered to reach one.
    pub(crate) is_first_choice: bool,
    /// Its baseline needs a process of its own, since a shared one reached a mutant or failed.
    pub(crate) needs_own_process: bool,
    /// It failed alone in an earlier run, and passed among these tests.
    pub(crate) earlier_order: Option<Arc<[TestId]>>,
    pub(crate) has_skipped: bool,
    /// It reached a scored mutant in a baseline that it did not pass.
    pub(crate) fails_after_reach: bool,
    /// Its baseline ran past a limit.
    pub(crate) hang: Option<Blocked>,
    /// Its own share of its baseline, once it has passed that.
    pub(crate) usage: Option<Usage>,
    /// How often it has passed with no mutant in effect.
    pub(crate) clean_passes: u32,
    pub(crate) controls: Vec<Pass>,
    pub(crate) incidents: Vec<Incident>,
    /// It has both failed and passed with one mutant.
    pub(crate) wavers: bool,
    /// How many unmutated runs of it are under way.
    pub(crate) running: u32,
    pub(crate) tries: u32,
    /// How often it failed with the mutants of each function.
    pub(crate) kills: HashMap<usize, u32>,
    pub(crate) all_kills: u32,
}

/// A control that held.
pub(crate) struct Pass {
    pub(crate) version: Version,
    pub(crate) setting: Setting,
    /// The tests in its process, if they were not just itself and those that it needs first.
    pub(crate) batch: Option<Arc<[TestId]>>,
    /// Another worker started the same tests at the same moment.
    pub(crate) had_twin: bool,
}

/// A failure with no mutant in effect, and the runs that were made to explain it.
pub(crate) struct Incident {
    pub(crate) version: Version,
    /// It had never passed.
    pub(crate) in_baseline: bool,
    pub(crate) reruns: Vec<Rerun>,
    /// When the last of these runs ended.
    pub(crate) until: Tick,
}

pub(crate) struct Rerun {
    /// How many of the project's `setup_tests` were known by its end.
    pub(crate) setup_tests: usize,
    /// The project's `time_seeking_order` by its end.
    pub(crate) time_seeking_order: Duration,
    /// What it printed, if it did not pass.
    pub(crate) failure: Option<String>,
    pub(crate) time: Duration,
}

impl TestRecord {
    pub(crate) fn time(&self) -> Duration {
        self.usage.map_or(Duration::ZERO, |usage| usage.time)
    }

    /// Whatever it did with mutants before this says nothing of them.
    pub(crate) fn doubted_until(&self) -> Tick {
        self.incidents.last().map_or(0, |incident| incident.until)
    }

    /// A run that was under way at the last incident is part of that one.
    pub(super) fn note_incident(&mut self, version: Version, setting: Setting) {
        if setting.started > self.doubted_until() {
            let (in_baseline, until) = (self.usage.is_none(), setting.ended);
            self.incidents.push(Incident { version, in_baseline, reruns: Vec::new(), until });
        }
    }
}
