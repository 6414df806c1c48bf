//! Adds up a diff's sections. A series of patch mails may change one file several times.

use std::collections::BTreeMap;

use super::parse::{Hunk, Mark, Section};
use crate::text::lines;

/// What a diff claims about a file as it should be now.
#[derive(Default)]
pub(super) struct Claim<'a> {
    /// By number, each line that the diff shows, and whether the diff adds it.
    pub(super) lines: BTreeMap<u32, (&'a [u8], bool)>,
    pub(super) is_edited: bool,
    pub(super) is_binary: bool,
    pub(super) is_removed: bool,
    /// Its name is known to hold no prefix, such as the `new/` of `diff -ru old new`.
    pub(super) is_unprefixed: bool,
    /// The name that the diff first gave it. None if the diff makes it.
    pub(super) origin: Option<String>,
    /// The hunks of each section about it, in order.
    steps: Vec<Vec<Hunk<'a>>>,
}

/// The claims, by the name that the diff last gave each file.
pub(super) fn claims(sections: Vec<Section<'_>>) -> BTreeMap<String, Claim<'_>> {
    let mut claims = BTreeMap::<String, Claim<'_>>::new();
    for section in sections {
        let Some(name) = section.new.as_ref().or(section.old.as_ref()) else { continue };
        let earlier = section.old.as_ref().filter(|_| section.is_rename).unwrap_or(name);
        let origin = section.old.as_ref().map(|_| earlier.clone());
        let mut claim = claims.remove(earlier).unwrap_or(Claim { origin, ..Claim::default() });
        claim.apply(&section.hunks);
        claim.is_edited |= !section.hunks.is_empty();
        claim.is_binary |= section.is_binary;
        claim.is_removed = section.new.is_none();
        claim.is_unprefixed = section.is_rename || section.old == section.new;
        claim.steps.push(section.hunks);
        claims.insert(name.clone(), claim);
    }
    claims
}

impl<'a> Claim<'a> {
    /// The text that the diff turned into `now`, with line feeds.
    pub(super) fn undone(&self, now: &[u8]) -> Vec<u8> {
        let mut text: Vec<_> = lines(now).collect();
        for hunk in self.steps.iter().rev().flat_map(|hunks| hunks.iter().rev()) {
            let side = |other| hunk.lines.iter().filter(move |(mark, _)| *mark != other);
            let start = (hunk.new_start as usize).saturating_sub(1).min(text.len());
            let end = (start + side(Mark::Removed).count()).min(text.len());
            text.splice(start..end, side(Mark::Added).map(|(_, line)| *line));
        }
        text.into_iter().flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat()
    }

    fn apply(&mut self, hunks: &[Hunk<'a>]) {
        let mut earlier = std::mem::take(&mut self.lines).into_iter().peekable();
        let mut shift = 0;
        for hunk in hunks {
            while let Some((number, line)) = earlier.next_if(|(it, _)| *it < hunk.old_start) {
                self.lines.insert(number.wrapping_add(shift), line);
            }
            let (mut old, mut new) = (hunk.old_start, hunk.new_start);
            for (mark, text) in &hunk.lines {
                let before = earlier.next_if(|(it, _)| *mark != Mark::Added && *it == old);
                if *mark != Mark::Removed {
                    let is_added = *mark == Mark::Added || before.is_some_and(|(_, line)| line.1);
                    self.lines.insert(new, (text, is_added));
                    new += 1;
                }
                old += u32::from(*mark != Mark::Added);
            }
            shift = new.wrapping_sub(old);
        }
        self.lines.extend(earlier.map(|(number, line)| (number.wrapping_add(shift), line)));
    }
}
