//! The roles in which Cargo and rustdoc call this program back. Each is a link with its own name.

use std::collections::BTreeMap;
use std::io;
use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{doctests, wrapper};

pub(super) const RUSTC: &str = "mutate-as-rustc";
pub(super) const RUSTDOC: &str = "mutate-as-rustdoc";
pub(super) const RUNNER: &str = "mutate-as-runner";

/// A process that Cargo meant to start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Launch {
    /// It is rustdoc, whose own name is then not in `argv`.
    pub(super) rustdoc: bool,
    pub(super) argv: Vec<String>,
    pub(super) dir: Utf8PathBuf,
    pub(super) env: BTreeMap<String, String>,
}

/// Does the job of a compiler wrapper or a test runner, if Cargo started this process as one.
/// The binary calls it before anything else.
pub fn intercept() -> Option<ExitCode> {
    let link = Utf8PathBuf::from(std::env::args_os().next()?.into_string().ok()?);
    let arguments = || std::env::args().skip(1).collect();
    let done = match link.file_name()? {
        RUSTC => wrapper::compile(link.parent()?, arguments()),
        RUSTDOC => announce(true, arguments()),
        RUNNER => match std::env::var(doctests::KEEP) {
            Ok(folder) => doctests::keep(Utf8Path::new(&folder), arguments()),
            Err(_) => announce(false, arguments()),
        },
        _ => return None,
    };
    Some(done.unwrap_or_else(|error| {
        eprintln!("{link}: {error}");
        ExitCode::FAILURE
    }))
}

/// Prints the launch among Cargo's own messages, in place of starting it.
fn announce(rustdoc: bool, argv: Vec<String>) -> io::Result<ExitCode> {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let dir = std::env::current_dir()?.try_into().map_err(io::Error::other)?;
    let launch = Launch { rustdoc, argv, dir, env: std::env::vars_os().filter_map(text).collect() };
    println!("{}", serde_json::to_string(&launch)?);
    Ok(ExitCode::SUCCESS)
}
