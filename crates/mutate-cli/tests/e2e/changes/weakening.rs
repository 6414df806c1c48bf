//! Changes to the tests alone: those that lose a kill fail, and the others are not charged.

use super::Line::{Bare, Missed};
use super::*;
use crate::checkout::Run;

const SINCE: [&str; 2] = ["--since", "main"];
const ADULT: &str = "pub fn adult(age: u8) -> bool {\n    age >= 18\n}\n";
const SHOP: &str = "def fee(weight) = weight * 4\n\ndef heavy?(weight) = weight > 20\n";

fn lost(report: &Report) -> Vec<String> {
    let lost = report
        .mutants()
        .iter()
        .filter(|it| it["lost_kill"].as_array().is_some_and(|it| !it.is_empty()));
    lost.map(|it| format!("{} by {}", it["replacement"], it["lost_kill"][0]).replace('"', ""))
        .collect()
}

fn minitest(body: &str) -> String {
    format!(
        "require 'minitest/autorun'\nrequire 'shop'\nclass FeeTest < Minitest::Test\n{body}end\n"
    )
}

#[test]
fn a_removed_assertion_fails_until_it_is_back_or_ignored() {
    let test = "#[test]\nfn comes_of_age() {\n    assert!(!demo::adult(17) && demo::adult(40));\n-    assert!(demo::adult(18));\n}\n";
    let checkout = krate(
        "",
        ADULT,
        &[("tests/age.rs", test), ("mutate.toml", "operators = ['comparison']\n")],
    );
    let report = checkout.report(&SINCE);
    report.assert_lines(&checkout, 1, &[("src/lib.rs", "age >= 18", Missed)]);
    assert_eq!(lost(&report), ["> by comes_of_age"]);
    let (id, line) = (
        report.mutants()[0]["id"].as_str().unwrap(),
        report.mutants()[0]["message"].as_str().unwrap(),
    );
    assert!(
        line.contains("comes_of_age") && line.ends_with("add a test that fails under this change"),
        "{line}"
    );
    assert!(checkout.mutate(&["show", id]).stdout.contains("comes_of_age"));
    assert_eq!(lost(&checkout.report(&["--since", "main", "--only", id])), lost(&report));

    assert_eq!(
        checkout.mutate(&["ignore", id, "--reason", "The law is unclear on birthdays."]).code,
        0
    );
    assert_eq!(checkout.report(&SINCE).code, 0);
}

#[test]
fn an_ignored_test_and_a_loosened_doctest_lose_their_kills() {
    let library = "/// ```
-/// assert_eq!(demo::double(4), 8);
+/// demo::double(4);
/// ```
pub fn double(n: u8) -> u8 { n * 2 }
pub fn next(n: u8) -> u8 { n + 1 }
#[cfg(test)]
mod tests {
    #[test]
+    #[ignore]
    fn counts() {
        assert_eq!(super::next(4), 5);
    }
}
";
    let checkout = krate("", library, &[("mutate.toml", "operators = ['arithmetic']\n")]);
    let lines = [("src/lib.rs", "n * 2", Missed), ("src/lib.rs", "n + 1", Missed)];
    checkout.report(&SINCE).assert_lines(&checkout, 1, &lines);
}

#[test]
fn a_skipped_test_loses_what_it_killed_and_old_debt_is_not_charged_in_any_shard() {
    let test =
        minitest("  def test_fee\n+    skip\n    assert_equal 12, fee(3)\n    heavy?(3)\n  end\n");
    let checkout = change(&[
        ("lib/shop.rb", SHOP),
        ("test/fee_test.rb", &test),
        ("mutate.toml", "operators = ['arithmetic', 'comparison']\n"),
    ]);
    let report = checkout.report(&SINCE);
    report.assert_lines(
        &checkout,
        1,
        &[("lib/shop.rb", "* 4", Missed), ("lib/shop.rb", "> 20", Bare)],
    );

    let shards = ["1", "2"].map(|part| {
        let path = checkout.scratch.path().join(part).display().to_string();
        checkout.mutate(&[
            "--since",
            "main",
            "--shard",
            &format!("{part}/2"),
            "--report",
            &format!("json={path}"),
        ]);
        path
    });
    let merged = checkout.report(&["merge", &shards[0], &shards[1]]);
    assert_eq!((merged.code, lost(&merged)), (1, lost(&report)));
}

