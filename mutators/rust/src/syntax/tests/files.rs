use expect_test::expect;
use mutate_core::{Lines, Position, Request, Source};

use super::{Files, check_file, in_function, mutated, subject, table};
use crate::syntax::legacy;

fn refusal(code: impl Into<Vec<u8>>) -> String {
    mutated(code).unwrap_err().to_string()
}

#[test]
fn positions_count_characters_whatever_comes_before() {
    for (code, line, column) in [
        ("\u{feff}fn f() -> T { a + b }", 1, 17),
        ("#!/usr/bin/env rüst\nfn f() -> T { a + b }", 2, 17),
        ("fn f() -> T {\r\n\t/* é😀 */ a\r\n\t\t+ b }", 3, 3),
        ("fn f() -> T { größe + b }", 1, 21),
    ] {
        check_file("", code, &["+ -> -"]);
        assert_eq!(subject(code).mutants[0].position, Position { line, column });
    }
}

#[test]
fn a_parenthesised_swap_reports_its_operators_line() {
    let mutants = subject(&in_function("a\n|| b\n|| c")).mutants;
    assert_eq!(
        Vec::from_iter(
            mutants.iter().filter(|it| it.operator == "logical").map(|it| it.position.line)
        ),
        [2, 3]
    );
}

#[test]
fn every_edition_parses() {
    for old in [
        "fn async(await: u8, dyn: u8, try: u8) -> T { async(dyn, await.try) }",
        "fn g() -> T { try!(a) }",
        "type A = Box<Fn(u8) -> u8 + Send>; fn g<F: Fn()>(a: &mut ::std::ops::FnMut(), b: &Any) {}",
        "trait A { fn g(&self, u8, &str) -> u8; }",
        "fn g() -> T { match a { 0...9 => b } }",
        "unsafe extern \"C\" { pub safe fn g(); } fn h() -> impl Tr + use<> { async || &raw const a }",
    ] {
        check_file("", &format!("{old} fn f() -> T {{ a + b }}"), &["+ -> -"]);
    }
}

#[test]
fn an_included_expression_is_mutated() {
    check_file("", "[1, 5]", &["1 -> 2", "5 -> 6"]);
}

#[test]
fn a_syntax_error_blocks_with_its_position() {
    assert!(refusal("async fn f() {}\nfn g() { let = 1; }").starts_with("src/lib.rs:2:14: "));
    assert!(refusal("fn async() {}\nfn g() { let = 1; }").starts_with("src/lib.rs:2:14: "));
    assert!(refusal("fn f() {\n  g(\n}").starts_with("src/lib.rs:3:1: "));
    assert!(refusal("\nfn f()\n").starts_with("src/lib.rs:2:7: "));
    assert!(
        refusal(b"\n// caf\xE9")
            .starts_with("src/lib.rs:2:7: this file does not parse: it is not UTF-8")
    );
}

#[test]
fn nesting_past_the_limits_is_refused_by_name() {
    let brackets =
        |depth: usize| in_function(&format!("{}a{}", "(".repeat(depth), ")".repeat(depth)));
    assert!(mutated(brackets(250)).is_ok());
    assert!(refusal(brackets(100_000)).starts_with("src/lib.rs:1 is past the limit of 256 nested"));
    for prefix in ["& ", "|a, b| ", "a = ", "if a {} else "] {
        assert!(refusal(in_function(&(prefix.repeat(20_000) + "{}"))).contains("10000 tokens"));
    }
    assert!(refusal(format!("type A = {}", "B<C, ".repeat(20_000))).contains("10000 tokens"));
}

#[test]
fn nesting_within_the_limits_does_not_overflow_the_stack() {
    assert!(mutated(in_function(&("& ".repeat(9_900) + "a"))).is_ok());
    assert!(mutated(format!("type A = {}B;", "& ".repeat(9_900))).is_ok());
}

#[test]
fn a_long_flat_file_is_not_taken_for_a_deep_one() {
    let table = format!("const A: T = [{}];", "B << C, ".repeat(11_000));
    assert!(mutated(table + &"/// Doc.\n#[inline] fn f() {}\n".repeat(3_000)).is_ok());
}

