//! One mutant on one line, whatever its source looks like.

use mutate_core::Status;
use mutate_core::report::Entry;

use crate::visible::{clip, flat, inline, line, quoted};

/// A side of a change that has more characters than this is cut down to what differs.
const WIDTH: usize = 60;
/// How many unchanged characters may stay on each side of what differs.
const CONTEXT: usize = 20;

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
pub(crate) fn label(mutant: &Entry) -> String {
    format!("{}: {} [{}]", place(mutant), description(mutant), inline(&mutant.id.0))
}

/// The survivor line after its place, for formats that have a field for the place.
pub(crate) fn request(mutant: &Entry) -> String {
    let reach = if mutant.status == Status::Uncovered { ", which no test reaches" } else { "" };
    let (change, id) = (description(mutant), inline(&mutant.id.0));
    format!("{change} [{id}]{reach}: add a test that fails under this change")
}

/// What a reviewer is told of a mutant that the change itself ignores.
pub(crate) fn excuse(mutant: &Entry, reason: &str) -> String {
    let (change, id) = (description(mutant), inline(&mutant.id.0));
    format!("{change} [{id}] is ignored by this change: {}", inline(&flat(reason)))
}

pub(crate) fn survivor_line(mutant: &Entry) -> String {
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
    let (head, tail) = shared_ends(&old, &new);
    let (before, after) = (last_words(head), first_words(tail));
    let shorten = |side: &str| {
        let differing = &side[head.len()..side.len() - tail.len()];
        format!("{before}{}{after}", clip(differing, WIDTH))
    };
    (shorten(&old), shorten(&new))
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

fn last_words(text: &str) -> String {
    let Some((at, _)) = text.char_indices().nth_back(CONTEXT) else { return text.to_owned() };
    let kept = &text[at..];
    format!("…{}", &kept[kept.trim_end().find(' ').unwrap_or(0)..])
}

fn first_words(text: &str) -> String {
    let Some((at, _)) = text.char_indices().nth(CONTEXT) else { return text.to_owned() };
    let kept = &text[..at];
    format!("{}…", &kept[..kept.rfind(' ').filter(|at| *at > 0).map_or(at, |at| at + 1)])
}
