//! The globs of `mutate.toml`. They start at its folder, and one that names a folder holds all in it.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern {
    pub(crate) text: String,
    /// How many `..` it starts with.
    climbs: usize,
    matcher: GlobMatcher,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.starts_with('!') {
            return Err(format!("`{text}` is negated. Use `include` and `exclude` instead."));
        }
        let parts = || Utf8Path::new(&text).components();
        let climbs = parts().filter(|part| *part == Utf8Component::ParentDir).count();
        let glob: Utf8PathBuf = parts().filter(|p| matches!(p, Utf8Component::Normal(_))).collect();
        match GlobBuilder::new(glob.as_str()).literal_separator(true).build() {
            Ok(glob) => Ok(Self { climbs, matcher: glob.compile_matcher(), text }),
            Err(error) => {
                Err(format!("in `{text}`: {}. Write a glob, such as \"src/**\".", error.kind()))
            }
        }
    }
}

impl Pattern {
    /// Both paths are from the checkout's root.
    pub(crate) fn matches(&self, folder: &Utf8Path, path: &Utf8Path) -> bool {
        let start = folder.ancestors().nth(self.climbs);
        let below = start.and_then(|start| path.strip_prefix(start).ok());
        below.is_some_and(|path| path.ancestors().any(|part| self.matcher.is_match(part)))
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn patterns_start_at_their_folder() {
        for (folder, pattern, path, expected) in [
            ("", "src/**", "src/a/b.rs", true),
            ("", "src/*.rs", "src/a/b.rs", false),
            ("", "./src/gen/", "src/gen/b.rs", true),
            ("", "src/gen", "src/generic.rs", false),
            ("", "**/*.py", "a.py", true),
            ("", ".", "src/a.rs", true),
            ("api [v2]", "src/**", "api [v2]/src/a.rs", true),
            ("api", "src/**", "src/a.rs", false),
            ("api", "../lib", "lib/a.rb", true),
        ] {
            let compiled = Pattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(compiled.matches(folder.into(), path.into()), expected, "{pattern} {path}");
        }
    }
}
