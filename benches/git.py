"""Reads repositories, and makes and moves through scratch ones."""

import subprocess
from pathlib import Path

IDENTITY = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]


def git(repository: Path, *args: str) -> str:
    command = ["git", "-C", str(repository), *IDENTITY, *args]
    return subprocess.check_output(command, text=True, errors="replace")
