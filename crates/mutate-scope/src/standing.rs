//! How a checkout stands to its repository's other worktrees, and to its branch's earlier tips.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::base;
use crate::checkout::Checkout;

impl Checkout {
    /// Whether the two are worktrees of one repository.
    pub fn shares_repository(&self, other: &Self) -> bool {
        let common = |it: &Self| it.git.as_ref()?.lock().commondir().canonicalize().ok();
        common(self).is_some_and(|ours| Some(ours) == common(other))
    }

    /// The branch that is checked out, if it is itself the base that `asked` means, and no remote
    /// has it.
    pub fn own_base(&self, asked: Option<&str>) -> Option<String> {
        let git = self.git.as_ref()?;
        let name = base::find(git, asked, &self.variables).ok()?.name?;
        let repository = git.lock();
        let is_checked_out = repository.head().ok()?.shorthand().ok()? == name;
        let pattern = format!("refs/remotes/*/{name}");
        let is_local = repository.references_glob(&pattern).ok()?.next().is_none();
        (is_checked_out && is_local).then_some(name)
    }

    /// Where a branch stood just before `time`, by its reflog, or else where it started.
    pub fn tip_at(&self, branch: &str, time: SystemTime) -> Option<String> {
        let repository = self.git.as_ref()?.lock();
        let log = repository.reflog(&format!("refs/heads/{branch}")).ok()?;
        let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64;
        let earlier = log.iter().find(|entry| entry.committer().when().seconds() < seconds);
        let first = || {
            log.iter()
                .next_back()
                .map(|it| if it.id_old().is_zero() { it.id_new() } else { it.id_old() })
        };
        Some(earlier.map(|entry| entry.id_new()).or_else(first)?.to_string())
    }

    /// Whether HEAD has some history in common with `commit`.
    pub fn follows(&self, commit: &str) -> bool {
        self.git.as_ref().is_some_and(|git| base::find(git, Some(commit), &self.variables).is_ok())
    }
}
