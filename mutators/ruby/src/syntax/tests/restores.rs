//! What a change only removed, put back. Each input is the base, `=>>`, and the file as it is now.

use expect_test::{Expect, expect};
use mutate_core::{Lines, RESTORE, Request, Source};

use super::{parse, table};

/// The file with each restore mutant, and `(edit)` if it has no switch.
fn check(path: &str, expected: Expect) {
    table(expected, |both| {
        let (before, now) = both.split_once(" =>> ").unwrap();
        let before = Some(Source::new(path, before));
        let request = Request {
            source: Source::new(path, now),
            lines: Lines::NONE,
            before,
            reversals: Vec::new(),
        };
        let found =
            parse::on_deep_stack(|| crate::syntax::answer(&request, &Default::default())).unwrap();
        let restores = found.proposals.iter().filter(|it| it.operator == RESTORE);
        let restored = |it: &mutate_core::Proposal| {
            String::from_utf8(it.edit.apply(now.as_bytes())).unwrap()
                + if it.switch.is_some() { "" } else { " (edit)" }
        };
        restores.map(restored).collect()
    });
}

#[test]
fn removed_checks_and_effects_come_back_where_they_were() {
    check(
        "app/a.rb",
        expect![[r#"
            def a⏎  return if b⏎⏎  c⏎end =>> def a⏎⏎  c⏎end
                def a⏎  return if b⏎⏎  c⏎end
            def a⏎  authorize b⏎  c(1)⏎end =>> def a␍⏎  # authorize b␍⏎  c(2)␍⏎end
                def a␍⏎  # authorize b␍⏎  authorize b␍⏎  c(2)␍⏎end
            def a⏎  b = c⏎  raise if b⏎  d⏎end =>> def a⏎  d⏎end
                def a⏎  b = c⏎  raise if b⏎  d⏎end (edit)
            def a⏎  b⏎  c!⏎end =>> def a⏎  b⏎end
                def a⏎  b⏎  c!⏎end (edit)
            class A⏎  include B⏎  validates :c⏎end =>> class A⏎end
                class A⏎  validates :c⏎end
            def a; if b then c; d else e end; end =>> def a; if b then c else e end; end
                def a; if b then c ; d; else e end; end (edit)
            def a; b; c; end; def d; end =>> def d; end; def a; c; end
                def d; end; def a; b; c; end
            def a; b if c; end =>> def a; b; end
                def a; b if c; end (edit)
            def a⏎  if b⏎    c⏎    d⏎  end⏎end =>> def a⏎  c⏎  d⏎end
                def a⏎  if b⏎    c⏎    d⏎  end⏎end (edit)
            class A; ruby2_keywords(:b) if c; self.d += e; def f = g || nil; end =>> class A; def f = g; end
            def a = b && c && d =>> def a = b && d
                def a = b && c && d (edit)
            def a = B.where(c: 1, d: 2).order(:e) =>> def a = B.where(d: 2).order(:e)
                def a = B.where(c: 1, d: 2).order(:e) (edit)
            def a = b⏎  .where(c: 1)⏎  .first =>> def a = b⏎  .first
                def a = b⏎  .where(c: 1)⏎  .first (edit)
            class A; validates :b, c: true, d: true; end =>> class A; validates :b, c: true; end
                class A; validates :b, c: true, d: true; end (edit)
            class A; B = %w[c d e].freeze; end =>> class A; B = %w[c e].freeze; end
                class A; B = %w[c d e].freeze; end (edit)
            def a = params.permit(:b, :admin) =>> def a = params.permit(:b)
                def a = params.permit(:b, :admin) (edit)
            class A; before_action :b, only: [:c, :d]; end =>> class A; before_action :b, only: [:c]; end
                class A; before_action :b, only: [:c, :d]; end (edit)
        "#]],
    );
    check(
        "app/views/a.erb",
        expect![[r#"
            <% if a %>⏎  <b><%= c %></b>⏎<% end %>⏎d =>> <b><%= c %></b>⏎d
                <% if a %>⏎  <b><%= c %></b>⏎<% end %>⏎d (edit)
            <%= a if b %><%= c %> =>> <%= a %>
                <%= a if b %> (edit)
        "#]],
    );
}

#[test]
fn what_was_replaced_or_is_needless_or_cannot_stand_does_not() {
    check(
        "app/a.rb",
        expect![[r#"
        def a; b(1); c; end =>> def a; d = e; c; end
        def a; logger.info 1; sleep 1; b = 2; c; end =>> def a; c; end
        def a(b); c(b); d; end =>> def a; d; end
        def a; b; end; def c; end =>> def c; end
        def a; if b then c else d end; end =>> def a; if b then c end; end
        def a; b( =>> def a; end
        class A; before_action :b, only: :c; def c; end; end =>> class A; end; class D; end
    "#]],
    );
    check(
        "config/a.rb",
        expect![[r#"
        config.a = 1; b :c =>> d
    "#]],
    );
}

#[test]
fn an_access_a_guard_and_an_order_come_back_too() {
    check(
        "app/a.rb",
        expect![[r#"
            class A⏎  private⏎  def b = 1⏎  def c = 2⏎end =>> class A⏎  def b = 1⏎  private⏎  def c = 2⏎end
                class A⏎  private⏎  def b = 1⏎  def c = 2⏎end (edit)
            def a⏎  if b⏎    c!⏎    d!⏎  end⏎end =>> def a⏎  if b⏎    c!⏎  end⏎  d!⏎end
                def a⏎  if b⏎    c!⏎    d!⏎  end⏎end (edit)
            def a⏎  raise unless b⏎  c.save!⏎  d⏎end =>> def a⏎  c.save!⏎  raise unless b⏎  d⏎end
                def a⏎  raise unless b⏎  c.save!⏎  d⏎end (edit)
            def a⏎  b = 1⏎  c = 2⏎  b + c⏎end =>> def a⏎  c = 2⏎  b = 1⏎  b + c⏎end
            def a⏎  check!⏎  d⏎end =>> def a⏎  b⏎  d⏎end⏎def b⏎  check!⏎end
            class A⏎  before_action :b, only: :c, if: :d⏎end =>> class A⏎  before_action :b, only: :c⏎end
                class A⏎  before_action :b, only: :c, if: :d⏎end (edit)
        "#]],
    );
}
