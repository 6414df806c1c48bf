//! Over random programs: every edit parses, and is the program that its switch runs.

use fastrand::Rng;
use mutate_core::Number;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprIf, Stmt, Token};

use super::{describe, subject, woven};

/// `@` stands for an expression, and `$` for statements.
const EXPRESSIONS: &[&str] = &[
    "@ + @",
    "@-@",
    "@ * @",
    "@ % @",
    "@ & @",
    "@ | @",
    "@ ^ @",
    "@ >> @",
    "@ && @",
    "@ || @",
    "@\n|| @ // Why.\n",
    "(@ <= @)",
    "(@ == @)",
    "(@ as u8 >= @)",
    "!@",
    "- @",
    "& @",
    "(@)",
    "g(@, @)",
    "g(@).min(@)",
    "v[@]",
    "v[a..b]",
    "g(@)?",
    "(|a| @)",
    "vec![@, @]",
    "(S { a: @ })",
    "unsafe { @ }",
    "if c > 1 { @ } else { @ }",
    "v.iter().rev().any(|a| @)",
];
const LEAVES: &[&str] = &["a", "a.b", "g().b", "7", "0.5", "true", "'é'", "\"two\nlines\""];
const STATEMENTS: &[&str] = &[
    "let a = @;",
    "a += @;",
    "g(@);",
    "assert!(@);",
    "return @;",
    "$ $",
    "#[cfg(unix)] g(@);",
    "if (@) { $ } else if (@) { $ g() }",
    "while (@) { $ }",
    "for a in 0..(@) { $ }",
    "match (@) { A => g(@), 1..=5 => { $ } B if @ => a = @, _ => {} }",
    "if let A(a) = (@) && (@) { $ }",
    "let A(a) = (@) else { $ };",
];

fn expand(template: &str, depth: u32, random: &mut Rng) -> String {
    let part = |character| {
        let choices = match character {
            '@' if depth == 0 || random.u8(..4) == 0 => LEAVES,
            '@' => EXPRESSIONS,
            '$' if depth == 0 => &["g();"],
            '$' => STATEMENTS,
            other => return other.to_string(),
        };
        expand(random.choice(choices).unwrap(), depth.saturating_sub(1), random)
    };
    template.chars().map(part).collect()
}

/// A program's tree with its switches decided, and without parentheses.
struct Reading {
    on: Option<Number>,
    words: Vec<String>,
}

fn reading(code: &str, on: Option<Number>) -> Vec<String> {
    let mut reading = Reading { on, words: Vec::new() };
    reading.visit_file(&syn::parse_file(code).unwrap_or_else(|error| panic!("{error}\n{code}")));
    reading.words
}

impl Reading {
    fn switch(&self, condition: &Expr) -> Option<bool> {
        let Expr::Call(call) = condition else { return None };
        let number = call.args.to_token_stream().to_string().parse().ok();
        (call.func.to_token_stream().to_string() == "__mutate :: on").then_some(number == self.on)
    }

    fn arm<'a>(&self, expr: &'a Expr) -> Option<&'a Block> {
        let Expr::If(ExprIf { cond, then_branch, else_branch, .. }) = expr else { return None };
        let Expr::Block(otherwise) = &*else_branch.as_ref()?.1 else { return None };
        Some(if self.switch(cond)? { then_branch } else { &otherwise.block })
    }

    fn node(&mut self, name: impl ToString, inside: impl FnOnce(&mut Self)) {
        self.words.push(name.to_string());
        inside(self);
        self.words.push("end".to_owned());
    }
}

