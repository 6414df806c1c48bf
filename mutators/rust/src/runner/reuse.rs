//! The woven build dir's last program serves again for some of its mutants, so that `--only`, or a
//! second pass over the same source, costs no build.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Mutant, Number, Subject, Tree};
use serde::{Deserialize, Serialize};

/// What a build dir was last built with.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    /// The digests of each file, before and after it was woven.
    files: BTreeMap<Utf8PathBuf, [String; 2]>,
    /// By the digest of each switch, withdrawn or not.
    switches: BTreeMap<String, Number>,
}

/// From the engine's numbers to those of a program that was woven for another run.
pub(super) struct Renumbering {
    theirs: BTreeMap<Number, Number>,
    /// Above all of that program's.
    pub(super) unused: Number,
}

pub(super) type Texts = BTreeMap<Utf8PathBuf, Vec<u8>>;

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}

fn switches(subjects: &[Subject]) -> impl Iterator<Item = (String, Number)> {
    subjects.iter().flat_map(|subject| {
        subject.mutants.iter().filter_map(|Mutant { id, number, switch, .. }| {
            let words = format!("{} {id} {:?}", subject.source.path, switch.as_ref()?);
            Some((digest(words.as_bytes()), *number))
        })
    })
}

impl Contents {
    pub(super) fn of(subjects: &[Subject], texts: &Texts) -> Self {
        let file = |Subject { source, .. }: &Subject| {
            (source.path.clone(), [digest(source.bytes()), digest(&texts[&source.path])])
        };
        Self { files: subjects.iter().map(file).collect(), switches: switches(subjects).collect() }
    }

    /// The files of the build dir at `root`, if they hold all of these switches and are still the
    /// checkout's. A program without switches is wanted for their absence.
    pub(super) fn serving(
        &self,
        subjects: &[Subject],
        checkout: &dyn Tree,
        root: &Utf8Path,
    ) -> Option<(Texts, Renumbering)> {
        let theirs = switches(subjects).map(|(key, ours)| Some((ours, *self.switches.get(&key)?)));
        let theirs: BTreeMap<_, _> = theirs.collect::<Option<_>>()?;
        let is_held = |Subject { source, .. }: &Subject| {
            self.files.get(&source.path).is_some_and(|[was, _]| *was == digest(source.bytes()))
        };
        if theirs.is_empty() || !subjects.iter().all(is_held) {
            return None;
        }
        let text = |(path, digests): (&Utf8PathBuf, &[String; 2])| {
            let (source, woven) = (checkout.read(path)?, std::fs::read(root.join(path)).ok()?);
            (*digests == [digest(&source), digest(&woven)]).then(|| (path.clone(), woven))
        };
        let texts = self.files.iter().map(text).collect::<Option<_>>()?;
        Some((texts, Renumbering { theirs, unused: self.switches.values().max()? + 1 }))
    }
}

impl Renumbering {
    pub(super) fn theirs(&self, ours: Number) -> Number {
        self.theirs.get(&ours).copied().unwrap_or(self.unused)
    }

    pub(super) fn ours(&self, theirs: &BTreeSet<Number>) -> BTreeSet<Number> {
        self.theirs.iter().filter(|it| theirs.contains(it.1)).map(|it| *it.0).collect()
    }
}
