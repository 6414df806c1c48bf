//! From changed lines to the mutants to judge, and an account of the lines that gave none.

mod activated;
mod empty;
mod inherited;
mod narrow;
mod old_debt;
mod parse;
mod repeats;
pub(crate) mod scope;
mod search;
mod skipped;
mod test_file;
mod unclaimed;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, File, Report, Skipped};
use mutate_core::{
    Blocked, Evidence, Lines, Notice, RESTORE, Role, Skip, SkipKind, Status, Subject, some_of,
};

pub(crate) use empty::why_empty;
pub use narrow::Part;
pub(crate) use narrow::{Unmatched, matching};
pub(crate) use parse::{MOST_BYTES, Parsed};
pub(crate) use search::{find, search};
pub(crate) use test_file::{namesake, test_file};

use self::scope::Scope;
use crate::change::Change;

const MOST_MUTANTS: usize = 100_000;

#[derive(Default)]
pub(crate) struct Plan<'a> {
    /// The files that have mutants, in order of path.
    pub(crate) files: Vec<Parsed<'a>>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) notices: Vec<Notice>,
}

/// Whether PATH arguments, of which there may be none, leave `path` in scope.
pub(crate) fn within(paths: &[Utf8PathBuf], path: &Utf8Path) -> bool {
    paths.is_empty() || paths.iter().any(|folder| path.starts_with(folder))
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        change: &'a Change,
        scope: &Scope,
        paths: &[Utf8PathBuf],
    ) -> Result<Self, Blocked> {
        let mut plan = Self::default();
        let mut sources = Vec::new();
        let in_scope = || scope.iter().filter(|(path, _)| within(paths, path));
        for (path, lines) in in_scope() {
            let Some((language, role)) = change.claim(path) else {
                plan.skipped.extend(unclaimed::account(change.tree(), path, lines));
                continue;
            };
            let (why, logic) = match &role {
                Role::Test => (Skip::TEST_CODE, false),
                Role::Skipped(why) => (why.as_str(), false),
                Role::Unjudged(why) => (why.as_str(), true),
                _ if !scope::admits(change, path) => ("excluded by mutate.toml", true),
                _ => {
                    sources.push((language, path.as_path(), lines));
                    continue;
                }
            };
            plan.skipped.extend(skipped::whole_file(change.tree(), path, lines, why, logic));
        }
        plan.notices.extend(scope::hidden(change, in_scope().map(|(path, _)| path)));

        let (mut total, mut new_marks) = (0, Vec::new());
        parse::each(change, &sources, |mut file| {
            file.subject
                .mutants
                .retain(|it| it.operator == RESTORE || file.lines.contains(it.position.line));
            new_marks.extend(honour_marks(change, &mut file));
            total +=
                file.subject.mutants.iter().filter(|it| change.policy.uses(&it.operator)).count();
            plan.files.push(file);
            check_count("the number of mutants in scope", total)
        })?;
        if !new_marks.is_empty() {
            let what =
                format!("This change marks code to have no mutants: {}.", some_of(new_marks));
            plan.notices.push(change.policy.notice(&what));
        }
        plan.notices.extend(advice_on_marks(&plan.files));
        inherited::drop_mutants(change, &mut plan.files);
        plan.files.sort_by(|a, b| a.path().as_str().cmp(b.path().as_str()));
        repeats::drop_repeats(&mut plan.files);
        let departed = old_debt::Departed::of(change, &plan.files);
        for file in &mut plan.files {
            let offered = lines_with_mutants(file);
            file.subject.mutants.retain(|mutant| change.policy.uses(&mutant.operator));
            let offered = &offered - &lines_with_mutants(file);
            departed.drop_from(change, file);
            drop_stand_ins(file);
            plan.skipped.extend(skipped::account(file, &offered));
        }
        plan.files.retain(|file| !file.subject.mutants.is_empty());
        plan.skipped.sort_by(|a, b| (&a.path, &a.lines).cmp(&(&b.path, &b.lines)));
        Ok(plan)
    }

    /// Every mutant that the policy makes in these files, changed or not. A file that cannot be
    /// parsed has none.
    pub(crate) fn whole<'p>(
        change: &'a Change,
        paths: impl IntoIterator<Item = &'p Utf8Path>,
    ) -> Self {
        let admitted = paths.into_iter().filter(|path| scope::admits(change, path));
        let mut plan = search(change, admitted, &|_| true).plan;
        for file in &mut plan.files {
            file.lines = change.diff.files.get(file.path()).cloned().unwrap_or(Lines::NONE);
            honour_marks(change, file);
            file.subject.mutants.retain(|mutant| change.policy.uses(&mutant.operator));
        }
        plan
    }

    /// Puts the mutants into the report, as pending, with their files.
    pub(crate) fn describe(&self, report: &mut Report) {
        for file in &self.files {
            report.mutants.extend(entries(&file.subject));
            let changed_lines = match &file.lines {
                Lines::All => None,
                Lines::Only(lines) => Some(lines.iter().copied().collect()),
            };
            let (language, source) = (file.language.name().to_owned(), file.subject.source.text());
            report.files.insert(file.path().to_string(), File { language, source, changed_lines });
        }
    }
}

