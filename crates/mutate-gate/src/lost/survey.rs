//! One run of the base: what its tests at risk reach, and which candidates they may notice.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8PathBuf;
use mutate_compare::View;
use mutate_core::report::Report;
use mutate_core::{Blocked, MutantId, Notice, Status, Test, some_of};
use mutate_engine::{Baseline, Goal, Judgement};
use serde::{Deserialize, Serialize};

use super::at_risk::{AtRisk, Scrutiny};
use super::pick::Picker;
use super::{BOUNDED, UNCHECKED};
use crate::judging::{Pass, Session, Work, is_unbuildable, sources, test_key};
use crate::plan::Part;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Survey {
    /// The candidates that were woven in.
    pub(super) ids: Vec<MutantId>,
    /// Those that some test did not pass with. None is confirmed as a kill.
    pub(super) noticed: BTreeSet<MutantId>,
    /// Those that no build compiled, so that the change needs none for them either.
    pub(super) not_built: BTreeSet<MutantId>,
    /// By key: the tests that the change must still list, or run.
    pub(super) tests: BTreeMap<String, Trace>,
    /// The keys of the tests at risk that are red. The change must run them, since a fault of the
    /// machine would else pass for an old one of the tests.
    pub(super) red: BTreeSet<String>,
    /// The base could not be built or tested, in whole or in part.
    pub(super) is_broken: bool,
    /// What the survey leaves out.
    pub(super) notices: Vec<Notice>,
}

/// What the tests with one key did.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trace {
    listed: usize,
    /// The file and the line of the first.
    place: Option<(Utf8PathBuf, u32)>,
    /// How many passed without skipping, if they must go on doing so.
    pub(super) passed: usize,
    /// Places in [`Survey::ids`].
    pub(super) reach: BTreeSet<u32>,
}

