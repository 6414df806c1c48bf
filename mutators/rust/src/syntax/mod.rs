//! Rust source in, mutants out.
//!
//! [`walk`] shows each node of a file to the families in [`operators`]. Each answers with changes,
//! which become edits of the file's own bytes, and [`switch`] finds each change a switch.

mod attributes;
mod change;
mod constants;
mod context;
mod extent;
mod legacy;
mod locals;
mod modules;
mod needless;
mod operators;
mod parse;
mod role;
mod shapes;
mod switch;
mod temporaries;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use camino::Utf8Path;
use mutate_core::{Blocked, Edit, Mutations, Mutator, Request, Role, Tree};
use rayon::prelude::*;

pub(crate) use self::constants::{MUTANT_CONSTANT, made_static};

/// Enough for the deepest source that [`parse`] lets through. Only what is used is ever mapped.
const STACK_BYTES: usize = 512 << 20;

const HARMLESS: &str = "\n// A harmless edit by mutate.\n";
/// The lexer refuses the brace, whether the file is a module or an included expression.
const POISON: &str = "\n} // Poisoned by mutate.\n";

/// A mutator serves one tree: it remembers what it has read of it.
pub fn mutator() -> Box<dyn Mutator> {
    Box::new(Rust::default())
}

#[derive(Default)]
struct Rust {
    roles: role::Roles,
}

impl Mutator for Rust {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        self.roles.of(tree, path)
    }

    fn mutate(&self, requests: &[Request]) -> Result<Vec<Mutations>, Blocked> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(requests.len().clamp(1, cores));
        let pool = threads.stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Blocked::io("start the Rust parser", error))?;
        let answers: Vec<_> = pool.install(|| requests.par_iter().map(mutations).collect());
        answers.into_iter().collect()
    }
}

/// Lets `look` see a file's syntax, on a stack that is deep enough. Spans count the file's bytes.
pub(crate) fn inspect<T: Send>(
    source: &mutate_core::Source,
    look: impl FnOnce(&syn::File) -> T + Send,
) -> Option<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build();
    pool.ok()?.install(|| match parse::parse(source).ok()?.1 {
        parse::Syntax::File(file) => Some(look(&file)),
        parse::Syntax::Fragment(_) => None,
    })
}

fn mutations(request: &Request) -> Result<Mutations, Blocked> {
    // Frees the text of the last file that this thread read.
    proc_macro2::extra::invalidate_current_thread_spans();
    let (text, syntax) = parse::parse(&request.source)?;
    let (mut proposals, skipped) = walk::file(request, &text, &syntax);
    if let parse::Syntax::File(file) = &syntax {
        constants::switch(file, &text, &mut proposals);
    }
    let end = request.source.bytes().len();
    let (harmless, poison) = (Edit::new(end..end, HARMLESS), Edit::new(end..end, POISON));
    Ok(Mutations { proposals, skipped, harmless, poison })
}
