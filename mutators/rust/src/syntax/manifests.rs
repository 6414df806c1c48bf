//! What an edit to a manifest, or to nextest's settings, can do to the tests.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutate_core::Effect;
use toml::{Table, Value};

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
