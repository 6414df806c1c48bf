//! Decides which switches a compile error is due to, and whether the mutant itself is at fault.
//!
//! `Unviable` takes a mutant out of the score, so it needs a clear case. `NeedsEdit` is always
//! safe: that mutant is built on its own, and the compiler is asked again.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Mutant, Number, Placement, Standing, Subject, Woven};

use super::messages::{Diagnostic, Span};
use crate::syntax::{PROBE, made_static};

/// Errors that a switch can cause by being there: it is not constant, it makes temporaries die
/// early, and it gives inference less to go on.
const SWITCH_ERRORS: &[&str] = &[
    "E0015", "E0080", "E0282", "E0283", "E0284", "E0492", "E0493", "E0515", "E0597", "E0658",
    "E0716", "E0790",
];

/// Conflicts between two uses of a value. They are the mutant's own when both lie in its arm.
const BORROW_ERRORS: &[&str] = &[
    "E0373", "E0381", "E0382", "E0384", "E0499", "E0500", "E0501", "E0502", "E0503", "E0505",
    "E0506", "E0507", "E0521", "E0524", "E0525", "E0594", "E0596",
];

/// A value is used after it was moved.
const MOVED: &str = "E0382";

/// A constant cannot be evaluated.
const NOT_EVALUATED: &str = "E0080";

/// Errors about types and calls, for which a static is as good as a constant.
const TYPE_ERRORS: &[&str] = &["E0015", "E0277", "E0308", "E0368", "E0369", "E0599", "E0600"];

/// Words of errors that come from the runtime, or from two arms having to share one type.
const SWITCH_WORDS: &[&str] = &["__mutate", "incompatible types", "opaque type", "closure"];

pub(super) struct WovenFiles<'a> {
    files: Vec<(&'a Subject, Woven)>,
    /// The mutants whose switches are woven in.
    switched: Vec<(&'a Subject, &'a Mutant)>,
    locate: Locate<'a>,
}

/// Turns the compiler's path into one from the checkout's root.
type Locate<'a> = &'a dyn Fn(&Utf8Path) -> Option<Utf8PathBuf>;

/// A span in one of the woven files.
struct WovenSpan<'a> {
    woven: &'a Woven,
    range: Range<usize>,
}

impl<'a> WovenSpan<'a> {
    fn is_in(&self, range: &Range<usize>) -> bool {
        range.start <= self.range.start && self.range.end <= range.end
    }

    fn opening(&self) -> Option<&'a Placement> {
        self.woven.placements.iter().find(|placement| self.is_in(&placement.opening))
    }

    /// The `count` switches that are nearest: first those around it, from the inside out.
    fn nearest(&self, count: usize) -> Vec<Number> {
        let mut placements: Vec<_> = self.woven.placements.iter().collect();
        placements.sort_by_key(|Placement { whole, .. }| {
            let after = whole.start.saturating_sub(self.range.end);
            let gap = after.max(self.range.start.saturating_sub(whole.end));
            (gap, !self.is_in(whole), whole.len())
        });
        placements.iter().take(count).map(|placement| placement.number).collect()
    }
}

