//! Tells the memory what the harness saw each test use.

mod files;

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use mutate_core::{Blocked, Number, Observation, Source, Subject, Trial};
pub(super) use mutate_memory::Memory;
use mutate_memory::{Session, Usage, Use};
use rayon::prelude::*;

use super::environment::Environment;
use super::layout::test_files;
use mutate_harness::journal::{Event, Seen};

/// Files that git may ignore, and that say how the tests run. So do those in `config`.
const SETTINGS: &[&str] = &[".env", ".env.local", ".env.test", ".env.test.local", ".rspec-local"];

/// How the variables start that Ruby, Bundler, Rails and the test frameworks read.
const VARIABLES: &[&str] =
    &["RUBY", "RAILS_", "RACK_", "DATABASE_URL", "SEED", "SPEC_OPTS", "MT_", "TZ", "LANG", "LC_"];

/// What the tests' loading showed, in the copy at `root`.
pub(super) struct Loaded<'a> {
    pub(super) root: &'a Utf8Path,
    pub(super) events: Vec<&'a Event>,
    pub(super) is_foreign: &'a dyn Fn(&str) -> bool,
}

pub(super) fn recall<'a>(
    environment: &Environment<'a>,
    subjects: &[Subject],
    has_switch: &dyn Fn(Number) -> bool,
    Loaded { root, events, is_foreign }: Loaded<'_>,
) -> Result<Memory<'a>, Blocked> {
    let tests = test_files(environment.sandbox.checkout(), &environment.layout.dir);
    let tests = BTreeSet::from_iter(tests);
    let cut = |sources: &[Source]| {
        sources.par_iter().map(|source| files::cut(source, tests.contains(&source.path))).collect()
    };
    let session = Session {
        settings: settings(environment),
        variables: VARIABLES,
        cut: &cut,
        subjects,
        has_switch,
        boot: &Vec::from_iter(uses(root, events).into_iter().flatten()),
        watched: None,
        is_foreign,
    };
    Memory::recall(environment.sandbox, &session)
}

/// Takes in a trial in the copy at `root`.
pub(super) fn learn(
    memory: &mut Memory<'_>,
    root: &Utf8Path,
    trial: &Trial<'_>,
    seen: &mut Observation,
    events: &[Event],
) {
    if !trial.trace {
        return memory.learn_results(trial, seen);
    }
    let (all, mut by_test) = (uses(root, events), HashMap::new());
    for event in events {
        if let Event::Used(index, numbers, is_opaque) = event {
            by_test.insert(*index, (numbers, *is_opaque));
        }
    }
    memory.learn_reach(trial, seen, |run| {
        let (numbers, is_opaque) = *by_test.get(&run.index)?;
        let uses: Option<Vec<_>> = numbers.iter().map(|number| all.get(*number)).collect();
        Some(Usage { uses: uses?.into_iter().flatten().collect(), is_opaque })
    });
}

/// By the number that the harness gave each. None for one that another says more finely.
fn uses<'e>(root: &Utf8Path, events: impl IntoIterator<Item = &'e Event>) -> Vec<Option<Use>> {
    let inside = |path: &Utf8Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let each = events.into_iter().filter_map(|event| match event {
        Event::Unit(seen) => Some(seen),
        _ => None,
    });
    let convert = |seen: &Seen| match seen {
        Seen::Line(path, line) => Some(Use::Line(inside(path), *line)),
        Seen::AnyLine(path) => Some(Use::AnyLine(inside(path))),
        Seen::Loaded(path) if path.extension() == Some("rb") => Some(Use::Loaded(inside(path))),
        Seen::ReadByFramework(path) if files::is_traced_finely(&inside(path)) => None,
        Seen::Loaded(path) | Seen::Read(path) | Seen::ReadByFramework(path) => {
            Some(Use::Read(inside(path)))
        }
        Seen::Name(name) => Some(Use::Name(name.clone())),
    };
    each.map(convert).collect()
}

/// Stands for what every test depends on, and git may not list.
fn settings(environment: &Environment<'_>) -> String {
    let Environment { sandbox, layout, ruby, .. } = environment;
    let checkout = sandbox.checkout();
    let locks = layout
        .gemfile
        .iter()
        .flat_map(|it| ["Gemfile.lock", "gems.locked"].map(|name| it.with_file_name(name)));
    let config = checkout.root.join(&layout.dir).join("config").read_dir_utf8();
    let config = config
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| layout.dir.join("config").join(it.file_name()));
    let config = config.filter(|path| !checkout.files.contains(path));
    let paths: BTreeSet<_> =
        SETTINGS.iter().map(|it| layout.dir.join(it)).chain(locks).chain(config).collect();

    let texts = Vec::from_iter(paths.iter().map(|path| checkout.text(path)));
    format!("{:?}", (ruby, &layout.dir, texts))
}
