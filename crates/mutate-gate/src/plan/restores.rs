//! Drops the restore mutants of code that moved, or that names something which is gone. One file
//! cannot show either, so this reads the whole change, as words.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use mutate_core::{Mutant, RESTORE, Role, SkipKind, Source, Tree, words};
use mutate_scope::Before;

use super::Parsed;
use super::waking::of_kind;
use crate::change::Change;

/// Code has moved when some added lines hold this much of its words, in per cent.
const LEAST_MOVED: usize = 60;
/// How many more lines it may take up in its new place.
const SLACK: usize = 3;

/// Words that any statement may hold, and that therefore do not tell one from another.
const COMMON: &str = "if unless else end do then return let mut self Self raise next break continue \
    true false nil None Some Ok Err and or not match as in";
/// The word after one of these is being defined.
const DEFINERS: &str = "def class module scope attr_reader attr_accessor attr_writer has_many has_one \
    belongs_to fn struct enum const static macro_rules mod";

pub(super) fn drop_needless(change: &Change, files: &mut [Parsed<'_>]) {
    let mutants = files.iter().flat_map(|file| &file.subject.mutants);
    let restores: Vec<_> = mutants.filter(|mutant| mutant.operator == RESTORE).collect();
    let Some(before) = change.diff.before().filter(|_| !restores.is_empty()) else { return };
    let words = Words::of(change, before, files, &restores);
    for file in files {
        let source = &file.subject.source;
        file.subject.mutants.retain(|mutant| {
            mutant.operator != RESTORE
                || !(words.moved(source, mutant) || words.names_the_gone(mutant))
        });
    }
}

struct Words {
    /// The lines of code that the change adds to each source file.
    added: Vec<(Source, BTreeSet<u32>)>,
    /// Of the names in restore mutants, those that went with the change.
    gone: HashSet<String>,
}

impl Words {
    fn of(change: &Change, before: Before<'_>, files: &[Parsed<'_>], restores: &[&Mutant]) -> Self {
        let tree = change.tree();
        let sources = change.diff.files.iter().filter(|it| change.role(it.0) == Role::Source);
        let added = sources.filter_map(|(path, lines)| {
            let source = Source::new(path, tree.read(path)?);
            let parsed = files.iter().find(|file| file.path() == path);
            let dormant =
                parsed.map(|file| of_kind(&file.skipped, SkipKind::Dormant)).unwrap_or_default();
            let numbers = source.lines().map(|(number, _)| number);
            let code = numbers.filter(|it| lines.contains(*it) && !dormant.contains(it)).collect();
            Some((source, code))
        });
        Self { added: added.collect(), gone: gone(change, before, restores) }
    }

    fn moved(&self, home: &Source, restore: &Mutant) -> bool {
        let kept = String::from_utf8_lossy(&home.bytes()[restore.edit.range.clone()]);
        let text = &restore.edit.replacement;
        let wanted = &telling(text) - &telling(&kept);
        let (within_a_line, length) = (!text.ends_with('\n'), text.lines().count() + SLACK);
        let own_lines = home.lines_of(&restore.edit.range);
        self.added.iter().any(|(source, numbers)| {
            let is_own = |number: &u32| {
                within_a_line && source.path == home.path && own_lines.contains(number)
            };
            let lines =
                source.lines().filter(|(number, _)| numbers.contains(number) && !is_own(number));
            let lines: Vec<_> =
                lines.map(|(number, line)| (number, String::from_utf8_lossy(line))).collect();
            (0..lines.len()).any(|first| {
                let near = lines[first..]
                    .iter()
                    .take_while(|it| ((it.0 - lines[first].0) as usize) < length);
                let found: HashSet<_> =
                    near.flat_map(|it| words(&it.1)).filter(|it| wanted.contains(it)).collect();
                !found.is_empty() && found.len() * 100 >= wanted.len() * LEAST_MOVED
            })
        })
    }

    fn names_the_gone(&self, restore: &Mutant) -> bool {
        words(&restore.edit.replacement).any(|word| self.gone.contains(word))
    }
}

/// A name is gone if the change removes its definition, or else removes it from other code too and
/// leaves it in none.
fn gone(change: &Change, before: Before<'_>, restores: &[&Mutant]) -> HashSet<String> {
    let named: HashSet<_> = restores.iter().flat_map(|it| telling(&it.edit.replacement)).collect();
    let (mut definitions, mut mentions) =
        (HashMap::<&str, isize>::new(), HashMap::<&str, isize>::new());
    let mut count = |text: &str, weight: isize| {
        let mut previous = "";
        for word in words(text).filter(|word| *word != "self") {
            if let Some(name) = named.get(word) {
                *mentions.entry(name).or_default() += weight;
                *definitions.entry(name).or_default() +=
                    weight * isize::from(among(previous, DEFINERS));
            }
            previous = word;
        }
    };
    let is_code = |role: Role| !matches!(role, Role::Foreign | Role::Test);
    let was_code = |path: &&Utf8Path| {
        change.languages_before.claim(&before, path).is_some_and(|it| is_code(it.1))
    };
    before.replaced().filter(was_code).for_each(|path| count(&text_of(&before, path), 1));
    let touched = before.touched().filter(|path| is_code(change.role(path)));
    touched.for_each(|path| count(&text_of(change.tree(), path), -1));
    restores.iter().for_each(|restore| count(&restore.edit.replacement, -1));

    let lost = |counts: HashMap<&str, isize>| -> HashSet<String> {
        counts.into_iter().filter(|(_, lost)| *lost > 0).map(|(name, _)| name.to_owned()).collect()
    };
    let mut unused = lost(mentions);
    for path in change.tree().files() {
        if !unused.is_empty() && change.role(path) == Role::Source {
            words(&text_of(change.tree(), path)).for_each(|word| drop(unused.take(word)));
        }
    }
    &unused | &lost(definitions)
}

fn text_of(tree: &dyn Tree, path: &Utf8Path) -> String {
    String::from_utf8_lossy(&tree.read(path).unwrap_or_default()).into_owned()
}

/// The words outside quotes, which only word a message, and without the common ones.
fn telling(text: &str) -> HashSet<&str> {
    text.split('"').step_by(2).flat_map(words).filter(|word| !among(word, COMMON)).collect()
}

fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}
