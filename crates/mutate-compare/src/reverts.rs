//! Tells an edit that changes what a statement does, from a rename or a new spelling. Undoing it
//! gives the very fault that a fix mends.

use camino::Utf8Path;
use mutate_core::{Mark, PartKind, Realm, Reversal, among};

use crate::file::{Bytes, Element, Node};
use crate::{Side, View};

/// No two in one row do the same, though they mostly give the same answer.
const OPERATORS: &[&str] = &["== != < <= > >=", "+ - * / %", "= += -= *= |= &="];

impl View<'_> {
    /// The edits within the statements of a file of the head, in order of position.
    pub fn reversals(self, path: &Utf8Path) -> Vec<Reversal> {
        let parts = self.root(Side::Head, path).into_iter().flat_map(Node::subtree);
        let pairs =
            parts.filter(|it| it.realm != Realm::Test).filter_map(|it| Some((it.partner()?, it)));
        let mut found = Vec::from_iter(pairs.filter_map(|(was, is)| reversal(was, is)));
        found.sort_by_key(|it| it.range.start);
        found
    }
}

fn reversal(old: Node<'_>, new: Node<'_>) -> Option<Reversal> {
    let (before, after) = (words(old), words(new));
    // From the end first, so that a link that is added to a chain starts with its dot.
    let is_same = |(was, is): &(&Word<'_>, &Word<'_>)| was.text == is.text;
    let tail = before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    let ends = [before.len() - tail, after.len() - tail];
    let head = before[..ends[0]].iter().zip(&after[..ends[1]]).take_while(is_same).count();
    match (&before[head..ends[0]], &after[head..ends[1]]) {
        ([], []) => None,
        ([was], [is]) if changes_meaning((old, was), (new, is)) => {
            Some(Reversal { range: is.range.clone(), was: was.text.to_owned(), is_one_word: true })
        }
        (was, is) if was.iter().chain(is).any(|word| word.text.is_empty()) => None,
        _ => {
            let between = |words: &[Word<'_>], end: usize| {
                let start = words[..head].last().map(|it| it.range.end);
                let start = start.or(words.first().map(|it| it.range.start))?;
                Some(start..words.get(end).map_or(words.last()?.range.end, |it| it.range.start))
            };
            stretch((old, between(&before, ends[0])?), (new, between(&after, ends[1])?))
        }
    }
}

/// Without what the two sides share at their ends.
fn stretch((old, was): (Node<'_>, Bytes), (new, range): (Node<'_>, Bytes)) -> Option<Reversal> {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(was, is)| was == is).map(|it| it.0.len_utf8()).sum()
    }
    let was = str::from_utf8(&old.file.source.bytes()[was]).ok()?;
    let is = str::from_utf8(&new.file.source.bytes()[range.clone()]).ok()?;
    let tail = shared(was.chars().rev().zip(is.chars().rev()));
    let (was, is) = (&was[..was.len() - tail], &is[..is.len() - tail]);
    let head = shared(was.chars().zip(is.chars()));
    let range = range.start + head..range.end - tail;
    Some(Reversal { range, was: was[head..].to_owned(), is_one_word: false })
}

fn changes_meaning((old, was): (Node<'_>, &Word<'_>), (new, is): (Node<'_>, &Word<'_>)) -> bool {
    if let Some((was, is)) = number(was.text).zip(number(is.text)) {
        return was != is;
    }
    let (lexicon, variables) =
        (new.file.lexicon, [is_read(old, &was.range), is_read(new, &is.range)]);
    // A variable that only one side has was renamed, or names what was written out.
    let is_value =
        |word: &Word<'_>, is_variable, other: &Word<'_>, there: Node<'_>| match is_variable {
            true => there.variables_at(other.range.start).contains(word.text),
            false => number(word.text).is_some() || among(word.text, lexicon.empty),
        };
    if variables == [true, true] && is_made_from(new, is, was.text) {
        return true;
    }
    if variables.contains(&true) {
        return is_value(was, variables[0], is, new) && is_value(is, variables[1], was, old);
    }
    let names = [was.text, is.text];
    // A name that only one side has was renamed.
    let has = |side: Node<'_>, name: &str| side.file.has_token(name.trim_end_matches(['?', '!']));
    OPERATORS.iter().chain(lexicon.near_misses).any(|row| names.iter().all(|name| among(name, row)))
        || is_label(old, was) && is_label(new, is) && has(old, is.text) && has(new, was.text)
        || [old, new].iter().all(|side| are_two_functions(*side, names))
}

