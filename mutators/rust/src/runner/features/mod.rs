//! Judges a workspace's mutants under the features that they need, in as few builds as cover them.
//! Each set of features is a project of its own.
//!
//! First every mutant is judged where it is compiled. Then each missed one is judged where more
//! tests are.

mod needs;
mod sets;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Judge, Notice, Status, Subject};
use mutate_sandbox::Site;

use self::needs::{Limits, Need, Needs};
use self::sets::{Doubt, Features, Set, Way, both};
use super::Settings;
use super::cargo::Cargo;
use super::conditions::Options;
use super::toolchain::{Toolchain, ask};
use super::workspace::Workspace;

/// How many builds may go to tests behind features.
const MOST_TEST_SETS: usize = 12;

pub(super) fn judge(
    site: &Site,
    settings: &Settings,
    workspace: &Workspace,
    subjects: Vec<&Subject>,
    tests: &[Utf8PathBuf],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    let dir = site.origin().root.join(&workspace.root);
    let toolchain = Toolchain::of(site, &dir)?;
    let options = OnceCell::new();
    let query = || {
        toolchain.command([&toolchain.rustc, "--print=cfg", "--target", &toolchain.target], &dir)
    };
    // A compiler that cannot say this cannot build either, and the first build says why.
    let platform = || options.get_or_init(|| Options::parse(&ask(&query()).unwrap_or_default()));
    let features = Features::new(&workspace.members, settings, &platform);
    let is_nightly = toolchain.version.contains("nightly")
        || site.policy().variable("RUSTC_BOOTSTRAP").is_some();
    let needs = Needs {
        workspace,
        features: &features,
        crates: workspace.crates(site.origin()),
        is_nightly,
    };
    let mutants: Vec<_> = subjects.into_iter().flat_map(|subject| needs.of(subject)).collect();
    let (tried, limits) = (vec![Vec::new(); mutants.len()], HashMap::new());
    let mut rounds = Rounds {
        site,
        toolchain: &toolchain,
        tests,
        needs: &needs,
        mutants: &mutants,
        judge,
        tried,
        limits,
    };

    let judged = rounds.compile_each().and_then(|()| rounds.hear_other_tests());
    if judged == Err(Blocked::BudgetSpent) {
        for index in rounds.chances().into_iter().map(|want| want.mutant).collect::<BTreeSet<_>>() {
            rounds.settle(index, Status::Pending, "tests behind a feature have yet to run with it");
        }
    }
    judged
}

/// A mutant, and the ways in which one more build could be of use to it.
#[derive(Clone)]
struct Want {
    mutant: usize,
    ways: Vec<Way>,
    /// A test that names its function needs this.
    is_direct: bool,
}

/// One project.
#[derive(Clone)]
struct Round {
    set: Set,
    wants: Vec<Want>,
    /// Without the members that hold none of its mutants.
    alone: bool,
}

struct Rounds<'a> {
    site: &'a Site,
    toolchain: &'a Toolchain,
    tests: &'a [Utf8PathBuf],
    needs: &'a Needs<'a>,
    mutants: &'a [Need<'a>],
    judge: &'a mut dyn Judge,
    /// For each mutant, the sets that it has been judged under.
    tried: Vec<Vec<Set>>,
    limits: HashMap<usize, Limits>,
}

