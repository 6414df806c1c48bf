//! macOS: confinement by `sandbox-exec`, under which a supervisor is started.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::confinement::Confinement;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// The name of the means of confinement, or why there is none.
pub(crate) fn means_of_confinement() -> Result<&'static str, &'static str> {
    // It refuses inside another sandbox, so that it exists is not enough.
    let trial = ["-p", "(version 1)(allow default)", "/usr/bin/true"];
    match Command::new(SANDBOX_EXEC).args(trial).output() {
        Ok(trial) if trial.status.success() => Ok("sandbox-exec"),
        _ => Err("this system does not offer sandbox-exec"),
    }
}

pub(crate) fn launcher(program: &Path, confinement: Option<&Confinement>) -> Command {
    let Some(Confinement { open, guarded }) = confinement else { return Command::new(program) };
    let open = open.iter().map(|path| (path, "allow"));
    let mut rules: Vec<_> = open.chain(guarded.iter().map(|path| (path, "deny"))).collect();
    // The last rule that matches decides, and a folder sorts before what is in it.
    rules.sort();

    let mut launcher = Command::new(SANDBOX_EXEC);
    let mut profile = "(version 1)(allow default)(deny file-write*)".to_owned();
    // A test may call `ps`, which is set-user-ID, and such a program cannot start inside a sandbox.
    profile += r#"(allow process-exec (literal "/bin/ps") (with no-sandbox))"#;
    for (index, (path, verdict)) in rules.into_iter().enumerate() {
        launcher.arg("-D").arg(format!("P{index}={path}"));
        profile += &format!(r#"({verdict} file-write* (subpath (param "P{index}")))"#);
    }
    launcher.arg("-p").arg(profile).arg(program);
    launcher
}

/// The launcher has done it.
pub(crate) fn confine(_: &Confinement) -> io::Result<()> {
    Ok(())
}
