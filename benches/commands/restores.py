"""Prints each restore mutant in a repository's last commits that delete source, to be labelled.

Nothing is run. Any restore mutant survives in a project whose tests do not show the removal, so
each must be worth a test.
"""

import argparse
from pathlib import Path

from benches.arguments import add_binary_and_work
from benches.fixes import TEST_FILE
from benches.git import check_out, clone, commits, git
from benches.reports import mutate

SOURCE = ["*.rs", "*.rb", "*.erb"]


def deletes(repository: Path, commit: str) -> bool:
    """Whether some source file loses more lines than it gains."""
    counts = git(repository, "diff", "--numstat", f"{commit}~1", commit, "--", *SOURCE)
    rows = (line.split("\t") for line in counts.splitlines())
    return any(int(lost) > int(new) and not TEST_FILE.search(path) for new, lost, path in rows)


def replay(options: argparse.Namespace, repository: Path) -> None:
    copy = clone(repository, options.work)
    replayed = restores = 0
    for commit in commits(repository, 20 * options.commits):
        if replayed < options.commits and deletes(repository, commit):
            replayed += 1
            check_out(copy, commit)
            report = mutate(options.binary, copy, "list", "--accept-policy-change")
            subject = git(copy, "log", "-1", "--format=%s").strip()
            for mutant in (m for m in report["mutants"] if m["operator"] == "restore"):
                restores += 1
                code = " ".join(mutant["replacement"].split())
                print(f"{commit:.10} {subject:.70}\n    {mutant['path']}:{mutant['line']}: {code}")
    print(f"{repository.name}: {restores} restore mutants in {replayed} commits", flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=30, help="how many of each")


def run(options: argparse.Namespace) -> None:
    for repository in options.repositories:
        replay(options, repository)
