//! What `.config/nextest.toml` says about which tests run, and how.

mod filterset;
mod prepared;
mod scripts;
mod variables;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use camino::Utf8Path;
use mutate_core::{Blocked, Concurrency};
use mutate_sandbox::Sandbox;
use toml::{Table, Value};

use self::filterset::{Candidate, Filterset};
use self::scripts::Script;
use super::conditions::Options;
use super::toolchain::{Toolchain, ask};
use super::workspace::{Member, Workspace};

pub(super) use self::prepared::{Prepared, SETUP};
pub(super) use self::variables::Attempt;

const FILE: &str = ".config/nextest.toml";

/// The profile in use, on this platform.
pub(super) struct Nextest {
    profile: String,
    chosen: Filterset,
    /// The first that holds for a test counts.
    groups: Vec<(Filterset, Concurrency)>,
    alone: Vec<(Filterset, bool)>,
    /// In the order in which they run.
    scripts: Vec<Script>,
    /// The required version and the recommended one.
    versions: [String; 2],
}

/// A test binary, as filtersets know it.
pub(super) struct Binary {
    package: String,
    name: String,
    id: String,
    kind: String,
    needs: Vec<String>,
    needed_by: Vec<String>,
    /// The programs of its package whose paths it is told.
    programs: Vec<String>,
}

/// Whether a rule's `platform` holds for the tests that are built for the host, and for the target.
type Sides = [bool; 2];

impl Binary {
    /// `kind` is Cargo's, and `name` the target's.
    pub(super) fn new(workspace: &Workspace, member: &Member, kind: &str, name: &str) -> Self {
        let package = member.name.clone();
        let (kind, id) = match kind {
            "test" => (kind, format!("{package}::{name}")),
            "bin" | "example" | "bench" => (kind, format!("{package}::{kind}/{name}")),
            "proc-macro" => (kind, package.clone()),
            _ => ("lib", package.clone()),
        };
        let needs =
            |a: &Member, b: &Member| workspace.closure_by(|_| true, [&*a.dir]).contains(&*b.dir);
        let names = |keep: &dyn Fn(&Member) -> bool| {
            workspace.members.iter().filter(|it| keep(it)).map(|it| it.name.clone()).collect()
        };
        let (needs, needed_by) = (names(&|it| needs(member, it)), names(&|it| needs(it, member)));
        let programs = member.binaries.iter().filter(|_| matches!(kind, "test" | "bench"));
        let (name, kind, programs) =
            (name.to_owned(), kind.to_owned(), programs.cloned().collect());
        Self { package, name, id, kind, needs, needed_by, programs }
    }

    fn is_in(&self, test: &str, filter: &Filterset) -> bool {
        let Self { package, name: binary, id: binary_id, kind, needs, needed_by, .. } = self;
        filter.holds(&Candidate { test, package, binary, binary_id, kind, needs, needed_by })
    }
}

impl Nextest {
    /// None for a workspace, at `root`, that does not use it.
    pub(super) fn read(
        sandbox: &Sandbox,
        root: &Utf8Path,
        toolchain: &Toolchain,
    ) -> Result<Option<Self>, Blocked> {
        let path = root.join(FILE);
        if !sandbox.checkout().has(&path) {
            return Ok(None);
        }
        let unreadable = |why: String| Blocked::Environment {
            problem: format!("cannot read {path}: {why}"),
            fix: "Check it with `cargo nextest list`.".to_owned(),
        };
        let options = |platform: &str| {
            let query = [&toolchain.rustc, "--print=cfg", "--target", platform];
            let query = toolchain.command(query, &sandbox.checkout().root);
            Options::parse(&ask(&query).unwrap_or_default())
        };
        let platforms = [&toolchain.host, &toolchain.target];
        let [host, target] = platforms.map(|name| (name, LazyCell::new(move || options(name))));
        let sides = |rule: &Value| {
            let platform = rule.get("platform");
            let holds = |spec: Option<&Value>, is_host: bool| {
                let (name, options) = if is_host { &host } else { &target };
                spec.and_then(Value::as_str).is_none_or(|it| it == *name || options.match_key(it))
            };
            let of_target = platform.map(|it| it.get("target").unwrap_or(it));
            let is_host_right = holds(platform.and_then(|it| it.get("host")), true);
            [true, false].map(|is_host| is_host_right && holds(of_target, is_host))
        };
        let profile =
            sandbox.policy().variable("NEXTEST_PROFILE").unwrap_or_else(|| "default".to_owned());
        Self::of(&sandbox.checkout().text(&path), profile, &sides).map(Some).map_err(unreadable)
    }

