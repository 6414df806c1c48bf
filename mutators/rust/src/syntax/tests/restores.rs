//! What a change only removed, put back. Each input is the base, `=>>`, and the file as it is now.

use expect_test::expect;
use mutate_core::{Lines, Proposal, RESTORE, Request, Source};
use mutate_testbed::table;

/// The file with each restore mutant, and `(edit)` if it has no switch.
fn restored(both: &str) -> Vec<String> {
    let (before, now) = both.split_once(" =>> ").unwrap();
    let before = Some(Source::new("a.rs", before));
    let request = Request {
        source: Source::new("a.rs", now),
        lines: Lines::NONE,
        before,
        reversals: Vec::new(),
    };
    let found = super::compared(&request);
    let text = |it: &Proposal| {
        String::from_utf8(it.edit.apply(now.as_bytes())).unwrap()
            + if it.switch.is_some() { "" } else { " (edit)" }
    };
    found.proposals.iter().filter(|it| it.operator == RESTORE).map(text).collect()
}

#[test]
fn removed_checks_and_effects_come_back_where_they_were() {
    table(
        expect![[r#"
            fn f(a: A) {⏎    if a { return; }⏎    b();⏎} =>> fn f(a: A) {⏎    /* if a { return; } */⏎    b();⏎}
                fn f(a: A) {⏎    /* if a { return; } */⏎    if a { return; }⏎    b();⏎}
            fn f(a: A) { check(a)?; a.n += 1; ensure!(a); b(1); } =>> fn f(a: A) { b(2); }
                fn f(a: A) { check(a)?; b(2); }
                fn f(a: A) { a.n += 1; b(2); }
                fn f(a: A) { ensure!(a); b(2); }
            fn f() { let a = b(); if a { return; } c(); } =>> fn f() { c(); }
                fn f() { let a = b(); if a { return; } c(); } (edit)
            fn f() { let _guard = a(); b(); } =>> fn f() { b(); }
                fn f() { let _guard = a(); b(); } (edit)
            fn f(a: A) { if a { b(); c(); } } =>> fn f(a: A) { b(); c(); }
                fn f(a: A) { if a { b(); c(); } } (edit)
            fn f(a: A) -> T { a.b && a.c } =>> fn f(a: A) -> T { a.c }
                fn f(a: A) -> T { a.b && a.c } (edit)
            fn f(a: A) -> T { a.iter().filter(|b| b.c).count() } =>> fn f(a: A) -> T { a.iter().count() }
                fn f(a: A) -> T { a.iter().filter(|b| b.c).count() } (edit)
            fn f(a: A) -> T { match a { 0 => Err(E), B if a.c => d(), _ => e() } } =>> fn f(a: A) -> T { match a { B => d(), _ => e() } }
                fn f(a: A) -> T { match a { 0 => Err(E), B => d(), _ => e() } } (edit)
                fn f(a: A) -> T { match a { B if a.c => d(), _ => e() } } (edit)
            wrap! { impl A { fn f() { b(); c(); } } } =>> wrap! { impl A { fn f() { c(); } } }
                wrap! { impl A { fn f() { b(); c(); } } }
        "#]],
        restored,
    );
}

#[test]
fn what_was_replaced_or_is_needless_or_cannot_stand_does_not() {
    table(
        expect![[r#"
        fn f() { a(); b(); } =>> fn f() { let c = d; b(); }
        fn f() { info!("a"); drop(B); let c = d(); e(); } =>> fn f() { e(); }
        fn f(a: A) { b(a); c(); } =>> fn f() { c(); }
        fn f() { a(); } fn g() {} =>> fn g() {}
        #[test] fn f() { a(); b(); } =>> #[test] fn f() { b(); }
    "#]],
        restored,
    );
}
