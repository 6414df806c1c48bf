//! The text of switches, and when a mutant has none.

use expect_test::{Expect, expect};
use mutate_core::weave;

use super::meaning::faults;
use super::{subject, table};

/// The file with each switch of `family` woven in by itself.
fn woven(family: &str, expected: Expect) {
    table(expected, |ruby| {
        let subject = subject(ruby);
        assert_eq!(faults(&subject, || true), [""; 0], "in {ruby}");
        let mutants = subject.mutants.iter().filter(|mutant| mutant.operator == family);
        let text = |mutant: &mutate_core::Mutant| {
            let bytes = weave(&subject, |other| other.number == mutant.number).bytes;
            let text = String::from_utf8(bytes).unwrap().replace("::MUTATE__.", "");
            let text = text.strip_suffix(&subject.harmless.replacement).unwrap().to_owned();
            if mutant.switch.is_some() { text } else { "no switch".to_owned() }
        };
        mutants.map(text).collect()
    });
}

#[test]
fn a_boundary_shows_its_operands() {
    woven(
        "comparison",
        expect![[r#"
        a < b
            (on(1) ? (boundary((a), (b)) { |l, r| l <= r }) : (a < b))
            (on(2) ? (a >= b) : (a < b))
        self > b
            (on(1) ? (self >= b) : (self > b))
            (on(2) ? (self <= b) : (self > b))
        f(a,⏎b) >= c
            (on(1) ? (boundary((f(a, b)), (c)) { |l, r| l > r }) : (f(a,⏎b) >= c))
            (on(2) ? (f(a, b) < c) : (f(a,⏎b) >= c))
    "#]],
    );
}

#[test]
fn a_repeated_expression_is_put_on_one_line() {
    woven(
        "arithmetic",
        expect![[r#"
        f(a, # b⏎  c) + d
            (on(1) ? (f(a, c) - d) : (f(a, # b⏎  c) + d))
        f(a, ␍⏎  c) + d
            (on(1) ? (f(a, c) - d) : (f(a, ␍⏎  c) + d))
        f("a" \⏎  "b") + c
            (on(2) ? (f("a"  "b") - c) : (f("a" \⏎  "b") + c))
        f(:"a⏎b") + c
            no switch
        f(/a⏎b/) + c
            no switch
        f("a␍b") + c
            no switch
        (a⏎b) + (⏎c⏎)
            (on(2) ? ((a; b) - ( c )) : ((a⏎b) + (⏎c⏎)))
        (a;⏎b) + c
            (on(2) ? ((a; b) - c) : ((a;⏎b) + c))
        f { a⏎_1 } + b
            (on(3) ? (f { a; _1 } - b) : (f { a⏎_1 } + b))
        f(case a⏎when b,⏎c⏎d⏎end) + e
            (on(4) ? (f(case a; when b, c; d; end) - e) : (f(case a⏎when b,⏎c⏎d⏎end) + e))
        f(class A⏎b⏎end) + c
            (on(1) ? (f(class A; b; end) - c) : (f(class A⏎b⏎end) + c))
        f((a if⏎b)) + c
            (on(3) ? (f((a if b)) - c) : (f((a if⏎b)) + c))
        f(__LINE__) + a
            (on(1) ? (f(__LINE__) - a) : (f(__LINE__) + a))
        f(a,⏎__LINE__) + b
            no switch
        f(<<A) + b⏎a⏎A
            no switch
        f(<<A, g(a,⏎a⏎A⏎b) + c)
            no switch
    "#]],
    );
}

#[test]
fn an_operator_that_regroups_takes_in_its_neighbours() {
    woven(
        "arithmetic",
        expect![[r#"
        f(-a ** b)
            f((on(2) ? (-a * b) : (-a ** b)))
        f(a ** b ** c)
            f((on(1) ? (a * b ** c) : (a ** b ** c)))
            f((on(2) ? (a ** b * c) : (a ** b ** c)))
    "#]],
    );
}

#[test]
fn a_copy_must_not_make_a_name_a_variable() {
    woven(
        "logical",
        expect![[r#"
            a && (a = b)
                no switch
            a; b && (a = c)
                a; (on(2) ? (b || (a = c)) : (b && (a = c)))
            b.a && (a = c)
                (on(1) ? (b.a || (a = c)) : (b.a && (a = c)))
            (b = c) && a && (a = d)
                no switch
                no switch
            (a = b) && a
                (on(0) ? ((a = b) || a) : ((a = b) && a))
            a && f { a = b }
                (on(1) ? (a || f { a = b }) : (a && f { a = b }))
            def f; a && (a = b); end
                no switch
            a && /(?<a>.)/ =~ b
                no switch
            /(?<a>.)/ =~ a && b
                no switch
            f((a, b = c) && d)
                f((on(0) ? ((a, b = c) || d) : ((a, b = c) && d)))
        "#]],
    );
}

#[test]
fn a_block_keeps_the_parameters_that_it_uses() {
    woven(
        "result",
        expect![[r#"
        f { g(_1) }
            f { (on(1) ? (nil) : (g(_1))) }
        f { g(_2) }
            no switch
        -> { g(it) }
            no switch
        lambda { g(_1) }
            no switch
        define_method(:a) { g(_1) }
            no switch
        define_singleton_method(:a) { g(_1) }
            no switch
        -> { _1; g }
            -> { _1; (on(0) ? (nil) : (g)) }
        -> { _1 }
            no switch
        lambda { |a| g(a) }
            lambda { |a| (on(1) ? (nil) : (g(a))) }
        lambda { x = 1; _1 if x; g }
            lambda { x = 1; _1 if x; (on(4) ? (nil) : (g)) }
    "#]],
    );
}

#[test]
fn a_switch_is_kept_apart_from_a_name() {
    woven(
        "string",
        expect![[r#"
        f"a"
            f (on(1) ? ("") : ("a"))
        f?"a"
            f? (on(1) ? ("") : ("a"))
        f "a"
            f (on(1) ? ("") : ("a"))
    "#]],
    );
}

#[test]
fn a_switch_repeats_at_most_2000_bytes() {
    let is_switched = |bytes: usize| {
        let mutants = subject(format!("{}+b", "a".repeat(bytes - 1))).mutants;
        mutants.iter().any(|mutant| mutant.operator == "arithmetic" && mutant.switch.is_some())
    };
    assert!(is_switched(2000) && !is_switched(2001));
}
