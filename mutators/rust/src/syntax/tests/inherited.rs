//! The lines whose logic is the base's. Each input is the base, `=>>`, and the file as it is now.

use expect_test::{Expect, expect};
use mutate_core::{Lines, Request, SkipKind, Source};
use mutate_testbed::table;

fn check(expected: Expect) {
    table(expected, |both| {
        let (before, now) = both.split_once(" =>> ").unwrap();
        let before = Some(Source::new("src/lib.rs", before));
        let request = Request {
            source: Source::new("src/lib.rs", now),
            lines: Lines::All,
            before,
            reversals: Vec::new(),
        };
        let found = super::compared(&request);
        let inherited = found.skipped.into_iter().filter(|it| it.kind == SkipKind::Inherited);
        inherited.map(|it| format!("{:?}", it.lines)).collect()
    });
}

#[test]
fn layout_names_and_moves_leave_the_logic_alone() {
    check(expect![[r#"
        fn a() { b(c, d); } =>> fn a() {⏎b(⏎c,⏎d,⏎);⏎}
            {1, 2, 3, 4, 5, 6}
        fn a(b: u8) { let c = b; d(c); } =>> fn a(e: u8) {⏎let g = e;⏎h(g);⏎d(g);⏎}
            {1, 2, 4, 5}
        fn a() { b(); } fn c() { d(); } =>> fn c() {⏎d();⏎}⏎fn a() {⏎b();⏎}
            {1, 2, 3, 4, 5, 6}
        fn a() { if b { c(); d(); } } =>> fn a() {⏎if b && e {⏎c();⏎d();⏎}⏎}
            {1, 3, 4, 6}
        struct A { b: u8 } fn c(d: A) { e(d.b + 1); } =>> struct A { z: u8 } fn c(d: A) {⏎e(d.z + 1);⏎}
            {1, 2, 3}
        fn b() {} fn c() { e(b() + 1); } =>> fn z() {} fn c() {⏎e(z() + 1);⏎}
            {1, 2, 3}
        fn a() { b(); c(); } =>> fn a() {⏎if d {⏎b();⏎c();⏎}⏎}
            {1, 3, 4, 6}
        fn a() { if b { return; } c(); } =>> fn a() {⏎if b {⏎return;⏎} else if d {⏎c();⏎}⏎}
            {1, 3, 7}
    "#]]);
}

#[test]
fn a_line_in_doubt_is_changed() {
    check(expect![[r#"
        fn a() { b(c, -d); } =>> fn a() {⏎b(c -d);⏎}
            {1, 3}
        fn a() { b(); c(); } =>> fn a() {⏎c();⏎b();⏎}
            {1, 4}
        fn a(b: u8, c: u8) { d(b, c); } =>> fn a(e: u8, g: u8) {⏎d(g, e);⏎}
            {1, 3}
        fn a(b: u8, c: u8) { d(b); } =>> fn a(b: u8, c: u8) {⏎d(c);⏎}
            {1, 3}
        fn a() { let B { c, .. } = d; e(c); } =>> fn a() {⏎let B { g, .. } = d;⏎e(g);⏎}
            {1, 4}
        fn a() { let b = 1; c(b); } =>> fn a() {⏎let d = 2;⏎c(d);⏎}
            {1, 4}
        fn a() { b(); } =>> fn a() {⏎if cfg!(c) {⏎b();⏎}⏎}
            {1, 5}
        fn a() { b(c); } =>> fn a() {⏎if let Some(c) = c {⏎b(c);⏎}⏎}
            {1, 5}
        fn a() { b(); } =>> fn a() {⏎while c {⏎b();⏎}⏎}
            {1, 5}
        fn a() { if c { d(); } b(); } =>> fn a() {⏎if c {⏎d();⏎b();⏎}⏎}
            {1, 2, 3, 5, 6}
        fn a() { if c { b(); } else { d(); } } =>> fn a() {⏎b();⏎}
            {1, 3}
        fn a() { if b { c(); } else { } } =>> fn a() {⏎if b { } else {⏎c();⏎}⏎}
            {1, 2, 4, 5}
        fn a() { b(); } =>> fn c() {⏎b();⏎}
            {}
        struct A { b: u8, y: u8 } fn c(d: A) { e(d.b); } =>> struct A { b: u8, y: u8 } fn c(d: A) {⏎e(d.y);⏎}
            {1, 3}
        fn b() {} fn c() { e(b() + 1); } =>> fn z() { y(); } fn c() {⏎e(z() + 1);⏎}
            {3}
        fn c() { e(b.min(1)); } =>> fn c() {⏎e(b.max(1));⏎}
            {1, 3}
        #[test] fn a() { b(); } =>> fn a() {⏎b();⏎}
            {}
    "#]]);
}
