//! The engine against a scripted runner, with no compiler and no clock.

mod findings;
mod liar;
mod rates;
mod recorder;
mod rules;
mod steps;
mod world;

use mutate_core::{Batching, Engine};
use mutate_engine::{Hints, Judgement, Options};

use crate::liar::{Liar, Lie};
use crate::world::World;

#[derive(Clone, Copy, Debug)]
struct Setup {
    lie: Lie,
    engine: Engine,
    batching: Batching,
    jobs: usize,
    seed: u64,
}

impl Setup {
    const fn lying(lie: Lie) -> Self {
        Self { lie, engine: Engine::Fast, batching: Batching::Untraced, jobs: 1, seed: 0 }
    }

    fn judge(self, world: &World) -> Judgement {
        self.judge_with(world, Options::default(), &mut Hints::default())
    }

    fn judge_with(self, world: &World, options: Options, hints: &mut Hints) -> Judgement {
        let runner = Liar::new(world, self.lie, self.batching, self.seed);
        let options = Options { engine: self.engine, jobs: self.jobs, ..options };
        mutate_engine::judge(&runner, world.subjects(), &options, hints, &())
    }
}
