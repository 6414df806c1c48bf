//! Behaviour that a type declares in the attributes of its derives, as `#[serde(skip)]` does.

use mutate_core::SkipKind;
use syn::{Attribute, Fields, Ident, Meta};

use super::Walk;
use super::items::{member, owned_by};
use crate::syntax::attributes::arguments;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::bytes;
use crate::syntax::shapes::{among, last_name};

/// Attributes, and those of their entries that the code compiles without and behaves otherwise.
const BEHAVIOUR: &[(&str, &str)] = &[
    (
        "serde",
        "skip skip_serializing skip_deserializing skip_serializing_if default rename rename_all alias \
        flatten deny_unknown_fields tag untagged transparent other serialize_with deserialize_with",
    ),
    (
        "arg clap structopt",
        "value_delimiter default_value default_value_t default_missing_value required requires \
        conflicts_with conflicts_with_all env num_args global allow_hyphen_values allow_negative_numbers",
    ),
    ("validate garde", "length range email url regex pattern required custom nested dive contains"),
];

/// They say nothing of what the program does, or only word it.
const INERT: &str = "doc cfg derive allow expect warn deny forbid deprecated must_use non_exhaustive \
    repr error source from backtrace pin pin_project schemars ts";
const WORDING: &str = "help long_help about long_about hide hide_short_help hide_possible_values \
    value_name help_heading verbatim_doc_comment author version name bound crate";

const UNJUDGED: &str = "a derive's attribute";

impl Walk<'_> {
    /// A struct, an enum or a variant.
    pub(super) fn derived(
        &mut self,
        name: &Ident,
        attributes: &[Attribute],
        fields: &Fields,
        cx: &Context,
    ) {
        let owner = member(&name.to_string(), cx);
        let cx = &owned_by(&owner, cx);
        attributes.iter().for_each(|it| self.attribute(&it.meta, true, cx));
        for (index, field) in fields.iter().enumerate() {
            if !self.is_exempt(&field.attrs, || bytes(field)) {
                let owner =
                    member(&field.ident.as_ref().map_or(index.to_string(), Ident::to_string), cx);
                field
                    .attrs
                    .iter()
                    .for_each(|it| self.attribute(&it.meta, true, &owned_by(&owner, cx)));
            }
        }
    }

    /// Under a `cfg_attr`, an edit may have no effect in the build that is tested, so none is made.
    fn attribute(&mut self, meta: &Meta, always_holds: bool, cx: &Context) {
        let (name, entries) = (last_name(meta.path()), Vec::from_iter(arguments(meta)));
        if name == "cfg_attr" {
            return entries.iter().skip(1).for_each(|it| self.attribute(it, false, cx));
        }
        let behaviour =
            BEHAVIOUR.iter().find(|it| always_holds && among(&name, it.0)).map_or("", |it| it.1);
        for (index, entry) in entries.iter().enumerate().filter(|_| !among(&name, INERT)) {
            let (key, own) = (last_name(entry.path()), bytes(entry));
            if !among(&key, WORDING) {
                self.note(&(own.start..own.start), UNJUDGED, SkipKind::Logic);
            }
            if among(&key, behaviour) {
                let end =
                    entries.get(index + 1).map_or(bytes(meta).end - 1, |next| bytes(next).start);
                let change = Change::new("declaration", own.start..end, "")
                    .labelled(format!("{name} {key}"));
                self.propose(&change, own.start, None, None, &cx.in_statement(own.clone()));
            }
        }
    }
}
