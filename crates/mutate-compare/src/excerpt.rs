//! A comparison of a few files in one language, with no project around them.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Mutations, Mutator, Outline, Realm, Request, Skip, SkipKind, Source, Tree};

use crate::{Matching, Project, Side, View};

pub struct Excerpt<'a> {
    language: &'a dyn Mutator,
    /// For each side, in order of path.
    paths: [Vec<Utf8PathBuf>; 2],
    files: [Vec<(Source, Realm)>; 2],
}

impl<'a> Excerpt<'a> {
    /// `files` are those of the base, and those of the change.
    pub fn new(language: &'a dyn Mutator, mut files: [Vec<(Source, Realm)>; 2]) -> Self {
        files.iter_mut().for_each(|side| side.sort_by(|a, b| a.0.path.cmp(&b.0.path)));
        let paths = files.each_ref().map(|side| side.iter().map(|it| it.0.path.clone()).collect());
        Self { language, paths, files }
    }

    pub fn compare<T>(&self, look: impl FnOnce(View<'_>) -> T) -> T {
        let versions =
            |path: &Utf8Path| [Side::Base, Side::Head].map(|side| Project::read(self, side, path));
        let is_edited = |path: &&Utf8PathBuf| {
            let [was, is] = versions(path);
            was.map(|it| it.0.text()) != is.map(|it| it.0.text())
        };
        let paths = std::collections::BTreeSet::from_iter(self.paths.iter().flatten());
        let edits = paths
            .into_iter()
            .filter(is_edited)
            .map(|it| versions(it).map(|side| side.map(|_| it.as_path())));
        look(View { matching: &Matching::new(self, &Vec::from_iter(edits)), project: self })
    }

    /// What `mutate` gives for one file, and what a comparison with its own past adds to that.
    pub fn mutations<E>(
        language: &dyn Mutator,
        request: &Request,
        mutate: impl FnOnce(&Request) -> Result<Mutations, E>,
    ) -> Result<Mutations, E> {
        let Request { source, lines, before: Some(before), .. } = request else {
            return mutate(request);
        };
        let files = [before, source].map(|it| vec![(it.clone(), Realm::Product)]);
        Excerpt::new(language, files).compare(|view| {
            let reversals = view.reversals(&source.path);
            let mut found =
                mutate(&Request { reversals, ..Request::new(source.clone(), lines.clone()) })?;
            let restores = view.restores().remove(&source.path).unwrap_or_default();
            found.proposals.extend(language.restores(source, &restores));
            let (lines, why) = (view.kept_lines(&source.path), Skip::INHERITED.to_owned());
            found.skipped.push(Skip { lines, why, kind: SkipKind::Inherited });
            Ok(found)
        })
    }
}

impl Project for Excerpt<'_> {
    fn paths(&self, side: Side) -> &[Utf8PathBuf] {
        &self.paths[side as usize]
    }

    fn read(&self, side: Side, path: &Utf8Path) -> Option<(Source, Realm)> {
        self.files[side as usize].iter().find(|it| it.0.path == path).cloned()
    }

    fn outlines(&self, files: &[(&Source, Realm)]) -> Vec<Option<Outline>> {
        self.language.outlines(self, files)
    }
}

impl Tree for Excerpt<'_> {
    fn files(&self) -> &[Utf8PathBuf] {
        self.paths(Side::Head)
    }

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        Some(Project::read(self, Side::Head, path)?.0.bytes().to_vec())
    }
}
