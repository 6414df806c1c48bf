//! Finds the workspaces that hold the changed files, and what their members are.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, Package, Target};
use mutate_core::Blocked;
use mutate_sandbox::{Checkout, Command, Sandbox};

use super::toolchain::{ask, ask_tool};
use crate::syntax::{Crates, all};

/// Paths are relative to the checkout's root, unless they lie outside it.
#[derive(Clone)]
pub(super) struct Workspace {
    pub(super) root: Utf8PathBuf,
    /// Where the user's own builds go: the target folder, then the build folder.
    pub(super) outputs: [Utf8PathBuf; 2],
    pub(super) members: Vec<Member>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) name: String,
    /// Selects it on Cargo's command line.
    pub(super) spec: String,
    pub(super) dir: Utf8PathBuf,
    /// A plain `cargo test` at the root tests it.
    pub(super) default: bool,
    /// It has a library or a binary that `cargo test` does not compile.
    pub(super) overlooked: bool,
    proc_macro: bool,
    pub(super) binaries: Vec<String>,
    pub(super) examples: Vec<Utf8PathBuf>,
    /// Each of its features, with what that turns on.
    pub(super) features: BTreeMap<String, Vec<String>>,
    /// The root of each target that `cargo test` can build, with its `required-features`.
    pub(super) roots: Vec<(Utf8PathBuf, Vec<String>)>,
    pub(super) has_build_script: bool,
    /// The folders of its path dependencies.
    dependencies: Vec<(DependencyKind, Utf8PathBuf)>,
}

/// Sorts `files` into their workspaces.
pub(super) fn holding(
    sandbox: &Sandbox,
    files: &[Utf8PathBuf],
) -> Result<Vec<(Workspace, Vec<Utf8PathBuf>)>, Blocked> {
    let mut found: Vec<(Workspace, Vec<Utf8PathBuf>)> = Vec::new();
    let top = manifests_in(sandbox)?;
    for file in files {
        let dir = package_of(sandbox.checkout(), &top, file)?;
        let holds = |w: &Workspace| w.root == dir || w.members.iter().any(|m| m.dir == dir);
        match found.iter_mut().find(|(workspace, _)| holds(workspace)) {
            Some((_, files)) => files.push(file.clone()),
            None => found.push((Workspace::read(&top, &dir)?, vec![file.clone()])),
        }
    }
    Ok(found)
}

/// A tree that has the manifests being judged: the checkout, unless the index has others.
fn manifests_in(sandbox: &Sandbox) -> Result<Utf8PathBuf, Blocked> {
    let checkout = sandbox.checkout();
    // Cargo finds targets by their files, too.
    let absent = checkout.overlay.keys().filter(|path| !checkout.root.join(path).exists());
    let differs = absent.chain(&checkout.hidden).any(|path| path.extension() == Some("rs"));
    if !differs && !checkout.overlay.keys().chain(&checkout.hidden).any(is_manifest) {
        return Ok(checkout.root.clone());
    }
    let manifests = checkout.files.iter().filter(|path| is_manifest(path));
    let targets: Vec<_> = manifests.map(|path| path.with_file_name("target")).collect();
    let copy = sandbox.copy("rust-manifests", &targets)?;
    copy.hold(BTreeMap::new())?;
    Ok(copy.root().to_owned())
}

fn is_manifest(path: impl AsRef<Utf8Path>) -> bool {
    path.as_ref().ends_with("Cargo.toml")
}

/// The folder of the nearest manifest above `file`, or else of the checkout's topmost one, whose
/// crates may still include the file by its path.
fn package_of(
    checkout: &Checkout,
    top: &Utf8Path,
    file: &Utf8Path,
) -> Result<Utf8PathBuf, Blocked> {
    let above = file.ancestors().find(|dir| top.join(dir).join("Cargo.toml").is_file());
    let manifests = checkout.files.iter().filter(|path| is_manifest(path));
    let topmost = || manifests.min_by_key(|path| path.components().count())?.parent();
    above.or_else(topmost).map(Utf8Path::to_owned).ok_or_else(|| Blocked::Environment {
        problem: format!("no Cargo.toml builds {file}"),
        fix: "Add one, or name the file under `exclude` in mutate.toml.".into(),
    })
}

