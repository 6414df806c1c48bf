//! Mutants that take the process down, and tests that take the harness's tools away.

use super::*;

#[test]
fn a_mutant_that_ends_or_hangs_its_process_is_detected() {
    let library = "module Calc
      LOADS = 2 + 3 == 5 || raise('while loading')
      def self.exits = 2 + 3 == 5 || exit(0)
      def self.vanishes = 2 + 3 == 5 || exit!(0)
      def self.crashes = 2 + 3 == 5 || Process.kill(:KILL, Process.pid)
      def self.overflows = 2 + 3 == 5 || overflows
      def self.spins
        sleep 0.01 until 2 + 3 == 5
      rescue Exception
        retry
      end
      def self.unchecked = 2 + 3
    end";
    let tests = "%w[exits vanishes crashes overflows spins unchecked].each do |name|
        define_method(\"test_#{name}\") { Calc.send(name) }
      end";
    let report = run(&tested(library, "", tests));
    let expected =
        ["2 killed", "3 killed", "4 killed", "5 killed", "6 killed", "8 timeout", "12 survived"];
    assert_eq!(verdicts(&report), expected);
    assert_eq!(report.mutants()[2]["killed_by"], "CalcTest#test_vanishes");
}

#[test]
fn coverage_minimums_reporters_and_exit_hooks_decide_nothing() {
    let prelude = "require 'simplecov'
        SimpleCov.start { minimum_coverage 100 }
        require 'minitest/autorun'
        require 'minitest/reporters'
        Minitest::Reporters.use!(Minitest::Reporters::SpecReporter.new)
        Minitest.after_run { exit 1 }";
    let forks = "def test_forks = assert_equal(7, Process.wait2(fork { exit 7 }).last.exitstatus)";
    let checkout = tested(CALC, prelude, &format!("{CALC_TESTS}{forks}"));
    let packages =
        [("simplecov", "ruby-simplecov"), ("minitest-reporters", "ruby-minitest-reporters")];
    require_packages(&checkout, &packages);
    assert_eq!(verdicts(&run(&checkout)), CALC_VERDICTS);
}

#[test]
fn stubbed_clocks_files_and_streams_hide_nothing() {
    let prelude = "abort 'json is loaded' if defined?(JSON)";
    let setup = "def setup
        def Process.clock_gettime(*) = 0
        %i[open new write read].each { |name| File.define_singleton_method(name) { |*| raise 'stubbed' } }
        File.class_eval { def syswrite(*) = 0 }
        $stdout = $stderr = StringIO.new
      end";
    assert_eq!(
        verdicts(&run(&tested(CALC, prelude, &format!("{setup}{CALC_TESTS}")))),
        CALC_VERDICTS
    );
}

#[test]
fn a_temporary_folder_that_the_user_chose_is_never_tidied() {
    let shared = tempfile::TempDir::new().unwrap();
    let note = "def teardown = File.write(\"#{ENV['TMPDIR']}/#{rand}\", '')";
    let checkout = tested(CALC, "", &format!("{CALC_TESTS}{note}"));
    let settings = format!("{ARITHMETIC}[sandbox]\nenv = {{ TMPDIR = {:?} }}", shared.path());
    let report = run(checkout.write("mutate.toml", settings));
    assert_eq!(verdicts(&report), CALC_VERDICTS);
    assert!(shared.path().read_dir().unwrap().count() > 10);
}
