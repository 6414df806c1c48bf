//! The edits within statements.

use expect_test::expect;
use mutate_compare::View;

use crate::{Case, check};

/// A word that does something else now is marked, and any other stretch is for a parser to judge.
fn reversals(view: View<'_>, case: &Case) -> Vec<String> {
    let file = &case.files[1][0];
    let line = |it: mutate_core::Reversal| {
        let kind = if it.is_one_word { "word" } else { "stretch" };
        format!(
            "{kind} at {}: `{}` was `{}`",
            it.range.start,
            &file.text()[it.range.clone()],
            it.was
        )
    };
    view.reversals(&file.path).into_iter().map(line).collect()
}

#[test]
fn a_stretch_is_what_lies_between_the_words_that_both_sides_share() {
    check(
        "lib/a.rb",
        expect![[r#"
            f(a.b) =>> f(a.c(1).b)
                stretch at 3: `.c(1)` was ``
            f(a.c(1).b) =>> f(a.b)
                stretch at 3: `` was `.c(1)`
            a.b(1) =>> x.y.b(1)
                stretch at 0: `x.y` was `a`
            a.b(1) =>> a.b(1).c
                stretch at 6: `.c` was ``
            f("añb") =>> f("aéb")
                stretch at 4: `é` was `ñ`
            f(1); g(2) =>> f(3); g(4)
                word at 2: `3` was `1`
                word at 8: `4` was `2`
            if a then b(1) end =>> if c then b(2) end
                stretch at 3: `c` was `a`
                word at 12: `2` was `1`
            if a then b end =>> if a then b else c end
            f(a, a) =>> f(a, a, a)
                stretch at 2: `a, ` was ``
            f(a, b) =>> f(a,  b)
            test/a.rb: f(1) =>> test/a.rb: f(2)
        "#]],
        reversals,
    );
}

#[test]
fn a_number_is_its_value_however_it_is_spelled() {
    check(
        "src/a.rs",
        expect![[r#"
            fn a() { f(0x10); f(0o20); f(0b11); } =>> fn a() { f(16); f(16); f(3); }
                stretch at 11: `16` was `0x10`
                stretch at 18: `16` was `0o20`
                stretch at 25: `3` was `0b11`
            fn a() { f(0x10); f(0o20); f(0b11); } =>> fn a() { f(10); f(20); f(11); }
                word at 11: `10` was `0x10`
                word at 18: `20` was `0o20`
                word at 25: `11` was `0b11`
            fn a() { f(1u8); g(2i32); h(3f32); i(0.5); } =>> fn a() { f(1); g(2); h(3.0); i(0.50); }
                stretch at 12: `` was `u8`
                stretch at 17: `` was `2i3`
                stretch at 24: `.0` was `f32`
                stretch at 34: `0` was ``
            fn a() { f(1u8); g(2i32); h(3f32); i(0.5); j(0); } =>> fn a() { f(2); g(3); h(4.0); i(0.6); j(1); }
                word at 11: `2` was `1u8`
                word at 17: `3` was `2i32`
                word at 23: `4.0` was `3f32`
                word at 31: `0.6` was `0.5`
                word at 39: `1` was `0`
            fn a() { f(b'a'); g(b'a'); } =>> fn a() { f(97); g(b'b'); }
                stretch at 11: `97` was `b'a'`
                word at 18: `b'b'` was `b'a'`
        "#]],
        reversals,
    );
    check(
        "lib/a.rb",
        expect![[r#"
            f(010) =>> f(11)
                stretch at 2: `11` was `010`
            f(01) =>> f(2)
                stretch at 2: `2` was `01`
        "#]],
        reversals,
    );
}

#[test]
fn a_variable_counts_if_both_sides_have_it() {
    check(
        "lib/a.rb",
        expect![[r#"
            def a(b, c) = f(b) =>> def a(b, c) = f(c)
                word at 16: `c` was `b`
            def a(b) = f(b) =>> def a(b) = f(nil)
                word at 13: `nil` was `b`
            def a(b) = f({}) =>> def a(b) = f(b)
                word at 13: `b` was `{}`
            def a(b) = f(1) =>> def a(b) = f(b)
                word at 13: `b` was `1`
            def a(b) = f(LIMIT) =>> def a(b) = f(b)
                stretch at 13: `b` was `LIMIT`
            def a; f(1); end =>> def a; b = 1; f(b); end
                stretch at 16: `b` was `1`
            def a; b = 1; f(b); end =>> def a; f(1); end
                stretch at 9: `1` was `b`
            def a(b); f(b); end =>> def a(b); c = escape(b); f(c); end
                word at 27: `c` was `b`
            def a(b); f(b); end =>> def a(b); c = b; f(c); end
                stretch at 19: `c` was `b`
            def a(b, d); f(b); end =>> def a(b, d); c = escape(d); f(c); end
                stretch at 30: `c` was `b`
            def a(b); f(b); end =>> def a(b); c = 1; d = escape(b); f(c); end
                stretch at 34: `c` was `b`
        "#]],
        reversals,
    );
}

#[test]
fn so_does_a_label_an_operator_or_a_function_that_both_sides_know() {
    check(
        "lib/a.rb",
        expect![[r#"
            f(:a); g(:b) =>> f(:b); g(:b); h(:a)
                word at 3: `b` was `a`
            f(:a); g(:b) =>> f(:b); g(:b)
                stretch at 3: `b` was `a`
            f(:a) =>> f(:b); g(:a)
                stretch at 7: `g` was `f`
            f(A.x); g(A, B) =>> f(B.x); g(A, B)
                stretch at 2: `B` was `A`
            f(x::a); g(a, b) =>> f(x::b); g(a, b)
                stretch at 5: `b` was `a`
            f(X::A); g(A, B) =>> f(X::B); g(A, B)
                word at 5: `B` was `A`
            f(a); g(a, :b) =>> f(:b); g(a, :b)
                stretch at 2: `:b` was `a`
            a <= b =>> a != b
                word at 2: `!=` was `<=`
            a -= b =>> a *= b
                word at 2: `*=` was `-=`
            a == b =>> a + b
                stretch at 2: `+` was `==`
            a.any? =>> a.all?
                stretch at 3: `ll` was `ny`
            f(a?); def a? = 1; def b? = 2 =>> f(b?); def a? = 1; def b? = 2
                word at 2: `b?` was `a?`
            f(a); def a; x; b; end; def b = 2 =>> f(b); def a; x; b; end; def b = 2
                word at 2: `b` was `a`
            f(a?); def a? = 1; def b = a? =>> f(b); def a? = 1; def b = a?
                stretch at 2: `b` was `a?`
            f(a); def a = 1 =>> f(b); def a = 1; def b = 2
                stretch at 2: `b` was `a`
        "#]],
        reversals,
    );
}

#[test]
fn words_are_told_apart_as_a_reader_would() {
    check(
        "lib/a.rb",
        expect![[r#"
            f(1_000) =>> f(1000)
                stretch at 3: `` was `_`
            f(1_000) =>> f(1_001)
                word at 2: `1_001` was `1_000`
            def a? = 1⏎def b? = 2⏎f(a?) =>> def a? = 1⏎def b? = 2⏎f(b?)
                word at 24: `b?` was `a?`
            def a! = b!⏎def b! = 2⏎f(a!) =>> def a! = b!⏎def b! = 2⏎f(b!)
                stretch at 25: `b` was `a`
            f(:a?); g(:a?, :b!) =>> f(:b!); g(:a?, :b!)
                word at 3: `b!` was `a?`
            f(:a); g(:a, b) =>> f(:b); g(:a, :b)
                word at 3: `b` was `a`
                stretch at 13: `:` was ``
            f(:a); g(:a) =>> f(:b); g(:a)
                stretch at 3: `b` was `a`
            f(x.a); g(a, b) =>> f(x.b); g(a, b)
                stretch at 4: `b` was `a`
            f(x.aB); g(aB, bB) =>> f(x.bB); g(aB, bB)
                stretch at 4: `b` was `a`
            f(Ab); g(Ab, Cd) =>> f(Cd); g(Ab, Cd)
                word at 2: `Cd` was `Ab`
            f(Ab); g(Ab, cd) =>> f(cd); g(Ab, cd)
                stretch at 2: `cd` was `Ab`
            f(Ab::X); g(Ab, Cd) =>> f(Cd::X); g(Ab, Cd)
                stretch at 2: `Cd` was `Ab`
            def f(a, b) = a!=1 =>> def f(a, b) = b!=1
                word at 14: `b` was `a`
            x = a*-1 =>> x = a+-1
                word at 5: `+` was `*`
            x[1]=2 =>> x[1]+=2
                word at 4: `+=` was `=`
            if g { h(1) } > 2 then 3 end =>> if g { h(4) } >= 2 then 3 end
                word at 9: `4` was `1`
                word at 14: `>=` was `>`
            def f(a)⏎g(a)⏎end =>> def f(a)⏎b = a.strip⏎g(b)⏎end
                word at 23: `b` was `a`
            def f(a)⏎g(a)⏎end =>> def f(a)⏎b = Cgi.escape(a)⏎g(b)⏎end
                word at 29: `b` was `a`
            def f(a)⏎b = a.strip⏎g(a)⏎end =>> def f(a)⏎b = a.strip⏎g(b)⏎end
                word at 23: `b` was `a`
            def f(a, b)⏎g(a)⏎end =>> def f(a, c)⏎g(c)⏎c = a.strip⏎end
                stretch at 14: `c` was `a`
            f(a, b, c) =>> f(a, b, x.y, c)
                stretch at 6: `, x.y` was ``
        "#]],
        reversals,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn f(a: R, b: R) { g(a?); } =>> fn f(a: R, b: R) { g(b?); }
                word at 21: `b` was `a`
            fn f() { g(h()?); } =>> fn f() { g(h()); }
                stretch at 14: `` was `?`
        "#]],
        reversals,
    );
}
