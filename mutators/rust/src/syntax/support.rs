//! Packages that exist to serve the tests of others.

use std::sync::Arc;

use camino::Utf8Path;
use mutate_core::Tree;
use toml::{Table, Value};

/// Whether it is an unpublished library that is only ever a dev-dependency, of a package with code
/// of its own. The product of a workspace may be a dev-dependency too, of a package of tests.
pub(super) fn only_serves_tests(
    tree: &dyn Tree,
    package: &Utf8Path,
    manifest_of: &dyn Fn(&Utf8Path) -> Arc<Table>,
) -> bool {
    let manifest = manifest_of(package);
    let setting = |key| manifest.get("package")?.get(key);
    let is_private = setting("version").is_none()
        || setting("publish").is_some_and(|it| {
            it.as_bool() == Some(false) || it.as_array().is_some_and(Vec::is_empty)
        });
    let stands_alone = manifest.contains_key("bin")
        || manifest.get("lib").is_some_and(|it| it.get("crate-type").is_some())
        || tree.files().iter().any(|it| {
            *it == package.join("src/main.rs") || it.starts_with(package.join("src/bin"))
        });
    let Some(name) =
        setting("name").and_then(Value::as_str).filter(|_| is_private && !stands_alone)
    else {
        return false;
    };
    let manifests = tree.files().iter().filter(|file| file.ends_with("Cargo.toml"));
    let mut others = manifests.filter_map(|file| file.parent()).filter(|other| *other != package);
    let needs = |other, kind| depends(&manifest_of(other), kind, name);
    let has_code = |other: &Utf8Path| {
        let bytes = tree.read(&other.join("src/lib.rs")).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        holds(tree, &other.join("src/main.rs"))
            || text.contains("pub ")
                && !text.contains("#![cfg(test)]")
                && !other.as_str().contains("test")
    };
    others.clone().any(|other| needs(other, "dev-dependencies") && has_code(other))
        && !others.any(|other| needs(other, "dependencies") || needs(other, "build-dependencies"))
}

fn depends(manifest: &Table, kind: &str, name: &str) -> bool {
    let targets =
        manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let tables = targets.filter_map(|target| target.get(kind)).chain(manifest.get(kind));
    let mut entries = tables.filter_map(Value::as_table).flatten();
    entries.any(|(key, entry)| entry.get("package").and_then(Value::as_str).unwrap_or(key) == name)
}

pub(super) fn holds(tree: &dyn Tree, path: &Utf8Path) -> bool {
    tree.files().binary_search_by(|file| file.as_path().cmp(path)).is_ok()
}
