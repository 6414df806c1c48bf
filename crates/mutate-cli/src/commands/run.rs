//! `mutate` and `mutate list`: the pipeline from a scope to a report.

use std::process::ExitCode;
use std::time::Instant;

use camino::Utf8PathBuf;
use mutate_core::report::{Checkout, Report, Scope, ScopeKind};
use mutate_core::{Blocked, Engine, Evidence, Lines, Notice, Status, plural, some_of};
use mutate_engine::Options;
use mutate_report::Style;
use mutate_scope::Selection;

use crate::args::{Global, RunArgs, ScopeArgs};
use crate::ignores::IgnoreList;
use crate::notes::Notes;
use crate::plan::{self, Plan, Unmatched};
use crate::progress::Meter;
use crate::submission::{self, Submission};
use crate::{console, gate, input, interrupt, judging, output};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    List,
    Judge,
}

struct Run<'a> {
    args: &'a RunArgs,
    global: &'a Global,
    style: Style,
    start: Instant,
    /// Filled in stage by stage, so that a blocked run still tells what it knew.
    report: Report,
}

pub(super) fn run(args: &RunArgs, depth: Depth, global: &Global) -> ExitCode {
    let threshold = args.gate.threshold.unwrap_or_default().0;
    let report = Report::new(scope_asked(&args.scope), threshold);
    let mut run =
        Run { args, global, style: console::style(global), start: Instant::now(), report };
    if let Err(blocked) = interrupt::guard(|| run.stages(depth)) {
        run.report.block(&blocked);
    }
    run.report.stats.seconds = run.start.elapsed().as_secs_f64();
    if run.report.confinement.is_some()
        && let Err(blocked) = save(&run.report)
    {
        console::remark(format_args!("mutate: `mutate show` will not know this run: {blocked}"));
    }
    output::deliver(run.report, &args.output, run.style)
}

fn save(report: &Report) -> Result<(), Blocked> {
    Notes::of(submission::locate()?.0.root())?.save_run(report)
}

fn scope_asked(args: &ScopeArgs) -> Scope {
    let kind = match args {
        ScopeArgs { staged: true, .. } => ScopeKind::Staged,
        ScopeArgs { diff: Some(_), .. } => ScopeKind::Diff,
        ScopeArgs { all: true, .. } => ScopeKind::All,
        _ => ScopeKind::Since,
    };
    Scope { kind, reference: args.since.clone(), ..Scope::default() }
}

