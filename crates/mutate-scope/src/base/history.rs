//! Where two lines of history meet, also when a shallow clone holds only their ends.

use std::collections::{HashMap, HashSet};

use git2::{Commit, ErrorCode, Oid, Repository};
use mutate_core::Blocked;

use crate::git::unreadable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meeting {
    /// The merge base. A shallow clone may know its id and not hold it.
    At(Oid),
    Never,
    /// It may lie in history that was not fetched.
    Unknown,
}

/// A commit's true parents. Git hides those of a shallow clone's oldest commits, even when a later
/// fetch has brought them.
pub(super) fn parents(commit: &Commit<'_>) -> Vec<Oid> {
    let header = String::from_utf8_lossy(commit.raw_header_bytes());
    let ids = header.lines().filter_map(|line| line.strip_prefix("parent "));
    ids.filter_map(|id| Oid::from_str_ext(id, commit.id().object_format()).ok()).collect()
}

/// Where `tip` meets `heads`, which are HEAD and whatever is being merged into it.
pub(super) fn meet(repository: &Repository, tip: Oid, heads: &[Oid]) -> Result<Meeting, Blocked> {
    if repository.is_shallow() {
        return Ok(meet_in_shallow(repository, tip, heads));
    }
    match repository.merge_base_many(&[&[tip], heads].concat()) {
        Ok(base) => Ok(Meeting::At(base)),
        Err(error) if error.code() == ErrorCode::NotFound => Ok(Meeting::Never),
        Err(error) => Err(unreadable(error)),
    }
}

/// Whether `commit` comes after `other`: by descent, or else by date.
pub(super) fn is_later(repository: &Repository, commit: Oid, other: Oid) -> bool {
    let time = |id| repository.find_commit(id).map(|commit| commit.time().seconds()).ok();
    commit != other
        && match meet(repository, commit, &[other]) {
            Ok(Meeting::At(base)) if base == commit || base == other => base == other,
            _ => time(commit) > time(other),
        }
}

/// Those that `head` has and `base` lacks, as far as they were fetched.
pub(super) fn commits_between(repository: &Repository, base: Oid, head: Oid) -> Vec<Commit<'_>> {
    let walk = repository
        .revwalk()
        .and_then(|mut walk| walk.push(head).and(walk.hide(base)).map(|()| walk));
    walk.into_iter().flatten().flatten().filter_map(|id| repository.find_commit(id).ok()).collect()
}

struct Node {
    parents: Vec<Oid>,
    /// For a commit that was not fetched, the date of a child, which it cannot be later than.
    time: i64,
    fetched: bool,
}

fn ancestry(repository: &Repository, tips: &[Oid]) -> HashMap<Oid, Node> {
    let mut nodes = HashMap::new();
    let mut next: Vec<_> = tips.iter().map(|id| (*id, i64::MAX)).collect();
    while let Some((id, child_time)) = next.pop() {
        nodes.entry(id).or_insert_with(|| {
            let Ok(commit) = repository.find_commit(id) else {
                return Node { parents: Vec::new(), time: child_time, fetched: false };
            };
            let (parents, time) = (parents(&commit), commit.time().seconds());
            next.extend(parents.iter().map(|parent| (*parent, time)));
            Node { parents, time, fetched: true }
        });
    }
    nodes
}

/// The latest common commit in sight is the merge base, unless a later one could hide behind a
/// commit that was not fetched.
fn meet_in_shallow(repository: &Repository, tip: Oid, heads: &[Oid]) -> Meeting {
    let (theirs, ours) = (ancestry(repository, &[tip]), ancestry(repository, heads));
    let is_common = |id: &Oid| theirs.contains_key(id) && ours.contains_key(id);
    let common = || ours.iter().filter(|(id, _)| is_common(id));
    let older: HashSet<_> = common().flat_map(|(_, node)| &node.parents).collect();
    let latest = common().filter(|(id, _)| !older.contains(id));
    let Some((&base, node)) = latest.max_by_key(|(id, node)| (node.fetched, node.time, **id))
    else {
        return Meeting::Unknown;
    };
    let could_hide =
        |(id, gap): (&Oid, &Node)| !gap.fetched && !is_common(id) && gap.time >= node.time;
    let is_merged_into = matches!(ours[&heads[0]].parents[..], [first, _] if first == base);
    let is_an_end = ours.contains_key(&tip) || heads.iter().all(|head| theirs.contains_key(head));
    if is_an_end || is_merged_into || !ours.iter().chain(&theirs).any(could_hide) {
        Meeting::At(base)
    } else {
        Meeting::Unknown
    }
}
