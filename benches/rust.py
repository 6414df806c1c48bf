#!/usr/bin/env python3
"""Measures mutate on the changes between two releases of five crates.

peers      against cargo-mutants and cargo-gamma; with --clones, on their newest commits
loop       a first run over one `cargo test`, and then a repeat and `--only`, for two more crates
floor      a 20-line change in a warm sandbox, against one incremental `cargo test`
workspace  the same in a workspace of your own (--workspace), and against both peers
engines    the fast engine's verdicts against the plain one's
steady     ten runs at 1 and 8 jobs, idle and with every core busy
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from releases import between, git
from reports import SCORED, Report
from rust_tools import CRATES, Bench, Entry
from timing import timed

LOOP_CRATES = {"async-channel": ("2.1.1", "2.3.1"), "bytes": ("1.10.0", "1.10.1")}
CHANGE_LINES = 20
EVIDENCE_STAGES = ("confirm", "cross-examine", "poison")


def row(*cells: object) -> None:
    print("| " + " | ".join("" if cell is None else str(cell) for cell in cells) + " |", flush=True)


def stages(report: Report) -> str:
    seconds = report["stats"]["stages"]
    evidence = sum(seconds.get(stage, 0) for stage in EVIDENCE_STAGES) / report["stats"]["seconds"]
    timeouts = sum(mutant["status"] == "timeout" for mutant in report["mutants"])
    parts = [f"{stage} {time:.2f}" for stage, time in seconds.items() if time >= 0.01]
    builds = report["stats"]["builds"]
    return f"{', '.join(parts)}; evidence {evidence:.0%}, {builds} builds, {timeouts} timeouts"


def median(runs: list[tuple[Entry, Report]]) -> tuple[Entry, Report]:
    return sorted(runs, key=lambda pair: pair[0].run.seconds)[len(runs) // 2]


def peers(bench: Bench) -> None:
    ratios: dict[str, list[float]] = {}
    row("change", "mutate", "repeat", "cargo-mutants", "cargo-gamma", "first run's stages")
    for repository in bench.real_commits() if bench.clones else bench.repositories():
        diff = bench.save_diff(git(repository, "diff", "main"))
        firsts, repeats = [], []
        for _ in range(bench.rounds):
            bench.forget(repository)
            firsts.append(bench.judge(repository, "--since", "main"))
            repeats.append(bench.judge(repository, "--since", "main"))
        (first, report), (repeat, _) = median(firsts), median(repeats)
        # That limit holds for its baseline too, which larger crates would not meet.
        mutants = bench.cargo_mutants(repository, diff, *([] if bench.clones else ["--timeout=5"]))
        gamma = bench.cargo_gamma(repository, diff)
        commit = git(repository, "rev-parse", "--short", "HEAD").strip() if bench.clones else ""
        row(f"{repository.name} {commit}", first, repeat, mutants, gamma, stages(report))
        pairs = {
            "cargo-mutants": (mutants, first),
            "cargo-gamma": (gamma, first),
            "a repeat": (repeat, first),
        }
        for name, (theirs, ours) in pairs.items():
            if theirs and theirs.mutants != 0:
                ratios.setdefault(name, []).append(theirs.run.seconds / ours.run.seconds)
    for name, each in ratios.items():
        listed = ", ".join(f"{ratio:.2f}" for ratio in each)
        print(f"{name}: {statistics.geometric_mean(each):.2f} times as long ({listed})")


def loop(bench: Bench) -> None:
    row("change", "cargo test", "first run", "over the tests", "repeat", "--only")
    for name, releases in LOOP_CRATES.items():
        repository = between(name, *releases, bench.work / name)
        bench.forget(repository)
        tests = timed(["cargo", "test"], repository).seconds
        first, report = bench.mutate(repository, "--since", "main")
        repeat, _ = bench.mutate(repository, "--since", "main")
        one = max(report["mutants"], key=lambda mutant: mutant["status"] == "survived")["id"]
        only, _ = bench.mutate(repository, "--since", "main", "--only", one)
        row(name, f"{tests:.1f} s", first, f"{first.run.seconds / tests:.1f}", repeat, only)


def typical_change(bench: Bench, repository: Path, *scope: str) -> tuple[Path, Path]:
    """Of the 20-line stretches that start at a mutant, the one with the median count of mutants."""
    _, listing = bench.mutate(repository, "list", *scope)
    places = [(mutant["path"], mutant["line"]) for mutant in listing["mutants"]]

    def held(start: tuple[str, int]) -> int:
        return sum(start <= place < (start[0], start[1] + CHANGE_LINES) for place in places)

    starts = sorted(set(places), key=lambda start: (held(start), start))
    path, line = starts[len(starts) // 2]
    lines = (repository / path).read_text().splitlines(keepends=True)[line - 1 :][:CHANGE_LINES]
    header = f"--- a/{path}\n+++ b/{path}\n@@ -{line - 1},0 +{line},{len(lines)} @@\n"
    print(f"{repository.name}: {path}:{line}", file=sys.stderr)
    return repository / path, bench.save_diff(header + "".join(f"+{text}" for text in lines))


def against_the_floor(bench: Bench, repository: Path, file: Path, diff: Path) -> None:
    """Each round follows an edit to the file. The times are medians of three rounds."""
    original = file.read_bytes()
    _, report = bench.judge(repository, "--diff", str(diff))
    judged = [mutant for mutant in report["mutants"] if mutant["status"] in SCORED]
    one = max(judged, key=lambda mutant: mutant["status"] == "killed")["id"]
    floors, runs, singles = [], [], []
    try:
        for round_number in range(3):
            file.write_bytes(original + f"// {round_number}\n".encode())
            floors.append(timed(["cargo", "test", "--workspace"], repository).seconds)
            runs.append(bench.judge(repository, "--diff", str(diff)))
            singles.append(
                bench.judge(repository, "--diff", str(diff), "--only", one)[0].run.seconds
            )
    finally:
        file.write_bytes(original)
    floor, single = statistics.median(floors), statistics.median(singles)
    entry, report = median(runs)
    ratios = f"{entry.run.seconds / floor:.1f}", f"{single / floor:.1f}"
    row(repository.name, f"{floor:.2f} s", entry, *ratios, stages(report))


FLOOR_COLUMNS = ("change", "cargo test", "mutate", "ratio", "ratio of --only", "stages")


def floor(bench: Bench) -> None:
    row(*FLOOR_COLUMNS)
    for repository in bench.repositories():
        against_the_floor(bench, repository, *typical_change(bench, repository, "--since", "main"))


def workspace(bench: Bench) -> None:
    repository = bench.workspace or sys.exit("name a checkout with --workspace")
    subprocess.run(
        ["cargo", "test", "--workspace"], cwd=repository, check=True, capture_output=True
    )
    file, diff = typical_change(bench, repository, "--all")
    bench.forget(repository)
    row("mutate, first run", "cargo-mutants", "cargo-gamma")
    row(
        bench.judge(repository, "--diff", str(diff))[0],
        bench.cargo_mutants(repository, diff, "--workspace"),
        bench.cargo_gamma(repository, diff, "--workspace"),
    )
    row(*FLOOR_COLUMNS)
    against_the_floor(bench, repository, file, diff)


def differences(reports: list[Report]) -> list[str]:
    lines = []
    for same in zip(*(report["mutants"] for report in reports), strict=True):
        if len({SCORED.get(mutant["status"], mutant["status"]) for mutant in same}) > 1:
            verdicts = sorted({f"{mutant['status']} ({mutant['killed_by']})" for mutant in same})
            lines.append(f"{same[0]['path']}:{same[0]['line']} [{same[0]['id']}]: {verdicts}")
    return lines


def engines(bench: Bench) -> None:
    row("change", "mutants", "differences")
    for repository in bench.repositories():
        both = [
            bench.judge(repository, "--since", "main", "--engine", e)[1] for e in ("fast", "plain")
        ]
        row(repository.name, len(both[0]["mutants"]), "; ".join(differences(both)) or "none")


@contextmanager
def busy(cores: int) -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def steady(bench: Bench) -> None:
    row("change", "outcomes", "differences")
    for repository in bench.repositories():
        reports = []
        for run in range(10):
            with busy((os.cpu_count() or 1) if run >= 6 else 0):
                reports.append(
                    bench.mutate(repository, "--since", "main", "-j8" if run % 2 else "-j1")[1]
                )
        outcomes = sorted({f"{report['status']} {report['score']}" for report in reports})
        row(repository.name, ", ".join(outcomes), "; ".join(differences(reports)) or "none")


CASES: dict[str, Callable[[Bench], None]] = {
    case.__name__: case for case in (peers, loop, floor, workspace, engines, steady)
}


def release_build() -> Path:
    root = Path(__file__).resolve().parent.parent
    subprocess.run(["cargo", "build", "--release", "-p", "mutate-cli"], cwd=root, check=True)
    return root / "target/release/mutate"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("case", choices=CASES, nargs="?", default="peers")
    parser.add_argument("--mutate", type=Path, help="the binary to measure; by default it is built")
    parser.add_argument("--work", type=Path, help="a folder in which the repositories are kept")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument(
        "--limit", type=float, default=150, help="seconds after which a peer is stopped"
    )
    parser.add_argument("--crates", nargs="+", choices=CRATES, default=list(CRATES))
    tools = ["cargo-mutants", "cargo-gamma"]
    parser.add_argument("--peers", nargs="*", choices=tools, default=tools)
    parser.add_argument(
        "--workspace", type=Path, help="a scratch checkout: one file is edited and put back"
    )
    parser.add_argument("--clones", type=Path, nargs="*", default=[], help="for `peers`")
    parser.add_argument("--commits", type=int, default=5, help="how many of each clone")
    parser.add_argument("--rounds", type=int, default=3, help="of mutate, beside one of each peer")
    args = parser.parse_args()
    for peer in args.peers if args.case in ("peers", "workspace") else []:
        if not shutil.which(peer):
            sys.exit(f"install it with `cargo install --locked {peer}`, or leave it out of --peers")
    with tempfile.TemporaryDirectory() as scratch:
        binary = (args.mutate or release_build()).resolve()
        work = (args.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        CASES[args.case](
            Bench(
                binary,
                work,
                args.jobs,
                args.limit,
                args.crates,
                args.peers,
                args.workspace,
                args.clones,
                args.commits,
                args.rounds,
            )
        )


if __name__ == "__main__":
    main()
