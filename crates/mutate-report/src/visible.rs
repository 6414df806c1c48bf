//! Keeps users' text from acting on whatever shows it: a terminal, a CI log or a reader's eye.

/// What the runners of GitHub Actions and Azure Pipelines obey anywhere in a line, before a `[`.
pub(crate) const LOG_COMMANDS: [&str; 2] = ["##", "##vso"];

/// Whether it moves the cursor, reorders the text around it, or cannot be seen.
pub(crate) fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{e0000}'..='\u{e007f}')
}

/// The text for use within a line.
pub(crate) fn inline(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character == '[' && LOG_COMMANDS.iter().any(|start| shown.ends_with(start)) {
            shown.push_str("\\[");
        } else if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The text as one whole line, with its tabs. Actions obeys a line that starts with `::`.
pub(crate) fn line(text: &str) -> String {
    let shown = text.split('\t').map(inline).collect::<Vec<_>>().join("\t");
    if shown.trim_start().starts_with("::") { shown.replacen("::", "\\::", 1) } else { shown }
}

/// The text as lines that are safe to print to a terminal or a CI log.
pub fn block(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The text with each line break, and the white space around it, as one space.
pub(crate) fn flat(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, with the middle left out.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail = limit / 3;
    let start = text.chars().take(limit - tail - 1);
    start.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// More backticks than the text has in a row, and at least `least`.
pub(crate) fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// The text between backticks, as Markdown would read it.
pub(crate) fn quoted(text: &str) -> String {
    let fence = fence(text, 1);
    let gap = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", inline(text))
}

/// Each word with the space after it. What lies between backticks is one word.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut ticks_left = line.matches('`').count() / 2 * 2;
    line.split_inclusive(move |character| {
        ticks_left = ticks_left.saturating_sub(usize::from(character == '`'));
        character == ' ' && ticks_left.is_multiple_of(2)
    })
}
