//! Survivors for a person at a terminal: by file and function, each under its line of source.

use mutate_core::report::{Entry, Report};
use mutate_core::{Status, plural};
use textwrap::core::display_width;

use crate::change::{change, shared_ends};
use crate::code::{self, Code, without_mark};
use crate::page::{BAD, BOLD, PLAIN, Page};
use crate::tasks;
use crate::visible::{flat, inline, line, quoted};

/// A longer line is cut down around the mutant, with this much of it before the place.
const WIDTH: usize = 72;
const LEAD: usize = 24;

pub(crate) fn survivors(page: &mut Page, report: &Report) {
    let files = code::index(&report.files);
    for group in tasks::by_function(report) {
        let (first, count) = (group[0], plural(group.len(), "missed mutant"));
        let function = first.function.as_ref().map(|it| format!(", {}", quoted(&flat(it))));
        let title = line(&inline(&format!(
            "{}:{}{}",
            first.path,
            first.line,
            function.unwrap_or_default()
        )));
        page.gap();
        page.led_line(BOLD, title.len(), &format!("{title}: {count}"));
        let mut shown = None;
        for mutant in group {
            let excerpt = files
                .get(mutant.path.as_str())
                .map(|code| Excerpt::of(code, mutant))
                .unwrap_or_default();
            if shown.replace((mutant.line, excerpt.text.clone()))
                != Some((mutant.line, excerpt.text.clone()))
            {
                page.line(PLAIN, format!("{:>5} | {}", mutant.line, excerpt.text).trim_end());
            }
            let marks = format!(
                "      | {}{}",
                " ".repeat(excerpt.start),
                "^".repeat(excerpt.width.max(1))
            );
            let note = format!("{} [{}]{}", change(mutant), inline(&mutant.id.0), reach(mutant));
            if display_width(&marks) + display_width(&note) < WIDTH + LEAD {
                page.led_line(BAD, marks.len(), &format!("{marks} {note}"));
            } else {
                page.line(BAD, &marks);
                page.labelled(PLAIN, "      = ", &note);
            }
        }
    }
    page.gap();
}

fn reach(mutant: &Entry) -> String {
    match (mutant.lost_kill.first(), mutant.status) {
        (Some(test), _) => format!(", which {} used to kill", quoted(&flat(test))),
        (None, Status::Uncovered) => ", not reached".to_owned(),
        (None, _) => String::new(),
    }
}

/// A mutant's line as it is printed, and the columns in it that change.
#[derive(Default)]
struct Excerpt {
    text: String,
    start: usize,
    width: usize,
}

impl Excerpt {
    fn of(code: &Code<'_>, mutant: &Entry) -> Self {
        let row = mutant.line.saturating_sub(1) as usize;
        let text = without_mark(code.text(row..row + 1)).trim_end();
        let at = text
            .char_indices()
            .nth(mutant.column.saturating_sub(1) as usize)
            .map_or(text.len(), |it| it.0);
        let (before, rest) = text.split_at(at);
        // The mark covers what of the original lies on this line, from the place to where it is kept again.
        let is_whole = rest.starts_with(mutant.original.lines().next().unwrap_or_default());
        let (head, tail) = shared_ends(&mutant.original, &mutant.replacement);
        let length = mutant.original.len() - if is_whole { 0 } else { head.len() + tail.len() };
        let changed = rest.get(..length).unwrap_or(rest);
        let printed = |text: &str| line(&inline(&text.replace('\t', " ")));
        let (mut before, changed, rest) =
            (printed(before.trim_start()), printed(changed), printed(rest));
        let count = before.chars().count();
        if count + rest.chars().count() > WIDTH && count > WIDTH - LEAD {
            before = String::from_iter(['…'].into_iter().chain(before.chars().skip(count - LEAD)));
        }
        let room = WIDTH.saturating_sub(before.chars().count());
        let dots = if rest.chars().count() > room { "…" } else { "" };
        let text = format!("{before}{}{dots}", String::from_iter(rest.chars().take(room)));
        Self { text, start: display_width(&before), width: display_width(&changed).min(room) }
    }
}
