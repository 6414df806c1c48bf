//! Ruby source in, mutants out. The parser runs in a process of its own, as an adapter.

mod change;
mod controls;
mod flatten;
mod identity;
mod locals;
mod mutations;
mod names;
mod operators;
mod parse;
mod role;
mod screen;
mod shapes;
mod skips;
mod switch;
#[cfg(test)]
mod tests;
mod tree;

use std::process::ExitCode;

use camino::Utf8Path;
use mutate_core::{Blocked, Mutations, Mutator, Request, Role, Tree};

/// The built-in parser, run as the adapter `command`, in `dir`.
pub fn mutator(command: Vec<String>, dir: &Utf8Path) -> Box<dyn Mutator> {
    Box::new(Ruby(mutate_external::adapter("ruby", command, dir)))
}

/// The body of `mutate adapter ruby`.
pub fn serve() -> ExitCode {
    parse::on_deep_stack(|| mutate_external::serve(mutations::of))
}

struct Ruby(Box<dyn Mutator>);

impl Mutator for Ruby {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        role::of(tree, path)
    }

    fn mutate(&self, requests: &[Request]) -> Result<Vec<Mutations>, Blocked> {
        self.0.mutate(requests)
    }
}
