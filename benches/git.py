"""Reads repositories, and makes and moves through scratch ones."""

import subprocess
from pathlib import Path

IDENTITY = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]


def git(repository: Path, *args: str) -> str:
    command = ["git", "-C", str(repository), *IDENTITY, *args]
    return subprocess.check_output(command, text=True, errors="replace")


def create(repository: Path, *changes: dict[str, str]) -> None:
    """Makes a repository with a commit for each change, which gives files' texts by path."""
    repository.mkdir(parents=True, exist_ok=True)
    git(repository, "init", "-qb", "main")
    git(repository, "config", "gc.auto", "0")
    for number, files in enumerate(changes):
        for name, text in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(text)
        git(repository, "add", "--all")
        git(repository, "commit", "-qm", f"Change {number}")


def clone(repository: Path, work: Path) -> Path:
    """The repository itself is only read."""
    copy = work / repository.resolve().name
    if not copy.exists():
        work.mkdir(parents=True, exist_ok=True)
        git(work, "clone", "--quiet", "--shared", str(repository.resolve()), copy.name)
    return copy


def commits(repository: Path, count: int, newest: str = "HEAD") -> list[str]:
    """The newest that have one parent."""
    parents = ["--min-parents=1", "--max-parents=1"]
    return git(repository, "rev-list", f"--max-count={count}", *parents, newest).split()


def check_out(copy: Path, commit: str) -> None:
    git(copy, "checkout", "--quiet", "--force", "--detach", commit)
    git(copy, "clean", "-fdq", "--exclude=target")


def write_tree(copy: Path) -> str:
    """Stores the files as they are now, and returns the tree's id."""
    git(copy, "add", "--all")
    return git(copy, "write-tree").strip()


def check_out_change(copy: Path, before: str, after: str) -> None:
    """Checks out a new commit of the tree `after`, whose parent has the tree `before`."""
    base = git(copy, "commit-tree", "-m", "base", before).strip()
    check_out(copy, git(copy, "commit-tree", "-m", "change", "-p", base, after).strip())
