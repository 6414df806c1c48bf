use super::{check, check_file, in_function, mutated};

#[test]
fn binary_operators_are_swapped() {
    check(
        "arithmetic",
        "a + b - c * d / e % f",
        &["+ -> -", "- -> +", "* -> /", "/ -> *", "% -> /"],
    );
    check("bitwise", "(a & b, a | b, a ^ b)", &["& -> |", "| -> &", "^ -> &"]);
    check("shift", "(a << b, a >> b)", &["<< -> >>", ">> -> <<"]);
    check("assignment", "a += b; a |= b; a <<= b;", &["+= -> -=", "|= -> &=", "<<= -> >>="]);
    check("comparison", "(a >= b, a == b)", &[">= -> >", ">= -> <", "== -> !="]);
    check("logical", "(a && b, a || b)", &["&& -> ||", "|| -> &&"]);
}

#[test]
fn a_swap_that_changes_nothing_or_cannot_compile_is_not_made() {
    check("arithmetic", r#"(a + 0, a * 1.0, a + "b", a.to_string() + b)"#, &[]);
}

#[test]
fn a_swap_keeps_each_operand_in_its_place() {
    check("logical", "a && b && c", &["a && b -> (a || b)", "&& -> ||"]);
    check("logical", "a || b && c", &["|| b && c -> && (b && c)", "b && c -> (b || c)"]);
    check("comparison", "a as u8 <= b", &["a as u8 <= -> (a as u8) <", "<= -> >"]);
    check("arithmetic", "a+-b", &["+ -> - "]);
}

#[test]
fn a_unary_operator_is_removed() {
    check("unary", "(!a, -b, *c, -0.0)", &["! -> ", "- -> "]);
    check("unary", "return!a", &["! ->  "]);
    check("unary", "!unsafe { a } && b", &["!unsafe { a } -> (unsafe { a })"]);
}

#[test]
fn a_range_gains_or_loses_its_end() {
    check("range", "for i in a..b {} &v[..=n]", &[".. -> ..=", "..= -> .."]);
    check("range", "Span { bytes: a..b, rest: a.. }", &["..b -> ..b + 1"]);
    check("range", "matches!(c, 'a'..='z' | '_')", &["..= -> .."]);
    check("range", "match n { 0..=9 => a, 10..=255 => b }", &[]);
}

#[test]
fn a_literal_takes_the_nearest_other_value() {
    check(
        "constant",
        "(0, 41_u8, 0xFF, 0b10)",
        &["0 -> 1", "41_u8 -> 42u8", "0xFF -> 0xFE", "0b10 -> 0b11"],
    );
    check("constant", "(0.1, 2f32, 1e9)", &["0.1 -> 1.1", "2f32 -> 3f32", "1e9 -> 0.0"]);
    check(
        "constant",
        r"(true, 'a', b'\n', 'é')",
        &["true -> false", "'a' -> 'b'", r"b'\n' -> b'x'", "'é' -> 'x'"],
    );
    check(
        "string",
        r#"("a", "", b"ab")"#,
        &[r#""a" -> """#, r#""" -> "mutated""#, r#"b"ab" -> b"bb""#],
    );
}

#[test]
fn a_limit_moves_the_way_that_its_boundary_does_not() {
    check("constant", "(n >= 10, n > 10, 10 <= n)", &["10 -> 9", "10 -> 11", "10 -> 9"]);
}

#[test]
fn no_mutant_needs_a_test_that_hits_an_instant() {
    check("", "(Instant::now() > end, Duration::from_millis(500))", &["> -> <=", "500 -> 0"]);
}

#[test]
fn constants_statics_and_discriminants_are_mutated() {
    check_file(
        "",
        "const A: u32 = 60 * 24; static B: bool = true;",
        &["24 -> 25", "true -> false"],
    );
    check_file("", "impl T { const A: u32 = B + C; }", &["+ -> -"]);
    check_file("", "const A: u8 = { let mut a = B; while f(a) { a += 1; } a };", &["1 -> 2"]);
    check_file("", "enum E { A = 1, B, C = 0 }", &["1 -> 3", "0 -> 3"]);
}

#[test]
fn conditions_guards_and_predicates_are_forced() {
    check("condition", "if a { b } else { c }", &["a -> true", "a -> false"]);
    check("condition", "while a { b() }", &["a -> false"]);
    check("condition", "match a { B if c => d, _ => e }", &["c -> true", "c -> false"]);
    check("condition", "v.filter(|a| a.ok).map(|a| a.ok)", &["a.ok -> true", "a.ok -> false"]);
    check("condition", "if cfg!(unix) { a } else { b }", &[]);
    check("", "if let A(a) = b && c { d } else { e }", &["c -> true"]);
}

#[test]
fn a_call_or_an_assignment_is_removed() {
    check(
        "statement",
        "a(); b.c()?; d.e = f; drop(g);",
        &["a(); -> ", "b.c()?; -> ", "d.e = f; -> "],
    );
    check("statement", "for a in b { c(a) } d()", &["c(a) -> {}"]);
    check("statement", "#[cfg(unix)] a(); b", &["a(); -> {}"]);
    check("statement", "if let A = b { return c; } d", &["if let A = b { return c; } -> {}"]);
}

#[test]
fn a_statement_that_completes_a_variable_stays_for_the_compiler() {
    check("statement", "let a; a = b; a", &[]);
    check(
        "statement",
        "let mut v = vec![]; v.push(a); v[i].b",
        &["v.push(a); -> if false { v.push(a); }"],
    );
    check("statement", "let mut v = vec![]; v.push(a); Ok(v)", &["v.push(a); -> "]);
}

#[test]
fn a_result_is_replaced_by_the_plainest_value_of_its_type() {
    let cases: &[(&str, &[&str])] = &[
        ("bool", &["x -> true", "x -> false"]),
        ("usize", &["x -> 0"]),
        ("Option<T>", &["x -> None"]),
        ("&str", &["x -> \"\""]),
        ("io::Result<Vec<T>>", &["x -> Ok(Vec::new())"]),
        ("fmt::Result", &["x -> Ok(())"]),
        ("(f64, String)", &["x -> (0.0, String::new())"]),
        ("With", &["x -> Default::default()"]),
        ("Without", &[]),
        ("&mut T", &[]),
        ("impl Iterator<Item = u8>", &[]),
    ];
    for (result, expected) in cases {
        let types = "#[derive(Default)] struct With(u8); struct Without(u8);";
        check_file("result", &format!("{types} fn f(x: X) -> {result} {{ x }}"), expected);
    }
    check_file("result", "fn f() { a(); b(); }", &["a(); b(); -> ()"]);
    check_file("result", "fn f() -> Option<T> { None } fn g() -> u8 { todo!() }", &[]);
}

#[test]
fn an_arm_is_disabled_only_where_a_wildcard_does_something_else() {
    check("match-arm", "match a { A => b, B => c, _ => c }", &["=> -> if false =>"]);
    check("match-arm", "match a { A => unreachable!(), _ => c }", &[]);
    check("match-arm", "matches!(a, B | C | D)", &["B |  -> ", "C |  -> ", " | D -> "]);
    check("match-arm", "match a { Some(b) => b, None => c }", &[]);
}

#[test]
fn a_method_is_swapped_for_its_opposite() {
    check("method", "a.min(b).is_some()", &["min -> max", "is_some -> is_none"]);
    check("method", "(v.last(), v.iter().last(), v.first(n))", &["last -> first", "last -> next"]);
    check("method", "(cmp::max(a, b), max(a, b))", &["max -> min"]);
}

#[test]
fn an_adapter_is_dropped_where_its_type_is_not_kept() {
    check("chain", "v.iter().rev().skip(n).collect()", &[".rev() -> ", ".skip(n) -> "]);
    check("chain", "(v.iter().rev(), slot.take().map(g).count())", &[]);
}

#[test]
fn arguments_of_known_macros_are_mutated() {
    for call in [
        "vec![a + b]",
        "vec![c; a + b]",
        r#"format!("{n}", n = a + b)"#,
        r#"write!(f, "{}", a + b)"#,
        "matches!(c, D if e(a + b))",
        r#"assert!(e(a + b), "{}", c - d)"#,
        "ensure!(e(a + b), Bad)",
    ] {
        check("arithmetic", call, &["+ -> -"]);
    }
}

#[test]
fn what_nobody_should_test_is_skipped_with_its_reason() {
    let wording = "the wording of a panic or an error";
    for (body, why) in [
        (r#"log::info!("{}", a + 1); b"#, "logging"),
        (r#"if a > 1 { warn!("big") } b"#, "logging"),
        ("debug_assert!(a > 1); b", "debug assertion"),
        ("Vec::with_capacity(a * 2)", "capacity hint"),
        (r#"a.expect("there")"#, wording),
        (r#"Err(Fault::new("bad".into()))"#, wording),
        ("let n = a * 2; Vec::with_capacity(n)", "capacity hint"),
        ("if a > 1 { unreachable!() } b", "a check for what cannot happen"),
        ("if size_of::<usize>() < 8 { a } else { b }", "depends on the platform"),
        (r#"const SKIP_HELP: &str = "Skips a file."; b"#, "help text"),
        ("#[cfg(test)] a(1); b", "test code"),
    ] {
        let (subject, skipped) = mutated(in_function(body)).unwrap();
        assert_eq!(subject.mutants, [], "{body}");
        assert_eq!(skipped[0].why, why, "{body}");
    }
}

#[test]
fn test_code_has_no_mutants() {
    for marker in [
        "#[test]",
        "#[tokio::test(flavor = \"multi_thread\")]",
        "#[cfg(test)]",
        "#[cfg(all(unix, test))]",
        "#[cfg(any(test, doctest))]",
        "#[cfg(not(not(test)))]",
        "#![cfg(test)]",
    ] {
        check_file("", &format!("{marker} fn f() -> T {{ a + b }}"), &[]);
    }
    check_file("", "mod m { #![cfg(test)] const A: u8 = 1; }", &[]);
    for marker in ["#[cfg(not(test))]", "#[cfg(any(test, unix))]", "#[cfg_attr(test, inline)]"] {
        check_file("", &format!("{marker} fn f() -> T {{ a + b }}"), &["+ -> -"]);
    }
}
