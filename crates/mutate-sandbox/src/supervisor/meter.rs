//! Turns readings of a process tree into its [`Usage`], with a time that load does not stretch.
//!
//! Time is what the work would take on an idle machine: the processor time that it got, shared
//! among the threads that could run side by side, and the time for which all of it was asleep.

use std::time::Duration;

use mutate_core::{Limit, Limits, Usage};

const SHORTEST_GAP: Duration = Duration::from_millis(10);
const LONGEST_GAP: Duration = Duration::from_millis(50);

/// Work sleeps once it has used under a tenth of a processor for this long.
const LEAST_SLEEP: Duration = Duration::from_millis(100);

/// A process tree at one moment. `cpu` and `written` only count up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub(super) runnable: u32,
    pub(super) stalled: bool,
    pub(super) cpu: Duration,
    pub(super) memory: u64,
    pub(super) written: u64,
}

pub(super) struct Meter {
    cores: u32,
    first: Reading,
    last: Reading,
    /// When `last` was read, from the start.
    read_at: Duration,
    /// How much memory grew between the last two readings.
    growth: u64,
    /// When it was last seen to work, from the start.
    worked_at: Duration,
    usage: Usage,
}

impl Meter {
    pub(super) fn new(first: Reading, cores: u32) -> Self {
        let last = Reading { runnable: 1, ..first };
        let (read_at, worked_at, usage) = Default::default();
        Self { cores, first, last, read_at, growth: 0, worked_at, usage }
    }

    /// When the next reading is due, from the start. Long and steady work is read less often.
    pub(super) fn due(&self) -> Duration {
        self.read_at + self.gap()
    }

    fn gap(&self) -> Duration {
        let swelling = self.growth > 4 << 20;
        if swelling { SHORTEST_GAP } else { (self.read_at / 32).clamp(SHORTEST_GAP, LONGEST_GAP) }
    }

    pub(super) fn record(&mut self, reading: Reading, at: Duration) {
        let cpu = reading.cpu.saturating_sub(self.first.cpu).max(self.usage.cpu);
        let working = (cpu - self.usage.cpu) / reading.runnable.clamp(1, self.cores);
        // A reading that comes late shows a busy machine, not a longer sleep.
        let gap = at.saturating_sub(self.read_at).min(self.gap() * 2);
        let asleep = if reading.runnable == 0 && !reading.stalled { gap } else { Duration::ZERO };
        if asleep.is_zero() || (cpu - self.usage.cpu) * 10 > gap {
            self.worked_at = at;
        }
        self.usage = Usage {
            time: (self.usage.time + working + asleep).min(at),
            cpu,
            memory: self.usage.memory.max(reading.memory),
            written: self.usage.written.max(reading.written.saturating_sub(self.first.written)),
        };
        self.growth = reading.memory.saturating_sub(self.last.memory);
        (self.last, self.read_at) = (reading, at);
    }

    /// Takes a reading of work that has ended: it is held to have gone on as it was last seen.
    pub(super) fn finish(mut self, reading: Reading, at: Duration) -> Usage {
        self.record(
            Reading { runnable: self.last.runnable, stalled: self.last.stalled, ..reading },
            at,
        );
        self.usage
    }

    pub(super) fn count_printed(&mut self, bytes: u64) {
        self.usage.written = self.usage.written.max(bytes);
    }

    pub(super) fn sleeps(&self) -> bool {
        self.read_at - self.worked_at >= LEAST_SLEEP
    }

    pub(super) fn time(&self) -> Duration {
        self.usage.time
    }

    /// Memory that is about to pass its limit counts as past it, within a sixteenth of the limit.
    pub(super) fn exceeded(&self, limits: Limits) -> Option<Limit> {
        let ahead = self.growth.saturating_mul(4).min(limits.memory / 16);
        if self.usage.memory.max(self.last.memory + ahead) > limits.memory {
            Some(Limit::Memory)
        } else if self.usage.written > limits.written {
            Some(Limit::Written)
        } else {
            (self.usage.time > limits.time).then_some(Limit::Time)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    /// The time charged for a second of wall clock on four cores, read every 10 ms.
    fn charged(runnable: u32, cpu_per_reading: u32) -> Duration {
        let mut meter = Meter::new(Reading::default(), 4);
        for count in 1..=100 {
            let cpu = MS * cpu_per_reading * count;
            meter.record(Reading { runnable, cpu, ..Reading::default() }, MS * 10 * count);
        }
        meter.time()
    }

    #[test]
    fn sleep_is_charged_and_waiting_for_a_processor_is_not() {
        assert_eq!(charged(0, 0), MS * 1000);
        assert_eq!(charged(1, 10), MS * 1000);
        assert_eq!(charged(1, 1), MS * 100);
    }

    #[test]
    fn parallel_work_costs_the_same_whatever_share_of_the_cores_it_gets() {
        assert_eq!(charged(8, 40), MS * 1000);
        assert_eq!(charged(8, 4) * 10, MS * 1000);
    }

    #[test]
    fn work_sleeps_from_a_while_after_it_last_ran_until_it_runs_again() {
        let mut meter = Meter::new(Reading::default(), 1);
        let readings = [(0, 40, 50), (0, 40, 100), (0, 41, 150), (1, 41, 200), (0, 41, 250)];
        let sleeps = readings.map(|(runnable, cpu, at)| {
            meter.record(Reading { runnable, cpu: MS * cpu, ..Reading::default() }, MS * at);
            meter.sleeps()
        });
        assert_eq!(sleeps, [false, false, true, false, false]);
    }

    #[test]
    fn a_late_reading_does_not_charge_the_delay() {
        let mut meter = Meter::new(Reading::default(), 1);
        meter.record(Reading::default(), MS * 5000);
        assert_eq!(meter.time(), MS * 20);
    }

    #[test]
    fn growing_memory_is_stopped_just_before_its_limit() {
        let limits = Limits { memory: 2048 << 20, ..Limits::time(Duration::MAX) };
        let mut meter = Meter::new(Reading::default(), 1);
        let stopped_at = (1..).map(|count| count * 30).find(|mebibytes| {
            meter.record(Reading { memory: mebibytes << 20, ..Reading::default() }, meter.due());
            meter.exceeded(limits) == Some(Limit::Memory)
        });
        assert_eq!(stopped_at, Some(1950));
    }
}
