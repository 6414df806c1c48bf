//! Runs that are ended from outside, or that meet another run.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use super::{acting, contents, eventually, processes, statuses};
use crate::checkout::{Checkout, Run};

fn start(checkout: &Checkout, args: &[&str]) -> Child {
    let mut mutate = checkout.mutate_command(&["--all", "--format", "json"]);
    mutate.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn signal(mut child: Child, name: &str) -> ExitStatus {
    Run::of(Command::new("sh").args(["-c", &format!("kill -s {name} {}", child.id())]));
    child.wait().unwrap()
}

fn report_of(child: Child) -> crate::checkout::Report {
    let output = child.wait_with_output().unwrap();
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::new());
    Run { code: output.status.code().unwrap(), stdout, stderr }.report()
}

/// A crate whose mutant's test starts a daemon, writes its temporary folder's path to
/// `../signs/held`, and then waits for as long as that file is there.
fn held_up() -> Checkout {
    let hold = r#"let held = env::var("SIGNS").unwrap() + "/held";
        Command::new("setsid").args(["-f", "sleep", "900"]).status();
        if fs::exists(held.clone() + "-wanted").unwrap() { fs::write(&held, env::var("TMPDIR").unwrap()); }
        while fs::exists(&held).unwrap() { thread::sleep(std::time::Duration::from_millis(20)) }"#;
    let checkout = acting(&[("waits", hold)]);
    let signs = checkout.root.with_file_name("signs");
    let settings = format!(
        "[limits]\ntime = \"10min\"\n[sandbox]\nenv = {{ SIGNS = {signs:?} }}\nwritable = [{signs:?}]\n\
         teardown = [\"sh\", \"-c\", \"touch $SIGNS/torn-down\"]\n"
    );
    checkout.write("mutate.toml", settings).write("../signs/held-wanted", "");
    checkout
}

fn wait_until_held(checkout: &Checkout) {
    eventually(|| checkout.root.join("../signs/held").metadata().is_ok_and(|held| held.len() > 0));
}

fn remove_signs(checkout: &Checkout, names: &[&str]) {
    for name in names {
        std::fs::remove_file(checkout.root.join("../signs").join(name)).expect(name);
    }
}

#[test]
fn signal_during_a_test_leaves_no_process_no_temporary_folder_and_no_report() {
    let checkout = held_up();
    let before = contents(&checkout.root);
    for (name, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
        let run = start(&checkout, &["--report", "json=report.json"]);
        wait_until_held(&checkout);
        let status = signal(run, name);
        if name == "KILL" {
            assert_eq!(status.signal(), Some(number));
            eventually(|| processes(&checkout).is_empty());
        } else {
            assert_eq!(status.code(), Some(128 + number));
            assert_eq!(processes(&checkout), [""; 0]);
        }
        assert!(!std::fs::exists(checkout.read("../signs/held")).unwrap());
        assert_eq!(contents(&checkout.root), before);
        remove_signs(&checkout, &["held", "torn-down"]);
    }
    remove_signs(&checkout, &["held-wanted"]);
    assert_eq!(statuses(&checkout.report(&["--all"])), ["survived"]);
}

#[test]
fn run_after_one_that_was_killed_at_any_moment_is_right() {
    let checkout = acting(&[("fails", "panic!()"), ("passes", "")]);
    let before = contents(&checkout.root);
    let started = Instant::now();
    assert_eq!(statuses(&checkout.report(&["--all"])), ["killed", "survived"]);
    let length = started.elapsed();

    let mut random = fastrand::Rng::with_seed(7);
    for engine in ["fast", "plain", "fast", "plain"] {
        if random.bool() {
            assert_eq!(checkout.mutate(&["clean"]).code, 0);
        }
        let run = start(&checkout, &["--engine", engine]);
        std::thread::sleep(length.mul_f64(random.f64()));
        signal(run, "KILL");
        assert_eq!(statuses(&checkout.report(&["--all"])), ["killed", "survived"]);
        assert_eq!(processes(&checkout), [""; 0]);
        assert_eq!(contents(&checkout.root), before);
    }
}

#[test]
fn second_run_in_a_checkout_says_that_it_waits_and_both_are_right() {
    let checkout = held_up();
    let first = start(&checkout, &[]);
    wait_until_held(&checkout);
    let mut second = start(&checkout, &[]);
    let mut said = BufReader::new(second.stderr.as_mut().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("waiting for another run")));
    remove_signs(&checkout, &["held-wanted", "held"]);
    assert_eq!(statuses(&report_of(first)), ["survived"]);
    assert_eq!(statuses(&report_of(second)), ["survived"]);
}

#[test]
fn adapter_and_its_children_die_with_a_killed_run() {
    let settings = "[adapters.slow]\nfiles = [\"*.slow\"]\ntest-command = [\"true\"]\n\
                    command = [\"sh\", \"-c\", \"sleep 900 & wait\"]\n";
    let checkout = Checkout::new(&[("mutate.toml", settings), ("a.slow", "text\n")]);
    let run = start(&checkout, &[]);
    eventually(|| processes(&checkout).iter().any(|line| line.starts_with("sleep")));
    signal(run, "KILL");
    eventually(|| processes(&checkout).is_empty());
}

#[test]
fn interrupted_run_prints_its_likely_survivors() {
    let tests = "require 'minitest/autorun'\nrequire 'shop'\nclass ShopTest < Minitest::Test
  def test_fee = Shop.fee(1)\nend\n";
    let slow = "require 'minitest/autorun'\nclass SlowTest < Minitest::Test
  900.times { |n| define_method(:\"test_#{n}\") { sleep 0.1 } }\nend\n";
    let checkout = Checkout::new(&[
        ("mutate.toml", "operators = ['arithmetic']\n"),
        ("test/shop_test.rb", tests),
        ("test/slow_test.rb", slow),
    ]);
    checkout.branch().write("lib/shop.rb", "module Shop\n  def self.fee(n) = n + 1\nend\n");
    let mut run = checkout.mutate_command(&[]).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    let early = said.find(|line| line.contains("lib/shop.rb:2:")).unwrap();
    assert!(early.contains("not yet confirmed"), "{early}");
    assert_eq!(signal(run, "INT").code(), Some(130));
    let last_words = Vec::from_iter(said).join("\n");
    assert!(last_words.contains("`+` -> `-`"), "{last_words}");
}
