//! The corners of each operator family.

use expect_test::expect;

use super::gives;

#[test]
fn a_neutral_operand_has_no_swap() {
    gives(
        "arithmetic shift",
        expect![[r#"
            (a - 0, a << 0, a >> 0, a - 1, a << 1, a >> 1)
                - -> +
                << -> >>
                >> -> <<
        "#]],
    );
}

#[test]
fn every_comparison_has_its_swaps() {
    gives(
        "comparison",
        expect![[r#"
            (a < b, a != b)
                < -> <=
                < -> >=
                != -> ==
        "#]],
    );
}

#[test]
fn a_swap_is_bracketed_only_where_it_would_regroup() {
    gives(
        "shift logical assignment bitwise",
        expect![[r#"
            a as u8 >> b
                a as u8 >> -> (a as u8) <<
            a += b = c;
                += -> -=
            a ^ b | c
                ^ -> &
                a ^ b | -> (a ^ b) &
            a & b << c == d
                & -> |
                << -> >>
            a || b == c
                || -> &&
        "#]],
    );
}

#[test]
fn a_condition_on_the_build_is_left_alone() {
    gives(
        "logical unary",
        expect![[r#"
            (cfg!(a) && b, a || cfg!(b), !cfg!(a), -0, -2)
                - ->
        "#]],
    );
}

#[test]
fn an_adapter_or_an_adjuster_is_dropped() {
    gives(
        "chain",
        expect![[r#"
            v.take(n).step_by(n).chain(w).sum()
                .take(n) ->
                .step_by(n) ->
                .chain(w) ->
            for a in v.rev() {}
                .rev() ->
            g(v.rev()).count()
            v.rev().map(g)
            (a.trim().len(), a.trim(), b.push(a.trim()), a.abs())
                .trim() ->
                a.trim() -> &a[..]
                a.trim() -> &a[..]
                .abs() ->
        "#]],
    );
}

#[test]
fn a_condition_that_decides_nothing_is_not_forced() {
    gives(
        "condition",
        expect![[r#"
            if a {} b
            if a {} else { b() } c
                a -> true
                a -> false
            if a { b() } c
                a -> true
                a -> false
            if Rc::ptr_eq(a, b) { c } else { d }
                Rc::ptr_eq(a, b) -> true
            v.any(|a| { b(); c }); v.any(|a| match a { _ => b }); v.any(|a| { a.ok })
                a.ok -> true
                a.ok -> false
            v.any(|a| 'l: { a.ok })
        "#]],
    );
}

#[test]
fn a_literal_keeps_its_spelling() {
    gives(
        "constant string",
        expect![[r#"
            (0xab, 0xau8, 0o17, 126, 127, 999_999.0, 1e6)
                0xab -> 0xac
                0xau8 -> 0xbu8
                0o17 -> 0o20
                126 -> 127
                127 -> 126
                999_999.0 -> 1000000.0
                1e6 -> 0.0
            (c"a", c"")
                c"a" -> c""
                c"" -> c"mutated"
            (' ', '}', '~', 'y', b"")
                ' ' -> '!'
                '}' -> '~'
                '~' -> 'x'
                'y' -> 'z'
            (Duration::from_secs(0), Duration::from_secs(1), n >= 0, n >= 1, n >= (5))
                0 -> 1
                1 -> 0
                0 -> 1
                1 -> 0
                5 -> 4
        "#]],
    );
}

#[test]
fn a_sign_or_a_later_number_stands_for_a_literal() {
    gives(
        "constant",
        expect![[r#"
            (!1, -1, -0, -2)
                0 -> 1
            const A: u8 = 2 as u8 * 3;
                3 -> 4
            const A: u8 = g(2) * 3;
                2 -> 3
                3 -> 4
            const A: u8 = 2 * 3 as u8;
                3 -> 4
        "#]],
    );
}

#[test]
fn a_discriminant_takes_a_value_that_no_variant_has() {
    gives(
        "",
        expect![[r#"
            enum E { A = 7, B }
                7 -> 9
            enum E { A = B + C, #[cfg(test)] D = 1 }
                + -> -
                {1} skipped: test code
        "#]],
    );
}

#[test]
fn an_arm_needs_a_pattern_that_takes_anything_after_it() {
    gives(
        "match-arm range",
        expect![[r#"
            match a { A => b, other => c }
                => -> if false =>
            match a { A => b, Other => c }
            match a { A => b, x @ B => c }
            match a { (A, B) => b, (_, ..) => c }
                => -> if false =>
            match a { (A, B) => b, (_, C) => c }
            match a { A => (), _ => {} }
            match a { A => info!("a"), _ => () }
            match a { A => panic!(), _ => () }
                => -> if false =>
            match a { A => { unreachable!() } B => unsafe { unreachable_unchecked() }, _ => c }
            match a { n @ (1..=2 | 5..) if b => c, _ => d }
                1..=2 |  ->
                ..= -> ..
                 | 5.. ->
        "#]],
    );
}

#[test]
fn a_method_is_swapped_only_with_the_right_arguments() {
    gives(
        "method",
        expect![[r#"
            (v.min(), a.union(b), a.union(), Level::max(a, b), iter::any(a, b))
                min -> max
                union -> intersection
                any -> all
        "#]],
    );
}

#[test]
fn a_range_keeps_its_type_where_that_matters() {
    gives(
        "range",
        expect![[r#"
            ((a..b).rev(), v.get(a..b), v.push(a..b))
                .. -> ..=
                .. -> ..=
                ..b -> ..b + 1
            (a..=b, a..b + c, a..b * c, a..b << c, a..3, a..b + 3)
                ..=b -> ..=b - 1
                ..b + c -> ..b + c + 1
                ..b * c -> ..b * c + 1
        "#]],
    );
}

#[test]
fn each_known_type_has_its_plainest_value() {
    gives(
        "result",
        expect![[r#"
            fn f() -> char { x }
                x -> '\0'
            fn f(x: X) -> Duration { x }
                x -> Default::default()
            fn f() -> ::std::cmp::Ordering { x }
                x -> ::std::cmp::Ordering::Equal
            fn f() -> (&[u8]) { x }
                x -> &[]
            fn f() -> &mut [u8] { x } fn g() -> &mut str { x } fn h() -> &T { x }
            fn f() -> (u8,) { x } fn g() -> <T>::Option { x } fn h() -> io::Result { x } fn i() -> Result { x }
        "#]],
    );
}

#[test]
fn a_body_is_not_replaced_by_what_it_is() {
    gives(
        "result",
        expect![[r#"
            fn f() -> (u8, f32) { (0, 0.0) }
            fn f() -> Vec<T> { Vec::default() } fn g() -> u8 { 1 } fn h() -> u8 { todo!(); }
            fn f() -> Vec<T> { g() } fn g() -> Vec<T> { V::new(a) }
                g() -> Vec::new()
                V::new(a) -> Vec::new()
            fn f() { a(); }
            fn f() -> u8 { #[a] #[b] c(); d }
                #[a] #[b] c(); d -> 0
        "#]],
    );
}

#[test]
fn a_default_is_used_only_where_the_file_shows_one() {
    gives(
        "result",
        expect![[r#"
            #[derive(Default)] enum A {} #[derive(Clone)] enum B {} fn f(x: X) -> A { x } fn g(x: X) -> B { x }
                x -> Default::default()
            #[other(Default)] struct A(u8); #[derive(Default)] struct B<T>(T); fn f(x: X) -> A { x } fn g(x: X) -> B { x }
            mod m { impl Default for A {} } impl A { fn f(x: X) -> Self { x } fn g(x: X) -> B { x } }
                x -> Default::default()
            impl Clone for A {} #[cfg(a)] impl Default for A {} fn f(x: X) -> A { x }
            impl Default for A {} fn f() -> A { x } const fn g(x: X) -> A { x }
        "#]],
    );
}

#[test]
fn whatever_acts_is_removed() {
    gives(
        "statement",
        expect![[r#"
            println!("a"); custom!(b); let _ = c(); let _ = d; let e = g(); h
                println!("a"); ->
                let _ = c(); ->
            a.await; b().await; c.d.await; match a { _ => write!(f, "a")? }; for a in b { write!(f, "a") } e
                a.await; ->
                b().await; ->
                write!(f, "a") -> {}
            let a; let b; (a, c) = d; a.e = d; *b = d; c = d; f
                a.e = d; ->
                *b = d; ->
                c = d; ->
            a += b; a + b; c
                a += b; ->
        "#]],
    );
}

#[test]
fn an_if_let_is_removed_only_where_it_leaves() {
    gives(
        "statement",
        expect![[r#"
            if let A = b { c; return; } d
                if let A = b { c; return; } -> {}
            if let A = b { c; } d
            if let A = b { return; } else { c; } d
            if a && let A = b { continue; } d
                if a && let A = b { continue; } -> {}
            if a && b { return; } d
        "#]],
    );
}

#[test]
fn a_statement_stays_where_it_may_give_a_variable_its_type() {
    gives(
        "statement",
        expect![[r#"
            let a = |b, c: u8| b; a(d); let e = |b: u8| b; e(d); g
                a(d); -> if false { a(d); }
                e(d); ->
            let a = None; a = b; let c = [None; 2]; c[i] = b; let d = e; d = b; g
                a = b; -> if false { a = b; }
                c[i] = b; -> if false { c[i] = b; }
                d = b; ->
            let a = Vec::new(); a.b(); let c = String::new(); c.b(); let d = Self::new(); d.b(); g
                a.b(); -> if false { a.b(); }
                c.b(); ->
                d.b(); ->
            let a = Vec::<u8>::new(); a.b(); let c: T = Vec::new(); c.b(); let d = (e)(); d.b(); g
                a.b(); ->
                c.b(); ->
                d.b(); ->
            let a = channel(n); a.b(); let c = new(n, None); c.b(); let d = new(n); d.b(); let e = n.f(); e.b(); g
                a.b(); -> if false { a.b(); }
                c.b(); -> if false { c.b(); }
                d.b(); ->
                e.b(); ->
            let a = { let b = None; b = c; d }; g
                b = c; -> if false { b = c; }
        "#]],
    );
}

#[test]
fn a_result_gives_its_type_to_a_collection_that_is_only_filled() {
    gives(
        "statement",
        expect![[r#"
            let a = vec![]; a.push(b); (a, c)
                a.push(b); ->
            let a = vec![]; a.push(b); S { a }
                a.push(b); ->
            let a = vec![]; a.push(b); g(a)
                a.push(b); -> if false { a.push(b); }
            let a = vec![]; a.push(b); Ok(c)
                a.push(b); -> if false { a.push(b); }
            let a = vec![]; a.push(b); c
                a.push(b); -> if false { a.push(b); }
            let a = vec![]; a.push(b); a.dedup(); a
                a.push(b); -> if false { a.push(b); }
                a.dedup(); -> if false { a.dedup(); }
            let a = vec![]; g(a, push); a
                g(a, push); -> if false { g(a, push); }
        "#]],
    );
}
