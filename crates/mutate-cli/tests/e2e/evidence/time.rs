//! Mutants that are slow, on machines that are busy.

use std::process::Child;

use crate::checkout::{Checkout, Report, Run};

/// Forcing `quick` to false makes it work for about a tenth of a second of processor time.
const WORK: &str = "pub fn work(quick: bool) -> usize {
    let rounds = if quick { 1_000 } else { 10_000_000 };
    (0..rounds).map(std::hint::black_box::<u64>).count()
}
#[test] fn runs() { work(true); }
";

fn slow_mutant(report: &Report) -> &serde_json::Value {
    let slow =
        report.mutants().iter().find(|m| m["original"] == "quick" && m["replacement"] == "false");
    slow.unwrap_or_else(|| panic!("{:#}", report.json))
}

#[test]
fn a_mutant_that_does_far_more_work_and_finishes_survives() {
    assert_eq!(slow_mutant(&Checkout::krate(WORK).report(&["--all"]))["status"], "survived");
}

struct Load(Child);

impl Drop for Load {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The run shares one processor with twelve busy loops, so the slow mutant's wall-clock time passes
/// the limit and its own work does not.
#[cfg(target_os = "linux")]
#[test]
fn a_busy_machine_turns_no_survivor_into_a_timeout() {
    let checkout = Checkout::krate(WORK);
    checkout.write("mutate.toml", "[limits]\ntime = \"600ms\"\n");
    let id = slow_mutant(&checkout.report(&["list", "--all"]))["id"].as_str().unwrap().to_owned();
    let args = ["--all", "--only", &id, "--format", "json"];
    checkout.mutate(&args);

    let pinned = |program: &str| {
        let mut command = checkout.command("taskset");
        command.args(["-c", "0", program]);
        command
    };
    let spin = || Load(pinned("sh").args(["-c", "while :; do :; done"]).spawn().unwrap());
    let _loads: Vec<Load> = std::iter::repeat_with(spin).take(12).collect();
    let report = Run::of(pinned(env!("CARGO_BIN_EXE_mutate")).args(args)).report();
    assert_eq!(slow_mutant(&report)["status"], "survived");
}
