//! Other languages and other parsers, through the adapter protocol.

mod failures;
mod python;
mod test_command;

use crate::checkout::Checkout;

/// A project in shell, whose adapter replies with `mutants` for `lib.sh`.
fn shell_project(library: &str, test: &str, mutants: &str) -> Checkout {
    let config = r#"
        [adapters.shell]
        files = ["*.sh"]
        command = ["cat", "reply.json"]
        test-command = ["sh", "tests/run.sh"]
    "#;
    let reply =
        format!(r#"{{"version": 1, "files": [{{"path": "lib.sh", "mutants": [{mutants}]}}]}}"#);
    Checkout::new(&[
        ("mutate.toml", config),
        ("lib.sh", library),
        ("tests/run.sh", test),
        ("reply.json", &reply),
    ])
}

/// Makes `a=1` into `a=2`.
const TWO: &str = r#"{"start": 2, "end": 3, "replacement": "2", "operator": "constant"}"#;
