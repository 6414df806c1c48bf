"""Shows how time and memory grow with the work, on generated repositories.

Each case is measured at several sizes, and each size is held against the one before. Growth is
linear when the ratio of the times is no larger than that of the sizes. Name a case, with or without
sizes, to measure only those named.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benches.arguments import add_binary
from benches.git import create, git
from benches.reports import Report
from benches.timing import timed

BASE = {
    "Cargo.toml": '[package]\nname = "demo"\nedition = "2021"\n[lib]\ndoctest = false\n',
    ".gitignore": "/target\n*.log\n",
}
STAGES = ["build", "baseline"]
ITEMS_IN_A_FILE = 50
# Those of `tested_function`. Each row gives the true total.
MUTANTS_IN_A_FUNCTION = 5

Files = dict[str, str]
# What a base commit holds beside BASE, and what the next commit writes.
Change = tuple[Files, Files]


def rust_function(number: int) -> str:
    return (
        f"pub fn price_{number}(count: u32, unit: u32) -> u32 {{\n"
        f"    if count >= {number + 2} {{\n"
        "        return count * unit - unit;\n"
        "    }\n"
        "    count * unit\n"
        "}\n"
    )


def ruby_function(number: int) -> str:
    return (
        f"def price_{number}(count, unit)\n"
        f"  if count >= {number + 2}\n"
        "    return count * unit - unit\n"
        "  end\n"
        "  count * unit\n"
        "end\n"
    )


def rust_crate(items: list[str]) -> Files:
    files = {"src/lib.rs": ""}
    for start in range(0, len(items), ITEMS_IN_A_FILE):
        files["src/lib.rs"] += f"pub mod part_{start};\n"
        files[f"src/part_{start}.rs"] = "".join(items[start : start + ITEMS_IN_A_FILE])
    return files


def new_rust_functions(count: int) -> Change:
    return {}, rust_crate([rust_function(number) for number in range(count)])


def new_ruby_functions(count: int) -> Change:
    items = [ruby_function(number) for number in range(count)]
    starts = range(0, count, ITEMS_IN_A_FILE)
    return {}, {f"lib/part_{at}.rb": "".join(items[at : at + ITEMS_IN_A_FILE]) for at in starts}


def edited_functions(path: str, function: Callable[[int], str], count: int) -> Change:
    text = "".join(map(function, range(count)))
    return {path: text}, {path: text.replace(">=", ">")}


def long_expression(path: str, template: str, terms: int) -> Change:
    return {}, {path: template % " + ".join(f"a * {number + 2}" for number in range(terms))}


def one_line_among(count: int) -> Change:
    base, change = edited_functions("src/lib.rs", rust_function, 1)
    for number in range(count):
        path = f"lib/area_{number // 400}/part_{number // 20}/file_{number}.rb"
        base[path] = ruby_function(number)
    return base, change


def trivial_tests(count: int) -> Change:
    """No test reaches the change, and only a baseline of every test can show that."""
    base = rust_crate([f"#[test]\nfn passes_{number}() {{}}\n" for number in range(count)])
    return base, {"src/lib.rs": base["src/lib.rs"] + rust_function(0)}


def tested_function(number: int) -> str:
    """Its test misses the boundary, so that a run has survivors as well as kills."""
    return (
        f"pub fn is_bulk_{number}(count: u32) -> bool {{\n    count >= 10\n}}\n"
        f"#[test]\nfn bulk_{number}() {{\n"
        f"    assert!(is_bulk_{number}(11) && !is_bulk_{number}(1));\n}}\n"
    )


def tested_functions(mutants: int) -> Change:
    count = math.ceil(mutants / MUTANTS_IN_A_FUNCTION)
    return {}, rust_crate([tested_function(number) for number in range(count)])


class Measurement(NamedTuple):
    report: Report
    megabytes: float
    # Of the whole process, and of some of its stages.
    seconds: dict[str, float]


def measure_command(command: list[str], repository: Path) -> Measurement:
    """Starts from an empty cache. GNU time reads the peak: our own child would inherit ours."""
    with tempfile.TemporaryDirectory() as cache:
        timed_command = ["time", "-f", "%M", *command, "--since=HEAD~1", "--format=json"]
        process = timed(timed_command, repository, {"MUTATE_CACHE_DIR": cache})
    report: Report = json.loads(process.output)
    if report["blocked"]:
        sys.exit(f"mutate was blocked: {report['blocked'][0]['message']}")
    return Measurement(report, int(process.errors.split()[-1]) / 1024, {"all": process.seconds})


def measure_list(options: argparse.Namespace, repository: Path) -> Measurement:
    command = [str(options.binary), "list"]
    runs = [measure_command(command, repository) for _ in range(options.runs)]
    median = statistics.median(it.seconds["all"] for it in runs)
    return Measurement(runs[0].report, max(it.megabytes for it in runs), {"all": median})


def measure_run(options: argparse.Namespace, repository: Path) -> Measurement:
    """The peak may be the compiler's."""
    report, megabytes, seconds = measure_command([str(options.binary)], repository)
    stages = report["stats"]["stages"]
    return Measurement(report, megabytes, seconds | {name: stages[name] for name in STAGES})


