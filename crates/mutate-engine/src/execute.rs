//! Turns a job into calls of a runner. It applies no rule.

use std::collections::HashMap;
use std::sync::Arc;

use mutate_core::{
    Build, Edit, Engine, Notice, Program, Project, Refusal, Runner, Subject, Test, Trial, Worker,
};

use crate::job::{
    Action, Answer, Description, Isolation, Job, JobResult, MutantInBuild, Purpose, Run, Version,
};
use crate::pool::Task;

pub(crate) type Built<'a> = Arc<dyn Build + 'a>;

/// One project's runner, and the builds that are live.
pub(crate) struct Executor<'a> {
    project: &'a Project<'a>,
    engine: Engine,
    shared: Option<(Version, Built<'a>)>,
    /// By worker.
    own: HashMap<usize, Built<'a>>,
    pub(crate) builds: usize,
    pub(crate) test_runs: usize,
}

/// A job's outcome, and the build that its worker has afterwards.
pub(crate) struct Executed<'a> {
    pub(crate) outcome: JobResult,
    pub(crate) build: Option<Built<'a>>,
}

impl<'a> Executor<'a> {
    pub(crate) fn new(project: &'a Project<'a>, engine: Engine) -> Self {
        Self { project, engine, shared: None, own: HashMap::new(), builds: 0, test_runs: 0 }
    }

    /// `tests` are those of a job that runs some.
    pub(crate) fn task(
        &mut self,
        job: Job,
        worker: Worker,
        tests: Vec<Arc<Test>>,
    ) -> Task<'a, Executed<'a>> {
        let own = self.own.remove(&worker.index);
        let shared = self.shared.clone().filter(|(version, _)| *version == job.version);
        let mut build = match job.action {
            Action::Start => shared.map(|(_, build)| build),
            Action::Renew => None,
            _ => own,
        };
        self.builds += usize::from(matches!(job.action, Action::Start) && build.is_none());
        self.test_runs += usize::from(job.run().is_some());
        let call = Call { project: self.project, engine: self.engine, serial: self.builds, worker };
        Box::new(move || {
            let mut restored = false;
            let answer = call.perform(&job, &tests, &mut build, &mut restored);
            let shared_state = call.project.runner.shared_state();
            let build = build.filter(|_| answer.is_ok());
            Executed { outcome: JobResult { answer, restored, shared_state }, build }
        })
    }

    pub(crate) fn keep(&mut self, worker: usize, version: Version, build: Option<Built<'a>>) {
        let Some(build) = build else { return };
        if version.is_shared() {
            self.shared = Some((version, Arc::clone(&build)));
        }
        self.own.insert(worker, build);
    }

    pub(crate) fn drop_shared(&mut self) {
        self.shared = None;
    }

    /// A worker that cannot be stopped is gone already.
    pub(crate) fn stop(&mut self, worker: Worker) {
        self.own.remove(&worker.index);
        let _ = self.project.runner.stop(worker);
    }

    pub(crate) fn notices(&self) -> Vec<Notice> {
        self.project.runner.notices()
    }
}

struct Call<'a> {
    project: &'a Project<'a>,
    engine: Engine,
    /// Differs from one build to the next.
    serial: usize,
    worker: Worker,
}

