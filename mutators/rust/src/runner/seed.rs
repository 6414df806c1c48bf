//! Starts a target folder off with the registry and git dependencies that another has built.
//! Cargo checks each one as usual, so a poor seed costs only time.
//!
//! Libraries and programs are symbolic links, which the wrapper removes before the compiler would
//! write there. Whatever Cargo or a build script may write into is a copy.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

pub(super) struct Seed<'a> {
    pub(super) from: Utf8PathBuf,
    pub(super) packages: BTreeSet<String>,
    /// The profile's folder, such as `debug`.
    pub(super) profile: &'a str,
}

impl Seed<'_> {
    /// A unit that `target` has already is left as it is.
    pub(super) fn plant(&self, target: &Utf8Path) -> io::Result<()> {
        let platforms = names(&self.from).into_iter().chain([String::new()]);
        let mut files = Vec::new();
        for profile in platforms.map(|platform| Utf8Path::new(&platform).join(self.profile)) {
            self.list(&profile, target, &mut files);
            self.list_by_package(&profile, target, &mut files);
        }
        files.par_iter().try_for_each(|file| self.copy(file, target))
    }

    /// Adds the files of one profile's folder, as paths from `self.from`.
    fn list(&self, profile: &Utf8Path, target: &Utf8Path, files: &mut Vec<Utf8PathBuf>) {
        let mut outputs = HashMap::<String, Vec<Utf8PathBuf>>::new();
        for name in names(&self.from.join(profile).join("deps")) {
            let hash = name.split('.').next().and_then(|stem| stem.rsplit('-').next());
            let path = profile.join("deps").join(&name);
            outputs.entry(hash.unwrap_or_default().to_owned()).or_default().push(path);
        }
        for unit in names(&self.from.join(profile).join(".fingerprint")) {
            let Some((package, hash)) = unit.rsplit_once('-') else { continue };
            let fingerprint = profile.join(".fingerprint").join(&unit);
            if !self.packages.contains(package) || target.join(&fingerprint).exists() {
                continue;
            }
            let mut built = outputs.remove(hash).unwrap_or_default();
            self.walk(&profile.join("build").join(&unit), &mut built);
            if self.is_of_use(&built, hash) {
                files.extend(built);
                self.walk(&fingerprint, files);
            }
        }
    }

    /// The same for Cargo's newer layout, where all of a unit is in `build/PACKAGE/HASH`.
    fn list_by_package(&self, profile: &Utf8Path, target: &Utf8Path, files: &mut Vec<Utf8PathBuf>) {
        for package in self.packages.iter().map(|name| profile.join("build").join(name)) {
            for hash in names(&self.from.join(&package)) {
                let (unit, mut all) = (package.join(&hash), Vec::new());
                self.walk(&unit, &mut all);
                let is_built = |it: &&Utf8PathBuf| {
                    !it.starts_with(unit.join("fingerprint")) && self.from.join(it).is_file()
                };
                let built = Vec::from_iter(all.iter().filter(is_built).cloned());
                if !target.join(&unit).exists() && self.is_of_use(&built, &hash) {
                    files.extend(all);
                }
            }
        }
    }

    fn is_of_use(&self, built: &[Utf8PathBuf], hash: &str) -> bool {
        let only_checked = built.iter().all(|file| matches!(file.extension(), Some("d" | "rmeta")));
        !only_checked && self.is_downloaded(built, hash)
    }

    /// A member may share its name with a release of itself, which its tests depend on. A unit's
    /// list of inputs tells them apart.
    fn is_downloaded(&self, built: &[Utf8PathBuf], hash: &str) -> bool {
        let list = format!("-{hash}.d");
        built.iter().filter(|file| file.as_str().ends_with(&list)).all(|file| {
            let inputs = fs::read_to_string(self.from.join(file)).unwrap_or_default();
            inputs.contains("/registry/src/") || inputs.contains("/git/checkouts/")
        })
    }

    fn walk(&self, path: &Utf8Path, files: &mut Vec<Utf8PathBuf>) {
        let Ok(metadata) = self.from.join(path).symlink_metadata() else { return };
        files.push(path.to_owned());
        if metadata.is_dir() {
            names(&self.from.join(path)).iter().for_each(|name| self.walk(&path.join(name), files));
        }
    }

    /// Cargo goes by modification times, so they are kept.
    fn copy(&self, file: &Utf8Path, target: &Utf8Path) -> io::Result<()> {
        let (from, to) = (self.from.join(file), target.join(file));
        let metadata = from.symlink_metadata()?;
        if metadata.is_dir() {
            return fs::create_dir_all(to);
        }
        fs::create_dir_all(to.parent().unwrap_or(target))?;
        if metadata.is_symlink() {
            return std::os::unix::fs::symlink(from.read_link()?, to);
        }
        let in_build =
            file.parent().and_then(Utf8Path::parent).is_some_and(|p| p.ends_with("build"));
        let in_deps = file.parent().is_some_and(|folder| folder.ends_with("deps"));
        let is_script = in_build && file.file_name().is_some_and(|name| name.starts_with("build"));
        // In the newer layout, a build script writes to the `out` of a unit that has a `run`.
        let unit = from.parent().filter(|it| it.ends_with("out")).and_then(Utf8Path::parent);
        let is_compiled =
            unit.is_some_and(|it| it.join("fingerprint").exists() && !it.join("run").exists());
        if (in_deps || is_script || is_compiled) && file.extension() != Some("d") {
            return std::os::unix::fs::symlink(from, to);
        }
        fs::copy(from, &to)?;
        File::open(to)?.set_modified(metadata.modified()?)
    }
}

/// What is in a folder, if it is one.
pub(super) fn names(folder: &Utf8Path) -> Vec<String> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_owned()).collect()
}
