//! Small reports, as a run would leave them.

use mutate_core::report::{Entry, File, Ignore, Location, Outcome, Report, Scope};
use mutate_core::{Blocked, Evidence, Gate, MutantId, Source, Status};
use mutate_report::{Format, Style, advise, render};
use serde_json::Value;

pub(crate) const PRICE: &str = "\
pub fn discount(quantity: u32) -> u32 {
    if quantity >= 10 { 5 } else { 0 }
}
";

pub(crate) struct Sample(Report);

impl Sample {
    pub(crate) fn new() -> Self {
        let scope = Scope { reference: Some("main".into()), ..Scope::default() };
        Self(Report::new(scope, 90.0))
    }

    /// Adds a mutant of the first `original` in the source.
    pub(crate) fn with(self, path: &str, source: &str, change: [&str; 2], status: Status) -> Self {
        let start = source.find(change[0]).unwrap();
        self.at(path, source, start..start + change[0].len(), change[1], status)
    }

    pub(crate) fn at(
        mut self,
        path: &str,
        source: &str,
        range: std::ops::Range<usize>,
        replacement: &str,
        status: Status,
    ) -> Self {
        let position = Source::new(path, source).position(range.start);
        let file = File { language: "rust".into(), source: source.into(), changed_lines: None };
        self.0.files.insert(path.into(), file);
        let place = Location { file: Some("tests/price.rs".into()), line: Some(7) };
        self.0.tests.insert("bulk_order".into(), place);
        self.0.mutants.push(Entry {
            id: MutantId(format!("{:012x}", self.0.mutants.len() + 1)),
            path: path.into(),
            line: position.line,
            column: position.column,
            start_byte: range.start,
            end_byte: range.end,
            original: source[range].into(),
            replacement: replacement.into(),
            operator: "comparison".into(),
            function: Some("discount".into()),
            status,
            killed_by: status.is_detected().then(|| "bulk_order".into()),
            covered_by: Vec::from_iter((status != Status::Uncovered).then(|| "bulk_order".into())),
            message: None,
            ignore_reason: None,
            evidence: Evidence::default(),
            advice: None,
            lost_kill: Vec::new(),
        });
        self
    }

    pub(crate) fn gated(self) -> Report {
        let mut report = self.0;
        let tally = report.tally();
        let passed = tally.gate(report.threshold) == Gate::Passed;
        report.status = if passed { Outcome::Passed } else { Outcome::Failed };
        (report.complete, report.score) = (true, tally.score());
        advise(&mut report, &["mutate", "--since", "main"].map(String::from), &|_| None);
        report
    }
}

/// One mutant of `PRICE` for each status, up to four.
pub(crate) fn price(statuses: &[Status]) -> Report {
    let changes = [[">=", ">"], ["10", "11"], ["5", "6"], ["0 }", "1 }"]].into_iter().zip(statuses);
    let add = |sample: Sample, (change, status)| sample.with("src/price.rs", PRICE, change, status);
    changes.map(|(change, status)| (change, *status)).fold(Sample::new(), add).gated()
}

pub(crate) fn ungated(mut report: Report) -> Report {
    (report.status, report.complete, report.score) = (Outcome::Partial, false, None);
    report
}

pub(crate) fn blocked() -> Report {
    let mut report = Sample::new().0;
    report.block(&Blocked::BaselineFailed {
        test: "bulk_order".into(),
        output: "left: 4\nright: 5".into(),
    });
    report
}

/// A line for each of `count` mutants, a hundred to a file, with the statuses in turn.
pub(crate) fn many(count: usize, statuses: &[Status]) -> Report {
    let line = "    let large = total >= limit;\n";
    let source = line.repeat(100);
    let add = |sample: Sample, index: usize| {
        let (path, start) =
            (format!("src/part{:03}.rs", index / 100), index % 100 * line.len() + 22);
        sample.at(&path, &source, start..start + 2, ">", statuses[index % statuses.len()])
    };
    (0..count).fold(Sample::new(), add).gated()
}

pub(crate) fn ignore(mutant: &Entry, reason: &str) -> Ignore {
    let (path, change) = (Some(mutant.path.clone()), Some(mutate_report::change(mutant)));
    Ignore { id: mutant.id.clone(), reason: reason.into(), path, change, why: None }
}

pub(crate) fn draw(report: &Report, format: &str) -> String {
    render(report, format.parse::<Format>().unwrap(), Style::default())
}

pub(crate) fn parsed(report: &Report, format: &str) -> Value {
    serde_json::from_str(&draw(report, format)).unwrap()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
