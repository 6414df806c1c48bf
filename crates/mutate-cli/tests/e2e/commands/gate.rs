//! A run's outcome, and what `show` remembers of it.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use super::{assert_has, flags};

#[test]
fn score_is_held_exactly_against_the_threshold() {
    let checkout = flags("", "abc", "ab");
    let report = checkout.report(&["--since", "main", "--report", "json=run.json"]);
    report.assert_ends(1, "failed");
    assert_eq!(report.field("status"), ["killed", "killed", "survived"]);
    assert_eq!(
        (report.json["score"].as_f64(), &report.json["complete"]),
        (Some(66.66), &true.into())
    );
    assert_eq!(report.json["checkout"]["base"], checkout.git(&["rev-parse", "main"]));
    for (threshold, code) in [("66.666", 0), ("66.667", 1)] {
        assert_eq!(checkout.mutate(&["merge", "run.json", "--threshold", threshold]).code, code);
    }

    let quiet = checkout.mutate(&["-q"]);
    assert_has(&quiet.stdout, &report.field("message")[2]);
    assert_eq!((quiet.code, quiet.stderr.as_str()), (1, ""));
}

#[test]
fn only_gates_on_the_named_and_show_forgets_none_of_the_others() {
    let checkout = flags("", "abc", "a");
    let ids = checkout.ids();
    let shown = |id: &str| checkout.mutate(&["show", &id[..8]]).stdout;
    assert_has(&shown(&ids[0]), "pending");

    let whole = checkout.report(&[]);
    let recheck = whole.mutants()[1]["advice"]["recheck_command"].as_str().unwrap();
    let words: Vec<_> = recheck.split(' ').skip(1).collect();
    let again = checkout.check("ab").report(&words);
    again.assert_ends(0, "passed");
    assert_eq!((again.field("id"), &again.json["complete"]), (vec![ids[1].clone()], &false.into()));

    checkout.check("z").report(&[]).assert_blocked("baseline_failed", "tests/check.sh");
    for (id, status) in ids.iter().zip(["killed", "killed", "survived"]) {
        assert_has(&shown(id), status);
    }
    assert_has(&shown(&ids[2]), "-c=yes\n+c=no\n");
    assert_eq!(checkout.mutate(&["show", "000000000000"]).code, 2);
}

#[test]
fn spent_budget_blocks_unless_the_rest_cannot_matter() {
    let checkout = flags("", "ab", "ab");
    let report = checkout.report(&["--budget", "1ms"]);
    report.assert_blocked("incomplete", "budget");
    assert_eq!(report.field("status"), ["pending"; 2]);
    checkout.report(&["--budget", "1ms", "--shard", "1/2"]).assert_blocked("incomplete", "budget");

    let report = checkout.report(&["--budget", "1ms", "--threshold", "0"]);
    report.assert_ends(0, "passed");
    report.assert_notice("budget_spent", "2 mutants");
    assert_eq!(report.json["complete"], false);
}

#[test]
fn named_tests_alone_judge_and_the_report_says_so() {
    let report = flags("", "a", "a").report(&["--tests", "tests"]);
    report.assert_notice("tests_narrowed", "tests");
    assert_eq!(report.json["scope"]["tests"][0], "tests");
}

/// Starts a run whose first test waits for a file, and calls `meanwhile` with its process id.
fn during_a_run(meanwhile: impl FnOnce(&crate::checkout::Checkout, u32)) -> (Option<i32>, String) {
    let checkout = flags("[sandbox]\nwritable = ['../signs']", "a", "a");
    let signs = checkout.root.with_file_name("signs");
    fs::create_dir(&signs).unwrap();
    let wait = format!("cd {signs:?}; touch started; until [ -e go ]; do sleep 0.05; done\n");
    checkout.write("tests/check.sh", checkout.read("tests/check.sh") + &wait);

    let mut command = checkout.mutate_command(&["--format=json", "--report=json=out.json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while !signs.join("started").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    meanwhile(&checkout, child.id());
    fs::write(signs.join("go"), "").unwrap();
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(fs::read_to_string(checkout.root.join("out.json")).unwrap_or_default(), stdout);
    (output.status.code(), stdout)
}

#[test]
fn edit_during_the_run_blocks_it() {
    let (code, stdout) = during_a_run(|checkout, _| {
        checkout.set("ab");
    });
    let report =
        crate::checkout::Run { code: code.unwrap(), stdout, stderr: String::new() }.report();
    report.assert_blocked("source_changed", "src/flags.sh");
    assert_eq!(report.field("status"), ["pending"]);
}

#[test]
fn interrupted_run_exits_with_its_signal_and_reports_nothing() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let ending = during_a_run(|checkout, id| {
            let script = format!("kill -s {signal} {id}");
            assert!(checkout.command("sh").args(["-c", &script]).status().unwrap().success());
        });
        assert_eq!(ending, (Some(code), String::new()));
    }
}
