//! `--shard` and `mutate merge`.

use super::{assert_has, flags};
use crate::checkout::{Checkout, Report};

fn save(checkout: &Checkout, name: &str, args: &[&str]) -> Report {
    checkout.report(&[args, &["--report", &format!("json={name}.json")]].concat())
}

#[test]
fn merged_shards_are_one_whole_run_and_nothing_less_is() {
    let checkout = flags("", "abcde", "abd");
    let whole = save(&checkout, "whole", &[]);
    for (name, size) in [("1", 2), ("2", 2), ("3", 1)] {
        let shard = save(&checkout, name, &["--shard", &format!("{name}/3")]);
        shard.assert_ends(0, "partial");
        assert!(shard.json["score"].is_null() && shard.json["complete"] == false);
        assert_eq!(shard.mutants().len(), size);
    }
    let merged = checkout.report(&["merge", "3.json", "1.json", "2.json"]);
    merged.assert_ends(1, "failed");
    for field in ["score", "complete", "skipped", "files", "checkout", "shard"] {
        assert_eq!(merged.json[field], whole.json[field], "{field}");
    }
    assert_eq!(
        (merged.outcomes(), merged.field("message")),
        (whole.outcomes(), whole.field("message"))
    );

    save(&checkout, "listed", &["list", "--shard", "3/3"]);
    save(&checkout, "strict", &["--shard", "3/3", "--threshold", "95"]);
    save(&checkout, "fifth", &["--shard", "5/5"]);
    save(&checkout, "only", &["--only", &whole.field("id")[2]]);
    save(&checkout, "spent", &["--shard", "3/3", "--budget", "1ms"]);
    checkout.check("abcde").write("cut.json", &checkout.read("3.json")[..200]);
    save(&checkout, "later", &["--shard", "3/3"]);
    for (third, words) in [
        ("2.json", "repeats shard 2/3"),
        ("listed.json", "not judged"),
        ("strict.json", "differ in their threshold"),
        ("fifth.json", "differ in their number of shards"),
        ("later.json", "differ in their commit or files"),
        ("only.json", "is no shard"),
        ("whole.json", "is no shard"),
        ("spent.json", "blocked run"),
        ("cut.json", "not a whole JSON report"),
        ("absent.json", "cannot read absent.json"),
    ] {
        checkout.report(&["merge", "1.json", "2.json", third]).assert_blocked("incomplete", words);
    }
    checkout.report(&["merge", "2.json"]).assert_blocked("incomplete", "missing: 1/3, 3/3");

    assert_eq!(checkout.report(&["merge", "whole.json"]).json, whole.json);
    assert_eq!(checkout.report(&["merge", "only.json"]).json["complete"], false);
    let text = checkout.mutate(&["merge", "whole.json"]);
    assert_eq!(text.code, 1);
    assert_has(&text.stdout, &whole.field("message")[2]);
}

#[test]
fn review_of_new_ignores_holds_through_a_merge_and_a_shard_may_be_empty() {
    let checkout = flags("new-ignores = 'review'", "a", "");
    checkout.ignore(&checkout.ids()[0]);
    save(&checkout, "1", &["--shard", "1/2"]).assert_ends(0, "partial");
    save(&checkout, "2", &["--shard", "2/2"]).assert_ends(0, "partial");
    save(&checkout, "held", &["merge", "1.json", "2.json"])
        .assert_blocked("needs_review", "1 ignore");
    for inputs in [&["1.json", "2.json"][..], &["held.json"]] {
        let accepted = checkout.report(&[&["merge", "--accept-policy-change"], inputs].concat());
        accepted.assert_ends(0, "passed");
    }
}
