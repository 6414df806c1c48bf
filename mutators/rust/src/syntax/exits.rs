//! The expressions that give a function its result: its last value in each branch, and each `return`.

use std::collections::HashSet;

use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Stmt};

use super::extent::extent;
use super::text::Bytes;

pub(super) fn of(body: &Block) -> HashSet<Bytes> {
    let mut exits = Exits::default();
    exits.block(body);
    exits.visit_block(body);
    exits.0
}

/// The statements that are the last to run in a block, in any of its branches.
pub(super) fn endings(block: &Block) -> Vec<&Expr> {
    fn of(expr: &Expr) -> Vec<&Expr> {
        match expr {
            Expr::Block(it) => endings(&it.block),
            Expr::Match(it) => it.arms.iter().flat_map(|arm| of(&arm.body)).collect(),
            Expr::If(it) => {
                let otherwise = it.else_branch.iter().flat_map(|(_, otherwise)| of(otherwise));
                otherwise.chain(endings(&it.then_branch)).collect()
            }
            _ => vec![expr],
        }
    }
    if let Some(Stmt::Expr(last, _)) = block.stmts.last() { of(last) } else { Vec::new() }
}

#[derive(Default)]
struct Exits(HashSet<Bytes>);

impl Exits {
    fn block(&mut self, block: &Block) {
        if let Some(Stmt::Expr(value, None)) = block.stmts.last() {
            self.value(value);
        }
    }

    fn value(&mut self, expr: &Expr) {
        match expr {
            Expr::Block(it) => self.block(&it.block),
            Expr::Unsafe(it) => self.block(&it.block),
            Expr::Match(it) => it.arms.iter().for_each(|arm| self.value(&arm.body)),
            Expr::If(it) => {
                self.block(&it.then_branch);
                it.else_branch.iter().for_each(|(_, otherwise)| self.value(otherwise));
            }
            Expr::Return(_) | Expr::Loop(_) => {}
            _ => drop(self.0.insert(extent(expr))),
        }
    }
}

impl Visit<'_> for Exits {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Return(it) => it.expr.iter().for_each(|value| self.value(value)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &Item) {}
}
