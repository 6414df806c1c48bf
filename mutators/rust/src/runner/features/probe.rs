//! Finds the build that compiles a line whose condition features alone do not decide: it names
//! `debug_assertions`, or an option that a build script may set. Cargo is asked about each candidate.

use std::collections::HashMap;

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use mutate_core::Blocked;

use super::needs::{Needs, Requirement};
use super::sets::{ASSERTIONS, Feature, FeatureSet, Profile};
use crate::runner::cargo::Cargo;
use crate::runner::conditions::Options;

/// How many sets with two more features are tried, when no simpler one will do.
const MOST_PAIRS: usize = 45;

/// Options that the compiler or another tool sets, and no build script.
const OF_TOOLS: [&str; 12] = [
    ASSERTIONS, "clippy", "doc", "docsrs", "doctest", "feature", "miri", "panic", "rustfmt",
    "test", "unix", "windows",
];

pub(super) enum Found {
    Set(FeatureSet),
    Nothing,
    /// Cargo did not answer even about the build that was made.
    Unknown,
}

pub(super) struct Probe<'a> {
    needs: &'a Needs<'a>,
    cargo: Cargo<'a>,
    /// By member and set. None where a build script fails.
    seen: HashMap<(usize, FeatureSet), Option<Options>>,
    /// The sets that serve some line already, and so cost no further build.
    found: Vec<FeatureSet>,
}

impl Needs<'_> {
    /// Whether some other build could compile a mutant that one with its features did not.
    pub(super) fn is_worth_probing(&self, requirement: &Requirement<'_>) -> bool {
        !requirement.choices.is_empty()
            && (names(&requirement.condition, &|name| name == ASSERTIONS)
                || self.may_be_scripted(requirement))
    }

    fn may_be_scripted(&self, requirement: &Requirement<'_>) -> bool {
        let is_custom = |name: &str| !OF_TOOLS.contains(&name) && !name.starts_with("target_");
        self.workspace.members[requirement.member].has_build_script
            && names(&requirement.condition, &is_custom)
    }
}

impl<'a> Probe<'a> {
    pub(super) fn new(needs: &'a Needs<'a>, cargo: Cargo<'a>) -> Self {
        Self { needs, cargo, seen: HashMap::new(), found: Vec::new() }
    }

    /// For a mutant that the build with `tried` left out.
    pub(super) fn search(
        &mut self,
        requirement: &Requirement<'_>,
        tried: &FeatureSet,
    ) -> Result<Found, Blocked> {
        let Some(options) = self.options(requirement.member, tried)? else {
            return Ok(Found::Unknown);
        };
        if options.satisfy_in_some_crate(&requirement.condition) {
            return Ok(Found::Nothing);
        }
        let flipped = Profile::Assertions(!options.satisfy_name(ASSERTIONS));
        let in_profile = |set: &FeatureSet, profile| FeatureSet { profile, ..set.clone() };
        let own = || requirement.choices.iter().map(|choice| choice.set.clone());
        let mut sets = Vec::from_iter(self.found.iter().cloned().chain(own()));
        sets.extend(own().map(|set| in_profile(&set, flipped)));
        let mut found = self.first(requirement, sets)?;
        if self.needs.may_be_scripted(requirement) {
            let base = &requirement.choices[0].set;
            let names_assertions = names(&requirement.condition, &|name| name == ASSERTIONS);
            for profile in
                [Profile::Configured].into_iter().chain(names_assertions.then_some(flipped))
            {
                if found.is_none() {
                    found = self.by_features(requirement, &in_profile(base, profile))?;
                }
            }
            if found.is_none() {
                found = self.first(requirement, [in_profile(base, Profile::Release)])?;
            }
        }
        self.found.extend(found.clone().filter(|set| !self.found.contains(set)));
        Ok(found.map_or(Found::Nothing, Found::Set))
    }

    /// Tries one feature more or less, none of the default ones, all, and then some pairs.
    fn by_features(
        &mut self,
        requirement: &Requirement<'_>,
        base: &FeatureSet,
    ) -> Result<Option<FeatureSet>, Blocked> {
        let (features, member) = (self.needs.features, requirement.member);
        let removable = features.removable(member, base);
        let others = Vec::from_iter(features.of(member).filter(|it| !removable.contains(it)));
        let with = |more: &[Feature]| base.with(&FeatureSet::on(more.iter().cloned()));
        let without = removable.iter().map(|it| base.with(&FeatureSet::off([it.clone()])));
        let bare = base.with(&FeatureSet::off(removable.clone()));
        let simple = Vec::from_iter(others.chunks(1).map(with).chain(without).chain([bare]));
        if let Some(set) = self.first(requirement, simple)? {
            return Ok(Some(set));
        }

        let mut usable = Vec::new();
        for feature in others {
            let alone = with(std::slice::from_ref(&feature));
            if features.is_possible(&alone) && self.options(member, &alone)?.is_some() {
                usable.push(feature);
            }
        }
        if self.first(requirement, [with(&usable)])?.is_some() {
            // Each feature that is left out is one less that might not build.
            for feature in usable.clone() {
                let fewer = Vec::from_iter(usable.iter().filter(|it| **it != feature).cloned());
                if self.first(requirement, [with(&fewer)])?.is_some() {
                    usable = fewer;
                }
            }
            return self.first(requirement, [with(&usable)]);
        }

        // One in place of the default features, as for a choice of back ends.
        let instead = |it: &Feature| {
            let set = with(std::slice::from_ref(it));
            set.with(&FeatureSet::off(features.removable(member, &set)))
        };
        let pairs = usable.iter().enumerate().flat_map(|(at, first)| {
            usable[..at].iter().map(|second| with(&[first.clone(), second.clone()]))
        });
        self.first(requirement, usable.iter().map(instead).chain(pairs.take(MOST_PAIRS)))
    }

    /// The first of these sets that the policy allows, and that meets the condition.
    fn first(
        &mut self,
        requirement: &Requirement<'_>,
        sets: impl IntoIterator<Item = FeatureSet>,
    ) -> Result<Option<FeatureSet>, Blocked> {
        let needs = self.needs;
        for set in sets.into_iter().filter(|set| needs.features.is_possible(set)) {
            let options = self.options(requirement.member, &set)?;
            if options.is_some_and(|it| it.satisfy_in_some_crate(&requirement.condition))
                && !needs.needs_nightly(requirement.member, &set)
            {
                return Ok(Some(set));
            }
        }
        Ok(None)
    }

    fn options(&mut self, member: usize, set: &FeatureSet) -> Result<Option<&Options>, Blocked> {
        let (Needs { features, workspace, .. }, key) = (self.needs, (member, set.clone()));
        if !self.seen.contains_key(&key) {
            let settings = features.settings(set, &[member].into(), true, &workspace.root);
            let options = self.cargo.options_under(&settings, &workspace.members[member])?;
            self.seen.insert(key.clone(), options);
        }
        Ok(self.seen[&key].as_ref())
    }
}

fn names(condition: &CfgExpr, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match condition {
        CfgExpr::True | CfgExpr::False => false,
        CfgExpr::Not(inner) => names(inner, is_wanted),
        CfgExpr::All(parts) | CfgExpr::Any(parts) => parts.iter().any(|it| names(it, is_wanted)),
        CfgExpr::Value(Cfg::Name(name) | Cfg::KeyPair(name, _)) => is_wanted(name.as_str()),
    }
}
