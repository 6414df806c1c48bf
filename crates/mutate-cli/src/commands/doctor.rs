//! `mutate doctor`: checks the base, the config and the tools, then plants a change that the tests
//! must catch and one that they must not notice.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::Outcome;
use mutate_core::{
    Blocked, Control, ControlKind, Judge, MutantId, Notice, Role, Runner, Status, Subject, plural,
};
use mutate_engine::Options;
use mutate_report::Style;
use mutate_sandbox::{Command, Exit, Site};
use mutate_scope::Selection;

use crate::args::CheckArgs;
use crate::ignores::IgnoreList;
use crate::languages::Tester;
use crate::plan::{self, Parsed};
use crate::progress::Meter;
use crate::submission::Submission;
use crate::{console, input, interrupt, judging};

/// How many files of a language are read, and how many of them tried, to find one that tests load.
const READ: usize = 32;
const TRIED: usize = 4;

#[derive(Default)]
struct Chart {
    failures: usize,
}

impl Chart {
    fn line(&self, mark: &str, topic: &str, text: &str) {
        interrupt::halt_if_signalled();
        let text = mutate_report::printable(text.trim_end()).replace('\n', "\n      ");
        let _ = console::result(&format!("{mark:5} {topic}: {text}\n"));
    }

    fn record(&mut self, topic: &str, held: bool, text: &str) {
        self.failures += usize::from(!held);
        self.line(if held { "ok" } else { "FAIL" }, topic, text);
    }

    /// Records a failure, and hands on a success.
    fn attempt<T>(&mut self, topic: &str, result: Result<T, Blocked>) -> Option<T> {
        result.inspect_err(|blocked| self.record(topic, false, &blocked.to_string())).ok()
    }
}

pub(super) fn doctor(args: &CheckArgs, style: Style) -> Result<ExitCode, Blocked> {
    let mut chart = Chart::default();
    examine(&mut chart, args, style);
    if chart.failures == 0 {
        return super::done("\nThe gate fires in this checkout.");
    }
    let failures = plural(chart.failures, "check");
    super::done(&format!("\n{failures} failed. Put that right, then run `mutate doctor` again."))?;
    Ok(Outcome::Blocked.exit_code().into())
}

fn examine(chart: &mut Chart, args: &CheckArgs, style: Style) -> Option<()> {
    let start = Instant::now();
    let submission = open(chart, args)?;
    let config = submission.config.path.as_ref().map_or("no mutate.toml", |path| path.as_str());
    let threshold =
        args.gate.threshold.map_or(submission.policy.threshold(), |threshold| threshold.0);
    chart.record("config", true, &format!("{config}; the threshold is {threshold}%"));
    for notice in submission.change.notices.iter().filter(|notice| notice.code != "base") {
        chart.line("note", &notice.code, &notice.message);
    }
    if let Some(list) = chart.attempt("ignore list", IgnoreList::load(&submission)) {
        let entries = plural(list.entries.len(), "mutant");
        chart.record("ignore list", true, &format!("excuses {entries}"));
    }

    let options = chart.attempt("call", judging::options(&submission, &args.judging, start))?;
    let paths = chart.attempt("call", submission.resolve(&args.scope.paths))?;
    let sources = sources(&submission, &paths);
    if sources.is_empty() {
        let advice =
            "found no Rust or Ruby to mutate. Check `include` and `exclude`, or add an adapter.";
        chart.record("sources", false, advice);
        return None;
    }
    let meter = Meter::start(0, Style { quiet: true, ..style });
    let site = chart.attempt(
        "sandbox",
        judging::open_site(&submission, &submission.config, &options, &meter),
    )?;
    chart.record("sandbox", true, &site.confinement());
    for (tester, files) in sources {
        if has_tool(chart, &submission, &tester, files[0]) {
            plant(chart, &submission, &site, &options, &files);
        }
    }
    Some(())
}

/// The submission that a run would have, or failing its base, one without.
fn open(chart: &mut Chart, args: &CheckArgs) -> Option<Submission> {
    let accept = args.gate.accept_policy_change;
    let whole = chart.attempt("config", Submission::open(&Selection::All, accept))?;
    let selection = chart.attempt("scope", input::selection(&args.scope))?;
    if matches!(selection, Selection::DefaultBase) && !whole.has_past() {
        chart.line("note", "base", "there is no commit to compare with, so use --all or --diff");
        return Some(whole);
    }
    let submission = chart.attempt("base", Submission::open(&selection, accept));
    if let Some(change) = submission.as_ref().map(|submission| &submission.change)
        && let Some((name, commit)) = change.scope.reference.as_ref().zip(change.base.as_ref())
    {
        chart.record("base", true, &format!("{name}, at {commit:.12}"));
    }
    submission.or(Some(whole))
}

