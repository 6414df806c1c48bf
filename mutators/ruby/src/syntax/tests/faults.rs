//! The families that stand for faults of control flow, of arguments and of values.

use expect_test::expect;

use super::gives;

#[test]
fn arguments_are_unwrapped_swapped_and_dropped() {
    gives(
        "argument",
        expect![[r#"
            x(CGI.escapeHTML(a), policy_scope(B), c.escape(d), total(e), h(f + g)); sanitize(i)
                CGI.escapeHTML(a) -> a
                policy_scope(B) -> B
            a(b.to_s, "x#{c.to_s}", "d".dup, e.to_h { f }); g.dup
                b.to_s -> b
            def a(b) = (b = tidy(b))
                tidy(b) -> b
            a(from, to); b(c, payer_id, payee_id); d(e, f); max(old_size, new_size)
                from, to -> to, from
                payer_id, payee_id -> payee_id, payer_id
            a.round(b); c.round(2); d.fetch(e, f); g.fetch(h)
                b ->
                , f ->
            class A; def b(c, d = 1) = d; def e = b(f, g) + b(h); end
                , g ->
            class A; def b(c, d = 1) = c; def e = b(f, g); end
        "#]],
    );
}

#[test]
fn each_term_of_a_condition_is_dropped() {
    gives(
        "operand",
        expect![[r#"
            x(a && (b || c), d || 1); (e = f) and g
                a -> true
                b -> nil
                c -> nil
                d -> nil
                g -> true
        "#]],
    );
}

#[test]
fn entries_are_dropped() {
    gives(
        "entry",
        expect![[r#"
            A.where(b: c, d: "e", f: :g); A.find_by(h: i); j(k, l: m, n: true)
                b: c,  ->
                d: "e",  ->
                , f: :g ->
                l: m,  ->
            render json: { a: b, c: { d: e, f: g } }, status: :created
                a: b,  ->
                , c: { d: e, f: g } ->
                d: e,  ->
                , f: g ->
                , status: :created ->
            def a = { b: c, **d }; e = { f: g, h: i }; t(".j", k: l)
                b: c,  ->
            class A; def b(c:, d: 1) = 0; def e = b(c: f, d: g); end
                , d: g ->
            begin; a; rescue B, C => e; d; rescue E; f; rescue *G; h; rescue; i; end
                B,  ->
                , C ->
                E -> Class.new(Exception)
        "#]],
    );
}

#[test]
fn failures_and_skips_go_elsewhere() {
    gives(
        "control",
        expect![[r#"
            a.save!; B.find_by!(c); d.map!
                save! -> save
                find_by! -> find_by
            A.transaction(b: c) do d; e end; transaction { f }; g.with_lock { h }
                transaction(b: c)  -> yield_self
                with_lock  -> yield_self
            a.each { next if b }; c.map { next if d }; while e do next end
                next -> break
                next -> break
        "#]],
    );
}

#[test]
fn each_part_of_a_regexp_changes() {
    gives(
        "regexp",
        expect![[r#"
            a(/\A[b+\]]+c*?d?\z/i)
                /\A[b+\]]+c*?d?\z/i -> /[b+\]]+c*?d?\z/i
                /\A[b+\]]+c*?d?\z/i -> /\A[b+\]]c*?d?\z/i
                * -> +
                /\A[b+\]]+c*?d?\z/i -> /\A[b+\]]+c*?d\z/i
                /\A[b+\]]+c*?d?\z/i -> /\A[b+\]]+c*?d?/i
                /\A[b+\]]+c*?d?\z/i -> /\A[b+\]]+c*?d?\z/
            a(/(?:b|c)\d{3}e{2,}f{1,4}\p{L}|(g)/)
                /(?:b|c)\d{3}e{2,}f{1,4}\p{L}|(g)/ -> /(g)/
                /(?:b|c)\d{3}e{2,}f{1,4}\p{L}|(g)/ -> /(?:c)\d{3}e{2,}f{1,4}\p{L}|(g)/
                /(?:b|c)\d{3}e{2,}f{1,4}\p{L}|(g)/ -> /(?:b)\d{3}e{2,}f{1,4}\p{L}|(g)/
                {3} -> {3,}
                {2,} -> {2}
                {1,4} -> {1,}
            a(/^#{b + c}$ # d+/x)
                /^#{b + c}$ # d+/x -> /#{b + c}$ # d+/x
                /^#{b + c}$ # d+/x -> /^#{b + c} # d+/x
            a.match?(/b+/); /(?<c>d+)/ =~ e; f(/(?i)g(?=h)/)
        "#]],
    );
}

#[test]
fn a_result_is_made_wrong_and_left_usable() {
    gives(
        "value",
        expect![[r#"
            def a = b.size; def c; d = e.map(&:f); g.to_s; h&.to_s end; def i = j.join "k"
                b.size -> b.size.succ
                e.map(&:f) -> e.map(&:f).drop(1)
        "#]],
    );
}

#[test]
fn a_class_among_alternatives_never_matches() {
    gives(
        "match-arm",
        expect![[r#"
            a in B | C
                B -> ->(_) { false }
                C -> ->(_) { false }
        "#]],
    );
}

#[test]
fn pauses_metrics_and_types_have_no_mutants() {
    gives(
        "*",
        expect![[r#"
            sleep 2 * a if b; StatsD.increment("c"); metrics.gauge("d", 1); NewRelic::Agent.record("e")
            StatsD.measure("a", 1) { b + c }
                StatsD.measure("a", 1) { b + c } -> nil
                b + c -> nil
                + -> -
            class A; sig { params(b: C).returns(D) }; abstract!; E = T.let(1, T.nilable(F)); end
                1 -> 2
            module A; test("b") { assert_equal 1, c }; end
            sleep queue.pop
                sleep queue.pop -> nil
        "#]],
    );
}

#[test]
fn variables_that_start_as_nil_need_no_assignment() {
    super::check(
        "statement",
        &[
            ("def initialize; @a = @b = nil; end", &[]),
            ("def c; @a = nil; 1; end", &["@a = nil -> nil"]),
        ],
    );
}
