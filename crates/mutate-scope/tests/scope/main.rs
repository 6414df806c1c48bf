//! Scopes of small, real repositories, made by git itself.

mod bases;
mod ci;
mod diffs;
mod files;
mod folder;
mod formats;
mod snapshots;
mod staged;
