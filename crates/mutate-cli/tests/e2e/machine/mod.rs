//! The user's machine: what tests and mutants can do to it, and what is left when a run ends.

mod cache;
mod confinement;
mod interruption;
mod runaways;
mod surroundings;
mod worker_dirs;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::checkout::{Checkout, Report, Run};

/// A crate with one mutant and one test for each of `acts`. A test does its act only under its
/// mutant, which is on the line of the act's place in the list.
fn acting(acts: &[(&str, &str)]) -> Checkout {
    let (mut functions, mut tests) = (String::new(), String::new());
    for (name, act) in acts {
        functions += &format!("pub fn {name}() -> bool {{ false }}\n");
        tests += &format!("#[test] fn {name}() {{ if super::{name}() {{ {act} }} }}\n");
    }
    let imports = "#![allow(unused)] use std::{env, fs, io::*, process::*, sync::*, thread};";
    let checkout = Checkout::krate(&format!("{functions}#[cfg(test)] mod tests;\n"));
    let manifest = checkout.read("Cargo.toml") + "[lib]\ndoctest = false\n";
    checkout.write("Cargo.toml", manifest).write("src/tests.rs", format!("{imports}\n{tests}"));
    checkout
}

fn statuses(report: &Report) -> Vec<&str> {
    assert_eq!(report.blocked(), [""; 0], "{:#}", report.json["blocked"]);
    report.mutants().iter().map(|mutant| mutant["status"].as_str().unwrap()).collect()
}

/// The names, modes, modification times and contents of all that is in a folder.
fn contents(folder: &Path) -> String {
    let list = "find . -printf '%p %m %T@ %l\n' -type f -exec cksum {} + | sort";
    Run::of(Command::new("sh").args(["-c", list]).current_dir(folder)).stdout
}

/// The command lines of the live processes that descend from a run in this checkout.
fn processes(checkout: &Checkout) -> Vec<String> {
    let mark = format!("MUTATE_CACHE_DIR={}\0", checkout.cache.display());
    let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    let all = fs::read_dir("/proc").expect("these tests need Linux").flatten();
    let ours = all.filter(|process| text(process.path().join("environ")).contains(&mark));
    ours.map(|process| text(process.path().join("cmdline")).replace('\0', " ")).collect()
}

/// The bound is only so that a fault fails the test, where it would hang it.
#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}
