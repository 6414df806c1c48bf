//! Lost kills: mutants on lines that a change leaves alone, which the base's tests kill and the
//! change's tests miss. Whole trees are compared, never one side's tests with the other's source.

mod candidates;
mod unused;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Report};
use mutate_core::{Blocked, Notice, Test, plural, some_of};
use mutate_engine::Goal;
use mutate_scope::Before;

use self::candidates::{MOST_BUILT, MOST_JUDGED, MOST_SURVEYED};
pub(crate) use crate::compare::Risks;
use crate::config::Config;
use crate::judging::{FeatureLines, Pass, Session, Side, Work, narrowed};
use crate::plan::{self, Part, Plan};
use crate::request::Request;

/// How often the base's test must fail in the end. With random inputs it seldom does by luck.
const FAILURES: u32 = 12;

/// Adds the lost kills to a report. With `--only`, it marks those among the report's mutants.
pub(crate) fn find(
    session: &Session<'_>,
    request: &Request,
    report: &mut Report,
) -> Result<(), Blocked> {
    let change = session.change;
    let Some(before) = change.diff.before().filter(|_| session.tests.is_empty()) else {
        return Ok(());
    };
    let risks = Risks::of(change);
    if risks.is_empty() {
        return Ok(());
    }
    let config = change.policy.base().map(|base| change.policy.tightened(base));
    let config = config.as_ref().unwrap_or(&change.config);
    let features_in = &|file: &Utf8Path| risks.features_in(file);
    let mut comparison = Comparison { session, before, risks: &risks, features_in, config, report };
    let compared = match &request.only[..] {
        [] => comparison.search(&change.resolve(&request.paths)?, request.shard),
        _ => comparison.mark(),
    };
    match compared {
        Err(Halt::Blocked(blocked)) => Err(blocked),
        Err(Halt::Base(cause)) => {
            let cause = cause.to_string();
            let cause =
                cause.split(". ").next().and_then(|it| it.lines().next()).unwrap_or_default();
            let message = format!(
                "This change edits tests, and they were not compared with the base's. There, {cause}."
            );
            report.notices.push(Notice::new("lost_kills_unchecked", message));
            Ok(())
        }
        Ok(()) => Ok(()),
    }
}

enum Halt {
    /// The base cannot be built or tested, which is no fault of the change.
    Base(Blocked),
    Blocked(Blocked),
}

struct Comparison<'a> {
    session: &'a Session<'a>,
    before: Before<'a>,
    risks: &'a Risks,
    features_in: FeatureLines<'a>,
    /// The base's.
    config: &'a Config,
    report: &'a mut Report,
}

