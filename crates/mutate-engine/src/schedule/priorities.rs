//! Which of the missing evidence is sought first. The order changes the speed of a run, and never a verdict.

use crate::evidence::{Jobs, Outlook, Requirement, Review};
use crate::job::{Isolation, Job, Version, WorkerState};

/// When a row applies, and which jobs it offers.
type Row = (fn(Outlook) -> bool, Offer);

#[derive(Clone, Copy)]
enum Offer {
    All(Requirement),
    /// The jobs of mutants whose own builds the workers hold.
    HeldEdits,
    /// The controls for workers that hold the harmless version.
    HeldControls,
    /// Tries behind a switch, either of likely survivors that can wait to share a run or of the others.
    Tries {
        can_wait: bool,
    },
    /// Edits, either those that must stop every other worker or the others.
    Edits {
        stops_workers: bool,
    },
}

/// The most pressing first. The opening is the time until the tests near the change have had their baseline.
const PRIORITIES: &[Row] = &[
    // Nothing can run without a build, and a red suite ends the run, so these are found out first.
    (|_| true, Offer::All(Requirement::Build)),
    (|_| true, Offer::All(Requirement::RedCount)),
    (|_| true, Offer::All(Requirement::Diagnosis)),
    // A worker's own build would have to be made again, so it is not given up while it has work.
    (|_| true, Offer::HeldEdits),
    (|it| !it.is_opening, Offer::HeldControls),
    // Once time is short, what is needed to keep the kills so far goes before anything new.
    (|it| it.is_closing, Offer::All(Requirement::TreeChecks)),
    // Tests that killed before, and then those near the change, are the likeliest to kill.
    (|it| it.is_opening, Offer::All(Requirement::FirstBaselines)),
    (|it| it.is_opening && !it.has_slow_opening, Offer::All(Requirement::LikelyBaselines)),
    // It shows what a process costs, which sizes every batch after it.
    (|it| !it.shares_tree, Offer::All(Requirement::FirstControl)),
    // Most mutants die at their first tests. In a slow suite, these do not wait for the other baselines.
    (|_| true, Offer::Tries { can_wait: false }),
    (|it| it.is_opening && it.has_slow_opening, Offer::All(Requirement::LikelyBaselines)),
    // A build takes long, so it starts early, unless it would cost a worker that was slow to boot.
    (|it| !it.is_opening && !it.boots_slowly, Offer::Edits { stops_workers: false }),
    // A likely survivor needs every baseline anyway, and its tests make fewer runs once all are known.
    (|it| !it.is_opening, Offer::All(Requirement::OtherBaselines)),
    (|_| true, Offer::Tries { can_wait: true }),
    // Workers with nothing else to search share the tests of one mutant.
    (|it| !it.is_opening, Offer::All(Requirement::TriesSideBySide)),
    // In a shared tree these stop all other tests. They may find that kills need repeating, so they go before that.
    (|it| !it.is_opening && it.shares_tree, Offer::All(Requirement::FirstControl)),
    (|it| it.shares_tree, Offer::All(Requirement::ExclusiveTries)),
    // Controls serve many kills at once, so they wait until the search has little left.
    (|it| !it.is_opening, Offer::All(Requirement::SwitchedConfirmation)),
    // These leave the other workers idle, or decide little.
    (|it| !it.shares_tree, Offer::All(Requirement::ExclusiveTries)),
    (|it| !it.is_opening, Offer::All(Requirement::TreeChecks)),
    (|it| !it.is_opening, Offer::All(Requirement::Probes)),
    // Each of the rest ends workers that have booted, so all their work comes first.
    (|it| !it.is_opening, Offer::All(Requirement::FreshSandbox)),
    (|it| !it.is_opening && it.boots_slowly, Offer::Edits { stops_workers: false }),
    (|it| !it.is_opening, Offer::Edits { stops_workers: true }),
    (|it| !it.is_opening, Offer::All(Requirement::EditedConfirmation)),
    // A kill of an edit would make this needless.
    (|_| true, Offer::All(Requirement::ProofOfLoading)),
];

/// Every job that the evidence lacks. A row's jobs are looked for only once those before have been passed over.
pub(crate) fn in_order(review: Review<'_>) -> impl Iterator<Item = Job> {
    let outlook = review.outlook();
    let rows = PRIORITIES.iter().filter(move |(applies, _)| applies(outlook));
    rows.flat_map(move |(_, offer)| offer.jobs(review))
}

impl Offer {
    fn jobs(self, review: Review<'_>) -> Jobs<'_> {
        let workers = review.workers;
        let is_harmless = |it: &WorkerState| it.holds == Some(Version::Harmless);
        match self {
            Self::All(requirement) => review.jobs(requirement),
            Self::HeldEdits => Box::new(workers.iter().flat_map(move |it| match it.holds {
                Some(Version::Mutant(mutant)) => review.jobs(Requirement::Edit(mutant)),
                _ => Box::new(std::iter::empty()),
            })),
            Self::HeldControls if !workers.iter().any(is_harmless) => Box::new(std::iter::empty()),
            Self::HeldControls => {
                let is_held = move |job: &Job| {
                    job.workers.iter().all(|it| workers.get(*it).is_some_and(is_harmless))
                };
                Box::new(review.jobs(Requirement::EditedConfirmation).filter(is_held))
            }
            Self::Tries { can_wait } => Box::new(
                review
                    .jobs(Requirement::Tries)
                    .filter(move |job| review.awaits_partners(job) == can_wait),
            ),
            Self::Edits { stops_workers } => {
                let is_wanted =
                    move |job: &Job| (job.isolation == Isolation::OnlyWorker) == stops_workers;
                Box::new(review.jobs(Requirement::Edits).filter(is_wanted))
            }
        }
    }
}
