//! `mutate hook`, called as a coding agent calls it.

use serde_json::{Value, json};

use super::{assert_has, fed, flags};
use crate::checkout::{Checkout, Run};

/// Calls the hook from outside the checkout, which only the event names.
fn stop(checkout: &Checkout, args: &[&str], agent: &str, again: bool) -> Run {
    let event = json!({
        "hook_event_name": "SubagentStop",
        "session_id": "7",
        "agent_id": agent,
        "cwd": checkout.root,
        "stop_hook_active": again,
    });
    let mut command = checkout.mutate_command(&[&["hook"], args].concat());
    fed(command.current_dir(checkout.scratch.path()), &event.to_string())
}

#[track_caller]
fn assert_person_is_told(run: &Run, words: &str) {
    assert_eq!(run.code, 0, "{}", run.stderr);
    let output: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_has(output["systemMessage"].as_str().unwrap(), words);
}

#[test]
fn survivors_send_each_agent_back_for_a_bounded_number_of_rounds() {
    let checkout = flags("", "a", "");
    let first = stop(&checkout, &[], "one", false);
    assert_eq!((first.code, first.stdout.as_str()), (2, ""));
    assert_has(&first.stderr, "\nsrc/flags.sh:1:3: `yes` -> `no`");
    assert_has(&first.stderr, "add a test that fails under this change\n");
    for agent in ["one", "one", "other"] {
        assert_eq!(stop(&checkout, &[], agent, true).code, 2);
    }
    for _ in 0..2 {
        assert_person_is_told(&stop(&checkout, &[], "one", true), "still fails after 3 rounds");
    }
    assert_eq!(stop(&checkout, &[], "one", false).code, 2);

    let passed = stop(checkout.check("a"), &["--since", "main"], "one", true);
    assert_eq!((passed.code, passed.stdout + &passed.stderr), (0, String::new()));
}

#[test]
fn rounds_are_bounded_though_every_stop_is_called_the_first() {
    let checkout = flags("", "a", "");
    checkout.write("src/flags.sh", "(((\n");
    let stop = |_| {
        assert_eq!(checkout.mutate(&["clean"]).code, 0);
        stop(&checkout, &[], "one", false).code
    };
    assert_eq!([(); 5].map(stop), [2, 2, 2, 0, 2], "the last is of a new turn");

    let cursor = json!({ "conversation_id": "c", "loop_count": 0 });
    let follows_up = |_| stop_with(&checkout, cursor.clone()).stdout.contains("followup_message");
    assert_eq!([(); 5].map(follows_up), [true, true, true, true, false]);
}

#[test]
fn gemini_gets_no_more_rounds_while_another_hook_holds_it_in_the_turn() {
    let checkout = flags("", "a", "");
    checkout.write("src/flags.sh", "(((\n");
    let stop = |said| {
        stop_with(&checkout, json!({ "stop_hook_active": false, "prompt_response": said })).code
    };
    assert_eq!(["a", "ab", "abc", "abcd", "abcde", "a new turn"].map(stop), [2, 2, 2, 0, 0, 2]);
}

#[test]
fn long_list_of_survivors_is_cut_with_a_count_of_the_rest() {
    let checkout = flags("", "", "");
    let unloaded = format!("src/{}.sh", vec!["é".repeat(100); 3].join("/"));
    checkout.write(&unloaded, (0..16).map(|n| format!("f{n}=yes\n")).collect::<String>());
    let run = stop(&checkout, &[], "one", false);
    let shown = run.stderr.matches("add a test that fails").count();
    assert!(run.code == 2 && shown > 0 && run.stderr.len() < 10_000, "{}", run.stderr);
    assert_has(&run.stderr, &format!("and {} more", 16 - shown));
}

#[test]
fn red_tests_go_to_the_agent_and_what_it_cannot_fix_goes_to_the_person() {
    let checkout = flags("", "a", "z");
    let red = stop(&checkout, &[], "one", false);
    assert_eq!(red.code, 2);
    assert_has(&red.stderr, "fails before any mutation");
    let slow = stop(&checkout, &["--budget", "1ms"], "two", false);
    assert_eq!(slow.code, 2);
    assert_has(&slow.stderr, "ran out of time");
    for (args, words) in [(&["--since", "nowhere"][..], "nowhere"), (&["--bogus"], "--bogus")] {
        let run = stop(&checkout, args, "one", false);
        assert_person_is_told(&run, "did NOT pass");
        assert_person_is_told(&run, words);
    }
}

#[test]
fn person_hears_of_a_pass_that_rests_on_new_ignores() {
    let checkout = flags("", "a", "");
    checkout.ignore(&checkout.ids()[0]);
    assert_person_is_told(&stop(&checkout, &[], "one", true), "Nothing reads this flag.");
}

#[test]
fn crash_neither_looks_like_a_pass_nor_loops() {
    let checkout = flags("", "a", "a");
    // The adapter's parent is the gate that the hook started.
    checkout.write("adapter.py", "import os\nos.kill(os.getppid(), 9)\n");
    let first = stop(&checkout, &[], "one", false);
    assert_eq!(first.code, 2);
    assert_has(&first.stderr, "the gate did not run");
    assert_person_is_told(&stop(&checkout, &[], "one", true), "without a report");

    let garbled = || fed(&mut checkout.mutate_command(&["hook"]), "not JSON");
    assert_eq!(garbled().code, 2);
    assert_person_is_told(&garbled(), "the hook's event");
}

