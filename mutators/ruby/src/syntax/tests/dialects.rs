//! Templates, settings and tasks, and code that is only named as if it were needless.

use expect_test::{Expect, expect};
use mutate_core::{Lines, Request, SkipKind, Source};
use mutate_external::protocol::OwnMethods;

use super::{parse, subject_of, table};

/// Each mutant, with `(edit)` if it has no switch, and each line of logic that is passed over.
fn check(path: &str, expected: Expect) {
    let own = [("fail", false), ("error", false), ("capture", true), ("gem", false)];
    let own = OwnMethods::from(own.map(|(name, acts)| (name.to_owned(), acts)));
    table(expected, |text| {
        let request = Request::new(Source::new(path, text), Lines::All);
        let found = match parse::on_deep_stack(|| crate::syntax::mutations_of(&request, &own)) {
            Ok(found) => found,
            Err(error) => return vec![format!("line {} does not parse", error.line)],
        };
        let left = found.skipped.iter().filter(|it| {
            it.kind == SkipKind::Logic && !it.lines.is_empty() && !it.why.starts_with("no operator")
        });
        let left: Vec<_> = left.map(|skip| format!("{:?} {}", skip.lines, skip.why)).collect();
        let mutants = subject_of(request.source, found).mutants.into_iter();
        let describe = |it: mutate_core::Mutant| {
            format!(
                "{} -> {}{}",
                &text[it.edit.range],
                it.edit.replacement,
                if it.switch.is_some() { "" } else { " (edit)" }
            )
        };
        mutants.map(describe).chain(left).collect()
    });
}

