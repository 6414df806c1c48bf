//! `mutate doctor`: checks the base, the config and the tools, then plants a change that the tests
//! must catch and one that they must not notice.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Control, ControlKind, Role, Source, Subject, Test, plural, some_of};
use mutate_engine::{Baseline, Goal};
use mutate_sandbox::{Command, Exit, Sandbox};
use mutate_scope::Selection;

use crate::change::Change;
use crate::ignores::IgnoreList;
use crate::judging::{Pass, Session};
use crate::languages::Tester;
use crate::plan;
use crate::plan::Parsed;
use crate::request::{Check, Events, Request};

/// How many files of a language are read, and how many of them tried, to find one that tests load.
const READ: usize = 32;
const TRIED: usize = 4;

struct Checks<'a> {
    request: &'a Request,
    events: &'a dyn Events,
    failures: usize,
}

impl Checks<'_> {
    fn note(&self, topic: &str, text: &str) {
        self.events.check(Check::Noted, topic, text);
    }

    fn record(&mut self, topic: &str, held: bool, text: &str) {
        self.failures += usize::from(!held);
        self.events.check(if held { Check::Held } else { Check::Failed }, topic, text);
    }

    /// Records a failure, and hands on a success.
    fn attempt<T>(&mut self, topic: &str, result: Result<T, Blocked>) -> Option<T> {
        result.inspect_err(|blocked| self.record(topic, false, &blocked.to_string())).ok()
    }
}

pub(crate) fn examine(request: &Request, events: &dyn Events) -> Result<(), Blocked> {
    let mut checks = Checks { request, events, failures: 0 };
    check_all(&mut checks);
    let failures = plural(checks.failures, "check");
    let message = format!("{failures} failed. Put that right, then run `mutate doctor` again.");
    if checks.failures == 0 { Ok(()) } else { Err(Blocked::Usage(message)) }
}

fn check_all(checks: &mut Checks<'_>) -> Option<()> {
    let request = checks.request;
    let start = Instant::now();
    let change = open(checks)?;
    let config = change.config.path.as_ref().map_or("no mutate.toml", |path| path.as_str());
    let threshold =
        request.strictness.threshold.map_or(change.policy.threshold(), |threshold| threshold.0);
    checks.record("config", true, &format!("{config}; the threshold is {threshold}%"));
    for notice in change.diff.notices.iter().filter(|notice| notice.code != "base") {
        checks.note(&notice.code, &notice.message);
    }
    if let Some(list) = checks.attempt("ignore list", IgnoreList::load(&change)) {
        let entries = plural(list.entries.len(), "mutant");
        checks.record("ignore list", true, &format!("excuses {entries}"));
    }

    let session = checks.attempt("call", Session::new(&change, request, checks.events, start))?;
    let paths = checks.attempt("call", change.resolve(&request.paths))?;
    let sources = sources(&change, &paths);
    if sources.is_empty() {
        let advice =
            "found no Rust or Ruby to mutate. Check `include` and `exclude`, or add an adapter.";
        checks.record("sources", false, advice);
        return None;
    }
    let sandbox = checks.attempt("sandbox", session.open_sandbox(session.pass()))?;
    checks.record("sandbox", true, &sandbox.confinement());
    for (tester, files) in sources {
        if has_tool(checks, &change, &tester, files[0]) {
            plant(checks, &session, &sandbox, &files);
        }
    }
    Some(())
}

/// The change that a run would have, or failing its base, one without.
fn open(checks: &mut Checks<'_>) -> Option<Change> {
    let Request { dir, lines: selection, strictness, .. } = checks.request;
    let accept = strictness.accept_policy_change;
    let whole = checks.attempt("config", Change::open(dir, &Selection::All, accept))?;
    if matches!(selection, Selection::DefaultBase) && !whole.has_past() {
        checks.note("base", "there is no commit to compare with, so use --all or --diff");
        return Some(whole);
    }
    let change = checks.attempt("base", Change::open(dir, selection, accept));
    if let Some(diff) = change.as_ref().map(|change| &change.diff)
        && let Some((name, commit)) = diff.scope.reference.as_ref().zip(diff.base.as_ref())
    {
        checks.record("base", true, &format!("{name}, at {commit:.12}"));
    }
    change.or(Some(whole))
}

/// Each tester's source files, with those first that the change touched and that tests likely load.
fn sources<'a>(change: &'a Change, paths: &[Utf8PathBuf]) -> BTreeMap<Tester, Vec<&'a Utf8Path>> {
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    let files = change.tree().files().iter().map(Utf8PathBuf::as_path);
    for file in files.filter(|file| plan::within(paths, file) && change.policy.admits(file)) {
        if let Some((language, Role::Source)) = change.claim(file) {
            sources.entry(language.tester(&change.config)).or_default().push(file);
        }
    }
    for files in sources.values_mut() {
        files.sort_by_key(|file| (!change.diff.files.contains_key(*file), file.iter().count()));
        files.truncate(READ);
        files.sort_by_cached_key(|file| plan::namesake(change, file).is_none());
    }
    sources
}

