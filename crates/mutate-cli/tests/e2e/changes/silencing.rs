//! Additions by which tests stop noticing, and those that cost no mutant.

use super::Line::Missed;
use super::{MANIFEST, change, krate};

const SHOP: &str = "module Shop\n  def self.tip(bill) = bill / 5\n  def self.total(bill) = bill + tip(bill)\nend\n";
const AREA: &str = "pub fn area(side: u8) -> u8 {\n    side * side\n}\npub fn rim(side: u8) -> u8 {\n    side * 4\n}\n";

#[test]
fn an_expectation_that_stubs_loses_the_kills_behind_it() {
    let spec = "require 'shop'
RSpec.describe Shop do
  it 'adds a tip' do
+    expect(Shop).to receive(:tip).and_return(4)
    expect(Shop.total(20)).to eq(24)
  end
end
";
    let checkout = change(&[("lib/shop.rb", SHOP), ("spec/shop_spec.rb", spec)]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("lib/shop.rb", "bill / 5", Missed)]);
}

#[test]
fn a_test_that_is_defined_again_loses_the_first_ones_kills() {
    let shared = "module Tipping\n  def test_tip = assert_equal(4, Shop.tip(20))\nend\n";
    let test = "require 'minitest/autorun'
require 'shop'
require_relative 'tipping'
class ShopTest < Minitest::Test
  include Tipping
+  def test_tip = assert(Shop.tip(20))
end
";
    let checkout =
        change(&[("lib/shop.rb", SHOP), ("test/tipping.rb", shared), ("test/shop_test.rb", test)]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("lib/shop.rb", "bill / 5", Missed)]);
}

#[test]
fn a_line_of_data_can_switch_a_check_off() {
    let test = "#[test]
fn measures() {
    assert_eq!(demo::rim(3), 12);
    if !std::fs::read_to_string(\"tests/waived.txt\").unwrap().contains(\"area\") {
        assert_eq!(demo::area(3), 9);
    }
}
";
    let checkout =
        krate("", AREA, &[("tests/all.rs", test), ("tests/waived.txt", "volume\n+area\n")]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("src/lib.rs", "side * side", Missed)]);
}

#[test]
fn a_member_that_leaves_the_workspace_takes_its_kills_along() {
    let checks = "[package]\nname = 'checks'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\ndemo.path = '../demo'\n";
    let library = format!("{AREA}#[test]\nfn rims() {{\n    assert_eq!(rim(3), 12);\n}}\n");
    let checkout = change(&[
        ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = [\n'demo',\n-'checks',\n]\n"),
        ("demo/Cargo.toml", MANIFEST),
        ("demo/src/lib.rs", &library),
        ("checks/Cargo.toml", checks),
        ("checks/src/lib.rs", "#[test]\nfn areas() {\n    assert_eq!(demo::area(3), 9);\n}\n"),
    ]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("demo/src/lib.rs", "side * side", Missed)]);
}

#[test]
fn a_message_in_a_shared_helper_spends_nothing_of_the_bound() {
    let rates: String =
        (0..600).map(|n| format!("def rate_{n}(sum) = sum * {}\n", n + 2)).collect();
    let helper = "require 'minitest/autorun'
require 'rates'
require 'shop'
def same(one, other)
-  assert_equal one, other
+  assert_equal one, other, 'they differ'
end
";
    let many = "require 'test_helper'\nclass ARatesTest < Minitest::Test\n  def test_all = 600.times { |n| same(3 * (n + 2), send(\"rate_#{n}\", 3)) }\nend\n";
    let test = "require 'test_helper'\nclass ShopTest < Minitest::Test\n  def test_tip\n-    same 4, Shop.tip(20)\n    assert Shop.tip(20)\n  end\nend\n";
    let checkout = change(&[
        ("lib/rates.rb", &rates),
        ("lib/shop.rb", SHOP),
        ("test/test_helper.rb", helper),
        ("test/a_rates_test.rb", many),
        ("test/shop_test.rb", test),
    ]);
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[("lib/shop.rb", "bill / 5", Missed)]);
    assert!(report.json["stats"]["test_runs"].as_u64().unwrap() < 100, "{}", report.json["stats"]);
}

#[test]
fn a_test_by_macro_costs_nothing_and_a_row_costs_no_mutant() {
    let declared = "macro_rules! case {
    ($name:ident, $side:expr, $area:expr) => {
        #[test]
        fn $name() {
            assert_eq!(demo::area($side), $area);
        }
    };
}
case!(three, 3, 9);
+case!(four, 4, 16);
";
    let report = krate("", AREA, &[("tests/all.rs", declared)]).report(&[]);
    assert_eq!((report.code, &report.json["stats"]["builds"]), (0, &0.into()));

    let table = "#[test]\nfn areas() {\n    for (side, area) in [\n        (3, 9),\n+        (4, 16),\n    ] {\n        assert_eq!(demo::area(side), area);\n    }\n}\n";
    let report = krate("", AREA, &[("tests/all.rs", table)]).report(&[]);
    assert_eq!(report.code, 0);
    assert!(report.json["stats"]["test_runs"].as_u64().unwrap() <= 4, "{}", report.json["stats"]);
}

#[test]
fn a_loosened_macro_call_loses_its_kills() {
    let declared = "macro_rules! case {
    ($name:ident, $check:expr) => {
        mod $name {
            #[test]
            fn holds() {
                assert!($check);
            }
        }
    };
}
-case!(three, demo::area(3) == 9);
+case!(three, demo::area(3) < 200);
";
    let checkout = krate("", AREA, &[("tests/all.rs", declared)]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("src/lib.rs", "side * side", Missed)]);
}

#[test]
fn an_edited_test_that_the_machine_fails_on_both_sides_blocks() {
    let test =
        "raise IOError unless ENV['SERVER']\n-assert_equal 4, Shop.tip(20)\n+assert Shop.tip(20)";
    let checkout = super::gem(SHOP, test, &[]);
    assert_eq!(checkout.report(&[]).blocked(), ["baseline_failed"]);
}

#[test]
fn a_fuzzer_that_does_not_build_neither_blocks_nor_hides_a_loss() {
    let fuzzer = "[package]\nname = 'fuzz'\nversion = '0.1.0'\n[dependencies]\ndemo.path = '..'\n[workspace]\n";
    let test =
        "#[test]\nfn areas() {\n-    assert_eq!(demo::area(3), 9);\n+    demo::area(3);\n}\n";
    let main = "fn main() {\n    engine::run(1 + 2);\n}\n";
    let others = [("tests/all.rs", test), ("fuzz/Cargo.toml", fuzzer), ("fuzz/src/main.rs", main)];
    let checkout = krate("", AREA, &others);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("src/lib.rs", "side * side", Missed)]);
}
