//! Code in a language that has no parser here. It gets no mutants, and counts as not judged.

use camino::Utf8Path;
use mutate_core::report::Skipped;
use mutate_core::{Lines, Source, Tree};

use super::skipped::{grouped, looks_like_code};

/// The extensions of programming languages, after the marks that start their comments. Prose, data,
/// settings, markup and styles hold no logic.
#[rustfmt::skip]
const LANGUAGES: &[(&[&str], &[&str])] = &[
    (&["//", "/*", "* ", "<!--"], &[
        "js", "mjs", "cjs", "jsx", "es6", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro", "gjs", "gts",
        "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "m", "mm", "cu", "cuh", "cl", "metal", "glsl",
        "hlsl", "wgsl", "go", "java", "kt", "kts", "scala", "groovy", "cs", "fs", "swift", "dart",
        "zig", "php", "sol", "gleam", "res", "v", "sv", "rhai", "s", "y", "rl", "pest", "lalrpop",
    ]),
    (&["#"], &[
        "py", "pyx", "sh", "bash", "zsh", "fish", "ps1", "nu", "pl", "pm", "r", "jl", "ex", "exs", "cr",
        "nim", "coffee", "awk", "tcl", "gd", "rego",
    ]),
    (&["--", "/*", "* "], &["sql", "lua", "hs", "elm", "purs"]),
    (&[";"], &["clj", "cljs", "cljc", "el", "lisp", "scm", "asm", "wat"]),
    (&["%"], &["erl", "hrl"]),
    (&["(*"], &["ml"]),
];

/// Nothing for a test, or for a file that is not code.
pub(super) fn account(tree: &dyn Tree, path: &Utf8Path, lines: &Lines) -> Vec<Skipped> {
    let Some(marks) = comment_marks(tree, path).filter(|_| !holds_no_logic(path)) else {
        return Vec::new();
    };
    let source = Source::new(path, tree.read(path).unwrap_or_default());
    let in_scope = source.lines().filter(|(line, _)| lines.contains(*line));
    let why = "no language or adapter claims it";
    grouped(path, in_scope.map(|(line, text)| (line, why, looks_like_code(text, marks))))
}

fn comment_marks(tree: &dyn Tree, path: &Utf8Path) -> Option<&'static [&'static str]> {
    let Some(extension) = path.extension().map(str::to_ascii_lowercase) else {
        return tree.read(path)?.starts_with(b"#!").then_some(&["#"]);
    };
    Some(LANGUAGES.iter().find(|(_, known)| known.contains(&extension.as_str()))?.0)
}

/// Tests, TypeScript's declarations, and the schema that Rails dumps.
fn holds_no_logic(path: &Utf8Path) -> bool {
    mutate_external::is_test(path)
        || [".d.ts", "structure.sql"].iter().any(|ending| path.as_str().ends_with(ending))
}
