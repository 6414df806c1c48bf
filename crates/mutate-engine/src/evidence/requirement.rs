//! What the rules of evidence tell the scheduler.

/// A kind of evidence that a run may lack.
#[derive(Clone, Copy)]
pub(crate) enum Requirement {
    /// The version that all workers share.
    Build,
    /// More baselines, to see whether too many tests are red.
    RedCount,
    /// Why a test failed with nothing mutated.
    Diagnosis,
    /// The baselines of the tests that always run, of those near the change, and of those that a
    /// missed mutant needs besides.
    FirstBaselines,
    LikelyBaselines,
    OtherBaselines,
    /// One test that takes the mutants' path with no mutant on.
    FirstControl,
    /// The next tests of each mutant behind a switch.
    Tries,
    /// More tests of a mutant that has some running.
    TriesSideBySide,
    /// Tries that no other test may run beside.
    ExclusiveTries,
    /// The next step of one mutant that needs a build of its own, and of each.
    Edit(usize),
    Edits,
    /// The repeats and the controls that make a failure a kill.
    SwitchedConfirmation,
    EditedConfirmation,
    /// Whether tests write into their tree.
    TreeChecks,
    /// Whether a survivor's value ever differed.
    Probes,
    FreshSandbox,
    /// That the tests run this copy of a file in which they miss a mutant.
    ProofOfLoading,
}

/// How a run stands, as far as that bears on the order of its work.
#[derive(Clone, Copy)]
pub(crate) struct Outlook {
    /// The tests that run at the start have yet to, and whether those take long.
    pub(crate) is_opening: bool,
    pub(crate) has_slow_opening: bool,
    /// The search has stopped, and only the kills so far are confirmed.
    pub(crate) is_closing: bool,
    pub(crate) boots_slowly: bool,
    /// The workers run in one copy of the checkout.
    pub(crate) shares_tree: bool,
}