#[test]
fn erb_has_the_mutants_of_its_ruby_at_its_own_bytes() {
    check(
        "app/views/a.html.erb",
        expect![[r#"
            é<%= a %>␍⏎<%== b.c -%><%# d + 1 %><%% e + 1 %><% # f + 1 %>
                a -> nil
                b.c -> nil
            <% if a == "b" %>c<% elsif d %>e<% end %>
                a == "b" -> true
                a == "b" -> false
                == -> !=
                "b" -> ""
                d -> true
                d -> false
            <% a.each do |b| %>⏎<%= link_to "c", b, class: "d", size: 3 %>⏎<% end %>
                a.each do |b| %>⏎<%= link_to "c", b, class: "d", size: 3 %>⏎<% end -> nil
                link_to "c", b, class: "d", size: 3 -> nil
            <%= form_with do |f| %><%= f.label :a %><%= t(".b") %><%= t(c) %><% end %>
                form_with do |f| %><%= f.label :a %><%= t(".b") %><%= t(c) %><% end -> nil
                t(c) -> nil
            <% case a %>⏎<% when 1 %><%= yield %><% end %>
                1 -> ->(_) { false }
                yield -> nil
            <%= a.first(3) if b %>
                first -> last
                3 -> 4
                b -> true
                b -> false
            ⏎<% if a %>
                line 2 does not parse
        "#]],
    );
    check(
        "app/assets/a.js.erb",
        expect![[r#"
            <%= a %>
                a -> nil (edit)
        "#]],
    );
    check(
        "lib/report.erb",
        expect![[r#"
            [% if a %]⏎<% end %>
                {1, 2} does not read as Ruby
        "#]],
    );
}

#[test]
fn erb_that_any_engine_accepts_is_read() {
    check(
        "app/views/a.html.erb",
        expect![[r#"
            <%⏎=begin %>⏎<%= a %><% if %>⏎<%⏎=end %>⏎<%= b %>
                b -> nil
            c <%␍⏎=begin%>␍⏎<%= a %>␍⏎<%-␍⏎=end -%>␍⏎<%= b %>
                b -> nil
            <% if a && %>⏎<% b %>⏎<% end %>
                a -> true
                && -> || (edit)
                b -> true
            <% a = <<~B⏎c⏎B%>⏎<%= a %>
                a -> nil
            <%= a "%%>" %><%% b <%= c %>
                a "%%>" -> nil
                c -> nil
            <%% a <%= b %>
            <% a.each do %><% next if _1 %><%= _1 %><% end %>
                a.each do %><% next if _1 %><%= _1 %><% end -> nil
                next -> break
                _1 -> true
                _1 -> false
                _1 -> nil
            <%|= a do %><%= b %><%| end %>
                a do %><%= b %><%| end -> nil
                b -> nil
            <%= a do # b %>⏎<%= c %>⏎<% end %>
                a do # b %>⏎<%= c %>⏎<% end -> nil
                c -> nil
        "#]],
    );
    check(
        "lib/report.erb",
        expect![[r#"
            <%%= a <%= b %> %>
                b -> nil
            % if a⏎%% b⏎<%= c %>⏎% end
                a -> true
                a -> false
                c -> nil
            % a comment⏎<%= b %>
                b -> nil
        "#]],
    );
}

#[test]
fn erb_is_read_in_the_encoding_that_it_declares() {
    let view = b"<%# encoding: iso-8859-1 %>\n<%= a(\"\xe9\") if b %>\n";
    let request = Request::new(Source::new("app/views/a.html.erb", *view), Lines::All);
    let found =
        parse::on_deep_stack(|| crate::syntax::mutations_of(&request, &OwnMethods::new())).unwrap();
    assert!(found.proposals.iter().any(|it| &view[it.edit.range.clone()] == b"b"));
}

#[test]
fn defaults_in_a_strict_locals_comment_are_code() {
    check(
        "app/views/_a.html.erb",
        expect![[r#"
            <%# locals: (a:, b: 1, c: false, d: "e", f: g(a) > b) -%>⏎<%# locals: (h: 1) %>
                1 -> 2
                false -> true
                > -> >=
                > -> <=
            <%# locals: (⏎a: 1⏎) %>
                1 -> 2 (edit)
            <%# locals: (a:, **nil) %><%# locals: (see below) %>
            <%# locals: (a:, b: nil) %>
        "#]],
    );
    check(
        "app/views/_a.haml",
        expect![[r#"
            -# locals: (a: 1)⏎= a
                1 -> 2
                a -> nil
        "#]],
    );
    check(
        "app/views/_a.slim",
        expect![[r#"
            /# locals: (a: 1)⏎= a
                1 -> 2
                a -> nil
        "#]],
    );
}

#[test]
fn haml_and_slim_are_read_line_by_line() {
    check(
        "app/views/a.haml",
        expect![[r#"
            - if a⏎  %p.b{c: d + e}= f⏎- else⏎  g #{h} \#{i}
                a -> true
                a -> false
                + -> -
                f -> nil
                h -> nil
            -# a + 1⏎  = b⏎:ruby⏎  c(d)⏎:javascript⏎  e = #{f}
                c(d) -> nil
                f -> nil
            = a b,⏎  c + d⏎= e do |f|⏎  != f⏎= )
                a b,⏎  c + d -> nil
                + -> -
                f -> nil
                {5} does not read as Ruby
        "#]],
    );
    check(
        "app/views/a.slim",
        expect![[r##"
            - unless a⏎  p.b href=c(d + e) title="#{f}" = g⏎  li: a == h
                a -> true
                a -> false
                c(d + e) -> nil
                + -> -
                f -> nil
                g -> nil
                h -> nil
            / a + 1⏎  = b⏎| c = d⏎  e = #{f}⏎p Total = g
                f -> nil
            = a b + c⏎  p d
                + -> -
        "##]],
    );
}

#[test]
fn only_the_logic_among_settings_is_mutated() {
    check(
        "config/initializers/a.rb",
        expect![[r#"
            A.setup { |config| config.b = 1; config.c :d, e: true }; LIMIT = ENV.fetch("F") { 5 }
            use A::Cors do allow do origins "*" end end
            config.a = 1 if Rails.env.production?
                Rails.env.production? -> true
            config.a = b? ? 1 : 2
                b? -> true
                b? -> false
            config.a = ->(b) { b.c }
                b.c -> nil
            A.throttle("b", limit: 5) { |request| request.ip }
                request.ip -> nil
            A.subscribe("b") { |event| notify event }
                notify event -> nil
            class A < Rails::Application; config.b = 1; def c = 2; end
                2 -> 3
        "#]],
    );
    check(
        "config/routes.rb",
        expect![[r#"
            draw { resources(:a, only: [:b]) { get :c }; root "d#e" }
            draw { get "a", to: "b#c", id: /d/, constraints: E; constraints(host: "f") { get :g } }
                id: /d/,  ->
                , constraints: E ->
                host: "f" ->
        "#]],
    );
    check(
        "config/environments/production.rb",
        expect![[r#"
            config.a = 1 if ENV["B"]
                {1} runs only outside the tests
        "#]],
    );
    check(
        "lib/tasks/a.rake",
        expect![[r#"
            namespace(:a) { desc "b"; task(c: :d) { puts "e"; f 1 } }; Rake::TestTask.new { |t| t.g = h }
                f 1 -> nil
                1 -> 2
        "#]],
    );
    check(
        "packs/config/app/a.rb",
        expect![[r#"
            A = 1
                1 -> 2
        "#]],
    );
}

#[test]
fn a_name_alone_excuses_nothing() {
    check(
        "lib/a.rb",
        expect![[r##"
            log.add(a + b); log.add(Logger::INFO, c + d)
                log.add(a + b) -> nil
                + -> -
            audit_logger.error(a + b); logger.error(c + d)
                audit_logger.error(a + b) -> nil
                + -> -
            logger.info(a.save!(b + c)); logger.info(d.capture(e + f)); logger.info(g.size + 1)
                logger.info(a.save!(b + c)) -> nil
                save! -> save
                + -> -
                logger.info(d.capture(e + f)) -> nil
                + -> -
            warn "a" unless b.update(c)
                warn "a" unless b.update(c) -> nil
            fail(a + b); gem(c + d); raise "e#{f + g}"
                fail(a + b) -> nil
                + -> -
                gem(c + d) -> nil
                + -> -
                raise "e#{f + g}" -> nil
            raise(a ? B : C); raise D.new("e", status: 422)
                raise(a ? B : C) -> nil
                a -> true
                a -> false
                raise D.new("e", status: 422) -> nil
                "e" -> ""
                422 -> 423
            class AError < BError; def c = d == "e"; def f = "g"; end
                == -> !=
                "e" -> ""
            class Manual < TestCase; A = 1; end; class B < TestCase; def test_c = 2; end
                1 -> 2
            def inspect = "#<A secret=***>"
                "#<A secret=***>" -> ""
        "##]],
    );
}
