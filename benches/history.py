"""Steps through a repository's commits in a scratch clone, and runs mutate on each."""

import json
import os
import subprocess
from pathlib import Path

from releases import git
from reports import Report


def clone(repository: Path, work: Path) -> Path:
    """The repository itself is only read."""
    copy = work / repository.resolve().name
    if not copy.exists():
        work.mkdir(parents=True, exist_ok=True)
        git(work, "clone", "--quiet", "--shared", str(repository.resolve()), copy.name)
    return copy


def commits(repository: Path, count: int, *options: str) -> list[str]:
    """The newest that have one parent."""
    parents = ["--min-parents=1", "--max-parents=1"]
    return git(repository, "rev-list", f"--max-count={count}", *parents, *options, "HEAD").split()


def check_out(copy: Path, commit: str) -> None:
    git(copy, "checkout", "--quiet", "--force", "--detach", commit)
    git(copy, "clean", "-fdq", "--exclude=target")


def mutate(
    binary: Path, copy: Path, *args: str, scope: str = "--since=HEAD~1", cache: str = "cache"
) -> Report:
    """By default, on the change that the checked-out commit made."""
    command = [str(binary), *args, scope, "--format=json"]
    env = os.environ | {"MUTATE_CACHE_DIR": str(copy.parent / cache)}
    run = subprocess.run(command, cwd=copy, env=env, capture_output=True, check=False)
    report: Report = json.loads(run.stdout)
    return report
