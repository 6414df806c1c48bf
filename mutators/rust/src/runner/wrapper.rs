//! The compiler wrapper. It changes how the workspace's own crates are compiled, and passes over
//! those that are not wanted. Cargo's plan, and so every feature, stays that of `cargo test`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::lock_file::digest;
use super::unit::Unit;
use crate::syntax::MUTANT_CONSTANT;

pub(super) const RUNTIME: &str =
    concat!(include_str!("runtime.rs"), include_str!("runtime_values.rs"));

/// The compiled runtime, in its folder.
pub(super) const LIBRARY: &str = "lib__mutate.rlib";

/// The lint by which the compiler gives up on a constant.
pub(super) const ENDLESS_CONSTANT: &str = "long_running_const_eval";

/// The name of the [`Plan`]'s file, beside the wrapper.
pub(super) const PLAN: &str = "plan.json";

/// Holds a [`Wanted`]. A Cargo that a test starts does not have it, and builds what it likes.
pub(super) const WANTED: &str = "MUTATE_CARGO_WANTED";

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    /// By the folder of each member's manifest.
    pub(super) members: BTreeMap<Utf8PathBuf, Part>,
    /// The roots of examples that no test runs.
    pub(super) examples: Vec<Utf8PathBuf>,
    /// The packages that only idle members need, while the lock file has this digest.
    pub(super) unneeded: BTreeSet<String>,
    pub(super) lock_file: (Utf8PathBuf, String),
    /// Where the channels are, if the program is woven.
    pub(super) channels: Option<Utf8PathBuf>,
    /// The user's own wrapper.
    pub(super) wrapper: Option<String>,
    pub(super) debug_info: bool,
    /// No constant is slow to evaluate unless a mutant makes it so.
    pub(super) stops_endless_constants: bool,
}

impl Plan {
    /// `part` is None outside the workspace.
    fn has_no_use_for(&self, unit: &Unit, part: Option<Part>) -> bool {
        match part {
            Some(part) if unit.is_test() => part != Part::Tested,
            Some(part) => part == Part::Idle || unit.is_rooted_in(&self.examples),
            None => {
                std::env::var("CARGO_PKG_NAME").is_ok_and(|name| self.unneeded.contains(&name))
                    && digest(&self.lock_file.0) == self.lock_file.1
            }
        }
    }
}

/// What a member has to do with the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Part {
    /// Its tests can reach it.
    Tested,
    /// It holds the change, or a tested member needs it.
    Needed,
    Idle,
}

/// The roots of the test crates to compile now. None stands for all.
pub(super) type Wanted = Option<Vec<Utf8PathBuf>>;

