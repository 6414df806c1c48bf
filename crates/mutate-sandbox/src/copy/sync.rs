//! Finds where a copy differs from its plans, and mends it. No write ever goes through a link.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;

use super::manifest::{Manifest, Record, stamp};
use super::parallel;
use super::plan::{Content, Entry, File, Plan};
use crate::disk::{self, failed};
use crate::platform::Touched;

/// Where `path` lies in the copy whose mirror of `/` is `tree`.
pub(super) fn place(tree: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    tree.join(path.as_str().trim_start_matches('/'))
}

pub(super) struct Pass<'a> {
    pub(super) tree: &'a Utf8Path,
    /// A later plan overrules an earlier one.
    pub(super) plans: [&'a Plan; 4],
    pub(super) manifest: &'a Manifest,
    /// As [`crate::Checkout::original`], for absolute paths.
    pub(super) original: &'a (dyn Fn(&Utf8Path) -> Option<Vec<u8>> + Sync),
    /// All else is known to be right. With none, nothing is.
    pub(super) touched: Option<&'a Touched>,
    /// Gives the time for files that are written. With none, differences are only listed.
    pub(super) clock: Option<&'a (dyn Fn() -> io::Result<SystemTime> + Sync)>,
}

#[derive(Default)]
pub(super) struct Findings {
    /// Nothing below a path here is listed, unless the plans have it.
    pub(super) different: Vec<Utf8PathBuf>,
    pub(super) learned: Vec<(String, Record)>,
    pub(super) visited: Vec<Utf8PathBuf>,
    /// The folders that the plans have, each with whether it was just made.
    folders: Vec<(Utf8PathBuf, bool)>,
}

