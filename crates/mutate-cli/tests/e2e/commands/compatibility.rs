//! The published schema, and files from earlier releases, which every later one must read.

use serde_json::Value;

use super::flags;
use crate::changes::change;
use crate::checkout::Checkout;
use crate::schema;

const REPORT: &str = include_str!("version1/report.json");

#[test]
fn published_schema_is_the_one_that_the_types_give() {
    let path = schema::path("report");
    let generated =
        format!("{:#}\n", schemars::schema_for!(mutate_core::report::Report).to_value());
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap();
    assert!(published == generated, "run this test with UPDATE_SCHEMAS=1, and review the change");
}

#[test]
fn real_reports_fit_the_schema() {
    let checkout = flags("", "abc", "a");
    checkout.ignore(&checkout.ids()[2]);
    let calls = [&[][..], &["list"], &["--shard", "1/3"], &["--bogus"]];
    let mut stored: Value = serde_json::from_str(REPORT).unwrap();
    for report in calls.iter().map(|args| checkout.report(args).json).chain([stored.clone()]) {
        schema::validate("report", &report).unwrap();
    }
    stored["status"] = "fine".into();
    assert!(schema::validate("report", &stored).unwrap_err().contains("fine"));
}

/// Whether `new` has every value of `old` in the same place.
fn keeps(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(fields) => {
            fields.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old)))
        }
        Value::Array(items) => items.iter().enumerate().all(|(at, old)| keeps(&new[at], old)),
        _ => new == old,
    }
}

#[test]
fn version_1_report_is_read_and_loses_no_field() {
    let checkout = Checkout::new(&[("report.json", REPORT)]);
    let again = checkout.report(&["merge", "report.json"]);
    again.assert_ends(1, "failed");
    assert!(keeps(&again.json, &serde_json::from_str(REPORT).unwrap()), "{:#}", again.json);

    let later = REPORT.replace("\"schema_version\": 1", "\"schema_version\": 2");
    let refused = checkout.write("report.json", later).report(&["merge", "report.json"]);
    refused.assert_blocked("usage", "schema version 2");
}

#[test]
fn version_1_config_and_ignore_list_still_apply() {
    let checkout = Checkout::new(&[
        ("mutate.toml", include_str!("version1/config.toml")),
        ("mutate-ignore.toml", include_str!("version1/ignores.toml")),
        ("adapter.py", include_str!("flags_adapter.py")),
        ("src/flags.sh", "a=yes\nb=yes\nc=yes\n"),
        ("src/generated/table.sh", "d=yes\n"),
    ]);
    let report = checkout.report(&["list", "--all"]);
    report.assert_ends(0, "partial");
    assert_eq!(report.field("ignore_reason"), ["", "Nothing reads this flag.", "Written by hand."]);
    assert_eq!(report.json["threshold"], 87.5);
    assert_eq!(report.json["review_new_ignores"], true);
}

#[test]
fn second_releases_reports_are_read_and_lose_no_field() {
    let files = [
        ("report.json", include_str!("version2/report.json")),
        ("blocked.json", include_str!("version2/blocked.json")),
        ("shard-1.json", include_str!("version2/shard-1.json")),
        ("shard-2.json", include_str!("version2/shard-2.json")),
    ];
    let checkout = Checkout::new(&files);
    for (name, text) in &files[..2] {
        let (stored, again) =
            (serde_json::from_str(text).unwrap(), checkout.report(&["merge", name]));
        schema::validate("report", &stored).unwrap();
        assert!(keeps(&again.json, &stored), "{:#}", again.json);
    }
    let merged = checkout.report(&["merge", "shard-1.json", "shard-2.json"]);
    assert_eq!(merged.outcomes(), checkout.report(&["merge", "report.json"]).outcomes());
}

/// `project.txt` holds a change with a mutant of every family, and `ids.txt` what the release listed.
#[test]
fn second_releases_ids_config_and_ignore_list_still_apply() {
    let files = include_str!("version2/project.txt").split("=== ").skip(1);
    let files = Vec::from_iter(files.map(|file| {
        let (path, text) = file.split_once('\n').unwrap();
        let on_both_sides = |line: &str| format!("-{line}+{line}");
        let lines = text.split_inclusive('\n');
        let lines = lines.map(|it| it.strip_prefix(' ').map_or(it.to_owned(), on_both_sides));
        (path, String::from_iter(lines))
    }));
    let mut files = Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_str())));
    files.push(("mutate.toml", include_str!("version2/config.toml")));
    files.push(("mutate-ignore.toml", include_str!("version2/ignores.toml")));
    let checkout = change(&files);
    let (changed, all) = (checkout.report(&["list"]), checkout.report(&["list", "--all"]));
    let listed = [changed.field("id"), all.field("id")].concat();
    let stored = include_str!("version2/ids.txt").lines();
    let gone = Vec::from_iter(stored.filter(|line| !listed.iter().any(|id| line.starts_with(id))));
    assert_eq!(
        gone,
        ["920ad31d757e safe-navigation lib/ledger.rb:7", "693fa2c8f1ef control src/lib.rs:47"],
        "a defensive `&.` has no mutant, nor has a `return` that is all its `if` does"
    );
    assert_eq!(changed.json["threshold"], 80);
    assert_eq!(changed.field("ignore_reason").iter().filter(|it| it.contains("café")).count(), 3);
}
