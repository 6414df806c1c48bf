//! Why a run is blocked when a program with no mutant in it does not build, load or pass.

use mutate_core::{Blocked, Refusal};

const LOADING: &str = "loading the tests";

/// What a refusal means when the program had no mutant in it.
pub(crate) fn unmutated(refusal: Refusal) -> Blocked {
    match refusal {
        Refusal::Rejected(output) => Blocked::BuildFailed { output },
        Refusal::FailedToLoad(output) => Blocked::BaselineFailed { test: LOADING.to_owned(), output },
        Refusal::LoadOverran(limit, output) => {
            Blocked::BaselineHung { test: LOADING.to_owned(), limit: format!("{limit} limit"), output }
        }
        Refusal::BuildOverran(problem) => Blocked::Environment {
            problem,
            fix: "Run again when the machine is less busy, or raise `build-time` under `[limits]` in mutate.toml.".to_owned(),
        },
        Refusal::Blocked(blocked) => blocked,
    }
}

/// What a refusal means when the program had only its harmless edits, and the checkout builds.
pub(crate) fn harmless_refused(refusal: Refusal) -> Refusal {
    match refusal {
        Refusal::Rejected(output) | Refusal::FailedToLoad(output) => {
            harmless_failed("the project does not build or load", output).into()
        }
        unrelated => unrelated,
    }
}

pub(crate) fn harmless_failed(what: &str, output: String) -> Blocked {
    Blocked::SuspiciousRun {
        control: format!("{what} once a comment is added to the source, so any mutant would look killed"),
        cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml".to_owned(),
        output,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_blocks_by_its_cause() {
        let rejected = unmutated(Refusal::Rejected("no such type".to_owned()));
        assert_eq!(rejected, Blocked::BuildFailed { output: "no such type".to_owned() });
        let load = |output: &str| unmutated(Refusal::FailedToLoad(output.to_owned()));
        let (test, output) = ("loading the tests".to_owned(), "no boot".to_owned());
        assert_eq!(load("no boot"), Blocked::BaselineFailed { test, output });
        assert_eq!(load("x: Permission denied").action(), mutate_core::Action::FixCode);
        let hung = unmutated(Refusal::LoadOverran(mutate_core::Limit::Time, String::new()));
        assert!(matches!(hung, Blocked::BaselineHung { .. }));
        assert_eq!(unmutated(Refusal::BuildOverran("slow".to_owned())).code(), "environment");
    }
}
