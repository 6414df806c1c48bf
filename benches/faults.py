#!/usr/bin/env python3
"""Runs the gate on published bug fixes, each without the test that came with it, and then with it.

A fault is caught when some mutant is missed without the test and detected with it. The fixes are
listed in faults.txt, and every third of each language is held out: its mutants are never printed.
"""

import argparse
import json
import statistics
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fixes import undo
from history import check_out, clone, mutate
from releases import git
from reports import Report

MISSED, DETECTED = {"survived", "uncovered"}, {"killed", "timeout"}
# Without them, the tests use the machine's gems.
BUNDLE = ["Gemfile", "Gemfile.lock"]
NO_DOCTESTS = '[rust]\ntest-args = ["--lib", "--tests"]\n'


class Fix(NamedTuple):
    language: str
    repository: str
    commit: str
    # Test files, or "doctests", that are red here with the fix too, and are left out of every run.
    red: list[str]
    held_out: bool


def read_fixes(listing: Path) -> list[Fix]:
    seen = Counter[str]()
    fixes = []
    for line in listing.read_text().splitlines():
        if line and not line.startswith("#"):
            language, repository, commit, *red = line.split()
            seen[language] += 1
            fixes.append(Fix(language, repository, commit, red, seen[language] % 3 == 0))
    return fixes


def stage(copy: Path, fix: Fix, *, tested: bool) -> None:
    """Checks out a commit that holds the fix, on a parent that differs in nothing else."""

    def tree() -> str:
        if "doctests" in fix.red:
            (copy / "mutate.toml").write_text(NO_DOCTESTS)
        git(copy, "rm", "-qf", "--ignore-unmatch", *BUNDLE, *fix.red)
        git(copy, "add", "--all", "--", ".")
        return git(copy, "write-tree").strip()

    check_out(copy, f"{fix.commit}~1")
    base = git(copy, "commit-tree", "-m", "base", tree()).strip()
    if tested:
        check_out(copy, fix.commit)
    else:
        undo(copy, fix.commit, tests=True)
    check_out(copy, git(copy, "commit-tree", "-m", "fix", "-p", base, tree()).strip())


def judge(options: argparse.Namespace, fix: Fix, *only: str) -> Report:
    """With ids, it has its test. A report that is already in the scratch folder is not made again."""
    tested = bool(only)
    saved = options.work / f"{fix.commit}-{'tested' if tested else 'untested'}.json"
    if not saved.exists():
        copy = clone(options.clones / Path(fix.repository).name, options.work)
        stage(copy, fix, tested=tested)
        saved.write_text(json.dumps(mutate(options.binary, copy, *(f"--only={it}" for it in only))))
    report: Report = json.loads(saved.read_text())
    return report


def measure(options: argparse.Namespace, fix: Fix) -> tuple[Counter[str], float]:
    bare = judge(options, fix)
    missed = {m["id"] for m in bare["mutants"] if m["status"] in MISSED}
    tested = judge(options, fix, *sorted(missed)) if missed else bare
    telling = [m for m in tested["mutants"] if m["id"] in missed and m["status"] in DETECTED]
    families = "held out" if fix.held_out else sorted({m["operator"] for m in telling})
    blocked = [entry["code"] for entry in bare["blocked"] + tested["blocked"]]
    print(fix.repository, fix.commit, bare["status"], families, *blocked, flush=True)
    count = Counter(fixes=1, caught=bool(telling), failed=bare["status"] == "failed")
    return count + Counter(blocked=bool(blocked)), bare["stats"]["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="a scratch folder")
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("--fixes", type=Path, default=Path(__file__).with_suffix(".txt"))
    parser.add_argument("--language", help="only the fixes in this one")
    options = parser.parse_args()
    fixes = [it for it in read_fixes(options.fixes) if options.language in (None, it.language)]
    results = [(fix, *measure(options, fix)) for fix in fixes]
    for name in ["all", "held out", *sorted({fix.language for fix in fixes})]:
        chosen = [
            (count, seconds)
            for fix, count, seconds in results
            if name in ("all", fix.language) or (name == "held out" and fix.held_out)
        ]
        total = sum((count for count, _ in chosen), Counter[str]())
        print(
            f"{name}: of {total['fixes']} fixes, {total['caught']} caught,",
            f"{total['failed']} fail without their test, {total['blocked']} blocked;",
            f"median run {statistics.median(seconds for _, seconds in chosen):.1f} s",
        )


if __name__ == "__main__":
    main()
