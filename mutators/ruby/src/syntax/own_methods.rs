//! Looks up, in the project's text, the methods that seemingly needless code calls. The parser sees
//! one file, and cannot tell the project's `warn` from Ruby's.

use std::collections::HashSet;

use mutate_core::{Request, Role, Tree};
use mutate_external::protocol::OwnMethods;

use super::effects::names_an_effect;
use super::role;

/// A line with one of these may hold code that is passed over by name.
const SIGNS: &[&str] = &[
    "log", "LOG", "Log", "warn", "pp ", "pp(", "raise", "fail", "abort", "gem", "require",
    "describe", "sleep", "etric", "span",
];
/// A condition may stand this many lines from the logging that it guards.
const NEAR: u32 = 5;

pub(super) fn of(tree: &dyn Tree, requests: &[Request]) -> OwnMethods {
    let mut wanted = HashSet::new();
    for Request { source, lines, .. } in requests {
        let texts: Vec<_> = source.lines().map(|(_, text)| String::from_utf8_lossy(text)).collect();
        for (line, text) in (1_u32..).zip(&texts) {
            let (first, last) = (line.saturating_sub(NEAR).max(1), line + NEAR);
            if lines.touches(first, last) && SIGNS.iter().any(|sign| text.contains(sign)) {
                let near = texts.iter().take(last as usize).skip(first as usize - 1);
                wanted.extend(near.flat_map(|text| words(text)).map(str::to_owned));
            }
        }
    }
    let mut own = OwnMethods::new();
    let files =
        tree.files().iter().filter(|file| !wanted.is_empty() && file.extension() == Some("rb"));
    for file in files {
        let bytes = tree.read(file).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let found: Vec<_> = definitions(&text).filter(|(name, _)| wanted.contains(*name)).collect();
        if !found.is_empty() && role::of(tree, file) == Role::Source {
            for (name, body) in found {
                *own.entry(name.to_owned()).or_default() |= acts(body);
            }
        }
    }
    own
}

/// Each method's name, and its text up to the next line that is indented no deeper.
fn definitions(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices("def ").filter_map(|(at, keyword)| {
        let lead = text[..at].rsplit('\n').next()?;
        let rest = text[at + keyword.len()..].trim_start_matches("self.");
        let name =
            words(rest).next().filter(|name| rest.starts_with(name) && !lead.contains('#'))?;
        let depth = |line: &str| line.len() - line.trim_start().len();
        let mut lines = rest.split_inclusive('\n');
        let first = lines.next()?.len();
        let inner = lines.take_while(|line| line.trim().is_empty() || depth(line) > depth(lead));
        Some((name, &rest[name.len()..first + inner.map(str::len).sum::<usize>()]))
    })
}

/// A remembered value, as in `@total ||= sum`, is no effect.
fn acts(body: &str) -> bool {
    let writes = |line: &str| {
        let target =
            line.split_once(" = ").map(|(target, _)| target.trim()).filter(|it| !it.contains(' '));
        target.is_some_and(|it| it.starts_with(['@', '$']) || it.starts_with("self."))
            || [" += ", " -= ", " << "].iter().any(|it| line.contains(it)) && line.contains('@')
    };
    body.lines().any(writes)
        || body.split('.').skip(1).filter_map(|rest| words(rest).next()).any(names_an_effect)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && !"_?!".contains(it));
    words.map(|word| word.trim_start_matches('!')).filter(|word| !word.is_empty())
}
