//! Sorts the files under test into projects, and has them judged.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Gap, Judge, MutantId, Notice, Project, Status, Subject};
use mutate_sandbox::Sandbox;

use crate::config::Config;
use crate::languages::{Files, Language};

/// A file under test, with the mutants to judge.
pub(crate) type Work<'a> = (&'a dyn Language, Subject);

/// The files that have wanted mutants, with those alone.
pub(crate) fn narrowed<'a>(
    work: &[Work<'a>],
    wanted: impl Fn(&dyn Language, &MutantId) -> bool,
) -> Vec<Work<'a>> {
    let mut work = work.to_vec();
    work.retain_mut(|(language, subject)| {
        subject.mutants.retain(|it| wanted(*language, &it.id));
        !subject.mutants.is_empty()
    });
    work
}

/// `tests` are the `--tests` paths.
pub(crate) fn judge_each(
    sandbox: &Sandbox,
    config: &Config,
    work: &[Work<'_>],
    tests: &[Utf8PathBuf],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    let mut by_tester = BTreeMap::new();
    for (language, subject) in work {
        let new = || (*language, Files { sandbox, config, subjects: Vec::new(), tests });
        by_tester.entry(language.tester(config)).or_insert_with(new).1.subjects.push(subject);
    }
    let mut projects = Vec::new();
    for (language, files) in by_tester.values() {
        projects.extend(language.projects(files)?);
    }
    for (language, Subject { source, .. }) in work {
        let Some(screen) = language.screen(&source.path) else { continue };
        let holds =
            |it: &&mut Project<'_>| it.subjects.iter().any(|it| it.source.path == source.path);
        projects.iter_mut().find(holds).expect("each file has a project").screens.push(screen);
    }

    let mut joined = Joined { judge, waiting: projects, ended: Ok(()) };
    let of_rounds = by_tester
        .values()
        .try_for_each(|(language, files)| language.judge_in_rounds(files, &mut joined));
    if !joined.waiting.is_empty() && matches!(of_rounds, Ok(()) | Err(Blocked::BudgetSpent)) {
        joined.judge(Vec::new());
    }
    graver(of_rounds, joined.ended)
}

fn graver(first: Result<(), Blocked>, second: Result<(), Blocked>) -> Result<(), Blocked> {
    match first {
        Ok(()) | Err(Blocked::BudgetSpent) => second.and(first),
        Err(_) => first,
    }
}

/// Has the projects that depend on no verdict join the first round of those that do.
struct Joined<'j, 'a> {
    judge: &'j mut dyn Judge,
    waiting: Vec<Project<'a>>,
    ended: Result<(), Blocked>,
}

impl Judge for Joined<'_, '_> {
    fn judge(&mut self, projects: Vec<Project<'_>>) -> Vec<Result<(), Blocked>> {
        let count = projects.len();
        let mut all: Vec<Project<'_>> = std::mem::take(&mut self.waiting);
        all.splice(0..0, projects);
        let mut results = self.judge.judge(all);
        self.ended = results.split_off(count).into_iter().fold(self.ended.clone(), graver);
        results
    }

    fn status(&self, mutant: &MutantId) -> Status {
        self.judge.status(mutant)
    }

    fn lines_of_use(&self, mutant: &MutantId, file: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        self.judge.lines_of_use(mutant, file)
    }

    fn seeks_any_test(&self) -> bool {
        self.judge.seeks_any_test()
    }

    fn note_gap(&mut self, mutant: &MutantId, gap: Gap) {
        self.judge.note_gap(mutant, gap);
    }

    fn notice(&mut self, notice: Notice) {
        self.judge.notice(notice);
    }
}
