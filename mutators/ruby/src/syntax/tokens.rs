//! A file's words and marks, without comments and white space. A string's text is one token.

use std::collections::HashMap;
use std::ops::Range;

use mutate_core::Source;
use mutate_external::protocol::OwnMethods;

use super::change::is_word;
use super::dialect::Dialect;
use super::parse::Parser;
use super::shapes::is;
use super::tree::Tree;

pub(super) fn of_file(source: &Source) -> Option<Vec<Range<usize>>> {
    let (parser, own) = (Parser::accepting(source).ok()?, OwnMethods::default());
    let parsed = parser.parse(source.bytes());
    let tree = Tree::new(&parsed, Dialect::of(&source.path), &own).ok()?;
    Some(of(&tree, source.bytes().len()))
}

/// Up to `end`, after which a file holds data.
pub(super) fn of(tree: &Tree<'_>, end: usize) -> Vec<Range<usize>> {
    let texts = tree
        .root()
        .subtree()
        .filter(|it| is!(it, StringNode | XStringNode | RegularExpressionNode));
    let mut wholes: HashMap<_, _> = texts.map(|it| (it.range().start, it.range().end)).collect();
    wholes.extend(tree.heredocs_opened_in(&(0..end)).iter().map(|it| (it.body.start, it.body.end)));
    let code = tree.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(tree.bytes);
    let (mut tokens, mut start) = (Vec::new(), tree.bytes.len() - code.len());
    while start < end {
        let rest = &tree.bytes[start..end];
        let (length, counts) = match (tree.comment_at(start), wholes.get(&start)) {
            (Some(comment), _) => (comment.len(), false),
            (_, Some(end)) => (end - start, true),
            _ if rest[0].is_ascii_whitespace() || rest.starts_with(b"\\\n") => (1, false),
            _ => (rest.iter().take_while(|byte| is_word(byte)).count(), true),
        };
        tokens.extend(counts.then_some(start..start + length.max(1)));
        start += length.max(1);
    }
    tokens
}
