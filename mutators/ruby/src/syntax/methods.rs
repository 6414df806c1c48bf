//! A file's methods, and what is left of it without them.

use std::ops::Range;

use mutate_core::Source;
use ruby_prism::{DefNode, Visit};

use super::parse::{Parser, on_deep_stack};
use super::tree::range;

/// Comments this near the top may be magic ones.
const MAGIC_BYTES: usize = 200;

pub(crate) struct Methods {
    /// The outermost ones in order, each with its name and with how much of `rest` comes before it.
    pub(crate) all: Vec<(String, Range<usize>, usize)>,
    /// Without comments, indentation and blank lines.
    pub(crate) rest: Vec<u8>,
}

impl Methods {
    /// None if it does not parse.
    pub(crate) fn of(source: &Source) -> Option<Self> {
        let (bytes, mut cuts) = (source.bytes(), on_deep_stack(|| cuts(source))?);
        cuts.sort_by_key(|(range, _)| range.start);
        cuts.push((bytes.len()..bytes.len(), None));
        let (mut methods, mut end) = (Self { all: Vec::new(), rest: Vec::new() }, 0);
        for (range, name) in cuts {
            let Some(between) = bytes.get(end..range.start) else { continue };
            let lines = between.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
            methods
                .rest
                .extend(lines.filter(|it| !it.is_empty()).flat_map(|it| it.iter().chain(b"\n")));
            end = range.end;
            methods.all.extend(name.map(|name| (name, range, methods.rest.len())));
        }
        Some(methods)
    }

    pub(crate) fn around(&self, edit: &Range<usize>) -> Option<&str> {
        let holds = |range: &Range<usize>| range.start < edit.start && edit.end <= range.end;
        self.all.iter().find(|it| holds(&it.1)).map(|it| it.0.as_str())
    }
}

/// Where the methods are, with their names, and where the comments are.
#[derive(Default)]
struct Cuts(Vec<(Range<usize>, Option<String>)>);

impl Visit<'_> for Cuts {
    fn visit_def_node(&mut self, node: &DefNode<'_>) {
        let name = String::from_utf8_lossy(node.name().as_slice()).into_owned();
        self.0.push((range(&node.location()), Some(name)));
    }
}

fn cuts(source: &Source) -> Option<Vec<(Range<usize>, Option<String>)>> {
    let parser = Parser::accepting(source).ok()?;
    let (parsed, mut cuts) = (parser.parse(source.bytes()), Cuts::default());
    cuts.visit(&parsed.node());
    let is_magic =
        |it: &Range<usize>| it.start < MAGIC_BYTES && source.bytes()[it.clone()].contains(&b':');
    let comments = parsed.comments().map(|comment| range(&comment.location()));
    cuts.0.extend(comments.filter(|it| !is_magic(it)).map(|it| (it, None)));
    Some(cuts.0)
}
