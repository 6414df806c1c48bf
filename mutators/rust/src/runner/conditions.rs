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

    /// Whether it holds with `test` or without, as one crate of a package or another has it.
    pub(super) fn satisfy_in_some_crate(&self, condition: &CfgExpr) -> bool {
        let mut options = self.0.clone();
        options.retain(|option| option.to_string() != "test");
        let holds_outside_tests = condition.matches(&options);
        options.extend("test".parse().ok());
        holds_outside_tests || condition.matches(&options)
    }

    pub(super) fn satisfy_name(&self, name: &str) -> bool {
        name.parse().is_ok_and(|option| self.has(&option))
    }

    /// For a `cfg(…)` key of Cargo's config.
    pub(super) fn match_key(&self, key: &str) -> bool {
        CfgExpr::matches_key(key, &self.0)
    }

    pub(super) fn has(&self, option: &Cfg) -> bool {
        self.0.contains(option)
    }
}
