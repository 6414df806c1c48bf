//! The tests that an edit may weaken. Each input is the base, `=>>`, and the file as it is now.

use expect_test::{Expect, expect};
use mutate_core::{Effect, Realm};
use mutate_testbed::{risks, table};

const OTHERS: &[(&str, &str)] = &[
    ("test/b_test.rb", "class B < Base\ndef test_b = same(1, 2)\ndef test_c = assert(c)\nend"),
    ("test/c_test.rb", "describe C do\nit_behaves_like 'a box'\nit('d') { d }\nend"),
];

fn check(path: &str, expected: Expect) {
    let language = crate::mutator(Vec::new(), "".into());
    table(expected, |both| risks(&*language, (path, Realm::Test), both, OTHERS));
}

#[test]
fn new_tests_and_checks_layout_and_names_put_none_at_risk() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a = assert_equal(1, a)⏎def test_b = b⏎end =>> class A⏎def test_a = assert_equal(1, a, "why")⏎def test_b = b⏎end
            class A⏎def test_a = assert_same(a, b, "c #{c}")⏎end =>> class A⏎def test_a = assert_same(a, b, "d #{d}!")⏎end
            class A; def test_a; assert(a) end; end =>> class A⏎def test_b = skip⏎def test_a⏎assert(a) # why⏎end⏎end
            class A; def test_a; assert a; end; end =>> class A; def test_b; assert a; refute b; end; end
            class A; def test_a; b = c; assert b; end; end =>> class A; def test_a; d = c; e = 1; assert d; end; end
            class A; def test_a = a; def test_b = b; end =>> class A; def test_b = b; def test_a = a; def own = 1; end
            class A; def test_a; get '/b', :c => 1; assert d; end; end =>> class A; def test_a; get("/b", c: 1); assert(d); end; end
            class A; def test_a = a; def unused = 1; end =>> require "set"; class A; def test_a = a; end
            describe A do it("a") { expect(a).to eq 1 } end =>> describe A do it("b") { expect(a).to eq 1; expect(a).not_to be 2 } end
            describe A do it("a") { a } end =>> describe A do it("a") { a }; context("b") { before { b }; it("c") { c } } end
            describe A do it("a") { a } end =>> describe A do it("a") { a }; [1, 2].each { |n| it("b") { n } } end
            describe A do it("a") { a } end =>> describe A do let(:b) { 1 }; it("a") { a }; it("b") { b } end
        "#]],
    );
}

#[test]
fn an_insertion_is_for_the_tests_that_run_it() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a = assert_own(a)⏎end =>> class A⏎def test_a = assert_own(a, "b")⏎end
                Inserts test/a_test.rb:2
            class A⏎def test_a = assert(a(b: 1))⏎end =>> class A⏎def test_a = assert(a(b: 1, c: 2))⏎end
                Inserts test/a_test.rb:2
            class A⏎ROWS = [1]⏎def test_a = ROWS.each { a _1 }⏎end =>> class A⏎ROWS = [1, 2]⏎def test_a = ROWS.each { a _1 }⏎end
                Inserts test/a_test.rb:3
            describe A do⏎it("a") { a }⏎end =>> describe A do⏎it("a") { expect(A).to receive(:b); a }⏎end
                Inserts test/a_test.rb:2
            describe A do⏎it("a") { a }⏎end =>> describe A do⏎before { allow(A).to receive(:b) }⏎it("a") { a }⏎end
                Inserts test/a_test.rb:1
        "#]],
    );
}

