//! A throwaway checkout with a cache of its own, and what `mutate` said about it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Checkout {
    pub(crate) root: PathBuf,
    pub(crate) cache: PathBuf,
    /// Holds both, and has room for what a test keeps outside the checkout.
    pub(crate) scratch: TempDir,
}

impl Checkout {
    /// A folder with these files, and no git repository.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let checkout = Self { root: top.join("project"), cache: top.join("cache"), scratch };
        fs::create_dir(&checkout.root).unwrap();
        for (path, text) in files {
            checkout.write(path, text);
        }
        checkout
    }

    /// A crate called `demo` with this library, and no git repository.
    pub(crate) fn krate(library: &str) -> Self {
        let manifest = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
        Self::new(&[("Cargo.toml", manifest), (".gitignore", "/target\n"), ("src/lib.rs", library)])
    }

    /// A copy of a project in `examples/`.
    pub(crate) fn example(name: &str) -> Self {
        let checkout = Self::new(&[]);
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name);
        let mut copy = Command::new("cp");
        assert!(copy.arg("-R").arg(from.join(".")).arg(&checkout.root).status().unwrap().success());
        checkout
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A command in the checkout, free of the CI system and the Cargo that run these tests.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars() {
            let inherited = [
                "CI",
                "CLAUDE_",
                "GITHUB_",
                "GITLAB_",
                "GIT_",
                "CARGO_",
                "MUTATE_",
                "RUSTC_BOOTSTRAP",
            ];
            if inherited.iter().any(|prefix| name.starts_with(prefix)) && name != "CARGO_HOME" {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.root).env("MUTATE_CACHE_DIR", &self.cache).stdin(Stdio::null());
        command
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args);
        let run = Run::of(&mut git);
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
        run.stdout.trim().to_owned()
    }

    /// Commits everything, in a new repository on `main` if there is none.
    pub(crate) fn commit(&self) -> &Self {
        self.git(&["init", "-q", "-b", "main"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "A commit"]);
        self
    }

    /// Commits everything to `main`, and moves to a new branch.
    pub(crate) fn branch(&self) -> &Self {
        self.commit().git(&["checkout", "-q", "-b", "change"]);
        self
    }

    pub(crate) fn mutate_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_mutate"));
        command.args(args);
        command
    }

    pub(crate) fn mutate(&self, args: &[&str]) -> Run {
        Run::of(&mut self.mutate_command(args))
    }

    /// Runs with `--format json`.
    pub(crate) fn report(&self, args: &[&str]) -> Report {
        Run::of(self.mutate_command(args).args(["--format", "json"])).report()
    }

    /// Runs both engines on every line, holds one against the other, and gives the fast one's report.
    pub(crate) fn agreed_report(&self) -> Report {
        let (fast, plain) = (self.report(&["--all"]), self.report(&["--all", "--engine", "plain"]));
        assert_eq!(fast.blocked(), [""; 0], "{:#}", fast.json["blocked"]);
        assert_eq!(plain.blocked(), [""; 0], "{:#}", plain.json["blocked"]);
        assert_eq!(fast.outcomes(), plain.outcomes());
        fast
    }
}

pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub(crate) fn report(&self) -> Report {
        let json = serde_json::from_str(&self.stdout);
        let json = json.unwrap_or_else(|_| panic!("no report:\n{}{}", self.stdout, self.stderr));
        Report { code: self.code, json }
    }
}

pub(crate) struct Report {
    pub(crate) code: i32,
    pub(crate) json: Value,
}

impl Report {
    pub(crate) fn mutants(&self) -> &[Value] {
        self.json["mutants"].as_array().unwrap()
    }

    /// The mutants with this status, each as `line: original -> replacement`.
    pub(crate) fn with_status(&self, status: &str) -> Vec<String> {
        self.mutants().iter().filter(|mutant| mutant["status"] == status).map(describe).collect()
    }

    /// Each mutant with what it means to the score, which is what the engines must agree on.
    pub(crate) fn outcomes(&self) -> Vec<String> {
        let outcome = |mutant: &Value| match mutant["status"].as_str().unwrap() {
            "killed" | "timeout" => format!("{}: detected", describe(mutant)),
            "survived" | "uncovered" => format!("{}: missed", describe(mutant)),
            other => format!("{}: {other}", describe(mutant)),
        };
        self.mutants().iter().map(outcome).collect()
    }

    pub(crate) fn blocked(&self) -> Vec<&str> {
        self.codes("blocked")
    }

    pub(crate) fn notices(&self) -> Vec<&str> {
        self.codes("notices")
    }

    fn codes(&self, list: &str) -> Vec<&str> {
        let entries = self.json[list].as_array().unwrap();
        entries.iter().map(|entry| entry["code"].as_str().unwrap()).collect()
    }
}

fn describe(mutant: &Value) -> String {
    let text = |field: &str| mutant[field].as_str().unwrap();
    format!("{}: {} -> {}", mutant["line"], text("original"), text("replacement"))
}
