//! The way from the arguments to the gate, and from its answer to the terminal.

use std::io::IsTerminal;
use std::process::ExitCode;

use bytesize::ByteSize;
use camino::Utf8Path;
use clap::CommandFactory;
use mutate_core::Blocked;
use mutate_core::report::{Outcome, Report, Scope};
use mutate_gate::{Depth, Request, Threshold};
use mutate_report::{Format, Style};
use mutate_sandbox::Cache;

use crate::args::{
    self, BuiltInAdapter, CheckArgs, Cli, Command, ExplainArgs, Global, IgnoreArgs, MergeArgs,
    OutputArgs, RunArgs, words,
};
use crate::input::{self, enter};
use crate::progress::Meter;
use crate::{console, hook, interrupt, output};

pub(crate) fn dispatch() -> ExitCode {
    let Cli { command, run, global } = match Cli::read() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return refuse_arguments(&error),
        Err(help) => {
            let _ = help.print();
            return ExitCode::SUCCESS;
        }
    };
    if let Some(Command::Hook(args)) = &command {
        return hook::hook(args);
    }
    console::start_log();
    let style = console::style(&global);
    let outcome = interrupt::guard(|| {
        interrupt::watch(crate::progress::last_words)?;
        global.dir.as_deref().map(enter).transpose()?;
        match command {
            None => Ok(gate(&run, Depth::Judge, &global)),
            Some(Command::List(args)) => Ok(gate(&args, Depth::List, &global)),
            Some(Command::Show { id }) => show(&id, style),
            Some(Command::Explain(args)) => explain(&args, &global),
            Some(Command::Ignore(args)) => ignore(&args, style),
            Some(Command::Merge(args)) => Ok(merge(&args, style)),
            Some(Command::Hook(_)) => unreachable!("the hook reports its own failures"),
            Some(Command::Doctor(args)) => doctor(&args, &global),
            Some(Command::Init { hook }) => init(&hook),
            Some(Command::Clean) => clean(),
            Some(Command::Adapter { language: BuiltInAdapter::Ruby }) => Ok(mutate_ruby::serve()),
            Some(Command::Completions { shell }) => completions(shell),
        }
    });
    outcome.unwrap_or_else(|blocked| refuse(&blocked, style))
}

fn here() -> &'static Utf8Path {
    ".".into()
}

fn gate(args: &RunArgs, depth: Depth, global: &Global) -> ExitCode {
    let style = console::style(global);
    let request = input::request(depth, (&args.scope, &args.gate, &args.judging), global);
    let mut request = Request { only: args.only.clone(), shard: args.shard, ..request };
    let mut report = request.blank_report();
    match output::check(&args.output).and_then(|()| input::read_diff(&args.scope, &mut request)) {
        Ok(()) => report = mutate_gate::run(&request, &Meter::new(style)),
        Err(blocked) => report.block(&blocked),
    }
    output::deliver(report, &args.output, style)
}

fn doctor(args: &CheckArgs, global: &Global) -> Result<ExitCode, Blocked> {
    let mut request =
        input::request(Depth::Doctor, (&args.scope, &args.gate, &args.judging), global);
    input::read_diff(&args.scope, &mut request)?;
    let report = mutate_gate::run(&request, &Meter::new(Style { quiet: true, ..Style::default() }));
    interrupt::halt_if_signalled();
    let verdict =
        report.blocked.first().map_or("The gate fires in this checkout.", |it| &it.message);
    done(&format!("\n{verdict}")).map(|_| report.status.exit_code().into())
}

fn show(prefix: &str, style: Style) -> Result<ExitCode, Blocked> {
    let report = mutate_gate::recall(here(), prefix)?;
    console::result(&mutate_report::show(&report, &report.mutants[0], style))?;
    report
        .notices
        .iter()
        .try_for_each(|notice| console::result(&format!("\n{}\n", notice.message)))?;
    Ok(ExitCode::SUCCESS)
}

