//! The user's settings, as arguments of `cargo test`.

/// Options that only the test harness knows. The first of them implies the `--` before it.
const HARNESS_OPTIONS: &[&str] = &[
    "--exact",
    "--ignored",
    "--include-ignored",
    "--no-capture",
    "--nocapture",
    "--show-output",
    "--skip",
    "--test-threads",
];

/// Cargo's options that take a value.
const VALUED: &[&str] = &[
    "--bench",
    "--bin",
    "--color",
    "--config",
    "--example",
    "--exclude",
    "--features",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
    "--test",
    "-F",
    "-Z",
    "-j",
    "-p",
];

/// Those that say how to build, and not which tests to run.
const BUILDING: &[&str] = &[
    "--all",
    "--config",
    "--exclude",
    "--frozen",
    "--ignore-rust-version",
    "--locked",
    "--offline",
    "--package",
    "--profile",
    "--release",
    "--workspace",
    "-Z",
    "-p",
    "-r",
];

/// Those that we give ourselves, or that would keep Cargo from naming its tests.
const OURS: [&str; 5] = ["--color", "--message-format", "--no-run", "--target", "--target-dir"];

/// One of Cargo's arguments, with its value.
struct Argument<'a> {
    name: &'a str,
    value: Option<&'a str>,
    words: &'a [String],
}

impl Argument<'_> {
    fn is_ours(&self) -> bool {
        let key = self.value.and_then(|it| it.split_once('=')).map_or("", |(key, _)| key.trim());
        let is_our_key = ["build.target-dir", "build.build-dir"].contains(&key)
            || key.starts_with("target.") && key.ends_with(".runner");
        OURS.contains(&self.name) || self.name == "--config" && is_our_key
    }
}

/// The `[rust]` table of `mutate.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    /// Never turned on, or off, for a changed line.
    pub skip_features: Vec<String>,
    /// What would follow `cargo test` on a command line.
    pub test_args: Vec<String>,
}

impl Settings {
    pub(super) fn feature_arguments(&self) -> Vec<String> {
        let features = self.features.iter().map(|feature| format!("--features={feature}"));
        let mut arguments: Vec<String> = features.collect();
        arguments.extend(self.all_features.then(|| "--all-features".into()));
        arguments.extend(self.no_default_features.then(|| "--no-default-features".into()));
        arguments
    }

    /// The same, with any features among `test-args` moved to their own keys.
    pub(super) fn normalised(&self) -> Self {
        let mut settings = Self { test_args: Vec::new(), ..self.clone() };
        let (arguments, of_harness) = self.split();
        for argument in arguments {
            match argument.name {
                "--all-features" => settings.all_features = true,
                "--no-default-features" => settings.no_default_features = true,
                "--features" | "-F" => settings.features.extend(argument.value.map(String::from)),
                _ => settings.test_args.extend_from_slice(argument.words),
            }
        }
        settings.test_args.extend_from_slice(of_harness);
        settings
    }

    /// Cargo's arguments among `test-args`, and the words that follow them.
    fn split(&self) -> (Vec<Argument<'_>>, &[String]) {
        let (mut arguments, mut rest) = (Vec::new(), &self.test_args[..]);
        let is_cargos = |word: &&String| *word != "--" && !HARNESS_OPTIONS.contains(&option(word));
        while let Some(word) = rest.first().filter(is_cargos) {
            let short = word.split_at_checked(2).filter(|(name, _)| VALUED.contains(name));
            let short = short.filter(|(_, value)| !value.is_empty());
            let short = short.map(|(name, value)| (name, value.strip_prefix('=').unwrap_or(value)));
            let (name, value, count) = match (short.or_else(|| word.split_once('=')), rest.get(1)) {
                (Some((name, value)), _) => (name, Some(value), 1),
                (None, Some(next)) if VALUED.contains(&&**word) => (&**word, Some(&**next), 2),
                (None, _) => (&**word, None, 1),
            };
            arguments.push(Argument { name, value, words: &rest[..count] });
            rest = &rest[count..];
        }
        (arguments, rest)
    }

    /// What `test-args` gives for one of Cargo's options.
    pub(super) fn values(&self, name: &str) -> Vec<&str> {
        self.split().0.iter().filter(|it| it.name == name).filter_map(|it| it.value).collect()
    }

    /// The profile that `test-args` asks for.
    pub(super) fn profile(&self) -> Option<&str> {
        self.split().0.iter().find_map(|it| match it.name {
            "--release" | "-r" => Some("release"),
            name => it.value.filter(|_| name == "--profile"),
        })
    }

    pub(super) fn test_arguments(&self) -> Vec<String> {
        let (arguments, of_harness) = self.split();
        let kept = arguments.iter().filter(|it| !it.is_ours()).flat_map(|it| it.words).cloned();
        let separator = of_harness.first().filter(|word| *word != "--").map(|_| "--".to_owned());
        kept.chain(separator).chain(of_harness.iter().cloned()).collect()
    }

    /// Those of the test arguments that any of Cargo's commands takes.
    pub(super) fn building_arguments(&self) -> Vec<String> {
        let arguments = self.split().0.into_iter();
        let building = arguments.filter(|it| BUILDING.contains(&it.name) && !it.is_ours());
        building.flat_map(|it| it.words).cloned().collect()
    }

    pub(super) fn selects_packages(&self) -> bool {
        self.split()
            .0
            .iter()
            .any(|it| ["--workspace", "--all", "--package", "-p"].contains(&it.name))
    }
}

fn option(argument: &str) -> &str {
    argument.split_once('=').map_or(argument, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn harness_options_follow_one_separator() {
        for given in ["--lib --skip slow --ignored", "--lib -- --skip slow --ignored"] {
            let test_args = given.split(' ').map(String::from).collect();
            let arguments = Settings { test_args, ..Settings::default() }.test_arguments();
            assert_eq!(arguments.join(" "), "--lib -- --skip slow --ignored");
        }
    }

    #[test]
    fn options_that_would_hide_the_tests_or_write_elsewhere_are_not_passed_on() {
        let given = "--target=a --no-run --target b --target-dir out --config target.a.runner='x' \
                     --color always --config net.offline=true -pcore --test api --profile ci name -- -r";
        let test_args = given.split_whitespace().map(String::from).collect();
        let settings = Settings { test_args, ..Settings::default() };
        assert_eq!((settings.values("--target"), settings.profile()), (vec!["a", "b"], Some("ci")));
        assert_eq!(
            settings.test_arguments().join(" "),
            "--config net.offline=true -pcore --test api --profile ci name -- -r"
        );
        assert_eq!(
            settings.building_arguments().join(" "),
            "--config net.offline=true -pcore --profile ci"
        );
    }
}
