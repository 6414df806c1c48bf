//! Runs nextest's setup scripts in a lane, and gives a test the variables that they set.

use std::collections::BTreeMap;

use mutate_core::Blocked;
use mutate_sandbox::Command;

use super::{Binary, Nextest};
use crate::runner::cargo::Cargo;
use crate::runner::lane::Lane;

impl Cargo<'_> {
    /// What a script wrote to `NEXTEST_ENV` lies in a file that is named after its command.
    fn script_output(lane: &Lane<'_>, argv: &[String]) -> camino::Utf8PathBuf {
        lane.tools()
            .join(format!("script-{}", &blake3::hash(argv.join("\0").as_bytes()).to_hex()[..12]))
    }

    /// The commands that prepare a lane, each once.
    pub(in crate::runner) fn setup_scripts(&self, lane: &Lane<'_>) -> Vec<Command> {
        let Some(Nextest { scripts, profile, .. }) = &self.nextest else { return Vec::new() };
        let is_first = |(at, (_, argv)): &(usize, &(_, Vec<String>))| {
            scripts[..*at].iter().all(|it| it.1 != *argv)
        };
        let command = |(_, (_, argv)): (usize, &(_, Vec<String>))| {
            let emptied = ["sh", "-c", r#": >"$NEXTEST_ENV" && exec "$@""#, "sh"].map(String::from);
            self.toolchain
                .command(emptied.iter().chain(argv), &lane.root)
                .env("NEXTEST", "1")
                .env("NEXTEST_PROFILE", profile)
                .env("NEXTEST_ENV", Self::script_output(lane, argv))
                .env("CARGO_TARGET_DIR", lane.target())
        };
        scripts.iter().enumerate().filter(is_first).map(command).collect()
    }

    pub(in crate::runner) fn nextest_variables(
        &self,
        lane: &Lane<'_>,
        (nextest, binary): (&Nextest, &Binary),
        test: &str,
    ) -> Result<BTreeMap<String, String>, Blocked> {
        let usual = [
            ("NEXTEST", "1"),
            ("NEXTEST_EXECUTION_MODE", "process-per-test"),
            ("NEXTEST_PROFILE", &nextest.profile),
            ("NEXTEST_TEST_NAME", test),
            ("NEXTEST_WORKSPACE_ROOT", lane.root.as_str()),
        ];
        let mut variables =
            BTreeMap::from(usual.map(|(name, value)| (name.to_owned(), value.to_owned())));
        for (_, argv) in nextest.scripts.iter().filter(|it| binary.is_in(test, &it.0)) {
            let path = Self::script_output(lane, argv);
            let text =
                std::fs::read_to_string(&path).map_err(crate::runner::cannot("read", &path))?;
            let pairs = text.lines().filter_map(|line| line.split_once('='));
            variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        Ok(variables)
    }
}