    fn of(text: &str, profile: String, sides: &dyn Fn(&Value) -> Sides) -> Result<Self, String> {
        let config: &Table = &text.parse().map_err(|error| format!("{error}"))?;
        let profiles = lineage(config, &profile);
        let rules = |key: &'static str| {
            profiles.iter().filter_map(move |it| it.get(key)?.as_array()).flatten()
        };
        let filter = |table: Option<&Value>, key| match table.and_then(|it| it.get(key)?.as_str()) {
            Some(text) => Filterset::parse(text).ok_or(format!("`{text}` is no filterset")),
            None => Ok(Filterset::Constant(true)),
        };
        let tests_of = |rule: &Value| filter(Some(rule), "filter").map(|it| it.on(sides(rule)));
        let first = |key| {
            let overrides = rules("overrides").filter(|rule| sides(rule)[1]);
            overrides.chain(profiles.iter().copied()).find(|it| it.get(key).is_some())
        };
        let chosen = filter(first("default-filter"), "default-filter")?;

        let (mut groups, mut alone) = (Vec::new(), Vec::new());
        let is_serial =
            first("test-threads").is_some_and(|it| it["test-threads"].as_integer() == Some(1));
        alone.extend(is_serial.then_some((Filterset::Constant(true), true)));
        for rule in rules("overrides") {
            if let Some(name) = rule.get("test-group").and_then(Value::as_str) {
                let most = config
                    .get("test-groups")
                    .and_then(|it| it.get(name)?.get("max-threads")?.as_integer());
                let share = match name {
                    "@global" => Concurrency::Free,
                    _ => Concurrency::Group(
                        name.to_owned(),
                        most.map_or(usize::MAX, |it| it as usize),
                    ),
                };
                groups.push((tests_of(rule)?, share));
            }
            // `num-cpus` or `num-test-threads`.
            if let Some(threads) = rule.get("threads-required") {
                alone.push((tests_of(rule)?, threads.is_str()));
            }
        }
        let mut scripts = scripts::defined(text)?;
        for rule in rules("scripts") {
            let names = rule
                .get("setup")
                .into_iter()
                .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
            for name in names.filter_map(Value::as_str) {
                let script = scripts.iter_mut().find(|it| it.name == name);
                script
                    .ok_or(format!("no script is called `{name}`"))?
                    .filters
                    .push(tests_of(rule)?);
            }
        }
        scripts.retain(|script| !script.filters.is_empty());
        let version = config.get("nextest-version");
        let required = version.map(|it| it.get("required").unwrap_or(it));
        let versions = [required, version.and_then(|it| it.get("recommended"))]
            .map(|it| it.and_then(Value::as_str).unwrap_or("none").to_owned());
        Ok(Self { profile, chosen, groups, alone, scripts, versions })
    }

    pub(super) fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    fn group(&self, binary: &Binary, test: &str) -> Option<&str> {
        match self.groups.iter().find(|it| binary.is_in(test, &it.0))? {
            (_, Concurrency::Group(name, _)) => Some(name),
            _ => None,
        }
    }

    pub(super) fn runs(&self, binary: &Binary, test: &str) -> bool {
        binary.is_in(test, &self.chosen)
    }

    pub(super) fn concurrency(&self, binary: &Binary, test: &str) -> Concurrency {
        let holds = |filter: &Filterset| binary.is_in(test, filter);
        match self.alone.iter().find(|it| holds(&it.0)) {
            Some((_, true)) => Concurrency::Alone,
            _ => self
                .groups
                .iter()
                .find(|it| holds(&it.0))
                .map_or(Concurrency::Free, |it| it.1.clone()),
        }
    }
}

/// A profile, and then those that it inherits from.
fn lineage<'c>(config: &'c Table, profile: &str) -> Vec<&'c Value> {
    let (mut seen, mut tables, mut name) = (BTreeSet::new(), Vec::new(), profile.to_owned());
    while seen.insert(name.clone()) {
        let table = config.get("profile").and_then(|it| it.get(&name));
        name = table.and_then(|it| it.get("inherits")?.as_str()).unwrap_or("default").to_owned();
        tables.extend(table);
    }
    tables
}
