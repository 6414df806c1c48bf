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
