//! One of the user's TOML files, and errors that name its line and the fix.

use camino::Utf8PathBuf;
use mutate_core::Blocked;
use serde::de::DeserializeOwned;

pub(crate) struct Document {
    /// From the checkout's root.
    pub(crate) path: Utf8PathBuf,
    pub(crate) text: String,
}

impl Document {
    pub(crate) fn new(path: Utf8PathBuf, bytes: Vec<u8>) -> Result<Self, Blocked> {
        let bad_byte = str::from_utf8(&bytes).err().map(|error| error.valid_up_to());
        let document = Self { path, text: String::from_utf8_lossy(&bytes).into_owned() };
        match bad_byte.or(document.text.find('\0')) {
            None => Ok(document),
            Some(at) => Err(document.error(
                at,
                "this file is not UTF-8 text",
                "Save it as UTF-8, and not as UTF-16 or Latin-1.",
            )),
        }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Blocked> {
        let parsed = toml::de::Deserializer::parse(&self.text).map_err(|error| {
            let at = error.span().unwrap_or_default().start;
            // Escaped, so that a character which only looks like a space shows.
            let line = self.text.split('\n').nth(self.line_of(at) as usize - 1).unwrap_or_default();
            let line: String = line.trim_end_matches('\r').chars().take(80).collect();
            let fix = format!("Correct the TOML of this line: {line:?}");
            self.error(at, error.message().trim(), &fix)
        })?;
        T::deserialize(parsed).map_err(|error| {
            let (problem, fix) = explain(error.message().trim());
            // A bad item of a list has the whole list for its span.
            let span = error.span().unwrap_or_default();
            let item =
                quoted(&problem).next().and_then(|item| self.text.get(span.clone())?.find(item));
            self.error(span.start + item.unwrap_or(0), &problem, &fix)
        })
    }

    pub(crate) fn line_of(&self, offset: usize) -> u32 {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32 + 1
    }

    pub(crate) fn error(&self, offset: usize, problem: &str, fix: &str) -> Blocked {
        let (problem, fix) = (problem.to_owned(), fix.to_owned());
        Blocked::Config { path: self.path.clone(), line: self.line_of(offset), problem, fix }
    }
}

/// Splits a message from `serde` or from one of our values into problem and fix.
fn explain(message: &str) -> (String, String) {
    let message = message.replace(" field `", " key `").replace(" variant `", " value `");
    let message = message.replace("a sequence", "a list in [brackets]").replace("f64", "a number");
    if let Some((problem, known)) = message.split_once(", expected ") {
        let fix = if problem.starts_with("unknown ") {
            let nearest = quoted(problem).next().and_then(|name| nearest(name, quoted(known)));
            let choices = known.trim_start_matches("one of ");
            format!("Did you mean `{}`? The choices are {choices}.", nearest.unwrap_or_default())
        } else {
            format!("Write {known} there.")
        };
        return (problem.to_owned(), fix);
    }
    match message.rsplit_once(". ") {
        Some((problem, fix)) => (problem.to_owned(), fix.to_owned()),
        None if message.starts_with("missing key") => (message, "Add it.".to_owned()),
        None => (message, "Correct that value.".to_owned()),
    }
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
