//! Rust source in, mutants out.
//!
//! [`walk`] shows each node of a file to the families in [`operators`]. Each answers with changes,
//! which become edits of the file's own bytes, and [`switch`] finds each change a switch.

mod arguments;
mod attributes;
mod change;
mod constants;
mod context;
mod crates;
mod declarations;
mod definitions;
mod effects;
mod exits;
mod extent;
mod guards;
mod legacy;
mod locals;
mod manifests;
mod metavariables;
mod modules;
mod needless;
mod operators;
mod outline;
mod packages;
mod parse;
mod pieces;
mod probes;
mod restore;
mod restyled;
mod role;
mod secrets;
mod shapes;
mod switch;
mod temporaries;
#[cfg(test)]
mod tests;
mod text;
mod vocabulary;
mod walk;

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{
    Blocked, Edit, Effect, Mutations, Mutator, Outline, Proposal, Realm, Request, Restore, Role,
    Source, Switch, Tree,
};
use rayon::prelude::*;

pub(crate) use self::constants::{MUTANT_CONSTANT, made_static};
pub(crate) use self::crates::Crates;
use self::definitions::{Definitions, package_of};
pub(crate) use self::guards::all;
pub(crate) use self::pieces::Pieces;
pub(crate) use switch::PROBE;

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
    /// For the same tree before a change.
    earlier: role::Roles,
}

impl Mutator for Rust {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        self.roles.of(tree, path)
    }

    fn mutate(&self, tree: &dyn Tree, requests: &[Request]) -> Result<Vec<Mutations>, Blocked> {
        let answers = each(tree, requests, |it| &it.source, mutations);
        answers.map_err(|error| Blocked::io("start the Rust parser", error))?.into_iter().collect()
    }

    fn reads(&self, source: &Source) -> bool {
        source.path.extension() == Some("rs")
    }

    fn outlines(&self, tree: &dyn Tree, files: &[(&Source, Realm)]) -> Vec<Option<Outline>> {
        each(tree, files, |it| it.0, |it, own| outline::of(it.0, it.1, own)).unwrap_or_default()
    }

    fn restores(&self, _: &Source, restores: &[Restore]) -> Vec<Proposal> {
        on_deep_stack(|| Some(restores.iter().map(restore::mutant).collect())).unwrap_or_default()
    }

    fn probes(&self, source: &Source, mutant: &Switch) -> Vec<Vec<Switch>> {
        probes::of(source, mutant)
    }

    fn may_test(&self, tree: &dyn Tree, file: &Utf8Path, source: &Utf8Path) -> bool {
        self.roles.packages(tree).may_test(file, source)
    }

    fn served_folder<'p>(&self, tree: &dyn Tree, file: &'p Utf8Path) -> Option<&'p Utf8Path> {
        self.roles.top_folder(tree, file)
    }

    fn test_file(&self, _: &dyn Tree, source: &Utf8Path) -> Option<Utf8PathBuf> {
        (source.extension() == Some("rs")).then(|| source.to_owned())
    }

    fn setting(&self, path: &Utf8Path, texts: &dyn Fn() -> [String; 2]) -> Option<Effect> {
        manifests::effect(path, texts)
    }

    fn brought_in(&self, before: &dyn Tree, now: &dyn Tree, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let mut next = self.roles.declared_in(now, path);
        if !next.is_empty() && self.earlier.of(before, path) != Role::Test {
            let known = self.earlier.declared_in(before, path);
            next.retain(|file| !known.contains(file));
        }
        let mut included = BTreeSet::new();
        while let Some(file) = next.pop() {
            let existed = before.files().binary_search(&file).is_ok();
            let is_newly_included = existed
                && !self.earlier.is_compiled(before, &file)
                && self.roles.is_compiled(now, &file);
            if is_newly_included && included.insert(file.clone()) {
                next.extend(self.roles.declared_in(now, &file));
            }
        }
        included.into_iter().collect()
    }
}

/// Works on each file, with what its package defines.
fn each<F: Sync, T: Send>(
    tree: &dyn Tree,
    files: &[F],
    source: impl Fn(&F) -> &Source + Sync,
    work: impl Fn(&F, &Definitions<'_>) -> T + Sync,
) -> Result<Vec<T>, rayon::ThreadPoolBuildError> {
    let package = |file| package_of(tree, &source(file).path).unwrap_or("".into());
    let own: HashMap<_, _> =
        files.iter().map(|it| (package(it), Definitions::new(tree, package(it)))).collect();
    let work = |file| {
        // Frees the text of the last file that this thread read.
        proc_macro2::extra::invalidate_current_thread_spans();
        work(file, &own[package(file)])
    };
    Ok(deep_stacks(files.len())?.install(|| files.par_iter().map(work).collect()))
}

/// Threads to parse this many files on.
fn deep_stacks(files: usize) -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(files.clamp(1, cores))
        .stack_size(STACK_BYTES)
        .build()
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    deep_stacks(1).ok()?.install(work)
}

/// Lets `look` see a file's syntax. Spans count the file's bytes.
fn inspect<T: Send>(source: &Source, look: impl FnOnce(&syn::File) -> T + Send) -> Option<T> {
    on_deep_stack(|| match parse::parse(source).ok()?.1 {
        parse::Syntax::File(file) => Some(look(&file)),
        parse::Syntax::Fragment(_) => None,
    })
}

fn mutations(request: &Request, own: &Definitions<'_>) -> Result<Mutations, Blocked> {
    let (text, syntax) = parse::parse(&request.source)?;
    let (mut proposals, skipped, stand_ins) = walk::file(request, &text, &syntax, own);
    if let parse::Syntax::File(file) = &syntax {
        constants::switch(file, &text, &mut proposals);
    }
    let end = request.source.bytes().len();
    let (harmless, poison) = (Edit::new(end..end, HARMLESS), Edit::new(end..end, POISON));
    Ok(Mutations { proposals, skipped, stand_ins, functions: Vec::new(), harmless, poison })
}
