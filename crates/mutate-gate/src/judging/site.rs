//! Opens the checkout's sandboxes under the user's settings.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Tree};
use mutate_engine::Options;
use mutate_sandbox::{Cache, Origin, Policy, Site};

use crate::change::Change;
use crate::config::Config;

/// The checkout as the change leaves it, or as it found it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Head,
    Base,
}

fn origin(change: &Change, side: Side) -> Origin {
    let mut origin = Origin {
        root: change.root().to_owned(),
        files: change.tree().files().to_vec(),
        overlay: change.diff.tree.overlay(),
        hidden: change.diff.tree.hidden(),
    };
    let Some(before) = change.diff.before().filter(|_| side == Side::Base) else { return origin };
    origin.files = before.files().to_vec();
    // A lock file that is not committed is no part of the change.
    let new = before
        .touched()
        .filter(|it| before.path_of(it) != Some(it) && it.extension() != Some("lock"));
    for path in new {
        origin.overlay.remove(path);
        origin.hidden.push(path.to_owned());
    }
    origin
        .overlay
        .extend(before.replaced().filter_map(|it| Some((it.to_owned(), before.read(it)?))));
    origin.hidden.retain(|path| !origin.overlay.contains_key(path));
    origin
}

pub(super) fn open_site(
    change: &Change,
    side: Side,
    config: &Config,
    options: &Options<'_>,
    on_wait: &dyn Fn(),
) -> Result<Site, Blocked> {
    let (sandbox, limits) = (&config.sandbox, &config.limits);
    let folder = change.root().join(config.folder());
    let policy = Policy {
        confine: sandbox.confine.unwrap_or(true),
        writable: sandbox.writable.iter().map(|path| folder.join(expand_home(path))).collect(),
        env: sandbox.env.clone(),
        setup: sandbox.setup.clone(),
        teardown: sandbox.teardown.clone(),
        cache_limit: limits.cache_size.0,
        build_time: limits.build_time.0,
        jobs: options.processors,
        deadline: options.deadline,
    };
    let site = Site::open(&Cache::of(change.root())?, origin(change, side), policy, on_wait)?;
    Ok(if side == Side::Base { site.apart_as("base-") } else { site })
}

fn expand_home(path: &Utf8Path) -> Utf8PathBuf {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::try_from(home).ok());
    home.zip(path.strip_prefix("~").ok()).map_or(path.to_owned(), |(home, rest)| home.join(rest))
}
