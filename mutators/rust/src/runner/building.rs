//! Builds a program in a build dir, and tries again if the build dir or the choice of members was at fault.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use camino::Utf8Path;
use mutate_core::{
    Batching, Blocked, Build, Loading, Notice, Number, Observation, Program, Refusal, Runner,
    Standing, Suite, Test, Trial, Worker,
};

use super::build_dir::BuildDir;
use super::cargo::Cargo;
use super::catalogue::Entry;
use super::program::Built;
use super::worker::Tester;
use super::{faults, lock};

impl<'a> Cargo<'a> {
    fn build_in<'s>(
        &'s self,
        build_dir: &Arc<BuildDir<'a>>,
        program: Program<'_>,
        worker: Worker,
    ) -> Result<Built<'s, 'a>, Refusal> {
        if build_dir.copy.needs_renewal(worker) {
            build_dir.forget_scripts();
        }
        build_dir.sweep()?;
        let built = match program {
            Program::Woven(subjects) => {
                Built::woven(self, Arc::clone(build_dir), worker, subjects)?
            }
            Program::Edited(edits) => {
                // A setup script may run the project's own programs, which must hold no mutant.
                if !edits.is_empty() && self.awaits_scripts(build_dir) {
                    self.build_in(build_dir, Program::Edited(&[]), worker).map_err(
                        |it| match it {
                            Refusal::Blocked(blocked) => blocked,
                            _ => {
                                Blocked::io("build the project for its setup scripts", it.output())
                            }
                        },
                    )?;
                }
                Built::edited(self, Arc::clone(build_dir), worker, edits)?
            }
        };
        self.run_scripts(build_dir, worker.number)?;
        Ok(built)
    }
}

impl Runner for Cargo<'_> {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        worker: Worker,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let index = matches!(program, Program::Edited(_)).then_some(worker.index);
        let build_dir = self.build_dir(index)?;
        let mut built = self.build_in(&build_dir, program, worker);
        let is_discarded = build_dir.is_discarded();
        drop(build_dir);
        if is_discarded {
            lock(&self.build_dirs).remove(&index);
            built = self.build_in(&self.build_dir(index)?, program, worker);
        }
        // A member may be left out of the default ones because it needs another platform.
        let can_narrow = self.catalogue.get().is_none() && !self.selection().extras.is_empty();
        if can_narrow && built.as_ref().is_err_and(may_be_of_an_extra) {
            self.narrowed.store(true, Ordering::Relaxed);
            lock(&self.build_dirs).clear();
            return self.build(program, worker);
        }
        Ok(Box::new(built?))
    }

    fn notices(&self) -> Vec<Notice> {
        let left_out = self.narrowed.load(Ordering::Relaxed) && self.catalogue.get().is_some();
        let message = format!(
            "the tests of {} did not judge: they can reach the change, but the workspace does not \
             build with them. To choose the members yourself, set `test-args` under `[rust]`.",
            self.selections[0].extras.join(", ")
        );
        left_out.then(|| Notice::new("members_left_out", message)).into_iter().collect()
    }
}

fn may_be_of_an_extra(refusal: &Refusal) -> bool {
    match refusal {
        Refusal::Blocked(blocked) => faults::is_of_download(blocked),
        refusal => matches!(refusal, Refusal::Rejected(_)),
    }
}

impl Build for Built<'_, '_> {
    fn standing(&self, mutant: Number) -> Standing {
        self.standings.get(&mutant).cloned().unwrap_or(Standing::NeedsEdit)
    }

    fn suites(&self) -> Vec<Suite> {
        let suite =
            |entry: &Entry| Suite { name: entry.name.clone(), costly: entry.root.is_none() };
        self.catalogue().suites.iter().map(suite).collect()
    }

    fn prepare(&self, suite: &str) -> Result<(), Refusal> {
        self.doctests(&*self.ready(suite)?).map(drop)
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        let entries = self.catalogue().suites.iter().filter(|entry| entry.name == suite);
        let mut tests: Vec<_> = entries.flat_map(|entry| entry.tests.clone()).collect();
        self.cargo.memory.get().inspect(|memory| memory.mark(&mut tests));
        for (key, doctest) in self.doctests(&*self.ready(suite)?)?.iter() {
            let place = doctest.place();
            tests.push(Test {
                name: doctest.name.clone(),
                suite: suite.to_owned(),
                selector: key.clone(),
                file: place.and_then(|(file, _)| self.build_dir.locate(Utf8Path::new(file))),
                line: place.map(|(_, line)| line),
                ..Test::default()
            });
        }
        Ok(tests)
    }

    fn batching(&self) -> Batching {
        if self.cargo.nextest.is_some() { Batching::Never } else { Batching::Untraced }
    }

    fn shares_tree(&self) -> bool {
        self.edited.is_none()
    }

    fn can_share_runs(&self) -> bool {
        true
    }

    fn can_probe(&self, mutant: Number) -> bool {
        self.probed.contains(&mutant)
    }

    fn run(&self, worker: Worker, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        match (Tester { built: self, worker: worker.number }).observe(trial) {
            Ok(mut observation) => {
                let memory = self.cargo.memory.get().filter(|_| self.edited.is_none());
                memory.inspect(|memory| memory.learn(trial, &mut observation));
                Ok(observation)
            }
            Err(Refusal::Blocked(blocked)) => Err(blocked),
            Err(refusal) => Ok(Observation {
                fault: Some(refusal.output().to_owned()),
                ..Observation::default()
            }),
        }
    }

    fn restore(&self, _: Worker) -> Result<bool, Blocked> {
        Ok(!self.build_dir.copy.restore()?.is_empty() | self.build_dir.sweep()?)
    }

    fn loading(&self, _: Worker, path: &Utf8Path) -> Result<Loading, Blocked> {
        Ok(Loading::Elsewhere(format!(
            "the compiler reads {path}, yet an error in it did not stop the build. If it is \
             only included as text, name it under `exclude` in mutate.toml. If not, a compiler \
             cache may be serving an old result"
        )))
    }
}