impl Survey {
    /// `pass` is one for the base.
    pub(super) fn take(
        session: &Session<'_>,
        pass: Pass<'_>,
        at_risk: &AtRisk<'_>,
        work: &[Work<'_>],
        shard: Option<Part>,
        report: &mut Report,
    ) -> Result<Self, Blocked> {
        let change = session.change;
        let before = change.diff.before().expect("only a change with a base has risks");
        let ids = work.iter().flat_map(|it| &it.1.mutants).map(|it| it.id.clone()).collect();
        let survey = RefCell::new(Self { ids, ..Self::default() });
        let seed = change.diff.base.as_deref().unwrap_or_default();
        let picker = RefCell::new(Picker::new(at_risk, &before, work, seed));
        let pick = |reach: &Judgement| {
            let Self { ids, tests, .. } = &mut *survey.borrow_mut();
            trace(tests, ids, reach, &|test| at_risk.of(test));
            let mut picked = picker.borrow_mut().pick(reach);
            picked.retain(|id| shard.is_none_or(|part| part.holds(id)));
            picked
        };
        // Loading only their files is much quicker on a large application.
        let paths = at_risk.paths();
        let pass = Pass { goal: Goal::Survey, pick: &pick, paths: &paths, ..pass };
        let unwoven = at_risk.only_lists().then(|| work.iter().cloned().map(sources::unwoven));
        let unwoven = unwoven.map(Vec::from_iter);
        let work = unwoven.as_deref().unwrap_or(work);
        let (judged, own) = session.aside(report, work, |own| session.judge(pass, work, own));

        let mut survey = survey.take();
        for judgement in judged.judgements.iter().filter(|it| it.blocked.is_none()) {
            let verdicts = judgement.ids.iter().zip(&judgement.verdicts);
            let noticed =
                verdicts.filter(|it| it.1.status.is_detected() || it.1.status == Status::Undecided);
            survey.noticed.extend(noticed.map(|it| it.0.clone()));
        }
        let not_built = own.mutants.iter().filter(|it| it.status == Status::NotBuilt);
        survey.not_built.extend(not_built.map(|it| it.id.clone()));
        let tests = judged.judgements.iter().flat_map(|it| it.tests.iter().zip(&it.baselines));
        survey
            .red
            .extend(tests.filter(|it| matches!(it.1, Baseline::Red(_))).map(|it| test_key(it.0)));
        survey.notices.extend(picker.borrow().shortfall().map(|it| Notice::new(BOUNDED, it)));
        match judged.ended {
            Ok(()) => survey.name_tests_left_out(at_risk, &judged.judgements, &own),
            Err(error) if is_unbuildable(&error) => {
                survey.is_broken = true;
                survey.notices.push(unbuildable(&error));
            }
            Err(fault) => return Err(at_the_base(fault)),
        }
        Ok(survey)
    }

    /// The keys of the tests that the change stops, or that reach less in it.
    pub(super) fn weakened(
        &self,
        head: &[Judgement],
        view: View<'_>,
        woven: &dyn Fn(&MutantId) -> bool,
    ) -> BTreeSet<String> {
        let mut now = BTreeMap::new();
        let scrutiny = |_: &Test| BTreeSet::from([Scrutiny::Listed, Scrutiny::Reach]);
        head.iter().for_each(|it| trace(&mut now, &self.ids, it, &scrutiny));
        // The base loads fewer test files, so a test may load there what the change's boot does.
        let booted = BTreeSet::from_iter(head.iter().flat_map(|it| &it.reached_outside_tests));
        let counts = |id: &MutantId| woven(id) && !booted.contains(id);
        let mut weakened = BTreeSet::new();
        for (key, was) in &self.tests {
            let is = now.remove(key).or_else(|| now.remove(&self.new_key(was, &now, view)?));
            let is = is.unwrap_or_default();
            let unreached = was.reach.difference(&is.reach).map(|it| &self.ids[*it as usize]);
            let unreached = Vec::from_iter(unreached.filter(|id| counts(id)));
            if is.listed < was.listed || is.passed < was.passed || !unreached.is_empty() {
                tracing::debug!(is.listed, is.passed, "`{key}` no longer reaches {unreached:?}");
                weakened.insert(key.clone());
            }
        }
        weakened
    }

    /// That of a renamed test, which is the only one with a new key where the comparison finds it.
    fn new_key(
        &self,
        was: &Trace,
        now: &BTreeMap<String, Trace>,
        view: View<'_>,
    ) -> Option<String> {
        let (path, line) = was.place.as_ref()?;
        let (path, lines) = view.place_of_test(path, *line)?;
        let is_there =
            |it: &Trace| it.place.as_ref().is_some_and(|it| it.0 == path && lines.contains(&it.1));
        let mut found = now.iter().filter(|it| is_there(it.1) && !self.tests.contains_key(it.0));
        found.next().filter(|_| found.next().is_none()).map(|it| it.0.clone())
    }

    fn name_tests_left_out(
        &mut self,
        at_risk: &AtRisk<'_>,
        judgements: &[Judgement],
        own: &Report,
    ) {
        let tests = || judgements.iter().flat_map(|it| it.tests.iter().zip(&it.baselines));
        let those = |is_wanted: fn(&Baseline) -> bool| {
            let tests = tests().filter(|it| is_wanted(it.1));
            some_of(BTreeSet::from_iter(tests.map(|it| format!("`{}`", it.0.name))))
        };
        let listed = BTreeSet::from_iter(tests().map(|it| it.0.file.as_deref()));
        let unlisted = at_risk.test_files().into_iter().filter(|file| {
            at_risk.weakened.is_empty() && !listed.contains(&Some(file)) && !listed.contains(&None)
        });
        let left_out = [
            (those(|it| matches!(it, Baseline::Red(_))), "which the base fails"),
            (those(|it| *it == Baseline::Untraced), "whose reach cannot be seen"),
            (some_of(unlisted), "where the base runs no test"),
        ];
        for (names, why) in left_out.into_iter().filter(|it| !it.0.is_empty()) {
            let message = format!("Lost kills were not sought for {names}, {why}.");
            self.notices.push(Notice::new(UNCHECKED, message));
        }
        for notice in own.notices.iter().filter(|it| it.code == "feature_tests_left_out") {
            let message = "Lost kills were not sought under features that the base cannot test.";
            self.notices.push(Notice::new(UNCHECKED, format!("{message} {}", notice.message)));
        }
    }
}

/// Adds what one project's tests did. A test that several projects have counts once.
fn trace(
    traces: &mut BTreeMap<String, Trace>,
    ids: &[MutantId],
    judgement: &Judgement,
    scrutiny: &dyn Fn(&Test) -> BTreeSet<Scrutiny>,
) {
    let (mut own, mut keys) = (BTreeMap::<_, Trace>::new(), HashMap::new());
    for ((place, test), baseline) in (0_u32..).zip(&judgement.tests).zip(&judgement.baselines) {
        let scrutiny = scrutiny(test);
        if scrutiny.is_empty()
            || scrutiny.contains(&Scrutiny::Whole)
            || matches!(baseline, Baseline::Red(_))
        {
            continue;
        }
        let trace = own.entry(test_key(test)).or_default();
        trace.listed += 1;
        trace.place = trace.place.take().or(test.file.clone().zip(test.line));
        if scrutiny.contains(&Scrutiny::Reach) && *baseline == Baseline::Passed {
            trace.passed += 1;
            keys.insert(place, test_key(test));
        }
    }
    let places: HashMap<_, _> = ids.iter().zip(0..).collect();
    for (id, verdict) in judgement.ids.iter().zip(&judgement.verdicts) {
        for key in verdict.covered_by.iter().filter_map(|test| keys.get(test)) {
            own.get_mut(key).into_iter().for_each(|it| it.reach.extend(places.get(id)));
        }
    }
    for (key, mut new) in own {
        let all = traces.entry(key).or_default();
        (all.listed, all.passed) = (all.listed.max(new.listed), all.passed.max(new.passed));
        all.place = all.place.take().or(new.place);
        all.reach.append(&mut new.reach);
    }
}

pub(super) fn unbuildable(error: &Blocked) -> Notice {
    let what = match error {
        Blocked::FeatureSet { arguments, .. } => format!("does not work with `{arguments}`"),
        Blocked::BuildFailed { .. } => "does not build".to_owned(),
        _ => "cannot run its tests".to_owned(),
    };
    let error = error.to_string();
    let said = error.lines().skip(1).find(|line| !line.trim().is_empty()).unwrap_or_default();
    let message = format!("Lost kills were not sought, since the base {what}. {said}");
    Notice::new(UNCHECKED, message.trim_end())
}

/// Says where a fault arose that is no matter of the base's code.
pub(super) fn at_the_base(fault: Blocked) -> Blocked {
    let doing = "this change edits tests, and they cannot be compared with the base's";
    match fault {
        Blocked::Environment { problem, fix } => {
            Blocked::Environment { problem: format!("{doing}: {problem}"), fix }
        }
        Blocked::BuildFailed { output }
        | Blocked::BaselineFailed { output, .. }
        | Blocked::BaselineHung { output, .. } => Blocked::Environment {
            problem: format!("{doing}: the disk is full"),
            fix: format!("Free some space, then run again.\n{output}"),
        },
        other => other,
    }
}