/// Each tester's source files, with those first that the change touched and that tests likely load.
fn sources<'a>(
    submission: &'a Submission,
    paths: &[Utf8PathBuf],
) -> BTreeMap<Tester, Vec<&'a Utf8Path>> {
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    let files = submission.tree().files().iter().map(Utf8PathBuf::as_path);
    for file in files.filter(|file| plan::within(paths, file) && submission.policy.admits(file)) {
        if let Some((language, Role::Source)) = submission.claim(file) {
            sources.entry(language.tester(&submission.config)).or_default().push(file);
        }
    }
    for files in sources.values_mut() {
        files.sort_by_key(|file| {
            (!submission.change.files.contains_key(*file), file.iter().count())
        });
        files.truncate(READ);
        files.sort_by_cached_key(|file| plan::namesake(submission, file).is_none());
    }
    sources
}

fn has_tool(chart: &mut Chart, submission: &Submission, tester: &Tester, file: &Utf8Path) -> bool {
    let program = match tester {
        Tester::Cargo => "cargo",
        Tester::Ruby(settings) if settings.test_command.is_none() => "ruby",
        // A test command shows whether it works when it is run.
        _ => return true,
    };
    // Version managers choose by the folder.
    let command =
        Command::new([program, "--version"], submission.root().join(file).with_file_name(""));
    let reply = mutate_sandbox::converse(&command, b"", Duration::from_secs(60), 1 << 16);
    let Some(reply) = chart.attempt("tools", reply) else { return false };
    let works = reply.exit == Exit::Code(0);
    let text = match works {
        true => String::from_utf8_lossy(&reply.stdout).into_owned(),
        false => {
            format!("`{program}` does not run. Install it, or add it to PATH.\n{}", reply.stderr)
        }
    };
    chart.record("tools", works, &text);
    works
}

fn plant(
    chart: &mut Chart,
    submission: &Submission,
    site: &Site,
    options: &Options,
    files: &[&Utf8Path],
) {
    let found = plan::search(submission, files.iter().copied(), &|_| true);
    let mut outcome = Err(found.unread.into_values().next().unwrap_or_else(|| {
        Blocked::Usage("found no file that has mutants and is built. Name one as PATH.".to_owned())
    }));
    for file in found.plan.files.iter().take(TRIED) {
        let Some(controls) = probe(submission, site, options, file).transpose() else { continue };
        // A file that nothing loads proves nothing either way, so the next one is tried.
        let unloaded =
            controls.iter().flatten().any(|c| c.kind == ControlKind::Poisoned && !c.held);
        outcome = controls.map(|controls| (file.path(), controls));
        if !unloaded {
            break;
        }
    }
    let Some((path, controls)) = chart.attempt("tests", outcome) else { return };
    for Control { kind, held, detail } in controls {
        let topic = match kind {
            ControlKind::Poisoned => format!("a change to {path} that the tests must catch"),
            ControlKind::Harmless => format!("a change to {path} that the tests must not notice"),
            _ => "tests".to_owned(),
        };
        chart.record(&topic, held, &detail);
    }
}

/// None when no project builds the file.
fn probe(
    submission: &Submission,
    site: &Site,
    options: &Options,
    file: &Parsed<'_>,
) -> Result<Option<Vec<Control>>, Blocked> {
    let mut probe = Probe { options, controls: None };
    let mut subject = file.subject.clone();
    subject.mutants.truncate(1);
    judging::judge_each(
        site,
        &submission.config,
        &[(file.language, subject)],
        &options.tests,
        &mut probe,
    )?;
    Ok(probe.controls)
}

/// Plants the controls in the first project that would judge a mutant, and asks for no other.
struct Probe<'a> {
    options: &'a Options,
    controls: Option<Vec<Control>>,
}

impl Judge for Probe<'_> {
    fn judge(&mut self, runner: &dyn Runner, subjects: Vec<Subject>) -> Result<(), Blocked> {
        self.controls = Some(mutate_engine::probe(runner, &subjects[0], self.options)?);
        Ok(())
    }

    fn status(&self, _: &MutantId) -> Status {
        if self.controls.is_some() { Status::Killed } else { Status::Pending }
    }

    fn settle(&mut self, _: &MutantId, _: Status, _: &str) {}

    fn notice(&mut self, _: Notice) {}
}
