use std::time::Duration;

use expect_test::expect;
use mutate_core::{Limits, Mutant, Program, Runner, Standing, Subject};
use mutate_testbed::{FIRST, Scene, digits, refusal, write};

use super::script::{Crate, LIBRARY, cargo_does};
use super::{built, demo, runner, workspace};

const SHOW: &str = "log \"$(cat src/lib.rs)\"";

/// Of each mutant, in a new run.
fn standings(scene: &Scene, subjects: &[Subject]) -> String {
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    let build = cargo.build(Program::Woven(subjects), FIRST).unwrap();
    assert_eq!(build.standing(99), Standing::NeedsEdit);
    let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
    Vec::from_iter(mutants.map(|mutant| format!("{:?}", build.standing(mutant.number)))).join(" ")
}

/// The texts that Cargo is given in a run, if it takes these steps.
fn rounds(scene: &Scene, text: &str, steps: &[&str]) -> Vec<String> {
    cargo_does(scene, &[&[SHOW, &LIBRARY.compiled("")], steps].concat());
    standings(scene, &[digits("src/lib.rs", text)]);
    scene.log().lines().map(String::from).collect()
}

fn refused(scene: &Scene) -> String {
    let subjects = [digits("src/lib.rs", "0")];
    refusal(runner(&scene.open()).build(Program::Woven(&subjects), FIRST))
}

#[test]
fn switches_are_withdrawn_until_the_compiler_accepts_the_rest() {
    let scene = demo(&[]);
    let errors =
        [LIBRARY.fails("E0308", "<1:"), LIBRARY.fails("E0716", "<2:"), LIBRARY.spins("<3:")];
    cargo_does(&scene, &[SHOW, &LIBRARY.compiled(""), &errors.concat()]);
    assert_eq!(
        standings(&scene, &[digits("src/lib.rs", "0 1 2 3 4!")]),
        "Switched Unviable(\"error[E0308]: no\") NeedsEdit NeedsEdit NeedsEdit"
    );
    assert_eq!(scene.log(), "<0:0> <1:1> <2:2> <3:3> 4!\n<0:0> 1 2 3 4!\n");
}

#[test]
fn an_endless_constant_goes_alone_and_a_vague_error_takes_more_each_round() {
    let scene = demo(&[]);
    assert_eq!(rounds(&scene, "0 1", &[&LIBRARY.spins("<1:")]), ["<0:0> <1:1>", "<0:0> 1"]);
    let vague = format!("if grep -q '<3:' src/lib.rs; then {}fi", LIBRARY.fails("E0308", "here"));
    let texts = rounds(&scene, "here 0 1 2 3 4", &[&vague]);
    assert_eq!(texts[1..], ["here 0 <1:1> <2:2> <3:3> <4:4>", "here 0 1 2 3 <4:4>"]);
}

#[test]
fn withdrawn_switches_are_remembered_for_the_same_program() {
    let (scene, error) = (demo(&[]), LIBRARY.fails("E0716", "<1:"));
    assert_eq!(rounds(&scene, "0 1", &[&error]).len(), 2);
    assert_eq!(rounds(&scene, "0 1", &[&error, &LIBRARY.rebuilt()]), ["<0:0> 1"]);
    assert_eq!(rounds(&scene, "0  1", &[&error]).len(), 2);

    cargo_does(&scene, &["exit 1"]);
    let subjects = [digits("src/lib.rs", "0  1")];
    refusal(runner(&scene.open()).build(Program::Woven(&subjects), FIRST));
    assert_eq!(
        rounds(&scene, "0  1", &[&error]).len(),
        2,
        "a build that did not end leaves no memo"
    );
}

