//! One copy during one run: the plans that it follows, and what is known of its files.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;

use super::clock::next_second;
use super::manifest::{self, Manifest, Record};
use super::plan::{Entry, Plan};
use super::snapshot::Snapshot;
use super::sync::{Pass, place};
use crate::checkout::Original;
use crate::platform::{Touched, Watcher};
use crate::{Cache, disk, locked};

/// With fewer entries, comparing them all costs less than watching them.
const WORTH_WATCHING: usize = 2000;

pub(crate) struct State {
    checkout: Utf8PathBuf,
    original: Original,
    /// The copy's mirror of `/`.
    tree: Utf8PathBuf,
    manifest_path: Utf8PathBuf,
    /// Holds the latest second that any file of the copy was given. It lies with the
    /// stores, since it must last as long as the caches in them.
    clock: Utf8PathBuf,

    surveyed: Arc<Plan>,
    settled: Snapshot,
    held: Plan,
    marked: Snapshot,
    /// None until it is needed.
    manifest: Option<Manifest>,
    has_learned: bool,
    /// Has watched every folder since the last pass.
    watcher: Option<Watcher>,
    /// Folders that the next pass must visit, though nothing may have been written to them since.
    unfinished: Vec<Utf8PathBuf>,

    pub(crate) exact_times: bool,
    pub(crate) renewals: u64,
    /// That of the last worker to load it.
    pub(crate) epoch: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Differences {
    Mend,
    List,
}

impl State {
    pub(crate) fn new(cache: &Cache, name: &str, checkout: &Utf8Path, original: Original) -> Self {
        let folder = cache.copies.join(name);
        Self {
            checkout: checkout.to_owned(),
            original,
            tree: folder.join("tree"),
            manifest_path: folder.join("manifest.json"),
            clock: cache.kept.join("clocks").join(name.replace('/', "-")),
            surveyed: Arc::default(),
            settled: Snapshot::new(folder.join("settled")),
            held: Plan::default(),
            marked: Snapshot::new(folder.join("marked")),
            manifest: None,
            has_learned: false,
            watcher: None,
            unfinished: Vec::new(),
            exact_times: false,
            renewals: 0,
            epoch: 0,
        }
    }

    pub(crate) fn folder(&self) -> Utf8PathBuf {
        self.tree.with_file_name("")
    }

    /// Follows `plan` from now on, and gives the copy's root.
    pub(crate) fn adopt(&mut self, plan: Arc<Plan>) -> Result<Utf8PathBuf, Blocked> {
        if !Arc::ptr_eq(&self.surveyed, &plan) {
            (self.surveyed, self.watcher) = (plan, None);
        }
        self.clock.parent().map_or(Ok(()), disk::make_private)?;
        Ok(place(&self.tree, &self.checkout))
    }

    pub(crate) fn hold(&mut self, files: BTreeMap<Utf8PathBuf, Vec<u8>>) -> Result<(), Blocked> {
        self.marked.clear()?;
        self.held = Plan::default();
        for (path, bytes) in files {
            let path = self.checkout.join(path);
            self.held.put(&path, Entry::replacing(self.surveyed.get(&path), bytes));
        }
        self.pass(Differences::Mend).map(drop)
    }

    pub(crate) fn restore(&mut self) -> Result<Vec<Utf8PathBuf>, Blocked> {
        let mut undone = self.pass(Differences::Mend)?;
        // Even `git status` rewrites the index.
        undone.retain(|path| !path.ends_with(".git/index"));
        undone.sort();
        let relative =
            |path: &Utf8PathBuf| path.strip_prefix(&self.checkout).unwrap_or(path).into();
        Ok(undone.iter().map(relative).collect())
    }

    pub(crate) fn settle(&mut self) -> Result<(), Blocked> {
        self.marked.clear()?;
        let written = self.pass(Differences::List)?;
        self.settled.add(&self.tree, &written)
    }

    pub(crate) fn mark(&mut self) -> Result<(), Blocked> {
        let written = self.pass(Differences::List)?;
        self.marked.add(&self.tree, &written)
    }

