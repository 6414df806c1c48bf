//! As much of a GitHub Actions runner as the recipes use. What it does not know, it panics at.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::pull_request::{MERGE_REF, fetch, repository, yaml};
use crate::checkout::{Checkout, Run};

/// The values of expressions such as `inputs.args`.
pub(super) type Context = BTreeMap<String, String>;

pub(super) fn context(pairs: &[(&str, &str)]) -> Context {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// One job, on a machine of its own. Artifacts are kept beside the forge.
pub(super) struct Job<'a> {
    forge: &'a Checkout,
    pub(super) machine: Checkout,
    pub(super) env: Context,
    /// Inputs that the action gets besides the recipe's.
    pub(super) inputs: Context,
    pub(super) log: String,
    /// That of the step that failed.
    pub(super) code: i32,
    pub(super) cached: Vec<PathBuf>,
}

impl<'a> Job<'a> {
    pub(super) fn for_pull_request(forge: &'a Checkout) -> Self {
        let machine = Checkout::new(&[]);
        let temporary = machine.scratch.path().display().to_string();
        let env = context(&[
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_ACTION_PATH", &repository().display().to_string()),
            ("GITHUB_BASE_REF", "main"),
            ("GITHUB_EVENT_NAME", "pull_request"),
            ("GITHUB_OUTPUT", &format!("{temporary}/output")),
            ("GITHUB_REF", MERGE_REF),
            ("GITHUB_SHA", &forge.git(&["rev-parse", MERGE_REF])),
            ("GITHUB_STEP_SUMMARY", &format!("{temporary}/summary")),
            ("RUNNER_TEMP", &temporary),
        ]);
        let inputs = context(&[("binary", env!("CARGO_BIN_EXE_mutate"))]);
        Self { forge, machine, env, inputs, log: String::new(), code: 0, cached: Vec::new() }
    }

    pub(super) fn summary(&self) -> String {
        fs::read_to_string(&self.env["GITHUB_STEP_SUMMARY"]).unwrap()
    }

    /// Runs the steps, and gives the context with their outputs in it.
    pub(super) fn run(&mut self, steps: &Value, mut context: Context) -> Context {
        context.insert("runner.temp".into(), self.env["RUNNER_TEMP"].clone());
        context.insert("github.action_repository".into(), "OWNER/mutate".into());
        for step in steps.as_array().unwrap() {
            let condition = step["if"].as_str().unwrap_or("true");
            if (self.code == 0 || condition.contains("always()")) && holds(condition, &context) {
                let id = step["id"].as_str().unwrap_or_default();
                for (name, value) in self.step(step, &context) {
                    context.insert(format!("steps.{id}.outputs.{name}"), value);
                }
            }
        }
        context
    }

    fn step(&mut self, step: &Value, known: &Context) -> Context {
        let Some(uses) = step["uses"].as_str() else { return self.script(step, known) };
        let with = expand_all(&step["with"], known);
        let artifacts = self.forge.scratch.path().join("artifacts");
        match uses.split('@').next().unwrap() {
            "OWNER/mutate" => return self.action(with),
            "actions/cache/restore" => return context(&[("cache-primary-key", &with["key"])]),
            "actions/cache/save" => self.cached.push(with["path"].clone().into()),
            "actions/checkout" => {
                let depth = with.get("fetch-depth").map_or(1, |depth| depth.parse().unwrap());
                fetch(self.forge, &self.machine, &self.env["GITHUB_SHA"], depth);
            }
            "actions/upload-artifact" => {
                fs::create_dir_all(artifacts.join(&with["name"])).unwrap();
                self.copy(with["path"].clone().into(), artifacts.join(&with["name"]));
            }
            "actions/download-artifact" => self.copy(artifacts, with["path"].clone().into()),
            other => panic!("no stand-in for {other}"),
        }
        Context::new()
    }

    fn copy(&self, from: PathBuf, to: PathBuf) {
        let run = Run::of(self.machine.command("cp").arg("-R").args([from, to]));
        assert_eq!(run.code, 0, "{}{}", self.log, run.stderr);
    }

    fn action(&mut self, mut with: Context) -> Context {
        let action = yaml("action.yml");
        with.extend(self.inputs.clone());
        let inputs = action["inputs"].as_object().unwrap().iter().map(|(name, input)| {
            let default = || expand(&input["default"], &Context::new());
            (format!("inputs.{name}"), with.remove(name).unwrap_or_else(default))
        });
        let context = self.run(&action["runs"]["steps"], inputs.collect());
        assert_eq!(with, Context::new(), "the action has no such inputs");
        let outputs = action["outputs"].as_object().unwrap().iter();
        outputs.map(|(name, output)| (name.clone(), expand(&output["value"], &context))).collect()
    }

    fn script(&mut self, step: &Value, context: &Context) -> Context {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "a value becomes code in:\n{script}");
        fs::write(&self.env["GITHUB_OUTPUT"], "").unwrap();
        let mut bash = self.machine.command("bash");
        bash.args(["--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script]);
        bash.current_dir(self.machine.root.join(expand(&step["working-directory"], context)));
        let run = Run::of(bash.envs(&self.env).envs(expand_all(&step["env"], context)));
        self.log += &(run.stdout + &run.stderr);
        self.code = self.code.max(run.code);
        let outputs = fs::read_to_string(&self.env["GITHUB_OUTPUT"]).unwrap();
        let outputs = outputs.lines().map(|line| line.split_once('=').unwrap());
        self::context(&outputs.collect::<Vec<_>>())
    }
}

fn holds(condition: &str, context: &Context) -> bool {
    condition.split(" && ").all(|term| match term.split(' ').collect::<Vec<_>>()[..] {
        ["true" | "always()"] => true,
        [name, test @ ("==" | "!="), text] => {
            (context.get(name).map_or("", String::as_str) == text.trim_matches('\''))
                == (test == "==")
        }
        _ => panic!("cannot evaluate {term}"),
    })
}

/// Fills in each `${{ name }}`. As on the real runner, an unknown one is empty.
fn expand(value: &Value, context: &Context) -> String {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let fill = |part: &str| match part.split_once(" }}") {
        Some((name, rest)) => context.get(name).cloned().unwrap_or_default() + rest,
        None => part.to_owned(),
    };
    text.split("${{ ").map(fill).collect()
}

fn expand_all(map: &Value, context: &Context) -> Context {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(name, value)| (name.clone(), expand(value, context))).collect()
}
