//! The condition under which the `HERE` in each input is compiled.

use expect_test::expect;
use mutate_testbed::{Files, table};

use crate::syntax::{Crates, all};

/// `src/a.rs` is read through `src/lib.rs`, if that declares it.
fn condition(library: &str) -> Vec<String> {
    let tree = Files::new(&[("Cargo.toml", ""), ("src/a.rs", ""), ("src/lib.rs", library)]);
    let crates = Crates::new(&tree, [("src/lib.rs".into(), all([]))].into());
    let inside =
        library.find("HERE").map(|at| crates.guards("src/lib.rs".into()).around(&(at..at + 4)));
    vec![
        inside
            .or(crates.file("src/a.rs".into()))
            .map_or("not read".to_owned(), |it| it.to_string()),
    ]
}

#[test]
fn attributes_guard_the_node_that_carries_them() {
    table(
        expect![[r##"
            #[cfg(a)] fn f() { #[cfg(feature = "b",)] c.d(HERE); }
                all(feature = "b", a)
            fn f() { S { #[cfg(any())] b: 1, c: HERE }; }
                true
            #![cfg(false)] fn f() { HERE }
                false
            #[cfg_attr(a, b)] #[cfg(version("1"))] fn f() { HERE }
                true
            macro_rules! m { () => { #[cfg(a)] fn f() { HERE } } }
                a
        "##]],
        condition,
    );
}

#[test]
fn macros_and_modules_pass_their_conditions_on() {
    table(
        expect![[r#"
            cfg_if! { if #[cfg(a)] {} else if #[cfg(b)] { fn f() { HERE } } else {} }
                all(not(a), b)
            cfg_select! { a => {} _ => { mod a; } }
                not(a)
            macro_rules! w { ($($i:item)*) => { $(#[cfg(a)] #[doc = "b"] $i)* } } macro_rules! v { ($($i:item)*) => { w! { $($i)* } } } v! { mod a; }
                a
            #[cfg(a)] macro_rules! w { ($($t:tt)*) => { $($t)* } } #[cfg(not(a))] macro_rules! w { ($($t:tt)*) => {} } w! { fn f() { HERE } }
                any(a, all(not(a), false))
            macro_rules! w { (#![$m:meta] $($i:item)*) => { $(#[cfg($m)] $i)* } } w! { #![feature = "a"] fn f() { HERE } }
                feature = "a"
            macro_rules! w { ($i:item) => { #[cfg(a)] fn g() {} $i } } w! { fn f() { HERE } }
                true
            #[cfg_attr(b, path = "a.rs")] mod c;
                b
            mod b;
                not read
        "#]],
        condition,
    );
}
