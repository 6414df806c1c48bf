//! What attributes say about the code under them.

use mutate_core::Skip;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Stmt, Token};

use super::extent::leftmost;
use super::shapes::{among, last_name};

/// The last names of attributes that make a function a test or a test's fixture.
const TESTS: &str = "test bench rstest fixture test_case test_matrix quickcheck proptest \
    wasm_bindgen_test async_test traced_test proof";
/// Settings that are on only while code is being tested.
const TEST_SETTINGS: &str = "test doctest kani fuzzing";

/// Why the code under these attributes gets no mutants.
pub(super) fn exemption(attributes: &[Attribute]) -> Option<&'static str> {
    attributes.iter().any(|attribute| marks_test_code(&attribute.meta)).then_some(Skip::TEST_CODE)
}

/// Why the attributes ask for no mutants, though the code under them is the product's.
pub(super) fn mark(attributes: &[Attribute]) -> Option<&'static str> {
    attributes.iter().find_map(|it| match &it.meta {
        meta if meta.path().is_ident("automatically_derived") => Some("generated code"),
        meta => asks_to_skip(meta).then_some(Skip::MARKED),
    })
}

/// `#[mutants::skip]`, alone or in a `cfg_attr`.
fn asks_to_skip(meta: &Meta) -> bool {
    let names: Vec<_> = meta.path().segments.iter().map(|it| it.ident.to_string()).collect();
    names == ["mutants", "skip"]
        || names == ["cfg_attr"] && arguments(meta).iter().skip(1).any(asks_to_skip)
}

/// Whether they are a way to comment code out, as `#[cfg(any())]` is.
pub(super) fn never_compile(attributes: &[Attribute]) -> bool {
    let never = |it: &Attribute| {
        let list = it.meta.require_list().map(|list| list.tokens.to_string().replace(' ', ""));
        it.path().is_ident("cfg")
            && list.is_ok_and(|it| among(&it, "any() false FALSE never not(all())"))
    };
    attributes.iter().any(never)
}

pub(super) fn marks_test_code(meta: &Meta) -> bool {
    let name = last_name(meta.path());
    among(&name, TESTS) || (name == "cfg" && arguments(meta).iter().any(|it| only_if(true, it)))
}

/// Whether `predicate` can have this value only in a test build.
fn only_if(value: bool, predicate: &Meta) -> bool {
    let parts = arguments(predicate);
    match (last_name(predicate.path()).as_str(), value) {
        ("not", _) => parts.iter().any(|part| only_if(!value, part)),
        ("all", true) | ("any", false) => parts.iter().any(|part| only_if(value, part)),
        ("any", true) | ("all", false) => {
            !parts.is_empty() && parts.iter().all(|part| only_if(value, part))
        }
        (name, _) => value && among(name, TEST_SETTINGS),
    }
}

pub(super) fn arguments(meta: &Meta) -> Punctuated<Meta, Token![,]> {
    let parsed =
        meta.require_list().and_then(|it| it.parse_args_with(Punctuated::parse_terminated));
    parsed.unwrap_or_default()
}

pub(super) fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

pub(super) fn derives(attributes: &[Attribute], name: &str) -> bool {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    lists.flat_map(|list| arguments(&list.meta)).any(|derived| last_name(derived.path()) == name)
}

pub(super) fn of_statement(statement: &Stmt) -> &[Attribute] {
    match statement {
        Stmt::Local(local) => &local.attrs,
        Stmt::Macro(call) => &call.attrs,
        Stmt::Expr(expr, _) => of_expression(expr),
        Stmt::Item(_) => &[],
    }
}

pub(super) fn of_expression(expr: &Expr) -> &[Attribute] {
    macro_rules! attributes {
        ($($kind:ident)*) => {
            match expr {
                $(Expr::$kind(it) => &it.attrs,)*
                Expr::Assign(it) => of_expression(&it.left),
                Expr::Binary(_) => of_expression(leftmost(expr)),
                _ => &[],
            }
        };
    }
    attributes!(
        Array Async Await Block Break Call Closure Continue Field ForLoop If Index Lit Loop Macro
        Match MethodCall Paren Path Reference Return Struct Try Tuple Unary Unsafe While
    )
}
