//! Files under test, with their mutants numbered.

use mutate_core::{Edit, Mutant, MutantId, Mutations, Source, Subject, Switch, identify};

pub fn subject_of(source: Source, mutations: Mutations) -> Subject {
    let mut mutants = identify(&source, mutations.proposals);
    mutants.iter_mut().zip(0..).for_each(|(mutant, number)| mutant.number = number);
    Subject { source, mutants, harmless: mutations.harmless, poison: mutations.poison }
}

/// A file in no language. Each digit is the mutant of that number, which turns it into `x`. Its
/// switch reads `<7:7>`, and it has none if `!` follows.
pub fn digits(path: &str, text: &str) -> Subject {
    let source = Source::new(path, text);
    let mutant = |(at, character): (usize, char)| {
        let (span, then, close) = (at..at + 1, ":".to_owned(), ">".to_owned());
        let switch = Switch { span, open: "<".to_owned(), then, close, needs: Vec::new() };
        Some(Mutant {
            id: MutantId(String::new()),
            number: character.to_digit(10)?,
            position: source.position(at),
            edit: Edit::new(at..at + 1, "x"),
            operator: String::new(),
            function: None,
            switch: (!text[at + 1..].starts_with('!')).then_some(switch),
        })
    };
    let mutants = text.char_indices().filter_map(mutant).collect();
    let harmless = Edit::new(text.len()..text.len(), "");
    Subject { source, mutants, harmless, poison: Edit::new(0..0, "poison") }
}
