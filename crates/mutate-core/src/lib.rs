//! The vocabulary of `mutate`, and the seam between its engine and the languages. No I/O.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod blocked;
mod concurrency;
mod digest;
pub mod explanation;
mod gate;
mod lock;
mod mutant;
mod mutator;
mod operators;
mod outline;
mod path;
pub mod report;
mod runner;
mod source;
mod test;
mod tuning;
mod undo;
mod usage;
mod value;
mod verdict;
mod weave;
mod wording;

pub use crate::blocked::{Action, Blocked};
pub use crate::concurrency::Concurrency;
pub use crate::digest::fingerprint;
pub use crate::gate::{Gate, Tally};
pub use crate::lock::lock;
pub use crate::mutant::{
    Edit, Identity, Mutant, MutantId, Number, Proposal, Subject, Switch, identify,
};
pub use crate::mutator::{Fingerprint, Mutations, Mutator, Request, Role, Skip, SkipKind, Tree};
pub use crate::operators::{OPERATORS, RESTORE, REVERT};
pub use crate::outline::{Effect, Lexicon, Mark, Outline, Part, PartKind, Realm};
pub use crate::path::normalise;
pub use crate::runner::{
    Batching, Build, Ending, Gap, Judge, Loading, Observation, Program, Project, Refusal, Runner,
    Screen, Standing, Suite, TestRun, Trial, Worker,
};
pub use crate::source::{Lines, Position, Source, among, words};
pub use crate::test::{Remembered, Test};
pub use crate::tuning::is_tuning_name;
pub use crate::undo::{Restore, Reversal};
pub use crate::usage::{Limit, Limits, Usage};
pub use crate::value::{Moment, Value};
pub use crate::verdict::{Control, ControlKind, Engine, Evidence, Notice, Status, Verdict};
pub use crate::weave::{Placement, Woven, weave};
pub use crate::wording::{is_prose, plural, some_of};
