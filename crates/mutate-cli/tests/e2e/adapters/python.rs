//! The adapter in `examples/python-adapter`. These tests need `python3`.

use serde_json::Value;

use crate::checkout::{Checkout, Report, Run};

fn example() -> Checkout {
    Checkout::example("python-adapter")
}

fn field<'a>(report: &'a Report, name: &str) -> Vec<&'a Value> {
    assert_eq!(report.blocked(), [""; 0], "{:#}", report.json["blocked"]);
    report.mutants().iter().map(|mutant| &mutant[name]).collect()
}

#[test]
fn the_example_has_two_survivors_even_with_warm_bytecode() {
    let checkout = example();
    let mut warm = checkout.command("python3");
    assert_eq!(Run::of(warm.args(["-m", "py_compile", "shipping.py"])).code, 0);
    let report = checkout.report(&["--all"]);
    assert_eq!(field(&report, "path"), ["shipping.py"; 7]);
    assert_eq!(report.with_status("survived"), ["5: >= -> >", "5: 5000 -> 5001"]);
    assert_eq!((report.with_status("killed").len(), report.code), (5, 1));
}

#[test]
fn a_file_gives_the_same_mutants_however_it_was_saved() {
    let checkout = example();
    let listed = |bytes: &[u8]| {
        let report = checkout.write("shipping.py", bytes).report(&["list", "--all"]);
        ["id", "line", "column", "original"]
            .map(|name| Value::from_iter(field(&report, name).into_iter().cloned()))
    };
    let clean = listed(b"# e\nx = len('e') + 1\n");
    assert_eq!(clean[3], Value::from(["+", "1"]));
    assert_eq!(listed("\u{feff}# é\r\nx = len('e') + 1 # é".as_bytes()), clean);
    assert_eq!(listed(b"# coding: latin-1 \xe9\nx = len('e') + 1\n"), clean);
}

#[test]
fn staged_content_is_what_the_adapter_sees() {
    let checkout = example();
    checkout.commit().write("new.py", "x = 1\n").git(&["add", "new.py"]);
    let report = checkout.write("new.py", "not python (").report(&["list", "--staged"]);
    assert_eq!(field(&report, "replacement"), ["2"]);

    let report = checkout.report(&["list", "--since", "main"]);
    assert_eq!(report.blocked(), ["parse_error"]);
}

#[test]
fn an_edit_that_the_adapter_cannot_parse_is_unviable() {
    let checkout = example();
    let adapter = checkout.read("tools/adapter.py");
    checkout.write("tools/adapter.py", adapter.replace(r#""+", "-""#, r#""+", "+*""#));
    checkout.write("shipping.py", "def cost(total, kilos):\n    return total + kilos\n");
    checkout.write("tests/test_shipping.py", "from shipping import cost\nimport unittest\nclass T(unittest.TestCase):\n    def test(self): cost(1, 2)\n");
    let report = checkout.report(&["--all"]);
    assert_eq!(report.with_status("unviable"), ["2: + -> +*"], "{:#}", report.json);
}
