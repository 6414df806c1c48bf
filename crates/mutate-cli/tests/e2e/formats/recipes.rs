//! Each recipe in `examples/ci`, and each way into the action.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::actions::{Context, Job, context};
use super::pull_request::{fetch, forge, repository, yaml};
use crate::checkout::{Checkout, Run};

const ANNOTATION: &str = "\n::error file=lib/price.rb,line=2,col=9,title=Mutant survived::";

/// A default checkout, which has depth 1, and then the action.
fn bare_steps(with: Value) -> Value {
    json!([{ "uses": "actions/checkout" }, { "uses": "OWNER/mutate", "with": with }])
}

#[track_caller]
fn assert_fails_on_the_pull_requests_lines(job: &Job) {
    assert_eq!(job.code, 1, "{}", job.log);
    assert!(job.log.contains(ANNOTATION), "{}", job.log);
    assert!(!job.log.contains("old.rb") && !job.log.contains("later.rb"), "{}", job.log);
    assert!(job.summary().starts_with("### mutate failed: score"), "{}", job.summary());
}

#[test]
fn the_github_recipe_annotates_survivors_and_caches_no_secret() {
    let forge = forge();
    let mut job = Job::for_pull_request(&forge);
    job.machine.write(".env", "TOKEN=do-not-cache");
    job.run(&yaml("examples/ci/github.yml")["jobs"]["mutate"]["steps"], Context::new());
    assert_fails_on_the_pull_requests_lines(&job);
    assert!(forge.scratch.path().join("artifacts/mutants/mutants.html").is_file());

    assert_eq!(job.cached.len(), 1);
    let search =
        Run::of(job.machine.command("grep").args(["-r", "do-not-cache"]).args(&job.cached));
    assert_eq!((search.code, search.stdout + &search.stderr), (1, String::new()));
}

#[test]
fn the_sharded_recipe_gates_on_the_whole_and_blocks_without_a_shard() {
    let forge = forge();
    let jobs = &yaml("examples/ci/github-sharded.yml")["jobs"];
    let shards = jobs["shard"]["strategy"]["matrix"]["shard"].as_array().unwrap();
    for shard in shards {
        let (shard, total) = (shard.to_string(), shards.len().to_string());
        let mut job = Job::for_pull_request(&forge);
        let matrix = context(&[("matrix.shard", &shard), ("strategy.job-total", &total)]);
        job.run(&jobs["shard"]["steps"], matrix);
        assert_eq!(job.code, 0, "{}", job.log);
    }
    let gate = || {
        let mut job = Job::for_pull_request(&forge);
        job.run(&jobs["gate"]["steps"], Context::new());
        job
    };
    assert_fails_on_the_pull_requests_lines(&gate());

    fs::remove_dir_all(forge.scratch.path().join("artifacts/mutate-shard-2")).unwrap();
    let gate = gate();
    assert_eq!(gate.code, 2, "{}", gate.log);
    assert!(gate.log.contains("::error title=mutate blocked by incomplete"), "{}", gate.log);
}

#[test]
fn the_action_deepens_a_shallow_checkout_and_never_runs_its_arguments() {
    let forge = forge();
    let steps = bare_steps(json!({ "args": "list --report 'text=$(touch x) y'" }));
    let merge = Job::for_pull_request(&forge);
    let mut push = Job::for_pull_request(&forge);
    push.env.remove("GITHUB_BASE_REF");
    push.env.extend(context(&[
        ("GITHUB_EVENT_NAME", "push"),
        ("GITHUB_REF", "refs/heads/change"),
        ("GITHUB_SHA", &forge.git(&["rev-parse", "change"])),
    ]));
    for mut job in [merge, push] {
        job.run(&steps, Context::new());
        assert_eq!(job.code, 0, "{}", job.log);
        let listing = job.machine.read("$(touch x) y");
        assert!(listing.starts_with("lib/price.rb:") && !listing.contains("old.rb"), "{listing}");
    }
}

#[test]
fn the_action_runs_what_the_release_workflow_packs_unless_it_is_damaged() {
    let forge = forge();
    let api = forge.scratch.path().join("repos/OWNER/mutate/releases");
    let (binary, packed) = (forge.scratch.path().join("binary"), forge.scratch.path().join("dist"));
    fs::write(&binary, "#!/bin/sh\necho the released one\n").unwrap();
    let pack = Run::of(
        forge.command("bash").arg(repository().join("packaging/pack")).args([&binary, &packed]),
    );
    assert_eq!(pack.code, 0, "{}", pack.stderr);
    let mut files = Vec::from_iter(fs::read_dir(&packed).unwrap().map(|file| file.unwrap().path()));
    files.sort();
    ["assets", "tags"].iter().for_each(|folder| fs::create_dir_all(api.join(folder)).unwrap());
    let assets = Vec::from_iter(files.iter().enumerate().map(|(id, file)| {
        fs::copy(file, api.join(format!("assets/{id}"))).unwrap();
        format!(
            r#"{{"url": "x/releases/assets/{id}", "id": {id}, "name": {:?}}}"#,
            file.file_name().unwrap()
        )
    }));
    fs::write(
        api.join("tags/v1"),
        format!(r#"{{"name": "v1", "assets": [{}]}}"#, assets.join(",")),
    )
    .unwrap();

    let install = || {
        let mut job = Job::for_pull_request(&forge);
        job.inputs.clear();
        let server = format!("file://{}", forge.scratch.path().display());
        job.env.insert("GITHUB_API_URL".into(), server);
        job.run(&bare_steps(json!({ "version": "v1" })), Context::new());
        job.log
    };
    let log = install();
    assert!(log.contains("the released one"), "{log}");

    fs::write(api.join("assets/0"), "damaged").unwrap();
    let log = install();
    assert!(log.contains("FAILED") && !log.contains("the released one"), "{log}");
}

#[test]
fn the_gitlab_recipe_reports_code_quality_for_a_merge_request() {
    let (forge, machine) = (forge(), Checkout::new(&[]));
    let job = &yaml("examples/ci/gitlab.yml")["mutate"];
    let variable = |name: &str| job["variables"][name].as_str().unwrap();
    let commit = forge.git(&["rev-parse", "change"]);
    fetch(&forge, &machine, &commit, variable("GIT_DEPTH").parse().unwrap());

    let lines = ["before_script", "script"].map(|key| job[key].as_array().unwrap());
    let lines: Vec<_> = lines.into_iter().flatten().flat_map(Value::as_str).collect();
    let root = machine.root.to_str().unwrap();
    let installed = Path::new(env!("CARGO_BIN_EXE_mutate")).parent().unwrap().display();
    let mut bash = machine.command("bash");
    bash.args(["-e", "-c", &lines.join("\n")]).envs(context(&[
        ("CI_COMMIT_SHA", &commit),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &forge.git(&["merge-base", "main", "change"])),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("MUTATE_CACHE_DIR", &variable("MUTATE_CACHE_DIR").replace("$CI_PROJECT_DIR", root)),
        ("PATH", &format!("{installed}:{}", std::env::var("PATH").unwrap())),
    ]));
    let run = Run::of(&mut bash);
    assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);

    let report = machine.read(job["artifacts"]["reports"]["codequality"].as_str().unwrap());
    let findings: Vec<Value> = serde_json::from_str(&report).unwrap();
    let place = json!({ "path": "lib/price.rb", "lines": { "begin": 2 } });
    assert!(!findings.is_empty() && findings.iter().all(|found| found["location"] == place));
    assert!(machine.root.join(job["cache"]["paths"][0].as_str().unwrap()).is_dir());
}
