"""Counts the published bug fixes whose missing test the gate would have asked for.

Each fix is judged without the test that came with it, and then with it. A fault is caught when some
mutant is missed without the test and detected with it. Every third fix of each language is held
out: its mutants are never printed.
"""

import argparse
import json
import statistics
from collections import Counter

from benches.arguments import add_binary_and_work, add_clones, add_fixes
from benches.fixes import Fix, read_fixes, stage
from benches.git import clone
from benches.reports import Report, detected, missed, mutate


def judge(options: argparse.Namespace, fix: Fix, *only: str) -> Report:
    """Given mutants' ids, judges those with the fix's test. A saved report is not made again."""
    tested = bool(only)
    saved = options.work / f"{fix.commit}-{'tested' if tested else 'untested'}.json"
    if not saved.exists():
        copy = clone(options.clones / fix.name, options.work)
        stage(copy, fix.commit, fix.red, tested=tested)
        saved.write_text(json.dumps(mutate(options.binary, copy, *(f"--only={it}" for it in only))))
    report: Report = json.loads(saved.read_text())
    return report


def measure(options: argparse.Namespace, fix: Fix) -> tuple[Counter[str], float]:
    bare = judge(options, fix)
    ids = {mutant["id"] for mutant in missed(bare)}
    tested = judge(options, fix, *sorted(ids)) if ids else bare
    catching = [mutant for mutant in detected(tested) if mutant["id"] in ids]
    families = "held out" if fix.held_out else sorted({mutant["operator"] for mutant in catching})
    blocked = [entry["code"] for entry in bare["blocked"] + tested["blocked"]]
    print(fix.repository, fix.commit, bare["status"], families, *blocked, flush=True)
    count = Counter(fixes=1, caught=bool(catching), failed=bare["status"] == "failed")
    return count + Counter(blocked=bool(blocked)), bare["stats"]["seconds"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    add_clones(parser)
    add_fixes(parser)
    parser.add_argument("--language", help="only the fixes in this one")


def run(options: argparse.Namespace) -> None:
    fixes = [it for it in read_fixes(options.fixes) if options.language in (None, it.language)]
    results = [(fix, *measure(options, fix)) for fix in fixes]
    for name in ["all", "held out", *sorted({fix.language for fix in fixes})]:
        chosen = [
            (count, seconds)
            for fix, count, seconds in results
            if name in ("all", fix.language) or (name == "held out" and fix.held_out)
        ]
        if not chosen:
            continue
        total = sum((count for count, _ in chosen), Counter[str]())
        print(
            f"{name}: of {total['fixes']} fixes, {total['caught']} caught,",
            f"{total['failed']} fail without their test, {total['blocked']} blocked;",
            f"median run {statistics.median(seconds for _, seconds in chosen):.1f} s",
        )
