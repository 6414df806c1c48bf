//! A pull-request comment or a step summary, within the size that each allows.
//!
//! Users' text that is more than plain words goes in code spans and fences: a backslash would stop
//! markup, but not a mention or a link.

use mutate_core::report::{Blocker, Entry, Ignore, Report};
use mutate_core::{Status, plural};

use crate::change::{description, place};
use crate::verdict::meaning;
use crate::visible::{self, clip, fence, flat, quoted, words};
use crate::{summary, tasks};

/// GitHub allows 65,536 characters. The rest is left for what a workflow adds.
pub(crate) const COMMENT_BYTES: usize = 65_000;
/// Actions allows 1 MiB from a step.
pub(crate) const STEP_SUMMARY_BYTES: usize = 1_000_000;

/// The characters kept of a sentence, and of a patch or a tool's output.
const SENTENCE: usize = 600;
const OUTPUT: usize = 3000;
/// Room for a section's title, the count of what it leaves out, and the closing line.
const TRIMMINGS: usize = 400;

pub(crate) fn render(report: &Report, limit: usize) -> String {
    let mut page = format!("### mutate {}\n", summary::headline(report));
    let mut sentences = Vec::from_iter(tasks::outvoted(report));
    sentences.extend(summary::caveats(report));
    sentences.extend(summary::account(report));
    sentences.extend(summary::assurance(report));
    page.extend(sentences.iter().map(|sentence| format!("\n{}\n", prose(sentence))));

    // What a reviewer must see comes first, and no part of it can crowd out the mutants.
    let share = limit / 12;
    let ignores = |entries: &[Ignore]| entries.iter().map(ignore).collect::<Vec<_>>();
    let notices: Vec<_> = report.notices.iter().map(|notice| item(&notice.message)).collect();
    let blockers: Vec<_> = report.blocked.iter().map(blocker).collect();
    page += &section("Why it is blocked", &blockers, 4 * share);
    page += &section(&summary::new_ignores_title(report), &ignores(&report.new_ignores), share);
    page += &section("Notices", &notices, share);
    page += &section(&summary::stale_ignores_title(report), &ignores(&report.stale_ignores), share);
    page += &section(
        summary::LIKELY_SURVIVORS,
        &Vec::from_iter(report.likely_survivors().map(line)),
        share,
    );
    page += &section("No verdict can be trusted", &lines(report, Status::Undecided), share);

    let last = summary::unjudged(report).map(|it| format!("\n**{it}.**\n")).unwrap_or_default();
    let room = limit.saturating_sub(page.len() + last.len());
    page += &match summary::is_listing(report) {
        true => section("Mutants", &lines(report, Status::Pending), room),
        false => survivors(report, room),
    };
    page + &last
}

/// With their patches if all of them fit so, and else one line each.
fn survivors(report: &Report, room: usize) -> String {
    let missed = tasks::by_function(report).concat();
    if missed.is_empty() {
        return String::new();
    }
    let mut items: Vec<_> = missed.iter().map(|mutant| line(mutant) + &advice(mutant)).collect();
    if fitting(&items, room) < items.len() {
        items = missed.iter().map(|mutant| line(mutant)).collect();
    }
    let count = plural(missed.len(), "missed mutant");
    let title = format!("{count}: for each, add a test that fails under this change");
    let ignore = "If one changes no behaviour, ignore it: `mutate ignore ID --reason TEXT`";
    format!("{}\n{ignore}\n", section(&title, &items, room))
}

fn section(title: &str, items: &[String], room: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let (shown, rest) = items.split_at(fitting(items, room));
    let mut section = format!("\n#### {title}\n\n{}", shown.concat());
    if !rest.is_empty() {
        section += &format!("- and {} more, which the text and JSON formats list\n", rest.len());
    }
    section
}

fn fitting(items: &[String], room: usize) -> usize {
    let mut used = TRIMMINGS;
    let fits = |item: &&String| {
        used += item.len();
        used <= room
    };
    items.iter().take_while(fits).count()
}

fn lines(report: &Report, status: Status) -> Vec<String> {
    report.mutants.iter().filter(|mutant| mutant.status == status).map(line).collect()
}

fn line(mutant: &Entry) -> String {
    let reach = if mutant.status == Status::Uncovered { ", which no test reaches" } else { "" };
    let (place, id) = (quoted(&place(mutant)), quoted(&mutant.id.0));
    format!("- {place}: {} ({id}){reach}\n", description(mutant))
}

fn advice(mutant: &Entry) -> String {
    let Some(advice) = &mutant.advice else { return String::new() };
    let file = advice.test_file.as_ref().map(|file| format!(" Best place: {}.", quoted(file)));
    let (why, file) = (meaning(mutant), file.unwrap_or_default());
    let patch = fenced("diff", &advice.patch);
    format!(
        "  <details><summary>Why, and the patch</summary>\n\n  {why}{file}\n{patch}\n  </details>\n"
    )
}

fn blocker(blocker: &Blocker) -> String {
    let (cause, output) = summary::cause_and_output(blocker);
    let title = prose(&summary::blocker_title(blocker));
    format!("- **{title}.** {}\n{}", prose(cause), fenced("text", output))
}

fn ignore(entry: &Ignore) -> String {
    let note = summary::ignore_note(entry);
    format!("- {}: {}\n", quoted(&clip(&summary::ignore_label(entry), SENTENCE)), prose(note))
}

fn item(text: &str) -> String {
    format!("- {}\n", prose(text))
}

/// A block of code within a list item.
fn fenced(language: &str, text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let text = visible::block(&clip(&visible::block(text), OUTPUT));
    let fence = fence(&text, 3);
    let lines: String = text.lines().map(|line| format!("  {line}\n")).collect();
    format!("\n  {fence}{language}\n{lines}  {fence}\n")
}

fn prose(text: &str) -> String {
    words(&clip(&visible::inline(&flat(text)), SENTENCE)).map(word).collect()
}

fn word(text: &str) -> String {
    let opened = text.trim_start_matches('(');
    let core = opened.trim_end_matches([' ', '.', ',', ':', ';', '?', ')']);
    let is_number = core.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '%'));
    if is_number || core.chars().all(|c| c.is_alphanumeric() || matches!(c, '\'' | '-')) {
        return text.to_owned();
    }
    let code = core.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(core);
    format!("{}{}{}", &text[..text.len() - opened.len()], quoted(code), &opened[core.len()..])
}
