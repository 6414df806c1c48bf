//! Each test framework is found and run with no configuration.

use std::env;
use std::path::PathBuf;

use super::*;

const TEST_UNIT: &str = "require 'test/unit'
require 'calc'
class CalcTest < Test::Unit::TestCase
  def self.startup = ($two = 2)
  sub_test_case 'sums' do
    data(small: [3, 5], large: [30, 32])
    test('add') { |(b, sum)| assert_equal(sum, Calc.add($two, b)) }
  end
  def test_sub = Calc.sub(2, 3)
  def test_omitted = omit
end
";

/// The Ruby on PATH, then each `bin` folder in `MUTATE_TEST_RUBIES`.
#[test]
fn minitest_and_test_unit_work_on_every_ruby() {
    let path = env::var("PATH").unwrap();
    let others = env::var("MUTATE_TEST_RUBIES").unwrap_or_default();
    let others = others.split_terminator(':').map(|bin| {
        assert!(PathBuf::from(bin).join("ruby").exists(), "{bin} holds no ruby");
        format!("{bin}:{path}")
    });
    for path in others.chain([path.clone()]) {
        for tests in [&minitest("", &format!("parallelize_me!{CALC_TESTS}")), TEST_UNIT] {
            let checkout = project(CALC, &[("test/calc_test.rb", tests)]);
            let mut mutate = checkout.mutate_command(&["--all", "-j2", "--format", "json"]);
            assert_eq!(verdicts(&Run::of(mutate.env("PATH", &path)).report()), CALC_VERDICTS);
        }
    }
}

#[test]
fn rspec_runs_with_its_options_shared_examples_and_hooks() {
    let helper = "require 'calc'
        RSpec.configure do |config|
          config.filter_run_when_matching :focus
          config.fail_fast = true
          config.before(:suite) { $two = 2 }
        end
        RSpec.shared_examples('a sum') { it('adds') { expect(Calc.add($two, 3)).to eq 5 } }";
    let spec = "RSpec.describe Calc do
          it_behaves_like 'a sum'
          it('subtracts') { Calc.sub(2, 3) }
          it('is slow', :slow) { expect(Calc.sub(3, 2)).to eq 1 }
          it('is not written')
          it('runs a group of its own') { expect(RSpec.describe(1) { it { raise } }.run).to be false }
          context 'with a product' do
            before(:all) { @product = Calc.mul(2, 3) }
            it('has one') { expect(@product).not_to be_nil }
            it('is six') { expect(@product).to eq 6 }
          end
        end";
    let options = "--require spec_helper --order random --tag ~slow";
    let files = [(".rspec", options), ("spec/spec_helper.rb", helper), ("spec/calc_spec.rb", spec)];
    let checkout = project(CALC, &files);
    require_packages(&checkout, &[("rspec-core", "ruby-rspec")]);
    let report = run(&checkout);
    assert_eq!(verdicts(&report), ["2 killed", "3 survived", "4 killed"]);
    assert_eq!(report.mutants()[0]["killed_by"], "Calc behaves like a sum adds");
    assert_eq!(report.mutants()[1]["covered_by"], serde_json::json!(["Calc subtracts"]));

    checkout.write("spec/calc_spec.rb", spec.replace("it('subtracts')", "fit('subtracts')"));
    let focused = run(&checkout);
    assert_eq!(verdicts(&focused), ["2 uncovered", "3 survived", "4 uncovered"]);
    assert!(focused.notices().contains(&"focused_tests"));
}

#[test]
fn a_test_command_takes_the_place_of_the_runners() {
    let checkout = project(CALC, &[]);
    let command = r#"["ruby", "--disable-gems", "-r./lib/calc", "-e", "exit Calc.add(2, 3) == 5"]"#;
    checkout.write("mutate.toml", format!("{ARITHMETIC}[ruby]\ntest-command = {command}\n"));
    assert_eq!(verdicts(&run(&checkout)), ["2 killed", "3 survived", "4 survived"]);
}

#[test]
fn with_no_tests_every_mutant_is_uncovered() {
    let report = run(&project(CALC, &[]));
    assert_eq!(verdicts(&report), ["2 uncovered", "3 uncovered", "4 uncovered"]);
    assert_eq!(report.code, 1);
}
