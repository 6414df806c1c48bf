//! Matches the base with the change, part by part and across files, on the outlines that the
//! languages give. From that one matching it reads what was kept, what was removed or edited, and
//! which tests may notice less. It knows no language, and does no I/O.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod audience;
mod calls;
mod excerpt;
mod file;
mod harmless;
mod items;
mod kept;
mod likeness;
mod renames;
mod restores;
mod reverts;
mod risks;
mod splice;
mod statements;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Outline, Realm, Source};

use crate::file::{File, Id, Node};

pub use crate::excerpt::Excerpt;
pub use crate::likeness::{Statement, Surroundings};
pub use crate::risks::Risk;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Base,
    Head,
}

/// Both trees, as their languages read them.
pub trait Project {
    /// Sorted.
    fn paths(&self, side: Side) -> &[Utf8PathBuf];

    /// None unless it is code of the product or of its tests.
    fn read(&self, side: Side, path: &Utf8Path) -> Option<(Source, Realm)>;

    /// One for each file, in order.
    fn outlines(&self, files: &[(&Source, Realm)]) -> Vec<Option<Outline>>;
}

/// A file that the change touches, by its path at the base and now. It may lack one.
pub type Edited<'a> = [Option<&'a Utf8Path>; 2];

pub struct Matching {
    /// For each path of each side. A file is read and outlined only when it is needed.
    slots: [Vec<Slot>; 2],
    /// The places among those of the edited files that have an outline.
    edited: [Vec<usize>; 2],
    /// The items of the head's edited files, by their names.
    named: HashMap<String, Vec<Id>>,
    alignment: statements::Alignment,
    /// The new name of each thing in the product that has only been renamed.
    renames: OnceLock<HashMap<String, renames::Rename>>,
    /// Digests of the parts of the base that have no partner.
    departed: OnceLock<HashSet<u64>>,
}

#[derive(Default)]
struct Slot {
    text: OnceLock<Option<(Source, String, Realm)>>,
    file: OnceLock<Option<Box<File>>>,
    speaks_of_tests: OnceLock<bool>,
}

/// A matching, with the project that it was made of.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub matching: &'a Matching,
    pub project: &'a dyn Project,
}

impl Matching {
    pub fn new(project: &dyn Project, edits: &[Edited<'_>]) -> Self {
        let slots = [Side::Base, Side::Head]
            .map(|side| project.paths(side).iter().map(|_| Slot::default()).collect());
        let (edited, named, alignment, renames, departed) = Default::default();
        let mut matching = Self { slots, edited, named, alignment, renames, departed };
        for side in [Side::Base, Side::Head] {
            let view = View { matching: &matching, project };
            let slots = edits.iter().filter_map(|it| view.slot(side, it[side as usize]?));
            let edited = view.load(side, slots.collect()).iter().map(|it| it.id.slot).collect();
            matching.edited[side as usize] = edited;
        }
        let (view, mut named) = (View { matching: &matching, project }, HashMap::new());
        for item in view.edited(Side::Head).flat_map(Node::subtree).filter(|it| it.is_item()) {
            named.entry(item.name.clone()).or_insert_with(Vec::new).push(item.id);
        }
        matching.named = named;

        let view = View { matching: &matching, project };
        let roots = |[was, now]: &Edited<'_>| {
            view.root(Side::Base, (*was)?).zip(view.root(Side::Head, (*now)?))
        };
        items::pair(view, edits.iter().filter_map(roots));
        matching.alignment = statements::align(view);
        matching
    }
}

impl<'a> View<'a> {
    fn slot(self, side: Side, path: &Utf8Path) -> Option<usize> {
        self.project.paths(side).binary_search_by(|it| it.as_path().cmp(path)).ok()
    }

    fn node(self, id: Id) -> Option<Node<'a>> {
        let file = self.matching.slots[id.side as usize][id.slot].file.get()?.as_deref()?;
        Some(Node { view: self, file, id })
    }

    /// The whole of a file that has been outlined.
    fn root(self, side: Side, path: &Utf8Path) -> Option<Node<'a>> {
        self.node(Id { side, slot: self.slot(side, path)?, index: 0 })
    }

    pub fn has_outline(self, side: Side, path: &Utf8Path) -> bool {
        self.root(side, path).is_some()
    }

    fn edited(self, side: Side) -> impl Iterator<Item = Node<'a>> {
        let slots = self.matching.edited[side as usize].iter();
        slots.filter_map(move |&slot| self.node(Id { side, slot, index: 0 }))
    }

    fn text(self, side: Side, slot: usize) -> Option<&'a (Source, String, Realm)> {
        let read = || {
            let (source, realm) = self.project.read(side, &self.project.paths(side)[slot])?;
            let text = source.text();
            Some((source, text, realm))
        };
        self.matching.slots[side as usize][slot].text.get_or_init(read).as_ref()
    }

    /// Those of these files that have an outline.
    fn load(self, side: Side, slots: Vec<usize>) -> Vec<Node<'a>> {
        let file = |slot: usize| &self.matching.slots[side as usize][slot].file;
        let unread = slots.iter().filter(|slot| file(**slot).get().is_none());
        let (unread, sources): (Vec<_>, Vec<_>) = unread
            .filter_map(|slot| self.text(side, *slot).map(|it| (*slot, (&it.0, it.2))))
            .unzip();
        let outlines =
            if sources.is_empty() { Vec::new() } else { self.project.outlines(&sources) };
        for ((slot, (source, _)), outline) in unread.into_iter().zip(sources).zip(outlines) {
            file(slot).get_or_init(|| outline.map(|it| Box::new(File::new(source.clone(), it))));
        }
        slots.into_iter().filter_map(|slot| self.node(Id { side, slot, index: 0 })).collect()
    }

    /// Whether any file of one side's product holds `name`.
    fn is_in_product(self, side: Side, name: &str) -> bool {
        let slots = self.matching.edited[side as usize].iter().copied();
        let mut all = slots.chain(0..self.project.paths(side).len());
        all.any(|slot| self.holds(side, slot, name).is_some_and(|it| it != Realm::Test))
    }

    /// The realm of a file, if it holds `name`.
    fn holds(self, side: Side, slot: usize, name: &str) -> Option<Realm> {
        let (_, text, realm) = self.text(side, slot)?;
        let place = match self.node(Id { side, slot, index: 0 }) {
            Some(root) => root.file.places(name).pop(),
            None => file::places(text, name).next(),
        };
        place.map(|_| *realm)
    }

    /// The innermost part around each place where code of a realm holds `name`, in any file.
    fn mentions(self, side: Side, realm: Realm, name: &str) -> Vec<(Node<'a>, usize)> {
        let holds = |slot: &usize| {
            self.holds(side, *slot, name).is_some_and(|own| match realm {
                // The product's files may hold tests, and would say so.
                Realm::Test => {
                    own == realm
                        || *self.matching.slots[side as usize][*slot].speaks_of_tests.get_or_init(
                            || self.text(side, *slot).is_some_and(|it| it.1.contains("test")),
                        )
                }
                _ => own != Realm::Test,
            })
        };
        let files = self.load(side, (0..self.project.paths(side).len()).filter(holds).collect());
        let mentions = files.into_iter().flat_map(|file| file.mentions(name));
        mentions.filter(|it| (it.0.realm == Realm::Test) == (realm == Realm::Test)).collect()
    }
}
