//! Tells an edit that changes what a statement does, from a rename or a new spelling. Undoing it
//! gives the very fault that a fix mends.

use std::ops::Range;

use crate::outline::{Element, Outline, Part, PartKind};

/// No two in one row do the same, though they mostly give the same answer.
const NEAR_MISSES: &[&str] = &[
    "== != < <= > >=",
    "+ - * / %",
    "= += -= *= |= &=",
    "slice byteslice",
    "size bytesize",
    "length bytesize",
    "len width",
    "len capacity",
    "start end",
    "sub gsub",
    "sub! gsub!",
    "strip lstrip rstrip chomp chop squish",
    "trim trim_start trim_end",
    "index rindex byteindex",
    "find rfind",
    "position rposition",
    "split_once rsplit_once",
    "partition rpartition",
    "splitn rsplitn",
    "chars bytes",
    "to_i to_f to_d to_r",
    "round floor ceil truncate",
    "round floor ceil trunc",
    "digest hexdigest base64digest",
    "host hostname",
    "merge deep_merge reverse_merge",
    "dup deep_dup",
    "nil? blank?",
    "nil? empty?",
    "is_a? instance_of?",
    "include? start_with? end_with?",
    "contains starts_with ends_with",
    "delete destroy",
    "delete_all destroy_all",
    "update update_columns",
    "push unshift",
    "pop shift",
    "push_back push_front",
    "pop_back pop_front",
    "remove swap_remove",
    "write write_all",
    "read read_exact",
    "to_lowercase to_ascii_lowercase",
    "to_uppercase to_ascii_uppercase",
    "is_whitespace is_ascii_whitespace",
    "is_alphabetic is_ascii_alphabetic is_alphanumeric is_ascii_alphanumeric",
    "is_numeric is_ascii_digit is_ascii_hexdigit",
    "wrapping_add saturating_add",
    "wrapping_sub saturating_sub",
    "wrapping_mul saturating_mul",
];

const EMPTY: &[&str] = &["[]", "{}", "nil", "None"];

/// Some of the file as it is now, and what the base had in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reversal {
    pub range: Range<usize>,
    pub was: String,
    /// It is one word, which does something else than the base's. Of any other stretch, only a
    /// parser can say so.
    pub is_telling: bool,
}

impl Reversal {
    /// Whether it changes what the quoted text at `literal` says, and that is no sentence.
    pub fn rewords(&self, literal: &Range<usize>, source: &[u8]) -> bool {
        let text = &source[literal.clone()];
        let is_sentence = matches!(text, [_, b'A'..=b'Z', b'a'..=b'z', ..]) && text.contains(&b' ');
        let said = |text: &[u8]| String::from_utf8_lossy(text).replace("?:", "").replace('\\', "");
        literal.start < self.range.start
            && self.range.end < literal.end
            && !is_sentence
            && said(&source[self.range.clone()]) != said(self.was.as_bytes())
    }

    /// Whether the base had `text` in place of the code at `whole`, in any layout.
    pub fn gives(&self, text: &[u8], whole: &Range<usize>, source: &[u8]) -> bool {
        let Range { start, end } = self.range;
        let before = source.get(whole.start..start).unwrap_or_default();
        let after = source.get(end..whole.end).unwrap_or_default();
        let counts = |byte: &&u8| !byte.is_ascii_whitespace() && **byte != b',';
        let was = before.iter().chain(self.was.as_bytes()).chain(after);
        self.lies_in(whole, source) && was.filter(counts).eq(text.iter().filter(counts))
    }

    /// But for white space at its ends.
    pub fn lies_in(&self, whole: &Range<usize>, source: &[u8]) -> bool {
        let text = &source[self.range.clone()];
        let start = self.range.end - text.trim_ascii_start().len();
        whole.start <= start && start + text.trim_ascii().len() <= whole.end
    }
}

