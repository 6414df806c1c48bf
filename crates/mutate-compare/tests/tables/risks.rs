//! The tests that an edit may weaken, across files.

use expect_test::expect;
use mutate_compare::{Excerpt, Matching, Risk, Side, View};
use mutate_core::{Effect, Realm, Source};

use crate::{Case, check};

fn line(risk: Risk) -> String {
    let tests = risk.tests.iter().map(|(path, lines)| format!("{path}:{lines:?}"));
    let tests = Some(Vec::from_iter(tests).join(" ")).filter(|it| !it.is_empty());
    let doctests = if risk.doctests { ", and doctests" } else { "" };
    format!(
        "{:?} at {}:{} for {}{doctests}",
        risk.effect,
        risk.cause,
        risk.lines.start(),
        tests.as_deref().unwrap_or("any test")
    )
}

fn risks(view: View<'_>, _: &Case) -> Vec<String> {
    view.risks().into_iter().map(line).collect()
}

fn readers_of_data(view: View<'_>, _: &Case) -> Vec<String> {
    Vec::from_iter(
        view.risk_to_readers("data/users.yml".into(), Effect::Replaces, &["users", "data"])
            .map(line),
    )
}

/// For the test that is marked at the base, and for the one that is marked in the change.
fn followed(view: View<'_>, case: &Case) -> Vec<String> {
    let [(was, old), (is, new)] = [Side::Base, Side::Head].map(|side| {
        let (path, range) = case.marked(side);
        (path, case.file(side, path).line_of(range.start))
    });
    vec![format!(
        "now at {:?}, edited {:?}",
        view.place_of_test(was, old),
        view.edits_test(is, new)
    )]
}

#[test]
fn a_test_is_followed_to_its_place_in_the_change() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎«»def test_a = a⏎end =>> class A⏎def test_z = z⏎«»def test_a⏎a⏎end⏎end
                now at Some(("test/a_test.rb", 3..=5)), edited Some(true)
            class A⏎«»def test_a = a(1)⏎end =>> class A⏎«»def test_a = a(2)⏎end
                now at Some(("test/a_test.rb", 2..=2)), edited Some(true)
            class A⏎«»def test_a = a(1)⏎end =>> class A⏎«»def test_b = a(1)⏎end
                now at Some(("test/a_test.rb", 2..=2)), edited Some(false)
            class A⏎«»def test_a = a(1)⏎end =>> class A⏎end ## test/b_test.rb: class B⏎⏎«»def test_a = a(1)⏎end
                now at Some(("test/b_test.rb", 3..=3)), edited Some(false)
            class A⏎«»def test_a = a(1)⏎end =>> class A⏎«»def test_b = x.y(z)⏎end
                now at None, edited Some(true)
            class A⏎«»def helper = 1⏎end =>> class A⏎«»def helper = 2⏎end
                now at None, edited None
        "#]],
        followed,
    );
}

