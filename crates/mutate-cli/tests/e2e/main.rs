//! The `mutate` binary, run on small real projects as a user would run it.

mod checkout;
mod schema;

mod adapters;
mod cargo;
mod changes;
mod commands;
mod evidence;
mod formats;
mod git;
mod machine;
mod ruby;
mod ruby_mutants;
mod rust_mutants;
