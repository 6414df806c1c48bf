//! The project's compiler, and the few Cargo settings that our callbacks take the place of.

use std::collections::BTreeMap;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_sandbox::{Command, Exit, Sandbox, converse};
use toml::{Table, Value};

use super::conditions::Options;
use super::faults::missing;
use super::{Settings, faults};

/// Rustup may have to install a toolchain first.
const PATIENCE: Duration = Duration::from_secs(600);

/// Cargo itself refuses files that include each other.
const MOST_INCLUDES: usize = 8;

#[derive(Clone)]
pub(super) struct Toolchain {
    /// What `rustc -vV` prints.
    pub(super) version: String,
    /// The variable that sets the test runner for the target.
    pub(super) runner_variable: String,
    /// The words that go before a test binary.
    pub(super) runner: Vec<String>,
    pub(super) wrapper: Option<String>,
    pub(super) rustdoc: String,
    /// The compiler itself, behind any proxy.
    pub(super) rustc: String,
    /// The platform that it runs on.
    pub(super) host: String,
    /// The platform that it compiles for.
    pub(super) target: String,
    /// Cargo must be told of it, since its config names another, or several.
    pub(super) names_target: bool,
    /// What `[env]` in Cargo's config adds to the environment.
    pub(super) env: BTreeMap<String, String>,
    /// Rustup's name for it. An override for the checkout's folder does not hold in a copy.
    name: Option<String>,
}

impl Toolchain {
    /// As Cargo would find it from `dir`, with the user's `test-args`.
    pub(super) fn of(
        sandbox: &Sandbox,
        dir: &Utf8Path,
        settings: &Settings,
    ) -> Result<Self, Blocked> {
        let config = Config::read(sandbox, dir, &settings.values("--config"));
        let program = |name| config.command(&["build", name]).and_then(|w| w.into_iter().next());
        let rustc = sandbox.policy().variable("RUSTC").or_else(|| program("rustc"));
        let rustc = rustc.as_deref().unwrap_or("rustc");
        let query = |option| ask_tool(&Command::new([rustc, option], dir));
        let (version, sysroot) = rayon::join(|| query("-vV"), || query("--print=sysroot"));
        let (version, sysroot) = (version?, sysroot?);
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or("");
        let given = Vec::from_iter(settings.values("--target").into_iter().map(String::from));
        let names_target = !given.is_empty();
        let targets = if names_target { Some(given) } else { config.command(&["build", "target"]) };
        let targets = targets.unwrap_or_default();
        // Of several, the tests of the host are the likeliest to run.
        let has_host = targets.iter().any(|it| it == host || it == "host-tuple");
        let target = match targets.first().filter(|_| !has_host) {
            Some(file) if file.ends_with(".json") => &dir.join(file).into_string(),
            target => target.map_or(host, String::as_str),
        };
        // A file that describes a target lends it its name.
        let key =
            target.strip_suffix(".json").and_then(|it| it.rsplit('/').next()).unwrap_or(target);

        let mut runner = config.command(&["target", key, "runner"]);
        let conditional = config.conditional_runners();
        if runner.is_none() && !conditional.is_empty() {
            let printed = ask_tool(&Command::new([rustc, "--print=cfg", "--target", target], dir))?;
            let options = Options::parse(&printed);
            let key = conditional.into_iter().find(|key| options.match_key(key));
            runner = key.and_then(|key| config.command(&["target", key, "runner"]));
        }
        let wrapper =
            sandbox.policy().variable("RUSTC_WRAPPER").or_else(|| program("rustc-wrapper"));
        let rustdoc = sandbox.policy().variable("RUSTDOC").or_else(|| program("rustdoc"));
        Ok(Self {
            runner_variable: variable_for(&["target", key, "runner"]),
            runner: runner.unwrap_or_default(),
            wrapper: wrapper.filter(|wrapper| !wrapper.is_empty()),
            rustdoc: rustdoc.unwrap_or_else(|| "rustdoc".into()),
            rustc: format!("{}/bin/rustc", sysroot.trim()),
            name: sysroot.trim().rsplit_once("rustup/toolchains/").map(|(_, name)| name.into()),
            host: host.to_owned(),
            target: target.to_owned(),
            names_target: names_target || targets.len() > 1,
            env: config.env(),
            version,
        })
    }

    /// A command that uses this toolchain, wherever it runs.
    pub(super) fn command(
        &self,
        argv: impl IntoIterator<Item = impl Into<String>>,
        dir: &Utf8Path,
    ) -> Command {
        let mut command = Command::new(argv, dir);
        command.env.extend(self.name.clone().map(|name| ("RUSTUP_TOOLCHAIN".into(), Some(name))));
        command
    }

    /// The `95` of Rust 1.95.
    pub(super) fn release(&self) -> u32 {
        self.version.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(0)
    }
}

