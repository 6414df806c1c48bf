//! Why a run is blocked when a program with no mutant in it does not build, load or pass.

use mutate_core::{Blocked, Refusal};

/// What a refusal means when the program had no mutant in it.
pub(crate) fn unmutated(refusal: Refusal) -> Blocked {
    match refusal {
        Refusal::Rejected(output) => Blocked::BuildFailed { output },
        Refusal::FailedToLoad(output) => red_baseline("loading the tests".to_owned(), output),
        Refusal::Blocked(blocked) => blocked,
    }
}

pub(crate) fn red_baseline(test: String, output: String) -> Blocked {
    let denied = ["Permission denied", "PermissionDenied", "Operation not permitted"];
    if denied.iter().any(|words| output.contains(words)) {
        Blocked::BaselineConfined { test, output }
    } else {
        Blocked::BaselineFailed { test, output }
    }
}

/// What a refusal means when the program had only its harmless edits, and the checkout builds.
pub(crate) fn harmless_refused(refusal: Refusal) -> Refusal {
    match refusal {
        Refusal::Rejected(output) | Refusal::FailedToLoad(output) => {
            harmless_failed("the project does not build or load", output).into()
        }
        blocked @ Refusal::Blocked(_) => blocked,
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
        for denied in ["x: Permission denied", "kind: PermissionDenied", "Operation not permitted"]
        {
            assert!(matches!(load(denied), Blocked::BaselineConfined { .. }), "{denied}");
        }
    }
}
