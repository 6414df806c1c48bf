//! Decides what becomes of each thing in and around the checkout: a copy, a link, or nothing.

use std::collections::HashSet;
use std::fs::Metadata;

use camino::{Utf8Path, Utf8PathBuf};

use super::plan::{Entry, Folder, Plan};
use super::{git, parallel};
use crate::{Cache, Checkout, disk};

/// A folder with more than this in it is large.
const MOST_ENTRIES: usize = 500;
const MOST_BYTES: u64 = 32 << 20;
/// The largest ignored file that is copied because tests may write to it.
const LARGEST_DATABASE: u64 = 512 << 20;
const LARGEST_LOG: u64 = 1 << 20;
/// The largest file that is copied from the top of a large folder.
const LARGEST_AMONG_MANY: u64 = 64 << 10;
/// How many entries of one folder are linked one by one.
const MOST_LINKS: usize = 2000;

/// Folders that tests write to. Nothing in them is linked.
const SCRATCH: &[&str] =
    &[".cache", ".vite", "coverage", "log", "logs", "storage", "target", "temp", "tmp"];
const DATABASES: &[&str] = &["db", "sqlite", "sqlite3"];

/// How the ignored things in a folder are treated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    /// They are copied, or linked if large.
    Source,
    /// A submodule. All its files count as tracked.
    Submodule,
    /// Part of an ignored folder that is known to be small.
    Small,
    /// A large ignored folder. Its entries are linked, so that tools can still add their caches.
    Linked,
    /// A large scratch folder. Its files are copied, and its folders start empty.
    Sparse,
}

struct Survey<'a> {
    checkout: &'a Utf8Path,
    /// These three hold absolute paths.
    tracked: HashSet<String>,
    /// The folders that hold something tracked.
    holding: HashSet<String>,
    left_out: HashSet<String>,
}

pub(super) fn survey(
    checkout: &Utf8Path,
    judged: &Checkout,
    own: &[Utf8PathBuf],
    cache: &Cache,
) -> Plan {
    let absolute = |path: &Utf8PathBuf| checkout.join(path).components().collect::<Utf8PathBuf>();
    let own: Vec<_> = own.iter().map(absolute).collect();
    let submodules = git::submodules(checkout);
    let tracked: HashSet<_> =
        judged.files.iter().chain(&submodules).map(|f| checkout.join(f).into_string()).collect();
    let mut holding = HashSet::new();
    let made = own.iter().cloned().chain(judged.overlay.keys().map(absolute)).collect::<Vec<_>>();
    for path in tracked.iter().map(Utf8Path::new).chain(made.iter().map(Utf8PathBuf::as_path)) {
        let _ = path.ancestors().skip(1).all(|folder| holding.insert(folder.to_string()));
    }
    let ours = [&cache.kept, &cache.copies].into_iter().filter_map(|part| part.parent());
    let left_out = judged.hidden.iter().map(absolute).chain(own.iter().cloned());
    let left_out = left_out.map(String::from).chain(ours.map(Utf8Path::to_string)).collect();

    let mut plan = Survey { checkout, tracked, holding, left_out }.walk();
    surround(&mut plan, checkout, cache);
    let rewritten = parallel::map(&judged.files, |path| (judged.original)(path));
    let rewritten =
        judged.files.iter().zip(&rewritten).filter_map(|it| Some((it.0, it.1.as_ref()?)));
    for (path, bytes) in rewritten.chain(&judged.overlay) {
        let path = absolute(path);
        plan.put(&path, Entry::replacing(plan.get(&path), bytes.clone()));
    }
    own.iter().for_each(|path| plan.put(path, Entry::Anything));
    plan
}

