use super::{Files, subject, woven};

#[track_caller]
fn check(code: &str, switched: bool) {
    let mutants = subject(code).mutants;
    let mutant = mutants.iter().find(|mutant| mutant.edit.replacement == "8").expect(code);
    assert_eq!(mutant.switch.is_some(), switched, "{code}");
}

#[test]
fn each_use_calls_a_function_that_holds_the_switches() {
    let subject = subject("const K: u8 =\n7\n;\nfn f() -> T { g(K, self::K) }");
    assert_eq!(
        woven(&subject, |mutant| mutant.edit.replacement == "8"),
        "const K: u8 = 7; #[inline] fn __mutate_K() -> u8 {\n\
         if __mutate::on(0) { const __MUTANT: u8 = 8; __MUTANT } else { K }\n}\n\
         fn f() -> T { g(__mutate_K(), self::__mutate_K()) }"
    );
}

#[test]
fn a_constant_that_run_time_code_reads_by_value_is_switched() {
    check("fn f() { const K: u8 = 7; g(K.pow(2)); }", true);
    check("const K: &[u8] = &[7]; fn f() { g(K.iter()); }", true);
    check("const K: [u8; 1] = [7]; fn f() { assert_eq!(K[i], g([K; 2])); }", true);
    check("mod a { const K: u8 = 7; fn f() { g(K); } } const fn h() { K; }", true);
}

#[test]
fn any_other_mention_leaves_it_to_the_plain_engine() {
    for mention in [
        "const L: u8 = K;",
        "static L: u8 = K;",
        "const fn h() { K; }",
        "fn h() { [0; K]; }",
        "fn h(a: [u8; K]) {}",
        "fn h() { g::<{ K }>(); }",
        "fn h() { match a { K => (), } }",
        "fn h() { match a { 0..=K => (), } }",
        "fn h() { matches!(a, K); }",
        "fn h() { format!(\"{K}\"); }",
        "fn h() { g(&K); }",
        "fn h() { g(T::K); }",
        "enum E { A = K }",
        "use self::K as L;",
        "include!(\"more.rs\");",
    ] {
        check(&format!("const K: u8 = 7; fn f() {{ g(K); }} {mention}"), false);
    }
    check("pub(crate) const K: u8 = 7; fn f() { g(K); }", false);
    check("#[cfg(unix)] const K: u8 = 7; fn f() { g(K); }", false);
    check("const K: Wrapper = Wrapper(7); fn f() { g(K); }", false);
    check("const K: [u8; 1] = [7]; fn f() { g(K.iter()); }", false);
}

#[test]
fn a_mention_in_a_module_of_another_file_counts() {
    use mutate_core::{Lines, Request, Source};
    for (child, switched) in [("fn h() { g(super::K); }", false), ("fn h() {}", true)] {
        let source = Source::new("src/lib.rs", "mod child; const K: u8 = 7; fn f() { g(K); }");
        let (tree, request) =
            (Files::new(&[("src/child.rs", child)]), Request { source, lines: Lines::All });
        let answer = crate::mutator().mutate(&tree, &[request]).unwrap().remove(0);
        let proposal = answer.proposals.iter().find(|it| it.edit.replacement == "8").unwrap();
        assert_eq!(proposal.switch.is_some(), switched);
    }
}
