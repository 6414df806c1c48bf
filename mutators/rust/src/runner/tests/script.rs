//! Writes the scripts of a stand-in for Cargo, and of the test binaries that it would have built.

use camino::Utf8Path;
use mutate_testbed::Scene;
use serde_json::{Value, json};

/// Has Cargo make sure of a lock file, take these steps, and fail if one of them reported an error.
pub(super) fn cargo_does(scene: &Scene, steps: &[&str]) {
    scene.tool("cargo", &format!("touch Cargo.lock\n{}\nexit ${{status:-0}}", steps.join("\n")));
}

/// Prints JSON, with the shell's values for `$PWD` and `$TOP`, and for the numbers `$at` and `$end`.
pub(super) fn say(json: &Value) -> String {
    let mut text = json.to_string();
    for name in ["$PWD", "$TOP"] {
        text = text.replace(name, &format!("'\"{name}\"'"));
    }
    for name in ["$at", "$end"] {
        text = text.replace(&format!("\"{name}\""), &format!("'{name}'"));
    }
    format!("printf '%s\\n' '{text}'\n")
}

/// Its kind, its name, its root, and more of the compiler's arguments.
#[derive(Clone, Copy)]
pub(super) struct Crate(pub &'static str, pub &'static str, pub &'static str, pub &'static str);

pub(super) const LIBRARY: Crate = Crate("lib", "demo", "src/lib.rs", "");
pub(super) const UNIT_TESTS: Crate = Crate("lib", "unit", "src/lib.rs", "--test");
pub(super) const OWN_MAIN: Crate = Crate("test", "own", "tests/own.rs", "");

impl Crate {
    fn package(self) -> String {
        format!("$PWD/{}", Utf8Path::new(self.2).ancestors().nth(2).unwrap())
    }

    fn says(self, key: &str, value: Value) -> String {
        let Self(kind, name, root, _) = self;
        let target = json!({ "name": name, "kind": [kind], "src_path": format!("$PWD/{root}") });
        let manifest = self.package() + "/Cargo.toml";
        say(&json!({ "manifest_path": manifest, "target": target, key: value }))
    }

    /// The wrapper's report of it. It has read its root, and `inputs`.
    pub(super) fn compiled(self, inputs: &str) -> String {
        let Self(_, name, root, rest) = self;
        let argv =
            format!("$TOP/tools/rustc --crate-name {name} {root} --out-dir $TOP/tools {rest}");
        let unit = json!({ "argv": argv.split_whitespace().collect::<Vec<_>>() });
        let note = self.says("message", json!({ "message": unit.to_string(), "level": "note" }));
        let rules = format!("echo out: {root} {inputs}; printf '%s:\\n' {root} {inputs}");
        format!("{note}{{ {rules}; }} >\"$TOP/tools/{name}.d\"\n")
    }

    pub(super) fn rebuilt(self) -> String {
        self.says("fresh", json!(false))
    }

    /// As [`Crate::compiled`], and Cargo would run `tools/NAME` with these arguments.
    pub(super) fn tested(self, arguments: &str) -> String {
        self.compiled("") + &self.launch(false, &format!("$TOP/tools/{} {arguments}", self.1))
    }

    /// Cargo would run rustdoc on it with these arguments.
    pub(super) fn documented(self, arguments: &str) -> String {
        self.launch(true, &format!("{} {arguments}", self.2))
    }

    fn launch(self, rustdoc: bool, argv: &str) -> String {
        let env = json!({ "CARGO_MANIFEST_DIR": self.package(), "CARGO_PKG_NAME": self.1 });
        let argv: Vec<_> = argv.split_whitespace().collect();
        say(&json!({ "rustdoc": rustdoc, "argv": argv, "dir": "$TOP", "env": env }))
    }

    /// An error with this code, if its root holds `text`. With no text, it points at no code.
    pub(super) fn fails(self, code: &str, text: &str) -> String {
        let spans = if text.is_empty() { json!([]) } else { self.spans() };
        let error = json!({
            "level": "error", "message": "no", "code": { "code": code }, "spans": spans,
            "rendered": format!("error[{code}]\n"),
        });
        self.refuses(text, error)
    }

    /// The compiler is stopped at a constant, if its root holds `text`.
    pub(super) fn spins(self, text: &str) -> String {
        let lint = json!({
            "level": "warning", "message": "slow", "code": { "code": "long_running_const_eval" },
            "children": [{ "spans": self.spans() }], "rendered": "a slow constant",
        });
        self.refuses(text, lint)
    }

    fn spans(self) -> Value {
        json!([{
            "file_name": self.2, "byte_start": "$at", "byte_end": "$end", "is_primary": true,
            "text": [],
        }])
    }

    fn refuses(self, text: &str, diagnostic: Value) -> String {
        let (root, said) = (self.2, self.says("message", diagnostic));
        let find = format!("at=$(grep -Fbo '{text}' {root})");
        let find = if text.is_empty() { "at=0" } else { &find };
        format!(
            "if {find}; then at=${{at%%:*}}; end=$((at + {})); {said}status=101; fi\n",
            text.len()
        )
    }
}

/// Makes `tools/NAME` a binary of the standard harness, with these tests on lines 1, 2 and so on
/// of `src/lib.rs`. When it is not asked for their list, it runs `script`.
pub(super) fn harness(scene: &Scene, name: &str, tests: &str, script: &str) {
    let listed = |(line, name): (u32, &str)| {
        say(
            &json!({ "name": name, "ignore": false, "source_path": "src/lib.rs", "start_line": line }),
        )
    };
    let list: String = (1..).zip(tests.split_whitespace()).map(listed).collect();
    scene.tool(name, &format!("case $* in *--list*) {list} ;; *) {script}\n ;; esac"));
}
