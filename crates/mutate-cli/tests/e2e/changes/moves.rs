//! Code that is moved, renamed or taken out in a way that only looks harmless, and the other way
//! round.

use super::Line::Missed;
use super::{change, change_in, gem, krate};
use crate::checkout::{Checkout, Report};

/// The places of the restore mutants that no test notices, in a change that fails.
fn unnoticed(report: &Report) -> Vec<String> {
    assert_eq!(report.code, 1, "{:#}", report.json["blocked"]);
    let missed = report
        .mutants()
        .iter()
        .filter(|it| it["operator"] == "restore" && it["status"] == "survived");
    missed.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn a_rails_check_is_missed_when_its_filter_its_concern_or_its_tag_is_left() {
    let (slips, notes) =
        ("app/controllers/slips_controller.rb", "app/controllers/notes_controller.rb");
    let view = "app/views/slips/index.html.erb";
    let base = "class GuardedController < ActionController::Base
  private
  def need_key = (head(:forbidden) unless params[:key])
end
";
    let concern = "module Audited
  extend ActiveSupport::Concern
  included { before_action { head :conflict unless params[:why] } }
end
";
    let routes =
        "Rails.application.routes.draw do\n  resources :orders, :slips\n+  resources :notes\nend\n";
    let test = "require 'test_helper'
class SlipsTest < ActionDispatch::IntegrationTest
  test('lists') { get '/slips?key=1&why=1&staff=1'; assert_match(/Ledger.*Shred/m, response.body) }
  test('hides') { get '/slips?key=1&why=1'; refute_includes response.body, 'Ledger' }
+  test('notes') { get '/notes'; assert_response :forbidden }
end
";
    let checkout = change_in(
        Checkout::example("rails-shop"),
        &[
            ("app/controllers/guarded_controller.rb", base),
            ("app/controllers/concerns/audited.rb", concern),
            (
                slips,
                "class SlipsController < GuardedController\n-  include Audited\n  def index = nil\n-  before_action :need_key\nend\n",
            ),
            (
                notes,
                "+class NotesController < GuardedController\n+  before_action :need_key\n+  def index; end\n+end\n",
            ),
            (
                view,
                "<% if params[:staff] %>\n  <b>Ledger</b>\n-  <i>Shred</i>\n<% end %>\n+<i>Shred</i>\n",
            ),
            ("config/routes.rb", routes),
            ("test/slips_test.rb", test),
        ],
    );
    let expected = [format!("{slips}:2"), format!("{slips}:3"), format!("{view}:3")];
    assert_eq!(unnoticed(&checkout.report(&[])), expected);
}

#[test]
fn an_effect_that_moves_above_its_check_needs_a_test_of_the_order() {
    let library = "def ship(crates, paid)\n+  crates.pop\n  raise KeyError unless paid\n-  crates.pop\n  crates\nend\n";
    let test = "assert_equal [1], ship([1, 2], true)\nassert_raises(KeyError) { ship([1], false) }";
    assert_eq!(unnoticed(&gem(library, test, &[]).report(&[])), ["lib/shop.rb:2"]);
}

#[test]
fn a_method_that_is_made_public_needs_a_caller() {
    let library = "class Safe\n  def open = code\n-  private\n  def code = 7\nend\n";
    assert_eq!(
        unnoticed(&gem(library, "assert_equal 7, Safe.new.open", &[]).report(&[])),
        ["lib/shop.rb:3"]
    );
    assert_eq!(
        gem(library, "assert_equal 7, Safe.new.open\n+assert Safe.new.code", &[]).report(&[]).code,
        0
    );
}

#[test]
fn a_variable_that_takes_a_methods_name_is_a_change() {
    let library = "def toll = 2\ndef fare(stops)\n-  _spare = stops * 3\n+  toll = stops * 3\n  stops > 9 ? toll : 1\nend\n";
    let checkout = gem(library, "assert_equal 1, fare(1)", &[]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("lib/shop.rb", "toll = stops", Missed)]);
}

#[test]
fn an_extracted_helper_removes_nothing() {
    let library = "-pub fn least(all: &[u8]) -> Option<u8> {
+fn ranked(all: &[u8]) -> Vec<u8> {
    let mut own = all.to_vec();
    own.sort();
+    own
+}
+pub fn least(all: &[u8]) -> Option<u8> {
+    let own = ranked(all);
    own.first().copied()
}
#[test]
fn finds() {
    assert_eq!(least(&[4, 2, 9]), Some(2));
}
";
    let report = krate("", library, &[]).report(&[]);
    assert_eq!(report.code, 0);
    assert!(report.mutants().iter().all(|it| it["operator"] != "restore"));
}

#[test]
fn kills_are_lost_on_code_that_is_laid_out_anew_wrapped_or_left_without_callers() {
    let library = "pub fn late(hour: u8) -> bool {
-    hour >= 22
+    hour
+        >= 22
}
pub fn grow(sizes: &mut Vec<u8>, wanted: bool) {
+    if wanted {
    sizes.push(3 * 2);
+    }
}
-pub fn odd(n: u8) -> bool {
+pub const fn odd(n: u8) -> bool {
    n % 2 == 1
}
";
    let test = "#[test]
fn works() {
    assert!(!demo::late(21) && demo::late(23));
-    assert!(demo::late(22));
-    assert!(demo::odd(3));
    let mut sizes = vec![];
    demo::grow(&mut sizes, true);
+    demo::grow(&mut sizes, false);
-    assert_eq!(sizes, [6]);
+    assert_eq!(sizes.len(), 1);
}
";
    let checkout = krate("", library, &[("tests/all.rs", test)]);
    let lines = [">= 22", "3 * 2", "n % 2"].map(|it| ("src/lib.rs", it, Missed));
    checkout.report(&[]).assert_lines(&checkout, 1, &lines);
}

#[test]
fn kills_are_lost_on_a_file_that_is_renamed() {
    let test = "require 'minitest/autorun'
-require 'tax'
+require 'levy'
class TaxTest < Minitest::Test
-  def test_it = assert_equal(12, due(4))
+  def test_it = assert(due(4))
end
";
    let checkout = change(&[
        ("lib/tax.rb", "-def due(sum) = sum * 3\n"),
        ("lib/levy.rb", "+def due(sum) = sum * 3\n"),
        ("test/tax_test.rb", test),
    ]);
    checkout.git(&["add", "-A"]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("lib/levy.rb", "sum * 3", Missed)]);
}
