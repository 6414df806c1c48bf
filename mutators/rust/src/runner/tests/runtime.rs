//! The runtime, in a real program, against the other end of its channel.

use std::process;

use mutate_core::{Limits, Number};
use mutate_sandbox::{Command, Exit};
use mutate_testbed::Scene;

use crate::runner::cells::Cells;
use crate::runner::wrapper::runtime;

/// Does what each of its arguments says.
const PROBE: &str = r#"
extern "C" { fn setsid() -> i32; }
fn main() {
    for word in std::env::args().skip(1) {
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
            "e" => std::env::remove_var("MUTATE_CHANNEL"),
            "x" => std::env::set_var("MUTATE_CHANNEL", "/dev/null"),
            "s" => assert!(unsafe { setsid() } > 0),
            _ => unreachable!(),
        }
    }
}"#;

#[test]
fn switches_are_read_and_marked_through_the_channel() {
    let scene = Scene::new(&[("probe.rs", PROBE)]);
    let site = scene.open();
    let cells = Cells::new(&site, "probe").unwrap();
    let library = runtime(&scene.top, &cells.folder, "rustc", None).unwrap();
    let mut rustc = process::Command::new("rustc");
    rustc.args(["probe.rs", "--edition=2018", &format!("--extern=__mutate={library}")]);
    assert!(rustc.current_dir(&scene.root).status().unwrap().success());

    let run = |script: &str, mutant: Option<Number>| {
        let command = Command::new(["sh", "-fc", script], &scene.root);
        let (finished, record) = cells
            .with(0, |cell| {
                let (command, limits) =
                    (cell.connect(command), Limits::time(scene.policy.build_time));
                cell.switched(mutant, 1 << 20, |cell| cell.run(&command, limits))
            })
            .unwrap();
        assert_eq!(finished.exit, Exit::Code(0), "{script}: {}", finished.output);
        (format!("{} {:?} {:?}", finished.output, record.reached, record.lasting), record.differed)
    };
    let switches = |words: &str, mutant| run(&format!("./probe {words}; :"), mutant).0;
    assert_eq!(switches("?0 ?1 ?1 ?2 ?1 ?0 ^3", Some(1)), "0110100 {0, 1, 2} {3}");
    assert_eq!(switches("^0 ?0 ?1048575", None), "000 {0, 1048575} {}");
    assert_eq!(switches("^0", Some(0)), "1 {} {0}");
    for lost in ["e", "x", "e s"] {
        assert_eq!(switches(&format!("{lost} ?1"), Some(1)), "1 {1} {}", "{lost}");
    }
    let apart = process::Command::new(scene.root.join("probe")).args(["e", "?0", "<1"]).output();
    assert_eq!(apart.unwrap().stdout, b"0");

    let comparisons =
        [(Some(true), "<1,=2,>4,<6 <1,<1 ~1"), (Some(false), "<6,=5,>3"), (None, "~7,$7,<6 ~7")];
    for (differed, cases) in comparisons {
        for case in cases.split(',') {
            let words = case.replace(' ', "' '");
            assert_eq!(run(&format!("./probe '{words}'"), None).1, differed, "{case}");
        }
    }
}
