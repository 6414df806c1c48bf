//! A git folder for a copy: its own refs, index and settings, and the repository's objects on
//! loan. Git works there as in the checkout, and what it writes stays there.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use super::plan::{Entry, Plan};
use crate::disk;

const SHARED: &[&str] = &["info", "packed-refs", "refs", "reftable", "shallow"];
const PER_WORK_TREE: &[&str] = &["HEAD", "index", "info"];
/// Nothing may outlive a command, or act on the user's behalf.
const SETTINGS: &str = "\n[core]\nbare = false\nfsmonitor = false\n[gc]\nauto = 0\n";

/// A work tree's own git folder, and the one that it shares with the repository's other work trees.
pub(crate) fn git_folders(work_tree: &Utf8Path) -> Option<[Utf8PathBuf; 2]> {
    let dot_git = work_tree.join(".git");
    let own = match fs::read_to_string(&dot_git) {
        Ok(pointer) => work_tree.join(pointer.strip_prefix("gitdir:")?.trim()),
        Err(_) => dot_git,
    };
    let shared = own.join(fs::read_to_string(own.join("commondir")).unwrap_or_default().trim());
    Some([own.canonicalize_utf8().ok()?, shared.canonicalize_utf8().ok()?])
}

/// The paths that the work tree's `.gitmodules` names.
pub(super) fn submodules(work_tree: &Utf8Path) -> Vec<Utf8PathBuf> {
    let bytes = fs::read(work_tree.join(".gitmodules")).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let settings = text.lines().filter_map(|line| line.split_once('='));
    settings
        .filter(|(key, _)| key.trim() == "path")
        .map(|(_, path)| path.trim().trim_matches('"').into())
        .collect()
}

pub(super) fn lend(plan: &mut Plan, work_tree: &Utf8Path) {
    let Some([own, shared]) = git_folders(work_tree) else { return };
    let to = work_tree.join(".git");
    plan.put(&to.join("refs"), Entry::Folder);
    for (from, names) in [(&shared, SHARED), (&own, PER_WORK_TREE)] {
        names.iter().for_each(|name| copy(plan, &from.join(name), &to.join(name)));
    }
    for part in disk::entries(&own).filter(|entry| entry.file_name().starts_with("sharedindex.")) {
        copy(plan, part.path(), &to.join(part.file_name()));
    }

    let objects = format!("{}\n", shared.join("objects")).into_bytes();
    plan.put(&to.join("objects/info/alternates"), Entry::bytes(objects, 0o644, false));
    // CI systems put tokens in the settings.
    let settings = settings(&[shared.join("config"), own.join("config.worktree")]);
    plan.put(&to.join("config"), Entry::bytes(settings, 0o600, true));
}

/// Leaves out `core.worktree`, which would lead back to the checkout.
fn settings(files: &[Utf8PathBuf]) -> Vec<u8> {
    let all = files.iter().filter_map(|file| fs::read(file).ok()).collect::<Vec<_>>().join(&b'\n');
    let is_work_tree = |line: &[u8]| {
        let key = line.split(|byte| *byte == b'=').next().unwrap_or_default();
        key.trim_ascii().eq_ignore_ascii_case(b"worktree")
    };
    let lines = all.split_inclusive(|byte| *byte == b'\n').filter(|line| !is_work_tree(line));
    lines.flatten().copied().chain(SETTINGS.bytes()).collect()
}

fn copy(plan: &mut Plan, from: &Utf8Path, to: &Utf8Path) {
    match from.metadata() {
        Ok(found) if found.is_dir() => {
            disk::entries(from).for_each(|e| copy(plan, e.path(), &to.join(e.file_name())));
        }
        Ok(found) if found.is_file() => {
            plan.put(to, Entry::copy(Some(from.to_owned()), &found, false));
        }
        _ => {}
    }
}