/// Whether a new statement gives a variable its value by a call on `source`, as in `safe = escape(name)`.
fn is_made_from(user: Node<'_>, variable: &Word<'_>, source: &str) -> bool {
    let before = user.nearest_item().statements().filter(|it| it.range.end <= variable.range.start);
    before.filter(|it| it.is_single()).any(|it| {
        it.marked(&[Mark::Binding]).contains(variable.text)
            && it.marked(&[Mark::Read]).contains(source)
            && [Mark::Call, Mark::OwnCall, Mark::TypeCall].into_iter().any(|mark| it.has(mark))
    })
}

fn is_read(node: Node<'_>, range: &Bytes) -> bool {
    node.file.marks(Mark::Read, range).contains(range)
}

/// Whether the file defines both, and neither only passes its work on to the other.
fn are_two_functions(side: Node<'_>, [one, other]: [&str; 2]) -> bool {
    let stands_alone = |name: &str, other: &str| {
        let other = other.trim_end_matches(['?', '!']);
        let is_named = |it: &Node<'_>| {
            it.kind == PartKind::Function && it.name == name && it.function.is_some()
        };
        side.root().subtree().find(is_named).is_some_and(|it| {
            it.children().count() > 1
                || it.tokens().iter().all(|word| it.file.slice(&word.range) != other)
        })
    };
    stands_alone(one, other) && stands_alone(other, one)
}

/// A symbol, a constant or a variant that is a value, and not the start of a longer name or a call.
fn is_label(side: Node<'_>, word: &Word<'_>) -> bool {
    let bytes = side.file.source.bytes();
    let before = &bytes[..word.range.start];
    let is_symbol = before.ends_with(b":") && !before.ends_with(b"::");
    (is_symbol || word.text.starts_with(char::is_uppercase))
        && !bytes[word.range.end..].first().is_some_and(|next| b":.(<".contains(next))
}

struct Word<'a> {
    range: Bytes,
    text: &'a str,
}

/// An operator, an empty collection or a name with its `?` is one word. A part has no text, since it
/// is compared by itself.
fn words(node: Node<'_>) -> Vec<Word<'_>> {
    let bytes = node.file.source.bytes();
    let are_joined = |left: &Element<'_>, right: &Element<'_>| {
        let (end, start) = (left.range().end, right.range().start);
        let pair = [bytes[end - 1], bytes[start]];
        let is_method = || pair[0].is_ascii_alphabetic() && !is_read(node, left.range());
        end == start
            && (matches!(&pair, b"[]" | b"{}")
                || b"?!".contains(&pair[1]) && is_method()
                || pair[1] == b'=' && b"=!<>+-*|&".contains(&pair[0]))
    };
    let word = |run: &[Element<'_>]| {
        let range = run[0].range().start..run[run.len() - 1].range().end;
        let text = str::from_utf8(&bytes[range.clone()]).ok().filter(|_| run[0].part().is_none());
        Word { text: text.unwrap_or_default(), range }
    };
    node.elements().chunk_by(are_joined).map(word).collect()
}

/// The value of a number or a plain byte, however it is spelled.
fn number(text: &str) -> Option<f64> {
    if let [b'b', b'\'', byte, b'\''] = text.as_bytes() {
        return Some(f64::from(*byte));
    }
    let digits = text.starts_with(|it: char| it.is_ascii_digit()).then(|| text.replace('_', ""))?;
    let digits = digits.split(['u', 'i']).next()?;
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter();
    match radix.filter_map(|(mark, radix)| Some((digits.strip_prefix(mark)?, radix))).next() {
        Some((digits, radix)) => u128::from_str_radix(digits, radix).ok().map(|it| it as f64),
        // Some languages read it as octal.
        None if digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.") => None,
        None => digits.split('f').next()?.parse().ok(),
    }
}
