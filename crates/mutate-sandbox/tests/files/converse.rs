//! Talking to a tool.

use std::time::Duration;

use mutate_core::Limit;
use mutate_sandbox::{Command, Exit, Reply, converse};

const AGES: Duration = Duration::from_secs(600);

fn talk(script: &str, input: &[u8], time: Duration) -> Reply {
    converse(&Command::new(["sh", "-c", script], "/"), input, time, 2 << 20).unwrap()
}

#[test]
fn streams_stay_apart_and_a_leftover_makes_nobody_wait() {
    let input = vec![b'x'; 1 << 20];
    let reply = talk("cat; echo warning >&2; sleep 600 & exit 3", &input, AGES);
    assert_eq!((reply.exit, reply.stderr.as_str()), (Exit::Code(3), "warning\n"));
    assert!(reply.stdout == input);
}

#[test]
fn tool_that_hangs_floods_or_is_missing_is_told_apart() {
    assert_eq!(talk("sleep 600", b"", Duration::ZERO).exit, Exit::Exceeded(Limit::Time));
    assert_eq!(talk("yes", b"", AGES).exit, Exit::Exceeded(Limit::Written));
    let missing = converse(&Command::new(["no-such-tool"], "/"), b"", AGES, 1).unwrap();
    assert!(matches!(missing.exit, Exit::NotStarted(why) if why.starts_with("no-such-tool: ")));
}
