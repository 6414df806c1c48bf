//! Which mutants the compiler really saw, and in which crates.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8PathBuf;
use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::{Blocked, Number, Subject};

use super::build_dir::BuildDir;
use super::conditions::Options;
use super::messages::Target;
use super::toolchain::{Toolchain, ask_tool};
use super::unit::Unit;
use crate::syntax::Crates;

/// A compiled crate that read some of the files under test.
pub(super) struct Reader<'a> {
    pub(super) target: &'a Target,
    unit: &'a Unit,
    pub(super) files: BTreeSet<Utf8PathBuf>,
}

pub(super) fn readers<'a>(
    build_dir: &BuildDir<'_>,
    units: &'a [(Target, Unit)],
    subjects: &[Subject],
) -> Result<Vec<Reader<'a>>, Blocked> {
    let mut readers = Vec::new();
    for (target, unit) in units {
        let path = unit.output("", ".d");
        let rules = std::fs::read_to_string(&path).unwrap_or_default();
        let inputs =
            inputs(&rules).ok_or_else(|| build_dir.discard(&format!("{path} is damaged")))?;
        let inputs = inputs.iter().filter_map(|input| build_dir.locate(input));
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
    build_dir: &BuildDir<'_>,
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
                let query = reader.unit.query();
                if !options.contains_key(&query) {
                    let printed = ask_tool(&toolchain.command(&query, &build_dir.root))?;
                    options.insert(query.clone(), Options::parse(&printed));
                }
                built = options[&query].satisfy(&condition);
            }
            absent.extend((!built).then_some(mutant.number));
        }
    }
    Ok(absent)
}

/// The files in the compiler's list of a crate's inputs. None if the list is not whole.
fn inputs(rules: &str) -> Option<Vec<Utf8PathBuf>> {
    // The first rule names them all, and then each has a rule with nothing after the colon.
    let (first, rest) = rules.split_once('\n')?;
    let rest = rest.lines().filter(|line| !line.starts_with('#'));
    let inputs = Vec::from_iter(rest.filter_map(|line| line.strip_suffix(':')));
    let is_whole = !inputs.is_empty() && first.ends_with(&format!(": {}", inputs.join(" ")));
    is_whole.then(|| inputs.iter().map(|input| input.replace("\\ ", " ").into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_inputs_that_is_cut_short_anywhere_is_not_trusted() {
        let whole = "out.d: a.rs b\\ c.rs\n\nout: a.rs b\\ c.rs\n\na.rs:\nb\\ c.rs:";
        let with_comment = format!("{whole}\n\n# env-dep:PATH=bin:\n");
        assert_eq!(inputs(&with_comment).unwrap(), ["a.rs", "b c.rs"]);
        assert_eq!((0..whole.len()).find(|end| inputs(&whole[..*end]).is_some()), None);
    }
}