impl<'a> WovenFiles<'a> {
    pub(super) fn new(files: Vec<(&'a Subject, Woven)>, locate: Locate<'a>) -> Self {
        let placements = files.iter().flat_map(|(_, woven)| &woven.placements);
        let placed: HashSet<_> = placements.map(|placement| placement.number).collect();
        let mutants = files.iter().flat_map(|(file, _)| file.mutants.iter().map(|m| (*file, m)));
        let switched = mutants.filter(|(_, mutant)| placed.contains(&mutant.number)).collect();
        Self { files, switched, locate }
    }

    /// The switches of the constant that the compiler was stopped at. Its notes say which it was.
    pub(super) fn endless(&self, lint: Option<&Diagnostic>) -> BTreeMap<Number, Standing> {
        let notes = lint.iter().flat_map(|lint| &lint.children);
        let woven_spans = notes.flat_map(|note| self.woven_spans(&note.spans, true));
        woven_spans
            .flat_map(|place| place.nearest(1))
            .map(|number| (number, Standing::NeedsEdit))
            .collect()
    }

    /// The switches to withdraw, which are never none while one is left. `width` is how many an
    /// error may take that points at no switch; it grows with each round that has such an error.
    pub(super) fn blame(
        &self,
        errors: &[&Diagnostic],
        width: &mut usize,
    ) -> BTreeMap<Number, Standing> {
        let (mut blamed, mut vague) = (BTreeMap::new(), Vec::<&Diagnostic>::new());
        for error in errors {
            let suspects = self.suspects(error);
            vague.extend(suspects.is_empty().then_some(*error));
            for (number, standing) in suspects {
                let held = blamed.entry(number).or_insert(Standing::NeedsEdit);
                if *held == Standing::NeedsEdit {
                    *held = standing;
                }
            }
        }
        // A vague error is often the echo of a clear one, so it waits until none of those is left.
        if blamed.is_empty() {
            let primary = vague
                .iter()
                .flat_map(|error| self.woven_spans(&error.spans, true).into_iter().next());
            let mut near: Vec<_> = primary.flat_map(|place| place.nearest(*width)).collect();
            if near.is_empty() {
                let alters_item = |m: &&Mutant| m.switch.iter().any(|it| !it.needs.is_empty());
                near = self.switched().filter(alters_item).map(|m| m.number).collect();
            }
            if near.is_empty() {
                near = self.switched().map(|mutant| mutant.number).collect();
            }
            blamed.extend(near.into_iter().map(|number| (number, Standing::NeedsEdit)));
            *width = width.saturating_mul(3);
        }
        blamed
    }

    fn suspects(&self, error: &Diagnostic) -> Vec<(Number, Standing)> {
        let edit = |number| (number, Standing::NeedsEdit);
        let mut altered = self.evaluated(error);
        if altered.is_empty() && error.code().is_none_or(|code| !TYPE_ERRORS.contains(&code)) {
            altered = self.statics_named_by(error);
        }
        if !altered.is_empty() {
            return altered.into_iter().map(edit).collect();
        }
        let (primary, others) =
            (self.woven_spans(&error.spans, true), self.woven_spans(&error.spans, false));
        if let Some(number) = self.lost_refill(error, &primary) {
            return vec![edit(number)];
        }
        if let Some((place, placement)) = primary.iter().find_map(|s| Some((s, s.opening()?))) {
            let code = error.code().unwrap_or_default();
            let labels = error.spans.iter().filter_map(|span| span.label.as_ref());
            let mut texts = labels.chain([&error.message]);
            let text = &place.woven.bytes[placement.opening.clone()];
            let switch_at_fault = code.is_empty()
                || SWITCH_ERRORS.contains(&code)
                || texts.any(|text| SWITCH_WORDS.iter().any(|word| text.contains(word)))
                || String::from_utf8_lossy(text).contains(PROBE)
                || BORROW_ERRORS.contains(&code)
                    && others.iter().any(|other| !other.is_in(&placement.opening));
            return vec![match switch_at_fault {
                true => edit(placement.number),
                false => (placement.number, Standing::Unviable(error.summary())),
            }];
        }
        let inside: Vec<_> =
            others.iter().filter_map(WovenSpan::opening).map(|it| edit(it.number)).collect();
        match inside.is_empty() && error.code().is_some_and(|code| BORROW_ERRORS.contains(&code)) {
            true => Vec::from_iter(self.next_jump(&others).map(edit)),
            false => inside,
        }
    }

    /// A variable that is moved and then assigned again stays moved without the assignment. The
    /// error names the move and the next use, and not the switch.
    fn lost_refill(&self, error: &Diagnostic, uses: &[WovenSpan<'_>]) -> Option<Number> {
        let name = error.message.split('`').nth(1).filter(|_| error.code() == Some(MOVED))?;
        let near = *uses.first()?.nearest(1).first()?;
        let (file, near) = self.switched.iter().find(|it| it.1.number == near)?;
        let refills = |mutant: &Mutant| {
            let original = String::from_utf8_lossy(&file.source.bytes()[mutant.edit.range.clone()]);
            original.strip_prefix(name).is_some_and(|rest| rest.starts_with(" = "))
        };
        let mut own = file.mutants.iter().filter(|it| it.function == near.function && refills(it));
        own.find(|it| self.switched().any(|on| on.number == it.number)).map(|it| it.number)
    }

    /// Code that no longer leaves after a move runs on into a use of the value, and the error names
    /// only those two places. The switch at fault is likely the first of its kind after the move.
    fn next_jump(&self, moves: &[WovenSpan<'_>]) -> Option<Number> {
        let last = moves.iter().max_by_key(|place| place.range.start)?;
        let jumps =
            |number| self.switched().any(|it| it.number == number && it.operator == "control");
        let later = last.woven.placements.iter().filter(|it| it.whole.end > last.range.start);
        later.filter(|it| jumps(it.number)).min_by_key(|it| it.whole.start).map(|it| it.number)
    }

    fn woven_spans(&self, spans: &[Span], primary: bool) -> Vec<WovenSpan<'_>> {
        let place = |span: &Span| {
            let path = (self.locate)(&span.file_name)?;
            let (_, woven) = self.files.iter().find(|(subject, _)| subject.source.path == path)?;
            Some(WovenSpan { woven, range: span.byte_start..span.byte_end })
        };
        let spans = spans.iter().filter(|span| span.is_primary == primary);
        spans.flat_map(Span::origins).filter_map(place).collect()
    }

    fn switched(&self) -> impl Iterator<Item = &Mutant> {
        self.switched.iter().map(|(_, mutant)| *mutant)
    }

    /// The switches of each constant that became a static, and that the error names.
    fn statics_named_by(&self, error: &Diagnostic) -> Vec<Number> {
        let words = error.words();
        let named = |mutant: &&Mutant| {
            mutant.switch.iter().flat_map(made_static).any(|name| words.contains(name))
        };
        self.switched().filter(named).map(|mutant| mutant.number).collect()
    }

    /// The switches of each function in which the compiler came upon one, and of those that it
    /// calls in turn, which the next rounds would only name. The error's notes trace the calls.
    fn evaluated(&self, error: &Diagnostic) -> Vec<Number> {
        let notes = error.children.iter().filter(|_| error.code() == Some(NOT_EVALUATED));
        let calls_made = notes.flat_map(|note| self.woven_spans(&note.spans, true));
        let met = Vec::from_iter(calls_made.filter_map(|place| Some(place.opening()?.number)));
        let owner =
            |(file, mutant): &(&'a Subject, &'a Mutant)| (&file.source.path, &mutant.function);
        let owners = self.switched.iter().filter(|it| met.contains(&it.1.number)).map(owner);
        let (owners, mut rest) = (HashSet::<_>::from_iter(owners), self.switched.clone());
        let mut found: Vec<_> = rest.extract_if(.., |it| owners.contains(&owner(it))).collect();
        let name = |mutant: &Mutant| {
            Vec::from_iter(mutant.function.iter().flat_map(|it| it.split("::")).map(String::from))
        };
        let mut next = 0;
        while let Some((subject, mutant)) = found.get(next).copied() {
            let span = mutant.switch.as_ref().map_or(0..0, |switch| switch.span.clone());
            let text = String::from_utf8_lossy(&subject.source.bytes()[span]);
            let owner = name(mutant).into_iter().rev().nth(1);
            found.extend(
                rest.extract_if(.., |(_, other)| calls(&text, owner.as_deref(), &name(other))),
            );
            next += 1;
        }
        found.iter().map(|(_, mutant)| mutant.number).collect()
    }
}

/// Whether `text`, in a method of `owner` if any, plainly calls the function with this path.
fn calls(text: &str, owner: Option<&str>, path: &[String]) -> bool {
    let Some((name, above)) = path.split_last() else { return false };
    let above = above.last().map(String::as_str);
    text.match_indices(&format!("{name}(")).any(|(at, _)| {
        let before = &text[..at];
        match above.filter(|above| above.starts_with(char::is_uppercase)) {
            Some(kind) => {
                before.ends_with(&format!("{kind}::"))
                    || owner == Some(kind)
                        && (before.ends_with("Self::") || before.ends_with("self."))
            }
            None => !before.ends_with(|c: char| c.is_alphanumeric() || "_.:".contains(c)),
        }
    })
}
