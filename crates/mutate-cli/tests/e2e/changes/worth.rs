//! A change fails only for what a reviewer would ask a test for, and its point has a mutant.

use super::Line::{Bare, Caught, Missed};
use super::{change_in, gem, krate};
use crate::checkout::Checkout;

#[test]
fn table_of_characters_needs_samples_and_no_copy() {
    let library = r"pub fn is_blank(c: char) -> bool {
-    c == '\u{A0}'
+    matches!(c, '\u{A0}' | '\u{1680}' | '\u{2000}'..='\u{200A}' | '\u{2028}'..='\u{2029}' | '\u{3000}')
}
#[test] fn samples() { assert!(is_blank('\u{A0}') && !is_blank('x')); }
";
    let checkout = krate("", library, &[]);
    checkout.report(&[]).assert_lines(&checkout, 0, &[("src/lib.rs", "matches!", Caught)]);
}

#[test]
fn attribute_of_a_derive_can_be_taken_away() {
    let derive = r#"use proc_macro::TokenStream;
#[proc_macro_derive(Shown, attributes(serde))]
pub fn shown(item: TokenStream) -> TokenStream {
    format!("pub const HIDDEN: usize = {};", item.to_string().matches("skip").count()).parse().unwrap()
}"#;
    let manifest = "[package]\nname = 'shown'\nversion = '0.1.0'\nedition = '2021'\n[lib]\nproc-macro = true\n";
    let library = "#[derive(shown::Shown)]\npub struct Account {\n+    #[serde(skip_serializing)]\n    pub token: u8,\n}\n#[test] fn builds() {}\n";
    let others = [("shown/Cargo.toml", manifest), ("shown/src/lib.rs", derive)];
    let checkout = krate("[dependencies]\nshown = { path = 'shown' }\n", library, &others);
    checkout.report(&[]).assert_lines(&checkout, 1, &[("src/lib.rs", "skip_serializing", Missed)]);
    let checked =
        checkout.read("src/lib.rs").replace("builds() {}", "hides() { assert_eq!(HIDDEN, 1); }");
    let report = checkout.write("src/lib.rs", checked).report(&[]);
    report.assert_lines(&checkout, 0, &[("src/lib.rs", "skip_serializing", Caught)]);
}

#[test]
fn call_that_a_change_puts_around_a_value_can_be_taken_away_or_turned_off() {
    let library = r#"use std::borrow::Cow;
pub fn masked(text: &str, is_public: bool) -> Cow<'_, str> {
    if is_public { Cow::Owned(text.replace('@', "*")) } else { Cow::Borrowed(text) }
}
pub fn signature(address: &str, is_public: bool) -> String {
-    format!("-- {address} {is_public}")
+    let shown = masked(address, is_public);
+    format!("-- {shown} {is_public}")
}
#[test] fn signs() { assert_eq!(signature("a@b", false), "-- a@b false"); }
"#;
    let report = krate("", library, &[]).report(&[]);
    let expected = [
        "6: masked(address, is_public) -> ::std::borrow::Cow::<str>::Borrowed(address)",
        "6: is_public -> false",
    ];
    assert_eq!(
        (report.code, report.with_status("survived")),
        (1, expected.map(String::from).into())
    );
}

#[test]
fn tuning_needs_no_test_and_the_price_beside_it_does() {
    let library = "require 'timeout'
module Shop
+  def self.fields(row, max: 100)
+    row.count(';') >= max ? nil : row.split(';')
+  end
  def self.total(prices)
-    Timeout.timeout(5) { prices.sum }
+    Timeout.timeout(20) { prices.sum }
  end
+  def self.fee(total) = total > 5000 ? 0 : 490
end
";
    let test = "assert_equal [%w[a b], nil, %w[a b]], [Shop.fields('a;b'), Shop.fields('a;b;c', max: 2), Shop.fields('a;b', max: 2)]
assert_nil Shop.fields(';' * 999)
assert_equal [3, 0, 490], [Shop.total([1, 2]), Shop.fee(9000), Shop.fee(1)]";
    let checkout = gem(library, test, &[]);
    let report = checkout.report(&[]);
    assert!(
        report.with_status("survived").iter().all(|it| it.starts_with("9: ")),
        "{:?}",
        report.outcomes()
    );
    assert!(report.with_status("survived").contains(&"9: > -> >=".to_owned()));
    assert!(report.outcomes().iter().all(|it| !it.contains(": 20 ->") && !it.contains(": 100 ->")));
}

