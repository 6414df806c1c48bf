//! The small files that one call leaves for the next, in the checkout's part of the cache.
//! None decides a verdict, so one that cannot be read counts as absent.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::Report;
use mutate_core::{Blocked, MutantId, Status};
use mutate_sandbox::Cache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::plan::matching;

/// How many partial runs are kept beside the last whole one.
const PARTIAL_RUNS: usize = 32;
const WHOLE_RUN: &str = "run.json";
const PARTIAL_RUN: &str = "partial-";

pub struct Notes {
    folder: Utf8PathBuf,
    /// Where runs outside an agent's sandbox keep theirs.
    outside: Option<Utf8PathBuf>,
}

impl Notes {
    pub fn of(root: &Utf8Path) -> Result<Self, Blocked> {
        let cache = Cache::of(root)?;
        Ok(Self { folder: cache.notes()?, outside: cache.outside_notes() })
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        read(&self.folder.join(name))
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> Result<(), Blocked> {
        let bytes = serde_json::to_vec(value).map_err(|error| Blocked::io("save a note", error))?;
        mutate_sandbox::write_atomically(&self.folder.join(name), &bytes)
    }

    pub fn remove(&self, name: &str) {
        let _ = std::fs::remove_file(self.folder.join(name));
    }

    /// Keeps a run for `show` and `ignore`. Only a whole run makes them forget earlier ones.
    pub(crate) fn save_run(&self, report: &Report) -> Result<(), Blocked> {
        if report.mutants.iter().all(|mutant| mutant.status == Status::Pending) {
            return Ok(());
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let (name, kept) = if report.complete {
            (WHOLE_RUN.to_owned(), 0)
        } else {
            (format!("{PARTIAL_RUN}{now:024}.json"), PARTIAL_RUNS)
        };
        self.save(&name, report)?;
        partial_runs(&self.folder).iter().skip(kept).for_each(|name| self.remove(name));
        Ok(())
    }

    /// The saved runs, newest first, each with only the wanted mutants that no newer one judged.
    pub(crate) fn runs(&self, wanted: impl Fn(&MutantId) -> bool) -> Vec<Report> {
        let of = |folder: &Utf8PathBuf| {
            let names = partial_runs(folder).into_iter().chain([WHOLE_RUN.to_owned()]);
            Vec::from_iter(names.map(|name| folder.join(name)))
        };
        let mut paths = Vec::from_iter(self.outside.iter().chain([&self.folder]).flat_map(of));
        let age = |path: &Utf8PathBuf| Reverse(path.metadata().and_then(|it| it.modified()).ok());
        paths.sort_by_cached_key(age);
        let mut seen = BTreeSet::new();
        let narrow = |mut report: Report| {
            report.mutants.retain(|mutant| {
                let judged = mutant.status != Status::Pending;
                judged && wanted(&mutant.id) && seen.insert(mutant.id.clone())
            });
            (!report.mutants.is_empty()).then_some(report)
        };
        paths.iter().filter_map(|path| read(path)).filter_map(narrow).collect()
    }

    /// The last run that judged the mutant whose id starts with `prefix`, with that mutant alone.
    pub(crate) fn recall(&self, prefix: &str) -> Result<Option<Report>, Blocked> {
        let mut runs = self.runs(|id| id.0.starts_with(prefix));
        if !runs.is_empty() {
            matching(prefix, runs.iter().flat_map(|run| &run.mutants).map(|mutant| &mutant.id))?;
        }
        Ok(runs.pop())
    }
}

fn read<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// Newest first.
fn partial_runs(folder: &Utf8Path) -> Vec<String> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_owned()).collect();
    names.retain(|name| name.starts_with(PARTIAL_RUN));
    names.sort_by(|a, b| b.cmp(a));
    names
}
