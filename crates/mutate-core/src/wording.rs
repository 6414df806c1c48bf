//! Counts and lists, as every message words them.

use std::fmt::Display;

/// How many items of a list a message spells out.
const MOST_NAMED: usize = 5;

/// `1 mutant`, `2 mutants`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let named: Vec<_> = items.by_ref().take(MOST_NAMED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

/// Whether the text of a literal is a sentence for people, and no query, header or other code.
/// Code in `text` is left out of it already.
pub fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| {
        let word = word.trim_end_matches(['.', ',', ':', '!', '?']);
        word.chars().count() > 1 && word.chars().skip(1).all(|it| it.is_lowercase() || it == '\'')
    };
    let mut words = text.split_whitespace();
    let opens = words.next().is_some_and(|it| is_word(&it) && it.starts_with(char::is_uppercase));
    opens && words.filter(is_word).filter(|it| it.starts_with(char::is_lowercase)).count() > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_is_singular() {
        assert_eq!([0, 1, 2].map(|count| plural(count, "test")), ["0 tests", "1 test", "2 tests"]);
    }

    #[test]
    fn a_long_list_is_counted() {
        assert_eq!(some_of(1..=5), "1, 2, 3, 4, 5");
        assert_eq!(some_of(1..=7), "1, 2, 3, 4, 5 and 2 more");
    }

    #[test]
    fn a_sentence_is_told_from_a_query_and_a_header() {
        let texts =
            ["We ship all week.", "SELECT id from orders", "Bearer token", "text/html; charset"];
        assert_eq!(texts.map(super::is_prose), [true, false, false, false]);
    }
}