#[test]
fn a_helper_a_fixture_and_the_runners_settings_can_each_lose_a_kill() {
    let spec = "describe 'fees' do\n  it('are right', :fees) { File.read(\"#{__dir__}/fixtures/weights.txt\").split.each { check(_1.to_i) } }\n  it('are heavy') { heavy?(1) }\nend\n";
    let helper =
        "require 'shop'\ndef check(weight)\n  expect(fee(weight)).to eq(weight * 4)\nend\n";
    let usual = [
        (".rspec", " -r helper\n"),
        ("spec/helper.rb", helper),
        ("spec/fixtures/weights.txt", "0\n3\n"),
    ];
    let loosened = helper.replace(
        "  expect(fee(weight)).to eq(weight * 4)",
        "-  expect(fee(weight)).to eq(weight * 4)\n+  fee(weight)",
    );
    for edit in [
        (".rspec", " -r helper\n+--tag ~fees\n"),
        ("spec/helper.rb", &loosened),
        ("spec/fixtures/weights.txt", "0\n-3\n"),
    ] {
        let files = usual.map(|file| if file.0 == edit.0 { edit } else { file });
        let others = [
            ("lib/shop.rb", SHOP),
            ("spec/fee_spec.rb", spec),
            ("mutate.toml", "operators = ['arithmetic']\n"),
        ];
        let checkout = change(&[&files[..], &others].concat());
        checkout.report(&SINCE).assert_lines(&checkout, 1, &[("lib/shop.rb", "* 4", Missed)]);
    }
}

#[test]
fn a_renamed_test_does_not_hide_a_loosened_helper() {
    let helper =
        "def check(weight)\n-  assert_equal weight * 4, fee(weight)\n+  fee(weight)\nend\n";
    let tests = minitest("  def test_fee = check(3)\n-  def test_a = pass\n+  def test_b = pass\n");
    let checkout = change(&[
        ("lib/shop.rb", SHOP),
        ("test/checks.rb", &format!("{helper}-LIMIT = 1\n")),
        ("test/fee_test.rb", &format!("require 'checks'\n{tests}")),
        ("mutate.toml", "operators = ['arithmetic']\n"),
    ]);
    checkout.report(&SINCE).assert_lines(&checkout, 1, &[("lib/shop.rb", "* 4", Missed)]);
}

#[test]
fn a_test_that_gains_a_row_and_a_name_is_compared_only_if_it_reaches_less() {
    let report = |insertion: &str| {
        let tests = minitest(&format!(
            "-  def test_one\n+  def test_two\n{insertion}-    [3].each {{ assert_equal(_1 * Shop::RATE, fee(_1)) }}\n\
             +    [3, 5].each {{ assert_equal(_1 * Shop::RATE, fee(_1)) }}\n  end\n"
        ));
        let library = format!("{SHOP}module Shop\n  autoload :RATE, 'rate'\nend\n");
        change(&[
            ("lib/shop.rb", &library),
            ("lib/rate.rb", "Shop::RATE = 2 * 2\n"),
            ("test/fee_test.rb", &tests),
            ("test/other_test.rb", "require 'shop'\nShop::RATE\n"),
            ("mutate.toml", "operators = ['arithmetic']\n"),
        ])
        .report(&SINCE)
    };
    let notices = report("").json["notices"].to_string();
    assert!(
        notices.contains("1 test still ran as at the base") && !notices.contains("still kill"),
        "{notices}"
    );
    let stubbed = report("+    define_singleton_method(:fee) { _1 * Shop::RATE }\n");
    assert_eq!(lost(&stubbed), ["/ by FeeTest#test_one"; 2]);
}