/// The standard output of a tool that only reads.
pub(super) fn ask(command: &Command) -> Result<String, Blocked> {
    let reply = converse(command, &[], PATIENCE, 1 << 28)?;
    match reply.exit {
        Exit::Code(0) => Ok(String::from_utf8_lossy(&reply.stdout).into_owned()),
        Exit::NotStarted(reason) => Err(missing(&command.argv[0], &reason)),
        Exit::Code(_) => Err(faults::in_words(&reply.stderr)
            .unwrap_or(Blocked::BuildFailed { output: reply.stderr })),
        _ => {
            Err(Blocked::io(format!("run `{}`", command.argv[0]), "it was killed, or did not end"))
        }
    }
}

/// The same for a question about the tool itself, which no project's code can make fail.
pub(super) fn ask_tool(command: &Command) -> Result<String, Blocked> {
    ask(command).map_err(|blocked| match blocked {
        Blocked::BuildFailed { output } => Blocked::Environment {
            problem: format!("`{}` fails", command.argv.join(" ")),
            fix: format!("Install the project's toolchain and target, then run again.\n{output}"),
        },
        _ => blocked,
    })
}

fn variable_for(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_")).to_uppercase().replace(['-', '.'], "_")
}

struct Config<'a> {
    sandbox: &'a Sandbox,
    dir: &'a Utf8Path,
    /// The strongest first, each with the folder that its paths start from.
    files: Vec<(Utf8PathBuf, Table)>,
    /// How many of those come from `--config`, and so are stronger than the environment.
    given: usize,
}

impl<'a> Config<'a> {
    /// A file that does not parse is left for Cargo to report.
    fn read(sandbox: &'a Sandbox, dir: &'a Utf8Path, given: &[&str]) -> Self {
        let mut config = Self { sandbox, dir, files: Vec::new(), given: 0 };
        for value in given.iter().rev() {
            match value.parse() {
                Ok(table) => config.files.push((dir.to_owned(), table)),
                Err(_) => drop(config.add(&dir.join(value), MOST_INCLUDES)),
            }
        }
        config.given = config.files.len();
        let default = || Some(format!("{}/.cargo", sandbox.policy().variable("HOME")?));
        let home = sandbox.policy().variable("CARGO_HOME").or_else(default).map(Utf8PathBuf::from);
        for folder in dir.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
            let old = Some(folder.join("config")).filter(|it| it.is_file());
            config.add(&old.unwrap_or_else(|| folder.join("config.toml")), MOST_INCLUDES);
        }
        config
    }

    /// A file is stronger than those that it includes, and the last of those is the strongest.
    fn add(&mut self, path: &Utf8Path, depth: usize) -> Option<()> {
        let table: Table = std::fs::read_to_string(path).ok()?.parse().ok()?;
        let included = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.files.push((path.parent()?.parent()?.to_owned(), table));
        for name in included.iter().rev().filter_map(|it| it.get("path").unwrap_or(it).as_str()) {
            self.add(&path.with_file_name("").join(name), depth.checked_sub(1)?);
        }
        Some(())
    }

    /// A program and its arguments.
    fn command(&self, key: &[&str]) -> Option<Vec<String>> {
        let (given, files) = self.files.split_at(self.given);
        let among = |files: &'_ [(Utf8PathBuf, Table)]| {
            files.iter().find_map(|(base, table)| {
                let value = key[1..].iter().try_fold(table.get(key[0])?, |v, part| v.get(part))?;
                Some((base.clone(), value.clone()))
            })
        };
        let set = self
            .sandbox
            .policy()
            .variable(&variable_for(key))
            .map(|text| (self.dir.to_owned(), Value::String(text)));
        let (base, value) = among(given).or(set).or_else(|| among(files))?;
        let mut words: Vec<String> = match value {
            Value::String(text) if key[0] == "build" => vec![text],
            Value::String(text) => text.split_whitespace().map(String::from).collect(),
            list => list.try_into().ok()?,
        };
        if let Some(program) = words.first_mut().filter(|program| program.contains('/')) {
            *program = base.join(&program).into();
        }
        Some(words)
    }

    fn env(&self) -> BTreeMap<String, String> {
        let mut env = BTreeMap::new();
        for (base, table) in self.files.iter().rev() {
            for (name, entry) in table.get("env").and_then(Value::as_table).into_iter().flatten() {
                let is = |key| entry.get(key).and_then(Value::as_bool) == Some(true);
                let value = entry.get("value").unwrap_or(entry).as_str().unwrap_or_default();
                let value = if is("relative") { base.join(value).into() } else { value.to_owned() };
                if is("force") || self.sandbox.policy().variable(name).is_none() {
                    env.insert(name.clone(), value);
                }
            }
        }
        env
    }

    /// The `cfg(...)` keys under `[target]` that set a runner.
    fn conditional_runners(&self) -> Vec<&str> {
        let targets = self.files.iter().filter_map(|(_, table)| table.get("target")?.as_table());
        let sets_one = |(key, value): &(&String, &Value)| {
            key.starts_with("cfg(") && value.get("runner").is_some()
        };
        targets.flatten().filter(sets_one).map(|(key, _)| key.as_str()).collect()
    }
}
