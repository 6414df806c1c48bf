//! Opens a repository, and reads its index and its objects.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use camino::{Utf8Path, Utf8PathBuf};
use git2::{
    AttrCheckFlags, ErrorCode, FileMode, Index, IndexEntry, ObjectFormat, ObjectType, Oid,
    Repository, RepositoryOpenFlags,
};
use mutate_core::Blocked;

use crate::base::Variables;
use crate::text::shell_word;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) struct Git {
    repository: Mutex<Repository>,
    pub(crate) root: Utf8PathBuf,
    /// None before the first commit.
    pub(crate) head: Option<Oid>,
    pub(crate) format: ObjectFormat,
    pub(crate) index_file: Utf8PathBuf,
}

impl Git {
    /// The repository that tracks `dir`, if one does.
    pub(crate) fn discover(dir: &Utf8Path, variables: &Variables) -> Result<Option<Self>, Blocked> {
        let Some(repository) = open(dir, variables)? else { return Ok(None) };
        let root = canonical(repository.workdir().ok_or_else(|| {
            Blocked::Usage(format!("the repository at {dir} has no working tree. Run in a clone."))
        })?)?;
        let head = match repository.head() {
            Ok(head) => head.target(),
            Err(error) if error.code() == ErrorCode::UnbornBranch => None,
            Err(error) => return Err(unreadable(error)),
        };
        let index_file = index_file(&root, &canonical(repository.path())?, variables);
        let format = repository.object_format();
        let git = Self { repository: Mutex::new(repository), root, head, format, index_file };
        Ok(git.tracks(dir)?.then_some(git))
    }

    /// A project in an ignored folder has nothing to do with the repository around it.
    fn tracks(&self, dir: &Utf8Path) -> Result<bool, Blocked> {
        let Ok(below) = dir.strip_prefix(&self.root) else { return Ok(false) };
        let folder = format!("{below}/");
        let ignored = below != "" && self.lock().is_path_ignored(&folder).map_err(unreadable)?;
        Ok(!ignored || self.index()?.iter().any(|entry| entry.path.starts_with(folder.as_bytes())))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Repository> {
        mutate_core::lock(&self.repository)
    }

    pub(crate) fn index(&self) -> Result<Vec<IndexEntry>, Blocked> {
        let read = |path: &std::path::Path| {
            Index::open_ext(path, self.format).map(|it| it.iter().collect())
        };
        let is_compact = |error: &git2::Error| {
            ["'sdir'", "'link'"].iter().any(|it| error.message().contains(it))
        };
        match read(self.index_file.as_std_path()) {
            Err(error) if is_compact(&error) => {
                let copy = self.expanded_index().map_err(|error| {
                    Blocked::io("have `git` read its sparse or split index", error)
                })?;
                read(&copy.path().join("index"))
            }
            entries => entries,
        }
        .map_err(unreadable)
    }

    /// A folder with a copy of the index that is neither sparse nor split. Only git reads those.
    fn expanded_index(&self) -> std::io::Result<tempfile::TempDir> {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("index");
        std::fs::copy(&self.index_file, &copy)?;
        // Git makes trees as it goes, and those stay out of the repository.
        let (objects, lent) =
            (folder.path().join("objects"), self.lock().commondir().join("objects"));
        std::fs::create_dir_all(objects.join("info"))?;
        std::fs::write(objects.join("info/alternates"), lent.as_os_str().as_encoded_bytes())?;
        let settings = [
            "index.sparse=false",
            "core.splitIndex=false",
            "core.fsmonitor=false",
            "core.hooksPath=/dev/null",
        ];
        let mut git = std::process::Command::new("git");
        git.args(settings.into_iter().flat_map(|setting| ["-c", setting]));
        git.args(["update-index", "--no-split-index", "--force-write-index"])
            .current_dir(&self.root);
        git.env("GIT_DIR", self.lock().path()).env("GIT_WORK_TREE", &self.root);
        let ended =
            git.env("GIT_INDEX_FILE", copy).env("GIT_OBJECT_DIRECTORY", objects).output()?;
        let failure = || std::io::Error::other(String::from_utf8_lossy(&ended.stderr).into_owned());
        ended.status.success().then_some(folder).ok_or_else(failure)
    }

    /// Every file, link and submodule of a commit, by its path.
    pub(crate) fn files_at(&self, commit: Oid) -> Result<HashMap<String, Oid>, Blocked> {
        let repository = self.lock();
        let top = repository.find_commit(commit).map_err(unreadable)?.tree_id();
        let (mut files, mut folders) = (HashMap::new(), vec![(String::new(), top)]);
        while let Some((folder, id)) = folders.pop() {
            for entry in &repository.find_tree(id).map_err(|error| absent(error, commit))? {
                let Ok(name) = entry.name() else { continue };
                if entry.kind() == Some(ObjectType::Tree) {
                    folders.push(([&folder, name, "/"].concat(), entry.id()));
                } else {
                    files.insert([&folder, name].concat(), entry.id());
                }
            }
        }
        Ok(files)
    }

    pub(crate) fn blob(&self, id: Oid) -> Result<Vec<u8>, git2::Error> {
        Ok(self.lock().find_blob(id)?.content().to_vec())
    }

    /// A file of a commit, following links that stay inside it.
    pub(crate) fn read_at(
        &self,
        commit: &str,
        path: &Utf8Path,
    ) -> Result<Option<Vec<u8>>, Blocked> {
        let commit = Oid::from_str_ext(commit, self.format).map_err(unreadable)?;
        let repository = self.lock();
        let tree = repository.find_commit(commit).and_then(|commit| commit.tree());
        let tree = tree.map_err(|error| absent(error, commit))?;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let entry = tree.get_path(path.as_std_path()).ok();
            let Some(entry) = entry.filter(|it| it.kind() == Some(ObjectType::Blob)) else { break };
            let blob = repository.find_blob(entry.id()).map_err(|error| absent(error, commit))?;
            if entry.filemode() != i32::from(FileMode::Link) {
                return Ok(Some(blob.content().to_vec()));
            }
            path = mutate_core::normalise(
                &path.with_file_name(&*String::from_utf8_lossy(blob.content())),
            );
        }
        Ok(None)
    }

