//! Code that runs while loading, runs once, or runs in another process.

use super::*;

#[test]
fn code_that_runs_once_is_judged_by_every_test_as_the_plain_engine_judges_it() {
    let library = "module Calc
      LIMIT = 2 + 3
      SPARE = 2 + 4
      autoload :Lazy, 'calc/lazy'
      def self.sum(a) = a + 3
      def self.rate = @rate ||= sum(4)
    end";
    let tests = "i_suck_and_my_tests_are_order_dependent!
      def test_a_calls = Calc.sum(1)
      def test_b_fills_the_caches = [Calc.sum(1), Calc.rate, Calc::Lazy]
      def test_c_rate = assert_equal(7, Calc.rate)
      def test_d_lazy = assert_equal(6, Calc::Lazy::SIZE)
      define_method(\"test_limit_#{Calc::LIMIT}\") { assert_equal(5, Calc::LIMIT) }";
    let checkout = tested(library, "", tests);
    checkout.write("lib/calc/lazy.rb", "class Calc::Lazy\n  SIZE = 2 * 3\nend\n");
    let mut verdicts = verdicts(&checkout.agreed_report());
    verdicts.sort();
    assert_eq!(verdicts, ["2 killed", "2 killed", "3 survived", "5 killed"]);
}

#[test]
fn a_gemspec_that_loads_the_library_loads_the_sandboxs() {
    let gemspec = "require_relative 'lib/calc'
        Gem::Specification.new('calc', Calc.add(2, 1).abs.to_s) { _1.summary = 'c'; _1.author = 'a' }";
    let checkout = tested(CALC, "abort 'no bundle' unless defined?(Bundler)", CALC_TESTS);
    checkout.write("calc.gemspec", gemspec).write("Gemfile", "gemspec\ngem 'minitest'\n");
    let mut mutate = checkout.mutate_command(&["--all", "-j2", "--format", "json"]);
    mutate.env("BUNDLE_GEMFILE", checkout.root.join("Gemfile")).env("RUBYOPT", "-rbundler/setup");
    assert_eq!(verdicts(&Run::of(&mut mutate).report()), CALC_VERDICTS);
    assert!(!checkout.root.join("Gemfile.lock").exists());
}

#[test]
fn a_ruby_that_a_test_starts_with_no_environment_has_the_switch() {
    let tests = "def calc(code)
        IO.popen([RbConfig.ruby, '--disable-gems', '-Ilib', '-rcalc', '-e', code], unsetenv_others: true).read
      end
      def test_add = assert_equal('5', calc('print Calc.add(2, 3)'))
      def test_sub = calc('Calc.sub(2, 3)')";
    let report = run(&tested(&format!("{CALC}__END__\ndata\n"), "", tests));
    assert_eq!(verdicts(&report), CALC_VERDICTS);
    assert_eq!(report.mutants()[1]["covered_by"], serde_json::json!(["CalcTest#test_sub"]));
}

#[test]
fn tests_keep_a_thread_that_their_helper_starts() {
    let prelude =
        "ASK, REPLY = Queue.new, Queue.new\nThread.new { loop { REPLY << ASK.pop.call } }";
    let tests = "def served(&job) = (ASK << job) && REPLY.pop
      def test_add = assert_equal(5, served { Calc.add(2, 3) })
      def test_sub = served { Calc.sub(2, 3) }";
    assert_eq!(verdicts(&run(&tested(CALC, prelude, tests))), CALC_VERDICTS);
}

#[test]
fn test_files_that_lean_on_their_load_order_keep_it() {
    let checkout = tested(CALC, "", CALC_TESTS);
    checkout.write("test/later_test.rb", "class LaterTest < CalcTest; end\n");
    assert_eq!(verdicts(&run(&checkout)), CALC_VERDICTS);
}

#[test]
fn a_path_with_spaces_and_accents_changes_nothing() {
    let tests = minitest("", CALC_TESTS).replace("test_add", "test_addé");
    let library = format!("\u{feff}{}", CALC.replace('\n', "\r\n"));
    let mut checkout = project(&library, &[("test/calc_test.rb", &tests)]);
    let moved = checkout.root.with_file_name("mon café");
    std::fs::rename(&checkout.root, &moved).unwrap();
    checkout.root = moved;
    for locale in ["C", "C.UTF-8"] {
        let mut mutate = checkout.mutate_command(&["--all", "-j1", "--format", "json"]);
        let report = Run::of(mutate.env("LC_ALL", locale)).report();
        assert_eq!(verdicts(&report), CALC_VERDICTS);
        assert_eq!(report.mutants()[0]["killed_by"], "CalcTest#test_addé");
    }
}

#[test]
fn code_that_is_slow_to_load_gets_the_verdicts_of_the_plain_engine() {
    let library = "module Calc
      autoload :Lazy, 'calc/lazy'
      def self.half(a) = a / 2
    end";
    let lazy = "sleep 0.3
    class Calc::Lazy
      SIZE = 2 * 3
      def self.add(a, b) = a + b
      def self.sub(a, b) = a - b
    end";
    let tests = "i_suck_and_my_tests_are_order_dependent!
      def test_a_finds_it_unloaded = assert(Calc.half(4) && Calc.autoload?(:Lazy))
      def test_b = assert_equal([6, 5], [Calc::Lazy::SIZE, Calc::Lazy.add(2, 3)])
      def test_c = Calc::Lazy.sub(2, 3)";
    let checkout = tested(library, "", tests);
    checkout.write("lib/calc/lazy.rb", lazy);
    let mut verdicts = verdicts(&checkout.agreed_report());
    verdicts.sort();
    assert_eq!(verdicts, ["3 killed", "3 survived", "4 killed", "5 survived"]);
}
