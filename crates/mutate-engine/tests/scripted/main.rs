//! The engine against a scripted runner, on a virtual clock and with no compiler.

mod clock;
mod costs;
mod cut_short;
mod findings;
mod hints;
mod invariants;
mod liar;
mod lies;
mod limits;
mod memory;
mod progress;
mod rates;
mod red_tests;
mod requests;
mod resources;
mod rules;
mod sharing;
mod world;

use std::collections::BTreeSet;
use std::sync::Arc;

use mutate_core::{Batching, Engine, Project, Refusal};
use mutate_engine::{Hints, Judgement, Options, Progress};

use crate::clock::{Clock, Event, VirtualPool};
use crate::liar::Liar;
use crate::lies::Lie;
use crate::world::{Kind, World};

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

    const fn honest(jobs: usize, batching: Batching) -> Self {
        Self { jobs, batching, ..Self::lying(Lie::None) }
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
        self.report_to(&(), worlds, options, hints)
    }

    /// The same for one world, with no hints.
    fn play(self, world: &World, options: Options<'_>) -> (Judgement, Vec<Event>) {
        let (mut judgements, events) =
            self.watch(std::slice::from_ref(world), options, &mut Hints::default());
        (judgements.remove(0), events)
    }

    fn report_to(
        self,
        progress: &dyn Progress,
        worlds: &[World],
        options: Options<'_>,
        hints: &mut Hints,
    ) -> (Vec<Judgement>, Vec<Event>) {
        let clock = Arc::new(Clock::default());
        let project = |(index, world): (usize, &World)| {
            let runner = Liar::new(world, index, self.lie, self.batching, self.seed, &clock);
            let mut project = Project::new(Box::new(runner), world.subjects());
            let kinds = world.kinds.clone();
            project.screens.push(Box::new(move |_, edit| match kinds[edit.range.start] {
                Kind::Screened => Err(Refusal::Rejected("does not parse".to_owned())),
                _ => Ok(()),
            }));
            mutate_engine::number(&mut project, self.engine);
            project
        };
        let projects: Vec<_> = worlds.iter().enumerate().map(project).collect();
        let workers = options.workers.max(self.jobs);
        let options = Options { engine: self.engine, processors: self.jobs, workers, ..options };
        let mut pool = VirtualPool::new(&clock, self.seed);
        (mutate_engine::judge_on(&mut pool, &projects, &options, hints, progress), clock.events())
    }
}

/// The statuses, or the code that blocked the run, and then the notices' codes.
fn summary(judgement: &Judgement) -> String {
    let statuses = judgement.verdicts.iter().map(|verdict| verdict.status.name());
    let mut words: Vec<&str> = match &judgement.blocked {
        Some(blocked) => vec![blocked.code()],
        None => statuses.collect(),
    };
    words.extend(judgement.notices.iter().map(|notice| notice.code.as_str()));
    // Whether a test is caught wavering depends on the order of the jobs.
    words.retain(|word| *word != "unsteady_test");
    words.join(" ")
}

/// The numbers of the tests that ran with a mutant, or with none.
fn tests_with(mutant: Option<usize>, events: &[Event]) -> BTreeSet<usize> {
    let runs = events.iter().filter_map(Event::ran).filter(|it| it.mutant == mutant);
    runs.flat_map(|it| &it.endings).map(|it| it.0).collect()
}
