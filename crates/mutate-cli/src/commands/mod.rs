//! One module for each command, and the way from the arguments to it.

mod doctor;
mod hook;
mod ignore;
mod init;
mod merge;
mod run;
mod show;

use std::process::ExitCode;

use bytesize::ByteSize;
use camino::Utf8Path;
use clap::CommandFactory;
use mutate_core::Blocked;
use mutate_core::report::{Outcome, Report, Scope};
use mutate_report::{Format, Style};
use mutate_sandbox::Cache;

use crate::args::{self, BuiltInAdapter, Cli, Command, OutputArgs};
use crate::config::Threshold;
use crate::{console, interrupt, output, submission};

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
    let style = console::style(&global);
    let outcome = interrupt::guard(|| {
        interrupt::watch()?;
        global.dir.as_deref().map(enter).transpose()?;
        match command {
            None => Ok(run::run(&run, run::Depth::Judge, &global)),
            Some(Command::List(args)) => Ok(run::run(&args, run::Depth::List, &global)),
            Some(Command::Show { id }) => show::show(&id, style),
            Some(Command::Ignore(args)) => ignore::ignore(&args),
            Some(Command::Merge(args)) => Ok(merge::merge(&args, style)),
            Some(Command::Hook(_)) => unreachable!("the hook reports its own failures"),
            Some(Command::Doctor(args)) => doctor::doctor(&args, style),
            Some(Command::Init) => init::init(),
            Some(Command::Clean) => clean(),
            Some(Command::Adapter { language: BuiltInAdapter::Ruby }) => Ok(mutate_ruby::serve()),
            Some(Command::Completions { shell }) => completions(shell),
        }
    });
    outcome.unwrap_or_else(|blocked| refuse(&blocked, style))
}

fn enter(dir: &Utf8Path) -> Result<(), Blocked> {
    std::env::set_current_dir(dir).map_err(|error| {
        Blocked::Usage(format!("cannot work in {dir}: {error}. Give -C a folder that exists."))
    })
}

/// Ends a command that did its work, with a result for a person.
fn done(text: &str) -> Result<ExitCode, Blocked> {
    console::result(&format!("{}\n", mutate_report::printable(text.trim_end())))?;
    Ok(ExitCode::SUCCESS)
}

fn clean() -> Result<ExitCode, Blocked> {
    let on_wait = || console::remark("mutate: waiting for a run in this checkout to end");
    let freed = Cache::of(submission::locate()?.0.root())?.clean(&on_wait)?;
    done(&format!("Removed this checkout's sandboxes and hints: {}.", ByteSize(freed)))
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Blocked> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mutate", &mut script);
    console::result(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

/// The arguments as they were given.
fn words() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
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
