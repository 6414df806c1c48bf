//! Checks an adapter's reply, and fills in what it left out.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use mutate_core::{Blocked, Edit, Identity, Mutations, Proposal, Request, Skip, Source, Switch};
use serde::Deserialize;

use crate::protocol::{self, Answer, Reply, VERSION};

/// No language reads this as a program.
const POISON: &str = ")]} mutate poisoned this file {[(\n";

#[derive(Debug)]
pub(crate) enum Fault {
    /// What the adapter did wrong. It reads as in "the adapter {0}".
    Adapter(String),
    /// The adapter is right, and a file does not parse.
    Source(Blocked),
}

pub(crate) fn read(reply: &[u8], requests: &[Request]) -> Result<Vec<Mutations>, Fault> {
    let mut answers = HashMap::new();
    for answer in decode(reply).map_err(Fault::Adapter)?.files {
        if let Some(Answer { path, .. }) = answers.insert(answer.path.clone(), answer) {
            return Err(Fault::Adapter(format!("answered twice for {path}")));
        }
    }
    let answered: Vec<_> =
        requests.iter().map(|r| (&r.source, answers.remove(r.source.path.as_str()))).collect();
    if let Some(path) = answers.keys().min() {
        return Err(Fault::Adapter(format!("answered for {path}, which it was not asked about")));
    }
    answered.into_iter().map(|(source, answer)| read_answer(source, answer)).collect()
}

/// Reads the version first, since another version may have another shape.
fn decode(reply: &[u8]) -> Result<Reply, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let malformed = |error| format!("gave a malformed reply: {error}");
    let Versioned { version } = serde_json::from_slice(reply).map_err(malformed)?;
    if version != VERSION {
        return Err(format!("speaks version {version} of the protocol, and not {VERSION}"));
    }
    serde_json::from_slice(reply).map_err(malformed)
}

fn read_answer(source: &Source, answer: Option<Answer>) -> Result<Mutations, Fault> {
    let path = &source.path;
    let answer = answer.ok_or_else(|| Fault::Adapter(format!("gave no answer for {path}")))?;
    if let Some(protocol::ParseError { line, column, message }) = answer.error {
        let (path, column) = (path.clone(), column.unwrap_or(1));
        return Err(Fault::Source(Blocked::Parse { path, line, column, problem: message }));
    }
    let lines = source.lines().map(|(_, line)| squeezed(line)).collect();
    let file = File { source, text: source.text(), lines };
    file.mutations(answer).map_err(|what| Fault::Adapter(format!("gave {what}, in {path}")))
}

struct File<'a> {
    source: &'a Source,
    text: String,
    /// Each without its white space.
    lines: Vec<String>,
}

