//! JSON that means the same to a parser, and nothing to a terminal or a CI log.

use serde::Serialize;

use crate::visible::{LOG_COMMANDS, is_hidden};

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
