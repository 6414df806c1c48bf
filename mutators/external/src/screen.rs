//! Keeps a mutant that does not parse from counting as killed.

use camino::Utf8Path;
use mutate_core::{
    Blocked, Build, Edit, Lines, Mutations, Notice, Place, Program, Refusal, Request, Runner,
    Source,
};

use crate::adapter::Adapter;

/// `runner`, refusing any edit that the adapter's own parser rejects. A test command cannot tell
/// a syntax error from a failing test. The other arguments are those of [`crate::adapter`].
pub fn screened<'a>(
    runner: Box<dyn Runner + 'a>,
    name: &str,
    command: Vec<String>,
    dir: &Utf8Path,
) -> Box<dyn Runner + 'a> {
    Box::new(Screened { runner, adapter: Adapter::new(name, command, dir) })
}

struct Screened<'a> {
    runner: Box<dyn Runner + 'a>,
    adapter: Adapter,
}

impl Screened<'_> {
    fn parse(&self, source: Source) -> Result<Mutations, Blocked> {
        let request = Request { source, lines: Lines::Only([].into()) };
        Ok(self.adapter.ask(&[request])?.remove(0))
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
            edits.iter().try_for_each(|(source, edit)| self.screen(source, edit))?;
        }
        self.runner.build(program, place)
    }

    fn notices(&self) -> Vec<Notice> {
        self.runner.notices()
    }
}
