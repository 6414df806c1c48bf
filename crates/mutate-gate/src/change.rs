//! What a command works on: the checkout, the change in it, and the rules that hold for it.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::ScopeKind;
use mutate_core::{Blocked, Notice, Role, Tree, normalise, some_of};
use mutate_scope::{Checkout, Selection};

use crate::config;
use crate::config::{Config, Document, Policy};
use crate::languages::{Language, Languages};
use crate::memo::Memo;

pub(crate) struct Change {
    pub(crate) checkout: Checkout,
    /// The working folder, from the checkout's root.
    pub(crate) dir: Utf8PathBuf,
    pub(crate) diff: mutate_scope::Change,
    /// The head's, tightened by the policy.
    pub(crate) config: Config,
    pub(crate) policy: Policy,
    pub(crate) languages: Languages,
    /// The same, for the files as the change found them.
    pub(crate) languages_before: Languages,
    pub(crate) compared: Memo,
}

/// The checkout that holds the working folder, and that folder from its root.
pub fn locate(here: &Utf8Path) -> Result<(Checkout, Utf8PathBuf), Blocked> {
    let here = here.canonicalize_utf8();
    let here = here.map_err(|error| Blocked::io("find the working folder", error))?;
    let checkout = Checkout::open(&here)?;
    let dir = here.strip_prefix(checkout.root()).unwrap_or("".into()).to_owned();
    Ok((checkout, dir))
}

impl Change {
    pub(crate) fn open(
        here: &Utf8Path,
        selection: &Selection,
        accept_policy_change: bool,
    ) -> Result<Self, Blocked> {
        let (checkout, dir) = locate(here)?;
        let mut diff = checkout.change(selection)?;
        let found = config::nearest(&dir, config::FILE, |path| read_setting(&*diff.tree, path))?;
        config::refuse_near_names(&dir, diff.tree.files())?;
        let document = found.map(|(path, bytes)| Document::new(path, bytes)).transpose()?;
        let config = document.as_ref().map(Config::parse).transpose()?.unwrap_or_default();
        let mut policy = Policy::of(&config, accept_policy_change);
        // With every line in scope there is no change, and so no base to hold it against.
        if checkout.head().is_some() && diff.before().is_some() {
            let base =
                config::nearest(&dir, config::FILE, |path| checkout.read_before(&diff, path))?;
            diff.notices.extend(policy.compare(document.as_ref(), base, diff.tree.files()));
        }
        let languages = || Languages::new(&config, policy.base(), checkout.root());
        let (languages, languages_before) = (languages()?, languages()?);
        let config = policy.tightened(&config);
        let compared = Memo::default();
        let mut change =
            Self { checkout, dir, diff, config, policy, languages, languages_before, compared };
        change.diff.notices.extend(change.idle_patterns());
        change.diff.notices.extend(change.unstaged_settings());
        Ok(change)
    }

    /// For commands that look a mutant up by its id: the default change if there is one, since
    /// restore mutants exist only in a change, and else every line.
    pub(crate) fn open_any(here: &Utf8Path) -> Result<Self, Blocked> {
        Self::open(here, &Selection::DefaultBase, false)
            .or_else(|_| Self::open(here, &Selection::All, false))
    }

    pub(crate) fn root(&self) -> &Utf8Path {
        self.checkout.root()
    }

    pub(crate) fn tree(&self) -> &dyn Tree {
        &*self.diff.tree
    }

    /// Whether there is a commit to compare with.
    pub(crate) fn has_past(&self) -> bool {
        self.checkout.head().is_some()
    }

    pub(crate) fn read_before(&self, path: &Utf8Path) -> Result<Option<Vec<u8>>, Blocked> {
        self.checkout.read_before(&self.diff, path)
    }

    /// The file's language and what it is there. A change cannot put source out of reach by a
    /// header, a manifest or a move.
    pub(crate) fn claim(&self, path: &Utf8Path) -> Option<(&dyn Language, Role)> {
        let (language, role) = self.languages.claim(self.tree(), path)?;
        let is_held = !self.policy.accepted && self.hides(path, &role);
        Some((language, if is_held { Role::Source } else { role }))
    }

    /// Whether `role` takes a file that was source out of the gate.
    pub(crate) fn hides(&self, path: &Utf8Path, role: &Role) -> bool {
        matches!(role, Role::Skipped(_) | Role::Unjudged(_)) && self.source_before(path).is_some()
    }

