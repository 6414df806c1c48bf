//! The text of one program, woven or edited.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Number, Program, Subject, weave};

use super::environment::Pace;
use super::harness;
use crate::syntax::{Dialect, PROBE};

/// The files in which a program differs from the checkout.
pub(super) struct Text {
    /// Unique in a runner.
    pub(super) id: usize,
    /// Each with the switches in it.
    files: BTreeMap<Utf8PathBuf, (Vec<u8>, BTreeSet<Number>)>,
    /// The mutants whose switches can watch a comparison.
    pub(super) probed: BTreeSet<Number>,
    edited: bool,
    pub(super) pace: Pace,
}

impl Text {
    pub(super) fn new(id: usize, program: Program<'_>) -> Self {
        let files = match program {
            Program::Woven(subjects) => subjects.iter().map(|s| woven(s, true)).collect(),
            Program::Edited(edits) => edits
                .iter()
                .map(|(file, edit)| (file.path.clone(), (edit.apply(file.bytes()), [].into())))
                .collect(),
        };
        let subjects = if let Program::Woven(subjects) = program { subjects } else { &[] };
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let watching =
            mutants.filter(|it| it.switch.as_ref().is_some_and(|it| it.then.contains(PROBE)));
        let probed = watching.map(|mutant| mutant.number).collect();
        let edited = matches!(program, Program::Edited([_, ..]));
        let mut text = Self { id, probed, files, edited, pace: Pace::Plain };
        if text.switched() {
            text.pace = Pace::Fast;
        }
        text
    }

    /// Becomes another program, in which the `refused` files have no switches.
    pub(super) fn unswitch(
        &mut self,
        id: usize,
        subjects: &[Subject],
        refused: impl Fn(&Utf8PathBuf) -> bool,
    ) {
        self.id = id;
        let refused = subjects.iter().filter(|subject| refused(&subject.source.path));
        self.files.extend(refused.map(|subject| woven(subject, false)));
    }

    /// As the worker whose harness is in `folder` holds them.
    pub(super) fn files(&self, folder: &Utf8Path) -> BTreeMap<Utf8PathBuf, Vec<u8>> {
        let file = |(path, (bytes, switches)): (&Utf8PathBuf, &(Vec<u8>, BTreeSet<Number>))| {
            // Views and `config.ru` are evaluated inside other code, where `BEGIN` is not allowed.
            let is_nested = Dialect::of(path).is_view() || path.extension() == Some("ru");
            let loads_switch = !switches.is_empty() && !is_nested;
            (
                path.clone(),
                if loads_switch { harness::with_switch(bytes, folder) } else { bytes.clone() },
            )
        };
        self.files.iter().map(file).collect()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.files.keys()
    }

    pub(super) fn switched(&self) -> bool {
        self.files.values().any(|(_, switches)| !switches.is_empty())
    }

    pub(super) fn edited(&self) -> bool {
        self.edited
    }

    pub(super) fn has_switch(&self, number: Number) -> bool {
        self.files.values().any(|(_, switches)| switches.contains(&number))
    }
}

pub(super) fn woven(
    subject: &Subject,
    switched: bool,
) -> (Utf8PathBuf, (Vec<u8>, BTreeSet<Number>)) {
    let woven = weave(subject, |_| switched);
    let switches = woven.placements.iter().map(|placement| placement.number).collect();
    let bytes = if woven.placements.is_empty() {
        woven.bytes
    } else {
        harness::with_short_cuts(&woven.bytes)
    };
    (subject.source.path.clone(), (bytes, switches))
}
