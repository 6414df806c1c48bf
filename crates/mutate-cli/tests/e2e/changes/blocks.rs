//! Projects whose own tests pass, and which must therefore get a score.

use super::Line::Caught;
use super::*;
use crate::checkout::Run;

const SINCE: [&str; 2] = ["--since", "main"];
const TOTAL: &str =
    "pub fn total(n: u32, price: u32) -> u32 {\n-    price * n\n+    n * price\n}\n";
const RUBY_TOTAL: &str = "-def total(n, price) = price * n\n+def total(n, price) = n * price\n";
const RUBY_TEST: &str = "assert_equal 24, total(4, 6)";

#[track_caller]
fn assert_caught(checkout: &Checkout, path: &str) {
    checkout.report(&SINCE).assert_lines(checkout, 0, &[(path, "n * price", Caught)]);
}

#[test]
fn nocapture_works_with_doctests() {
    let library = format!("/// ```\n/// assert_eq!(demo::total(4, 6), 24);\n/// ```\n{TOTAL}");
    assert_caught(
        &krate("", &library, &[("mutate.toml", "[rust]\ntest-args = ['--nocapture']\n")]),
        "src/lib.rs",
    );
}

#[test]
fn tests_see_none_of_our_cargo_variables_and_their_data_need_not_parse() {
    let test = "#[test]
fn clean() {
    for name in [\"CARGO_TARGET_DIR\", \"CARGO_BUILD_BUILD_DIR\", \"CARGO_BUILD_JOBS\", \"RUSTC_WRAPPER\"] {
        assert_eq!(std::env::var(name).ok(), None);
    }
    assert_eq!(demo::total(4, 6), 24);
}
";
    let others = [("tests/clean.rs", test), ("samples/torn.rs", "+struct {\n")];
    assert_caught(&krate("", TOTAL, &others), "src/lib.rs");
}

#[test]
fn nextests_filter_groups_and_scripts_are_honoured() {
    let config = r#"experimental = ["setup-scripts"]
[profile.default]
default-filter = "not test(/^slow_/)"
overrides = [{ filter = "test(locks)", test-group = "serial" }]
scripts = [{ filter = "binary(api)", setup = "seed" }]
[test-groups]
serial = { max-threads = 1 }
[scripts.setup.seed]
command = ["sh", "-c", "echo 6 > price && echo COUNT=4 >> $NEXTEST_ENV"]
"#;
    let tests = r#"#[test] fn slow_and_red() { panic!() }
#[test] fn locks() {
    let lock = std::fs::File::open("Cargo.toml").unwrap();
    lock.try_lock().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(10));
    let number = |text: String| text.trim().parse().unwrap();
    let (n, price) = (std::env::var("COUNT").unwrap(), std::fs::read_to_string("price").unwrap());
    assert_eq!(demo::total(number(n), number(price)), 24);
}
"#;
    let checkout = krate("", TOTAL, &[(".config/nextest.toml", config), ("tests/api.rs", tests)]);
    let report = checkout.report(&SINCE);
    report.assert_lines(&checkout, 0, &[("src/lib.rs", "n * price", Caught)]);
    assert_eq!(report.notices(), [""; 0]);
}

#[test]
fn nextests_scripts_run_only_for_tests_that_need_them_in_the_order_of_their_definitions() {
    let config = r#"experimental = ["setup-scripts"]
[profile.default]
default-filter = "not test(slow)"
scripts = [
    { filter = "test(totals)", setup = ["a_second", "z_first"] },
    { filter = "test(absent) or test(slow)", setup = "reset" },
]
[scripts.setup.z_first]
command = { command-line = "sh -c 'echo $WORD-$NEXTEST_PROFILE > order'", env = { WORD = "one" } }
[scripts.setup.a_second]
command = { command-line = "bin/second", relative-to = "workspace-root" }
[scripts.setup.reset]
command = "false"
"#;
    let tests = r#"use std::env::var;
#[test] fn slow() {}
#[test] fn other() { assert!(var("ORDER").is_err()); }
#[test] fn totals() {
    assert_eq!((var("ORDER").unwrap(), var("NEXTEST_TEST_NAME").unwrap()), ("one-default".into(), "totals".into()));
    assert_eq!(demo::total(4, 6), 24);
}
"#;
    let second = "#!/bin/sh\necho ORDER=$(cat order) >> $NEXTEST_ENV\n";
    let files = [(".config/nextest.toml", config), ("tests/api.rs", tests), ("bin/second", second)];
    let checkout = krate("", TOTAL, &files);
    assert_eq!(Run::of(checkout.command("chmod").args(["+x", "bin/second"])).code, 0);
    assert_caught(&checkout, "src/lib.rs");
}

