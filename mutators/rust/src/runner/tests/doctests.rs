//! Reading what rustdoc reported, and what it left behind.

use expect_test::expect;
use mutate_testbed::Scene;

use crate::runner::doctests::collect;

fn collected(files: &[(&str, &str)], report: &str) -> Option<String> {
    let scene = Scene::new(files);
    let doctests = collect(&scene.root, &report.replace("$KEPT", scene.root.as_str()))?;
    let lines = doctests.iter().map(|(key, it)| format!("{key} {:?} {:?}\n", it.place(), it.form));
    Some(scene.portable(lines.collect::<String>()))
}

#[test]
fn a_report_tells_which_doctests_run_and_from_which_binary() {
    let report = "
running 9 tests
test src/a.rs - twice (line 20) ... FAILED
test src/a.rs - twice (line 9) ... FAILED
test src/a.rs - panics (line 9) ... ok
test src/a.rs - unrun (line 30) - compile ... ok
test src/a.rs - refused (line 4) - compile fail ... FAILED
test src/a.rs - broken (line 5) ... FAILED
test src/a.rs - left (line 6) ... ignored
test src/a.rs - lost (line 3) ... ok
test other ... ok

---- src/a.rs - twice (line 20) stdout ----
mutate kept $KEPT/src_a_rs_20_0/rust_out
more

---- src/a.rs - twice (line 9) stdout ----
mutate kept $KEPT/src_a_rs_9_0/rust_out

---- src/a.rs - refused (line 4) stdout ----
Some expected error codes were not found

---- src/a.rs - broken (line 5) stdout ----
error: no";
    let folders = ["20_0", "9_0", "9_1", "30_0"].map(|end| format!("src_a_rs_{end}/rust_out"));
    let mut files: Vec<_> = folders.iter().map(|path| (path.as_str(), "")).collect();
    files.push(("src_a_rs_3_0/other", ""));
    expect![[r#"
        src/a.rs - broken #0000 Some(("src/a.rs", 5)) Compiles(Some("error: no"))
        src/a.rs - lost #0000 Some(("src/a.rs", 3)) Compiles(None)
        src/a.rs - panics #0000 Some(("src/a.rs", 9)) Runs { binary: "<checkout>/src_a_rs_9_1/rust_out", pick: None, should_panic: true }
        src/a.rs - refused #0000 Some(("src/a.rs", 4)) Compiles(None)
        src/a.rs - twice #0000 Some(("src/a.rs", 9)) Runs { binary: "<checkout>/src_a_rs_9_0/rust_out", pick: None, should_panic: false }
        src/a.rs - twice #0001 Some(("src/a.rs", 20)) Runs { binary: "<checkout>/src_a_rs_20_0/rust_out", pick: None, should_panic: false }
        src/a.rs - unrun #0000 Some(("src/a.rs", 30)) Compiles(None)
    "#]].assert_eq(&collected(&files, report).unwrap());
}

const LIST: &str = r#"RUSTDOC_DOCTEST_RUN_NB_TEST new_doctest(
"a.rs - left (line 1)", true, "a.rs", 1, false, false,
new_doctest(
"a.rs - unrun (line 2)", false, "a.rs", 2, true, false,
new_doctest(
"a.rs - panics (line 3)", false, "a.rs", 3, false, true,
rest"#;

#[test]
fn a_merged_binarys_source_lists_its_doctests() {
    let files = [("merged-1/list", LIST), ("other/list", "")];
    expect![[r#"
        a.rs - panics #0000 Some(("a.rs", 3)) Runs { binary: "<checkout>/merged-1/rust_out", pick: Some(2), should_panic: true }
        a.rs - unrun #0000 Some(("a.rs", 2)) Compiles(None)
    "#]].assert_eq(&collected(&files, "").unwrap());
}

#[test]
fn a_list_in_an_unknown_form_is_not_guessed_at() {
    let unknown =
        [&LIST.replace("RUSTDOC", ""), &LIST.replace("true", "1"), "RUSTDOC_DOCTEST_RUN_NB_TEST"];
    for list in unknown {
        assert_eq!(collected(&[("merged-1/list", list)], "test result: ok"), None, "{list}");
    }
}

#[test]
fn no_doctests_is_an_answer_only_if_rustdoc_finished() {
    assert_eq!(collected(&[], "test result: ok. 0 passed").as_deref(), Some(""));
    assert_eq!(collected(&[], "all doctests ran in 1s").as_deref(), Some(""));
    assert_eq!(collected(&[], "error: no"), None);
}
