//! The pipeline from a request to a report.

use std::collections::BTreeSet;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Checkout, Entry, Outcome, Report, ScopeKind};
use mutate_core::{Blocked, Gate, MutantId, Notice, Role, Skip, Status, Test, plural, some_of};
use mutate_scope::Selection;

use crate::change::{self, Change};
use crate::ignores::IgnoreList;
use crate::judging::{Extras, Judged, Pass, Session, sources};
use crate::notes::Notes;
use crate::plan::scope::Scope;
use crate::plan::{self, Parsed, Plan, Unmatched};
use crate::request::{Depth, Events, Request, guard};
use crate::{doctor, lost, outcome};

/// `--fail-fast` goes on until it has this many survivors to show.
const PAGE: usize = 25;

/// The report says why, if there is no result.
pub fn run(request: &Request, events: &dyn Events) -> Report {
    let mut run = Run { request, events, start: Instant::now(), report: request.blank_report() };
    let ended = guard(|| match request.depth {
        Depth::Doctor => {
            doctor::examine(request, events).map(|()| run.report.status = Outcome::Passed)
        }
        Depth::List | Depth::Judge => run.stages(),
    });
    let Run { mut report, start, .. } = run;
    if let Err(blocked) = ended {
        report.block(&blocked);
    }
    report.stats.seconds = start.elapsed().as_secs_f64();
    let save = || Notes::of(change::locate(&request.dir)?.0.root())?.save_run(&report);
    if let Some(Err(blocked)) = report.confinement.is_some().then(save) {
        events.say(&format!("`mutate show` will not know this run: {blocked}"));
    }
    report
}

/// Finds the one mutant that `--only` names, and lends it out with its change and a report of it.
pub(crate) fn with_mutant<T>(
    request: &Request,
    events: &dyn Events,
    work: impl FnOnce(&Change, &Report, &Parsed<'_>) -> Result<T, Blocked>,
) -> Result<T, Blocked> {
    let mut run = Run { request, events, start: Instant::now(), report: request.blank_report() };
    let change = &run.open()?;
    let (plan, _) = run.plan(change, &plan::scope::of(change), &IgnoreList::load(change)?)?;
    work(change, &run.report, &plan.files[0])
}

struct Run<'a> {
    request: &'a Request,
    events: &'a dyn Events,
    start: Instant,
    /// Filled in stage by stage, so that a blocked run still tells what it knew.
    report: Report,
}

