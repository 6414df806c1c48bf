//! Where tests may write, and whom they may signal.

use std::fs;
use std::os::unix::net::UnixListener;
use std::process::Command;

use super::{acting, contents, statuses};
use crate::checkout::{Checkout, Report, Run};

/// Runs with a home folder that is beside the checkout, and so in the temporary folder too.
fn report_at_home(checkout: &Checkout) -> Report {
    let mut mutate = checkout.mutate_command(&["--all", "--format", "json"]);
    for (variable, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let usual = || std::env::home_dir().unwrap().join(folder).into();
        mutate.env(variable, std::env::var_os(variable).unwrap_or_else(usual));
    }
    Run::of(mutate.env("HOME", checkout.root.with_file_name("home"))).report()
}

#[test]
fn mutant_cannot_harm_the_checkout_or_home_and_can_do_what_tests_need() {
    let harm = r#"for top in ["CHECKOUT", "CHECKOUT/.git", "HOME"] {
        let at = |name: &str| format!("{top}/{name}");
        assert!(fs::metadata(at("precious")).is_ok());
        assert!(fs::write(at("precious"), "").is_err());
        assert!(fs::write(at("new"), "").is_err());
        assert!(fs::hard_link(at("precious"), "alias").is_err());
        assert!(fs::rename(at("precious"), at("moved")).is_err());
        assert!(fs::remove_file(at("precious")).is_err());
        assert!(fs::rename(top, format!("{top}-moved")).is_err());
    }"#;
    let work = r#"let temporary = env::temp_dir().join("file");
        fs::write(&temporary, "").unwrap();
        fs::rename(&temporary, "HOME/.cache/file").unwrap();
        fs::write("/dev/null", "").unwrap();
        fs::write("here", "").unwrap();
        fs::rename("here", "src/there").unwrap();
        std::os::unix::net::UnixStream::connect("HOME/service").unwrap();
        std::os::unix::net::UnixListener::bind(temporary).unwrap();
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();"#;
    let checkout = acting(&[("harms", harm), ("works", work)]);
    let (root, home) = (&checkout.root, checkout.root.with_file_name("home"));
    let tests = checkout.read("src/tests.rs").replace("HOME", home.to_str().unwrap());
    checkout.write("src/tests.rs", tests.replace("CHECKOUT", root.to_str().unwrap())).commit();
    for file in ["precious", ".git/precious", "../home/precious", "../home/.cache/file"] {
        checkout.write(file, "precious");
    }
    let _service = UnixListener::bind(home.join("service")).unwrap();

    let before = contents(root);
    let report = report_at_home(&checkout);
    let confinement = report.json["confinement"].as_str().unwrap();
    assert!(confinement.starts_with("writes confined by Landlock; "), "this needs Linux 6.2");
    assert_eq!(statuses(&report), ["survived", "survived"], "{:#}", report.json["mutants"]);
    assert_eq!(contents(root), before);
    assert_eq!(fs::read_to_string(home.join("precious")).unwrap(), "precious");
}

#[test]
fn baseline_that_is_denied_a_write_names_the_settings_that_allow_it() {
    let checkout = acting(&[("fails", "panic!()")]);
    let test = r#"#[test] fn saves() { fs::write(env::var("HOME").unwrap() + "/data/file", "").unwrap() }"#;
    checkout.write("src/tests.rs", checkout.read("src/tests.rs") + test);
    checkout.write("../home/data/file", "");

    let denied = report_at_home(&checkout);
    assert_eq!(denied.blocked(), ["baseline_failed"]);
    assert!(denied.json["blocked"][0]["message"].as_str().unwrap().contains("`writable`"));

    checkout.write("mutate.toml", "[sandbox]\nwritable = [\"~/data\"]\n");
    assert_eq!(statuses(&report_at_home(&checkout)), ["killed"]);

    let unconfined = report_at_home(checkout.write("mutate.toml", "[sandbox]\nconfine = false\n"));
    assert_eq!(statuses(&unconfined), ["killed"]);
    assert_eq!(
        unconfined.json["confinement"],
        "writes not confined: `confine` is false; signals not confined: `confine` is false"
    );
}

#[test]
fn mutant_cannot_signal_a_process_outside_the_run_and_can_signal_its_own() {
    let mut outsider = Command::new("sleep").arg("900").spawn().unwrap();
    let kill =
        |pid: &str| format!(r#"Command::new("kill").arg({pid}).status().unwrap().success()"#);
    let harms = format!("assert!(!{});", kill(&format!("\"{}\"", outsider.id())));
    let own = r#"let mut child = Command::new("sleep").arg("900").spawn().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();"#;
    let daemon = r#"let pid = fs::read_to_string("daemon").unwrap();
        assert!(Command::new("kill").args(["-CONT", pid.trim()]).status().unwrap().success());"#;
    let with_daemon = acting(&[("harms", &harms), ("wakes", daemon)]);
    let setup = "[sandbox]\nsetup = ['sh', '-c', 'sleep 900 >/dev/null 2>&1 & echo $! >daemon']";
    with_daemon.write("mutate.toml", setup);
    let ruby = Checkout::new(&[("lib/a.rb", "def harms? = false\n")]);
    ruby.write(
        "test/a_test.rb",
        format!(
            "require 'minitest/autorun'\nrequire 'a'\nclass A < Minitest::Test
              def test_a = harms? && assert_raises(Errno::EPERM) {{ Process.kill(:TERM, {}) }}
            end",
            outsider.id()
        ),
    );
    let reports = [acting(&[("harms", &harms), ("stops", own)]), with_daemon, ruby]
        .map(|checkout| checkout.report(&["--all"]));
    let is_alive = outsider.try_wait().unwrap().is_none();
    outsider.kill().and_then(|()| outsider.wait()).unwrap();

    assert!(is_alive);
    for report in reports {
        assert!(
            statuses(&report).iter().all(|it| *it == "survived"),
            "{:#}",
            report.json["mutants"]
        );
        assert!(report.json["confinement"].as_str().unwrap().contains("signals confined by"));
    }
}
