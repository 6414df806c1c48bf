//! The ignore list, and `mutate ignore`.

use std::process::Stdio;

use super::{assert_has, flags};

const LIST: &str = "mutate-ignore.toml";

fn entry(id: &str) -> String {
    format!("[[ignore]]\nid = \"{id}\"\nreason = \"Written by hand.\"\n")
}

#[test]
fn new_entry_counts_at_once_and_is_listed_beside_the_score_without_it() {
    let checkout = flags("", "ab", "a");
    let id = &checkout.ids()[1];
    let report = checkout.ignore(&id[..7]).report(&[]);
    report.assert_ends(0, "passed");
    assert_eq!(report.field("status"), ["killed", "ignored"]);
    assert_eq!(report.column("new_ignores", "id"), [id.as_str()]);
    assert_eq!(report.column("new_ignores", "reason"), ["Nothing reads this flag."]);
    assert_eq!(report.column("new_ignores", "path"), ["src/flags.sh"]);
    assert_eq!(report.json["score"], 100.0);
    assert_eq!(report.json["score_without_new_ignores"], 50.0);
}

#[test]
fn new_entry_is_listed_with_what_it_really_excuses_and_a_wrong_path_is_not_pruned() {
    let checkout = flags("", "a", "");
    let list = entry(&checkout.ids()[0]) + "path = 'docs.md'\nchange = 'a comment'\n";
    let report = checkout.write(LIST, &list).report(&[]);
    assert_eq!(report.column("new_ignores", "path"), ["src/flags.sh"]);
    assert_eq!(report.column("new_ignores", "change"), ["`yes` -> `no`"]);
    assert_eq!(checkout.mutate(&["ignore", "--prune"]).code, 0);
    assert_eq!(checkout.read(LIST), list);
}

#[test]
fn review_blocks_only_a_change_that_passes_by_its_own_ignores() {
    let checkout = flags("new-ignores = 'review'", "ab", "a");
    let report = checkout.ignore(&checkout.ids()[1]).report(&["--report=json=run.json"]);
    report.assert_blocked("needs_review", "--accept-policy-change");
    assert_eq!(report.column("blocked", "action"), ["review"]);
    checkout.report(&["--threshold", "50"]).assert_ends(0, "passed");
    checkout.report(&["--accept-policy-change"]).assert_ends(0, "passed");
}

#[test]
fn run_whose_every_mutant_is_ignored_passes_with_no_score() {
    let checkout = flags("new-ignores = 'review'", "a", "");
    checkout.write(LIST, entry(&checkout.ids()[0])).commit().git(&["branch", "-f", "main"]);
    let report = checkout.report(&["--all"]);
    report.assert_ends(0, "passed");
    report.assert_notice("nothing_scored", "1 ignored");
    assert!(report.json["score"].is_null() && report.column("new_ignores", "id").is_empty());
}

#[test]
fn placeholder_reasons_are_refused_by_the_command_and_block_a_run() {
    let checkout = flags("", "a", "");
    let id = &checkout.ids()[0];
    for reason in
        ["", "  ", "TODO", "todo: explain", "n/a", "N/A.", "...", "-", "x", "<why>", "TEXT"]
    {
        let run = checkout.mutate(&["ignore", id, "--reason", reason]);
        assert_eq!(run.code, 2, "{reason:?}");
        assert!(!checkout.root.join(LIST).exists());
    }
    for (reason, line) in [("", 2), ("reason = ' '", 3), ("reason = 'TBD'", 3)] {
        checkout.write(LIST, format!("[[ignore]]\nid = '{id}'\n{reason}\n"));
        checkout.report(&[]).assert_blocked("ignore_reason", &format!("{LIST}:{line}:"));
    }
    for reason in
        ["Equivalent.", "Todo items are sorted twice.", "<= and < agree here, as n > 0", "等价"]
    {
        assert_eq!(checkout.mutate(&["ignore", id, "--reason", reason]).code, 0, "{reason}");
    }
    checkout.report(&["list"]).assert_ends(0, "partial");
}

#[test]
fn broken_list_is_named_and_left_as_it_is() {
    let checkout = flags("", "a", "");
    let id = &checkout.ids()[0];
    for (text, words) in [
        (entry(id).replace("reason", "reson"), ":3: unknown key `reson`. Did you mean `reason`?"),
        (entry(&id[..6]), "Write all 12 hex digits"),
        (format!("<<<<<<< HEAD\n{}", entry(id)), "mutate-ignore.toml:1:"),
    ] {
        checkout.write(LIST, &text).report(&["list"]).assert_blocked("config", words);
        assert_eq!(checkout.mutate(&["ignore", "--prune"]).code, 2);
        assert_eq!(checkout.read(LIST), text);
    }
}

