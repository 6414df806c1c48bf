//! A made-up project whose true verdicts are known.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{
    Concurrency, Edit, Identity, MutantId, Proposal, Remembered, Source, Subject, Switch, identify,
};

/// What a test does under a mutant, when nothing lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Unreached,
    Passes,
    /// It passes, after two seconds.
    Dawdles,
    /// It skips itself, after a probe has seen a difference.
    Skips,
    Fails,
    /// It fails, after two seconds.
    FailsLate,
    /// It fails the first time, and never again.
    FailsOnce,
    /// It does not reach the mutant, and fails if test 0 has run before it in its process.
    FailsAfterFirst,
    /// It passes, unless a probe runs beside the mutant.
    FailsWhenProbed,
    Hangs,
    /// It hangs without using the processor.
    Idles,
    /// It runs past its limit on memory.
    Bloats,
    /// The runner gives no result.
    Faults,
}

impl Effect {
    pub(crate) fn reaches(self) -> bool {
        !matches!(self, Self::Unreached | Self::FailsAfterFirst)
    }
}

/// How a mutant gets into a program. Those before `Edited` have a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Switched,
    /// Its switch is reached while the tests load.
    Persistent,
    /// As that, and the runner knows which tests use it.
    Declared,
    /// Only an earlier run saw it reached while the tests loaded.
    OncePersistent,
    /// The woven build finds that it cannot compile.
    Unviable,
    NotBuilt,
    Edited,
    /// The compiler rejects its edit.
    Rejected,
    /// With its edit, the tests do not load.
    Unloadable,
    /// With its edit, the tests never finish loading.
    LoadsForever,
    /// With its edit, the compiler never ends.
    BuildsForever,
    /// Its edit builds, and the suites that are compiled later do not.
    BreaksSuites,
    /// A screen refuses its edit before any build.
    Screened,
}

impl Kind {
    pub(crate) fn has_switch(self) -> bool {
        (self as u8) < Self::Edited as u8
    }
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    /// By mutant, then by test.
    pub(crate) effects: Vec<Vec<Effect>>,
    /// By mutant.
    pub(crate) kinds: Vec<Kind>,
    /// Mutants from this one on are in a second file.
    pub(crate) second_file_from: usize,
    /// How many mutants in a row share a function.
    pub(crate) function_size: usize,
    /// By test.
    pub(crate) times: Vec<Duration>,
    /// By test: the letter that names its suite. A capital's suite is costly.
    pub(crate) suites: Vec<char>,
    /// The files of the first tests.
    pub(crate) files: Vec<&'static str>,
    pub(crate) build_time: Duration,
    pub(crate) boot_time: Duration,
    pub(crate) process_time: Duration,
    /// The bytes that a process holds. It writes half as many.
    pub(crate) memory: u64,
    /// The code of a notice that its runner gives.
    pub(crate) notice: Option<&'static str>,
    /// Its tests mostly wait.
    pub(crate) sleeps: bool,
    /// The tests that are remembered to reach no mutant, rightly or not.
    pub(crate) bystanders: Range<usize>,
    /// They are remembered instead to reach the mutants that they pass or fail with, and to do that.
    pub(crate) remembers_passes: bool,
    /// Several mutants can be on in one run.
    pub(crate) shares_runs: bool,
    /// While the first of these mutants is on, no test reaches the second.
    pub(crate) hides: Option<(usize, usize)>,
    /// While the first of these mutants is on, every test reaches the second.
    pub(crate) exposes: Option<(usize, usize)>,
    /// How many mutants in a row have their switches around the same code.
    pub(crate) nesting: usize,
    /// What each of its tests needs of the others.
    pub(crate) concurrency: Concurrency,
}

impl World {
    /// One row for each mutant: a sign for its [`Kind`], and a letter for each test's [`Effect`].
    pub(crate) fn drawn(rows: &[&str]) -> Self {
        let kind = |row: &&str| match row.chars().next() {
            Some('~') => Kind::Persistent,
            Some('@') => Kind::Declared,
            Some('+') => Kind::OncePersistent,
            Some('&') => Kind::LoadsForever,
            Some('%') => Kind::BuildsForever,
            Some('/') => Kind::BreaksSuites,
            Some('$') => Kind::Screened,
            Some('!') => Kind::Unviable,
            Some('-') => Kind::NotBuilt,
            Some('=') => Kind::Edited,
            Some('#') => Kind::Rejected,
            Some('^') => Kind::Unloadable,
            _ => Kind::Switched,
        };
        let effect = |letter| match letter {
            '.' => Effect::Unreached,
            'p' => Effect::Passes,
            'd' => Effect::Dawdles,
            's' => Effect::Skips,
            'F' => Effect::Fails,
            'L' => Effect::FailsLate,
            'O' => Effect::FailsOnce,
            'C' => Effect::FailsAfterFirst,
            'P' => Effect::FailsWhenProbed,
            'H' => Effect::Hangs,
            'I' => Effect::Idles,
            'M' => Effect::Bloats,
            'X' => Effect::Faults,
            other => panic!("no effect is written {other}"),
        };
        let row = |row: &&str| {
            row.chars().skip(usize::from(kind(row) != Kind::Switched)).map(effect).collect()
        };
        let effects: Vec<Vec<_>> = rows.iter().map(row).collect();
        let tests = effects[0].len();
        Self {
            kinds: rows.iter().map(kind).collect(),
            second_file_from: rows.len(),
            function_size: usize::MAX,
            times: vec![Duration::from_millis(2); tests],
            suites: vec!['a'; tests],
            files: Vec::new(),
            build_time: Duration::from_millis(30),
            boot_time: Duration::from_millis(1),
            process_time: Duration::ZERO,
            memory: 0,
            notice: None,
            sleeps: false,
            bystanders: 0..0,
            remembers_passes: false,
            shares_runs: false,
            hides: None,
            exposes: None,
            nesting: 1,
            concurrency: Concurrency::Free,
            effects,
        }
    }

