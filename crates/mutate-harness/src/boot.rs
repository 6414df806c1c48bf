//! How a boot went, and how much the next may use.

use std::time::Duration;

use camino::Utf8Path;
use mutate_core::{Limits, Refusal, Usage};
use mutate_sandbox::Answer;

use crate::journal::Event;

/// An edited program that takes this much more than five good boots is taken to hang.
const GRACE: Duration = Duration::from_secs(3);
const LEAST_MEMORY: u64 = 2 << 30;
const LEAST_WRITTEN: u64 = 512 << 20;

pub struct Boot {
    pub answer: Answer,
    pub events: Vec<Event>,
}

impl Boot {
    pub fn succeeded(&self) -> bool {
        self.answer.line.as_deref() == Some("booted")
    }

    /// The files that do not parse, with the interpreter's words.
    pub fn rejections(boots: &[Self]) -> impl Iterator<Item = (&Utf8Path, &str)> {
        boots.iter().flat_map(|boot| &boot.events).filter_map(|event| match event {
            Event::Rejected(path, words) => Some((path.as_path(), words.as_str())),
            _ => None,
        })
    }

    /// What went wrong in the copy at `root`, with the paths that it has in `checkout`.
    pub fn refusal(boots: &[Self], root: &Utf8Path, checkout: &Utf8Path) -> Option<Refusal> {
        let relocate = |words: &str| words.replace(root.as_str(), checkout.as_str());
        if let Some((_, words)) = Self::rejections(boots).next() {
            return Some(Refusal::Rejected(relocate(words)));
        }
        let answer = &boots.iter().find(|boot| !boot.succeeded())?.answer;
        Some(match answer.exceeded {
            Some(limit) => Refusal::LoadOverran(limit, relocate(&answer.output)),
            None => Refusal::FailedToLoad(relocate(&answer.output)),
        })
    }
}

/// Holds what the slowest good boot used.
#[derive(Default)]
pub struct BootLimits(Option<Usage>);

impl BootLimits {
    pub fn note(&mut self, good: Usage) {
        self.0 = self.0.into_iter().chain([good]).max_by_key(|usage| usage.time);
    }

    /// For the boot of an edited program, once a good one has been seen.
    pub fn get(&self) -> Option<Limits> {
        self.0.map(|good| Limits {
            time: GRACE + good.time * 5,
            memory: LEAST_MEMORY.max(good.memory * 2),
            written: LEAST_WRITTEN.max(good.written * 2),
        })
    }
}
