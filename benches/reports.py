"""Reads mutate's JSON reports."""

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


def outcomes(report: Report) -> dict[str, str]:
    return {m["id"]: SCORED.get(m["status"], m["status"]) for m in report["mutants"]}


def missed(report: Report) -> list[Mutant]:
    return [mutant for mutant in report["mutants"] if SCORED.get(mutant["status"]) == "missed"]


def detected(report: Report) -> list[Mutant]:
    return [mutant for mutant in report["mutants"] if SCORED.get(mutant["status"]) == "detected"]
