//! `mutate init --hook`, and the commands that it writes, run as an agent runs them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use super::{ADAPTER, assert_has, fed, flags};
use crate::checkout::{Checkout, Run};

const SETTINGS: [(&str, &str); 4] = [
    (".claude/settings.json", "Stop"),
    (".codex/hooks.json", "Stop"),
    (".cursor/hooks.json", "stop"),
    (".gemini/settings.json", "AfterAgent"),
];

/// Fails as Bundler does where it finds no Gemfile.
const BUNDLE: &str = "#!/bin/sh\n[ -f Gemfile ] || exit 10\nshift\nexec \"$@\"\n";

/// For every agent, in `folder`, perhaps as under `bundle exec`.
fn init(checkout: &Checkout, folder: &str, is_bundled: bool) {
    let mut init = checkout.mutate_command(&["init", "--hook", "claude,codex,cursor,gemini"]);
    if is_bundled {
        let gemfile = checkout.root.join(folder).join("Gemfile");
        init.env("BUNDLE_BIN_PATH", "bundle").env("BUNDLE_GEMFILE", gemfile);
    }
    let run = Run::of(init.current_dir(checkout.root.join(folder)));
    assert_eq!(run.code, 0, "{}", run.stderr);
}

fn commands(checkout: &Checkout, (file, event): (&str, &str)) -> Vec<String> {
    let settings: Value = serde_json::from_str(&checkout.read(file)).unwrap();
    let entries = settings["hooks"][event].as_array().unwrap().iter();
    let hooks = entries.flat_map(|it| it["hooks"].as_array().cloned().unwrap_or(vec![it.clone()]));
    hooks.map(|hook| hook["command"].as_str().unwrap().to_owned()).collect()
}