impl Run<'_> {
    fn stages(&mut self, depth: Depth) -> Result<(), Blocked> {
        output::check(&self.args.output)?;
        let submission = self.open()?;
        let options = judging::options(&submission, &self.args.judging, self.start)?;
        let ignores = IgnoreList::load(&submission)?;
        self.report.new_ignores = ignores.added(&submission)?;
        let scoped = self.start.elapsed();
        let scope = plan::scope::of(&submission);
        let plan = self.plan(&submission, &scope, &ignores)?;
        for (stage, time) in [("scope", scoped), ("mutate", self.start.elapsed() - scoped)] {
            self.report.stats.stages.insert(stage.to_owned(), time.as_secs_f64());
        }

        let judged = match depth {
            Depth::List => Ok(()),
            Depth::Judge => plan::scope::require_unchanged_adapters(&submission, &scope)
                .and_then(|()| self.judge(&submission, plan, &options)),
        };
        ignores.apply(&mut self.report);
        self.report.count_unjudged();
        self.advise(&submission);
        match judged {
            // A shard cannot tell whether the mutants left could change the outcome.
            Err(Blocked::BudgetSpent) if self.args.shard.is_none() => {}
            judged => judged?,
        }
        if depth == Depth::List || self.args.shard.is_some() {
            return Ok(());
        }
        let pending = self.report.mutants.iter().any(|mutant| mutant.status == Status::Pending);
        self.report.complete = self.args.only.is_empty() && !pending;
        gate::decide(&mut self.report)
    }

    /// `--only` with no scope looks for its ids everywhere.
    fn roams(&self) -> bool {
        !self.args.only.is_empty() && scope_asked(&self.args.scope) == Scope::default()
    }

    fn open(&mut self) -> Result<Submission, Blocked> {
        let accept = self.args.gate.accept_policy_change;
        let submission = match Submission::open(&input::selection(&self.args.scope)?, accept) {
            Err(Blocked::BaseNotFound { .. } | Blocked::Usage(_)) if self.roams() => {
                Submission::open(&Selection::All, accept)
            }
            opened => opened,
        }?;
        let report = &mut self.report;
        report.scope = submission.change.scope.clone();
        report.notices = submission.change.notices.clone();
        report.threshold = self.args.gate.threshold.map_or(submission.policy.threshold(), |t| t.0);
        report.review_new_ignores = submission.policy.reviews_new_ignores() && !accept;
        let (head, base) = (submission.checkout.head(), submission.change.base.clone());
        let fingerprint =
            Some(submission.change.tree.fingerprint(&|path| submission.matters(path)));
        report.checkout = Checkout { head, base, fingerprint };
        Ok(submission)
    }

    fn plan<'c>(
        &mut self,
        submission: &'c Submission,
        scope: &plan::scope::Scope,
        ignores: &IgnoreList,
    ) -> Result<Plan<'c>, Blocked> {
        let paths = submission.resolve(&self.args.scope.paths)?;
        self.report.scope.paths = shown(&paths);
        let mut plan = if self.args.only.is_empty() {
            let plan = Plan::new(submission, scope, &paths)?;
            let everywhere = self.args.scope.all && paths.is_empty();
            self.report.stale_ignores = ignores.gone(submission, plan.ids(), everywhere);
            plan
        } else {
            self.plan_only(submission, scope, &paths)?
        };
        self.report.notices.append(&mut plan.notices);
        if plan.files.is_empty() {
            self.report.notices.push(plan::why_empty(submission, &paths, &plan.skipped));
        }
        self.report.shard = self.args.shard.map(|part| plan.shard(part));
        self.report.skipped = std::mem::take(&mut plan.skipped);
        plan.describe(&mut self.report);
        Ok(plan)
    }

    fn plan_only<'c>(
        &mut self,
        submission: &'c Submission,
        scope: &plan::scope::Scope,
        paths: &[Utf8PathBuf],
    ) -> Result<Plan<'c>, Blocked> {
        let only = &self.args.only;
        if !self.roams() || submission.change.scope.kind != ScopeKind::All {
            let mut plan = Plan::new(submission, scope, paths)?;
            match plan.only(only) {
                Err(Unmatched::Missing(_)) if self.roams() => {}
                named => return Ok(named.map(|()| plan)?),
            }
        }
        (self.report.scope.kind, self.report.scope.reference) = (ScopeKind::All, None);
        let found = plan::find(submission, submission.tree().files(), only)?;
        let holders = found.files.iter().map(|file| (file.path().to_owned(), Lines::All));
        let mut plan = Plan::new(submission, &holders.collect(), paths)?;
        plan.only(only)?;
        Ok(plan)
    }

    fn judge(
        &mut self,
        submission: &Submission,
        plan: Plan<'_>,
        options: &Options,
    ) -> Result<(), Blocked> {
        let report = &mut self.report;
        report.scope.tests = shown(&options.tests);
        if plan.files.is_empty() {
            return Ok(());
        }
        if !options.tests.is_empty() {
            let message =
                format!("Judged with the tests in {} alone.", some_of(&report.scope.tests));
            report.notices.push(Notice::new("tests_narrowed", message));
        }
        let meter = Meter::start(report.mutants.len(), self.style);
        let mutants = plural(report.mutants.len(), "mutant");
        meter.say(&format!("judging {mutants} in {}", plural(plan.files.len(), "file")));
        let judged = judging::judge(submission, plan, options, &meter, report);
        // An edit during the run may be the cause of whatever else went wrong, so it comes first.
        submission.change.tree.verify(&|path| submission.matters(path)).inspect_err(|_| {
            for mutant in &mut report.mutants {
                (mutant.status, mutant.killed_by) = (Status::Pending, None);
                (mutant.covered_by, mutant.evidence) = (Vec::new(), Evidence::default());
            }
        })?;
        judged
    }

    fn advise(&mut self, submission: &Submission) {
        let test_file = |path: &str| plan::test_file(submission, path.into()).map(String::from);
        let rerun = self.rerun();
        mutate_report::advise(&mut self.report, &rerun, &test_file);
    }

    /// The call that judges a mutant again, from the same folder. It leaves out a diff, which stops
    /// matching once a test is added, and `--tests`, which may not hold that test.
    fn rerun(&self) -> Vec<String> {
        let RunArgs { scope, gate, judging, .. } = self.args;
        let mut words = vec!["mutate"];
        words.extend(self.global.dir.iter().flat_map(|dir| ["-C", dir.as_str()]));
        words.extend(scope.since.iter().flat_map(|reference| ["--since", reference]));
        words.extend(scope.staged.then_some("--staged"));
        words.extend(scope.all.then_some("--all"));
        words.extend(gate.accept_policy_change.then_some("--accept-policy-change"));
        words.extend((judging.engine == Engine::Plain).then_some("--engine=plain"));
        words.into_iter().map(str::to_owned).collect()
    }
}

fn shown(paths: &[Utf8PathBuf]) -> Vec<String> {
    paths.iter().map(|path| if path == "" { ".".to_owned() } else { path.to_string() }).collect()
}
