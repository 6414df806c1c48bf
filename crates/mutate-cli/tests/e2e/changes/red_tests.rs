//! A test that is red at the base too is set aside. Any other red test blocks.

use super::Line::{Caught, Missed};
use super::*;

const SHOP: &str = "def year = 2025\n-def free?(total) = false\n+def free?(total) = total >= 100\n";
const SHIPPING: &str = "+assert free?(500)\n+refute free?(5)";

/// With twenty more tests that pass.
fn shop(library: &str, old_tests: &str) -> Checkout {
    let old = format!(
        "require 'minitest/autorun'\nrequire 'shop'\nrequire 'tmpdir'\nclass OldTest < Minitest::Test
        20.times {{ |n| define_method(\"test_after_#{{n}}\") {{ assert_operator year, :>, n }} }}\n{old_tests}\nend\n"
    );
    gem(library, SHIPPING, &[("test/old_test.rb", &old)])
}

fn block(checkout: &Checkout, args: &[&str]) -> String {
    let report = checkout.report(args);
    assert_eq!((report.code, report.blocked()), (2, vec!["baseline_failed"]));
    report.json["blocked"][0]["message"].as_str().unwrap().to_owned()
}

#[test]
fn an_old_red_test_is_named_and_kills_nothing() {
    let checkout = shop(SHOP, "def test_year = assert_equal([2026, true], [year, free?(100)])");
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[("lib/shop.rb", ">= 100", Missed)]);
    assert!(report.notices().contains(&"red_test"));
    assert!(report.json["notices"].to_string().contains("OldTest#test_year"));
    assert!(block(&checkout, &["--all"]).contains("test_year"), "with no base, nothing excuses it");
}

#[test]
fn the_base_is_asked_about_a_red_test_once_and_excuses_no_other() {
    let red = "def test_year = assert_equal([2026, true], [year, free?(100)])";
    let checkout = shop(SHOP, &format!("{red}\ndef test_now = assert(year < 2030 || free?(-1))"));
    let builds = || {
        let report = checkout.report(&[]);
        assert!(report.notices().contains(&"red_test"));
        report.json["stats"]["builds"].as_u64().unwrap()
    };
    assert!(builds() > builds());
    checkout.write("lib/shop.rb", checkout.read("lib/shop.rb").replace("2025", "2040"));
    assert!(block(&checkout, &[]).contains("this change breaks it"));
}

#[test]
fn an_old_red_test_is_set_aside_in_rust_too() {
    let tests = String::from_iter((0..12).map(|n| format!("#[test] fn old_{n}() {{}}\n")));
    let library = "+pub fn triple(n: u8) -> u8 { n * 3 }\n+#[test] fn triples() { assert_eq!(triple(7), 21); }\n#[test] fn red() { panic!() }\n";
    let checkout = krate("", library, &[("tests/old.rs", &tests)]);
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 0, &[("src/lib.rs", "n * 3", Caught)]);
    assert!(report.notices().contains(&"red_test"));
}

#[test]
fn a_test_that_only_the_sandbox_makes_red_is_set_aside_with_the_cause() {
    let usual = std::env::temp_dir().display().to_string();
    let checkout = shop(SHOP, &format!("def test_spool = assert_equal({usual:?}, Dir.tmpdir)"));
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[("lib/shop.rb", ">= 100", Missed)]);
    assert!(report.json["notices"].to_string().contains("The sandbox is the likely cause"));
}

#[test]
fn a_test_that_the_change_breaks_or_edits_blocks() {
    let broken = shop(SHOP, "def test_nothing_is_free = refute(free?(500))");
    assert!(block(&broken, &[]).contains("this change breaks it"));
    let edited = shop(SHOP, "def test_year\n-  assert_equal 1, year\n+  assert_equal 2, year\nend");
    assert!(block(&edited, &[]).contains("edits that test"));
}

#[test]
fn a_suite_of_which_over_a_tenth_is_red_blocks() {
    let checkout = shop(SHOP, "3.times { |n| define_method(\"test_red_#{n}\") { flunk } }");
    assert!(block(&checkout, &[]).contains("at most a tenth"));
}

#[test]
fn the_hook_sends_an_agent_back_for_a_red_test_that_no_mutant_needs() {
    let checkout = gem("def year = 2025\n", "assert year\n+flunk 'not yet'", &[]);
    assert_eq!(checkout.report(&[]).code, 0, "a check that is only added needs no run");
    let hook = crate::commands::fed(&mut checkout.mutate_command(&["hook"]), "{}");
    assert!(hook.code == 2 && hook.stderr.contains("not yet"), "{}{}", hook.stdout, hook.stderr);
}
