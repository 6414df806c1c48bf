#!/usr/bin/env python3
"""Sends a coding agent back to work until its change passes the mutation gate.

    orchestrate.py --agent 'claude -p' --since main

The agent gets its task on standard input. Other arguments go to `mutate`.
Exit codes are those of `mutate`: 0 passed, 1 still failing, 2 a person is needed.
"""

import argparse
import json
import shlex
import subprocess
import sys
from typing import Any

Report = dict[str, Any]

SURVIVOR = """\
{message}
{why}
{patch}
A good file for the test: {test_file}
Check your test with: {recheck_command}
Only if no test could ever notice, give the reason in: {ignore_command}
"""


def judge(arguments: list[str]) -> Report:
    command = ["mutate", "--format", "json", *arguments]
    # A failed or blocked run exits non-zero, and still prints its report.
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    report: Report = json.loads(run.stdout)
    return report


def task(report: Report) -> str:
    if report["status"] == "blocked":
        return "\n".join(blocker["message"] for blocker in report["blocked"])
    missed = [mutant for mutant in report["mutants"] if mutant["advice"]]
    return "\n".join(SURVIVOR.format(**mutant, **mutant["advice"]) for mutant in missed)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("--agent", required=True, type=shlex.split)
    parser.add_argument("--rounds", type=int, default=5)
    options, arguments = parser.parse_known_args()

    for rounds_left in range(options.rounds, -1, -1):
        report = judge(arguments)
        print(f"{report['status']}: score {report['score']}", flush=True)
        actions = {blocker["action"] for blocker in report["blocked"]}
        if report["status"] == "passed":
            for entry in report["new_ignores"]:
                print(f"for review, ignored {entry['id']}: {entry['reason']}")
            return 0
        if not rounds_left or report["status"] == "partial" or actions - {"fix_code", "retry"}:
            break
        if actions != {"retry"}:
            subprocess.run(options.agent, input=task(report), encoding="utf-8", check=True)

    print(task(report), file=sys.stderr)
    return 1 if report["status"] == "failed" else 2


if __name__ == "__main__":
    sys.exit(main())
