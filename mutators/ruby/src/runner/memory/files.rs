//! What each file of a Ruby project is to its tests.

use camino::Utf8Path;
use mutate_core::{Source, among};
use mutate_memory::{Kind, Piece};
use yaml_rust2::{Yaml, YamlLoader};

use crate::syntax::{Dialect, pieces};

/// A larger file is not taken apart.
const MOST_BYTES: usize = 1 << 20;

/// Translations are told apart by this many parts of their keys, here and in the harness.
const KEY_PARTS: usize = 3;

/// Whether a test's use of the file is seen more finely than by its being read.
pub(super) fn is_traced_finely(path: &Utf8Path) -> bool {
    is_view(path) || is_yaml_in(path, "locales") || is_yaml_in(path, "fixtures")
}

fn is_view(path: &Utf8Path) -> bool {
    Dialect::of(path).is_view() || path.iter().any(|part| part == "views")
}

fn is_yaml_in(path: &Utf8Path, folder: &str) -> bool {
    path.extension() == Some("yml") && path.iter().any(|part| part == folder)
}

pub(super) fn cut(source: &Source, holds_tests: bool) -> Vec<Piece> {
    let (path, whole) = (&source.path, |kind| Piece::whole_file(kind, source.bytes()));
    let mut outside_code = path.iter().take_while(|part| !among(part, "app lib"));
    let is_setting = outside_code.any(|part| among(part, "config db"));
    let pieces = match path.extension() {
        _ if source.bytes().len() > MOST_BYTES && path.extension() == Some("rb") => None,
        _ if is_yaml_in(path, "locales") => translations(source),
        _ if is_setting => None,
        _ if is_yaml_in(path, "fixtures") => {
            let below = path.with_extension("");
            let below = below.iter().skip_while(|part| *part != "fixtures").skip(1);
            let table = format!("table {}", Vec::from_iter(below).join("_"));
            Some(vec![whole(Kind::Declaration).defining([table]).mentioning([source.text()])])
        }
        Some("rb") => pieces::of(source, holds_tests),
        _ if is_view(path) || Dialect::of(path) != Dialect::Plain => {
            Some(vec![whole(Kind::Text).mentioning([source.text()])])
        }
        _ => Some(vec![whole(Kind::Text)]),
    };
    let kind =
        if is_setting || path.extension() != Some("rb") { Kind::Setting } else { Kind::Script };
    pieces.unwrap_or_else(|| vec![whole(kind).mentioning([source.text()])])
}

/// None if the file does not parse.
fn translations(source: &Source) -> Option<Vec<Piece>> {
    let documents = YamlLoader::load_from_str(&source.text()).ok()?;
    let mut pieces = Vec::new();
    for locale in documents.first()?.as_hash()?.values() {
        add_keys(locale, &[], &mut pieces);
    }
    Some(pieces)
}

/// A test that asks for a group of translations depends on each, so each defines its groups too.
fn add_keys(value: &Yaml, groups: &[String], pieces: &mut Vec<Piece>) {
    let Some(entries) = value.as_hash().filter(|_| groups.len() < KEY_PARTS) else {
        let text = format!("{groups:?} {value:?}");
        return pieces
            .push(Piece::whole_file(Kind::Declaration, text.as_bytes()).defining(groups.to_vec()));
    };
    for (key, value) in entries {
        let key = key.as_str().unwrap_or_default();
        let name = groups.last().map_or_else(|| format!("text {key}"), |it| format!("{it}.{key}"));
        add_keys(value, &[groups, &[name]].concat(), pieces);
    }
}