#[test]
fn an_unviable_mutant_is_tried_again_when_anything_that_it_rested_on_changed() {
    let scene = demo(&[]);
    let first = LIBRARY.fails("E0308", "<1:") + &LIBRARY.fails("E0716", "<2:");
    rounds(&scene, "0 1 2", &[&first]);
    let other = Crate("bin", "other", "src/main.rs", "");
    assert_eq!(rounds(&scene, "0 1 2", &[&other.compiled(""), &other.rebuilt()]), ["<0:0> 1 2"]);
    let again = ["<0:0> 1 2", "<0:0> <1:1> 2", "<0:0> 1 2"];
    assert_eq!(
        rounds(&scene, "0 1 2", &[&first, &other.compiled("src/lib.rs"), &LIBRARY.rebuilt()]),
        again
    );
    let second = LIBRARY.fails("E0716", "<0:");
    assert_eq!(rounds(&scene, "0 1 2", &[&second]), ["<0:0> 1 2", "0 1 2", "0 <1:1> 2"]);
}

#[test]
fn a_build_that_fails_with_no_switch_to_blame_is_rejected_in_its_own_words() {
    let scene = demo(&[]);
    cargo_does(&scene, &["echo 'no linker' >&2; exit 101"]);
    assert_eq!(refused(&scene), "rejected: no linker\n");
    cargo_does(&scene, &["echo 'could not compile' >&2", &LIBRARY.fails("E0308", "0")]);
    assert_eq!(refused(&scene), "rejected: error[E0308]\n");
}

#[test]
fn a_build_that_takes_too_long_blocks() {
    let mut scene = demo(&[]);
    scene.policy.build_time = Duration::from_millis(50);
    cargo_does(&scene, &["sleep 60"]);
    expect!["blocked: the build did not finish within 0 seconds. Run `cargo test` first, or raise the build's limit under `[limits]` in mutate.toml."].assert_eq(&refused(&scene));
}