#[test]
fn editing_sorts_by_id_and_keeps_comments_and_line_ends() {
    let checkout = flags("", "a", "");
    let id = &checkout.ids()[0];
    let (first, last) = (entry("000000000000"), entry("ffffffffffff").replace(".\"", ".\" # Why."));
    let added = format!(
        "[[ignore]]\nid = \"{id}\"\npath = \"src/flags.sh\"\nchange = \"`yes` -> `no`\"\nreason = \"Nothing reads this flag.\"\n"
    );
    let before = format!("# Heading.\n\n# Last.\n{last}# First.\n{first}\n# End.\n");
    let after = format!("# Heading.\n\n# First.\n{first}\n{added}\n# Last.\n{last}\n# End.\n");
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        checkout.write(LIST, format!("{mark}{}", before.replace('\n', line_end)));
        assert_eq!(checkout.ignore(id).ignore(id).read(LIST), after.replace('\n', line_end));
    }
}

#[test]
fn ignores_at_the_same_time_are_all_kept() {
    let checkout = flags("", "abcdef", "");
    let mut ids = checkout.ids();
    let start = |id: &String| {
        let mut command = checkout.mutate_command(&["ignore", id, "--reason", "Never read."]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in ids.iter().map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    ids.sort();
    assert_eq!(checkout.report(&["list"]).column("new_ignores", "id"), ids);
}

#[test]
fn entry_is_stale_when_killed_gone_or_twinned_and_prune_drops_just_those() {
    let checkout = flags("", "abcd", "");
    checkout.write("src/more.sh", "e=yes\n").write(LIST, entry("000000000000"));
    let ids = checkout.ids();
    ids.iter().for_each(|id| _ = checkout.ignore(id));
    checkout.commit().git(&["branch", "-f", "main"]);

    // `a` is checked, `b` is gone, `c` has a twin, and `d` and `e` are out of scope.
    checkout.write("src/flags.sh", "a=yes # On.\nc=yes\nd=yes\nc=yes\n").check("a");
    let mut stale = ids[..3].to_vec();
    stale.sort();
    assert_eq!(checkout.report(&[]).column("stale_ignores", "id"), stale);

    checkout.write("src/flags.sh", "a=yes\nc=yes\nd=yes\nc=yes\n");
    let report = checkout.report(&["--all"]);
    assert_eq!(report.column("stale_ignores", "id"), [&["0".repeat(12)], &stale[..]].concat());
    assert_has(&report.column("stale_ignores", "why").join("\n"), "killed by");

    assert_eq!(checkout.mutate(&["ignore", "--prune"]).code, 0);
    let list = checkout.read(LIST);
    assert_eq!(list.matches("[[ignore]]").count(), 2);
    assert!(list.contains(&ids[3]) && list.contains(&ids[4]));
}

#[test]
fn entry_in_a_file_that_does_not_parse_is_not_pruned() {
    let checkout = flags("", "a", "");
    let list = checkout.ignore(&checkout.ids()[0]).read(LIST);
    assert_eq!(checkout.write("src/flags.sh", "(((\n").mutate(&["ignore", "--prune"]).code, 0);
    assert_eq!(checkout.read(LIST), list);
}

#[test]
fn id_whose_code_has_changed_cannot_be_ignored() {
    let checkout = flags("", "a", "");
    let id = &checkout.report(&[]).field("id")[0];
    let run = checkout.set("b").mutate(&["ignore", id, "--reason", "Never read."]);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "`mutate list` gives the current ones");
}

#[test]
fn every_comment_outlasts_adding_and_pruning_in_any_layout() {
    let gone = "id = \"000000000000\", reason = \"Old code.\", path = \"src/flags.sh\"";
    let tables =
        format!("# one\n[[ignore]] # two\n# three\n{} # four\n# five\n", gone.replace(", ", "\n"));
    for list in [
        tables,
        format!("# one\nignore = [ # two\n  # three\n  {{ {gone} }}, # four\n  # five\n]\n"),
    ] {
        let checkout = flags("", "a", "");
        checkout.write("mutate-ignore.toml", list).ignore(&checkout.ids()[0]);
        assert_eq!(checkout.mutate(&["ignore", "--prune"]).code, 0);
        let text = checkout.read("mutate-ignore.toml");
        assert!(!text.contains("Old code"), "{text}");
        ["# one", "# two", "# three", "# four", "# five"]
            .iter()
            .for_each(|it| assert_has(&text, it));
        checkout.report(&[]).assert_ends(0, "passed");
    }
}
