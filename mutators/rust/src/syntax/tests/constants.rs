use expect_test::expect;

use super::{subject, woven};
use crate::syntax::made_static;

#[track_caller]
fn check(code: &str, switched: bool) {
    let subject = subject(code);
    let mutant = subject.mutants.iter().find(|mutant| mutant.edit.replacement == "8").expect(code);
    let first = mutant.switch.iter().flat_map(made_static).next();
    assert_eq!(first, switched.then_some("K"), "{code}");
    let text = woven(&subject, |_| true);
    assert_eq!(text.lines().count(), code.lines().count(), "{text}");
    syn::parse_file(&text).expect(&text);
}

#[test]
fn a_constant_of_a_plain_type_is_switched() {
    check("fn f() { const K: u8 = 7; g(K.pow(2)); }", true);
    check("/// Seven.\n#[cfg(unix)]\npub const\nK: u8 // a\n= // b\n7\n;\nfn f() { g(K); }", true);
    check("static K: &[(&'static str, Option<u8>)] = &[(\"\", Some(7))];", true);
    check("const K: [u8; N] = [7]; const fn f() { g([K; 2]); }", true);
    check("const K: &[Item<'_>] = &[Item(7)];", true);
    check("const J: u8 = 1; const K: u8 = J.pow(7); static L: &T = &T(K);", true);
}

#[test]
fn one_that_the_compiler_plainly_evaluates_is_not() {
    for mention in [
        "const L: T = T(K);",
        "const L: u8 = K; const M: [u8; L] = g();",
        "const _: () = assert!(K > 0);",
        "fn h() { const L: u8 = K; }",
        "mod m { const L: u8 = super::K; }",
        "static mut L: u8 = K;",
        "impl T { const L: u8 = K; }",
        "fn h() { [0; K]; }",
        "fn h() { const { K }; }",
        "fn h(a: [u8; K]) {}",
        "fn h() { match a { 0..=K => (), } }",
        "enum E { A = K }",
    ] {
        check(&format!("const K: u8 = 7; {mention}"), false);
    }
}

#[test]
fn nor_is_one_that_a_static_could_not_stand_for() {
    check("const K: Cell<u8> = Cell::new(7);", false);
    check("const K: &dyn Fn(&u8) -> u8 = &|_| 7;", false);
    check("static K: u8 = 7; static L: &u8 = &K;", false);
    check("static mut K: u8 = 7;", false);
    check("#[used] static K: u8 = 7;", false);
    check("impl T { const K: u8 = 7; }", false);
}

#[test]
fn a_long_value_is_not_repeated_for_each_mutant() {
    let of_length = |bytes: usize| format!("const K: u8 = 7{}* a;", " ".repeat(bytes - 4));
    check(&of_length(2_000), true);
    check(&of_length(2_001), false);
}

#[test]
fn the_constant_becomes_a_static_that_is_set_before_main() {
    let subject = subject("#[allow(a)] #[cfg(b)] const K: &[u8] = &[7];");
    expect![[r#"
        unsafe extern "Rust" {
        #[link_name = concat!("__mutate:", module_path!(), cfg!(test), 22)]
        #[allow(a)]
        #[cfg(b)] safe static K: &'static [u8];
        }
        #[cfg(b)] const _: () = {
        #[unsafe(export_name = concat!("__mutate:", module_path!(), cfg!(test), 22))] static mut __VALUE: &'static [u8] = &[7];
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array.00100"))] static __START: unsafe extern "C" fn() = __start;
        unsafe extern "C" fn __start() { __VALUE = if __mutate::at_start(0) { const __MUTANT: &'static [u8] = &[8];
        __MUTANT } else { __VALUE }} };"#]].assert_eq(&woven(&subject, |_| true).replace("; ", ";\n").replace(" #[", "\n#["));
}
