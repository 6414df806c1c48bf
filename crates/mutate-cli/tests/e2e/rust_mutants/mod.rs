//! Rust mutants under a real compiler: a switch gives the verdict that its edit would.

use crate::checkout::{Checkout, Report};

/// A crate with no doctests, which would only slow each of the plain engine's builds.
fn krate(edition: &str, library: &str) -> Checkout {
    let package =
        format!("[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"{edition}\"");
    let manifest = format!("{package}\n[lib]\ndoctest = false\n");
    Checkout::new(&[("Cargo.toml", &manifest), ("src/lib.rs", library)])
}

/// The lines of the mutants that needed a build of their own.
fn unswitched(report: &Report) -> Vec<u64> {
    let plain = report.mutants().iter().filter(|mutant| mutant["evidence"]["engine"] == "plain");
    plain.map(|mutant| mutant["line"].as_u64().unwrap()).collect()
}

#[test]
fn switches_keep_temporaries_promotion_inference_and_quoted_text() {
    let report = krate("2021", include_str!("shapes.rs.txt")).agreed_report();
    assert_eq!(report.with_status("survived"), ["16: 7 -> 8"]);
    assert_eq!(report.with_status("unviable"), [""; 0]);
    assert_eq!(unswitched(&report), [0; 0]);
}

#[test]
fn a_constant_is_switched_unless_some_file_needs_its_value_to_compile() {
    let library = "pub const FREE: u8 = 1;
        #[cfg(unix)] pub static NAMES: &[&str] = &[\"a\"];
        pub const UNCHECKED: u8 = 2;
        pub const MATCHED: u8 = 3;
        pub const LENGTH: usize = 4;
        pub const PROMOTED: u8 = 5;";
    let tests = "use demo::*;
        fn promoted() -> &'static [u8] { &[PROMOTED] }
        static EARLY: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
        #[cfg_attr(target_os = \"linux\", used, link_section = \".init_array\")]
        static BEFORE_MAIN: extern \"C\" fn() = { extern \"C\" fn f() { EARLY.get_or_init(|| FREE); } f };
        #[test] fn values() {
            let free = *EARLY.get_or_init(|| FREE);
            assert_eq!((free, NAMES[0], [0; LENGTH].len(), promoted()[0]), (1, \"a\", 4, 5));
            assert!(matches!(3, MATCHED));
        }";
    let report = krate("2018", library).write("tests/values.rs", tests).report(&["--all"]);
    assert_eq!(report.with_status("survived"), ["3: 2 -> 3"]);
    assert_eq!((report.with_status("killed").len(), unswitched(&report)), (5, vec![4, 5, 6]));
}

#[test]
fn a_constant_is_switched_with_those_that_are_made_from_it() {
    let library = "pub struct Set(pub u8);
        impl Set { const fn with(&self, _: u8) -> Self { Self(self.0) } }
        const UNIT: u8 = 2;
        #[cfg(unix)] pub const TWICE: u8 = UNIT.pow(2);
        #[cfg(not(unix))] pub const TWICE: u8 = UNIT;
        const SET: &Set = &Set(TWICE).with(7);
        pub static LAST: &[u8] = &[SET.0];
        const FULL: u8 = 254;
        pub const OVER: u8 = FULL + 1;
        #[test] fn values() { assert_eq!(LAST[0], 4); }";
    let report = krate("2021", library).agreed_report();
    assert_eq!(report.with_status("killed"), ["3: 2 -> 3", "4: 2 -> 3"]);
    assert_eq!(report.with_status("unviable")[1..], ["8: 254 -> 255", "9: 1 -> 2"]);
    assert_eq!(unswitched(&report), [2, 8, 9]);
}

#[test]
fn a_constant_with_a_loop_is_switched_unless_its_mutant_never_ends() {
    let library = "pub const fn same<N>(n: N) -> N { n }
        pub const LAST: u64 = { let mut n = 1;
            while same(n) != 8 {
                n = n * 2 % 15 } n };
        #[test] fn value() { assert_eq!(LAST, 8); }";
    let report = krate("2021", library).report(&["--all"]);
    assert_eq!(report.with_status("survived"), ["2: 1 -> 2", "4: 15 -> 16"]);
    assert_eq!(report.with_status("unviable").last().unwrap(), "3: 8 -> 9");
    assert_eq!(unswitched(&report), [3]);
}

#[test]
fn a_thousand_term_sum_is_built_once() {
    let [long, short] = [1000, 100].map(|terms| vec!["n"; terms].join(" + "));
    let library = format!(
        "pub type N = i32; pub fn long(n: N) -> N {{ {long} }} pub fn short(n: N) -> N {{ {short} }}
        #[test] fn adds() {{ assert_eq!(short(1), 100); }}"
    );
    let report = krate("2021", &library).report(&["--all"]);
    let counts = ["uncovered", "killed"].map(|status| report.with_status(status).len());
    assert_eq!((counts, unswitched(&report)), ([999, 99], vec![]));
}

#[test]
fn the_pricing_example_has_gaps_on_three_lines() {
    let report = Checkout::example("pricing").report(&["--all"]);
    let survivors = [
        "12: self.member -> false",
        "18: >= -> >",
        "23: member -> true",
        "23: && -> ||",
        "23: goods >= 5000 -> true",
        "23: 5000 -> 4999",
    ];
    assert_eq!(report.with_status("survived"), survivors);
    assert_eq!(report.code, 1);
}
