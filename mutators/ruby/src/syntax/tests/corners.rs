//! The operators at the edges of their rules.

use expect_test::expect;

use super::{check, check_each, gives};

#[test]
fn each_comparison_has_its_neighbour_and_its_opposite() {
    gives(
        "comparison",
        expect![[r#"
        f(a <= b, a > b, a != b, a !~ b)
            <= -> <
            <= -> >
            > -> >=
            > -> <=
            != -> ==
            !~ -> =~
        f(a.<(b), (a.< b))
        x = <<~A <=> b⏎A
        a = b if a < b
            < -> >=
        @a = b if b > @a
            > -> <=
        a = c if a < b
            < -> <=
            < -> >=
        f(b) if a < b
            < -> <=
            < -> >=
        a.x = b if a < b
            < -> <=
            < -> >=
        if a < b then a; b; c end
            < -> <=
            < -> >=
        x = a == b ? a : b
            == -> !=
        x = c ? a < b : b
            < -> <=
            < -> >=
        x = f(a < b, a, b)
            < -> <=
            < -> >=
        if c then a < b; a end
            < -> <=
            < -> >=
    "#]],
    );
}

#[test]
fn edits_stay_apart_from_their_neighbours() {
    check(
        "condition",
        &[
            ("f((a)?b : c)", &["(a) -> true ", "(a) -> false "]),
            ("f if(a)", &["(a) ->  true", "(a) ->  false"]),
        ],
    );
    check("logical", &[("f((a or b))", &["or -> and"])]);
    check(
        "result",
        &[
            ("def f;[a]end", &["[a] -> nil "]),
            ("def f_ = g { [a]}", &["g { [a]} -> nil", "[a] -> nil"]),
        ],
    );
}

#[test]
fn a_removal_shows_its_expression_up_to_sixty_bytes() {
    gives(
        "unary",
        expect![[r#"
        f(!aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeefffffffff)
            !aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeefffffffff -> aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeefffffffff
        f(!aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff)
            ! ->
        f(+a, a.!, -"b", !!c, -d ** 2)
            !!c -> !c
            -d ** 2 -> d ** 2
    "#]],
    );
}

#[test]
fn a_heredoc_goes_with_its_opener() {
    gives(
        "statement",
        expect![[r#"
        f(<<~A)␍⏎  a␍⏎A␍⏎g
            f(<<~A)␍⏎  a␍⏎A -> nil
            g -> nil
        f(<<~A, <<~B); g⏎  #{a}⏎  b⏎A⏎B⏎h
            f(<<~A, <<~B); g⏎  #{a}⏎  b⏎A⏎B -> nil; g
            g -> nil
            h -> nil
        f(<<~A,⏎a⏎A⏎b)⏎g
            f(<<~A,⏎a⏎A⏎b) -> nil
            g -> nil
        f(<<~A); g(1,⏎a⏎A⏎2)⏎h
            f(<<~A); g(1,⏎a⏎A -> nil; g(1,
            h -> nil
        f(<<A)⏎A⏎f(<<B); g(1,⏎b⏎B⏎2)
            f(<<A)⏎A -> nil
            f(<<B); g(1,⏎b⏎B -> nil; g(1,
        <<A.f; g(1,⏎a⏎A⏎2)
            <<A.f; g(1,⏎a⏎A -> nil; g(1,
        f(<<`A`)⏎a⏎A⏎f(<<`B`)⏎#{b}⏎B
            f(<<`A`)⏎a⏎A -> nil
            f(<<`B`)⏎#{b}⏎B -> nil
        f(<<A) if g(<<B)⏎a⏎A⏎b⏎B⏎h(<<C)⏎c⏎C
            h(<<C)⏎c⏎C -> nil
    "#]],
    );
}

#[test]
fn a_chain_loses_only_what_is_used() {
    gives(
        "chain",
        expect![[r#"
        a.strip; b
        def initialize = a.strip
        x = self.strip
        x = a⏎.where⏎.not(b)
            ⏎.where⏎.not(b) ->
        x = a.active.count
        x = A.active.size
        x = A.where(b.active)
            where(b.active) -> all
        x = b.count(A.active)
        x = A.all.count
        x = A.where.not(b).count
            where.not(b) -> all
    "#]],
    );
}

#[test]
fn conditions_are_forced_unless_they_only_save_work() {
    gives(
        "condition",
        expect![[r#"
        f if g(a = b)
        def f; return @a if @a; g; end
        def f; return @b if @a; g; end
            @a -> true
            @a -> false
        def f; return a if a; g; end
            a -> true
            a -> false
        def f; g(@a) if @a; g; end
            @a -> true
            @a -> false
        f if __FILE__ == $0
        def f; return [] if a.any?; g; end
            a.any? -> true
            a.any? -> false
        def f; return [b] if a.empty?; g; end
            a.empty? -> true
            a.empty? -> false
        def f; return b if a.empty?; g; end
            a.empty? -> true
            a.empty? -> false
    "#]],
    );
}

#[test]
fn large_and_odd_numbers_move_by_one() {
    gives(
        "constant",
        expect![[r#"
        f(4294967296, 18446744073709551617, -4294967298)
            4294967296 -> 4294967297
            18446744073709551617 -> 18446744073709551618
            -4294967298 -> -4294967297
        f(170141183460469231731687303715884105728)
            170141183460469231731687303715884105728 -> 0
        f(0.1 + 0.2, 1.1e-11, 1e300)
            0.1 -> 1.1
            0.2 -> 1.2
            1.1e-11 -> 1.0
            1e300 -> 0.0
    "#]],
    );
}

#[test]
fn a_constant_needs_a_use() {
    gives(
        "constant",
        expect![[r#"
        1; f
        def initialize = 1
        case a when :b then :c end
        x = send(:a, :b)
            :b -> :mutated
        x = Struct.new(:a); y = Data.define(:b); z = Other.new(:c)
            :c -> :mutated
        def f; g; nil; end
        def f; return 1 if a; nil; end
            1 -> 2
            nil -> :mutated
        def f = nil
            nil -> :mutated
        x = if a then g; nil end
            nil -> :mutated
        f(a != nil)
        f([:a, b])
            :a -> :mutated
        f([a,])
        f([:a ,], %i[b], %w[c,])
            :a , ->
            %i[b] -> %i[]
            %w[c,] -> %w[]
        x = :a, :b
        x = includes([:a, :b])
        x = [:a].send(b)
            :a ->
    "#]],
    );
}

#[test]
fn a_declaration_loses_options_that_change_behaviour() {
    gives(
        "declaration",
        expect![[r#"
        class A; validates :a, uniqueness: { case_sensitive: false }; end
            validates :a, uniqueness: { case_sensitive: false } -> nil
            case_sensitive: false ->
        class A; validates :a, numericality: { greater_than: 0 }; end
            validates :a, numericality: { greater_than: 0 } -> nil
            greater_than: 0 ->
        class A; validates :a, length: { minimum: 1 }; end
            validates :a, length: { minimum: 1 } -> nil
        class A; validates :a, presence: true, message: b; end
            validates :a, presence: true, message: b -> nil
        class A; validates :a, presence: true, if: :b; end
            validates :a, presence: true, if: :b -> nil
            , if: :b ->
        class A; validates :a, b: [c: 1, d: 2]; end
            validates :a, b: [c: 1, d: 2] -> nil
        class A; configure a: 1, b: 2; end
            configure a: 1, b: 2 -> nil
        class A; validates a, b(if: 1); end
            validates a, b(if: 1) -> nil
        class A; self.validate :a; b.validate :c; end
            self.validate :a -> nil
        class A; x = validate(:a); end
        class A; b.each { validate :a }; end
        class A; memoize def a = b; end
        class A; b { C = d; e }; end
        class A; b unless c; d while e; f until g; end
        class A; unless c then b end; while e do d end; until g do f end; end
            b -> nil
            d -> nil
            f -> nil
        class A; validate :a, &b; end
            validate :a, &b -> nil
    "#]],
    );
}

#[test]
fn names_in_a_declaration_are_not_data() {
    gives(
        "constant",
        expect![[r#"
        class A; validates :a, uniqueness: { scope: :b }, on: :create; end
        class A; has_many :a, default: :b; attribute :c, default: :d; end
            :d -> :mutated
        class A; def b = before_save(on: :c, if: true); end
            :c -> :mutated
            true -> false
    "#]],
    );
}

#[test]
fn an_arm_is_disabled_once() {
    gives(
        "match-arm",
        expect![[r#"
        case a when f(b) then c end
            f(b) -> ->(_) { false }
        case a; in b if c then d; end
    "#]],
    );
}

#[test]
fn patterns_change_their_literals() {
    gives(
        "*",
        expect![[r#"
        case a; in ["b", {c: 1}] then end
            "b" -> ""
            1 -> 2
            ["b", {c: 1}] -> ["b", {c: 1}] if false
        case a; in [2 => b] then end
            [2 => b] -> [2 => b] if false
        f(3) in [4]
            3 -> 4
            4 -> 5
        case a; in ^({b: 1}) then end
            ^({b: 1}) -> ^({b: 1}) if false
        case a; in b then 5 if c; end
            b -> b if false
            c -> true
            c -> false
        if a then if b then 6 end end
            a -> true
            a -> false
            b -> true
            b -> false
    "#]],
    );
}

#[test]
fn statements_with_an_effect_are_removed() {
    gives(
        "statement",
        expect![[r#"
        loop { break }
            loop { break } -> nil
            break -> nil
        begin; a; rescue; retry; end
            a -> nil
            retry -> nil
        def f; return; g; end
            return -> nil
        def f; @a = nil; g; end
            @a = nil -> nil
        def initialize; @a = nil; @b = 1; @c = d; end
            @c = d -> nil
        def f; @a = 1; @b += c; @d ||= e; @f &&= g; h; end
            @b += c -> nil
            @f &&= g -> nil
        def f; a = 1; b = [c]; d = e; end
        def f; super; super(); a; end
            super -> nil
        def f; g(b) { super }; a; end
            g(b) { super } -> nil
        class A; b { def inherited = c; super; a }; end
            super -> nil
        def f; freeze; a.freeze; "b".freeze; c; end
        def f; a ensure b end
            b -> nil
        while a do b end
            b -> nil
        def a=(b); c; end
            c -> nil
        def initialize_copy(b); c; end
            c -> nil
        a.each_pair { b }
            a.each_pair { b } -> nil
            b -> nil
        def f; super { a; b }; end
            a -> nil
    "#]],
    );
}

#[test]
fn results_that_are_taken_are_replaced() {
    gives(
        "result",
        expect![[r##"
        def f = a.freeze
            a.freeze -> nil
        def f = "a".freeze
        def f = freeze
        def f = !a
        def f = @a ||= b
        def f = @a += b
            @a += b -> nil
        def f?; g { return a }; end
            g { return a } -> true
            g { return a } -> false
            a -> true
            a -> false
        def f; if a then b elsif c then d end; end
            b -> nil
            d -> nil
        def f; a; rescue; b; end
            a -> nil
            b -> nil
        def f; g(begin; a; end); 1; end
            a -> nil
        def f?; g(begin; a; end, if b then c end); end
            g(begin; a; end, if b then c end) -> true
            g(begin; a; end, if b then c end) -> false
            a -> nil
            c -> nil
        def f?; begin; a; rescue; b; end; end
            a -> true
            a -> false
            b -> true
            b -> false
        def f?; case a when b then c end; end
            c -> true
            c -> false
        def f?; if a then b elsif c then d end; end
            b -> true
            b -> false
            d -> true
            d -> false
        def f?; -> { a }; end
            -> { a } -> true
            -> { a } -> false
            a -> nil
        def f; g { a }; "#{b << 1}"; 1; end
            a -> nil
    "##]],
    );
}

#[test]
fn a_shift_needs_its_value() {
    gives(
        "shift",
        expect![[r##"
        def initialize = a << 1
        "#{a << 1}"; b
            << -> >>
    "##]],
    );
}

#[test]
fn remembered_values_are_not_worked_out_again() {
    gives(
        "assignment",
        expect![[r#"
        def f; @a ||= b; c ||= d; 1; end
            ||= -> &&=
            ||= -> &&=
            ||= -> =
        def f = a ||= b
            ||= -> &&=
    "#]],
    );
}

#[test]
fn methods_swap_with_their_opposites() {
    let pairs = "min_by max_by minimum maximum start_with? end_with? starts_with? ends_with? \
        even? odd? positive? negative? floor ceil take_while drop_while ago from_now past? future? \
        before? after? select! reject! keep_if delete_if";
    for pair in Vec::from_iter(pairs.split_whitespace()).chunks(2) {
        check_each("method", pair[0], "a.$ { b }", &[&format!("$ -> {}", pair[1])]);
        check_each("method", pair[1], "a.$ { b }", &[&format!("$ -> {}", pair[0])]);
    }
    check_each("method", "none?", "a.$", &["$ -> any?"]);
    check_each("method", "filter find_all", "a.$ { b }", &["$ -> reject"]);
}

#[test]
fn a_query_loses_its_steps() {
    let steps = "order reorder limit offset distinct having end_of_year";
    check_each("chain", steps, "x = a.$", &["a.$ -> a"]);
    check_each("chain", "exists? find_by find_each pluck sum", "x = A.b.$", &["b -> all"]);
}

#[test]
fn what_nil_answers_keeps_its_safe_navigation() {
    let answered = "present? presence dup clone freeze is_a? kind_of? respond_to? try";
    check_each("safe-navigation", answered, "a&.$", &[]);
    check_each("safe-navigation", "size", "a&.$", &["&. -> ."]);
}

#[test]
fn associations_and_rules_lose_their_options() {
    let options = "optional required touch counter_cache autosave validate default";
    check_each("declaration", options, "class A; has_one :b, $: c; end", &[", $: c -> "]);
    let kept = "belongs_to has_and_belongs_to_many freeze";
    check_each("declaration", kept, "class A; $ :b; end", &[]);
    let conditions = "if unless on except allow_nil allow_blank strict";
    let lost = ["after_b $: c -> nil", "$: c -> "];
    check_each("declaration", conditions, "class A; after_b $: c; end", &lost);
    let bodies = "included prepended with_options concerning class_methods";
    check_each("declaration", bodies, "class A; $ { b }; end", &["b -> nil"]);
}

#[test]
fn some_values_go_to_nobody() {
    check_each("result", "times upto downto step loop tap reverse_each", "a.$ { b }", &[]);
    check_each("result", "== === != <= >=", "def $(a) = b", &["b -> nil"]);
    let hooks = "inherited included extended prepended method_added initialize_copy initialize_dup";
    check_each("statement", hooks, "def $(a); b { super; 1 }; 1; end", &["b { super; 1 } -> nil"]);
    check_each("constant", "eager_load", "x = $(:a)", &[]);
}
