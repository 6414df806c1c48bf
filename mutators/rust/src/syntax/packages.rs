//! Which of a tree's packages depend on which.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Tree, normalise};
use toml::{Table, Value};

/// By the folder of each manifest.
pub(super) struct Packages(BTreeMap<Utf8PathBuf, Package>);

struct Package {
    manifest: Arc<Table>,
    /// The folders of those that its code depends on, and of those that its tests do.
    needs: BTreeSet<Utf8PathBuf>,
    tests_need: BTreeSet<Utf8PathBuf>,
    /// Those that it puts in the place of a registry's, so that any package may depend on them.
    patches: BTreeSet<Utf8PathBuf>,
}

impl Packages {
    pub(super) fn of(tree: &dyn Tree, manifest_of: &dyn Fn(&Utf8Path) -> Arc<Table>) -> Self {
        let folders = tree.files().iter().filter(|it| it.ends_with("Cargo.toml"));
        let manifests = BTreeMap::from_iter(
            folders.filter_map(|it| it.parent()).map(|it| (it, manifest_of(it))),
        );
        let place = |folder: &Utf8Path, entry: &Value| {
            Some(normalise(&folder.join(entry.get("path")?.as_str()?)))
        };
        let inherited = |folder: &Utf8Path, name: &str| {
            folder.ancestors().chain(manifests.keys().copied()).find_map(|root| {
                place(root, manifests.get(root)?.get("workspace")?.get("dependencies")?.get(name)?)
            })
        };
        let package = |(folder, manifest): (&&Utf8Path, &Arc<Table>)| {
            let inner = |key| {
                manifest.get(key).and_then(Value::as_table).into_iter().flat_map(Table::values)
            };
            let places = |tables: Vec<&Value>| {
                let entries = tables.into_iter().filter_map(Value::as_table).flatten();
                BTreeSet::from_iter(entries.filter_map(|(name, entry)| {
                    place(folder, entry)
                        .or_else(|| entry.get("workspace").and_then(|_| inherited(folder, name)))
                }))
            };
            let of_kind = |kind: &str| {
                places(
                    inner("target")
                        .filter_map(|it| it.get(kind))
                        .chain(manifest.get(kind))
                        .collect(),
                )
            };
            let package = Package {
                manifest: Arc::clone(manifest),
                needs: &of_kind("dependencies") | &of_kind("build-dependencies"),
                tests_need: of_kind("dev-dependencies"),
                patches: places(inner("patch").collect()),
            };
            (folder.to_path_buf(), package)
        };
        Self(manifests.iter().map(package).collect())
    }

    fn owner(&self, path: &Utf8Path) -> Option<(&Utf8PathBuf, &Package)> {
        path.ancestors().find_map(|it| self.0.get_key_value(it))
    }

    /// Whether the tests that a file holds or sets up can run a source file. The settings of a
    /// workspace bear on each member, and a package that only serves tests on those of any.
    pub(super) fn may_test(&self, file: &Utf8Path, source: &Utf8Path) -> bool {
        let Some(((home, tests), (folder, code))) = self.owner(file).zip(self.owner(source)) else {
            return true;
        };
        let is_a_workspace = |it: &Package| it.manifest.contains_key("workspace");
        let is_for_all =
            file.extension() == Some("toml") || !tests.manifest.contains_key("package");
        let patches = self.0.values().flat_map(|it| &it.patches);
        let mut next = Vec::from_iter(patches.chain(&tests.tests_need).chain([home]));
        let mut reached = BTreeSet::new();
        while let Some(folder) = next.pop() {
            next.extend(
                self.0
                    .get(folder)
                    .filter(|_| reached.insert(folder))
                    .into_iter()
                    .flat_map(|it| &it.needs),
            );
        }
        reached.contains(folder) || is_for_all && is_a_workspace(tests) && !is_a_workspace(code)
    }

    /// Whether it is an unpublished library that is only ever a dev-dependency, of a package with code
    /// of its own. The product of a workspace may be a dev-dependency too, of a package of tests.
    pub(super) fn only_serves_tests(
        &self,
        tree: &dyn Tree,
        folder: &Utf8Path,
        text_of: &dyn Fn(&Utf8Path) -> Arc<String>,
    ) -> bool {
        let Some(Package { manifest, .. }) = self.0.get(folder) else { return false };
        let setting = |key| manifest.get("package")?.get(key);
        let is_private = setting("version").is_none()
            || setting("publish").is_some_and(|it| {
                it.as_bool() == Some(false) || it.as_array().is_some_and(Vec::is_empty)
            });
        let stands_alone = || {
            manifest.contains_key("bin")
                || manifest.get("lib").is_some_and(|it| it.get("crate-type").is_some())
                || holds(tree, &folder.join("src/main.rs"))
                || sources_in(tree, &folder.join("src/bin")).next().is_some()
        };
        let has_code = |other: &Utf8Path| {
            let text = text_of(&other.join("src/lib.rs"));
            holds(tree, &other.join("src/main.rs"))
                || text.contains("pub ")
                    && !text.contains("#![cfg(test)]")
                    && !other.as_str().contains("test")
        };
        let others = || self.0.iter().filter(|it| it.0 != folder);
        is_private
            && !others().any(|(_, it)| it.needs.contains(folder))
            && others().any(|(other, it)| it.tests_need.contains(folder) && has_code(other))
            && !stands_alone()
    }
}

pub(super) fn holds(tree: &dyn Tree, path: &Utf8Path) -> bool {
    tree.files().binary_search_by(|file| file.as_path().cmp(path)).is_ok()
}

pub(super) fn sources_in<'a>(
    tree: &'a dyn Tree,
    folder: &'a Utf8Path,
) -> impl Iterator<Item = &'a Utf8PathBuf> {
    let first = tree.files().partition_point(|file| file.as_path() < folder);
    let files = tree.files()[first..].iter().take_while(move |file| file.starts_with(folder));
    files.filter(|file| file.extension() == Some("rs"))
}
