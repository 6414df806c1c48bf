//! Which mutants the compiler really saw, and in which crates.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Number, Subject};

use rayon::prelude::*;

use super::cannot;
use super::conditions::{Options, guarded};
use super::lane::Lane;
use super::messages::Target;
use super::toolchain::{Toolchain, ask};
use super::unit::Unit;

/// A compiled crate that read some of the files under test.
pub(super) struct Reader<'a> {
    pub(super) target: &'a Target,
    unit: &'a Unit,
    pub(super) files: BTreeSet<Utf8PathBuf>,
}

pub(super) fn readers<'a>(
    lane: &Lane<'_>,
    units: &'a [(Target, Unit)],
    subjects: &[Subject],
) -> Result<Vec<Reader<'a>>, Blocked> {
    let mut readers = Vec::new();
    for (target, unit) in units {
        let path = unit.output("", ".d");
        let rules = std::fs::read_to_string(&path).map_err(cannot("read", &path))?;
        // Each input has a rule of its own, with nothing after the colon.
        let inputs = rules.lines().filter_map(|line| line.strip_suffix(':'));
        let inputs =
            inputs.filter_map(|input| lane.locate(Utf8Path::new(&input.replace("\\ ", " "))));
        let files: BTreeSet<_> =
            inputs.filter(|file| subjects.iter().any(|s| s.source.path == *file)).collect();
        if !files.is_empty() {
            readers.push(Reader { target, unit, files });
        }
    }
    Ok(readers)
}

/// The mutants in files that no crate reads, or behind a `cfg` that holds in none that does.
pub(super) fn not_built(
    toolchain: &Toolchain,
    lane: &Lane<'_>,
    readers: &[Reader<'_>],
    subjects: &[Subject],
) -> Result<BTreeSet<Number>, Blocked> {
    let conditions: Vec<_> = subjects.par_iter().map(conditions_of).collect();
    let mut options = HashMap::new();
    let mut absent = BTreeSet::new();
    for (subject, conditions) in subjects.iter().zip(conditions) {
        for (mutant, conditions) in subject.mutants.iter().zip(conditions) {
            let mut built = false;
            for reader in readers.iter().filter(|r| r.files.contains(&subject.source.path)) {
                if built || conditions.is_empty() {
                    built = true;
                    break;
                }
                let query = reader.query();
                if !options.contains_key(&query) {
                    let printed = ask(&toolchain.command(&query, &lane.root))?;
                    options.insert(query.clone(), Options::parse(&printed));
                }
                built = conditions.iter().all(|condition| options[&query].satisfy(condition));
            }
            absent.extend((!built).then_some(mutant.number));
        }
    }
    Ok(absent)
}

/// For each mutant, the conditions around the whole of its edit.
fn conditions_of(subject: &Subject) -> Vec<Vec<String>> {
    let parts = guarded(&subject.source);
    let around = |edit: &std::ops::Range<usize>| {
        let around =
            parts.iter().filter(|p| p.range.start <= edit.start && edit.end <= p.range.end);
        around.map(|part| part.condition.clone()).collect()
    };
    subject.mutants.iter().map(|mutant| around(&mutant.edit.range)).collect()
}

impl Reader<'_> {
    /// The command that prints this crate's options. It has no input, and so compiles nothing.
    fn query(&self) -> Vec<String> {
        let (argv, compiler) = (&self.unit.argv, self.unit.compiler());
        let mut query = [compiler, &["--print=cfg".into()]].concat();
        let mut words = argv[compiler.len()..].iter();
        while let Some(word) = words.next() {
            let bearing = ["--cfg", "--target", "--test", "--codegen", "-C", "-Z", "-O"];
            if bearing.contains(&word.as_str()) && !["--test", "-O"].contains(&word.as_str()) {
                query.extend([word].into_iter().chain(words.next()).cloned());
            } else if bearing.iter().any(|option| word.starts_with(option)) {
                query.push(word.clone());
            }
        }
        query
    }
}
