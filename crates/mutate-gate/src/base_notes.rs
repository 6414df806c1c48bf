//! What runs of the base leave for later runs against the same commit, tools, settings and environment.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8Path;
use mutate_sandbox::{Command, Exit};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::change::Change;
use crate::config::Config;
use crate::judging::sources;
use crate::notes::Notes;

/// A shell changes these between two calls that are otherwise the same.
const PASSING_VARIABLES: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

const VERSION_TIME: Duration = Duration::from_secs(30);
const VERSION_BYTES: u64 = 1 << 16;

pub(crate) struct BaseNotes {
    notes: Notes,
    /// Stands for the base's commit, the toolchains, the settings and the environment.
    setting: String,
}

impl BaseNotes {
    /// None unless the base is a commit, which names its content.
    pub(crate) fn open(
        change: &Change,
        config: &Config,
        files: &BTreeSet<&Utf8Path>,
    ) -> Option<Self> {
        let mut tools = BTreeMap::new();
        for language in change.languages.all() {
            let tester = language.tester(config);
            let homes = files.iter().filter_map(|file| sources::home(change, language, file));
            for home in BTreeSet::from_iter(homes) {
                let (Some(argv), Some(manifest)) = (tester.version_command, tester.manifest) else {
                    continue;
                };
                let mut command = Command::new(argv, change.root().join(home));
                let variables = config.sandbox.env.iter();
                command.env.extend(variables.map(|it| (it.0.clone(), Some(it.1.clone()))));
                let reply = mutate_sandbox::converse(&command, b"", VERSION_TIME, VERSION_BYTES);
                let version = reply.ok().filter(|it| it.exit == Exit::Code(0)).map(|it| it.stdout);
                // Git may ignore the lock file, and then no commit speaks for it.
                let locked = change.tree().read(&home.join(manifest).with_extension("lock"));
                tools.insert((argv, home), (version, locked));
            }
        }
        let mut variables = BTreeMap::from_iter(std::env::vars_os());
        variables.retain(|name, _| PASSING_VARIABLES.iter().all(|it| name != it));
        let base = change.diff.base.as_ref()?;
        let setting = digest(&(env!("CARGO_PKG_VERSION"), base, tools, config, variables));
        Some(Self { notes: Notes::of(change.root()).ok()?, setting })
    }

    /// What was saved under this name for the same question.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str, question: &str) -> Option<T> {
        let (key, value): (String, T) = self.notes.load(name)?;
        (key == self.key(question)).then_some(value)
    }

    /// It only saves time, so losing it is no error.
    pub(crate) fn save(&self, name: &str, question: &str, value: &impl Serialize) {
        let _ = self.notes.save(name, &(self.key(question), value));
    }

    fn key(&self, question: &str) -> String {
        digest(&(&self.setting, question))
    }
}

pub(crate) fn digest(value: &impl std::fmt::Debug) -> String {
    blake3::hash(format!("{value:?}").as_bytes()).to_string()
}
