//! JSON that means the same to a parser, and nothing to a terminal or a CI log.

use serde::Serialize;

use crate::visible::{LOG_COMMANDS, is_hidden};

pub(crate) fn pretty(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("a report's keys are strings");
    escape(&json, &[]) + "\n"
}

/// Writes hidden characters, log commands and `others` as `\u` escapes. None of them is part of
/// JSON's own syntax, so each lies in a string.
pub(crate) fn escape(json: &str, others: &[char]) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        let acts = match character {
            '\n' => false,
            '[' => LOG_COMMANDS.iter().any(|start| escaped.ends_with(start)),
            _ => is_hidden(character) || others.contains(&character),
        };
        if acts {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units).iter();
            escaped.extend(units.map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
