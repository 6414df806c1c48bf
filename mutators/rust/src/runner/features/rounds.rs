//! Which sets of features one workspace is judged under. First every mutant is judged where it is
//! compiled. Then each missed one is judged where more tests are.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Gap, Judge, Notice, Project, Status, Subject};
use mutate_sandbox::Sandbox;

use super::needs::{CompileErrors, Needs, Requirement};
use super::probe::{Found, Probe};
use super::sets::{Certainty, FeatureChoice, FeatureSet};
use crate::runner::cargo::Cargo;
use crate::runner::toolchain::Toolchain;
use crate::runner::{Settings, faults};

/// How many builds may go to tests behind features.
const MOST_TEST_SETS: usize = 12;

/// This many of those are judged side by side, if none is likely to kill what the next is for.
const SPECULATIVE_AT_ONCE: usize = 4;

/// A mutant, and the ways in which one more build could be of use to it.
#[derive(Clone)]
struct Request {
    mutant: usize,
    choices: Vec<FeatureChoice>,
    /// A test that names its function needs this.
    is_direct: bool,
}

/// One project.
#[derive(Clone)]
pub(super) struct Round {
    set: FeatureSet,
    requests: Vec<Request>,
    /// Without the members that hold none of its mutants.
    alone: bool,
    /// For one that stands in for a set that did not work: the sets left to try, and the block if
    /// none works.
    rescue: Option<(Vec<FeatureSet>, Blocked)>,
}

impl Round {
    /// None of the tests that it adds names a function of its mutants.
    fn is_speculative(&self) -> bool {
        self.requests.iter().all(|request| !request.is_direct)
    }
}

