//! Ruby source in, mutants out. The parser runs in a process of its own, as an adapter.

mod change;
mod controls;
mod dialect;
mod effects;
mod flatten;
mod identity;
mod locals;
mod marks;
mod methods;
mod misnamed;
mod mutations;
mod names;
mod operators;
mod own_methods;
mod parse;
mod platform;
mod restore;
mod role;
mod screen;
mod settings;
mod shapes;
mod skips;
mod switch;
mod templates;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod walk;

use std::ops::Range;
use std::process::ExitCode;

use camino::Utf8Path;
use mutate_core::{Blocked, Mutations, Mutator, Request, Role, Source, Tree};
use mutate_external::Adapter;

pub(crate) use self::dialect::Dialect;
pub(crate) use self::methods::Methods;
pub(crate) use self::switch::{PROBE, TEST};

/// The built-in parser, run as the adapter `command`, in `dir`.
pub fn mutator(command: Vec<String>, dir: &Utf8Path) -> Box<dyn Mutator> {
    Box::new(Ruby(Adapter::built_in("ruby", command, dir)))
}

/// The body of `mutate adapter ruby`.
pub fn serve() -> ExitCode {
    parse::on_deep_stack(|| mutate_external::serve(mutations::of))
}

/// Why a view does not parse.
pub(crate) fn view_error(view: &Source) -> Option<String> {
    let dialect = Some(Dialect::of(&view.path)).filter(|dialect| dialect.is_view())?;
    let error = parse::on_deep_stack(|| {
        let ruby = if dialect.is_template() { &templates::ruby(view) } else { view };
        parse::Parser::accepting(ruby).err()
    })?;
    Some(format!("{}:{}: {}", view.path, error.line, error.message))
}

struct Ruby(Adapter);

impl Mutator for Ruby {
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        role::of(tree, path)
    }

    fn mutate(&self, tree: &dyn Tree, requests: &[Request]) -> Result<Vec<Mutations>, Blocked> {
        self.0.ask(requests, &own_methods::of(tree, requests))
    }

    fn tokens(&self, source: &Source) -> Vec<Range<usize>> {
        parse::on_deep_stack(|| tokens::of_file(source)).unwrap_or_default()
    }
}
