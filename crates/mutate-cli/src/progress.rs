//! What a run is doing, on standard error: a bar on a terminal, and a line now and then elsewhere.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mutate_gate::{Check, Events, Progress};
use mutate_report::Style;

use crate::{console, interrupt};

const BETWEEN_LINES: Duration = Duration::from_secs(15);
const WAITING: &str = "{spinner} {prefix}, {elapsed}";
const COUNTING: &str = "{spinner} {prefix} [{bar:16}] {pos}/{len} {wide_msg}";

pub(crate) struct Meter {
    /// Hidden unless standard error is a terminal, and until there is something to judge.
    bar: ProgressBar,
    style: Style,
    state: RefCell<State>,
}

struct State {
    last_line: Instant,
    /// When the first verdicts came, and how many. The build before them says nothing of the pace.
    first_verdicts: Option<(Instant, usize)>,
    stages: Vec<&'static str>,
}

impl Meter {
    pub(crate) fn new(style: Style) -> Self {
        let state = State { last_line: Instant::now(), first_verdicts: None, stages: Vec::new() };
        Self { bar: ProgressBar::hidden(), style, state: RefCell::new(state) }
    }
}

impl State {
    fn time_left(&mut self, done: usize, total: usize) -> Option<Duration> {
        let (since, then) = *self.first_verdicts.get_or_insert((Instant::now(), done));
        let each = since.elapsed().checked_div(done.checked_sub(then)? as u32)?;
        Some(Duration::from_secs((each * total.checked_sub(done)? as u32).as_secs() + 1))
    }
}

impl Events for Meter {
    fn say(&self, text: &str) {
        if !self.style.quiet {
            self.bar.suspend(|| console::remark(format_args!("mutate: {text}")));
        }
    }

    fn judging(&self, mutants: usize) {
        self.state.borrow_mut().first_verdicts = None;
        self.bar.set_length(mutants as u64);
        self.bar.set_style(template(WAITING));
        self.bar.set_prefix("sandbox");
        if !self.style.quiet {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    /// A log would only hold it twice.
    fn survivor(&self, line: &str) {
        if !self.bar.is_hidden() || self.style.verbose {
            self.say(&format!("missed so far: {line}"));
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

impl Progress for Meter {
    fn stage(&self, name: &'static str) {
        self.bar.set_prefix(name);
        let stages = &mut self.state.borrow_mut().stages;
        if self.style.verbose && !stages.contains(&name) {
            stages.push(name);
            self.say(&format!("{:.1}s: {name}", self.bar.elapsed().as_secs_f64()));
        }
    }

    fn counts(&self, detected: usize, missed: usize, left_out: usize) {
        let (done, total) = (detected + missed + left_out, self.bar.length().unwrap_or(0) as usize);
        let mut state = self.state.borrow_mut();
        if detected + missed == 0 {
            return;
        }
        if state.first_verdicts.is_none() {
            self.bar.set_style(template(COUNTING));
        }
        let mut text = format!("{detected} detected, {missed} missed");
        if let Some(left) = state.time_left(done, total).filter(|_| done < total) {
            text += &format!(", {} left", humantime::format_duration(left));
        }
        if self.bar.is_hidden() && state.last_line.elapsed() >= BETWEEN_LINES {
            state.last_line = Instant::now();
            self.say(&format!("{done}/{total}: {text}"));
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
