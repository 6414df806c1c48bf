//! Hands source files to their languages, and names the mutants that come back.

use std::collections::HashMap;
use std::ops::Range;

use camino::Utf8Path;
use mutate_core::{
    Blocked, Edit, Fingerprint, Lines, Mutations, Request, Skip, Source, Subject, Tree, identify,
};

use super::activated::{Earlier, inactive_lines};
use crate::change::{Change, unreadable};
use crate::languages::Language;

const MOST_MEBIBYTES: usize = 4;
pub(crate) const MOST_BYTES: usize = MOST_MEBIBYTES << 20;
/// Files go to a parser in batches, so that a scope past the limit is refused early.
pub(super) const BATCH: usize = 128;

pub(crate) struct Parsed<'a> {
    pub(crate) language: &'a dyn Language,
    pub(crate) subject: Subject,
    /// Those asked for, and those that the change makes code.
    pub(super) lines: Lines,
    pub(super) skipped: Vec<Skip>,
    pub(super) stand_ins: HashMap<Edit, Range<usize>>,
    pub(crate) functions: Vec<Fingerprint>,
    pub(super) earlier: Earlier,
}

impl Parsed<'_> {
    pub(crate) fn path(&self) -> &Utf8Path {
        &self.subject.source.path
    }
}

pub(super) fn each<'a>(
    change: &'a Change,
    files: &[(&dyn Language, &Utf8Path, &Lines)],
    mut take: impl FnMut(Parsed<'a>) -> Result<(), Blocked>,
) -> Result<(), Blocked> {
    for language in change.languages.all() {
        let own: Vec<_> = files.iter().filter(|file| std::ptr::eq(file.0, language)).collect();
        for batch in own.chunks(BATCH) {
            let requests = batch.iter().map(|(_, path, lines)| request(change, path, lines));
            let mut requests = requests.collect::<Result<Vec<_>, _>>()?;
            let pasts = pasts(change, language, &requests);
            for (request, earlier) in requests.iter_mut().zip(&pasts) {
                request.lines.extend(earlier.inactive_lines.iter().copied());
            }
            let answers = language.mutator().mutate(change.tree(), &requests)?;
            let files = batch.iter().zip(requests).zip(answers).zip(pasts);
            for ((((_, _, lines), Request { source, .. }), answer), earlier) in files {
                let Mutations { mut proposals, skipped, stand_ins, functions, harmless, poison } =
                    answer;
                let restores = change.comparison().restores(&source.path);
                if !restores.is_empty() {
                    proposals.extend(language.mutator().restores(&source, restores));
                }
                let what = format!("the number of mutants in {}", source.path);
                super::check_count(&what, proposals.len())?;
                let mut lines = (*lines).clone();
                lines.extend(&earlier.inactive_lines - &inactive_lines(&skipped));
                let mutants = identify(&source, proposals);
                let subject = Subject { source, mutants, harmless, poison };
                take(Parsed { language, subject, lines, skipped, stand_ins, functions, earlier })?;
            }
        }
    }
    Ok(())
}

fn request(change: &Change, path: &Utf8Path, lines: &Lines) -> Result<Request, Blocked> {
    let fits = |bytes: &Vec<u8>| bytes.len() <= MOST_BYTES;
    let bytes = change.tree().read(path).ok_or_else(|| unreadable(path))?;
    if !fits(&bytes) {
        let (what, limit) = (format!("the size of {path}"), format!("{MOST_MEBIBYTES} MiB"));
        return Err(Blocked::TooLarge { what, limit });
    }
    let before = || change.diff.before()?.read(change.source_before(path)?);
    let before =
        before().filter(|old| fits(old) && *old != bytes).map(|old| Source::new(path, old));
    let reversals = change.comparison().view().reversals(path);
    Ok(Request { source: Source::new(path, bytes), lines: lines.clone(), before, reversals })
}

/// One for each request. A base that does not parse tells nothing.
fn pasts(change: &Change, language: &dyn Language, requests: &[Request]) -> Vec<Earlier> {
    let bases = requests.iter().filter_map(|request| request.before.clone());
    let bases: Vec<_> = bases.map(|before| Request::new(before, Lines::NONE)).collect();
    let mut answers = match language.mutator().mutate(change.tree(), &bases) {
        Ok(answers) => answers.into_iter(),
        Err(Blocked::Parse { .. }) if requests.len() > 1 => {
            let halves = requests.chunks(requests.len().div_ceil(2));
            return halves.flat_map(|half| pasts(change, language, half)).collect();
        }
        Err(_) => Vec::new().into_iter(),
    };
    let past = |request: &Request| {
        Some(Earlier::new(request.before.as_ref()?, &answers.next()?.skipped, &request.source))
    };
    requests.iter().map(past).map(Option::unwrap_or_default).collect()
}
