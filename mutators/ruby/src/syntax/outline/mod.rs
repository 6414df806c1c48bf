//! Outlines a version of a file, to compare it with the other.

mod marks;
mod options;
mod product;
mod spellings;
mod test_code;

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use mutate_core::{Lexicon, Mark, Outline, Part, PartKind, Realm, Source};
use mutate_external::protocol::OwnMethods;

use super::dialect::Dialect;
use super::parse::{Parser, end_of_code};
use super::shapes::is;
use super::tree::{Expr, Tree, range};
use super::{effects, misnamed, names, settings, skips, templates, tokens};

pub(super) use self::product::is_access;
pub(super) use self::test_code::defined_name;

pub(super) const RUBY: Lexicon = Lexicon {
    common: "if unless else end do then return self raise next break true false nil and or not in",
    near_misses: &[
        "slice byteslice",
        "size bytesize",
        "length bytesize",
        "start end",
        "sub gsub",
        "sub! gsub!",
        "strip lstrip rstrip chomp chop squish",
        "index rindex byteindex",
        "partition rpartition",
        "chars bytes",
        "to_i to_f to_d to_r",
        "round floor ceil truncate",
        "digest hexdigest base64digest",
        "host hostname",
        "merge deep_merge reverse_merge",
        "dup deep_dup",
        "nil? blank?",
        "nil? empty?",
        "is_a? instance_of?",
        "include? start_with? end_with?",
        "delete destroy",
        "delete_all destroy_all",
        "update update_columns",
        "push unshift",
        "pop shift",
    ],
    empty: "[] {} nil",
    separator: "; ",
    reopens: true,
    is_markup: false,
};

/// None if it does not parse, or is a template among the tests, to which it is data.
pub(super) fn of(source: &Source, realm: Realm, own: &OwnMethods) -> Option<Outline> {
    match Dialect::of(&source.path).is_template() {
        true if realm == Realm::Test => None,
        true => templates::outline(source, |script| of_ruby(script, realm, own)),
        false => of_ruby(source, realm, own),
    }
}

fn of_ruby(source: &Source, realm: Realm, own: &OwnMethods) -> Option<Outline> {
    let parser = Parser::accepting(source).ok()?;
    let parsed = parser.parse(source.bytes());
    let tree = Tree::new(&parsed, Dialect::of(&source.path), own).ok()?;
    let mut tokens = tokens::of(&tree, end_of_code(&parsed));
    tokens.retain(|token| &tree.bytes[token.clone()] != b";");
    // A test may read the data at the end of its file.
    tokens.extend(parsed.data_loc().filter(|_| realm == Realm::Test).map(|it| range(&it)));
    let mut outline = Outline::new(&RUBY, realm, tokens);
    outline.suite = test_code::suite(&source.path);
    for expr in tree.root().subtree().skip(1).filter(|it| spellings::freezing(*it).is_none()) {
        // White space can decide what Ruby takes a token for, as in `a -1`.
        let (start, mut hasher) = (expr.range().start, DefaultHasher::new());
        (outline.senses.get(&start), discriminant(expr.node())).hash(&mut hasher);
        outline.senses.insert(start, hasher.finish());
        marks::note(expr, &mut outline);
    }
    tree.root().subtree().for_each(|expr| spellings::note(expr, &mut outline));
    let marked = super::marks::of(source, &tree).into_iter().flat_map(|it| it.lines).collect();
    let mut survey = Survey { source, outline, marked, hidden: HashSet::new(), groups: Vec::new() };
    survey.visit(tree.root(), !settings::applies(tree.dialect));
    Some(survey.outline)
}

/// What a statement in a test file is, if it is a group, a test or a helper with a block.
pub(super) fn test_item(statement: Expr<'_>) -> Option<PartKind> {
    test_code::item(statement, &mut Vec::new()).map(|part| part.kind)
}

struct Survey<'a> {
    source: &'a Source,
    outline: Outline,
    /// The lines that are marked to have no mutants.
    marked: BTreeSet<u32>,
    /// The private methods, by their places in the tree.
    hidden: HashSet<usize>,
    /// What the groups of tests around the node say of themselves.
    groups: Vec<String>,
}

