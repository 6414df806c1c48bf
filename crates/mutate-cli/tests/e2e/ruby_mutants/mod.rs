//! Ruby's mutants, run by a real Ruby. These tests need `ruby` with Minitest.

use std::fs::File;

use serde_json::json;

use crate::checkout::{Checkout, Run};
use crate::schema;

fn gem(library: &str, assertions: &str) -> Checkout {
    let test = format!(
        "require 'minitest/autorun'\nrequire_relative '../lib/shapes'\n\
         class ShapesTest < Minitest::Test\n  def test_all\n{assertions}\n  end\nend\n"
    );
    Checkout::new(&[("lib/shapes.rb", library), ("test/shapes_test.rb", &test)])
}

const SHAPES: &str = r#"# frozen_string_literal: true
class Shapes
  def self.validates(*names, **options) = const_set(:RULE, [names, options])
  validates :a, if: :b

  def line = __LINE__
  def regrouped(a, b, c) = a && b && c

  def letter(name)
    <<~TEXT.strip
      Dear #{name}
    TEXT
  end

  def sorted(value)
    case value
    in [1, rest] then rest
    else 'other'
    end
  end

  def small(list)
    list.select do
      _1.itself # unchecked
      _1 < 3
    end
  end
end
__END__
1 + 1
"#;

#[test]
fn both_engines_agree_on_awkward_shapes() {
    let assertions = "s = Shapes.new
        assert_equal [[:a], { if: :b }], Shapes::RULE
        assert_equal 6, s.line
        assert_equal 1, s.regrouped(2, 3, 1)
        assert_equal \"Dear é\", s.letter('é')
        assert_equal 5, s.sorted([1, 5])
        assert s.sorted(0).frozen?
        assert_equal [1], s.small([1, 5])";
    let report =
        gem(&format!("\u{feff}{}", SHAPES.replace('\n', "\r\n")), assertions).agreed_report();
    let survivors = [
        "7: a -> true",
        "7: b -> true",
        "18: 'other' -> \"\"",
        "24: _1.itself -> nil",
        "25: < -> <=",
        "25: 3 -> 4",
    ];
    assert_eq!(report.with_status("survived"), survivors);
    let boundary = report.mutants().iter().find(|mutant| mutant["replacement"] == "<=").unwrap();
    assert_eq!(boundary["evidence"]["differed"], false, "{boundary:#}");
}

#[test]
fn the_built_in_parser_speaks_the_published_protocol() {
    let file = |path, text| json!({ "path": path, "text": text, "lines": [1] });
    let request = json!({ "version": 1, "files": [file("a.rb", "x = !y\nz"), file("b.rb", "(")] });
    schema::validate("adapter-request", &request).unwrap();

    let checkout = Checkout::new(&[("request.json", &request.to_string())]);
    let input = File::open(checkout.root.join("request.json")).unwrap();
    let reply = Run::of(checkout.mutate_command(&["adapter", "ruby"]).stdin(input)).report().json;
    schema::validate("adapter-reply", &reply).unwrap();
    assert_eq!(reply["files"][0]["mutants"].as_array().unwrap().len(), 1);
    assert_eq!(reply["files"][1]["error"]["line"], 1);
}

#[test]
fn another_parser_can_keep_the_ruby_runner() {
    let checkout = gem("LIMIT = 1\n", "assert_equal 1, LIMIT");
    let switch = json!({ "start": 8, "end": 9, "open": "(::MUTATE__.on(", "then": ") ? 7 : ", "close": ")" });
    let mutant =
        json!({ "start": 8, "end": 9, "replacement": "7", "operator": "lucky", "switch": switch });
    let reply =
        json!({ "version": 1, "files": [{ "path": "lib/shapes.rb", "mutants": [mutant] }] });
    let config =
        "[adapters.ruby]\nfiles = ['**/*.rb']\ncommand = ['cat', 'reply.json']\nrunner = 'ruby'\n";
    let report = checkout
        .write("reply.json", reply.to_string())
        .write("mutate.toml", config)
        .report(&["--all"]);
    assert_eq!(report.with_status("killed"), ["1: 1 -> 7"], "{:#}", report.json);
    assert!(report.mutants()[0]["killed_by"].as_str().unwrap().contains("test_all"));
}
