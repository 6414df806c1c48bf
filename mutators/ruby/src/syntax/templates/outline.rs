//! A template's outline: that of its script, carried back to its own bytes, with its markup.

use std::ops::Range;

use mutate_core::{Edit, Lexicon, Mark, Outline, Part, Source};

use super::script;
use crate::syntax::dialect::Dialect;
use crate::syntax::outline::RUBY;
use crate::syntax::parse::Parser;

const MARKUP: Lexicon = Lexicon { separator: "", is_markup: true, ..RUBY };

pub(in crate::syntax) fn outline(
    template: &Source,
    of_ruby: impl FnOnce(&Source) -> Option<Outline>,
) -> Option<Outline> {
    let (script, bytes) = (script(template), template.bytes());
    let inner = of_ruby(&script.source())?;
    let code =
        |range: &Range<usize>| script.range(range, false).filter(|it| it.len() == range.len());
    let mut outline =
        Outline::new(&MARKUP, inner.realm, inner.tokens.iter().filter_map(code).collect());
    for (whole, is_code) in script.wholes() {
        if is_code {
            outline.marks.push((Mark::Tag, whole));
            continue;
        }
        let mut start = whole.start;
        for word in bytes[whole].split(u8::is_ascii_whitespace) {
            outline.tokens.extend((!word.is_empty()).then_some(start..start + word.len()));
            start += word.len() + 1;
        }
    }
    outline.tokens.sort_by_key(|it| it.start);
    let trimmed = |range: Range<usize>| {
        let start = range.end - bytes[range.clone()].trim_ascii_start().len();
        Some(start..start + bytes[range].trim_ascii().len()).filter(|it| !it.is_empty())
    };
    let carried =
        |part: Part| Some(Part { range: trimmed(script.statements(&part.range)?)?, ..part });
    let spelled = |(at, spelling)| Some((script.range(&(at..at + 1), false)?.start, spelling));
    outline.spellings = inner.spellings.into_iter().filter_map(spelled).collect();
    outline.parts = inner.parts.into_iter().filter_map(carried).collect();
    outline.marks.extend(
        inner
            .marks
            .iter()
            .filter_map(|(mark, range)| Some((*mark, script.range(range, *mark != Mark::Option)?))),
    );
    Some(outline)
}

/// Whether it is still a template after an edit. Where indentation nests the lines, none may move.
pub(in crate::syntax) fn can_take(template: &Source, edit: &Edit) -> bool {
    let edited = Source::new(&template.path, edit.apply(template.bytes()));
    let is_in_a_line = edit.range.is_empty() && !edit.replacement.contains('\n');
    (Dialect::of(&template.path) == Dialect::Erb || is_in_a_line)
        && Parser::accepting(&script(&edited).source()).is_ok()
}
