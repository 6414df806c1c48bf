//! Test targets and harnesses, treated as `cargo test` treats them.

use super::{ADD, check, field, manifest, project};

#[test]
fn harness_options_are_those_of_cargo_test() {
    let library = r#"pub fn own_main(a: u32) -> u32 { a + 2 } // killed
pub fn panics(a: u32) -> u32 { a + 2 } // killed
pub fn aborts(a: u32) -> u32 { a + 2 } // killed
pub fn ignored(a: u32) -> u32 { a + 2 } // uncovered
pub fn switched_off(a: u32) -> u32 { a + 2 } // uncovered
pub fn featured(a: u32) -> u32 { a + 2 } // killed
#[test] #[should_panic] fn same() { assert!(panics(5) != 7); }
#[test] fn crashes() { if aborts(5) != 7 { std::process::abort() } }
#[test] #[ignore] fn slow() { assert_eq!(ignored(5), 7); }
"#;
    let targets = r#"[lib]
doctest = false
[features]
extra = []
[[test]]
name = "own"
harness = false
[[test]]
name = "off"
test = false
[[test]]
name = "featured"
required-features = ["extra"]
"#;
    let off = "#[test] fn off() { assert_eq!(demo::switched_off(5), 7); }";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, targets)),
        ("src/lib.rs", library),
        ("tests/own.rs", "fn main() { assert_eq!(demo::own_main(5), 7); }"),
        ("tests/twin.rs", "#[test] fn same() {}"),
        ("tests/off.rs", off),
        ("tests/featured.rs", &off.replace("switched_off", "featured")),
    ]);
    let report = check(&checkout, &[]);
    assert_eq!(field(&report, "src/lib.rs", 1, "/killed_by"), "test/own");
    assert_eq!(field(&report, "src/lib.rs", 2, "/killed_by"), "lib::same");

    checkout.write("src/lib.rs", library.replacen("uncovered", "killed", 1));
    let settings = "operators = [\"arithmetic\"]\n[rust]\ntest-args = [\"--include-ignored\"]\n";
    check(checkout.write("mutate.toml", settings), &[]);
}

#[test]
fn a_test_that_reads_its_arguments_gets_none() {
    let reads =
        "#[test] fn reads() { assert_eq!(demo::add(std::env::args().len() as u32, 2), 3); }";
    for tests in [reads.to_owned(), format!("{reads}\n#[test] fn other() {{}}")] {
        let manifest = manifest("demo", 2021, "");
        let files = [("Cargo.toml", &*manifest), ("src/lib.rs", ADD), ("tests/args.rs", &tests)];
        check(&project(&files), &[]);
    }
}

#[test]
fn a_binary_or_an_example_is_judged_through_a_test_that_runs_it() {
    let main = r#"fn main() {
    let count = std::env::args().count() + 6; // killed
    print!("{count}");
}
"#;
    let tests = r#"use std::{os::unix::process::CommandExt, process::Command};
unsafe extern "C" { fn setsid() -> i32; }
#[test] fn with_nothing_inherited() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_demo"));
    unsafe { command.env_clear().pre_exec(|| Ok(drop(setsid()))) };
    assert_eq!(command.output().unwrap().stdout, b"7");
}
#[test] fn by_its_path() {
    assert_eq!(Command::new("target/debug/examples/sum").output().unwrap().stdout, b"7");
}
"#;
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2024, "[lib]\ntest = false\ndoctest = false\n")),
        ("src/lib.rs", ADD),
        ("src/main.rs", main),
        ("examples/sum.rs", "fn main() { print!(\"{}\", demo::add(5, 2)); }"),
        ("tests/run.rs", tests),
    ]);
    let report = check(&checkout, &[]);
    assert_eq!(field(&report, "src/main.rs", 2, "/evidence/engine"), "fast");
}

#[test]
fn a_test_can_build_the_crate_again_with_its_own_cargo() {
    let tests = r#"#[test] fn nested() {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let output = cargo.args(["run", "-q", "--target-dir", "target/nested"]).output().unwrap();
    assert_eq!(output.stdout, b"7", "{output:?}");
}"#;
    let main = format!("{ADD}fn main() {{ print!(\"{{}}\", add(5, 2)); }}");
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, "")),
        ("src/main.rs", &main),
        ("tests/nested.rs", tests),
    ]);
    let report = check(&checkout, &[]);
    assert_eq!(field(&report, "src/main.rs", 1, "/evidence/engine"), "fast");
}

#[test]
fn a_harness_that_fails_for_its_own_reasons_kills_nothing() {
    let library = r#"pub fn add(a: u32, b: u32) -> u32 { a + b }
#[cfg(test)] mod tests {
    extern "C" { fn atexit(f: extern "C" fn()) -> i32; fn _exit(code: i32); }
    extern "C" fn below_minimum() { unsafe { _exit(3) } }
    #[test] fn passes() { if super::add(5, 2) != 7 { unsafe { atexit(below_minimum) }; } }
}
"#;
    let manifest = manifest("demo", 2021, "[lib]\ndoctest = false\n");
    let report = project(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]).report(&["--all"]);
    assert_eq!(report.with_status("undecided").len(), report.mutants().len());
    assert_eq!(report.blocked(), ["undecided"]);
}
