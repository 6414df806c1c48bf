//! Sets of Cargo features: which make a condition hold, and how Cargo is asked for one.

use std::collections::BTreeSet;

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};

use crate::runner::Settings;
use crate::runner::conditions::Options;
use crate::runner::workspace::Member;

/// A condition may hold in more ways than are worth trying.
const MOST_CHOICES: usize = 64;

/// A member's place in its workspace, and one of its features.
pub(super) type Feature = (usize, String);

/// The option that a profile sets. `skip-features` may name it, as if it were a feature.
pub(super) const ASSERTIONS: &str = "debug_assertions";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Profile {
    #[default]
    Configured,
    /// The same, with debug assertions on or off in the workspace's own crates.
    Assertions(bool),
    Release,
}

impl Profile {
    /// How a user would ask `cargo test` for it. `configured` is the profile in `test-args`.
    pub(super) fn argument(self, configured: Option<&str>) -> Option<String> {
        match self {
            Self::Configured => None,
            Self::Assertions(on) => {
                let name = configured.unwrap_or("test");
                Some(format!("--config=profile.{name}.debug-assertions={on}"))
            }
            Self::Release => Some("--release".to_owned()),
        }
    }

    /// The same for `cargo build` too, and with dependencies that stay as they are built.
    fn arguments(self, configured: Option<&str>) -> Vec<String> {
        let mut arguments = Vec::from_iter(self.argument(configured));
        if let Self::Assertions(on) = self {
            let name = configured.unwrap_or("dev");
            arguments.extend(self.argument(Some(name)));
            arguments.push(format!("--config=profile.{name}.package.'*'.debug-assertions={}", !on));
        }
        arguments
    }
}

/// How a build differs from the one that the config asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FeatureSet {
    pub(super) on: BTreeSet<Feature>,
    pub(super) off: BTreeSet<Feature>,
    pub(super) profile: Profile,
}

impl FeatureSet {
    pub(super) fn on(features: impl IntoIterator<Item = Feature>) -> Self {
        Self { on: features.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn off(features: impl IntoIterator<Item = Feature>) -> Self {
        Self { off: features.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn with(&self, other: &Self) -> Self {
        let profile = self.profile.max(other.profile);
        Self { on: &self.on | &other.on, off: &self.off | &other.off, profile }
    }
}

/// How far features and the platform alone decide a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    #[default]
    Certain,
    /// It holds unless flags or a build script say otherwise, as `not(weaver)` does.
    Usual,
    /// It holds only if they say so.
    Unusual,
}

/// One way for a condition to hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FeatureChoice {
    pub(super) certainty: Certainty,
    pub(super) set: FeatureSet,
}

pub(super) struct Features<'a> {
    members: &'a [Member],
    settings: &'a Settings,
    /// Asked only about a condition that names the platform.
    platform: &'a dyn Fn() -> &'a Options,
    /// What the config turns on by itself, and all that follows from that.
    roots: BTreeSet<Feature>,
    configured: BTreeSet<Feature>,
    skipped: BTreeSet<Feature>,
}

impl<'a> Features<'a> {
    pub(super) fn new(
        members: &'a [Member],
        settings: &'a Settings,
        platform: &'a dyn Fn() -> &'a Options,
    ) -> Self {
        let named = |names: &[String]| -> BTreeSet<_> {
            let names: Vec<_> = names.iter().flat_map(|list| list.split([',', ' '])).collect();
            let is_named = |(member, name): &Feature| {
                names.contains(&name.as_str())
                    || names.contains(&format!("{}/{name}", members[*member].name).as_str())
            };
            all_of(members).filter(is_named).collect()
        };
        let mut roots = named(&settings.features);
        roots.extend(all_of(members).filter(|(_, name)| {
            settings.all_features || name == "default" && !settings.no_default_features
        }));
        let (configured, skipped) = (BTreeSet::new(), named(&settings.skip_features));
        let features = Self { members, settings, platform, roots, configured, skipped };
        Self { configured: features.closure(features.roots.clone()), ..features }
    }

