//! The `cfg` options of one compilation.

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};

pub(super) struct Options(Vec<Cfg>);

impl Options {
    /// From what `rustc --print cfg` prints.
    pub(super) fn parse(printed: &str) -> Self {
        Self(printed.lines().filter_map(|line| line.parse().ok()).collect())
    }

    pub(super) fn satisfy(&self, condition: &CfgExpr) -> bool {
        condition.matches(&self.0)
    }

    /// For a `cfg(…)` key of Cargo's config.
    pub(super) fn match_key(&self, key: &str) -> bool {
        CfgExpr::matches_key(key, &self.0)
    }

    pub(super) fn has(&self, option: &Cfg) -> bool {
        self.0.contains(option)
    }
}