    /// The path that a file had, if it was source then.
    pub(crate) fn source_before<'a>(&'a self, path: &'a Utf8Path) -> Option<&'a Utf8Path> {
        let before = self.diff.before()?;
        let was = before.path_of(path)?;
        (self.languages_before.claim(&before, was)?.1 == Role::Source).then_some(was)
    }

    /// The base's source files of a language that the change edits or removes, each with its path now.
    pub(crate) fn replaced_sources(
        &self,
        language: &dyn Language,
    ) -> Vec<(&Utf8Path, Option<&Utf8Path>)> {
        let Some(before) = self.diff.before() else { return Vec::new() };
        let was_source = |path: &&Utf8Path| {
            let claim = self.languages_before.claim(&before, path);
            claim.is_some_and(|(owner, role)| {
                owner.name() == language.name() && role == Role::Source
            }) && self.policy.admits(path)
        };
        let now = HashMap::<_, _>::from_iter(
            before.touched().filter_map(|it| Some((before.path_of(it)?, it))),
        );
        before.replaced().filter(was_source).map(|was| (was, now.get(was).copied())).collect()
    }

    pub(crate) fn role(&self, path: &Utf8Path) -> Role {
        self.claim(path).map_or(Role::Foreign, |(_, role)| role)
    }

    /// Whether an untracked file is part of what is tested, as logs and reports are not.
    pub(crate) fn matters(&self, path: &Utf8Path) -> bool {
        path.extension() == Some("toml") || self.role(path) != Role::Foreign
    }

    /// Command-line paths as paths from the checkout's root. Each must hold a file.
    pub(crate) fn resolve(&self, given: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>, Blocked> {
        let resolve = |path: &Utf8PathBuf| {
            let full = self.root().join(&self.dir).join(path);
            let full = full.canonicalize_utf8().unwrap_or_else(|_| normalise(&full));
            let known = || self.tree().files().iter().chain(&self.diff.reduced);
            match full.strip_prefix(self.root()) {
                Ok(inside) if known().any(|file| file.starts_with(inside)) => Ok(inside.to_owned()),
                _ => Err(Blocked::Usage(format!(
                    "`{path}` matches no file of this checkout. A path starts at the working folder, and files that git ignores do not count; `mutate --help` lists the commands."
                ))),
            }
        };
        given.iter().map(resolve).collect()
    }

    /// A person who has just run `mutate ignore` would wonder why `--staged` still fails.
    fn unstaged_settings(&self) -> Option<Notice> {
        if self.diff.scope.kind != ScopeKind::Staged {
            return None;
        }
        let tree = &self.diff.tree;
        let mut unstaged = tree.hidden();
        unstaged.extend(tree.overlay().into_keys());
        unstaged
            .retain(|path| matches!(path.file_name(), Some(config::FILE | config::IGNORE_FILE)));
        let message = format!("Edits to {} count only once they are staged.", some_of(&unstaged));
        (!unstaged.is_empty()).then(|| Notice::new("unstaged_settings", message))
    }

    fn idle_patterns(&self) -> Vec<Notice> {
        let (folder, files) = (self.config.folder(), self.tree().files());
        let idle = self
            .config
            .patterns()
            .filter(|(_, pattern)| !files.iter().any(|file| pattern.matches(folder, file)));
        idle.map(|(key, pattern)| {
            let (text, file) = (&pattern.text, folder.join(config::FILE));
            let message = format!(
                "The `{key}` pattern \"{text}\" in {file} matches no file. Patterns start at that file's folder."
            );
            Notice::new("unmatched_pattern", message)
        })
        .collect()
    }
}

/// A config file or ignore list. One that is there and cannot be read must not count as absent.
pub(crate) fn read_setting(tree: &dyn Tree, path: &Utf8Path) -> Result<Option<Vec<u8>>, Blocked> {
    match tree.read(path) {
        None if tree.files().iter().any(|file| file == path) => Err(unreadable(path)),
        found => Ok(found),
    }
}

pub(crate) fn unreadable(path: &Utf8Path) -> Blocked {
    Blocked::Environment {
        problem: format!("cannot read {path}"),
        fix: "Check its permissions, and where it leads if it is a link.".to_owned(),
    }
}
