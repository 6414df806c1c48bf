//! Opens the checkout's sandboxes under the user's settings.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_engine::Options;
use mutate_sandbox::{Cache, Origin, Policy, Site};

use crate::config::Config;
use crate::progress::Meter;
use crate::submission::Submission;

pub(crate) fn open_site(
    submission: &Submission,
    config: &Config,
    options: &Options,
    meter: &Meter,
) -> Result<Site, Blocked> {
    let origin = Origin {
        root: submission.root().to_owned(),
        files: submission.tree().files().to_vec(),
        overlay: submission.change.tree.overlay(),
        hidden: submission.change.tree.hidden(),
    };
    let (sandbox, limits) = (&config.sandbox, &config.limits);
    let folder = submission.root().join(config.folder());
    let policy = Policy {
        confine: sandbox.confine.unwrap_or(true),
        writable: sandbox.writable.iter().map(|path| folder.join(expand_home(path))).collect(),
        env: sandbox.env.clone(),
        setup: sandbox.setup.clone(),
        teardown: sandbox.teardown.clone(),
        cache_limit: limits.cache_size.0,
        build_time: limits.build_time.0,
        jobs: options.jobs,
        deadline: options.deadline,
    };
    let on_wait = || meter.say("waiting for another run in this checkout");
    Site::open(&Cache::of(submission.root())?, origin, policy, &on_wait)
}

fn expand_home(path: &Utf8Path) -> Utf8PathBuf {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::try_from(home).ok());
    home.zip(path.strip_prefix("~").ok()).map_or(path.to_owned(), |(home, rest)| home.join(rest))
}
