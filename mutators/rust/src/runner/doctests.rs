//! Has rustdoc compile a crate's doctests once, and keeps the binaries.
//!
//! Rustdoc hands each binary to its runner, which is this program. That keeps it and fails, so
//! that rustdoc's report shows which binary is which test's, and which tests expect to fail.

use std::collections::{BTreeMap, HashMap};
use std::process::ExitCode;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_sandbox::Command;

use super::seed::names;

/// Names the folder for the binaries, and tells the runner that rustdoc is its caller.
pub(super) const KEEP: &str = "MUTATE_DOCTESTS";

/// Picks one test of a merged binary.
pub(super) const PICK: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

/// The first release whose Cargo tells rustdoc of the test runner.
pub(super) const RUNNER_RELEASE: u32 = 89;

/// The first release whose rustdoc merges the doctests of any edition on request.
pub(super) const MERGING_RELEASE: u32 = 95;

const UNCAPTURED: [&str; 3] = ["--nocapture", "--no-capture", "--show-output"];

const KEPT: &str = "mutate kept ";

#[derive(Clone, Debug)]
pub(super) struct Doctest {
    /// As in `src/lib.rs - parse (line 7)`.
    pub(super) name: String,
    pub(super) form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Runs {
        binary: Utf8PathBuf,
        pick: Option<usize>,
        should_panic: bool,
    },
    /// Compiling it was the whole test. Holds rustdoc's words if that went wrong.
    Compiles(Option<String>),
}

impl Doctest {
    /// Its place in a merged binary.
    pub(super) fn pick(&self) -> Option<usize> {
        if let Form::Runs { pick, .. } = self.form { pick } else { None }
    }

    /// Its file, from the workspace's root, and its line.
    pub(super) fn place(&self) -> Option<(&str, u32)> {
        let (item, line) = self.name.rsplit_once("(line ")?;
        Some((item.split(" - ").next()?, line.strip_suffix(')')?.parse().ok()?))
    }
}

/// The runner's side: marks a binary as kept, with the list of its tests if it is a merged one.
pub(super) fn keep(folder: &Utf8Path, argv: Vec<String>) -> io::Result<ExitCode> {
    let binary = Utf8Path::new(argv.first().ok_or(io::ErrorKind::InvalidInput)?);
    let built_in = binary.parent().unwrap_or(folder);
    let Some(list) = names(built_in).into_iter().find(|name| name.starts_with("doctest_runner"))
    else {
        println!("{KEPT}{binary}");
        return Ok(ExitCode::FAILURE);
    };
    let kept = folder.join(format!("merged-{}", std::process::id()));
    fs::create_dir(&kept)?;
    fs::copy(built_in.join(list), kept.join("list"))?;
    fs::copy(binary, kept.join("rust_out"))?;
    Ok(ExitCode::SUCCESS)
}

/// Turns Cargo's call of rustdoc into one that leaves the binaries in `folder`.
pub(super) fn compile(mut command: Command, folder: &Utf8Path, merge: bool) -> Command {
    // Its report must hold each test's output, under that test's name.
    while let Some(at) = command
        .argv
        .windows(2)
        .position(|it| it[0] == "--test-args" && UNCAPTURED.contains(&&*it[1]))
    {
        command.argv.drain(at..at + 2);
    }
    // Rustdoc reads the woven crate too, and obeys its `#![deny(warnings)]`.
    if !command.argv.iter().any(|word| word.starts_with("--cap-lints")) {
        command.argv.push("--cap-lints=allow".to_owned());
    }
    command.argv.extend(
        [
            "-Zunstable-options",
            &format!("--persist-doctests={folder}"),
            "--test-args=--format=pretty --color=never",
            // Rustdoc merges no tests whose output is to be shown.
            if merge { "--merge-doctests=auto" } else { "--test-args=--show-output" },
        ]
        .map(String::from),
    );
    command.env(KEEP, folder.as_str()).env("RUSTC_BOOTSTRAP", "1")
}

