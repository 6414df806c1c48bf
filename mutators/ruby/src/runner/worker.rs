//! What is particular to Ruby in a worker's copy: the harness's files, and Rails's logs and caches.

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Limits, Worker};
use mutate_harness::{Boot, HarnessWorker};

use super::environment::Environment;
use super::isolation::{self, FOLDER, Isolation};
use super::layout::Framework;
use super::text::Text;
use crate::syntax::Dialect;

/// Output that no test reads back, and caches that are keyed by their input.
const UNTRACKED: [&str; 7] = [
    "coverage",
    "log",
    "tmp/cache/assets",
    "tmp/cache/bootsnap",
    "tmp/cache/shakapacker",
    "tmp/cache/vite",
    "tmp/cache/webpacker",
];

pub(super) type RubyWorker<'a> = HarnessWorker<'a, Isolation>;

pub(super) fn open<'a>(
    environment: &Environment<'a>,
    worker: Worker,
) -> Result<RubyWorker<'a>, Blocked> {
    let (sandbox, dir) = (environment.sandbox, &environment.layout.dir);
    let project = blake3::hash(dir.as_str().as_bytes()).to_hex();
    let name = format!("ruby-{}-{}", &project[..8], worker.index);
    let holds_files = |path: &Utf8PathBuf| {
        let mut inside = sandbox.checkout().files.iter().filter(|file| file.starts_with(path));
        inside.any(|file| file.extension().is_some_and(|extension| extension != "log"))
    };
    let untracked = UNTRACKED.iter().map(|path| dir.join(path)).filter(|path| !holds_files(path));
    RubyWorker::new(sandbox, worker, &name, FOLDER, untracked.collect())
}

pub(super) fn hold(
    ruby_worker: &mut RubyWorker<'_>,
    environment: &Environment<'_>,
    worker: Worker,
    text: &Text,
) -> Result<(), Blocked> {
    let Environment { sandbox, layout, sharing, .. } = environment;
    let prepare = |ruby_worker: &RubyWorker<'_>| {
        let (root, log) = (ruby_worker.root(), layout.dir.join("log"));
        if ruby_worker.is_unused() {
            isolation::install(root, sharing)?;
        }
        isolation::announce(root, text.paths(), text.edited())?;
        if ruby_worker.is_untracked(&log) && sandbox.checkout().root.join(&log).is_dir() {
            mutate_harness::write(&root.join(log).join("test.log"), "")?;
        }
        let scripts = text.paths().filter(|path| !Dialect::of(path).is_view());
        isolation::write_paths(root, "scripts", scripts)?;
        layout.suites.iter().try_for_each(|(framework, files)| {
            isolation::write_paths(root, &format!("{}.tests", framework.name()), files)
        })
    };
    ruby_worker.hold(worker, (text.id, &layout.dir), |folder| text.files(folder), prepare)
}

pub(super) fn boot<'a>(
    ruby_worker: &mut RubyWorker<'a>,
    environment: &Environment<'a>,
    framework: Framework,
    text: &Text,
    limits: Limits,
) -> Result<Boot, Blocked> {
    let (Environment { sandbox, ruby, .. }, root) = (environment, ruby_worker.root().to_owned());
    ruby_worker.boot(
        framework.name(),
        (text.switched(), limits),
        |worker_dir| Isolation::new(sandbox, &root, framework.name(), (ruby, worker_dir)),
        |isolation| environment.server(isolation, framework, text.pace),
    )
}