impl<'a> Comparison<'a> {
    /// Gives a report of this pass alone.
    fn judge(&mut self, pass: Pass<'_>, work: &[Work<'_>]) -> Result<Report, Halt> {
        let mut own = Report::new(self.report.scope.clone(), self.report.threshold);
        own.mutants.extend(work.iter().flat_map(|(_, subject)| plan::entries(subject)));
        if work.is_empty() {
            return Ok(own);
        }
        let start = Instant::now();
        let judged = self.session.judge(pass, work, &mut own);
        let stats = &mut self.report.stats;
        stats.test_runs += own.stats.test_runs;
        stats.builds += own.stats.builds;
        *stats.stages.entry("lost kills".to_owned()).or_default() += start.elapsed().as_secs_f64();
        self.report.confinement = self.report.confinement.take().or(own.confinement.clone());
        match judged {
            Ok(()) => Ok(own),
            // The change need not touch that code, so the other sets are still compared.
            Err(Blocked::FeatureSet { arguments, .. }) => {
                let message = format!(
                    "The code that needs `{arguments}` was not compared with the base: its tests do not build or pass."
                );
                self.notice("lost_kills_unchecked", message);
                Ok(own)
            }
            Err(cause) if pass.side == Side::Base && cause != Blocked::BudgetSpent => {
                Err(Halt::Base(cause))
            }
            Err(blocked) => Err(Halt::Blocked(blocked)),
        }
    }

    fn at_base(&self, goal: Goal) -> Pass<'a> {
        let (config, doctests, features_in) = (self.config, self.risks.doctests, self.features_in);
        Pass { side: Side::Base, config, goal, doctests, features_in, ..self.session.pass() }
    }

    fn notice(&mut self, code: &str, message: String) {
        let notice = Notice::new(code, message);
        if !self.report.notices.contains(&notice) {
            self.report.notices.push(notice);
        }
    }

    fn search(&mut self, paths: &[Utf8PathBuf], shard: Option<Part>) -> Result<(), Halt> {
        let (change, risks) = (self.session.change, self.risks);
        let sources = candidates::sources(change, risks, paths);
        let (mut plan, is_whole) = candidates::at_head(change, &sources, self.report);
        let head: Vec<_> = plan.files.iter().map(|it| (it.language, it.subject.clone())).collect();
        let base = candidates::at_base(change, self.before, &head);
        if base.is_empty() {
            return Ok(());
        }
        self.session.events.say(&format!(
            "seeing what the tests lose by edits to {}",
            some_of(BTreeSet::from_iter(risks.files()))
        ));
        if !is_whole {
            self.notice("lost_kills_bounded", format!("Only the {MOST_SURVEYED} mutants nearest to the edited tests were looked at for lost kills."));
        }

        let still_run = self.still_run(&head, &base)?;
        let has_stopped =
            |name: &str| still_run.as_ref().is_some_and(|it| !it.contains(unplaced(name)));
        let is_broad = !risks.shared.is_empty();
        let chosen = |test: &Test| is_broad || risks.touches(test) || has_stopped(&test.name);
        if !is_broad
            && risks.places.is_empty()
            && !self.list(self.at_base(Goal::Reach), &base)?.iter().any(|it| has_stopped(it))
        {
            return Ok(());
        }
        let files: Vec<_> = risks.places.keys().filter(|_| still_run.is_none()).cloned().collect();
        let at_risk = Pass { paths: &files, chosen: &chosen, ..self.at_base(Goal::Reach) };
        let survey = self.judge(at_risk, &base)?;
        self.name_the_unlisted(&survey);
        let base = self.select(&survey, &base, &has_stopped, shard)?;

        // A kill too many at the base costs only time. One too many in the change would hide a loss.
        let killed = self.judge(Pass { goal: Goal::Glance, ..at_risk }, &base)?;
        let head = narrowed(&head, &killed, |_, it| it.status.is_detected());
        let mut missed =
            self.judge(Pass { goal: Goal::Screening, ..self.session.pass() }, &head)?;
        let compared = missed.mutants.len();
        missed.mutants.retain(|it| it.status.is_missed());
        unused::drop_unused(change, &plan, &risks.removed, &mut missed.mutants);

        // The project's own choice of tests, since a file that is named runs even if it is left out.
        let pass = Pass { chosen: &chosen, ..self.at_base(Goal::Kills(FAILURES)) };
        let killed = self.judge(pass, &narrowed(&base, &missed, |_, _| true))?;
        let head = narrowed(&head, &killed, |_, it| it.status.is_detected());
        let mut lost = self.judge(self.session.pass(), &head)?;
        lost.mutants.retain(|it| it.status.is_missed());
        name_killers(&mut lost.mutants, &killed);
        self.record(&mut plan, lost, killed, compared);
        Ok(())
    }

    /// The tests that the change runs, if a setting or a helper may have stopped some.
    fn still_run(
        &mut self,
        head: &[Work<'_>],
        base: &[Work<'_>],
    ) -> Result<Option<BTreeSet<String>>, Halt> {
        if self.risks.selecting.is_empty() && self.risks.shared.is_empty() {
            return Ok(None);
        }
        let pass = Pass { goal: Goal::Reach, doctests: self.risks.doctests, ..self.session.pass() };
        self.list(pass, &narrowed_to(head, base)).map(Some)
    }

    /// The names of the tests that would judge, none of which is run.
    fn list(&mut self, pass: Pass<'_>, work: &[Work<'_>]) -> Result<BTreeSet<String>, Halt> {
        let names = Mutex::new(BTreeSet::new());
        let note = |test: &Test| {
            names
                .lock()
                .expect("nothing panics under this lock")
                .insert(unplaced(&test.name).to_owned());
            false
        };
        let mut work = work.to_vec();
        for (_, subject) in &mut work {
            subject.mutants.truncate(1);
            subject.mutants.iter_mut().for_each(|mutant| mutant.switch = None);
        }
        self.judge(Pass { chosen: &note, features_in: &|_| Vec::new(), ..pass }, &work)?;
        Ok(names.into_inner().unwrap_or_default())
    }

    fn name_the_unlisted(&mut self, survey: &Report) {
        let listed: BTreeSet<_> =
            survey.tests.values().filter_map(|it| it.file.as_deref()).collect();
        let unlisted = some_of(self.risks.places.keys().filter(|it| !listed.contains(it.as_str())));
        if !unlisted.is_empty() {
            let message = format!(
                "The edited tests in {unlisted} do not run at the base, or need a feature that the code does not, so they were not compared."
            );
            self.notice("lost_kills_unchecked", message);
        }
    }

    /// Past the bound, those come first that the fewest other tests reach, or that a stopped test does.
    fn select<'w>(
        &mut self,
        survey: &Report,
        base: &[Work<'w>],
        has_stopped: &dyn Fn(&str) -> bool,
        shard: Option<Part>,
    ) -> Result<Vec<Work<'w>>, Halt> {
        let mut reached = candidates::reached(survey, self.before);
        if reached.len() > MOST_JUDGED && self.risks.shared.is_empty() {
            let seen = narrowed(base, survey, |_, it| !it.covered_by.is_empty());
            let whole = self.judge(self.at_base(Goal::Reach), &seen)?;
            let reach: BTreeMap<_, _> =
                whole.mutants.iter().map(|it| (&it.id, it.covered_by.len())).collect();
            reached.sort_by_key(|it| {
                reach.get(&it.id).map_or(1, |all| all.saturating_sub(it.covered_by.len()))
            });
        }
        reached.sort_by_cached_key(|it| !it.covered_by.iter().any(|test| has_stopped(test)));
        let kept = candidates::bounded(&reached);
        if kept.len() < reached.len() {
            let (kept, all) = (kept.len(), reached.len());
            let message = format!(
                "The edited tests may reach {all} mutants, and {kept} were compared with the base. The bound is {MOST_JUDGED}, and {MOST_BUILT} that need a build each."
            );
            self.notice("lost_kills_bounded", message);
        }
        let is_ours = |it: &Entry| shard.is_none_or(|part| part.holds(&it.id));
        Ok(narrowed(base, survey, |_, it| kept.contains(&it.id) && is_ours(it)))
    }

    fn record(&mut self, plan: &mut Plan<'_>, lost: Report, killed: Report, compared: usize) {
        let report = &mut *self.report;
        if lost.mutants.is_empty() {
            let message = format!(
                "The edited tests killed {} at the base, and no kill is lost.",
                plural(compared, "mutant")
            );
            report.notices.push(Notice::new("kills_kept", message));
            return;
        }
        let mut described = Report::new(report.scope.clone(), report.threshold);
        plan.files.retain(|file| lost.mutants.iter().any(|it| it.path == *file.path()));
        plan.describe(&mut described);
        described.files.append(&mut report.files);
        report.files = described.files;
        report.notices.retain(|notice| notice.code != "nothing_to_mutate");
        report.stats.tests = report.stats.tests.max(lost.stats.tests);
        for (name, place) in lost.tests.into_iter().chain(killed.tests) {
            report.tests.entry(name).or_insert(place);
        }
        report.mutants.extend(lost.mutants);
        report.sort();
    }

    /// For the missed mutants that `--only` names.
    fn mark(&mut self) -> Result<(), Halt> {
        let change = self.session.change;
        let paths: Vec<_> = self.report.files.keys().map(|it| it.as_str().into()).collect();
        let blank = Report::new(self.report.scope.clone(), self.report.threshold);
        let (plan, _) = candidates::at_head(change, &paths, &blank);
        let head: Vec<_> = plan.files.into_iter().map(|it| (it.language, it.subject)).collect();
        let head = narrowed(&head, self.report, |_, it| it.status.is_missed());
        let base = candidates::at_base(change, self.before, &head);
        let risks = self.risks;
        let is_broad = !risks.shared.is_empty() || !risks.selecting.is_empty();
        let chosen = |test: &Test| is_broad || risks.touches(test);
        let pass = Pass { chosen: &chosen, ..self.at_base(Goal::Kills(FAILURES)) };
        let killed = self.judge(pass, &base)?;
        name_killers(&mut self.report.mutants, &killed);
        Ok(())
    }
}

/// The files of `work` that `other` has too.
fn narrowed_to<'w>(work: &[Work<'w>], other: &[Work<'_>]) -> Vec<Work<'w>> {
    let paths: BTreeSet<_> = other.iter().map(|it| &it.1.source.path).collect();
    work.iter().filter(|it| paths.contains(&it.1.source.path)).cloned().collect()
}

/// A doctest's name holds its line, which any edit above it changes.
fn unplaced(name: &str) -> &str {
    name.rsplit_once(" (line ").map_or(name, |(item, _)| item)
}

fn name_killers(mutants: &mut [Entry], killed: &Report) {
    let killers: BTreeMap<_, _> = killed.mutants.iter().map(|it| (&it.id, &it.killed_by)).collect();
    for mutant in mutants {
        mutant.lost_kill.extend(killers.get(&mutant.id).and_then(|it| it.as_ref()).cloned());
    }
}
