//! Finds the build that compiles a line whose condition features alone do not decide: it names
//! `debug_assertions`, or an option that a build script may set. Cargo is asked about each candidate.

use std::collections::HashMap;

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use mutate_core::Blocked;

use super::needs::{Needs, Requirement};
use super::sets::{ASSERTIONS, Feature, Profile, Set};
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
    Set(Set),
    Nothing,
    /// Cargo did not answer even about the build that was made.
    Unknown,
}

pub(super) struct Probe<'a> {
    needs: &'a Needs<'a>,
    cargo: Cargo<'a>,
    /// By member and set. None where a build script fails.
    seen: HashMap<(usize, Set), Option<Options>>,
    /// The sets that serve some line already, and so cost no further build.
    found: Vec<Set>,
}

impl Needs<'_> {
    /// Whether some other build could compile a mutant that one with its features did not.
    pub(super) fn is_worth_probing(&self, need: &Requirement<'_>) -> bool {
        !need.ways.is_empty()
            && (names(&need.condition, &|name| name == ASSERTIONS) || self.may_be_scripted(need))
    }

    fn may_be_scripted(&self, need: &Requirement<'_>) -> bool {
        let is_custom = |name: &str| !OF_TOOLS.contains(&name) && !name.starts_with("target_");
        self.workspace.members[need.member].has_build_script && names(&need.condition, &is_custom)
    }
}

impl<'a> Probe<'a> {
    pub(super) fn new(needs: &'a Needs<'a>, cargo: Cargo<'a>) -> Self {
        Self { needs, cargo, seen: HashMap::new(), found: Vec::new() }
    }

    /// For a mutant that the build with `tried` left out.
    pub(super) fn search(&mut self, need: &Requirement<'_>, tried: &Set) -> Result<Found, Blocked> {
        let Some(options) = self.options(need.member, tried)? else { return Ok(Found::Unknown) };
        if options.satisfy_in_some_crate(&need.condition) {
            return Ok(Found::Nothing);
        }
        let flipped = Profile::Assertions(!options.satisfy_name(ASSERTIONS));
        let in_profile = |set: &Set, profile| Set { profile, ..set.clone() };
        let own = || need.ways.iter().map(|way| way.set.clone());
        let mut sets = Vec::from_iter(self.found.iter().cloned().chain(own()));
        sets.extend(own().map(|set| in_profile(&set, flipped)));
        let mut found = self.first(need, sets)?;
        if self.needs.may_be_scripted(need) {
            let base = &need.ways[0].set;
            let names_assertions = names(&need.condition, &|name| name == ASSERTIONS);
            for profile in
                [Profile::Configured].into_iter().chain(names_assertions.then_some(flipped))
            {
                if found.is_none() {
                    found = self.by_features(need, &in_profile(base, profile))?;
                }
            }
            if found.is_none() {
                found = self.first(need, [in_profile(base, Profile::Release)])?;
            }
        }
        self.found.extend(found.clone().filter(|set| !self.found.contains(set)));
        Ok(found.map_or(Found::Nothing, Found::Set))
    }

    /// Tries one feature more or less, none of the default ones, all, and then some pairs.
    fn by_features(&mut self, need: &Requirement<'_>, base: &Set) -> Result<Option<Set>, Blocked> {
        let (features, member) = (self.needs.features, need.member);
        let removable = features.removable(member, base);
        let others = Vec::from_iter(features.of(member).filter(|it| !removable.contains(it)));
        let with = |more: &[Feature]| base.with(&Set::on(more.iter().cloned()));
        let without = removable.iter().map(|it| base.with(&Set::off([it.clone()])));
        let bare = base.with(&Set::off(removable.clone()));
        let simple = Vec::from_iter(others.chunks(1).map(with).chain(without).chain([bare]));
        if let Some(set) = self.first(need, simple)? {
            return Ok(Some(set));
        }

        let mut usable = Vec::new();
        for feature in others {
            let alone = with(std::slice::from_ref(&feature));
            if features.is_possible(&alone) && self.options(member, &alone)?.is_some() {
                usable.push(feature);
            }
        }
        if self.first(need, [with(&usable)])?.is_some() {
            // Each feature that is left out is one less that might not build.
            for feature in usable.clone() {
                let fewer = Vec::from_iter(usable.iter().filter(|it| **it != feature).cloned());
                if self.first(need, [with(&fewer)])?.is_some() {
                    usable = fewer;
                }
            }
            return self.first(need, [with(&usable)]);
        }

        // One in place of the default features, as for a choice of back ends.
        let instead = |it: &Feature| {
            let set = with(std::slice::from_ref(it));
            set.with(&Set::off(features.removable(member, &set)))
        };
        let pairs = usable.iter().enumerate().flat_map(|(at, first)| {
            usable[..at].iter().map(|second| with(&[first.clone(), second.clone()]))
        });
        self.first(need, usable.iter().map(instead).chain(pairs.take(MOST_PAIRS)))
    }

    /// The first of these sets that the policy allows, and that meets the condition.
    fn first(
        &mut self,
        need: &Requirement<'_>,
        sets: impl IntoIterator<Item = Set>,
    ) -> Result<Option<Set>, Blocked> {
        let needs = self.needs;
        for set in sets.into_iter().filter(|set| needs.features.is_possible(set)) {
            let options = self.options(need.member, &set)?;
            if options.is_some_and(|it| it.satisfy_in_some_crate(&need.condition))
                && !needs.needs_nightly(need.member, &set)
            {
                return Ok(Some(set));
            }
        }
        Ok(None)
    }

    fn options(&mut self, member: usize, set: &Set) -> Result<Option<&Options>, Blocked> {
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
