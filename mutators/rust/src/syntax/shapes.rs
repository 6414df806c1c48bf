//! Small questions about the shape of an expression.

pub(super) use mutate_core::among;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Ident, Lit, Path, Stmt, UnOp};

pub(super) fn last_name(path: &Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The method, function or macro that `expr` calls.
pub(super) fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Macro(call) => Some(last_name(&call.mac.path)),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some(last_name(&function.path)),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn calls(expr: &Expr, names: &str) -> bool {
    callee(expr).is_some_and(|name| among(&name, names))
}

pub(super) fn variable(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(it) => it.path.get_ident(),
        _ => None,
    }
}

pub(super) fn capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub(super) fn unparenthesised(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

/// The value of a block that holds nothing else, or the expression itself.
pub(super) fn unbraced(expr: &Expr) -> &Expr {
    match expr {
        Expr::Block(it) if it.label.is_none() => sole_value(&it.block).map_or(expr, unbraced),
        _ => expr,
    }
}

pub(super) fn sole_value(block: &Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(value, None)] => Some(value),
        _ => None,
    }
}

pub(super) fn literal(expr: &Expr) -> Option<&Lit> {
    match unparenthesised(expr) {
        Expr::Lit(it) => Some(&it.lit),
        _ => None,
    }
}

pub(super) fn number(expr: &Expr) -> Option<f64> {
    match literal(expr)? {
        Lit::Int(it) => it.base10_parse().ok(),
        Lit::Float(it) => it.base10_parse().ok(),
        _ => None,
    }
}

pub(super) fn is_place(expr: &Expr) -> bool {
    match unparenthesised(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(it) => matches!(it.op, UnOp::Deref(_)),
        _ => false,
    }
}

pub(super) fn is_built_from_operands(expr: &Expr) -> bool {
    use Expr::{Array, Binary, Call, Cast, Field, Paren, Range, Repeat, Struct, Tuple, Unary};
    match expr {
        Array(_) | Binary(_) | Cast(_) | Field(_) | Paren(_) | Range(_) | Repeat(_) => true,
        Struct(_) | Tuple(_) | Unary(_) => true,
        Call(_) => callee(expr).is_some_and(|name| capitalised(&name)),
        _ => false,
    }
}

/// As far as spelling tells: made of literals and capitalised names.
pub(super) fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(it) => it.path.segments.len() > 1 || capitalised(&last_name(&it.path)),
        Expr::Reference(it) => is_constant(&it.expr),
        _ => is_built_from_operands(expr) && operands(expr).into_iter().rev().all(is_constant),
    }
}

/// Whether a number is among the terms of `expr`.
pub(super) fn holds_a_number(expr: &Expr) -> bool {
    let terms = matches!(expr, Expr::Binary(_) | Expr::Paren(_) | Expr::Cast(_));
    number(expr).is_some() || (terms && operands(expr).into_iter().rev().any(holds_a_number))
}

pub(super) fn is_lazy(op: &BinOp) -> bool {
    matches!(op, BinOp::And(_) | BinOp::Or(_))
}

pub(super) fn is_comparison(op: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub(super) fn is_assignment(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(it) => precedence(&spelling(&it.op)) == 0,
        _ => matches!(expr, Expr::Assign(_)),
    }
}

pub(super) fn spelling(op: &BinOp) -> String {
    quote::ToTokens::to_token_stream(op).to_string()
}

/// Higher binds tighter. Assignments have 0.
pub(super) fn precedence(operator: &str) -> usize {
    let levels = ["||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %"];
    levels.iter().position(|level| among(operator, level)).map_or(0, |level| level + 1)
}

/// Whether a condition binds names, as `if let` and a `let` chain do.
pub(super) fn binds(mut condition: &Expr) -> bool {
    while let Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) = condition {
        if matches!(**right, Expr::Let(_)) {
            return true;
        }
        condition = left;
    }
    matches!(condition, Expr::Let(_))
}

/// The expressions directly inside `expr`, without those in its blocks, types and patterns.
pub(super) fn operands(expr: &Expr) -> Vec<&Expr> {
    struct Operands<'a>(Vec<&'a Expr>);
    impl<'a> Visit<'a> for Operands<'a> {
        fn visit_expr(&mut self, expr: &'a Expr) {
            self.0.push(expr);
        }
        fn visit_attribute(&mut self, _: &syn::Attribute) {}
        fn visit_block(&mut self, _: &Block) {}
        fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
        fn visit_pat(&mut self, _: &syn::Pat) {}
        fn visit_type(&mut self, _: &syn::Type) {}
    }
    let mut operands = Operands(Vec::new());
    visit::visit_expr(&mut operands, expr);
    operands.0
}
