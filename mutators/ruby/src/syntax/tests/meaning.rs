//! What a program means, as its tree with the switches resolved. Two texts that give the same
//! here are one program to Ruby, down to which names are variables.

use std::mem::discriminant;

use mutate_core::{Number, Subject, weave};
use ruby_prism::Node;

use crate::syntax::parse::Parser;
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, Tree};

/// How the woven file differs from the original when off, and from each chosen edit when on.
pub(super) fn faults(subject: &Subject, mut chosen: impl FnMut() -> bool) -> Vec<String> {
    let (source, woven) = (&subject.source, weave(subject, |_| true).bytes);
    let parser = Parser::accepting(source).unwrap();
    let of = |bytes: &[u8]| with_root(&parser, bytes, |root| meaning(root, None));
    let faults = with_root(&parser, &woven, |root| {
        let mut faults = Vec::new();
        if Some(meaning(root, None)) != of(source.bytes()) {
            faults.push("the switches change the original".to_owned());
        }
        for mutant in subject.mutants.iter().filter(|_| chosen()) {
            let problem = match of(&mutant.edit.apply(source.bytes())) {
                None => "does not parse",
                Some(plain)
                    if mutant.switch.is_some() && plain != meaning(root, Some(mutant.number)) =>
                {
                    "differs from its switch"
                }
                Some(_) => continue,
            };
            faults.push(format!("{:?} at {:?} {problem}", mutant.edit, mutant.position));
        }
        faults
    });
    faults.unwrap_or_else(|| vec!["the woven file does not parse".to_owned()])
}

fn with_root<T>(parser: &Parser, bytes: &[u8], read: impl FnOnce(Expr<'_>) -> T) -> Option<T> {
    let parsed = parser.parse(bytes);
    let own = Default::default();
    let tree = Tree::new(&parsed, Default::default(), &own).ok().filter(|_| parsed.is_success())?;
    Some(read(tree.root()))
}

fn meaning(root: Expr<'_>, on: Option<Number>) -> String {
    let mut printer =
        Printer { on: on.map(|n| format!("::MUTATE__.on({n})")), text: String::new() };
    printer.print(root);
    printer.text
}

struct Printer {
    on: Option<String>,
    text: String,
}

impl Printer {
    fn print(&mut self, expr: Expr<'_>) {
        let mut children = expr.children();
        let (first, second) = (children.next(), children.next());
        let is_wrapper = is!(expr, SplatNode | AssocSplatNode | PinnedExpressionNode);
        match (first, second) {
            (Some(only), None) if is!(expr, ParenthesesNode) => self.print(only),
            (Some(_), Some(_)) if is!(expr, IfNode) && self.arm(expr).is_some() => {
                self.print(self.arm(expr).unwrap())
            }
            (Some(test), Some(pattern)) if is!(expr, UnlessNode) && is_test(test) => {
                if self.is_on(test) { self.never(pattern) } else { self.print(pattern) }
            }
            (Some(inner), None) if is_wrapper && self.is_own_wrapper(expr, inner) => {}
            _ if expr.method() == "boundary" => self.comparison(expr),
            _ => self.plain(expr),
        }
    }

    /// Prints what a switch's own `*(..)`, `**(..)` or `^(..)` stands for.
    fn is_own_wrapper(&mut self, wrapper: Expr<'_>, inner: Expr<'_>) -> bool {
        let switch =
            inner.children().next().filter(|_| is!(inner, ParenthesesNode)).unwrap_or(inner);
        match self.arm(switch) {
            Some(arm) if is!(wrapper, PinnedExpressionNode) => self.print(arm),
            Some(arm) if is!(arm, ArrayNode | HashNode) => {
                arm.children().for_each(|member| self.print(member))
            }
            _ => return false,
        }
        true
    }

    fn arm<'a>(&self, switch: Expr<'a>) -> Option<Expr<'a>> {
        let test = switch.children().next().filter(|test| is!(switch, IfNode) && is_test(*test))?;
        switch.children().nth(if self.is_on(test) { 1 } else { 2 })
    }

    fn is_on(&self, test: Expr<'_>) -> bool {
        self.on.as_ref().is_some_and(|on| on.as_bytes() == test.text())
    }

    /// Prints `boundary(a, b) { |l, r| l > r }` as `a > b`.
    fn comparison(&mut self, observed: Expr<'_>) {
        let operation =
            observed.children().last().and_then(|block| block.children().last()).unwrap();
        self.text.push_str(&format!("({:?} {}", discriminant(operation.node()), detail(operation)));
        observed.arguments().for_each(|operand| self.print(operand));
        self.text.push(')');
    }

    /// As `pattern if false` is printed.
    fn never(&mut self, pattern: Expr<'_>) {
        self.text.push_str("(if (false )");
        self.print(pattern);
        self.text.push(')');
    }

    fn plain(&mut self, expr: Expr<'_>) {
        let is_one_parameter = is!(expr, ItParametersNode)
            || expr.node().as_numbered_parameters_node().is_some_and(|n| n.maximum() == 1);
        // A plain block takes its arguments alike with one parameter and with none.
        if is!(expr, KeywordHashNode) || is_one_parameter && is!(expr.parent(), BlockNode) {
            return expr.children().for_each(|option| self.print(option));
        }
        let kind = match expr.node() {
            Node::IfNode { .. } => "if".to_owned(),
            Node::FalseNode { .. } => "false".to_owned(),
            other => format!("{:?}", discriminant(other)),
        };
        self.text.push_str(&format!("({kind} {}", detail(expr)));
        expr.children().for_each(|child| self.print(child));
        self.text.push(')');
    }
}

fn is_test(expr: Expr<'_>) -> bool {
    expr.method() == "on" && expr.text().starts_with(b"::MUTATE__")
}

fn detail(expr: Expr<'_>) -> String {
    let node = expr.node();
    if let Some(call) = expr.call() {
        format!("{} {}", expr.method(), call.is_safe_navigation())
    } else if let Some(range) = node.as_range_node() {
        range.is_exclude_end().to_string()
    } else if let Some(string) = node.as_string_node() {
        String::from_utf8_lossy(string.unescaped()).into_owned()
    } else if let Some(read) = node.as_local_variable_read_node() {
        format!("{:?} {}", read.name().as_slice(), read.depth())
    } else if let Some(write) = node.as_local_variable_write_node() {
        format!("{:?} {}", write.name().as_slice(), write.depth())
    } else if is!(expr, IntegerNode | FloatNode | SymbolNode | RegularExpressionNode) {
        String::from_utf8_lossy(expr.text()).into_owned()
    } else {
        String::new()
    }
}
