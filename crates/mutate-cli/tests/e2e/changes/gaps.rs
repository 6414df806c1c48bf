//! Faults that a test can run through without noticing, and lines that need no test.

use super::Line::{Bare, Missed};
use super::{change, gem, krate};

const LIB: &str = "src/lib.rs";
const SHOP: &str = "lib/shop.rb";

#[test]
fn rust_faults_that_no_test_pins_are_missed_in_one_build() {
    let library = r#"#[derive(PartialEq)] pub enum Door { Open, Shut }
#[derive(Default)] pub struct Trip { pub seats: Option<u8>, pub far: bool }
fn quoted(text: &str) -> String { text.replace('"', "'") }
fn gap(low: i8, high: i8) -> i8 { high - low }
pub fn door(hour: u8) -> Door { match hour {
    1 => Door::Open,
+    2 | 3 | 4 => Door::Open,
+    _ => Door::Shut,
-    _ => todo!(),
} }
pub fn plan(name: &str, legs: &[i8], seats: u8) -> (String, u8, Trip) {
    let mut last = 0;
    for leg in legs {
        last = *leg;
+        break;
    }
+    let name = name.to_lowercase();
+    let name = quoted(&name);
+    let last = gap(1, last);
+    let last = last.checked_abs().or(Some(0)).unwrap_or_default();
    (name.into(), last as u8, Trip {
+        seats: Some(seats),
        ..Trip::default()
    })
}
#[test] fn runs() {
    assert!(door(1) == door(2) && door(4) == Door::Open);
    assert!(matches!(plan("x", &[3], 1), (name, 2, _) if name == "x"));
}
"#;
    let checkout = krate("", library, &[]);
    let report = checkout.report(&[]);
    let lines = [
        "2 | 3",
        "Door::Shut,",
        "break",
        "to_lowercase",
        "quoted(&",
        "gap(1",
        ".or(",
        "seats: Some",
    ];
    report.assert_lines(&checkout, 1, &lines.map(|text| (LIB, text, Missed)));
    assert!(report.mutants().iter().all(|it| it["evidence"]["engine"] != "plain"));
}

#[test]
fn ruby_faults_that_no_test_pins_are_missed() {
    let library = r"module Shop
  def self.escape(text) = text.tr('<', '[')
  def self.gap(low, high) = high - low
  def self.find(rows, **keys) = rows.count { keys <= _1 }
  def self.check(code, low, high, rows)
+    code = escape(code)
+    size = gap(low, high)
+    fits = code.match?(/\A\d+\z/)
+    found = find(rows, shop: low, state: :new)
    [code, size.abs, fits, found, Integer(code)]
+  rescue ArgumentError, TypeError
+    nil
  end
end
";
    let test =
        "assert_equal ['77', 2, true, 1, 77], Shop.check('77', 1, 3, [{ shop: 1, state: :new }])
assert_nil Shop.check('x', 1, 3, [])";
    let checkout = gem(library, test, &[]);
    let lines = ["= escape", "= gap", "match?", "= find", "rescue"];
    checkout.report(&[]).assert_lines(&checkout, 1, &lines.map(|text| (SHOP, text, Missed)));
}

#[test]
fn mutants_that_only_raise_do_not_carry_a_test_that_checks_nothing() {
    let library = "module Shop\n+  def self.count(cart) = cart.fetch(:items).length\nend\n";
    let checkout = gem(library, "+Shop.count({ items: [1] }).times {}", &[]);
    checkout.report(&[]).assert_lines(&checkout, 1, &[(SHOP, "length", Missed)]);
}

#[test]
fn nobody_is_asked_to_test_a_pause_a_metric_or_a_package_of_fixtures() {
    let manifest = "[package]\nname = 'app'\n[workspace]\n[dev-dependencies]\naid.path = 'aid'\n";
    let ruby = "class Job\n+  sig { returns(Integer) }\n  def run\n+    sleep 2\n+    StatsD.timing('job', 3)\n    4\n  end\nend\n";
    let checkout = change(&[
        ("Cargo.toml", manifest),
        (LIB, "pub fn one() -> u8 { 1 }\n"),
        ("aid/Cargo.toml", "[package]\nname = 'aid'\n"),
        ("aid/src/lib.rs", "// Fixtures.\n+pub fn two() -> u8 { 2 }\n"),
        ("lib/job.rb", ruby),
    ]);
    let report = checkout.report(&[]);
    report.assert_lines(
        &checkout,
        0,
        &[("aid/src/lib.rs", "two", Bare), ("lib/job.rb", "sleep", Bare)],
    );
    assert_eq!((report.mutants().len(), &report.json["unjudged_lines"]), (0, &0.into()));
}

#[test]
fn a_mark_of_the_base_holds_and_a_new_one_does_not() {
    let library =
        "#[cfg_attr(any(), mutants::skip)]\npub fn old(n: u8) -> u8 {\n+    n + 1\n-    n\n}
+#[cfg_attr(any(), mutants::skip)]\n+pub fn new(n: u8) -> u8 { n + 2 }\n";
    let ruby =
        "# mutant:disable\ndef old(n)\n+  n + 1\nend\n+# mutant:disable\n+def new(n) = n + 2\n";
    let checkout = krate("", library, &[(SHOP, ruby)]);
    let report = checkout.report(&["list"]);
    assert_eq!(report.places(), ["lib/shop.rb:6", "src/lib.rs:6"]);
    assert!(report.json["notices"].to_string().contains("remove the mark"));
}

#[test]
fn code_that_no_operator_changes_must_still_be_run_once_for_each_block() {
    let library = "pub struct Id(Box<str>);
pub fn id(text: Result<&str, char>) -> Id { match text {
    Ok(text) => {
+        let text = text.to_owned();
+        Id(text.into())
    }
+    Err(one) => Id(one.to_string().into()),
} }
#[test] fn runs() { assert_eq!(&*id(Ok(\"a\")).0, \"a\"); }
";
    let checkout = krate("", library, &[]);
    let lines = [
        (LIB, "to_owned", Bare),
        (LIB, "text.into", super::Line::Caught),
        (LIB, "Err(one)", Missed),
    ];
    let report = checkout.agreed_report();
    report.assert_lines(&checkout, 1, &lines);
    assert_eq!(report.json["unjudged_lines"], 1);
}

#[test]
fn a_jump_that_the_borrow_checker_refuses_costs_the_other_mutants_nothing() {
    let library = "// Sums.
+pub fn sum(mut left: Vec<u8>) -> usize {
+    let mut total = 0;
+    loop {
+        total += left.len() * 2 + 1;
+        left.push(3);
+        if total > 4 {
+            drop(left);
+            break;
+        }
+    }
+    total
+}
";
    let report = krate("", library, &[]).report(&[]);
    let built = report.mutants().iter().filter(|it| it["evidence"]["engine"] != "fast");
    assert_eq!(Vec::from_iter(built.map(|it| &it["replacement"])), ["continue"]);
}
