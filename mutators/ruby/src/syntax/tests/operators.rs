//! What each family makes, and what it leaves alone.

use super::check;

#[test]
fn arithmetic_swaps_operators_on_numbers() {
    check(
        "arithmetic",
        &[
            ("a + b - c", &["+ -> -", "- -> +"]),
            ("a * b / c % d ** e", &["* -> /", "/ -> *", "% -> /", "** -> *"]),
            ("a * 1 + 0", &[]),
            ("'%d' % a + 'b'", &[]),
            ("a.+(b)", &[]),
        ],
    );
}

#[test]
fn comparisons_move_their_boundary_and_are_negated() {
    check(
        "comparison",
        &[
            ("a >= b", &[">= -> >", ">= -> <"]),
            ("a < b", &["< -> <=", "< -> >="]),
            ("a == b", &["== -> !="]),
            ("a = 0 if a < 0", &["< -> >="]),
            ("a >= b ? a : b", &[">= -> <"]),
            ("a =~ b", &["=~ -> !~"]),
            ("a.size <=> b.size", &["a.size <=> b.size -> b.size <=> a.size"]),
            ("/(?<year>.)/ =~ a", &[]),
        ],
    );
}

#[test]
fn logical_and_bitwise_operators_swap() {
    check("logical", &[("a && b || c", &["&& -> ||", "|| -> &&"]), ("a or b", &["or -> and"])]);
    check("bitwise", &[("a & b | c ^ d", &["& -> |", "| -> &", "^ -> &"])]);
}

#[test]
fn shifts_swap_and_appends_do_not() {
    check(
        "shift",
        &[("x = 1 << a >> b", &["<< -> >>", ">> -> <<"]), ("list << 1\nx = list << a", &[])],
    );
}

#[test]
fn unary_operators_are_removed() {
    check(
        "unary",
        &[
            ("!a", &["!a -> a"]),
            ("not a", &["not a -> a"]),
            ("x = -a + ~b", &["-a -> a", "~b -> b"]),
            ("!!a", &["!!a -> !a"]),
            ("b if-a", &["- ->  "]),
            ("-'a'", &[]),
        ],
    );
}

#[test]
fn compound_assignments_swap_and_a_memo_is_not_recomputed() {
    check(
        "assignment",
        &[
            ("a.b += c; @d[e] *= f; g |= h", &["+= -> -=", "*= -> /=", "|= -> &="]),
            ("a[b] ||= c", &["||= -> &&=", "||= -> ="]),
            ("a &&= b", &["&&= -> ||="]),
            ("def a = @a ||= b", &["||= -> &&="]),
        ],
    );
}

#[test]
fn ranges_with_an_end_change_it() {
    check(
        "range",
        &[("[a..b, a...b]", &[".. -> ...", "... -> .."]), ("[(a..), a..Float::INFINITY]", &[])],
    );
}

#[test]
fn safe_navigation_becomes_a_plain_call() {
    check("safe-navigation", &[("a&.b&.present?", &["&. -> ."])]);
}

#[test]
fn constants_take_another_value() {
    check(
        "constant",
        &[
            (
                "f(0, -1, 0xff, 1_000, 0.1, 1e30)",
                &["0 -> 1", "-1 -> 0", "0xff -> 256", "1_000 -> 1001", "0.1 -> 1.1", "1e30 -> 0.0"],
            ),
            (
                "f(true, nil, key: :value)",
                &["true -> false", "nil -> :mutated", ":value -> :mutated"],
            ),
            ("LIMIT = 5.minutes", &["5 -> 6"]),
            ("def f(a = 1, b: false); end", &["1 -> 2", "false -> true"]),
            ("ROLES = [:a, :b]", &[":a,  -> ", ", :b -> "]),
            ("ROLES = %w[a b]", &["%w[a b] -> %w[b]", "%w[a b] -> %w[a]"]),
            ("case a\nin {b: 1, c: [true, 2..3]} then d\nend", &["1 -> 2", "true -> false"]),
            ("send(:a, &:b); c = nil; defined?(1)", &[]),
            ("def f(a = nil) = a == nil", &[]),
            ("a = 0 if a < 0", &["0 -> 1"]),
        ],
    );
}

#[test]
fn strings_are_emptied() {
    check(
        "string",
        &[
            (
                "f('a', '', \"b#{c}\", 'key'.freeze => d)",
                &["'a' -> \"\"", "'' -> \"mutated\"", "\"b#{c}\" -> \"\""],
            ),
            ("f('a' 'b')", &["'a' 'b' -> \"\""]),
            ("f(<<~A, b)\n  text\nA\n", &["<<~A, b)\n  text\nA -> \"\", b)"]),
            ("WORD = /a+/.freeze; b.scan(/c/)", &["/a+/ -> /(?!)/"]),
        ],
    );
}

#[test]
fn conditions_are_forced() {
    check(
        "condition",
        &[
            (
                "if a then b elsif c then d end",
                &["a -> true", "a -> false", "c -> true", "c -> false"],
            ),
            ("return unless a", &["a -> true", "a -> false"]),
            ("return [] if a.empty?", &["a.empty? -> true"]),
            ("a ? b : c", &["a -> true", "a -> false"]),
            ("b while a; d until c", &["a -> false", "c -> true"]),
            ("if (a = b) then a end", &["b -> true", "b -> false"]),
            ("case a\nin b if c then d\nend", &["c -> true", "c -> false"]),
            ("def a\n return @a if defined?(@a)\n return @a if @a\nend", &[]),
        ],
    );
}

