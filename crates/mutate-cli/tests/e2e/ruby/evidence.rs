//! Suites that would give a false verdict to a tool that took their word.

use super::*;

const SURVIVORS: [&str; 3] = ["2 survived", "3 uncovered", "4 uncovered"];

fn outside(checkout: &Checkout, name: &str) -> String {
    let folder = checkout.root.with_file_name("outside");
    std::fs::create_dir_all(&folder).unwrap();
    let writable = format!("{ARITHMETIC}[sandbox]\nwritable = [{folder:?}]\n");
    checkout.write("mutate.toml", writable);
    folder.join(name).to_str().unwrap().to_owned()
}

#[test]
fn a_red_or_unloadable_suite_blocks_with_its_output() {
    let red = tested(CALC, "", "def test_red = flunk('out of ink')");
    let message = blocked_message(&run(&red), "baseline_failed");
    assert!(message.contains("CalcTest#test_red") && message.contains("out of ink"), "{message}");

    let message = blocked_message(&run(&tested(CALC, "require 'absent'", "")), "baseline_failed");
    assert!(message.contains("cannot load such file -- absent"), "{message}");
}

#[test]
fn a_framework_that_runs_no_test_gives_no_verdict() {
    let tests = format!("def self.run(*) = nil\ndef self.run_suite(*) = nil{CALC_TESTS}");
    let message = blocked_message(&run(&tested(CALC, "", &tests)), "baseline_failed");
    assert!(message.contains("ran 0 of"), "{message}");
}

#[test]
fn a_marker_left_in_the_tree_kills_nothing() {
    let test = "def test_once
        Calc.add(2, 3)
        refute File.exist?('marker')
        File.write('marker', '')
      end";
    assert_eq!(verdicts(&run(&tested(CALC, "", test))), SURVIVORS);
}

#[test]
fn a_suite_that_loads_only_once_kills_nothing() {
    let checkout = project("module Calc\n  SPARE = 2 + 3\nend\n", &[]);
    let marker = outside(&checkout, "marker");
    let prelude =
        format!("require 'calc'\nabort if File.exist?({marker:?})\nFile.write({marker:?}, '')");
    checkout.write("test/calc_test.rb", minitest(&prelude, "def test_nothing = pass"));
    blocked_message(&checkout.report(&["--all", "-j1"]), "suspicious_run");
}

#[test]
fn tests_that_read_the_source_or_flake_kill_nothing() {
    let checkout = project(CALC, &[]);
    let counter = outside(&checkout, "counter");
    let tests = format!(
        "{CALC_TESTS}
        def test_source = Calc.sub(1, 1) && assert_equal({}, File.size('lib/calc.rb'))
        def test_flaky
          Calc.sub(1, 1)
          runs = File.open({counter:?}, 'a') {{ _1.flock(File::LOCK_EX) && _1.write('.') && _1.size }}
          assert_predicate runs, :even?
        end",
        CALC.len()
    );
    checkout.write("test/calc_test.rb", minitest("", &tests));
    let report = run(&checkout);
    assert_eq!(verdicts(&report), CALC_VERDICTS);
    let notices = report.json["notices"].to_string();
    assert!(notices.contains("test_source") && notices.contains("test_flaky"), "{notices}");
}

#[test]
fn tests_that_share_a_lock_kill_nothing() {
    let checkout = project(CALC, &[]);
    let lock = outside(&checkout, "lock");
    let setup = format!(
        "def setup = assert((@lock = File.new({lock:?}, 'w')).flock(File::LOCK_EX | File::LOCK_NB))
        def teardown = sleep(0.02) && @lock.close{CALC_TESTS}"
    );
    checkout.write("test/calc_test.rb", minitest("", &setup));
    assert_eq!(verdicts(&checkout.report(&["--all", "-j3"])), CALC_VERDICTS);
}

