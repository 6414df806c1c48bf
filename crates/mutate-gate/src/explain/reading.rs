//! From the values that tests saw to the reason why they miss a mutant.

use mutate_core::explanation::{Call, Case, Explanation, Named, Operand};
use mutate_core::report::Entry;
use mutate_core::{Moment, TestRun, Value, among, plural};

use super::watcher::Sighting;

const MOST_CALLS: usize = 5;
const MOST_VALUES: usize = 8;
const MOST_CHARACTERS: usize = 160;
/// How much of two long values is shown before the first place where they differ.
const LEAD: usize = 40;

/// The families whose mutants may need an input at which a comparison's sides are equal.
const OF_A_BOUNDARY: &str = "comparison condition constant operand revert string";

/// One call of the function around the mutant.
#[derive(Default)]
struct Frame<'a> {
    name: &'a str,
    arguments: Vec<&'a Value>,
    outputs: Vec<&'a Value>,
}

/// In the order in which they began. Outside any function, each value of the expression is a result.
fn frames(run: &TestRun) -> Vec<Frame<'_>> {
    let (mut frames, mut open, mut closed) = (Vec::<Frame<'_>>::new(), Vec::new(), None);
    let has_calls = run.values.iter().any(|it| it.moment == Moment::Call);
    for value in &run.values {
        match value.moment {
            Moment::Call => {
                open.push(frames.len());
                frames.push(Frame { name: &value.name, ..Frame::default() });
            }
            Moment::Argument => {
                frames.last_mut().into_iter().for_each(|it| it.arguments.push(value))
            }
            Moment::Result | Moment::Afterwards => {
                closed = if value.moment == Moment::Result { open.pop() } else { closed };
                closed.into_iter().for_each(|it| frames[it].outputs.push(value));
            }
            Moment::Expression if !has_calls => {
                frames.push(Frame { outputs: vec![value], ..Frame::default() })
            }
            Moment::Expression | Moment::Operand | Moment::More => {}
        }
    }
    frames
}

fn at(run: &TestRun, moment: Moment) -> impl Iterator<Item = &Value> {
    run.values.iter().filter(move |it| it.moment == moment)
}

/// `other` is what the value is set against.
fn shown(value: &Value, other: Option<&Value>) -> Named {
    let clip = |text: &String| {
        let other =
            other.and_then(|it| it.text.as_deref()).filter(|it| it != text).unwrap_or_default();
        let same = text.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let start = if same + LEAD > MOST_CHARACTERS { same - LEAD } else { 0 };
        let part = String::from_iter(text.chars().skip(start).take(MOST_CHARACTERS));
        let dots = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{part}{}", dots(start > 0), dots(text.chars().count() > start + MOST_CHARACTERS))
    };
    Named { name: value.name.clone(), value: value.text.as_ref().map(clip) }
}

/// Each with its function's name.
fn calls(Sighting { test, without, with }: &Sighting) -> Vec<(String, Call)> {
    let all = frames(&without[0]).into_iter().zip(frames(&without[1])).zip(frames(with));
    let call = |((first, second), mutated): ((Frame<'_>, Frame<'_>), Frame<'_>)| {
        let is_steady = |at: usize| second.outputs.get(at) == first.outputs.get(at);
        let outputs = first.outputs.iter().zip(&mutated.outputs).enumerate();
        let outputs = outputs.map(|(at, (was, is))| (*was, *is, was != is && is_steady(at)));
        // An argument is worth showing again only if the mutant makes a difference to it.
        let outputs =
            Vec::from_iter(outputs.filter(|it| it.2 || it.0.moment != Moment::Afterwards));
        let call = Call {
            test: test.clone(),
            arguments: first.arguments.iter().map(|it| shown(it, None)).collect(),
            without: outputs.iter().map(|(was, is, _)| shown(was, Some(is))).collect(),
            with: outputs.iter().map(|(was, is, _)| shown(is, Some(was))).collect(),
            differs: outputs.iter().any(|it| it.2),
        };
        (first.name.to_owned(), call)
    };
    // After a call with other arguments, the two runs have gone their own ways.
    let in_step = all.take_while(|((first, second), mutated)| {
        first.arguments == mutated.arguments || first.arguments != second.arguments
    });
    in_step.map(call).collect()
}

fn operands(sightings: &[Sighting], moment: Moment) -> Vec<Operand> {
    let mut all = Vec::<Operand>::new();
    for value in sightings.iter().flat_map(|it| at(&it.without[0], moment)) {
        let Named { name: code, value: Some(text) } = shown(value, None) else { continue };
        match all.iter_mut().find(|it| it.code == code) {
            Some(known) if known.values.contains(&text) => {}
            Some(known) => known.values.push(text),
            None => all.push(Operand { code, values: vec![text] }),
        }
    }
    all
}