impl Run<'_> {
    fn stages(&mut self) -> Result<(), Blocked> {
        let (request, change) = (self.request, &self.open()?);
        let session = Session::new(change, request, self.events, self.start)?;
        let ignores = IgnoreList::load(change)?;
        self.report.new_ignores = ignores.added(change)?;
        let is_new = |id: &MutantId| self.report.new_ignores.iter().any(|entry| entry.id == *id);
        let session = session.ignoring(ignores.entries.keys().map(|id| (id.clone(), is_new(id))));
        let scoped = self.start.elapsed();
        let scope = plan::scope::of(change);
        let (plan, own) = self.plan(change, &scope, &ignores)?;
        for (stage, time) in [("scope", scoped), ("mutate", self.start.elapsed() - scoped)] {
            self.report.stats.stages.insert(stage.to_owned(), time.as_secs_f64());
        }

        let (mut judged, mut compared) = (Ok(()), Ok(()));
        if request.depth == Depth::Judge {
            plan::scope::require_unchanged_adapters(change, &scope)?;
            self.events.judging(self.report.mutants.len());
            let mut check = lost::Check::new(&session, request, &own)?;
            let searches = check.as_mut().filter(|_| request.only.is_empty());
            let mut extras = searches.map(|it| it.begin(&mut self.report)).unwrap_or_default();
            if request.runs_related_tests {
                self.list_edited_tests(change, &own, &mut extras);
            }
            let (run, others) = self.judge(&session, plan, &extras, &ignores);
            // Features that none of the change's own mutants waits for are the comparison's concern.
            let is_whole = self.report.mutants.iter().all(|it| it.status != Status::Pending);
            judged = match run.ended.clone() {
                Err(Blocked::FeatureSet { .. }) if is_whole && check.is_some() => Ok(()),
                ended => ended,
            };
            let goes_on = matches!(judged, Ok(()) | Err(Blocked::BudgetSpent));
            compared = match check.filter(|_| goes_on && !self.has_stopped_early()) {
                Some(check) if request.only.is_empty() => {
                    check.finish(extras, (&run, others), &mut self.report)
                }
                Some(check) => check.mark(&mut self.report),
                None => Ok(()),
            };
            // An edit during the run may be the cause of whatever else went wrong.
            judged = self.require_unchanged_source(change).and(judged);
        }
        ignores.apply(&mut self.report);
        self.report.count_unjudged();
        let test_file = |path: &str| plan::test_file(change, path.into()).map(String::from);
        mutate_report::advise(&mut self.report, &request.rerun, &test_file);
        let has_lost = self.report.lost_kills().any(|_| self.report.threshold > 0.0);
        for ended in [judged, if has_lost { Ok(()) } else { compared.clone() }] {
            match ended {
                // A shard cannot tell whether the mutants left could change the outcome.
                Err(Blocked::BudgetSpent | Blocked::Undecided { .. })
                    if request.shard.is_none() => {}
                ended => ended?,
            }
        }
        if request.depth == Depth::List || request.shard.is_some() {
            return Ok(());
        }
        let pending = self.report.mutants.iter().any(|mutant| mutant.status == Status::Pending);
        self.report.complete = request.only.is_empty() && !pending && compared.is_ok();
        outcome::decide(&mut self.report)?;
        if self.report.status == Outcome::Passed { compared } else { Ok(()) }
    }

    /// `--only` with no scope looks for its ids everywhere.
    fn roams(&self) -> bool {
        !self.request.only.is_empty() && matches!(self.request.lines, Selection::DefaultBase)
    }

    fn open(&mut self) -> Result<Change, Blocked> {
        let Request { dir, lines, strictness, .. } = self.request;
        let accept = strictness.accept_policy_change;
        let change = match Change::open(dir, lines, accept) {
            Err(Blocked::BaseNotFound { .. } | Blocked::Usage(_)) if self.roams() => {
                Change::open(dir, &Selection::All, accept)
            }
            opened => opened,
        }?;
        let report = &mut self.report;
        report.scope = change.diff.scope.clone();
        report.notices = change.diff.notices.clone();
        report.threshold = strictness.threshold.map_or(change.policy.threshold(), |it| it.0);
        report.review_new_ignores = change.policy.reviews_new_ignores() && !accept;
        let (head, base) = (change.checkout.head(), change.diff.base.clone());
        let fingerprint = Some(change.diff.tree.fingerprint(&|path| change.matters(path)));
        report.checkout = Checkout { head, base, fingerprint };
        Ok(change)
    }

    /// With the ids of the change's mutants, before `--shard` or `--only` narrows them.
    fn plan<'c>(
        &mut self,
        change: &'c Change,
        scope: &Scope,
        ignores: &IgnoreList,
    ) -> Result<(Plan<'c>, BTreeSet<MutantId>), Blocked> {
        let paths = change.resolve(&self.request.paths)?;
        self.report.scope.paths = shown(&paths);
        let mut own = BTreeSet::new();
        let mut plan = if self.request.only.is_empty() {
            let plan = Plan::new(change, scope, &paths)?;
            own.extend(plan.ids().cloned());
            let everywhere = matches!(self.request.lines, Selection::All) && paths.is_empty();
            self.report.stale_ignores = ignores.gone(change, plan.ids(), everywhere);
            plan
        } else {
            self.plan_only(change, scope, &paths, &mut own)?
        };
        self.report.notices.append(&mut plan.notices);
        if plan.files.is_empty() {
            self.report.notices.push(plan::why_empty(change, &paths, &plan.skipped));
        }
        self.report.shard = self.request.shard.map(|part| plan.shard(part));
        self.report.skipped = std::mem::take(&mut plan.skipped);
        plan.describe(&mut self.report);
        Ok((plan, own))
    }

    fn plan_only<'c>(
        &mut self,
        change: &'c Change,
        scope: &Scope,
        paths: &[Utf8PathBuf],
        own: &mut BTreeSet<MutantId>,
    ) -> Result<Plan<'c>, Blocked> {
        let only = &self.request.only;
        if !self.roams() || change.diff.scope.kind != ScopeKind::All {
            let mut plan = Plan::new(change, scope, paths)?;
            own.extend(plan.ids().cloned());
            match plan.only(only) {
                Err(Unmatched::Missing(id)) if self.roams() || may_be_lost(change, &id) => {}
                named => return Ok(named.map(|()| plan)?),
            }
        }
        if self.roams() {
            (self.report.scope.kind, self.report.scope.reference) = (ScopeKind::All, None);
        }
        let found = plan::find(change, change.tree().files(), only)?;
        let holders = found.files.iter().map(|file| file.path());
        let mut plan = Plan::whole(change, holders.filter(|path| plan::within(paths, path)));
        plan.only(only)?;
        Ok(plan)
    }

    fn has_stopped_early(&self) -> bool {
        self.report.notices.iter().any(|notice| notice.code == outcome::STOPPED_EARLY)
    }

    /// Has the projects of the edited tests take part, even where the change has no mutant.
    fn list_edited_tests<'c>(
        &self,
        change: &'c Change,
        own: &BTreeSet<MutantId>,
        extras: &mut Extras<'c>,
    ) {
        let edited = self.report.skipped.iter().filter(|it| it.why == Skip::TEST_CODE);
        let edited = edited.map(|it| Utf8Path::new(&it.path));
        let reduced = change.diff.reduced.iter().filter(|it| change.role(it) == Role::Test);
        let mut met = BTreeSet::new();
        for test in BTreeSet::from_iter(edited.chain(reduced.map(Utf8PathBuf::as_path))) {
            let nearest = sources::near(change, &[test].into()).into_iter();
            let mut files = nearest.flat_map(|path| Plan::whole(change, [path]).files);
            let Some(file) = files.find(|it| !it.subject.mutants.is_empty()) else { continue };
            if met.insert(file.path().to_owned()) {
                extras.list_tests_of(&(file.language, file.subject), own);
            }
        }
    }

    /// Gives a report of the extras too.
    fn judge<'c>(
        &mut self,
        session: &Session<'_>,
        plan: Plan<'c>,
        extras: &Extras<'c>,
        ignores: &IgnoreList,
    ) -> (Judged, Report) {
        let (request, report) = (self.request, &mut self.report);
        report.scope.tests = shown(&session.tests);
        if !plan.files.is_empty() {
            if !session.tests.is_empty() {
                let message =
                    format!("Judged with the tests in {} alone.", some_of(&report.scope.tests));
                report.notices.push(Notice::new("tests_narrowed", message));
            }
            let mutants = plural(report.mutants.len(), "mutant");
            self.events.say(&format!("judging {mutants} in {}", plural(plan.files.len(), "file")));
        }
        let work = Vec::from_iter(plan.files.into_iter().map(|file| (file.language, file.subject)));
        // A mutant that `--only` names may be a lost kill, and those never rest on memory.
        let trusts_memory =
            request.only.is_empty() || session.change.comparison().risks().is_empty();
        let required = |test: &Test| request.runs_related_tests && session.edits(test);
        let pass = Pass { trusts_memory, required: &required, ..session.pass() };
        if !request.fail_fast || request.shard.is_some() {
            return session.judge_change(pass, &work, extras, report);
        }

        let allowed = report.mutants.len() as f64 * (100.0 - report.threshold) / 100.0;
        let enough = Pass { enough_misses: Some(PAGE.max(allowed as usize + 1)), ..pass };
        let mut early = report.clone();
        let judged = session.judge_change(enough, &work, extras, &mut early);
        let mut scored = early.clone();
        ignores.apply(&mut scored);
        if judged.0.ended == Err(Blocked::BudgetSpent) && !session.is_late() {
            // Tests behind a feature may yet kill what looked missed.
            if scored.tally().gate(report.threshold) != Gate::Failed {
                return session.judge_change(pass, &work, extras, report);
            }
            let message = "The run stopped once it was sure to fail. More mutants may be missed.";
            early.notices.push(Notice::new(outcome::STOPPED_EARLY, message));
        }
        *report = early;
        judged
    }

    fn require_unchanged_source(&mut self, change: &Change) -> Result<(), Blocked> {
        if self.report.confinement.is_none() {
            return Ok(());
        }
        let verified = change.diff.tree.verify(&|path| change.matters(path));
        verified.inspect_err(|_| self.report.mutants.iter_mut().for_each(Entry::forget_verdict))
    }
}

/// A lost kill stands on a line that the change leaves alone, and is asked about once it is mended.
fn may_be_lost(change: &Change, prefix: &str) -> bool {
    let saved = || Notes::of(change.root()).ok()?.recall(prefix).ok()?;
    saved().is_some_and(|run| !run.mutants[0].lost_kill.is_empty())
        || !change.comparison().risks().is_empty()
}

fn shown(paths: &[Utf8PathBuf]) -> Vec<String> {
    paths.iter().map(|path| if path == "" { ".".to_owned() } else { path.to_string() }).collect()
}
