//! The edits that put back what a change removed, or the guard or the order that it took a
//! statement out of. There is none for code that still runs where it ran, or that names something
//! which is gone.

mod forms;
mod needless;

use std::collections::HashMap;

use camino::Utf8PathBuf;
use mutate_core::{Edit, Identity, PartKind, Proposal, RESTORE, Realm, Restore};

use self::forms::{access, guard, option, order, place, steps};
use self::needless::gone;
use crate::file::{Bytes, Node};
use crate::{Side, View};

/// What one restore puts back.
struct Removal<'a> {
    /// The part of the base that was removed, moved or cut, and the part of the head that it is for.
    was: Node<'a>,
    home: Node<'a>,
    /// The bytes of the base that come back.
    pieces: Vec<Bytes>,
    edit: Edit,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A step, after the declarations that were removed with it and that it needs.
    Steps,
    /// A guard's condition around statements that now run without one, or one of a part's options.
    Condition,
    /// A statement goes back to where it stood.
    Place,
}

impl View<'_> {
    /// By the files of the head.
    pub fn restores(self) -> HashMap<Utf8PathBuf, Vec<Restore>> {
        let parts =
            self.edited(Side::Base).flat_map(Node::subtree).filter(|it| it.realm == Realm::Product);
        let each = parts
            .flat_map(|it| [steps(it), guard(it), option(it), place(it), order(it), access(it)]);
        let mut removals = Vec::from_iter(each.flatten().filter(|it| it.home.realm != Realm::Test));
        let gone = gone(self, &removals);
        removals.retain(|it| {
            let is_gone = |name: &&str| gone.contains(name) && it.was.renamed(name) == *name;
            it.form == Form::Place || !it.names().iter().any(is_gone) && !it.still_runs()
        });
        let mut restores = HashMap::<_, Vec<_>>::new();
        for removal in removals {
            restores
                .entry(removal.home.file.source.path.clone())
                .or_default()
                .push(removal.restore());
        }
        restores
    }
}

impl Removal<'_> {
    /// Users store ids, so the identity is a released format.
    fn restore(self) -> Restore {
        let Self { was, home, pieces, edit, form } = self;
        let words = Vec::from_iter(pieces.iter().flat_map(|it| was.file.words(it))).join(" ");
        let lead = if form == Form::Place { "the place of " } else { "" };
        let change = format!("{RESTORE} {lead}{}", words.replace('\r', ""));
        let statement =
            (form == Form::Steps && pieces.len() == 1).then(|| was.text_for(home, &pieces[0]));
        let proposal = Proposal {
            at: edit.range.start,
            edit,
            operator: RESTORE.to_owned(),
            function: was.function.clone(),
            identity: Identity { item: was.item.clone(), change, statement: String::new() },
            switch: None,
        };
        Restore {
            proposal,
            statement: statement.flatten(),
            is_declaration: was.parent().kind == PartKind::Container,
        }
    }
}
