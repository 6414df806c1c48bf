//! An edit within a statement, undone. Each input is a body at the base, `=>>`, and that body as it is now.

use expect_test::expect;
use mutate_core::{Lines, REVERT, Request, Source, identify};

use super::{parse, table};

fn reverted(both: &str) -> Vec<String> {
    let file = |body| Source::new("lib/a.rb", format!("def f(a, b); {body}; end"));
    let (before, now) = both.split_once(" =>> ").unwrap();
    let request = Request {
        source: file(now),
        lines: Lines::All,
        before: Some(file(before)),
        reversals: Vec::new(),
    };
    let found =
        parse::on_deep_stack(|| crate::syntax::answer(&request, &Default::default())).unwrap();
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
fn so_does_a_literal_or_a_value_that_had_fewer_calls_around_it() {
    table(
        expect![[r#"
            a.nil? =>> a.blank?
                def f(a, b); a.nil?; end
            a.gsub(/\n/, b) =>> a.gsub(/\r?\n/, b)
                def f(a, b); a.gsub(/\n/, b); end
            a =~ /(\w+):#{b}/ =>> a =~ /(\w[\w-]*):#{b}/
                def f(a, b); a =~ /(\w+):#{b}/; end
            where("n > ? AND m", a) =>> where("n > ? OR m", a)
                def f(a, b); where("n > ? AND m", a); end
            g if a != b =>> g if a.to_s != b.to_s
                def f(a, b); g if a != b; end
            g unless a =>> g unless a.is_a?(String)
                def f(a, b); g unless a; end
            @a = a =>> @a = a.to_s.to_str
                def f(a, b); @a = a; end
            a.each { g } =>> a.visible(b).each { g }
                def f(a, b); a.each { g }; end
            g(a) =>> g(tidy(a))
                def f(a, b); g(a); end
            a.size - b =>> a.size - @pos - b
                def f(a, b); a.size - b; end
            g(:a, :b); h(:a) =>> g(:a, :b); h(:b)
                def f(a, b); g(:a, :b); h(:a); end
            g(A, B); a.is_a?(A) =>> g(A, B); a.is_a?(B)
                def f(a, b); g(A, B); a.is_a?(A); end
            h(g); end; def g; 1; end; def i; 2 =>> h(i); end; def g; 1; end; def i; 2
                def f(a, b); h(g); end; def g; 1; end; def i; 2; end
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
        "g('a') =>> g(\"a\")",
        "g(\"a#{a}\") =>> g(\"a#{@a}\")",
        "g('Not found') =>> g('Not there')",
        "a =~ /(a|\\:)/ =>> a =~ /(?:a|\\:)/",
        "g([a]) =>> g([a].freeze)",
        "g(a) =>> g(a, b)",
        "g(name) =>> g(a.name)",
        "g(:old) =>> g(:new)",
        "h(g); end; def g; i; end; def i; 2 =>> h(i); end; def g; i; end; def i; 2",
        // Another family makes this one.
        "a < b =>> a <= b",
    ] {
        assert_eq!(reverted(both), [""; 0], "{both}");
    }
}
