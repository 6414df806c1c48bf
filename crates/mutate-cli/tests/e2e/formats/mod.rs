//! The CI recipes, with their real steps run on a simulated pull request.

mod actions;
mod pull_request;
mod recipes;