impl Pass<'_> {
    pub(super) fn run(&self) -> Result<Findings, Blocked> {
        let (mut all, mut level) = (Findings::default(), vec![(Utf8PathBuf::from("/"), false)]);
        while !level.is_empty() {
            let visits = parallel::map(&level, |(folder, whole)| (self.folder(folder), *whole));
            all.visited.extend(level.drain(..).map(|(folder, _)| folder));
            for (found, whole) in visits {
                let found = found?;
                all.different.extend(found.different);
                all.learned.extend(found.learned);
                level.extend(
                    found
                        .folders
                        .into_iter()
                        .filter_map(|(path, new)| self.visit(path, whole || new)),
                );
            }
        }
        Ok(all)
    }

    /// A folder that needs a visit, with whether all below it does too.
    fn visit(&self, folder: Utf8PathBuf, whole: bool) -> Option<(Utf8PathBuf, bool)> {
        let Some(Touched { folders, trees }) = self.touched else { return Some((folder, true)) };
        let whole = whole || trees.contains(&folder);
        (whole || folders.contains(&folder)).then_some((folder, whole))
    }

    fn folder(&self, folder: &Utf8Path) -> Result<Findings, Blocked> {
        let planned = self.plans.iter().filter_map(|plan| plan.folders.get(folder)).flatten();
        let mut wanted: BTreeMap<_, _> =
            planned.map(|(name, want)| (name.as_str(), want)).collect();
        let (copy, mut findings) = (place(self.tree, folder), Findings::default());
        let present = fs::read_dir(&copy).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in present.map_err(failed("read", &copy))? {
            let name = entry.file_name();
            let Some(name) = name.to_str() else {
                disk::remove(entry.path()).map_err(failed("clear", &copy))?;
                findings.different.push(folder.join(&*name.to_string_lossy()));
                continue;
            };
            let want = wanted.remove(name).unwrap_or(&Entry::Nothing);
            self.entry(folder.join(name), want, entry.metadata().ok(), &mut findings)?;
        }
        for (name, want) in wanted {
            self.entry(folder.join(name), want, None, &mut findings)?;
        }
        Ok(findings)
    }

    fn entry(
        &self,
        path: Utf8PathBuf,
        want: &Entry,
        found: Option<Metadata>,
        findings: &mut Findings,
    ) -> Result<(), Blocked> {
        let is_right = self.is_right(&path, want, found.as_ref(), findings);
        if !is_right && let Some(clock) = self.clock {
            let copy = place(self.tree, &path);
            let withdrawn = self.time_when_withdrawn(&path, want).filter(|_| found.is_none());
            let time = || withdrawn.map_or_else(clock, Ok);
            let cleared = if found.is_some() { disk::remove(&copy) } else { Ok(()) };
            let made = cleared.and_then(|()| self.make(&path, want, time, findings));
            let made = made.map_err(failed("make", &copy))?;
            if !made && found.is_none() {
                return Ok(());
            }
        }
        if matches!(want, Entry::Folder) && (is_right || self.clock.is_some()) {
            findings.folders.push((path.clone(), !is_right));
        }
        findings.different.extend((!is_right).then_some(path));
        Ok(())
    }

    fn is_right(
        &self,
        path: &Utf8Path,
        want: &Entry,
        found: Option<&Metadata>,
        findings: &mut Findings,
    ) -> bool {
        let copy = || place(self.tree, path);
        let leads_to = |target: &Utf8Path| copy().read_link_utf8().is_ok_and(|to| to == target);
        match (want, found) {
            (Entry::Anything, _) | (Entry::Nothing, None) => true,
            (Entry::Nothing, Some(_)) | (_, None) => false,
            (Entry::Folder, Some(found)) => {
                let reopen = || fs::set_permissions(copy(), Permissions::from_mode(0o755)).is_ok();
                found.is_dir() && (found.mode() & 0o700 == 0o700 || reopen())
            }
            (Entry::Link(target), _) => leads_to(target),
            (Entry::InnerLink(target), _) => leads_to(&place(self.tree, target)),
            (Entry::File(file), Some(found)) => {
                let record = Record::Present { content: file.digest, stamp: stamp(found) };
                if self.manifest.get(path.as_str()) == Some(&record) {
                    return true;
                }
                let has = |it: &File| has_content(&copy(), found.len(), path, &it.content);
                let is_same = found.is_file()
                    && found.mode() & 0o777 == file.mode
                    && self.reading(path, file, has).unwrap_or(false);
                findings.learned.extend(is_same.then(|| (path.to_string(), record)));
                is_same
            }
        }
    }

    /// Does something that reads a file of the checkout. If the user has rewritten that, it is done
    /// again with what the file held at the start of the run.
    fn reading<T>(&self, path: &Utf8Path, file: &File, act: impl Fn(&File) -> T) -> T {
        let result = act(file);
        let original = matches!(file.content, Content::Of(None)).then(|| (self.original)(path));
        let bytes = original.flatten();
        bytes.map_or(result, |it| act(&File { content: Content::Bytes(it), ..file.clone() }))
    }

    fn time_when_withdrawn(&self, path: &Utf8Path, want: &Entry) -> Option<SystemTime> {
        match (self.manifest.get(path.as_str())?, want) {
            (Record::Withdrawn { content, modified }, Entry::File(file)) => {
                (*content == file.digest).then_some(*modified)
            }
            _ => None,
        }
    }

    /// Says whether there was anything to make.
    fn make(
        &self,
        path: &Utf8Path,
        want: &Entry,
        time: impl FnOnce() -> io::Result<SystemTime>,
        findings: &mut Findings,
    ) -> io::Result<bool> {
        let copy = place(self.tree, path);
        match want {
            Entry::Anything | Entry::Nothing => return Ok(false),
            Entry::Folder => fs::create_dir(copy)?,
            Entry::Link(target) => symlink(target, copy)?,
            Entry::InnerLink(target) => symlink(place(self.tree, target), copy)?,
            Entry::File(file) => {
                let write = |it: &File| {
                    let _ = fs::remove_file(&copy);
                    write(&copy, path, it)
                };
                let Some(written) = self.reading(path, file, write)? else { return Ok(false) };
                written.set_modified(time()?)?;
                let stamp = stamp(&written.metadata()?);
                findings
                    .learned
                    .push((path.to_string(), Record::Present { content: file.digest, stamp }));
            }
        }
        Ok(true)
    }
}

/// Writes nothing if the source is gone or closed to us: tests could not have read it either.
fn write(copy: &Utf8Path, path: &Utf8Path, file: &File) -> io::Result<Option<fs::File>> {
    let create = || OpenOptions::new().write(true).create_new(true).open(copy);
    let written = match &file.content {
        Content::Bytes(bytes) => create().and_then(|mut to| to.write_all(bytes).map(|()| to))?,
        Content::Of(source) => match fs::File::open(source.as_deref().unwrap_or(path)) {
            Ok(mut from) => create().and_then(|mut to| io::copy(&mut from, &mut to).map(|_| to))?,
            Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        },
    };
    written.set_permissions(Permissions::from_mode(file.mode))?;
    Ok(Some(written))
}

fn has_content(copy: &Utf8Path, size: u64, path: &Utf8Path, content: &Content) -> io::Result<bool> {
    let hash = |path| -> io::Result<_> {
        Ok(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize())
    };
    Ok(match content {
        Content::Bytes(bytes) => size == bytes.len() as u64 && fs::read(copy)? == *bytes,
        Content::Of(source) => {
            let source = source.as_deref().unwrap_or(path);
            size == source.metadata()?.len() && hash(copy)? == hash(source)?
        }
    })
}
