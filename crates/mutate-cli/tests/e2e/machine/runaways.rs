//! Mutants and tests that do not stop by themselves.

use std::process::Stdio;

use super::{acting, processes, statuses};
use crate::checkout::{Checkout, Run};

#[test]
fn loop_deadlock_and_deafness_to_sigterm_are_stopped_and_the_run_goes_on() {
    let deaf = r#"Command::new("sh").args(["-c", "trap '' TERM INT; sleep 900"]).status();"#;
    let checkout = acting(&[
        ("loops", "loop {}"),
        ("deadlocks", "let lock = Mutex::new(0); let _held = (lock.lock(), lock.lock());"),
        ("is_deaf", deaf),
        ("fails", "panic!()"),
        ("passes", ""),
    ]);
    checkout.write("mutate.toml", "[limits]\ntime = \"200ms\"\n");
    let report = checkout.report(&["--all"]);
    assert_eq!(statuses(&report), ["timeout", "timeout", "timeout", "killed", "survived"]);
    assert_eq!(processes(&checkout), [""; 0]);
}

#[test]
fn mutant_that_hangs_constant_evaluation_is_stopped_and_the_run_goes_on() {
    let library = "pub const SPIN: bool = false;\npub fn on() -> bool { true }\n\
                   #[cfg(test)] const _: () = while SPIN {};\n#[test] fn is_on() { assert!(on()) }\n";
    let checkout = Checkout::krate(library);
    let report = checkout.report(&["--all"]);
    assert_eq!(statuses(&report), ["unviable", "killed"]);
    let detail = report.mutants()[0]["evidence"]["detail"].as_str().unwrap();
    assert!(detail.contains("constant evaluation"), "{detail}");
    assert_eq!(processes(&checkout), [""; 0]);
}

#[test]
fn endless_allocation_printing_and_writing_are_each_stopped_by_their_own_limit() {
    let write = |to: &str| format!("let mut to = {to}; loop {{ to.write_all(&[b'x'; 1 << 16]); }}");
    let checkout = acting(&[
        ("allocates", "loop { vec![1u8; 1 << 20].leak(); }"),
        ("prints", &write("stdout()")),
        ("writes", &write(r#"fs::File::create("endless").unwrap()"#)),
        ("reserves", "std::hint::black_box(Vec::<u8>::with_capacity(1 << 30));"),
    ]);
    let limits = "[limits]\ntime = \"10min\"\nmemory = \"100MiB\"\noutput = \"20MiB\"\n";
    let report = checkout.write("mutate.toml", limits).report(&["--all"]);
    assert_eq!(statuses(&report), ["timeout", "timeout", "timeout", "survived"]);
    for (mutant, limit) in report.mutants().iter().zip(["memory", "output", "output"]) {
        let detail = mutant["evidence"]["detail"].as_str().unwrap();
        assert!(detail.contains(limit) && detail.len() < 40_000, "{detail}");
    }
}

#[test]
fn children_of_tests_do_not_outlive_the_run_and_nothing_waits_for_them_or_for_input() {
    let checkout = acting(&[("passes", "")]);
    let messy = r#"#[test] fn is_messy() {
        super::passes();
        Command::new("sleep").arg("900").spawn().unwrap();
        assert!(Command::new("setsid").args(["-f", "sleep", "900"]).status().unwrap().success());
        assert_eq!(read_to_string(stdin()).unwrap(), "");
    }"#;
    checkout.write("src/tests.rs", checkout.read("src/tests.rs") + messy);
    let (input, _never_closed) = std::io::pipe().unwrap();
    let mut mutate = checkout.mutate_command(&["--all", "--format", "json"]);
    let report = Run::of(mutate.stdin(Stdio::from(input))).report();
    assert_eq!(statuses(&report), ["survived"]);
    assert_eq!(processes(&checkout), [""; 0]);
}
