//! An edit within a statement, undone. Each input is a body at the base, `=>>`, and that body as it is now.

use expect_test::expect;
use mutate_core::{Lines, REVERT, Request, Source, identify};
use mutate_testbed::table;

fn reverted(both: &str) -> Vec<String> {
    let file = |body| Source::new("a.rs", format!("fn f(a: u8, b: u8) -> T {{ {body} }}"));
    let (before, now) = both.split_once(" =>> ").unwrap();
    let request = Request {
        source: file(now),
        lines: Lines::All,
        before: Some(file(before)),
        reversals: Vec::new(),
    };
    let found = super::compared(&request);
    let mutants = identify(&file(now), found.proposals).into_iter();
    let mutants =
        mutants.filter(|it| it.operator == REVERT).inspect(|it| assert!(it.switch.is_some()));
    mutants.map(|it| String::from_utf8(it.edit.apply(file(now).bytes())).unwrap()).collect()
}

#[test]
fn a_word_that_changes_what_the_code_does_comes_back() {
    table(
        expect![[r#"
            a > 7 =>> a > 20
                fn f(a: u8, b: u8) -> T { a > 7 }
            a == b =>> a >= b
                fn f(a: u8, b: u8) -> T { a == b }
            a * b + 1 =>> a + b + 1
                fn f(a: u8, b: u8) -> T { a * b + 1 }
            x.n += a; g() =>> x.n = a; g()
                fn f(a: u8, b: u8) -> T { x.n += a; g() }
            g(a) =>> g(b)
                fn f(a: u8, b: u8) -> T { g(a) }
            g(0) =>> g(b)
                fn f(a: u8, b: u8) -> T { g(0) }
            g(a).find(b) =>> g(a).rfind(b)
                fn f(a: u8, b: u8) -> T { g(a).find(b) }
            if a > 1 { g(a); } h() =>> if a > 1 { g(b); } h()
                fn f(a: u8, b: u8) -> T { if a > 1 { g(a); } h() }
            match a { 0x7F..=0xFF => g(), _ => h() } =>> match a { 0x80..=0xFF => g(), _ => h() }
                fn f(a: u8, b: u8) -> T { match a { 0x7F..=0xFF => g(), _ => h() } }
            matches!(a, 1 | 5) =>> matches!(a, 1 | 9)
                fn f(a: u8, b: u8) -> T { matches!(a, 1 | 5) }
        "#]],
        reverted,
    );
}

#[test]
fn so_does_a_literal_or_a_number_that_had_a_term_less() {
    table(
        expect![[r#"
            g("a|b") =>> g("a|c")
                fn f(a: u8, b: u8) -> T { g("a|b") }
            g(a).split('/') =>> g(a).split(':')
                fn f(a: u8, b: u8) -> T { g(a).split('/') }
            g(a) =>> g(a + h(b))
                fn f(a: u8, b: u8) -> T { g(a) }
            x.len() - a =>> x.len() - x.pos - a
                fn f(a: u8, b: u8) -> T { x.len() - a }
            a > x.start =>> a > x.end
                fn f(a: u8, b: u8) -> T { a > x.start }
            g(S::A, S::B); h(S::A) =>> g(S::A, S::B); h(S::B)
                fn f(a: u8, b: u8) -> T { g(S::A, S::B); h(S::A) }
            x.g() } fn g() { 1 } fn i() { 2 =>> x.i() } fn g() { 1 } fn i() { 2
                fn f(a: u8, b: u8) -> T { x.g() } fn g() { 1 } fn i() { 2 }
            g(a) } fn g() { 1 } fn i() { 2 =>> i(a) } fn g() { 1 } fn i() { 2
                fn f(a: u8, b: u8) -> T { g(a) } fn g() { 1 } fn i() { 2 }
        "#]],
        reverted,
    );
}

#[test]
fn a_new_name_or_spelling_does_not() {
    for both in [
        "a > 1000 =>> a > 1_000_u32",
        "a == 0x41 =>> a == b'A'",
        "a > 7 =>> a > LIMIT",
        "a < 1 =>> a <= 0",
        "let c = 7; g(7) =>> let d = 7; g(d)",
        "let c = h(); g(c) =>> let d = h(); g(d)",
        "g(a).to_string() =>> g(a).to_owned()",
        "sleep(5); g() =>> sleep(9); g()",
        "g(a) =>> g(a.into())",
        "g(S::Old) =>> g(S::New)",
        "g(\"a\") =>> g(r\"a\")",
        "x.g() } fn g() { i() } fn i() { 2 =>> x.i() } fn g() { i() } fn i() { 2",
        // Another family makes this one.
        "a < b =>> a <= b",
    ] {
        assert_eq!(reverted(both), [""; 0], "{both}");
    }
}
