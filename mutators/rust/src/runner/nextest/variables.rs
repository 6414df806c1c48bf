//! The environment variables that nextest gives to tests and to setup scripts.

use std::sync::LazyLock;
use std::time::SystemTime;

use camino::Utf8Path;

use super::prepared::Variables;
use super::{Binary, Nextest};
use crate::runner::build_dir::BuildDir;
use crate::runner::callback::Launch;
use crate::runner::cargo::Cargo;
use crate::runner::lock;

/// The release of nextest whose behaviour this follows.
const VERSION: &str = "0.9.143";

/// In the form of a UUID.
static RUN_ID: LazyLock<String> = LazyLock::new(|| {
    let seed = format!("{:?} {}", SystemTime::now(), std::process::id());
    let hex = blake3::hash(seed.as_bytes()).to_hex();
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
});

/// One process of a test binary.
pub(in crate::runner) struct Attempt<'a> {
    pub(in crate::runner) binary: &'a Binary,
    pub(in crate::runner) launch: &'a Launch,
    /// The test's name. A target with its own `main` runs all of its tests at once.
    pub(in crate::runner) names: &'a [&'a str],
    pub(in crate::runner) worker: usize,
}

impl Cargo<'_> {
    /// Those that both tests and scripts get. `launch` shows where Cargo has libraries looked for.
    pub(super) fn of_the_run(
        &self,
        nextest: &Nextest,
        build_dir: &BuildDir<'_>,
        launch: &Launch,
    ) -> Variables {
        let [required, recommended] = &nextest.versions;
        let mut variables = named([
            ("NEXTEST", "1"),
            ("NEXTEST_PROFILE", &nextest.profile),
            ("NEXTEST_RECOMMENDED_VERSION", recommended),
            ("NEXTEST_REQUIRED_VERSION", required),
            ("NEXTEST_RUN_ID", &RUN_ID),
            ("NEXTEST_TEST_THREADS", &self.sandbox.policy().jobs.to_string()),
            ("NEXTEST_VERSION", VERSION),
            ("NEXTEST_WORKSPACE_ROOT", build_dir.root.as_str()),
        ]);
        let is_for_loader = |name: &str| name.starts_with("LD_") || name.starts_with("DYLD_");
        for (name, value) in launch.env.iter().filter(|(name, _)| is_for_loader(name)) {
            variables
                .extend([format!("NEXTEST_{name}"), name.clone()].map(|it| (it, value.clone())));
        }
        variables
    }

    /// `slot` is the test's place among the running tests of its group.
    pub(in crate::runner) fn nextest_variables(
        &self,
        nextest: &Nextest,
        build_dir: &BuildDir<'_>,
        &Attempt { binary, launch, names, worker }: &Attempt<'_>,
        slot: usize,
    ) -> Variables {
        let (test, group) = (names[0], nextest.group(binary, names[0]));
        let mut variables = self.of_the_run(nextest, build_dir, launch);
        variables.extend(named([
            ("NEXTEST_ATTEMPT", "1"),
            ("NEXTEST_ATTEMPT_ID", &format!("{}:{}${test}", *RUN_ID, binary.id)),
            ("NEXTEST_BINARY_ID", &binary.id),
            ("NEXTEST_EXECUTION_MODE", "process-per-test"),
            ("NEXTEST_STRESS_CURRENT", "none"),
            ("NEXTEST_STRESS_TOTAL", "none"),
            ("NEXTEST_TEST_GLOBAL_SLOT", &worker.to_string()),
            ("NEXTEST_TEST_GROUP", group.unwrap_or("@global")),
            ("NEXTEST_TEST_GROUP_SLOT", &group.map_or("none".into(), |_| slot.to_string())),
            ("NEXTEST_TEST_NAME", test),
            ("NEXTEST_TEST_PHASE", "run"),
            ("NEXTEST_TOTAL_ATTEMPTS", "1"),
        ]));
        // Cargo leaves a package's programs in one of the folders above its test binaries.
        let above = || Utf8Path::new(&launch.argv[0]).ancestors().skip(2);
        for name in &binary.programs {
            let places = above().take_while(|it| *it != build_dir.target()).map(|it| it.join(name));
            if let Some(path) = places.filter(|it| it.is_file()).last() {
                let plain = name.replace('-', "_");
                let keys = [("CARGO", name), ("NEXTEST", name), ("NEXTEST", &plain)];
                variables
                    .extend(keys.map(|(of, it)| (format!("{of}_BIN_EXE_{it}"), path.to_string())));
            }
        }
        let prepared = lock(&build_dir.prepared);
        for (place, exported) in prepared.iter().flat_map(|it| &it.variables) {
            if names.iter().any(|name| nextest.scripts[*place].is_for(binary, name)) {
                variables.extend(exported.clone());
            }
        }
        variables
    }
}

fn named<const N: usize>(pairs: [(&str, &str); N]) -> Variables {
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
}