fn explain(args: &ExplainArgs, global: &Global) -> Result<ExitCode, Blocked> {
    let (CheckArgs { scope, gate, judging }, style) = (&args.check, console::style(global));
    let request = input::request(Depth::Judge, (scope, gate, judging), global);
    let mut request = Request { only: vec![args.id.clone()], ..request };
    input::read_diff(scope, &mut request)?;
    let explanation = mutate_gate::explain(request, &Meter::new(style))?;
    interrupt::halt_if_signalled();
    console::result(&match args.format.as_str() {
        "json" => format!("{:#}\n", serde_json::json!(explanation)),
        _ => mutate_report::explain(&explanation, style),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn ignore(args: &IgnoreArgs, style: Style) -> Result<ExitCode, Blocked> {
    let mut said = Vec::new();
    if let Some((prefix, reason)) = args.id.as_ref().zip(args.reason.as_ref()) {
        let is_a_person = std::io::stdin().is_terminal() && style.is_terminal;
        said.push(mutate_gate::ignore(
            here(),
            prefix,
            reason.trim(),
            is_a_person,
            &Meter::new(style),
        )?);
    }
    if args.prune {
        said.push(mutate_gate::prune(here())?);
    }
    done(&said.join("\n"))
}

fn merge(args: &MergeArgs, style: Style) -> ExitCode {
    let mut report = blank_report();
    let merged = interrupt::guard(|| {
        output::check(&args.output)?;
        let inputs = args.inputs.iter().map(|path| Ok((path.as_path(), input::read(path)?)));
        let inputs = inputs.collect::<Result<Vec<_>, Blocked>>();
        let inputs = inputs.map_err(|why| Blocked::Incomplete(why.to_string()))?;
        mutate_gate::merge(&mut report, &inputs, args.gate.strictness())
    });
    if let Err(blocked) = merged {
        report.block(&blocked);
    }
    output::deliver(report, &args.output, style)
}

fn init(agents: &[hook::Agent]) -> Result<ExitCode, Blocked> {
    let mut said = match mutate_gate::existing_config(here())? {
        Some(_) if !agents.is_empty() => String::new(),
        Some(path) => {
            return Err(Blocked::Usage(format!(
                "{path} already exists, and was left as it is. Edit it, or remove it first."
            )));
        }
        None => format!(
            "Wrote {}. `mutate doctor` checks that the gate fires here.\n\
             A setting that is looser than the defaults holds once it is on the base branch: merge it by itself, or run that one change with --accept-policy-change.\n",
            mutate_gate::init(here())?
        ),
    };
    for agent in agents {
        said += &hook::install(here(), *agent)?;
    }
    done(&said)
}

/// Ends a command that did its work, with a result for a person.
fn done(text: &str) -> Result<ExitCode, Blocked> {
    console::result(&format!("{}\n", mutate_report::printable(text.trim_end())))?;
    Ok(ExitCode::SUCCESS)
}

fn clean() -> Result<ExitCode, Blocked> {
    let on_wait = || console::remark("mutate: waiting for a run in this checkout to end");
    let freed = Cache::of(mutate_gate::locate(here())?.0.root())?.clean(&on_wait)?;
    done(&format!("Removed this checkout's sandboxes and hints: {}.", ByteSize(freed)))
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Blocked> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mutate", &mut script);
    console::result(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

fn refuse_arguments(error: &clap::Error) -> ExitCode {
    let message = error.render().to_string().trim_start_matches("error: ").to_owned();
    if Cli::command_meant().as_deref() == Some("hook") {
        return hook::refuse(&message);
    }
    if let Some(dir) = args::values(&words(), "-C").last() {
        let _ = enter(dir.into());
    }
    refuse(&Blocked::Usage(message), Style::default())
}

/// Ends a call that has no report of its own. A program that asked for one still gets one.
fn refuse(blocked: &Blocked, style: Style) -> ExitCode {
    let output = OutputArgs::salvage(&words());
    if output.format == Format::Text {
        console::remark(format_args!("mutate: {}", blocked.to_string().trim_end()));
        if output.reports.is_empty() {
            return Outcome::Blocked.exit_code().into();
        }
    }
    let mut report = blank_report();
    report.block(blocked);
    output::deliver(report, &output, style)
}

fn blank_report() -> Report {
    Report::new(Scope::default(), Threshold::default().0)
}
