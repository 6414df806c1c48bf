//! JSON that means the same to a parser, and nothing to a terminal or a CI log.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::visible::{LOG_COMMANDS, is_hidden};

/// An object with one more field, which is too large to hold as a [`Value`].
pub(crate) struct Extended<T>(pub(crate) Value, pub(crate) &'static str, pub(crate) T);

impl<T: Serialize> Serialize for Extended<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(object, name, field) = self;
        let mut map = to.serialize_map(None)?;
        for (name, value) in object.as_object().into_iter().flatten() {
            map.serialize_entry(name, value)?;
        }
        map.serialize_entry(name, field)?;
        map.end()
    }
}

/// A list in which each item becomes a [`Value`] only as it is written.
pub(crate) struct Each<'a, T>(pub(crate) Vec<T>, pub(crate) &'a dyn Fn(&T) -> Value);

impl<T> Serialize for Each<'_, T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().map(self.1))
    }
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("a report's keys are strings");
    escape(json, &[]) + "\n"
}

/// Writes hidden characters, log commands and `others` as `\u` escapes. None of them is part of
/// JSON's own syntax, so each lies in a string.
pub(crate) fn escape(json: String, others: &[char]) -> String {
    let acts = |&(at, character): &(usize, char)| match character {
        '\n' => false,
        '[' => LOG_COMMANDS.iter().any(|start| json[..at].ends_with(start)),
        _ => is_hidden(character) || others.contains(&character),
    };
    let (mut escaped, mut copied) = (String::new(), 0);
    for (at, character) in json.char_indices().filter(acts) {
        escaped += &json[copied..at];
        for unit in character.encode_utf16(&mut [0; 2]) {
            escaped += &format!("\\u{unit:04x}");
        }
        copied = at + character.len_utf8();
    }
    // A large report with nothing to escape is not copied.
    if copied == 0 { json } else { escaped + &json[copied..] }
}
