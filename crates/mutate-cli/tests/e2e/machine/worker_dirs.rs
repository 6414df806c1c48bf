//! Cells, driven directly. They are tested here because their supervisor is the `mutate` binary.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use mutate_core::{Blocked, Limit, Limits};
use mutate_sandbox::{Cache, Command, Exit, Policy, Sandbox};

use super::eventually;
use crate::checkout::Checkout;

const AMPLE: Limits = Limits { time: Duration::from_secs(60), memory: 1 << 30, written: 1 << 30 };
const BRIEF: Limits = Limits { time: Duration::from_millis(100), ..AMPLE };
/// Runs each line as a script, and replies with its exit code.
const SERVER: &str = r#"echo ready >&0; while read -r line; do sh -c "$line"; echo $? >&0; done"#;

fn open(checkout: &Checkout, adjust: impl FnOnce(&mut Policy)) -> Sandbox {
    let [root, top] = [&checkout.root, &checkout.cache].map(|p| Utf8Path::from_path(p).unwrap());
    let judged = mutate_sandbox::Checkout::on_disk(root.into(), Vec::new());
    let mut policy = Policy {
        confine: true,
        writable: Vec::new(),
        env: BTreeMap::new(),
        setup: Vec::new(),
        teardown: Vec::new(),
        cache_limit: u64::MAX,
        build_time: AMPLE.time,
        jobs: 1,
        deadline: None,
    };
    adjust(&mut policy);
    let sandbox = Sandbox::open(&Cache::under(top, root), judged, policy, &|| {}).unwrap();
    sandbox.supervised_by(env!("CARGO_BIN_EXE_mutate"))
}

fn sh(script: &str) -> Command {
    Command::new(["sh", "-c", script], "/")
}

fn is_alive(pid: &str) -> bool {
    let stat =
        std::fs::read_to_string(format!("/proc/{}/stat", pid.trim().parse::<u32>().unwrap()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn command_starts_clean_whatever_the_last_one_did() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |policy| policy.env = [("MODE".into(), "test".into())].into());
    let mut worker_dir = sandbox.worker_dir(3).unwrap();
    let messy = "mkdir -m 0 $TMPDIR/left; setsid sleep 900 & echo $!; exit 7";
    let messy = worker_dir.run(&sh(messy), AMPLE).unwrap();
    assert_eq!(messy.exit, Exit::Code(7));
    assert!(!is_alive(&messy.output));

    let look =
        "echo $MUTATE_WORKER $MODE $(ulimit -c) $(ls -A $TMPDIR /proc/$$/fd); kill -s PIPE $$";
    let look = worker_dir.run(&sh(look), AMPLE).unwrap();
    assert!(look.output.starts_with("3 test 0 /proc/"), "{}", look.output);
    assert!(look.output.ends_with(":\n") && !look.output.contains(" 4 "), "{}", look.output);
    assert_eq!(look.exit, Exit::Signal(libc::SIGPIPE));

    let missing = worker_dir.run(&Command::new(["no-such-tool"], "/"), AMPLE).unwrap();
    assert!(matches!(missing.exit, Exit::NotStarted(why) if why.starts_with("no-such-tool: ")));
}

#[test]
fn time_spent_waiting_for_a_processor_is_not_charged() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |_| {});

    let mut worker_dir = sandbox.worker_dir(0).unwrap();
    let core = worker_dir.run(&sh("taskset -cp $$ | grep -o '[0-9]*$'"), AMPLE).unwrap().output;
    let mut rival = std::process::Command::new("taskset");
    let mut rival =
        rival.args(["-c", core.trim(), "sh", "-c", "while :; do :; done"]).spawn().unwrap();
    let work = "i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done";
    let finished =
        worker_dir.run(&Command::new(["taskset", "-c", core.trim(), "sh", "-c", work], "/"), AMPLE);
    rival.kill().and_then(|()| rival.wait()).unwrap();

    let usage = finished.unwrap().usage;
    assert!(
        usage.time > Duration::ZERO && usage.time <= usage.cpu + Duration::from_millis(20),
        "{usage:?}"
    );
}

