//! Opens the checkout's sandboxes under the user's settings.

use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Tree};
use mutate_engine::Options;
use mutate_sandbox::{Cache, Checkout, Policy, Sandbox};

use crate::change::Change;
use crate::config::Config;

/// The checkout as the change leaves it, or as it found it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Head,
    Base,
}

/// Whether the base's code or its tests do not build or load, through no fault of the machine.
pub(crate) fn is_unbuildable(error: &Blocked) -> bool {
    match error {
        Blocked::FeatureSet { cause, .. } => is_unbuildable(cause),
        Blocked::BuildFailed { output }
        | Blocked::BaselineFailed { output, .. }
        | Blocked::BaselineHung { output, .. } => !mutate_sandbox::tells_of_a_full_disk(output),
        _ => false,
    }
}

fn checkout(change: &Change, side: Side) -> Checkout {
    let snapshot = Arc::clone(&change.diff.tree);
    let mut checkout = Checkout {
        root: change.root().to_owned(),
        files: change.tree().files().to_vec(),
        overlay: change.diff.tree.overlay(),
        hidden: [change.diff.tree.hidden(), change.diff.removed.clone()].concat(),
        original: Arc::new(move |path| snapshot.original(path)),
    };
    let Some(before) = change.diff.before().filter(|_| side == Side::Base) else { return checkout };
    checkout.files = before.files().to_vec();
    // A lock file that is not committed is no part of the change.
    let new = before
        .touched()
        .filter(|it| before.path_of(it) != Some(it) && it.extension() != Some("lock"));
    for path in new {
        checkout.overlay.remove(path);
        checkout.hidden.push(path.to_owned());
    }
    checkout
        .overlay
        .extend(before.replaced().filter_map(|it| Some((it.to_owned(), before.read(it)?))));
    checkout.hidden.retain(|path| !checkout.overlay.contains_key(path));
    checkout
}

pub(super) fn open_sandbox(
    change: &Change,
    side: Side,
    config: &Config,
    options: &Options<'_>,
    deadline: Option<Instant>,
    on_wait: &dyn Fn(),
) -> Result<Sandbox, Blocked> {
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
        deadline,
    };
    let sandbox =
        Sandbox::open(&Cache::of(change.root())?, checkout(change, side), policy, on_wait)?;
    Ok(if side == Side::Base { sandbox.apart_as("base-") } else { sandbox })
}

fn expand_home(path: &Utf8Path) -> Utf8PathBuf {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::try_from(home).ok());
    home.zip(path.strip_prefix("~").ok()).map_or(path.to_owned(), |(home, rest)| home.join(rest))
}
