//! What needs no supervisor: replicas, the cache folder, and talking to a tool.

mod cache;
mod converse;
mod git;
mod replica;
mod scene;
mod survey;
