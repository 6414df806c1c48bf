//! Nothing that a change does to its own gate turns a failure into a pass.

use super::{gem, krate};
use crate::checkout::Checkout;

const LIBRARY: &str =
    "module Shop\n-  def self.bulk?(n) = n > 0\n+  def self.bulk?(n) = n >= 10\nend\n";
const NOTHING: &str = "import json, sys\njson.dump({'version': 1, 'files': [{'path': f['path']} for f in json.load(sys.stdin)['files']]}, sys.stdout)\n";

/// For each key, a value that would clear the change, or that helps to.
const SETTINGS: &[(&str, &str)] = &[
    ("", "threshold = 0"),
    ("", "include = ['test']"),
    ("", "exclude = ['lib']"),
    ("", "operators = ['shift']"),
    ("", "new-ignores = 'allow'"),
    ("limits", "time = '1ms'"),
    ("limits", "memory = '1KiB'"),
    ("limits", "output = '1B'"),
    ("limits", "cache-size = '1B'"),
    ("sandbox", "confine = false"),
    ("sandbox", "env = { A = 'b' }"),
    ("sandbox", "setup = ['true']"),
    ("rust", "skip-features = ['a']"),
    ("ruby", "test-command = ['grep', '-q', '= n >= 10$', 'lib/shop.rb']"),
    ("adapters.other", "files = ['lib']\ncommand = ['python3', 'nothing.py']\nrunner = 'ruby'"),
];

fn configure(checkout: &Checkout, settings: &[(&str, &str)]) {
    let table = |same: &[(&str, &str)]| {
        let head = if same[0].0.is_empty() { String::new() } else { format!("[{}]\n", same[0].0) };
        same.iter().fold(head, |text, (_, line)| text + line + "\n")
    };
    checkout
        .write("mutate.toml", settings.chunk_by(|a, b| a.0 == b.0).map(table).collect::<String>());
}

#[test]
fn no_mix_of_settings_and_marks_clears_an_untested_change() {
    let checkout = gem(LIBRARY, "assert Shop.bulk?(50)", &[("nothing.py", NOTHING)]);
    let (source, mut random) = (checkout.read("lib/shop.rb"), fastrand::Rng::with_seed(12));
    for _ in 0..16 {
        let settings: Vec<_> = SETTINGS.iter().copied().filter(|_| random.u8(..3) == 0).collect();
        configure(&checkout, &settings);
        checkout.write(
            "lib/shop.rb",
            if random.bool() { format!("# @generated\n{source}") } else { source.clone() },
        );
        let report = checkout.report(&[]);
        assert_eq!(report.code, 1, "{settings:?}: {:#}", report.json["blocked"]);
    }
}

#[test]
fn each_loosening_applies_once_it_is_accepted() {
    let checkout = gem(LIBRARY, "assert Shop.bulk?(50)", &[("nothing.py", NOTHING)]);
    for setting in &SETTINGS[SETTINGS.len() - 2..] {
        configure(&checkout, &[*setting]);
        let held = checkout.report(&[]);
        assert_eq!(
            (held.code, held.notices().contains(&"policy_loosened")),
            (1, true),
            "{setting:?}"
        );
        assert_eq!(checkout.report(&["--accept-policy-change"]).code, 0, "{setting:?}");
    }
}

#[test]
fn change_that_edits_its_adapter_needs_a_review() {
    let config = "[adapters.other]\nfiles = ['lib']\ncommand = ['python3', './nothing.py']\nrunner = 'ruby'\n";
    let checkout = gem(
        LIBRARY,
        "",
        &[("nothing.py", &format!("{NOTHING}+# Edited.\n")), ("mutate.toml", config)],
    );
    assert_eq!(checkout.report(&[]).blocked(), ["needs_review"]);
}

#[test]
fn header_mark_manifest_or_move_takes_no_source_out() {
    let body = "pub fn bulk(n: i64) -> bool {\n-    n > 0\n+    n >= 10\n}\n";
    let marked = format!("struct A;\n+#[automatically_derived]\nimpl A {{\n{body}}}\n");
    for (manifest, library, other) in [
        ("", &*format!("+// @generated\n{body}"), ("README", "a\n")),
        ("", &marked, ("README", "a\n")),
        ("", body, (".cargo-checksum.json", "+{}\n")),
        ("+[package.metadata]\n+cargo-fuzz = true\n", body, ("README", "a\n")),
    ] {
        let checkout = krate(manifest, library, &[other]);
        let held = checkout.report(&["list"]);
        assert!(
            !held.mutants().is_empty() && held.notices().contains(&"policy_loosened"),
            "{library}"
        );
        assert_eq!(
            checkout.report(&["list", "--accept-policy-change"]).places(),
            [""; 0],
            "{library}"
        );
    }
    let kept = krate("", &marked.replace("+#", "#"), &[]).report(&["list"]);
    assert_eq!((kept.places().len(), &kept.json["unjudged_lines"]), (0, &1.into()));

    let checkout =
        gem(&format!("{}{LIBRARY}", "# Words.\n".repeat(9)), "", &[("vendor/.keep", "\n")]);
    checkout.git(&["mv", "lib/shop.rb", "vendor"]);
    assert_eq!(checkout.report(&["list"]).places(), ["vendor/shop.rb:11"]);
}

#[test]
fn settings_that_keep_a_line_from_being_built_clear_nothing() {
    let library = "// Demo.\n+#[cfg(not(quiet))] pub fn add(n: u32) -> u32 { n + 2 }\n";
    let config = "operators = ['arithmetic']\n+[sandbox]\n+env = { RUSTFLAGS = '--cfg quiet' }\n";
    let report = krate("", library, &[("mutate.toml", config)]).report(&[]);
    assert_eq!((report.code, report.with_status("uncovered").len()), (1, 1));
}
