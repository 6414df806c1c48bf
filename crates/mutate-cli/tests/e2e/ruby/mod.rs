//! Ruby projects, with real Minitest, test-unit, RSpec, Bundler, Rails and databases.
//!
//! Fixtures mutate arithmetic alone, so that each line with an operator has one mutant.

mod accidents;
mod databases;
mod evidence;
mod frameworks;
mod loading;
mod memory;
mod rails;
mod servers;

use crate::checkout::{Checkout, Report, Run};

const ARITHMETIC: &str = "operators = [\"arithmetic\"]\n";

/// Its tests check line 2, call line 3 without a check, and leave line 4 alone.
const CALC: &str = "module Calc
  def self.add(a, b) = a + b
  def self.sub(a, b) = a - b
  def self.mul(a, b) = a * b
end
";
const CALC_VERDICTS: [&str; 3] = ["2 killed", "3 survived", "4 uncovered"];
const CALC_TESTS: &str = "
  def test_add = assert_equal(5, Calc.add(2, 3))
  def test_sub = Calc.sub(2, 3)
";

/// A project whose `lib/calc.rb` is `library`, with these other files.
fn project(library: &str, files: &[(&str, &str)]) -> Checkout {
    let checkout = Checkout::new(&[("mutate.toml", ARITHMETIC), ("lib/calc.rb", library)]);
    for (path, text) in files {
        checkout.write(path, text);
    }
    checkout
}

/// A Minitest file that runs `prelude` first, and has one class with this body.
fn minitest(prelude: &str, body: &str) -> String {
    format!(
        "{prelude}\nrequire 'minitest/autorun'\nrequire 'calc'\n\
         class CalcTest < Minitest::Test\n{body}\nend\n"
    )
}

fn tested(library: &str, prelude: &str, body: &str) -> Checkout {
    project(library, &[("test/calc_test.rb", &minitest(prelude, body))])
}

fn run(checkout: &Checkout) -> Report {
    checkout.report(&["--all", "-j2"])
}

/// Each mutant as its line and its status, from a run that the fast engine saw through.
fn verdicts(report: &Report) -> Vec<String> {
    assert_eq!(report.blocked(), [""; 0], "{:#}", report.json["blocked"]);
    let fell_back = |code: &&str| ["plain_fallback", "unwoven_test"].contains(code);
    assert!(!report.notices().iter().any(fell_back), "{:#}", report.json["notices"]);
    let verdict =
        |m: &serde_json::Value| format!("{} {}", m["line"], m["status"].as_str().unwrap());
    report.mutants().iter().map(verdict).collect()
}

fn blocked_message(report: &Report, code: &str) -> String {
    assert_eq!((report.code, report.blocked()), (2, vec![code]), "{:#}", report.json["blocked"]);
    report.json["blocked"][0]["message"].as_str().unwrap().to_owned()
}

/// Fails with what to install, where a test would otherwise fail obscurely.
fn require_packages(checkout: &Checkout, packages: &[(&str, &str)]) {
    let script = "puts ARGV.select { |name| Gem::Specification.find_all_by_name(name).empty? }";
    let mut ruby = checkout.command("ruby");
    let absent = Run::of(ruby.args(["-e", script]).args(packages.iter().map(|(gem, _)| gem)));
    for (gem, package) in packages {
        assert!(!absent.stdout.lines().any(|line| line == *gem), "install {package}");
    }
}

fn succeed(command: &mut std::process::Command) -> String {
    let run = Run::of(command);
    assert_eq!(run.code, 0, "{command:?}:\n{}{}", run.stdout, run.stderr);
    run.stdout
}
