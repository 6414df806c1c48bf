//! What needs no supervisor: copies, the cache folder, and talking to a tool.

mod cache;
mod converse;
mod copy;
mod git;
mod memories;
mod scene;
mod survey;
