#!/usr/bin/env python3
"""Prints each restore mutant in a repository's last commits that delete source, to be labelled.

Nothing is run. Any restore mutant survives in a project whose tests do not show the removal, so
each must be worth a test.
"""

import argparse
from pathlib import Path

from fixes import TEST_FILE
from history import check_out, clone, commits, mutate
from releases import git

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="a scratch folder")
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=30, help="how many of each")
    options = parser.parse_args()
    for repository in options.repositories:
        replay(options, repository)


if __name__ == "__main__":
    main()
