//! Where a test belongs for a source file that no test reaches.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Role;

use crate::change::Change;

pub(crate) fn test_file(change: &Change, source: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut languages = change.languages.built_in();
    namesake(change, source)
        .or_else(|| languages.find_map(|it| it.mutator().test_file(change.tree(), source)))
}

/// The test file named after it whose folders are most like its own.
pub(crate) fn namesake(change: &Change, source: &Utf8Path) -> Option<Utf8PathBuf> {
    let stem = source.file_stem()?;
    let names = [stem, &format!("{stem}_test"), &format!("{stem}_spec"), &format!("test_{stem}")];
    let named = change.tree().files().iter().filter(|file| {
        file.extension() == source.extension()
            && file.file_stem().is_some_and(|stem| names.contains(&stem))
            && change.role(file) == Role::Test
    });
    let shared = |file: &Utf8Path| file.iter().filter(|a| source.iter().any(|b| *a == b)).count();
    named.max_by_key(|file| shared(file)).cloned()
}
