//! Lines that a change leaves alone, and makes source.

use super::{change, gem, krate};

#[test]
fn code_whose_comment_marks_go_is_judged() {
    let library = "module Shop\n-=begin\n  def self.bulk?(n) = n >= 10\n-=end\n  def self.old = 1\nend\n-__END__\nShop::LIMIT = 3\n";
    let report = gem(library, "assert Shop", &[]).report(&[]);
    assert_eq!(
        (report.code, report.places()),
        (1, vec!["lib/shop.rb:2".to_owned(), "lib/shop.rb:5".to_owned()])
    );
}

#[test]
fn rust_wakes_from_comments_tests_and_false_conditions() {
    let library = "-/*
pub fn commented() -> u8 { 1 }
-*/
-#[cfg(test)]
pub fn tested() -> u8 { 2 }
-#[cfg(any())]
pub fn never() -> u8 { 3 }
pub fn old() -> u8 { 4 }
#[cfg(test)]
fn still_a_test() -> u8 { 5 }
-#[cfg(test)]
mod helpers;
+mod orphan;
+mod moved;
mod outer;
";
    let (one, outer) =
        ("pub fn f() -> u8 { 1 }\n", "-#[path = \"moved.rs\"] mod moved;\n// Outer.\n");
    let others = [
        ("src/helpers.rs", "mod below;\n"),
        ("src/helpers/below.rs", one),
        ("src/orphan.rs", one),
        ("src/moved.rs", one),
        ("src/outer.rs", outer),
    ];
    let expected = [
        "src/helpers/below.rs:1",
        "src/lib.rs:1",
        "src/lib.rs:2",
        "src/lib.rs:3",
        "src/orphan.rs:1",
    ];
    assert_eq!(krate("", library, &others).report(&["list"]).places(), expected);
}

#[test]
fn file_that_moves_in_from_outside_the_source_is_wholly_in_scope() {
    let places = ["examples/a.rb", "vendor/b.rb", "test/c.rb", "lib/d.rb"];
    let texts = ["A = 1\n", "B = 2\n", "C = 3\n", "D = 4\n"];
    let checkout = change(&Vec::from_iter(places.into_iter().zip(texts)));
    checkout.write("lib/shop/.keep", "");
    checkout.git(&[&["mv"], &places[..], &["lib/shop"]].concat());
    assert_eq!(
        checkout.report(&["list"]).places(),
        ["lib/shop/a.rb:1", "lib/shop/b.rb:1", "lib/shop/c.rb:1"]
    );
}
