//! Red tests that a run leaves out, and why the sandbox may have made them fail.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The tests that a run has set aside so far, by key.
pub(super) type SetAside = BTreeMap<String, (String, Option<Cause>)>;

/// How the sandbox makes a test fail.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Cause {
    /// It passes with this temporary folder in place of its worker's.
    TemporaryFolder(String),
    RefusedWrite(String),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The sandbox is the likely cause: ")?;
        match self {
            Self::TemporaryFolder(folder) => write!(
                f,
                "it gives each worker a temporary folder of its own, and the test passes with {folder}. Make the test accept any, or set `env = {{ TMPDIR = {folder:?} }}` under `[sandbox]` in mutate.toml."
            ),
            Self::RefusedWrite(path) => write!(
                f,
                "it refused a write to {path}. Tests may write only inside their sandbox: add the path to `writable` under `[sandbox]` in mutate.toml, or set `confine = false` there."
            ),
        }
    }
}
