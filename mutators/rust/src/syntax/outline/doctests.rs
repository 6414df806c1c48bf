//! The examples in a file's documentation that run as tests. Each of their lines is one token.

use mutate_core::{Outline, Part, PartKind, Realm};
use syn::{Item, Stmt};

use crate::syntax::shapes::{among, last_name};
use crate::syntax::text::{Bytes, Text};

/// What a fence may say, beside an edition, of an example that still runs.
const RUNNING: &str = "rust should_panic test_harness standalone_crate";

pub(super) fn add(text: &Text<'_>, outline: &mut Outline) {
    let part = |range, kind| Part { range, kind, realm: Realm::Test, ..Part::default() };
    let mut open: Option<Vec<Bytes>> = None;
    for line in documentation(text) {
        let is_fence = ["```", "~~~"].iter().any(|it| text.slice(line.clone()).starts_with(it));
        match (is_fence, open.take()) {
            (false, lines) => open = lines.map(|lines| [lines, vec![line]].concat()),
            (true, None) => open = Some(vec![line]),
            (true, Some(lines)) if runs(text.slice(lines[0].clone())) => {
                outline.parts.push(Part {
                    item: "example".to_owned(),
                    ..part(lines[0].start..line.end, PartKind::Example)
                });
                let code = lines[1..]
                    .iter()
                    .filter(|it| !it.is_empty() && !text.slice((*it).clone()).starts_with("//"));
                outline
                    .parts
                    .extend(code.clone().map(|it| part(it.clone(), kind(text.slice(it.clone())))));
                let says = text.slice(lines[0].clone()).contains("should_panic");
                outline.tokens.extend(code.chain(says.then_some(&lines[0])).cloned());
            }
            (true, Some(_)) => {}
        }
    }
    outline.tokens.sort_by_key(|it| it.start);
}

/// What each line of a doc comment says, without its marks.
fn documentation<'t>(text: &'t Text<'_>) -> impl Iterator<Item = Bytes> + 't {
    let source = text.source();
    let starts = [0].into_iter().chain(text.tokens().iter().map(|it| it.end));
    let gaps = starts.zip(text.tokens().iter().map(|it| it.start).chain([source.len()]));
    gaps.filter(|(start, end)| start < end).flat_map(move |(start, end)| {
        let (mut next, mut in_block) = (start, false);
        source[start..end].split_inclusive('\n').filter_map(move |line| {
            next += line.len();
            let marked =
                |marks: [&str; 2]| marks.iter().find_map(|it| line.trim_start().strip_prefix(it));
            let said = marked(["///", "//!"])
                .or(in_block.then(|| line.trim_start().trim_start_matches("* ")));
            in_block = (in_block || marked(["/**", "/*!"]).is_some()) && !line.contains("*/");
            let said = said?.trim_start();
            let said = said.strip_prefix("# ").unwrap_or(said).trim_start();
            Some(next - said.len()..next - said.len() + said.trim_end().len())
        })
    })
}

fn runs(fence: &str) -> bool {
    let mut words = fence.split(['`', '~', ',', ' ']).filter(|it| !it.is_empty());
    words.all(|it| among(it, RUNNING) || it.starts_with("edition"))
}

fn kind(line: &str) -> PartKind {
    match syn::parse_str(line) {
        Ok(Stmt::Item(Item::Use(_) | Item::ExternCrate(_))) => PartKind::Needless,
        Ok(Stmt::Macro(it)) if last_name(&it.mac.path).starts_with("assert") => PartKind::Check,
        _ => PartKind::Step,
    }
}