impl Survey<'_> {
    fn walk(&self) -> Plan {
        let (mut plan, mut work_trees) = (Plan::default(), Vec::new());
        let mut level = vec![(self.checkout.to_owned(), Zone::Source)];
        while !level.is_empty() {
            let seen =
                parallel::map(&level, |(path, zone)| (path.clone(), self.folder(path, *zone)));
            level.clear();
            for (path, (folder, inner)) in seen {
                work_trees.extend(folder.contains_key(".git").then(|| path.clone()));
                plan.folders.insert(path, folder);
                level.extend(inner);
            }
        }
        work_trees.iter().for_each(|work_tree| git::lend(&mut plan, work_tree));
        plan
    }

    /// What a folder should hold, and the folders in it that are still to be surveyed.
    fn folder(&self, path: &Utf8Path, zone: Zone) -> (Folder, Vec<(Utf8PathBuf, Zone)>) {
        let (mut folder, mut inner, mut ignored) = (Folder::new(), Vec::new(), 0);
        for entry in disk::entries(path).filter(|e| !self.left_out.contains(e.path().as_str())) {
            let (path, Ok(found)) = (entry.path(), entry.metadata()) else { continue };
            let is_tracked = zone == Zone::Submodule || self.tracked.contains(path.as_str());
            let is_needed = is_tracked || self.holding.contains(path.as_str());
            ignored += usize::from(!is_needed);
            let is_surplus = zone == Zone::Sparse && !is_needed && ignored > MOST_ENTRIES;
            let want = if entry.file_name() == ".git" || is_surplus {
                Entry::Nothing
            } else if found.is_dir() {
                let (want, zone) = self.subfolder(path, zone);
                inner.extend(zone.map(|zone| (path.to_owned(), zone)));
                want
            } else if found.is_symlink() {
                self.link(path)
            } else if !found.is_file() {
                Entry::Nothing
            } else if is_tracked {
                Entry::copy(None, &found, false)
            } else {
                self.ignored_file(path, &found, zone)
            };
            folder.insert(entry.file_name().to_owned(), want);
        }
        (folder, inner)
    }

    /// With the zone to survey it as, if its contents are wanted.
    fn subfolder(&self, path: &Utf8Path, outer: Zone) -> (Entry, Option<Zone>) {
        let enter = |zone| (Entry::Folder, Some(zone));
        let link = || (Entry::Link(path.to_owned()), None);
        let name = path.file_name().unwrap_or_default();
        // A package may have any name.
        let is_package = path.parent().is_some_and(|parent| parent.ends_with("node_modules"));
        let is_scratch = SCRATCH.contains(&name) && (name.starts_with('.') || !is_package);
        if self.holding.contains(path.as_str()) {
            let is_sparse = outer == Zone::Sparse || is_scratch && is_large(path);
            return enter(if is_sparse { Zone::Sparse } else { Zone::Source });
        }
        match outer {
            _ if self.tracked.contains(path.as_str()) => enter(Zone::Submodule),
            _ if is_cache(path) => (Entry::Nothing, None),
            Zone::Small => enter(outer),
            Zone::Submodule if name != "node_modules" => enter(outer),
            Zone::Sparse if name != "node_modules" => (Entry::Folder, None),
            Zone::Linked if !is_scratch => link(),
            _ if !is_large(path) => enter(Zone::Small),
            _ if is_scratch => enter(Zone::Sparse),
            _ if disk::entries(path).nth(MOST_LINKS).is_some() => link(),
            _ => enter(Zone::Linked),
        }
    }

    fn ignored_file(&self, path: &Utf8Path, found: &Metadata, zone: Zone) -> Entry {
        let extension = path.extension().unwrap_or_default();
        let is_database = DATABASES.contains(&extension);
        let largest = match zone {
            _ if is_database => LARGEST_DATABASE,
            _ if extension == "log" => LARGEST_LOG,
            Zone::Linked | Zone::Sparse => LARGEST_AMONG_MANY,
            _ => MOST_BYTES,
        };
        if found.len() <= largest {
            Entry::copy(None, found, true)
        } else if is_database || extension == "log" || zone == Zone::Sparse {
            Entry::Nothing
        } else {
            Entry::Link(path.to_owned())
        }
    }

    fn link(&self, path: &Utf8Path) -> Entry {
        let Ok(target) = path.read_link_utf8() else { return Entry::Nothing };
        let resolved = target.is_absolute().then(|| disk::resolve(&target));
        match resolved.filter(|resolved| resolved.starts_with(self.checkout)) {
            Some(inner) => Entry::InnerLink(inner),
            None => Entry::Link(target),
        }
    }
}

/// Some tools tag a Python environment as a cache, though tests cannot do without it.
fn is_cache(folder: &Utf8Path) -> bool {
    folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists()
}

pub(super) fn is_large(folder: &Utf8Path) -> bool {
    let mut bytes = 0;
    disk::below(folder).enumerate().any(|(count, found)| {
        bytes += found.len();
        count >= MOST_ENTRIES || bytes > MOST_BYTES
    })
}

/// Links to the other entries of each folder above the checkout. Where there are too many, short
/// names come first: long ones tend to be generated.
fn surround(plan: &mut Plan, checkout: &Utf8Path, cache: &Cache) {
    let cargo_home = disk::named_by("CARGO_HOME");
    let cargo_home = cargo_home.or_else(|| Some(disk::named_by("HOME")?.join(".cargo")));
    for folder in checkout.ancestors().skip(1) {
        let is_wanted = |path: &Utf8PathBuf| match path.file_name() {
            Some(".git") => false,
            // Cargo adds up the lists in all the settings that it finds, so it must find each once.
            Some(".cargo") => {
                !cache.copies.starts_with(folder) && Some(path) != cargo_home.as_ref()
            }
            _ => {
                !checkout.starts_with(path) && !path.as_str().starts_with(cache.temporary.as_str())
            }
        };
        let mut others: Vec<_> =
            disk::entries(folder).map(|entry| entry.into_path()).filter(is_wanted).collect();
        others.sort_by_key(|path| path.as_str().len());
        for path in others.into_iter().take(MOST_LINKS) {
            plan.put(&path, Entry::Link(path.clone()));
        }
    }
    plan.put(checkout, Entry::Folder);
}