impl Visit<'_> for Reading {
    fn visit_block(&mut self, block: &Block) {
        for statement in &block.stmts {
            match statement {
                Stmt::Expr(Expr::If(early), None) if early.else_branch.is_none() => {
                    match (self.switch(&early.cond), early.then_branch.stmts.first()) {
                        (Some(true), Some(Stmt::Expr(Expr::Return(it), _))) => {
                            return self.visit_expr(it.expr.as_ref().unwrap());
                        }
                        (Some(_), _) => {}
                        (None, _) => self.visit_stmt(statement),
                    }
                }
                _ => self.visit_stmt(statement),
            }
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match (expr, self.arm(expr)) {
            (_, Some(arm)) => self.visit_block(arm),
            (Expr::Paren(it), _) => self.visit_expr(&it.expr),
            (Expr::Block(it), _) => self.visit_block(&it.block),
            (Expr::Macro(it), _) => self.visit_macro(&it.mac),
            (Expr::Match(it), _)
                if it.arms[0].pat.to_token_stream().to_string() == "(__l , __r)" =>
            {
                let (Expr::Tuple(pair), Expr::Block(arm)) = (&*it.expr, &*it.arms[0].body) else {
                    panic!()
                };
                let Stmt::Expr(Expr::Binary(mut compared), _) = arm.block.stmts[1].clone() else {
                    panic!()
                };
                let [Expr::Reference(left), Expr::Reference(right)] =
                    [&pair.elems[0], &pair.elems[1]]
                else {
                    panic!()
                };
                (compared.left, compared.right) = (left.expr.clone(), right.expr.clone());
                self.visit_expr(&Expr::Binary(compared));
            }
            _ => self.node(format!("{:?}", std::mem::discriminant(expr)), |it| {
                visit::visit_expr(it, expr)
            }),
        }
    }

    fn visit_pat_guard(&mut self, guarded: &syn::PatGuard) {
        self.visit_pat(&guarded.pat);
        let disabled =
            if let Expr::Unary(not) = &*guarded.guard { self.switch(&not.expr) } else { None };
        match disabled {
            Some(true) => self.visit_expr(&syn::parse_quote!(false)),
            Some(false) => {}
            None => self.visit_expr(&guarded.guard),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        self.node("macro", |it| {
            arguments.unwrap().iter().for_each(|argument| it.visit_expr(argument))
        });
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_bin_op(&mut self, operator: &syn::BinOp) {
        self.words.push(operator.to_token_stream().to_string());
    }

    fn visit_un_op(&mut self, operator: &syn::UnOp) {
        self.words.push(operator.to_token_stream().to_string());
    }

    fn visit_range_limits(&mut self, limits: &syn::RangeLimits) {
        self.words.push(limits.to_token_stream().to_string());
    }

    fn visit_ident(&mut self, name: &syn::Ident) {
        self.words.push(name.to_string());
    }

    fn visit_lit(&mut self, literal: &syn::Lit) {
        self.words.push(literal.to_token_stream().to_string().replace('\n', "\\n"));
    }
}

#[test]
fn each_edit_parses_and_is_the_program_that_its_switch_runs() {
    let (mut random, mut checked) = (Rng::with_seed(1), 0);
    for _ in 0..80 {
        let code = expand("fn f() -> bool { $ (@) }", 3, &mut random);
        let (subject, original) = (subject(&code), reading(&code, None));
        let all = woven(&subject, |_| true);
        assert_eq!(all.lines().count(), code.lines().count(), "{code}");
        assert_eq!(reading(&all, None), original, "{code}");
        let all = syn::parse_file(&all).unwrap();
        for mutant in &subject.mutants {
            let change = format!("{} in\n{code}", describe(&code, mutant));
            let edited =
                reading(str::from_utf8(&mutant.edit.apply(code.as_bytes())).unwrap(), None);
            assert_ne!(edited, original, "{change}");
            if ["arithmetic", "bitwise", "comparison", "logical", "shift"]
                .contains(&&*mutant.operator)
            {
                let moved = edited.iter().zip(&original).filter(|(new, old)| new != old);
                assert_eq!(moved.count(), 1, "{change}");
            }
            if mutant.switch.is_some() {
                let mut switched = Reading { on: Some(mutant.number), words: Vec::new() };
                switched.visit_file(&all);
                assert_eq!(switched.words, edited, "{change}");
                checked += 1;
            }
        }
    }
    assert!(checked > 1_000, "{checked}");
}