/// Runs a hook's command for an agent in `folder`, on a machine that has these `programs`.
fn stop(checkout: &Checkout, command: &str, folder: &str, programs: &[(&str, &str)]) -> Run {
    let bin = tempfile::tempdir().unwrap();
    for (name, script) in programs {
        std::fs::write(bin.path().join(name), script).unwrap();
        std::fs::set_permissions(bin.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = std::env::var_os("PATH").unwrap();
    let others = std::env::split_paths(&path).filter(|it| !it.join("mutate").exists());
    let path = std::env::join_paths([bin.path().to_owned()].into_iter().chain(others)).unwrap();
    let cwd = checkout.root.join(folder);
    let event = json!({ "session_id": bin.path(), "cwd": cwd });
    let mut shell = checkout.command("sh");
    fed(shell.args(["-c", command]).current_dir(cwd).env("PATH", path), &event.to_string())
}

fn mutate() -> String {
    format!("#!/bin/sh\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_mutate"))
}

#[test]
fn init_adds_each_agents_hook_once_and_keeps_its_other_settings() {
    let theirs = "{\r\n  \"z\": [1,  2],\r\n  \"hooks\": {\"Stop\": [{\"hooks\": []}]},\r\n  \"a\": 1.50\r\n}\r\n";
    let checkout = Checkout::new(&[(".claude/settings.json", theirs), ("mutate.toml", "")]);
    for _ in 0..2 {
        assert_eq!(checkout.mutate(&["init", "--hook", "claude,codex,cursor,gemini"]).code, 0);
    }
    for (file, pointer, timeout) in [
        (".claude/settings.json", "/hooks/Stop/1/hooks/0", 600),
        (".codex/hooks.json", "/hooks/Stop/0/hooks/0", 600),
        (".cursor/hooks.json", "/hooks/stop/0", 600),
        (".gemini/settings.json", "/hooks/AfterAgent/0/hooks/0", 600_000),
    ] {
        let (text, json) =
            (checkout.read(file), serde_json::from_str::<Value>(&checkout.read(file)));
        assert_eq!(json.unwrap().pointer(pointer).unwrap()["timeout"], timeout);
        assert_eq!(text.matches("mutate hook").count(), 1);
    }
    let claude = checkout.read(".claude/settings.json");
    assert!(
        claude.starts_with("{\r\n  \"z\": [1,  2],\r\n")
            && claude.ends_with("\"a\": 1.50\r\n}\r\n"),
        "{claude}"
    );
    assert_eq!(
        checkout.read(".claude/skills/mutate/SKILL.md"),
        checkout.read(".agents/skills/mutate/SKILL.md")
    );

    let run = checkout
        .write(".gemini/settings.json", "// Mine.\n{}")
        .mutate(&["init", "--hook", "gemini"]);
    assert_eq!((run.code, checkout.read(".gemini/settings.json")), (2, "// Mine.\n{}".to_owned()));
    assert_has(&run.stderr, "hooks.AfterAgent");
}

#[test]
fn teammate_without_mutate_is_told_and_may_stop() {
    for is_bundled in [false, true] {
        let checkout = flags("", "a", "");
        init(checkout.write("Gemfile", ""), "", is_bundled);
        for settings in SETTINGS {
            let command = &commands(&checkout, settings)[0];
            let gem_is_missing = ("bundle", "#!/bin/sh\necho Could not find >&2\nexit 7\n");
            let run = stop(&checkout, command, "", &[gem_is_missing]);
            assert_eq!(run.code, 0, "{command}: {}", run.stderr);
            let answer: Value = serde_json::from_str(&run.stdout).unwrap();
            assert_has(answer["systemMessage"].as_str().unwrap(), "did NOT check");
        }
    }
}

#[test]
fn each_project_of_a_monorepo_is_gated_by_its_own_hook_from_any_folder() {
    let (checkout, folders) = (Checkout::new(&[("docs/README", "")]), ["apps/bob's api", "web"]);
    let write = |folder: &str, name: &str, text: &str| {
        checkout.write(Path::new(folder).join(name).to_str().unwrap(), text)
    };
    for folder in folders {
        write(folder, "mutate.toml", &ADAPTER);
        write(folder, "adapter.py", include_str!("flags_adapter.py"));
        write(folder, "tests/check.sh", ". ./src/flags.sh\n");
        write(folder, "src/flags.sh", "");
    }
    write(folders[0], "Gemfile", "").branch();
    for _ in 0..2 {
        init(&checkout, folders[0], true);
        init(&checkout, "web/src", false);
    }
    write(folders[0], "src/flags.sh", "a=yes\n");
    let programs = [("bundle", BUNDLE), ("mutate", &mutate())];
    for (settings, stands_in) in SETTINGS.into_iter().zip(["", "docs", "", "web"]) {
        let [api, web] = &commands(&checkout, settings)[..] else { panic!("{settings:?}") };
        let failed = stop(&checkout, api, stands_in, &programs);
        assert_eq!(failed.code, 2, "{api}: {}{}", failed.stdout, failed.stderr);
        assert_has(&failed.stderr, "\napps/bob's api/src/flags.sh:1:3");
        assert_has(&failed.stderr, "in the folder `apps/bob's api`");
        let passed = stop(&checkout, web, stands_in, &programs);
        assert_eq!((passed.code, passed.stdout + &passed.stderr), (0, String::new()));
    }
}

#[test]
fn init_renews_an_earlier_releases_command_and_leaves_a_persons_own() {
    let grouped = |event: &str, command: &str| {
        let hooks = [json!({ "command": "lint" }), json!({ "command": command, "timeout": 9 })];
        json!({ "hooks": { event: [{ "hooks": hooks }] } }).to_string()
    };
    let own = "cd api && bundle exec mutate hook";
    let checkout = Checkout::new(&[
        ("api/Gemfile", ""),
        (SETTINGS[0].0, &grouped("Stop", "bundle exec mutate hook --since 'my base'")),
        (SETTINGS[1].0, &grouped("Stop", own)),
        (SETTINGS[2].0, r#"{"hooks": {"stop": [{"command": "mutate hook"}]}}"#),
        (SETTINGS[3].0, &grouped("AfterAgent", "mutate hook")),
    ]);
    init(checkout.commit(), "api", false);
    let once = SETTINGS.map(|(file, _)| checkout.read(file));
    init(&checkout, "api", false);
    assert_eq!(SETTINGS.map(|(file, _)| checkout.read(file)), once);

    let [claude, codex, cursor, gemini] = SETTINGS.map(|it| commands(&checkout, it));
    assert_eq!([claude.len(), cursor.len(), gemini.len()], [2, 1, 2]);
    assert_eq!(codex, ["lint", own]);
    assert_has(
        &claude[1],
        "cd ./api || exit 1; bundle exec mutate hook --project=api --since 'my base')",
    );
    assert_has(&gemini[1], "(mutate hook --project=api)");
    assert_has(&once[0], "\"timeout\": 9");
    assert_has(&once[2], "\"loop_limit\": null");
}
