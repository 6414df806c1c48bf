//! The command line. Every name here is released: add, and never rename.

use std::num::NonZeroUsize;
use std::time::Duration;

use camino::Utf8PathBuf;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use mutate_core::Engine;
use mutate_gate::{Part, Strictness, Threshold};
use mutate_report::Format;

use crate::hook::Agent;

const EXAMPLES: &str = "\
Examples:
  mutate --since main                   judge what this branch changed
  mutate --staged                       judge the next commit
  mutate --all src/price.rs             judge one whole file
  mutate --only 3fa9c1d2e4b7            judge one mutant again
  mutate --report html=mutants.html     also write a page to read
  mutate show 3fa9c1d2e4b7              see a mutant's patch and tests
  mutate explain 3fa9c1d2e4b7           see the values that its tests saw

Exit codes: 0 passed, 1 failed, 2 blocked (no score can be trusted).";

/// Would your tests notice if the lines that you changed were wrong?
#[derive(Parser)]
#[command(name = "mutate", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(override_usage = "mutate [SCOPE] [OPTIONS] [PATH]...\n       mutate <COMMAND>")]
#[command(args_override_self = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) run: RunArgs,
    #[command(flatten)]
    pub(crate) global: Global,
}

impl Cli {
    /// As `try_parse`, and refuses an option that the command after it would not see.
    pub(crate) fn read() -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let matches = command.try_get_matches_from_mut(std::env::args_os())?;
        let given = |arg: &clap::Arg| {
            matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let stray = command.get_arguments().find(|arg| !arg.is_global_set() && given(arg));
        if let (Some(name), Some(stray)) = (matches.subcommand_name(), stray) {
            let message = format!("put '{stray}' after the command: mutate {name} {stray}");
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
        Self::from_arg_matches(&matches)
    }

    /// The command of a call that does not parse, where that can be made out.
    pub(crate) fn command_meant() -> Option<String> {
        let matches = Self::command().ignore_errors(true).try_get_matches().ok()?;
        matches.subcommand_name().map(str::to_owned)
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the mutants; builds and runs nothing
    #[command(after_help = "Example:\n  mutate list --since main --format json")]
    List(RunArgs),
    /// One mutant of the last run: its patch, the tests that reached it, its evidence
    #[command(after_help = "Example:\n  mutate show 3fa9c1")]
    Show {
        /// The mutant's id, or a unique prefix
        #[arg(value_parser = id_prefix)]
        id: String,
    },
    /// Run one mutant, and show the values that the tests saw with it and without
    #[command(after_help = "Example:\n  mutate explain 3fa9c1")]
    Explain(ExplainArgs),
    /// Excuse a mutant that changes no behaviour, in mutate-ignore.toml
    #[command(after_help = "Examples:
  mutate ignore 3fa9c1d2e4b7 --reason \"Both branches give the same value for equal inputs.\"
  mutate ignore --prune")]
    Ignore(IgnoreArgs),
    /// Join shards and apply the gate, or render one saved report in another format
    #[command(after_help = "Examples:
  mutate merge shard-*.json
  mutate merge mutants.json --format markdown")]
    Merge(MergeArgs),
    /// A coding agent's stop hook: reads the event on standard input
    #[command(
        after_help = "`mutate init --hook AGENT` sets it up.\n\nExit codes: 0 lets the agent stop, 2 sends it back."
    )]
    Hook(HookArgs),
    /// Prove that the gate fires in this checkout
    #[command(after_help = "Example:\n  mutate doctor --since main")]
    Doctor(CheckArgs),
    /// Write a short, commented mutate.toml for this project
    #[command(after_help = "Example:\n  mutate init --hook claude")]
    Init {
        /// Also set up the stop hook, and a skill, for this coding agent (repeatable)
        #[arg(long, value_name = "AGENT", value_delimiter = ',')]
        hook: Vec<Agent>,
    },
    /// Remove this checkout's sandboxes and hints
    Clean,
    /// A built-in parser, speaking the adapter protocol
    Adapter { language: BuiltInAdapter },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(mutate completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum BuiltInAdapter {
    Ruby,
}

#[derive(Args)]
#[command(next_help_heading = "General", next_display_order = 100)]
pub(crate) struct Global {
    /// Work as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub(crate) dir: Option<Utf8PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(num_args = 0..=1, default_missing_value = "always")]
    pub(crate) color: ColorChoice,
    /// No progress, and only the essentials of the result
    #[arg(short, long, global = true)]
    pub(crate) quiet: bool,
    /// More detail, and the time of each stage
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    pub(crate) verbose: bool,
}

#[derive(Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    /// Only the mutant with this id, or with this unique prefix (repeatable)
    #[arg(long, value_name = "ID", value_parser = id_prefix, help_heading = "Scope")]
    pub(crate) only: Vec<String>,
    /// Only part K of N, for `mutate merge` to join
    #[arg(long, value_name = "K/N", value_parser = part, help_heading = "Scope")]
    #[arg(conflicts_with = "only")]
    pub(crate) shard: Option<Part>,
    #[command(flatten)]
    pub(crate) gate: GateArgs,
    #[command(flatten)]
    pub(crate) judging: JudgingArgs,
    #[command(flatten)]
    pub(crate) output: OutputArgs,
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    pub(crate) scope: ScopeArgs,
    #[command(flatten)]
    pub(crate) gate: GateArgs,
    #[command(flatten)]
    pub(crate) judging: JudgingArgs,
}

#[derive(Args)]
pub(crate) struct HookArgs {
    /// Gate only the project in this folder, named from the repository's root
    #[arg(long, value_name = "DIR")]
    pub(crate) project: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub(crate) check: CheckArgs,
}

#[derive(Args)]
pub(crate) struct ExplainArgs {
    /// The mutant's id, or a unique prefix
    #[arg(value_parser = id_prefix)]
    pub(crate) id: String,
    /// What standard output holds
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    pub(crate) format: String,
    #[command(flatten)]
    pub(crate) check: CheckArgs,
}

#[derive(Args)]
pub(crate) struct IgnoreArgs {
    /// The mutant's id, or a unique prefix
    #[arg(value_parser = id_prefix, required_unless_present = "prune", requires = "reason")]
    pub(crate) id: Option<String>,
    /// Why no test could or should notice this change
    #[arg(long, value_name = "TEXT", requires = "id", allow_hyphen_values = true)]
    pub(crate) reason: Option<String>,
    /// Drop the entries whose mutant is gone, or was killed when last judged
    #[arg(long)]
    pub(crate) prune: bool,
}

#[derive(Args)]
pub(crate) struct MergeArgs {
    /// Reports in the json format; - is standard input
    #[arg(value_name = "REPORT.json", required = true)]
    pub(crate) inputs: Vec<Utf8PathBuf>,
    #[command(flatten)]
    pub(crate) gate: GateArgs,
    #[command(flatten)]
    pub(crate) output: OutputArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Scope")]
pub(crate) struct ScopeArgs {
    /// Files or folders that narrow the scope
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<Utf8PathBuf>,
    /// Lines changed since the merge base with REF [default: the pull request's base, or the
    /// default branch]
    #[arg(long, value_name = "REF", group = "lines")]
    pub(crate) since: Option<String>,
    /// Lines changed in the index, judged on the index's content
    #[arg(long, group = "lines")]
    pub(crate) staged: bool,
    /// Lines that a unified diff adds; - is standard input
    #[arg(long, value_name = "FILE", group = "lines")]
    pub(crate) diff: Option<Utf8PathBuf>,
    /// Every line
    #[arg(long, group = "lines")]
    pub(crate) all: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Gate")]
pub(crate) struct GateArgs {
    /// The score that passes [default: 90]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub(crate) threshold: Option<Threshold>,
    /// Apply a mutate.toml that this change loosens, and accept its new ignores
    #[arg(long)]
    pub(crate) accept_policy_change: bool,
}

impl GateArgs {
    pub(crate) fn strictness(&self) -> Strictness {
        Strictness { threshold: self.threshold, accept_policy_change: self.accept_policy_change }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct JudgingArgs {
    /// Tests to run at once [default: one for each processor, and more while they sleep]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Judge with the tests in this file or folder alone (repeatable)
    #[arg(long, value_name = "PATH")]
    pub(crate) tests: Vec<Utf8PathBuf>,
    /// fast builds once; plain builds and runs the whole suite for each mutant
    #[arg(long, default_value = "fast", value_parser = engine())]
    pub(crate) engine: Engine,
    /// Stop after this long, such as 90s or 10min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) budget: Option<Duration>,
    /// Stop once the run is sure to fail, and has 25 survivors to show
    #[arg(long)]
    pub(crate) fail_fast: bool,
    /// Also run each test that the change edits or that is known to reach it, as the hook does
    #[arg(long)]
    pub(crate) run_related_tests: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// What standard output holds
    #[arg(long, default_value = "text", value_parser = format())]
    pub(crate) format: Format,
    /// Also write a report to a file (repeatable)
    #[arg(long = "report", value_name = "FORMAT=PATH", value_parser = report)]
    pub(crate) reports: Vec<(Format, Utf8PathBuf)>,
}

impl OutputArgs {
    /// What can be made out in a call that does not parse, so that its caller gets its report.
    pub(crate) fn salvage(words: &[String]) -> Self {
        let format = values(words, "--format").filter_map(|name| name.parse().ok()).last();
        let reports = values(words, "--report").filter_map(|text| report(text).ok()).collect();
        Self { format: format.unwrap_or(Format::Text), reports }
    }
}

/// The arguments as they were given.
pub(crate) fn words() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Each value that `words` give `flag`.
pub(crate) fn values<'a>(words: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(at, word)| match word.strip_prefix(flag)? {
        "" => words.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

fn part(text: &str) -> Result<Part, &'static str> {
    let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    match numbers {
        Some((index, count)) if (1..=count).contains(&index) => Ok(Part { index, count }),
        _ => Err("write K/N with K from 1 to N, such as 2/4"),
    }
}

fn id_prefix(text: &str) -> Result<String, &'static str> {
    let valid = (1..=12).contains(&text.len()) && text.bytes().all(|c| c.is_ascii_hexdigit());
    valid
        .then(|| text.to_ascii_lowercase())
        .ok_or("an id is up to 12 hex digits, as `mutate list` prints them")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text).map_err(|_| "write a number and a unit, such as 90s or 10min")
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(["fast", "plain"])
        .map(|name| if name == "fast" { Engine::Fast } else { Engine::Plain })
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::names()).try_map(|name| name.parse::<Format>())
}

fn report(text: &str) -> Result<(Format, Utf8PathBuf), String> {
    match text.split_once('=') {
        Some((format, path)) if !path.is_empty() => Ok((format.parse()?, path.into())),
        _ => Err("write FORMAT=PATH, such as json=mutants.json".to_owned()),
    }
}