impl Workspace {
    /// The workspace of the manifest in `dir`, in the tree at `top`. Writes nothing.
    pub(super) fn read(top: &Utf8Path, dir: &Utf8Path) -> Result<Self, Blocked> {
        let argv = ["cargo", "metadata", "--no-deps", "--format-version=1", "--color=never"];
        let printed = ask(&Command::new(argv, top.join(dir))).map_err(|blocked| match blocked {
            // A Cargo that cannot even give its version has not looked at the manifest.
            Blocked::BuildFailed { .. } => {
                ask_tool(&Command::new(["cargo", "-V"], top.join(dir))).err().unwrap_or(blocked)
            }
            _ => blocked,
        });
        let metadata: Metadata = serde_json::from_str(&printed?)
            .map_err(|error| Blocked::io("read what `cargo metadata` printed", error))?;
        let relative = |path: &Utf8Path| path.strip_prefix(top).unwrap_or(path).to_owned();
        let root = relative(&metadata.workspace_root);
        if root.is_absolute() {
            return Err(Blocked::Environment {
                problem: format!("{} belongs to the workspace at {root}", top.join(dir)),
                fix: "Run mutate on a folder or a repository that holds the whole workspace."
                    .into(),
            });
        }
        // Cargo gives the default members of the folder that it is called in.
        if root != dir {
            return Self::read(top, &root);
        }
        let defaults = &metadata.workspace_default_members;
        let member = |package: &Package| {
            let of = |kind: fn(&Target) -> bool| package.targets.iter().filter(move |t| kind(t));
            let paths = package.dependencies.iter();
            Member {
                name: package.name.to_string(),
                spec: format!("{}@{}", package.name, package.version),
                dir: relative(package.manifest_path.parent().unwrap_or(top)),
                default: defaults.is_missing() || defaults.contains(&package.id),
                overlooked: of(Target::is_test).next().is_none()
                    && of(is_untested).next().is_some(),
                proc_macro: package.targets.iter().any(|target| target.is_proc_macro()),
                binaries: of(Target::is_bin).map(|t| t.name.clone()).collect(),
                examples: of(Target::is_example).map(|target| relative(&target.src_path)).collect(),
                features: package.features.clone(),
                roots: of(|it| !it.is_example() && !it.is_bench() && !it.is_custom_build())
                    .map(|target| (relative(&target.src_path), target.required_features.clone()))
                    .collect(),
                has_build_script: of(Target::is_custom_build).next().is_some(),
                dependencies: paths
                    .filter_map(|d| Some((d.kind, relative(d.path.as_ref()?))))
                    .collect(),
            }
        };
        let build = metadata.build_directory.as_ref().unwrap_or(&metadata.target_directory);
        Ok(Self {
            root,
            outputs: [relative(&metadata.target_directory), relative(build)],
            members: metadata.packages.iter().map(member).collect(),
        })
    }

    pub(super) fn owner(&self, file: &Utf8Path) -> Option<&Member> {
        let above = self.members.iter().filter(|member| file.starts_with(&member.dir));
        above.max_by_key(|member| member.dir.as_str().len())
    }

    /// Whether no other package lies between it and its owner.
    pub(super) fn is_of_a_member(&self, checkout: &Checkout, file: &Utf8Path) -> bool {
        let package = package_of(checkout, &checkout.root, file).ok();
        self.owner(file).is_some_and(|owner| Some(&owner.dir) == package.as_ref())
    }

    pub(super) fn crates<'a>(&self, checkout: &'a Checkout) -> Crates<'a> {
        let feature = |name: &String| format!("feature = {name:?}").parse().ok();
        let roots = self.members.iter().flat_map(|member| &member.roots);
        Crates::new(
            checkout,
            roots
                .map(|(root, needs)| (root.clone(), all(needs.iter().filter_map(feature))))
                .collect(),
        )
    }

    /// `from`, and all that it needs in order to build.
    pub(super) fn closure<'a>(
        &'a self,
        from: impl Iterator<Item = &'a Utf8Path>,
    ) -> BTreeSet<&'a Utf8Path> {
        self.closure_by(|kind| kind != DependencyKind::Development, from)
    }

    /// `from`, and all that it leads to through dependencies of these kinds.
    pub(super) fn closure_by<'a>(
        &'a self,
        kind: fn(DependencyKind) -> bool,
        from: impl IntoIterator<Item = &'a Utf8Path>,
    ) -> BTreeSet<&'a Utf8Path> {
        let (mut found, mut next) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(dir) = next.pop() {
            if found.insert(dir) {
                let members = self.members.iter().filter(|member| member.dir == dir);
                next.extend(members.flat_map(|m| m.needs(kind)));
            }
        }
        found
    }

    /// The members whose code runs while something is being compiled.
    pub(super) fn run_by_builds(&self) -> BTreeSet<&Utf8Path> {
        self.closure(self.members.iter().flat_map(|member| {
            let itself = member.proc_macro.then_some(member.dir.as_path());
            member.needs(|kind| kind == DependencyKind::Build).chain(itself)
        }))
    }
}

impl Member {
    pub(super) fn needs(
        &self,
        kind: fn(DependencyKind) -> bool,
    ) -> impl Iterator<Item = &Utf8Path> {
        self.dependencies.iter().filter(move |(k, _)| kind(*k)).map(|(_, dir)| dir.as_path())
    }
}

fn is_untested(target: &Target) -> bool {
    let shipped = !(target.is_example() || target.is_bench() || target.is_custom_build());
    shipped && !target.test && !target.doctest
}
