//! Hands source files to their languages, and names the mutants that come back.

use camino::Utf8Path;
use mutate_core::{Blocked, Lines, Mutations, Request, Skip, Source, Subject, identify};

use crate::languages::Language;
use crate::submission::{Submission, unreadable};

const MOST_MEBIBYTES: usize = 4;
/// Files go to a parser in batches, so that a scope past the limit is refused early.
pub(super) const BATCH: usize = 128;

pub(crate) struct Parsed<'a> {
    pub(crate) language: &'a Language,
    pub(crate) subject: Subject,
    pub(super) lines: Lines,
    pub(super) skipped: Vec<Skip>,
}

impl Parsed<'_> {
    pub(crate) fn path(&self) -> &Utf8Path {
        &self.subject.source.path
    }
}

pub(super) fn each<'a>(
    submission: &'a Submission,
    files: &[(&Language, &Utf8Path, &Lines)],
    mut take: impl FnMut(Parsed<'a>) -> Result<(), Blocked>,
) -> Result<(), Blocked> {
    for language in submission.languages.all() {
        let own: Vec<_> = files.iter().filter(|file| std::ptr::eq(file.0, language)).collect();
        for batch in own.chunks(BATCH) {
            let requests = batch.iter().map(|(_, path, lines)| request(submission, path, lines));
            let requests = requests.collect::<Result<Vec<_>, _>>()?;
            let answers = language.mutator.mutate(&requests)?;
            for (Request { source, lines }, answer) in requests.into_iter().zip(answers) {
                let Mutations { proposals, skipped, harmless, poison } = answer;
                let what = format!("the number of mutants in {}", source.path);
                super::check_count(&what, proposals.len())?;
                let mutants = identify(&source, proposals);
                let subject = Subject { source, mutants, harmless, poison };
                take(Parsed { language, subject, lines, skipped })?;
            }
        }
    }
    Ok(())
}

fn request(submission: &Submission, path: &Utf8Path, lines: &Lines) -> Result<Request, Blocked> {
    let bytes = submission.tree().read(path).ok_or_else(|| unreadable(path))?;
    if bytes.len() > MOST_MEBIBYTES << 20 {
        let (what, limit) = (format!("the size of {path}"), format!("{MOST_MEBIBYTES} MiB"));
        return Err(Blocked::TooLarge { what, limit });
    }
    Ok(Request { source: Source::new(path, bytes), lines: lines.clone() })
}