#[test]
fn a_mutant_is_not_built_if_no_crate_reads_its_file_with_its_conditions_true() {
    let scene = demo(&[("src/a b.rs", ""), ("src/unread.rs", "")]);
    let flags = "--cfg on --edition=2021 --target t -Cx -C y --codegen z -Z u -O -L dir";
    let readers = [
        Crate("lib", "first", "src/lib.rs", flags).compiled("'src/a\\ b.rs'"),
        Crate("lib", "second", "src/lib.rs", "--cfg second").compiled(""),
    ];
    cargo_does(&scene, &[&readers.concat()]);
    let library = "#[cfg(on)] const A: N = 0; #[cfg(off)] const B: N = 1; const C: N = 2;
        #[cfg(second)] const D: N = 3; #[cfg(on)] #[cfg(second)] const E: N = 4;";
    let subjects = [
        digits("src/lib.rs", library),
        digits("src/a b.rs", "const A: N = 5; #[cfg(second)] const B: N = 6;"),
        digits("src/unread.rs", "7"),
    ];
    assert_eq!(
        standings(&scene, &subjects),
        "Switched NotBuilt Switched Switched NotBuilt Switched NotBuilt NotBuilt"
    );
    expect![[r#"
        rustc --print=cfg --cfg on --target t -Cx -C y --codegen z -Z u -O
        rustc --print=cfg --cfg second
    "#]]
    .assert_eq(&scene.log());
}

#[test]
fn an_edit_of_the_whole_of_a_guarded_statement_is_not_built() {
    let scene = demo(&[]);
    cargo_does(&scene, &[&LIBRARY.compiled("")]);
    let mut subject = digits("src/lib.rs", "fn f() { #[cfg(off)] g(0); }");
    subject.mutants[0].edit.range = 9..26;
    assert_eq!(standings(&scene, &[subject]), "NotBuilt");
}

#[test]
fn the_same_text_with_other_switches_is_another_program() {
    let scene = demo(&[]);
    rounds(&scene, "0 1", &[&LIBRARY.fails("E0716", "<1:")]);
    let mut subject = digits("src/lib.rs", "0 1");
    subject.mutants[1].switch.as_mut().unwrap().open = "(".into();
    assert_eq!(standings(&scene, &[subject]), "Switched Switched");
}

#[test]
fn code_that_runs_during_a_build_is_not_switched() {
    let kinds = ["custom-build", "proc-macro", "lib", "bin", "test", "example", "bench"];
    let files = kinds.map(|kind| format!("{kind}.rs"));
    let macros = [("macros", "[lib]\nproc-macro = true")];
    let scene = workspace("", &macros, &files.each_ref().map(|path| (path.as_str(), "")));
    let reader = |(kind, file): (&'static str, &String)| {
        let in_demo = ["custom-build", "lib"].contains(&kind);
        Crate(kind, kind, if in_demo { "src/lib.rs" } else { "macros/src/lib.rs" }, "")
            .compiled(file)
    };
    cargo_does(&scene, &[&String::from_iter(kinds.into_iter().zip(&files).map(reader))]);
    let subjects: Vec<_> =
        (0..).zip(&files).map(|(n, path)| digits(path, &format!("{n}"))).collect();
    assert_eq!(
        standings(&scene, &subjects),
        format!("NeedsEdit NeedsEdit{}", " Switched".repeat(5))
    );
}

#[test]
fn an_edits_build_may_use_a_multiple_of_the_most_that_the_woven_one_did() {
    let mut scene = demo(&[]);
    let limits = |scene: &Scene, seconds: u32| {
        let sandbox = scene.open();
        let cargo = runner(&sandbox);
        let (time, cpu) = (Duration::from_secs(seconds.into()), Duration::ZERO);
        let most = serde_json::json!({ "time": time, "cpu": cpu, "memory": 1 << 30, "written": 0 });
        let memo = serde_json::json!({ "program": "", "withdrawn": {}, "most": most });
        write(&cargo.build_dir(None).unwrap().tools().join("memo.json"), &memo.to_string());
        built(&cargo);
        cargo.catalogue.get().unwrap().limits
    };
    let expected = Limits { memory: 5 << 30, ..Limits::time(Duration::from_secs(505)) };
    assert_eq!(limits(&scene, 100), expected);
    assert_eq!(limits(&scene, 200).time, scene.policy.build_time);

    scene.cache = scene.top.join("cold");
    cargo_does(&scene, &["sleep 0.1"]);
    let sandbox = scene.open();
    let cargo = runner(&sandbox);
    built(&cargo);
    let cold = cargo.catalogue.get().unwrap().limits;
    assert!(cold.time > Duration::from_millis(5200) && cold.memory > 2 << 30, "{cold:?}");
}

#[test]
fn the_runtime_is_compiled_while_cargo_starts() {
    let scene = demo(&[]);
    scene.tool("rustup/toolchains/named/bin/rustc", "show MUTATE_CHANNELS");
    built(&runner(&scene.open()));
    assert_eq!(scene.log(), "MUTATE_CHANNELS=<kept>/stores/rust-2de1fd37/channels\n");
}

#[test]
fn the_last_program_serves_for_some_of_its_mutants_while_the_source_is_the_same() {
    let scene = demo(&[("src/lib.rs", "0 1 2 3")]);
    let only = |wanted: &[usize], steps: &[&str]| {
        let mut subject = digits("src/lib.rs", &scene.open().checkout().text("src/lib.rs".into()));
        let renumbered =
            |(number, at): (u32, &usize)| Mutant { number, ..subject.mutants[*at].clone() };
        subject.mutants = (0..).zip(wanted).map(renumbered).collect();
        cargo_does(&scene, &[&[SHOW, &LIBRARY.compiled("")], steps].concat());
        format!("{}: {}", standings(&scene, &[subject]), scene.log().lines().last().unwrap())
    };
    only(&[0, 1, 2], &[&LIBRARY.fails("E0308", "<1:")]);
    assert_eq!(only(&[2], &[&LIBRARY.rebuilt()]), "Switched: <0:0> 1 <2:2> 3");
    assert_eq!(only(&[1], &[]), "Unviable(\"error[E0308]: no\"): <0:0> 1 <2:2> 3");
    assert_eq!(only(&[1], &[&LIBRARY.rebuilt()]), "Switched: 0 <0:1> 2 3");
    assert_eq!(only(&[1, 3], &[]), "Switched Switched: 0 <0:1> 2 <1:3>");
    write(&scene.root.join("src/lib.rs"), "0 1 2 3 ");
    assert_eq!(only(&[3], &[]), "Switched: 0 1 2 <0:3> ");
}