#[test]
fn rounds_that_cannot_be_counted_are_not_taken() {
    let checkout = flags("", "a", "a");
    std::fs::write(&checkout.cache, "a file, where the cache folder should be").unwrap();
    checkout.write("src/flags.sh", "(((\n");
    assert_person_is_told(&stop(&checkout, &[], "one", false), "does not parse");
}

/// Calls the hook with this event, for a session whose project is the checkout.
fn stop_with(checkout: &Checkout, event: Value) -> Run {
    let mut command = checkout.mutate_command(&["hook"]);
    fed(command.env("CLAUDE_PROJECT_DIR", &checkout.root), &event.to_string())
}

#[test]
fn project_is_gated_wherever_the_agent_stands() {
    let checkout = flags("", "a", "");
    let at = |cwd| stop_with(&checkout, json!({ "cwd": cwd, "stop_hook_active": false })).code;
    let (elsewhere, worktree) = (checkout.scratch.path(), checkout.scratch.path().join("second"));
    checkout.git(&["worktree", "add", "-q", "-b", "second", worktree.to_str().unwrap(), "main"]);
    let places = [elsewhere.to_owned(), elsewhere.join("gone"), checkout.root.join("src")];
    assert_eq!(places.map(at), [2, 2, 2]);
    assert_eq!(at(worktree.join("src")), 0, "that worktree has no change");
    checkout.check("a");
    std::fs::write(worktree.join("src/flags.sh"), "b=yes\n").unwrap();
    assert_eq!([at(checkout.root.clone()), at(worktree.join("src"))], [0, 2]);
}

#[test]
fn subagent_that_cannot_edit_is_not_sent_back() {
    let checkout = flags("", "a", "");
    let code =
        |kind| stop_with(&checkout, json!({ "agent_type": kind, "stop_hook_active": false })).code;
    assert_eq!(["Explore", "Plan", "general-purpose"].map(code), [0, 0, 2]);
}

#[test]
fn agent_that_commits_on_main_with_no_remote_is_gated_on_its_commits() {
    let checkout = flags("", "", "");
    checkout.git(&["checkout", "-q", "main"]);
    let stop = |transcript| {
        stop_with(&checkout, json!({ "transcript_path": transcript, "stop_hook_active": false }))
    };
    checkout.set("a").commit();
    assert_has(&stop(None).stderr, "src/flags.sh:1:3");
    checkout.write("README", "").commit();
    assert_eq!(stop(None).code, 2, "another commit does not clear it");
    assert_eq!(stop_with(checkout.check("a").commit(), json!({})).code, 0);

    // Flag `b` is from before the session that this transcript tells of.
    checkout.set("ab").commit();
    let transcript = checkout.scratch.path().join("transcript.jsonl");
    let later =
        humantime::format_rfc3339(std::time::SystemTime::now() + std::time::Duration::from_secs(5));
    std::fs::write(&transcript, format!("{{}}\n{{\"timestamp\":\"{later}\"}}\n")).unwrap();
    assert_eq!([stop(None).code, stop(Some(transcript)).code], [2, 0]);
}

#[test]
fn edited_test_that_is_red_sends_the_agent_back_whatever_the_sandbox_refused() {
    let checkout = flags("", "a", "a");
    checkout.write("tests/check.sh", "echo 'Permission denied: Operation not permitted'; exit 1");
    let run = stop(&checkout, &[], "one", false);
    assert_eq!(run.code, 2, "{}", run.stdout);

    let outside = checkout.root.join("written");
    checkout.write("tests/check.sh", format!("touch '{}' 2>/dev/null", outside.display()));
    let run = stop(&checkout, &[], "one", false);
    assert_eq!(run.code, 2, "{}", run.stdout);
    assert_has(&run.stderr, &format!("a write to {}", outside.display()));
    assert!(!outside.exists());
}

#[test]
fn cursor_gets_follow_ups_and_then_one_turn_to_tell_the_person() {
    let checkout = flags("", "a", "");
    let stop = |status: &str, loop_count: u32| {
        let event = json!({ "conversation_id": "c", "workspace_roots": [checkout.root], "status": status, "loop_count": loop_count });
        let run = fed(
            checkout.mutate_command(&["hook"]).current_dir(checkout.scratch.path()),
            &event.to_string(),
        );
        assert_eq!(run.code, 0);
        serde_json::from_str::<Value>(&run.stdout).unwrap()["followup_message"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    (0..3).for_each(|round| assert_has(&stop("completed", round), "src/flags.sh:1:3"));
    assert_has(&stop("completed", 3), "tell the user this: mutate still fails");
    assert_eq!([stop("completed", 4), stop("aborted", 0)], ["", ""]);
}

#[test]
fn agent_is_sent_back_once_failure_is_certain_and_it_has_a_page_of_work() {
    let checkout = flags("", "", "");
    let many: String = (0..40).map(|n| format!("f{n}=yes\n")).collect();
    checkout.write("src/flags.sh", many);
    let report = checkout.report(&["--fail-fast", "-j1"]);
    report.assert_ends(1, "failed");
    assert_eq!(
        (report.with_status("survived").len(), &report.json["complete"]),
        (25, &json!(false))
    );
    assert_has(&stop(&checkout, &["-j1"], "one", false).stderr, "miss 25 mutants so far");
}
