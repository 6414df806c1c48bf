//! What is passed over, and the reason that is given.

use expect_test::expect;
use mutate_core::{Lines, Source};

use super::{changes, mutations_of, table};

fn reasons(ruby: &str) -> Vec<String> {
    let skipped = mutations_of(&Source::new("a.rb", ruby), Lines::All).skipped;
    let given = skipped.iter().filter(|skip| skip.why != mutate_core::Skip::NO_OPERATOR);
    given.map(|skip| format!("{:?} {}", skip.lines, skip.why)).collect()
}

#[track_caller]
fn check_each(why: &str, words: &str, ruby: &str) {
    for word in words.split_whitespace() {
        assert_eq!(reasons(&ruby.replace('%', word))[..1], [format!("{{1}} {why}")], "{word}");
    }
}

#[test]
fn logging_and_loading_go_by_their_names() {
    check_each("logging", "trace debug info warn error fatal unknown add log puts", "logger.% a");
    let loggers = "log $stderr @log A::Log @@my_logger a.logger(b) A::Deprecation a.deprecator";
    check_each("logging", loggers, "%.warn a");
    check_each("logging", "warn pp", "% a");
    check_each(
        "require",
        "require_dependency autoload gem self.require $:.push $LOAD_PATH.push",
        "% a",
    );
}

#[test]
fn messages_go_by_who_takes_them() {
    let why = "wording of a message";
    check_each(why, "raise fail abort Kernel.raise AError.new A::BException.new", "% 'a'");
    check_each(why, "message notice alert too_short too_long wrong_length", "a %: 'b'");
    check_each(why, "message msg", "def a; % = 'b'; raise; end");
}

#[test]
fn tests_and_aids_go_by_their_classes_and_names() {
    let cases = "Minitest::Test Minitest::Spec A::TestCase A::IntegrationTest";
    check_each("test code", cases, "class B < %; end");
    check_each("abstract method", "NotImplementedError NoMethodError", "def a = raise(%)");
    check_each("debugging aid", "inspect pretty_print", "def % = a");
    check_each("version number", "'1.0'", "VERSION = %");
}

#[test]
fn the_platform_and_a_programs_help_have_no_mutants() {
    let questions = "RUBY_PLATFORM=~/a|b/ /a/.match?(RbConfig::CONFIG['os']) RUBY_VERSION>='3' Gem.win_platform? Fiber.respond_to?(:a)";
    check_each("depends on the platform", questions, "a if %");
    assert!(changes("condition", "a if RUBY_ENGINE == 'b'").is_empty());
    assert_eq!(changes("condition", "a if Plugin.respond_to?(:b)").len(), 2);
    assert_eq!(changes("comparison", "RUBY_VERSION == wanted").len(), 1);
    let parser = "OptionParser.new { |o| o.banner = 'a b'; o.separator 'c'; o.on('-d E', 'f g') { h 'i j' } }";
    assert_eq!(changes("string", parser).len(), 2);
    assert!(changes("string", "def a; o = OptionParser.new; o.separator 'b'; end").is_empty());
    assert_eq!(changes("string", "page.banner = 'a b'").len(), 1);
}

#[test]
fn more_than_sixteen_literals_are_data() {
    let list = |entry: &str, count| format!("A = [{}]", vec![entry; count].join(", "));
    assert_eq!(reasons(&list("{ a: [1] }", 17)), ["{1} table of data"]);
    assert_eq!(changes("constant", &list(":a", 16)).len(), 16);
    assert_eq!(changes("constant", &list("a(1)", 17)).len(), 17);
}

#[test]
fn lines_out_of_scope_are_explained_too() {
    let source = Source::new("a.rb", "require 'a'\nwarn(b,\nc)\nd(1)\n");
    let mutations = mutations_of(&source, Lines::Only([3].into()));
    assert_eq!(
        Vec::from_iter(mutations.skipped.iter().map(|skip| &skip.why)),
        ["require", "logging", "no operator applies"]
    );
    assert_eq!(mutations.proposals.len(), 0);
}

