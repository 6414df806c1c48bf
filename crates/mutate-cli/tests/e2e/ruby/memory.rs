//! Remembered reach: a warm run leaves tests out, and gives the verdicts of a cold one.

use super::*;

const METHODS: [&str; 5] = ["Calc.a", "Calc.b", "Calc.c", "Calc.d", "Idle.e"];

/// Each of these files decides which method one test checks.
const ROUTES: [(&str, &str); 8] = [
    ("lib/router.rb", "class Router\n  def go\n    CALL(2, 3)\n  end\nend\n"),
    ("lib/table.rb", "TABLE = -> { CALL(2, 3) }\n"),
    ("lib/child.rb", "class Child < Router\n  def go = CALL(2, 3)\nend\n"),
    ("lib/page.erb", "<%= CALL(2, 3) %>"),
    ("config/pick.yml", "CALL"),
    ("test/fixtures/pick.txt", "CALL"),
    ("test/support/checks.rb", "def helped\n  CALL(2, 3)\nend\n"),
    (
        "test/direct_test.rb",
        "class DirectTest < Minitest::Test\n  def test_it = assert_equal(5, CALL(2, 3))\nend\n",
    ),
];

const TESTS: &str = "class RoutesTest < Minitest::Test
  def test_router = assert_equal(5, Router.new.go)
  def test_table = assert_equal(5, TABLE.())
  def test_child = assert_equal(5, Child.new.go)
  def test_page = assert_equal('5', ERB.new(File.read('lib/page.erb')).result)
  def test_config = assert_equal(5, eval(File.read('config/pick.yml') + '(2, 3)'))
  def test_fixture = assert_equal(5, eval(File.read('test/fixtures/pick.txt') + '(2, 3)'))
  def test_helper = assert_equal(5, helped)
  1500.times { |n| define_method(:\"test_#{n}\") {} }
end
";

/// One slow test makes the suite look slow enough for tests to be left out.
fn routed() -> Checkout {
    let library =
        ["a", "b", "c", "d"].map(|name| format!("  def self.{name}(x, y) = x + y\n")).concat();
    let prelude = "require 'erb'\nrequire 'router'\nrequire 'table'\nrequire 'child'\nrequire 'support/checks'\nmodule Idle\n  def self.e(*) = 5\nend";
    let checkout = project(
        &format!("module Calc\n{library}end\n"),
        &[
            (
                "test/a_test.rb",
                &minitest(
                    prelude,
                    "def test_slow = Calc.respond_to?(:a) && sleep(0.06) && Calc.a(1, 1)",
                ),
            ),
            ("test/routes_test.rb", TESTS),
        ],
    );
    for (path, text) in ROUTES {
        checkout.write(path, text.replace("CALL", "Idle.e"));
    }
    checkout.write("lib/child.rb", "class Child < Router\nend\n");
    checkout
}

fn judge(checkout: &Checkout, cache: &str) -> Report {
    let mut mutate = checkout.mutate_command(&["--all", "-j1", "lib/calc.rb", "--format", "json"]);
    Run::of(mutate.env("MUTATE_CACHE_DIR", checkout.scratch.path().join(cache))).report()
}

fn is_remembered(report: &Report) -> bool {
    report.notices().contains(&"reach_remembered")
}

/// The verdicts are worked out from the routes, and held against a cold run's at the end.
#[test]
fn after_any_edits_a_warm_run_gives_the_verdicts_of_a_cold_one() {
    let seed = std::env::var("MUTATE_TEST_SEED").map_or(5, |seed| seed.parse().unwrap());
    let (checkout, mut rng) = (routed(), fastrand::Rng::with_seed(seed));
    let (mut picks, mut order, mut remembered) = (["Idle.e"; 8], [0, 1, 2, 3, 4, 5, 6, 7], 0);
    rng.shuffle(&mut order);
    let mut warm = judge(&checkout, "warm");
    for route in order {
        picks[route] = METHODS[rng.usize(..METHODS.len())];
        checkout.write(ROUTES[route].0, ROUTES[route].1.replace("CALL", picks[route]));
        warm = judge(&checkout, "warm");
        let killed = METHODS[..4].iter().map(|method| picks.contains(method));
        assert!(
            verdicts(&warm).iter().map(|it| it.ends_with("killed")).eq(killed),
            "{picks:?}: {:?}",
            verdicts(&warm)
        );
        remembered += usize::from(is_remembered(&warm));
    }
    assert_eq!(verdicts(&warm), verdicts(&judge(&checkout, "cold")));
    assert!(remembered > 0 || seed != 5, "no run left a test out");
}

#[test]
fn memory_serves_another_checkout_but_not_a_new_ignore_and_not_once_it_is_damaged() {
    let mut checkout = routed();
    checkout.branch();
    let mut doctor = checkout.mutate_command(&["doctor", "lib/calc.rb"]);
    succeed(doctor.env("MUTATE_CACHE_DIR", checkout.scratch.path().join("warm")));
    checkout.git(&["worktree", "add", "-q", "-b", "other", "../other"]);
    checkout.root.set_file_name("other");
    checkout.write("lib/router.rb", ROUTES[0].1.replace("CALL", "Calc.b"));
    let report = judge(&checkout, "warm");
    assert_eq!(verdicts(&report), ["2 survived", "3 killed", "4 uncovered", "5 uncovered"]);
    assert!(is_remembered(&report));

    for entry in std::fs::read_dir(checkout.scratch.path().join("warm/kept/reach")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        let digit = bytes.iter().rposition(|byte| *byte == b'0').unwrap();
        bytes[digit] = b'1';
        std::fs::write(path, bytes).unwrap();
    }
    assert!(!is_remembered(&judge(&checkout, "warm")));

    let entry = format!(
        "[[ignore]]\nid = {}\nreason = 'Nothing calls it yet.'\n",
        report.mutants()[3]["id"]
    );
    assert!(!is_remembered(&judge(checkout.write("mutate-ignore.toml", entry), "warm")));
}

/// A test that never ran `Calc.b` comes to check it, through something that the memory must notice.
#[test]
fn new_environment_and_new_override_of_a_librarys_method_are_noticed() {
    let checkout = routed();
    let tests = "class Pair\n  include Enumerable\n  def each = yield(5)\nend\nrequire 'pair'
class OtherTest < Minitest::Test
  def test_pair = assert_equal([5], Pair.new.to_a)
  def test_mode = assert_equal(5, ENV['SHOP_MODE'] ? Calc.c(2, 3) : 5)
end\n";
    checkout
        .write("test/other_test.rb", tests)
        .write("lib/pair.rb", "class Pair\n  def size = 1\nend\n");
    assert_eq!(
        verdicts(&judge(&checkout, "warm")),
        ["2 survived", "3 uncovered", "4 uncovered", "5 uncovered"]
    );

    checkout.write("lib/pair.rb", "class Pair\n  def size = 1\n  def to_a = [Calc.b(2, 3)]\nend\n");
    assert_eq!(verdicts(&judge(&checkout, "warm"))[1], "3 killed");

    let mut mutate = checkout.mutate_command(&["--all", "-j1", "lib/calc.rb", "--format", "json"]);
    mutate.env("MUTATE_CACHE_DIR", checkout.scratch.path().join("warm")).env("SHOP_MODE", "on");
    assert_eq!(verdicts(&Run::of(&mut mutate).report())[2], "4 killed");
}