/// `before` and `after` are the elements of one part.
pub(crate) fn of(
    (old, before): (&Outline<'_>, &[Element]),
    (new, after): (&Outline<'_>, &[Element]),
) -> Option<Reversal> {
    let (before, after) = (words(old, before), words(new, after));
    // From the end first, so that a link that is added to a chain starts with its dot.
    let is_same = |(was, is): &(&Word<'_>, &Word<'_>)| was.text == is.text;
    let tail = before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    let ends = [before.len() - tail, after.len() - tail];
    let head = before[..ends[0]].iter().zip(&after[..ends[1]]).take_while(is_same).count();
    match (&before[head..ends[0]], &after[head..ends[1]]) {
        ([], []) => None,
        ([was], [is]) if is_telling((old, was), (new, is)) => {
            Some(Reversal { range: is.range.clone(), was: was.text.to_owned(), is_telling: true })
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
fn stretch(
    (old, was): (&Outline<'_>, Range<usize>),
    (new, range): (&Outline<'_>, Range<usize>),
) -> Option<Reversal> {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(was, is)| was == is).map(|it| it.0.len_utf8()).sum()
    }
    let was = str::from_utf8(&old.source.bytes()[was]).ok()?;
    let is = str::from_utf8(&new.source.bytes()[range.clone()]).ok()?;
    let tail = shared(was.chars().rev().zip(is.chars().rev()));
    let (was, is) = (&was[..was.len() - tail], &is[..is.len() - tail]);
    let head = shared(was.chars().zip(is.chars()));
    let range = range.start + head..range.end - tail;
    Some(Reversal { range, was: was[head..].to_owned(), is_telling: false })
}

fn is_telling((old, was): (&Outline<'_>, &Word<'_>), (new, is): (&Outline<'_>, &Word<'_>)) -> bool {
    if let Some((was, is)) = number(was.text).zip(number(is.text)) {
        return was != is;
    }
    let variables = [old.reads.contains(&was.range), new.reads.contains(&is.range)];
    // A variable that only one side has was renamed, or names what was written out.
    let is_value =
        |word: &Word<'_>, is_variable, other: &Word<'_>, there: &Outline<'_>| match is_variable {
            true => there.variables_at(other.range.start).contains(word.text.as_bytes()),
            false => number(word.text).is_some() || EMPTY.contains(&word.text),
        };
    if variables.contains(&true) {
        return is_value(was, variables[0], is, new) && is_value(is, variables[1], was, old);
    }
    let names = [was.text, is.text];
    let is_near_miss = |row: &&str| names.iter().all(|name| row.split(' ').any(|it| it == *name));
    NEAR_MISSES.iter().any(is_near_miss)
        || [old, new].iter().all(|side| are_two_functions(side, names))
        || is_label(old, was) && is_label(new, is) && has(old, is.text) && has(new, was.text)
}

/// Whether the file defines both, and neither only passes its work on to the other.
fn are_two_functions(file: &Outline<'_>, [one, other]: [&str; 2]) -> bool {
    let stands_alone = |name: &str, other: &str| {
        let is_named = |part: &Part| {
            let last = part.function.as_deref().and_then(|it| it.rsplit([':', '#', '.']).next());
            part.kind == PartKind::Item && last == Some(name)
        };
        let other = other.trim_end_matches(['?', '!']).as_bytes();
        file.parts.iter().position(is_named).is_some_and(|at| {
            file.children[at].len() > 1 || file.words(&file.parts[at].range).all(|it| it != other)
        })
    };
    stands_alone(one, other) && stands_alone(other, one)
}

/// A symbol, a constant or a variant that is a value, and not the start of a longer name or a call.
fn is_label(file: &Outline<'_>, word: &Word<'_>) -> bool {
    let bytes = file.source.bytes();
    let before = &bytes[..word.range.start];
    let is_symbol = before.ends_with(b":") && !before.ends_with(b"::");
    (is_symbol || word.text.starts_with(char::is_uppercase))
        && !bytes[word.range.end..].first().is_some_and(|next| b":.(<".contains(next))
}

/// A name that only one side has was renamed.
fn has(file: &Outline<'_>, name: &str) -> bool {
    file.words(&file.parts[0].range).any(|it| it == name.trim_end_matches(['?', '!']).as_bytes())
}

struct Word<'a> {
    range: Range<usize>,
    text: &'a str,
}

/// An operator, an empty collection or a name with its `?` is one word. A part has no text, since it
/// is compared by itself.
fn words<'a>(outline: &Outline<'a>, elements: &[Element]) -> Vec<Word<'a>> {
    let bytes = outline.source.bytes();
    let are_joined = |left: &Element, right: &Element| {
        let (end, start) = (outline.range(*left).end, outline.range(*right).start);
        let pair = [bytes[end - 1], bytes[start]];
        let is_method =
            || pair[0].is_ascii_alphabetic() && !outline.reads.contains(outline.range(*left));
        end == start
            && (matches!(&pair, b"[]" | b"{}")
                || b"?!".contains(&pair[1]) && is_method()
                || pair[1] == b'=' && b"=!<>+-*|&".contains(&pair[0]))
    };
    let word = |run: &[Element]| {
        let range = outline.range(run[0]).start..outline.range(run[run.len() - 1]).end;
        let text =
            str::from_utf8(&bytes[range.clone()]).ok().filter(|_| outline.kind(run[0]).is_none());
        Word { text: text.unwrap_or_default(), range }
    };
    elements.chunk_by(are_joined).map(word).collect()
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
        // To Ruby, it is octal.
        None if digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.") => None,
        None => digits.split('f').next()?.parse().ok(),
    }
}