#[test]
fn what_removes_replaces_or_stops_is_too() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a; a; assert b; end⏎def test_b = b⏎end =>> class A⏎def test_a; a; end⏎def test_b = b⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; skip; assert a; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; assert a if b; end⏎end
                Replaces test/a_test.rb:2
                Inserts test/a_test.rb:2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def test_a; assert a; rescue Exception; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a; assert a; end⏎end =>> class A⏎def a_test; assert a; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert(a)⏎end =>> class A⏎def test_a = assert(a)⏎def test_a = 1⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert(a)⏎end =>> class A⏎def test_a = assert(a)⏎def assert(*) = 1⏎end
                Replaces test/a_test.rb:1
            class A⏎def test_a; b = a; assert b; end⏎end =>> class A⏎def test_a; b = a; b = 1; assert b; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert_includes([1], a)⏎end =>> class A⏎def test_a = assert_includes([1, 2], a)⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert_raises(B) { a }⏎end =>> class A⏎def test_a = assert_raises(B, C) { a }⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert_match(a, <<~B)⏎c⏎B⏎end =>> class A⏎def test_a = assert_match(a, <<~B)⏎d⏎B⏎end
                Replaces test/a_test.rb:2
            class A⏎def b = 1⏎def test_a = a⏎def test_b = b⏎end =>> class A⏎def b = 2⏎def test_a = a⏎def test_b = b⏎end
                Replaces test/a_test.rb:4
                Inserts test/a_test.rb:4
            describe A do⏎before { a }⏎context "b" do⏎let(:a) { 1 }⏎it("c") { c }⏎end⏎end =>> describe A do⏎before { a }⏎context "b" do⏎let(:a) { 2 }⏎it("c") { c }⏎end⏎end
                Replaces test/a_test.rb:3
                Inserts test/a_test.rb:3
            class A⏎def setup = a⏎def test_a = b⏎end =>> class A⏎def setup = c⏎def test_a = b⏎end
                Replaces test/a_test.rb:1
                Inserts test/a_test.rb:1
            class A⏎def test_a = a⏎end =>> module A⏎def test_a = a⏎end
                Replaces test/a_test.rb:1
            class A⏎def test_a = a⏎end =>> if ENV["B"]⏎class A⏎def test_a = a⏎end⏎end
                Replaces test/a_test.rb:1
            class A⏎def test_a = a⏎end =>> class A⏎private⏎def test_a = a⏎end
                Replaces test/a_test.rb:2
            describe A do⏎it("a") { a }⏎end =>> describe A do⏎xit("a") { a }⏎end
                Replaces test/a_test.rb:2
            describe A do⏎it("a") { a }⏎end =>> describe A do⏎it("a", skip: true) { a }⏎end
                Replaces test/a_test.rb:2
            describe A do⏎it("a") { a }⏎end =>> describe A do⏎it("a") { a }⏎fit("b") { b }⏎end
                Selects any test
            describe A do⏎let(:a) { 1 }⏎context "b" do⏎it("a") { a }⏎end⏎end =>> describe A do⏎let(:a) { 1 }⏎context "b" do⏎let(:a) { 2 }⏎it("a") { a }⏎end⏎end
                Replaces test/a_test.rb:3
            describe A do⏎it("a") { a }⏎context("b") { before { b } }⏎end =>> describe A do⏎context("b") { before { b }; it("a") { a } }⏎end
                Replaces test/a_test.rb:2
        "#]],
    );
}

