//! One exchange with a trusted tool, outside any sandbox.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use mutate_core::{Blocked, Limit};

use crate::excerpt::Excerpt;
use crate::{Command, Exit};

/// Checks come often at first, since most tools end within milliseconds.
const LEAST_GAP: Duration = Duration::from_micros(250);
const MOST_GAP: Duration = Duration::from_millis(20);
const MOST_STDERR: u64 = 64 << 20;

pub struct Reply {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs a trusted tool with `input` on its standard input, outside any sandbox, and keeps its
/// standard output apart. It is stopped past `time`, or past `most_bytes` of standard output.
pub fn converse(
    command: &Command,
    input: &[u8],
    time: Duration,
    most_bytes: u64,
) -> Result<Reply, Blocked> {
    exchange(command, input, time, most_bytes)
        .map_err(|error| Blocked::io(format_args!("run `{}`", command.argv.join(" ")), error))
}

/// The streams are nameless files: unlike pipes, they never make either side wait.
fn exchange(command: &Command, input: &[u8], time: Duration, most: u64) -> io::Result<Reply> {
    let [mut stdin, mut stdout, mut stderr] =
        [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input)?;
    stdin.rewind()?;

    let group = Group::new()?;
    let mut process = command.to_process();
    process.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let exit = match process.process_group(group.leader.id() as i32).spawn() {
        Ok(mut child) => {
            let exit = wait(&mut child, time, [(&stdout, most), (&stderr, MOST_STDERR)]);
            child.kill()?;
            child.wait()?;
            exit?
        }
        Err(error) => Exit::NotStarted(command.not_started(&error)),
    };
    drop(group);

    let (mut bytes, mut excerpt) = (Vec::new(), Excerpt::default());
    stdout.rewind()?;
    stdout.take(most).read_to_end(&mut bytes)?;
    stderr.rewind()?;
    io::copy(&mut stderr.take(MOST_STDERR), &mut excerpt)?;
    Ok(Reply { exit, stdout: bytes, stderr: excerpt.to_string() })
}

fn wait(child: &mut Child, time: Duration, outputs: [(&File, u64); 2]) -> io::Result<Exit> {
    let start = Instant::now();
    loop {
        std::thread::sleep((start.elapsed() / 32).clamp(LEAST_GAP, MOST_GAP));
        let status = child.try_wait()?;
        for (file, most) in outputs {
            if file.metadata()?.len() > most {
                return Ok(Exit::Exceeded(Limit::Written));
            }
        }
        match status {
            Some(status) => return Ok(status.into()),
            None if start.elapsed() > time => return Ok(Exit::Exceeded(Limit::Time)),
            None => {}
        }
    }
}

/// A process group whose leader kills it on losing its standard input, so also when we die.
struct Group {
    leader: Child,
}

impl Group {
    fn new() -> io::Result<Self> {
        let mut shell = process::Command::new("/bin/sh");
        shell.args(["-c", "read -r _; kill -s KILL 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: shell.spawn()? })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the leader's standard input first.
        let _ = self.leader.wait();
    }
}
