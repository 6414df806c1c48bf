use std::ops::Range;

use camino::Utf8Path;
use mutate_core::{Edit, Lines, Request, Source, Standing, Subject, Woven, weave};
use mutate_testbed::{digits, subject_of};
use serde_json::{Value, json};

use crate::runner::blame::WovenFiles;
use crate::runner::messages::Diagnostic;

fn span(range: Range<usize>, primary: bool) -> Value {
    json!({
        "file_name": "a.rs", "byte_start": range.start, "byte_end": range.end,
        "is_primary": primary, "text": [],
    })
}

fn error(code: &str, message: &str, spans: &[Value]) -> Diagnostic {
    let code = (!code.is_empty()).then(|| json!({ "code": code }));
    serde_json::from_value(json!({ "code": code, "message": message, "spans": spans })).unwrap()
}

/// A file with its switches in.
struct Case(Subject);

impl Case {
    fn digits(text: &str) -> Self {
        Self(digits("a.rs", text))
    }

    /// With the real mutants of one family.
    fn rust(family: &str, code: &str) -> Self {
        let source = Source::new("a.rs", code);
        let request = Request::new(source.clone(), Lines::All);
        let mut mutations = crate::mutator()
            .mutate(&mutate_testbed::Files::default(), &[request])
            .unwrap()
            .remove(0);
        mutations.proposals.retain(|proposal| proposal.operator == family);
        Self(subject_of(source, mutations))
    }

    fn woven(&self) -> Woven {
        weave(&self.0, |_| true)
    }

    fn at(&self, text: &str, primary: bool) -> Value {
        let start = String::from_utf8(self.woven().bytes).unwrap().find(text).unwrap();
        span(start..start + text.len(), primary)
    }

    /// The numbers to withdraw, each with `!` if the mutant is unviable.
    fn blame_within(&self, errors: &[Diagnostic], width: &mut usize) -> String {
        let other = digits("other.rs", "9");
        let files = vec![(&other, weave(&other, |_| false)), (&self.0, self.woven())];
        let woven = WovenFiles::new(files, &|path: &Utf8Path| Some(path.to_owned()));
        let blamed = woven.blame(&errors.iter().collect::<Vec<_>>(), width).into_iter();
        let mark = |standing| if standing == Standing::NeedsEdit { "" } else { "!" };
        let words: Vec<_> = blamed.map(|(number, it)| format!("{number}{}", mark(it))).collect();
        words.join(" ")
    }

    fn blame(&self, code: &str, message: &str, spans: &[Value]) -> String {
        self.blame_within(&[error(code, message, spans)], &mut 1)
    }
}

#[test]
fn an_error_in_a_mutants_arm_makes_it_unviable_unless_a_switch_could_cause_it() {
    let case = Case::digits("0 1");
    let arm = [case.at("<1:", true)];
    assert_eq!(case.blame("E0308", "mismatched types", &arm), "1!");
    let codes = "E0015 E0080 E0282 E0283 E0284 E0492 E0493 E0515 E0597 E0658 E0716 E0790";
    for code in codes.split(' ').chain([""]) {
        assert_eq!(case.blame(code, "no", &arm), "1", "{code}");
    }
    for words in ["in `__mutate`", "incompatible types", "an opaque type", "this closure"] {
        assert_eq!(case.blame("E0308", words, &arm), "1", "{words}");
        let mut labelled = arm.clone();
        labelled[0]["label"] = json!(words);
        assert_eq!(case.blame("E0308", "no", &labelled), "1", "{words}");
    }
}

#[test]
fn a_comparison_whose_sides_are_watched_is_never_unviable() {
    let case = Case::rust("comparison", "fn f(a: T, b: T) -> T { g(a < b) }");
    assert_eq!(case.blame("E0369", "no", &[case.at("__mutate::compared", true)]), "0");
}