#[test]
fn a_helper_is_for_the_tests_that_use_it() {
    check(
        "test/test_helper.rb",
        expect![[r#"
            def same(a, b) = assert_equal(a, b) =>> def same(a, b) = assert(a)
                Replaces test/b_test.rb:2
            def same(a, b) = assert_equal(a, b) =>> def same(a, b) = assert_equal(a, b); def other = 1
            class Base; end =>> class Base; def assert(*) = 1; end
                Replaces test/b_test.rb:3
            class Base; def setup = a; end =>> class Base; def setup = b; end
                Replaces test/b_test.rb:1
                Inserts test/b_test.rb:1
            shared_examples("a box") { it("a") { assert a } } =>> shared_examples("a box") { it("a") { a } }
                Replaces test/c_test.rb:1 test/test_helper.rb:1
            A.b = 1 =>> A.b = 2
                Replaces any test
            A.b = 1 =>> A.b = 1; A.stub_all
                Inserts any test
            require "a"; require "b" =>> require "b"
                Selects any test
        "#]],
    );
}

#[test]
fn rspecs_options_select_tests_or_load_code() {
    let effect =
        |old: &str, new: &str| crate::syntax::rspec_options::effect([old, new].map(String::from));
    assert_eq!(effect("-r a\n--color", "-r a --color\r\n"), None);
    assert_eq!(effect("-r a", "-r a\n--tag ~slow"), Some(Effect::Selects));
    assert_eq!(effect("--require a", "--require b"), Some(Effect::Replaces));
}

#[test]
fn other_line_ends_and_a_byte_order_mark_put_none_at_risk() {
    let test = "require 'a'\nclass A\n  def test_é\n    b <<~C\n      ü\n    C\n  end\nend\n";
    let both = format!("{test} =>> \u{feff}{}", test.replace('\n', "\r\n"));
    let language = crate::mutator(Vec::new(), "".into());
    assert_eq!(risks(&*language, ("test/a_test.rb", Realm::Test), &both, &[]), [""; 0]);
}

#[test]
fn an_edit_within_one_test_leaves_the_others_alone() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a = assert(a)⏎def test_b = b⏎end⏎class D < A⏎def test_d = d⏎end =>> class A⏎def test_a = a⏎def test_b = b⏎end⏎class D < A⏎def test_d = d⏎end
                Replaces test/a_test.rb:2 test/a_test.rb:5
            describe A do⏎it("a") { def self.same = 1; assert same }⏎it("b") { b }⏎end =>> describe A do⏎it("a") { def self.same = 2; assert same }⏎it("b") { b }⏎end
                Replaces test/a_test.rb:2
                Inserts test/a_test.rb:2
        "#]],
    );
}

#[test]
fn a_variable_that_is_set_again_hides_only_what_a_later_check_reads() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a; b = c; assert b; b = d; refute b; end⏎end =>> class A⏎def test_a; b = c; assert b; b = e; assert_nil b; b = d; refute b; end⏎end
            class A⏎def test_a; b = c; assert b; b = d if f; refute b; end⏎end =>> class A⏎def test_a; b = c; assert b; b = e; b = d if f; refute b; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a; b = c; assert b; b += d; refute b; end⏎end =>> class A⏎def test_a; b = c; assert b; b = e; b += d; refute b; end⏎end
                Replaces test/a_test.rb:2
        "#]],
    );
}

#[test]
fn so_is_what_moves_a_step_takes_a_name_or_reopens_a_class() {
    check(
        "test/a_test.rb",
        expect![[r#"
            class A⏎def test_a; b!; assert c; end⏎end =>> class A⏎def test_a; assert c; b!; end⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert(b)⏎def b = 1⏎end =>> class A⏎def test_a = assert(b)⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert(b)⏎def c = 1⏎end =>> class A⏎def test_a = assert(b)⏎def b = 1⏎end
                Replaces test/a_test.rb:1
            class A⏎def test_a = assert(b)⏎def test_c = c⏎end =>> class A⏎def test_a = assert(b)⏎def test_a = c⏎end
                Replaces test/a_test.rb:2
            class A⏎def test_a = assert(Cart.b)⏎end =>> class A⏎def test_a = assert(Cart.b)⏎end⏎class Cart; attr_reader :b; end
                Inserts any test
            class A⏎def test_a = assert(Cart.b)⏎end =>> class A⏎def test_a = assert(Cart.b)⏎end⏎class Fresh; attr_reader :b; end
            class A⏎def self.c(n) = it(n) { a }⏎c(1)⏎end =>> class A⏎def self.c(n) = it(n) { a }⏎c(1)⏎c(2)⏎end
            class A⏎def test_a = a⏎end⏎class Z⏎def setup = b⏎end =>> class A⏎end⏎class Z⏎def setup = b⏎def test_a = a⏎end
                Replaces test/a_test.rb:2
        "#]],
    );
}
