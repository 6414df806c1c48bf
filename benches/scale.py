#!/usr/bin/env python3
"""Shows how the time and the memory of `mutate list` grow with the work.

Usage: benches/scale.py target/release/mutate [--runs N]

Each case is a generated repository in a temporary folder. Times are medians of whole processes.
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from releases import git
from timing import timed

MANIFEST = '[package]\nname = "scale"\nversion = "0.1.0"\nedition = "2021"\n'
FUNCTIONS_IN_A_FILE = 50


@dataclass
class Case:
    name: str
    base: dict[str, str]
    change: dict[str, str]


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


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


def functions(language: str, count: int) -> Case:
    """A change that adds `count` functions of six lines."""
    files = {"src/lib.rs": ""}
    for number in range(count):
        module = f"part_{number // FUNCTIONS_IN_A_FILE}"
        if language == "Ruby":
            path, text = f"lib/{module}.rb", ruby_function(number)
        else:
            path, text = f"src/{module}.rs", rust_function(number)
            files["src/lib.rs"] += "" if path in files else f"pub mod {module};\n"
        files[path] = files.get(path, "") + text
    return Case(f"{language}, {count * 6:,} new lines", {"Cargo.toml": MANIFEST}, files)


def edited(language: str, count: int) -> Case:
    """A change that edits each of `count` functions in one file."""
    path, function = (
        ("lib/a.rb", ruby_function) if language == "Ruby" else ("src/lib.rs", rust_function)
    )
    text = "".join(map(function, range(count)))
    base, change = {"Cargo.toml": MANIFEST, path: text}, {path: text.replace(">=", ">")}
    return Case(f"{language}, {count:,} edited functions in one file", base, change)


def expression(language: str, terms: int) -> Case:
    total = " + ".join(f"a * {number + 2}" for number in range(terms))
    rust = {"src/lib.rs": f"pub fn total(a: u64) -> u64 {{\n    {total}\n}}\n"}
    ruby = {"lib/total.rb": f"def total(a)\n  {total}\nend\n"}
    name = f"{language}, an expression of {terms:,} terms"
    return Case(name, {"Cargo.toml": MANIFEST}, ruby if language == "Ruby" else rust)


def one_line_among(count: int) -> Case:
    files = {
        f"lib/area_{n // 400}/part_{n // 20}/file_{n}.rb": ruby_function(n) for n in range(count)
    }
    files |= {
        "Cargo.toml": MANIFEST,
        "src/lib.rs": rust_function(0),
        ".gitignore": "/target\n*.log\n",
    }
    change = {"src/lib.rs": rust_function(0).replace(">=", ">")}
    return Case(f"one line among {count:,} files", files, change)


def cases() -> Iterator[Case]:
    for language in ("Rust", "Ruby"):
        yield from (functions(language, count) for count in (20, 200, 1200))
        yield from (edited(language, count) for count in (300, 1200))
        yield from (expression(language, terms) for terms in (100, 1000))
    yield from (one_line_among(count) for count in (50, 5_000, 50_000))


def commit(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Generated")


def build(root: Path, case: Case) -> None:
    git(root, "init", "-qb", "main")
    git(root, "config", "gc.auto", "0")
    commit(root, case.base)
    git(root, "checkout", "-qb", "change")
    commit(root, case.change)
    git(root, "repack", "-adq")


def measure(root: Path, command: list[str], runs: int) -> Cost:
    """GNU time reads the peak: a child of this process would inherit this one's."""
    results = [timed(["time", "-f", "%M", *command], root) for _ in range(runs)]
    return Cost(
        statistics.median(result.seconds for result in results),
        statistics.median(result.cpu_seconds for result in results),
        max(int(result.errors.split()[-1]) for result in results) / 1024,
    )


def row(root: Path, mutate: str, runs: int) -> str:
    command = [mutate, "list", "--since", "main", "--format", "json"]
    report = json.loads(timed(command, root).output)
    result = report["blocked"][0]["code"] if report["blocked"] else f"{len(report['mutants']):,}"
    ours = measure(root, command, runs)
    diff = measure(root, ["git", "diff", "main"], runs)
    status = measure(root, ["git", "status", "--short"], runs)
    times = (
        f"{1000 * it.seconds:.0f} ({1000 * it.cpu_seconds:.0f})" for it in (ours, diff, status)
    )
    return " | ".join([result, f"{ours.megabytes:.0f}", *times])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mutate", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print("| Change | Mutants | Peak MB | ms (CPU ms) | `git diff` | `git status` |")
    print("| --- |" + " ---: |" * 5)
    for case in cases():
        with tempfile.TemporaryDirectory() as folder:
            build(Path(folder), case)
            cells = row(Path(folder), str(arguments.mutate.resolve()), arguments.runs)
            print(f"| {case.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
