//! What `.config/nextest.toml` says about which tests run, and how.

mod filterset;
mod groups;
mod scripts;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutate_core::Blocked;
use mutate_sandbox::Sandbox;
use toml::{Table, Value};

use self::filterset::{Candidate, Filterset};
pub(super) use self::groups::Share;
use super::conditions::Options;
use super::toolchain::{Toolchain, ask};
use super::workspace::{Member, Workspace};

const FILE: &str = ".config/nextest.toml";

/// The profile in use, on this platform.
pub(super) struct Nextest {
    profile: String,
    chosen: Filterset,
    /// The first that holds for a test counts.
    groups: Vec<(Filterset, Share)>,
    alone: Vec<(Filterset, bool)>,
    /// Each with the tests that it is for.
    scripts: Vec<(Filterset, Vec<String>)>,
}

/// A test binary, as filtersets know it.
pub(super) struct Binary {
    package: String,
    name: String,
    id: String,
    kind: String,
    needs: Vec<String>,
    needed_by: Vec<String>,
}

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
        let needs = |a: &Member, b: &Member| {
            workspace.closure(a.needs(|_| true).chain([&*a.dir])).contains(&*b.dir)
        };
        let names = |keep: &dyn Fn(&Member) -> bool| {
            workspace.members.iter().filter(|it| keep(it)).map(|it| it.name.clone()).collect()
        };
        let (needs, needed_by) = (names(&|it| needs(member, it)), names(&|it| needs(it, member)));
        Self { package, name: name.to_owned(), id, kind: kind.to_owned(), needs, needed_by }
    }

    fn is_in(&self, test: &str, filter: &Filterset) -> bool {
        let Self { package, name: binary, id: binary_id, kind, needs, needed_by } = self;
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
        let config: Table = sandbox
            .checkout()
            .text(&path)
            .parse()
            .map_err(|error| unreadable(format!("{error}")))?;
        let query = [&toolchain.rustc, "--print=cfg", "--target", &toolchain.target];
        let query = toolchain.command(query, &sandbox.checkout().root);
        let options = LazyCell::new(|| Options::parse(&ask(&query).unwrap_or_default()));
        let is_here = |spec: &Value| {
            spec.as_str().is_some_and(|it| it == toolchain.target || options.match_key(it))
        };
        let applies = |rule: &&Value| match rule.get("platform") {
            Some(Value::Table(sides)) => sides.values().all(is_here),
            platform => platform.is_none_or(is_here),
        };
        let profile =
            sandbox.policy().variable("NEXTEST_PROFILE").unwrap_or_else(|| "default".to_owned());
        Self::of(&config, profile, &applies).map(Some).map_err(unreadable)
    }

    fn of(
        config: &Table,
        profile: String,
        applies: &dyn Fn(&&Value) -> bool,
    ) -> Result<Self, String> {
        let profiles = lineage(config, &profile);
        let rules = |key: &'static str| {
            profiles.iter().filter_map(move |it| it.get(key)?.as_array()).flatten().filter(applies)
        };
        let filter = |table: Option<&Value>, key| match table.and_then(|it| it.get(key)?.as_str()) {
            Some(text) => Filterset::parse(text).ok_or(format!("`{text}` is no filterset")),
            None => Ok(Filterset::Constant(true)),
        };
        let first = |key| {
            rules("overrides").chain(profiles.iter().copied()).find(|it| it.get(key).is_some())
        };
        let chosen = filter(first("default-filter"), "default-filter")?;

        let (mut groups, mut alone, mut scripts) = (Vec::new(), Vec::new(), Vec::new());
        let is_serial =
            first("test-threads").is_some_and(|it| it["test-threads"].as_integer() == Some(1));
        alone.extend(is_serial.then_some((Filterset::Constant(true), true)));
        for rule in rules("overrides") {
            if let Some(name) = rule.get("test-group").and_then(Value::as_str) {
                let most = config
                    .get("test-groups")
                    .and_then(|it| it.get(name)?.get("max-threads")?.as_integer());
                let share =
                    most.map_or(Share::Free, |most| Share::Group(name.to_owned(), most as usize));
                groups.push((filter(Some(rule), "filter")?, share));
            }
            // `num-cpus` or `num-test-threads`.
            if let Some(threads) = rule.get("threads-required") {
                alone.push((filter(Some(rule), "filter")?, threads.is_str()));
            }
        }
        let commands = commands(config);
        for rule in rules("scripts") {
            let names = rule
                .get("setup")
                .into_iter()
                .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
            for name in names.filter_map(Value::as_str) {
                let argv = commands
                    .get(name)
                    .cloned()
                    .ok_or(format!("the script `{name}` has no command"))?;
                scripts.push((filter(Some(rule), "filter")?, argv));
            }
        }
        Ok(Self { profile, chosen, groups, alone, scripts })
    }

    pub(super) fn runs(&self, binary: &Binary, test: &str) -> bool {
        binary.is_in(test, &self.chosen)
    }

    pub(super) fn share(&self, binary: &Binary, test: &str) -> Share {
        let holds = |filter: &Filterset| binary.is_in(test, filter);
        match self.alone.iter().find(|it| holds(&it.0)) {
            Some((_, true)) => Share::Alone,
            _ => self.groups.iter().find(|it| holds(&it.0)).map_or(Share::Free, |it| it.1.clone()),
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

/// The setup scripts' command lines, by name.
fn commands(config: &Table) -> BTreeMap<&str, Vec<String>> {
    let tables = [config.get("script"), config.get("scripts").and_then(|it| it.get("setup"))];
    let words = |script: &Value| {
        let command = script.get("command")?;
        match command.get("command-line").unwrap_or(command) {
            Value::String(line) => shlex::split(line),
            list => list.clone().try_into().ok(),
        }
    };
    let scripts = tables.into_iter().flatten().filter_map(Value::as_table).flatten();
    scripts.filter_map(|(name, script)| Some((name.as_str(), words(script)?))).collect()
}
