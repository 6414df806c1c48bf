//! Lost kills: mutants on lines that a change leaves alone, which the base's tests kill and the
//! change's tests miss. Whole trees are compared, never one side's tests with the other's source.
//!
//! The base runs first, in a [`survey`] of the tests at risk. The mutants that those may notice then
//! join the change's own, in one build and one run. Only a suspicion costs more: a test that stopped
//! or reaches less gets a second round, and a missed mutant must be killed at the base in full.

mod at_risk;
mod candidates;
mod kept;
mod pick;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Report};
use mutate_core::{Blocked, MutantId, Notice, Status, Test, plural, some_of};
use mutate_engine::{CostlySuites, Goal, Interest};

use self::at_risk::AtRisk;
use self::candidates::{Candidates, MOST_SURVEYED};
use self::kept::Kept;
use self::survey::{Survey, at_the_base, unbuildable};
use crate::base_notes::{BaseNotes, digest};
use crate::config::Config;
use crate::judging::{Extras, Judged, Pass, Session, Side, is_unbuildable, narrowed, sources};
use crate::plan::{self, Part};
use crate::request::Request;

/// The codes of the notices whose first sentence the result's last line repeats.
const UNCHECKED: &str = "lost_kills_unchecked";
const BOUNDED: &str = "lost_kills_bounded";

/// How often the base's test must fail in the end. With random inputs it seldom does by luck.
const FAILURES: u32 = 12;

const STAGE: &str = "lost kills";
const KEPT: &str = "kept-kills.json";

/// One search for lost kills.
pub(crate) struct Check<'a> {
    session: &'a Session<'a>,
    /// The base's.
    config: Config,
    at_risk: AtRisk<'a>,
    paths: Vec<Utf8PathBuf>,
    shard: Option<Part>,
    /// The change's own mutants, of every shard.
    own: &'a BTreeSet<MutantId>,
    candidates: Candidates<'a>,
    memory: Option<BaseNotes>,
    /// Stands for the change's tree and what is asked of it.
    question: String,
    kept: Kept,
    /// The survey whose mutants have yet to be judged in the change.
    survey: Result<Survey, Blocked>,
    /// The candidates that the change's tests miss, or may miss.
    suspects: Report,
    notices: Vec<Notice>,
    /// How many tests were seen to run and reach as they did.
    unchanged_tests: usize,
}

impl<'a> Check<'a> {
    /// None if no test can notice less than it did.
    pub(crate) fn new(
        session: &'a Session<'a>,
        request: &Request,
        own: &'a BTreeSet<MutantId>,
    ) -> Result<Option<Self>, Blocked> {
        let change = session.change;
        if !session.tests.is_empty() || change.comparison().risks().is_empty() {
            return Ok(None);
        }
        change.comparison().risks().iter().for_each(|risk| tracing::debug!("a risk {risk:?}"));
        let base = change.policy.base().map(|base| change.policy.tightened(base));
        Ok(Some(Self {
            session,
            config: base.unwrap_or_else(|| change.config.clone()),
            at_risk: AtRisk { risks: change.comparison().risks(), weakened: BTreeSet::new() },
            paths: change.resolve(&request.paths)?,
            shard: request.shard,
            own,
            candidates: Candidates::default(),
            memory: None,
            question: digest(&(request.engine, change.policy.accepted)),
            kept: Kept::default(),
            survey: Ok(Survey::default()),
            suspects: request.blank_report(),
            notices: Vec::new(),
            unchanged_tests: 0,
        }))
    }

