//! The Ruby that runs in the sandbox, and how woven files find its switch.

use std::fs;

use camino::Utf8Path;
use mutate_core::Blocked;
use mutate_harness::{remove, write};

use crate::syntax::TEST;

macro_rules! embed {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("harness/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "autoloads.rb",
    "boot.rb",
    "channel.rb",
    "compile_cache.rb",
    "copies.rb",
    "databases.rb",
    "databases/active_record.rb",
    "databases/active_record_names.rb",
    "databases/drivers.rb",
    "databases/drop.rb",
    "databases/mysql.rb",
    "databases/mysql_contents.rb",
    "databases/others.rb",
    "databases/postgres.rb",
    "databases/redis.rb",
    "databases/redis_guard.lua",
    "databases/redis_keys.rb",
    "databases/redis_scripts.rb",
    "databases/server_copy.rb",
    "databases/sqlite.rb",
    "databases/statements.rb",
    "definitions.rb",
    "fixtures.rb",
    "frameworks/listing.rb",
    "frameworks/minitest.rb",
    "frameworks/rspec.rb",
    "frameworks/testunit.rb",
    "new_tests.rb",
    "isolation.rb",
    "journal.rb",
    "live.rb",
    "main.rb",
    "preload/mutate_isolation.rb",
    "scratch.rb",
    "server.rb",
    "sharing.rb",
    "state.rb",
    "suite_hooks.rb",
    "switch.rb",
    "trial.rb",
    "usage.rb",
    "usage/libraries.rb",
    "usage/rails.rb",
    "usage/reads.rb",
    "usage/script.rb",
    "values.rb",
    "warm_up.rb",
];

pub(super) fn install(folder: &Utf8Path) -> Result<(), Blocked> {
    write(&folder.join(".gitignore"), "*\n")?;
    FILES.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
}

/// Makes the folder, or empties it.
pub(super) fn empty(folder: &Utf8Path) -> Result<(), Blocked> {
    remove(folder)?;
    fs::create_dir_all(folder).map_err(|error| Blocked::io(format!("make {folder}"), error))
}

/// Has each switch look at `OFF` and `ON` before it calls the harness.
pub(super) fn with_short_cuts(woven: &[u8]) -> Vec<u8> {
    let (mut text, mut rest) = (Vec::new(), woven);
    while let Some(at) = rest.windows(TEST.len()).position(|it| it == TEST.as_bytes()) {
        let (before, after) = (&rest[..at], &rest[at + TEST.len()..]);
        let (digits, after) =
            after.split_at(after.iter().take_while(|it| it.is_ascii_digit()).count());
        let number = String::from_utf8_lossy(digits);
        let (call, after) = match after.strip_prefix(b")").filter(|_| !digits.is_empty()) {
            Some(after) => (
                format!(
                    "(::MUTATE__::OFF[{number}] ? false : ::MUTATE__::ON[{number}] || {TEST}{number}))"
                ),
                after,
            ),
            None => (format!("{TEST}{number}"), after),
        };
        text.extend([before, call.as_bytes()].concat());
        rest = after;
    }
    [&text, rest].concat()
}

/// Has `woven` load the switch from `folder` before anything else in it runs, in whatever process.
/// The addition follows the code, so magic comments and line numbers hold.
pub(super) fn with_switch(woven: &[u8], folder: &Utf8Path) -> Vec<u8> {
    let lines = woven.split_inclusive(|byte| *byte == b'\n');
    let code = lines.take_while(|line| line.trim_ascii_end() != b"__END__");
    let (code, data) = woven.split_at(code.map(<[u8]>::len).sum());
    let escaped: String = folder.as_str().bytes().map(|byte| format!("\\x{byte:02x}")).collect();
    let load = format!("::Kernel.require(\"{escaped}/switch.rb\".dup.force_encoding('UTF-8'))");
    [code, format!("\nBEGIN {{ defined?(::MUTATE__.on) || {load} }}\n").as_bytes(), data].concat()
}
