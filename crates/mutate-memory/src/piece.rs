//! The parts of a file that can change one by one.

use std::ops::RangeInclusive;

use mutate_core::{fingerprint, words};
use serde::{Deserialize, Serialize};

/// Which tests an edit of a piece concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Those that ran it. A new one also concerns the code that already has its name.
    Function,
    /// Those that ran it. It has no name that code could call, like a test or a callback.
    Block,
    /// Those that used a name which it defines, such as a constant or a class.
    Declaration,
    /// Those for which its file was loaded.
    Script,
    /// Those that read or rendered its file.
    Text,
    /// All.
    Setting,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub kind: Kind,
    /// Tells it from the others in its file. A function's outlasts edits to the function.
    pub key: u64,
    pub digest: u64,
    pub lines: RangeInclusive<u32>,
    /// A function's own name, or the names whose meaning a declaration or a block has a part in.
    pub defines: Vec<String>,
    /// The full name of the class that it adds to, where any file can add to any class.
    pub owner: Option<String>,
    /// Digests of the names in it, in order.
    mentions: Vec<u32>,
}

impl Piece {
    /// `seed` stands for whatever else decides what the tokens mean.
    pub fn new(kind: Kind, lines: RangeInclusive<u32>, seed: u64, tokens: &[&[u8]]) -> Self {
        let digest = fingerprint(&[&seed.to_le_bytes(), &fingerprint(tokens).to_le_bytes()]);
        let (defines, owner, mentions) = Default::default();
        Self { kind, key: digest, digest, lines, defines, owner, mentions }
    }

    pub fn whole_file(kind: Kind, bytes: &[u8]) -> Self {
        Self::new(kind, 0..=u32::MAX, 0, &[bytes])
    }

    pub fn defining(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.defines.extend(names);
        self
    }

    /// Takes the words in these texts, and what looks like the name of a file.
    pub fn mentioning<T: AsRef<str>>(mut self, texts: impl IntoIterator<Item = T>) -> Self {
        for text in texts {
            let parts = text.as_ref().split(|it: char| "/\"'`".contains(it));
            let names = words(text.as_ref()).chain(parts.filter(|it| it.contains('.')));
            self.mentions.extend(names.map(digest_of));
        }
        self.mentions.sort_unstable();
        self.mentions.dedup();
        self
    }

    pub(crate) fn mentions(&self) -> &[u32] {
        &self.mentions
    }
}

/// Two names that share one only make more tests run.
pub(crate) fn digest_of(name: &str) -> u32 {
    fingerprint(&[name.as_bytes()]) as u32
}
