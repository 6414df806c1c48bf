//! The example orchestrator, with a script in the place of a coding agent.

use std::path::Path;

use super::assert_has;
use crate::checkout::{Checkout, Run};

#[test]
fn loop_fails_gains_a_test_ignores_an_equivalent_mutant_and_passes() {
    let checkout = Checkout::krate("");
    checkout.write("mutate.toml", "threshold = 100").branch();
    checkout.write(
        "src/lib.rs",
        "pub fn gap(a: u32, b: u32) -> u32 {\n    if a > b { a - b } else { b - a }\n}\n",
    );

    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let agent = here.join("tests/e2e/commands/stand_in_agent.py");
    let binaries = Path::new(env!("CARGO_BIN_EXE_mutate")).parent().unwrap();
    let mut command = checkout.command("python3");
    command.arg(here.join("../../examples/orchestrator/orchestrate.py"));
    command.args(["--agent", &format!("python3 {agent:?}"), "--since", "main"]);
    command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    let run = Run::of(&mut command);

    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    let rounds = run.stdout.lines().filter_map(|line| Some(line.split_once(": score")?.0));
    assert_eq!(rounds.collect::<Vec<_>>(), ["failed", "failed", "passed"]);
    assert_has(&run.stdout, "Equal numbers give the same result");
    let list = checkout.read("mutate-ignore.toml");
    assert_eq!(list.matches("[[ignore]]").count(), 1);
    assert_has(&list, ">=");
}