    /// As [`World::drawn`], with each row's last letter repeated up to this many tests.
    pub(crate) fn padded(rows: &[&str], tests: usize) -> Self {
        let mut world = Self::drawn(rows);
        world.effects.iter_mut().for_each(|row| row.resize(tests, row[row.len() - 1]));
        Self { times: vec![world.times[0]; tests], suites: vec!['a'; tests], ..world }
    }

    pub(crate) fn id(&self, mutant: usize) -> MutantId {
        self.subjects().into_iter().flat_map(|it| it.mutants).nth(mutant).unwrap().id
    }

    pub(crate) fn in_suites(self, letters: &str) -> Self {
        Self { suites: letters.chars().collect(), ..self }
    }

    /// The times repeat if there are more tests.
    pub(crate) fn taking(self, millis: &[u64]) -> Self {
        let times = millis.iter().copied().map(Duration::from_millis).cycle();
        Self { times: times.take(self.times.len()).collect(), ..self }
    }

    /// Up to 20 mutants and 8 tests. Scores lie around the threshold, where a lie matters most.
    pub(crate) fn random(rng: &mut fastrand::Rng) -> Self {
        use Effect::{Dawdles, Fails, Hangs, Passes, Unreached};
        let (mutants, tests) = (rng.usize(1..=20), rng.usize(2..=8));
        let gaps = [0.0, 0.1, 0.2][rng.usize(..3)];
        let mut row = || {
            let quiet = [Unreached, Unreached, Passes, Passes, Passes, Dawdles];
            let mut row: Vec<_> = (0..tests).map(|_| quiet[rng.usize(..quiet.len())]).collect();
            if rng.f64() >= gaps {
                for _ in 0..rng.usize(1..=3) {
                    row[rng.usize(..tests)] = if rng.u8(..10) == 0 { Hangs } else { Fails };
                }
            }
            row
        };
        Self {
            effects: (0..mutants).map(|_| row()).collect(),
            kinds: (0..mutants)
                .map(|_| if rng.u8(..8) > 0 { Kind::Switched } else { Kind::Edited })
                .collect(),
            second_file_from: mutants,
            times: (0..tests)
                .map(|_| Duration::from_millis([1, 2, 20, 400][rng.usize(..4)]))
                .collect(),
            suites: ['a']
                .repeat(rng.usize(1..=tests))
                .into_iter()
                .chain(['B'; 8])
                .take(tests)
                .collect(),
            ..Self::drawn(&[""])
        }
    }

    /// By mutant: whether some test notices it.
    pub(crate) fn detected(&self) -> Vec<bool> {
        let notices =
            |effect: &Effect| matches!(effect, Effect::Fails | Effect::Hangs | Effect::Idles);
        self.effects.iter().map(|row| row.iter().any(notices)).collect()
    }

    pub(crate) fn remembered(&self, test: usize) -> Option<Arc<Remembered>> {
        let with = |effect| {
            let mutants = (0..).zip(&self.effects).filter(|it| it.1[test] == effect);
            BTreeSet::from_iter(mutants.map(|it| it.0).filter(|_| self.remembers_passes))
        };
        let (passed, failed) = (with(Effect::Passes), with(Effect::Fails));
        let known = Remembered { time: self.times[test], reach: &passed | &failed, passed, failed };
        self.bystanders.contains(&test).then(|| Arc::new(known))
    }

    /// The same project, if one test reached nothing.
    pub(crate) fn without(&self, test: usize) -> Self {
        let mut world = self.clone();
        world.effects.iter_mut().for_each(|row| row[test] = Effect::Unreached);
        world
    }

    pub(crate) fn subjects(&self) -> Vec<Subject> {
        let (split, count) = (self.second_file_from, self.effects.len());
        let files = [("code", 0..split), ("more", split..count)];
        let files = files.into_iter().filter(|(_, mutants)| !mutants.is_empty());
        files.map(|(path, mutants)| self.subject(path, mutants)).collect()
    }

    /// A file in which mutant `n` turns byte `n` into `m`.
    fn subject(&self, path: &str, mutants: Range<usize>) -> Subject {
        let count = self.effects.len();
        let source = Source::new(path, "x".repeat(count));
        let span =
            |at: usize| at / self.nesting * self.nesting..(at / self.nesting + 1) * self.nesting;
        let proposal = |at: usize| Proposal {
            edit: Edit::new(at..at + 1, "m"),
            at,
            operator: "constant".to_owned(),
            function: Some(format!("f{}", at / self.function_size)),
            identity: Identity::default(),
            switch: self.kinds[at]
                .has_switch()
                .then(|| Switch { span: span(at), ..Switch::default() }),
        };
        Subject {
            mutants: identify(&source, mutants.map(proposal).collect()),
            source,
            harmless: Edit::new(count..count, "#"),
            poison: Edit::new(0..0, "!"),
        }
    }
}