    /// Whether git stores something other than the file's text, as it does for Git LFS.
    pub(crate) fn filters(&self, path: &Utf8Path) -> bool {
        let repository = self.lock();
        let filter = repository.get_attr(path.as_std_path(), "filter", AttrCheckFlags::default());
        matches!(git2::AttrValue::from_string(filter.ok().flatten()), git2::AttrValue::String(_))
    }

    /// The files of ignore patterns that lie outside the working tree, weakest first.
    pub(crate) fn exclude_files(&self) -> Vec<std::path::PathBuf> {
        let repository = self.lock();
        let personal = repository.config().and_then(|config| config.get_path("core.excludesFile"));
        let personal = personal.ok().or_else(ignore::gitignore::gitconfig_excludes_path);
        let personal = personal.map(|path| self.root.as_std_path().join(path));
        personal.into_iter().chain([repository.commondir().join("info/exclude")]).collect()
    }

    /// Whether the file system finds one file under several spellings.
    pub(crate) fn folds_case(&self) -> bool {
        self.lock().config().and_then(|config| config.get_bool("core.ignoreCase")).unwrap_or(false)
    }
}

/// `GIT_DIR` comes second: git sets it for hooks, and it would make any folder look like the root.
fn open(dir: &Utf8Path, variables: &Variables) -> Result<Option<Repository>, Blocked> {
    let ceilings = variables.get("GIT_CEILING_DIRECTORIES").unwrap_or_default().split(':');
    let root = dir.ancestors().find(|it| it.join(".git").exists()).unwrap_or(dir);
    let opened = match Repository::open_ext(dir, RepositoryOpenFlags::empty(), ceilings) {
        Err(error) if error.code() == ErrorCode::NotFound => match variables.get("GIT_DIR") {
            Some(_) => Repository::open_from_env(),
            None => return Ok(None),
        },
        Err(error) if error.code() == ErrorCode::Owner && is_declared_safe(root, variables) => {
            // SAFETY: it sets one flag, and no other thread opens a repository.
            unsafe { git2::opts::set_verify_owner_validation(false) }.map_err(unreadable)?;
            Repository::open_ext(dir, RepositoryOpenFlags::empty(), [""; 0])
        }
        // The `safe.directory` entry may be in a file that `GIT_CONFIG_GLOBAL` names.
        Err(error) if error.code() == ErrorCode::Owner => {
            Repository::open_ext(dir, RepositoryOpenFlags::FROM_ENV, [""; 0])
        }
        opened => opened,
    };
    opened.map(Some).map_err(|error| match error.code() {
        ErrorCode::Owner => Blocked::Environment {
            problem: format!("the repository at {root} belongs to another user"),
            fix: format!(
                "If you trust it, run `git config --global --add safe.directory {}`.",
                shell_word(root.as_str())
            ),
        },
        _ => unreadable(error),
    })
}