impl File<'_> {
    fn mutations(&self, answer: Answer) -> Result<Mutations, String> {
        let end = self.text.len();
        let harmless = self.control(answer.harmless, Edit::new(end..end, "\n"))?;
        let poison = self.control(answer.poison, Edit::new(0..end, POISON))?;
        let stand_in = |it: &protocol::Mutant| {
            let [start, end] = it.needless_beside.filter(|[start, end]| start <= end)?;
            Some((Edit::new(it.start..it.end, &it.replacement), start..end))
        };
        let stand_ins = answer.mutants.iter().filter_map(stand_in).collect();
        let proposals = answer.mutants.into_iter().map(|mutant| self.proposal(mutant));
        let proposals = proposals.collect::<Result<Vec<_>, _>>()?;
        check_spans(&proposals, &harmless.range)?;
        let skip = |skip: protocol::Skip| Skip {
            lines: skip.lines.into_iter().collect(),
            why: skip.why,
            kind: skip.kind,
        };
        let skipped = answer.skipped.into_iter().map(skip).collect();
        Ok(Mutations {
            proposals,
            skipped,
            stand_ins,
            functions: answer.functions,
            harmless,
            poison,
        })
    }

    fn control(&self, given: Option<protocol::Edit>, default: Edit) -> Result<Edit, String> {
        let Some(given) = given else { return Ok(default) };
        let edit = Edit::new(self.range(given.start, given.end)?, given.replacement);
        if self.text[edit.range.clone()] == edit.replacement {
            return Err("a harmless or poison edit that changes nothing".to_owned());
        }
        Ok(edit)
    }

    fn proposal(&self, mutant: protocol::Mutant) -> Result<Proposal, String> {
        let edit = Edit::new(self.range(mutant.start, mutant.end)?, mutant.replacement);
        let at = mutant.at.unwrap_or(mutant.start);
        if !(mutant.start..=mutant.end).contains(&at) || !self.text.is_char_boundary(at) {
            return Err(format!("`at` {at}, which is no character of {:?}", edit.range));
        }
        let item = mutant.function.clone().unwrap_or_default();
        let identity = match mutant.identity {
            Some(change) => Identity { item, change, statement: String::new() },
            None => self.default_identity(item, &edit, at),
        };
        let switch = mutant.switch.map(|switch| self.switch(switch, &edit)).transpose()?;
        let (operator, function) = (mutant.operator, mutant.function);
        Ok(Proposal { edit, at, operator, function, identity, switch })
    }

    /// Users store ids, so this is a released format.
    fn default_identity(&self, item: String, edit: &Edit, at: usize) -> Identity {
        let original = squeezed(&self.source.bytes()[edit.range.clone()]);
        let change = format!("{original} {}", squeezed(edit.replacement.as_bytes()));
        let line = self.lines.get(self.source.line_of(at) as usize - 1);
        Identity { item, change, statement: line.cloned().unwrap_or_default() }
    }

    fn switch(&self, switch: protocol::Switch, edit: &Edit) -> Result<Switch, String> {
        let protocol::Switch { start, end, open, then, close } = switch;
        let span = self.range(start, end)?;
        if span.is_empty() && !edit.range.is_empty() {
            return Err(format!("a switch around nothing, at {start}"));
        }
        if [&open, &then, &close].iter().any(|part| part.contains(['\n', '\r'])) {
            return Err(format!("a switch with a line break, around {span:?}"));
        }
        Ok(Switch { span, open, then, close, needs: Vec::new() })
    }

    fn range(&self, start: usize, end: usize) -> Result<Range<usize>, String> {
        let length = self.text.len();
        if start > end || end > length {
            Err(format!("the range {start}..{end}, which is not within its {length} bytes"))
        } else if self.text.get(start..end).is_none() {
            Err(format!("the range {start}..{end}, which splits a character (offsets count bytes)"))
        } else {
            Ok(start..end)
        }
    }
}

fn check_spans(proposals: &[Proposal], harmless: &Range<usize>) -> Result<(), String> {
    let mut spans: Vec<_> = proposals.iter().flat_map(|p| &p.switch).map(|s| &s.span).collect();
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    let mut around = Vec::<&Range<usize>>::new();
    for span in spans {
        while around.pop_if(|outer| outer.end <= span.start).is_some() {}
        if let Some(outer) = around.last().filter(|outer| outer.end < span.end) {
            return Err(format!("switches around {outer:?} and {span:?}, which do not nest"));
        }
        if harmless.start < span.end && span.start < harmless.end {
            return Err(format!("a harmless edit inside the switch around {span:?}"));
        }
        around.push(span);
    }
    Ok(())
}

