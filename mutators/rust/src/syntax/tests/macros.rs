//! Whatever reads as Rust in a macro's arguments or body.

use expect_test::expect;

use super::{gives, subject, table, woven};

#[test]
fn arguments_are_mutated_as_far_as_they_are_rust() {
    gives(
        "arithmetic bitwise string",
        expect![[r#"
            select! { a = b(c + d), if e - g > h => { i * j } K | L => m / n, else => {} }
                + -> -
                - -> +
                * -> /
                / -> *
            json!({ "a": b + c, "d": [e - g, null], "h": "i" })
                + -> -
                - -> +
                "i" -> ""
            mod a { lazy_static! { static ref B: C<D> = e + g; } }
                + -> -
            mod a { wrap! { impl<T: A + B> C { fn d() -> T { e + g } } #[test] fn h() { i + j; } } }
                + -> -
            mod a { cases! { #[test] fn b(c in 0..1) { d + e } fn g(h in i) { j - k } } }
                - -> +
            mod a { proptest! { fn b(c in d) { e + g } } cfg_if! { if #[cfg(h = "i")] { fn j() -> T { k + l } } } }
                + -> -
            shown!("a {}", b + c); parse_error!("d", e - g); env!("H"); info!("{}", i * j); k
                + -> -
                - -> +
            quote! { let #a = #b + c; #(#d - e),* }
                + -> -
                - -> +
        "#]],
    );
}

#[test]
fn a_body_is_mutated_around_its_metavariables() {
    gives(
        "",
        expect![[r#"
            macro_rules! a { ($v:vis $b:ident, $c:lifetime, $d:block) => { $v fn $b<$c>() -> bool { $d; $crate::e($b) } }; () => { f - g } }
                $d; $crate::e($b) -> true
                $d; $crate::e($b) -> false
                $crate::e($b) -> true
                $crate::e($b) -> false
                - -> +
            macro_rules! a { ($($b:expr),*) => {{ $(if $b { c($b); })* d $(+ $b)* }} }
                $b -> true
                $b -> false
                c($b); -> if false { c($b); }
                + -> -
            macro_rules! a { ($($b:expr),*) => { $(if $b { return; })* } }
            macro_rules! a { ($b:ident) => { #[test] fn $b() { c + d; } } } a!(e + g);
                {1} skipped: test code
            macro_rules! a { () => { info!("{}", b + c); } }
                {1} skipped: logging
        "#]],
    );
}

#[test]
fn a_switch_repeats_a_whole_call_unless_it_can_stand_in_a_block() {
    let switched = |code: &str| {
        let subject = subject(code);
        vec![woven(&subject, |mutant| mutant.operator == "arithmetic")]
    };
    table(
        expect![[r#"
            a!(b + c, { d - e })
                fn f() -> T { if __mutate::on(0) { (a!(b - c, { d - e })) } else { (a!(b + c, { (if __mutate::on(1) { (d + e) } else { (d - e) }) })) } }
            quote!({ a + b })
                fn f() -> T { if __mutate::on(0) { (quote!({ a - b })) } else { (quote!({ a + b })) } }
            macro_rules! a { ($b:expr) => { $b + c }; ($b:expr, $($d:tt)*) => { $b - a!($($d)*) } }
                macro_rules! a { ($b:expr) => { (if __mutate::on(0) { ($b - c) } else { ($b + c) }) }; ($b:expr, $($d:tt)*) => { $b - a!($($d)*) } }
            mod a { macro_rules! b { ($c:expr) => { stringify!($c) } } b!(d + e); g!(h + i); }
                mod a { macro_rules! b { ($c:expr) => { stringify!($c) } } b!(d + e); g!((if __mutate::on(1) { (h - i) } else { (h + i) })); }
        "#]],
        switched,
    );
}

#[test]
fn a_twin_in_a_macro_leaves_the_id_outside_as_it_was() {
    let ids = |code: &str| Vec::from_iter(subject(code).mutants.into_iter().map(|it| it.id));
    let outside = ids("fn f() -> T { if a + b { c } d }");
    let both = ids("fn f() -> T { if a + b { c } m!({ if a + b { c } }) }");
    assert!(both.len() > outside.len() && both.starts_with(&outside));
}

#[test]
fn the_middle_of_a_long_table_is_mutated_only_for_want_of_its_ends() {
    let counts = |length| {
        let code = format!("fn f() -> T {{ map![{}] }}", vec!["7"; length].join(", "));
        let constants = |stand_ins| {
            let mutants = super::mutated_by(stand_ins, code.clone()).unwrap().0.mutants;
            mutants.iter().filter(|it| it.operator == "constant").count()
        };
        [constants(false), constants(true)]
    };
    assert_eq!([counts(16), counts(17)], [[16, 0], [2, 15]]);
}
