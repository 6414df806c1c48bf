//! The mutants whose kills could be lost: those that both sides have, and that the change does not
//! judge as its own.

use std::collections::{BTreeMap, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Mutant, MutantId, RESTORE, Subject, Tree};

use crate::change::Change;
use crate::judging::{Work, sources};
use crate::plan::{self, Plan};

/// How many mutants are woven into the base to see which of them its tests reach.
pub(super) const MOST_SURVEYED: usize = 20_000;

const FILES_AT_ONCE: usize = 64;

#[derive(Default)]
pub(super) struct Candidates<'c> {
    /// The change's files, nearest first, each with all of its mutants.
    pub(super) head: Plan<'c>,
    /// The base's files, with the candidates alone. Each has the id that it has in the change.
    pub(super) base: Vec<Work<'c>>,
    /// How many source files were left unread for the bound.
    pub(super) unread: usize,
}

impl<'c> Candidates<'c> {
    /// Those in these source files, other than `own`.
    pub(super) fn of(
        change: &'c Change,
        files: &[&Utf8Path],
        is_own: &dyn Fn(&MutantId) -> bool,
    ) -> Self {
        let mut found = Self::default();
        for batch in files.chunks(FILES_AT_ONCE) {
            if found.head.ids().count() >= MOST_SURVEYED {
                found.unread += batch.len();
            } else {
                found.head.files.extend(Plan::whole(change, batch.iter().copied()).files);
            }
        }
        let mut pairing = Pairing { change, files: BTreeMap::new() };
        for file in &mut found.head.files {
            plan::drop_stand_ins(file);
            let mutants = file.subject.mutants.iter();
            let mutants = mutants.filter(|it| it.operator != RESTORE && !is_own(&it.id));
            pairing.add((file.language, &file.subject), mutants);
        }
        found.base = pairing.files.into_values().flatten().filter_map(BaseFile::paired).collect();
        found
    }

    pub(super) fn head_files(&self) -> impl Iterator<Item = Work<'c>> {
        self.head.files.iter().map(|file| (file.language, file.subject.clone()))
    }
}

/// Finds the base's mutant for each of the change's.
struct Pairing<'c> {
    change: &'c Change,
    /// None for a path that was no source file.
    files: BTreeMap<Utf8PathBuf, Option<BaseFile<'c>>>,
}

struct BaseFile<'c> {
    work: Work<'c>,
    /// Both give places among its mutants.
    by_id: HashMap<MutantId, usize>,
    by_start: HashMap<usize, Vec<usize>>,
    /// By place: the id that the mutant has in the change.
    pairs: BTreeMap<usize, MutantId>,
}

impl<'c> Pairing<'c> {
    fn add<'m>(
        &mut self,
        (language, subject): (&'c dyn crate::languages::Language, &Subject),
        mutants: impl Iterator<Item = &'m Mutant>,
    ) {
        let (change, path) = (self.change, &subject.source.path);
        let was = change.source_before(path);
        let old = change.diff.before().filter(|_| was == Some(path)).and_then(|it| it.read(path));
        if old.as_deref() == Some(subject.source.bytes()) {
            self.files
                .entry(path.clone())
                .or_insert(Some(BaseFile::new((language, subject.clone()))));
        }
        // An id outlasts edits around its statement. Any other move, only the comparison follows.
        let mut moved = Vec::new();
        for mutant in mutants {
            let same = was.and_then(|was| self.file(was)).and_then(|file| {
                let place = *file.by_id.get(&mutant.id)?;
                Some(file.pairs.insert(place, mutant.id.clone()))
            });
            moved.extend(same.is_none().then_some(mutant));
        }
        for mutant in moved {
            let Some((was, bytes)) = change.comparison().origin(path, &mutant.edit.range) else {
                continue;
            };
            let Some(file) = self.file(&was) else { continue };
            let old = &file.work.1.mutants;
            let alike = file.by_start.get(&bytes.start).into_iter().flatten().filter(|place| {
                (&old[**place].operator, &old[**place].edit.range) == (&mutant.operator, &bytes)
                    && !file.pairs.contains_key(place)
            });
            // A replacement may quote names or layout that have changed. Then the order decides.
            let best = alike.min_by_key(|it| old[**it].edit.replacement != mutant.edit.replacement);
            file.pairs.extend(best.map(|place| (*place, mutant.id.clone())));
        }
    }

    fn file(&mut self, path: &Utf8Path) -> Option<&mut BaseFile<'c>> {
        let read = || sources::at_base(self.change, path).map(BaseFile::new);
        self.files.entry(path.to_owned()).or_insert_with(read).as_mut()
    }
}

impl<'c> BaseFile<'c> {
    fn new(work: Work<'c>) -> Self {
        let (mut by_id, mut by_start) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (place, mutant) in work.1.mutants.iter().enumerate() {
            by_id.insert(mutant.id.clone(), place);
            by_start.entry(mutant.edit.range.start).or_default().push(place);
        }
        Self { work, by_id, by_start, pairs: BTreeMap::new() }
    }

    fn paired(self) -> Option<Work<'c>> {
        let (language, subject) = self.work;
        let renamed = |(place, id): (usize, _)| Mutant { id, ..subject.mutants[place].clone() };
        let mutants = Vec::from_iter(self.pairs.into_iter().map(renamed));
        (!mutants.is_empty()).then_some((language, Subject { mutants, ..subject }))
    }
}
