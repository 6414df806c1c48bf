//! What would put back the code that a change removes or moves.

use expect_test::expect;
use mutate_compare::{Side, View};

use crate::{Case, check};

/// Each file with one restore.
fn restored(view: View<'_>, case: &Case) -> Vec<String> {
    let mut all = Vec::from_iter(view.restores());
    all.sort_by(|a, b| a.0.cmp(&b.0));
    let each = all.iter().flat_map(|(path, restores)| restores.iter().map(move |it| (path, it)));
    each.map(|(path, it)| {
        String::from_utf8(it.proposal.edit.apply(case.file(Side::Head, path).bytes())).unwrap()
    })
    .collect()
}

/// What each restore's id is made from, and what a language needs to give it a switch.
fn described(view: View<'_>, _: &Case) -> Vec<String> {
    let line = |it: mutate_core::Restore| {
        let (id, place) =
            (it.proposal.identity, if it.is_declaration { "declares" } else { "runs" });
        format!(
            "{} in {} ({:?}), at {}, {place} {:?}",
            id.change, id.item, it.proposal.function, it.proposal.at, it.statement
        )
    };
    view.restores().into_values().flatten().map(line).collect()
}

#[test]
fn a_restore_is_known_by_its_words_and_its_item() {
    check(
        "app/a.rb",
        expect![[r#"
            class A; def b; check!(1, 2); c; end; end =>> class A; def b; c; end; end
                restore check ! ( 1 2 ) in A#b (Some("A#b")), at 16, runs Some("check!(1, 2)")
            class A␍⏎  validates :b,␍⏎    c: "d␍⏎"␍⏎end =>> class A␍⏎end
                restore validates : b c : "d⏎" in A (Some("A")), at 9, declares Some("validates :b,\r\n    c: \"d\r\n\"")
            def a; b = c; raise if b; d; end =>> def a; d; end
                restore b = c raise if b in a (Some("a")), at 7, runs None
            def a; if b then c end; end =>> def a; c; end
                restore if b then end in a (Some("a")), at 7, runs None
            def a; raise unless b; c.save!; d; end =>> def a; c.save!; raise unless b; d; end
                restore the place of raise unless b in a (Some("a")), at 7, runs None
            class A; private; def b = 1; end =>> class A; def b = 1; private; end
                restore the place of  in #b A (Some("A#b")), at 9, declares None
        "#]],
        described,
    );
}

#[test]
fn it_goes_back_in_the_layout_that_the_file_has() {
    check(
        "app/a.rb",
        expect![[r#"
            def a⏎  b!⏎⏎⏎  c⏎end =>> def a⏎⏎⏎  c⏎end
                def a⏎  b!⏎⏎⏎  c⏎end
            def a⏎  x⏎⏎  b!⏎⏎  c⏎end =>> def a⏎  x⏎⏎⏎  c⏎end
                def a⏎  x⏎⏎  b!⏎⏎  c⏎end
            def a⏎  x⏎  b!⏎⏎  c⏎end =>> def a⏎  x⏎  c⏎end
                def a⏎  x⏎  b!⏎  c⏎end
            b!⏎⏎c =>> ⏎c
                b!⏎⏎c
            a⏎b! =>> a
                a⏎b!;
            a⏎b!⏎ =>> a⏎
                a⏎b!⏎
            def a; x; b!; c; end =>> def a; x; c; end
                def a; x; b!; c; end
            def a = x { b!; c } =>> def a = x { c }
                def a = x { b!; c }
            def a⏎  b!(1,⏎    2)⏎  c⏎end =>> def a␍⏎  c␍⏎end
                def a␍⏎  b!(1,␍⏎    2)␍⏎  c␍⏎end
            class A⏎  def b = 1⏎  validates :c⏎  def d = 2⏎end =>> class A⏎  def b = 1⏎  def d = 2⏎end
                class A⏎  def b = 1⏎  validates :c⏎  def d = 2⏎end
            class A⏎  validates :c⏎  def d = 2⏎end =>> class A⏎  def d = 2⏎end
                class A⏎  validates :c⏎  def d = 2⏎end
            def a(b); c!(b); d(b); end =>> def a(e); d(e); end
                def a(e); c!(e); d(e); end
            def a(b); x = b; y = 1; z = f(x); raise if z; d; end =>> def a(b); d; end
                def a(b); x = b; z = f(x); raise if z; d; end
            def a(b); x = b; e; raise if x; d; end =>> def a(b); e; d; end
        "#]],
        restored,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn a() {⏎    b();⏎    #[cfg(unix)]⏎    c();⏎} =>> fn a() {⏎    #[cfg(unix)]⏎    c();⏎}
                fn a() {⏎    b();⏎    #[cfg(unix)]⏎    c();⏎}
            fn a() { b(); pub fn c() {} d(); } =>> fn a() { pub fn c() {} d(); }
                fn a() { b(); pub fn c() {} d(); }
            fn a() { if x { y(); } b(); c(); } =>> fn a() { if x { y(); } c(); }
                fn a() { if x { y(); } b(); c(); }
        "#]],
        restored,
    );
    check(
        "app/views/a.erb",
        expect![[r#"
            <p>⏎  <% authorize! %>⏎  <%= b %>⏎</p> =>> <p>⏎  <%= b %>⏎</p>
            <% if a %><%= b %><% end %><%= c %> =>> <%= c %>
            <% raise if a %><%= c %> =>> <%= c %>
                <% raise if a %>⏎<%= c %>
            <% if a %>⏎  <%= b %>⏎  <%= c(1,⏎  2) %>⏎<% end %> =>> <% if a %>⏎  <%= b %>⏎<% end %>⏎<%= c(1,⏎2) %>
                <% if a %>⏎  <%= b %>⏎  <%= c(1,⏎  2) %>⏎<% end %>⏎
        "#]],
        restored,
    );
}

#[test]
fn what_still_runs_elsewhere_needs_none() {
    check(
        "app/a.rb",
        expect![[r#"
            def a; check!(b, c); d; end =>> def a; e; d; end; def e; verify(b) && check!(c); end
            def a; check!(b, c); d; end =>> def a; e; d; end; def e; other!(b); end
                def a; check!(b, c); e; d; end; def e; other!(b); end
            def a; x; check!(b, c, f, g); d; end =>> def a; x(check!(b, c)); d; end
            def a; x; check!(b, c, f, g); d; end =>> def a; x(check!(b)); d; end
            def a(u); x; check!(u); d; end =>> def a(u); e(u); d; end; def e(v); x; check!(v, 1); end
            class A; def a; b; end; private; def b; check!; c; end; end =>> class A; def a; check!; b; end; private; def b; c; end; end
            class A; def a; b; end; def d; b; end; private; def b; check!; c; end; end =>> class A; def a; check!; b; end; def d; b; end; private; def b; c; end; end
                class A; def a; check!; b; end; def d; b; end; private; def b; check!; c; end; end
            class A; def a; b; end; def b; check!; c; end; end =>> class A; def a; check!; b; end; def b; c; end; end
                class A; def a; check!; b; end; def b; check!; c; end; end
            class A; def a; check!; c; end; end =>> class A; before_action :check!; def a; c; end; end
            class A; def a; check!(:b); c; end; end =>> class A; before_action(only: :a) { check!(:b) }; def a; c; end; end
            class A; def a; check!(:b); c; end; def d; end; end =>> class A; before_action(only: :d) { check!(:b) }; def a; c; end; def d; end; end
                class A; before_action(only: :d) { check!(:b) }; def a; check!(:b); c; end; def d; end; end
            class A; def a; check!(:b); c; end; end =>> class A; before_action(except: :a) { check!(:b) }; def a; c; end; end
                class A; before_action(except: :a) { check!(:b) }; def a; check!(:b); c; end; end
            class A < B; def a; check!(:b); c; end; end ## app/b.rb: class B; end =>> class A < B; def a; c; end; end ## app/b.rb: class B; before_action { check!(:b) }; end
            class A; validates :b, c: true; end =>> class A; include D; end ## app/d.rb: module D; included { validates :b, c: true }; end
            class A; validates :b, c: true; end =>> class A; end ## app/d.rb: module D; included { validates :b, c: true }; end
                class A; validates :b, c: true; end
            Mime.register(:b, :c)⏎d =>> d ## app/e.rb: def e = Mime.register(:b, :c)
            Mime.register(:b, :c)⏎d =>> d ## test/e.rb: def e = Mime.register(:b, :c)
                Mime.register(:b, :c)⏎d
            class A; Mime.register(:b); end =>> class A; end ## app/e.rb: Mime.register(:b)
            def a; Mime.register(:b); c; end =>> def a; c; end ## app/e.rb: Mime.register(:b)
                def a; Mime.register(:b); c; end
            def a; check!(b); c; end =>> def a; Z.e; c; end ## app/z.rb: class Z; def self.e = check!(b, 1); end
            def a; x; check!(b); c; end =>> def a; Y.e; x; c; end ## app/z.rb: class Z; def self.e = check!(b, 1); end
                def a; Y.e; x; check!(b); c; end
            def a; x; check!(b); c; end =>> def a; e; x; c; end =>> app/z.rb: def e = check!(b)
                def a; e; x; check!(b); c; end
            def a; if x then y end; z; check!(b); c; end =>> def a; if x then y; check!(b, 1) end; z; c; end
                def a; if x then y;  end; z; check!(b, 1); c; end
        "#]],
        restored,
    );
}

#[test]
fn what_names_something_that_is_gone_needs_none() {
    check(
        "app/a.rb",
        expect![[r#"
            def a; b!; c; end; def b!; end =>> def a; c; end
            def a; b!; c; end; def b!; end =>> def a; c; end; def b!; end
                def a; b!; c; end; def b!; end
            def a; tell(Mailer); c; end; def d = Mailer.e =>> def a; c; end; def d = 1
            def a; tell(Mailer); c; end; def d = Mailer.e =>> def a; c; end; def d = 1 =>> app/m.rb: class Mailer; end
                def a; tell(Mailer); c; end; def d = 1
            def a; tell(Mailer); c; end; def d = Mailer.e =>> def a; c; end; def d = 1 =>> test/m.rb: Mailer.e
            def a; tell(Mailer); c; end ## test/a.rb: Mailer.e =>> def a; c; end ## test/a.rb: 1
                def a; tell(Mailer); c; end
            def a; tell(404); c; end; def d = 404 =>> def a; c; end; def d = 1
                def a; tell(404); c; end; def d = 1
            def a; tell(M); c; end; def d; tell(M); e; end =>> def a; c; end; def d; e; end
                def a; tell(M); c; end; def d; e; end
                def a; c; end; def d; tell(M); e; end
            class A; before_action :b, only: [:c, :d]; def c; end; def d; end; end =>> class A; def d; end; end
            class A; before_action :b, only: :c; def c; end; end =>> class A; def c; end; end
                class A; before_action :b, only: :c; def c; end; end
        "#]],
        restored,
    );
}

#[test]
fn an_inclusion_comes_back_if_it_does_more_than_offer_functions() {
    check(
        "app/a.rb",
        expect![[r#"
            class A; include B; def c = 1; end =>> class A; def c = 1; end =>> app/b.rb: module B; def d = 2; end
            class A; include B; def c = d(1); end =>> class A; def c = d(1); end =>> app/b.rb: module B; def d(e) = 2; end
                class A; include B; def c = d(1); end
            class A < P; include B; end =>> class A < P; end =>> app/b.rb: module B; def d = 2; end ## app/p.rb: class P; def d = 1; end
                class A < P; include B; end
            class A; include BigB; end =>> class A; end =>> app/big_b.rb: module BigB; validates :d; end
                class A; include BigB; end
            class A; include B; end =>> class A; end =>> app/b.rb: module B; include C; end ## app/c.rb: module C; validates :d; end
                class A; include B; end
            class A; include B; end =>> class A; end =>> app/b.rb: module B; D = 1; end
            class A; def b = 1; private; def c = 2; end =>> class A; def b = 1; def c = 2; end
                class A; def b = 1; private; def c = 2; end
            class A; def b = 1; private; def c = 2; end =>> class A; def b = 1; end
            class A; private; def c = 2; end =>> class A; end; class D; def c = 2; end
        "#]],
        restored,
    );
}

#[test]
fn a_step_that_another_replaces_comes_back_only_if_it_was_a_rule() {
    check(
        "app/a.rb",
        expect![[r#"
            def a; x; b(1); c; end =>> def a; x; d(2); c; end
            def a; x; raise E unless b; c; end =>> def a; x; d(2); c; end
                def a; x; raise E unless b; d(2); c; end
            def a; x; raise E unless b(1); c; end =>> def a; x; b(2, 3, 4, 5); c; end
            def a; x; raise E unless b; c; end =>> def a; x; fail F; c; end
            def a; x; raise E unless b; end =>> def a; x; d(2); end
            def a; x; raise E unless b; c; end =>> def a; x; y = 2; c; end
            class A; validates :b; end =>> class A; has_many :c; end
                class A; validates :b; has_many :c; end
            class A; validates :b; end =>> class A; include C; end
                class A; validates :b; include C; end
            def a; x; b(1); c; end =>> def a; x; logger.info(b(1)); c; end
            def a; x; b(1); c; end =>> def a; x; logger.info(2); c; end
                def a; x; b(1); logger.info(2); c; end
            def a; y = 1; b!; c; end =>> def a; c; y = 1; end
                def a; b!; c; y = 1; end
        "#]],
        restored,
    );
}

#[test]
fn a_guard_or_an_option_comes_back_by_itself() {
    check(
        "app/a.rb",
        expect![[r#"
            def a(b); c! if b; d(b); end =>> def a(e); c!; d(e); end
                def a(e); c! if e; d(e); end
            def a(b); c! if b; d; end =>> def a; c!; d; end
            def a; c! if b; c! if e; end =>> def a; c!; c! if e; end
                def a; c! if b; c! if e; end
            def a; unless b then c!; d! end; e; end =>> def a; c!; d!; e; end
                def a; unless b then c!; d! end; e; end
            def a; unless b then c!; d! end; e; end =>> def a; c!; e; end
            def a = b && c =>> def a = b
                def a = b && c
            def a = b && c =>> def a = c
                def a = b && c
            def a = where(b, c: 1, d: 2) =>> def a = where(b, c: 1)
                def a = where(b, c: 1, d: 2)
            def a = where(b, c: 1, d: 2) =>> def a = where(e, c: 1)
            def a; if b && c then d; e end; end =>> def a; if b then d; e; f; g; h end; end
                def a; if b && c then d; e; f; g; h end; end
            def a = b && c(1) =>> def a = b && e; def e = c(1)
        "#]],
        restored,
    );
}

#[test]
fn a_statement_goes_back_across_a_guard_that_stays() {
    check(
        "app/a.rb",
        expect![[r#"
            def a⏎  if b⏎    c!⏎  end⏎  d!⏎  e⏎end =>> def a⏎  if b⏎    c!⏎    d!⏎  end⏎  e⏎end
                def a⏎  if b⏎    c!⏎  end⏎  d!⏎  e⏎end
            def a⏎  if b⏎    x!⏎    c!⏎    d!⏎    e!⏎    y!⏎    z!⏎    w!⏎  end⏎end =>> def a⏎  c!⏎  d!⏎  if b⏎    x!⏎    e!⏎    y!⏎    z!⏎    w!⏎  end⏎end
                def a⏎  if b⏎    x!⏎    c!⏎  d!⏎    e!⏎    y!⏎    z!⏎    w!⏎  end⏎end
            def a⏎  if b⏎    x!⏎    y!⏎    c!⏎    d!⏎  end⏎  e⏎end =>> def a⏎  c!⏎  if b⏎    x!⏎    y!⏎  end⏎  d!⏎  e⏎end
                def a⏎  if b⏎    x!⏎    y!⏎    c!⏎  end⏎  d!⏎  e⏎end
                def a⏎  c!⏎  if b⏎    x!⏎    y!⏎    d!⏎  end⏎  e⏎end
            def a; if b then c!; d! end; e; end =>> def a; if b then c! end; d!; e; end
                def a; if b then c! ; d!; end; ; e; end
            def a; if b then c!; x = 1 end; e; end =>> def a; if b then c! end; x = 1; e; end
            def a; if b then c!; raise E end; e; end =>> def a; if b then c! end; raise E; e; end
            def a; if b then c!; return end; e; end =>> def a; if b then c! end; return; e; end
            def a; if b then c!; d! else e!; d! end; f; end =>> def a; if b then c! else e! end; d!; f; end
            def a; if b then c!; d! else e!; d! end; f; end =>> def a; if b then c!; d! else e! end; f; end
                def a; if b then c!; d! else e! ; d!; end; f; end
            def a; if b then c! else e! end; d!; f; end =>> def a; if b then c!; d! else e!; d! end; f; end
            def a; if b then c! else d! end; e; end =>> def a; if b then c! end; d!; e; end
            def a; if b then c!; d! end; e; end =>> def a; if x then c! end; d!; e; end
            def a; if b then c!; d! end; e; end =>> def a; if b then c! end; f; e; end; def f; d!; end
                def a; if b then c! ; f; end; ; e; end; def f; d!; end
        "#]],
        restored,
    );
}

#[test]
fn an_order_comes_back_only_where_one_statement_depends_on_the_other() {
    check(
        "app/a.rb",
        expect![[r#"
            def a(b); b = c; d(b); e; end =>> def a(b); d(b); b = c; e; end
                def a(b); b = c; d(b); ; e; end
            def a(b); d(b); b = c; e; end =>> def a(b); b = c; d(b); e; end
                def a(b); d(b); b = c; ; e; end
            def a(b); b = c; d(1); e; end =>> def a(b); d(1); b = c; e; end
            def a; c!; d!; e; end =>> def a; d!; c!; e; end
            def a; c.save!; raise unless b; d; end =>> def a; raise unless b; c.save!; d; end
            def a; raise unless b; x = 1; d; end =>> def a; x = 1; raise unless b; d; end
            def a; raise unless b; raise unless c; d; end =>> def a; raise unless c; raise unless b; d; end
            def a; raise unless b; x!; y!; z!; d; end =>> def a; x!; y!; raise unless b; z!; d; end
                def a; raise unless b; x!; y!; ; z!; d; end
            def a; raise unless b; x!; y!; d; end =>> def a; y!; x!; f; d; end; def f; raise unless b; end
                def a; f; y!; x!; ; d; end; def f; raise unless b; end
            def a; raise unless b.save!; x!; d; end =>> def a; x!; raise unless b.save!; d; end
            def a; raise unless b; logger.info 1; d; end =>> def a; logger.info 1; raise unless b; d; end
        "#]],
        restored,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn a(b: B) { check(b)?; b.c.push(1); d() } =>> fn a(b: B) { b.c.push(1); check(b)?; d() }
                fn a(b: B) { check(b)?; b.c.push(1);  d() }
            fn a(mut b: u8) { b += 1; c(b); d() } =>> fn a(mut b: u8) { c(b); b += 1; d() }
                fn a(mut b: u8) { b += 1; c(b);  d() }
        "#]],
        restored,
    );
}

#[test]
fn a_rule_goes_with_the_last_function_that_it_was_for() {
    check(
        "lib/a.rb",
        expect![[r##"
            class A⏎before_action :c, only: :d⏎def d = 1⏎def e = 2⏎def c = 3⏎end =>> class A⏎def e = 2⏎def c = 3⏎end =>> lib/b.rb: def d = 1
            class A⏎before_action :c, only: %i[d e]⏎def d = 1⏎def e = 2⏎def c = 3⏎end =>> class A⏎def e = 2⏎def c = 3⏎def z = d⏎end
            def f(a, b)⏎check(b)⏎a⏎end⏎def g(b) = b =>> def f(a)⏎a⏎end⏎def g(b) = b
            class A⏎def f(a)⏎c! if ok?⏎a⏎end⏎def ok? = 1⏎end =>> class A⏎def f(a)⏎a⏎end⏎end =>> lib/b.rb: def g = ok?
            class A⏎def f(a)⏎a.v = 1⏎a⏎end⏎def v=(x)⏎end⏎end =>> class A⏎def f(a)⏎a⏎end⏎end =>> lib/b.rb: def g = v
            class A⏎def f(a, b)⏎c!(v2)⏎a⏎end⏎def v2 = 1⏎end =>> class A⏎def f(a, b)⏎a⏎end⏎end
            test/a_test.rb: def f(a)⏎c!(a)⏎a⏎end =>> test/a_test.rb: def f(a)⏎a⏎end
            vendor/a.rb: def f(a)⏎c!(a)⏎a⏎end =>> vendor/a.rb: def f(a)⏎a⏎end
        "##]],
        restored,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn f(a: u8) { g(a); h(a); } =>> #[cfg(test)] fn f(a: u8) { h(a); }
            fn f() { g(1); h(); }⏎#[test] fn t() { g(2); } =>> fn f() { h(); }
                fn f() { g(1); h(); }
        "#]],
        restored,
    );
}

#[test]
fn a_function_that_was_hidden_is_hidden_again() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def e = 1⏎private⏎def g = 2⏎end =>> class A⏎def e = 1⏎def g = 2⏎end
                class A⏎def e = 1⏎private⏎def g = 2⏎end
            class A⏎def e = 1⏎private⏎def g = 2⏎end =>> class A⏎def e = 1⏎def g = 2⏎private :g⏎end
            class A⏎private⏎protected⏎def g = 2⏎end =>> class A⏎protected⏎def g = 2⏎end
            class A⏎private⏎X = 1⏎end =>> class A⏎X = 1⏎end
            class A⏎private⏎def g = 2⏎def h = 3⏎end =>> class A⏎def g = 2⏎private⏎def h = 3⏎end
                class A⏎private⏎def g = 2⏎def h = 3⏎end
            class A⏎x 1⏎protected⏎def e = 1⏎private⏎y 2⏎def g = 2⏎def h = 3⏎end =>> class A⏎x 1⏎def g = 2⏎protected⏎def e = 1⏎private⏎y 2⏎def h = 3⏎end
                class A⏎x 1⏎protected⏎def e = 1⏎private⏎def g = 2⏎y 2⏎def h = 3⏎end
            class A⏎private⏎def h = 3⏎def g = 2⏎end =>> class A⏎private⏎def h = 3⏎public⏎def g = 2⏎end
            class A⏎def g = 2⏎private⏎def h = 3⏎end =>> class A⏎def g = 2⏎private⏎def h = 4⏎end
            class A⏎private⏎def h = 3⏎def g = 2⏎end =>> class A⏎def g = 2⏎private :g⏎private⏎def h = 3⏎end
            class A⏎def d = 0⏎def e = 1⏎check :x⏎def g = 2⏎end =>> class A⏎def d = 0⏎def e = 1⏎def g = 2⏎end
                class A⏎def d = 0⏎def e = 1⏎check :x⏎def g = 2⏎end
        "#]],
        restored,
    );
}

#[test]
fn a_condition_comes_back_in_the_form_that_it_had() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f(a, b)⏎if a.b?⏎c!⏎end⏎d!⏎end⏎end =>> class A⏎def f(a, b)⏎d!⏎end⏎end
                class A⏎def f(a, b)⏎if a.b?⏎c!⏎end⏎d!⏎end⏎end
            class A⏎def f(a, b)⏎c! if a.b?⏎d!⏎end⏎end =>> class A⏎def f(a, b)⏎c!⏎d!⏎end⏎end
                class A⏎def f(a, b)⏎c! if a.b?⏎d!⏎end⏎end
            class A⏎def f(a, b)⏎c!(1)   if a.b? # why⏎d!⏎end⏎end =>> class A⏎def f(a, b)⏎c!(1) # how⏎d!⏎end⏎end
                class A⏎def f(a, b)⏎c!(1)   if a.b? # how⏎d!⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎if a.b?⏎c!⏎d!⏎end⏎e!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎c!⏎d!⏎e!⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎if a.b?⏎c!⏎d!⏎end⏎e!⏎end⏎end
            class A⏎def f(a, b)⏎if a.b?⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎c!⏎d!⏎if a.b?⏎e!⏎end⏎g!⏎end⏎end
                class A⏎def f(a, b)⏎if a.b?⏎c!⏎d!⏎e!⏎end⏎g!⏎end⏎end
            class A⏎def f(a, b)⏎x do⏎c!⏎end⏎d!⏎end⏎end =>> class A⏎def f(a, b)⏎c!⏎d!⏎end⏎end
            class A⏎def f(a, b)⏎c! if a && b⏎end⏎end =>> class A⏎def f(a, b)⏎c! if b⏎end⏎end
                class A⏎def f(a, b)⏎c! if a && b⏎end⏎end
            class A⏎def f(a, b)⏎c! if a && b⏎end⏎end =>> class A⏎def f(a, b)⏎c! if a⏎end⏎end
                class A⏎def f(a, b)⏎c! if a && b⏎end⏎end
            class A⏎def f(a, b)⏎a.where(x: 1, y: 2).first⏎end⏎end =>> class A⏎def f(a, b)⏎a.where(y: 2).first⏎end⏎end
                class A⏎def f(a, b)⏎a.where(x: 1, y: 2).first⏎end⏎end
            class A⏎def f(a, b)⏎a.where(x: 1, y: 2).first⏎end⏎end =>> class A⏎def f(a, b)⏎a.where(x: 1).first⏎end⏎end
                class A⏎def f(a, b)⏎a.where(x: 1, y: 2).first⏎end⏎end
            class A⏎def f(a, b)⏎a.strip.downcase⏎end⏎end =>> class A⏎def f(a, b)⏎a.downcase⏎end⏎end
                class A⏎def f(a, b)⏎a.strip.downcase⏎end⏎end
            class A⏎def f(a, b)⏎a.strip.downcase⏎end⏎end =>> class A⏎def f(a, b)⏎a.strip⏎end⏎end
                class A⏎def f(a, b)⏎a.strip.downcase⏎end⏎end
            class A⏎def f(a, b)⏎if a && b⏎c!⏎else⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎c!⏎e!⏎else⏎d!⏎end⏎end⏎end
                class A⏎def f(a, b)⏎if a && b⏎c!⏎e!⏎else⏎d!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎a && (b; c)⏎end⏎end =>> class A⏎def f(a, b)⏎a⏎end⏎end
                class A⏎def f(a, b)⏎a && (b; c)⏎end⏎end
        "#]],
        restored,
    );
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f(a, b)⏎c! if a && b⏎end⏎end =>> class A⏎def f(a, b)⏎c! if a⏎end⏎end
                restore & & b in A#f (Some("A#f")), at 27, runs None
            class A⏎def f(a, b)⏎if a⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎d!⏎end⏎c!⏎end⏎end
                restore the place of c ! in A#f (Some("A#f")), at 25, runs None
        "#]],
        described,
    );
}

#[test]
fn statements_that_cross_a_guard_together_go_back_together() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f(a, b)⏎transaction do⏎z!⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎transaction do⏎z!⏎end⏎c!⏎d!⏎end⏎end
                class A⏎def f(a, b)⏎transaction do⏎z!⏎c!⏎d!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎transaction do⏎z!⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎d!⏎transaction do⏎z!⏎end⏎c!⏎end⏎end
                class A⏎def f(a, b)⏎d!⏎transaction do⏎z!⏎c!⏎end⏎end⏎end
                class A⏎def f(a, b)⏎transaction do⏎z!⏎d!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎transaction do⏎z!⏎c!⏎d!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎transaction do⏎z!⏎end⏎d!⏎c!⏎end⏎end
                class A⏎def f(a, b)⏎transaction do⏎z!⏎c!⏎end⏎d!⏎end⏎end
                class A⏎def f(a, b)⏎transaction do⏎z!⏎d!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎transaction do⏎z!⏎x = 1⏎c!(x)⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎transaction do⏎z!⏎end⏎x = 1⏎c!(x)⏎end⏎end
                class A⏎def f(a, b)⏎transaction do⏎z!⏎x = 1⏎c!(x)⏎end⏎end⏎end
            class A⏎def f(a, b)⏎raise E if b⏎if a⏎c!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎raise E if b⏎c!⏎end⏎end⏎end
                class A⏎def f(a, b)⏎raise E if b⏎if a⏎c!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎x = 1⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎end⏎x = 1⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎else⏎y!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎else⏎y!⏎c!⏎end⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎else⏎y!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎else⏎y!⏎w!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎else⏎y!⏎end⏎c!⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎else⏎y!⏎end⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎else⏎y!⏎w!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎else⏎y!⏎end⏎c!⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎else⏎y!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎return⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎return⏎else⏎y!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎else⏎return⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if b⏎z!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎c!⏎if a⏎z!⏎y!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if b⏎z!⏎y!⏎c!⏎end⏎end⏎end
            class A⏎def f(a, b)⏎a.each do⏎z!⏎c!⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎a.each do⏎z!⏎end⏎c!⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!(b)⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎end⏎g(b)⏎end⏎def g(b) = c!(b)⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎g(b)⏎end⏎end⏎def g(b) = c!(b)⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!(b)⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎end⏎g(b)⏎end⏎def g(x) = c!(x, 1)⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!(b)⏎end⏎g(b)⏎end⏎def g(x) = c!(x, 1)⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!(b)⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎end⏎x = c!(b, 1) + 2⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!(b)⏎end⏎x = c!(b, 1) + 2⏎end⏎end
            class A⏎def f(a, b)⏎if a⏎z!⏎c!(b, 1, 2)⏎end⏎end⏎end =>> class A⏎def f(a, b)⏎if a⏎z!⏎end⏎c!(b, 1, 2, 3)⏎end⏎end
                class A⏎def f(a, b)⏎if a⏎z!⏎c!(b, 1, 2, 3)⏎end⏎end⏎end
            class A⏎def f(a, b)⏎check!(a)⏎c!(b)⏎end⏎end =>> class A⏎def f(a, b)⏎c!(b)⏎check!(a)⏎end⏎end
                class A⏎def f(a, b)⏎check!(a)⏎c!(b)⏎end⏎end
            class A⏎def f(a, b)⏎validate(a)⏎c!(b)⏎end⏎end =>> class A⏎def f(a, b)⏎c!(b)⏎validate(a)⏎end⏎end
                class A⏎def f(a, b)⏎validate(a)⏎c!(b)⏎end⏎end
            class A⏎def f(a, b)⏎raise E unless a.save⏎c!(b)⏎end⏎end =>> class A⏎def f(a, b)⏎c!(b)⏎raise E unless a.save⏎end⏎end
            class A⏎def f(a, b)⏎note(a)⏎c!(b)⏎end⏎end =>> class A⏎def f(a, b)⏎c!(b)⏎note(a)⏎end⏎end
            class A⏎def f(a, b)⏎validate(a)⏎c!(b)⏎end⏎end =>> class A⏎def f(a, b)⏎g(a, b)⏎end⏎def g(a, b)⏎c!(b)⏎validate(a)⏎end⏎end
                class A⏎def f(a, b)⏎g(a, b)⏎end⏎def g(a, b)⏎validate(a)⏎c!(b)⏎end⏎end
            class A⏎def f(a, b)⏎x = a⏎b.each { |x| c(x) }⏎end⏎end =>> class A⏎def f(a, b)⏎b.each { |x| c(x) }⏎x = a⏎end⏎end
        "#]],
        restored,
    );
}

#[test]
fn code_is_written_anew_if_enough_of_its_names_are() {
    check(
        "lib/a.rb",
        expect![[r#"
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎x = [p, q, r]⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎x = [p, q]⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎x = [p, q]⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g⏎end⏎def g = [p, q, r]⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎a.g⏎end⏎def g = [p, q, r]⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g⏎end⏎def g = h⏎def i = 1⏎def h = [p, q, r]⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎end⏎hook p, q, r⏎end
                class A⏎def f(a, b)⏎z!⏎c!(p, q, r, s)⏎y!⏎end⏎hook p, q, r⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p, q, r)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎end⏎hook p, q, r⏎end
            class A⏎def f(a, b)⏎z!⏎c!(a, b)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g⏎end⏎def g = c!(@x, @y)⏎end
            class A⏎def f(a, b)⏎z!⏎c!(a, b)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎x = c!(@x, @y)⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎c!(a, b)⏎y!⏎x = c!(@x, @y)⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎a << b⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g(1, 2)⏎end⏎def g(a, b) = a + b⏎end
            class A⏎def f(a, b)⏎z!⏎a.each { |e| c!(e) }⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g⏎end⏎def g = @x.each { c!(it) }⏎end
            class A⏎def f(a, b)⏎z!⏎yield⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎yield⏎y!⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎return if true⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎x = 1⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎return if true⏎y!⏎x = 1⏎end⏎end
            class A⏎def f⏎z!⏎c!(p)⏎y!⏎end⏎def g = 1⏎end⏎class B⏎def g = 2⏎end =>> class A⏎def f⏎z!⏎y!⏎g⏎end⏎def g = 1⏎end⏎class B⏎def g = c!(p)⏎end
                class A⏎def f⏎z!⏎c!(p)⏎y!⏎g⏎end⏎def g = 1⏎end⏎class B⏎def g = c!(p)⏎end
            class A⏎def f⏎z!⏎c!(p)⏎y!⏎end⏎def g = 1⏎end⏎class B⏎def g = 2⏎end =>> class A⏎def f⏎z!⏎y!⏎x.g⏎end⏎def g = 1⏎end⏎class B⏎def g = c!(p)⏎end
            class A⏎def f(a, b)⏎z!⏎c!(p)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎y!⏎g⏎end⏎end ## test/a_test.rb: def g = c!(p)
                class A⏎def f(a, b)⏎z!⏎c!(p)⏎y!⏎g⏎end⏎end
            z!⏎x.c!(p)⏎y! =>> z!⏎y! ## lib/b.rb: def g = x.c!(p)
            z!⏎c!(p)⏎y! =>> z!⏎y! ## lib/b.rb: def g = c!(p)
            class A⏎def f(a, b)⏎z!⏎authorize(a)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎authorize(q.r(s, t), u, v, w)⏎x!⏎y!⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎authorize(a)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎log!(q)⏎raise E unless ok?(q)⏎y!⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎authorize(a, b)⏎y!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎logger.info(user: a, post: b)⏎y!⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎authorize(a, b)⏎logger.info(user: a, post: b)⏎y!⏎end⏎end
            class A⏎def f(a, b)⏎z!⏎c!(a)⏎y!⏎x!⏎end⏎end =>> class A⏎def f(a, b)⏎z!⏎x!⏎y!⏎end⏎end
                class A⏎def f(a, b)⏎z!⏎c!(a)⏎x!⏎y!⏎end⏎end
            class A⏎z :a⏎check :b⏎y :c⏎end =>> class A⏎z :a⏎def g = 1⏎y :c⏎end
                class A⏎z :a⏎check :b⏎def g = 1⏎y :c⏎end
        "#]],
        restored,
    );
}

#[test]
fn it_keeps_tabs_and_blank_lines_and_needs_no_separator_after_a_block() {
    check(
        "lib/a.rb",
        expect![[r#"
            def f⏎	z!⏎	c!⏎	⏎	y!⏎end =>> def f⏎	z!⏎	⏎	y!⏎end
                def f⏎	z!⏎	c!⏎	⏎	y!⏎end
            def f⏎  z!; c!⏎  y!⏎end =>> def f⏎  z!⏎  y!⏎end
                def f⏎  z!⏎  c!⏎  y!⏎end
            def f⏎if a⏎z!⏎c!⏎⏎y!⏎end⏎end =>> def f⏎if a⏎z!⏎⏎y!⏎end⏎c!⏎end
                def f⏎if a⏎z!⏎⏎c!⏎y!⏎end⏎end
        "#]],
        restored,
    );
    check(
        "src/a.rs",
        expect![[r#"
            fn f() { if a { z(); } g(); y(); } =>> fn f() { if a { z(); } y(); }
                fn f() { if a { z(); } g(); y(); }
        "#]],
        restored,
    );
}
