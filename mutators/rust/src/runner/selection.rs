//! Which members can reach the change, and how Cargo is asked for them.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_sandbox::Checkout;
use rayon::prelude::*;

use super::Settings;
use super::workspace::{Member, Workspace};
use super::wrapper::Part;

pub(super) struct Selection {
    /// By each member's folder.
    pub(super) parts: BTreeMap<Utf8PathBuf, Part>,
    /// The roots of the examples that no test runs.
    pub(super) idle_examples: Vec<Utf8PathBuf>,
    /// What follows `cargo test`.
    pub(super) test: Vec<String>,
    /// The same, less what narrows the tests down.
    pub(super) unfiltered: Vec<String>,
    /// The change is in a target that `cargo test` leaves out, so `cargo build` comes first. Its
    /// mutants are then uncovered, where they would seem not to be built.
    pub(super) builds_first: bool,
    /// The name of the folder that the tests are built in.
    pub(super) profile: String,
    /// Tested members that hold none of the change, and that a plain `cargo test` leaves out.
    pub(super) extras: Vec<String>,
}

impl Selection {
    /// Passes over no member and no example, for a caller that may run any of them.
    pub(super) fn with_nothing_idle(mut self) -> Self {
        self.parts.values_mut().filter(|it| **it == Part::Idle).for_each(|it| *it = Part::Needed);
        Self { idle_examples: Vec::new(), ..self }
    }
}

pub(super) struct Selector<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    /// The `--tests` paths.
    tests: &'a [Utf8PathBuf],
    /// One for each member.
    mentions: Vec<Mentions>,
    /// The members that compile a changed file.
    holders: BTreeSet<&'a Utf8Path>,
}

/// What a member's code shows and its manifest does not. To include another member's file, or to
/// run a binary or an example, the code has to name it.
#[derive(Default)]
struct Mentions {
    strings: BTreeSet<String>,
    speaks_of_examples: bool,
}

impl<'a> Selector<'a> {
    pub(super) fn new(
        checkout: &Checkout,
        workspace: &'a Workspace,
        settings: &'a Settings,
        files: &[Utf8PathBuf],
        tests: &'a [Utf8PathBuf],
    ) -> Self {
        let members = &workspace.members;
        let mentions: Vec<_> = match &members[..] {
            [member] if member.examples.is_empty() => vec![Mentions::default()],
            _ => members
                .par_iter()
                .map(|member| Mentions::read(checkout, workspace, member))
                .collect(),
        };
        let holds = |(member, mentions): &(&Member, &Mentions)| {
            let climbing: Vec<_> = mentions.strings.iter().filter(|s| s.contains("../")).collect();
            files.iter().any(|file| {
                workspace.owner(file).is_none_or(|owner| owner.dir == member.dir)
                    || climbing.iter().any(|text| leads_to(text, file))
            })
        };
        let holders = members.iter().zip(&mentions).filter(holds).map(|(m, _)| &*m.dir).collect();
        Self { workspace, settings, tests, mentions, holders }
    }

    pub(super) fn select(&self, with_extras: bool) -> Selection {
        let members = || self.workspace.members.iter().zip(&self.mentions);
        let holds = |member: &Member| self.holders.contains(&*member.dir);
        let is_extra = |member: &Member| {
            !member.default && !holds(member) && !self.settings.selects_packages()
        };
        let mut needed = self.workspace.closure(self.holders.iter().copied());
        let mut parts = BTreeMap::new();
        for (member, mentions) in members().filter(|(member, _)| with_extras || !is_extra(member)) {
            let uses = self.uses(member, mentions);
            if !uses.is_disjoint(&self.holders) && self.may_judge(member) {
                parts.insert(member.dir.clone(), Part::Tested);
                needed.extend(uses);
            }
        }
        for (member, _) in members() {
            let part = if needed.contains(&*member.dir) { Part::Needed } else { Part::Idle };
            parts.entry(member.dir.clone()).or_insert(part);
        }

        let tested = |member: &Member| parts[&member.dir] == Part::Tested;
        let named = members().map(|(m, _)| m).filter(|m| m.default || holds(m) || tested(m));
        let mut arguments = self.settings.feature_arguments();
        if !self.settings.selects_packages() && named.clone().any(|member| !member.default) {
            arguments.extend(named.clone().map(|member| format!("--package={}", member.spec)));
        }
        let idle =
            members().filter(|(member, mentions)| !(tested(member) && mentions.speaks_of_examples));
        let profile = match self.settings.profile() {
            None | Some("dev" | "test") => "debug",
            Some("bench") => "release",
            Some(name) => name,
        };
        Selection {
            idle_examples: idle.flat_map(|(member, _)| member.examples.clone()).collect(),
            test: [arguments.clone(), self.settings.test_arguments()].concat(),
            unfiltered: [arguments, self.settings.building_arguments()].concat(),
            builds_first: named.clone().any(|member| holds(member) && member.overlooked),
            profile: profile.to_owned(),
            extras: named.filter(|member| is_extra(member)).map(|m| m.name.clone()).collect(),
            parts,
        }
    }

    /// The members whose code this one's tests can run.
    fn uses(&self, member: &'a Member, mentions: &Mentions) -> BTreeSet<&'a Utf8Path> {
        let named =
            |binary: &String| mentions.strings.iter().any(|s| s.rsplit('/').next() == Some(binary));
        let run = self.workspace.members.iter().filter(|other| other.binaries.iter().any(named));
        let direct = member.needs(|_| true).chain(run.map(|other| &*other.dir));
        self.workspace.closure(direct.chain([&*member.dir]))
    }

    fn may_judge(&self, member: &Member) -> bool {
        let chosen = |path: &Utf8PathBuf| {
            member.dir.starts_with(path)
                || self.workspace.owner(path).is_some_and(|owner| owner.dir == member.dir)
        };
        self.tests.is_empty() || self.tests.iter().any(chosen)
    }
}

impl Mentions {
    fn read(checkout: &Checkout, workspace: &Workspace, member: &Member) -> Self {
        let own = |file: &&Utf8PathBuf| {
            file.as_str().ends_with(".rs")
                && file.as_str().starts_with(member.dir.as_str())
                && !member.examples.contains(file)
                && workspace.owner(file).is_some_and(|owner| owner.dir == member.dir)
        };
        let mut mentions = Self::default();
        for file in checkout.files.iter().filter(own) {
            for line in checkout.text(file).lines().map(str::trim_start) {
                if !line.starts_with("//") {
                    mentions.strings.extend(line.split('"').skip(1).step_by(2).map(String::from));
                    let words = ["examples", "--example", "example("];
                    mentions.speaks_of_examples |=
                        !line.starts_with("fn ") && words.iter().any(|word| line.contains(word));
                }
            }
        }
        mentions
    }
}

/// Whether `text` could be a path that climbs to `file`, or to a module above it.
fn leads_to(text: &str, file: &Utf8Path) -> bool {
    text.rsplit_once("../").is_some_and(|(_, rest)| {
        let module = ["/mod.rs", "/lib.rs", ".rs"].iter().find_map(|end| rest.strip_suffix(end));
        let stem = file.with_extension("");
        module.is_some_and(|module| stem.ancestors().any(|above| above.ends_with(module)))
    })
}
