//! Runs Prism, in the version of the syntax that a file is written in.

use std::thread;

use mutate_core::{Position, Source};
use mutate_external::protocol::ParseError;
use ruby_prism::{Options, ParseOptions, ParseResult, Version, parse_with_options};

use super::dialect::Dialect;

/// Enough for Prism at its own depth limit. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;

pub(super) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let ended = thread.expect("the system can start one thread").join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(super) struct Parser(ParseOptions);

impl Parser {
    /// The newest syntax, or else that of 3.3, which serves 3.1 and 3.2 too.
    pub(super) fn accepting(source: &Source) -> Result<Self, ParseError> {
        let is_view = Dialect::of(&source.path).is_view();
        let newest = Self::new(Version::Latest, is_view);
        let Some(error) = newest.first_error(source) else { return Ok(newest) };
        Some(Self::new(Version::CRuby3_3, is_view))
            .filter(|older| older.accepts(source.bytes()))
            .ok_or(error)
    }

    /// For a view, in the newest syntax.
    pub(super) fn for_views() -> Self {
        Self::new(Version::Latest, true)
    }

    fn new(version: Version, is_view: bool) -> Self {
        Self(Options::default().version(version).partial_script(is_view).build())
    }

    pub(super) fn parse<'a>(&'a self, bytes: &'a [u8]) -> ParseResult<'a> {
        parse_with_options(bytes, &self.0)
    }

    pub(super) fn accepts(&self, bytes: &[u8]) -> bool {
        self.parse(bytes).is_success()
    }

    fn first_error(&self, source: &Source) -> Option<ParseError> {
        let parsed = self.parse(source.bytes());
        let error = parsed.errors().next()?;
        let message = String::from_utf8_lossy(error.message()).into_owned();
        Some(error_at(source, error.location().start() as usize, message))
    }
}

pub(super) fn error_at(source: &Source, offset: usize, message: String) -> ParseError {
    let Position { line, column } = source.position(offset.min(source.bytes().len()));
    ParseError { line, column: Some(column), message }
}

/// After it, a file holds data.
pub(super) fn end_of_code(parsed: &ParseResult<'_>) -> usize {
    parsed.data_loc().map_or(parsed.source().len(), |data| data.start() as usize)
}
