//! Starts tests as Cargo would have, with what could hide a kill turned off.

use camino::Utf8PathBuf;
use mutate_sandbox::Command;

use super::build_dir::BuildDir;
use super::callback::Launch;
use super::cargo::Cargo;
use super::wrapper::WANTED;

/// What makes a snapshot tool accept new output, or makes the harness print what we do not read.
const UNSET: &[&str] = &[
    "BLESS",
    "EXPECTORATE",
    "GOLDIE_UPDATE",
    "INSTA_FORCE_UPDATE",
    "INSTA_FORCE_UPDATE_SNAPSHOTS",
    "K9_UPDATE_SNAPSHOTS",
    "MACROTEST",
    "REGENERATE_GOLDENFILES",
    "RUSTC_BLESS",
    "RUST_TEST_NOCAPTURE",
    "SNAPSHOTS",
    "TRYBUILD",
    "TRYCMD",
    "UPDATE_EXPECT",
    "UPDATE_GOLDENFILES",
    "UPDATE_SNAPSHOTS",
];

/// Under `cargo test`, a Cargo that a test starts sees neither these nor the next.
const OF_OUR_BUILD: [&str; 2] = ["CARGO_BUILD_JOBS", "RUSTC_WRAPPER"];
const FOLDERS: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

impl Cargo<'_> {
    /// Runs `argv` where, and with the environment that, Cargo gave `launch`.
    pub(super) fn command(
        &self,
        build_dir: &BuildDir<'_>,
        launch: &Launch,
        argv: Vec<String>,
    ) -> Command {
        let mut command = Command::new(argv, &launch.dir);
        // Each worker dir has its own, or they were set for that call of Cargo alone.
        let passing = [
            "TMPDIR",
            "TMP",
            "TEMP",
            "MUTATE_TMPDIR",
            "MUTATE_WORKER",
            "CARGO_MAKEFLAGS",
            "RUSTDOC",
            WANTED,
        ];
        // A user's own target folder is never written, so ours stays in its place.
        let is_usual =
            self.workspace.outputs.iter().all(|it| *it == self.workspace.root.join("target"));
        let is_kept = |name: &str| {
            !(passing.contains(&name)
                || OF_OUR_BUILD.contains(&name)
                || is_usual && FOLDERS.contains(&name))
                && name != self.toolchain.runner_variable
        };
        let persistent = launch.env.iter().filter(|(name, _)| is_kept(name));
        command.env.extend(persistent.map(|(name, value)| (name.clone(), Some(value.clone()))));
        let backtraces = (!self.keeps_backtraces()).then_some(&"RUST_BACKTRACE");
        command.env.extend(UNSET.iter().chain(backtraces).map(|name| (name.to_string(), None)));

        // Left to itself, insta asks Cargo for this in every process.
        let snapshots = command.env.entry("INSTA_WORKSPACE_ROOT".into()).or_default();
        let given = snapshots.take().map(|path| self.in_copy(build_dir, path));
        *snapshots = given.or_else(|| Some(build_dir.root.to_string()));
        command.env("INSTA_UPDATE", "no").env("INSTA_FORCE_PASS", "0")
    }

    /// The command line of a test binary, behind the user's target runner.
    pub(super) fn behind_runner(&self, build_dir: &BuildDir<'_>, argv: Vec<String>) -> Vec<String> {
        let runner = self.toolchain.runner.iter().map(|word| self.in_copy(build_dir, word.clone()));
        runner.chain(argv).collect()
    }

    /// The copy's counterpart of a path in the checkout. Any other word stays as it is.
    pub(super) fn in_copy(&self, build_dir: &BuildDir<'_>, word: String) -> String {
        let path = Utf8PathBuf::from(word);
        match path.strip_prefix(&self.sandbox.checkout().root) {
            Ok(inner) if !path.starts_with(build_dir.copy.root()) => {
                build_dir.copy.root().join(inner)
            }
            _ => path,
        }
        .into()
    }
}
