//! A made-up project whose true verdicts are known.

use std::time::Duration;

use mutate_core::{Edit, Identity, Proposal, Source, Subject, Switch, identify};

/// What a test does under a mutant, when nothing lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Unreached,
    Passes,
    /// It passes, after two seconds.
    Dawdles,
    Fails,
    Hangs,
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    /// By mutant, then by test.
    pub(crate) effects: Vec<Vec<Effect>>,
    /// By mutant.
    pub(crate) switchable: Vec<bool>,
    /// By test.
    pub(crate) times: Vec<Duration>,
    /// Tests from this one on are in a costly suite.
    pub(crate) costly_from: usize,
}

impl World {
    /// One row for each mutant and one letter for each test: `.` unreached, `p` passes,
    /// `d` dawdles, `F` fails, `H` hangs. A row that starts with `=` has no switch.
    pub(crate) fn drawn(rows: &[&str]) -> Self {
        let effect = |letter| match letter {
            '.' => Effect::Unreached,
            'p' => Effect::Passes,
            'd' => Effect::Dawdles,
            'F' => Effect::Fails,
            'H' => Effect::Hangs,
            other => panic!("no effect is written {other}"),
        };
        let row = |row: &&str| row.trim_start_matches('=').chars().map(effect).collect();
        let effects: Vec<Vec<_>> = rows.iter().map(row).collect();
        let tests = effects[0].len();
        Self {
            switchable: rows.iter().map(|row| !row.starts_with('=')).collect(),
            times: vec![Duration::from_millis(2); tests],
            costly_from: tests,
            effects,
        }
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
            switchable: (0..mutants).map(|_| rng.u8(..8) > 0).collect(),
            times: (0..tests)
                .map(|_| Duration::from_millis([1, 2, 20, 400][rng.usize(..4)]))
                .collect(),
            costly_from: rng.usize(1..=tests),
        }
    }

    /// By mutant: whether some test notices it.
    pub(crate) fn detected(&self) -> Vec<bool> {
        let notices = |effect: &Effect| matches!(effect, Effect::Fails | Effect::Hangs);
        self.effects.iter().map(|row| row.iter().any(notices)).collect()
    }

    /// The same project, if one test reached nothing.
    pub(crate) fn without(&self, test: usize) -> Self {
        let mut world = self.clone();
        world.effects.iter_mut().for_each(|row| row[test] = Effect::Unreached);
        world
    }

    /// One file, in which mutant `n` turns byte `n` into `m`.
    pub(crate) fn subject(&self) -> Subject {
        let count = self.effects.len();
        let source = Source::new("code", "x".repeat(count));
        let proposal = |at: usize| Proposal {
            edit: Edit::new(at..at + 1, "m"),
            at,
            operator: "constant".to_owned(),
            function: None,
            identity: Identity::default(),
            switch: self.switchable[at].then(Switch::default),
        };
        Subject {
            mutants: identify(&source, (0..count).map(proposal).collect()),
            source,
            harmless: Edit::new(count..count, "#"),
            poison: Edit::new(0..0, "!"),
        }
    }
}
