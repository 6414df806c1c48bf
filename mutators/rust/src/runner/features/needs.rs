//! What a workspace's source says of its features: which a mutant needs, which its tests need, and
//! which do not go together.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use camino::Utf8Path;
use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::{Judge, Mutant, Subject};
use rayon::prelude::*;

use super::sets::{Certainty, FeatureChoice, FeatureSet, Features, both};
use crate::runner::workspace::Workspace;
use crate::syntax::{Crates, all};

pub(super) struct Needs<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) features: &'a Features<'a>,
    pub(super) crates: Crates<'a>,
    pub(super) is_nightly: bool,
    /// The sets that the user's own `cargo test` has built.
    pub(super) built: Vec<FeatureSet>,
}

/// What a build must be like to compile one mutant.
pub(super) struct Requirement<'a> {
    pub(super) subject: &'a Subject,
    pub(super) mutant: &'a Mutant,
    pub(super) member: usize,
    pub(super) condition: CfgExpr,
    /// None if it is for another platform or toolchain, or for a feature that the policy skips, or
    /// if no target is seen to read its file.
    pub(super) choices: Vec<FeatureChoice>,
}

/// Code under a condition that could make a test notice a mutant.
pub(super) struct Candidate {
    pub(super) choices: Vec<FeatureChoice>,
    /// It is a test, and it names the mutant's function.
    pub(super) is_direct: bool,
    /// Something ties it to the change, or its dependencies are built already.
    pub(super) is_worth: bool,
    /// The build that it needs for its own sake compiles the mutant too.
    compiles_it: bool,
}

/// What one member's build must keep clear of.
pub(super) struct CompileErrors {
    /// For each `compile_error!`, the ways to leave it out.
    errors: Vec<Vec<FeatureChoice>>,
}

impl<'a> Needs<'a> {
    pub(super) fn of(&self, subject: &'a Subject) -> Vec<Requirement<'a>> {
        let path = &subject.source.path;
        let member = self.member_of(path);
        let (file, guards) = (member.and(self.crates.file(path)), self.crates.guards(path));
        let member = member.unwrap_or_default();
        let requirement = |mutant: &'a Mutant| {
            let condition = file.clone().map(|file| all([file, guards.around(&mutant.edit.range)]));
            let condition = condition.unwrap_or(CfgExpr::False);
            let choices = self.possible(member, self.features.choices(member, &condition, true));
            Requirement { subject, mutant, member, condition, choices }
        };
        subject.mutants.iter().map(requirement).collect()
    }

    fn member_of(&self, path: &Utf8Path) -> Option<usize> {
        let owner = self.workspace.owner(path)?;
        self.workspace.members.iter().position(|member| member.dir == owner.dir)
    }

    /// Those that the policy and this compiler allow.
    fn possible(&self, member: usize, mut choices: Vec<FeatureChoice>) -> Vec<FeatureChoice> {
        choices.retain(|choice| {
            self.features.is_possible(&choice.set) && !self.needs_nightly(member, &choice.set)
        });
        choices
    }

    pub(super) fn needs_nightly(&self, member: usize, set: &FeatureSet) -> bool {
        let asks = |condition: &CfgExpr| {
            let mut choices = self.features.choices(member, condition, true).into_iter();
            choices.any(|choice| {
                choice.certainty < Certainty::Unusual
                    && self.features.meets(set, &choice)
                    && !self.features.meets(&FeatureSet::default(), &choice)
            })
        };
        let mut roots = self.workspace.members[member].roots.iter().map(|(root, _)| root);
        !self.is_nightly
            && !self.features.is_configured(set)
            && roots.any(|root| {
                self.crates.text(root).contains("feature(")
                    && self.crates.guards(root).nightly.iter().any(asks)
            })
    }

    pub(super) fn compile_errors(&self, member: usize) -> CompileErrors {
        let mut errors = Vec::new();
        for file in self.crates.files_of(&self.workspace.members[member].dir) {
            if self.crates.text(&file).contains("compile_error!")
                && let Some(reads) = self.crates.file(&file)
            {
                let guards = self.crates.guards(&file);
                let conditions =
                    guards.errors.iter().map(|at| all([reads.clone(), guards.around(&(*at..*at))]));
                errors.extend(
                    conditions.map(|condition| self.features.choices(member, &condition, false)),
                );
            }
        }
        errors
            .iter_mut()
            .for_each(|choices| choices.retain(|choice| choice.certainty < Certainty::Unusual));
        errors.retain(|choices| !choices.is_empty());
        CompileErrors { errors }
    }

    /// `set`, with what else it takes to keep every `compile_error!` out. None if nothing does.
    pub(super) fn repaired(
        &self,
        mut set: FeatureSet,
        compile_errors: &CompileErrors,
    ) -> Option<FeatureSet> {
        for _ in 0..=compile_errors.errors.len() {
            let is_open = |choices: &&Vec<FeatureChoice>| {
                !choices.iter().any(|choice| self.features.meets(&set, choice))
            };
            let Some(choices) = compile_errors.errors.iter().find(is_open) else {
                return Some(set);
            };
            set = choices
                .iter()
                .map(|choice| set.with(&choice.set))
                .find(|it| self.features.is_possible(it))?;
        }
        None
    }

    /// Whether a mutant that is not the change's own is worth a build: its features are the config's,
    /// or the user has built them, or the tests in question need the same.
    pub(super) fn is_of_use(&self, requirement: &Requirement<'_>, judge: &dyn Judge) -> bool {
        let is_met = |set: &FeatureSet| {
            requirement.choices.iter().any(|choice| self.features.meets(set, choice))
        };
        is_met(&FeatureSet::default())
            || self.built.iter().any(is_met)
            || self
                .candidates(requirement, &requirement.choices, judge)
                .iter()
                .any(|it| it.compiles_it)
    }

