//! Line ends and shell words, as the rest of the crate compares and prints them.

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

/// Each line without its end, and the first without a byte order mark.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    without_bom(bytes).split_inclusive(|byte| *byte == b'\n').map(|line| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    })
}

/// The same bytes with every line ended by `end`, if it had an end.
pub(crate) fn with_line_ends(bytes: &[u8], end: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let text = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n"));
        converted.extend_from_slice(text.unwrap_or(line));
        converted.extend_from_slice(text.map_or(&[], |_| end));
    }
    converted
}

/// Quotes a word for a command that the reader is to paste into a shell.
pub(crate) fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no name holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
