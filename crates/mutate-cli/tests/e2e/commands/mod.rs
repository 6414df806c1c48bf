//! The commands, their flags, and the files that they read and write.

mod arguments;
mod compatibility;
mod config;
mod explain;
mod gate;
mod hook;
mod hook_setup;
mod ignores;
mod listing;
mod orchestrator;
mod packaging;
mod policy;
mod setup;
mod shards;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::checkout::{Checkout, Report, Run};

/// Names Python by its real path, since a version manager's stub takes longer than the adapter.
static ADAPTER: LazyLock<String> = LazyLock::new(|| {
    let python = Run::of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    format!(
        r#"
[adapters.flags]
files = ["**/*.sh"]
command = [{:?}, "-IS", "adapter.py"]
test-command = ["sh", "tests/check.sh"]
"#,
        python.stdout.trim()
    )
});

/// A project in a toy language whose mutants are known exactly, and whose tests cost nothing.
/// The base has `settings` in its config. The change adds one flag to a line for each letter of
/// `names`, and the test checks those in `checked`.
fn flags(settings: &str, names: &str, checked: &str) -> Checkout {
    let checkout = Checkout::new(&[("adapter.py", include_str!("flags_adapter.py"))]);
    checkout.configure(settings).write("src/flags.sh", "").check("").branch();
    checkout.set(names).check(checked);
    checkout
}

impl Checkout {
    fn configure(&self, settings: &str) -> &Self {
        self.write("mutate.toml", format!("{settings}\n{}", *ADAPTER))
    }

    fn set(&self, names: &str) -> &Self {
        self.write("src/flags.sh", names.chars().map(|c| format!("{c}=yes\n")).collect::<String>())
    }

    fn check(&self, names: &str) -> &Self {
        let checks: String = names.chars().map(|c| format!("[ \"${c}\" = yes ]\n")).collect();
        self.write("tests/check.sh", format!("set -e\n. ./src/flags.sh\n{checks}"))
    }

    fn ids(&self) -> Vec<String> {
        self.report(&["list"]).field("id")
    }

    fn ignore(&self, id: &str) -> &Self {
        let run = self.mutate(&["ignore", id, "--reason", "Nothing reads this flag."]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        self
    }
}

impl Report {
    /// One field of every mutant.
    fn field(&self, name: &str) -> Vec<String> {
        self.column("mutants", name)
    }

    fn column(&self, list: &str, name: &str) -> Vec<String> {
        let entries = self.json[list].as_array().unwrap().iter();
        entries.map(|entry| entry[name].as_str().unwrap_or_default().to_owned()).collect()
    }

    #[track_caller]
    fn assert_ends(&self, code: i32, status: &str) {
        let ending = (self.code, self.json["status"].as_str().unwrap());
        assert_eq!(ending, (code, status), "{:#}", self.json["blocked"]);
    }

    #[track_caller]
    fn assert_blocked(&self, code: &str, words: &str) {
        self.assert_ends(2, "blocked");
        assert_eq!(self.blocked().last(), Some(&code), "{:#}", self.json["blocked"]);
        assert_has(&self.column("blocked", "message").join("\n"), words);
        assert!(self.json["score"].is_null() && self.json["complete"] == false);
    }

    #[track_caller]
    fn assert_notice(&self, code: &str, words: &str) {
        let at = self.notices().iter().position(|found| *found == code);
        let at = at.unwrap_or_else(|| panic!("no {code} in {:#}", self.json["notices"]));
        assert_has(&self.column("notices", "message")[at], words);
    }
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

pub(crate) fn fed(command: &mut Command, input: &str) -> Run {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    drop(writer);
    Run::of(command.stdin(Stdio::from(reader)))
}
