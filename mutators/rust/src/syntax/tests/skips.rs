//! What gets no mutants, on which lines, and what only looks like it.

use expect_test::expect;

use super::gives;

#[test]
fn logging_is_skipped_unless_something_else_happens_too() {
    gives(
        "",
        expect![[r#"
            info_span!("a", b + c);
                {1} skipped: logging
            if a { info!("b"); debug!("c"); } d
                {1} skipped: logging
            if a { info!("b"); c; } d
                a -> true
                a -> false
                {1} skipped: logging
            if a { info!("b") } else { warn!("c") } d
                {1} skipped: logging
            if a { info!("b") } else { c } d
                a -> true
                a -> false
                {1} skipped: logging
            if let Err(e) = a { warn!("b") } d
                {1} skipped: logging
            if let Err(e) = save(a + b) { warn!("c") } d
                + -> -
                {1} skipped: logging
            if a { panic!("b"); } d
                a -> true
                a -> false
                {1} skipped: the wording of a panic or an error
            if a { panic!("b") } d
                a -> true
                a -> false
                {1} skipped: the wording of a panic or an error
            { info!("a") }; d
                {1} skipped: logging
            fn f() {⏎info!("a");⏎}⏎fn g() {}
                {1, 2, 3} skipped: logging
        "#]],
    );
}

#[test]
fn debugging_and_dead_ends_are_skipped() {
    gives(
        "",
        expect![[r#"
            if cfg!(debug_assertions) { a(); } b
                {1} skipped: debug assertion
            if cfg!(debug_assertions) { a + b } else { c }
                + -> -
                {1} skipped: no Rust inside the macro `cfg!`
            if cfg!(unix) { a(); } b
                a(); ->
                {1} skipped: no Rust inside the macro `cfg!`
            if a { unreachable!(); } b
                {1} skipped: a check for what cannot happen
            if a { b; unreachable!() } c
                a -> true
                a -> false
                {1} skipped: the wording of a panic or an error
            Vec::reserve(a, b + c); d
                {1} skipped: capacity hint
        "#]],
    );
}

#[test]
fn only_a_fixed_comparison_depends_on_the_platform() {
    gives(
        "",
        expect![[r#"
            usize::BITS == 64
                {1} skipped: depends on the platform
            size_of::<T>() >= n
                >= -> >
                >= -> <
            size_of::<T>() + N
                + -> -
            size_of::<T>() == m::n
                {1} skipped: depends on the platform
            size_of::<T>() == &N
                {1} skipped: depends on the platform
            size_of::<T>() == Some((-N, S { a: N }))
                {1} skipped: depends on the platform
            size_of::<T>() == g(N)
                == -> !=
            size_of::<T>() == N + n
                == -> !=
                + -> -
            size_of::<T>() == N.n()
                == -> !=
        "#]],
    );
}

#[test]
fn some_functions_and_constants_are_skipped_whole() {
    gives(
        "",
        expect![[r#"
            impl Debug for A { fn fmt() -> T { a + b } }
                {1} skipped: debug output
            impl Display for IoError { fn fmt() -> T { a + b } }
                {1} skipped: the wording of a panic or an error
            impl Display for Fail { fn fmt() -> T { a + b } } impl std::error::Error for Fail {}
                {1} skipped: the wording of a panic or an error
            impl Display for A { fn fmt() -> T { a + b } }
                + -> -
            impl Error for A { fn description() -> T { a + b } }
                {1} skipped: the wording of a panic or an error
            impl A { fn size_hint() -> T { a + b } }
                + -> -
            const _: T = a + b;
                {1} skipped: compile-time assertion
            const HELP_WIDTH: u8 = 1; const NAME: &str = "a";
                1 -> 2
                "a" -> ""
            #[automatically_derived]⏎impl A { fn f() -> T { a + b } }⏎fn g() {}
                + -> -
                {1, 2} skipped: generated code
        "#]],
    );
}

#[test]
fn only_the_strings_of_an_error_are_its_wording() {
    gives(
        "",
        expect![[r#"
            (IoError { a: "b" }, Other { a: "c" })
                "c" -> ""
                {1} skipped: the wording of a panic or an error
            io::ParseError::new("a", 1)
                1 -> 2
                {1} skipped: the wording of a panic or an error
            (parse_err("a"), err("b"), errors("c"))
                "c" -> ""
                {1} skipped: the wording of a panic or an error
            "a".parse().expect("b")
                "a" -> ""
                {1} skipped: the wording of a panic or an error
            format!("a", b + c)
                + -> -
                {1} skipped: format string
            write!(f, "a", n = b)
                {1} skipped: format string
            assert!(a, b + c);
                {1} skipped: the wording of a panic or an error
        "#]],
    );
}

#[test]
fn a_variable_is_a_hint_only_if_that_is_all_its_use() {
    gives(
        "",
        expect![[r#"
            let n = a + b; (Vec::with_capacity(n), n)
                + -> -
                {1} skipped: capacity hint
            let n = a + b; g(n)
                + -> -
            let n = a + b; S { v: Vec::with_capacity(n) }
                {1} skipped: capacity hint
            ([0; N], [1; N])
                1 -> 2
                {1} skipped: buffer
        "#]],
    );
}

#[test]
fn only_the_ends_of_a_long_table_are_mutated() {
    gives(
        "",
        expect![[r#"
            [1, 2, A, A, A, A, A, A, A, A, A, A, A, A, 15, 16]
                1 -> 2
                2 -> 3
                15 -> 16
                16 -> 17
            [1, 2, A, A, A, A, A, A, a + b, A, A, A, A, A, A, 16, 17]
                1 -> 2
                + -> -
                17 -> 18
                {1} skipped: inside a long table
        "#]],
    );
}

#[test]
fn test_code_is_skipped_wherever_it_stands() {
    gives(
        "",
        expect![[r#"
            #[cfg(test)] mod m { const A: u8 = 1; }
                {1} skipped: test code
            #[cfg(test)] struct A;
                {1} skipped: test code
            #[cfg(test)] use a;
                {1} skipped: test code
            #[cfg(test)] trait A { fn f() -> T { 1 } }
                {1} skipped: test code
            mod m {⏎#![cfg(test)]⏎}
                {1, 2, 3} skipped: test code
            #[cfg(not(any(unix, not(test))))] const A: u8 = 1;
                {1} skipped: test code
            #[cfg(all(unix, windows))] const A: u8 = 1;
                1 -> 2
            #[cfg(not())] const A: u8 = 1; #[cfg()] const B: u8 = 2;
                1 -> 2
                2 -> 3
            impl A { #[cfg(test)] fn f() -> T { 1 } #[cfg(test)] const B: u8 = 1; }
                {1} skipped: test code
            trait A { #[cfg(test)] fn f() -> T { 1 } #[cfg(test)] const B: u8 = 1; }
                {1} skipped: test code
            g(#[cfg(test)] 1)
                {1} skipped: test code
            match a { #[cfg(test)] A => 1, _ => b }
                {1} skipped: test code
        "#]],
    );
}

#[test]
fn a_name_alone_excuses_nothing() {
    gives(
        "arithmetic statement result string",
        expect![[r#"
            macro_rules! warn { ($a:expr) => { $a.push(b) } } fn f() -> T { warn!(c + d); log::warn!(e + g); h }
                warn!(c + d); ->
                + -> -
            macro_rules! warn { ($($a:tt)*) => { #[cfg(b)] log::warn!($($a)*); } } fn f() -> T { warn!(c + d); e }
            info!("{}", a.push(b + c)); info!("{}", d.len() + e); info!("{:?}", g.iter().next()); h
                info!("{}", a.push(b + c)); ->
                + -> -
            fn bump(&mut self, a: A) -> T {} fn f() -> T { debug!("{}", bump(b + c)); d }
                debug!("{}", bump(b + c)); ->
                + -> -
            if a.send(b + c).is_err() { warn!("d") } if e + g > h { warn!("i") } j
                if a.send(b + c).is_err() { warn!("d") } -> {}
                + -> -
            fn reserve(a: A) -> T {} fn f() -> T { b.reserve(c + d); Lru::with_capacity(e + g); Vec::with_capacity(h + i) }
                b.reserve(c + d); ->
                + -> -
                Lru::with_capacity(e + g); ->
                + -> -
            a.reserve(b + c); let d = dbg!(e + g); task.abort(); abort(); d
                + -> -
                task.abort(); ->
            impl Iterator for A { fn size_hint() -> T { a + b } } impl ExactSizeIterator for A {} impl Iterator for B { fn size_hint() -> T { c - d } }
                + -> -
            impl Debug for A { fn fmt(f: F) -> fmt::Result { f.debug_struct("A").field("pin", &"***").finish() } } struct A { pin: u8 }
                f.debug_struct("A").field("pin", &"***").finish() -> Ok(())
                "***" -> self.pin
            impl Debug for A { fn fmt(f: F) -> fmt::Result { f.write_str("A") } } struct A { api_key: u8 }
                f.write_str("A") -> Ok(())
            fn expect(&self, a: A) -> T {} fn f() -> T { self.expect("("); b().expect("c"); Err(d == "e") }
                self.expect("("); ->
                "(" -> ""
                b().expect("c"); ->
                "e" -> ""
            const HELP_URL: &str = "a"; const _: () = { impl A { fn b() -> T { c + d } } };
                "a" -> ""
                + -> -
        "#]],
    );
}

#[test]
fn help_and_messages_and_sizes_are_skipped_and_the_logic_beside_them_is_not() {
    gives(
        "arithmetic comparison condition string statement",
        expect![[r#"
            Arg::new("a").long("b").help("c").value_name("D")
                "a" -> ""
                "b" -> ""
            page.help("c")
                "c" -> ""
            let a = if b > c { "d" } else { "e" }; warn!("{a}"); g
            let a = if b > c { "d" } else { "e" }; warn!("{a}"); a
                b > c -> true
                b > c -> false
                > -> >=
                > -> <=
                "d" -> ""
                "e" -> ""
            let a = b + c; let d = a * e; Vec::with_capacity(d)
            let a = b + c; let d = a * e; (Vec::with_capacity(d), a)
                + -> -
            if a.len() > u32::MAX as usize { return b; } if a.len() > u8::MAX as usize { return b; } c
                a.len() > u8::MAX as usize -> true
                a.len() > u8::MAX as usize -> false
                > -> >=
                > -> <=
            if cfg!(windows) && a > b { c } else { d - e }
                - -> +
            if cfg!(unix) && a > b { c } else { d }
                > -> >=
                > -> <=
            env::consts::OS == "windows"
            println!(); println!("a"); b
                println!("a"); ->
        "#]],
    );
}