/// The doctests that rustdoc reported or merged, by a key that holds when an edit moves their
/// lines. None if rustdoc did not get as far as that.
pub(super) fn collect(folder: &Utf8Path, report: &str) -> Option<BTreeMap<String, Doctest>> {
    let mut doctests = standalone(folder, report);
    for kept in names(folder).iter().filter(|name| name.starts_with("merged-")) {
        let list = fs::read_to_string(folder.join(kept).join("list")).ok()?;
        doctests.extend(merged(&folder.join(kept).join("rust_out"), &list)?);
    }
    if doctests.is_empty() && !report.contains("test result: ") && !report.contains("doctests ran")
    {
        return None;
    }
    doctests.sort_by_key(|doctest| doctest.place().map(|(_, line)| line));
    let mut seen = HashMap::<String, usize>::new();
    let keyed = doctests.into_iter().map(|doctest| {
        let item = doctest.name.rsplit_once("(line ").map_or(&*doctest.name, |(item, _)| item);
        let count = seen.entry(item.to_owned()).and_modify(|count| *count += 1).or_default();
        (format!("{item}#{count:04}"), doctest)
    });
    Some(keyed.collect())
}

fn standalone(folder: &Utf8Path, report: &str) -> Vec<Doctest> {
    let sections = report.split("\n---- ").filter_map(|part| part.split_once(" stdout ----\n"));
    let sections: HashMap<_, _> = sections.collect();
    let kept = |text: &str| Some(Utf8PathBuf::from(text.split_once(KEPT)?.1.lines().next()?));
    let mut unclaimed: Vec<_> =
        names(folder).iter().map(|n| folder.join(n).join("rust_out")).collect();
    let claimed: Vec<_> = sections.values().filter_map(|text| kept(text)).collect();
    unclaimed.retain(|binary| binary.exists() && !claimed.contains(binary));

    let mut doctests = Vec::new();
    for (title, result) in
        report.lines().filter_map(|l| l.strip_prefix("test ")?.split_once(" ... "))
    {
        let Some(end) = title.rfind("(line ").and_then(|at| Some(at + title[at..].find(')')? + 1))
        else {
            continue;
        };
        let (name, mode) = title.split_at(end);
        let section = sections.get(name).copied().unwrap_or_default();
        let mut doctest = Doctest { name: name.to_owned(), form: Form::Compiles(None) };
        let runs = |binary, should_panic| Form::Runs { binary, pick: None, should_panic };
        doctest.form = match (result, kept(section)) {
            ("FAILED", Some(binary)) => runs(binary, false),
            // Stable rustdoc does not check the codes of a `compile_fail`.
            ("FAILED", None) if section.contains("expected error codes") => Form::Compiles(None),
            ("FAILED", None) => Form::Compiles(Some(section.to_owned())),
            ("ok", _) if mode.contains("compile") => Form::Compiles(None),
            ("ok", _) => match claim(&doctest, &mut unclaimed) {
                Some(binary) => runs(binary, true),
                None => Form::Compiles(None),
            },
            _ => continue,
        };
        doctests.push(doctest);
    }
    doctests
}

/// Finds the binary of a test that printed nothing, by the name that rustdoc gives its folder.
fn claim(doctest: &Doctest, binaries: &mut Vec<Utf8PathBuf>) -> Option<Utf8PathBuf> {
    let (file, line) = doctest.place()?;
    let file = file.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let is_its = |binary: &Utf8PathBuf| {
        let folder = binary.parent().and_then(Utf8Path::file_name);
        folder.is_some_and(|folder| folder.starts_with(&format!("{file}_{line}_")))
    };
    Some(binaries.swap_remove(binaries.iter().position(is_its)?))
}

/// Reads the source that rustdoc wrote for a merged binary. Each test there is described by
/// `new_doctest(name, ignore, file, line, no_run, should_panic, ...)`.
fn merged(binary: &Utf8Path, list: &str) -> Option<Vec<Doctest>> {
    let mut doctests = Vec::new();
    let calls: Vec<_> = list.split("new_doctest(\n").skip(1).collect();
    for (pick, call) in calls.iter().enumerate() {
        let fields = format!("[{}]", call.lines().next()?.trim_end_matches(','));
        let (name, ignore, _, _, no_run, should_panic): (String, bool, String, u32, bool, bool) =
            serde_json::from_str(&fields).ok()?;
        let form = match no_run {
            true => Form::Compiles(None),
            false => Form::Runs { binary: binary.to_owned(), pick: Some(pick), should_panic },
        };
        doctests.extend((!ignore).then_some(Doctest { name, form }));
    }
    (!calls.is_empty() && list.contains(PICK)).then_some(doctests)
}
