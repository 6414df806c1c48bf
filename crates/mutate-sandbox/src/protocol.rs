//! What `mutate` and a supervisor say to each other: a line of JSON each way, in turn. Only
//! word that a command sleeps or wakes may come before a reply.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use camino::Utf8PathBuf;
use mutate_core::Limits;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Command;
use crate::confinement::{Confinement, SignalGuard};

/// The first message. It gets no reply.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// The supervisor empties it between commands, and removes it at the end.
    pub(crate) temporary: Utf8PathBuf,
    pub(crate) confinement: Option<Confinement>,
    pub(crate) signals: Option<SignalGuard>,
    /// Variables for every command, which the supervisor may not have inherited.
    pub(crate) env: BTreeMap<String, String>,
    /// Where to list the writes that the confinement refuses, if they are watched.
    pub(crate) refusals: Option<Utf8PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Run(Command, Bounds, Leftovers),
    Start(Command, Bounds),
    Ask(String, Bounds, Leftovers),
    OnClose(Command, Bounds),
    /// Whether anything that a command has started is still running.
    HasDaemons,
}

/// What becomes of the processes that a request started, when it ends within its limits.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Leftovers {
    Killed,
    Kept,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub(crate) limits: Limits,
    /// The wall-clock time that the run has left.
    pub(crate) budget: Option<Duration>,
    /// The command may signal the daemons of a `setup`.
    pub(crate) reaches_daemons: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply<T> {
    Ok(T),
    Err(Halt),
    /// Whether all that the request has started is asleep now. The reply is still to come.
    Sleeps(bool),
}

/// Why a request has no result. What it started has been killed.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Halt {
    BudgetSpent,
    /// The command got too little of the processor to finish or to reach its limit in this time.
    Starved(Duration),
    /// `mutate` is gone, or the supervisor was told to end.
    Closing,
    Broken(String),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

/// Two ends of a socket, to be used as files. A coding agent's sandbox denies `sendto` and
/// `shutdown`, and allows `read` and `write`.
pub(crate) fn pair() -> io::Result<(File, OwnedFd)> {
    UnixStream::pair().map(|(ours, theirs)| (OwnedFd::from(ours).into(), theirs.into()))
}

pub(crate) fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)
}

pub(crate) fn reply<T: Serialize>(to: impl Write, result: Result<T, Halt>) -> io::Result<()> {
    send(to, &result.map_or_else(Reply::Err, Reply::Ok))
}

pub(crate) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    from.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
