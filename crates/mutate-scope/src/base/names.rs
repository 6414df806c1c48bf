//! What a name stands for in this clone, and the command that fetches it when it is not there.

use git2::{BranchType, Oid, Reference, Repository};

use crate::text::shell_word;

/// Tried in this order when neither CI nor the remote names a default branch.
const USUAL_DEFAULTS: &[&str] = &["main", "master", "trunk", "develop"];

pub(super) struct Names<'a> {
    repository: &'a Repository,
    /// `origin`, or failing that the first remote.
    remote: Option<String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(repository: &'a Repository) -> Self {
        let remotes = repository.remotes().ok();
        let remotes = remotes.iter().flat_map(|remotes| remotes.iter_bytes());
        let remote = remotes.min_by_key(|name| *name != b"origin");
        Self { repository, remote: remote.map(|name| String::from_utf8_lossy(name).into_owned()) }
    }

    pub(super) fn commit(&self, name: &str) -> Option<Oid> {
        Some(self.repository.revparse_single(name).ok()?.peel_to_commit().ok()?.id())
    }

    /// The commit that `name` gives, and for a branch those of its remote namesakes.
    pub(super) fn tips(&self, name: &str) -> Vec<(String, Oid)> {
        let branch = self.repository.find_branch(name, BranchType::Local).ok();
        let mut names = vec![name.to_owned()];
        if branch.is_some() || self.commit(name).is_none() {
            names.extend([self.remote(), "upstream"].map(|remote| format!("{remote}/{name}")));
        }
        names.into_iter().filter_map(|name| self.commit(&name).map(|id| (name, id))).collect()
    }

    pub(super) fn is_checked_out(&self, name: &str) -> bool {
        self.repository.find_branch(name, BranchType::Local).is_ok_and(|branch| branch.is_head())
    }

    /// `main` for `origin/main`.
    pub(super) fn without_remote<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(&format!("{}/", self.remote())).unwrap_or(name)
    }

    pub(super) fn default_branch(&self) -> Option<String> {
        let prefix = format!("refs/remotes/{}/", self.remote());
        let remote_head = self.repository.find_reference(&format!("{prefix}HEAD"));
        let remote_head = remote_head.and_then(|head| head.resolve()).ok();
        let named =
            remote_head.and_then(|it| Some(it.name().ok()?.strip_prefix(&prefix)?.to_owned()));
        let usual = || USUAL_DEFAULTS.iter().find(|name| !self.tips(name).is_empty());
        named.or_else(|| usual().map(|name| (*name).to_owned())).or_else(|| self.only_branch())
    }

    /// A clone may hold one branch of many, so this is for repositories with no remote.
    fn only_branch(&self) -> Option<String> {
        let mut branches = self.repository.branches(Some(BranchType::Local)).ok()?.flatten();
        let (first, _) = branches.next().filter(|_| self.remote.is_none())?;
        branches.next().is_none().then_some(first.name().ok()?.to_owned())
    }

    /// How to get `name`, and all the history between it and HEAD.
    pub(super) fn how_to_fetch(&self, name: &str) -> String {
        let (remote, branch) = (self.remote(), self.without_remote(name));
        let is_id = name.len() >= 7 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_branch =
            !is_id && name != "HEAD" && Reference::is_valid_name(&format!("refs/heads/{branch}"));
        let mut words = vec![remote.to_owned()];
        words.extend(
            is_branch.then(|| format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}")),
        );
        words.extend((is_id && name.len() >= 40).then(|| name.to_owned()));
        match (self.repository.is_shallow(), &self.remote) {
            (true, _) => format!(
                "Run `{}`, or have CI fetch the whole history (`fetch-depth: 0`, `GIT_DEPTH: 0`).",
                fetch("--unshallow ", &words)
            ),
            (false, Some(_)) => format!("Check the name, or run `{}`.", fetch("", &words)),
            (false, None) => "Give --since a branch, tag or commit that exists.".to_owned(),
        }
    }

    pub(super) fn how_to_name_default(&self) -> String {
        let fetch = self.remote.as_ref().map(|_| self.how_to_fetch(USUAL_DEFAULTS[0]));
        let fetch = fetch.map(|fetch| {
            format!(" It may be {}, which this clone lacks. {fetch}", USUAL_DEFAULTS[0])
        });
        format!("Name the base with --since.{}", fetch.unwrap_or_default())
    }

    /// How to get one commit, where its history is not needed.
    pub(super) fn how_to_fetch_commit(&self, id: &str) -> String {
        let depth = if self.repository.is_shallow() { "--depth=1 " } else { "" };
        format!("Run `{}`.", fetch(depth, &[self.remote().to_owned(), id.to_owned()]))
    }

    fn remote(&self) -> &str {
        self.remote.as_deref().unwrap_or("origin")
    }
}

fn fetch(flags: &str, words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    format!("git fetch {flags}{}", words.join(" "))
}