impl Rounds<'_> {
    fn compile_each(&mut self) -> Result<(), Blocked> {
        // Where no set would compile a mutant, the first build's compiler has the last word.
        let or_any =
            |ways: &Vec<Way>| if ways.is_empty() { vec![Way::default()] } else { ways.clone() };
        let wants = self.mutants.iter().enumerate();
        let wants =
            wants.map(|(mutant, need)| Want { mutant, ways: or_any(&need.ways), is_direct: false });
        let mut queue = self.cover(wants.collect());
        while let Some(round) = queue.pop_front() {
            let Some(cause) = self.run(&round)? else {
                queue.extend(self.follow_up(round));
                continue;
            };
            match self.halves(&round) {
                Some(halves) => queue.extend(halves),
                None => queue.extend(self.rescue(round, cause)?),
            }
        }
        Ok(())
    }

    /// A set that does not work by itself may without the default features, or with all the others.
    fn rescue(&mut self, round: Round, cause: Blocked) -> Result<Option<Round>, Blocked> {
        let (features, member) = (self.needs.features, self.mutants[round.wants[0].mutant].member);
        let bare = round.set.with(&Set { on: [].into(), off: features.spare(member, &round.set) });
        let full = features.of(member).fold(round.set.clone(), |set, feature| {
            let more = set.with(&Set { on: [feature].into(), off: [].into() });
            self.workable(member, more).unwrap_or(set)
        });
        for set in [bare, full] {
            let other = Round { set, ..round.clone() };
            if features.is_possible(&other.set)
                && self.settings(&other) != self.settings(&round)
                && self.run(&other)?.is_none()
            {
                return Ok(self.follow_up(other));
            }
        }
        let path = self.mutants[round.wants[0].mutant].subject.source.path.clone();
        Err(Blocked::FeatureSet { path, arguments: self.describe(&round), cause: Box::new(cause) })
    }

    /// For the mutants that a round should have compiled, and did not.
    fn follow_up(&mut self, mut round: Round) -> Option<Round> {
        let (features, set) = (self.needs.features, round.set.clone());
        round.wants.retain(|want| {
            let mut ways = self.mutants[want.mutant].ways.iter();
            self.status(want.mutant) == Status::NotBuilt
                && ways.any(|way| way.doubt == Doubt::None && features.meets(&set, way))
        });
        let alone = Round { alone: true, ..round.clone() };
        if !round.wants.is_empty()
            && !set.off.is_empty()
            && self.settings(&alone) != self.settings(&round)
        {
            return Some(alone);
        }
        for want in round.wants {
            self.settle(
                want.mutant,
                Status::Uncovered,
                "no build of the tests compiles it, though this platform can",
            );
        }
        None
    }

    fn hear_other_tests(&mut self) -> Result<(), Blocked> {
        let wants = self.chances();
        let mut queue = self.cover(wants);
        for count in 0.. {
            let Some(mut round) = queue.pop_front() else { break };
            round.wants.retain(|want| self.is_open(want));
            if round.wants.is_empty() {
                continue;
            }
            if count >= MOST_TEST_SETS {
                self.leave_out(
                    &round,
                    &format!("{MOST_TEST_SETS} other sets of features were tried first"),
                );
            } else if let Some(cause) = self.run(&round)? {
                match self.halves(&round) {
                    Some(halves) => queue.extend(halves),
                    None => self.leave_out(
                        &round,
                        cause.to_string().split(". ").next().unwrap_or_default(),
                    ),
                }
            }
        }
        Ok(())
    }

    /// What each missed mutant still wants, and each that only a build script could bring in.
    fn chances(&self) -> Vec<Want> {
        let (mut wants, mut known) = (Vec::new(), HashMap::new());
        for (mutant, need) in self.mutants.iter().enumerate() {
            if self.status(mutant).is_missed() {
                let key = (need.member, &need.mutant.function, format!("{:?}", need.ways));
                let chances = known.entry(key).or_insert_with(|| self.needs.chances(need));
                wants.extend(chances.iter().map(|it| Want {
                    mutant,
                    ways: it.ways.clone(),
                    is_direct: it.is_direct,
                }));
            } else if self.status(mutant) == Status::NotBuilt {
                let each = self.needs.of_build_script(need.member).into_iter();
                wants.extend(each.map(|way| Want {
                    mutant,
                    ways: both(&need.ways, &[way]),
                    is_direct: false,
                }));
            }
        }
        wants.retain(|want| !want.ways.is_empty() && self.is_open(want));
        wants
    }

    fn is_open(&self, want: &Want) -> bool {
        let is_met = |set| want.ways.iter().any(|way| self.needs.features.meets(set, way));
        !self.status(want.mutant).is_detected() && !self.tried[want.mutant].iter().any(is_met)
    }

    /// Tests that cannot run here kill nothing. If one names a mutant's function, it might have.
    fn leave_out(&mut self, round: &Round, why: &str) {
        let message = format!(
            "The tests that need `{}` did not judge: {why}. Make them pass, or name the feature under `rust.skip-features` in mutate.toml.",
            self.describe(round)
        );
        for want in round.wants.iter().filter(|want| want.is_direct) {
            self.settle(want.mutant, Status::Undecided, &message);
        }
        self.judge.notice(Notice::new("feature_tests_left_out", message));
    }

    /// Sorts the wants into few rounds: each joins the first that can take it.
    fn cover(&mut self, mut wants: Vec<Want>) -> VecDeque<Round> {
        wants.sort_by(|a, b| (a.ways.len(), &a.ways).cmp(&(b.ways.len(), &b.ways)));
        let mut rounds = VecDeque::<Round>::new();
        for same in wants.chunk_by(|a, b| a.ways == b.ways) {
            let (member, ways) = (self.mutants[same[0].mutant].member, &same[0].ways);
            let likeliest =
                || ways.iter().filter(|way| way.doubt <= ways[0].doubt.max(Doubt::Usual));
            let joined = rounds.iter().enumerate().find_map(|(place, round)| {
                Some((
                    place,
                    likeliest().find_map(|way| self.workable(member, round.set.with(&way.set)))?,
                ))
            });
            let (place, set) = joined.unwrap_or_else(|| {
                let set = likeliest().find_map(|way| self.workable(member, way.set.clone()));
                rounds.push_back(Round { set: Set::default(), wants: Vec::new(), alone: false });
                (rounds.len() - 1, set.unwrap_or_else(|| ways[0].set.clone()))
            });
            rounds[place].set = set;
            rounds[place].wants.extend_from_slice(same);
        }
        rounds
    }

    /// `set`, or the nearest that holds it, if the source gives no sign that it will not build.
    fn workable(&mut self, member: usize, set: Set) -> Option<Set> {
        let needs = self.needs;
        if !needs.features.is_possible(&set) || needs.features.is_configured(&set) {
            return needs.features.is_possible(&set).then_some(set);
        }
        let limits = self.limits.entry(member).or_insert_with(|| needs.limits(member));
        needs.repaired(set, limits).filter(|set| !needs.needs_nightly(member, set))
    }

    /// Smaller rounds, for one that does not work. None if it has but one kind of want.
    fn halves(&mut self, round: &Round) -> Option<Vec<Round>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        round
            .wants
            .iter()
            .for_each(|want| kinds.entry(&want.ways[0].set).or_default().push(want.clone()));
        let kinds = Some(Vec::from_iter(kinds.into_values())).filter(|kinds| kinds.len() > 1)?;
        Some(
            kinds
                .chunks(kinds.len().div_ceil(2))
                .flat_map(|half| self.cover(half.concat()))
                .collect(),
        )
    }

    /// Gives the cause if the round's features, and not the config's own, do not build or pass.
    fn run(&mut self, round: &Round) -> Result<Option<Blocked>, Blocked> {
        let wanted: BTreeSet<_> = round.wants.iter().map(|want| want.mutant).collect();
        let needs: Vec<_> = wanted.iter().map(|index| &self.mutants[*index]).collect();
        let subjects = needs.chunk_by(|a, b| std::ptr::eq(a.subject, b.subject)).map(|file| {
            let Subject { source, harmless, poison, .. } = file[0].subject;
            let mutants = file.iter().map(|need| need.mutant.clone()).collect();
            Subject {
                source: source.clone(),
                mutants,
                harmless: harmless.clone(),
                poison: poison.clone(),
            }
        });
        let subjects: Vec<_> = subjects.collect();
        let files: Vec<_> = subjects.iter().map(|subject| subject.source.path.clone()).collect();
        let (workspace, toolchain) = (self.needs.workspace.clone(), self.toolchain.clone());
        let runner =
            Cargo::new(self.site, &self.settings(round), workspace, toolchain, &files, self.tests)?;
        match self.judge.judge(&runner, subjects) {
            Ok(()) => {
                wanted.iter().for_each(|index| self.tried[*index].push(round.set.clone()));
                Ok(None)
            }
            Err(
                cause @ (Blocked::BuildFailed { .. }
                | Blocked::BaselineFailed { .. }
                | Blocked::BaselineHung { .. }),
            ) if !self.needs.features.is_configured(&round.set) => Ok(Some(cause)),
            Err(blocked) => Err(blocked),
        }
    }

    fn settings(&self, round: &Round) -> Settings {
        let holders = round.wants.iter().map(|want| self.mutants[want.mutant].member).collect();
        self.needs.features.settings(&round.set, &holders, round.alone, &self.needs.workspace.root)
    }

    fn describe(&self, round: &Round) -> String {
        self.settings(round).feature_arguments().join(" ")
    }

    fn status(&self, mutant: usize) -> Status {
        self.judge.status(&self.mutants[mutant].mutant.id)
    }

    fn settle(&mut self, mutant: usize, status: Status, why: &str) {
        self.judge.settle(&self.mutants[mutant].mutant.id, status, why);
    }
}
