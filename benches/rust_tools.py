"""Sets up changes to crates, and runs mutate and its peers on them."""

import itertools
import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from history import check_out, clone, commits
from releases import between, git
from reports import SCORED, Report
from timing import Timed, timed

CRATES = {
    "semver": ("1.0.4", "1.0.26"),
    "similar": ("2.4.0", "2.7.0"),
    "bytesize": ("1.3.0", "2.0.1"),
    "humantime": ("2.1.0", "2.2.0"),
    "shlex": ("1.1.0", "1.3.0"),
}
# A real commit is measured if it has this many mutants, and is among this many of the newest.
COMMIT_MUTANTS = range(4, 41)
MOST_COMMITS = 200
# Its exit codes for all caught, some missed, and some timed out.
JUDGED_BY_CARGO_MUTANTS = (0, 2, 3)


@dataclass(frozen=True)
class Entry:
    """One tool's run."""

    run: Timed
    # Viable ones. None if the tool was stopped.
    mutants: int | None

    def __str__(self) -> str:
        if self.mutants is None:
            return f"over {self.run.seconds:.1f} s"
        if not self.mutants:
            return f"{self.run.seconds:.1f} s, no viable mutant"
        each = 1000 * self.run.seconds / self.mutants
        return (
            f"{self.run.seconds:.1f} s, {self.mutants} at {each:.0f} ms, {self.run.own_mb:.0f} MB"
        )


@dataclass(frozen=True)
class Bench:
    binary: Path
    work: Path
    jobs: int
    limit: float
    crates: list[str]
    peers: list[str]
    workspace: Path | None
    clones: list[Path]
    commits: int
    rounds: int

    def real_commits(self) -> Iterator[Path]:
        for source in self.clones:
            yield from itertools.islice(self.green_commits(source), self.commits)

    def green_commits(self, source: Path) -> Iterator[Path]:
        """The newest first, each checked out on `main` as its parent."""
        copy = clone(source, self.work)
        git(copy, "update-ref", "-d", "refs/remotes/origin/main")
        for commit in commits(source, MOST_COMMITS):
            check_out(copy, commit)
            git(copy, "branch", "--force", "main", "HEAD~1")
            listed = self.mutate(copy, "list", "--since", "main")[1]["mutants"]
            if len(listed) in COMMIT_MUTANTS and timed(["cargo", "test"], copy).code == 0:
                yield copy

    def repositories(self) -> Iterator[Path]:
        for name in self.crates:
            yield between(name, *CRATES[name], self.work / name)

    def mutate(self, repository: Path, *args: str) -> tuple[Entry, Report]:
        command = [str(self.binary), *args, "--format", "json"]
        run = timed(command, repository, {"MUTATE_CACHE_DIR": str(self.work / "cache")})
        report: Report = json.loads(run.output)
        if report["blocked"]:
            sys.exit(f"{repository.name} is blocked: {report['blocked']}")
        return Entry(run, sum(m["status"] in SCORED for m in report["mutants"])), report

    def judge(self, repository: Path, *args: str) -> tuple[Entry, Report]:
        return self.mutate(repository, f"-j{self.jobs}", *args)

    def forget(self, repository: Path) -> None:
        for folder in (self.work / "cache", self.work / "gamma", repository / "target/cargo-gamma"):
            shutil.rmtree(folder, ignore_errors=True)

    def cargo_mutants(self, repository: Path, diff: Path, *args: str) -> Entry | None:
        if "cargo-mutants" not in self.peers:
            return None
        command = ["cargo", "mutants", "--in-diff", str(diff), f"-j{self.jobs}", *args]
        command += ["--copy-target", "true", "--output", str(self.work)]
        run = timed(command, repository, limit=self.limit)
        if run.stopped:
            return Entry(run, None)
        if run.code not in JUDGED_BY_CARGO_MUTANTS:
            print(f"cargo-mutants failed:\n{run.output[-400:]}{run.errors[-400:]}", file=sys.stderr)
            return None
        totals = json.loads((self.work / "mutants.out/outcomes.json").read_text())
        return Entry(run, totals["total_mutants"] - totals["unviable"])

    def cargo_gamma(self, repository: Path, diff: Path, *args: str) -> Entry | None:
        if "cargo-gamma" not in self.peers:
            return None
        command = ["cargo", "gamma", "run", "--in-diff", str(diff), f"-j{self.jobs}", *args]
        command += ["--memory", "off", "--no-relaunch", "--minimum-test-timeout", "1"]
        run = timed(command, repository, {"XDG_CACHE_HOME": str(self.work / "gamma")}, self.limit)
        if run.stopped:
            return Entry(run, None)
        if "Summary: " not in run.output + run.errors:
            print(f"cargo-gamma failed:\n{run.errors[-400:]}", file=sys.stderr)
            return None
        report = json.loads((repository / "target/cargo-gamma/gamma-report.json").read_text())
        mutants = [mutant for file in report["files"].values() for mutant in file["mutants"]]
        return Entry(run, sum(mutant["status"] != "CompileError" for mutant in mutants))

    def save_diff(self, text: str) -> Path:
        diff = self.work / "change.diff"
        diff.write_text(text)
        return diff
