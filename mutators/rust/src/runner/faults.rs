//! Tells a build that the machine let down from one that the code broke. Only the second is
//! `build_failed`, or makes a mutant unviable.

use std::time::Duration;

use mutate_core::Blocked;
use mutate_sandbox::{Exit, Finished};

use super::callback::RUSTC;
use super::messages::Messages;

const MAKE_ROOM: &str = "Free some space, then run again. `mutate clean` removes this checkout's \
                         sandboxes, and MUTATE_CACHE_DIR moves them.";
const RUN_AGAIN: &str = "Check that the machine has memory and processes to spare, then run again, or with fewer --jobs.";
const INSTALL: &str = "Install it, or put it on the PATH, so that `cargo test` can build here.";
const FETCH: &str = "Run `cargo fetch` where the network can be reached, then run again.";
const REPAIR: &str = "Put that right, then run again.";

/// What Cargo, the compiler, a linker or the system says, and what to do about it.
const SIGNS: &[(&str, &str)] = &[
    ("No space left on device", MAKE_ROOM),
    ("Disk quota exceeded", MAKE_ROOM),
    ("Disc quota exceeded", MAKE_ROOM),
    ("database or disk is full", MAKE_ROOM),
    ("File too large", MAKE_ROOM),
    ("Cannot allocate memory", RUN_AGAIN),
    ("LLVM ERROR: out of memory", RUN_AGAIN),
    ("Resource temporarily unavailable", RUN_AGAIN),
    ("Too many open files", RUN_AGAIN),
    ("signal: 9", RUN_AGAIN),
    ("signal: 15", RUN_AGAIN),
    ("terminated with signal", RUN_AGAIN),
    ("signal terminated program", RUN_AGAIN),
    ("Input/output error", REPAIR),
    ("Read-only file system", REPAIR),
    ("could not exec the linker", INSTALL),
    ("could not execute process", INSTALL),
    ("cannot find 'ld'", INSTALL),
    ("invalid linker name", INSTALL),
    ("target may not be installed", INSTALL),
    ("failed to download", FETCH),
    ("failed to clone into", FETCH),
    ("failed to fetch into", FETCH),
    ("you're using offline mode", FETCH),
    ("download of config.json failed", FETCH),
];

/// The compiler's codes for a library that is damaged, or is not the one that it was built with.
const BAD_LIBRARY: [&str; 2] = ["E0460", "E0786"];

/// Why a call of Cargo failed, if that says nothing about the code.
pub(super) fn of_build(finished: &Finished, messages: &Messages) -> Option<Blocked> {
    match &finished.exit {
        Exit::Code(0) | Exit::Exceeded(_) => None,
        Exit::NotStarted(reason) => Some(missing("cargo", reason)),
        Exit::Signal(signal) => {
            Some(fault(&format!("Cargo was killed by signal {signal}"), RUN_AGAIN))
        }
        Exit::Code(_) => {
            // An error about code may quote anything, so only the system's own form counts there.
            let errors = messages.errors.iter().map(|(_, error)| error);
            let errors = errors.filter(|it| {
                it.spans.is_empty()
                    || it.message.contains("(os error ")
                    || it.code() == Some("E0463")
            });
            let mut said = errors.flat_map(|error| error.children.iter().chain([error]));
            said.find_map(|it| in_words(&it.message)).or_else(|| in_words(&finished.output))
        }
    }
}

/// The same, by what a tool that failed has printed.
pub(super) fn in_words(output: &str) -> Option<Blocked> {
    // Warnings may be about anything, and a line of source stands behind a bar.
    let is_its_own = |line: &&str| !line.starts_with("warning") && !line.contains(" | ");
    output.lines().filter(is_its_own).find_map(|line| {
        let fix = match line.split_once(&format!("{RUSTC}: ")) {
            Some((_, words)) if words.contains("signal") => return Some(fault(words, RUN_AGAIN)),
            Some((_, words)) => return Some(fault(words, REPAIR)),
            None if line.contains("linker `") && line.ends_with("not found") => INSTALL,
            // A dependency's compiler, of which Cargo gives the whole command line.
            None if line.contains(RUSTC) && line.contains("` (signal: ") => {
                let (_, signal) = line.rsplit_once("` ")?;
                return Some(fault(&format!("the compiler was killed {signal}"), RUN_AGAIN));
            }
            None => SIGNS.iter().find(|(sign, _)| line.contains(sign))?.1,
        };
        Some(fault(line, fix))
    })
}

/// Whether the compiler could not use something that was built earlier.
pub(super) fn met_bad_library(messages: &Messages) -> bool {
    messages.errors.iter().any(|(_, it)| it.code().is_some_and(|code| BAD_LIBRARY.contains(&code)))
}

/// Whether only the dependencies could not be had, which other features may not need.
pub(super) fn is_of_download(blocked: &Blocked) -> bool {
    matches!(blocked, Blocked::Environment { fix, .. } if fix == FETCH)
}

fn fault(words: &str, fix: &str) -> Blocked {
    let words = words.trim().trim_start_matches("error: ").trim_end_matches('.');
    let problem = format!("the build failed through no fault of the code: {words}");
    Blocked::Environment { problem, fix: fix.to_owned() }
}

pub(super) fn missing(tool: &str, reason: &str) -> Blocked {
    Blocked::Environment {
        problem: format!("cannot start `{tool}`: {reason}"),
        fix: "Install Rust, and put `cargo` and `rustc` on the PATH.".into(),
    }
}

pub(super) fn too_slow(limit: Duration) -> Blocked {
    Blocked::Environment {
        problem: format!("the build did not finish within {} seconds", limit.as_secs()),
        fix: "Run `cargo test` first, or raise the build's limit under `[limits]` in mutate.toml."
            .into(),
    }
}
