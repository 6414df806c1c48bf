//! nextest's setup scripts: how they are defined, and running in a build dir those that some test needs.

use std::collections::BTreeMap;
use std::fs;

use mutate_core::{Blocked, Test};
use mutate_sandbox::Command;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::filterset::Filterset;
use super::prepared::{Prepared, SETUP, Variables};
use super::{Binary, FILE, Nextest};
use crate::runner::build_dir::BuildDir;
use crate::runner::callback::RUSTC;
use crate::runner::cargo::Cargo;
use crate::runner::catalogue::Entry;
use crate::runner::{cannot, lock};

pub(super) struct Script {
    pub(super) name: String,
    argv: Vec<String>,
    relative_to: Option<String>,
    env: Variables,
    /// The tests that it is for, by each rule that names it.
    pub(super) filters: Vec<Filterset>,
}

/// Scripts run in the order of the file, which only the names' places tell.
type Definitions = BTreeMap<Spanned<String>, Value>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    /// Where they stood before nextest 0.9.98.
    script: Definitions,
    scripts: Kinds,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kinds {
    setup: Definitions,
}

/// The scripts of a config, in the order in which they run.
pub(super) fn defined(config: &str) -> Result<Vec<Script>, String> {
    let Tables { script, scripts } = toml::from_str(config).map_err(|error| error.to_string())?;
    let mut all = Vec::from_iter(script.into_iter().chain(scripts.setup));
    all.sort_by_key(|(name, _)| name.span().start);
    let read = |(name, table): (Spanned<String>, Value)| {
        Script::read(name.get_ref(), &table).ok_or(format!("the script `{name}` has no command"))
    };
    all.into_iter().map(read).collect()
}

impl Script {
    fn read(name: &str, table: &Value) -> Option<Self> {
        let command = table.get("command")?;
        let argv = match command.get("command-line").unwrap_or(command) {
            Value::String(line) => shlex::split(line),
            list => list.clone().try_into().ok(),
        };
        Some(Self {
            name: name.to_owned(),
            argv: argv.filter(|argv| !argv.is_empty())?,
            relative_to: command.get("relative-to").and_then(Value::as_str).map(String::from),
            env: command
                .get("env")
                .map_or(Ok(Variables::new()), |it| it.clone().try_into())
                .ok()?,
            filters: Vec::new(),
        })
    }

    pub(super) fn is_for(&self, binary: &Binary, test: &str) -> bool {
        self.filters.iter().any(|filter| binary.is_in(test, filter))
    }
}

impl<'a> Cargo<'a> {
    /// The places of the scripts that a test of this run needs. None are known before the first build.
    fn needed_scripts(&self) -> Vec<usize> {
        let (Some(nextest), Some(catalogue)) = (&self.nextest, self.catalogue.get()) else {
            return Vec::new();
        };
        let is_chosen = |Test { file, .. }: &&Test| {
            let holds = |path| file.as_ref().is_none_or(|file| file.starts_with(path));
            self.tests.is_empty() || self.tests.iter().any(holds)
        };
        let needs = |entry: &Entry, script: &Script| {
            let mut names = entry.tests.iter().filter(is_chosen).flat_map(|it| entry.names_of(it));
            entry.ready.binary.as_ref().is_some_and(|it| names.any(|name| script.is_for(it, name)))
        };
        let scripts = nextest.scripts.iter().enumerate();
        let needed =
            scripts.filter(|(_, it)| catalogue.suites.iter().any(|entry| needs(entry, it)));
        needed.map(|(place, _)| place).collect()
    }

    pub(in crate::runner) fn awaits_scripts(&self, build_dir: &BuildDir<'a>) -> bool {
        lock(&build_dir.prepared).is_none() && !self.needed_scripts().is_empty()
    }

    /// Runs them in a build dir that is built and holds no mutant, unless that is done.
    pub(in crate::runner) fn run_scripts(
        &self,
        build_dir: &BuildDir<'a>,
        worker: usize,
    ) -> Result<(), Blocked> {
        let Some(nextest) = self.nextest.as_ref().filter(|_| self.awaits_scripts(build_dir)) else {
            return Ok(());
        };
        let mut worker_dir = self.sandbox.worker_dir(worker)?;
        let mut run = |place: usize| {
            let (script, output) = (&nextest.scripts[place], build_dir.tools().join("nextest-env"));
            fs::write(&output, "").map_err(cannot("write", &output))?;
            let command =
                self.script_command(nextest, script, build_dir).env("NEXTEST_ENV", output.as_str());
            let hint = format!("the setup script `{}` in {FILE}", script.name);
            let ran = worker_dir.set_up(&command, &hint);
            let text = fs::read_to_string(&output).map_err(cannot("read", &output));
            // It may hold a password.
            fs::remove_file(&output).ok();
            Ok((place, exported(&ran.and(text)?, &hint)?))
        };
        // A script may reset a database that the tests of another build dir are using.
        let variables: Result<_, Blocked> = {
            let _no_test_runs = SETUP.write();
            self.needed_scripts().into_iter().map(&mut run).collect()
        };
        *lock(&build_dir.prepared) = Some(Prepared { variables: variables?, _daemons: worker_dir });
        build_dir.keep_what_is_there();
        build_dir.copy.settle()
    }

    fn script_command(
        &self,
        nextest: &Nextest,
        script: &Script,
        build_dir: &BuildDir<'_>,
    ) -> Command {
        let mut argv = script.argv.clone();
        match script.relative_to.as_deref() {
            Some("target") => argv[0] = build_dir.target().join(&argv[0]).into(),
            Some("workspace-root") => argv[0] = build_dir.root.join(&argv[0]).into(),
            _ => {}
        }
        // A Cargo that the script starts must build here, and be able to compile the switches.
        let mut command = self
            .toolchain
            .command(argv, &build_dir.root)
            .env("CARGO_TARGET_DIR", build_dir.target())
            .env("CARGO_BUILD_BUILD_DIR", build_dir.target())
            .env("RUSTC_WRAPPER", build_dir.tools().join(RUSTC));
        let configured = self.toolchain.env.iter();
        let configured =
            configured.map(|(name, it)| (name.clone(), self.in_copy(build_dir, it.clone())));
        let mut suites = self.catalogue.get().into_iter().flat_map(|catalogue| &catalogue.suites);
        let launch = suites.find(|it| it.ready.binary.is_some()).map(|it| &it.ready.launch);
        let variables = configured.chain(script.env.clone());
        let variables = variables
            .chain(launch.into_iter().flat_map(|it| self.of_the_run(nextest, build_dir, it)));
        command.env.extend(variables.map(|(name, value)| (name, Some(value))));
        command
    }
}

/// The variables in what a script wrote to `NEXTEST_ENV`.
fn exported(text: &str, script: &str) -> Result<Variables, Blocked> {
    let pair = |(number, line): (usize, &str)| match line.split_once('=') {
        Some((name, value)) if !name.starts_with("NEXTEST") => Ok((name.into(), value.into())),
        _ => Err(Blocked::Environment {
            problem: format!("line {number} of what {script} wrote to NEXTEST_ENV is not valid"),
            fix: "Write `NAME=value` on each line, with no name that starts with NEXTEST.".into(),
        }),
    };
    (1..).zip(text.lines()).map(pair).collect()
}
