//! Pairs each new file with the removed one that it was moved from, if any.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hasher};

use camino::Utf8Path;
use git2::Oid;

use crate::entry::Entry;
use crate::git::Git;
use crate::past::text;
use crate::snapshot::Snapshot;
use crate::text::lines;

/// How much of the larger file two must share, in per cent. It is git's default.
const LEAST_SHARED: usize = 50;

/// Past this many pairs of one extension, a file that was both moved and edited counts as new.
const MOST_PAIRS: usize = 4_000_000;

/// Takes the renamed files out of `removed` and `added`, and gives each with its old path and content.
pub(crate) fn take<'a>(
    git: &Git,
    tree: &Snapshot,
    removed: &mut HashMap<String, Oid>,
    added: &mut Vec<&'a Entry>,
) -> Vec<(&'a Entry, String, Oid)> {
    if removed.is_empty() {
        return Vec::new();
    }
    let mut renamed = take_identical(tree, removed, added);
    let mut groups = BTreeMap::<Option<String>, (Vec<String>, Vec<&Entry>)>::new();
    let extension = |path: &str| Utf8Path::new(path).extension().map(str::to_owned);
    for path in removed.keys() {
        groups.entry(extension(path)).or_default().0.push(path.clone());
    }
    for entry in added.drain(..) {
        groups.entry(extension(entry.path.as_str())).or_default().1.push(entry);
    }
    for (mut sources, targets) in groups.into_values() {
        sources.sort();
        let mut origins = vec![None; targets.len()];
        if (1..=MOST_PAIRS).contains(&(sources.len() * targets.len())) {
            let old = sources.iter().map(|path| git.blob(removed[path]).unwrap_or_default());
            let new = targets.iter().map(|entry| text(tree, entry).unwrap_or_default());
            for (source, target) in alike(old, new) {
                origins[target] =
                    origins[target].take().or_else(|| removed.remove_entry(&sources[source]));
            }
        }
        for (entry, origin) in targets.into_iter().zip(origins) {
            match origin {
                Some((path, old)) => renamed.push((entry, path, old)),
                None => added.push(entry),
            }
        }
    }
    renamed
}

fn take_identical<'a>(
    tree: &Snapshot,
    removed: &mut HashMap<String, Oid>,
    added: &mut Vec<&'a Entry>,
) -> Vec<(&'a Entry, String, Oid)> {
    let mut sources = HashMap::<Oid, Vec<String>>::new();
    for (path, id) in removed.iter().collect::<BTreeMap<_, _>>() {
        sources.entry(*id).or_default().push(path.clone());
    }
    let mut renamed = Vec::new();
    added.retain(|entry| {
        let source = tree.id(entry).and_then(|id| sources.get_mut(&id)?.pop());
        let old = source.and_then(|path| removed.remove_entry(&path));
        let is_new = old.is_none();
        renamed.extend(old.map(|(path, old)| (*entry, path, old)));
        is_new
    });
    renamed
}

/// The places of the old and new texts that share enough, most alike first.
fn alike(
    old: impl Iterator<Item = Vec<u8>>,
    new: impl Iterator<Item = Vec<u8>>,
) -> Vec<(usize, usize)> {
    let (mut sizes, mut holders) = (Vec::new(), HashMap::<u64, Vec<(usize, usize)>>::new());
    for (source, text) in old.enumerate() {
        let weights = weigh(&text);
        sizes.push(weights.values().sum::<usize>());
        for (line, weight) in weights {
            holders.entry(line).or_default().push((source, weight));
        }
    }
    let mut pairs = Vec::new();
    for (target, text) in new.enumerate() {
        let (weights, mut shared) = (weigh(&text), vec![0; sizes.len()]);
        for (line, weight) in &weights {
            for (source, old_weight) in holders.get(line).into_iter().flatten() {
                shared[*source] += weight.min(old_weight);
            }
        }
        let size = weights.values().sum::<usize>().max(1);
        let shares = shared.iter().zip(&sizes).map(|(shared, old)| shared * 100 / size.max(*old));
        let enough = shares.enumerate().filter(|(_, share)| *share >= LEAST_SHARED);
        pairs.extend(enough.map(|(source, share)| (Reverse(share), source, target)));
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, source, target)| (source, target)).collect()
}

/// How many bytes each distinct line takes up, by its hash.
fn weigh(text: &[u8]) -> HashMap<u64, usize> {
    let mut weights = HashMap::new();
    for line in lines(text) {
        let mut hasher = DefaultHasher::new();
        hasher.write(line);
        *weights.entry(hasher.finish()).or_default() += line.len() + 1;
    }
    weights
}
