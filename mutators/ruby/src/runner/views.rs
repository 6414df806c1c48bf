//! Keeps a view that does not parse from counting as killed.

use mutate_core::{Build, Notice, Place, Program, Refusal, Runner, Source};

use crate::syntax::view_error;

pub(super) struct Screened<'a>(pub(super) Box<dyn Runner + 'a>);

impl Runner for Screened<'_> {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let edits = if let Program::Edited(edits) = program { edits } else { &[] };
        let broken = edits.iter().find_map(|(source, edit)| {
            let error = view_error(&Source::new(&source.path, edit.apply(source.bytes())))?;
            view_error(source).is_none().then_some(error)
        });
        broken.map_or_else(|| self.0.build(program, place), |error| Err(Refusal::Rejected(error)))
    }

    fn notices(&self) -> Vec<Notice> {
        self.0.notices()
    }
}
