//! The variables of a function that change what may be done to the statements that name them.

use std::collections::{HashMap, HashSet};

use syn::visit::Visit;
use syn::{Block, Expr, Local, Macro, Pat, PatIdent, Stmt, visit};

use super::definitions::Definitions;
use super::extent::{bytes, extent, macro_extent};
use super::shapes::{among, callee, calls, capitalised, last_name, operands, variable};
use super::text::{Bytes, Text};
use super::vocabulary::macro_call;

/// Methods that compile before a collection's element type is known.
const FILLERS: &str =
    "push push_back push_front insert extend_from_slice len is_empty sort reverse";

#[derive(Default)]
pub(super) struct Locals {
    /// Declared with no value.
    pub(super) unassigned: HashSet<String>,
    /// Declared with a type that only later statements settle, as by `Vec::new()`.
    pub(super) untyped: HashSet<String>,
    /// Read only to work out a capacity.
    pub(super) hints: HashSet<String>,
    /// Read once, by a call that is only named like a capacity hint.
    pub(super) limits: HashSet<String>,
    /// Read only by macros that log, or word a failure.
    pub(super) messages: HashSet<String>,
}

impl Locals {
    pub(super) fn of(body: &Block, text: &Text, own: &Definitions<'_>) -> Self {
        let mut survey = Survey {
            own,
            locals: Self::default(),
            values: Vec::new(),
            hinting: Vec::new(),
            saying: Vec::new(),
        };
        survey.visit_block(body);
        let mut locals = survey.locals;
        if let Some(Stmt::Expr(result, None)) = body.stmts.last() {
            let before = bytes(&body.brace_token.span.open()).start..extent(result).start;
            let words: Vec<_> = text.words(&before).collect();
            locals.untyped.retain(|name| !(returns(result, name) && is_only_filled(name, &words)));
        }
        let all = body.brace_token.span.join().byte_range();
        locals.limits.retain(|name| text.words(&all).filter(|word| word == name).count() == 2);
        // A format string may name a variable too.
        let counts = |ranges: &[Bytes]| {
            let mut counts = HashMap::<_, usize>::new();
            let names = ranges.iter().flat_map(|it| text.words(it)).flat_map(mutate_core::words);
            names.for_each(|name| *counts.entry(name).or_default() += 1);
            counts
        };
        let (everywhere, said) = (counts(&[all]), counts(&survey.saying));
        let mut hinted = counts(&survey.hinting);
        for (name, value) in survey.values.into_iter().rev() {
            let is_only_in = |some: &HashMap<&str, usize>| {
                some.get(&*name).is_some_and(|count| everywhere.get(&*name) == Some(&(count + 1)))
            };
            if is_only_in(&hinted) {
                counts(&[value])
                    .into_iter()
                    .for_each(|(word, count)| *hinted.entry(word).or_default() += count);
                locals.hints.insert(name);
            } else if is_only_in(&said) {
                locals.messages.insert(name);
            }
        }
        locals
    }
}

struct Survey<'a> {
    own: &'a Definitions<'a>,
    locals: Locals,
    /// Each variable of a `let`, with its value.
    values: Vec<(String, Bytes)>,
    /// The arguments that are capacities, and the macros that put something into words.
    hinting: Vec<Bytes>,
    saying: Vec<Bytes>,
}

impl Visit<'_> for Survey<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match operands(expr).pop().filter(|_| calls(expr, HINTS) && !calls(expr, "shrink_to_fit")) {
            Some(size) if is_hint(expr, self.own) => self.hinting.push(extent(size)),
            size => self.locals.limits.extend(size.and_then(variable).map(ToString::to_string)),
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let is_a_librarys = !self.own.macro_acts(&last_name(&call.path));
        self.saying
            .extend((macro_call(call).is_some() && is_a_librarys).then(|| macro_extent(call)));
    }

    fn visit_local(&mut self, local: &Local) {
        if let (Pat::Ident(name), Some(init)) = (&local.pat, &local.init) {
            self.values.push((name.ident.to_string(), extent(&init.expr)));
        }
        match &local.init {
            None => self.locals.unassigned.extend(names(&local.pat)),
            Some(init) if leaves_type_open(&init.expr) && !matches!(local.pat, Pat::Type(_)) => {
                self.locals.untyped.extend(names(&local.pat));
            }
            Some(_) => {}
        }
        visit::visit_local(self, local);
    }
}

fn names(pattern: &Pat) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.0.push(binding.ident.to_string());
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

fn leaves_type_open(value: &Expr) -> bool {
    match value {
        Expr::Closure(closure) => closure.inputs.iter().any(|it| !matches!(it, Pat::Type(_))),
        Expr::Macro(call) => call.mac.tokens.is_empty(),
        Expr::Path(it) => it.path.is_ident("None"),
        Expr::Repeat(it) => leaves_type_open(&it.expr),
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { return false };
            let mut segments = function.path.segments.iter();
            let typed = segments
                .any(|it| it.ident == "String" || it.ident == "Self" || !it.arguments.is_none());
            let empty =
                call.args.is_empty() || calls(value, "with_capacity channel sync_channel bounded");
            !typed && (empty || call.args.iter().any(leaves_type_open))
        }
        _ => false,
    }
}

/// Whether the function's signature gives `name` its type.
fn returns(result: &Expr, name: &str) -> bool {
    let builds = match result {
        Expr::Call(_) => callee(result).is_some_and(|name| capitalised(&name)),
        _ => matches!(result, Expr::Struct(_) | Expr::Tuple(_)),
    };
    variable(result).is_some_and(|it| it == name)
        || (builds && operands(result).into_iter().any(|part| returns(part, name)))
}

fn is_only_filled(name: &str, words: &[&str]) -> bool {
    let mut uses = words.windows(3).filter(|it| it[0] == name);
    uses.all(|it| it[1] == "=" || (it[1] == "." && among(it[2], FILLERS)))
}

pub(super) const HINTS: &str = "with_capacity with_capacity_and_hasher with_capacity_in reserve reserve_exact \
    try_reserve try_reserve_exact shrink_to shrink_to_fit";

/// Types that grow past their capacity. For a cache or a channel, it is a limit.
const GROWING: &str = "Vec VecDeque String OsString PathBuf HashMap HashSet BinaryHeap BufReader BufWriter \
    LineWriter BytesMut IndexMap IndexSet SmallVec Slab FxHashMap FxHashSet AHashMap AHashSet DashMap";

/// For a call that is named like a capacity hint.
pub(super) fn is_hint(call: &Expr, own: &Definitions<'_>) -> bool {
    match call {
        Expr::MethodCall(it) => {
            (it.args.len() == 1 || it.method == "shrink_to_fit")
                && !own.has_function(&it.method.to_string())
        }
        Expr::Call(it) => {
            matches!(&*it.func, Expr::Path(it) if it.path.segments.iter().any(|it| among(&it.ident.to_string(), GROWING)))
        }
        _ => false,
    }
}
