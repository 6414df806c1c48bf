//! One edited word, put back. Each input is a body at the base, `=>>`, and that body as it is now.

use expect_test::expect;
use mutate_core::{Lines, REVERT, Request, Source, identify};

use super::{mutations, parse, table};

fn reverted(both: &str) -> Vec<String> {
    let file = |body| Source::new("lib/a.rb", format!("def f(a, b); {body}; end"));
    let (before, now) = both.split_once(" =>> ").unwrap();
    let request = Request { source: file(now), lines: Lines::All, before: Some(file(before)) };
    let found = parse::on_deep_stack(|| mutations::of(&request, &Default::default())).unwrap();
    let mutants = identify(&file(now), found.proposals).into_iter();
    let mutants =
        mutants.filter(|it| it.operator == REVERT).inspect(|it| assert!(it.switch.is_some()));
    mutants.map(|it| String::from_utf8(it.edit.apply(file(now).bytes())).unwrap()).collect()
}

#[test]
fn a_word_that_changes_what_the_code_does_comes_back() {
    table(
        expect![[r#"
            a > 7 =>> a > 20
                def f(a, b); a > 7; end
            a == b =>> a >= b
                def f(a, b); a == b; end
            a * b + 1 =>> a + b + 1
                def f(a, b); a * b + 1; end
            a.n += b =>> a.n |= b
                def f(a, b); a.n += b; end
            g(a) if b =>> g([]) if b
                def f(a, b); g(a) if b; end
            g(a) =>> g(b)
                def f(a, b); g(a); end
            a.byteslice(1, b) =>> a.slice(1, b)
                def f(a, b); a.byteslice(1, b); end
            a.each { |c| c.sub(b, "") } =>> a.each { |c| c.gsub(b, "") }
                def f(a, b); a.each { |c| c.sub(b, "") }; end
        "#]],
        reverted,
    );
}

#[test]
fn a_new_name_or_spelling_does_not() {
    for both in [
        "a > 1000 =>> a > 1_000",
        "g(0644) =>> g(0o644)",
        "a > 7 =>> a > LIMIT",
        "c = h; g(c) =>> d = h; g(d)",
        "a.length =>> a.size",
        "a.has_key?(b) =>> a.key?(b)",
        "sleep 5; g =>> sleep 9; g",
        // Another family makes this one.
        "a < b =>> a <= b",
    ] {
        assert_eq!(reverted(both), [""; 0], "{both}");
    }
}
