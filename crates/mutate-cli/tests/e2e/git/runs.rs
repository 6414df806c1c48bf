//! Whole runs in checkouts that are not the plain kind.

use std::fs::{self, File};

use crate::checkout::{Checkout, Report, Run};

const MANIFEST: &str = "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
const LIBRARY: &str = "pub fn is_adult(age: u32) -> bool {\n    age >= 18\n}\n";

fn test(body: &str) -> String {
    format!("use demo::is_adult;\n\n#[test]\nfn ages() {{\n    {body}\n}}\n")
}

#[test]
fn index_of_a_linked_worktree_is_judged_from_a_subfolder() {
    let mut checkout = Checkout::new(&[("shop/Cargo.toml", MANIFEST), ("shop/src/lib.rs", "")]);
    checkout.commit().git(&["worktree", "add", "-q", "-b", "change", "../linked"]);
    checkout.root.set_file_name("linked");
    checkout.write("shop/src/lib.rs", LIBRARY);
    checkout.write("shop/tests/ages.rs", test("assert!(is_adult(40) && !is_adult(4));"));
    checkout.git(&["add", "-A"]);

    checkout.write("shop/src/lib.rs", format!("not Rust\n{LIBRARY}"));
    checkout.write("shop/tests/ages.rs", test("assert!(is_adult(18) && !is_adult(17));"));
    checkout.write("shop/tests/untracked.rs", test("assert!(is_adult(0));"));

    let report = checkout.report(&["--staged", "-C", "shop/src"]);
    assert_eq!(report.code, 1, "{:#}", report.json["blocked"]);
    assert!(report.with_status("survived").contains(&"2: >= -> >".to_owned()));
    assert!(report.with_status("killed").contains(&"2: >= -> <".to_owned()));
    assert!(report.mutants().iter().all(|mutant| mutant["path"] == "shop/src/lib.rs"));
}

#[test]
fn output_redirected_into_the_checkout_is_no_edit() {
    let checkout = Checkout::krate("");
    checkout.write("report.json", "").write("run.log", "").branch().write("src/lib.rs", LIBRARY);
    checkout.write("tests/ages.rs", test("assert!(is_adult(18) && !is_adult(17));"));
    let create = |name| File::create(checkout.root.join(name)).unwrap();

    let mut command = checkout.mutate_command(&["-v", "--format", "json"]);
    let code = Run::of(command.stdout(create("report.json")).stderr(create("run.log"))).code;
    let json = serde_json::from_slice(&fs::read(checkout.root.join("report.json")).unwrap());
    let report = Report { code, json: json.unwrap() };
    assert_eq!((report.code, report.blocked()), (0, vec![]));
    assert_ne!(checkout.read("run.log"), "");
}
