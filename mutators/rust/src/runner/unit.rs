//! The command line on which Cargo compiles one crate.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// One call of the compiler. It is reported as a diagnostic, which Cargo stores, and repeats for
/// as long as the result is fresh.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Unit {
    pub(super) argv: Vec<String>,
}

impl Unit {
    pub(super) fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.argv.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    pub(super) fn has_harness(&self) -> bool {
        self.argv.iter().any(|argument| argument == "--test")
    }

    pub(super) fn is_test(&self) -> bool {
        self.has_harness() || self.values("--cfg").any(|name| name == "test")
    }

    pub(super) fn codegen(&self, option: &str) -> Option<&str> {
        self.values("-C").find_map(|value| value.strip_prefix(option)?.strip_prefix('='))
    }

    /// The file that it writes with this prefix and suffix. An executable has neither.
    pub(super) fn output(&self, prefix: &str, suffix: &str) -> Utf8PathBuf {
        let first = |option| self.values(option).next().unwrap_or_default();
        let (name, extra) = (first("--crate-name"), self.codegen("extra-filename").unwrap_or(""));
        Utf8Path::new(first("--out-dir")).join(format!("{prefix}{name}{extra}{suffix}"))
    }

    /// The compiler, with any wrapper for workspace members before it.
    pub(super) fn compiler(&self) -> &[String] {
        &self.argv[..self.argv.iter().take_while(|word| !word.starts_with('-')).count()]
    }

    /// Every file that the compiler might write, apart from the list of its inputs.
    pub(super) fn outputs(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let libraries = self.values("--crate-type").flat_map(|kind| match kind {
            "bin" => vec![],
            "lib" | "rlib" => vec![("lib", ".rlib"), ("lib", ".rmeta")],
            "staticlib" => vec![("lib", ".a")],
            _ => vec![(DLL_PREFIX, DLL_SUFFIX), ("lib", ".rmeta")],
        });
        libraries.chain([("", "")]).map(|(prefix, suffix)| self.output(prefix, suffix))
    }

    /// The command that prints this crate's options. It has no input, and so compiles nothing.
    pub(super) fn query(&self) -> Vec<String> {
        let (argv, compiler) = (&self.argv, self.compiler());
        let mut query = [compiler, &["--print=cfg".into()]].concat();
        let mut words = argv[compiler.len()..].iter();
        while let Some(word) = words.next() {
            let bearing = ["--cfg", "--target", "--test", "--codegen", "-C", "-Z", "-O"];
            if bearing.contains(&word.as_str()) && !["--test", "-O"].contains(&word.as_str()) {
                query.extend([word].into_iter().chain(words.next()).cloned());
            } else if bearing.iter().any(|option| word.starts_with(option)) {
                query.push(word.clone());
            }
        }
        query
    }

    /// Whether it is only checked, so that nothing can run it.
    pub(super) fn is_check(&self) -> bool {
        self.argv.iter().any(|word| word.starts_with("--emit=") && !word.contains("link"))
    }

    pub(super) fn is_rooted_in(&self, roots: &[Utf8PathBuf]) -> bool {
        let dir = std::env::current_dir().unwrap_or_default();
        let mut words = self.argv[self.compiler().len()..].iter();
        let source = words.find(|word| !word.starts_with('-') && dir.join(word).is_file());
        source.is_some_and(|source| roots.iter().any(|root| *root == dir.join(source)))
    }
}
