//! The roles in which Cargo calls back. This test binary plays them.

use std::fs;
use std::process::{Command, Output};

use camino::Utf8PathBuf;
use expect_test::expect;
use mutate_testbed::{Scene, table, write};

use crate::runner::callback::Launch;
use crate::runner::lock_file::digest;
use crate::runner::seed::names;
use crate::runner::wrapper::{PLAN, Part, Plan, RUNTIME};

/// It logs its arguments, and writes the file that follows `-o`.
const RUSTC: &str = r#"log "${0##*/}" "$@"
case $* in *__mutate\ --crate-type*) show MUTATE_CHANNELS; eval "touch \"\${$#}\"" ;; esac"#;

fn callback(scene: &Scene, role: &str) -> Command {
    let link = scene.top.join(format!("mutate-as-{role}"));
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), &link).ok();
    let mut command = Command::new(link);
    command.current_dir(&scene.root).env("PATH", &scene.policy.env["PATH"]);
    command
}

struct Compiler {
    scene: Scene,
    plan: Plan,
}

impl Compiler {
    fn new() -> Self {
        let scene =
            Scene::new(&[("a.rs", ""), ("b.rs", ""), ("example.rs", ""), ("Cargo.lock", "1")]);
        scene.tool("rustc", RUSTC);
        let members = [("tested", Part::Tested), ("needed", Part::Needed), ("idle", Part::Idle)];
        let lock_file = scene.root.join("Cargo.lock");
        let plan = Plan {
            members: members.map(|(name, part)| (name.into(), part)).into(),
            examples: vec![scene.root.join("example.rs")],
            unneeded: ["unneeded".to_owned()].into(),
            lock_file: (lock_file.clone(), digest(&lock_file)),
            channels: None,
            wrapper: None,
            debug_info: false,
            stops_endless_constants: false,
        };
        Self { scene, plan }
    }

    fn out(&self) -> Utf8PathBuf {
        self.scene.top.join("out")
    }

    /// As Cargo would call it for a crate of `package`, when we have called Cargo for every test.
    fn command(&self, package: &str, arguments: &str) -> Command {
        write(&self.scene.top.join(PLAN), &serde_json::to_string(&self.plan).unwrap());
        fs::create_dir_all(self.out()).unwrap();
        let mut command = callback(&self.scene, "rustc");
        command.args(["rustc", "--crate-name", "c", "--out-dir", self.out().as_str()]);
        command.args(["-C", "metadata=m"]).args(arguments.split_whitespace());
        command.envs(["CARGO_MANIFEST_DIR", "CARGO_PKG_NAME"].map(|name| (name, package)));
        command.env("CARGO_CRATE_NAME", "c").env("MUTATE_CARGO_WANTED", "null");
        command
    }

    /// What the compiler was called with, and whether the call was reported or passed over.
    fn outcome(&self, command: &mut Command) -> Vec<String> {
        let Output { status, stderr, .. } = command.output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{stderr}");
        let log = self.scene.log().replace(" --crate-name c --out-dir <top>/out -C metadata=m", "");
        let mut lines: Vec<_> = log.lines().map(String::from).collect();
        lines.extend(stderr.contains("\"level\":\"note\"").then(|| "reported".to_owned()));
        let rule = fs::read_to_string(self.out().join("c.d")).ok();
        lines.extend(rule.map(|rule| self.scene.portable(format!("passed over: {}", rule.trim()))));
        fs::remove_file(self.out().join("c.d")).ok();
        lines
    }

    /// For a package's name, then the compiler's arguments.
    fn compile(&self, call: &str) -> Vec<String> {
        let (package, arguments) = call.split_once(' ').unwrap();
        self.outcome(&mut self.command(package, arguments))
    }
}

