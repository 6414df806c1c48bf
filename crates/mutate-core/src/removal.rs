//! Pairs the parts of two versions of a file, to find the checks and statements that a change only
//! removed, and the edits that put them back.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::outline::{Element, Outline, Part, PartKind};
use crate::reversal::{self, Reversal};
use crate::{Edit, Identity, Proposal, RESTORE, Switch};

/// Two parts that share this much of their words, in per cent, are one part that was edited.
const LEAST_SHARED: usize = 50;
/// Past this many pairs, a run of edited parts is taken for a rewrite.
const MOST_PAIRS: usize = 10_000;

pub struct Removal<'a> {
    /// The part of the base that was removed, or that lost something.
    pub part: &'a Part,
    pub restored: Restored,
    /// The bytes of the base that come back.
    pub pieces: Vec<Range<usize>>,
    /// For the file as it is now.
    pub edit: Edit,
    words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restored {
    /// A step, after the declarations that were removed with it and that it needs.
    Steps,
    /// A guard's condition, around statements that now run without one.
    Guard,
    /// One of a part's options.
    Option,
}

impl Removal<'_> {
    /// Users store ids, so the identity is a released format.
    pub fn proposal(self, switch: Option<Switch>) -> Proposal {
        let change = format!("{RESTORE} {}", self.words);
        Proposal {
            at: self.edit.range.start,
            edit: self.edit,
            operator: RESTORE.to_owned(),
            function: self.part.function.clone(),
            identity: Identity { item: self.part.item.clone(), change, statement: String::new() },
            switch,
        }
    }
}

#[derive(Default)]
pub struct Differences<'a> {
    pub removals: Vec<Removal<'a>>,
    pub reversals: Vec<Reversal>,
}

/// `separator` parts two statements on one line.
pub fn differences<'a>(
    old: &'a Outline<'a>,
    new: &Outline<'_>,
    separator: &str,
) -> Differences<'a> {
    let mut search = Search { old, new, separator, found: Differences::default() };
    search.compare(0, 0);
    search.found
}

struct Search<'a, 'b> {
    old: &'a Outline<'a>,
    new: &'b Outline<'b>,
    separator: &'b str,
    found: Differences<'a>,
}

