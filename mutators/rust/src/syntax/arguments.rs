//! Reads whatever is Rust in a macro's arguments, or in the bodies of a `macro_rules!`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, Item, Macro, Pat, Stmt, Token};

use super::attributes::exemption;
use super::extent::bytes;
use super::metavariables;
use super::metavariables::{Expanded, is_mark};
use super::shapes::{among, capitalised, last_name, operands};
use super::text::Bytes;
use super::vocabulary::macro_call;

/// Their arguments are names, paths or another language.
const NOT_RUST: &str = "cfg env option_env include include_str include_bytes compile_error stringify \
    asm global_asm naked_asm offset_of is_x86_feature_detected is_aarch64_feature_detected Token";
/// They take a `static` whose value is made at run time.
pub(super) const LAZY_STATICS: &str = "thread_local lazy_static";
/// They make tokens of their arguments, with `#name` for a variable's.
pub(super) const QUOTING: &str =
    "quote quote_spanned parse_quote parse_quote_spanned quote_block quote_expr";

pub(super) enum Piece {
    Item(Item),
    /// With its semicolon.
    Statement(Stmt),
    Expr(Expr),
    /// Code that does not read as Rust, under attributes that exempt it.
    Exempt(Bytes, &'static str),
}

#[derive(Default)]
pub(super) struct Reading {
    pub(super) pieces: Vec<Piece>,
    /// Each `$( … )` among them.
    pub(super) repetitions: Vec<Bytes>,
}

pub(super) fn is_definition(call: &Macro) -> bool {
    call.path.is_ident("macro_rules")
}

pub(super) fn read(call: &Macro) -> Reading {
    let name = last_name(&call.path);
    let expanded = match name.as_str() {
        _ if among(&name, NOT_RUST) => Vec::new(),
        _ if is_definition(call) => metavariables::of_rules(call.tokens.clone()),
        _ if among(&name, QUOTING) => vec![metavariables::of_quote(call.tokens.clone())],
        _ => vec![Expanded { tokens: call.tokens.clone(), repetitions: Vec::new() }],
    };
    let mut scan = Scan { pieces: Vec::new(), takes_items: !among(&name, LAZY_STATICS) };
    let mut repetitions = Vec::new();
    for body in expanded {
        match among(&name, "cfg_if cfg_select") {
            true => body
                .tokens
                .into_iter()
                .for_each(|it| scan.tokens(is_braced(&it).map(Group::stream).unwrap_or_default())),
            false => scan.tokens(body.tokens),
        }
        repetitions.extend(body.repetitions);
    }
    Reading { pieces: scan.pieces, repetitions }
}

struct Scan {
    pieces: Vec<Piece>,
    takes_items: bool,
}

impl Scan {
    fn tokens(&mut self, tokens: TokenStream) {
        let each = |input: ParseStream| {
            while !input.is_empty() {
                self.step(input)?;
            }
            Ok(())
        };
        // A step takes any token, so only a failed attempt that `syn` remembers can be an error.
        let _: syn::Result<()> = each.parse2(tokens);
    }

    /// Takes the longest piece that starts here, or else one token.
    fn step(&mut self, input: ParseStream) -> syn::Result<()> {
        let is_plain = |item: &Item| match item {
            Item::Macro(it) => macro_call(&it.mac).is_none(),
            _ => !matches!(item, Item::Verbatim(_)),
        };
        if let Some(item) =
            self.takes_items.then(|| attempt(input, Item::parse, is_plain)).flatten()
        {
            self.pieces.push(Piece::Item(item));
        } else if let Some(statement) = attempt(input, Stmt::parse, is_statement) {
            self.pieces.push(Piece::Statement(statement));
        } else if attempt(input, arm_pattern, |_| true).is_some() {
        } else if let Some(expr) = attempt(input, Expr::parse, |it| !is_bound(it)) {
            // Before a colon stands a key, and before `=` a name or a pattern.
            let is_key = input.peek(Token![:]) && !input.peek(Token![::]);
            let value = if let Expr::Assign(named) = expr { *named.right } else { expr };
            self.pieces.extend((!is_key).then_some(Piece::Expr(value)));
        } else if let Some(attributes) = attempt(input, Attribute::parse_outer, |it| !it.is_empty())
        {
            if let Some(why) = exemption(&attributes) {
                let end = pass_item(input)?;
                self.pieces.push(Piece::Exempt(bytes(&attributes[0]).start..end, why));
            }
        } else if attempt(input, Attribute::parse_inner, |it| !it.is_empty()).is_none()
            && let TokenTree::Group(group) = input.parse()?
        {
            self.tokens(group.stream());
        }
        Ok(())
    }
}

fn attempt<T>(
    input: ParseStream,
    parse: fn(ParseStream) -> syn::Result<T>,
    wanted: impl Fn(&T) -> bool,
) -> Option<T> {
    let ahead = input.fork();
    let found = parse(&ahead).ok().filter(wanted)?;
    // `syn` reports what is left over inside brackets only once a whole stream has been read.
    let mut taken = Vec::new();
    let mut cursor = input.cursor();
    while cursor < ahead.cursor() {
        let (token, rest) = cursor.token_tree()?;
        taken.push(token);
        cursor = rest;
    }
    if taken.iter().any(|token| matches!(token, TokenTree::Group(_))) {
        parse.parse2(taken.into_iter().collect()).ok()?;
    }
    input.advance_to(&ahead);
    Some(found)
}

/// A name before a semicolon is a macro's own word, and a literal there is a value.
fn is_statement(statement: &Stmt) -> bool {
    match statement {
        Stmt::Local(_) => true,
        Stmt::Macro(call) => call.semi_token.is_some(),
        Stmt::Expr(expr, semicolon) => {
            let name = super::shapes::callee(expr);
            let acts = match expr {
                Expr::Call(_) => name.is_some_and(|name| !capitalised(&name)),
                Expr::Binary(_) => super::shapes::is_assignment(expr),
                _ => matches!(
                    expr,
                    Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_) | Expr::Assign(_)
                ),
            };
            acts && semicolon.is_some()
        }
        Stmt::Item(_) => false,
    }
}

fn arm_pattern(input: ParseStream) -> syn::Result<()> {
    Pat::parse_multi_with_leading_vert(input)?;
    input.parse::<Token![=>]>().map(drop)
}

/// `Send + Sync` and `A | B` read as expressions too.
fn is_bound(expr: &Expr) -> bool {
    let is_name = |it: &Expr| match it {
        Expr::Path(it) => {
            last_name(&it.path).contains(char::is_lowercase) && capitalised(&last_name(&it.path))
        }
        other => is_bound(other),
    };
    matches!(expr, Expr::Binary(_))
        && operands(expr).into_iter().any(is_name)
        && matches!(expr, Expr::Binary(it) if matches!(it.op, syn::BinOp::Add(_) | syn::BinOp::BitOr(_)))
}

/// Takes tokens up to a block or a semicolon, and gives the offset after them.
fn pass_item(input: ParseStream) -> syn::Result<usize> {
    let mut end = 0;
    while !input.is_empty() {
        let token: TokenTree = input.parse()?;
        end = token.span().byte_range().end;
        if is_braced(&token).is_some() || is_mark(&token, ';') {
            break;
        }
    }
    Ok(end)
}

pub(super) fn is_braced(token: &TokenTree) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}
