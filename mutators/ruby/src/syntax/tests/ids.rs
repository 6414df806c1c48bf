//! Ids and function names, which users store and read.

use mutate_core::{Lines, Source, identify};

use super::{mutations_of, subject};

const ORDER: &str =
    "class Order\n  def gift?(a)\n    mark(a,\n      1)\n    total >= 100\n  end\nend\n";

fn ids(ruby: &str) -> Vec<String> {
    let mutants = subject(ruby).mutants.into_iter();
    mutants.filter(|m| m.function.as_deref() == Some("Order#gift?")).map(|m| m.id.0).collect()
}

#[test]
fn released_ids_never_change() {
    assert_eq!(
        ids(ORDER),
        ["a39193421271", "aa4a235a6863", "700ec0d12ccc", "587868dc30f6", "c4a2241a86bc"]
    );
}

#[test]
fn ids_ignore_layout_comments_and_other_items() {
    for variant in [
        ORDER.replace('\n', "\r\n"),
        format!("\u{feff}# Orders, café\n{ORDER}"),
        ORDER.replace("a,\n", "a, # why\n").replace(" >= ", ">="),
        ORDER.replace(",\n", ",").replace('\n', ";"),
        ORDER.replace("  def", "  def other = total >= 100\n  def"),
    ] {
        assert_eq!(ids(&variant), ids(ORDER), "{variant}");
    }
}

#[test]
fn the_id_of_a_twin_does_not_depend_on_the_scope() {
    let source = Source::new("a.rb", "def a\n  b(1)\n  c(2)\n  b(1)\n  d\nend\n");
    let on_line_4 = |lines| {
        let mutants = identify(&source, mutations_of(&source, lines).proposals).into_iter();
        mutants.filter(|m| m.position.line == 4).map(|m| m.id).collect::<Vec<_>>()
    };
    assert_eq!(on_line_4(Lines::All).len(), 2);
    assert_eq!(on_line_4(Lines::Only([4].into())), on_line_4(Lines::All));
}

#[test]
fn functions_are_named_as_in_ruby_documentation() {
    for (ruby, name) in [
        ("x = 1", None),
        ("def a = 1", Some("a")),
        ("module A; class B::C; def d? = e { 1 }; end; end", Some("A::B::C#d?")),
        ("class A; def self.b = 1; end", Some("A.b")),
        ("class A; class << self; def b = 1; end; end", Some("A.b")),
        ("module A; class_methods do def b = 1; end; end", Some("A.b")),
        ("A = Struct.new(:b) do def c = 1; end", Some("A#c")),
        ("class A; B = 1; end", Some("A")),
        ("A = Data.define(:b) do def c = 1; end", Some("A#c")),
        ("A = b do def c = 1; end", Some("c")),
        ("class A; b do def c = 1; end; end", Some("A#c")),
        ("class << a; class B; def c = 1; end; end", Some("B#c")),
    ] {
        assert_eq!(subject(ruby).mutants.last().unwrap().function.as_deref(), name, "{ruby}");
    }
}

#[test]
fn an_id_ignores_the_statements_and_heredocs_inside_its_own() {
    let id = |ruby: &str| {
        let mutants = subject(ruby).mutants.into_iter();
        Vec::from_iter(mutants.filter(|m| m.operator == "comparison").map(|m| m.id.0))
    };
    assert_eq!(id("if a == b then c end"), id("if a == b then d; e end"));
    assert_eq!(id("f(<<A,\na\nA\nb == c)"), id("f(<<A,\nz\nA\nb == c)"));
    assert_eq!(id("a == b"), id("a \\\n== b"));
    assert_ne!(id("f((a == b))"), id("g((a == b))"));
    assert_ne!(id("f(\"#{a == b}\")"), id("g(\"#{a == b}\")"));
    assert_eq!(id("a <=> b"), ["99ab99dd2788"]);
}
