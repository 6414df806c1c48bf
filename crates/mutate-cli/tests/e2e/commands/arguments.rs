//! Wrong calls, and where output goes.

use std::fs;

use super::{assert_has, flags};
use crate::checkout::{Checkout, Run};

#[test]
fn wrong_call_still_prints_one_json_document() {
    let checkout = flags("", "ab", "");
    for (args, words) in [
        (&["--bogus"][..], "--bogus"),
        (&["--all", "--staged"], "cannot be used with"),
        (&["--threshold", "101"], "from 0 to 100"),
        (&["--threshold", "NaN"], "from 0 to 100"),
        (&["--shard", "0/2"], "K from 1 to N"),
        (&["-j", "0"], "--jobs"),
        (&["--budget", "10"], "a number and a unit"),
        (&["--only", "xyz"], "hex digits"),
        (&["--only", "000000000000"], "no mutant in scope has the id"),
        (&["--since", "main", "list"], "after the command"),
        (&["-C", "nowhere"], "cannot work in nowhere"),
        (&["--diff", "missing.diff"], "cannot read missing.diff"),
        (&["src/missing.sh"], "matches no file"),
        (&["../"], "matches no file"),
        (&["--tests", "missing"], "matches no file"),
        (&["--report", "json"], "FORMAT=PATH"),
        (&["--report", "json=missing/report.json"], "cannot write the report"),
        (&["--report", "json=src"], "it is a folder"),
    ] {
        let report = checkout.report(args);
        report.assert_blocked("usage", words);
        assert_eq!(report.column("blocked", "action"), ["fix_setup"], "{args:?}");
    }
    assert!(!checkout.cache.exists(), "a wrong call started a run");
}

#[test]
fn report_file_is_replaced_when_the_call_is_wrong() {
    let checkout = flags("", "a", "");
    for wrong in ["--bogus", "missing.sh"] {
        checkout.write("out.json", "an earlier report");
        let run = checkout.mutate(&["--report", "json=out.json", wrong]);
        assert_eq!(run.code, 2);
        assert_has(&checkout.read("out.json"), r#""status": "blocked""#);
    }
}

#[test]
fn folder_option_works_before_and_after_a_command() {
    let checkout = flags("", "ab", "");
    for args in [["-C", "project/src", "list"], ["list", "-C", "project/src"]] {
        let mut command = checkout.mutate_command(&args);
        command.args(["flags.sh", "--format=json"]).current_dir(checkout.scratch.path());
        assert_eq!(Run::of(&mut command).report().field("path"), ["src/flags.sh"; 2]);
    }
}

#[test]
fn closed_pipe_keeps_the_exit_code() {
    let checkout = flags("", "a", "");
    for (args, code) in [(&["list"][..], 0), (&[], 1), (&["--bogus"], 2), (&["--help"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = checkout.mutate_command(args);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let checkout = flags("", "a", "");
    let coloured = |args: &[&str], variables: &[(&str, &str)]| {
        let mut command = checkout.mutate_command(args);
        command.env_remove("NO_COLOR").envs(variables.iter().copied());
        Run::of(&mut command).stdout.contains('\x1b')
    };
    assert!(!coloured(&["list"], &[]));
    assert!(coloured(&["list"], &[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&["list"], &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(coloured(&["list", "--color", "always", "--report=text=out"], &[("NO_COLOR", "1")]));
    assert!(!checkout.read("out").contains('\x1b'));
}

#[test]
fn actions_get_annotations_and_a_summary_beside_any_format() {
    let checkout = flags("", "a", "");
    let summary = checkout.scratch.path().join("summary.md");
    fs::write(&summary, "Earlier words.\n").unwrap();
    let under_actions = |format: &str| {
        let mut command = checkout.mutate_command(&["--since", "main", "--format", format]);
        Run::of(command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", &summary))
    };
    assert_has(&under_actions("text").stdout, "\n::error file=src/flags.sh,");
    let json = under_actions("json");
    json.report().assert_ends(1, "failed");
    assert_has(&json.stderr, "\n::error file=src/flags.sh,");
    let summary = fs::read_to_string(summary).unwrap();
    assert!(summary.starts_with("Earlier words.\n") && summary.contains("src/flags.sh"));
}

#[test]
fn help_and_completions_know_the_commands() {
    let checkout = Checkout::new(&[]);
    assert_has(&checkout.mutate(&["--help"]).stdout, "mutate --since main");
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&checkout.mutate(&["completions", shell]).stdout, "accept-policy-change");
    }
}