pub(super) struct Rounds<'a> {
    sandbox: &'a Sandbox,
    toolchain: &'a Toolchain,
    needs: &'a Needs<'a>,
    mutants: &'a [Requirement<'a>],
    subjects: &'a [&'a Subject],
    queue: VecDeque<Round>,
    /// How many rounds have gone to tests behind features. None until every mutant is compiled.
    test_sets: Option<usize>,
    /// For each mutant, the sets that it has been judged under.
    tried: Vec<Vec<FeatureSet>>,
    compile_errors: HashMap<usize, CompileErrors>,
    /// For each mutant that Cargo was asked about, the way to compile it, if there is one.
    probed: HashMap<usize, Vec<FeatureChoice>>,
    /// The settings and the holders of each round that did not build, and why.
    broken: Vec<((Settings, BTreeSet<usize>), Blocked)>,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        sandbox: &'a Sandbox,
        toolchain: &'a Toolchain,
        needs: &'a Needs<'a>,
        mutants: &'a [Requirement<'a>],
        subjects: &'a [&'a Subject],
        judge: &dyn Judge,
    ) -> Self {
        let (tried, (queue, compile_errors, probed, broken)) =
            (vec![Vec::new(); mutants.len()], Default::default());
        let mut rounds = Self {
            sandbox,
            toolchain,
            needs,
            mutants,
            subjects,
            queue,
            test_sets: None,
            tried,
            compile_errors,
            probed,
            broken,
        };
        // Where no set would compile a mutant, the first build's compiler has the last word.
        let mut known = HashMap::new();
        let wanted = Vec::from_iter(mutants.iter().map(|requirement| {
            let key = (requirement.member, format!("{:?}", requirement.choices));
            judge.seeks_any_test()
                || *known.entry(key).or_insert_with(|| needs.is_of_use(requirement, judge))
        }));
        let requests = mutants.iter().enumerate().map(|(mutant, requirement)| {
            let has_choices =
                !requirement.choices.is_empty() && (wanted[mutant] || !wanted.contains(&true));
            let choices = if has_choices {
                requirement.choices.clone()
            } else {
                vec![FeatureChoice::default()]
            };
            Request { mutant, choices, is_direct: false }
        });
        rounds.queue = rounds.cover(requests.collect());
        rounds
    }

    /// The rounds that can be judged together now. None are left when it is empty.
    pub(super) fn next_wave(&mut self, judge: &mut dyn Judge) -> Vec<Round> {
        if self.test_sets.is_none() && !self.queue.is_empty() {
            // Rounds with the same features would build in the same place.
            let mut features = BTreeSet::new();
            let queue = std::mem::take(&mut self.queue).into_iter();
            let (wave, later): (Vec<_>, _) =
                queue.partition(|it| features.insert(self.describe(it)));
            self.queue = later.into();
            return wave;
        }
        if self.test_sets.is_none() {
            self.queue = self.cover(self.candidates(judge, true));
        }
        let (mut count, mut wave) = (*self.test_sets.get_or_insert(0), Vec::<Round>::new());
        while let Some(mut round) = self.queue.pop_front() {
            round.requests.retain(|request| self.is_open(request, judge));
            let is_apart = |other: &Round| {
                other.is_speculative() && self.describe(other) != self.describe(&round)
            };
            let has_room = wave.len() < SPECULATIVE_AT_ONCE && count < MOST_TEST_SETS;
            if round.requests.is_empty() {
                continue;
            } else if !(wave.is_empty() || has_room && wave.iter().all(is_apart)) {
                self.queue.push_front(round);
                break;
            }
            count += 1;
            if count > MOST_TEST_SETS {
                let why = format!("{MOST_TEST_SETS} other sets of features were tried first");
                self.leave_out(&round, &why, judge);
            } else {
                wave.push(round);
            }
        }
        self.test_sets = Some(count);
        wave
    }

    /// Why the same build has failed before, if it has.
    pub(super) fn known_failure(&self, round: &Round) -> Option<Blocked> {
        let build = (self.settings(round), self.holders(round));
        self.broken.iter().find(|(other, _)| *other == build).map(|it| it.1.clone())
    }

    /// Only a round whose own features, and not the config's, do not build or pass is no block.
    pub(super) fn learn(
        &mut self,
        mut round: Round,
        result: Result<(), Blocked>,
        judge: &mut dyn Judge,
    ) -> Result<(), Blocked> {
        let (features, failure) = (self.describe(&round), result.as_ref().err().map(Blocked::code));
        tracing::debug!(requests = round.requests.len(), failure, "judged with `{features}`");
        let cause = match result {
            Ok(()) => {
                round.requests.iter().for_each(|it| self.tried[it.mutant].push(round.set.clone()));
                if self.test_sets.is_none() {
                    self.queue.extend(self.follow_up(round.clone(), judge));
                    self.probe(&round, judge)?;
                }
                return Ok(());
            }
            Err(cause)
                if is_of_the_set(&cause) && !self.needs.features.is_configured(&round.set) =>
            {
                cause
            }
            Err(blocked) => return Err(blocked),
        };
        if matches!(cause, Blocked::BuildFailed { .. }) {
            self.broken.push(((self.settings(&round), self.holders(&round)), cause.clone()));
        }
        // A round beside it may have killed what it was for.
        round.requests.retain(|request| self.test_sets.is_none() || self.is_open(request, judge));
        match round.rescue.is_none().then(|| self.halves(&round)).flatten() {
            Some(halves) => self.queue.extend(halves),
            None if round.requests.is_empty() => {}
            None if self.test_sets.is_some() => {
                let why = cause.to_string();
                self.leave_out(&round, why.split(". ").next().unwrap_or_default(), judge);
            }
            None => {
                let (mut sets, blocked) =
                    round.rescue.clone().unwrap_or_else(|| self.rescue(&round, cause));
                let Some(set) = sets.pop() else { return Err(blocked) };
                self.queue.push_back(Round { set, rescue: Some((sets, blocked)), ..round });
            }
        }
        Ok(())
    }

    pub(super) fn leave_pending(&self, judge: &mut dyn Judge) {
        for request in self.candidates(judge, true) {
            judge.note_gap(&self.mutants[request.mutant].mutant.id, Gap::OutOfTime);
        }
    }

    /// Names the features whose tests the missed mutants have not met, and how to add them.
    pub(super) fn name_untried_features(&self, judge: &mut dyn Judge) {
        let requests = self.candidates(judge, false);
        let settings = requests.iter().map(|request| {
            let round = Round {
                set: request.choices[0].set.clone(),
                requests: vec![request.clone()],
                alone: false,
                rescue: None,
            };
            self.settings(&round)
        });
        let more = settings.filter(|it| !it.no_default_features).flat_map(|it| it.features);
        let names = Vec::from_iter(BTreeSet::from_iter(more));
        if !names.is_empty() {
            let message = format!(
                "Tests behind other features did not run, since nothing ties them to this change. To have them judge too, set `features = {names:?}` under `[rust]` in mutate.toml, or run `cargo test` with those features first."
            );
            judge.notice(Notice::new("features_not_tried", message));
        }
    }

    /// A set that does not work by itself may without the default features, or with all the others.
    fn rescue(&mut self, round: &Round, cause: Blocked) -> (Vec<FeatureSet>, Blocked) {
        let (features, member) =
            (self.needs.features, self.mutants[round.requests[0].mutant].member);
        let bare = round.set.with(&FeatureSet::off(features.removable(member, &round.set)));
        let full = features.of(member).fold(round.set.clone(), |set, feature| {
            let more = set.with(&FeatureSet::on([feature]));
            self.workable(member, more).unwrap_or(set)
        });
        let is_other = |set: &FeatureSet| {
            let other = Round { set: set.clone(), ..round.clone() };
            features.is_possible(set) && self.settings(&other) != self.settings(round)
        };
        let path = self.mutants[round.requests[0].mutant].subject.source.path.clone();
        let blocked =
            Blocked::FeatureSet { path, arguments: self.describe(round), cause: Box::new(cause) };
        ([full, bare].into_iter().filter(is_other).collect(), blocked)
    }

    /// For the mutants that a round should have compiled, and did not.
    fn follow_up(&self, mut round: Round, judge: &mut dyn Judge) -> Option<Round> {
        let (features, set) = (self.needs.features, round.set.clone());
        round.requests.retain(|request| {
            let mut choices = self.choices(request.mutant).iter();
            self.status(request.mutant, judge) == Status::NotBuilt
                && choices.any(|choice| {
                    choice.certainty == Certainty::Certain && features.meets(&set, choice)
                })
        });
        let alone = Round { alone: true, rescue: None, ..round.clone() };
        if !round.requests.is_empty()
            && !set.off.is_empty()
            && self.settings(&alone) != self.settings(&round)
        {
            return Some(alone);
        }
        for request in round.requests {
            judge.note_gap(&self.mutants[request.mutant].mutant.id, Gap::InNoTestBuild);
        }
        None
    }

    /// Adds rounds for the mutants that were left out, and that a build script or a profile brings in.
    fn probe(&mut self, round: &Round, judge: &mut dyn Judge) -> Result<(), Blocked> {
        let mut left_out = Vec::from_iter(round.requests.iter().map(|request| request.mutant));
        left_out.retain(|mutant| {
            self.status(*mutant, judge) == Status::NotBuilt
                && !self.probed.contains_key(mutant)
                && self.needs.is_worth_probing(&self.mutants[*mutant])
        });
        if left_out.is_empty() {
            return Ok(());
        }
        let path = |mutant: &usize| self.mutants[*mutant].subject.source.path.clone();
        let files = Vec::from_iter(left_out.iter().map(path).collect::<BTreeSet<_>>());
        let mut probe = Probe::new(self.needs, self.runner(round, &files, &[])?);
        let mut rounds = BTreeMap::<FeatureSet, Vec<Request>>::new();
        for mutant in left_out {
            let (requirement, choices) =
                (&self.mutants[mutant], self.probed.entry(mutant).or_default());
            match probe.search(requirement, &round.set)? {
                Found::Set(set) => {
                    choices.push(FeatureChoice { certainty: Certainty::Certain, set: set.clone() });
                    let request = Request { mutant, choices: choices.clone(), is_direct: false };
                    rounds.entry(set).or_default().push(request);
                }
                Found::Nothing => {}
                Found::Unknown => {
                    let why =
                        "`cargo check` fails here, so it is not known which build compiles it";
                    judge.note_gap(&requirement.mutant.id, Gap::UnknownBuild(why.to_owned()));
                }
            }
        }
        // They are not joined, since one more feature could make the script say otherwise.
        let round = |(set, requests)| Round { set, requests, alone: false, rescue: None };
        self.queue.extend(rounds.into_iter().map(round));
        Ok(())
    }

    /// The ways to compile a mutant.
    fn choices(&self, mutant: usize) -> &[FeatureChoice] {
        self.probed.get(&mutant).unwrap_or(&self.mutants[mutant].choices)
    }

    /// The builds that could still detect each missed mutant: those that are worth it, or the others.
    fn candidates(&self, judge: &dyn Judge, is_worth: bool) -> Vec<Request> {
        let (mut requests, mut known) = (Vec::new(), HashMap::new());
        for (mutant, requirement) in self.mutants.iter().enumerate() {
            if self.status(mutant, judge).is_missed() {
                let choices = self.choices(mutant);
                let lines =
                    judge.lines_of_use(&requirement.mutant.id, &requirement.subject.source.path);
                let key = (
                    requirement.member,
                    &requirement.mutant.function,
                    format!("{choices:?}"),
                    lines,
                );
                let candidates = known
                    .entry(key)
                    .or_insert_with(|| self.needs.candidates(requirement, choices, judge));
                requests.extend(candidates.iter().filter(|it| it.is_worth == is_worth).map(|it| {
                    Request { mutant, choices: it.choices.clone(), is_direct: it.is_direct }
                }));
            }
        }
        requests.retain(|request| !request.choices.is_empty() && self.is_open(request, judge));
        requests
    }

    fn is_open(&self, request: &Request, judge: &dyn Judge) -> bool {
        let is_met =
            |set| request.choices.iter().any(|choice| self.needs.features.meets(set, choice));
        !self.status(request.mutant, judge).is_detected()
            && !self.tried[request.mutant].iter().any(is_met)
    }

    /// Tests that cannot run here kill nothing. If one names a mutant's function, it might have.
    fn leave_out(&self, round: &Round, why: &str, judge: &mut dyn Judge) {
        let message = format!(
            "The tests that need `{}` did not judge: {why}. Make them pass, or name the feature under `rust.skip-features` in mutate.toml.",
            self.describe(round)
        );
        for request in round.requests.iter().filter(|request| request.is_direct) {
            judge.note_gap(
                &self.mutants[request.mutant].mutant.id,
                Gap::BrokenTests(message.clone()),
            );
        }
        judge.notice(Notice::new("feature_tests_left_out", message));
    }

    /// Sorts the requests into few rounds: each joins the first that can take it. Tests often do not
    /// build without the default features, so only requests that drop some go with each other.
    fn cover(&mut self, mut requests: Vec<Request>) -> VecDeque<Round> {
        requests.sort_by(|a, b| (a.choices.len(), &a.choices).cmp(&(b.choices.len(), &b.choices)));
        let (mut rounds, features) = (VecDeque::<Round>::new(), self.needs.features);
        let kind = |set: &FeatureSet| (features.drops(set), set.profile);
        for same in requests.chunk_by(|a, b| a.choices == b.choices) {
            let (member, choices) = (self.mutants[same[0].mutant].member, &same[0].choices);
            let likeliest = || {
                choices
                    .iter()
                    .filter(|choice| choice.certainty <= choices[0].certainty.max(Certainty::Usual))
            };
            let joined = rounds.iter().enumerate().find_map(|(place, round)| {
                let is_alike = |choice: &&FeatureChoice| kind(&choice.set) == kind(&round.set);
                let mut sets =
                    likeliest().filter(is_alike).map(|choice| round.set.with(&choice.set));
                Some((place, sets.find_map(|set| self.workable(member, set))?))
            });
            let (place, set) = joined.unwrap_or_else(|| {
                let set = likeliest().find_map(|choice| self.workable(member, choice.set.clone()));
                rounds.push_back(Round {
                    set: FeatureSet::default(),
                    requests: Vec::new(),
                    alone: false,
                    rescue: None,
                });
                (rounds.len() - 1, set.unwrap_or_else(|| choices[0].set.clone()))
            });
            rounds[place].set = set;
            rounds[place].requests.extend_from_slice(same);
        }
        rounds
    }

    /// `set`, or the nearest that holds it, if the source gives no sign that it will not build.
    fn workable(&mut self, member: usize, set: FeatureSet) -> Option<FeatureSet> {
        let needs = self.needs;
        if !needs.features.is_possible(&set) || needs.features.is_configured(&set) {
            return needs.features.is_possible(&set).then_some(set);
        }
        let compile_errors =
            self.compile_errors.entry(member).or_insert_with(|| needs.compile_errors(member));
        needs.repaired(set, compile_errors).filter(|set| !needs.needs_nightly(member, set))
    }

    /// Smaller rounds, for one that does not work. None if it has but one kind of request.
    fn halves(&mut self, round: &Round) -> Option<Vec<Round>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        round.requests.iter().for_each(|request| {
            kinds.entry(&request.choices[0].set).or_default().push(request.clone())
        });
        let kinds = Some(Vec::from_iter(kinds.into_values())).filter(|kinds| kinds.len() > 1)?;
        Some(
            kinds
                .chunks(kinds.len().div_ceil(2))
                .flat_map(|half| self.cover(half.concat()))
                .collect(),
        )
    }

    pub(super) fn project(
        &self,
        tests: &[Utf8PathBuf],
        round: &Round,
    ) -> Result<Project<'a>, Blocked> {
        let wanted: BTreeSet<_> = round.requests.iter().map(|request| request.mutant).collect();
        let needs: Vec<_> = wanted.iter().map(|index| &self.mutants[*index]).collect();
        let subjects = needs.chunk_by(|a, b| std::ptr::eq(a.subject, b.subject)).map(|file| {
            let Subject { source, harmless, poison, .. } = file[0].subject;
            let mutants = file.iter().map(|requirement| requirement.mutant.clone()).collect();
            Subject {
                source: source.clone(),
                mutants,
                harmless: harmless.clone(),
                poison: poison.clone(),
            }
        });
        let subjects: Vec<_> = subjects.collect();
        let files: Vec<_> = subjects.iter().map(|subject| subject.source.path.clone()).collect();
        let others = self.subjects.iter().filter(|it| !files.contains(&it.source.path));
        let mut runner = self.runner(round, &files, tests)?;
        runner.watched.extend(others.map(|it| Subject::bare(it.source.clone())));
        Ok(Project::new(Box::new(runner), subjects))
    }

    fn runner(
        &self,
        round: &Round,
        files: &[Utf8PathBuf],
        tests: &[Utf8PathBuf],
    ) -> Result<Cargo<'a>, Blocked> {
        let (workspace, toolchain) = (self.needs.workspace.clone(), self.toolchain.clone());
        Cargo::new(self.sandbox, &self.settings(round), workspace, toolchain, files, tests)
    }

    fn holders(&self, round: &Round) -> BTreeSet<usize> {
        round.requests.iter().map(|request| self.mutants[request.mutant].member).collect()
    }

    fn settings(&self, round: &Round) -> Settings {
        let Needs { features, workspace, .. } = self.needs;
        features.settings(&round.set, &self.holders(round), round.alone, &workspace.root)
    }

    fn describe(&self, round: &Round) -> String {
        let settings = self.settings(round);
        let mut arguments = settings.feature_arguments();
        arguments.extend(round.set.profile.argument(settings.profile()));
        arguments.join(" ")
    }

    fn status(&self, mutant: usize, judge: &dyn Judge) -> Status {
        judge.status(&self.mutants[mutant].mutant.id)
    }
}

/// Whether another set of features could do better.
fn is_of_the_set(cause: &Blocked) -> bool {
    use Blocked::{BaselineFailed, BaselineHung, BuildFailed};
    matches!(cause, BuildFailed { .. } | BaselineFailed { .. } | BaselineHung { .. })
        || faults::is_of_download(cause)
}