/// Drops the mutants for other platforms and under the marks that hold. Gives the places of the marks
/// that the change adds.
fn honour_marks(change: &Change, file: &mut Parsed<'_>) -> Vec<String> {
    let Parsed { subject, skipped, earlier, lines, .. } = file;
    let (mut added, foreign) = (Vec::new(), activated::of_kind(skipped, SkipKind::Foreign));
    subject.mutants.retain(|mutant| !foreign.contains(&mutant.position.line));
    skipped.retain(|mark| {
        if mark.kind != SkipKind::Marked {
            return true;
        }
        let first = mark.lines.first().copied().unwrap_or_default();
        let is_new = change.diff.before().is_some() && lines.contains(first) && !earlier.had(mark);
        added.extend(is_new.then(|| format!("{}:{first}", subject.source.path)));
        let holds = !is_new || change.policy.accepted;
        subject.mutants.retain(|mutant| !(holds && mark.lines.contains(&mutant.position.line)));
        holds
    });
    added
}

/// Of two that each make the other needless, the later stays.
pub(crate) fn drop_stand_ins(Parsed { subject, stand_ins, .. }: &mut Parsed<'_>) {
    let firm = subject.mutants.iter().filter(|it| !stand_ins.contains_key(&it.edit));
    let mut places: BTreeSet<_> = firm.map(|it| it.edit.range.start).collect();
    subject.mutants.reverse();
    subject.mutants.retain(|mutant| {
        let is_needed = stand_ins
            .get(&mutant.edit)
            .is_none_or(|bytes| places.range(bytes.clone()).next().is_none());
        places.extend(is_needed.then_some(mutant.edit.range.start));
        is_needed
    });
    subject.mutants.reverse();
}

fn advice_on_marks(files: &[Parsed<'_>]) -> Option<Notice> {
    let places = files.iter().flat_map(|file| {
        let is_met = |it: &&Skip| {
            it.why == Skip::MARKED && it.lines.iter().any(|line| file.lines.contains(*line))
        };
        let firsts = file.skipped.iter().filter(is_met).filter_map(|mark| mark.lines.first());
        firsts.map(|line| format!("{}:{line}", file.path()))
    });
    let places: Vec<_> = places.collect();
    let how = "To record a reason, remove the mark, and run `mutate ignore ID --reason TEXT` for each mutant that needs no test.";
    (!places.is_empty()).then(|| {
        Notice::new(
            "marked",
            format!("Changed code is marked to have no mutants, at {}. {how}", some_of(&places)),
        )
    })
}

fn check_count(what: &str, mutants: usize) -> Result<(), Blocked> {
    if mutants > MOST_MUTANTS {
        return Err(Blocked::TooLarge { what: what.to_owned(), limit: MOST_MUTANTS.to_string() });
    }
    Ok(())
}

fn lines_with_mutants(file: &Parsed<'_>) -> BTreeSet<u32> {
    file.subject.mutants.iter().map(|mutant| mutant.position.line).collect()
}

/// As pending.
pub(crate) fn entries(subject: &Subject) -> impl Iterator<Item = Entry> {
    let source = &subject.source;
    subject.mutants.iter().map(|mutant| Entry {
        id: mutant.id.clone(),
        path: source.path.to_string(),
        line: mutant.position.line,
        column: mutant.position.column,
        start_byte: mutant.edit.range.start,
        end_byte: mutant.edit.range.end,
        original: String::from_utf8_lossy(&source.bytes()[mutant.edit.range.clone()]).into_owned(),
        replacement: mutant.edit.replacement.clone(),
        operator: mutant.operator.clone(),
        function: mutant.function.clone(),
        status: Status::Pending,
        killed_by: None,
        covered_by: Vec::new(),
        message: None,
        ignore_reason: None,
        evidence: Evidence::default(),
        advice: None,
        lost_kill: Vec::new(),
    })
}
