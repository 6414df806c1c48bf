//! What the comparison of a change with its base has worked out so far.

use std::collections::HashMap;
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use mutate_compare::{Matching, Risk};
use mutate_core::Restore;

#[derive(Default)]
pub(crate) struct Memo {
    pub(crate) matching: OnceLock<Matching>,
    pub(crate) restores: OnceLock<HashMap<Utf8PathBuf, Vec<Restore>>>,
    pub(crate) risks: OnceLock<Vec<Risk>>,
}
