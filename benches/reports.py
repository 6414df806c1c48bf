"""Runs mutate, and reads its JSON reports."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Report = dict[str, Any]
Mutant = dict[str, Any]

# What each status in the score means to it, which is what two runs must agree on.
SCORED = {
    "killed": "detected",
    "timeout": "detected",
    "survived": "missed",
    "uncovered": "missed",
}


def mutate(
    binary: Path, copy: Path, *args: str, scope: str = "--since=HEAD~1", cache: str = "cache"
) -> Report:
    """By default, on the change that the checked-out commit made. The cache is beside the copy."""
    command = [str(binary), *args, scope, "--format=json"]
    env = os.environ | {"MUTATE_CACHE_DIR": str(copy.parent / cache)}
    run = subprocess.run(command, cwd=copy, env=env, capture_output=True, check=False)
    report: Report = json.loads(run.stdout)
    return report


def outcomes(report: Report) -> dict[str, str]:
    return {m["id"]: SCORED.get(m["status"], m["status"]) for m in report["mutants"]}


def missed(report: Report) -> list[Mutant]:
    return [mutant for mutant in report["mutants"] if SCORED.get(mutant["status"]) == "missed"]


def detected(report: Report) -> list[Mutant]:
    return [mutant for mutant in report["mutants"] if SCORED.get(mutant["status"]) == "detected"]
