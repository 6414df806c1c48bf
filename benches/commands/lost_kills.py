"""Measures how well, and at what cost, the gate finds kills that an edit to a test loses.

By default it removes one assertion at a time, and holds the gate against `mutate --all` before and
after. With --commits, it replays commits that edit tests, and has the plain engine judge each loss.
"""

import argparse
import random
import re
import statistics
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benches.arguments import add_binary_and_work, add_fixes
from benches.fixes import INLINE_TESTS, TEST_FILE, read_fixes, stage
from benches.git import check_out, clone, commits, git
from benches.reports import Report, missed, mutate

# Hangs would take most of the time, and are not what this measures.
SETTINGS = '[limits]\ntime = "1s"\n'
COMMITS_SEARCHED = 300
ASSERTION = re.compile(
    r"\s*(assert\w*!\(.*\);|(assert|refute)\w*[ (].*[^,{(|\s]|expect\(.*\.to .*[^,{(|\s])\s*"
)


class Project(NamedTuple):
    copy: Path
    newest: str
    # Test files that the list of fixes knows to be red.
    red: list[str]


def open_project(options: argparse.Namespace, argument: str) -> Project:
    """Without a commit, it starts at the repository's first listed fix, or else at HEAD."""
    folder, _, commit = argument.partition("@")
    known = [fix for fix in read_fixes(options.fixes) if fix.name == Path(folder).name]
    newest = commit or (known[0].commit if known else "HEAD")
    return Project(
        copy=clone(Path(folder), options.work),
        newest=git(Path(folder), "rev-parse", "--short=12", newest).strip(),
        red=sorted({path for fix in known for path in fix.red}),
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


def remove_assertions(options: argparse.Namespace, project: Project) -> Counter[str]:
    copy = project.copy
    stage(copy, project.newest, project.red, tested=True)
    (copy / "mutate.toml").write_text(SETTINGS)
    git(copy, "add", "mutate.toml")
    git(copy, "commit", "-qm", "Set the limits")
    base = git(copy, "rev-parse", "HEAD").strip()
    before, count = mutate(options.binary, copy, scope="--all"), Counter[str]()
    print(copy.name, project.newest, before["status"], len(before["mutants"]), flush=True)
    places = [place for place in assertions(copy) if at_stake(before, *place)]
    for name, line in random.Random(1).sample(places, min(options.each, len(places))):
        check_out(copy, base)
        lines = (copy / name).read_bytes().splitlines(keepends=True)
        (copy / name).write_bytes(b"".join(lines[:line] + lines[line + 1 :]))
        git(copy, "commit", "-qam", "Remove an assertion")
        only = [f"--only={mutant}" for mutant in at_stake(before, name, line)]
        is_lost = bool(missed(mutate(options.binary, copy, *only, scope="--all")))
        gate = mutate(options.binary, copy)
        fails = gate["status"] == "failed"
        outcome = f"{gate['status']} in {gate['stats']['seconds']:.1f} s"
        print(f"  {name}:{line + 1}", "loses a kill," if is_lost else "loses none,", outcome)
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


def run_twice(
    options: argparse.Namespace, copy: Path, *, checked: bool
) -> tuple[Report, list[float]]:
    """The first run's report, and the seconds of that run and of a repeat.

    Naming the tests turns the check off. Each way has its own cache, so it pays for its builds.
    """
    args = [f"--budget={options.budget}", *([] if checked else ["--tests=."])]
    cache = "cache" if checked else "cache-unchecked"
    runs = [mutate(options.binary, copy, *args, cache=cache) for _ in range(2)]
    return runs[0], [run["stats"]["seconds"] for run in runs]


def replay_commits(
    options: argparse.Namespace, project: Project, ratios: list[list[float]]
) -> Counter[str]:
    """Adds to `ratios` each commit's times with the check over those without."""
    copy, count, is_fair = project.copy, Counter[str](), True
    searched = commits(copy, COMMITS_SEARCHED, project.newest)
    for commit in (it for it in searched if edits_tests(copy, it)):
        if options.each in (count["commits"], count["blocked"]):
            break
        stage(copy, commit, project.red, tested=True)
        own = len(mutate(options.binary, copy, "list")["mutants"])
        if own > options.most_mutants:
            continue
        report, seconds = run_twice(options, copy, checked=True)
        codes = [it["code"] for it in report["blocked"] + report["notices"] if it["code"] != "base"]
        is_red = bool({"build_failed", "baseline_failed"} & set(codes))
        without = run_twice(options, copy, checked=False)[1] if own and not is_red else []
        lost = [m for m in report["mutants"] if m.get("lost_kill")]
        times = (f"{it:.1f}" for it in seconds + without)
        print(copy.name, commit[:12], *times, "s", len(lost), *codes, flush=True)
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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    parser.add_argument("clones", nargs="+", help="each as FOLDER, or FOLDER@COMMIT to start there")
    add_fixes(parser)
    parser.add_argument("--commits", action="store_true", help="replay commits that edit tests")
    parser.add_argument("--each", type=int, default=10, help="removals or commits for a clone")
    parser.add_argument("--most-mutants", type=int, default=60, help="for a commit's own lines")
    parser.add_argument("--budget", default="90s", help="for one commit")


def run(options: argparse.Namespace) -> None:
    total = Counter[str]()
    ratios: list[list[float]] = []
    for argument in options.clones:
        project = open_project(options, argument)
        if options.commits:
            total.update(replay_commits(options, project, ratios))
        else:
            total.update(remove_assertions(options, project))
    print(", ".join(f"{name} {count:d}" for name, count in total.items()))
    for name, each_ratio in zip(["run", "repeat"], zip(*ratios, strict=True), strict=False):
        median = statistics.median(each_ratio)
        print(f"the median {name} of {len(ratios)} takes {median:.2f} times as long with the check")
