//! A runner that writes down what the engine asks of another.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Instant;

use camino::Utf8Path;
use mutate_core::{
    Batching, Blocked, Build, Ending, Loading, Number, Observation, Place, Program, Refusal,
    Runner, Standing, Suite, Test, Trial, Worker,
};
use mutate_engine::Progress;

pub(crate) struct Recorder {
    runner: Box<dyn Runner>,
    /// The switch that no mutant has.
    decoy: Number,
    /// Each stage's name and steps.
    stages: Mutex<Vec<(&'static str, Vec<String>)>>,
    pub(crate) counts: Mutex<Vec<[usize; 3]>>,
    /// The first mutant takes until then.
    pub(crate) busy_until: Instant,
}

impl Recorder {
    pub(crate) fn new(runner: Box<dyn Runner>, mutants: usize) -> Self {
        let (stages, counts) = Default::default();
        Self { runner, decoy: mutants as Number, stages, counts, busy_until: Instant::now() }
    }

    fn note(&self, step: String) {
        self.stages.lock().unwrap().last_mut().unwrap().1.push(step);
    }

    /// The steps of the stages named in `wanted`, with repeats counted.
    pub(crate) fn transcript(&self, wanted: &str) -> String {
        let mut text = String::new();
        for (stage, steps) in self.stages.lock().unwrap().iter() {
            if !wanted.split(' ').any(|name| name == *stage || name == "all") {
                continue;
            }
            text += &format!("{stage}:\n");
            for same in steps.chunk_by(PartialEq::eq) {
                let times =
                    if same.len() > 1 { format!(" ×{}", same.len()) } else { String::new() };
                text += &format!("  {}{times}\n", same[0]);
            }
        }
        text
    }
}

impl Progress for Recorder {
    fn stage(&self, name: &'static str) {
        self.stages.lock().unwrap().push((name, Vec::new()));
    }

    fn counts(&self, detected: usize, missed: usize, left_out: usize) {
        self.counts.lock().unwrap().push([detected, missed, left_out]);
        std::thread::sleep(self.busy_until.saturating_duration_since(Instant::now()));
    }
}

impl Runner for Recorder {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let what = match program {
            Program::Woven(_) => "woven".to_owned(),
            Program::Edited([]) => "the checkout".to_owned(),
            Program::Edited([(source, edit), ..]) => match edit.replacement.as_str() {
                "m" => format!("m{}", edit.range.start),
                "!" => format!("{} poisoned", source.path),
                comment => format!("with {comment}"),
            },
        };
        let fresh = if place.fresh { ", fresh" } else { "" };
        self.note(format!("build {what} in lane {}{fresh}", place.lane));
        let build = self.runner.build(program, place)?;
        Ok(Box::new(RecordedBuild { recorder: self, build, prepared: Mutex::default() }))
    }
}

struct RecordedBuild<'a> {
    recorder: &'a Recorder,
    build: Box<dyn Build + 'a>,
    prepared: Mutex<BTreeSet<String>>,
}

impl Build for RecordedBuild<'_> {
    fn standing(&self, mutant: Number) -> Standing {
        self.build.standing(mutant)
    }

    fn suites(&self) -> Vec<Suite> {
        self.build.suites()
    }

    fn prepare(&self, suite: &str) -> Result<(), Refusal> {
        if self.prepared.lock().unwrap().insert(suite.to_owned()) && self.suites().len() > 1 {
            self.recorder.note(format!("prepare {suite}"));
        }
        Ok(())
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        assert!(self.prepared.lock().unwrap().contains(suite), "{suite} is not prepared");
        self.build.tests(suite)
    }

    fn batching(&self) -> Batching {
        self.build.batching()
    }

    fn worker(&self, index: usize) -> Result<Box<dyn Worker + '_>, Blocked> {
        let worker = self.build.worker(index)?;
        Ok(Box::new(RecordedWorker { build: self, worker, restored: false }))
    }

    fn loading(&self, path: &Utf8Path) -> Loading {
        self.build.loading(path)
    }
}

struct RecordedWorker<'a> {
    build: &'a RecordedBuild<'a>,
    worker: Box<dyn Worker + 'a>,
    restored: bool,
}

impl Worker for RecordedWorker<'_> {
    /// Notes the switch, then each test with `F` if it failed, `H` if it hung or `?` if it did not
    /// run, then the time limit if it is a short one.
    fn run(&mut self, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        assert!(self.build.prepared.lock().unwrap().contains(&trial.tests[0].suite));
        let seen = self.worker.run(trial)?;
        let mut words = vec![match trial.mutant {
            Some(number) if number == self.build.recorder.decoy => "decoy".to_owned(),
            Some(number) => format!("m{number}"),
            None if trial.trace => "trace".to_owned(),
            None => "run".to_owned(),
        }];
        let outcome = |(index, test): (usize, &&Test)| {
            let mark = match seen.runs.get(index).map(|run| run.ending) {
                Some(Ending::Failed) => "F",
                Some(Ending::Exceeded(_)) => "H",
                Some(_) => "",
                None => "?",
            };
            format!("{}{mark}", test.selector)
        };
        let outcomes: Vec<String> = trial.tests.iter().enumerate().map(outcome).collect();
        match &outcomes[..] {
            [first, _, _, _, _, .., last] => words.push(format!("{first}..{last}")),
            _ => words.extend(outcomes),
        }
        if trial.limits.time.as_secs() < 3 {
            words.push(format!("within {:?}", trial.limits.time));
        }
        if std::mem::take(&mut self.restored) {
            words.push("restored".to_owned());
        }
        self.build.recorder.note(words.join(" "));
        Ok(seen)
    }

    fn restore(&mut self) -> Result<bool, Blocked> {
        self.restored = true;
        self.worker.restore()
    }
}
