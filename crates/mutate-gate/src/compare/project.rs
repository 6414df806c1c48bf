//! Both trees of a change, as their languages read them.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_compare::{Project, Side};
use mutate_core::{Outline, Realm, Role, Source, Tree};

use crate::change::Change;
use crate::plan::{MOST_BYTES, scope};

impl Project for Change {
    fn paths(&self, side: Side) -> &[Utf8PathBuf] {
        match (side, self.diff.before()) {
            (Side::Base, Some(before)) => before.paths(),
            (Side::Base, None) => &[],
            (Side::Head, _) => self.tree().files(),
        }
    }

    fn read(&self, side: Side, path: &Utf8Path) -> Option<(Source, Realm)> {
        let before = self.diff.before()?;
        let (tree, role, is_admitted): (&dyn Tree, _, _) = match side {
            Side::Base => {
                (&before, self.languages_before.claim(&before, path)?.1, self.policy.admits(path))
            }
            Side::Head => (self.tree(), self.claim(path)?.1, scope::admits(self, path)),
        };
        let realm = match role {
            Role::Test => Realm::Test,
            Role::Source if is_admitted => Realm::Product,
            _ => Realm::Exempt,
        };
        let bytes = tree.read(path).filter(|it| it.len() <= MOST_BYTES)?;
        Some((Source::new(path, bytes), realm))
    }

    fn outlines(&self, files: &[(&Source, Realm)]) -> Vec<Option<Outline>> {
        let mut outlines = Vec::from_iter(files.iter().map(|_| None));
        for language in self.languages.built_in() {
            let places = (0..files.len()).filter(|it| language.mutator().reads(files[*it].0));
            let (places, own): (Vec<_>, Vec<_>) = places.map(|it| (it, files[it])).unzip();
            for (place, outline) in
                places.into_iter().zip(language.mutator().outlines(self.tree(), &own))
            {
                outlines[place] = outline;
            }
        }
        outlines
    }
}
