//! Reads the text of a unified diff, as git, `diff -u` and patch mails write it.

use std::iter::Peekable;

use mutate_core::Blocked;

use crate::text::{lines, without_bom};

/// How the lines between `diff --git` and `---` start.
const GIT_HEADERS: &[&[u8]] = &[
    b"index ",
    b"old mode ",
    b"new mode ",
    b"new file ",
    b"deleted file ",
    b"similarity ",
    b"dissimilarity ",
    b"rename ",
    b"copy ",
    b"Binary files ",
    b"GIT binary patch",
];

/// What a diff says of one file.
#[derive(Default)]
pub(super) struct Section<'a> {
    /// Each without git's prefix. None on the side where there is no file.
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
    pub(super) hunks: Vec<Hunk<'a>>,
    /// It changed, and the diff does not show how.
    pub(super) is_binary: bool,
    pub(super) is_rename: bool,
}

impl Section<'_> {
    fn strip_prefixes(&mut self) {
        for name in [&mut self.old, &mut self.new].into_iter().flatten() {
            name.drain(..name.find('/').map_or(0, |slash| slash + 1));
        }
    }
}

pub(super) struct Hunk<'a> {
    /// The number of its first line on each side, or of the next line where it has none.
    pub(super) old_start: u32,
    pub(super) new_start: u32,
    pub(super) lines: Vec<(Mark, &'a [u8])>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Kept,
    Added,
    Removed,
}

#[derive(Default)]
pub(super) struct Parsed<'a> {
    pub(super) sections: Vec<Section<'a>>,
    /// The files that `diff -r` found on one side only, and did not show.
    pub(super) unshown: Vec<String>,
}

pub(super) fn parse(text: &[u8]) -> Result<Parsed<'_>, Blocked> {
    let mut reader = Reader { lines: lines(text).peekable(), number: 0 };
    let (mut parsed, mut is_diff) = (Parsed::default(), without_bom(text).trim_ascii().is_empty());
    while let Some(line) = reader.next() {
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            parsed.sections.push(reader.git_section(names)?);
        } else if let Some(old) = line.strip_prefix(b"--- ")
            && let Some(new) = reader.next_after(b"+++ ")
        {
            parsed.sections.push(reader.plain_section(name(old), name(new))?);
        } else if let Some(place) = line.strip_prefix(b"Only in ") {
            parsed.unshown.push(String::from_utf8_lossy(place).replacen(": ", "/", 1));
        } else if line.starts_with(b"diff --cc ") || line.starts_with(b"diff --combined ") {
            return Err(reader.malformed("it compares a merge with several parents at once"));
        } else if range_pair(line).is_some() {
            return Err(reader.malformed("this hunk follows no `---` and `+++` lines"));
        }
        is_diff |= line.starts_with(b"Binary files ") || line.starts_with(b"Submodule ");
    }
    if is_diff || !parsed.sections.is_empty() || !parsed.unshown.is_empty() {
        Ok(parsed)
    } else {
        Err(not_a_diff(text))
    }
}

fn not_a_diff(text: &[u8]) -> Blocked {
    let message = if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        "the diff is saved as UTF-16. Save it as UTF-8, as `git diff --output=FILE` does."
    } else if text.windows(2).any(|pair| pair == b"\x1B[") {
        "the diff holds colour codes. Make it again with --no-color."
    } else {
        "the text given to --diff holds no unified diff. Make one with `git diff` or `diff -u`."
    };
    Blocked::Usage(message.to_owned())
}

struct Reader<I: Iterator> {
    lines: Peekable<I>,
    /// Of the last line read.
    number: usize,
}