#[test]
fn a_target_in_test_args_takes_the_place_of_the_configured_one() {
    let library = format!("{TOTAL}#[test] fn totals() {{ assert_eq!(total(4, 6), 24); }}\n");
    let board = (".cargo/config.toml", "[build]\ntarget = 'thumbv7em-none-eabihf'\n");
    let checkout = krate("", &library, &[board]);
    let host = Run::of(checkout.command("rustc").arg("--print=host-tuple")).stdout;
    checkout.write("mutate.toml", format!("[rust]\ntest-args = ['--target', '{}']", host.trim()));
    assert_caught(&checkout, "src/lib.rs");

    checkout
        .write("mutate.toml", format!("[rust]\ntest-args = ['--target={}', 'none']", host.trim()));
    assert_eq!(checkout.report(&SINCE).blocked(), ["environment"]);
}

#[test]
fn bootsnap_needs_no_bundler() {
    let boot = "gem 'msgpack'\nrequire 'bootsnap/setup'\n";
    let test = "require_relative '../config/boot'\nrequire 'minitest/autorun'\nrequire 'shop'\ndescribe('it') { it('adds') { assert_equal 24, total(4, 6) } }\n";
    let checkout = change(&[
        ("config/boot.rb", boot),
        ("lib/shop.rb", RUBY_TOTAL),
        ("test/shop_test.rb", test),
    ]);
    assert_caught(&checkout, "lib/shop.rb");
}

#[test]
fn a_suite_that_raises_on_warnings_runs_in_a_path_with_a_colon() {
    let strict = "$VERBOSE = true\nWarning.define_singleton_method(:warn) { |text, **| raise text }\nload 'shop.rb'.tap { Object.remove_method(:total) }";
    let mut checkout = gem(RUBY_TOTAL, &format!("{strict}\n{RUBY_TEST}"), &[]);
    let moved = checkout.root.with_file_name("12:30");
    std::fs::rename(&checkout.root, &moved).unwrap();
    checkout.root = moved;
    assert_caught(&checkout, "lib/shop.rb");
}

/// Has the kernel refuse these calls, as Codex does when the network is off.
#[cfg(target_os = "linux")]
fn deny(command: &mut std::process::Command, calls: &[libc::c_long]) {
    use std::os::unix::process::CommandExt;

    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for call in calls {
        filter.push(step(libc::BPF_JMP | libc::BPF_JEQ, 1, *call as u32));
        filter.push(step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32));
    }
    filter.push(step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
    // SAFETY: between the fork and the exec, it only makes two system calls on memory that it owns.
    unsafe {
        command.pre_exec(move || {
            let program =
                libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
            let failed = libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
                || libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program)
                    != 0;
            if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_agents_sandbox_with_no_network_and_no_writable_cache_gets_a_score() {
    use libc::{
        SYS_bind, SYS_connect, SYS_getsockopt, SYS_sendmsg, SYS_sendto, SYS_setsockopt,
        SYS_shutdown,
    };

    let library = format!("{TOTAL}#[test]\nfn adds() {{ assert_eq!(total(4, 6), 24) }}\n");
    for checkout in [krate("", &library, &[]), gem(RUBY_TOTAL, RUBY_TEST, &[])] {
        let mut mutate = checkout.mutate_command(&["--since", "main", "--format", "json"]);
        mutate
            .env_remove("MUTATE_CACHE_DIR")
            .env("XDG_CACHE_HOME", "/proc/none")
            .env("TMPDIR", checkout.scratch.path());
        deny(
            &mut mutate,
            &[
                SYS_sendto,
                SYS_shutdown,
                SYS_sendmsg,
                SYS_connect,
                SYS_bind,
                SYS_getsockopt,
                SYS_setsockopt,
            ],
        );
        let report = Run::of(&mut mutate).report();
        assert_eq!(
            (report.code, report.json["score"].as_f64()),
            (0, Some(100.0)),
            "{:#}",
            report.json["blocked"]
        );
    }
}