impl Survey<'_> {
    /// With `logic`, it is not among bare settings.
    fn visit(&mut self, expr: Expr<'_>, logic: bool) {
        let is_test = self.outline.realm == Realm::Test;
        let is_needless = match is_test {
            true => test_code::is_needless(expr),
            false => {
                skips::reason(expr).is_some_and(|why| !misnamed::is_logic(expr, why))
                    && effects::within(expr).is_empty()
            }
        };
        let logic = logic || settings::is_logic(expr);
        let is_statement = expr.place().is_some() && expr.statement().index == expr.index;
        let item = self.definition(expr).or_else(|| self.block(expr));
        let kind = match expr {
            _ if is!(expr, WhenNode | InNode) => Some(PartKind::Other),
            _ if !is_statement => None,
            _ if is_needless => Some(PartKind::Needless),
            _ if is_test => Some(test_code::kind(expr)),
            _ if logic => Some(product::kind(expr)),
            _ => Some(PartKind::Other),
        };
        let depth = self.groups.len();
        let part = item.or_else(|| {
            let is_conditional = is!(
                expr,
                IfNode
                    | UnlessNode
                    | WhileNode
                    | UntilNode
                    | WhenNode
                    | InNode
                    | CaseNode
                    | CaseMatchNode
            ) || product::GUARDS.contains(&expr.method());
            let (kind, function) = (kind?, names::of(expr));
            let item = function.clone().unwrap_or_default();
            Some(Part { kind, function, item, is_conditional, ..Part::default() })
        });
        if let Some(part) = part {
            self.groups
                .extend((is_test && part.kind == PartKind::Container).then(|| part.name.clone()));
            self.add(expr, part);
        }
        // Other words in a message leave the logic around it as it was.
        if is_needless && !is_statement && expr.is_text() {
            let Outline { tokens, spellings, .. } = &mut self.outline;
            let first = tokens.partition_point(|it| it.start < expr.range().start);
            let own = tokens[first..].iter().take_while(|it| it.start < expr.range().end);
            spellings.extend(own.map(|it| (it.start, Vec::new())));
            spellings.insert(expr.range().start, b"words".into());
        }
        if !is_needless {
            let options = options::of(expr, logic && !is_test).into_iter();
            self.outline.marks.extend(options.map(|it| (Mark::Option, it)));
            self.hidden.extend(product::hidden(expr));
            expr.children().for_each(|child| self.visit(child, logic));
        }
        self.groups.truncate(depth);
    }

    fn add(&mut self, expr: Expr<'_>, part: Part) {
        let mut range = expr.range();
        let is_marked = self.marked.contains(&self.source.line_of(range.start));
        let realm = match self.outline.realm {
            Realm::Product if is_marked => Realm::Exempt,
            realm => realm,
        };
        // A heredoc's text is its statement's, unless other code stands between them.
        let is_alone = || {
            self.source.bytes()[range.end..]
                .split(|it| *it == b'\n')
                .next()
                .is_some_and(|it| it.trim_ascii().is_empty())
        };
        let body = expr
            .tree
            .heredocs_opened_in(&range)
            .last()
            .filter(|_| realm == Realm::Test && is_alone());
        range.end = range.end.max(body.map_or(0, |it| it.body.end));
        self.outline.parts.push(Part { range, realm, ..part });
    }

    /// A method, a class or a module.
    fn definition(&mut self, expr: Expr<'_>) -> Option<Part> {
        if !is!(expr, DefNode | ClassNode | ModuleNode | SingletonClassNode) {
            return None;
        }
        let (is_test, label) = (self.outline.realm == Realm::Test, defined_name(expr));
        let name =
            label.clone().map(|it| String::from_utf8_lossy(&expr.tree.bytes[it]).into_owned());
        let mut part = Part {
            kind: if is!(expr, DefNode) { PartKind::Function } else { PartKind::Container },
            // An empty method has nothing inside to take a name from.
            function: names::of(expr.children().last().unwrap_or(expr)),
            item: [names::own(expr), names::of(expr).unwrap_or_default(), self.groups.join(" ")]
                .concat(),
            name: name.unwrap_or_default(),
            is_public: !self.hidden.contains(&expr.index) && label.is_some(),
            ..Part::default()
        };
        if is_test && is!(expr, DefNode) {
            test_code::method(expr, &mut part);
        }
        self.outline
            .marks
            .extend(label.filter(|_| !part.name.is_empty()).map(|it| (Mark::Label, it)));
        Some(part)
    }

    /// A group, a test, a hook or a value of the tests that is not written with `class` or `def`.
    fn block(&mut self, expr: Expr<'_>) -> Option<Part> {
        let is_test = self.outline.realm == Realm::Test;
        let part = test_code::item(Some(expr).filter(|_| is_test)?, &mut self.outline.marks)?;
        Some(Part { item: format!("{} {}", self.groups.join(" "), part.item), ..part })
    }
}
