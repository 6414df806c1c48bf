//! Whether anything that a test command runs could load a file, going by names alone.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::test_files::is_test;

/// On a line with one of these, any word may name a file.
const LOADERS: &[&str] = &[
    "autoload",
    "from",
    "import",
    "import_module",
    "include",
    "load",
    "require",
    "require_once",
    "require_relative",
    "source",
    "use",
    "using",
];

/// Files that go by the name of their folder.
const FOLDER_FILES: &[&str] = &["__init__", "__main__", "index", "init", "mod"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Mention {
    None,
    /// Says where.
    Outright(String),
    /// Only from inside a function or a branch of this file, or of what that loads in turn.
    OnDemand(Utf8PathBuf),
}

/// Follows mentions from `command` and the test files, through files of `target`'s kind.
pub(crate) fn of(
    target: &Utf8Path,
    command: &[String],
    files: &[Utf8PathBuf],
    read: impl Fn(&Utf8Path) -> String,
) -> Mention {
    let target_name = name_of(target);
    let mut names: HashSet<_> = command.iter().flat_map(|part| words(part)).map(folded).collect();
    if names.contains(&target_name) {
        return Mention::Outright("the test command names it".to_owned());
    }
    let is_run =
        |file: &Utf8Path| command.iter().any(|c| file.ends_with(c.trim_start_matches("./")));
    let is_root = |file: &Utf8Path| is_test(file) || is_run(file);
    let related =
        files.iter().filter(|file| file.extension() == target.extension() || is_root(file));
    let mut unread: Vec<_> = related.filter(|file| *file != target).collect();
    let mut on_demand = HashMap::new();
    let is_loaded =
        |file: &Utf8Path, names: &HashSet<_>| is_root(file) || names.contains(&name_of(file));
    while let Some(at) = unread.iter().position(|file| is_loaded(file, &names)) {
        let file = unread.remove(at);
        for line in read(file).lines() {
            match is_on_demand(line) && !is_root(file) {
                true => on_demand.extend(mentioned(line).into_iter().map(|name| (name, file))),
                false => names.extend(mentioned(line)),
            }
        }
        if names.contains(&target_name) {
            return Mention::Outright(format!("{file} mentions it"));
        }
    }
    while let Some(at) = unread.iter().position(|file| on_demand.contains_key(&name_of(file))) {
        let file = unread.remove(at);
        let loader = on_demand[&name_of(file)];
        on_demand.extend(read(file).lines().flat_map(mentioned).map(|name| (name, loader)));
    }
    on_demand
        .get(&target_name)
        .map_or(Mention::None, |loader| Mention::OnDemand(loader.to_path_buf()))
}

/// An indented word by itself continues a list of imports.
fn is_on_demand(line: &str) -> bool {
    line.starts_with([' ', '\t']) && words(line).count() > 1
}

/// Away from a loader, a word counts when it is alone (a list of imports), capitalised (an
/// autoloaded constant) or the stem of a quoted file name. So `runner.main()` names no `main.py`.
fn mentioned(line: &str) -> Vec<String> {
    let all = words(line).count() == 1 || words(line).any(|word| LOADERS.contains(&word));
    let plain = words(line).filter(|word| all || word.starts_with(char::is_uppercase));
    let quoted =
        line.split(['"', '\'']).skip(1).step_by(2).filter(|text| text.contains(['.', '/']));
    plain.chain(quoted.flat_map(words)).map(folded).collect()
}

fn name_of(file: &Utf8Path) -> String {
    let stem = file.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
    let folder = file.parent().and_then(Utf8Path::file_name);
    let name = folder.filter(|_| FOLDER_FILES.contains(&stem)).unwrap_or(stem);
    folded(words(name).last().unwrap_or(name))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The same for `LineItem` and `line_item`.
fn folded(word: &str) -> String {
    word.replace('_', "").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: &[(&str, &str)] = &[
        ("bin/check", "python3 -m doctest 'docs/guide.py'"),
        ("tests/test_cart.py", "from shop.cart import (\n  tax,\n)\nLineItem()\nunittest.main()"),
        ("shop/cart.py", "import stock\ndef undo():\n  import refunds"),
        ("shop/refunds.py", "import ledger"),
        ("shop/unused.py", "import orphan"),
    ];

    #[test]
    fn a_file_is_loaded_nowhere_only_if_no_chain_of_mentions_leads_to_it() {
        let files: Vec<_> = FILES.iter().map(|(path, _)| Utf8PathBuf::from(path)).collect();
        let read = |path: &Utf8Path| FILES.iter().find(|(name, _)| path == *name).unwrap().1.into();
        let command = ["./bin/check", "extra.py"].map(String::from);
        for (target, because) in [
            ("shop/cart.py", Some("tests/test_cart.py mentions it")),
            ("shop/__init__.py", Some("tests/test_cart.py mentions it")),
            ("shop/tax.py", Some("tests/test_cart.py mentions it")),
            ("shop/line_item.py", Some("tests/test_cart.py mentions it")),
            ("shop/stock.py", Some("shop/cart.py mentions it")),
            ("docs/guide.py", Some("bin/check mentions it")),
            ("extra.py", Some("the test command names it")),
            ("shop/orphan.py", None),
            ("shop/main.py", None),
        ] {
            let expected = because.map_or(Mention::None, |why| Mention::Outright(why.to_owned()));
            assert_eq!(of(target.into(), &command, &files, read), expected, "{target}");
        }
        for target in ["shop/refunds.py", "shop/ledger.py"] {
            let expected = Mention::OnDemand("shop/cart.py".into());
            assert_eq!(of(target.into(), &command, &files, read), expected, "{target}");
        }
    }

    /// Whether a test of this text may load `target`, beside a note that names every file.
    fn may_load(text: &str, target: &str) -> bool {
        let files = ["tests/a.py", "cart.txt", target].map(Utf8PathBuf::from);
        let read = |path: &Utf8Path| if path == "tests/a.py" { text } else { "import tax" }.into();
        of(target.into(), &[], &files, read) != Mention::None
    }

    #[test]
    fn a_name_counts_beside_a_loader_or_in_a_quoted_path() {
        let loaders = "autoload from import import_module include load require require_once \
            require_relative source use using";
        for loader in loaders.split_whitespace() {
            assert!(may_load(&format!("x = {loader}(tax)"), "tax.py"), "{loader}");
        }
        for text in ["run(\"tax.py\")", "run('lib/tax')", "run('a', 'b', 'tax.py')", "x = Tax"] {
            assert!(may_load(text, "tax.py"), "{text}");
        }
        for text in ["x = tax", "x = taX", "run('tax')", "run('a', tax.py, 'b')", "import cart"] {
            assert!(!may_load(text, "tax.py"), "{text}");
        }
    }

    #[test]
    fn an_entry_file_goes_by_its_folder() {
        for stem in ["__init__", "__main__", "index", "init", "mod"] {
            assert!(may_load("import shop", &format!("shop/{stem}.py")), "{stem}");
        }
    }
}
