#!/usr/bin/env python3
"""Measures the check for lost kills.

By default it removes one assertion at a time, and holds the gate against `mutate --all` before and
after. With --commits, it replays commits that edit tests, and has the plain engine judge each loss.
"""

import argparse
import random
import re
import statistics
from collections import Counter
from pathlib import Path

from faults import Fix, stage
from fixes import INLINE_TESTS, TEST_FILE
from history import check_out, mutate
from releases import git
from replay import SETTINGS, earlier, parser, starts
from reports import Report, outcomes

ASSERTION = re.compile(
    r"\s*(assert\w*!\(.*\);|(assert|refute)\w*[ (].*[^,{(|\s]|expect\(.*\.to .*[^,{(|\s])\s*"
)


def first_test_line(path: Path, name: str) -> int | None:
    """A file's own tests are taken to come last in it."""
    text = path.read_text(errors="replace")
    first = INLINE_TESTS.search(text)
    return 0 if TEST_FILE.search(name) else first and text.count("\n", 0, first.start())


def assertions(copy: Path) -> list[tuple[str, int]]:
    """Each that is a whole line, by its file and its line from 0."""
    found = []
    for name in git(copy, "ls-files", "*.rs", "*.rb").splitlines():
        first = first_test_line(copy / name, name)
        lines = (copy / name).read_text(errors="replace").splitlines()
        for at in range(len(lines) if first is None else first, len(lines)):
            is_whole = lines[at].count("(") == lines[at].count(")") and "<<" not in lines[at]
            if ASSERTION.fullmatch(lines[at]) and is_whole and not lines[at].endswith(" do"):
                found.append((name, at))
    return found


def at_stake(before: Report, name: str, line: int) -> list[str]:
    """The mutants that the test on this line killed. Every other keeps its killer."""
    starts = {test: it["line"] for test, it in before["tests"].items() if it["file"] == name}
    nearest = max((start for start in starts.values() if start and start <= line + 1), default=None)
    return [m["id"] for m in before["mutants"] if starts.get(m["killed_by"], -1) == nearest]


def removals(options: argparse.Namespace, copy: Path, start: Fix) -> Counter[str]:
    stage(copy, start, tested=True)
    (copy / "mutate.toml").write_text(SETTINGS)
    git(copy, "add", "mutate.toml")
    git(copy, "commit", "-qm", "Set the limits")
    base = git(copy, "rev-parse", "HEAD").strip()
    before, count = mutate(options.binary, copy, scope="--all"), Counter[str]()
    print(start.repository, start.commit, before["status"], len(before["mutants"]), flush=True)
    places = [place for place in assertions(copy) if at_stake(before, *place)]
    for name, line in random.Random(1).sample(places, min(options.each, len(places))):
        check_out(copy, base)
        lines = (copy / name).read_bytes().splitlines(keepends=True)
        (copy / name).write_bytes(b"".join(lines[:line] + lines[line + 1 :]))
        git(copy, "commit", "-qam", "Remove an assertion")
        only = [f"--only={mutant}" for mutant in at_stake(before, name, line)]
        after, gate = (
            mutate(options.binary, copy, *only, scope="--all"),
            mutate(options.binary, copy),
        )
        is_lost, fails = "missed" in outcomes(after).values(), gate["status"] == "failed"
        print(
            f"  {name}:{line + 1}",
            is_lost,
            gate["status"],
            f"{gate['stats']['seconds']:.1f} s",
            flush=True,
        )
        count.update(removed=1, lost=is_lost, found=is_lost and fails, others=fails and not is_lost)
        count.update(blocked=bool(gate["blocked"]))
    return count


def edits_tests(copy: Path, commit: str) -> bool:
    """Whether it changes or removes a line of some test, besides a comment."""
    diff = git(copy, "diff", "--unified=0", f"{commit}~1", commit, "--", "*.rs", "*.rb")
    for part in diff.split("\ndiff --git "):
        removed = re.findall(r"^-(?!--)\s*([^\s#/].*)", part, re.MULTILINE)
        is_test = TEST_FILE.search(part.partition("\n")[0].rpartition(" b/")[2])
        if removed if is_test else any(re.match(r"assert\w*!", line) for line in removed):
            return True
    return False


def timed(options: argparse.Namespace, copy: Path, *, checked: bool) -> tuple[Report, list[float]]:
    """The first run's report, and the seconds of that run and of a repeat.

    Naming the tests turns the check off. Each way has its own cache, and so pays for its own builds.
    """
    args = [f"--budget={options.budget}", *([] if checked else ["--tests=."])]
    cache = "cache" if checked else "cache-unchecked"
    runs = [mutate(options.binary, copy, *args, cache=cache) for _ in range(2)]
    return runs[0], [run["stats"]["seconds"] for run in runs]


def commits(
    options: argparse.Namespace, copy: Path, start: Fix, ratios: list[list[float]]
) -> Counter[str]:
    count, is_fair = Counter[str](), True
    for fix in (fix for fix in earlier(copy, start, 300) if edits_tests(copy, fix.commit)):
        if options.each in (count["commits"], count["blocked"]):
            break
        stage(copy, fix, tested=True)
        own = len(mutate(options.binary, copy, "list")["mutants"])
        if own > options.most_mutants:
            continue
        report, seconds = timed(options, copy, checked=True)
        codes = [it["code"] for it in report["blocked"] + report["notices"] if it["code"] != "base"]
        is_red = bool({"build_failed", "baseline_failed"} & set(codes))
        without = timed(options, copy, checked=False)[1] if own and not is_red else []
        lost = [m for m in report["mutants"] if m.get("lost_kill")]
        times = (f"{it:.1f}" for it in seconds + without)
        print(fix.repository, fix.commit, *times, "s", len(lost), *codes, flush=True)
        # A first build counts only where both ways make it.
        if without and is_fair:
            ratios.append([one / other for one, other in zip(seconds, without, strict=True)])
        is_fair = bool(without) or count["paired"] > 0
        if is_red:
            count.update(blocked=1)
            continue
        count.update(commits=1, paired=bool(without), failing=bool(lost), losses=len(lost))
        count.update(incomplete="incomplete" in codes)
        if lost:
            plain = mutate(options.binary, copy, "--engine=plain", f"--only={lost[0]['id']}")
            count.update(first_loss_is_true=any(m.get("lost_kill") for m in plain["mutants"]))
            print(*(f"  {m['message']}" for m in lost[:6]), sep="\n", flush=True)
    return count


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--commits", action="store_true")
    arguments.add_argument("--each", type=int, default=10, help="removals or commits for a clone")
    arguments.add_argument("--most-mutants", type=int, default=60, help="for a commit's own lines")
    arguments.add_argument("--budget", default="90s", help="for one commit")
    options, total = arguments.parse_args(), Counter[str]()
    ratios: list[list[float]] = []
    for copy, start in starts(options):
        each = (
            commits(options, copy, start, ratios)
            if options.commits
            else removals(options, copy, start)
        )
        total.update(each)
    print(dict(total))
    for run, each_ratio in zip(["run", "repeat"], zip(*ratios, strict=True), strict=False):
        median = statistics.median(each_ratio)
        print(f"the median {run} of {len(ratios)} takes {median:.2f} times as long with the check")


if __name__ == "__main__":
    main()
