//! `mutate explain`, and what the hook makes of it.

use serde_json::{Value, json};

use super::{assert_has, fed};
use crate::changes::{gem, krate};
use crate::checkout::{Checkout, Run};

const RUST: &str = "// Prices.
+pub fn fee(n: u32) -> u32 { n - 1 }
+pub fn is_bulk(n: u32) -> bool { n >= 10 }
+pub struct Opaque(pub u32);
+pub fn wrap(it: Opaque) -> Opaque { Opaque(it.0 + 2) }
+pub fn idle(n: u32) -> u32 { n * 3 }
#[test] fn bulk() { let _ = (fee(10), wrap(Opaque(1))); assert!(!is_bulk(1) && is_bulk(50)); }
";
const RUBY: &str = "module Shop
+  def self.fee(n) = n - 1
+  def self.bulk?(n) = n >= 10
+  def self.idle(n) = n * 3
+  def self.echo(text) = text + \"\\e[2J\"
end
";
const RUBY_TEST: &str = "Shop.fee(10); Shop.echo('s3cret' * 500); assert_equal [false, true], [1, 50].map { Shop.bulk?(_1) }";
const CONFIG: (&str, &str) = ("mutate.toml", "operators = ['arithmetic', 'comparison']\n");

fn id(checkout: &Checkout, line: u32, replacement: &str) -> String {
    let listed = checkout.report(&["list"]);
    let is_it = |it: &&Value| it["line"] == line && it["replacement"] == replacement;
    listed.mutants().iter().find(is_it).expect(replacement)["id"].as_str().unwrap().to_owned()
}

#[track_caller]
fn check(checkout: &Checkout, line: u32, replacement: &str, case: &str, words: &str) -> Value {
    let seen = checkout.report(&["explain", &id(checkout, line, replacement)]).json;
    assert_eq!(seen["case"], case, "{seen:#}");
    assert_has(seen["summary"].as_str().unwrap(), words);
    seen
}

#[test]
fn rust_survivors_come_with_the_values_that_have_debug() {
    let checkout = krate("", RUST, &[CONFIG]);
    check(&checkout, 2, "+", "unchecked_result", "calls `fee(10)`: 11 with the mutant, 9 without");
    check(&checkout, 3, ">", "missing_input", "`n` was 1 and 50, never 10");
    check(&checkout, 6, "/", "unreached", "No test reaches");
    let opaque = checkout.mutate(&["explain", &id(&checkout, 5, "-")]);
    assert_has(&opaque.stdout, "fails with the mutant");
}

#[test]
fn ruby_survivors_come_with_bounded_values_that_stay_text_and_are_not_saved() {
    let checkout = gem(RUBY, RUBY_TEST, &[CONFIG]);
    checkout.write("mutate.toml", "operators = ['arithmetic', 'comparison', 'string']\n");
    check(&checkout, 2, "+", "unchecked_result", "fee(10)`: 11 with the mutant, 9 without");
    check(&checkout, 3, ">", "missing_input", "`n` was 1 and 50, never 10");
    let shown = checkout.mutate(&["explain", &id(&checkout, 5, "\"\"")]).stdout;
    assert!(shown.contains("s3cret") && !shown.contains('\u{1b}') && shown.len() < 3000, "{shown}");
    let mut search = checkout.command("grep");
    assert_eq!(Run::of(search.args(["-rl", "s3crets3cret"]).arg(&checkout.cache)).stdout, "");
}

#[test]
fn a_boundary_is_named_only_for_a_mutant_that_it_would_kill() {
    let library = "+def past?(age) = age.strip.to_i <= 0\n";
    let checkout = gem(library, "refute past?('60')", &[]);
    let summary = |operator: &str| {
        let listed = checkout.report(&["list"]);
        let mutant = listed.mutants().iter().find(|it| it["operator"] == operator).unwrap();
        checkout.report(&["explain", mutant["id"].as_str().unwrap()]).json["summary"].to_string()
    };
    assert_has(&summary("comparison"), "was 60, never 0");
    assert_has(&summary("chain"), "`age.strip.to_i` was 60;");
}

#[test]
fn the_best_file_for_a_test_is_one_that_the_change_edits() {
    let old = "require 'minitest/autorun'\nrequire 'shop'\nclass OldTest < Minitest::Test
        3.times { |n| define_method(\"test_#{n}\") { fee(n) } }\nend\n";
    let new = "+require 'minitest/autorun'\n+require 'shop'\n+class NewTest < Minitest::Test\n+def test_a = fee(1)\n+end\n";
    let files = [("test/old_test.rb", old), ("test/new_test.rb", new), CONFIG];
    let report = gem("-def fee(n) = n\n+def fee(n) = n - 1\n", "pass", &files).report(&[]);
    assert_eq!(report.mutants()[0]["advice"]["test_file"], "test/new_test.rb");
}

#[test]
fn hook_gives_the_values_and_refuses_an_agents_ignore_of_what_matters() {
    let checkout = gem(RUBY, RUBY_TEST, &[CONFIG]);
    let event = json!({ "cwd": checkout.root, "stop_hook_active": false }).to_string();
    let stop = || fed(&mut checkout.mutate_command(&["hook"]), &event);
    assert_has(&stop().stderr, "11 with the mutant, 9 without");

    for (line, replacement) in [(2, "+"), (3, ">"), (4, "/")] {
        let id = id(&checkout, line, replacement);
        assert_eq!(
            checkout.mutate(&["ignore", &id, "--reason", "It is not worth testing."]).code,
            0
        );
    }
    let refused = stop();
    assert_eq!(refused.code, 2, "{}", refused.stdout);
    assert_has(&refused.stderr, "No test reaches it.");
    assert_has(&refused.stderr, "11 with the mutant, 9 without");
    assert!(!refused.stderr.contains("shop.rb:3"), "{}", refused.stderr);
}
