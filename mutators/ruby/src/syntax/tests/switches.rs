//! A switch that is off is the original, and one that is on is its edit.

use fastrand::Rng;
use mutate_core::{Source, weave};

use super::meaning::faults;
use super::{subject, subject_of};
use crate::syntax::mutations::unscreened;
use crate::syntax::parse::{Parser, on_deep_stack};

/// Expressions, with `$` for another.
#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "$ + $", "$ - $ * $", "$ ** $", "$ & $ | $", "$ && $", "$ || $", "$ &&\n $ || $", "($ and $)",
    "$ >= $", "$ <=> $", "!$", "-$", "(not $)", "($..$)", "($)", "($; $)", "($ ? $ : $)", "($ if $)",
    "f($, *$, k: $, &b)", "f(x:, y: $)", "(g $, $)", "(g\"a\", $)", "$&.first", "$.strip.min",
    "$\n  # why\n  .uniq\n  .sort", "$.select { |e| $ }", "$.any? { _1 > $ }", "$.map { it + $ }",
    "($.reject do |e|\n  $ # why\n  $\nend)", "->(e = $) { $ }", "[$,\n $]", "{ k: $, 'a' => $ }",
    "\"a#{$}b\"", "(v = $)", "(v ||= $)", "(@v += $)", "(v, w = $, $)", "defined?($)",
    "(/(?<v>.)/ =~ $)", "($ in [1, :a] | { k: 'b' })", "($ rescue $)", "($ or return)",
    "if $\n $\nelsif $ then $\nelse\n return $\nend", "case $\nwhen 1,\n 2 then $\nelse $\nend",
    "case $\nin [1, v] then $\nin { k: } if $\n $\nend", "begin\n $\nend while $", "while $ do $ end",
    "begin\n $\nrescue A\n $\nensure\n $\nend", "(v if /a/)", "(v if ($)..($))",
];

#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "a", "v", "x", "@a", "1", "-2", "1.5", "nil", "true", ":a", "'é'", "\"a\nb\"", "?a", "'a' \\\n 'b'",
    "%w[a\n b]", "[:a, :b]", "A::B", "yield", "super", "__LINE__", "<<~T",
];

fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 || rng.u8(..6) == 0 {
        return ATOMS[rng.usize(..ATOMS.len())].to_owned();
    }
    let mut pieces = SHAPES[rng.usize(..SHAPES.len())].split('$');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + &expression(rng, depth - 1) + piece)
}

fn program(rng: &mut Rng) -> String {
    let code = format!("def m(x, &b)\n{}\n{}\nend\n", expression(rng, 2), expression(rng, 3));
    // Around a heredoc's body, Prism reads one string as two.
    let code = if code.contains("<<~T") { code.replace("a\nb", "ab") } else { code };
    let bodies = |line: &str| "  one #{x + 1}\nT\n".repeat(line.matches("<<~T").count());
    let code: String =
        code.split_inclusive('\n').map(|line| line.to_owned() + &bodies(line)).collect();
    if rng.u8(..4) == 0 { code.replace('\n', "\r\n") } else { code }
}

#[test]
fn random_programs_keep_their_meaning_and_their_lines() {
    let mut rng = Rng::with_seed(7);
    let (mut mutants, mut switched) = (0, 0);
    for ruby in (0..300).map(|_| program(&mut rng)) {
        if Parser::accepting(&Source::new("a.rb", ruby.as_str())).is_err() {
            continue;
        }
        let subject = subject(&ruby);
        assert_eq!(faults(&subject, || true), [""; 0], "in\n{ruby}");
        let woven = String::from_utf8(weave(&subject, |_| true).bytes).unwrap();
        assert_eq!(woven.lines().count(), ruby.lines().count() + 1);
        mutants += subject.mutants.len();
        switched += subject.mutants.iter().filter(|mutant| mutant.switch.is_some()).count();
    }
    assert!(mutants > 2000 && switched * 10 > mutants * 8, "{switched} of {mutants}");
}

#[test]
fn awkward_shapes_are_all_switched_without_the_parser_stepping_in() {
    for ruby in [
        "puts\"a\".strip, b",
        "def a = puts \"b\"",
        "def a\n return-1if b\n return a 1, 2\nend",
        "a -1; b [1]; c !d; e ::F + 1",
        "x = !-2 ** a - b * c ** -d",
        "a && b && c || d & e | f",
        "x = a.select do |b| # why\n if b\n c(b,\n d)\n end\nend.first",
        "a(<<~B.size, <<~C)\n #{d + 1}\nB\n e\nC\nf",
        "if (m = a.match(b)) && m[1] then m end",
        "a.select do\n b _1\n c + 1\nend",
        "def a(*, **, &) = b(*, **, &).first",
        "case a\nin {b: 1} | [2] then c\nin D then d\nend",
        "class A\n validates :a, :b, c:, 'd': 1, if: -> { e }\n B = 1, 2\nend",
        "begin\n a\nend until b",
    ] {
        let source = Source::new("a.rb", ruby);
        let request = mutate_core::Request::new(source.clone(), mutate_core::Lines::All);
        let mutations =
            unscreened(&Parser::accepting(&source).unwrap(), &request, &Default::default())
                .unwrap();
        let subject = subject_of(source, mutations);
        assert!(
            !subject.mutants.is_empty() && subject.mutants.iter().all(|m| m.switch.is_some()),
            "{ruby}"
        );
        assert_eq!(faults(&subject, || true), [""; 0], "in\n{ruby}");
    }
}

#[test]
fn a_change_that_no_switch_can_match_is_left_to_a_plain_edit() {
    for (ruby, replacement) in [
        ("a if (b == 1)..(c == 2)", "true"),
        ("a = -> { _1.b }", "nil"),
        ("b && (b = c)", "||"),
        ("a && /(?<b>.)/ =~ b", "||"),
        ("a(\"b\nc\") + d", "-"),
    ] {
        let mutants = subject(ruby).mutants;
        let mutant = mutants.iter().find(|mutant| mutant.edit.replacement == replacement);
        assert_eq!(mutant.unwrap().switch, None, "{ruby}");
    }
}

#[test]
fn a_long_expression_weaves_in_proportion_to_its_length() {
    for operator in [" + ", " && "] {
        let woven = |terms: usize| {
            let subject = subject(format!("x = {}\n", vec!["amount"; terms].join(operator)));
            assert!(subject.mutants.len() >= terms - 1);
            assert_eq!(on_deep_stack(|| faults(&subject, || false)), [""; 0]);
            weave(&subject, |_| true).bytes.len()
        };
        assert!(woven(1000) < 3 * woven(500));
    }
}
