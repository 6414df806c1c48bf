//! Whether a `Debug` keeps something out of its output. That is logic, where the rest is not.

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::{Block, ItemStruct};

use super::extent::bytes;
use super::parse::Syntax;
use super::shapes::among;
use super::text::Text;

const HINTS: &[&str] = &[
    "redact",
    "***",
    "secret",
    "password",
    "passphrase",
    "sensitive",
    "credential",
    "hidden",
    "mask",
    "filtered",
];
/// A field with one of these words in its name is a secret if the output leaves it out.
const FIELDS: &str = "token key pin secret password passphrase credential credentials";

/// The named fields of each struct in a file.
pub(super) type Fields = HashMap<String, Vec<String>>;

pub(super) fn fields(syntax: &Syntax) -> Fields {
    struct Structs(Fields);
    impl Visit<'_> for Structs {
        fn visit_item_struct(&mut self, it: &ItemStruct) {
            let names =
                it.fields.iter().filter_map(|field| Some(field.ident.as_ref()?.to_string()));
            self.0.insert(it.ident.to_string(), names.collect());
        }
        fn visit_block(&mut self, _: &Block) {}
    }
    let mut structs = Structs(Fields::new());
    if let Syntax::File(file) = syntax {
        visit::visit_file(&mut structs, file);
    }
    structs.0
}

pub(super) fn hints_at_one(text: &str) -> bool {
    HINTS.iter().any(|hint| text.to_lowercase().contains(hint))
}

/// `body` is that of the `fmt` for the type `name`.
pub(super) fn are_hidden(name: &str, body: &Block, fields: &Fields, text: &Text) -> bool {
    let words: Vec<_> = text.words(&bytes(body)).collect();
    let is_left_out = |field: &String| {
        field.split('_').any(|word| among(word, FIELDS)) && !words.contains(&field.as_str())
    };
    hints_at_one(name)
        || words.iter().any(|word| hints_at_one(word))
        || fields.get(name).is_some_and(|all| all.iter().any(is_left_out))
}