#[test]
fn arms_are_disabled() {
    check(
        "match-arm",
        &[
            ("case a\nwhen 1, *B then c\nend", &["1 -> ->(_) { false }", "B -> []"]),
            ("case\nwhen a then b\nend", &["a -> false"]),
            ("case a\nin [b] then b\nend", &["[b] -> [b] if false"]),
            ("case a\nwhen 1 then nil\nend", &[]),
        ],
    );
}

#[test]
fn statements_are_removed() {
    check(
        "statement",
        &[
            (
                "def show\n authorize @post\n @a = b\n c\nend",
                &["authorize @post -> nil", "@a = b -> nil"],
            ),
            ("def a\n b = c\n b\nend", &["c -> nil"]),
            ("def initialize(a)\n super()\n @b = nil\n @a = a\nend", &["@a = a -> nil"]),
            ("a.each { b }", &["a.each { b } -> nil", "b -> nil"]),
            ("a if b", &[]),
            ("def a\n f(b = c)\n b\nend", &[]),
        ],
    );
}

#[test]
fn results_are_replaced() {
    check(
        "result",
        &[
            ("def a = b + c", &["b + c -> nil"]),
            ("def a? = b.c", &["b.c -> true", "b.c -> false"]),
            (
                "def a\n return b if c\n if d\n e\n else\n f\n end\nend",
                &["b -> nil", "e -> nil", "f -> nil"],
            ),
            ("x = a.map { |b| b.c }", &["b.c -> nil"]),
            ("def a\n b\nrescue C\n d\nensure\n e\nend", &["b -> nil", "d -> nil"]),
            ("def a? = b > c", &[]),
        ],
    );
}

#[test]
fn a_refining_call_is_dropped_from_its_chain() {
    check(
        "chain",
        &[
            ("x = a.strip.downcase", &["a.strip -> a", "a.strip.downcase -> a.strip"]),
            ("x = a\n  .where(b)\n  .c", &["\n  .where(b) -> "]),
            ("x = a.where.not(b)", &["a.where.not(b) -> a"]),
            ("x = Order.paid.count", &["paid -> all"]),
            ("x = a.account.name", &[]),
        ],
    );
}

#[test]
fn methods_swap_with_their_opposites() {
    check(
        "method",
        &[
            ("a.any?(&:b) && c.blank?", &["any? -> all?", "blank? -> present?"]),
            ("a.reject { b }.first.max", &["reject -> select", "first -> last", "max -> min"]),
            ("a.select(:id); first", &[]),
        ],
    );
}

#[test]
fn class_bodies_lose_their_rules_and_options() {
    let in_class =
        |body: &str, expected: &[&str]| check("*", &[(&format!("class A\n{body}\nend"), expected)]);
    in_class(
        "validates :a, presence: true",
        &["validates :a, presence: true -> nil", "true -> false"],
    );
    in_class(
        "validates :a, :b, presence: true, length: { in: C }, if: :d",
        &[
            "validates :a, :b, presence: true, length: { in: C }, if: :d -> nil",
            ":a,  -> ",
            ":b,  -> ",
            "presence: true,  -> ",
            "length: { in: C },  -> ",
            ", if: :d -> ",
        ],
    );
    in_class(
        "validates :a, length: { minimum: 2, maximum: B }",
        &[
            "validates :a, length: { minimum: 2, maximum: B } -> nil",
            "minimum: 2,  -> ",
            "2 -> 3",
            ", maximum: B -> ",
        ],
    );
    in_class(
        "before_action :a, only: %i[b c]",
        &[
            "before_action :a, only: %i[b c] -> nil",
            ", only: %i[b c] -> ",
            "%i[b c] -> %i[c]",
            "%i[b c] -> %i[b]",
        ],
    );
    in_class("has_many :a, class_name: 'B', dependent: :destroy", &[", dependent: :destroy -> "]);
    in_class("scope :a, -> { where(b: true) }", &["where(b: true) -> nil", "true -> false"]);
    in_class("included do\n after_save :a\nend", &["after_save :a -> nil"]);
    in_class("include B\nattr_reader :c\nprivate def d; end\nprivate\nalias e d", &[]);
}

#[test]
fn what_nobody_should_test_gives_no_mutant() {
    check(
        "*",
        &[
            ("Rails.logger.info(\"a #{b + 1}\") if c", &[]),
            ("require 'a'\n%w[b c].each { |d| require_relative d }", &[]),
            ("raise A, 'b' + c", &["raise A, 'b' + c -> nil"]),
            ("errors.add(:a, 'b')", &["errors.add(:a, 'b') -> nil"]),
            ("def a\n raise NotImplementedError\nend", &[]),
            ("class ATest < Minitest::Test\n def a = 1\nend", &[]),
            ("VERSION = '1.0'", &[]),
        ],
    );
}
