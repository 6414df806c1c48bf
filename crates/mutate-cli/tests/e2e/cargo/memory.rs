//! What one run leaves for the next: a warm run gives the verdicts of a cold one.

use super::*;
use crate::checkout::Run;

const FUNCTIONS: [&str; 4] = ["a", "b", "c", "idle"];

/// Each of these decides which function one test checks.
const ROUTES: [(&str, &str); 5] = [
    ("src/own.rs", "#[test]\nfn own() { assert_eq!(crate::CALL(2, 3), 5) }\n"),
    (
        "src/helped.rs",
        "fn go() -> u32 { crate::CALL(2, 3) }\n#[test]\nfn helped() { assert_eq!(go(), 5) }\n",
    ),
    (
        "src/imported.rs",
        "#[cfg(test)]\nmod tests {\n    use crate::CALL as go;\n    #[test]\n    fn it() { assert_eq!(go(2, 3), 5) }\n}\n",
    ),
    ("pick.txt", "CALL"),
    (
        "src/product.rs",
        "pub fn via(x: u32) -> u32 { crate::CALL(x, 3) }\npub fn unused(x: u32) -> u32 { x + x }\n#[test]\nfn product() { assert_eq!(via(2), 5) }\n",
    ),
];

const SLOW: &str = r#"#[test]
fn a_slow() { std::thread::sleep(std::time::Duration::from_millis(1100)) }
#[test]
fn picked() {
    let all: [(_, fn(u32, u32) -> u32); 4] = [("a", a), ("b", b), ("c", c), ("idle", idle)];
    let pick = std::fs::read_to_string("pick.txt").unwrap();
    assert_eq!(all.iter().find(|it| it.0 == pick).unwrap().1(2, 3), 5)
}
"#;

/// One slow test makes the suite look slow enough for tests to be left out.
fn routed() -> Checkout {
    let sums =
        ["a", "b", "c"].map(|it| format!("pub fn {it}(x: u32, y: u32) -> u32 {{ x + y }}\n"));
    let idle = String::from_iter((0..40).map(|it| format!("#[test]\nfn z{it}() {{}}\n")));
    let rest = "pub fn idle(_: u32, _: u32) -> u32 { 5 }\nmod own;\nmod helped;\nmod imported;\nmod product;\n";
    let library = [&sums.concat(), rest, SLOW, &idle].concat();
    let manifest = manifest("demo", 2021, "[lib]\ndoctest = false\n");
    let checkout = project(&[("Cargo.toml", &manifest), ("src/lib.rs", &library)]);
    for (path, text) in ROUTES {
        checkout.write(path, text.replace("CALL", "idle"));
    }
    checkout
}

fn judge(checkout: &Checkout, cache: &str) -> Report {
    let mut mutate = checkout.mutate_command(&["--all", "-j1", "--format", "json"]);
    Run::of(mutate.env("MUTATE_CACHE_DIR", checkout.scratch.path().join(cache))).report()
}

fn killed(report: &Report) -> Vec<bool> {
    assert_eq!(report.blocked(), [""; 0]);
    let sums = report.mutants().iter().filter(|it| it["path"] == "src/lib.rs");
    sums.map(|it| it["status"] == "killed").collect()
}

#[test]
fn after_any_edits_a_warm_run_gives_the_verdicts_of_a_cold_one() {
    let seed = std::env::var("MUTATE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (checkout, mut rng) = (routed(), fastrand::Rng::with_seed(seed));
    let (mut picks, mut order, mut remembered) = (["idle"; 5], [0, 1, 2, 3, 4], Vec::new());
    rng.shuffle(&mut order);
    let mut warm = judge(&checkout, "warm");
    for route in order {
        picks[route] = FUNCTIONS[rng.usize(..2)];
        checkout.write(ROUTES[route].0, ROUTES[route].1.replace("CALL", picks[route]));
        warm = judge(&checkout, "warm");
        assert_eq!(killed(&warm), ["a", "b", "c"].map(|it| picks.contains(&it)), "{picks:?}");
        remembered.extend(warm.notices().contains(&"reach_remembered").then_some(ROUTES[route].0));
    }
    assert_eq!(killed(&warm), killed(&judge(&checkout, "cold")));
    remembered.sort_unstable();
    assert_eq!(remembered, ["src/imported.rs", "src/own.rs", "src/product.rs"]);
}

#[test]
fn a_branch_starts_from_what_doctor_learned_on_main() {
    let checkout = routed();
    checkout.commit();
    let doctor = checkout.mutate(&["doctor", "--all", "-j1", "src/lib.rs"]);
    assert_eq!(doctor.code, 0, "{}", doctor.stdout);
    let product = checkout.read("src/product.rs").replace("x + x", "x + fresh(x)");
    let product = product.replace("crate::idle(x, 3)", "x + 3") + "fn fresh(x: u32) -> u32 { x }\n";
    checkout.write("src/product.rs", product).write("CHANGELOG.md", "More.\n");
    let report = checkout.report(&["--since", "HEAD", "-j1"]);
    let statuses = Vec::from_iter(report.mutants().iter().map(|it| &it["status"]));
    assert_eq!(statuses, ["killed", "uncovered"]);
    assert!(report.notices().contains(&"reach_remembered"), "{:?}", report.notices());
}

#[test]
fn only_judges_its_own_mutant_in_the_build_of_the_whole_run() {
    let library = "pub fn sub(a: u32, b: u32) -> u32 { a - b } // uncovered
pub fn add(a: u32, b: u32) -> u32 { a + b } // killed
pub fn twice(a: u32) -> u32 { a + a } // survived
#[test]
fn it() { twice(0); assert_eq!(add(5, 2), 7) }
";
    let checkout = project(&[("Cargo.toml", &manifest("demo", 2021, "")), ("src/lib.rs", library)]);
    for mutant in check(&checkout, &[]).mutants() {
        let alone = checkout.report(&["--all", "--only", mutant["id"].as_str().unwrap()]);
        assert_eq!(alone.mutants()[0]["status"], mutant["status"]);
    }
}
