//! The settings that make up the gate. A change cannot loosen them: the stricter side holds.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Notice;
use toml::Table;

use super::loosening::{Loosened, loosened};
use super::{Config, Document, FILE, NewIgnores};

pub(crate) struct Policy {
    /// The head's config, and the base's where that holds too.
    sides: Vec<Config>,
    /// Nothing that the change does to its own gate is held against it.
    pub(crate) accepted: bool,
}

impl Policy {
    pub(crate) fn of(head: &Config, accepted: bool) -> Self {
        Self { sides: vec![head.clone()], accepted }
    }

    /// Holds the head's policy against the base's, and says what a reviewer should know. A base
    /// with no config, or with one that is not TOML, has the defaults.
    pub(crate) fn compare(
        &mut self,
        head: Option<&Document>,
        base: Option<(Utf8PathBuf, Vec<u8>)>,
        files: &[Utf8PathBuf],
    ) -> Vec<Notice> {
        let was = base.as_ref().map(|(path, _)| path.clone());
        let (before, base) =
            base.and_then(|(path, bytes)| read_base(path, bytes)).unwrap_or_default();
        let after: Table = head.and_then(|head| head.parse().ok()).unwrap_or_default();
        let now = self.sides[0].path.as_deref();
        if after == before && now == was.as_deref() {
            return Vec::new();
        }

        let loosened = loosened(&base, &self.sides[0], files);
        let keys = before.keys().chain(after.keys()).map(String::as_str);
        let changed: BTreeSet<_> = keys
            .filter(|key| before.get(*key) != after.get(*key))
            .filter(|key| !loosened.iter().any(|loose| loose.key == *key))
            .collect();
        let mut notices = Vec::from_iter(changed_notice(was.as_deref(), now, &changed));
        if !loosened.is_empty() {
            let each: Vec<_> = loosened.iter().map(Loosened::to_string).collect();
            notices.push(self.notice(&format!("This change loosens {FILE}: {}.", each.join("; "))));
        }
        if !self.accepted {
            self.sides.push(base);
        }
        notices
    }

    /// For something that the change does to loosen its gate.
    pub(crate) fn notice(&self, what: &str) -> Notice {
        if self.accepted {
            Notice::new("policy_accepted", format!("{what} That was applied."))
        } else {
            let next = "That was not applied. After a review, --accept-policy-change applies it.";
            Notice::new("policy_loosened", format!("{what} {next}"))
        }
    }

    /// The base's config, where it differs from the head's and holds too.
    pub(crate) fn base(&self) -> Option<&Config> {
        self.sides.get(1)
    }

    /// How one side builds and tests, under the limits and the features of the stricter.
    pub(crate) fn tightened(&self, side: &Config) -> Config {
        let mut config = side.clone();
        for Config { limits, rust, .. } in &self.sides {
            config.limits.time.0 = config.limits.time.0.max(limits.time.0);
            config.limits.memory.0 = config.limits.memory.0.max(limits.memory.0);
            config.limits.output.0 = config.limits.output.0.max(limits.output.0);
            config.rust.skip_features.retain(|feature| rust.skip_features.contains(feature));
        }
        config
    }

    pub(crate) fn threshold(&self) -> f64 {
        self.sides.iter().map(|side| side.threshold.0).fold(0.0, f64::max)
    }

    pub(crate) fn admits(&self, path: &Utf8Path) -> bool {
        self.sides.iter().any(|side| side.admits(path))
    }

    pub(crate) fn uses(&self, operator: &str) -> bool {
        self.sides.iter().any(|side| side.operators.has(operator))
    }

    pub(crate) fn reviews_new_ignores(&self) -> bool {
        self.sides.iter().any(|side| side.new_ignores == NewIgnores::Review)
    }
}

/// The base's table, and those of its keys that are valid. A mistake in one must neither block the
/// change that repairs it nor let that change loosen the rest.
fn read_base(path: Utf8PathBuf, bytes: Vec<u8>) -> Option<(Table, Config)> {
    let table: Table = Document::new(path.clone(), bytes).ok()?.parse().ok()?;
    let mut valid = table.clone();
    valid.retain(|key, value| {
        Table::from_iter([(key.to_owned(), value.clone())]).try_into::<Config>().is_ok()
    });
    Some((table, Config { path: Some(path), ..valid.try_into().ok()? }))
}

fn changed_notice(
    was: Option<&Utf8Path>,
    now: Option<&Utf8Path>,
    keys: &BTreeSet<&str>,
) -> Option<Notice> {
    let Some(was) = was else {
        return Some(Notice::new("config_added", format!("This change adds {}.", now?)));
    };
    let message = match now {
        None => format!("This change removes {was}."),
        Some(now) if now != was => format!("This change puts {now} in the place of {was}."),
        Some(_) if keys.is_empty() => return None,
        Some(_) => {
            let keys: Vec<_> = keys.iter().map(|key| format!("`{key}`")).collect();
            format!("This change edits {} in {was}.", keys.join(", "))
        }
    };
    Some(Notice::new("config_changed", message))
}
