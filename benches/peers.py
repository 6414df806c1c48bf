"""Runs cargo-mutants and cargo-gamma on the change that a checkout's last commit made."""

import json
from pathlib import Path
from typing import NamedTuple

from benches.git import git
from benches.timing import timed

# Its exit codes for all caught, some missed, and some timed out.
JUDGED_BY_CARGO_MUTANTS = (0, 2, 3)


class PeerRun(NamedTuple):
    seconds: float
    # Viable ones. None if the tool was stopped or failed.
    mutants: int | None
    stopped: bool


def save_diff(copy: Path) -> Path:
    diff = copy.with_suffix(".diff")
    diff.write_text(git(copy, "diff", "HEAD~1"))
    return diff


def cargo_mutants(copy: Path, jobs: int, limit: float) -> PeerRun:
    command = ["cargo", "mutants", "--workspace", "--in-diff", str(save_diff(copy)), f"-j{jobs}"]
    command += ["--copy-target", "true", "--output", str(copy.parent)]
    outcomes = copy.parent / "mutants.out/outcomes.json"
    outcomes.unlink(missing_ok=True)
    run = timed(command, copy, limit=limit)
    if run.stopped or run.code not in JUDGED_BY_CARGO_MUTANTS or not outcomes.exists():
        return PeerRun(run.seconds, None, run.stopped)
    totals = json.loads(outcomes.read_text())
    return PeerRun(run.seconds, totals["total_mutants"] - totals["unviable"], stopped=False)


def cargo_gamma(copy: Path, jobs: int, limit: float) -> PeerRun:
    command = ["cargo", "gamma", "run", "--in-diff", str(save_diff(copy)), f"-j{jobs}"]
    command += ["--memory", "off", "--no-relaunch", "--minimum-test-timeout", "1"]
    report = copy / "target/cargo-gamma/gamma-report.json"
    report.unlink(missing_ok=True)
    run = timed(command, copy, {"XDG_CACHE_HOME": str(copy.parent / "gamma")}, limit)
    if run.stopped or not report.exists():
        return PeerRun(run.seconds, None, run.stopped)
    files = json.loads(report.read_text())["files"].values()
    statuses = [mutant["status"] for file in files for mutant in file["mutants"]]
    return PeerRun(run.seconds, len(statuses) - statuses.count("CompileError"), stopped=False)


PEERS = {"cargo-mutants": cargo_mutants, "cargo-gamma": cargo_gamma}
