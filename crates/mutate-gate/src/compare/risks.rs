//! The edits by which tests may notice less, in files that have no outline: settings, data, and
//! tests in a language that an adapter reads.

use camino::Utf8Path;
use mutate_compare::{Edited, Risk, Side};
use mutate_core::{Effect, Role, Tree};

use super::Comparison;
use crate::config;

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "fixtures", "snapshots", "testdata", "test_data", "test-data"];

impl Comparison<'_> {
    pub(super) fn risks_outside_code(self, [was, now]: Edited<'_>) -> Vec<Risk> {
        let (change, view) = (self.change, self.view());
        let Some((before, path)) = change.diff.before().zip(was.or(now)) else { return Vec::new() };
        let contents = || {
            [was.and_then(|it| before.read(it)), now.and_then(|it| change.tree().read(it))]
                .map(Option::unwrap_or_default)
        };
        let texts = || contents().map(|it| String::from_utf8_lossy(&it).into_owned());
        let setting = match path.file_name() {
            Some(config::FILE) => self.effect_of_config(),
            _ => change.languages.all().find_map(|it| it.mutator().setting(path, &texts)),
        };
        if let Some(effect) = setting {
            return vec![Risk::to_all(path, effect)];
        }
        let claim = change.languages_before.claim(&before, path);
        let is_for_tests = match &claim {
            Some((_, Role::Source)) => false,
            Some((_, Role::Test)) => true,
            _ => path.iter().any(|part| TEST_FOLDERS.contains(&part)),
        };
        if was.is_none() || !is_for_tests || view.has_outline(Side::Base, path) {
            return Vec::new();
        }
        let [old, new] = texts();
        let effect =
            if now == was && only_inserts(&old, &new) { Effect::Inserts } else { Effect::Replaces };
        let to_all = Risk { doctests: false, ..Risk::to_all(path, effect) };
        match claim {
            Some((language, _)) if language.is_an_adapter() && effect == Effect::Replaces => {
                let tests = vec![(path.to_owned(), to_all.lines.clone())];
                vec![Risk { tests, ..to_all.clone() }, to_all]
            }
            Some((language, _)) if language.is_an_adapter() => vec![to_all],
            _ => vec![view.risk_to_readers(path, effect, &names_of(path)).unwrap_or(to_all)],
        }
    }

    fn effect_of_config(self) -> Option<Effect> {
        let (head, base) = (&self.change.config, self.change.policy.base()?);
        let selects = base.rust != head.rust || base.ruby != head.ruby;
        (base.sandbox.env != head.sandbox.env)
            .then_some(Effect::Replaces)
            .or(selects.then_some(Effect::Selects))
    }
}

/// What a test that reads a fixture or a snapshot may call it: by its own name, or by its folder's.
fn names_of(path: &Utf8Path) -> Vec<&str> {
    let stem = path.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
    let own = stem.rsplit("__").next().and_then(|it| it.split('-').next());
    let folder =
        path.parent().and_then(Utf8Path::file_name).filter(|it| !TEST_FOLDERS[..3].contains(it));
    [Some(stem), own, folder].into_iter().flatten().filter(|it| !it.is_empty()).collect()
}

/// Whether `new` has each word of `old`, in order.
fn only_inserts(old: &str, new: &str) -> bool {
    let parts = |it: char| it.is_whitespace() || it == ',';
    let mut new = new.split(parts);
    old.split(parts).filter(|it| !it.is_empty()).all(|word| new.any(|it| it == word))
}
