//! What a run is doing, on standard error: a bar on a terminal, and a line now and then elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, Mutex, MutexGuard, Once};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mutate_core::report::Entry;
use mutate_core::{MutantId, plural};
use mutate_gate::{Check, Events};
use mutate_report::Style;

use crate::{console, interrupt};

const TICK: Duration = Duration::from_millis(120);
const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// A run that ends sooner shows its survivors in its result, and a log would only hold them twice.
const BRIEF_RUN: Duration = Duration::from_secs(5);

const TEMPLATE: &str = "{spinner} [{bar:16}] {pos}/{len} {elapsed} {wide_msg}";

/// A process has one run. The thread that draws, and the one that handles a signal, read this too.
static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| Mutex::new(State::new()));

struct State {
    /// Hidden unless standard error is a terminal, and until the run waits for something.
    bar: ProgressBar,
    start: Instant,
    last_line: Instant,
    is_running: bool,
    total: usize,
    /// The most so far of the mutants that look judged, detected and missed. A second build of the
    /// tests starts its own counts from nothing.
    counts: [usize; 3],
    activity: String,
    stages: Vec<&'static str>,
    /// The mutants that look missed now, each with its label, and all that have been shown.
    survivors: BTreeMap<MutantId, String>,
    shown: BTreeSet<MutantId>,
}

fn state() -> MutexGuard<'static, State> {
    mutate_core::lock(&STATE)
}

impl State {
    fn new() -> Self {
        let (total, counts, activity, stages, survivors, shown) = Default::default();
        let (bar, start) = (ProgressBar::hidden(), Instant::now());
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        bar.set_style(style.progress_chars("=> "));
        let (last_line, is_running) = (start, false);
        Self {
            bar,
            start,
            last_line,
            is_running,
            total,
            counts,
            activity,
            stages,
            survivors,
            shown,
        }
    }

    fn say(&self, text: &str) {
        self.bar.suspend(|| console::remark(format_args!("mutate: {text}")));
    }

    fn draw(&mut self) {
        let [done, detected, missed] = self.counts;
        let text = format!("{detected} detected, {missed} missed; {}", self.activity);
        if self.bar.is_hidden() && self.last_line.elapsed() >= BETWEEN_LINES {
            self.last_line = Instant::now();
            self.say(&format!("{done}/{}: {text}", self.total));
        }
        self.bar.set_length(self.total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(mutate_report::printable(&text).replace('\n', " "));
        if self.start.elapsed() >= BRIEF_RUN {
            self.show_survivors();
        }
    }

    fn show_survivors(&mut self) {
        let new = self.survivors.iter().filter(|(id, _)| self.shown.insert((*id).clone()));
        let mut labels = Vec::from_iter(new.map(|(_, label)| label));
        labels.sort();
        labels.iter().for_each(|it| self.say(&format!("likely survivor, not yet confirmed: {it}")));
    }
}

/// Says what an interrupted run has found.
pub(crate) fn last_words() {
    let mut state = state();
    if std::mem::take(&mut state.is_running) {
        state.bar.finish_and_clear();
        let (done, all) = (state.counts[0], plural(state.total, "mutant"));
        state.say(&format!(
            "interrupted after {done} of {all}, so there is no result. Run again: a slow suite goes on from what this run saw."
        ));
        state.shown.clear();
        state.show_survivors();
    }
}

pub(crate) struct Meter {
    style: Style,
}

impl Meter {
    pub(crate) fn new(style: Style) -> Self {
        Self { style }
    }
}

impl Events for Meter {
    fn say(&self, text: &str) {
        if !self.style.quiet {
            state().say(text);
        }
    }

    fn judging(&self, mutants: usize) {
        state().total = mutants;
    }

    fn stage(&self, name: &'static str) {
        let mut state = state();
        if self.style.verbose && !state.stages.contains(&name) {
            state.stages.push(name);
            state.say(&format!("{:.1}s: {name}", state.start.elapsed().as_secs_f64()));
        }
    }

    fn waiting(&self, activity: &str) {
        static DRAWING: Once = Once::new();
        if self.style.quiet {
            return;
        }
        activity.clone_into(&mut state().activity);
        DRAWING.call_once(|| {
            let mut first = state();
            first.is_running = true;
            first.bar.set_draw_target(ProgressDrawTarget::stderr());
            std::thread::spawn(|| {
                while Some(state()).filter(|it| it.is_running).map(|mut it| it.draw()).is_some() {
                    std::thread::sleep(TICK);
                }
            });
        });
    }

    fn counts(&self, detected: usize, missed: usize, left_out: usize) {
        let mut state = state();
        let [done, most_detected, most_missed] = state.counts;
        let (done, detected) =
            (done.max(detected + missed + left_out), most_detected.max(detected));
        let missed = most_missed.max(missed).min(done.saturating_sub(detected));
        state.counts = [done.min(state.total), detected, missed];
    }

    fn survivors(&self, mutants: &[&Entry]) {
        let mut state = state();
        let mut earlier = std::mem::take(&mut state.survivors);
        for mutant in mutants {
            let label = earlier.remove(&mutant.id).unwrap_or_else(|| mutate_report::label(mutant));
            state.survivors.insert(mutant.id.clone(), label);
        }
        if self.style.verbose {
            state.show_survivors();
        }
    }

    fn check(&self, check: Check, topic: &str, text: &str) {
        interrupt::halt_if_signalled();
        let mark = match check {
            Check::Held => "ok",
            Check::Failed => "FAIL",
            Check::Noted => "note",
        };
        let text = mutate_report::printable(text.trim_end()).replace('\n', "\n      ");
        let _ = console::result(&format!("{mark:5} {topic}: {text}\n"));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let mut state = state();
        state.is_running = false;
        state.bar.finish_and_clear();
    }
}
