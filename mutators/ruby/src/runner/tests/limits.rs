use std::time::Duration;

use mutate_core::{Limits, Program, Runner, Usage};
use mutate_testbed::FIRST;

use super::{project, runner, serves};
use crate::runner::project::Findings;
use mutate_harness::Server;

fn usage(seconds: u64, memory: u64, written: u64) -> Usage {
    Usage { time: Duration::from_secs(seconds), cpu: Duration::ZERO, memory, written }
}

fn limits(milliseconds: u64, memory: u64, written: u64) -> Limits {
    Limits { time: Duration::from_millis(milliseconds), memory, written }
}

#[test]
fn an_edits_boot_may_use_a_multiple_of_the_slowest_good_one() {
    let mut findings = Findings::default();
    findings.boots.note(usage(2, 1, 1));
    assert_eq!(findings.boots.get(), Some(limits(13_000, 2 << 30, 512 << 20)));
    findings.boots.note(usage(4, 3 << 30, 1 << 30));
    findings.boots.note(usage(1, 1, 1));
    assert_eq!(findings.boots.get(), Some(limits(23_000, 6 << 30, 2 << 30)));
}

#[test]
fn only_a_good_boot_is_a_measure() {
    let scene = project(&[]);
    let sandbox = scene.open();
    let runner = runner(&sandbox);
    for (script, good) in [("boot() { exit; }", false), ("", true)] {
        serves(&scene, script);
        assert_eq!(runner.build(Program::Edited(&[]), FIRST).is_ok(), good);
        assert_eq!(runner.findings().boots.get().is_some(), good);
    }
}

#[test]
fn a_branch_may_use_what_its_tests_may_and_what_the_boot_did() {
    let server = Server::new(&[], usage(2, 10, 20), false);
    assert_eq!(server.boot_limits(limits(1000, 1, 2)), limits(7030, 11, 22));
    assert_eq!(server.boot_time(), Duration::from_secs(2));
}
