//! The Ruby that the project uses, and the commands that start the harness in it.

use std::env;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use mutate_sandbox::{Command, Exit, Sandbox, converse};

use super::layout::{Framework, Layout};

/// Left by a `bundle exec` around `mutate`. They would tie the tests to the checkout's bundle.
const OUTER_BUNDLE: [&str; 3] = ["BUNDLE_BIN_PATH", "BUNDLE_LOCKFILE", "BUNDLER_SETUP"];

/// On macOS, a fork aborts when it first uses an Objective-C class, and `pg` uses one for Kerberos.
const FORK_SAFE: [(&str, &str); 2] =
    [("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "YES"), ("PGGSSENCMODE", "disable")];

pub(super) struct Environment<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) layout: Layout,
    pub(super) ruby: String,
    /// Where all workers note the Redis keys that the tests use, as digests.
    pub(super) redis_words: Utf8PathBuf,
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

/// Where one suite of one worker keeps its things.
pub(super) struct SuitePaths<'a> {
    pub(super) root: &'a Utf8Path,
    pub(super) folder: &'a Utf8Path,
    /// Leads to the harness's `preload`, by a path that `RUBYLIB` can hold.
    pub(super) preload: &'a Utf8Path,
    pub(super) framework: Framework,
    /// Goes into the names of its databases on a server. With none, it uses the project's own.
    pub(super) tag: &'a str,
}

impl SuitePaths<'_> {
    pub(super) fn databases(&self) -> Utf8PathBuf {
        self.folder.join("databases/copies").join(self.framework.name())
    }
}

impl<'a> Environment<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, layout: Layout) -> Result<Self, Blocked> {
        let ruby =
            if layout.suites.is_empty() { String::new() } else { find_ruby(sandbox, &layout)? };
        let project = blake3::hash(layout.dir.as_str().as_bytes()).to_hex();
        let redis_words = sandbox.store("ruby")?.join(format!("redis-words-{}", &project[..8]));
        super::harness::write(&redis_words, "")?;
        Ok(Self { sandbox, layout, ruby, redis_words })
    }

    pub(super) fn server(&self, paths: &SuitePaths<'_>, pace: Pace) -> Command {
        let SuitePaths { root, folder, preload, framework, tag } = paths;
        let policy = self.sandbox.policy();
        let pace = match pace {
            Pace::Plain => "plain",
            Pace::Careful => "careful",
            Pace::Fast => "fast",
        };
        let argv = [&self.ruby, folder.join("main.rb").as_str(), framework.name(), pace]
            .map(str::to_owned);
        let options = policy.variable("RUBYOPT").unwrap_or_default();
        let options = options.split_whitespace().filter(|word| !word.ends_with("bundler/setup"));
        let options: Vec<_> = options.chain(["-rmutate_isolation"]).collect();
        let libraries = policy.variable("RUBYLIB").unwrap_or_default();
        let libraries = libraries.split_terminator(':').map(|path| self.in_copy(path, root));
        let libraries: Vec<_> = libraries.chain([preload.to_string()]).collect();

        let mut command = Command::new(argv, root.join(&self.layout.dir))
            .env("RUBYOPT", options.join(" "))
            .env("RUBYLIB", libraries.join(":"))
            .env("MUTATE_RUBY_DATABASES", paths.databases())
            .env("MUTATE_RUBY_TAG", *tag)
            .env("DISABLE_SPRING", "1")
            .env("PARALLEL_WORKERS", "1");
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
        let gemfile = policy.variable("BUNDLE_GEMFILE").map(|path| self.in_copy(&path, root));
        let own = self.layout.gemfile.as_ref().map(|path| root.join(path).into());
        let within =
            gemfile.filter(|path| !path.starts_with('/') || path.starts_with(root.as_str()));
        command.env.insert("BUNDLE_GEMFILE".to_owned(), within.or(own));
        let originals = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let originals = originals.filter(|name| name.starts_with("BUNDLER_ORIG_"));
        command.env.extend(originals.chain(OUTER_BUNDLE.map(str::to_owned)).map(|n| (n, None)));
        command
    }

    /// Drops the databases on a server, and starts no Ruby where there are none.
    pub(super) fn drop_databases(&self, paths: &SuitePaths<'_>) -> Command {
        let script = r#"set -- "$1" "$2" "$3"/*.drop; [ ! -e "$3" ] || exec "$@""#;
        let drop = paths.folder.join("databases/drop.rb");
        let databases = paths.databases();
        let argv = ["sh", "-c", script, "sh", &self.ruby, drop.as_str(), databases.as_str()];
        let mut command = Command::new(argv, paths.folder);
        command.env.extend(["RUBYOPT", "BUNDLER_SETUP"].map(|name| (name.to_owned(), None)));
        command
    }

    /// A path into the checkout, moved into the copy at `root`.
    fn in_copy(&self, path: &str, root: &Utf8Path) -> String {
        let inside = Utf8Path::new(path).strip_prefix(&self.sandbox.checkout().root);
        inside.map_or_else(|_| path.to_owned(), |inside| root.join(inside).into())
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
