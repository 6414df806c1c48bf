use mutate_testbed::{Scene, write};
use serde_json::{Value, json};

use crate::runner::messages::{Diagnostic, Messages};

fn read(lines: &[Value]) -> Messages {
    let line = |fields: &Value| {
        let mut line = fields.clone();
        line["manifest_path"] = json!("/a/Cargo.toml");
        line["target"] = json!({ "name": "a", "kind": ["lib"], "src_path": "/a/src/lib.rs" });
        format!("{line}\n")
    };
    let scene = Scene::new(&[]);
    let path = scene.top.join("out");
    write(&path, &format!("not JSON\n{}", String::from_iter(lines.iter().map(line))));
    Messages::read(&path).unwrap()
}

fn error(level: &str, message: &str) -> Value {
    json!({ "message": { "level": level, "message": message, "rendered": message } })
}

#[test]
fn the_first_five_different_errors_are_shown() {
    let mut lines = vec![error("warning", "w"), error("error", "aborting due to 2 errors")];
    lines.push(error("error: internal", "a"));
    lines.extend(["a", "b", "c", "b", "d", "e", "f"].map(|message| error("error", message)));
    let messages = read(&lines);
    assert_eq!(messages.rendered_errors(), "abcde");
    assert_eq!(messages.errors[0].0.package, "/a");
    assert!(messages.slow_constant.is_none() && messages.units.is_empty());
}

#[test]
fn a_crate_is_rebuilt_only_when_cargo_says_that_it_was_not_fresh() {
    assert!(read(&[json!({ "fresh": true }), json!({})]).rebuilt.is_empty());
    assert_eq!(read(&[json!({ "fresh": false })]).rebuilt, ["/a/src/lib.rs"]);
}

fn diagnostic() -> Diagnostic {
    let span = |primary: bool, label: &str, text: &str| {
        json!({
            "file_name": "a.rs", "byte_start": 0, "byte_end": 0, "is_primary": primary, "label": label,
            "text": [{ "text": text, "highlight_start": 3, "highlight_end": 8 }],
        })
    };
    let mut primary = span(true, "here", "ééa_b+cd");
    primary["expansion"] = json!({ "span": span(false, "", "..MACRO!") });
    let spans = [span(false, "there", ""), primary];
    serde_json::from_value(json!({ "message": "no", "code": { "code": "E1" }, "spans": spans }))
        .unwrap()
}

#[test]
fn an_errors_words_are_its_message_and_the_code_that_it_marks() {
    let mut words: Vec<_> = diagnostic().words().into_iter().filter(|w| !w.is_empty()).collect();
    words.sort();
    assert_eq!(words, ["MACRO", "a_b", "c", "no"]);
}

#[test]
fn a_summary_has_the_code_the_message_and_the_main_label() {
    assert_eq!(diagnostic().summary(), "error[E1]: no: here");
    assert_eq!(
        serde_json::from_value::<Diagnostic>(json!({ "message": "no" })).unwrap().summary(),
        "error: no"
    );
}
