//! What the engine asks of its runner, step by step: the cost of a run, and its evidence.

mod baseline;
mod budget;
mod evidence;
mod search;

use std::time::{Duration, Instant};

use expect_test::{Expect, expect};
use mutate_core::{Batching, Blocked, Engine};
use mutate_engine::{Hints, Options};

use crate::Setup;
use crate::liar::{Liar, Lie};
use crate::recorder::Recorder;
use crate::world::World;

const HONEST: Setup = Setup::lying(Lie::None);
const TRACED: Setup = Setup { batching: Batching::Traced, ..HONEST };

impl Setup {
    fn recorder(self, world: &World) -> Recorder {
        let liar = Liar::new(world, self.lie, self.batching, self.seed);
        Recorder::new(Box::new(liar), world.effects.len())
    }

    fn steps(self, world: &World, stages: &str, options: Options, hints: &mut Hints) -> String {
        let recorder = self.recorder(world);
        let options = Options { engine: self.engine, jobs: self.jobs, ..options };
        mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder);
        recorder.transcript(stages)
    }

    #[track_caller]
    fn check(self, world: World, stages: &str, expected: Expect) {
        expected.assert_eq(&self.steps(&world, stages, Options::default(), &mut Hints::default()));
    }
}
