//! Logic in macros, and under names that seem to excuse it.

use super::Line::{Bare, Caught, Missed};
use super::krate;

#[test]
fn arguments_and_bodies_are_judged_as_the_plain_engine_judges_them() {
    let library = r#"macro_rules! rule { ($vis:vis $name:ident, $($step:expr),*) => {
    $vis fn $name(mut n: u32) -> u32 {
        $(n = n * $step;)*
        n + 1
    }
} }
macro_rules! shown { ($e:expr) => { stringify!($e) } }
macro_rules! object { ({ $($key:literal: $value:expr),* }) => { [$(($key, $value)),*] } }
macro_rules! on_unix { ($($item:item)*) => { $(#[cfg(unix)] $item)* } }
macro_rules! warn { ($list:expr, $level:expr) => { $list.push($level) } }
macro_rules! trace { ($($any:tt)*) => { eprintln!($($any)*) } }
rule!(pub scaled, 2, 3);
on_unix! { pub fn wrapped(n: u32) -> u32 { n - 2 } }
thread_local!(static LIMIT: u32 = scaled(1) - 3);
pub fn text() -> &'static str { shown!(a + b) }
pub fn fields(n: u32) -> u32 { object!({ "n": n + 4 })[0].1 }
pub fn strike(list: &mut Vec<u32>, n: u32) {
    warn!(list, n + 5);
    trace!("{}", n + 6);
}
#[test] fn checks() {
    assert_eq!((scaled(7), text(), fields(9)), (43, "a + b", 13));
    let _ = (wrapped(5), LIMIT.with(|it| *it));
}
"#;
    let checkout = krate("", library, &[("mutate.toml", "operators = ['arithmetic']\n")]);
    let report = checkout.agreed_report();
    let caught = ["* $step", "n + 1", "a + b", "n + 4"].map(|text| (text, Caught));
    let others = [("n - 2", Missed), ("- 3", Missed), ("n + 5", Missed), ("n + 6", Bare)];
    let lines: Vec<_> =
        caught.into_iter().chain(others).map(|(text, line)| ("src/lib.rs", text, line)).collect();
    report.assert_lines(&checkout, 1, &lines);
    assert!(report.mutants().iter().all(|it| it["evidence"]["engine"] == "fast"));
}

#[test]
fn build_that_a_mutant_hangs_is_no_kill() {
    let script =
        "include!(\"src/lib.rs\");\nfn main() { while left(2) > 0 { std::thread::park() } }\n";
    let library = "// Shared.\n+pub fn left(n: u32) -> u32 { n - 2 }\n#[test] fn runs() {}\n";
    let config = "operators = ['arithmetic']\n";
    let checkout = krate("", library, &[("build.rs", script), ("mutate.toml", config)]);
    let report = checkout.report(&[]);
    assert_eq!((report.blocked(), report.with_status("undecided").len()), (vec!["undecided"], 1));
    assert!(
        report.mutants()[0]["evidence"]["detail"]
            .as_str()
            .unwrap()
            .contains("a build went past its time limit")
    );
}
