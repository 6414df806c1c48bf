//! What a process tree may use, and what it did use.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Compared with [`Usage::time`].
    pub time: Duration,
    /// Resident bytes.
    pub memory: u64,
    /// Bytes printed or written to files.
    pub written: u64,
}

impl Limits {
    /// A limit on time alone.
    pub fn time(time: Duration) -> Self {
        Self { time, memory: u64::MAX, written: u64::MAX }
    }

    /// One of the limits, with its unit.
    pub fn describe(&self, limit: Limit) -> String {
        match limit {
            Limit::Time => format!("{:.1} s", self.time.as_secs_f64()),
            Limit::Memory => format!("{} MiB", self.memory >> 20),
            Limit::Written => format!("{} MiB", self.written >> 20),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Wall-clock time, less the time spent waiting for a processor. Load does not stretch it.
    pub time: Duration,
    pub cpu: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    pub written: u64,
}

/// Which of the [`Limits`] stopped a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Time,
    Memory,
    Written,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Written => "output",
        })
    }
}