fn has_tool(checks: &mut Checks<'_>, change: &Change, tester: &Tester, file: &Utf8Path) -> bool {
    let Some(program) = tester.tool else { return true };
    // Version managers choose by the folder.
    let command = Command::new([program, "--version"], change.root().join(file).with_file_name(""));
    let reply = mutate_sandbox::converse(&command, b"", Duration::from_secs(60), 1 << 16);
    let Some(reply) = checks.attempt("tools", reply) else { return false };
    let works = reply.exit == Exit::Code(0);
    let text = match works {
        true => String::from_utf8_lossy(&reply.stdout).into_owned(),
        false => {
            format!("`{program}` does not run. Install it, or add it to PATH.\n{}", reply.stderr)
        }
    };
    checks.record("tools", works, &text);
    works
}

fn plant(checks: &mut Checks<'_>, session: &Session<'_>, sandbox: &Sandbox, files: &[&Utf8Path]) {
    let found = plan::search(session.change, files.iter().copied(), &|_| true);
    let mut outcome = Err(found.unread.into_values().next().unwrap_or_else(|| {
        Blocked::Usage("found no file that has mutants and is built. Name one as PATH.".to_owned())
    }));
    for file in found.plan.files.iter().take(TRIED) {
        let Some(controls) = probe(checks, session, sandbox, file).transpose() else {
            continue;
        };
        // A file that nothing loads proves nothing either way, so the next one is tried.
        let unloaded =
            controls.iter().flatten().any(|c| c.kind == ControlKind::Poisoned && !c.held);
        outcome = controls.map(|controls| (file.path(), controls));
        if !unloaded {
            break;
        }
    }
    let Some((path, controls)) = checks.attempt("tests", outcome) else { return };
    for Control { kind, held, detail } in controls {
        let topic = match kind {
            ControlKind::Poisoned => format!("a change to {path} that the tests must catch"),
            ControlKind::Harmless => format!("a change to {path} that the tests must not notice"),
            _ => "tests".to_owned(),
        };
        checks.record(&topic, held, &detail);
    }
}

/// None when no project builds the file.
fn probe(
    checks: &mut Checks<'_>,
    session: &Session<'_>,
    sandbox: &Sandbox,
    file: &Parsed<'_>,
) -> Result<Option<Vec<Control>>, Blocked> {
    let request = checks.request;
    let (mut subject, mut report) = (file.subject.clone(), request.blank_report());
    // With a switch, the tests are traced, and later runs can start from what they reach.
    subject.mutants.sort_by_key(|mutant| mutant.switch.is_none());
    subject.mutants.truncate(1);
    report.mutants.extend(plan::entries(&subject));
    // A run would set aside a red test that the change leaves alone, if the base fails it too.
    let stops_at = |test: &Test, _| session.edits(test);
    let pass = Pass { goal: Goal::Controls, stops_at: &stops_at, ..session.pass() };
    let pass = Pass { features_in: &|_| Vec::new(), ..pass };
    let mut work = vec![(file.language, subject)];
    if matches!(request.lines, Selection::All) {
        work.extend(watched(session.change, file).map(|it| (file.language, it)));
    }
    let judged = session.judge_on(sandbox, pass, &work, &mut report);
    judged.ended?;
    let tests = judged.judgements.iter().flat_map(|it| it.tests.iter().zip(&it.baselines));
    let red = tests.filter(|it| matches!(it.1, Baseline::Red(_)));
    let red = some_of(red.map(|it| format!("`{}`", it.0.name)));
    if !red.is_empty() {
        let what = format!(
            "these fail with no mutant: {red}. They block a run, unless its base fails them too."
        );
        checks.note("red tests", &what);
    }
    Ok(Some(report.controls).filter(|controls| !controls.is_empty()))
}

/// The language's other files, where later runs know which tests enter a file only if this one is given it.
fn watched<'a>(change: &'a Change, file: &'a Parsed<'_>) -> impl Iterator<Item = Subject> + 'a {
    let is_needed = file.language.tester(&change.config).watches_given_files_only;
    let is_wanted = move |path: &&Utf8PathBuf| {
        is_needed
            && *path != file.path()
            && change.policy.admits(path)
            && matches!(change.claim(path), Some((it, Role::Source)) if it.name() == file.language.name())
    };
    let paths = change.tree().files().iter().filter(is_wanted);
    paths.filter_map(|path| Some(Subject::bare(Source::new(path, change.tree().read(path)?))))
}
