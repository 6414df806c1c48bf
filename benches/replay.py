"""Chooses real commits to replay, in repositories that faults.txt may know."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from faults import Fix, read_fixes
from history import clone
from releases import git

# Hangs would take most of the time, and are not what these measure.
SETTINGS = '[limits]\ntime = "1s"\n'


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="a scratch folder")
    parser.add_argument("clones", nargs="+", help="each as FOLDER, or FOLDER@COMMIT to start there")
    return parser


def starts(options: argparse.Namespace) -> Iterator[tuple[Path, Fix]]:
    """Each clone's copy, with the commit to start from and the test files that are red here."""
    fixes = read_fixes(Path(__file__).with_name("faults.txt"))
    for word in options.clones:
        folder, _, commit = word.partition("@")
        name = Path(folder).name
        known = [fix for fix in fixes if Path(fix.repository).name == name]
        red = sorted({path for fix in known for path in fix.red})
        start = commit or (known[0].commit if known else "HEAD")
        start = git(Path(folder), "rev-parse", "--short=12", start).strip()
        yield clone(Path(folder), options.work), Fix("", name, start, red, held_out=False)


def earlier(copy: Path, start: Fix, count: int) -> Iterator[Fix]:
    parents = ["--min-parents=1", "--max-parents=1"]
    for commit in git(copy, "rev-list", f"--max-count={count}", *parents, start.commit).split():
        yield start._replace(commit=commit[:12])
