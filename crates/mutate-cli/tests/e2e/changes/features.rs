//! Lines and tests behind Cargo features, with no config.

use super::Line::{Caught, Missed, Unscored};
use super::{MANIFEST, change, krate};

const LIB: &str = "src/lib.rs";
const ARITHMETIC: (&str, &str) = ("mutate.toml", "operators = ['arithmetic']\n");

#[test]
fn every_way_to_lie_behind_a_feature_is_judged_in_one_set() {
    let manifest = "[features]\nitem = []\nstep = []\nfile = []\nwrapped = []\nbranch = []\ntool = []\nbroken = []
[[bin]]\nname = 'tool'\npath = 'src/tool.rs'\nrequired-features = ['tool']\n";
    let library = r#"#[cfg(feature = "broken")] const _: u8 = "no";
macro_rules! cfg_wrapped { ($($item:item)*) => { $(#[cfg(feature = "wrapped")] $item)* } }
macro_rules! cfg_if { (if #[cfg($on:meta)] { $($a:item)* } else { $($b:item)* }) => { $(#[cfg($on)] $a)* $(#[cfg(not($on))] $b)* } }
cfg_wrapped! { mod inner; }
#[cfg(feature = "file")] mod file;
+#[cfg(feature = "item")] pub fn item(n: u32) -> u32 { n + 2 }
+#[cfg(all(windows, feature = "broken"))] pub fn elsewhere(n: u32) -> u32 { n + 3 }
cfg_if! { if #[cfg(feature = "branch")] {
+    pub fn branch(n: u32) -> u32 { n + 4 }
} else {} }
pub fn step(n: u32) -> u32 {
+    #[cfg(feature = "step")] let n = n + 5;
    n
}
+#[cfg(feature = "item")] #[test] fn items() { assert_eq!(item(5), 7); }
"#;
    let tested = "// A module.\n+pub fn f(n: u32) -> u32 { n + 6 }\n+#[test] fn t() { assert_eq!(f(7), 13); }\n";
    let tool = "fn main() {\n+    println!(\"{}\", std::env::args().len() + 7);\n}\n";
    let others =
        [ARITHMETIC, ("src/inner.rs", tested), ("src/file.rs", tested), ("src/tool.rs", tool)];
    let checkout = krate(manifest, library, &others);
    let report = checkout.report(&[]);
    report.assert_lines(
        &checkout,
        1,
        &[
            (LIB, "n + 2", Caught),
            (LIB, "n + 3", Unscored),
            (LIB, "n + 4", Missed),
            (LIB, "n + 5", Missed),
            ("src/inner.rs", "n + 6", Caught),
            ("src/file.rs", "n + 6", Caught),
            ("src/tool.rs", "+ 7", Missed),
        ],
    );
    assert_eq!(report.json["unjudged_lines"], 1);
    let baselines =
        report.json["controls"].as_array().unwrap().iter().filter(|it| it["kind"] == "baseline");
    assert_eq!(baselines.count(), 1);
}

#[test]
fn features_that_exclude_each_other_get_a_build_each() {
    let library = r#"#[cfg(feature = "fast")] pub fn rate(n: u32) -> u32 {
+    n + 2
-    n
}
#[cfg(feature = "exact")] pub fn rate(n: u32) -> u32 {
+    n + 3
-    n
}
+#[cfg(not(any(feature = "fast", feature = "exact")))] pub fn rate(n: u32) -> u32 { n + 4 }
#[test] fn grows() { assert!(rate(5) > 5); }
"#;
    let checkout =
        krate("[features]\ndefault = ['fast']\nfast = []\nexact = []\n", library, &[ARITHMETIC]);
    let lines = ["n + 2", "n + 3", "n + 4"].map(|text| (LIB, text, Caught));
    checkout.report(&[]).assert_lines(&checkout, 0, &lines);
}

#[test]
fn tests_behind_a_feature_have_their_say_unless_they_cannot_run() {
    let library = r#"+pub fn tested(n: u32) -> u32 { n + 2 }
+pub fn untested(n: u32) -> u32 { n + 3 }
+#[cfg(feature = "slow")] #[test] fn checks() { assert_eq!(tested(5), 7); }
+#[cfg(feature = "cuda")] #[test] fn on_a_card() { absent(); }
"#;
    let checkout = krate("[features]\nslow = []\ncuda = []\n", library, &[ARITHMETIC]);
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[(LIB, "n + 2", Caught), (LIB, "n + 3", Missed)]);
    assert!(report.notices().contains(&"feature_tests_left_out"));
}

#[test]
fn set_that_does_not_build_blocks_until_the_base_skips_it() {
    let library = r#"#![cfg_attr(feature = "nightly", feature(test))]
#[cfg(feature = "cuda")] compile_error!("needs a card");
+#[cfg(feature = "cuda")] pub fn kernel(n: u32) -> u32 { n + 2 }
+#[cfg(feature = "nightly")] pub fn unstable(n: u32) -> u32 { n + 3 }
"#;
    let checkout = krate("[features]\ncuda = []\nnightly = []\n", library, &[ARITHMETIC]);
    checkout.write("mutate.toml", format!("{}[rust]\nskip-features = ['cuda']", ARITHMETIC.1));
    let report = checkout.report(&[]);
    assert_eq!(
        (report.blocked(), report.notices().contains(&"policy_loosened")),
        (vec!["build_failed"], true)
    );
    assert!(
        report.json["blocked"][0]["message"].as_str().unwrap().contains("`rust.skip-features`")
    );
    let accepted = checkout.mutate(&["--accept-policy-change"]);
    assert!(
        accepted.code == 0 && accepted.stdout.ends_with("; 2 lines of logic not judged\n"),
        "{}",
        accepted.stdout
    );
}

#[test]
fn member_is_built_alone_where_another_would_turn_its_feature_on() {
    let user = MANIFEST.replace("demo", "user")
        + "[dependencies]\ndemo = { path = '../demo', features = ['std'] }\n";
    let library = "// Demo.\n+#[cfg(not(feature = \"std\"))] pub fn bare(n: u32) -> u32 { n + 2 }
+#[cfg(not(feature = \"std\"))] #[test] fn checks() { assert_eq!(bare(5), 7); }\n";
    let checkout = change(&[
        ARITHMETIC,
        ("Cargo.toml", "[workspace]\nmembers = ['demo', 'user']\nresolver = '2'\n"),
        ("demo/Cargo.toml", &format!("{MANIFEST}[features]\nstd = []\n")),
        ("demo/src/lib.rs", library),
        ("user/Cargo.toml", &user),
        ("user/src/lib.rs", "// User.\n"),
    ]);
    checkout.report(&[]).assert_lines(&checkout, 0, &[("demo/src/lib.rs", "n + 2", Caught)]);
}

#[test]
fn a_set_that_is_broken_is_no_news_once_the_set_beside_it_has_killed_the_mutant() {
    for (good, broken) in [("a", "b"), ("b", "a")] {
        let library = format!(
            r#"+fn rate(n: u32) -> u32 {{ n + 2 }}
pub fn outer(n: u32) -> u32 {{ rate(n) }}
+#[cfg(feature = "{good}")] #[test] fn good() {{ assert_eq!(outer(5), 7); }}
+#[cfg(feature = "{broken}")] #[test] fn broken() {{ let _: u8 = "no"; }}
"#
        );
        let checkout = krate("[features]\na = []\nb = []\n", &library, &[ARITHMETIC]);
        let report = checkout.report(&[]);
        report.assert_lines(&checkout, 0, &[(LIB, "n + 2", Caught)]);
        assert!(!report.notices().contains(&"feature_tests_left_out"), "{good}");
    }
}

#[test]
fn code_behind_a_build_scripts_option_or_without_debug_assertions_is_judged() {
    let script = r#"fn main() {
    if std::env::var_os(format!("CARGO_FEATURE_{}", "BULK")).is_some() {
        println!("cargo::rustc-cfg=has_bulk");
    }
}
"#;
    let library = "pub fn name() {}
+#[cfg(has_bulk)] pub fn bulk(n: u32) -> u32 { n + 2 }
+#[cfg(has_bulk)] #[test] fn bulks() { assert_eq!(bulk(5), 7); }
+#[cfg(not(debug_assertions))] pub fn fast(n: u32) -> u32 { n + 3 }
+#[cfg(has_nothing)] pub fn never(n: u32) -> u32 { n + 4 }
";
    let checkout = krate("[features]\nbulk = []\n", library, &[("build.rs", script), ARITHMETIC]);
    let lines = [(LIB, "n + 2", Caught), (LIB, "n + 3", Missed), (LIB, "n + 4", Unscored)];
    checkout.report(&[]).assert_lines(&checkout, 1, &lines);
}

#[test]
fn an_unrelated_feature_is_named_and_not_built_unless_the_users_own_tests_built_it() {
    let library = r#"+fn rate(n: u32) -> u32 { n + 2 }
pub fn outer(n: u32) -> u32 { rate(n) }
#[cfg(feature = "more")] #[test] fn far() { assert_eq!(outer(5), 7); }
"#;
    let checkout = krate("[features]\nmore = []\n", library, &[ARITHMETIC]);
    let report = checkout.report(&[]);
    report.assert_lines(&checkout, 1, &[(LIB, "n + 2", Missed)]);
    assert!(report.json["notices"].to_string().contains(r#"features = [\"more\"]"#));

    let mut cargo = std::process::Command::new("cargo");
    cargo.args(["test", "--no-run", "--features=more"]).env_remove("CARGO_TARGET_DIR");
    assert!(cargo.current_dir(&checkout.root).output().unwrap().status.success());
    checkout.report(&[]).assert_lines(&checkout, 0, &[(LIB, "n + 2", Caught)]);
}
