//! Keeps a mutant that does not parse from counting as killed.

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Lines, Refusal, Request, Screen, Source};

use crate::adapter::Adapter;

/// Refuses any edit of `file` that its adapter's own parser rejects.
pub fn screen(adapter: Adapter, file: Utf8PathBuf) -> Screen<'static> {
    Box::new(move |source, edit| {
        if source.path != file {
            return Ok(());
        }
        let edited = Request::new(Source::new(&file, edit.apply(source.bytes())), Lines::NONE);
        match adapter.ask(&[edited], &Default::default()) {
            Ok(_) => Ok(()),
            Err(Blocked::Parse { problem, .. }) => Err(Refusal::Rejected(problem)),
            Err(blocked) => Err(blocked.into()),
        }
    })
}
