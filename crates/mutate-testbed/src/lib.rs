//! What the tests of the other crates stand on: throwaway checkouts, stand-ins for tools, and tables.

mod files;
mod risks;
mod roles;
mod scene;
mod subjects;
mod table;
mod trials;

pub use files::Files;
pub use risks::risks;
pub use roles::take_role;
pub use scene::{Scene, write};
pub use subjects::{digits, subject_of};
pub use table::table;
pub use trials::{FIRST, refusal, spelled_out, summary, trial, unwrap_err, worker};