#[test]
fn a_mutant_that_is_slow_and_finishes_survives() {
    let library =
        "module Calc\n  def self.pause = IO.select(nil, nil, nil, (400 - 400).fdiv(1000))\nend\n";
    let report = run(&tested(library, "", "def test_it = Calc.pause"));
    let slowed = report.mutants().iter().find(|it| it["operator"] == "arithmetic").unwrap();
    assert_eq!(slowed["status"], "survived");
}

#[test]
fn a_test_that_needs_an_earlier_one_runs_after_it() {
    let tests = "i_suck_and_my_tests_are_order_dependent!
      def test_a = ($two = 2)
      def test_b = assert_equal(5, Calc.add($two, 3))
      def test_c = Calc.sub($two, 3)";
    let report = tested(CALC, "", tests).report(&["--all", "-j1"]);
    assert_eq!(verdicts(&report), CALC_VERDICTS);
}

#[test]
fn tests_of_another_copy_of_the_code_block() {
    let installed = project(CALC, &[]);
    let copy = outside(&installed, "calc.rb");
    std::fs::write(&copy, CALC).unwrap();
    let prelude = format!("$LOAD_PATH.unshift(File.dirname({copy:?}))");
    installed.write("test/calc_test.rb", minitest(&prelude, CALC_TESTS));
    let message = blocked_message(&run(&installed), "suspicious_run");
    assert!(message.contains(&copy), "{message}");

    let tests = minitest("", CALC_TESTS).replace("require 'calc'", "eval File.read('calc.cache')");
    let cached = project(CALC, &[("calc.cache", CALC), ("test/calc_test.rb", &tests)]);
    blocked_message(&run(&cached), "suspicious_run");
}

#[test]
fn a_file_that_nothing_loads_is_uncovered() {
    let tests = minitest("", "def test_nothing = pass").replace("require 'calc'", "");
    let report = run(&project(CALC, &[("test/calc_test.rb", &tests)]));
    assert_eq!(verdicts(&report), ["2 uncovered", "3 uncovered", "4 uncovered"]);
}

#[test]
fn an_honest_run_that_kills_every_mutant_passes_in_a_fresh_sandbox() {
    let test =
        "def test_all = assert_equal([5, -1, 6], %i[add sub mul].map { Calc.send(_1, 2, 3) })";
    let report = run(&tested(CALC, "", test));
    assert_eq!(verdicts(&report), ["2 killed", "3 killed", "4 killed"]);
    assert!(report.code == 0 && report.json.to_string().contains("fresh_sandbox"));
}

#[test]
fn a_source_file_that_is_edited_during_the_run_blocks() {
    let checkout = project(CALC, &[]);
    let source = checkout.root.join("lib/calc.rb");
    let tests = format!("def setup = File.write({source:?}, \"\\n\", mode: 'a'){CALC_TESTS}");
    checkout.write("mutate.toml", format!("{ARITHMETIC}[sandbox]\nconfine = false\n"));
    checkout.write("test/calc_test.rb", minitest("", &tests));
    blocked_message(&run(&checkout), "source_changed");
}

#[test]
fn a_test_that_needs_another_files_test_runs_after_that_one_alone() {
    let class = |name: &str, body: &str| minitest("", body).replace("CalcTest", name);
    let needs = class("NeedsTest", "def test_add = assert_equal(5, Calc.add($two, 3))");
    let gives = class("GivesTest", "def test_gives = assert($two = 2)");
    let other = class("OtherTest", "def test_sub = assert(Calc.sub(2, 3))");
    let files =
        [("test/a_test.rb", &*gives), ("test/b_test.rb", &other), ("test/c_test.rb", &needs)];
    let report = project(CALC, &files).report(&["--all", "-j1"]);
    assert_eq!(report.mutants()[0]["killed_by"], "NeedsTest#test_add");
    assert_eq!(report.mutants()[1]["covered_by"], serde_json::json!(["OtherTest#test_sub"]));
    assert!(report.notices().contains(&"order_dependent_test"));
}