#[test]
fn server_outlives_a_fork_that_exceeds_a_limit_and_keeps_only_the_forks_it_is_told_to() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |_| {});
    let mut worker_dir = sandbox.worker_dir(0).unwrap();
    assert_eq!(worker_dir.start(&sh(SERVER), AMPLE).unwrap().line.unwrap(), "ready");
    let kept = worker_dir.ask_and_keep("sleep 900 & echo $!", AMPLE).unwrap().output;
    let left = worker_dir.ask("sleep 900 & echo $!", AMPLE).unwrap().output;
    let hung = worker_dir.ask("sleep 900", BRIEF).unwrap();
    assert_eq!((hung.line.as_deref(), hung.exceeded), (Some("137"), Some(Limit::Time)));
    assert_eq!((is_alive(&kept), is_alive(&left)), (true, false));

    let died = worker_dir.ask("echo last words; kill -s KILL $PPID", AMPLE).unwrap();
    assert_eq!((died.line, died.exceeded, died.output.as_str()), (None, None, "last words\n"));
    assert!(!is_alive(&kept));
    assert_eq!(worker_dir.ask("true", AMPLE).unwrap().line, None);
}

#[test]
fn supervisor_stays_small_under_a_flood_of_output() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |_| {});
    let mut worker_dir = sandbox.worker_dir(0).unwrap();
    let flood = worker_dir.run(&sh("yes"), Limits { written: 200 << 20, ..AMPLE }).unwrap();
    assert_eq!(flood.exit, Exit::Exceeded(Limit::Written));
    let status = std::fs::read_to_string(format!("/proc/{}/status", worker_dir.session())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    assert!(peak.unwrap().trim().parse::<u64>().unwrap() < 40 << 10, "{status}");
}

#[test]
fn spent_budget_stops_the_command_and_is_no_timeout() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |policy| policy.deadline = Some(Instant::now() + BRIEF.time));
    let result =
        sandbox.worker_dir(0).and_then(|mut worker_dir| worker_dir.run(&sh("sleep 900"), AMPLE));
    assert_eq!(result.unwrap_err(), Blocked::BudgetSpent);
}

#[test]
fn unconfined_test_that_kills_its_supervisor_blocks_the_run_and_is_ended() {
    let checkout = Checkout::new(&[]);
    let sandbox = open(&checkout, |policy| policy.confine = false);
    let pid = sandbox.store("signs").unwrap().join("pid");
    let script = format!("echo $$ > '{pid}'; kill -s KILL $PPID; exec sleep 900");
    assert_eq!(
        sandbox.worker_dir(0).unwrap().run(&sh(&script), AMPLE).unwrap_err().code(),
        "environment"
    );
    eventually(|| !is_alive(&std::fs::read_to_string(&pid).unwrap()));
}

#[test]
fn setup_runs_once_for_a_worker_and_its_daemon_lives_until_the_teardown() {
    let checkout = Checkout::new(&[(".env", "secret")]);
    let log = checkout.root.with_file_name("signs").join("log");
    let sandbox = open(&checkout, |policy| {
        policy.writable = vec![Utf8Path::from_path(log.parent().unwrap()).unwrap().into()];
        policy.env = [("LOG".into(), log.to_str().unwrap().into())].into();
        policy.setup = sh("sleep 900 & echo $! > pid; echo up $MUTATE_WORKER >> $LOG").argv;
        policy.teardown = sh("kill -s 0 $(cat pid) && echo down $(cat .env) >> $LOG").argv;
    });
    let copy = sandbox.copy("copy", &[]).unwrap();
    for _ in 0..2 {
        copy.hold(BTreeMap::new()).unwrap();
        sandbox.set_up(1, &copy, "".into()).unwrap();
    }
    let daemon = std::fs::read_to_string(copy.root().join("pid")).unwrap();
    drop(sandbox);
    assert_eq!(std::fs::read_to_string(log).unwrap(), "up 1\ndown secret\n");
    assert!(!is_alive(&daemon));
}