class Case(NamedTuple):
    # What the size counts.
    unit: str
    sizes: list[int]
    # By a title for each.
    changes: dict[str, Callable[[int], Change]]
    measure: Callable[[argparse.Namespace, Path], Measurement] = measure_list


CASES = {
    "functions": Case(
        "new functions of six lines",
        [20, 200, 1200],
        {"list, Rust": new_rust_functions, "list, Ruby": new_ruby_functions},
    ),
    "edits": Case(
        "edited functions in one file",
        [300, 1200],
        {
            "list, Rust": partial(edited_functions, "src/lib.rs", rust_function),
            "list, Ruby": partial(edited_functions, "lib/a.rb", ruby_function),
        },
    ),
    "terms": Case(
        "terms in one expression",
        [100, 1000],
        {
            "list, Rust": partial(long_expression, "src/lib.rs", "fn f(a: u64) -> u64 { %s }\n"),
            "list, Ruby": partial(long_expression, "lib/a.rb", "def f(a)\n  %s\nend\n"),
        },
    ),
    "files": Case("files around a changed line", [50, 5_000, 50_000], {"list": one_line_among}),
    "tests": Case("trivial tests", [1_250, 5_000], {"run, Rust": trivial_tests}, measure_run),
    "mutants": Case("mutants", [2_500, 10_000], {"run, Rust": tested_functions}, measure_run),
}


def measure(options: argparse.Namespace, case: Case, change: Change) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder)
        create(repository, BASE | change[0], change[1])
        git(repository, "repack", "-adq")
        return case.measure(options, repository)


def describe(size: int, measurement: Measurement) -> str:
    report = measurement.report
    counts = (
        f"{len(report['mutants']):,} mutants, {report['stats'].get('tests_run') or 0:,} tests run"
    )
    times = ", ".join(f"{name} {seconds:.3f} s" for name, seconds in measurement.seconds.items())
    return f"{size:,}: {counts}, {measurement.megabytes:.0f} MB; {times}"


def describe_growth(factor: float, before: Measurement, after: Measurement) -> str:
    ratios = (f"{name} {after.seconds[name] / old:.1f}" for name, old in before.seconds.items())
    return f"{factor:.1f} times the size; times as long: {', '.join(ratios)}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary(parser)
    parser.add_argument("--runs", type=int, default=5, help="of each `list`, for a median")
    for name, case in CASES.items():
        help_text = f"{case.unit} (default: {' '.join(map(str, case.sizes))})"
        parser.add_argument(f"--{name}", type=int, nargs="*", metavar="N", help=help_text)


def run(options: argparse.Namespace) -> None:
    named = [name for name in CASES if getattr(options, name) is not None]
    for name in named or CASES:
        case = CASES[name]
        sizes = getattr(options, name) or case.sizes
        for title, make_change in case.changes.items():
            print(f"{title}: {case.unit}")
            rows: list[Measurement] = []
            for at, size in enumerate(sizes):
                rows.append(measure(options, case, make_change(size)))
                print(f"  {describe(size, rows[at])}", flush=True)
                if at > 0:
                    print(f"    {describe_growth(size / sizes[at - 1], rows[at - 1], rows[at])}")
