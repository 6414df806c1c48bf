//! A checkout, cut into pieces, and the things in it that a test can use.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Source, Tree, fingerprint};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::piece::{Kind, Piece, digest_of};

/// Cuts each of these files into its pieces.
pub type Cutter<'a> = &'a dyn Fn(&[Source]) -> Vec<Vec<Piece>>;

/// How many files are held in memory at once while they are cut.
const FILES_AT_ONCE: usize = 256;

/// What a runner saw a test do. Paths are from the checkout's root.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// It ran the function or block at this line, or this line of a template.
    Line(Utf8PathBuf, u32),
    /// It may have run any function or block in the file.
    AnyLine(Utf8PathBuf),
    Loaded(Utf8PathBuf),
    Read(Utf8PathBuf),
    /// It used what a declaration of this name defines, or this environment variable.
    Name(String),
}

/// What is stored of a [`Use`]. It does not change when lines move.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Unit {
    Piece(Utf8PathBuf, u64),
    Script(Utf8PathBuf),
    Text(Utf8PathBuf),
    Name(String),
}

impl Unit {
    /// None for a piece that no runner sees run.
    pub(crate) fn of(path: &Utf8Path, piece: &Piece) -> Option<Self> {
        match piece.kind {
            Kind::Function | Kind::Block => Some(Self::Piece(path.to_owned(), piece.key)),
            Kind::Script => Some(Self::Script(path.to_owned())),
            Kind::Text => Some(Self::Text(path.to_owned())),
            Kind::Declaration | Kind::Setting => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    pub(crate) digest: u64,
    pub(crate) pieces: Vec<Piece>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Code {
    pub(crate) files: BTreeMap<Utf8PathBuf, Arc<File>>,
    /// By the digest of a name: the pieces that mention it.
    #[serde(skip)]
    index: OnceLock<HashMap<u32, Vec<Place>>>,
}

/// A file, and a piece's place in it.
type Place = (Arc<Utf8PathBuf>, u32);

pub(crate) type Digests = BTreeMap<Utf8PathBuf, u64>;

pub(crate) fn digests(tree: &(dyn Tree + Sync)) -> Digests {
    let digest = |path| fingerprint(&[&tree.read(path).unwrap_or_default()]);
    tree.files().par_iter().map(|path| (path.clone(), digest(path))).collect()
}

impl Code {
    /// Only the files that `earlier` does not have in the same form are cut.
    pub(crate) fn of(tree: &dyn Tree, digests: &Digests, earlier: &Self, cut: Cutter<'_>) -> Self {
        let (mut code, mut unknown) = (Self::default(), Vec::new());
        for (path, digest) in digests {
            match earlier.files.get(path).filter(|file| file.digest == *digest) {
                Some(file) => _ = code.files.insert(path.clone(), Arc::clone(file)),
                None => unknown.push(path),
            }
        }
        for paths in unknown.chunks(FILES_AT_ONCE) {
            let read =
                |path: &&Utf8PathBuf| Source::new(*path, tree.read(path).unwrap_or_default());
            let sources = Vec::from_iter(paths.iter().map(read));
            for (path, pieces) in paths.iter().zip(cut(&sources)) {
                code.files
                    .insert((*path).clone(), Arc::new(File { digest: digests[*path], pieces }));
            }
        }
        code
    }

    pub(crate) fn pieces(&self, path: &Utf8Path) -> &[Piece] {
        self.files.get(path).map_or(&[], |file| &file.pieces)
    }

    pub(crate) fn at(&self, path: &Utf8Path, line: u32) -> impl Iterator<Item = &Piece> {
        self.pieces(path).iter().filter(move |piece| piece.lines.contains(&line))
    }

    pub(crate) fn mentioning(&self, name: &str) -> impl Iterator<Item = (&Utf8Path, &Piece)> {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for (path, file) in &self.files {
                let path = Arc::new(path.clone());
                for (place, piece) in (0..).zip(&file.pieces) {
                    for name in piece.mentions() {
                        index.entry(*name).or_default().push((Arc::clone(&path), place));
                    }
                }
            }
            index
        });
        let found = index.get(&digest_of(name)).into_iter().flatten();
        found.map(|(path, place)| (path.as_path(), &self.pieces(path)[*place as usize]))
    }

    pub(crate) fn units(&self, used: &Use) -> Vec<Unit> {
        let running = |path: &Utf8Path, line: Option<u32>| {
            let pieces = self.pieces(path).iter().filter(|piece| {
                piece.kind != Kind::Script && line.is_none_or(|line| piece.lines.contains(&line))
            });
            pieces.filter_map(|piece| Unit::of(path, piece)).collect()
        };
        match used {
            Use::Line(path, line) => running(path, Some(*line)),
            Use::AnyLine(path) => running(path, None),
            Use::Loaded(path) => vec![Unit::Script(path.clone())],
            Use::Read(path) => vec![Unit::Text(path.clone())],
            Use::Name(name) => vec![Unit::Name(name.clone())],
        }
    }
}