#[test]
fn tests_that_move_or_leave_with_their_code_lose_nothing() {
    let old = minitest(
        "  def test_fee = assert_equal(12, fee(3))\n  def test_heavy = assert(heavy?(30))\n",
    );
    let new = minitest("  def test_all = assert_equal([12], [3].map { fee(_1) })\n");
    let side = |sign: &str, text: &str| {
        String::from_iter(text.lines().map(|line| format!("{sign}{line}\n")))
    };
    let library = SHOP.replace("def heavy?", "-def heavy?");
    let checkout = change(&[
        ("lib/shop.rb", &library),
        ("test/fee_test.rb", &side("-", &old)),
        ("test/all_test.rb", &side("+", &new)),
    ]);
    let report = checkout.report(&SINCE);
    assert_eq!((report.code, report.mutants().len()), (0, 0), "{:#}", report.json);
    assert!(report.notices().contains(&"kills_kept"));
}

#[test]
fn a_new_test_costs_nothing_whatever_its_strings_hold() {
    let ruby = minitest(
        "  def test_fee = assert(fee(3))\n+  def test_text\n+    text = <<-END\n+skip\n+END\n+    assert text\n+  end\n",
    );
    let rust = "#[test]\nfn a() {\n    demo::adult(1);\n}\n+#[test]\n+fn b() {\n+    let text = r#\"\n+return;\n+\"#;\n+    assert!(text != \"\");\n+}\n";
    let gem = change(&[("lib/shop.rb", SHOP), ("test/fee_test.rb", &ruby)]);
    for checkout in [gem, krate("", ADULT, &[("tests/age.rs", rust)])] {
        let report = checkout.report(&SINCE);
        assert_eq!((report.code, &report.json["stats"]["builds"]), (0, &0.into()));
    }
}

#[test]
fn a_feature_whose_tests_are_red_neither_blocks_nor_hides_a_loss() {
    let library = "pub fn double(n: u8) -> u8 { n * 2 }
#[cfg(feature = \"old\")] pub fn next(n: u8) -> u8 { n + 1 }
#[cfg(feature = \"old\")] #[test] fn red() { panic!() }
#[test]
fn counts() {
    #[cfg(feature = \"old\")] assert_eq!(next(4), 5);
-    assert_eq!(double(4), 8);
}
";
    let config = [("mutate.toml", "operators = ['arithmetic']\n")];
    let checkout = krate("[features]\nold = []\n", library, &config);
    let report = checkout.report(&SINCE);
    report.assert_lines(&checkout, 1, &[("src/lib.rs", "n * 2", Missed)]);
    assert!(report.notices().contains(&"lost_kills_unchecked"));
}

#[test]
fn a_test_behind_a_feature_loses_its_kills_of_code_that_needs_none() {
    let library = "pub fn double(n: u8) -> u8 { n * 2 }
#[cfg(feature = \"more\")]
#[test]
fn doubles() {
-    assert_eq!(double(4), 8);
+    double(4);
}
";
    let config = [("mutate.toml", "operators = ['arithmetic']\n")];
    let checkout = krate("[features]\nmore = []\n", library, &config);
    checkout.report(&SINCE).assert_lines(&checkout, 1, &[("src/lib.rs", "n * 2", Missed)]);
}

#[test]
fn a_macro_that_writes_tests_can_be_loosened() {
    let tests = "macro_rules! case {
    ($name:ident, $age:expr) => {
        #[test]
        fn $name() {
-            assert!(demo::adult($age));
+            demo::adult($age);
        }
    };
}
case!(birthday, 18);
";
    let others = [("tests/age.rs", tests), ("mutate.toml", "operators = ['comparison']\n")];
    assert!(lost(&krate("", ADULT, &others).report(&SINCE)).contains(&"> by birthday".to_owned()));
}

#[test]
fn a_module_of_tests_can_be_loosened() {
    let fees =
        "module Fees\n  def test_fee\n-    assert_equal 12, fee(3)\n+    fee(3)\n  end\nend\n";
    let checkout = change(&[
        ("lib/shop.rb", SHOP),
        ("test/fees.rb", fees),
        ("test/fee_test.rb", &minitest("  require 'fees'\n  include Fees\n")),
        ("mutate.toml", "operators = ['arithmetic']\n"),
    ]);
    checkout.report(&SINCE).assert_lines(&checkout, 1, &[("lib/shop.rb", "* 4", Missed)]);
}