impl<'a> Call<'a> {
    fn perform(
        &self,
        job: &Job,
        tests: &[Arc<Test>],
        build: &mut Option<Built<'a>>,
        restored: &mut bool,
    ) -> Result<Answer, Refusal> {
        let Some(build) = build.as_deref() else {
            if matches!(job.action, Action::Renew) {
                return Ok(Answer::Nothing);
            }
            let new = &**build.insert(self.build(job.version)?.into());
            if self.engine == Engine::Plain {
                prepare_all(new)?;
            }
            new.start(self.worker)?;
            return Ok(Answer::Started(job.version.is_shared().then(|| self.describe(new))));
        };
        Ok(match &job.action {
            Action::Start => build.start(self.worker).map(|()| Answer::Started(None))?,
            Action::List(suite) => {
                build.prepare(suite)?;
                Answer::Listed(build.tests(suite)?)
            }
            Action::Run(run) => {
                build.prepare(&tests[0].suite)?;
                *restored = job.isolation >= Isolation::Restored && build.restore(self.worker)?;
                Answer::Ran(build.run(self.worker, &trial(job.version, run, tests))?)
            }
            Action::CheckTree | Action::Renew => {
                *restored = build.restore(self.worker)?;
                Answer::Nothing
            }
            Action::Locate(file) => {
                // A suite that has no tests may be all that compiles the file.
                prepare_all(build)?;
                let path = &self.project.subjects[*file].source.path;
                Answer::Located(build.loading(self.worker, path)?)
            }
        })
    }

    fn build(&self, version: Version) -> Result<Box<dyn Build + 'a>, Refusal> {
        let Project { runner, subjects, screens } = self.project;
        let runner: &'a dyn Runner = &**runner;
        let edited = |edits: &[(&Subject, Edit)]| {
            let edits: Vec<_> = edits.iter().map(|(file, edit)| (&file.source, edit)).collect();
            runner.build(Program::Edited(&edits), self.worker)
        };
        match version {
            Version::Woven => runner.build(Program::Woven(subjects), self.worker),
            Version::Bare => {
                let mut bare = subjects.clone();
                bare.iter_mut().flat_map(|it| &mut it.mutants).for_each(|it| it.switch = None);
                runner.build(Program::Woven(&bare), self.worker)
            }
            Version::Checkout => edited(&[]),
            Version::Harmless => {
                let repeated = |Subject { harmless, .. }: &Subject| {
                    let times = if harmless.range.is_empty() { self.serial } else { 1 };
                    Edit::new(harmless.range.clone(), harmless.replacement.repeat(times))
                };
                edited(&Vec::from_iter(subjects.iter().map(|it| (it, repeated(it)))))
            }
            Version::Mutant(number) => {
                let mut all = subjects.iter().flat_map(|s| s.mutants.iter().map(move |m| (s, m)));
                let (file, mutant) = all.nth(number).expect("mutants are numbered without gaps");
                screens.iter().try_for_each(|screen| screen(&file.source, &mutant.edit))?;
                edited(&[(file, mutant.edit.clone())])
            }
            Version::Poisoned(file) => edited(&[(&subjects[file], subjects[file].poison.clone())]),
        }
    }

    fn describe(&self, build: &dyn Build) -> Description {
        let numbers = self.project.subjects.iter().flat_map(|it| &it.mutants).map(|it| it.number);
        let mutant = |number| MutantInBuild {
            standing: build.standing(number),
            can_probe: build.can_probe(number),
            has_known_dependents: build.knows_dependents(number),
        };
        Description {
            mutants: numbers.map(mutant).collect(),
            can_share_runs: build.can_share_runs(),
            suites: build.suites(),
            batching: build.batching(),
            shares_tree: build.shares_tree(),
        }
    }
}

fn prepare_all(build: &dyn Build) -> Result<(), Refusal> {
    build.suites().iter().try_for_each(|suite| build.prepare(&suite.name))
}

fn trial<'t>(version: Version, run: &'t Run, tests: &'t [Arc<Test>]) -> Trial<'t> {
    let is_baseline =
        matches!(run.purpose, Purpose::Baseline | Purpose::Diagnosis { traced: true });
    Trial {
        group_slot: run.group_slot,
        tests: tests.iter().map(|test| &**test).collect(),
        mutant: run.switch,
        others: &run.partners,
        trace: is_baseline && version == Version::Woven,
        probe: matches!(run.purpose, Purpose::Probe(_)),
        stop_at_failure: run.stop_at_failure,
        limits: run.limits,
    }
}
