//! Under which `cfg` conditions each piece of a tree's Rust is compiled, through all that leads to it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::{Source, Tree};

use super::definitions::{Definitions, package_of};
use super::guards::{Guards, all};
use super::packages::sources_in;
use super::role::{Memo, Roles, remembered};

/// A chain of modules longer than this is a cycle.
const MOST_PARENTS: usize = 16;

pub(crate) struct Crates<'a> {
    tree: &'a dyn Tree,
    /// The root of each target, with the condition for Cargo to build it.
    roots: HashMap<Utf8PathBuf, CfgExpr>,
    roles: Roles,
    definitions: Memo<Definitions<'a>>,
    guards: Memo<Guards>,
    files: Mutex<HashMap<Utf8PathBuf, Option<CfgExpr>>>,
}

impl<'a> Crates<'a> {
    pub(crate) fn new(tree: &'a dyn Tree, roots: HashMap<Utf8PathBuf, CfgExpr>) -> Self {
        Self {
            tree,
            roots,
            roles: Roles::default(),
            definitions: Memo::default(),
            guards: Memo::default(),
            files: Mutex::default(),
        }
    }

    pub(crate) fn text(&self, path: &Utf8Path) -> Arc<String> {
        self.roles.text(self.tree, path)
    }

    pub(crate) fn files_of(&self, package: &Utf8Path) -> Vec<Utf8PathBuf> {
        sources_in(self.tree, package)
            .filter(|file| package_of(self.tree, file) == Some(package))
            .cloned()
            .collect()
    }

    pub(crate) fn guards(&self, path: &Utf8Path) -> Arc<Guards> {
        remembered(&self.guards, path, || {
            self.guards_in(&Source::new(path, self.text(path).as_bytes()))
        })
    }

    pub(crate) fn guards_in(&self, source: &Source) -> Guards {
        let package = package_of(self.tree, &source.path).unwrap_or("".into());
        Guards::of(
            source,
            &remembered(&self.definitions, package, || Definitions::new(self.tree, package)),
        )
    }

    /// The condition for some target to read a file. None if none is seen to.
    pub(crate) fn file(&self, path: &Utf8Path) -> Option<CfgExpr> {
        self.file_below(path, 0)
    }

    fn file_below(&self, path: &Utf8Path, depth: usize) -> Option<CfgExpr> {
        let lock = || mutate_core::lock(&self.files);
        let known = self.roots.get(path).cloned().map(Some).or_else(|| lock().get(path).cloned());
        if known.is_some() || depth == MOST_PARENTS {
            return known.flatten();
        }
        let ways = self.roles.parents(self.tree, path).into_iter().filter_map(|(parent, it)| {
            let own = self.guards(&parent).around(&(it.at..it.at));
            Some(all([self.file_below(&parent, depth + 1)?, own, it.condition]))
        });
        let ways: Vec<_> = ways.collect();
        let condition =
            if ways.len() > 1 { Some(CfgExpr::Any(ways)) } else { ways.into_iter().next() };
        lock().insert(path.to_owned(), condition.clone());
        condition
    }
}