pub(super) fn explanation(mutant: Entry, sightings: &[Sighting]) -> Explanation {
    let mut calls = Vec::from_iter(sightings.iter().flat_map(calls));
    calls.sort_by_key(|(_, call)| (!call.differs, words(&call.arguments).len()));
    calls.dedup_by(|a, b| a.1.arguments == b.1.arguments && a.1.without == b.1.without);
    let mut operands = operands(sightings, Moment::Operand);
    let (case, summary) = read(&mutant, sightings, calls.first(), &operands);
    operands.iter_mut().for_each(|it| it.values.truncate(MOST_VALUES));
    let advice = match case {
        Case::UncheckedResult => "Assert on that value.",
        Case::MissingInput => {
            "Add a test with an input on which the two versions differ, and assert on its result. If there is no such input, simplify the code."
        }
        Case::NoDifference => {
            "Look for an input on which the result would differ, or for an effect elsewhere, and assert on that. If there is neither, the code may be needless: simplify it, or ignore the mutant."
        }
        Case::Unreached => "Add a test that runs this code and asserts on its result.",
        Case::Detected => "There is nothing to do.",
        Case::Unknown => "`mutate show` gives its patch and the tests that reach it.",
    };
    Explanation {
        case,
        summary,
        advice: advice.to_owned(),
        calls: calls.into_iter().take(MOST_CALLS).map(|it| it.1).collect(),
        operands,
        tests_run: sightings.len(),
        tests_that_reach: mutant.covered_by.len(),
        mutant,
    }
}

fn read(
    mutant: &Entry,
    sightings: &[Sighting],
    first: Option<&(String, Call)>,
    sides: &[Operand],
) -> (Case, String) {
    let is_apart = |it: &Sighting| {
        let runs = [&it.without[0], &it.without[1], &it.with];
        let [first, second, with] = runs.map(|run| Vec::from_iter(at(run, Moment::Expression)));
        first == second && first != with
    };
    let values = operands(sightings, Moment::Expression);
    let is_cut = sightings.iter().any(|it| at(&it.without[0], Moment::More).next().is_some());
    let watched = match is_cut || sightings.len() < mutant.covered_by.len() {
        true => format!(" in the calls that were watched, in {}", plural(sightings.len(), "test")),
        false => String::new(),
    };
    let has_results = first.is_some_and(|it| it.1.without.iter().any(|it| it.value.is_some()));
    match (first.filter(|it| it.1.differs), values.first()) {
        _ if mutant.status.is_detected() => (
            Case::Detected,
            format!("`{}` fails with the mutant.", mutant.killed_by.as_deref().unwrap_or("a test")),
        ),
        _ if mutant.is_unreached() => (Case::Unreached, "No test reaches this code.".to_owned()),
        (Some((function, call)), _) => (Case::UncheckedResult, difference(function, call)),
        (_, Some(value)) if !sightings.iter().any(is_apart) => (
            Case::MissingInput,
            format!(
                "No test gave an input that tells them apart{watched}: {}.",
                inputs(value, sides, among(&mutant.operator, OF_A_BOUNDARY))
            ),
        ),
        _ if has_results => (
            Case::NoDifference,
            format!(
                "Neither the function's result nor its arguments can be seen to differ{watched}."
            ),
        ),
        _ => (Case::Unknown, "No value around this mutant can be printed.".to_owned()),
    }
}

fn words(values: &[Named]) -> String {
    let given = values.iter().filter(|it| it.name != "self" && !it.name.starts_with('@'));
    Vec::from_iter(given.map(|it| it.value.as_deref().unwrap_or("_"))).join(", ")
}

fn difference(function: &str, call: &Call) -> String {
    let (was, is) = call
        .without
        .iter()
        .zip(&call.with)
        .find(|(was, is)| was != is)
        .unwrap_or((&call.without[0], &call.with[0]));
    let what = match function {
        "" => format!("`{}` runs `{}`:", call.test, was.name),
        _ if was.name == "result" => {
            format!("`{}` calls `{function}({})`:", call.test, words(&call.arguments))
        }
        _ => format!(
            "`{}` calls `{function}({})`, which leaves `{}` as",
            call.test,
            words(&call.arguments),
            was.name
        ),
    };
    let [with, without] = [is, was].map(|it| it.value.as_deref().unwrap_or("_"));
    format!(
        "The result differed and nothing checked it. {what} {with} with the mutant, {without} without."
    )
}

fn inputs(expression: &Operand, sides: &[Operand], has_boundary: bool) -> String {
    let was = |it: &Operand| {
        let values = &it.values[..it.values.len().min(MOST_VALUES)];
        let list = match values {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            _ => values.concat(),
        };
        let more = if values.len() < it.values.len() { ", among others" } else { "" };
        format!("`{}` was {list}{more}", it.code)
    };
    let never = |(side, limit): (&Operand, &Operand)| match &limit.values[..] {
        [only] if !side.values.contains(only) && side.values.first() != Some(&side.code) => {
            Some(format!("{}, never {only}", was(side)))
        }
        _ => None,
    };
    let boundary = match sides {
        [left, right] if has_boundary => never((left, right)).or_else(|| never((right, left))),
        _ => None,
    };
    boundary.unwrap_or_else(|| {
        let varying = sides.iter().filter(|it| it.values.first() != Some(&it.code));
        Vec::from_iter(varying.chain([expression]).map(was)).join("; ")
    })
}
