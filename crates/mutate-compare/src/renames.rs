//! The names that a change replaces throughout the product.

use std::collections::HashMap;

use mutate_core::{Mark, PartKind, Realm};

use crate::file::{Node, Token};
use crate::{Side, View};

pub(crate) struct Rename {
    new: String,
    /// The function does something else as well, so a call of it is no longer the same call.
    is_rewritten: bool,
}

impl<'a> View<'a> {
    /// Whether the product's `old` is now called `new`, and has not otherwise changed its meaning.
    pub(crate) fn is_renamed(self, old: &str, new: &str) -> bool {
        self.new_name(old) == Some(stem(new))
    }

    pub(crate) fn new_name(self, old: &str) -> Option<&'a str> {
        self.rename(old).filter(|it| !it.is_rewritten).map(|it| it.new.as_str())
    }

    /// Whether `old` is now called `new`, whatever else became of it.
    pub(crate) fn is_now_called(self, old: &str, new: &str) -> bool {
        self.rename(old).is_some_and(|it| it.new == stem(new))
    }

    fn rename(self, old: &str) -> Option<&'a Rename> {
        self.matching.renames.get_or_init(|| self.renames()).get(stem(old))
    }

    /// Each is defined in the same place on both sides. The old name is gone, and the new one was free.
    fn renames(self) -> HashMap<String, Rename> {
        let parts = self.edited(Side::Base).flat_map(Node::subtree);
        let pairs =
            parts.filter(|it| it.realm != Realm::Test).filter_map(|it| Some((it, it.partner()?)));
        let names = pairs.flat_map(|(was, is)| {
            let function =
                function(was, is).map(|it| (it, was.tokens().len() != is.tokens().len()));
            function.into_iter().chain(members(was, is).into_iter().map(|it| (it, false)))
        });
        let whole = names.filter_map(|([old, new], is_rewritten)| {
            let (old, new) = (stem(&old), stem(&new));
            (!self.is_in_product(Side::Head, old) && !self.is_in_product(Side::Base, new))
                .then(|| (old.to_owned(), Rename { new: new.to_owned(), is_rewritten }))
        });
        whole.collect()
    }
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(['?', '!'])
}

/// A library may call a function by a name that the project never uses, so the new one must be in use.
fn function(was: Node<'_>, is: Node<'_>) -> Option<[String; 2]> {
    let is_used = || {
        let uses =
            [Realm::Product, Realm::Test].map(|it| is.view.mentions(Side::Head, it, &is.name));
        uses.into_iter().flatten().any(|(it, at)| !it.file.is_marked(Mark::Definition, at))
    };
    (was.kind == PartKind::Function && was.name != is.name && is_used())
        .then(|| [was.name.clone(), is.name.clone()])
}

/// The fields and the like that two versions of a part define at the same place, under other names.
fn members(was: Node<'_>, is: Node<'_>) -> Vec<[String; 2]> {
    let defined = |part: Node<'_>, token: &Token| {
        let is_defined = part.file.is_marked(Mark::Member, token.range.start);
        is_defined.then(|| part.file.slice(&token.range).to_owned())
    };
    let (old, new) = (was.own_tokens(), is.own_tokens());
    let edits =
        old.iter().zip(&new).filter(|(from, to)| old.len() == new.len() && from.word != to.word);
    edits.filter_map(|(from, to)| Some([defined(was, from)?, defined(is, to)?])).collect()
}
