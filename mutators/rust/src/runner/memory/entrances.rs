//! Puts a switch at the start of each function, which shows the tests that enter it.

use std::collections::BTreeMap;

use mutate_core::{Edit, Mutant, MutantId, Number, Subject};

use crate::syntax::{Function, Functions};

/// The files to weave. The entrances go along as mutants that the engine does not know.
pub(in crate::runner) struct Marked {
    pub(in crate::runner) subjects: Vec<Subject>,
    /// Each true mutant, with the function that must be entered to reach it, if there is one.
    pub(super) homes: BTreeMap<Number, Option<MutantId>>,
}

impl Marked {
    /// `watched` are files with no mutants. A program without switches is wanted for their absence.
    pub(in crate::runner) fn of(subjects: &[Subject], watched: &[Subject]) -> Self {
        let mutants = || subjects.iter().flat_map(|subject| &subject.mutants);
        let (mut subjects, mut homes) = (subjects.to_vec(), BTreeMap::new());
        if mutants().all(|mutant| mutant.switch.is_none()) {
            return Self { subjects, homes };
        }
        // The engine's controls take the number after the last mutant's.
        let mut numbers = mutants().count() as Number + 1..;
        subjects.extend_from_slice(watched);
        for Subject { source, mutants, .. } in &mut subjects {
            let functions = Functions::of(source).others;
            for Mutant { number, switch, .. } in mutants.iter() {
                // A constant's switch is reached as the process starts.
                let span = switch.as_ref().filter(|it| it.needs.is_empty()).map(|it| &it.span);
                let holds = |it: &&Function| span.is_some_and(|span| it.body.contains(&span.start));
                homes.insert(*number, functions.iter().find(holds).map(|it| it.id.clone()));
            }
            mutants.extend(functions.iter().zip(&mut numbers).map(|(function, number)| {
                let switch = function.entrance();
                Mutant {
                    id: function.id.clone(),
                    number,
                    position: source.position(switch.span.start),
                    edit: Edit::new(switch.span.clone(), ""),
                    operator: String::new(),
                    function: None,
                    switch: Some(switch),
                }
            }));
        }
        Self { subjects, homes }
    }
}
