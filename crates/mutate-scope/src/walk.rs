//! Lists the files on disk that git does not ignore.

use std::path::PathBuf;

use camino::Utf8Path;
use ignore::{DirEntry, WalkBuilder};

use crate::git::Git;

/// Files and symbolic links, from `root`. Like git, it passes over folders that it cannot read.
pub(crate) fn walk(root: &Utf8Path, git: Option<&Git>) -> Vec<PathBuf> {
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(false).git_ignore(true).require_git(false).current_dir(root);
    for file in git.map(Git::exclude_files).unwrap_or_default() {
        builder.add_ignore(file);
    }
    let in_repository = git.is_some();
    builder.filter_entry(move |entry| !is_foreign(entry, in_repository));

    let is_file =
        |entry: &DirEntry| entry.file_type().is_some_and(|it| it.is_file() || it.is_symlink());
    let files = builder.build().flatten().filter(is_file);
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned())).collect()
}

/// Git's own files, another repository's, and tagged caches such as Cargo's `target`.
fn is_foreign(entry: &DirEntry, in_repository: bool) -> bool {
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    let holds = |name| is_folder && entry.path().join(name).exists();
    entry.file_name() == ".git" || holds("CACHEDIR.TAG") || (in_repository && holds(".git"))
}
