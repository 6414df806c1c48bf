//! What a run is doing, on standard error: a bar on a terminal, and a line now and then elsewhere.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mutate_core::Status;
use mutate_report::Style;

use crate::console;

const BETWEEN_LINES: Duration = Duration::from_secs(15);
const WAITING: &str = "{spinner} {prefix}, {elapsed}";
const COUNTING: &str = "{spinner} {prefix} [{bar:16}] {pos}/{len} {wide_msg}";

pub(crate) struct Meter {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    style: Style,
    total: usize,
    state: Mutex<State>,
}

struct State {
    /// Detected, missed and left out, in the projects that are done and in the current one.
    earlier: [usize; 3],
    current: [usize; 3],
    last_line: Instant,
    /// When the first verdicts came, and how many. The build before them says nothing of the pace.
    first_verdicts: Option<(Instant, usize)>,
}

impl Meter {
    pub(crate) fn start(total: usize, style: Style) -> Self {
        let target =
            if style.quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(Some(total as u64), target);
        bar.set_style(template(WAITING));
        bar.set_prefix("sandbox");
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        let (earlier, current) = Default::default();
        let state = State { earlier, current, last_line: Instant::now(), first_verdicts: None };
        Self { bar, style, total, state: Mutex::new(state) }
    }

    pub(crate) fn say(&self, text: &str) {
        if !self.style.quiet {
            self.bar.suspend(|| console::remark(format_args!("mutate: {text}")));
        }
    }

    /// The engine counts each project from zero. `others` are the mutants that it leaves alone.
    pub(crate) fn next_project(&self, others: impl Iterator<Item = Status>) {
        let mut state = self.state.lock().unwrap();
        (state.earlier, state.current) = Default::default();
        for status in others.filter(|status| *status != Status::Pending) {
            let place = [status.is_detected(), status.is_missed()].iter().position(|it| *it);
            state.earlier[place.unwrap_or(2)] += 1;
        }
    }
}

impl State {
    fn sums(&self) -> [usize; 3] {
        std::array::from_fn(|at| self.earlier[at] + self.current[at])
    }

    fn time_left(&mut self, done: usize, total: usize) -> Option<Duration> {
        let (since, then) = *self.first_verdicts.get_or_insert((Instant::now(), done));
        let each = since.elapsed().checked_div(done.checked_sub(then)? as u32)?;
        Some(Duration::from_secs((each * total.checked_sub(done)? as u32).as_secs() + 1))
    }
}

impl mutate_engine::Progress for Meter {
    fn stage(&self, name: &'static str) {
        self.bar.set_prefix(name);
        if self.style.verbose {
            self.say(&format!("{:.1}s: {name}", self.bar.elapsed().as_secs_f64()));
        }
    }

    fn counts(&self, detected: usize, missed: usize, left_out: usize) {
        let mut state = self.state.lock().unwrap();
        state.current = [detected, missed, left_out];
        let [detected, missed, left_out] = state.sums();
        let done = detected + missed + left_out;
        if detected + missed == 0 {
            return;
        }
        if state.first_verdicts.is_none() {
            self.bar.set_style(template(COUNTING));
        }
        let mut text = format!("{detected} detected, {missed} missed");
        if let Some(left) = state.time_left(done, self.total).filter(|_| done < self.total) {
            text += &format!(", {} left", humantime::format_duration(left));
        }
        if self.bar.is_hidden() && state.last_line.elapsed() >= BETWEEN_LINES {
            state.last_line = Instant::now();
            self.say(&format!("{done}/{}: {text}", self.total));
        }
        self.bar.set_position(done as u64);
        self.bar.set_message(text);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn template(text: &str) -> ProgressStyle {
    ProgressStyle::with_template(text).expect("the templates are valid").progress_chars("=> ")
}
