//! The tests that an edit may weaken. Each input is the base, `=>>`, and the file as it is now.

use expect_test::{Expect, expect};
use mutate_core::Realm;
use mutate_testbed::{risks, table};

const OTHERS: &[(&str, &str)] =
    &[("tests/b.rs", "use common::same;\n#[test] fn b() { same(1, 2) }\n#[test] fn c() {}")];

fn check(file: (&str, Realm), expected: Expect) {
    table(expected, |both| risks(&*crate::mutator(), file, both, OTHERS));
}

#[test]
fn new_tests_and_checks_layout_and_names_put_none_at_risk() {
    check(
        ("tests/a.rs", Realm::Test),
        expect![[r#"
        #[test] fn a() { assert_eq!(b, 1); }⏎#[test] fn c() {} =>> #[test] fn a() { assert_eq!(b, 1, "why {}", d); }⏎#[test] fn c() {}
        #[test] fn a() { assert!(b(1, 2)); } =>> #[test] fn z() { return; }⏎#[test]⏎fn y() {⏎assert!(b(⏎1,⏎2,⏎));⏎}
        #[test] fn a() { let b = c(); assert!(b); } =>> #[test] fn a() { let d = c(); assert!(d); let e = 1; assert_eq!(e, 1); }
        use a::b; #[test] fn c() { b() } =>> #![allow(unused)] use a::{b, d}; mod e; struct F; #[test] fn c() { b() }
        use a::{self, B}; use c::{self}; use d::E as _; use f::G as _; =>> use a::{self, B}; use c::{self}; use d::E as _; use f::G as _; fn h() {}
        #[test] fn a() { ::std::mem::drop(b) } =>> #[test] fn a() { core::mem::drop(b) }
        case!(a, 1); =>> case!(b, 2); case!(a, 1);
        #[test] fn a() {} =>> #[test] fn a() {} proptest! { #[test] fn b() { c() } }
    "#]],
    );
}

#[test]
fn an_insertion_is_for_the_tests_that_run_it() {
    check(
        ("tests/a.rs", Realm::Test),
        expect![[r##"
            #[test] fn a() { b(C { d: 1 }, vec![1], [2]); } =>> #[test] fn a() { b(C { d: 1, e: 2 }, vec![1, 3], [4, 2]); }
                Inserts tests/a.rs:1
            #[test] fn a() { b(); } =>> #[test] fn a() { mock(); b(); }
                Inserts tests/a.rs:1
            #[rstest] #[case(1)] fn a() {} =>> #[rstest] #[case(1)] #[case(2)] fn a() {}
                Inserts tests/a.rs:1
            use a::b;⏎#[test] fn c() { b() } =>> use d::b;⏎#[test] fn c() { b() }
                Inserts tests/a.rs:1
        "##]],
    );
}

#[test]
fn what_removes_replaces_or_stops_is_too() {
    check(
        ("tests/a.rs", Realm::Test),
        expect![[r#"
            #[test] fn z() {}⏎#[test] fn a() { b(); assert!(c); } =>> #[test] fn z() {}⏎#[test] fn a() { b(); }
                Replaces tests/a.rs:2
            #[test] fn a() { assert!(c); } =>> #[test] fn a() { return; assert!(c); }
                Replaces tests/a.rs:1
            #[test] fn a() { assert!(c); } =>> #[test] #[ignore] fn a() { assert!(c); }
                Replaces tests/a.rs:1
            #[test] fn a() { assert!(c); } =>> fn a() { assert!(c); }
                Replaces tests/a.rs:1
            #[test] fn a() { assert!(c); } =>> #![cfg(windows)] #[test] fn a() { assert!(c); }
                Replaces tests/a.rs:1
            #[test] fn a() { assert!(c); } =>> #[cfg(windows)] mod b { #[test] fn a() { assert!(c); } }
                Replaces tests/a.rs:1
            #[test] fn a() { assert!(c); } =>> macro_rules! assert { ($a:expr) => {} } #[test] fn a() { assert!(c); }
                Replaces tests/a.rs:1
            use a::*; #[test] fn b() { c() } =>> use a::*; fn c() {} #[test] fn b() { c() }
                Replaces tests/a.rs:1
            use a::*; #[test] fn b() { c() } =>> use a::*; use d::c; #[test] fn b() { c() }
                Replaces tests/a.rs:1
            #[test] fn a() { let b = c(); assert!(b); } =>> #[test] fn a() { let b = c(); let b = true; assert!(b); }
                Replaces tests/a.rs:1
            mod a; mod b; =>> mod a;
                Selects any test
            case!(a, 1);⏎case!(b, 2); =>> case!(a, 1);⏎case!(b, 3);
                Replaces tests/a.rs:2
        "#]],
    );
}

#[test]
fn a_helper_is_for_the_tests_that_use_it() {
    check(
        ("tests/common/mod.rs", Realm::Test),
        expect![[r#"
            pub fn same(a: u8, b: u8) { assert_eq!(a, b); } =>> pub fn same(a: u8, b: u8) { }
                Replaces tests/b.rs:2
            pub fn same(a: u8, b: u8) { assert_eq!(a, b); } =>> pub fn same(a: u8, b: u8) { assert_eq!(a, b, "why"); }
            pub fn same() {} =>> pub fn same() {} pub fn other() {}
            impl Drop for A { fn drop(&mut self) { assert!(b); } } =>> impl Drop for A { fn drop(&mut self) { } }
                Replaces any test
        "#]],
    );
}

#[test]
fn the_product_holds_tests_and_examples() {
    check(
        ("src/lib.rs", Realm::Product),
        expect![[r#"
            fn a() { b() }⏎#[cfg(test)] mod c { #[test] fn d() { e() } } =>> fn a() { f() }⏎#[cfg(test)] mod c { #[test] fn d() { e() } }
            fn a() {}⏎#[cfg(test)] mod c { #[test] fn d() { e() } } =>> fn a() {}⏎#[cfg(any())] mod c { #[test] fn d() { e() } }
                Replaces src/lib.rs:2
            #[cfg(test)] mod c; =>> #[cfg(all(test, windows))] mod c;
                Selects any test
            /// A⏎/// ```⏎/// a();⏎/// ```⏎fn a() {} =>> /// B⏎/// ```rust⏎/// a();⏎/// assert!(b);⏎/// ```⏎fn a() {}
            /// A⏎/// ```⏎/// assert!(a());⏎/// ```⏎fn a() {} =>> /// A⏎/// ```⏎/// a();⏎/// ```⏎fn a() {}
                Replaces src/lib.rs:1
                Inserts src/lib.rs:1
            /// A⏎/// ```⏎/// assert!(a());⏎/// ```⏎fn a() {} =>> /// A⏎/// ```no_run⏎/// assert!(a());⏎/// ```⏎fn a() {}
                Replaces src/lib.rs:1
            /// A⏎/// ```text⏎/// a⏎/// ```⏎fn a() {} =>> /// A⏎fn a() {}
        "#]],
    );
}

#[test]
fn a_manifest_selects_tests_or_changes_what_they_notice() {
    let effect = |both: &str| {
        let (old, new) = both.split_once(" =>> ").unwrap();
        let effect =
            crate::mutator().setting("Cargo.toml".into(), &|| [old, new].map(String::from));
        Vec::from_iter(effect.map(|it| format!("{it:?}")))
    };
    table(
        expect![[r#"
            workspace.members = ["a"] =>> [workspace]⏎members = [⏎"b",⏎"a",⏎]
            workspace.members = ["a", "b"] =>> workspace.members = ["a"]
                Selects
            workspace.members = ["*"] =>> workspace = { members = ["*"], exclude = ["a"] }
                Selects
            workspace.members = ["*"] =>> workspace = { members = ["*"], default-members = ["a"] }
                Selects
            package.name = "a" =>> package.name = "a"⏎dependencies.b = { path = "b", default-features = false }
            package.name = "a" =>> package.name = "a"⏎[[test]]⏎name = "b"⏎required-features = ["c"]
                Selects
            package.name = "a" =>> package.name = "a"⏎profile.test.overflow-checks = false
                Replaces
        "#]],
        effect,
    );
}

#[test]
fn a_new_parameter_or_a_function_that_only_tests_now_use_replaces_nothing() {
    check(
        ("src/lib.rs", Realm::Product),
        expect![[r#"
            #[test] fn a() { assert!(b.c(1)); } =>> #[test] fn a() { assert!(b.c(1, false)); }
                Inserts src/lib.rs:1
            #[test] fn a() { assert!(b.c(1)); } =>> #[test] fn a() { assert!(b.c(2, false)); }
                Replaces src/lib.rs:1
            impl A { fn b() { c() } fn e() { b() } } #[test] fn d() { A::b() } =>> impl A { #[cfg(test)] fn b() { c() } fn e() { c() } } #[test] fn d() { A::b() }
            impl A { fn b() { c() } fn e() { b() } } #[test] fn d() { A::b() } =>> impl A { #[cfg(test)] fn b() { } fn e() { c() } } #[test] fn d() { A::b() }
                Replaces src/lib.rs:1
        "#]],
    );
}
