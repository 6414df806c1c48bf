//! What the command line names: the lines to judge, and the files to read.

use std::io::Read;

use camino::Utf8Path;
use mutate_core::{Blocked, Engine};
use mutate_gate::{Depth, Request};
use mutate_scope::Selection;

use crate::args::{GateArgs, Global, JudgingArgs, ScopeArgs};

/// The request for a whole scope. A diff is still to be read, by [`read_diff`].
pub(crate) fn request(
    depth: Depth,
    (scope, gate, judging): (&ScopeArgs, &GateArgs, &JudgingArgs),
    global: &Global,
) -> Request {
    // It leaves out a diff, which stops matching once a test is added, and `--tests`, which may
    // not hold that test.
    let mut rerun = vec!["mutate"];
    rerun.extend(global.dir.iter().flat_map(|dir| ["-C", dir.as_str()]));
    rerun.extend(scope.since.iter().flat_map(|reference| ["--since", reference]));
    rerun.extend(scope.staged.then_some("--staged"));
    rerun.extend(scope.all.then_some("--all"));
    rerun.extend(gate.accept_policy_change.then_some("--accept-policy-change"));
    rerun.extend((judging.engine == Engine::Plain).then_some("--engine=plain"));
    Request {
        depth,
        dir: ".".into(),
        lines: match scope {
            ScopeArgs { since: Some(reference), .. } => Selection::Since(reference.clone()),
            ScopeArgs { diff: Some(_), .. } => Selection::Diff(Vec::new()),
            ScopeArgs { staged: true, .. } => Selection::Staged,
            ScopeArgs { all: true, .. } => Selection::All,
            _ => Selection::DefaultBase,
        },
        paths: scope.paths.clone(),
        only: Vec::new(),
        shard: None,
        strictness: gate.strictness(),
        jobs: judging.jobs,
        tests: judging.tests.clone(),
        engine: judging.engine,
        budget: judging.budget,
        fail_fast: judging.fail_fast,
        runs_related_tests: judging.run_related_tests,
        rerun: rerun.into_iter().map(str::to_owned).collect(),
    }
}

pub(crate) fn read_diff(scope: &ScopeArgs, request: &mut Request) -> Result<(), Blocked> {
    if let Some(path) = &scope.diff {
        request.lines = Selection::Diff(read(path)?);
    }
    Ok(())
}

pub(crate) fn enter(dir: &Utf8Path) -> Result<(), Blocked> {
    std::env::set_current_dir(dir).map_err(|error| {
        Blocked::Usage(format!("cannot work in {dir}: {error}. Give -C a folder that exists."))
    })
}

/// A file named on the command line, where `-` is standard input.
pub(crate) fn read(path: &Utf8Path) -> Result<Vec<u8>, Blocked> {
    const MOST_BYTES: u64 = 1 << 30;
    let unreadable =
        |error| Blocked::Usage(format!("cannot read {path}: {error}. Check the path."));
    let input: Box<dyn Read> = match path.as_str() {
        "-" => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(unreadable)?),
    };
    let mut bytes = Vec::new();
    input.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Blocked::TooLarge { what: path.to_string(), limit: "1 GiB".to_owned() });
    }
    Ok(bytes)
}
