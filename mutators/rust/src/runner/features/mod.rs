//! Judges a workspace's mutants under the features that they need, in as few builds as cover them.
//! Each set of features is a project of its own.

mod built;
mod needs;
mod probe;
mod rounds;
mod sets;

use std::cell::OnceCell;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Judge, Subject};
use mutate_sandbox::Sandbox;

use self::needs::Needs;
use self::rounds::Rounds;
use self::sets::Features;
use super::Settings;
use super::conditions::Options;
use super::toolchain::{Toolchain, ask};
use super::workspace::Workspace;

/// Each workspace comes with its files under test. Rounds that do not depend on each other are
/// judged side by side.
pub(super) fn judge(
    sandbox: &Sandbox,
    settings: &Settings,
    workspaces: &[(Workspace, Vec<&Subject>)],
    tests: &[Utf8PathBuf],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    let dir = |workspace: &Workspace| sandbox.checkout().root.join(&workspace.root);
    let toolchains =
        workspaces.iter().map(|(workspace, _)| Toolchain::of(sandbox, &dir(workspace), settings));
    let toolchains = toolchains.collect::<Result<Vec<_>, _>>()?;
    let each = || workspaces.iter().map(|it| &it.0).zip(&toolchains);
    let options: Vec<_> = workspaces.iter().map(|_| OnceCell::new()).collect();
    let platforms =
        Vec::from_iter(each().zip(&options).map(|((workspace, toolchain), options)| {
            let argv = [&toolchain.rustc, "--print=cfg", "--target", &toolchain.target];
            let query = toolchain.command(argv, &dir(workspace));
            // A compiler that cannot say this cannot build either, and the first build says why.
            move || options.get_or_init(|| Options::parse(&ask(&query).unwrap_or_default()))
        }));
    let features = each()
        .zip(&platforms)
        .map(|((it, _), platform)| Features::new(&it.members, settings, platform));
    let features: Vec<_> = features.collect();
    let needs = Vec::from_iter(each().zip(&features).map(|((workspace, toolchain), features)| {
        let is_nightly = toolchain.version.contains("nightly")
            || sandbox.policy().variable("RUSTC_BOOTSTRAP").is_some();
        let built =
            built::sets(&sandbox.checkout().root.join(&workspace.outputs[1]), &workspace.members);
        Needs {
            workspace,
            features,
            crates: workspace.crates(sandbox.checkout()),
            is_nightly,
            built,
        }
    }));
    let mutants = Vec::from_iter(needs.iter().zip(workspaces).map(|(needs, (_, subjects))| {
        Vec::from_iter(subjects.iter().flat_map(|subject| needs.of(subject)))
    }));
    let all = needs.iter().zip(&mutants).zip(&toolchains).zip(workspaces);
    let mut all = Vec::from_iter(all.map(|(((needs, mutants), toolchain), (_, subjects))| {
        Rounds::new(sandbox, toolchain, needs, mutants, subjects, judge)
    }));

    let judged = in_waves(tests, &mut all, judge);
    if judged == Err(Blocked::BudgetSpent) {
        all.iter().for_each(|rounds| rounds.leave_pending(judge));
    } else if judged.is_ok() {
        all.iter().for_each(|rounds| rounds.name_untried_features(judge));
    }
    judged
}

fn in_waves(
    tests: &[Utf8PathBuf],
    all: &mut [Rounds<'_>],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    // A set that does not work blocks in the end, and takes no other set's verdicts with it.
    let mut ended = Ok(());
    loop {
        let mut wave = Vec::new();
        for (place, rounds) in all.iter_mut().enumerate() {
            wave.extend(rounds.next_wave(judge).into_iter().map(|round| (place, round)));
        }
        if wave.is_empty() {
            return ended;
        }
        let known = Vec::from_iter(wave.iter().map(|(place, it)| all[*place].known_failure(it)));
        let new = wave.iter().zip(&known).filter(|(_, failure)| failure.is_none());
        let projects = new.map(|((place, round), _)| all[*place].project(tests, round));
        let mut results = judge.judge(projects.collect::<Result<_, _>>()?).into_iter();
        let results = known.into_iter().filter_map(|it| it.map(Err).or_else(|| results.next()));
        for ((place, round), result) in wave.into_iter().zip(results) {
            match all[place].learn(round, result, judge) {
                Err(blocked @ Blocked::FeatureSet { .. }) => ended = ended.and(Err(blocked)),
                learned => learned.or_else(|blocked| ended.clone().and(Err(blocked)))?,
            }
        }
    }
}
