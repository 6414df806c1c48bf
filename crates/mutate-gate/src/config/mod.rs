//! `mutate.toml`. Every key here is released: add, and never rename.

mod document;
mod loosening;
mod pattern;
mod policy;
mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_engine::Allowance;
use serde::Deserialize;

pub(crate) use document::Document;
pub(crate) use pattern::Pattern;
pub(crate) use policy::Policy;
pub use values::Threshold;
use values::{Argv, Operators, Size, Time};

pub(crate) const FILE: &str = "mutate.toml";
pub(crate) const IGNORE_FILE: &str = "mutate-ignore.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Config {
    /// Where the file is, from the checkout's root. None when there is no file.
    #[serde(skip)]
    pub(crate) path: Option<Utf8PathBuf>,
    threshold: Threshold,
    include: Option<Vec<Pattern>>,
    exclude: Vec<Pattern>,
    operators: Operators,
    new_ignores: NewIgnores,
    pub(crate) limits: Limits,
    pub(crate) sandbox: Sandbox,
    pub(crate) rust: mutate_rust::Settings,
    pub(crate) ruby: mutate_ruby::Settings,
    pub(crate) adapters: BTreeMap<String, Adapter>,
}

impl Config {
    pub(crate) fn parse(document: &Document) -> Result<Self, Blocked> {
        Ok(Self { path: Some(document.path.clone()), ..document.parse()? })
    }

    /// Where its globs and commands start, from the checkout's root.
    pub(crate) fn folder(&self) -> &Utf8Path {
        self.path.as_deref().and_then(Utf8Path::parent).unwrap_or("".into())
    }

    fn includes(&self, path: &Utf8Path) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(self.folder(), path);
        self.include.as_ref().is_none_or(|patterns| patterns.iter().any(matches))
    }

    fn admits(&self, path: &Utf8Path) -> bool {
        self.includes(path) && !self.exclude.iter().any(|glob| glob.matches(self.folder(), path))
    }

    /// Each pattern, with the key that holds it.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = (&'static str, &Pattern)> {
        let include = self.include.iter().flatten().map(|pattern| ("include", pattern));
        let exclude = self.exclude.iter().map(|pattern| ("exclude", pattern));
        let files = self.adapters.values().flat_map(|adapter| &adapter.files);
        include.chain(exclude).chain(files.map(|pattern| ("files", pattern)))
    }
}

/// The nearest file called `name`, from `dir` up to the checkout's root.
pub(crate) fn nearest(
    dir: &Utf8Path,
    name: &str,
    read: impl Fn(&Utf8Path) -> Result<Option<Vec<u8>>, Blocked>,
) -> Result<Option<(Utf8PathBuf, Vec<u8>)>, Blocked> {
    for path in dir.ancestors().map(|folder| folder.join(name)) {
        if let Some(bytes) = read(&path)? {
            return Ok(Some((path, bytes)));
        }
    }
    Ok(None)
}

/// A file such as `Mutate.toml`, from `dir` up to the checkout's root, would be passed over.
pub(crate) fn refuse_near_names(dir: &Utf8Path, files: &[Utf8PathBuf]) -> Result<(), Blocked> {
    for path in files.iter().filter(|path| path.parent().is_some_and(|it| dir.starts_with(it))) {
        let name = path.file_name().unwrap_or_default();
        let is_like = |it: &&str| name.replace('_', "-").eq_ignore_ascii_case(it);
        let meant = [FILE, IGNORE_FILE].into_iter().find(is_like);
        if let Some(meant) = meant.filter(|it| !files.contains(&path.with_file_name(it))) {
            let problem = format!("a file called `{name}` is not read");
            return Err(Blocked::Config {
                path: path.clone(),
                line: 1,
                problem,
                fix: format!("Rename it to `{meant}`."),
            });
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum NewIgnores {
    #[default]
    Allow,
    Review,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(crate) struct Limits {
    time: Time,
    memory: Size,
    output: Size,
    baseline_time: Time,
    pub(crate) build_time: Time,
    pub(crate) cache_size: Size,
}

impl Default for Limits {
    fn default() -> Self {
        let allowance = Allowance::default();
        Self {
            time: Time(allowance.time),
            memory: Size(allowance.memory),
            output: Size(allowance.written),
            baseline_time: Time(allowance.baseline_time),
            build_time: Time(Duration::from_secs(30 * 60)),
            cache_size: Size(10 << 30),
        }
    }
}

impl Limits {
    pub(crate) fn allowance(&self) -> Allowance {
        Allowance {
            time: self.time.0,
            memory: self.memory.0,
            written: self.output.0,
            baseline_time: self.baseline_time.0,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct Sandbox {
    pub(crate) confine: Option<bool>,
    pub(crate) writable: Vec<Utf8PathBuf>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) setup: Vec<String>,
    pub(crate) teardown: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "AdapterTable")]
pub(crate) struct Adapter {
    pub(crate) files: Vec<Pattern>,
    pub(crate) command: Vec<String>,
    /// None keeps the built-in Ruby runner.
    pub(crate) test_command: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct AdapterTable {
    files: Vec<Pattern>,
    command: Argv,
    test_command: Option<Argv>,
    runner: Option<BuiltInRunner>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BuiltInRunner {
    Ruby,
}

impl TryFrom<AdapterTable> for Adapter {
    type Error = &'static str;

    fn try_from(table: AdapterTable) -> Result<Self, Self::Error> {
        if table.test_command.is_some() == table.runner.is_some() {
            return Err(
                "this adapter needs one way to run its tests. Give it either `test-command` or `runner = \"ruby\"`.",
            );
        }
        let test_command = table.test_command.map(|command| command.0);
        Ok(Self { files: table.files, command: table.command.0, test_command })
    }
}
