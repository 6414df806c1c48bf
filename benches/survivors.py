#!/usr/bin/env python3
"""Prints a seeded sample of each project's missed mutants, each in its function, to be labelled."""

import random
import re

from faults import MISSED, stage
from history import mutate
from replay import SETTINGS, parser, starts

OPENS_A_FUNCTION = re.compile(r"\s*(def |(pub\S* )?(const |async |unsafe )*fn )")
MOST_BEFORE, AFTER = 16, 5


def in_view(source: str, line: int) -> str:
    lines = source.splitlines()
    earliest = max(line - MOST_BEFORE, 0)
    openings = [at for at in range(earliest, line) if OPENS_A_FUNCTION.match(lines[at])]
    shown = range(max(openings, default=earliest), min(line + AFTER, len(lines)))
    return "\n".join((">" if at + 1 == line else " ") + lines[at] for at in shown if lines[at])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--each", type=int, default=15, help="survivors for a clone")
    arguments.add_argument("--judged", type=int, default=150, help="mutants for a clone")
    arguments.add_argument("--budget", default="120s", help="for one clone")
    options = arguments.parse_args()
    for copy, start in starts(options):
        stage(copy, start, tested=True)
        (copy / "mutate.toml").write_text(SETTINGS)
        count = len(mutate(options.binary, copy, "list", scope="--all")["mutants"])
        shard = f"--shard=1/{max(count // options.judged, 1)}"
        report = mutate(options.binary, copy, shard, f"--budget={options.budget}", scope="--all")
        missed = [m for m in report["mutants"] if m["status"] in MISSED]
        blocked = [it["code"] for it in report["blocked"]]
        print("==", start.repository, start.commit, len(missed), "missed", *blocked, flush=True)
        for m in random.Random(1).sample(missed, min(options.each, len(missed))):
            print("##", m["status"], m["operator"], m["message"].partition("]")[0] + "]")
            print(in_view(report["files"][m["path"]]["source"], m["line"]), flush=True)


if __name__ == "__main__":
    main()
