//! One mutant on one line, whatever its source looks like.

use mutate_core::Status;
use mutate_core::report::Entry;

use crate::visible::{clip, flat, inline, line, quoted};

/// A side of a change that has more characters than this is cut down to what differs.
const WIDTH: usize = 60;
/// How many unchanged characters may stay on each side of what differs.
const CONTEXT: usize = 20;
const GROUPING: [char; 2] = ['(', ')'];

/// The change in a few words on one line, as the survivor line has it.
pub fn change(mutant: &Entry) -> String {
    let (old, new) = sides(mutant);
    match (old.is_empty(), new.is_empty()) {
        (_, true) => format!("{} removed", quoted(&old)),
        (true, _) => format!("{} inserted", quoted(&new)),
        _ => format!("{} -> {}", quoted(&old), quoted(&new)),
    }
}

/// The change and the function that it is in.
pub(crate) fn description(mutant: &Entry) -> String {
    match &mutant.function {
        Some(name) => format!("{} in {}", change(mutant), quoted(&clip(&flat(name), 2 * WIDTH))),
        None => change(mutant),
    }
}

pub(crate) fn place(mutant: &Entry) -> String {
    line(&inline(&format!("{}:{}:{}", mutant.path, mutant.line, mutant.column)))
}

/// The line that `mutate list` prints.
pub fn label(mutant: &Entry) -> String {
    format!("{}: {} [{}]", place(mutant), description(mutant), inline(&mutant.id.0))
}

/// The survivor line after its place, for formats that have a field for the place.
pub(crate) fn request(mutant: &Entry) -> String {
    let reach = match (mutant.lost_kill.first(), mutant.status) {
        (Some(test), _) => {
            format!(", which {} used to kill", quoted(&clip(&flat(test), 2 * WIDTH)))
        }
        (None, Status::Uncovered) => ", which no test reaches".to_owned(),
        (None, _) => String::new(),
    };
    let (change, id) = (description(mutant), inline(&mutant.id.0));
    format!("{change} [{id}]{reach}: add a test that fails under this change")
}

/// What a reviewer is told of a mutant that the change itself ignores.
pub(crate) fn excuse(mutant: &Entry, reason: &str) -> String {
    let (change, id) = (description(mutant), inline(&mutant.id.0));
    format!("{change} [{id}] is ignored by this change: {}", inline(&flat(reason)))
}

pub fn survivor_line(mutant: &Entry) -> String {
    format!("{}: {}", place(mutant), request(mutant))
}

/// The original and its replacement, short enough for a line and still different.
pub(crate) fn sides(mutant: &Entry) -> (String, String) {
    let (mut old, mut new) = (flat(&mutant.original), flat(&mutant.replacement));
    if old == new {
        // The white space is the change.
        (old, new) = (mutant.original.clone(), mutant.replacement.clone());
    }
    if old.chars().count().max(new.chars().count()) <= WIDTH {
        return (old, new);
    }
    // Parentheses that only keep the grouping would draw the eye from the change between them.
    let bare = |side: &str| side.replace(GROUPING, "");
    let passed_over: &[char] = if bare(&old) == bare(&new) { &[] } else { &GROUPING };
    let (old_kept, new_kept) = (old.replace(passed_over, ""), new.replace(passed_over, ""));
    let (head, tail) = shared_ends(&old_kept, &new_kept);
    let shared = (head.chars().count(), tail.chars().count());
    (shorten(&old, shared, passed_over), shorten(&new, shared, passed_over))
}

/// Cuts down the first `head` and the last `tail` characters, not counting those passed over.
fn shorten(side: &str, (head, tail): (usize, usize), passed_over: &[char]) -> String {
    let counts = |(_, character): &(usize, char)| !passed_over.contains(character);
    let start = side.char_indices().filter(counts).nth(head).map_or(side.len(), |(at, _)| at);
    let (before, rest) = side.split_at(start);
    let last = rest.char_indices().rev().filter(counts).nth(tail);
    let (differing, after) = rest.split_at(last.map_or(0, |(at, last)| at + last.len_utf8()));
    let before = ending(before, CONTEXT).map_or(before.into(), |kept| format!("…{kept}"));
    let after = opening(after, CONTEXT).map_or(after.into(), |kept| format!("{kept}…"));
    match opening(differing, WIDTH).and(opening(differing, WIDTH - CONTEXT)) {
        Some(start) => {
            let end = ending(differing, CONTEXT - 1).unwrap_or_default();
            format!("{before}{start}…{end}{after}")
        }
        None => format!("{before}{differing}{after}"),
    }
}

/// What both start with, and what the rest of both ends with.
pub(crate) fn shared_ends<'a>(old: &'a str, new: &str) -> (&'a str, &'a str) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let (head, rest) = old.split_at(shared(old.chars().zip(new.chars())));
    let tail = shared(rest.chars().rev().zip(new[head.len()..].chars().rev()));
    (head, &rest[rest.len() - tail..])
}

/// The words that fit in the first `limit` characters. None if the whole text does.
fn opening(text: &str, limit: usize) -> Option<&str> {
    let kept = &text[..text.char_indices().nth(limit)?.0];
    Some(kept.rfind(' ').filter(|at| *at > limit / 2).map_or(kept, |at| &kept[..=at]))
}

/// The words that fit in the last `limit` characters. None if the whole text does.
fn ending(text: &str, limit: usize) -> Option<&str> {
    let kept = &text[text.char_indices().nth_back(limit)?.0..];
    Some(kept.find(' ').filter(|at| *at < limit / 2).map_or(kept, |at| &kept[at..]))
}
