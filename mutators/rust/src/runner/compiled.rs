//! Which mutants the compiler really saw, and in which crates.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::{Blocked, Number, Subject};

use super::cannot;
use super::conditions::Options;
use super::lane::Lane;
use super::messages::Target;
use super::toolchain::{Toolchain, ask};
use super::unit::Unit;
use crate::syntax::Crates;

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
    crates: &Crates<'_>,
    toolchain: &Toolchain,
    lane: &Lane<'_>,
    readers: &[Reader<'_>],
    subjects: &[Subject],
) -> Result<BTreeSet<Number>, Blocked> {
    let mut options = HashMap::new();
    let mut absent = BTreeSet::new();
    for subject in subjects {
        let guards = crates.guards_in(&subject.source);
        for mutant in &subject.mutants {
            let condition = guards.around(&mutant.edit.range);
            let mut built = false;
            for reader in readers.iter().filter(|r| r.files.contains(&subject.source.path)) {
                if built || condition == CfgExpr::True {
                    built = true;
                    break;
                }
                let query = reader.query();
                if !options.contains_key(&query) {
                    let printed = ask(&toolchain.command(&query, &lane.root))?;
                    options.insert(query.clone(), Options::parse(&printed));
                }
                built = options[&query].satisfy(&condition);
            }
            absent.extend((!built).then_some(mutant.number));
        }
    }
    Ok(absent)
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
