//! What a change keeps, where that stood at the base, and what it leaves with no caller.

use expect_test::expect;
use mutate_compare::{Side, Surroundings, View};

use crate::{Case, check};

fn kept_lines(view: View<'_>, case: &Case) -> Vec<String> {
    case.files[1].iter().map(|it| format!("{}: {:?}", it.path, view.kept_lines(&it.path))).collect()
}

/// The base's file, with the marks where the marked code stood.
fn origin(view: View<'_>, case: &Case) -> Vec<String> {
    let (path, range) = case.marked(Side::Head);
    Vec::from_iter(view.origin(path, range).map(|(path, range)| {
        let text = case.file(Side::Base, &path).text();
        format!("{path}: {}«{}»{}", &text[..range.start], &text[range.clone()], &text[range.end..])
    }))
}

fn untouched(view: View<'_>, case: &Case) -> Vec<String> {
    let (path, range) = case.marked(Side::Head);
    let [alone, beside] = [false, true].map(|it| view.is_untouched(path, range, it));
    vec![format!("itself {alone}, with its neighbours {beside}")]
}

/// In which surroundings the marked code of both sides is the same.
fn alike(view: View<'_>, case: &Case) -> Vec<String> {
    let digests = [Side::Base, Side::Head].map(|side| {
        let (path, code) = case.marked(side);
        let all = [
            Surroundings::Expression(code),
            Surroundings::Condition(code),
            Surroundings::Statement,
        ];
        all.map(|around| view.likeness(side, path, code, around).unwrap())
    });
    let names = ["expression", "condition", "entry"].into_iter().enumerate();
    vec![format!(
        "{:?}",
        Vec::from_iter(names.filter(|it| digests[0][it.0] == digests[1][it.0]).map(|it| it.1))
    )]
}

fn carried_over(view: View<'_>, case: &Case) -> Vec<String> {
    let (path, range) = case.marked(Side::Head);
    vec![view.statement_at(path, range.start).unwrap().is_carried_over.to_string()]
}

fn orphaned(view: View<'_>, case: &Case) -> Vec<String> {
    let (path, range) = case.marked(Side::Head);
    vec![view.is_orphaned(path, range.start).to_string()]
}