#[test]
fn the_harmless_edit_parses_and_the_poison_does_not() {
    for code in ["fn f() {} // No line end.", "1"] {
        let subject = subject(code);
        assert!(subject.harmless.replacement.contains("//"));
        assert!(mutated(subject.harmless.apply(code.as_bytes())).is_ok());
        assert!(mutated(subject.poison.apply(code.as_bytes())).is_err());
    }
}

#[test]
fn lines_of_comment_are_accounted_for() {
    let (_, skipped) =
        mutated("/// A.\nfn f() -> T {\n/* B\n C */\n\n g(\"D\n// E\") // F\n}").unwrap();
    assert_eq!(
        (skipped[0].why.as_str(), Vec::from_iter(skipped[0].lines.clone())),
        ("comment", vec![1, 3, 4])
    );
}

/// The tokens of `code`, as they are respelled for `syn`.
fn modernised(code: &str) -> String {
    legacy::modernise(code.parse().unwrap()).to_string()
}

#[test]
fn old_editions_are_respelled_and_nothing_else_is() {
    table(
        expect![[r#"
            fn gen(a: &FnOnce(), b: Box<::Fn()>, c: &for<'a> ops::Fn(), d: Fn<A>) {}
                fn r#gen (a : & dyn FnOnce () , b : Box <dyn :: Fn () >, c : & dyn for <'a > ops :: Fn () , d : Fn < A >) { }
            fn f<A: Fn(), B: C + Fn()>(a: impl Fn(), b: &dyn Fn(), c: &dyn 'a) {}
                fn f < A : Fn () , B : C + Fn () > (a : impl Fn () , b : & dyn Fn () , c : & dyn 'a) { }
            fn f() { g(dyn as u8, dyn); for dyn in a {} }
                fn f () { g (r#dyn as u8 , r#dyn) ; for r#dyn in a { } }
            trait A { const B: C = d(e); fn f(g); const H: I = j(k); fn l(m) -> (N) { o(p) } }
                trait A { const B : C = d (e) ; fn f () ; const H : I = j (k) ; fn l () -> (N) { o (p) } }
            trait A { fn b(c) { d(e) } f!(g); } impl A { fn h(i) {} } fn j(k) {}
                trait A { fn b () { d (e) } f ! (g) ; } impl A { fn h (i) { } } fn j (k) { }
            fn a(b) { fn c(d) {} }
                fn a (b) { fn c (d) { } }
        "#]],
        |code| vec![modernised(code)],
    );
    assert_eq!(
        ["Fn()", "::Fn()", "a::Fn()", "&Fn()"].map(modernised),
        ["dyn Fn ()", "dyn :: Fn ()", "dyn a :: Fn ()", "& dyn Fn ()"]
    );
}

#[test]
fn the_limits_of_nesting_are_exact() {
    let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!([256, 257].map(|depth| mutated(nested(depth)).is_ok()), [true, false]);
    let long = |tokens: usize| format!("m!{{a; {}}}", "a ".repeat(tokens - 4));
    assert_eq!([10_000, 10_001].map(|tokens| mutated(long(tokens)).is_ok()), [true, false]);
}

#[test]
fn a_phrase_ends_at_a_semicolon_or_after_a_block() {
    let is_short = |phrase: &str| mutated(format!("m!{{{}}}", phrase.repeat(5_100))).is_ok();
    for phrase in ["a < b;", "{} a ", "{} 1 ", "#[a] ", "a<b>, "] {
        assert!(is_short(phrase), "{phrase}");
    }
    for phrase in ["{} as ", "() a ", "a < b < c < d > e, "] {
        assert!(!is_short(phrase), "{phrase}");
    }
}

#[test]
fn lines_out_of_scope_are_accounted_for_too() {
    let request = Request::new(Source::new("a.rs", "// A.\n// B.\n"), Lines::NONE);
    let answers = crate::mutator().mutate(&Files::default(), &[request]).unwrap();
    assert_eq!(answers[0].skipped[0].lines, [1, 2].into());
}
