//! The runtime, in a real program, against the other end of its channel.

use std::process;

use mutate_core::{Limits, Number};
use mutate_sandbox::{Command, Exit};
use mutate_testbed::Scene;

use crate::runner::worker_dirs::WorkerDirs;
use crate::runner::wrapper::runtime;

/// Does what each of its arguments says.
const PROBE: &str = r#"
use std::os::unix::{fs::FileExt, io::AsRawFd};
use std::{env, fs::File, io, process};
extern "C" { fn setsid() -> i32; }
fn main() {
    let next_file = || File::open("/").unwrap().as_raw_fd();
    let (first_file, mut words) = (next_file(), env::args().skip(1));
    while let Some(word) = words.next() {
        let (verb, n) = (&word[..1], word[1..].parse::<u32>().unwrap_or(0));
        let mask = n as u8;
        match verb {
            "?" => print!("{}", __mutate::on(n) as u8),
            "^" => print!("{}", __mutate::at_start(n) as u8),
            "<" => __mutate::compared(&1u8, &2u8, mask),
            "=" => __mutate::compared(&&'a', &&'a', mask),
            ">" => __mutate::compared(&2.0f64, &1.0f64, mask),
            "~" => __mutate::compared(&1u8, &1i8, mask),
            "$" => __mutate::compared("a", "a", mask),
            // Wipes a switch's mark.
            "z" => {
                let channel = File::options().write(true).open(env::var("MUTATE_CHANNEL").unwrap());
                channel.unwrap().write_all_at(&[0], 8 + u64::from(n)).unwrap();
            }
            "e" => env::remove_var("MUTATE_CHANNEL"),
            "x" => env::set_var("MUTATE_CHANNEL", "/dev/null"),
            "s" => assert!(unsafe { setsid() } > 0),
            // Leaves the rest to a child, which waits until this process has left the session.
            "c" => {
                let mut child = process::Command::new("./probe");
                let child = child.arg("w").args(&mut words).stdin(process::Stdio::piped()).spawn();
                unsafe { setsid() };
                assert!(child.unwrap().wait().unwrap().success());
            }
            "w" => drop(io::read_to_string(io::stdin())),
            _ => unreachable!(),
        }
    }
    assert_eq!(next_file(), first_file);
}"#;

#[test]
fn switches_are_read_and_marked_through_the_channel() {
    let scene = Scene::new(&[("probe.rs", PROBE)]);
    let sandbox = scene.open();
    let worker_dirs = WorkerDirs::new(&sandbox, "probe").unwrap();
    let library = runtime(&scene.top, &worker_dirs.folder, "rustc", None).unwrap();
    let mut rustc = process::Command::new("rustc");
    rustc.args(["probe.rs", "--edition=2018", &format!("--extern=__mutate={library}")]);
    assert!(rustc.current_dir(&scene.root).status().unwrap().success());

    let run = |script: &str, mutants: &[Number]| {
        let command = Command::new(["sh", "-fc", script], &scene.root);
        let (finished, record) = worker_dirs
            .with(0, |worker_dir| {
                let (command, limits) =
                    (worker_dir.connect(command), Limits::time(scene.policy.build_time));
                worker_dir.switched(mutants, script.contains("?9"), 1 << 20, |worker_dir| {
                    worker_dir.run(&command, limits)
                })
            })
            .unwrap();
        assert_eq!(finished.exit, Exit::Code(0), "{script}: {}", finished.output);
        (
            format!("{} {:?} {:?}", finished.output, record.reached, record.persistent),
            record.differed,
        )
    };
    let switches = |words: &str, mutant| run(&format!("./probe {words} || exit"), mutant).0;
    assert_eq!(switches("?0 ?1 ?1 ?2 ?1 ?0 ^3", &[1]), "0110100 {0, 1, 2} {3}");
    assert_eq!(switches("^0 ?0 ?1048575", &[]), "000 {0, 1048575} {}");
    assert_eq!(switches("?0 ?1 ?2 ^3 ?2", &[1, 2, 3, 4]), "01111 {0, 1, 2} {3}");
    assert_eq!(switches("^0", &[0]), "1 {} {0}");
    assert_eq!(switches("?0 ?1 z0 z1 ?0 ?1", &[1]), "0101 {} {}", "a switch is recorded once");
    assert_eq!(switches("c s ?0 e ?1", &[1]), "01 {0, 1} {}", "the channel is found once");
    for lost in ["e", "x", "e s", "c e", "c s"] {
        assert_eq!(switches(&format!("{lost} ?1"), &[1]), "1 {1} {}", "{lost}");
    }
    let apart = process::Command::new(scene.root.join("probe")).args(["e", "?0", "<1"]).output();
    assert_eq!(apart.unwrap().stdout, b"0");

    let comparisons =
        [(Some(true), "<1,=2,>4,<6 <1,<1 ~1"), (Some(false), "<6,=5,>3"), (None, "~7,$7,<6 ~7")];
    for (differed, cases) in comparisons {
        for case in cases.split(',') {
            let words = case.replace(' ', "' '");
            assert_eq!(run(&format!("./probe ?9 '{words}'"), &[]).1, differed, "{case}");
            assert_eq!(run(&format!("./probe ?8 '{words}'"), &[]).1, None, "{case}, with no probe");
        }
    }
}