#[test]
fn code_that_moves_is_kept_only_where_it_still_runs() {
    check(
        "app/a.rb",
        expect![[r#"
            class A; def b = c(1); end =>> class A⏎include D⏎end ## app/d.rb: module D⏎def b = c(1)⏎end
                app/a.rb: {1, 3}
                app/d.rb: {2}
            class A; def b = c(1); end =>> class A⏎end ## app/d.rb: module D⏎def b = c(1)⏎end
                app/a.rb: {1, 2}
                app/d.rb: {}
            class A; def b = c(1); end =>> app/z.rb: class A⏎def b = c(1)⏎end
                app/z.rb: {1, 2, 3}
            class A; def b = c(1, 2, 3); end =>> app/z.rb: class A⏎def b⏎c(1, 2, 3)⏎d⏎end⏎end
                app/z.rb: {1, 6}
            def a; b(1); c(2); end =>> def a⏎d⏎c(2)⏎end⏎def d⏎b(1)⏎end
                app/a.rb: {1, 3, 4, 6}
            def a; b(1); c(2); end =>> def a⏎c(2)⏎end⏎def d⏎b(1)⏎end
                app/a.rb: {1, 2, 3}
            def a; b(1); c(2); end =>> def a⏎c(2)⏎d⏎end⏎def d⏎b(1)⏎end
                app/a.rb: {1, 4}
            def a; return if b; c(2); end =>> def a⏎d⏎c(2)⏎end⏎def d⏎return if b⏎end
                app/a.rb: {1, 3, 4}
            def a; b(1); c(2); end =>> def a⏎d⏎c(2)⏎end⏎def d⏎if e⏎b(1)⏎end⏎end
                app/a.rb: {1, 3, 4}
            def a; if e then b(1); f end; c(2); end =>> def a⏎if e⏎f⏎end⏎d⏎c(2)⏎end⏎def d⏎b(1)⏎end
                app/a.rb: {1, 6, 7}
            def a; if e then b(1) end; c(2); end =>> def a⏎d⏎c(2)⏎end⏎def d⏎if e⏎b(1)⏎end⏎end
                app/a.rb: {1, 3, 4}
            def a; x = 1; y = 2; f(x, y); end =>> def a⏎y = 2⏎x = 1⏎f(x, y)⏎end
                app/a.rb: {1, 2, 3, 4, 5}
            def a; x = g; y = g; f(x, y); end =>> def a⏎y = g⏎x = g⏎f(x, y)⏎end
                app/a.rb: {1, 4, 5}
            def a; logger.info 1; b!; c; end =>> def a⏎b!⏎logger.info 1⏎c⏎end
                app/a.rb: {1, 2, 3, 4, 5}
            def a; b!; if c then d!; e! end; f; end =>> def a⏎if c⏎d!⏎e!⏎end⏎b!⏎f⏎end
                app/a.rb: {1, 7, 8}
            require "a"; def b = 1 =>> require "a"⏎def b = 1⏎def c = 2
                app/a.rb: {1, 2}
            vendor/a.rb: def b = c(1) =>> def b = c(1)
                app/a.rb: {}
            def b = c(1) =>> test/a.rb: def b = c(1)
                test/a.rb: {}
        "#]],
        kept_lines,
    );
    check(
        "app/views/a.erb",
        expect![[r#"
            <%= a %> =>> <%= a %>⏎<%= b %>
                app/views/a.erb: {}
        "#]],
        kept_lines,
    );
}

#[test]
fn a_statement_is_kept_only_in_the_branch_that_it_had() {
    check(
        "app/a.rb",
        expect![[r#"
            def a; if b then c else d end; end =>> def a⏎if b⏎d⏎else⏎c⏎end⏎end
                app/a.rb: {1, 7}
            def a; if b then c else d end; end =>> def a⏎if b⏎c⏎elsif e⏎f⏎else⏎d⏎end⏎end
                app/a.rb: {1, 7, 9}
            def a; if b then c else d end; end =>> def a⏎if e⏎c⏎else⏎d⏎end⏎end
                app/a.rb: {1, 3, 5, 7}
            def a; c; rescue E; d; end =>> def a⏎c⏎d⏎rescue E⏎end
                app/a.rb: {1, 2, 4, 5}
            def a; c; ensure; d; end =>> def a⏎c⏎ensure⏎d⏎e⏎end
                app/a.rb: {1, 2, 3, 4, 6}
            def a; c; d; rescue E; e; end =>> def a⏎c⏎rescue E⏎d⏎e⏎end
                app/a.rb: {1, 2, 3, 5, 6}
            def a(b); c(1); end =>> def a(b, d)⏎c(1)⏎end
                app/a.rb: {2}
            def a; b.each { c(1) }; end =>> def a⏎b.each {⏎if d⏎c(1)⏎end⏎}⏎end
                app/a.rb: {1, 2, 4, 6, 7}
            def a; c(1); end =>> def a⏎b.each {⏎if d⏎c(1)⏎end⏎}⏎end
                app/a.rb: {1, 7}
            def a; if b then c(1) end; d; end =>> def a⏎c(1)⏎d⏎end
                app/a.rb: {1, 3, 4}
            def a; b(1); c(2); d(3); end =>> def a⏎b(1)⏎c(2, 3)⏎x⏎d(3)⏎end
                app/a.rb: {1, 2, 5, 6}
        "#]],
        kept_lines,
    );
}

#[test]
fn a_name_is_only_replaced_if_the_old_one_is_gone_and_the_new_one_was_free() {
    check(
        "app/a.rb",
        expect![[r#"
            def b = 1; def c = b + 2 =>> def z = 1⏎def c = z + 2
                app/a.rb: {1, 2}
            def b? = 1; def c = b? && 2 =>> def z? = 1⏎def c = z? && 2
                app/a.rb: {1, 2}
            def b = 1; def c = b + 2 =>> def z = 1⏎def c = z + 2 =>> app/d.rb: def d = b
                app/a.rb: {}
                app/d.rb: {}
            def b = 1; def c = b + 2 =>> def z = 1⏎def c = z + 2 =>> app/d.rb: def d = z
                app/a.rb: {}
                app/d.rb: {}
            def b = 1; def c = b + 2 =>> def z = 1⏎def c = z + 2 =>> test/d.rb: def d = b
                app/a.rb: {1, 2}
                test/d.rb: {}
            def b = 1; def c = b + 2 =>> def z = 1⏎def c = z + 2 =>> app/d.rb: def d = bb + ab
                app/a.rb: {1, 2}
                app/d.rb: {}
            def b = f(1, 2) =>> def z = f(1, 2)
                app/a.rb: {}
            def b = f(1, 2) =>> def z = f(1, 2) ## test/d.rb: def d = z
                app/a.rb: {1}
                test/d.rb: {}
            def b; f(1, 2); g(3); end; def c = b =>> def z⏎f(1, 2)⏎g(3, 4)⏎end⏎def c = z
                app/a.rb: {1, 2, 4}
            def a; x = 1; y = 2; f(x); g(y); end =>> def a⏎u = 1⏎v = 2⏎f(u)⏎g(u)⏎end
                app/a.rb: {1, 2, 3, 4, 6}
            def a; x = 1; y = 1; f(y); end =>> def a⏎u = 1⏎u = 1⏎f(u)⏎end
                app/a.rb: {1, 2, 5}
            def a; x = 1; f(x); g(u); end =>> def a⏎u = 1⏎f(u)⏎g(u)⏎end
                app/a.rb: {1, 5}
        "#]],
        kept_lines,
    );
    check(
        "src/a.rs",
        expect![[r#"
            impl A { fn b() { c(1); } } fn d() { A::b() } =>> impl A {⏎fn z() {⏎c(1);⏎} }⏎fn d() { A::z() }
                src/a.rs: {1, 2, 3, 4, 5}
            impl A { fn b() { c(1); } } fn d() { A::b() } =>> impl B {⏎fn z() {⏎c(1);⏎} }⏎fn d() { B::z() }
                src/a.rs: {}
            fn a() { b(1); c(2); } =>> fn a() {⏎D::e();⏎c(2);⏎}⏎impl D { fn e() {⏎b(1);⏎} }
                src/a.rs: {1, 3, 4, 6}
            fn a() { b(1); c(2); } =>> fn a() {⏎F::e();⏎c(2);⏎}⏎impl D { fn e() {⏎b(1);⏎} }
                src/a.rs: {1, 3, 4}
            fn a() { b(1,); c(2); d(3) } =>> fn a() {⏎b(1);⏎c(2);⏎d(3);⏎}
                src/a.rs: {1, 2, 3, 5}
        "#]],
        kept_lines,
    );
}

#[test]
fn kept_code_is_found_at_the_base() {
    check(
        "app/a.rb",
        expect![[r#"
            def a = b + 1 =>> def z = 0⏎def a =  b  «+» 1
                app/a.rb: def a = b «+» 1
            def a = b + 1 =>> def z = 0⏎def a = «b  +  1»
                app/a.rb: def a = «b + 1»
            def a = b("cde") =>> def z = 0⏎def a = b("c«d»e")
                app/a.rb: def a = b("c«d»e")
            def a = b(c) =>> def z = 0⏎def a = b(«»c)
                app/a.rb: def a = b(«»c)
            def a = b + 1 =>> def z = 0⏎def a = b«» + 1
                app/a.rb: def a = b«» + 1
            def a = b + 1 =>> def z = 0⏎def a = b« + »1
                app/a.rb: def a = b« + »1
            def a = b(1) =>> def a = c.b(«1»)
                app/a.rb: def a = b(«1»)
            def a = b(1) =>> def a = «c».b(1)
            def a = b(1) =>> def a = b(«1, 2»)
            def a(x) = f(x) =>> def a(y) = f(«y»)
                app/a.rb: def a(x) = f(«x»)
            def a = b(1) =>> app/z.rb: def a = b(«1»)
                app/a.rb: def a = b(«1»)
            def a; b!; c!; end =>> def a; «c!; b!»; end
            def a = 1 ## app/b.rb: def b = 2 =>> def a = «1; def b = 2»
            ⏎def a = 1 =>> «»⏎def a = 1; def b = 2
                app/a.rb: «»⏎def a = 1
        "#]],
        origin,
    );
}

#[test]
fn a_part_of_an_edited_statement_may_be_untouched() {
    check(
        "app/a.rb",
        expect![[r#"
            def a = f(b + 1, c, d, e) =>> def a = f(«b + 1», c, d, g)
                itself true, with its neighbours true
            def a = f(b + 1, c, d, e) =>> def a = f(b + 1, c, «d», g)
                itself true, with its neighbours false
            def a = f(b + 1, c, d, e) =>> def a = f(b + 1, g, «d», e)
                itself true, with its neighbours false
            def a = f(b + 1, c, d, e) =>> def a = f(b + 1, c, d, «g»)
                itself false, with its neighbours false
            def a = f(b + 1, c, d, e) =>> def a = f(«b - 1», c, d, e)
                itself false, with its neighbours false
            def a = f(b, c, d, e, g) =>> def a = f(«b», c, x, y, z)
                itself false, with its neighbours false
            def a = f(b, c, d, e, g) =>> def a = f(«b», c, w, x, y, z)
                itself false, with its neighbours false
            def a; b!(1); c!(2); end =>> def a; c!(«2»); b!(1); end
                itself false, with its neighbours false
            def a; b!(1); c!(2); end =>> def a; «b!(1); c!(2)»; d; end
                itself false, with its neighbours false
            def a = f(b) =>> def a = f(«»b); def c = 1
                itself false, with its neighbours true
            def a = f(b + 1) =>> app/z.rb: def a = f(«b + 1»)
                itself true, with its neighbours true
            vendor/a.rb: def a = f(b + 1) =>> def a = f(«b + 1»)
                itself false, with its neighbours false
        "#]],
        untouched,
    );
    check(
        "app/views/a.erb",
        expect![[r#"
            <%= f(b + 1) %> =>> <%= f(«b + 1») %>.
                itself false, with its neighbours false
        "#]],
        untouched,
    );
}

#[test]
fn code_is_known_again_by_what_it_says_and_by_what_is_around_it() {
    check(
        "app/a.rb",
        expect![[r#"
            def a = f(«b + 1») =>> def z = g(c, «b  + 1»)
                ["expression"]
            def a = f(«b + 1») =>> def a = f(«b + 2»)
                []
            def a = f(«'b' + c») =>> def a = f(«"b" + c»)
                ["expression", "condition", "entry"]
            def a; x if «b > 1»; end =>> def a; y unless «b > 1»; end
                ["expression"]
            def a; x if «b > 1»; end =>> def a; y if «b > 1»; end
                ["expression", "condition"]
            def a = f(g(«1»)) =>> def a = h(g(«1»))
                ["expression", "condition"]
            def a = f(g(«1»)) =>> def a = f(h(«1»))
                []
            def a = f(«1» + c) =>> def a = f(«1» + d)
                ["expression", "condition", "entry"]
            def a = f(«1» + c) =>> def a = f(«1» - c)
                ["entry"]
            A = [b, c, «d»] =>> A = [e, «d», c]
                ["entry"]
            def a(x) = f(«x + 1») =>> def a(y) = f(«y + 1»)
                ["expression", "condition", "entry"]
            def b = 1; def c = f(«b + 2») =>> def z = 1; def c = f(«z + 2»)
                ["expression", "condition", "entry"]
        "#]],
        alike,
    );
}

#[test]
fn a_statement_is_carried_over_into_a_new_function_or_within_markup() {
    check(
        "app/a.rb",
        expect![[r#"
            def a; b(1); c; end =>> def a; d; c; end; def d; «b(1)»; end
                true
            def a; b(1); c; end =>> def a; c; end; def d(e, f, g); «b(1)»; h; i; end
                true
            def a; b(1); c; end =>> def a; d; c; end; def d; «b(2)»; end
                false
            def a; b(1); c; end =>> def a; b(1); c; end; def d; «b(1)»; end
                false
            def a; b(1); c; end =>> def a; «b(1)»; d; end
                false
            def a; return 1; c; end =>> def a; d; c; end; def d; «return 1»; end
                false
        "#]],
        carried_over,
    );
    check(
        "app/views/a.erb",
        expect![[r#"
            <%= a(1) %><%= b %> =>> <%= b %> ## app/views/_c.erb: <%= «a(1)» %>
                true
            <%= a(1) %> =>> <%= «a(2)» %>
                false
        "#]],
        carried_over,
    );
}

#[test]
fn a_function_is_orphaned_when_its_last_caller_goes() {
    check(
        "src/a.rs",
        expect![[r#"
            pub fn a() { b() } fn b() { 1 } =>> pub fn a() { } fn b() { «1» }
                true
            pub fn a() { b() } pub fn b() { 1 } =>> pub fn a() { } pub fn b() { «1» }
                false
            pub fn a() { b() } fn b() { 1 } =>> pub fn a() { b(); } fn b() { «1» }
                false
            pub fn a() { } fn b() { 1 } =>> pub fn a() { c() } fn b() { «1» }
                false
            pub fn a() { b() } fn b() { c() } fn c() { 1 } =>> pub fn a() { } fn b() { c() } fn c() { «1» }
                true
            pub fn a() { b() } fn b() { c(); c() } fn c() { c() } =>> pub fn a() { } fn b() { c(); c() } fn c() { «c()» }
                true
            pub fn a() { b() } fn b() { c() } fn c() { b() } =>> pub fn a() { } fn b() { c() } fn c() { «b()» }
                false
            pub fn a() { b() } =>> pub fn a() { } =>> src/b.rs: fn b() { «1» } #[test] fn t() { b() }
                true
            pub fn a() { b() } =>> pub fn a() { } =>> src/b.rs: fn b() { «1» } ## src/c.rs: pub fn c() { b() }
                false
            pub fn a() { b() } =>> pub fn a() { } =>> src/b.rs: fn b() { «1» } ## src/c.rs: pub fn c() { } // b
                true
        "#]],
        orphaned,
    );
}

#[test]
fn functions_are_paired_with_the_ones_most_like_them() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f⏎p!(1)⏎q!(2)⏎end⏎def g⏎p!(1)⏎q!(2)⏎r!(3)⏎s!(4)⏎end⏎def h = [f, g]⏎end =>> class A⏎def g2⏎p!(1)⏎q!(2)⏎r!(3)⏎s!(4)⏎end⏎def f2⏎p!(1)⏎q!(2)⏎end⏎def h = [f2, g2]⏎end
                lib/a.rb: {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13}
            class A⏎def f⏎p!(1)⏎q!(2)⏎end⏎def g⏎p!(1)⏎q!(2)⏎r!(3)⏎s!(4)⏎end⏎def h = [f, g]⏎end =>> class A⏎def g2⏎p!(1)⏎q!(2)⏎r!(3)⏎s!(5)⏎end⏎def f2⏎p!(1)⏎q!(3)⏎end⏎def h = [f2, g2]⏎end
                lib/a.rb: {1, 2, 3, 4, 5, 7, 8, 9, 11, 13}
            class A⏎def f!⏎p!(1)⏎end⏎def h⏎f!⏎end⏎end =>> class A⏎def g!⏎p!(1)⏎end⏎def h⏎g!⏎end⏎end
                lib/a.rb: {1, 2, 3, 4, 5, 7, 8}
            class A⏎def f⏎p!(1)⏎end⏎def h⏎f⏎end⏎end =>> class B⏎def g⏎p!(1)⏎end⏎def h⏎g⏎end⏎end
                lib/a.rb: {5, 7}
            class A⏎def f(a)⏎p!(a)⏎end⏎end⏎class B⏎def g(a)⏎p!(a)⏎end⏎end =>> class A⏎end⏎class B⏎end ## lib/b.rb: class B⏎def g(a)⏎p!(a)⏎end⏎end⏎class A⏎def f(a)⏎p!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 4}
                lib/b.rb: {2, 3, 4, 7, 8, 9}
            def f(a)⏎x = p(a)⏎y = q(a)⏎z!(x, y)⏎end =>> def f(a)⏎x = p(a, 1)⏎w = q(a)⏎z!(x, w)⏎end
                lib/a.rb: {1, 3, 4, 5}
        "#]],
        kept_lines,
    );
    check(
        "src/a.rs",
        expect![[r#"
            #[cfg(a)]⏎fn f() {⏎p(1);⏎}⏎#[cfg(b)]⏎fn f() {⏎q(2);⏎} =>> #[cfg(b)]⏎fn f() {⏎q(2);⏎}⏎#[cfg(a)]⏎fn f() {⏎p(1);⏎}
                src/a.rs: {1, 2, 3, 4, 5, 6, 7, 8}
            use a::b;⏎fn f() {⏎b(1);⏎} =>> use a::b;⏎fn f() {⏎b(1);⏎c();⏎}
                src/a.rs: {1, 2, 3, 5}
            fn f() {⏎b(1);⏎} =>> #[cfg(test)]⏎fn f() {⏎b(1);⏎}
                src/a.rs: {}
            fn f(a: E) -> u8 {⏎match a {⏎Left =>⏎1,⏎_ => 2,⏎}⏎} =>> fn f(a: E) -> u8 {⏎match a {⏎Right =>⏎1,⏎_ => 2,⏎}⏎}
                src/a.rs: {1, 2, 5, 6, 7}
            struct S {⏎a: u8,⏎}⏎fn f(s: S) -> u8 {⏎s.a⏎} =>> struct S {⏎b: u8,⏎c: u8,⏎}⏎fn f(s: S) -> u8 {⏎s.b⏎}
                src/a.rs: {5, 7}
        "#]],
        kept_lines,
    );
}

#[test]
fn a_statement_that_moves_is_kept_only_if_its_order_cannot_matter() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f(a, b)⏎x = 1⏎y = 2⏎[x, y]⏎end⏎end =>> class A⏎def f(a, b)⏎y = 2⏎x = 1⏎[x, y]⏎end⏎end
                lib/a.rb: {1, 2, 3, 4, 5, 6, 7}
            class A⏎def f(a, b)⏎x = 1⏎c!⏎x⏎end⏎end =>> class A⏎def f(a, b)⏎c!⏎x = 1⏎x⏎end⏎end
                lib/a.rb: {1, 2, 5, 6, 7}
            class A⏎def f(a, b)⏎c!⏎x = 1⏎w = 3⏎x⏎end⏎end =>> class A⏎def f(a, b)⏎x = 1⏎w = 3⏎c!⏎x⏎end⏎end
                lib/a.rb: {1, 2, 6, 7, 8}
            class A⏎def f(a, b)⏎x = 1⏎y = c!⏎x⏎end⏎end =>> class A⏎def f(a, b)⏎y = c!⏎x = 1⏎x⏎end⏎end
                lib/a.rb: {1, 2, 5, 6, 7}
            class A⏎def f(a, b)⏎x = 1⏎y = b || return⏎x⏎end⏎end =>> class A⏎def f(a, b)⏎y = b || return⏎x = 1⏎x⏎end⏎end
                lib/a.rb: {1, 2, 5, 6, 7}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎if b⏎c!(a)⏎end⏎y!⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 7, 8, 9}
            class A⏎def f(a, b)⏎if a⏎c!⏎d!⏎end⏎z!⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g(a)⏎end⏎def g(a)⏎if a⏎c!⏎d!⏎end⏎end⏎end
                lib/a.rb: {1, 2, 6, 13}
            class A⏎def f(a, b)⏎z!⏎if a⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎g(a)⏎end⏎def g(a)⏎if a⏎c!⏎d!⏎end⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 7, 8, 9, 10, 12}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎b.each { g(a) }⏎end⏎def g(a)⏎c!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 9}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎g(a) if b⏎end⏎def g(a)⏎c!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 7, 9}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎end⏎def g(a)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎g(a)⏎end⏎def g(a)⏎y!⏎c!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 6, 7, 9, 10}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎c!(a)⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎g(a)⏎end⏎def g(a)⏎c!(a)⏎c!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 7, 8, 10}
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎b.g(a)⏎end⏎def g(a)⏎c!(a)⏎end⏎end
                lib/a.rb: {1, 2, 3, 5, 7, 9}
            class A⏎def f(a, b)⏎if a.b?⏎c!⏎d!⏎end⏎e!⏎end⏎end =>> class A⏎def f(a, b)⏎c!⏎d!⏎e!⏎end⏎end
                lib/a.rb: {1, 2, 5, 6, 7}
        "#]],
        kept_lines,
    );
}

#[test]
fn a_place_between_two_tokens_stays_against_the_one_that_it_touches() {
    check(
        "lib/a.rb",
        expect![[r#"
            f(ab,  cd) =>> z; f(ab«»,  cd)
                lib/a.rb: f(ab«»,  cd)
            f(ab,  cd) =>> z; f(ab, «» cd)
                lib/a.rb: f(ab, «» cd)
            f(ab + cd) =>> z; f(ab«» + cd)
                lib/a.rb: f(ab«» + cd)
            f(ab + cd) =>> z; f(ab + «»cd)
                lib/a.rb: f(ab + «»cd)
            f(ab+cd) =>> z; f(ab«»+cd)
                lib/a.rb: f(ab«»+cd)
            f(ab) =>> f(ab«».x)
                lib/a.rb: f(ab«»)
            f(ab) =>> f(x.«»ab)
                lib/a.rb: f(«»ab)
            def f(ab) = g(ab) =>> def f(longer) = g(long«e»r)
                lib/a.rb: def f(ab) = g(ab«»)
            f(ab + cd) =>> z; f(«ab + cd»)
                lib/a.rb: f(«ab + cd»)
        "#]],
        origin,
    );
    check(
        "lib/a.rb",
        expect![[r#"
            f(a, b, c + d) =>> g = f(a, b, «c + d)»
                itself true, with its neighbours true
            a.b.c + d =>> a.b.e + «d»
                itself true, with its neighbours true
        "#]],
        untouched,
    );
}

#[test]
fn a_function_is_orphaned_only_if_all_its_callers_are() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f = g⏎def e = i⏎private⏎def g = h⏎def i = h⏎def h = 1⏎end =>> class A⏎def f = 2⏎def e = i⏎private⏎def g = h⏎def i = h⏎def h = «1»⏎end
                false
            class A⏎def f = g⏎private⏎def g = h⏎def h = g⏎end =>> class A⏎def f = 2⏎private⏎def g = h⏎def h = «g»⏎end
                false
            class A⏎def f = h⏎end ## lib/z.rb: class A⏎private⏎def h = 1⏎end =>> class A⏎def f = 2⏎end ## lib/b.rb: 1 ## lib/z.rb: class A⏎private⏎def h = «1»⏎end
                true
        "#]],
        orphaned,
    );
}
