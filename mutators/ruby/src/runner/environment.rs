//! The Ruby that the project uses, and the commands that start the harness in it.

use std::env;
use std::time::Duration;

use mutate_core::Blocked;
use mutate_sandbox::{Command, Exit, Sandbox, converse};

use super::isolation::{FOLDER, Isolation};
use super::layout::{Framework, Layout};
use super::sharing::Sharing;

/// Left by a `bundle exec` around `mutate`. They would tie the tests to the checkout's bundle.
const OUTER_BUNDLE: [&str; 3] = ["BUNDLE_BIN_PATH", "BUNDLE_LOCKFILE", "BUNDLER_SETUP"];

/// On macOS, a fork aborts when it first uses an Objective-C class, and `pg` uses one for Kerberos.
const FORK_SAFE: [(&str, &str); 2] =
    [("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "YES"), ("PGGSSENCMODE", "disable")];

pub(super) struct Environment<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) layout: Layout,
    pub(super) ruby: String,
    pub(super) sharing: Sharing<'a>,
}

/// Which short cuts a boot may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    /// None: a program without switches is the measure of one with them.
    Plain,
    /// Those that no project can notice.
    Careful,
    /// Also a warm-up, and a change in the order in which test files load.
    Fast,
}

impl<'a> Environment<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, layout: Layout) -> Result<Self, Blocked> {
        let ruby =
            if layout.suites.is_empty() { String::new() } else { find_ruby(sandbox, &layout)? };
        Ok(Self { sandbox, sharing: Sharing::new(sandbox, &layout.dir)?, layout, ruby })
    }

    pub(super) fn server(
        &self,
        isolation: &Isolation,
        framework: Framework,
        pace: Pace,
    ) -> Command {
        let root = &isolation.root;
        let policy = self.sandbox.policy();
        let pace = match pace {
            Pace::Plain => "plain",
            Pace::Careful => "careful",
            Pace::Fast => "fast",
        };
        let main = root.join(FOLDER).join("main.rb");
        let argv = [&self.ruby, main.as_str(), framework.name(), pace];
        let options = policy.variable("RUBYOPT").unwrap_or_default();
        let options = options.split_whitespace().filter(|word| !word.ends_with("bundler/setup"));
        let command = Command::new(argv, root.join(&self.layout.dir)).env("PARALLEL_WORKERS", "1");
        let mut command = isolation.apply(self.sandbox, command, &Vec::from_iter(options));
        let unset = FORK_SAFE
            .iter()
            .filter(|it| cfg!(target_os = "macos") && policy.variable(it.0).is_none());
        command = unset.fold(command, |command, (name, value)| command.env(*name, *value));
        // Elsewhere it is left unset, as by hand, since gems such as Bootsnap go by it.
        let is_rails = self.sandbox.checkout().has(&self.layout.dir.join("config/application.rb"));
        if is_rails || policy.variable("RAILS_ENV").is_some() {
            command = command
                .env("RAILS_ENV", policy.env.get("RAILS_ENV").map_or("test", String::as_str));
        }
        let gemfile =
            policy.variable("BUNDLE_GEMFILE").map(|path| isolation.in_copy(self.sandbox, &path));
        let own = self.layout.gemfile.as_ref().map(|path| root.join(path).into());
        let within =
            gemfile.filter(|path| !path.starts_with('/') || path.starts_with(root.as_str()));
        command.env.insert("BUNDLE_GEMFILE".to_owned(), within.or(own));
        let originals = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let originals = originals.filter(|name| name.starts_with("BUNDLER_ORIG_"));
        command.env.extend(originals.chain(OUTER_BUNDLE.map(str::to_owned)).map(|n| (n, None)));
        command
    }
}

/// Asked in the checkout, where a version manager knows which Ruby the project wants.
fn find_ruby(sandbox: &Sandbox, layout: &Layout) -> Result<String, Blocked> {
    let script = "print RbConfig.ruby if (RUBY_VERSION.split('.').map(&:to_i) <=> [3, 1]) >= 0";
    let argv = ["ruby", "--disable=gems,rubyopt", "-rrbconfig", "-e", script];
    let mut command = Command::new(argv, sandbox.checkout().root.join(&layout.dir));
    command.env.extend(sandbox.policy().env.iter().map(|(k, v)| (k.clone(), Some(v.clone()))));
    let reply = converse(&command, b"", Duration::from_secs(60), 1 << 16)?;
    let problem = match reply.exit {
        Exit::Code(0) if !reply.stdout.is_empty() => {
            return Ok(String::from_utf8_lossy(&reply.stdout).into_owned());
        }
        Exit::Code(0) => "the project's Ruby is older than 3.1".to_owned(),
        Exit::NotStarted(reason) => format!("cannot start `ruby`: {reason}"),
        _ => format!("`ruby` fails to start: {}", reply.stderr.trim()),
    };
    let fix = "Put Ruby 3.1 or later on PATH, or set `test-command` under `[ruby]` in mutate.toml.";
    Err(Blocked::Environment { problem, fix: fix.to_owned() })
}