    pub(super) fn of(&self, member: usize) -> impl Iterator<Item = Feature> + use<'a> {
        all_of(self.members).filter(move |feature| feature.0 == member)
    }

    /// The ways for a condition in a member's code to have this value, the simplest first.
    pub(super) fn choices(
        &self,
        member: usize,
        condition: &CfgExpr,
        value: bool,
    ) -> Vec<FeatureChoice> {
        let free = |certainty| vec![FeatureChoice { certainty, set: FeatureSet::default() }];
        let only_if =
            |holds: bool| if holds == value { free(Certainty::Certain) } else { Vec::new() };
        let mut choices = match (condition, value) {
            (CfgExpr::True | CfgExpr::False, _) => only_if(*condition == CfgExpr::True),
            (CfgExpr::Not(inner), _) => self.choices(member, inner, !value),
            (CfgExpr::All(parts), true) | (CfgExpr::Any(parts), false) => {
                parts.iter().fold(free(Certainty::Certain), |all, part| {
                    both(&all, &self.choices(member, part, value))
                })
            }
            (CfgExpr::All(parts) | CfgExpr::Any(parts), _) => {
                parts.iter().flat_map(|part| self.choices(member, part, value)).collect()
            }
            (CfgExpr::Value(Cfg::KeyPair(key, name)), _)
                if key == "feature" && self.members[member].features.contains_key(name) =>
            {
                let feature = [(member, name.clone())];
                let set = if value { FeatureSet::on(feature) } else { FeatureSet::off(feature) };
                vec![FeatureChoice { certainty: Certainty::Certain, set }]
            }
            (CfgExpr::Value(option @ (Cfg::Name(key) | Cfg::KeyPair(key, _))), _) => {
                match key.as_str() {
                    "unix"
                    | "windows"
                    | "target_os"
                    | "target_family"
                    | "target_arch"
                    | "target_env"
                    | "target_vendor"
                    | "target_endian"
                    | "target_pointer_width" => only_if((self.platform)().has(option)),
                    "test" => free(Certainty::Usual),
                    "debug_assertions" | "panic" | "target_feature" | "target_has_atomic"
                        if (self.platform)().has(option) == value =>
                    {
                        free(Certainty::Usual)
                    }
                    _ => free(if value { Certainty::Unusual } else { Certainty::Usual }),
                }
            }
        };
        choices.sort_by_cached_key(|choice| (choice.certainty, self.distance(&choice.set)));
        choices.truncate(MOST_CHOICES);
        choices
    }

    /// How many features a set turns on or off that the config does not. Turning off costs more.
    fn distance(&self, set: &FeatureSet) -> (usize, usize) {
        (
            set.off.intersection(&self.configured).count(),
            set.on.difference(&self.configured).count(),
        )
    }

    pub(super) fn is_configured(&self, set: &FeatureSet) -> bool {
        self.distance(set) == (0, 0) && set.profile == Profile::Configured
    }

    /// Whether it does without something that the config turns on.
    pub(super) fn drops(&self, set: &FeatureSet) -> bool {
        !set.off.is_disjoint(&self.configured)
    }

    /// Whether Cargo can be asked for it, and the policy allows that.
    pub(super) fn is_possible(&self, set: &FeatureSet) -> bool {
        let enabled = self.enabled(set);
        let is_fixed = self.settings.skip_features.iter().any(|name| name == ASSERTIONS);
        let is_profile_allowed = match set.profile {
            Profile::Configured => true,
            Profile::Assertions(_) => !is_fixed,
            Profile::Release => !is_fixed && self.settings.profile().is_none(),
        };
        is_profile_allowed
            && enabled.is_disjoint(&set.off)
            && self.skipped.is_disjoint(&(&enabled ^ &self.configured))
    }

