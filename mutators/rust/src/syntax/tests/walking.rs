//! The walk reaches code wherever it stands, and knows which values are `()`.

use expect_test::expect;

use super::{gives, subject, table};

#[test]
fn code_is_found_wherever_it_stands() {
    gives(
        "arithmetic",
        expect![[r#"
            let a = if b { c + d } else { c - d }; let e = match a { _ => c * d }; g
                + -> -
                - -> +
                * -> /
            loop { break a + b }
                + -> -
            async { a - b }
                - -> +
            S { a, ..g(a + b) }
                + -> -
            let A = b else { return c + d }; if let A = c - d && let B = c * d {} e
                + -> -
                - -> +
                * -> /
            [a + b; N]
                + -> -
            matches!(a + b, C,)
                + -> -
            (r#try!(a + b), ready!(a - b, c * d))
                + -> -
                - -> +
            assert_eq!(a + b, a - b, "", a * b);
                + -> -
                - -> +
            trait A { fn f() -> T { a + b } const B: T = a - b; }
                + -> -
                - -> +
            mod m { fn f() -> T { a + b } }
                + -> -
            const A: T = || a + 1;
                + -> -
            const A: T = { assert!(a + 1); b };
        "#]],
    );
}

#[test]
fn a_call_is_removed_only_where_its_value_is_unit() {
    gives(
        "statement",
        expect![[r#"
            while a { b() } loop { c() }
                b() -> {}
                c() -> {}
            (async { a() }, { b() }, unsafe { c() }, || d(), if e { f() } else { g() }, match h { _ => i() })
            let a = if b { c() }; d
                c() -> {}
            let A = b else { c() }; d
            if a { b() } else { c() } d
                b() -> {}
                c() -> {}
            match a { _ => b() } { c() } unsafe { d() } e
                b() -> {}
                c() -> {}
                d() -> {}
            g(match a { A => b(), _ => {} }, match a { A => c(), _ => () })
                b() -> {}
                c() -> {}
            g(match a { A => b(), _ => (c, d) }, match a { A => b(), _ => { c; } })
            g(match a { A => b(), _ => c = d })
                b() -> {}
                c = d -> {}
        "#]],
    );
}

#[test]
fn a_mutant_is_named_after_what_holds_it() {
    let names = |code: &str| {
        subject(code).mutants.iter().map(|mutant| format!("{:?}", mutant.function)).collect()
    };
    table(
        expect![[r#"
            mod m { trait A { fn f() -> T { 1 } } }
                Some("m::A::f")
            impl<T> B for &m::A<T> { const C: T = 1; }
                Some("A::C")
            impl B for [u8] { fn f() -> T { 1 } }
                Some("[u8]::f")
        "#]],
        names,
    );
    assert_eq!(subject("1").mutants[0].function, None);
}
