//! Keeps a mutant that does not parse from counting as killed.

use camino::Utf8PathBuf;
use mutate_core::{
    Blocked, Build, Edit, Lines, Mutations, Notice, Place, Program, Refusal, Request, Runner,
    Source,
};

use crate::adapter::Adapter;

/// `runner`, refusing any edit of `file` that the adapter's own parser rejects. A test command
/// cannot tell a syntax error from a failing test.
pub fn screened<'a>(
    runner: Box<dyn Runner + 'a>,
    adapter: Adapter,
    file: Utf8PathBuf,
) -> Box<dyn Runner + 'a> {
    Box::new(Screened { runner, adapter, file })
}

struct Screened<'a> {
    runner: Box<dyn Runner + 'a>,
    adapter: Adapter,
    file: Utf8PathBuf,
}

impl Screened<'_> {
    fn parse(&self, source: Source) -> Result<Mutations, Blocked> {
        Ok(self.adapter.ask(&[Request::new(source, Lines::NONE)], &Default::default())?.remove(0))
    }

    fn screen(&self, source: &Source, edit: &Edit) -> Result<(), Refusal> {
        match self.parse(Source::new(&source.path, edit.apply(source.bytes()))) {
            Ok(_) => Ok(()),
            // Poison proves something only if it is the tests that trip over it.
            Err(Blocked::Parse { .. }) if self.parse(source.clone())?.poison == *edit => Ok(()),
            Err(Blocked::Parse { problem, .. }) => Err(Refusal::Rejected(problem)),
            Err(blocked) => Err(blocked.into()),
        }
    }
}

impl Runner for Screened<'_> {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        if let Program::Edited(edits) = program {
            let mut own = edits.iter().filter(|(source, _)| source.path == self.file);
            own.try_for_each(|(source, edit)| self.screen(source, edit))?;
        }
        self.runner.build(program, place)
    }

    fn notices(&self) -> Vec<Notice> {
        self.runner.notices()
    }
}