    /// Whether a build with `set` is one that `choice` asks for.
    pub(super) fn meets(&self, set: &FeatureSet, choice: &FeatureChoice) -> bool {
        let enabled = self.enabled(set);
        choice.set.on.is_subset(&enabled)
            && choice.set.off.is_disjoint(&enabled)
            && [Profile::Configured, set.profile].contains(&choice.set.profile)
    }

    /// Of a member's features that the config turns on, those that `set` does not need.
    pub(super) fn removable(&self, member: usize, set: &FeatureSet) -> BTreeSet<Feature> {
        let needed = self.closure(set.on.clone());
        self.configured
            .iter()
            .filter(|it| it.0 == member && !needed.contains(it))
            .cloned()
            .collect()
    }

    fn enabled(&self, set: &FeatureSet) -> BTreeSet<Feature> {
        self.closure(&self.kept(set) | &set.on)
    }

    /// As much of what the config turns on as leaves `set`'s features off.
    fn kept(&self, set: &FeatureSet) -> BTreeSet<Feature> {
        if !self.drops(set) {
            return self.roots.clone();
        }
        let is_clear = |it: &&Feature| self.closure([(*it).clone()].into()).is_disjoint(&set.off);
        self.configured.iter().filter(is_clear).cloned().collect()
    }

    fn closure(&self, mut features: BTreeSet<Feature>) -> BTreeSet<Feature> {
        let mut next = Vec::from_iter(features.clone());
        while let Some((member, name)) = next.pop() {
            for entry in &self.members[member].features[&name] {
                let (owner, name) = match entry.split_once('/') {
                    Some((owner, name)) => {
                        (self.members.iter().position(|it| it.name == owner), name)
                    }
                    None => (Some(member), entry.as_str()),
                };
                let feature = owner
                    .filter(|it| self.members[*it].features.contains_key(name))
                    .map(|it| (it, name.to_owned()));
                next.extend(feature.filter(|it| features.insert(it.clone())));
            }
        }
        features
    }

    /// The settings for a build with `set`. Other members could turn on what it has off, so then
    /// only those that it names are tested, and the `holders` of the change.
    pub(super) fn settings(
        &self,
        set: &FeatureSet,
        holders: &BTreeSet<usize>,
        alone: bool,
        root: &camino::Utf8Path,
    ) -> Settings {
        let mut settings = self.settings.clone();
        settings.test_args.splice(..0, set.profile.arguments(self.settings.profile()));
        let mut wanted = &set.on - &self.configured;
        let drops = self.drops(set);
        let members = set.on.iter().chain(&set.off).map(|it| it.0).chain(holders.iter().copied());
        let members: BTreeSet<_> = members.collect();
        if drops {
            wanted = &set.on | &self.kept(set);
            wanted.retain(|feature| members.contains(&feature.0));
            (settings.features, settings.all_features, settings.no_default_features) =
                (Vec::new(), false, true);
        }
        if (drops || alone) && self.members.len() > 1 && !settings.selects_packages() {
            settings.test_args.splice(
                ..0,
                members.iter().map(|it| format!("--package={}", self.members[*it].spec)),
            );
        }
        // The first resolver does not know the root package by its name.
        settings.features.extend(wanted.into_iter().map(|(member, name)| {
            match &self.members[member] {
                Member { dir, .. } if dir == root => name,
                Member { name: package, .. } => format!("{package}/{name}"),
            }
        }));
        settings
    }
}

fn all_of(members: &[Member]) -> impl Iterator<Item = Feature> {
    let each = members.iter().enumerate();
    each.flat_map(|(index, member)| member.features.keys().map(move |name| (index, name.clone())))
}

/// The ways for two conditions to hold at once.
pub(super) fn both(first: &[FeatureChoice], second: &[FeatureChoice]) -> Vec<FeatureChoice> {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let choices = pairs.map(|(a, b)| FeatureChoice {
        certainty: a.certainty.max(b.certainty),
        set: a.set.with(&b.set),
    });
    choices.filter(|choice| choice.set.on.is_disjoint(&choice.set.off)).take(MOST_CHOICES).collect()
}