#[test]
fn data_is_for_the_tests_that_name_it_or_else_its_folder() {
    check(
        "test/a_test.rb",
        expect![[r#"
            1 =>> 1 =>> test/b_test.rb: class B⏎def test_a = users(:a)⏎def test_b = read("data")⏎end
                Replaces at data/users.yml:0 for test/b_test.rb:2..=2
            1 =>> 1 =>> test/b_test.rb: class B⏎def test_a = 1⏎def test_b = read("data")⏎end
                Replaces at data/users.yml:0 for test/b_test.rb:3..=3
            1 =>> 1 =>> test/b_test.rb: class B⏎def test_a; users = 1; assert users; end⏎def test_b = 1 # users⏎end
            1 =>> 1 =>> test/b_test.rb: class B⏎def test_a = puts("users")⏎def users = 1⏎end ## app/c.rb: def c = users
        "#]],
        readers_of_data,
    );
}

#[test]
fn a_helper_is_for_the_tests_that_can_reach_it() {
    check(
        "test/helper.rb",
        expect![[r#"
            module H; def a = assert(1); end =>> module H; def a = 1; end =>> test/b_test.rb: class B⏎def test_b = c⏎def c = a⏎def test_d = 1⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:2..=2
            module H; def a = assert(1); end =>> module H; def a = 1; end =>> test/b_test.rb: class B⏎def test_b = a⏎def a = 1⏎end ## test/c_test.rb: class C⏎def test_c = a⏎end
                Replaces at test/helper.rb:1 for test/c_test.rb:2..=2
            module H; def a = assert(1); end =>> module H; def a = 1; end
                Replaces at test/helper.rb:1 for any test
            module H; setup { a!; b! }; end =>> module H; setup { a! }; end =>> test/b_test.rb: class B⏎include H⏎def test_b = 1⏎end ## test/c_test.rb: class C⏎def test_c = H⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:1..=4
            module H; setup { a!; b! }; end =>> module H; setup { a! }; end =>> test/g.rb: module G; include H; end ## test/b_test.rb: class B⏎include G⏎def test_b = 1⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:1..=4
            module H⏎def test_a = assert(a)⏎end =>> module H⏎def test_a = a⏎end =>> test/b_test.rb: class B⏎include H⏎def test_b = 1⏎end⏎class C < B⏎def test_c = 1⏎end
                Replaces at test/helper.rb:2 for test/b_test.rb:1..=1 test/b_test.rb:5..=5 test/helper.rb:2..=2
            module H⏎def test_a = assert(a)⏎end =>> module H⏎def test_a = a⏎end =>> test/g.rb: module G; include H; end ## test/b_test.rb: class B⏎include G⏎def test_b = 1⏎end
                Replaces at test/helper.rb:2 for test/b_test.rb:1..=4 test/helper.rb:1..=3 test/helper.rb:2..=2
            def cases(n) = it(n) { assert a } =>> def cases(n) = it(n) { a } =>> test/b_test.rb: describe B do⏎cases(1)⏎end⏎describe C do⏎it("c") { 1 }⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:1..=6 test/helper.rb:1..=1
        "#]],
        risks,
    );
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def c = assert(1)⏎def test_a = c⏎def test_b = 1⏎end⏎class B < A⏎def test_d = c⏎end =>> class A⏎def c = 1⏎def test_a = c⏎def test_b = 1⏎end⏎class B < A⏎def test_d = c⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=5 test/a_test.rb:6..=8
            class A < P⏎def c = assert(1)⏎def test_a = c⏎def test_b = d⏎end =>> class A < P⏎def c = 1⏎def test_a = c⏎def test_b = d⏎end =>> test/p.rb: class P; def d = c; end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=5
            class A⏎def c = assert(1)⏎def test_a = c⏎def test_b = 1⏎end⏎class B⏎def test_d = x.c⏎end =>> class A⏎def c = 1⏎def test_a = c⏎def test_b = 1⏎end⏎class B⏎def test_d = x.c⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=5
            class A⏎def c = assert(1)⏎def test_a = 1⏎end =>> class A⏎def c = 1⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4
            class A⏎include H⏎def z = 1⏎end⏎class B⏎def test_a = 1⏎end =>> class A⏎def z = 1⏎end⏎class B⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:1 for test/a_test.rb:1..=7
            class A⏎setup { a!; b! }⏎end⏎class B < A⏎def test_a = 1⏎end =>> class A⏎setup { a! }⏎end⏎class B < A⏎def test_a = 1⏎end =>> test/c_test.rb: class C < A⏎def test_c = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=6 test/a_test.rb:4..=6 test/c_test.rb:1..=3
            class A < P⏎setup { a!; b! }⏎def test_a = 1⏎end =>> class A < P⏎setup { a! }⏎def test_a = 1⏎end =>> test/p.rb: class P⏎def test_p = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4 test/p.rb:1..=3
        "#]],
        risks,
    );
    check(
        "tests/a.rs",
        expect![[r#"
            fn h() { assert!(a); }⏎#[test] fn b() { h() }⏎#[test] fn c() {} =>> fn h() { }⏎#[test] fn b() { h() }⏎#[test] fn c() {} =>> tests/z.rs: #[test] fn z() { h() }
                Replaces at tests/a.rs:1 for tests/a.rs:2..=2
            macro_rules! case { ($n:ident, $v:expr) => { #[test] fn $n() { assert!($v); } } }⏎case!(a, 1);⏎case!(b, 2); =>> macro_rules! case { ($n:ident, $v:expr) => { #[test] fn $n() { assert!($v); } } }⏎case!(a, 1);⏎case!(b, 3);
                Replaces at tests/a.rs:3 for tests/a.rs:1..=1 tests/a.rs:3..=3
            macro_rules! case { ($n:ident) => { #[test] fn $n() { assert!(x); } } }⏎case!(a); =>> macro_rules! case { ($n:ident) => { #[test] fn $n() { } } }⏎case!(a);
                Replaces at tests/a.rs:1 for tests/a.rs:1..=1 tests/a.rs:2..=2
            pub fn h() { assert!(a); } =>> pub fn h() { } =>> src/b.rs: fn p() { h() }⏎#[test] fn b() { h() } ## src/c.rs: fn q() { h() }
                Replaces at tests/a.rs:1 for src/b.rs:2..=2
        "#]],
        risks,
    );
    check(
        "src/a.rs",
        expect![[r#"
            /// A⏎/// ```⏎/// assert!(a());⏎/// ```⏎fn a() {} =>> /// A⏎fn a() {}
                Replaces at src/a.rs:1 for src/a.rs:1..=4, and doctests
            /// ```⏎/// assert!(a());⏎/// ```⏎fn a() {} =>> fn a() {} ## src/b.rs: /// ```⏎/// assert!(a());⏎/// ```⏎fn b() {}
        "#]],
        risks,
    );
}

#[test]
fn what_is_removed_matters_if_a_test_that_stays_had_it() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a = 1⏎def test_b = x(2)⏎end =>> class A⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            class A⏎def test_a; b; assert a; rescue E; end⏎end =>> class A⏎def test_a; b; rescue E; assert a; end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def setup = a!⏎def test_a = 1⏎end =>> class A⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4
            class A⏎def test_a; puts 1; assert a; end⏎end =>> class A⏎def test_a; assert a; end⏎end
            class A⏎def test_a; assert a; assert b; assert c; end⏎end =>> class A⏎def test_a; assert a; end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎fixtures :a⏎def test_a = 1⏎end⏎class B⏎def test_b = x(2)⏎end =>> class B⏎def test_b = x(2)⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            require "a"⏎class A⏎def test_a = 1⏎end =>> class A⏎def test_a = 1⏎end ## test/b_test.rb: require "a"
            require "a"⏎class A⏎def test_a = 1⏎end =>> require "b"⏎class A⏎def test_a = 1⏎end
                Selects at test/a_test.rb:1 for any test
            describe A do⏎fit("a") { a }⏎it("b") { b }⏎end =>> describe A do⏎fit("a") { a }⏎it("b") { b }⏎it("c") { c }⏎end
        "#]],
        risks,
    );
    check(
        "test/helper.rb",
        expect![[r#"
            module H; def a = 1; end =>> module H; end =>> test/b_test.rb: class B⏎def test_b = a⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:2..=2
        "#]],
        risks,
    );
}

#[test]
fn what_is_added_matters_if_it_acts_or_takes_a_name() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; b = c!; assert a; end⏎end
                Inserts at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; b = (return); assert a; end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; a = 1; assert a; end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; assert(b || skip); assert a; end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; puts 1; assert a; end⏎end
            class A⏎def test_a = a⏎end =>> class A⏎def setup = b⏎def test_a = a⏎end
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A⏎def test_a = a⏎end =>> class A⏎def test_a = a⏎[1].each { |n| b!; define_method("test_#{n}") { n } }⏎end
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A⏎def test_a = a⏎end =>> class A⏎def test_a = a⏎more(1)⏎end =>> test/h.rb: def more(n) = n
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A < P⏎def test_a = 1⏎end =>> class A < P⏎def test_a = 1⏎def test_p = 2⏎end =>> test/p.rb: class P⏎def test_p = x(1)⏎end
                Replaces at test/p.rb:2 for test/a_test.rb:1..=1 test/p.rb:2..=2
            class A < P⏎def test_a = d⏎end =>> class A < P⏎def test_a = d⏎def c = 2⏎end =>> test/p.rb: class P; def d = c; end
                Replaces at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A⏎def test_a = x.c⏎end =>> class A⏎def test_a = x.c⏎def c = 2⏎end
            1 =>> 1 ## test/new_test.rb: class N⏎def setup = a!⏎def test_n = 1⏎end
            1 =>> 1 ## test/new.rb: Clock.freeze
                Inserts at test/new.rb:1 for any test
            1 =>> 1 ## test/new.rb: class B; def setup = a!; end =>> test/b_test.rb: class B⏎def test_b = 1⏎end
                Inserts at test/b_test.rb:1 for test/b_test.rb:1..=3
            1 =>> 1 ## test/new.rb: class Cart; def total = 1; end =>> app/cart.rb: class Cart; end ## test/b_test.rb: class B⏎def test_b = total⏎end ## test/c_test.rb: class C⏎def total = 2⏎def test_c = total⏎end
                Replaces at test/b_test.rb:2 for test/b_test.rb:2..=2
            1 =>> 1 ## test/new.rb: class Cart; attr_reader :a; def test_n = 1; end =>> app/cart.rb: class Cart; end
            1 =>> 1 ## test/new.rb: class Cart; attr_reader :a; end =>> app/cart.rb: class Cart; end
                Inserts at test/new.rb:1 for any test
        "#]],
        risks,
    );
    check(
        "tests/a.rs",
        expect![[r##"
        #[test] fn a() { b() } =>> #[test] fn a() { b() } ## tests/new.rs: fn b() {} setup!();
        use x::b;⏎#[test] fn a() { b() } =>> use x::{b, c};⏎#[test] fn a() { b() }
        use x::b;⏎#[test] fn a() { } =>> #[test] fn a() { }
    "##]],
        risks,
    );
}

#[test]
fn a_test_that_moves_is_safe_where_it_is_set_up_as_it_was() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A < P⏎def setup = b⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def setup = b⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def setup = b⏎def test_a = c(1)⏎end
            class A < P⏎def setup = b⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def setup = b⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            class A < P⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def test_z = 2⏎end ## test/b_test.rb: class B < Q⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A < P⏎def own = 1⏎def test_a = c(1)⏎def test_z = own⏎end =>> class A < P⏎def own = 1⏎def test_z = own⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
            class A < P⏎def c(n) = 1⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def c(n) = 1⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            class A < P⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def test_z = 2⏎end ## test/b.rb: class B < P⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=2
            class A⏎def setup = b(1)⏎def test_a = 1⏎end⏎class B⏎def test_b = x(2)⏎end =>> class A⏎def test_a = 1⏎end⏎class B⏎def setup = b(1)⏎def test_b = x(2)⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4
            class A⏎def c = d(1)⏎def test_a = c⏎end =>> class A⏎include H⏎def test_a = c⏎end ## test/h.rb: module H; def c = d(1); end
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=4
            class A⏎def test_a = c(1)⏎end =>> test/b.rb: class A⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A⏎def c = d(1)⏎def test_a = c⏎end =>> class A⏎def test_a = c⏎end ## app/a.rb: class A⏎def c = d(1)⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:3..=3
        "#]],
        risks,
    );
}

#[test]
fn the_tests_at_risk_are_those_of_the_base() {
    check(
        "test/helper.rb",
        expect![[r#"
            module H; def a = assert(1); end ## test/b_test.rb: class B⏎def test_b = a⏎end =>> module H; def a = 1; end ## test/b_test.rb: class B⏎⏎⏎def test_b = a⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:2..=2
            module H; setup { a!; b! }; end ## test/b_test.rb: class B⏎include H⏎def test_b = 1⏎end =>> module H; setup { a! }; end ## test/b_test.rb: ⏎⏎class B⏎include H⏎def test_b = 1⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:1..=4
            module H; end ## test/b_test.rb: class B⏎def test_b = z⏎end =>> module H; def z = 1; end ## test/b_test.rb: class B⏎⏎⏎def test_b = z⏎end
                Replaces at test/b_test.rb:2 for test/b_test.rb:2..=2
            module H; def a = assert(1); end =>> module H; def a = 1; end =>> test/b_test.rb: class B⏎def test_b; a = 1; x.a; end⏎def test_c = x { |a| a }⏎def test_d = a_b(b_a)⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:2..=2
            module H; def a = assert(b); def b = a; end =>> module H; def a = b; def b = a; end =>> test/b_test.rb: class B⏎def test_b = b⏎def test_c = 1⏎end
                Replaces at test/helper.rb:1 for test/b_test.rb:2..=2
            module H⏎include G⏎def test_a = assert(a)⏎end =>> module H⏎include G⏎def test_a = a⏎end =>> test/b_test.rb: module G⏎include H⏎def test_g = 1⏎end⏎class B⏎include H⏎include G⏎def test_b = 1⏎end
                Replaces at test/helper.rb:3 for test/b_test.rb:1..=1 test/b_test.rb:5..=5 test/helper.rb:1..=1 test/helper.rb:3..=3
            module H; end =>> module H; def z = 1; end =>> test/b_test.rb: class B⏎def test_b = x.z⏎def test_c = z⏎end ## test/g.rb: module G⏎def z = 2⏎def y = z⏎end ## test/c_test.rb: class C⏎def test_c = y⏎end
                Replaces at test/b_test.rb:3 for test/b_test.rb:3..=3 test/c_test.rb:2..=2
        "#]],
        risks,
    );
}

#[test]
fn a_value_of_a_group_is_for_its_own_tests_unless_others_can_call_it() {
    check(
        "spec/a_spec.rb",
        expect![[r#"
            describe A do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎it("d") { c }⏎end =>> describe A do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎it("d") { c }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:3..=3
            describe A do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎before { c }⏎it("d") { 3 }⏎end =>> describe A do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎before { c }⏎it("d") { 3 }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:1..=5
            describe A do⏎before { c }⏎describe B do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎it("d") { 3 }⏎end =>> describe A do⏎before { c }⏎describe B do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎it("d") { 3 }⏎end
                Replaces at spec/a_spec.rb:4 for spec/a_spec.rb:3..=7
            describe A do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎shared_examples "s" do⏎it("d") { c }⏎end =>> describe A do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎shared_examples "s" do⏎it("d") { c }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:1..=5
            shared_examples "s" do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎it_behaves_like "s"⏎it("d") { 3 }⏎end =>> shared_examples "s" do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎end⏎describe B do⏎it_behaves_like "s"⏎it("d") { 3 }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:1..=5 spec/a_spec.rb:3..=3 spec/a_spec.rb:6..=6 spec/a_spec.rb:6..=9
            describe A do⏎let(:c) { x(1) }⏎it("a") { c }⏎it("b") { 2 }⏎include_examples "s"⏎end =>> describe A do⏎let(:c) { x(2) }⏎it("a") { c }⏎it("b") { 2 }⏎include_examples "s"⏎end =>> spec/s.rb: shared_examples "s" do⏎it("d") { c }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:1..=6 spec/s.rb:1..=3
            describe A do⏎def c = x(1)⏎end⏎describe B do⏎it("b") { 2 }⏎end =>> describe A do⏎def c = x(2)⏎end⏎describe B do⏎it("b") { 2 }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:1..=6
            describe A do⏎it("a") { c }⏎describe B do⏎⏎it("b") { c }⏎end⏎end =>> describe A do⏎it("a") { c }⏎describe B do⏎let(:c) { 1 }⏎it("b") { c }⏎end⏎end
                Replaces at spec/a_spec.rb:3 for spec/a_spec.rb:3..=6
            describe A do⏎it("a") { c }⏎⏎end =>> describe A do⏎it("a") { c }⏎describe B do⏎before { d! }⏎it("b") { c }⏎end⏎end
            describe A do⏎it("a") { c }⏎⏎end =>> describe A do⏎it("a") { c }⏎[1].each { |n| it("b") { n } }⏎end
            describe A do⏎it("a") { c }⏎⏎end =>> describe A do⏎it("a") { c }⏎if x; def h = 1; end⏎end
                Inserts at spec/a_spec.rb:1 for spec/a_spec.rb:1..=4
            describe A do⏎it("a") { c }⏎end =>> describe A do⏎fit("a") { c }⏎end ## spec/b_spec.rb: describe B do⏎it("b") { 1 }⏎end
                Replaces at spec/a_spec.rb:2 for spec/a_spec.rb:2..=2
                Selects at spec/a_spec.rb:0 for any test, and doctests
        "#]],
        risks,
    );
}

#[test]
fn one_more_entry_only_inserts_and_any_other_edit_replaces() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a⏎assert_equal [1, 2], a⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1, 2, 3], a⏎end⏎end
                Inserts at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎assert_equal [1, 2], a⏎end⏎end =>> class A⏎def test_a⏎assert_equal [0, 1, 1, 2], a⏎end⏎end
                Inserts at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎assert_equal [1, 2], a⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1, 3, 4], a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎assert_equal [1, 2], a⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1], a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎assert_equal [1, 2], a.b⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1, 2, 3, 4, 5], a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎assert_equal [1, 2], a⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1, 2,], a⏎end⏎end
            class A⏎def test_a⏎assert_equal({ b: 1 }, a)⏎end⏎end =>> class A⏎def test_a⏎assert_equal({ b: 1, }, a)⏎end⏎end
            class A⏎def test_a⏎b = [1]⏎assert_equal [1], a⏎end⏎end =>> class A⏎def test_a⏎b = [1]⏎assert_equal [1, 2], a⏎c!⏎assert_nil b⏎end⏎end
                Inserts at test/a_test.rb:2 for test/a_test.rb:2..=5
            class A⏎def test_a⏎assert_equal [1], a⏎assert b⏎end⏎end =>> class A⏎def test_a⏎assert_equal [1, 2], a⏎assert c⏎end⏎end
                Inserts at test/a_test.rb:2 for test/a_test.rb:2..=5
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=5
            class A⏎def test_a⏎if x⏎b!⏎assert a⏎else⏎c!⏎end⏎end⏎end =>> class A⏎def test_a⏎if x⏎b!⏎else⏎assert a⏎c!⏎end⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=9
            class A⏎def test_a⏎puts a⏎assert a⏎end⏎end =>> class A⏎def test_a⏎puts a.b⏎assert a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=5
            class A⏎def test_a⏎puts a⏎assert a⏎end⏎end =>> class A⏎def test_a⏎puts b⏎assert a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=5
            class A⏎def setup = a!(1)⏎def test_a = 1⏎end =>> class A⏎def prepare = a!(1)⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4
            class A⏎def prepare = a!(1)⏎def test_a = 1⏎end =>> class A⏎def setup = a!(1)⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:1..=4
            require "a"⏎require "b"⏎class A⏎def test_a = 1⏎end =>> require "b"⏎class A⏎def test_a = 1⏎end
                Selects at test/a_test.rb:1 for any test
            require "a"⏎class A⏎def test_a = 1⏎end =>> require "z"⏎require "a"⏎class A⏎def test_a = 1⏎end
            require "a"⏎require "b"⏎class A⏎def test_a = 1⏎end =>> require "b"⏎require "a"⏎class A⏎def test_a = 1⏎end
        "#]],
        risks,
    );
}

#[test]
fn a_new_value_for_a_variable_matters_if_an_old_check_reads_it() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a⏎assert @a⏎end⏎end =>> class A⏎def test_a⏎@a = 1⏎assert @a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎a = b⏎assert a⏎end⏎end =>> class A⏎def test_a⏎a = 1⏎a = b⏎assert a⏎end⏎end
            class A⏎def test_a⏎assert a⏎end⏎end =>> class A⏎def test_a⏎a = 1⏎a = 2⏎assert a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎a = b⏎assert a⏎end⏎end =>> class A⏎def test_a⏎a = b⏎assert(c { |a| a })⏎assert a⏎end⏎end
            class A⏎def test_a⏎a = b⏎assert a⏎end⏎end =>> class A⏎def test_a⏎a = b⏎c = x { |a| a }⏎assert a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=5
            class A⏎def test_a⏎assert a⏎end⏎end =>> class A⏎def test_a⏎b = (skip if c)⏎assert a⏎end⏎end
                Replaces at test/a_test.rb:2 for test/a_test.rb:2..=4
            class A⏎def test_a⏎x do⏎assert a⏎end⏎end⏎end =>> class A⏎def test_a⏎x do⏎b = 1⏎assert a⏎end⏎end⏎end
        "#]],
        risks,
    );
    check(
        "tests/a.rs",
        expect![[r#"
            #[test] fn a() { let b = c();  assert!(b); } =>> #[test] fn a() { let b = c(); let b = true; assert!(b); }
                Replaces at tests/a.rs:1 for tests/a.rs:1..=1
            #[test] fn a() {  let b = c(); assert!(b); } =>> #[test] fn a() { let b = true; let b = c(); assert!(b); }
            use x::b;⏎use z::c;⏎#[test] fn a() { b() } =>> use y::b;⏎use z::c;⏎#[test] fn a() { b() }
                Inserts at tests/a.rs:1 for tests/a.rs:1..=3
            use x::*;⏎⏎#[test] fn a() { b() }⏎#[test] fn c() { d() } =>> use x::*;⏎use y::b;⏎#[test] fn a() { b() }⏎#[test] fn c() { d() }
                Replaces at tests/a.rs:1 for tests/a.rs:1..=4
            #[test] fn a() { b() }⏎ =>> #[test] fn a() { b() }⏎mod m { pub fn b() {} setup!(); }
        "#]],
        risks,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn h() -> u8 { 1 }⏎#[test] fn a() { h(); } =>> #[cfg(test)] fn h() -> u8 { 1 }⏎#[test] fn a() { h(); }
            fn h() -> u8 { 1 }⏎#[test] fn a() { h(); } =>> #[cfg(test)] fn h() -> u8 { 2 }⏎#[test] fn a() { h(); }
                Replaces at src/a.rs:1 for src/a.rs:1..=2
            fn g() -> u8 { 1 }⏎#[test] fn a() { h(); } =>> fn g() -> u8 { 1 }⏎#[cfg(test)] fn h() -> u8 { 1 }⏎#[test] fn a() { h(); }
                Replaces at src/a.rs:1 for src/a.rs:1..=2
            #[cfg(test)] fn h() -> u8 { 1 }⏎#[test] fn a() { h(); } =>>  fn h() -> u8 { 1 }⏎#[test] fn a() { h(); }
                Replaces at src/a.rs:1 for src/a.rs:2..=2
            fn a() {} =>> /// ```⏎/// a();⏎/// ```⏎fn a() {}
            /// ```⏎/// assert!(a());⏎/// ```⏎fn a() {}⏎#[test] fn b() {} =>> /// ```⏎/// a();⏎/// ```⏎fn a() {}⏎#[test] fn b() {}
                Replaces at src/a.rs:0 for src/a.rs:0..=3, and doctests
                Inserts at src/a.rs:0 for src/a.rs:0..=3, and doctests
        "#]],
        risks,
    );
}

#[test]
fn only_what_sets_a_test_up_must_move_with_it() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A < P⏎puts 1⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎puts 1⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
            class A < P⏎⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎⏎def test_z = 2⏎end ## test/b_test.rb: require "z"⏎class B < P⏎def test_a = c(1)⏎private⏎end
            class A < P⏎fixtures :all⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎fixtures :all⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            class A < P⏎def self.cases = test("x") { 1 }⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def self.cases = test("x") { 1 }⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def test_a = c(1)⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:3..=3
            class A < P⏎def d = 1⏎def e = 1⏎def test_a = c(1)⏎def test_z = 2⏎end =>> class A < P⏎def d = 1⏎def e = 1⏎def test_z = 2⏎end ## test/b_test.rb: class B < P⏎def d = 1⏎def test_a = c(1)⏎def test_e = e⏎end
                Replaces at test/a_test.rb:4 for test/a_test.rb:4..=4
            class A < P⏎def setup = b(1)⏎def test_a = c(1)⏎end =>> 1 ## test/b_test.rb: class B < P⏎def setup = b(1)⏎def test_a = c(1)⏎def test_y = x.y(3, 4, 5, 6, 7, 8, 9)⏎def test_z = z.w(10, 11, 12, 13, 14, 15)⏎end
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=4
            class A⏎def test_a = 1⏎def c = d(1)⏎end⏎class B⏎def test_b = c⏎end =>> class A⏎def test_a = 1⏎end⏎class B⏎def test_b = c⏎def c = d(1)⏎end
            class A⏎def test_a = 1⏎def c = d(1)⏎end =>> class A⏎def test_a = 1⏎end ## test/b_test.rb: class B⏎def c = d(1)⏎def test_b = c⏎end
            class A⏎def test_a = 1⏎def self.cases = test("x") { y }⏎end =>> class A⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:3 for test/a_test.rb:1..=4
                Replaces at test/a_test.rb:3 for test/a_test.rb:1..=4 test/a_test.rb:3..=3
            module H⏎a!⏎end⏎class A⏎def test_a = 1⏎end =>> class A⏎def test_a = 1⏎end
                Replaces at test/a_test.rb:1 for test/a_test.rb:1..=6
            1 =>> 1 ## test/new.rb: module M; class B; def setup = a!; end; end =>> test/b_test.rb: class B⏎def test_b = 1⏎end
            1 =>> 1 ## test/new.rb: class Cart; attr_reader :a; end ## app/cart.rb: class Cart; end
                Inserts at test/new.rb:1 for any test
            1 =>> 1 ## test/new.rb: class Time; attr_reader :a; end =>> test/b_test.rb: class B⏎def test_b = Time.now⏎end
                Inserts at test/new.rb:1 for any test
            class A⏎def test_a = a⏎end =>> class A⏎def test_a = a⏎more(other)⏎x.y(more)⏎end ## test/h.rb: def more(n) = test("m") { n }
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=3
            class A⏎def test_a = a⏎end =>> class A⏎def test_a = a⏎more(other)⏎end ## test/h.rb: def more(n) = test("m") { n }
            class A⏎def test_a = a⏎end =>> class A⏎def test_a = a⏎more(1)⏎end =>> test/h.rb: def other(n) = test("m") { more }
                Inserts at test/a_test.rb:1 for test/a_test.rb:1..=3
        "#]],
        risks,
    );
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_z = 1⏎«»def test_a = a(1)⏎end =>> class A⏎def test_z = 2⏎⏎«»def test_a = a(1)⏎end
                now at Some(("test/a_test.rb", 4..=4)), edited Some(false)
        "#]],
        followed,
    );
}

#[test]
fn a_file_of_tests_that_is_renamed_must_keep_a_name_that_runners_collect() {
    let language = mutate_ruby::mutator(Vec::new(), "".into());
    let risks = |text: &str, path: &str| {
        let paths = ["test/a_test.rb", path];
        let files = paths.map(|path| vec![(Source::new(path, text), Realm::Test)]);
        let project = Excerpt::new(&*language, files);
        let matching = Matching::new(&project, &[paths.map(|path| Some(path.into()))]);
        let view = View { matching: &matching, project: &project };
        assert!(
            view.has_outline(Side::Head, path.into()) && !view.has_outline(Side::Base, path.into())
        );
        Vec::from_iter(view.risks().into_iter().map(line))
    };
    let tests = "class A\ndef test_a = 1\nend";
    assert_eq!(risks(tests, "test/b_test.rb"), [""; 0]);
    assert_eq!(
        risks(tests, "test/b.rb"),
        ["Replaces at test/a_test.rb:1 for test/a_test.rb:1..=3"]
    );
    assert_eq!(risks("def helper = 1", "test/b.rb"), [""; 0]);
}