impl<'a, I: Iterator<Item = &'a [u8]>> Reader<I> {
    fn next_if(&mut self, is_wanted: impl FnOnce(&&[u8]) -> bool) -> Option<&'a [u8]> {
        self.lines.next_if(is_wanted).inspect(|_| self.number += 1)
    }

    fn next(&mut self) -> Option<&'a [u8]> {
        self.next_if(|_| true)
    }

    /// The rest of the next line, if it starts with `prefix`.
    fn next_after(&mut self, prefix: &[u8]) -> Option<&'a [u8]> {
        self.next_if(|line| line.starts_with(prefix))?.strip_prefix(prefix)
    }

    fn plain_section(
        &mut self,
        old: Option<String>,
        new: Option<String>,
    ) -> Result<Section<'a>, Blocked> {
        let has =
            |name: &Option<String>, prefix| name.as_ref().is_none_or(|it| it.starts_with(prefix));
        let is_prefixed = has(&old, "a/") && has(&new, "b/");
        let mut section = Section { old, new, hunks: self.hunks()?, ..Section::default() };
        if is_prefixed {
            section.strip_prefixes();
        }
        Ok(section)
    }

    fn git_section(&mut self, names: &[u8]) -> Result<Section<'a>, Blocked> {
        // The two are equally long, unless later lines spell them out.
        let (old, new) = names.split_at(names.len() / 2);
        let (old, new) = (name(old), name(new.trim_ascii_start()));
        let is_prefixed = old != new;
        let mut section = Section { old, new, ..Section::default() };
        let (mut source, mut target) = (None, None);
        while let Some(line) =
            self.next_if(|line| GIT_HEADERS.iter().any(|it| line.starts_with(it)))
        {
            let after = |prefix: &[u8]| line.strip_prefix(prefix);
            source = source.or(after(b"rename from "));
            target = target.or(after(b"rename to ")).or(after(b"copy to "));
            section.is_binary |= after(b"Binary files ").or(after(b"GIT binary patch")).is_some();
            section.new.take_if(|_| after(b"deleted file ").is_some());
        }
        if let Some(old) = self.next_after(b"--- ")
            && let Some(new) = self.next_after(b"+++ ")
        {
            (section.old, section.new, section.hunks) = (name(old), name(new), self.hunks()?);
        }
        if let Some(target) = target {
            (section.old, section.new) = (source.and_then(name), name(target));
            section.is_rename = source.is_some();
        } else if is_prefixed {
            section.strip_prefixes();
        }
        Ok(section)
    }

    fn hunks(&mut self) -> Result<Vec<Hunk<'a>>, Blocked> {
        let mut hunks = Vec::new();
        while hunks.is_empty() || self.lines.peek().is_some_and(|line| line.starts_with(b"@@")) {
            let ranges = self.next().and_then(range_pair);
            let ranges =
                ranges.ok_or_else(|| self.malformed("a hunk's `@@` line should be here"))?;
            hunks.push(self.hunk(ranges)?);
        }
        match self.next_after(b"+") {
            Some(_) => Err(self.malformed("the hunk is longer than its `@@` line says")),
            None => Ok(hunks),
        }
    }

    fn hunk(&mut self, ranges: [(u32, u32); 2]) -> Result<Hunk<'a>, Blocked> {
        let [(old_start, mut old_left), (new_start, mut new_left)] = ranges;
        let mut lines = Vec::new();
        while old_left > 0 || new_left > 0 {
            // Editors and mailers strip the space from an empty line of context.
            let line = self.next().map(|line| line.split_first().unwrap_or((&b' ', b"")));
            let (mark, text) = match line {
                Some((b' ', text)) if old_left > 0 && new_left > 0 => (Mark::Kept, text),
                Some((b'+', text)) if new_left > 0 => (Mark::Added, text),
                Some((b'-', text)) if old_left > 0 => (Mark::Removed, text),
                _ => return Err(self.malformed("the hunk lacks lines that its `@@` line counts")),
            };
            old_left -= u32::from(mark != Mark::Added);
            new_left -= u32::from(mark != Mark::Removed);
            lines.push((mark, text));
            self.next_after(b"\\");
        }
        Ok(Hunk { old_start, new_start, lines })
    }

    fn malformed(&self, problem: &str) -> Blocked {
        Blocked::Usage(format!(
            "cannot read the diff at its line {}: {problem}. Make it again with `git diff BASE` or `diff -u`.",
            self.number
        ))
    }
}

/// The start and the length of each side in `@@ -1,2 +3 @@`.
fn range_pair(line: &[u8]) -> Option<[(u32, u32); 2]> {
    let mut words = line.strip_prefix(b"@@ ")?.split(|byte| *byte == b' ');
    let mut range = |sign| {
        let word = str::from_utf8(words.next()?).ok()?.strip_prefix(sign)?;
        let (start, length) = word.split_once(',').unwrap_or((word, "1"));
        let (start, length) = (start.parse::<u32>().ok()?, length.parse::<u32>().ok()?);
        start.checked_add(length)?.checked_add(1)?;
        Some((start + u32::from(length == 0), length))
    };
    Some([range('-')?, range('+')?])
}

/// A file's name, without its quotes or the date after it.
fn name(field: &[u8]) -> Option<String> {
    let bytes = match field.strip_prefix(b"\"") {
        Some(quoted) => unquote(quoted),
        None => field.split(|byte| *byte == b'\t').next()?.trim_ascii_end().to_vec(),
    };
    (bytes != b"/dev/null").then(|| String::from_utf8_lossy(&bytes).into_owned())
}

/// Undoes C's escapes, up to the closing quote.
fn unquote(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] | [b'"', ..] => return bytes,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                (((high - b'0') << 6) | ((middle - b'0') << 3) | (low - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                let control = b"abtnvfr".iter().zip(b'\x07'..).find(|(it, _)| **it == letter);
                (control.map_or(letter, |(_, byte)| byte), 2)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
