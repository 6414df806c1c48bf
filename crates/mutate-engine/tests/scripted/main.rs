//! The engine against a scripted runner, on a virtual clock and with no compiler.

mod clock;
mod findings;
mod invariants;
mod liar;
mod lies;
mod memory;
mod rates;
mod resources;
mod rules;
mod sharing;
mod world;

use std::sync::Arc;

use mutate_core::{Batching, Engine, Project};
use mutate_engine::{Hints, Judgement, Options};

use crate::clock::{Clock, Event, VirtualPool};
use crate::liar::Liar;
use crate::lies::Lie;
use crate::world::World;

/// Every rule holds at each of these numbers of workers.
const WIDTHS: [usize; 4] = [1, 2, 8, 64];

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

    fn judge_with(self, world: &World, options: Options<'_>, hints: &mut Hints) -> Judgement {
        self.watch(std::slice::from_ref(world), options, hints).0.remove(0)
    }

    /// Judges one project for each world, and gives all that their runners were asked.
    fn watch(
        self,
        worlds: &[World],
        options: Options<'_>,
        hints: &mut Hints,
    ) -> (Vec<Judgement>, Vec<Event>) {
        let clock = Arc::new(Clock::default());
        let project = |(index, world): (usize, &World)| {
            let runner = Liar::new(world, index, self.lie, self.batching, self.seed, &clock);
            let mut project = Project::new(Box::new(runner), world.subjects());
            mutate_engine::number(&mut project, self.engine);
            project
        };
        let projects: Vec<_> = worlds.iter().enumerate().map(project).collect();
        let workers = options.workers.max(self.jobs);
        let options = Options { engine: self.engine, processors: self.jobs, workers, ..options };
        let mut pool = VirtualPool::new(&clock, self.seed);
        (mutate_engine::judge_on(&mut pool, &projects, &options, hints, &()), clock.events())
    }
}