#[test]
fn lookalikes_are_not_passed_over() {
    explained(expect![[r#"
        logger.flush a
        a.require b
        a.map { warn b }
            {1} logging
        a.each(b { warn c })
            {1} logging
        a.each { warn b; c }
            {1} logging
        a.raise 'b'
        A.new 'b'
        a.add 'b'
        a['b'] = 'c'
        flash[:a] = 'b'
            {1} wording of a message
        a(message: b)
            {1} wording of a message
        a.b(message: 'c')
        a(message: :b)
            {1} wording of a message
        def a; msg = 'b'; end
        def a; other = 'b'; raise; end
        def a; msg = :b; raise; end
        def a; msg ||= 'b'; raise; end
        class A < B; C = 'd'; end
        class A < BError; class C < D; E = 'f'; end; G = :h; end
            {1} wording of a message
        'a'.raise
        raise('a'.b)
            {1} wording of a message
        class A < B; end
        describe('a') { b }
            {1} test code
        RSpec.describe('a') { b }
            {1} test code
        def a = describe('b')
        A.describe('b')
        def a = raise(B)
            {1} wording of a message
        def a = b(NotImplementedError)
        a { raise NotImplementedError }
            {1} wording of a message
        inspect
    "#]]);
}

#[test]
fn a_branch_that_no_supported_ruby_takes_is_for_another_platform() {
    let foreign =
        |ruby: &str| reasons(ruby).into_iter().filter(|it| it.contains("another")).collect();
    table(
        expect![[r#"
            if RUBY_VERSION < "3.1"⏎a⏎else⏎b⏎end
                {2} for another Ruby or platform
            if RUBY_VERSION < "3.2"⏎a⏎else⏎b⏎end
            if Gem::Version.new(RUBY_VERSION) >= Gem::Version.new("2.7.1")⏎a⏎elsif b⏎c⏎end
                {3, 4, 5} for another Ruby or platform
            unless RUBY_ENGINE == "ruby"⏎a⏎else⏎b⏎end
                {2} for another Ruby or platform
            if b && RUBY_PLATFORM =~ /mswin|mingw/i⏎a⏎end
                {2} for another Ruby or platform
            if b || defined?(JRUBY_VERSION)⏎a⏎end
            if RUBY_PLATFORM =~ /mswin|darwin/⏎a⏎end
            a if Gem.win_platform?
                {1} for another Ruby or platform
            a unless Gem.win_platform?
            Gem.win_platform? ? a : b
            c((a if Gem.win_platform?), d)
        "#]],
        foreign,
    );
}

#[test]
fn a_frameworks_version_has_one_answer_and_the_projects_own_may_not() {
    let questions = "Rails::VERSION::MAJOR>=7 Rack.release<'2.3' !defined?(A)||Gem::Version.new(Rack::RELEASE)<Gem::Version.new('2')";
    check_each("depends on the platform", questions, "%");
    for ruby in
        ["Api.version >= '2.3'", "!defined?(@a)", "a && Rails.version < '7'", "Rails.version < a"]
    {
        assert_ne!(changes("*", ruby), [""; 0], "{ruby}");
    }
}

#[test]
fn the_parts_of_a_version_are_known_by_their_module() {
    check_each("version number", "MAJOR TINY STRING", "module VERSION; % = 1; end");
    assert_eq!(reasons("module Chord; MAJOR = 4; end"), [""; 0]);
}

#[test]
fn a_comment_is_explained_when_it_has_a_line_to_itself() {
    explained(expect![[r#"
        a # b⏎  # c⏎ d # e⏎# f
            {2, 4} comment
        ﻿# a⏎b
            {1} comment
        =begin⏎a⏎=end⏎b
            {1, 2, 3} comment
    "#]]);
}

fn explained(expected: expect_test::Expect) {
    table(expected, reasons);
}

#[test]
fn a_first_nil_and_an_errors_message_have_no_mutants_and_a_reset_has_one() {
    let in_method =
        |name: &str| changes("statement", &format!("def {name}\n@a = nil\nb\n1\nend")).len();
    assert_eq!(["initialize", "initialize_copy", "reset"].map(in_method), [1, 2, 2]);
    let error = |base: &str| {
        format!("class A < {base}\ndef initialize(a)\nsuper(\"no #{{a}}\")\n@a = a\nend\nend")
    };
    assert_eq!(
        changes("statement", &error("StandardError")).len() + 1,
        changes("statement", &error("B")).len()
    );
}

#[test]
fn a_variable_that_only_words_a_message_is_skipped_until_something_else_reads_it() {
    let ruby = "def a\nb = c ? 'd' : 'e'\nraise \"no #{b}\" if f\n%\nend";
    assert_eq!(changes("string", &ruby.replace('%', "g")), [""; 0]);
    assert_eq!(changes("string", &ruby.replace('%', "b")).len(), 2);
}

#[test]
fn declarations_of_speed_or_looks_are_skipped_and_a_filter_is_not() {
    let why = "affects only speed or looks";
    check_each(why, "layout queue_as caches_page limits_concurrency", "class A < B; % :c; end");
    let declared = |ruby| changes("declaration", &format!("class A < B\n{ruby}\nend")).len();
    assert_eq!(
        ["before_action :c", "self.table_name = 'c'", "self.title = 'Revoke this key now'"]
            .map(declared),
        [1, 1, 0]
    );
}

#[test]
fn a_caption_and_a_test_for_a_library_have_no_mutants_and_their_neighbours_do() {
    assert_eq!(changes("string", "a label: 'b', role: 'c'").len(), 1);
    assert_eq!(changes("operand", "a if defined?(B) && c").len(), 1);
    assert_eq!(changes("operand", "a if b && c").len(), 2);
}

#[test]
fn the_line_that_evaluated_code_is_said_to_have_has_no_mutants() {
    let count = |ruby| changes("arithmetic", ruby).len() + changes("constant", ruby).len();
    assert_eq!([count("a(b, __FILE__, __LINE__ + 1)"), count("a(b, c + 1)")], [0, 2]);
}