#[test]
fn a_conflict_between_borrows_is_the_mutants_own_only_within_its_arm() {
    let case = Case::digits("0 1 rest");
    let (arm, inside, outside) =
        (case.at("<1:", true), case.at("<1", false), case.at("rest", false));
    let codes = "E0373 E0381 E0382 E0384 E0499 E0500 E0501 E0502 E0503 E0505 E0506 E0507 E0521 \
        E0524 E0525 E0594 E0596";
    for code in codes.split_whitespace() {
        assert_eq!(case.blame(code, "no", &[arm.clone(), inside.clone()]), "1!", "{code}");
        let spans = [arm.clone(), inside.clone(), outside.clone()];
        assert_eq!(case.blame(code, "no", &spans), "1", "{code}");
    }
    assert_eq!(case.blame("E0308", "no", &[arm, outside]), "1!");
}

#[test]
fn an_error_elsewhere_takes_the_switches_that_its_notes_point_at() {
    let case = Case::digits("0 1 2 rest");
    let spans = [case.at("rest", true), case.at("<0:", false), case.at("<1:", false)];
    assert_eq!(case.blame("E0382", "no", &spans), "0 1");
}

#[test]
fn an_error_in_a_macro_is_followed_to_its_call() {
    let case = Case::digits("0 1");
    let mut inner = span(0..1, true);
    inner["file_name"] = json!("macros.rs");
    inner["expansion"] = json!({ "span": case.at("<1:", false) });
    assert_eq!(case.blame("E0308", "no", &[inner]), "1!");
}

#[test]
fn one_clear_error_makes_a_mutant_unviable_and_vague_ones_wait() {
    let case = Case::digits("0 1 2 rest");
    let at = |code, text| error(code, "no", &[case.at(text, true)]);
    let errors = [at("E0716", "<0:"), at("E0308", "<0:"), at("E0716", "<0:"), at("E0308", "rest")];
    let mut width = 1;
    assert_eq!((case.blame_within(&errors, &mut width), width), ("0!".to_owned(), 1));
}

#[test]
fn a_vague_error_takes_the_nearest_switches_and_more_with_each_round() {
    let case = Case::digits("0......... 1.... 2. here.. 3..... 4........ 5");
    let (errors, mut width) = ([error("E0308", "no", &[case.at("here", true)])], 1);
    let rounds = [(); 3].map(|()| case.blame_within(&errors, &mut width));
    assert_eq!(rounds, ["2", "1 2 3", "0 1 2 3 4 5"]);

    let case = Case::digits("0.... a long stretch of text 1");
    assert_eq!(case.blame("E0308", "no", &[case.at("a long stretch of text", true)]), "1");
    let case = Case::digits("0 a long stretch of text ....1");
    assert_eq!(case.blame("E0308", "no", &[case.at("a long stretch of text", true)]), "0");
}

#[test]
fn of_nested_switches_the_innermost_around_an_error_is_nearest() {
    let mut case = Case::digits("0 a 1 b");
    case.0.mutants[0].switch.as_mut().unwrap().span = 0..7;
    for (text, nearest) in [("1>", "1"), ("<1:1>", "1"), ("1> b", "0"), ("a <1", "0")] {
        assert_eq!(case.blame("E0308", "no", &[case.at(text, true)]), nearest, "{text}");
    }
}

#[test]
fn an_error_with_no_place_takes_the_switches_that_alter_items_or_else_all() {
    let mut case = Case::digits("0 1 2! ..");
    assert_eq!(case.blame("", "linking failed", &[]), "0 1");
    case.0.mutants[1].switch.as_mut().unwrap().needs = vec![Edit::new(7..8, "_")];
    assert_eq!(case.blame("", "linking failed", &[]), "1");
}

#[test]
fn a_constant_that_became_a_static_is_blamed_for_an_error_that_names_it() {
    let case = Case::rust("constant", "const A: u8 = 1; const B: u8 = 1; const C: u8 = 1;");
    for code in ["E0530", ""] {
        assert_eq!(case.blame(code, "cannot shadow `B`", &[]), "1", "{code}");
    }
    for code in "E0015 E0277 E0308 E0368 E0369 E0599 E0600".split(' ') {
        assert_eq!(case.blame(code, "no method for `B`", &[]), "0 1 2", "{code}");
    }
}

