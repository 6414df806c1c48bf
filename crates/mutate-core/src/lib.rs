//! The vocabulary of `mutate`, and the seam between its engine and the languages. No I/O.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod blocked;
mod digest;
pub mod explanation;
mod gate;
mod mutant;
mod mutator;
mod outline;
mod path;
pub mod report;
mod runner;
mod source;
mod tuning;
mod undo;
mod usage;
mod verdict;
mod weave;
mod wording;

pub use blocked::{Action, Blocked};
pub use digest::fingerprint;
pub use explanation::Value;
pub use gate::{Gate, Tally};
pub use mutant::{Edit, Identity, Mutant, MutantId, Number, Proposal, Subject, Switch, identify};
pub use mutator::{
    Fingerprint, Mutations, Mutator, OPERATORS, RESTORE, REVERT, Request, Role, Skip, SkipKind,
    Tree,
};
pub use outline::{Effect, Lexicon, Mark, Outline, Part, PartKind, Realm};
pub use path::normalise;
pub use runner::{
    Batching, Build, Ending, Gap, Judge, Loading, Observation, Program, Project, Refusal, Remembered, Runner,
    Screen, Standing, Suite, Test, TestRun, Trial, Worker,
};
pub use source::{Lines, Position, Source, among, words};
pub use tuning::is_tuning_name;
pub use undo::{Restore, Reversal};
pub use usage::{Limit, Limits, Usage};
pub use verdict::{Control, ControlKind, Engine, Evidence, Notice, Status, Verdict};
pub use weave::{Placement, Woven, weave};
pub use wording::{plural, some_of};
