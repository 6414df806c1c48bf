//! Ruby source in, mutants out. The parser runs in a process of its own, as an adapter.

mod change;
mod controls;
mod dialect;
mod effects;
mod flatten;
mod identity;
mod locals;
mod marks;
mod misnamed;
mod mutations;
mod names;
mod operators;
mod outline;
mod own_methods;
mod parse;
pub(crate) mod pieces;
mod platform;
mod pointless;
mod probes;
mod restore;
mod role;
mod rspec_options;
mod screen;
mod settings;
mod shapes;
mod skips;
mod switch;
mod templates;
mod test_file;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod vocabulary;
mod walk;

use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_compare::Excerpt;
use mutate_core::{
    Blocked, Effect, Mutations, Mutator, Outline, Proposal, Realm, Request, Restore, Role, Source,
    Switch, Tree,
};
use mutate_external::Adapter;
use mutate_external::protocol::{OwnMethods, ParseError};

use self::mutations::of_ruby;

pub(crate) use self::dialect::Dialect;
pub(crate) use self::switch::{PROBE, TEST};

/// The built-in parser, run as the adapter `command`, in `dir`.
pub fn mutator(command: Vec<String>, dir: &Utf8Path) -> Box<dyn Mutator> {
    Box::new(Ruby(Adapter::built_in("ruby", command, dir)))
}

/// The body of `mutate adapter ruby`.
pub fn serve() -> ExitCode {
    parse::on_deep_stack(|| mutate_external::serve(answer))
}

/// A request with a past comes from a program that has no comparison of its own.
fn answer(request: &Request, own: &OwnMethods) -> Result<Mutations, ParseError> {
    let language = mutator(Vec::new(), "".into());
    Excerpt::mutations(&*language, request, |request| mutations_of(request, own))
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
        self.0.ask(requests, &own_methods::of(tree, requests.iter().map(|it| &it.source)))
    }

    fn reads(&self, source: &Source) -> bool {
        role::is_ruby(&source.path, || source.text())
    }

    fn outlines(&self, tree: &dyn Tree, files: &[(&Source, Realm)]) -> Vec<Option<Outline>> {
        let product = files.iter().filter(|it| it.1 != Realm::Test);
        let mut own = own_methods::of(tree, product.map(|it| it.0));
        // The project's own `warn` is worth putting back only if it does more than warn.
        own.retain(|_, acts| *acts);
        parse::on_deep_stack(|| files.iter().map(|it| outline::of(it.0, it.1, &own)).collect())
    }

    fn restores(&self, source: &Source, restores: &[Restore]) -> Vec<Proposal> {
        parse::on_deep_stack(|| restore::mutants(source, restores))
    }

    fn probes(&self, source: &Source, mutant: &Switch) -> Vec<Vec<Switch>> {
        probes::of(source, mutant)
    }

    fn test_file(&self, tree: &dyn Tree, source: &Utf8Path) -> Option<Utf8PathBuf> {
        (source.extension() == Some("rb")).then(|| test_file::of(tree.files(), source))
    }

    fn setting(&self, path: &Utf8Path, texts: &dyn Fn() -> [String; 2]) -> Option<Effect> {
        path.ends_with(".rspec").then(texts).and_then(rspec_options::effect)
    }
}

fn mutations_of(request: &Request, own: &OwnMethods) -> Result<Mutations, ParseError> {
    match Dialect::of(&request.source.path).is_template() {
        true => templates::mutations(request, own),
        false => of_ruby(request, own),
    }
}
