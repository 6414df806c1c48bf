//! The HTML page in a real browser. One launch opens every page, each in a frame.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use mutate_core::Status::{Killed, Survived, Uncovered};
use serde_json::{Value, json};

use crate::hostile::hostile;
use crate::sample::{draw, many, price};

/// What `browser.html` observed of the pages in the folder.
fn observe(folder: &Path) -> Value {
    let driver = folder.join("browser.html");
    fs::write(&driver, include_str!("browser.html")).unwrap();
    let is_root = fs::metadata(&driver).unwrap().uid() == 0;
    let run = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(|program| {
        let mut browser = Command::new(program);
        browser
            .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(["--disable-sync", "--allow-file-access-from-files", "--dump-dom"])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.join("profile").display()));
        browser.arg(&driver).output().ok()
    });
    let run = run.expect("install Chromium, and put it on PATH");
    let page = String::from_utf8_lossy(&run.stdout);
    let found = page.split(['«', '»']).nth(1);
    let found = found.unwrap_or_else(|| panic!("{page}{}", String::from_utf8_lossy(&run.stderr)));
    serde_json::from_str(found).unwrap()
}

#[test]
fn the_page_works_by_mouse_and_keyboard_and_keeps_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let pages = [
        ("small", price(&[Survived, Uncovered, Killed])),
        ("hostile", hostile()),
        ("large", many(5000, &[Killed])),
    ];
    for (name, report) in pages {
        fs::write(folder.path().join(format!("{name}.html")), draw(&report, "html")).unwrap();
    }
    let expected = json!({
        "small": {
            "gauge": "33.33%threshold 90%",
            "marks": [">=", "10"],
            "tokens": ["keyword if", "number 10", "number 5", "keyword else", "number 0"],
            "patch": "+     if quantity > 10 { 5 } else { 0 }",
            "tests": "bulk_order (tests/price.rs:7)",
            "focusAfterJ": "000000000002",
            "copied": "mutate ignore 000000000002 --reason \"TODO\"",
            "all": 3,
            "killed": ["000000000003"],
            "searched": "0 of 3 shown",
            "themesDiffer": true,
            "requests": 0,
        },
        "hostile": {
            "title": "mutate blocked: this run gives no score",
            "injected": 0,
            "showsMarkup": true,
            "showsBidiMark": true,
        },
        "large": { "count": "5000 of 5000 shown", "mostAreUndrawn": true, "linked": "000000001388" },
    });
    assert_eq!(observe(folder.path()), expected);
}