/// The functions whose switches go when the compiler comes upon one in `called`.
#[track_caller]
fn check_calls(called: &str, expected: &str) {
    let case = Case::rust(
        "arithmetic",
        "const fn top(a: N) -> N { middle(a) + m::far(a) + a.method(a) + not_near(a) + unnear(a) }
        const fn middle(a: N) -> N { a + bottom(a) }
        const fn bottom(a: N) -> N { a + a }
        const fn far(a: N) -> N { a + a }
        const fn method(a: N) -> N { a + a }
        const fn near(a: N) -> N { a + a }
        const fn builds(a: N) -> N { a + A::new(a) + Self::own(a) }
        const fn both(a: N) -> N { one(a) + Deep::get(a) }
        const fn one(a: N) -> N { bottom(a) + a }
        mod w { impl Deep { const fn get(a: N) -> N { far(a) + a } } }
        impl A {
            const fn new(a: N) -> N { a + Self::own(a) + self.dotted(a) + other.apart(a) }
            const fn own(a: N) -> N { a + a }
            const fn dotted(a: N) -> N { a + a }
            const fn apart(a: N) -> N { a + a }
        }
        impl B { const fn new(a: N) -> N { a + Self::own(a) } }
        mod x { impl C { const fn get(a: N) -> N { a + a } } }
        mod y { impl C { const fn get(a: N) -> N { a + a } } }
        mod z { const fn first(a: N) -> N { a + second(a) } const fn second(a: N) -> N { a + a } }",
    );
    let own = case.0.mutants.iter().find(|it| it.function.as_deref() == Some(called)).unwrap();
    let placed = case.woven().placements.into_iter().find(|it| it.number == own.number).unwrap();
    let notes = json!([{ "spans": [span(0..5, true)] }, { "spans": [span(placed.opening, true)] }]);
    let error = json!({ "code": { "code": "E0080" }, "children": notes });
    let blamed = case.blame_within(&[serde_json::from_value(error).unwrap()], &mut 1);
    let function = |number: &str| case.0.mutants[number.parse::<usize>().unwrap()].function.clone();
    let mut functions: Vec<_> = blamed.split(' ').filter_map(function).collect();
    functions.dedup();
    assert_eq!(functions.join(" "), expected);
}

#[test]
fn a_const_fn_that_the_compiler_runs_goes_with_those_that_it_calls() {
    check_calls("top", "top middle bottom");
    check_calls("both", "bottom far both one w::Deep::get");
    check_calls("z::first", "z::first z::second");
    check_calls("builds", "builds A::new A::own A::dotted");
    check_calls("B::new", "B::new");
}

#[test]
fn an_endless_constant_takes_the_switch_that_its_note_points_at() {
    let case = Case::digits("0 1 2");
    let note = json!({ "children": [{ "spans": [case.at("1>", true), case.at("2>", false)] }] });
    let lint = serde_json::from_value(note).unwrap();
    let woven =
        WovenFiles::new(vec![(&case.0, case.woven())], &|path: &Utf8Path| Some(path.to_owned()));
    assert_eq!(woven.endless(Some(&lint)), [(1, Standing::NeedsEdit)].into());
    assert!(woven.endless(None).is_empty());
}

#[test]
fn a_use_after_a_move_is_laid_on_the_switch_that_drops_the_next_assignment() {
    let code = "fn f(mut key: String) { loop { check(&key); keep(key); key = next(); log(); } }";
    let case = Case::rust("statement", code);
    let refill = case.0.mutants.iter().find(|it| code[it.edit.range.clone()].contains("next"));
    let spans = [case.at("keep(key)", false), case.at("&key", true)];
    let blamed = case.blame("E0382", "borrow of moved value: `key`", &spans);
    assert_eq!(blamed, refill.unwrap().number.to_string());
}
