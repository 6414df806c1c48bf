"""Makes a git repository whose checked-out branch is the change between two releases of a crate."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

# Cargo adds these when it packages a crate, and refuses to find them in one.
PACKAGING = {"Cargo.toml.orig", ".cargo_vcs_info.json"}


def git(repository: Path, *args: str) -> str:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    command = ["git", "-C", str(repository), *identity, *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def archive(name: str, version: str) -> Path:
    """The published .crate file, downloaded by Cargo if need be."""
    with tempfile.TemporaryDirectory() as nowhere:
        command = ["cargo", "info", "--quiet", f"{name}@{version}"]
        subprocess.run(command, cwd=nowhere, check=True, stdout=subprocess.DEVNULL)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(home.glob(f"registry/cache/*/{name}-{version}.crate"))


def commit_release(repository: Path, crate: Path) -> None:
    git(repository, "rm", "-rq", "--ignore-unmatch", ".")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(crate) as tar:
        tar.extractall(scratch, filter="data")
        shutil.copytree(
            Path(scratch, crate.stem),
            repository,
            ignore=shutil.ignore_patterns(*PACKAGING),
            copy_function=shutil.copy,
            dirs_exist_ok=True,
        )
    git(repository, "add", "--all")
    git(repository, "commit", "-qm", crate.stem)


def between(name: str, old: str, new: str, repository: Path) -> Path:
    """`main` holds the old release. The tests have been run once, as they have in CI."""
    if not repository.exists():
        before, after = archive(name, old), archive(name, new)
        repository.mkdir(parents=True)
        git(repository, "init", "-qb", "main")
        (repository / ".git/info").mkdir(exist_ok=True)
        (repository / ".git/info/exclude").write_text("/target\n")
        commit_release(repository, before)
        git(repository, "checkout", "-qb", "change")
        commit_release(repository, after)
    subprocess.run(["cargo", "test", "--quiet"], cwd=repository, check=True, capture_output=True)
    return repository
