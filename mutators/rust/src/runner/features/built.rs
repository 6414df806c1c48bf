//! The sets of features that the user's own `cargo test` has built.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::Deserialize;

use super::sets::FeatureSet;
use crate::runner::seed::names;
use crate::runner::workspace::Member;

/// What Cargo notes of one build of one crate.
#[derive(Deserialize)]
struct Fingerprint {
    /// A list in JSON.
    features: String,
}

/// Those with the fewest features come first. `target` is the folder that Cargo builds in.
pub(super) fn sets(target: &Utf8Path, members: &[Member]) -> Vec<FeatureSet> {
    let mut sets = BTreeSet::new();
    for folder in names(target).iter().map(|profile| target.join(profile).join(".fingerprint")) {
        for unit in names(&folder) {
            let package = unit.rsplit_once('-').map(|it| it.0);
            let Some(member) = members.iter().position(|it| Some(&*it.name) == package) else {
                continue;
            };
            let is_of_a_test = |name: &String| name.starts_with("test-") && name.ends_with(".json");
            let file = names(&folder.join(&unit)).into_iter().find(is_of_a_test);
            let features = file.and_then(|file| features_in(&folder.join(&unit).join(file)));
            let known = features
                .into_iter()
                .flatten()
                .filter(|it| members[member].features.contains_key(it));
            sets.insert(FeatureSet::on(known.map(|name| (member, name))));
        }
    }
    let mut sets = Vec::from_iter(sets);
    sets.sort_by_key(|set| set.on.len());
    sets
}

fn features_in(file: &Utf8Path) -> Option<Vec<String>> {
    let fingerprint: Fingerprint = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    serde_json::from_str(&fingerprint.features).ok()
}
