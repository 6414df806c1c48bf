//! A function's body replaced by the plainest value of its result type.

use std::collections::HashSet;

use syn::{
    Block, GenericArgument, Item, PathArguments, ReturnType, Signature, Stmt, Type, TypePath,
};

use super::Node;
use crate::syntax::attributes::{self, derives};
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, statement_extent};
use crate::syntax::parse::Syntax;
use crate::syntax::shapes::{among, calls, last_name, literal, sole_value};

const DEFAULT: &str = "Default::default()";

/// Type names, and their values. `_` stands for the type's path as the signature writes it.
const VALUES: &[(&str, &[&str])] = &[
    ("bool", &["true", "false"]),
    ("u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize", &["0"]),
    ("f32 f64", &["0.0"]),
    ("char", &["'\\0'"]),
    ("Option", &["None"]),
    ("String Vec VecDeque BTreeMap BTreeSet", &["_::new()"]),
    ("HashMap HashSet PathBuf OsString Duration Cow", &[DEFAULT]),
    ("Ordering", &["_::Equal"]),
];

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Body(signature, body) = node else { return None };
    let (first, last) = (body.stmts.first()?, body.stmts.last()?);
    let start =
        attributes::of_statement(first).first().map_or(statement_extent(first), bytes).start;
    let replaced = start..statement_extent(last).end;
    let values = match &signature.output {
        _ if is_trivial(body) => return None,
        // Its one statement is removed as a statement.
        ReturnType::Default if body.stmts.len() == 1 => return None,
        ReturnType::Default => vec!["()".to_owned()],
        ReturnType::Type(..) => cx.owner.plain_results.clone(),
    };
    let written: String = cx.text.words(&replaced).collect();
    let fresh = values.into_iter().filter(|value| value.replace(' ', "") != written);
    let replace = |value| Change::new("result", replaced.clone(), value).shaped(Shape::Return);
    Some(fresh.map(replace).collect())
}

pub(in crate::syntax) fn plain_results(signature: &Signature, cx: &Context) -> Vec<String> {
    let ReturnType::Type(_, result) = &signature.output else { return Vec::new() };
    let values = values(result, cx).into_iter();
    values.filter(|value| !value.contains(DEFAULT) || may_default(signature)).collect()
}

/// A lone literal is mutated as a constant, and a stub has no result.
fn is_trivial(body: &Block) -> bool {
    const STUBS: &str = "panic todo unimplemented unreachable";
    match (&body.stmts[..], sole_value(body)) {
        (_, Some(value)) => {
            let empty = matches!(value, syn::Expr::Call(it) if it.args.is_empty() && calls(value, "new default"));
            empty || literal(value).is_some() || calls(value, STUBS)
        }
        ([Stmt::Macro(call)], _) => among(&last_name(&call.mac.path), STUBS),
        _ => false,
    }
}

/// `default` is not `const`, and a constructor that takes nothing mostly is the default.
fn may_default(signature: &Signature) -> bool {
    signature.constness.is_none() && !signature.inputs.is_empty()
}

fn values(of: &Type, cx: &Context) -> Vec<String> {
    match of {
        Type::Path(it) if it.qself.is_none() => named_values(it, cx),
        Type::Paren(it) => values(&it.elem, cx),
        Type::Reference(it) => match &*it.elem {
            Type::Slice(_) if it.mutability.is_none() => vec!["&[]".to_owned()],
            Type::Path(text) if it.mutability.is_none() && text.path.is_ident("str") => {
                vec!["\"\"".to_owned()]
            }
            _ => Vec::new(),
        },
        Type::Tuple(it) if it.elems.len() != 1 => {
            let parts: Option<Vec<_>> =
                it.elems.iter().map(|part| values(part, cx).pop()).collect();
            parts.map(|parts| format!("({})", parts.join(", "))).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn named_values(of: &TypePath, cx: &Context) -> Vec<String> {
    let names: Vec<_> = of.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let name = last_name(&of.path);
    if name == "Result" {
        let inner = match first_argument(of) {
            Some(success) => values(success, cx),
            None if names.iter().any(|name| name == "fmt") => vec!["()".to_owned()],
            None => Vec::new(),
        };
        return inner.iter().map(|value| format!("Ok({value})")).collect();
    }
    let own = if name == "Self" { cx.owner.self_type.as_ref().unwrap_or(&name) } else { &name };
    if names.len() == 1 && cx.defaults.contains(own) {
        return vec![DEFAULT.to_owned()];
    }
    let root = if of.path.leading_colon.is_some() { "::" } else { "" };
    let path = format!("{root}{}", names.join("::"));
    let known = VALUES.iter().filter(|(types, _)| among(&name, types));
    known.flat_map(|(_, values)| *values).map(|value| value.replace('_', &path)).collect()
}

fn first_argument(of: &TypePath) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &of.path.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(it) => Some(it),
        _ => None,
    })
}

/// Generic types are left out, since their `Default` may ask for one of each parameter.
pub(in crate::syntax) fn types_with_a_default(syntax: &Syntax) -> HashSet<String> {
    let Syntax::File(file) = syntax else { return HashSet::new() };
    let (mut found, mut items) = (HashSet::new(), Vec::from_iter(&file.items));
    while let Some(item) = items.pop() {
        let (name, generics) = match item {
            Item::Struct(it) if derives(&it.attrs, "Default") && !it.fields.is_empty() => {
                (it.ident.to_string(), &it.generics)
            }
            Item::Enum(it) if derives(&it.attrs, "Default") => (it.ident.to_string(), &it.generics),
            Item::Impl(it) => match (&it.trait_, &*it.self_ty) {
                (Some((path, _)), Type::Path(of))
                    if last_name(path) == "Default" && it.attrs.is_empty() =>
                {
                    (last_name(&of.path), &it.generics)
                }
                _ => continue,
            },
            Item::Mod(it) => {
                items.extend(it.content.iter().flat_map(|(_, inner)| inner));
                continue;
            }
            _ => continue,
        };
        if generics.type_params().next().is_none() {
            found.insert(name);
        }
    }
    found
}