    /// Surveys the base, and gives what the change's run must take along.
    pub(crate) fn begin(&mut self, report: &mut Report) -> Extras<'a> {
        let (change, start) = (self.session.change, Instant::now());
        let tree = change.diff.tree.fingerprint(&|_| true);
        self.question = digest(&(&self.question, tree, &self.paths, self.shard, self.own));
        self.memory = BaseNotes::open(change, &self.config, &self.at_risk.files());
        self.kept =
            self.memory.as_ref().and_then(|it| it.load(KEPT, &self.question)).unwrap_or_default();
        if self.kept.all_clear.is_none() {
            let mut files = sources::near(change, &self.at_risk.files());
            files.retain(|it| plan::within(&self.paths, it));
            self.candidates = Candidates::of(change, &files, &|id| self.own.contains(id));
            if self.candidates.unread > 0 {
                let files = plural(self.candidates.unread, "source file");
                let message = format!(
                    "Lost kills were not sought in {files}, past the {MOST_SURVEYED} mutants nearest to the edited tests."
                );
                self.notices.push(Notice::new(BOUNDED, message));
            }
            // The change's own mutants get their share of a budget before the base has more.
            let deadline =
                self.session.pass().deadline.map(|end| match report.mutants.is_empty() {
                    true => end,
                    false => start + end.saturating_duration_since(start) / 2,
                });
            self.survey = self.survey(deadline, report);
        }
        report.stats.add_time(STAGE, start.elapsed().as_secs_f64());
        self.extras()
    }

    /// Adds the lost kills to the report, given what came of the run with the extras.
    pub(crate) fn finish(
        mut self,
        extras: Extras<'a>,
        (judged, others): (&Judged, Report),
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let start = Instant::now();
        if let Some(notices) = self.kept.all_clear.take() {
            report.notices.extend(notices);
            return Ok(());
        }
        let mut compared = match self.survey {
            Err(Blocked::BudgetSpent) if !report.mutants.is_empty() => self.another_round(report),
            _ => self.learn(&extras, judged, others),
        };
        if compared.is_ok() && !self.at_risk.weakened.is_empty() {
            compared = self.another_round(report);
        }
        let confirmed = self.confirm(report);
        let compared = compared.and(confirmed);
        if compared.is_ok() && self.suspects.mutants.is_empty() {
            self.notices.extend(self.assurance());
            self.kept.all_clear = Some(self.notices.clone());
        }
        if let Some(cause) = compared.as_ref().err().filter(|_| !self.suspects.mutants.is_empty()) {
            let cause = cause.to_string();
            let cause = cause.lines().next().unwrap_or_default();
            let message = format!("More kills may be lost. The search did not end, since {cause}");
            self.notices.push(Notice::new(UNCHECKED, message));
        }
        // A tree that was edited meanwhile is not the one that the question names.
        let is_same = self.session.change.diff.tree.verify(&|_| true).is_ok();
        self.memory
            .iter()
            .filter(|_| is_same)
            .for_each(|it| it.save(KEPT, &self.question, &self.kept));
        self.record(report);
        report.stats.add_time(STAGE, start.elapsed().as_secs_f64());
        compared
    }

    /// Marks the lost kills among the missed mutants that `--only` names.
    pub(crate) fn mark(mut self, report: &mut Report) -> Result<(), Blocked> {
        let missed = report.mutants.iter().filter(|it| it.status.is_missed());
        let missed = BTreeSet::from_iter(missed.map(|it| it.id.clone()));
        let files = Vec::from_iter(report.files.keys().map(Utf8Path::new));
        let is_other = |id: &MutantId| !missed.contains(id) || self.own.contains(id);
        self.candidates = Candidates::of(self.session.change, &files, &is_other);
        let (at_risk, ids) = (&self.at_risk, missed.iter().collect());
        let killed = self.kill_at_base(&ids, &|test| !at_risk.of(test).is_empty(), report)?;
        name_killers(&mut report.mutants, &killed);
        Ok(())
    }

    fn at_base<'p>(
        &'p self,
        required: &'p dyn Fn(&Test) -> bool,
        features_in: crate::judging::FeatureLines<'p>,
    ) -> Pass<'p> {
        let (config, costly_suites) = (&self.config, self.at_risk.costly_suites());
        let (side, stops_at) = (Side::Base, &|_: &Test, _| false);
        Pass { side, config, required, stops_at, costly_suites, features_in, ..self.session.pass() }
    }

    /// An earlier survey serves if it had all of today's candidates.
    fn survey(&self, deadline: Option<Instant>, report: &mut Report) -> Result<Survey, Blocked> {
        let (work, at_risk) = (&self.candidates.base, &self.at_risk);
        let name = if at_risk.weakened.is_empty() { "survey.json" } else { "survey-weakened.json" };
        let question = digest(&(at_risk, self.shard));
        let known = self.memory.as_ref().and_then(|it| it.load::<Survey>(name, &question));
        let serves = |known: &Survey| {
            let ids = BTreeSet::from_iter(&known.ids);
            work.iter().flat_map(|it| &it.1.mutants).all(|it| ids.contains(&it.id))
        };
        if let Some(known) = known.filter(serves).or_else(|| work.is_empty().then(Survey::default))
        {
            return Ok(known);
        }
        let causes = BTreeSet::from_iter(at_risk.risks.iter().map(|it| &it.cause));
        let what =
            format!("seeing what the base's tests notice, for the edits to {}", some_of(causes));
        self.session.events.say(&what);
        self.session.events.stage(STAGE);
        let (required, lines) =
            (|it: &Test| at_risk.must_run(it), |it: &Utf8Path| at_risk.lines_in(it));
        let pass = Pass { deadline, ..self.at_base(&required, &lines) };
        let survey = Survey::take(self.session, pass, at_risk, work, self.shard, report)?;
        // What a base lacks may be installed by the next run.
        if survey.notices.iter().all(|it| it.code != UNCHECKED) {
            self.memory.iter().for_each(|it| it.save(name, &question, &survey));
        }
        Ok(survey)
    }

    fn extras(&self) -> Extras<'a> {
        let Ok(survey) = &self.survey else { return Extras::default() };
        let files = Vec::from_iter(self.candidates.head_files());
        let live = self.candidates.base.iter().flat_map(|it| &it.1.mutants).map(|it| &it.id);
        let live = BTreeSet::from_iter(live);
        let is_judged = |id: &MutantId| {
            self.kept.kills.contains(id) || self.suspects.mutants.iter().any(|it| it.id == *id)
        };
        let reached = BTreeSet::from_iter(survey.tests.values().flat_map(|it| &it.reach));
        let reached = reached.into_iter().map(|it| (&survey.ids[*it as usize], Interest::Reach));
        let noticed = survey.noticed.iter().filter(|id| !is_judged(id));
        let all = reached.chain(noticed.map(|id| (id, Interest::Compared)));
        let running = survey.tests.iter().filter(|it| it.1.passed > 0);
        let mut extras = Extras {
            interests: all
                .filter(|it| live.contains(it.0))
                .map(|it| (it.0.clone(), it.1))
                .collect(),
            required: running.map(|it| it.0).chain(&survey.red).cloned().collect(),
            needs_doctests: !survey.tests.is_empty()
                && self.at_risk.costly_suites() == CostlySuites::AtStart,
            files: files.clone(),
        };
        // A base that does not build excuses the change only on a machine that can build that.
        let listed = match survey.tests.is_empty() {
            false if self.at_risk.is_broad() => files.len(),
            is_empty => usize::from(!is_empty || survey.is_broken || !survey.red.is_empty()),
        };
        let unfit = self.own | &survey.not_built;
        files.iter().take(listed).for_each(|file| extras.list_tests_of(file, &unfit));
        extras
    }

    /// Takes in what the change's tests did with the extras.
    fn learn(
        &mut self,
        extras: &Extras<'_>,
        judged: &Judged,
        others: Report,
    ) -> Result<(), Blocked> {
        let survey = std::mem::replace(&mut self.survey, Ok(Survey::default()))?;
        let mut is_whole = judged.ended.is_ok();
        for mutant in others.mutants {
            let is_orphaned = || {
                let view = self.session.change.comparison().view();
                view.is_orphaned(mutant.path.as_str().into(), mutant.start_byte)
            };
            match mutant.status {
                _ if extras.interests[&mutant.id] != Interest::Compared => {}
                Status::Killed | Status::Timeout => _ = self.kept.kills.insert(mutant.id),
                // Its tests went with its last caller.
                Status::Uncovered if is_orphaned() => {}
                Status::Survived | Status::Uncovered | Status::Undecided => {
                    self.suspects.mutants.push(mutant);
                }
                Status::Pending => is_whole = false,
                Status::Ignored | Status::Unviable | Status::NotBuilt => {}
            }
        }
        self.suspects.tests.extend(others.tests);
        self.notices.extend(survey.notices.iter().cloned());
        if !is_whole && !extras.interests.is_empty() {
            return judged.ended.clone().and(Err(Blocked::BudgetSpent));
        }
        let view = self.session.change.comparison().view();
        let weakened =
            survey.weakened(&judged.judgements, view, &|id| extras.interests.contains_key(id));
        self.unchanged_tests += survey.tests.len() - weakened.len();
        self.at_risk.weakened.extend(weakened);
        Ok(())
    }

    /// Surveys the base again, and judges what that adds.
    fn another_round(&mut self, report: &mut Report) -> Result<(), Blocked> {
        let (session, pass) = (self.session, self.session.pass());
        self.survey = self.survey(pass.deadline, report);
        let (extras, mut others) = (self.extras(), None);
        let (judged, _) = session.aside(report, &[], |own| {
            let (judged, judged_others) = session.judge_change(pass, &[], &extras, own);
            others = Some(judged_others);
            judged
        });
        self.learn(&extras, &judged, others.expect("the run is always made"))
    }

    /// Keeps the suspects that the base's tests do kill. If either side has no verdict on one, the
    /// comparison has no result.
    fn confirm(&mut self, report: &mut Report) -> Result<(), Blocked> {
        let mut suspects = std::mem::take(&mut self.suspects.mutants);
        let first = AtRisk { risks: self.at_risk.risks, weakened: BTreeSet::new() };
        let required = |test: &Test| first.must_run(test) || self.at_risk.must_run(test);
        let killed =
            self.kill_at_base(&suspects.iter().map(|it| &it.id).collect(), &required, report)?;
        name_killers(&mut suspects, &killed);
        let at_base: BTreeMap<_, _> = killed.mutants.iter().map(|it| (&it.id, it)).collect();
        let undecided = Vec::from_iter(suspects.iter().filter_map(|it| {
            let base = at_base.get(&it.id).filter(|_| !self.session.ignores(&it.id))?;
            let unsure = [it, base].into_iter().find(|it| it.status == Status::Undecided)?;
            let (why, Entry { path, line, column, id, .. }) =
                (unsure.evidence.detail.as_deref(), it);
            let why = why.unwrap_or_default();
            (!base.status.is_missed()).then(|| {
                format!("{path}:{line}:{column} [{id}], whose kill this change may lose: {why}")
            })
        }));
        suspects.retain(|it| it.status.is_missed() && !it.lost_kill.is_empty());
        self.suspects.mutants = suspects;
        self.suspects.tests.extend(killed.tests);
        match undecided.first().filter(|_| report.threshold > 0.0) {
            Some(first) => Err(Blocked::Undecided { count: undecided.len(), first: first.clone() }),
            None => Ok(()),
        }
    }

    /// The project chooses its own test files here, since one that is named runs even if it is left out.
    fn kill_at_base(
        &self,
        ids: &BTreeSet<&MutantId>,
        required: &dyn Fn(&Test) -> bool,
        report: &mut Report,
    ) -> Result<Report, Blocked> {
        let (session, work) =
            (self.session, narrowed(&self.candidates.base, |_, id| ids.contains(id)));
        let lines = |file: &Utf8Path| self.at_risk.lines_in(file);
        let pass = Pass { goal: Goal::Kills(FAILURES), ..self.at_base(required, &lines) };
        let (judged, killed) = session.aside(report, &work, |own| session.judge(pass, &work, own));
        match judged.ended {
            Err(error) if is_unbuildable(&error) => report.notices.push(unbuildable(&error)),
            ended => ended.map_err(at_the_base)?,
        }
        Ok(killed)
    }

    fn assurance(&self) -> Option<Notice> {
        let (kills, tests) = (self.kept.kills.len(), self.unchanged_tests);
        let parts = [
            (kills > 0).then(|| {
                format!(
                    "The tests still kill {} that the edited tests noticed at the base.",
                    plural(kills, "mutant")
                )
            }),
            (tests > 0).then(|| format!("{} still ran as at the base.", plural(tests, "test"))),
            (kills + tests == 0).then(|| {
                "The edits to tests lose nothing: those tests killed no mutant in code that is still there.".to_owned()
            }),
        ];
        let message = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        (self.notices.is_empty() || kills > 0).then(|| Notice::new("kills_kept", message))
    }

    fn record(mut self, report: &mut Report) {
        self.notices.into_iter().for_each(|notice| report.notice(notice));
        let Report { mutants: lost, mut tests, .. } = self.suspects;
        if lost.is_empty() {
            return;
        }
        let mut described = Report::new(report.scope.clone(), report.threshold);
        let plan = &mut self.candidates.head;
        plan.files.retain(|file| lost.iter().any(|it| it.path == *file.path()));
        plan.describe(&mut described);
        described.files.append(&mut report.files);
        report.files = described.files;
        report.notices.retain(|notice| notice.code != "nothing_to_mutate");
        let named = BTreeSet::from_iter(
            lost.iter().flat_map(|it| it.covered_by.iter().chain(&it.lost_kill)),
        );
        tests.retain(|name, _| named.contains(name));
        tests.append(&mut report.tests);
        report.tests = tests;
        report.mutants.extend(lost);
        report.sort();
    }
}

fn name_killers(mutants: &mut [Entry], killed: &Report) {
    let killers: BTreeMap<_, _> = killed.mutants.iter().map(|it| (&it.id, &it.killed_by)).collect();
    for mutant in mutants {
        mutant.lost_kill.extend(killers.get(&mutant.id).and_then(|it| it.as_ref()).cloned());
    }
}
