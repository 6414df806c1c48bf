//! What Cargo's manifests say of the tests: whose code they can run, and what an edit to a manifest
//! or to nextest's settings can do to them.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Effect, Tree};
use toml::{Table, Value};

use super::role::Roles;
use super::shapes::among;

/// The keys of a target that say whether its tests run.
const SELECTING: &str = "test doctest required-features path";
/// The keys of a target or a profile that say what they notice.
const NOTICING: &str = "harness overflow-checks debug-assertions";

/// A value, after the keys that lead to it. Each member of a list is one.
type Setting = (Vec<String>, String);

pub(super) fn effect(path: &Utf8Path, texts: &dyn Fn() -> [String; 2]) -> Option<Effect> {
    let name = path.file_name().filter(|it| matches!(*it, "Cargo.toml" | "nextest.toml"))?;
    let [old, new] = texts().map(|text| settings(text.parse().unwrap_or_default()));
    if name != "Cargo.toml" {
        return (old != new).then_some(Effect::Selects);
    }
    let effect = |setting: &Setting| {
        let keys = Vec::from_iter(setting.0.iter().map(String::as_str));
        let had_any = || old.iter().any(|it| it.0 == setting.0);
        match keys[..] {
            ["profile", "release" | "bench", ..] => None,
            ["lib" | "bin" | "test" | "example" | "profile", .., key] if among(key, NOTICING) => {
                Some(Effect::Replaces)
            }
            ["lib" | "bin" | "test" | "example", .., key] if among(key, SELECTING) => {
                Some(Effect::Selects)
            }
            ["workspace", "members"] if new.contains(setting) => None,
            ["workspace", "default-members"] if new.contains(setting) && had_any() => None,
            ["workspace", "members" | "default-members" | "exclude"]
            | ["package", "autotests"]
            | ["features", "default"] => Some(Effect::Selects),
            _ => None,
        }
    };
    // The tests of a package that comes or goes speak for themselves.
    let effects = old
        .symmetric_difference(&new)
        .filter(|_| !old.is_empty() && !new.is_empty())
        .filter_map(effect);
    effects.min()
}

fn settings(manifest: Table) -> BTreeSet<Setting> {
    let mut settings = BTreeSet::new();
    flatten(Vec::new(), Value::Table(manifest), &mut settings);
    settings
}

/// A tree's manifests, by their folders.
pub(super) struct Packages(BTreeMap<Utf8PathBuf, Package>);

#[derive(Default)]
struct Package {
    is_a_workspace: bool,
    has_code: bool,
    /// Some manifest names it by its path, as a dependency or a patch.
    is_used: bool,
}

impl Packages {
    pub(super) fn of(roles: &Roles, tree: &dyn Tree) -> Self {
        let mut packages = BTreeMap::<_, Package>::new();
        for manifest in tree.files().iter().filter(|it| it.ends_with("Cargo.toml")) {
            let folder = manifest.parent().unwrap_or(manifest);
            let table = roles.manifest(tree, folder);
            let has = |key| table.contains_key(key);
            let package = packages.entry(folder.to_owned()).or_default();
            (package.is_a_workspace, package.has_code) = (has("workspace"), has("package"));
            for (keys, path) in settings(Table::clone(&table))
                .iter()
                .filter(|it| it.0.last().is_some_and(|it| it == "path"))
            {
                if keys.iter().any(|it| it.ends_with("dependencies") || it == "patch") {
                    packages
                        .entry(mutate_core::normalise(&folder.join(path)))
                        .or_default()
                        .is_used = true;
                }
            }
        }
        Self(packages)
    }

    /// Only its own tests run a package that none depends on, such as a fuzzer. The settings
    /// of a workspace may bear on each member.
    pub(super) fn may_test(&self, file: &Utf8Path, source: &Utf8Path) -> bool {
        let owner = |path: &Utf8Path| path.ancestors().find_map(|it| self.0.get_key_value(it));
        owner(file).zip(owner(source)).is_none_or(|(tests, code)| {
            let is_for_all = file.extension() == Some("toml") || !tests.1.has_code;
            tests.0 == code.0
                || code.1.is_used
                || is_for_all && tests.1.is_a_workspace && !code.1.is_a_workspace
        })
    }
}

fn flatten(keys: Vec<String>, value: Value, settings: &mut BTreeSet<Setting>) {
    let below = |key: &str| [keys.clone(), vec![key.to_owned()]].concat();
    match value {
        Value::Table(table) => {
            table.into_iter().for_each(|(key, value)| flatten(below(&key), value, settings))
        }
        Value::Array(members) => members.into_iter().for_each(|member| {
            let name = member.get("name").and_then(Value::as_str);
            flatten(name.map_or_else(|| keys.clone(), below), member, settings);
        }),
        value => {
            _ = settings
                .insert((keys, value.as_str().map_or_else(|| format!("{value:?}"), str::to_owned)))
        }
    }
}