impl<'a> Search<'a, '_> {
    /// The two are one part, before and after the change.
    fn compare(&mut self, was: usize, is: usize) {
        let (old, new) = (self.old, self.new);
        if old.words(&old.parts[was].range).eq(new.words(&new.parts[is].range)) {
            return;
        }
        let (before, after) = (old.elements(was), new.elements(is));
        self.options(was, is, &before, &after);
        self.found.reversals.extend(reversal::of((old, &before), (new, &after)));
        let (before, after) = self.compare_items(before, after);
        let keys = |outline: &Outline<'_>, elements: &[Element]| -> Vec<u64> {
            elements.iter().map(|element| outline.key(*element)).collect()
        };
        for step in capture_diff_slices(Algorithm::Myers, &keys(old, &before), &keys(new, &after)) {
            let (tag, lost, gained) = step.as_tag_tuple();
            if matches!(tag, DiffTag::Delete | DiffTag::Replace) {
                let previous = after[..gained.start].last();
                let from = previous.map_or(new.parts[is].range.start, |it| new.range(*it).end);
                self.gap(&before[lost], &after[gained], from);
            }
        }
    }

    /// Compares the items of one name, in whatever order they stand, and gives back the rest.
    fn compare_items(
        &mut self,
        mut before: Vec<Element>,
        mut after: Vec<Element>,
    ) -> (Vec<Element>, Vec<Element>) {
        let (old, new) = (self.old, self.new);
        let mut named = HashMap::<_, Vec<_>>::new();
        for element in after.iter().rev().filter(|it| new.kind(**it) == Some(PartKind::Item)) {
            named.entry(new.key(*element)).or_default().push(*element);
        }
        before.retain(|element| {
            let namesake = || named.get_mut(&old.key(*element))?.pop();
            let namesake = (old.kind(*element) == Some(PartKind::Item)).then(namesake).flatten();
            let (Element::Part(was), Some(Element::Part(is))) = (*element, namesake) else {
                return true;
            };
            self.compare(was, is);
            false
        });
        after.retain(|element| {
            new.kind(*element) != Some(PartKind::Item)
                || named[&new.key(*element)].contains(element)
        });
        (before, after)
    }

    /// `lost` gave way to `gained`, which starts at or after the offset `from`.
    fn gap(&mut self, lost: &[Element], gained: &[Element], from: usize) {
        let (old, new) = (self.old, self.new);
        if let Some((left, right)) =
            self.unwrapped(lost, gained).or_else(|| self.edited(lost, gained))
        {
            self.gap(&lost[..left], &gained[..right.start], from);
            let from = new.range(gained[right.end - 1]).end;
            return self.gap(&lost[left + 1..], &gained[right.end..], from);
        }
        let replaces =
            |it: &Element| !matches!(new.kind(*it), Some(PartKind::Item | PartKind::Needless));
        // A token of the part itself, such as an `else`, may be what the lost steps stood under.
        if gained.iter().any(replaces) || lost.iter().any(|it| old.kind(*it).is_none()) {
            return;
        }
        let parts: Vec<_> =
            lost.iter().filter_map(|it| as_part(*it)).map(|it| &old.parts[it]).collect();
        for (index, part) in parts.iter().enumerate() {
            if matches!(part.kind, PartKind::Step | PartKind::Guard) {
                let mut pieces = vec![part.range.clone()];
                for earlier in parts[..index].iter().rev() {
                    let declared =
                        old.names_in(&old.bindings, std::slice::from_ref(&earlier.range));
                    if !declared.is_disjoint(&old.free_variables(&pieces)) {
                        pieces.insert(0, earlier.range.clone());
                    }
                }
                let edit = self.insertion(&pieces, from);
                self.record(part, Restored::Steps, pieces, edit);
            }
        }
    }

    /// The places of the two parts that are most alike, once they have been compared.
    fn edited(&mut self, lost: &[Element], gained: &[Element]) -> Option<(usize, Range<usize>)> {
        if !(1..=MOST_PAIRS).contains(&(lost.len() * gained.len())) {
            return None;
        }
        let mut best = None;
        let after = gained.iter().enumerate().filter_map(|(at, it)| Some((at, as_part(*it)?)));
        let after: Vec<_> = after.map(|(at, is)| (at, is, self.new.vocabulary(is))).collect();
        for (left, was) in lost.iter().enumerate().filter_map(|(at, it)| Some((at, as_part(*it)?)))
        {
            let before = self.old.vocabulary(was);
            for (right, is, words) in &after {
                let common =
                    before.iter().map(|(word, n)| words.get(word).map_or(0, |m| *m.min(n)));
                let total: usize = before.values().chain(words.values()).sum();
                let shared = 200 * common.sum::<usize>() / total.max(1);
                // One part for another is an edit, however little they share.
                let alone = lost.len() == 1 && gained.len() == 1 && shared > 0;
                best = best.max(
                    (shared >= LEAST_SHARED || alone).then_some((shared, left, *right, was, *is)),
                );
            }
        }
        let (_, left, right, was, is) = best?;
        let is_logged = self.new.parts[is].kind == PartKind::Needless;
        if is_logged && self.old.parts[was].kind != PartKind::Needless {
            return None;
        }
        self.compare(was, is);
        Some((left, right..right + 1))
    }

    /// The places of a guard, and of its statements where they now stand without it.
    fn unwrapped(&mut self, lost: &[Element], gained: &[Element]) -> Option<(usize, Range<usize>)> {
        let (old, new) = (self.old, self.new);
        let (left, guard, inner, right) = lost.iter().enumerate().find_map(|(left, element)| {
            let guard = as_part(*element).filter(|it| old.parts[*it].kind == PartKind::Guard)?;
            let mut inner = old.elements(guard);
            inner.retain(|it| old.kind(*it).is_some());
            let same = |run: &[Element]| {
                run.iter().map(|it| new.key(*it)).eq(inner.iter().map(|it| old.key(*it)))
            };
            let right = gained.windows(inner.len().max(1)).position(same)?;
            Some((left, &old.parts[guard], inner, right))
        })?;
        let span = |outline: &Outline<'_>, run: &[Element]| {
            outline.range(run[0]).start..outline.range(run[run.len() - 1]).end
        };
        let right = right..right + inner.len();
        let (was, is) = (span(old, &inner), span(new, &gained[right.clone()]));
        let (head, tail) = (guard.range.start..was.start, was.end..guard.range.end);
        let edit = match head.is_empty() {
            true => self.text(&tail).map(|tail| Edit::new(is.end..is.end, tail)),
            false => self.text(&guard.range).map(|whole| Edit::new(is, whole)),
        };
        self.record(guard, Restored::Guard, vec![head, tail], edit);
        Some((left, right))
    }

    /// Finds the one option, if any, without which the old part reads as the new one does.
    fn options(&mut self, was: usize, is: usize, before: &[Element], after: &[Element]) {
        let (old, new) = (self.old, self.new);
        let part = &old.parts[was];
        // The parts inside are compared by themselves.
        let own = |outline: &Outline<'_>, it: &Element| {
            outline.kind(*it).is_none().then(|| outline.key(*it))
        };
        for option in old.options.iter().filter(|it| part.range.contains(&it.start)) {
            let kept = || before.iter().filter(|it| !option.contains(&old.range(**it).start));
            if kept().count() < before.len()
                && kept().map(|it| own(old, it)).eq(after.iter().map(|it| own(new, it)))
            {
                let preceding =
                    kept().take_while(|it| old.range(**it).start < option.start).count();
                // It goes back against the neighbour that it touched.
                let follows = before.iter().any(|it| old.range(*it).end == option.start);
                let at = match (after[..preceding].last(), after.get(preceding)) {
                    (Some(previous), _) if follows => new.range(*previous).end,
                    (_, Some(next)) => new.range(*next).start,
                    _ => new.parts[is].range.end,
                };
                let edit = self.text(option).map(|text| Edit::new(at..at, text));
                return self.record(part, Restored::Option, vec![option.clone()], edit);
            }
        }
    }

    /// Puts statements of the base between the offset `from` and the next token.
    fn insertion(&self, pieces: &[Range<usize>], from: usize) -> Option<Edit> {
        let (before, now) = (self.old.source, self.new.source);
        let texts = pieces.iter().map(|piece| self.text(piece)).collect::<Option<Vec<_>>>()?;
        let tokens = &self.new.tokens;
        let next = tokens.get(tokens.partition_point(|token| token.start < from));
        let next = next.map_or(now.bytes().len(), |token| token.start);
        let is_blank = |range: Range<usize>| now.bytes()[range].trim_ascii().is_empty();
        let mut line = now.line_of(next);
        if !is_blank(now.start_of(line)..next) {
            let follows = |mark: &[u8]| now.bytes()[..next].trim_ascii_end().ends_with(mark);
            let lead = match next == now.bytes().len() {
                true => self.line_end(),
                false if follows(b";") || follows(b"{") || follows(b"}") => "",
                false => self.separator.trim_start(),
            };
            let text = texts.iter().map(|text| format!("{lead}{text}{}", self.separator));
            return Some(Edit::new(next..next, text.collect::<String>()));
        }
        // Blank lines that followed it still do.
        let last = before.line_of(pieces[pieces.len() - 1].end);
        let blanks =
            before.lines().skip(last as usize).take_while(|(_, it)| it.trim_ascii().is_empty());
        for _ in blanks {
            line -= u32::from(line > 1 && is_blank(now.start_of(line - 1)..now.start_of(line)));
        }
        let lead = &before.bytes()[before.start_of(before.line_of(pieces[0].start))..];
        let indent = lead.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
        let indent: String = indent.map(|byte| char::from(*byte)).collect();
        let lines = texts.iter().map(|text| format!("{indent}{text}{}", self.line_end()));
        Some(Edit::new(now.start_of(line)..now.start_of(line), lines.collect::<String>()))
    }

    /// Bytes of the base, with the line ends that the file has now. None unless they are UTF-8.
    fn text(&self, range: &Range<usize>) -> Option<String> {
        let text = str::from_utf8(&self.old.source.bytes()[range.clone()]).ok()?;
        Some(text.replace("\r\n", "\n").replace('\n', self.line_end()))
    }

    fn line_end(&self) -> &'static str {
        let first = self.new.source.lines().next();
        if first.is_some_and(|(_, line)| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" }
    }

    /// A piece that reads a variable which is gone cannot come back.
    fn record(
        &mut self,
        part: &'a Part,
        restored: Restored,
        pieces: Vec<Range<usize>>,
        edit: Option<Edit>,
    ) {
        let (old, new) = (self.old, self.new);
        let Some(edit) = edit else { return };
        if !old.free_variables(&pieces).is_subset(&new.variables_at(edit.range.start)) {
            return;
        }
        let words = pieces.iter().flat_map(|piece| old.words(piece));
        let words =
            words.map(String::from_utf8_lossy).collect::<Vec<_>>().join(" ").replace('\r', "");
        self.found.removals.push(Removal { part, restored, pieces, edit, words });
    }
}

fn as_part(element: Element) -> Option<usize> {
    if let Element::Part(index) = element { Some(index) } else { None }
}
