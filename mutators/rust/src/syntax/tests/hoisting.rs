//! How far out from its change a switch stands.

use expect_test::{Expect, expect};

use super::{describe, in_function, subject, table};

/// Each mutant of the families, with the code that its switch stands around.
fn switched(families: &str, expected: Expect) {
    table(expected, |code| {
        let mutants = subject(code).mutants.into_iter().filter(|m| families.contains(&m.operator));
        let place = |mutant: mutate_core::Mutant| match &mutant.switch {
            Some(it) => format!("{} around {}", describe(code, &mutant), &code[it.span.clone()]),
            None => format!("{} has no switch", describe(code, &mutant)),
        };
        mutants.map(place).collect()
    });
}

#[test]
fn a_switch_moves_out_past_whatever_may_leave_a_temporary() {
    switched(
        "arithmetic",
        expect![[r#"
            g(lock()[i] + k)
                + -> - around g(lock()[i] + k)
            g(lock().n() + k)
                + -> - around g(lock().n() + k)
            g(h(&lock()) + k)
                + -> - around g(h(&lock()) + k)
            g(*lock() + k)
                + -> - around g(*lock() + k)
            g(-h() + k)
                + -> - around -h() + k
            g((*a).n + k, (-a).n + k)
                + -> - around (*a).n + k
                + -> - around g((*a).n + k, (-a).n + k)
            g(m!() + k)
                + -> - around g(m!() + k)
            g(v.iter().count() + k, len().n - k)
                + -> - around v.iter().count() + k
                - -> + around g(v.iter().count() + k, len().n - k)
            g(h(|| lock().n, a && lock().n, a || lock().n) + k)
                + -> - around h(|| lock().n, a && lock().n, a || lock().n) + k
            g(a || h(lock().n + k))
                + -> - around h(lock().n + k)
            g(a == h(lock().n + k))
                + -> - around g(a == h(lock().n + k))
        "#]],
    );
}

#[test]
fn a_switch_moves_out_past_a_borrow_that_needs_its_type_or_its_life() {
    switched(
        "arithmetic constant",
        expect![[r#"
            g(&(a + b), &-(c * d))
                + -> - around g(&(a + b), &-(c * d))
                * -> / around g(&(a + b), &-(c * d))
            g([1][i], v[2])
                1 -> 2 around g([1][i], v[2])
                2 -> 3 around 2
            g([a + b].len(), h(3).len(), [4, a].len())
                + -> - around a + b
                3 -> 4 around 3
                4 -> 5 around 4
            g(5.pow(n), v.get(6))
                5 -> 6 around 5
                6 -> 7 around 6
        "#]],
    );
}

#[test]
fn a_change_of_type_is_switched_with_its_scope() {
    switched(
        "method",
        expect![[r#"
            g(v.take_while(p), v.min(p))
                take_while -> skip_while around g(v.take_while(p), v.min(p))
                min -> max around v.min(p)
        "#]],
    );
}

#[test]
fn a_pattern_that_borrows_keeps_its_place() {
    switched(
        "arithmetic",
        expect![[r#"
            let a = v[g().n + k]; b
                + -> - around v[g().n + k]
            let a: T = v[g().n + k]; b
                + -> - around v[g().n + k]
            let a @ A = v[g().n + k]; b
                + -> - has no switch
            let (a, c) = v[g().n + k]; b
                + -> - has no switch
            let (a, c) = *v(g().n + k); b
                + -> - has no switch
            let (a, c) = v(g().n + k); b
                + -> - around v(g().n + k)
        "#]],
    );
}

#[test]
fn no_switch_stands_outside_a_cfg() {
    switched(
        "arithmetic match-arm",
        expect![[r#"
            g(#[cfg(a)] h(l().n + k))
                + -> - has no switch
            g(#[inline] h(l().n + k))
                + -> - around g(#[inline] h(l().n + k))
            v.g(#[cfg(a)] h(l().n + k))
                + -> - has no switch
            match a { #[cfg(a)] A => matches!(a, B | C), #[inline] D => b }
                B |  ->  around matches!(a, B | C)
                 | C ->  around matches!(a, B | C)
        "#]],
    );
}

#[test]
fn an_opaque_result_is_one_type() {
    switched(
        "arithmetic chain constant",
        expect![[r#"
            fn f() -> impl Tr { g(l().n + k) }
                + -> - around g(l().n + k)
            fn f() -> impl Tr { g(async {}, l().n + k) }
                + -> - has no switch
            fn f() -> impl Tr { g(a.abs()) }
                .abs() ->  has no switch
            fn f() -> impl Tr { g(a.abs()); return h(b.abs()); }
                .abs() ->  around g(a.abs());
                .abs() ->  has no switch
            fn f() -> impl Tr { assert!(a + b) }
                + -> - has no switch
            fn f() -> Tr { g(a.abs()) }
                .abs() ->  around g(a.abs())
        "#]],
    );
}

#[test]
fn a_constant_is_switched_only_where_it_runs() {
    switched(
        "constant",
        expect![[r#"
            const A: T = T(|| 1, 2);
                1 -> 2 around 1
                2 -> 3 has no switch
            assert!(v.any(|a| g(1)));
                1 -> 2 around assert!(v.any(|a| g(1)));
        "#]],
    );
}

#[test]
fn a_switch_has_limits_in_size_and_depth() {
    let switched = |body: String| {
        let mutants = subject(&in_function(&body)).mutants;
        mutants.iter().filter(|mutant| mutant.switch.is_some()).count()
    };
    let sum = |bytes: usize| format!("{} + b", "a".repeat(bytes - 4));
    assert_eq!([8_000, 8_001].map(|bytes| switched(sum(bytes))), [1, 0]);
    assert_eq!(switched(format!("assert!(g({}))", "1, ".repeat(101))), 100);
}

#[test]
fn past_two_hundred_tokens_of_a_chain_its_terms_change() {
    for (operator, expected) in [
        ("+", ["arithmetic + -> -", "arithmetic z -> (z + z)"]),
        ("&", ["bitwise & -> |", "bitwise z -> (z ^ z)"]),
        ("&&", ["logical && -> ||", "logical z -> true"]),
        ("||", ["logical a || a || -> (a || a) &&", "logical z -> false"]),
    ] {
        let last = |tokens: usize| {
            let head = format!("{}a {operator} a", "*".repeat(tokens - 2 - operator.len()));
            let code = in_function(&format!("{head} {operator} z"));
            let mutant =
                subject(&code).mutants.into_iter().rfind(|it| it.operator != "operand").unwrap();
            format!("{} {}", mutant.operator, describe(&code, &mutant).replace('*', ""))
        };
        assert_eq!([200, 201].map(last), expected);
    }
}