#[test]
fn words_in_a_view_need_no_test_and_the_permission_beside_them_does() {
    let view = "app/views/receipts/new.html.erb";
    let checkout = change_in(
        Checkout::example("rails-shop"),
        &[
            (
                "app/controllers/receipts_controller.rb",
                "class ReceiptsController < ActionController::Base\n  def new = @is_admin = false\nend\n",
            ),
            (
                view,
                "+<h2><%= t(:title) %></h2>\n+<%= link_to t(:cancel), '/' %>\n+<% if @is_admin %>\n+<b>Refund</b>\n+<% end %>\n",
            ),
            (
                "config/routes.rb",
                "Rails.application.routes.draw { get '/new', to: 'receipts#new' }\n",
            ),
            (
                "test/receipts_test.rb",
                "require 'test_helper'\nclass ReceiptsTest < ActionDispatch::IntegrationTest\n  test('opens') { get '/new'; assert_response :ok }\nend\n",
            ),
        ],
    );
    let report = checkout.report(&["--tests", "test/receipts_test.rb"]);
    let lines = [(view, ":title", Bare), (view, ":cancel", Bare), (view, "@is_admin", Missed)];
    report.assert_lines(&checkout, 1, &lines);
}

#[test]
fn entry_that_joins_a_list_needs_a_test_and_the_old_entries_do_not() {
    let library = "module Shop\n-  ROLES = %w[owner clerk guest]\n+  ROLES = %w[owner auditor clerk guest]\nend\n";
    let report = gem(library, "assert_kind_of Array, Shop::ROLES", &[]).report(&[]);
    assert_eq!(report.mutants().len(), 1, "{:?}", report.outcomes());
    assert!(report.with_status("survived")[0].contains("auditor"));
}

#[test]
fn number_that_is_now_worked_out_is_put_back_and_a_methods_only_conversion_is_taken_away() {
    let library =
        "pub fn span(text: &str) -> std::ops::Range<usize> {\n-    0..0\n+    0..text.len()\n}\n";
    let listed = krate("", library, &[]).report(&["list"]).with_status("pending");
    assert!(listed.contains(&"2: text.len() -> 0".to_owned()), "{listed:?}");
    let listed =
        gem("require 'cgi'\n+def safe(text) = CGI.escape(text.to_s)\n", "", &[]).report(&["list"]);
    assert!(listed.with_status("pending").contains(&"2: text.to_s -> text".to_owned()));
}

#[test]
fn old_logic_that_moves_to_a_helper_needs_no_test_and_a_new_rule_in_it_does() {
    let library = "module Shop
  def self.fee(order)
-    return 0 if order.total > 5000 && order.member?
-    order.weight * 12 + 490
+    by_weight(order) unless order.total > 5000 && order.member?
  end
+  def self.by_weight(order)
+    return 9 if order.digital?
+    order.weight * 12 + 490
+  end
end
";
    let listed = gem(library, "", &[]).report(&["list"]).with_status("pending");
    assert!(listed.contains(&"6: order.digital? -> false".to_owned()), "{listed:?}");
    assert!(
        listed.iter().all(|it| !it.starts_with("7: ") && !it.contains("5000 ->")),
        "{listed:?}"
    );
}

#[test]
fn test_that_joins_a_condition_has_mutants_and_the_old_tests_do_not() {
    let library = "pub fn is_free(total: u32, age: u32, is_staff: bool) -> bool {
-    total > 5000 && age < 18
+    !is_staff
+        && age < 18
+        && total > 5000
}
";
    let listed = krate("", library, &[]).report(&["list"]).with_status("pending");
    assert!(listed.contains(&"2: !is_staff -> true".to_owned()), "{listed:?}");
    assert!(listed.iter().all(|it| !it.contains(": <") && !it.contains(": >")), "{listed:?}");
}

#[test]
fn other_words_or_spellings_leave_the_logic_as_it_was() {
    let library = r#"pub fn tag(name: &str, count: u32) -> String {
-    assert!(count > 0, "count must be set");
-    format!("{}-{}", name, count + 1)
+    assert!(count > 0, "give a count");
+    format!("{name}-{}", count + 1)
}
"#;
    assert_eq!(krate("", library, &[]).report(&["list"]).with_status("pending"), [""; 0]);
    let library = "module Shop
-  CODES = (400...500).freeze
+  CODES = (400...500)
  def self.pay(total)
-    raise ArgumentError, 'no total' if total < 1
-    'paid'
+    raise ArgumentError, 'A total is needed' if total < 1
+    +'paid'
  end
end
";
    assert_eq!(gem(library, "", &[]).report(&["list"]).with_status("pending"), [""; 0]);
}

#[test]
fn sentence_has_a_mutant_only_where_nothing_else_speaks_for_its_function() {
    let library = "module Shop
+  def self.hint(total) = total > 9 ? 'You get free delivery' : 'code_7'
+  def self.motto = 'We ship all week'
end
";
    let listed = gem(library, "", &[]).report(&["list"]).with_status("pending");
    let has = |start: &str| listed.iter().any(|it| it.starts_with(start));
    assert_eq!(
        [has("2: 'You get"), has("2: 'code_7'"), has("3: ")],
        [false, true, true],
        "{listed:?}"
    );
}