pub(crate) fn squeezed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use mutate_core::{Lines, identify};
    use serde_json::{Value, json};

    use super::*;

    fn read_for(text: &str, reply: &Value) -> Result<Vec<Mutations>, Fault> {
        let request = Request::new(Source::new("a.py", text), Lines::All);
        read(reply.to_string().as_bytes(), &[request])
    }

    fn files(files: Value) -> Value {
        json!({ "version": 1, "files": files })
    }

    fn mutant(start: usize, end: usize) -> Value {
        json!({ "start": start, "end": end, "replacement": "-", "operator": "arithmetic" })
    }

    fn with(mut value: Value, field: &str, content: Value) -> Value {
        value[field] = content;
        value
    }

    #[test]
    fn a_faulty_reply_is_refused_by_name() {
        let file = |mutants: Value| json!({ "path": "a.py", "mutants": mutants });
        let one = |mutant: Value| files(json!([file(json!([mutant]))]));
        let switched = |start: usize, end: usize, open: &str| {
            let switch =
                json!({ "start": start, "end": end, "open": open, "then": "", "close": "" });
            with(mutant(3, 4), "switch", switch)
        };
        let edit = |at: usize, text: &str| json!({ "start": at, "end": at, "replacement": text });
        for (reply, expected) in [
            (json!("hello"), "malformed reply"),
            (json!({ "version": 2, "other": 1 }), "speaks version 2"),
            (files(json!([])), "no answer for a.py"),
            (files(json!([{ "path": "a.py" }, { "path": "a.py" }])), "twice for a.py"),
            (files(json!([{ "path": "a.py" }, { "path": "../b.py" }])), "not asked about"),
            (files(json!([{ "path": "a.py", "mutations": [] }])), "unknown field `mutations`"),
            (one(mutant(3, 7)), "3..7, which is not within its 6 bytes, in a.py"),
            (one(mutant(4, 3)), "not within"),
            (one(mutant(1, 2)), "splits a character"),
            (one(with(mutant(3, 4), "at", json!(5))), "`at` 5"),
            (one(with(mutant(0, 2), "at", json!(1))), "`at` 1"),
            (one(switched(3, 3, "")), "around nothing"),
            (one(switched(0, 6, "a\n")), "line break"),
            (one(switched(0, 6, "a\r")), "line break"),
            (
                files(json!([file(json!([
                    switched(3, 5, ""),
                    switched(0, 6, ""),
                    switched(0, 4, "")
                ]))])),
                "0..4 and 3..5, which do not nest",
            ),
            (files(json!([file(json!([switched(0, 4, ""), switched(3, 6, "")]))])), "do not nest"),
            (
                files(json!([with(file(json!([switched(0, 6, "")])), "harmless", edit(3, " "))])),
                "inside the switch",
            ),
            (files(json!([with(file(json!([])), "poison", edit(0, ""))])), "changes nothing"),
        ] {
            let fault = read_for("é + b", &reply).unwrap_err();
            assert!(matches!(&fault, Fault::Adapter(said) if said.contains(expected)), "{fault:?}");
        }
    }

    #[test]
    fn switches_may_nest_repeat_and_touch() {
        let switched = |(start, end): (usize, usize)| {
            let switch = json!({ "start": start, "end": end, "open": "", "then": "", "close": "" });
            with(mutant(2, 3), "switch", switch)
        };
        let mutants = [(0, 2), (2, 5), (0, 5), (0, 5)].map(switched);
        let read = read_for("a + b", &files(json!([{ "path": "a.py", "mutants": mutants }])));
        assert_eq!(read.unwrap()[0].proposals.len(), 4);
    }

    #[test]
    fn a_default_id_is_fixed_and_ignores_layout() {
        for text in ["a + b\n", "\u{feff}\r\n\ta+b\r\n"] {
            let at = text.find('+').unwrap();
            let reply = files(json!([{ "path": "a.py", "mutants": [mutant(at, at + 1)] }]));
            let proposals = read_for(text, &reply).unwrap().remove(0).proposals;
            assert_eq!(identify(&Source::new("a.py", text), proposals)[0].id.0, "1e35a21651e6");
        }
    }

    #[test]
    fn what_a_reply_leaves_out_has_a_default() {
        let at_end = with(mutant(2, 3), "at", json!(3));
        let reply = files(json!([{ "path": "a.py", "mutants": [at_end] }]));
        let read = read_for("a + b", &reply).unwrap().remove(0);
        assert_eq!(read.harmless.apply(b"a + b"), b"a + b\n");
        assert_eq!(read.poison, Edit::new(0..5, ")]} mutate poisoned this file {[(\n"));

        let reply = files(json!([{ "path": "a.py", "error": { "line": 2, "message": "no" } }]));
        let fault = read_for("a\n+", &reply).unwrap_err();
        assert!(matches!(fault, Fault::Source(Blocked::Parse { line: 2, column: 1, .. })));
    }
}
