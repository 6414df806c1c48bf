//! The settings that make up the gate. A change cannot loosen them: the stricter side holds.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Notice, OPERATORS, some_of};
use toml::Table;

use super::{Config, Document, FILE, NewIgnores};

const KEYS: [&str; 5] = ["threshold", "include", "exclude", "operators", "new-ignores"];

pub(crate) struct Policy {
    /// The head's config, and the base's where that holds too.
    sides: Vec<Config>,
}

impl Policy {
    pub(crate) fn of(head: &Config) -> Self {
        Self { sides: vec![head.clone()] }
    }

    /// Holds the head's policy against the base's, and says what a reviewer should know.
    pub(crate) fn compare(
        &mut self,
        head: Option<&Document>,
        base: Option<(Utf8PathBuf, Vec<u8>)>,
        files: &[Utf8PathBuf],
        accept: bool,
    ) -> Vec<Notice> {
        let Some((path, bytes)) = base else {
            let first = |head: &Document| format!("This change adds {}, which applies.", head.path);
            return Vec::from_iter(head.map(|head| Notice::new("config_added", first(head))));
        };
        let Some((before, base)) = read_base(&path, bytes) else {
            let message = format!("The base's {path} is not valid, so this change's applies.");
            return vec![Notice::new("config_changed", message)];
        };
        let after: Table = head.and_then(|head| head.parse().ok()).unwrap_or_default();
        let now = self.sides[0].path.as_deref();
        if after == before && now == Some(&path) {
            return Vec::new();
        }

        let loosened = loosened(&base, &self.sides[0], files);
        let keys = before.keys().chain(after.keys()).map(String::as_str);
        let changed: BTreeSet<_> = keys
            .filter(|key| before.get(*key) != after.get(*key))
            .filter(|key| !loosened.iter().any(|(loose, _)| loose == key))
            .collect();
        let mut notices = Vec::from_iter(changed_notice(&path, now, &changed));
        if !loosened.is_empty() {
            notices.push(loosened_notice(&loosened, accept));
        }
        if !accept {
            self.sides.push(base);
        }
        notices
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

/// The base's table, and those of its policy keys that are valid. A mistake elsewhere in the file
/// must neither block the change that repairs it nor let that change loosen the rest.
fn read_base(path: &Utf8Path, bytes: Vec<u8>) -> Option<(Table, Config)> {
    let table: Table = Document::new(path.to_owned(), bytes).ok()?.parse().ok()?;
    let mut policy = table.clone();
    policy.retain(|key, value| {
        let alone = Table::from_iter([(key.to_owned(), value.clone())]);
        KEYS.contains(&key) && alone.try_into::<Config>().is_ok()
    });
    Some((table, Config { path: Some(path.to_owned()), ..policy.try_into().ok()? }))
}

/// Each key that `head` loosens, and how.
fn loosened(base: &Config, head: &Config, files: &[Utf8PathBuf]) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    let (before, after) = (base.threshold.0, head.threshold.0);
    if after < before {
        found.push(("threshold", format!("lowered from {before} to {after}")));
    }
    let lost: Vec<_> = files.iter().filter(|f| base.admits(f) && !head.admits(f)).collect();
    let left_out: Vec<_> = lost.iter().filter(|file| !head.includes(file)).collect();
    if !left_out.is_empty() {
        found.push(("include", format!("narrowed to leave out {}", some_of(left_out))));
    }
    for pattern in &head.exclude {
        if lost.iter().any(|file| pattern.matches(head.folder(), file)) {
            found.push(("exclude", format!("widened by \"{}\"", pattern.text)));
        }
    }
    let families = ["default"].iter().chain(OPERATORS);
    let dropped: Vec<_> =
        families.filter(|name| base.operators.has(name) && !head.operators.has(name)).collect();
    if !dropped.is_empty() {
        found.push(("operators", format!("narrowed to leave out {}", some_of(dropped))));
    }
    if (base.new_ignores, head.new_ignores) == (NewIgnores::Review, NewIgnores::Allow) {
        found.push(("new-ignores", "changed from \"review\" to \"allow\"".to_owned()));
    }
    found
}

fn loosened_notice(loosened: &[(&str, String)], accept: bool) -> Notice {
    let each: Vec<_> = loosened.iter().map(|(key, how)| format!("`{key}` {how}")).collect();
    let what = format!("This change loosens {FILE}: {}.", each.join("; "));
    if accept {
        Notice::new("policy_accepted", format!("{what} That was applied."))
    } else {
        let next = "That was not applied. After a review, --accept-policy-change applies it.";
        Notice::new("policy_loosened", format!("{what} {next}"))
    }
}

fn changed_notice(was: &Utf8Path, now: Option<&Utf8Path>, keys: &BTreeSet<&str>) -> Option<Notice> {
    let message = match now {
        None => format!("This change removes {was}."),
        Some(now) if now != was => format!("This change puts {now} in the place of {was}."),
        Some(_) if keys.is_empty() => return None,
        Some(_) => {
            let keys: Vec<_> = keys.iter().map(|key| format!("`{key}`")).collect();
            format!("This change edits {} in {was}, which applies.", keys.join(", "))
        }
    };
    Some(Notice::new("config_changed", message))
}
