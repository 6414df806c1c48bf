//! All that a judgement says: evidence, controls, notices and the reason for a block.

mod blocks;
mod unreliable;
mod verdicts;

use std::time::{Duration, Instant};

use expect_test::{Expect, expect};
use mutate_core::{Batching, Blocked, Evidence, Status};
use mutate_engine::{Hints, Judgement, Options};
use serde_json::{Map, json};

use crate::Setup;
use crate::lies::Lie;
use crate::world::World;

fn describe(judgement: &Judgement) -> String {
    let mut lines = Vec::new();
    for verdict in &judgement.verdicts {
        let Evidence {
            engine, fired, failures, clean_passes, tests_passed, differed, detail, ..
        } = &verdict.evidence;
        let parts = [
            Some(verdict.status.name().to_owned()),
            engine.map(|engine| format!("{engine:?}")),
            fired.then(|| "fired".to_owned()),
            differed.map(|differed| if differed { "differed" } else { "same" }.to_owned()),
            verdict.killed_by.as_ref().map(|test| format!("by {test} {failures}/{clean_passes}")),
            (*tests_passed > 0).then(|| format!("{tests_passed} passed")),
            (!verdict.covered_by.is_empty()).then(|| format!("{:?}", verdict.covered_by)),
            detail.as_ref().map(|detail| format!("{detail:?}")),
        ];
        lines.push(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    }
    for control in &judgement.controls {
        let held = if control.held { "held" } else { "failed" };
        lines.push(format!("{:?} {held}: {}", control.kind, control.detail));
    }
    lines.extend(judgement.notices.iter().map(|n| format!("{}: {}", n.code, n.message)));
    lines.extend(judgement.blocked.iter().map(|blocked| format!("{blocked:#?}")));
    lines.join("\n") + "\n"
}

#[track_caller]
pub(crate) fn check(lie: Lie, world: World, expected: Expect) {
    expected.assert_eq(&describe(&Setup::lying(lie).judge(&world)));
}
