//! The ways in which a runner, or the suite behind it, can mislead the engine.

/// Lies about one test are about test 0, except where said.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lie {
    None,
    /// It fails with this chance.
    Flakes(f64),
    /// Any process hangs with this chance.
    Stalls(f64),
    /// Any process ends with no result, with this chance.
    Crashes(f64),
    /// Every test fails after this many processes.
    GoesRed(usize),
    /// Every test fails after this many processes, until the sandbox is a fresh one.
    Spoils(usize),
    /// Every test fails when any switch is named, even one that does not exist.
    FailsWhenSwitched,
    /// Switches record reach and never turn on.
    IgnoresSwitch,
    /// The tests run some other copy of the code.
    RunsOtherCopy,
    /// Every test fails unless the text is the first that was built.
    CachesFirstText,
    /// Every test fails on any change to the text.
    RejectsAnyEdit,
    /// It fails on any change to the text.
    ReadsSource,
    /// It fails on a build with switches.
    HatesSwitches,
    /// It leaves a file in the tree, and fails while that is there.
    LeavesMarker,
    /// Test 1 fails unless test 0 shares its process.
    NeedsOthersFirst,
    /// Every test fails on worker 1.
    BreaksOneWorker,
    /// Every test fails in each process of this range.
    FailsFor(usize, usize),
    /// It fails in every process whose number is a multiple of this.
    FailsEvery(usize),
    /// It fails when a real switch is named, although the switch is never reached.
    FailsUnfired,
    /// It fails unless the tree was restored just before.
    Collides,
    /// The build with switches is rejected.
    RejectsSwitches,
    /// Every build is rejected, unless its text is the checkout's.
    BuildsNoEdit,
    /// No test loads the code.
    LoadsNothing,
    /// It is simply red.
    Red,
    /// The tests below this number are red.
    RedBelow(usize),
    /// The first of these tests passes only after the second, in one process.
    Needs(usize, usize),
    /// Test 1 fails if test 0 has run before it in its process.
    Pollutes,
    /// A run with a mutant leaves its result in the tree, and every test passes while that is there.
    CachesResult,
    /// It skips itself.
    SkipsItself,
    /// The compiler rejects a file that is broken on purpose, or never ends on it.
    RejectsPoison,
    BuildsPoisonForever,
    /// A process with several mutants on ends with no result.
    CrashesWhenShared,
    /// The runner cannot go on after this many processes.
    Quits(usize),
    /// No version of the project loads.
    LoadsNoVersion,
    /// The compiler never ends on the build with switches.
    WeavesForever,
    /// It fails while another run of it is under way.
    HoldsPort,
    /// The tests do not load while another worker is live.
    BindsAtBoot,
    /// The runner finds, with the process of this number, that its workers share a database.
    /// Tests then fail beside any other run.
    SharesDatabase(usize),
    /// Switches make the tests five times as slow.
    SlowSwitches,
}
