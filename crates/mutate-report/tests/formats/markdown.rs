//! Pull-request comments and step summaries.

use mutate_core::Notice;
use mutate_core::Status::{Killed, Survived};
use mutate_report::step_summary;

use crate::sample::{Sample, assert_has, draw, ignore, many, price};

#[test]
fn a_comment_gives_the_score_and_each_survivor_with_its_patch() {
    let text = draw(&price(&[Survived, Killed]), "markdown");
    assert!(text.starts_with("### mutate failed: score 50% (1 of 2 detected) is below"), "{text}");
    assert_has(&text, "\n- `src/price.rs:2:17`: `>=` -> `>` in `discount` (`000000000001`)\n");
    assert_has(&text, "\n  +    if quantity > 10 { 5 } else { 0 }\n");
}

#[test]
fn a_huge_report_fits_and_counts_what_it_leaves_out() {
    let mut report = many(15_000, &[Survived]);
    let long = "é@ ".repeat(400);
    report.notices = vec![Notice::new("flaky", &long); 200];
    report.new_ignores = vec![ignore(&report.mutants[0], &long); 200];
    for (text, limit) in [(draw(&report, "markdown"), 65_536), (step_summary(&report), 1 << 20)] {
        assert!(text.len() <= limit && text.len() > limit / 2, "{} bytes", text.len());
        let shown = text.matches("\n- `src/part").count();
        assert_has(&text, &format!("\n- and {} more, which", 15_000 - shown));
    }
}

#[test]
fn mentions_links_and_markup_in_prose_become_code() {
    let mut report = price(&[Killed]);
    let text = "Ask (@team), see #12 or www.a.example: <b>x</b> **y** `a b` a`b is 1.5% slow.";
    report.notices.push(Notice::new("flaky", text));
    let expected = "\n- Ask (`@team`), see `#12` or `www.a.example`: `<b>x</b>` `**y**` `a b` \
                    `` a`b `` is 1.5% slow.\n";
    assert_has(&draw(&report, "markdown"), expected);
}

#[test]
fn source_cannot_close_its_fence() {
    let report = Sample::new().with("a.rs", "```\n1\n", ["1", "2"], Survived).gated();
    let text = draw(&report, "markdown");
    assert_has(&text, "\n  ````diff\n");
    assert_has(&text, "\n  +2\n  ````\n");
}
