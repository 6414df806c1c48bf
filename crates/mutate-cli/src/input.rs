//! What the command line names: the lines to judge, and the files to read.

use std::io::Read;

use camino::Utf8Path;
use mutate_core::Blocked;
use mutate_scope::Selection;

use crate::args::ScopeArgs;

pub(crate) fn selection(scope: &ScopeArgs) -> Result<Selection, Blocked> {
    Ok(match scope {
        ScopeArgs { since: Some(reference), .. } => Selection::Since(reference.clone()),
        ScopeArgs { diff: Some(path), .. } => Selection::Diff(read(path)?),
        ScopeArgs { staged: true, .. } => Selection::Staged,
        ScopeArgs { all: true, .. } => Selection::All,
        _ => Selection::DefaultBase,
    })
}

/// A file named on the command line, where `-` is standard input.
pub(crate) fn read(path: &Utf8Path) -> Result<Vec<u8>, Blocked> {
    const MOST_BYTES: u64 = 1 << 30;
    let unreadable =
        |error| Blocked::Usage(format!("cannot read {path}: {error}. Check the path."));
    let input: Box<dyn Read> = match path.as_str() {
        "-" => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(unreadable)?),
    };
    let mut bytes = Vec::new();
    input.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Blocked::TooLarge { what: path.to_string(), limit: "1 GiB".to_owned() });
    }
    Ok(bytes)
}
