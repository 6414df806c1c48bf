//! Where a project is, and which tests it has, told from its files alone.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_sandbox::Checkout;

use crate::{GEMFILES, TEST_FOLDERS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Framework {
    /// Minitest and test-unit, whose files are loaded alike.
    Minitest,
    RSpec,
}

impl Framework {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Minitest => "minitest",
            Self::RSpec => "rspec",
        }
    }
}

/// Paths are relative to the checkout's root.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) dir: Utf8PathBuf,
    pub(super) gemfile: Option<Utf8PathBuf>,
    /// Each with the files to load. RSpec, given none, finds its own.
    pub(super) suites: Vec<(Framework, Vec<Utf8PathBuf>)>,
}

impl Layout {
    /// Where `chosen` names files or folders, only the tests in them are loaded.
    pub(super) fn of(checkout: &Checkout, dir: &Utf8Path, chosen: &[Utf8PathBuf]) -> Self {
        let rails = checkout.has(&dir.join("config/application.rb"));
        let wanted = |file: &&Utf8PathBuf| match chosen {
            [] => !(rails && file.starts_with(dir.join("test/system"))),
            _ => chosen.iter().any(|path| file.starts_with(path)),
        };
        let mut files = test_files(checkout, dir);
        let named = chosen.iter().filter(|path| path.starts_with(dir) && is_ruby(path));
        files.extend(named.filter(|path| checkout.has(path)));
        files.sort();
        files.dedup();

        let rspec = uses_rspec(checkout, dir, &files);
        let is_spec = |file: &Utf8PathBuf| {
            rspec && (file.starts_with(dir.join("spec")) || file.as_str().ends_with("_spec.rb"))
        };
        let (specs, tests): (Vec<_>, Vec<_>) =
            files.into_iter().filter(wanted).cloned().partition(is_spec);
        let mut suites = Vec::new();
        if !tests.is_empty() {
            suites.push((Framework::Minitest, tests));
        }
        if rspec && chosen.is_empty() {
            suites.push((Framework::RSpec, Vec::new()));
        } else if !specs.is_empty() {
            suites.push((Framework::RSpec, specs));
        }
        Self { dir: dir.to_owned(), gemfile: gemfile(checkout, dir), suites }
    }
}

/// The nearest folder that is a gem or an application with tests, or else that has tests. One
/// with some of the `chosen` tests comes before any other.
pub(super) fn project_folder<'a>(
    checkout: &Checkout,
    folder: &'a Utf8Path,
    chosen: &[Utf8PathBuf],
) -> &'a Utf8Path {
    let has_tests = |dir: &&Utf8Path| {
        checkout.has(&dir.join(".rspec")) || !test_files(checkout, dir).is_empty()
    };
    let marked = |dir: &Utf8Path| {
        has_gemspec(checkout, dir)
            || GEMFILES.iter().chain(&[".rspec"]).any(|name| checkout.has(&dir.join(name)))
    };
    let has_chosen = |dir: &Utf8Path| {
        let holds = |path| test_files(checkout, dir).iter().any(|file| file.starts_with(path));
        chosen.iter().any(holds)
    };
    let tested = folder.ancestors().filter(has_tests);
    tested.min_by_key(|dir| (!has_chosen(dir), !marked(dir))).unwrap_or(Utf8Path::new(""))
}

/// The folder of the nearest `mutate.toml`, where its `test-command` runs.
pub(super) fn config_folder<'a>(checkout: &Checkout, folder: &'a Utf8Path) -> &'a Utf8Path {
    let configured = |dir: &&Utf8Path| checkout.root.join(dir).join("mutate.toml").is_file();
    folder.ancestors().find(configured).unwrap_or(Utf8Path::new(""))
}

/// Those in the usual folders, or failing that those beside the code.
pub(super) fn test_files<'a>(checkout: &'a Checkout, dir: &Utf8Path) -> Vec<&'a Utf8PathBuf> {
    let inside = checkout.files.iter().filter(|file| named_as_test(file));
    let inside: Vec<_> = inside.filter_map(|f| Some((f, f.strip_prefix(dir).ok()?))).collect();
    let in_test_folder = |path: &Utf8Path| {
        let support = ["dummy", "fixtures", "support"];
        let mut parts = path.iter();
        parts.next().is_some_and(|top| TEST_FOLDERS.contains(&top))
            && !parts.next().is_some_and(|next| support.contains(&next))
    };
    let select = |keep: &dyn Fn(&Utf8Path) -> bool| -> Vec<_> {
        inside.iter().filter(|(_, path)| keep(path)).map(|(file, _)| *file).collect()
    };
    let usual = select(&in_test_folder);
    let in_tests = dir.file_name().is_some_and(|name| TEST_FOLDERS.contains(&name));
    if usual.is_empty() && !in_tests { select(&|path| path.iter().count() == 1) } else { usual }
}

fn named_as_test(file: &Utf8Path) -> bool {
    let Some(stem) = file.file_stem().filter(|_| is_ruby(file)) else { return false };
    let prefixed = ["test_", "spec_", "tc_"].iter().any(|prefix| stem.starts_with(prefix));
    let helper = ["test_helper", "test_helpers", "spec_helper", "test_case"].contains(&stem);
    stem.ends_with("_test") || stem.ends_with("_spec") || (prefixed && !helper)
}

/// Minitest's specs have the same names as RSpec's, and say that they are Minitest's.
fn uses_rspec(checkout: &Checkout, dir: &Utf8Path, files: &[&Utf8PathBuf]) -> bool {
    let spec = files.iter().find(|file| file.as_str().ends_with("_spec.rb"));
    let helpers = ["spec/spec_helper.rb", "spec/helper.rb", "test/test_helper.rb"];
    let by_text = |spec: &&Utf8PathBuf| {
        let top = spec.strip_prefix(dir).ok().and_then(|path| path.iter().next());
        let near = helpers.iter().filter(|path| top.is_some_and(|top| path.starts_with(top)));
        let paths = near.map(|path| dir.join(path)).chain([spec.to_path_buf()]);
        let texts: String = paths.map(|path| checkout.text(&path)).collect();
        texts.contains("RSpec") || !(texts.contains("minitest") || top == Some("test"))
    };
    checkout.has(&dir.join(".rspec")) || spec.is_some_and(by_text)
}

/// Its own, or for one gem among several, the repository's.
fn gemfile(checkout: &Checkout, dir: &Utf8Path) -> Option<Utf8PathBuf> {
    let folders = dir.ancestors().take(if has_gemspec(checkout, dir) { usize::MAX } else { 1 });
    let mut candidates = folders.flat_map(|folder| GEMFILES.map(|name| folder.join(name)));
    candidates.find(|path| checkout.has(path))
}

fn has_gemspec(checkout: &Checkout, dir: &Utf8Path) -> bool {
    checkout.files.iter().any(|f| f.extension() == Some("gemspec") && f.parent() == Some(dir))
}

fn is_ruby(path: &Utf8Path) -> bool {
    path.extension() == Some("rb")
}
