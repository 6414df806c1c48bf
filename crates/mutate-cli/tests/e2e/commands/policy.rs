//! A change cannot loosen its own gate.

use super::flags;

#[test]
fn loosening_is_named_and_applies_only_when_accepted() {
    let checkout = flags("new-ignores = 'review'", "a", "");
    for (settings, words) in [
        ("threshold = 50", "`threshold` lowered from 90 to 50"),
        ("exclude = ['src/flags.sh']", "`exclude` widened by \"src/flags.sh\""),
        ("include = ['tests']", "`include` narrowed to leave out"),
        ("operators = ['comparison']", "`operators` narrowed to leave out"),
    ] {
        checkout.configure(&format!("new-ignores = 'review'\n{settings}"));
        let gate = |args| {
            let report = checkout.report(args);
            ((report.json["threshold"].as_u64(), report.mutants().len()), report)
        };
        let (held, report) = gate(&["list"]);
        report.assert_notice("policy_loosened", words);
        assert_eq!(held, (Some(90), 1), "{settings}");
        let (accepted, report) = gate(&["list", "--accept-policy-change"]);
        report.assert_notice("policy_accepted", words);
        assert_ne!(accepted, held, "{settings}");
    }
    let report = checkout.configure("").report(&["list"]);
    report.assert_notice("policy_loosened", "`new-ignores`");
    assert_eq!(report.json["review_new_ignores"], true);
}

#[test]
fn tightening_and_other_settings_apply_at_once_and_flags_win() {
    let checkout = flags("threshold = 80\nexclude = ['src']", "a", "");
    let report = checkout.configure("threshold = 95\n[limits]\ntime = '9s'").report(&["list"]);
    assert_eq!((report.json["threshold"].as_u64(), report.mutants().len()), (Some(95), 1));
    report.assert_notice("config_changed", "`exclude`, `limits`, `threshold`");
    assert!(!report.notices().contains(&"policy_loosened"));
    assert_eq!(checkout.report(&["list", "--threshold", "10"]).json["threshold"], 10);
}

#[test]
fn removing_or_shadowing_the_file_loosens_nothing() {
    let checkout = flags("threshold = 100", "a", "");
    checkout.write("src/mutate.toml", "threshold = 0");
    let shadowed = checkout.report(&["list", "-C", "src"]);
    shadowed.assert_notice("config_changed", "puts src/mutate.toml in the place of mutate.toml");
    assert_eq!(shadowed.json["threshold"], 100);

    std::fs::remove_file(checkout.root.join("mutate.toml")).unwrap();
    let removed = checkout.report(&["list"]);
    removed.assert_notice("config_changed", "removes mutate.toml");
    assert_eq!(removed.json["threshold"], 100);
}

#[test]
fn base_with_no_file_has_the_defaults() {
    let checkout = crate::checkout::Checkout::new(&[("README", "")]);
    let report = checkout.branch().write("mutate.toml", "threshold = 50").report(&["list"]);
    report.assert_notice("config_added", "mutate.toml");
    report.assert_notice("policy_loosened", "lowered from 90 to 50");
    assert_eq!(report.json["threshold"], 90);
    assert_eq!(checkout.report(&["list", "--accept-policy-change"]).json["threshold"], 50);
}

#[test]
fn mistake_in_the_base_neither_blocks_its_repair_nor_loosens_the_rest() {
    let checkout = flags("threshold = 99\nexclud = []", "a", "");
    let report = checkout.configure("").report(&["list"]);
    report.assert_ends(0, "partial");
    assert_eq!(report.json["threshold"], 99);
}
