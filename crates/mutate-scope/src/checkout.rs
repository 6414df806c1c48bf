//! A checkout, and the change that a selection picks out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use git2::Oid;
use mutate_core::report::{Scope, ScopeKind};
use mutate_core::{Blocked, Lines, Notice};

use crate::base::Variables;
use crate::compare::{Difference, compare};
use crate::git::Git;
use crate::past::{Before, Past};
use crate::selection::Selection;
use crate::snapshot::{Side, Snapshot};
use crate::{base, diff};

/// A repository's working tree, or a plain folder.
pub struct Checkout {
    root: Utf8PathBuf,
    /// The folder given, which may lie below the root.
    dir: Utf8PathBuf,
    pub(crate) git: Option<Arc<Git>>,
    pub(crate) variables: Variables,
}

pub struct Change {
    pub scope: Scope,
    pub base: Option<String>,
    /// The files that have lines in scope. None is a symbolic link.
    pub files: BTreeMap<Utf8PathBuf, Lines>,
    /// The files that only lost lines, and those that were removed.
    pub reduced: BTreeSet<Utf8PathBuf>,
    pub notices: Vec<Notice>,
    pub tree: Arc<Snapshot>,
    /// The files that the change removed, and that were not on disk when it was read.
    pub removed: Vec<Utf8PathBuf>,
    past: Past,
}

impl Checkout {
    /// Finds the checkout that holds `dir`. Reads none of its files.
    pub fn open(dir: &Utf8Path) -> Result<Self, Blocked> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self::open_with(dir, variables)
    }

    /// As [`Checkout::open`], with these environment variables in place of the process's.
    pub fn open_with(
        dir: &Utf8Path,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, Blocked> {
        let variables = Variables::new(variables);
        let dir = dir.join(".").canonicalize_utf8().map_err(|error| {
            Blocked::Usage(format!("cannot work in {dir}: {error}. Name a folder that exists."))
        })?;
        let git = Git::discover(&dir, &variables)?.map(Arc::new);
        let root = git.as_ref().map_or(&dir, |git| &git.root).clone();
        Ok(Self { root, dir, git, variables })
    }

    /// The repository's root, or the folder given where there is no repository. Canonical.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn head(&self) -> Option<String> {
        Some(self.git.as_ref()?.head?.to_string())
    }

    pub fn change(&self, selection: &Selection) -> Result<Change, Blocked> {
        match selection {
            Selection::Since(reference) => self.since(Some(reference)),
            Selection::DefaultBase => self.since(None),
            Selection::Staged => self.staged(),
            Selection::Diff(text) => {
                let tree = self.snapshot(Side::Disk)?;
                let difference = diff::read(text, &tree, &self.dir)?;
                Ok(Change::new(ScopeKind::Diff, None, difference, tree))
            }
            Selection::All => {
                let tree = self.snapshot(Side::Disk)?;
                Ok(Change::new(ScopeKind::All, None, compare(None, &tree)?, tree))
            }
        }
    }

    /// A file as the change found it: at its base, or at HEAD for a change that has no base.
    pub fn read_before(
        &self,
        change: &Change,
        path: &Utf8Path,
    ) -> Result<Option<Vec<u8>>, Blocked> {
        match (&self.git, change.base.clone().or_else(|| self.head())) {
            (Some(git), Some(commit)) => git.read_at(&commit, path),
            _ => Ok(None),
        }
    }

    fn since(&self, reference: Option<&str>) -> Result<Change, Blocked> {
        let git = self.git.as_ref().ok_or_else(|| Blocked::BaseNotFound {
            problem: format!("no git repository tracks {}, so it has no base", self.root),
            fix: "Use --all or --diff FILE, which need none.".to_owned(),
        })?;
        let base = base::find(git, reference, &self.variables)?;
        let tree = self.snapshot(Side::Disk)?;
        let mut difference = compare(base.commit, &tree)?;
        difference.explain_if_empty(&base.why_empty);
        let mut change = Change::new(ScopeKind::Since, base.commit, difference, tree);
        change.scope.reference = base.name;
        change.notices.splice(..0, base.notice);
        Ok(change)
    }

    fn staged(&self) -> Result<Change, Blocked> {
        let git = self.git.as_ref().ok_or_else(|| {
            Blocked::Usage(format!(
                "no git repository tracks {}, so nothing can be staged. Use --all or --diff FILE, which need none.",
                self.root
            ))
        })?;
        let tree = self.snapshot(Side::Index)?;
        let mut difference = compare(git.head, &tree)?;
        difference.explain_if_empty("No changed line is staged. `git add` stages a change.");
        Ok(Change::new(ScopeKind::Staged, git.head, difference, tree))
    }

    fn snapshot(&self, side: Side) -> Result<Snapshot, Blocked> {
        Snapshot::take(&self.root, self.git.clone(), side).inspect(Snapshot::hold_uncommitted)
    }
}

impl Change {
    /// None for a selection of every line, which is no change.
    pub fn before(&self) -> Option<Before<'_>> {
        (self.scope.kind != ScopeKind::All).then_some(Before { past: &self.past, now: &self.tree })
    }

    fn new(kind: ScopeKind, base: Option<Oid>, difference: Difference, tree: Snapshot) -> Self {
        let Difference { files, reduced, mut notices, past } = difference;
        notices.extend(tree.notice.clone());
        let scope = Scope { kind, ..Scope::default() };
        let replaced = Before { past: &past, now: &tree }.replaced();
        let removed = replaced.filter(|it| tree.root.join(it).symlink_metadata().is_err());
        let removed = removed.filter(|it| tree.entry(it).is_none_or(|it| tree.kind(it).is_none()));
        let (removed, base) = (removed.map(Into::into).collect(), base.map(|id| id.to_string()));
        Self { scope, base, files, reduced, notices, tree: Arc::new(tree), removed, past }
    }
}