    pub(crate) fn renew(&mut self) -> Result<(), Blocked> {
        self.renewals += 1;
        (self.manifest, self.watcher) = (Some(Manifest::new()), None);
        self.settled.clear()
    }

    /// Removes what may hold a secret, and saves what is known for the next run.
    pub(crate) fn close(&mut self) {
        let Some(mut manifest) = self.manifest.take() else { return };
        for path in [&self.surveyed, &self.settled.plan, &self.marked.plan]
            .into_iter()
            .flat_map(Plan::private_files)
        {
            let copy = place(&self.tree, &path);
            // A test may have put a link in place of a folder.
            let is_inside = copy.parent().is_some_and(|parent| disk::resolve(parent) == parent);
            let (true, Ok(found)) = (is_inside, copy.symlink_metadata()) else { continue };
            let _ = fs::remove_file(copy);
            if let Some(Record::Present { content, stamp }) = manifest.remove(path.as_str())
                && let (true, Ok(modified)) = (stamp == manifest::stamp(&found), found.modified())
            {
                manifest.insert(path.into(), Record::Withdrawn { content, modified });
            }
        }
        let _ = self.settled.clear().and(self.marked.clear());
        if self.has_learned {
            manifest.retain(|path, _| self.surveyed.get(Utf8Path::new(path)).is_some());
            manifest::save(&self.manifest_path, &manifest);
        }
    }

    fn pass(&mut self, differences: Differences) -> Result<Vec<Utf8PathBuf>, Blocked> {
        disk::make_private(&self.tree)?;
        let (watcher, touched) = self.take_watcher().unzip();
        let manifest = self.manifest.get_or_insert_with(|| manifest::load(&self.manifest_path));
        // All that one pass writes has one time, so no file looks older than what it was made from.
        let time = Mutex::new(None);
        let clock = || match &mut *locked(&time) {
            Some(time) => Ok(*time),
            unset if self.exact_times => Ok(*unset.insert(SystemTime::now())),
            unset => Ok(*unset.insert(next_second(&self.clock)?)),
        };
        let pass = Pass {
            tree: &self.tree,
            plans: [&self.surveyed, &self.settled.plan, &self.held, &self.marked.plan],
            manifest,
            original: &|path| (self.original)(path.strip_prefix(&self.checkout).ok()?),
            touched: touched.as_ref(),
            clock: (differences == Differences::Mend).then_some(&clock),
        };
        let findings = pass.run()?;
        self.has_learned |= !findings.learned.is_empty();
        manifest.extend(findings.learned);
        let listed = findings.different.iter().filter(|_| differences == Differences::List);
        self.unfinished = listed
            .filter_map(|path| path.parent())
            .chain(self.overruled())
            .map(Utf8Path::to_owned)
            .collect();
        self.watcher = self.watching(watcher, findings.visited);
        Ok(findings.different)
    }

    /// The folders in which another plan overrules the survey.
    fn overruled(&self) -> impl Iterator<Item = &Utf8Path> {
        let plans = [&self.settled.plan, &self.held, &self.marked.plan].into_iter();
        plans.flat_map(|plan| plan.folders.keys().map(Utf8PathBuf::as_path))
    }

    /// With the folders that may be wrong. A pass that fails does not put it back.
    fn take_watcher(&mut self) -> Option<(Watcher, Touched)> {
        let mut watcher = self.watcher.take()?;
        let mut touched = watcher.touched()?;
        let unfinished = self.unfinished.iter().map(Utf8PathBuf::as_path);
        unfinished.chain(self.overruled()).for_each(|folder| touched.add(folder));
        Some((watcher, touched))
    }

    fn watching(&self, watcher: Option<Watcher>, visited: Vec<Utf8PathBuf>) -> Option<Watcher> {
        let is_worth_it =
            || self.surveyed.folders.values().map(BTreeMap::len).sum::<usize>() > WORTH_WATCHING;
        let mut watcher = watcher.or_else(|| is_worth_it().then(Watcher::new)?)?;
        for folder in visited {
            watcher.watch(&place(&self.tree, &folder), folder)?;
        }
        Some(watcher)
    }
}
