//! macOS: confinement by `sandbox-exec`, under which a supervisor is started.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use crate::confinement::{Confinement, SignalGuard};
use crate::protocol::Settings;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const OWN_SIGNALS: &str = "(deny signal)(allow signal (target same-sandbox))";

/// The name of the means of confinement, or why there is none.
pub(crate) fn means_of_confinement() -> Result<&'static str, &'static str> {
    accepts("").map(|()| "sandbox-exec")
}

/// What can confine signals here, or why nothing can.
pub(crate) fn signal_guard() -> Result<SignalGuard, &'static str> {
    accepts(OWN_SIGNALS).map(|()| SignalGuard::SandboxExec)
}

/// It refuses inside another sandbox, so that it exists is not enough.
fn accepts(rules: &str) -> Result<(), &'static str> {
    let profile = format!("(version 1)(allow default){rules}");
    match Command::new(SANDBOX_EXEC).args(["-p", &profile, "/usr/bin/true"]).output() {
        Ok(trial) if trial.status.success() => Ok(()),
        _ => Err("this system does not offer sandbox-exec"),
    }
}

pub(crate) fn launcher(program: &Path, settings: &Settings) -> Command {
    let Some(Confinement { open, guarded }) = &settings.confinement else {
        return Command::new(program);
    };
    let open = open.iter().map(|path| (path, "allow"));
    let mut rules: Vec<_> = open.chain(guarded.iter().map(|path| (path, "deny"))).collect();
    // The last rule that matches decides, and a folder sorts before what is in it.
    rules.sort();

    let mut launcher = Command::new(SANDBOX_EXEC);
    let mut profile = "(version 1)(allow default)(deny file-write*)".to_owned();
    // A test may call `ps`, which is set-user-ID, and such a program cannot start inside a sandbox.
    profile += r#"(allow process-exec (literal "/bin/ps") (with no-sandbox))"#;
    profile.extend(settings.signals.map(|_| OWN_SIGNALS));
    for (index, (path, verdict)) in rules.into_iter().enumerate() {
        launcher.arg("-D").arg(format!("P{index}={path}"));
        profile += &format!(r#"({verdict} file-write* (subpath (param "P{index}")))"#);
    }
    launcher.arg("-p").arg(profile).arg(program);
    launcher
}

/// The launcher has done it. A refused write cannot be seen here.
pub(crate) fn confine(settings: &Settings) -> io::Result<()> {
    settings.refusals.as_ref().map_or(Ok(()), |_| Err(io::ErrorKind::Unsupported.into()))
}

/// A supervisor and its commands are in one sandbox, with no scope inside it.
pub(crate) fn spawn_scoped(mut command: Command, _: Option<SignalGuard>) -> io::Result<Child> {
    command.spawn()
}