    /// The conditional tests that could reach `requirement`'s mutant, and the conditional code that could
    /// lead any test to it: what names its function, and what its own simplest build has.
    /// `own` are the ways to compile the mutant.
    pub(super) fn candidates(
        &self,
        requirement: &Requirement<'_>,
        own: &[FeatureChoice],
        judge: &dyn Judge,
    ) -> Vec<Candidate> {
        let members = self.workspace.members.iter().enumerate();
        let home = &*self.workspace.members[requirement.member].dir;
        let users = members.filter(|(_, member)| {
            let uses = self.workspace.closure(member.needs(|_| true).chain([&*member.dir]));
            uses.contains(home) && member.features.keys().any(|name| name != "default")
        });
        let name = requirement.mutant.function.as_deref().and_then(|it| it.rsplit("::").next());
        let name = name.map(|name| name.trim_end_matches('!'));
        let mut candidates = Vec::new();
        for (index, member) in users {
            let crates = &self.crates;
            let files = crates.files_of(&member.dir).into_iter();
            let files = Vec::from_iter(
                files.map(|file| (judge.lines_of_use(&requirement.mutant.id, &file), file)),
            );
            let seeks_any = judge.seeks_any_test();
            let found = files.par_iter().flat_map_iter(|(lines, file)| {
                let of_use = places(crates, file, lines, name).into_iter().map(|it| (it, true));
                let all = if seeks_any { &[0..=u32::MAX][..] } else { &[] };
                of_use.chain(places(crates, file, all, name).into_iter().map(|it| (it, false)))
            });
            for ((condition, kind), is_of_use) in found.collect::<BTreeSet<_>>() {
                let mut choices = self.features.choices(index, &condition, true);
                let simplest = own.first().map(|choice| &choice.set);
                choices.retain(|choice| {
                    choice.certainty < Certainty::Unusual
                        && (kind != Place::Code
                            || simplest.is_some_and(|set| self.features.meets(set, choice)))
                });
                let compiles = |set| own.iter().any(|choice| self.features.meets(set, choice));
                let compiles_it =
                    kind != Place::Code && choices.first().is_some_and(|it| compiles(&it.set));
                let choices = self.possible(index, both(own, &choices));
                let is_direct = kind == Place::DirectTest;
                let as_built = self.built.iter().find(|set| {
                    self.features.is_possible(set)
                        && choices.iter().any(|choice| self.features.meets(set, choice))
                });
                let is_worth = is_of_use || is_direct || kind == Place::Code || as_built.is_some();
                candidates.extend((!choices.is_empty()).then_some(Candidate {
                    choices,
                    is_direct,
                    is_worth,
                    compiles_it,
                }));
            }
        }
        candidates
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    DirectTest,
    TestOrCaller,
    Code,
}

/// The conditions on some lines of one file, each with what stands under it.
fn places(
    crates: &Crates<'_>,
    file: &Utf8Path,
    lines: &[RangeInclusive<u32>],
    name: Option<&str>,
) -> Vec<(CfgExpr, Place)> {
    let Some(reads) = crates.file(file).filter(|_| !lines.is_empty()) else { return Vec::new() };
    let (text, guards) = (crates.text(file), crates.guards(file));
    let at = |offset: usize| all([reads.clone(), guards.around(&(offset..offset))]);
    let breaks = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let is_wanted = |offset: &usize| {
        let line = breaks.partition_point(|it| it < offset) as u32 + 1;
        lines.iter().any(|it| it.contains(&line))
    };
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mentions = name.into_iter().flat_map(|name| text.match_indices(name));
    let mentions = mentions.filter(|(at, name)| {
        is_wanted(at)
            && !text[..*at].ends_with(is_word)
            && !text[at + name.len()..].starts_with(is_word)
            && !text[..*at].ends_with("fn ")
    });

    // What follows a test's attribute, up to a line that closes an item at the margin, is its own.
    let test_around = |offset: usize| {
        let test = guards.tests.iter().filter(|(at, _)| *at <= offset).max_by_key(|it| it.0);
        test.filter(|(at, _)| text[*at..].starts_with('#') && !text[*at..offset].contains("\n}"))
    };
    let is_in_test = |offset: usize| test_around(offset).is_some();
    let ends = lines.iter().filter_map(|it| breaks.get(it.start().checked_sub(1)? as usize));
    let tests = guards
        .tests
        .iter()
        .filter(|it| is_wanted(&it.0))
        .chain(ends.filter_map(|it| test_around(*it)));
    let mut places = Vec::from_iter(
        tests.map(|(offset, more)| (all([at(*offset), more.clone()]), Place::TestOrCaller)),
    );
    places.extend(mentions.map(|(offset, _)| {
        (at(offset), if is_in_test(offset) { Place::DirectTest } else { Place::TestOrCaller })
    }));
    let parts = guards.parts.iter().map(|(part, _)| part.start).filter(is_wanted);
    places.extend(parts.map(|offset| {
        (at(offset), if is_in_test(offset) { Place::TestOrCaller } else { Place::Code })
    }));
    // A target with no harness is one test.
    places.push((
        reads.clone(),
        if file.iter().any(|it| it == "tests") { Place::TestOrCaller } else { Place::Code },
    ));
    places.retain(|(condition, _)| *condition != CfgExpr::True);
    places
}
