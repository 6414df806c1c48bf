//! The adapter's end of the protocol.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::process::ExitCode;

use mutate_core::{Edit, Lines, Mutations, Proposal, Request, Source, Switch};

use crate::protocol::{self, Answer, OwnMethods, ParseError, Reply, VERSION};

/// Reads one request from standard input, and writes what `mutate` says of each file, given the
/// project's own methods. Of an identity, only the change is sent: the item is the function.
pub fn serve(mutate: impl Fn(&Request, &OwnMethods) -> Result<Mutations, ParseError>) -> ExitCode {
    match exchange(mutate) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot answer the adapter request on standard input: {error}");
            ExitCode::from(2)
        }
    }
}

fn exchange(
    mutate: impl Fn(&Request, &OwnMethods) -> Result<Mutations, ParseError>,
) -> Result<(), Box<dyn Error>> {
    let request: protocol::Request = serde_json::from_reader(io::stdin().lock())?;
    if request.version != VERSION {
        return Err(format!("its version is {}, and not {VERSION}", request.version).into());
    }
    let files = request.files.into_iter().map(|file| {
        let source = Source::new(&file.path, file.bytes.unwrap_or(file.text.into_bytes()));
        let lines = Lines::Only(file.lines.into_iter().collect());
        let before = file.before.map(|text| Source::new(&file.path, text));
        match mutate(
            &Request { source, lines, before, reversals: file.reversals },
            &request.own_methods,
        ) {
            Ok(mutations) => answer(file.path, mutations),
            Err(error) => Answer { path: file.path, error: Some(error), ..Answer::default() },
        }
    });
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, &Reply { version: VERSION, files: files.collect() })?;
    Ok(output.flush()?)
}

fn answer(path: String, mutations: Mutations) -> Answer {
    let skipped = mutations.skipped.into_iter();
    let skipped = skipped.map(|skip| protocol::Skip {
        lines: Vec::from_iter(skip.lines),
        why: skip.why,
        kind: skip.kind,
    });
    Answer {
        path,
        mutants: mutations
            .proposals
            .into_iter()
            .map(|it| mutant(it, &mutations.stand_ins))
            .collect(),
        skipped: skipped.collect(),
        functions: mutations.functions,
        harmless: Some(edit(mutations.harmless)),
        poison: Some(edit(mutations.poison)),
        error: None,
    }
}

fn mutant(proposal: Proposal, stand_ins: &HashMap<Edit, Range<usize>>) -> protocol::Mutant {
    protocol::Mutant {
        needless_beside: stand_ins.get(&proposal.edit).map(|beside| [beside.start, beside.end]),
        start: proposal.edit.range.start,
        end: proposal.edit.range.end,
        replacement: proposal.edit.replacement,
        operator: proposal.operator,
        at: Some(proposal.at),
        function: proposal.function,
        identity: Some(proposal.identity.change),
        switch: proposal.switch.map(switch),
    }
}

fn switch(Switch { span, open, then, close, .. }: Switch) -> protocol::Switch {
    protocol::Switch { start: span.start, end: span.end, open, then, close }
}

fn edit(Edit { range, replacement }: Edit) -> protocol::Edit {
    protocol::Edit { start: range.start, end: range.end, replacement }
}
