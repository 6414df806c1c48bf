//! The lines that a unified diff adds, once it is seen to describe this tree.

mod parse;
mod series;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Lines, Notice, Tree, some_of};

use self::series::{Claim, claims};
use crate::compare::Difference;
use crate::entry::Kind;
use crate::past::Content;
use crate::snapshot::Snapshot;
use crate::text::{lines, without_bom};

const LARGEST_DIFF_MIB: usize = 64;

/// `dir` is where the caller stands. Names in the diff may start there or at the root.
pub(crate) fn read(text: &[u8], tree: &Snapshot, dir: &Utf8Path) -> Result<Difference, Blocked> {
    if text.len() > LARGEST_DIFF_MIB << 20 {
        let limit = format!("{LARGEST_DIFF_MIB} MiB");
        return Err(Blocked::TooLarge { what: "the diff".to_owned(), limit });
    }
    let parsed = parse::parse(text)?;
    let (mut difference, mut elsewhere) = (Difference::default(), Vec::new());
    for (name, claim) in claims(parsed.sections) {
        let path = locate(&name, &claim, tree, dir)?;
        let now = tree.read(&path).filter(|_| !claim.is_removed);
        let was = claim.origin.as_ref().filter(|_| !claim.is_binary).map(|origin| {
            // A name starts where the other one does, and a file that kept its name kept its path.
            let start = path.as_str().strip_suffix(&name).filter(|_| *origin != name);
            let origin = start.map_or(path.clone(), |start| format!("{start}{origin}").into());
            (origin, Content::Bytes(claim.undone(now.as_deref().unwrap_or_default())))
        });
        difference.past.record(now.is_some().then_some(&path), was);
        match tree.entry(&path).and_then(|entry| tree.kind(entry)) {
            _ if claim.is_removed => difference.record(&path, [].into()),
            Some(Kind::File) if claim.is_binary || tree.is_filtered(&path) => {
                difference.files.insert(path, Lines::All);
            }
            Some(Kind::File) if claim.is_edited => {
                let added = claim.lines.iter().filter(|(_, (_, is_added))| *is_added);
                difference.record(&path, added.map(|(number, _)| *number).collect());
            }
            Some(Kind::File | Kind::Link) => {}
            None if claim.lines.is_empty() => difference.record(&path, [].into()),
            Some(Kind::Elsewhere) | None => elsewhere.push(path),
        }
    }
    difference.leave_out(&elsewhere);
    difference.notices.extend((!parsed.unshown.is_empty()).then(|| {
        let names = some_of(&parsed.unshown);
        let message =
            format!("The diff names these without their lines, which `diff -N` shows: {names}.");
        Notice::new("files_left_out", message)
    }));
    difference.explain_if_empty("The diff changes no line.");
    Ok(difference)
}

/// The file that `name` means: the likeliest reading of it for which the claim holds.
fn locate(
    name: &str,
    claim: &Claim<'_>,
    tree: &Snapshot,
    dir: &Utf8Path,
) -> Result<Utf8PathBuf, Blocked> {
    let mut readings = readings(name, claim, &tree.root, dir);
    let likeliest = readings.first().cloned().ok_or_else(|| Blocked::DiffMismatch {
        path: name.into(),
        problem: format!("that lies outside {}", tree.root),
    })?;
    readings.retain(|path| tree.entry(path).is_some() || tree.root.join(path).exists());
    if claim.is_removed || readings.is_empty() {
        readings = vec![likeliest];
    }
    let mut first_mismatch = None;
    for path in readings {
        match mismatch(&path, claim, tree) {
            Some(problem) => first_mismatch.get_or_insert(Blocked::DiffMismatch { path, problem }),
            None => return Ok(path),
        };
    }
    Err(first_mismatch.expect("there is a reading"))
}

/// The paths inside `root` that `name` could mean, likeliest first.
fn readings(name: &str, claim: &Claim<'_>, root: &Utf8Path, dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let prefixed = name.split_once('/').filter(|(first, _)| !matches!(*first, "" | "." | ".."));
    let stripped = prefixed.filter(|_| !claim.is_unprefixed).map(|(_, rest)| rest);
    let names = [name].into_iter().chain(stripped);
    let paths =
        names.flat_map(|name| [root, dir].map(|from| mutate_core::normalise(&from.join(name))));
    paths.filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())).collect()
}

/// How the tree differs from what the diff says of `path`.
fn mismatch(path: &Utf8Path, claim: &Claim<'_>, tree: &Snapshot) -> Option<String> {
    let entry = tree.entry(path);
    let kind = entry.and_then(|entry| tree.kind(entry));
    if claim.is_removed {
        let is_tracked = tree.git.is_none() || entry.is_some_and(|entry| entry.staged.is_some());
        return (kind.is_some() && is_tracked)
            .then(|| "the diff removes it, and it is there".into());
    }
    if kind.is_some_and(|kind| kind != Kind::File) || tree.is_filtered(path) {
        return None;
    }
    let Some(bytes) = tree.read(path) else {
        // `diff -N` shows a removed file as one that lost all its lines.
        let is_emptied = claim.is_edited && claim.lines.is_empty();
        return (!is_emptied).then(|| "there is no such file".to_owned());
    };
    let actual: Vec<_> = lines(&bytes).collect();
    claim.lines.iter().find_map(|(number, (text, _))| {
        match actual.get((*number as usize).wrapping_sub(1)) {
            Some(line) if line.trim_ascii_end() == without_bom(text).trim_ascii_end() => None,
            Some(_) => Some(format!("line {number} is not what the diff shows")),
            None => Some(format!("the diff shows a line {number}, and it has {}", actual.len())),
        }
    })
}