/// Whether `safe.directory` is given for `root` through the environment, where libgit2 does not look.
fn is_declared_safe(root: &Utf8Path, variables: &Variables) -> bool {
    let count = variables.get("GIT_CONFIG_COUNT").and_then(|it| it.parse().ok()).unwrap_or(0_u32);
    let pairs = (0..count).map_while(|at| {
        let value = variables.get(&format!("GIT_CONFIG_VALUE_{at}")).unwrap_or_default();
        Some((variables.get(&format!("GIT_CONFIG_KEY_{at}"))?, value))
    });
    let real = |path: &str| Utf8Path::new(path).canonicalize_utf8().unwrap_or_else(|_| path.into());
    let values = pairs.filter(|(key, _)| key.eq_ignore_ascii_case("safe.directory")).map(|it| it.1);
    // An empty value takes back those before it.
    values.fold(false, |is_safe, value| match value.strip_suffix("/*") {
        _ if value.is_empty() => false,
        Some(above) => is_safe || root.starts_with(real(&format!("{above}/"))),
        None => is_safe || value == "*" || real(value) == root,
    })
}

/// `git commit -a` and `git commit PATH` hand their hooks an index of their own. One that lies in
/// another repository was meant for that repository.
fn index_file(root: &Utf8Path, git_dir: &Utf8Path, variables: &Variables) -> Utf8PathBuf {
    let named = variables.get("GIT_INDEX_FILE").map(|path| root.join(path).canonicalize_utf8());
    let is_ours = |file: &Utf8PathBuf| {
        file.parent() == Some(git_dir) || !file.with_file_name("HEAD").exists()
    };
    named.and_then(Result::ok).filter(is_ours).unwrap_or_else(|| git_dir.join("index"))
}

fn canonical(path: &std::path::Path) -> Result<Utf8PathBuf, Blocked> {
    let utf8 = <&Utf8Path>::try_from(path).map_err(|error| error.into_io_error());
    let resolved = utf8.and_then(Utf8Path::canonicalize_utf8);
    resolved.map_err(|error| Blocked::io(format!("use {}", path.display()), error))
}

pub(crate) fn unreadable(error: git2::Error) -> Blocked {
    let remedies = [
        ("partialclone", "It is a partial clone of an old kind: clone it again."),
        ("extension", "It has a format that mutate cannot read: run in a plain `git clone` of it."),
    ];
    let remedy = remedies.iter().find(|(sign, _)| error.message().contains(sign));
    Blocked::Environment {
        problem: format!("cannot read the git repository: {}", error.message()),
        fix: remedy.map_or("See what `git fsck` says of it.", |(_, fix)| fix).to_owned(),
    }
}

/// For a failure to read part of `commit`. A partial clone leaves such parts for git to fetch.
pub(crate) fn absent(error: git2::Error, commit: Oid) -> Blocked {
    match error.code() {
        ErrorCode::NotFound => Blocked::BaseNotFound {
            problem: format!("this partial clone lacks files of the base commit {commit}"),
            fix: format!("Run `git diff --shortstat {commit}`, which fetches them."),
        },
        _ => unreadable(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safe_directories_may_come_from_the_environment() {
        let is_safe = |values: &[&str]| {
            let pairs = values.iter().enumerate().flat_map(|(at, value)| {
                [
                    (format!("GIT_CONFIG_KEY_{at}"), "safe.Directory".into()),
                    (format!("GIT_CONFIG_VALUE_{at}"), value.to_string()),
                ]
            });
            let count = ("GIT_CONFIG_COUNT".to_owned(), values.len().to_string());
            is_declared_safe("/builds/shop".into(), &Variables::new(pairs.chain([count])))
        };
        let safe: [&[&str]; 4] =
            [&["*"], &["/builds/shop", "/other"], &["/builds/*"], &["", "/builds/shop/"]];
        let not: [&[&str]; 4] = [&[], &["/builds"], &["/build/*"], &["*", ""]];
        assert_eq!((safe.map(is_safe), not.map(is_safe)), ([true; 4], [false; 4]));
    }
}
