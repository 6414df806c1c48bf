use super::{describe, in_function, subject, woven};

/// The code that the switch of one mutant stands around, if it has one.
#[track_caller]
fn check_file(code: &str, change: &str, expected: Option<&str>) {
    let mutants = subject(code).mutants;
    let mutant = mutants.iter().find(|mutant| describe(code, mutant) == change).expect(code);
    assert_eq!(mutant.switch.as_ref().map(|it| &code[it.span.clone()]), expected, "{code}");
}

#[track_caller]
fn check(body: &str, change: &str, expected: &str) {
    check_file(&in_function(body), change, Some(expected));
}

#[test]
fn a_switch_stays_close_where_no_temporary_is_at_stake() {
    check("g(self.items.len() + n);", "+ -> -", "self.items.len() + n");
    check("g(lock().take(3));", "3 -> 4", "3");
}

#[test]
fn a_switch_is_hoisted_to_where_its_temporaries_end() {
    check("g(lock().n + k);", "+ -> -", "g(lock().n + k);");
    check("let a = g(lock().n + k); a", "+ -> -", "g(lock().n + k)");
    check("match lock().n + k { a => a }", "+ -> -", "match lock().n + k { a => a }");
    check("g(a && h(lock().n + k));", "+ -> -", "h(lock().n + k)");
    check("g(unsafe { lock().n + k });", "+ -> -", "g(unsafe { lock().n + k });");
}

#[test]
fn a_switch_stays_outside_a_promoted_borrow_and_a_cast_literal() {
    check("g(&[1, 2]);", "1 -> 2", "g(&[1, 2]);");
    check("[1, 2].iter()", "1 -> 2", "[1, 2].iter()");
    check("g(0x8000_0000 as u64)", "0x8000_0000 -> 0x80000001", "g(0x8000_0000 as u64)");
}

#[test]
fn a_switch_stays_outside_the_text_that_an_assertion_quotes() {
    check("assert!(a && b > 1);", "1 -> 2", "assert!(a && b > 1);");
}

#[test]
fn some_mutants_have_no_switch() {
    check_file("const A: T = T(1);", "1 -> 2", None);
    check_file(&in_function("const { 1 }"), "1 -> 2", None);
    check_file(&in_function("let ref a = v[g().n + k]; a"), "+ -> -", None);
    check_file(&in_function("S { #[cfg(unix)] a: g().n + k }"), "+ -> -", None);
    check_file("fn f() -> impl Tr { v.map(|a| a).take(g().n + k) }", "+ -> -", None);
}

#[test]
fn a_mutated_arm_is_one_line_without_comments() {
    let subject = subject(&in_function("g(\"a\r\nb\") // why\r\n + /** doc */ c"));
    let then =
        subject.mutants.iter().find(|it| it.operator == "arithmetic").unwrap().switch.clone();
    assert_eq!(then.unwrap().then, r#") { (g("a\nb") - c) } else { ("#);
}

#[test]
fn a_comparison_of_plain_values_is_observed() {
    let observed =
        |body| woven(&subject(&in_function(body)), |_| true).contains("compared(__l, __r, 2)");
    assert!(observed("v.len() > self.limit"));
    assert!(!observed("a > b.next()"));
}

#[test]
fn a_long_expression_is_woven_in_linear_size() {
    for operator in [" + ", " || "] {
        let size = |terms: usize| {
            let subject = subject(&in_function(&vec!["term"; terms].join(operator)));
            let swaps = subject.mutants.iter().filter(|it| it.operator != "operand");
            assert_eq!(swaps.filter(|it| it.switch.is_some()).count(), terms - 1);
            woven(&subject, |_| true).len()
        };
        assert!(size(1000) < 3 * size(500), "{operator}");
    }
}

#[test]
fn only_operands_that_are_read_without_effect_are_observed() {
    let is_observed = |body| woven(&subject(&in_function(body)), |_| true).contains("__r, 7)");
    assert_eq!(["a + b == c", "(a += b) == c", "a() == b"].map(is_observed), [true, false, false]);
}

#[test]
fn any_literal_that_spans_lines_is_spelled_on_one() {
    let subject = subject(&in_function("g(b\"a\\\n b\", cr\"c\nd\", r\"e\") + f"));
    let switch = subject.mutants.last().unwrap().switch.clone().unwrap();
    assert_eq!(switch.then, r#") { (g(b"ab", c"c\nd", r"e") - f) } else { ("#);
}

#[test]
fn no_edit_joins_two_tokens() {
    super::check("unary", "return!_a; return-\"b\"", &["! ->  ", "- ->  "]);
}
