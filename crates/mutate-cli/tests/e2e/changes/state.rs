//! Suites that keep state, or that could notice what watches them.

use super::Line::{Caught, Missed};
use super::*;

const SINCE: [&str; 3] = ["--since", "main", "-j2"];
const TOTAL: &str = "module Shop\n-  def self.total(n, price) = price * n\n+  def self.total(n, price) = n * price\nend\n";

fn specs(library: &str, spec: &str) -> Checkout {
    change(&[(".rspec", " -r shop\n"), ("lib/shop.rb", library), ("spec/shop_spec.rb", spec)])
}

fn with_prelude(library: &str, prelude: &str, body: &str) -> Checkout {
    let test = format!(
        "require 'minitest/autorun'\n{prelude}\nrequire 'shop'\nclass ShopTest < Minitest::Test\n{body}\nend\n"
    );
    change(&[("lib/shop.rb", library), ("test/shop_test.rb", &test)])
}

#[track_caller]
fn assert_total_is_caught(checkout: &Checkout) {
    checkout.report(&SINCE).assert_lines(checkout, 0, &[("lib/shop.rb", "n * price", Caught)]);
}

fn status_of<'r>(report: &'r Report, replacement: &str) -> &'r Value {
    &report.mutants().iter().find(|it| it["replacement"] == replacement).unwrap()["status"]
}

#[test]
fn a_check_after_the_tests_kills() {
    let example = "it('adds up') { $seen = Shop.total(4, 6) }";
    for spec in [
        format!("describe(Shop) {{ after(:context) {{ expect($seen).to be 24 }}; {example} }}"),
        format!(
            "RSpec.configure {{ _1.after(:suite) {{ raise unless $seen == 24 }} }}\ndescribe(Shop) {{ {example} }}"
        ),
    ] {
        assert_total_is_caught(&specs(TOTAL, &spec));
    }
    let hook = "Minitest.after_run { abort 'wrong' unless $seen == 24 }";
    assert_total_is_caught(&with_prelude(TOTAL, hook, "def test_total = $seen = Shop.total(4, 6)"));
}

#[test]
fn a_value_that_one_test_leaves_and_another_checks_kills() {
    let library = format!(
        "{TOTAL}module Shop\n  def self.last = @last\n  def self.ring_up = @last = total(4, 6)\nend\n"
    );
    let spec = "describe Shop do\n  it('rings up') { Shop.ring_up }\n  it('recalls') { expect([24, :none]).to include(Shop.instance_variable_defined?(:@last) ? Shop.last : :none) }\nend\n";
    assert_total_is_caught(&specs(&library, spec));
}

#[test]
fn a_value_that_replaces_a_default_kills_in_a_later_test() {
    let library = "module Shop\n  def self.rate = @rate || 21\n  def self.reload = @rate = of(7)\n+  def self.of(base) = base * 3\nend\n";
    let spec = "describe Shop do\n  it('reloads') { Shop.reload }\n  it('has a rate') { expect(Shop.rate).to be 21 }\nend\n";
    let checkout = specs(library, spec);
    checkout.report(&SINCE).assert_lines(&checkout, 0, &[("lib/shop.rb", "base * 3", Caught)]);
}

#[test]
fn a_process_that_the_helper_starts_runs_the_mutant() {
    let prelude = "TILL = IO.popen(%w[ruby -Ilib -rshop -e] << 'STDOUT.sync = true; p Shop.total(4, 6) while gets', 'r+')";
    let body = "def test_here = Shop.total(1, 1)\ndef test_there = (TILL.puts; assert_equal(\"24\\n\", TILL.gets))";
    assert_total_is_caught(&with_prelude(TOTAL, prelude, body));
}

#[test]
fn a_port_that_the_helper_holds_kills_nothing() {
    let port =
        (23_000..24_000).find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok());
    let prelude = format!("require 'socket'\nHELD = TCPServer.new('127.0.0.1', {})", port.unwrap());
    let library = format!("{TOTAL}+MOST = 12\n");
    let checkout =
        with_prelude(&library, &prelude, "def test_total = assert_equal(24, Shop.total(4, 6))");
    let lines = [("lib/shop.rb", "n * price", Caught), ("lib/shop.rb", "MOST", Missed)];
    checkout.report(&SINCE).assert_lines(&checkout, 1, &lines);
}

#[test]
fn a_test_that_only_the_mutant_makes_kills() {
    let library = "-SIZES = 2\n+SIZES = 3\nNAMES = %w[s m l]\n";
    let checkout = with_prelude(
        library,
        "",
        "SIZES.times { |n| define_method(:\"test_#{n}\") { assert NAMES[n] } }",
    );
    checkout.report(&SINCE).assert_lines(&checkout, 0, &[("lib/shop.rb", "SIZES", Caught)]);
}

#[test]
fn a_test_that_counts_allocations_does_not_see_the_switch() {
    let library = "-def free?(total) = FROM < total\n+def free?(total) = total > FROM\nFROM = 50\n";
    let test = "count = -> { GC.stat(:total_allocated_objects) }\nassert free?(80)\nstart = count.()\n500.times { free?(80) }\nassert count.() - start < 50";
    assert_eq!(status_of(&gem(library, test, &[]).report(&SINCE), ">="), "survived");
}

#[test]
fn a_hot_comparison_is_not_slowed_into_a_timeout() {
    let library = "pub fn below(all: &[f32], top: f32) -> usize {
-    all.iter().filter(|it| top > **it).count()
+    all.iter().filter(|it| **it < top).count()
}
#[test]
fn often() {
    let all = [1.0, 3.0].repeat(2000);
    (0..40_000).for_each(|_| assert_eq!(below(std::hint::black_box(&all), 2.0), 2000));
}
";
    let settings = [("mutate.toml", "operators = ['comparison']\n[limits]\ntime = '300ms'\n")];
    let checkout =
        krate("[lib]\ndoctest = false\n[profile.test]\nopt-level = 3\n", library, &settings);
    assert_eq!(status_of(&checkout.report(&SINCE), "<="), "survived");
}

#[test]
fn a_file_that_is_imported_only_on_a_path_that_no_test_takes_is_uncovered() {
    let adapter = include_str!("../commands/flags_adapter.py");
    let config = "[adapters.flags]\nfiles = ['late.py']\ncommand = ['python3', 'adapter.py']\ntest-command = ['python3', 'test_shop.py']\n";
    let shop = "def refund():\n    import late\n";
    let checkout = change(&[
        ("mutate.toml", config),
        ("adapter.py", adapter),
        ("shop.py", shop),
        ("test_shop.py", "import shop\n"),
        ("late.py", "+a=yes\n"),
    ]);
    checkout.report(&SINCE).assert_lines(&checkout, 1, &[("late.py", "a=yes", Missed)]);
}
