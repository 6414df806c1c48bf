"""Replays consecutive commits of real projects, and gives mutate's time over the floor.

The floor is the project's own test command, after the changed files are touched. Each commit
starts from the cache that the one before left. The newest third of a project's commits is held
out: it is replayed only with --held-out. Results add up in WORK/scoreboard.jsonl.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benches.arguments import DATA, add_binary_and_work, add_clones
from benches.git import check_out, check_out_change, clone, git, write_tree
from benches.peers import PEERS
from benches.reports import Report, mutate, outcomes
from benches.timing import Timed, timed

JOBS = os.cpu_count() or 1
LOAD_TESTS = 'Dir["test/**/{*_test,spec_*}.rb"].each { |file| require "./#{file}" }'
TEST_COMMANDS = {
    "rust": ["cargo", "test", "--workspace", "--no-fail-fast"],
    "gem": ["ruby", "-Ilib", "-Itest", "-e", LOAD_TESTS],
    "redmine": ["env", f"PARALLEL_WORKERS={JOBS}", "bin/rails", "test"],
}
MIGRATE = ["env", "RAILS_ENV=test", "bin/rails", "db:migrate"]
# Each with the median and the worst that it should stay under, by the kind of project.
TARGETS = {
    ("rust", "first"): (2.5, 8),
    ("rust", "again"): (1.3, 3),
    ("gem", "first"): (2.5, 8),
    ("redmine", "cold"): (1.3, 2),
    ("redmine", "first"): (0.3, 1.3),
    ("redmine", "again"): (0.08, 0.2),
}

Row = dict[str, Any]


class Project(NamedTuple):
    kind: str
    name: str
    newest: str
    sources: list[str]


def read_projects(listing: Path) -> Iterator[Project]:
    for line in listing.read_text().splitlines():
        if line and not line.startswith("#"):
            kind, repository, newest, *sources = line.split()
            yield Project(kind, Path(repository).name, newest, sources)


def stage(copy: Path, project: Project, commit: str) -> None:
    """Checks out the commit on its parent. Ruby's gems are the machine's on both sides."""

    def tree(revision: str) -> str:
        check_out(copy, revision)
        if project.kind != "rust":
            git(copy, "rm", "-qf", "--ignore-unmatch", "Gemfile", "Gemfile.lock")
        if project.kind == "redmine":
            shutil.copytree(DATA / "redmine", copy, dirs_exist_ok=True)
        return write_tree(copy)

    check_out_change(copy, tree(f"{commit}~1"), tree(commit))


def measure_floor(copy: Path, project: Project) -> Timed:
    if project.kind == "rust":
        timed([*TEST_COMMANDS["rust"], "--no-run"], copy)
    for name in git(copy, "diff", "--name-only", "--diff-filter=d", "-z", "HEAD~1").split("\0"):
        (copy / name).touch()
    return timed(TEST_COMMANDS[project.kind], copy)


def add_test(copy: Path, report: Report) -> bool:
    """Adds an empty test beside one that reaches the change. False if none does."""
    places = (it for it in report["tests"].values() if it["file"] and it["line"])
    place = next(places, None)
    if place is None:
        return False
    file = copy / place["file"]
    lines = file.read_text().splitlines(keepends=True)
    if file.suffix == ".rs":
        lines.append("#[test]\nfn added_later() {}\n")
    elif lines[place["line"] - 1].split()[0] == "it":
        lines.insert(place["line"] - 1, "it('is added later') {}\n")
    else:
        lines.insert(place["line"] - 1, "def test_added_later; end\n")
    file.write_text("".join(lines))
    return True


def judge(options: argparse.Namespace, copy: Path, cache: Path, *more: str) -> tuple[Row, Report]:
    command = [str(options.binary), "--since=HEAD~1", "--format=json", *more]
    run = timed(command, copy, {"MUTATE_CACHE_DIR": str(cache)}, options.limit)
    if run.stopped:
        return {"seconds": run.seconds, "status": "stopped"}, {"tests": {}, "mutants": []}
    report: Report = json.loads(run.output)
    status = report["blocked"][0]["code"] if report["blocked"] else report["status"]
    return {"seconds": run.seconds, "status": status, "mb": run.own_mb}, report


def agreement(first: Report, second: Report) -> list[int]:
    """How many mutants two runs judge alike, and how many both judge."""
    ours, theirs = outcomes(first), outcomes(second)
    both = [it for it in ours if "pending" not in (ours[it], theirs.get(it, "pending"))]
    return [sum(ours[it] == theirs[it] for it in both), len(both)]


def with_mutants(options: argparse.Namespace, project: Project, copy: Path) -> Iterator[str]:
    """The newest first."""
    walk = ["rev-list", "--first-parent", project.newest, "--", *project.sources]
    for commit in git(copy, *walk).split():
        check_out(copy, commit)
        if mutate(options.binary, copy, "list")["mutants"]:
            yield commit


def replay(options: argparse.Namespace, project: Project) -> Iterator[Row]:
    copy = clone(options.clones / project.name, options.work)
    cache, empty = options.work / f"{project.name}.cache", options.work / "empty.cache"
    commits = list(itertools.islice(with_mutants(options, project, copy), options.commits))[::-1]
    tuned_on = len(commits) - len(commits) // 3
    floor = None
    for place, commit in enumerate(commits):
        is_held_out = place >= tuned_on
        if (is_held_out and not options.held_out) or place < options.skip:
            continue
        stage(copy, project, commit)
        if project.kind == "redmine":
            timed(MIGRATE, copy)
        # Redmine's suite takes minutes, and hardly differs from one commit to the next.
        if floor is None or project.kind != "redmine":
            floor = measure_floor(copy, project)
        row: Row = {"kind": project.kind, "project": project.name, "commit": commit[:9]}
        row |= {"held_out": is_held_out, "floor": floor.seconds}
        is_cold = project.kind == "redmine" and not cache.exists()
        row["cold" if is_cold else "first"], report = judge(options, copy, cache)
        (options.work / f"{project.name}-{commit[:9]}.json").write_text(json.dumps(report))
        row["mutants"] = len(report["mutants"])
        for name in options.peers if project.kind == "rust" else []:
            row[name] = PEERS[name](copy, JOBS, options.peer_limit)._asdict()
        for name in options.against:
            engine = "--engine=plain" if name == "plain" else "--engine=fast"
            row[f"agree_{name}"] = agreement(report, judge(options, copy, empty, engine)[1])
            shutil.rmtree(empty, ignore_errors=True)
        if add_test(copy, report):
            row["again"], _ = judge(options, copy, cache)
        yield row


def describe(row: Row) -> str:
    runs = [
        f"{name} {run['seconds']:.1f} s ({run['seconds'] / row['floor']:.2f}) {run['status']}"
        for name in ("cold", "first", "again")
        if (run := row.get(name))
    ]
    runs += [f"{it} {row[it]['seconds']:.1f} s, {row[it]['mutants']}" for it in PEERS if it in row]
    head = f"{row['project']} {row['commit']}: floor {row['floor']:.1f} s, {row['mutants']} mutants"
    return "; ".join([head, *runs])


def summarise(rows: list[Row]) -> None:
    for (kind, name), (median, worst) in TARGETS.items():
        ratios = [
            it[name]["seconds"] / it["floor"] for it in rows if it["kind"] == kind and name in it
        ]
        if ratios:
            print(
                f"{kind}, {name}, {len(ratios)} commits: median {statistics.median(ratios):.2f}",
                f"(target {median}), worst {max(ratios):.2f} (target {worst})",
            )
    for peer in PEERS:
        met = [it for it in rows if peer in it and (it[peer]["mutants"] or it[peer]["stopped"])]
        if met:
            ratio = statistics.geometric_mean(
                it[peer]["seconds"] / it["first"]["seconds"] for it in met
            )
            ahead = [it for it in met if it[peer]["seconds"] < it["first"]["seconds"]]
            as_many = sum((it[peer]["mutants"] or 0) >= it["mutants"] for it in ahead)
            print(
                f"{peer}, {len(met)} commits: {ratio:.1f} times our time; quicker on {len(ahead)},",
                f"and on {as_many} of those with as many mutants",
            )
    for name in ("plain", "cold"):
        if counts := [row[f"agree_{name}"] for row in rows if f"agree_{name}" in row]:
            same, both = map(sum, zip(*counts, strict=True))
            print(f"against a {name} run: {same} of {both} mutants agree")
    runs = [row[name] for row in rows for name in ("cold", "first", "again") if name in row]
    print(f"mutate's own peak memory: {max((it.get('mb', 0) for it in runs), default=0):.0f} MB")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    add_clones(parser)
    parser.add_argument("names", nargs="*", help="only these projects")
    parser.add_argument("--projects", type=Path, default=DATA / "scoreboard.txt")
    parser.add_argument("--commits", type=int, default=10, help="how many of each project")
    parser.add_argument("--skip", type=int, default=0, help="go on after this many of them")
    parser.add_argument("--held-out", action="store_true", help="replay the newest third too")
    parser.add_argument("--limit", type=float, default=900, help="seconds for one run of mutate")
    parser.add_argument("--peers", nargs="+", default=[], choices=list(PEERS))
    parser.add_argument("--peer-limit", type=float, default=900, help="the same for a peer")
    parser.add_argument("--against", nargs="+", default=[], choices=["plain", "cold"])


def run(options: argparse.Namespace) -> None:
    results = options.work / "scoreboard.jsonl"
    for project in read_projects(options.projects):
        if options.names and project.name not in options.names:
            continue
        for row in replay(options, project):
            print(describe(row), flush=True)
            with results.open("a") as file:
                print(json.dumps(row), file=file)
    rows = [json.loads(line) for line in results.read_text().splitlines()]
    summarise(list({(row["project"], row["commit"]): row for row in rows}.values()))
