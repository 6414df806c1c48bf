//! Which tests an edit concerns, as the units that such a test must have used.

use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::code::{Code, Unit};
use crate::piece::{Kind, Piece};

pub(crate) struct Concern<'a> {
    code: &'a Code,
    /// What ran as the tests were loaded.
    boot: &'a HashSet<Unit>,
    /// Whether a library has a class or a method of this name too.
    is_foreign: &'a dyn Fn(&str) -> bool,
    units: HashSet<Unit>,
    /// Names that have another meaning now, and whose users are yet to be found.
    names: Vec<String>,
    concerns_all: bool,
    /// Something other than a test has changed, so a process that a test starts may differ.
    pub(crate) concerns_children: bool,
}

impl<'a> Concern<'a> {
    pub(crate) fn new(
        code: &'a Code,
        boot: &'a HashSet<Unit>,
        is_foreign: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (units, names, concerns_all, concerns_children) = Default::default();
        Self { code, boot, is_foreign, units, names, concerns_all, concerns_children }
    }

    /// Takes in all that differs from `earlier`. `known` are the units that some test has used.
    pub(crate) fn edits_since<'u>(
        &mut self,
        earlier: &Code,
        known: impl Iterator<Item = &'u Unit> + Clone,
    ) {
        let code = self.code;
        let paths = BTreeSet::from_iter(earlier.files.keys().chain(code.files.keys()));
        let (mut edited, mut added) = (HashSet::new(), Vec::new());
        for path in paths {
            let digests = [earlier, code].map(|it| it.files.get(path).map(|file| file.digest));
            if digests[0] == digests[1] {
                continue;
            }
            let (old, new) = (earlier.pieces(path), code.pieces(path));
            self.file(path, new, digests[0].is_none().then(|| known.clone()));
            for (pieces, others) in [(old, new), (new, old)] {
                let same = HashSet::<_>::from_iter(others.iter().map(|it| (it.key, it.digest)));
                for piece in pieces.iter().filter(|it| !same.contains(&(it.key, it.digest))) {
                    edited.insert(piece.digest);
                    self.concerns_children |= piece.kind != Kind::Block;
                    self.piece(path, piece);
                }
            }
            let is_new = |it: &&Piece| old.iter().all(|old| old.key != it.key);
            added.extend(new.iter().filter(|it| it.kind == Kind::Function).filter(is_new));
        }
        added.into_iter().for_each(|function| self.new_function(function, &edited));
    }

    /// Code that names a file may read it in a way that no runner sees. Code that lists a folder
    /// may take a new file along with the others of its kind.
    fn file<'u>(
        &mut self,
        path: &Utf8PathBuf,
        pieces: &[Piece],
        known_if_new: Option<impl Iterator<Item = &'u Unit>>,
    ) {
        self.units.insert(Unit::Text(path.clone()));
        if pieces.iter().all(|piece| piece.kind == Kind::Text) {
            self.names.extend(path.file_name().map(str::to_owned));
        }
        let is_sibling = |unit: &&Unit| matches!(unit, Unit::Text(it) if (it.parent(), it.extension()) == (path.parent(), path.extension()));
        self.units.extend(known_if_new.into_iter().flatten().filter(is_sibling).cloned());
    }

    /// A new function may take the place of another for code that already has its name. If a
    /// library has that name too, or no edited code calls it, any user of its class may call it.
    fn new_function(&mut self, function: &Piece, edited: &HashSet<u64>) {
        for name in &function.defines {
            let word = name.trim_end_matches(['?', '!', '=']);
            let mut callers = self.code.mentioning(word).map(|(_, piece)| piece.digest);
            let is_called = callers.any(|it| it != function.digest && edited.contains(&it));
            self.names.push(word.to_owned());
            if let Some(owner) = &function.owner
                && (!is_called || (self.is_foreign)(name) || (self.is_foreign)(owner))
            {
                self.class(owner);
            }
        }
    }

    /// Libraries use their own classes where no runner sees it.
    fn class(&mut self, name: &str) {
        self.concerns_all |= (self.is_foreign)(name);
        self.names.extend(name.rsplit("::").next().map(str::to_owned));
    }

    /// Takes in a piece that may do something else now.
    pub(crate) fn piece(&mut self, path: &Utf8Path, piece: &Piece) {
        match (piece.kind, Unit::of(path, piece)) {
            (Kind::Setting, _) => self.concerns_all = true,
            // A block that runs as its class is loaded is a part of the class's body.
            (Kind::Block, Some(unit)) if self.boot.contains(&unit) => self.declaration(piece),
            (_, Some(unit)) => _ = self.units.insert(unit),
            (_, None) => self.declaration(piece),
        }
    }

    fn declaration(&mut self, piece: &Piece) {
        self.names.extend(piece.defines.iter().cloned());
        piece.owner.iter().for_each(|owner| self.class(owner));
    }

    /// Takes in an environment variable that has another value now.
    pub(crate) fn variable(&mut self, name: &str) {
        self.names.push(name.to_owned());
        self.concerns_children = true;
    }

    /// None if it concerns every test.
    pub(crate) fn units(mut self) -> Option<HashSet<Unit>> {
        while let Some(name) = self.names.pop().filter(|_| !self.concerns_all) {
            if self.units.insert(Unit::Name(name.clone())) {
                self.code.mentioning(&name).for_each(|(path, piece)| self.piece(path, piece));
            }
        }
        (!self.concerns_all && self.units.is_disjoint(self.boot)).then_some(self.units)
    }
}
