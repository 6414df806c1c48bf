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
        let mut words = self.test_args.iter();
        while let Some(word) = words.next() {
            match option(word) {
                "--all-features" => settings.all_features = true,
                "--no-default-features" => settings.no_default_features = true,
                "--features" | "-F" => {
                    let list = word
                        .split_once('=')
                        .map(|it| it.1)
                        .or_else(|| words.next().map(String::as_str));
                    settings.features.extend(list.map(String::from));
                }
                "--" => {
                    settings.test_args.extend([word].into_iter().chain(words.by_ref()).cloned())
                }
                _ => settings.test_args.push(word.clone()),
            }
        }
        settings
    }

    pub(super) fn test_arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        for argument in &self.test_args {
            if HARNESS_OPTIONS.contains(&option(argument)) && !arguments.contains(&"--".into()) {
                arguments.push("--".into());
            }
            arguments.push(argument.clone());
        }
        arguments
    }

    pub(super) fn selects_packages(&self) -> bool {
        let selects = |argument: &String| {
            ["--workspace", "--all", "--package"].contains(&option(argument))
                || argument.starts_with("-p")
        };
        self.test_args.iter().take_while(|argument| *argument != "--").any(selects)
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
}