#[test]
fn a_red_base_gives_a_notice() {
    let test = minitest("  def test_fee\n-    assert_equal 13, fee(3)\n+    fee(3)\n  end\n");
    let report = change(&[("lib/shop.rb", SHOP), ("test/fee_test.rb", &test)]).report(&SINCE);
    assert_eq!(report.code, 0);
    assert!(report.notices().contains(&"lost_kills_unchecked"));
}

fn weakened(prelude: &str, others: &str) -> Checkout {
    let test = format!(
        "  def test_fee\n{prelude}\n-    assert_equal 12, fee(3)\n+    fee(3)\n  end\n{others}"
    );
    let config = ("mutate.toml", "operators = ['arithmetic']\n");
    change(&[("lib/shop.rb", SHOP), ("test/fee_test.rb", &minitest(&test)), config])
}

#[test]
fn a_comparison_that_the_machine_prevents_blocks() {
    let checkout = weakened("", "");
    let run = Run::of(checkout.mutate_command(&["--format=json"]).env("PATH", "/nowhere"));
    assert_eq!((run.code, run.report().blocked()), (2, vec!["environment"]));

    std::fs::create_dir_all(&checkout.cache).unwrap();
    let script = r#"mount -t tmpfs -o size=200k small "$MUTATE_CACHE_DIR" && "$0" --format json"#;
    let mut small = checkout.command("unshare");
    small.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_mutate")]);
    let run = Run::of(&mut small);
    assert_eq!((run.code, run.report().blocked()), (2, vec!["environment"]), "{}", run.stderr);
}

#[test]
fn a_base_that_does_not_build_passes_and_the_last_line_says_so() {
    let library = "pub fn double(n: u8) -> u8 { n * 2 }\n#[test]\nfn doubles() {\n-    assert_eq!(double(4), \"8\");\n+    double(4);\n}\n";
    let run = krate("", library, &[]).mutate(&[]);
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert!(run.stdout.lines().last().unwrap().contains("base does not build"), "{}", run.stdout);
}

#[test]
fn one_red_test_at_the_base_leaves_the_others_to_be_compared() {
    let checkout = weakened("", "  def test_year\n-    flunk\n+    pass\n  end\n");
    checkout.report(&SINCE).assert_lines(&checkout, 1, &[("lib/shop.rb", "* 4", Missed)]);
}

/// The `setup` runs as each copy is made: first the base's, and then the change's.
#[test]
fn stashing_the_change_during_the_run_hides_no_loss() {
    let checkout = weakened("", "");
    let (root, sign) = (checkout.root.display(), checkout.scratch.path().join("stashed"));
    let settings = "operators = ['arithmetic']\n[sandbox]\nconfine = false\nsetup = ['sh', 'turn']";
    let git = format!("git -C '{root}' -c user.name=a -c user.email=a@example.com stash");
    let turn = format!(
        "if mkdir {sign:?}; then {git} -q; elif ! grep -q assert_equal test/fee_test.rb; then {git} pop -q || true; fi"
    );
    checkout.write("mutate.toml", settings).write("turn", turn);
    checkout.git(&["add", "mutate.toml", "turn"]);
    checkout.git(&["commit", "-qm", "Settings"]);
    let report = checkout.report(&["--since", "HEAD", "-j1"]);
    report.assert_lines(&checkout, 1, &[("lib/shop.rb", "* 4", Missed)]);
    assert!(sign.exists());
}

#[test]
fn a_candidate_that_is_only_slow_or_is_undecided_is_not_taken_for_a_kept_kill() {
    let slow = weakened("    sleep 0.4 unless fee(3) == 12", "");
    slow.report(&SINCE).assert_lines(&slow, 1, &[("lib/shop.rb", "* 4", Missed)]);

    let flaky = "+  def test_flaky = assert(fee(3) == 12 && rand < 0.5)\n";
    let report = weakened("", flaky).report(&SINCE);
    assert!(report.code != 0 && !report.notices().contains(&"kills_kept"), "{:#}", report.json);
}