#[test]
fn only_what_the_tested_members_need_is_compiled() {
    let compiler = Compiler::new();
    let expected = expect![[r#"
        tested a.rs
            rustc a.rs -Cincremental=<top>/incremental --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        tested a.rs --test -C incremental=own --cap-lints warn
            rustc a.rs --test -C incremental=own --cap-lints warn -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        tested a.rs --cap-lints=warn
            rustc a.rs --cap-lints=warn -Cincremental=<top>/incremental -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        tested example.rs
            passed over: unit: <top>/plan.json
        needed a.rs --cfg testing -C incrementally
            rustc a.rs --cfg testing -C incrementally -Cincremental=<top>/incremental --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        needed a.rs --test
            passed over: unit: <top>/plan.json
        needed a.rs --cfg test
            passed over: unit: <top>/plan.json
        idle a.rs
            passed over: unit: <top>/plan.json
        foreign a.rs --target wasm
            rustc a.rs --target wasm
        unneeded a.rs
            passed over: unit: <top>/plan.json
    "#]];
    table(expected, |call| compiler.compile(call));

    write(&compiler.scene.root.join("Cargo.lock"), "2");
    assert_eq!(compiler.compile("unneeded a.rs"), ["rustc a.rs"]);
}

#[test]
fn a_test_crate_waits_until_it_is_wanted() {
    let compiler = Compiler::new();
    let wanted =
        serde_json::to_string(&["other.rs", "a.rs"].map(|it| compiler.scene.root.join(it)))
            .unwrap();
    let last_word = |arguments| {
        let mut command = compiler.command("tested", arguments);
        compiler.outcome(command.env("MUTATE_CARGO_WANTED", &wanted)).pop().unwrap()
    };
    assert_eq!(last_word("--edition 2021 a.rs --test"), "reported");
    assert_eq!(last_word("b.rs"), "reported");
    assert_eq!(last_word("b.rs --test"), "passed over: unit: <top>/never-there");
}

#[test]
fn a_space_in_the_plans_path_is_escaped_for_cargo() {
    let mut compiler = Compiler::new();
    compiler.scene.top.push("my tools");
    compiler.command("idle", "a.rs").status().unwrap();
    let rule = fs::read_to_string(compiler.out().join("c.d")).unwrap();
    assert!(rule.ends_with("/my\\ tools/plan.json\n"), "{rule}");
}

#[test]
fn a_cargo_that_a_test_starts_builds_what_it_likes() {
    let mut compiler = Compiler::new();
    compiler.plan.debug_info = true;
    let mut command = compiler.command("idle", "a.rs");
    expect!["rustc a.rs -Cincremental=<top>/incremental --cap-lints=allow --force-warn=long_running_const_eval"]
        .assert_eq(&compiler.outcome(command.env_remove("MUTATE_CARGO_WANTED")).join("\n"));
}

#[test]
fn a_query_goes_straight_through_the_users_wrapper() {
    let mut compiler = Compiler::new();
    compiler.plan.wrapper = Some(compiler.scene.tool("cache", RUSTC).into());
    let mut probe = compiler.command("idle", "a.rs");
    assert_eq!(compiler.outcome(probe.env_remove("CARGO_CRATE_NAME")), ["cache rustc a.rs"]);
    let mut query = callback(&compiler.scene, "rustc");
    assert_eq!(
        compiler.outcome(query.args(["rustc", "-vV"]).env("CARGO_CRATE_NAME", "c")),
        ["cache rustc -vV"]
    );
}

#[test]
fn a_woven_member_gets_the_runtime_which_is_compiled_once_for_each_target() {
    let mut compiler = Compiler::new();
    compiler.plan.channels = Some("/channels".into());
    let expected = expect![[r#"
        foreign a.rs
            rustc a.rs -Ldependency=<top>/runtime/host
        tested a.rs
            rustc --crate-name=__mutate --crate-type=rlib --edition=2018 -Copt-level=2 -Ccodegen-units=1 --cap-lints=allow --cfg=in_const_fn -Zinline-mir-hint-threshold=1000 <top>/runtime/host/runtime.rs -o <top>/runtime/host/draft
            MUTATE_CHANNELS=/channels
            rustc a.rs -Ldependency=<top>/runtime/host --extern=__mutate=<top>/runtime/host/lib__mutate.rlib --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        needed b.rs
            rustc b.rs -Ldependency=<top>/runtime/host --extern=__mutate=<top>/runtime/host/lib__mutate.rlib --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
        tested a.rs --target specs/x.json
            rustc --crate-name=__mutate --crate-type=rlib --edition=2018 -Copt-level=2 -Ccodegen-units=1 --cap-lints=allow --cfg=in_const_fn -Zinline-mir-hint-threshold=1000 --target=specs/x.json <top>/runtime/specs-x.json/runtime.rs -o <top>/runtime/specs-x.json/draft
            MUTATE_CHANNELS=/channels
            rustc a.rs --target specs/x.json -Ldependency=<top>/runtime/specs-x.json --extern=__mutate=<top>/runtime/specs-x.json/lib__mutate.rlib --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo --force-warn=long_running_const_eval
            reported
    "#]];
    table(expected, |call| compiler.compile(call));
    assert_eq!(
        fs::read_to_string(compiler.scene.top.join("runtime/host/runtime.rs")).unwrap(),
        RUNTIME
    );
}

#[test]
fn a_crate_that_is_passed_over_leaves_scripts_that_say_so() {
    let compiler = Compiler::new();
    let outputs = |kind: &str| {
        fs::remove_dir_all(compiler.out()).ok();
        compiler.compile(&format!("idle a.rs -C extra-filename=-1 --crate-type {kind}"));
        let mut names = names(&compiler.out());
        names.sort();
        names.join(" ").replace(std::env::consts::DLL_SUFFIX, ".so")
    };
    assert_eq!(outputs("lib"), "c-1 c-1.d libc-1.rlib libc-1.rmeta");
    assert_eq!(outputs("rlib"), "c-1 c-1.d libc-1.rlib libc-1.rmeta");
    assert_eq!(outputs("staticlib"), "c-1 c-1.d libc-1.a");
    assert_eq!(outputs("proc-macro").len(), "c-1 c-1.d libc-1.rmeta libc-1.so".len());
    assert_eq!(outputs("bin"), "c-1 c-1.d");

    let run =
        |jobs| Command::new(compiler.out().join("c-1")).env("NUM_JOBS", jobs).output().unwrap();
    assert!(run("1").status.success() && !run("").status.success());
    assert!(String::from_utf8(run("").stderr).unwrap().contains("mutate did not build"));
}

#[test]
fn nothing_is_written_through_a_link_to_the_users_own_output() {
    let compiler = Compiler::new();
    let mut command = compiler.command("idle", "a.rs");
    std::os::unix::fs::symlink(compiler.scene.root.join("b.rs"), compiler.out().join("c")).unwrap();
    compiler.outcome(&mut command);
    assert_eq!(fs::read(compiler.scene.root.join("b.rs")).unwrap(), b"");
}

#[test]
fn a_members_call_is_reported_as_a_note() {
    let compiler = Compiler::new();
    let stderr = compiler.command("tested", "a.rs").output().unwrap().stderr;
    expect![[r#"
        {"children":[],"level":"note","message":"{\"argv\":[\"rustc\",\"--crate-name\",\"c\",\"--out-dir\",\"<top>/out\",\"-C\",\"metadata=m\",\"a.rs\"]}","rendered":"<top>/out/c","spans":[]}
    "#]].assert_eq(&compiler.scene.portable(String::from_utf8(stderr).unwrap()));
}

#[test]
fn the_compiler_is_stopped_at_a_mutants_endless_constant_or_at_any() {
    let mut compiler = Compiler::new();
    let endless = r#""code":"long_running_const_eval""#;
    let mut check = |any, line: &str, stopped: bool| {
        compiler.plan.stops_endless_constants = any;
        let rest = if stopped { "exec sleep 60" } else { "" };
        compiler.scene.tool("rustc", &format!("printf '%s\\n' '{line}' later >&2; {rest}"));
        let output = compiler.command("tested", "a.rs").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(line), "{said}");
        assert_eq!([output.status.success(), said.contains("later")], [!stopped; 2], "{line}");
    };
    check(false, endless, false);
    check(false, "__MUTANT", false);
    check(false, &format!("{endless} __MUTANT"), true);
    check(true, "long_running_const_eval", false);
    check(true, endless, true);
}

#[test]
fn a_callback_that_cannot_work_says_why_and_fails() {
    let scene = Scene::new(&[]);
    let output = callback(&scene, "rustc").output().unwrap();
    let said = scene.portable(String::from_utf8(output.stderr).unwrap());
    assert!(said.starts_with("<top>/mutate-as-rustc: No such file") && !output.status.success());
}

#[test]
fn a_test_binary_or_rustdoc_is_announced_and_not_started() {
    let scene = Scene::new(&[]);
    for (role, rustdoc) in [("runner", false), ("rustdoc", true)] {
        let output = callback(&scene, role).args(["a", "b c"]).env("GIVEN", "é").output().unwrap();
        let launch: Launch = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (launch.rustdoc, launch.argv.join("|"), &launch.dir),
            (rustdoc, "a|b c".into(), &scene.root)
        );
        assert!(launch.env["GIVEN"] == "é" && output.status.success());
    }
}

#[test]
fn a_doctests_binary_is_kept() {
    let files = [
        ("alone/rust_out", ""),
        ("all/rust_out", "binary"),
        ("all/doctest_runner_2024.rs", "list"),
    ];
    let scene = Scene::new(&files);
    let folder = scene.root.join("alone");
    let keep = |binary| {
        callback(&scene, "runner").arg(binary).env("MUTATE_DOCTESTS", &folder).output().unwrap()
    };
    let alone = keep("alone/rust_out");
    assert_eq!(
        (alone.status.success(), &*alone.stdout),
        (false, &b"mutate kept alone/rust_out\n"[..])
    );

    assert!(keep("all/rust_out").status.success());
    let kept = names(&folder).into_iter().find(|name| name.starts_with("merged-")).unwrap();
    let text = |name| fs::read_to_string(folder.join(&kept).join(name)).unwrap();
    assert_eq!(["rust_out", "list"].map(text), ["binary", "list"]);
}
