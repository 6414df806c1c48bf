//! Which code is compiled, where it comes from, and when it runs.

use super::{ADD, check, field, manifest, project};

#[test]
fn code_that_is_configured_out_is_not_built() {
    let library = r#"#[cfg(feature = "off")] mod absent;
#[cfg(feature = "off")] pub fn off(a: u32) -> u32 { a + 2 } // not_built
#[cfg(feature = "off")] pub const OFF: u32 = ONE + TWO; // not_built
#[cfg(feature = "on")] pub fn on(a: u32) -> u32 { a + 2 } // uncovered
#[cfg(from_script)] pub fn scripted(a: u32) -> u32 { a + 2 } // uncovered
pub fn pick(a: u32) -> u32 {
    #[cfg(target_os = "none")] let a = a + 7; // not_built
    a + 2 // killed
}
#[test] fn picks() { assert_eq!(pick(5), 7); }
"#;
    let unused = "pub fn f(a: u32) -> u32 { a + 2 } // not_built\n";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, "[features]\non = []\noff = []\n")),
        (
            "mutate.toml",
            "operators = [\"arithmetic\"]\n[rust]\nfeatures = [\"on\"]\nskip-features = [\"off\"]\n",
        ),
        ("build.rs", "fn main() { println!(\"cargo:rustc-cfg=from_script\"); }"),
        ("src/lib.rs", library),
        ("src/absent.rs", unused),
        ("src/orphan.rs", unused),
    ]);
    check(&checkout, &[]);
}

#[test]
fn strict_lints_no_std_and_edition_2015_take_switches() {
    let library = "#![no_std]\n#![deny(warnings)]\n#![forbid(unsafe_code, unused_parens)]
pub trait Old { fn anonymous(&self, u32); }
pub mod inner {
    pub fn add(a: u32, b: u32) -> u32 { a + b } // killed
    #[cfg(any())] pub fn off(a: u32) -> u32 { a + 2 } // not_built
}
#[test] fn adds() { assert_eq!(inner::add(5, 2), 7); }
";
    let lints = "[lints.rust]\nunused_braces = \"forbid\"\nunused_crate_dependencies = \"deny\"\n";
    let checkout =
        project(&[("Cargo.toml", &manifest("demo", 2015, lints)), ("src/lib.rs", library)]);
    let report = check(&checkout, &[]);
    assert_eq!(field(&report, "src/lib.rs", 6, "/evidence/engine"), "fast");
    assert_eq!(field(&report, "src/lib.rs", 6, "/killed_by"), "adds");
}

#[test]
fn files_are_found_by_path_by_include_and_outside_the_checkout() {
    let library = r#"#[path = "../else where/moved.rs"] pub mod moved;
include!("included.rs");
include!(concat!(env!("OUT_DIR"), "/made.rs"));
#[test] fn all_add() {
    assert_eq!((moved::add(5, 2), add(5, 2)), (outside::SEVEN, MADE));
    assert_eq!(include_str!("../../outside/note"), "there");
}
"#;
    let script = r#"fn main() {
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "const MADE: u32 = 7;").unwrap();
}"#;
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2024, "[dependencies]\noutside.path = \"../outside\"\n")),
        ("build.rs", script),
        ("src/lib.rs", library),
        ("src/included.rs", ADD),
        ("else where/moved.rs", &format!("\u{feff}{}", ADD.replace('\n', "\r\n"))),
        ("../outside/Cargo.toml", &manifest("outside", 2021, "")),
        ("../outside/src/lib.rs", "pub const SEVEN: u32 = 7;"),
        ("../outside/note", "there"),
    ]);
    check(&checkout, &[]);
}

#[test]
fn code_that_runs_during_the_build_is_judged_by_what_it_builds() {
    let macros = r#"use proc_macro::TokenStream;
#[proc_macro] pub fn value(_: TokenStream) -> TokenStream {
    (helper::add(5, 2) + 3).to_string().parse().unwrap() // killed
}
#[proc_macro] pub fn array(_: TokenStream) -> TokenStream {
    let length = 4 + 2; // killed
    format!("[0; {length}]").parse().unwrap()
}
"#;
    let tests = "#[test] fn expands() {
    let _: [u8; 6] = demo::array!();
    assert_eq!(demo::value!(), 10);
}";
    let rest = "[lib]\nproc-macro = true\ndoctest = false\ntest = false\n\
        [dependencies]\nhelper.path = \"helper\"\n[workspace]\n";
    let checkout = project(&[
        ("Cargo.toml", &manifest("demo", 2021, rest)),
        ("src/lib.rs", macros),
        ("tests/expand.rs", tests),
        ("helper/Cargo.toml", &manifest("helper", 2021, "[lib]\ndoctest = false\ntest = false\n")),
        ("helper/src/lib.rs", ADD),
    ]);
    check(&checkout, &[]);
}