/// `tools` is the folder of the wrapper, and `argv` the compiler's command line.
pub(super) fn compile(tools: &Utf8Path, argv: Vec<String>) -> io::Result<ExitCode> {
    let plan: Plan = serde_json::from_slice(&fs::read(tools.join(PLAN))?)?;
    let unit = Unit { argv };
    let mut words = plan.wrapper.iter().chain(&unit.argv);
    let mut command = Command::new(words.next().ok_or(io::ErrorKind::InvalidInput)?);
    command.args(words);

    // Cargo's queries and build scripts' probes come this way too, and name no crate.
    if std::env::var_os("CARGO_CRATE_NAME").is_none() || unit.codegen("metadata").is_none() {
        return Err(command.exec());
    }
    // An old output may be a link to the user's own.
    for path in unit.outputs() {
        fs::remove_file(path).ok();
    }
    let package = Utf8PathBuf::from(std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    let part = plan.members.get(&package).copied();
    if let Ok(wanted) = std::env::var(WANTED) {
        // We call `cargo check` only to have the build scripts run, and to see the command lines.
        if unit.is_check() {
            part.map(|_| report(&unit)).transpose()?;
            return pass_over(&unit, &tools.join("never-there"));
        }
        if plan.has_no_use_for(&unit, part) {
            return pass_over(&unit, &tools.join(PLAN));
        }
        let wanted: Wanted = serde_json::from_str(&wanted)?;
        if unit.is_test() && wanted.is_some_and(|roots| !unit.is_rooted_in(&roots)) {
            return pass_over(&unit, &tools.join("never-there"));
        }
        part.map(|_| report(&unit)).transpose()?;
    }

    let target = unit.values("--target").next();
    if plan.channels.is_some() {
        command.arg(format!("-Ldependency={}", runtime_folder(tools, target)));
    }
    if part.is_none() {
        return Err(command.exec());
    }
    if let Some(channels) = &plan.channels {
        // Without a runtime every switch fails to compile, and its mutant is built on its own.
        let rustc = unit.compiler().last().ok_or(io::ErrorKind::InvalidInput)?;
        if let Ok(runtime) = runtime(tools, channels, rustc, target) {
            command.arg(format!("--extern=__mutate={runtime}"));
        }
    } else if unit.codegen("incremental").is_none() {
        command.arg(format!("-Cincremental={}", tools.join("incremental")));
    }
    if !unit.argv.iter().any(|argument| argument.starts_with("--cap-lints")) {
        command.arg("--cap-lints=allow");
    }
    if !plan.debug_info {
        command.args(["-Cdebuginfo=0", "-Cstrip=debuginfo"]);
    }
    command.arg(format!("--force-warn={ENDLESS_CONSTANT}"));
    watch(command, plan.stops_endless_constants)
}

/// Stops the compiler where it would stop by itself, were its lints not capped: at `any` constant
/// that seems to take for ever, or else only at a switch's.
fn watch(mut command: Command, any: bool) -> io::Result<ExitCode> {
    let mut compiler = command.stderr(Stdio::piped()).spawn()?;
    let said = BufReader::new(compiler.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
    for line in said.lines() {
        let line = line?;
        eprintln!("{line}");
        let endless = line.contains(&format!("\"code\":\"{ENDLESS_CONSTANT}\""));
        if endless && (any || line.contains(MUTANT_CONSTANT)) {
            compiler.kill()?;
            return compiler.wait().map(|_| ExitCode::FAILURE);
        }
    }
    let status = compiler.wait()?;
    match status.signal() {
        Some(signal) => {
            Err(io::Error::other(format!("the compiler was killed by signal {signal}")))
        }
        None => Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}

fn report(unit: &Unit) -> io::Result<()> {
    let (message, rendered) = (serde_json::to_string(unit)?, unit.output("", ""));
    let note = serde_json::json!({
        "message": message, "rendered": rendered, "level": "note", "spans": [], "children": [],
    });
    io::Write::write_all(&mut io::stderr(), format!("{note}\n").as_bytes())
}

/// Writes stand-ins for a unit's outputs. Cargo calls again once `until` has changed, or while it
/// is missing.
fn pass_over(unit: &Unit, until: &Utf8Path) -> io::Result<ExitCode> {
    // As a build script it does nothing. Anything else that runs it is told why it fails.
    let script = "#!/bin/sh\n[ -n \"$NUM_JOBS\" ] && exit\n\
        echo \"mutate did not build $0: no test seemed to need it\" >&2\nexit 1\n";
    for path in unit.outputs() {
        fs::write(&path, script)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
    }
    fs::write(unit.output("", ".d"), format!("unit: {}\n", until.as_str().replace(' ', "\\ ")))?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn runtime_folder(tools: &Utf8Path, target: Option<&str>) -> Utf8PathBuf {
    tools.join("runtime").join(target.unwrap_or("host").replace('/', "-"))
}

/// Compiles the runtime, unless that is done.
pub(super) fn runtime(
    tools: &Utf8Path,
    channels: &Utf8Path,
    rustc: &str,
    target: Option<&str>,
) -> io::Result<Utf8PathBuf> {
    let folder = runtime_folder(tools, target);
    let (library, source) = (folder.join(LIBRARY), folder.join("runtime.rs"));
    fs::create_dir_all(&folder)?;
    let turn = File::create(folder.join("lock"))?;
    turn.lock()?;
    if !library.exists() {
        fs::write(&source, RUNTIME)?;
        let draft = folder.join("draft");
        let compile = |extra: &[&str]| {
            let mut command = Command::new(rustc);
            command.args(["--crate-name=__mutate", "--crate-type=rlib", "--edition=2018"]);
            command.args(["-Copt-level=2", "-Ccodegen-units=1", "--cap-lints=allow"]).args(extra);
            // Without this, a debug build of the project makes a call for each atomic load.
            command.arg("-Zinline-mir-hint-threshold=1000").env("RUSTC_BOOTSTRAP", "1");
            command.args(target.map(|target| format!("--target={target}")));
            command.arg(&source).arg("-o").arg(&draft).env("MUTATE_CHANNELS", channels).output()
        };
        // That part rests on an unstable intrinsic. Without it, a `const fn` loses its switches.
        if !compile(&["--cfg=in_const_fn"])?.status.success() && !compile(&[])?.status.success() {
            return Err(io::Error::other("the runtime does not compile"));
        }
        fs::rename(draft, &library)?;
    }
    Ok(library)
}
