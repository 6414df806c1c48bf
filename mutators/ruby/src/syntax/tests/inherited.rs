//! The lines whose logic is the base's. Each input is the base, `=>>`, and the file as it is now.

use expect_test::{Expect, expect};
use mutate_core::{Lines, Request, SkipKind, Source};

use super::{parse, table};

fn check(expected: Expect) {
    table(expected, |both| {
        let (before, now) = both.split_once(" =>> ").unwrap();
        let before = Some(Source::new("a.rb", before));
        let request = Request {
            source: Source::new("a.rb", now),
            lines: Lines::All,
            before,
            reversals: Vec::new(),
        };
        let found =
            parse::on_deep_stack(|| crate::syntax::answer(&request, &Default::default())).unwrap();
        let inherited = found.skipped.into_iter().filter(|it| it.kind == SkipKind::Inherited);
        inherited.map(|it| format!("{:?}", it.lines)).collect()
    });
}

#[test]
fn layout_names_and_moves_leave_the_logic_alone() {
    check(expect![[r#"
        def a; b(c,d); e end =>> def a⏎b(⏎c,⏎d,⏎)⏎e⏎end
            {1, 2, 3, 4, 5, 6, 7}
        def a(b); c = b; d(c) end =>> def a(e)⏎f = e⏎g(f)⏎d(f)⏎end
            {1, 2, 4, 5}
        def a; b :c => 'd', :e => 1 end =>> def a⏎b(c: "d", e: 1)⏎end
            {1, 2, 3}
        def a; @b = 1; c(@b + 2) end =>> def a⏎@d = 1⏎c(@d + 2)⏎end
            {1, 2, 3, 4}
        class A; def b = c; def d = e; end =>> class A⏎def d = e⏎def b = c⏎end
            {1, 2, 3, 4}
    "#]]);
}

#[test]
fn a_line_in_doubt_is_changed() {
    check(expect![[r#"
        def a; b - 1 end =>> def a⏎b -1⏎end
            {1, 3}
        def a; b "c d" end =>> def a⏎b "c  d"⏎end
            {1, 3}
        def a; b 'c\n' end =>> def a⏎b "c\n"⏎end
            {1, 3}
        def a; b 'c' => 1 end =>> def a⏎b 'c': 1⏎end
            {1, 3}
        def a; b(c do end) end =>> def a⏎b c do end⏎end
            {1, 3}
        def a(b:); c(b) end =>> def a(d:)⏎c(d)⏎end
            {}
        def a(b); c(b:) end =>> def a(d)⏎c(d:)⏎end
            {1, 3}
        def a(b); c(b, d) end =>> def a(d)⏎c(d, d)⏎end
            {}
        class A; def b = c; end =>> class D⏎def b = c⏎end
            {2}
    "#]]);
}
