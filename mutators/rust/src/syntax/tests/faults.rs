//! The families that stand for faults of control flow, of arguments and of values.

use expect_test::expect;

use super::gives;

#[test]
fn control_goes_elsewhere() {
    gives(
        "control",
        expect![[r#"
            for a in b { if c { break; } if d { continue 'e; } } loop { break g; }
                break -> continue
                continue -> break
            if a {⏎ n(); return b;⏎} if c { return d; } match e { F => return g, _ => {} } let h = match i { J => return k, _ => l }; m
                return b; ->
                return g -> {}
            fn a() -> R { b()?; c()?; d(1)?; let e = b()?; } fn b() -> R { Err(g) } fn c() -> R { b() } fn d() -> R { Err(g) }
                ? -> .ok()
            fn a() -> R { b()?; c()?; } fn b() -> R { say("Err(g)") /* bail! */ } fn c() -> R { say("fn d")?; Err(g) }
                ? -> .ok()
            if let A(b) = c { d(b); } if let E(g) = h { return g; } if let I(j) = k { warn!("{j}"); } l
                { d(b); } -> { if false { d(b); } }
            if let A(b) = c { d(b) } else { e }
                { d(b) } -> { e }
            if let A(b) = c { d(b) } else { e(b) }
        "#]],
    );
}

#[test]
fn a_fallback_becomes_a_panic() {
    gives(
        "fallback",
        expect![[r#"
            a.get(0)?.checked_add(b).ok_or(E)?; c.read()?; d.parse::<u8>().map_err(g)?
                ? -> .unwrap()
                .ok_or(E)? -> .unwrap()
                .map_err(g)? -> .unwrap()
            a.unwrap_or(b) + c.unwrap_or(0) + d.unwrap_or_default() + e.saturating_sub(g)
                unwrap_or(b) -> unwrap()
                unwrap_or_default() -> unwrap()
                saturating_sub -> wrapping_sub
            let A(b) = c else { return d }; let E(g) = h else { panic!("i") }; j
                { return d } -> { panic!() }
        "#]],
    );
}

#[test]
fn arguments_change_where_their_types_allow() {
    gives(
        "argument",
        expect![[r#"
            fn a() { b(c, d, e); b(c, d, d); b(c, 1, 2); max_of(c, d); } fn b(c: &str, d: u8, e: u8) {} fn max_of(a: u8, b: u8) {}
                d, e -> e, d
            fn a() { b(c); b(d + e); g(h); i(j); b(1); } fn b(c: u8) -> u8 {} fn g(h: &str) -> String {} fn i(j: u8) -> u16 {}
                b(c) -> c
                b(d + e) -> (d + e)
                g(h) -> str::to_owned(h)
            impl A { fn b(mut self, c: u8) -> Self {} fn d(&self) -> Self {} fn e() { g.b(h).d() } }
                .b(h) ->
            mod a { fn b(c: u8) -> u8 {} } mod d { fn b(c: u8) -> bool {} fn e() { b(g); } }
            fn a() { b(c); } // fn b(c: u8) -> u8 {}
        "#]],
    );
}

#[test]
fn each_term_of_a_condition_is_dropped() {
    gives(
        "operand",
        expect![[r#"
            a && (b || !c) && cfg!(d) && true
                a -> true
                b -> false
                !c -> false
        "#]],
    );
}

#[test]
fn a_field_is_left_to_the_base() {
    gives(
        "entry",
        expect![[r#"
            A { b, c: d(), e: 1, g: None, h: Vec::new(), ..i }; J { k, l }
                b, ->
                c: d(), ->
        "#]],
    );
}

#[test]
fn a_value_becomes_another_of_its_type() {
    gives(
        "value",
        expect![[r#"
            fn a() -> Option<u8> { if b { return c(); } let d = || { return e; }; match g { H => None, I => Some(j), _ => k.l() } }
                c() -> None
                Some(j) -> None
                k.l() -> None
            fn a() -> Result<(), E> { if b { return Err(c); } Ok(()) }
                Err(c) -> Ok(())
            fn a() -> bool { b(); if c { d == e } else { g() } }
                g() -> true
                g() -> false
            self.a = Some(b); let c = Some(d); E { g: Some(h) }; i = Some(1); j
                Some(b) -> None
                Some(h) -> None
            enum A { B, C(u8), #[cfg(d)] D, E } impl A { fn g() { h(A::B, Self::E, A::C, i == A::B, J::K, Ordering::Less); } }
                B -> E
                E -> B
                Less -> Greater
            fn a() { let b = c(); let d = e(); } fn c() -> usize {} fn e() -> G {}
                c() -> 0_usize
        "#]],
    );
}

#[test]
fn links_that_keep_the_type_are_dropped() {
    gives(
        "chain",
        expect![[r#"
            a.or(b).min(c).to_lowercase().replace(d, e); u8::MAX.min(g); h.to_uppercase().collect()
                .or(b) ->
                .min(c) ->
                .to_lowercase() -> .to_owned()
                .replace(d, e) -> .to_owned()
            a(b.trim_end(), c.trim_start().len()); d.filter(e).filter(|g| g.h())
                b.trim_end() -> &b[..]
                .trim_start() ->
                .filter(e) ->
        "#]],
    );
}

#[test]
fn every_alternative_is_dropped() {
    gives(
        "match-arm",
        expect![[r#"
            matches!(a, B | C | D); match e { Some(G | H) => i, _ => j }; match k { L | M => n, O => p }
                B |  ->
                C |  ->
                 | D ->
                G |  ->
                 | H ->
                => -> if false =>
        "#]],
    );
}

#[test]
fn pauses_and_metrics_are_skipped_unless_they_are_the_projects() {
    gives(
        "",
        expect![[r#"
            sleep(a * 2); time::sleep(b + c).await; counter!("d").increment(1); self.metrics.e.inc_by(2); span.record("g", 3); h
                {1} skipped: a pause
                {1} skipped: metrics or tracing
            fn a() -> T { sleep(b); self.metrics.add(c); d } fn sleep(b: B) {} fn add(c: C) {}
                sleep(b); ->
                self.metrics.add(c); ->
            #[cfg_attr(test, mutants::skip)]⏎fn a() -> T { b + c }⏎#[mutants::skip] fn d() {}⏎#[serde::skip] fn e() {}
                + -> -
                {1, 2} skipped: marked to have no mutants
                {3} skipped: marked to have no mutants
        "#]],
    );
}

#[test]
fn stand_ins_nudge_a_result_or_ask_for_the_code_to_be_run() {
    super::table(
        expect![[r#"
            let a = b.get(c).ok(); d.pop(); e(g.len(), h.is_empty(), i.first().unwrap())
                let a = b.get(c).ok(); -> panic!(); let a = b.get(c).ok();
                 -> .filter(|_| false)
                 -> .filter(|_| false)
                d.pop(); -> panic!(); d.pop();
                e(g.len(), h.is_empty(), i.first().unwrap()) -> panic!(); e(g.len(), h.is_empty(), i.first().unwrap())
                 -> .wrapping_add(1)
                h.is_empty() -> !h.is_empty()
            for a in b.iter() { warn!("c"); } D::new().header(e, g).build()
                for a in b.iter() { warn!("c"); } -> panic!(); for a in b.iter() { warn!("c"); }
                 -> .skip(1)
                D::new().header(e, g).build() -> panic!(); D::new().header(e, g).build()
                .header(e, g) ->
            match a { B => c, D => E(g), _ => { #[cfg(h)] i(); j } }
                E(g) -> { panic!(); E(g) }
        "#]],
        |code| {
            let (subject, _) = super::mutated_by(true, code).unwrap();
            assert!(subject.mutants.iter().all(|it| it.switch.is_some()));
            subject.mutants.iter().map(|it| super::describe(code, it)).collect()
        },
    );
}

#[test]
fn a_mutant_that_provably_changes_nothing_is_left_out() {
    gives(
        "comparison condition",
        expect![[r#"
            if a.x != b { return a.x > b; } g()
                a.x != b -> true
                a.x != b -> false
                != -> ==
                > -> <=
            if a == b { g() } else { b <= a }
                a == b -> true
                a == b -> false
                == -> !=
                <= -> >
            if a != b { a += 1; return a > b; } g()
                a != b -> true
                a != b -> false
                != -> ==
                > -> >=
                > -> <=
            if a > 9 { a = 9; } g()
                a > 9 -> true
                a > 9 -> false
                > -> <=
            if a < b { a } else { b }
                a < b -> true
                a < b -> false
                < -> >=
            if a < g() { a } else { g() }
                a < g() -> true
                a < g() -> false
                < -> <=
                < -> >=
            if a { g() } else { unreachable!() }
                a -> false
        "#]],
    );
}

#[test]
fn a_return_that_is_all_an_if_does_is_not_removed_beside_the_forced_condition() {
    let removals = |head: &str, body: &str| {
        let mutants =
            super::subject(&format!("fn f() {{\nif {head} {{\n{body}\n}}\nb();\n}}")).mutants;
        mutants.iter().filter(|it| it.operator == "control" && it.position.line == 3).count()
    };
    assert_eq!([removals("a", "return;"), removals("a", "return")], [0, 0]);
    assert_eq!([removals("a", "c(); return;"), removals("let Some(_) = a", "return;")], [1, 1]);
}
