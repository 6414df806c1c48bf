//! Tells an edit of one word that changes what a statement does, from a rename or a new spelling.
//! Undoing it gives the very fault that a fix mends.

use std::ops::Range;

use crate::outline::{Element, Outline};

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

/// A word of the file as it is now, and what the base had in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reversal {
    pub range: Range<usize>,
    pub was: String,
}

/// `before` and `after` are the elements of one part, which may differ in that word alone.
pub(crate) fn of(
    (old, before): (&Outline<'_>, &[Element]),
    (new, after): (&Outline<'_>, &[Element]),
) -> Option<Reversal> {
    let (before, after) = (words(old, before), words(new, after));
    let is_aligned = before.len() == after.len();
    let mut edited = before.into_iter().zip(after).filter(|(was, is)| was.text != is.text);
    let (was, is) = edited.next().filter(|_| is_aligned && edited.next().is_none())?;

    let variables = [old.reads.contains(&was.range), new.reads.contains(&is.range)];
    let is_near_miss = |row: &&str| {
        let has = |word: &Word<'_>| row.split(' ').any(|it| it == word.text);
        has(&was) && has(&is) && variables == [false; 2]
    };
    // A variable that only one side has was renamed, or names what was written out.
    let is_value =
        |word: &Word<'_>, is_variable, other: &Word<'_>, there: &Outline<'_>| match is_variable {
            true => there.variables_at(other.range.start).contains(word.text.as_bytes()),
            false => number(word.text).is_some() || EMPTY.contains(&word.text),
        };
    let matters = match number(was.text).zip(number(is.text)) {
        Some((was, is)) => was != is,
        None => {
            NEAR_MISSES.iter().any(is_near_miss)
                || variables.contains(&true)
                    && is_value(&was, variables[0], &is, new)
                    && is_value(&is, variables[1], &was, old)
        }
    };
    matters.then(|| Reversal { range: is.range, was: was.text.to_owned() })
}

struct Word<'a> {
    range: Range<usize>,
    text: &'a str,
}

/// An operator or an empty collection is one word. A part has no text, since it is compared by itself.
fn words<'a>(outline: &Outline<'a>, elements: &[Element]) -> Vec<Word<'a>> {
    let bytes = outline.source.bytes();
    let are_joined = |left: &Element, right: &Element| {
        let (end, start) = (outline.range(*left).end, outline.range(*right).start);
        let pair = [bytes[end - 1], bytes[start]];
        end == start
            && (matches!(&pair, b"[]" | b"{}")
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
