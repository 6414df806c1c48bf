//! An adapter that lets us down blocks the run, by name.

use super::{TWO, shell_project};

#[test]
fn a_broken_adapter_blocks_with_its_name_and_its_standard_error() {
    let checkout = shell_project("a=1\n", "", &TWO.replace('3', "99"));
    let config = checkout.read("mutate.toml");
    for (command, expected) in [
        (r#"["cat", "reply.json"]"#, ["2..99", "lib.sh"]),
        (r#"["no-such-adapter"]"#, ["did not start", "[adapters.shell]"]),
        (r#"["sh", "-c", "echo no grammar >&2; exit 3"]"#, ["code 3", "no grammar"]),
        (r#"["sh", "-c", "echo puzzled >&2; echo {"]"#, ["malformed", "puzzled"]),
    ] {
        checkout.write("mutate.toml", config.replace(r#"["cat", "reply.json"]"#, command));
        let report = checkout.report(&["--all"]);
        assert_eq!((report.code, report.blocked()), (2, vec!["adapter_failed"]), "{command}");
        let message = report.json["blocked"][0]["message"].as_str().unwrap();
        assert!(
            expected.iter().chain(&["`shell`"]).all(|part| message.contains(part)),
            "{message}"
        );
    }
}
