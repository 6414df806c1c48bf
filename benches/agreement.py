#!/usr/bin/env python3
"""Holds the fast engine, at 1 and 8 jobs, against the plain one, on a real commit of each clone.

The commit is the newest that has from 4 to 20 mutants, and whose tests pass here.
"""

from faults import stage
from history import mutate
from replay import earlier, parser, starts
from reports import outcomes

MUTANTS = range(4, 21)
MOST_BLOCKED = 3


def main() -> None:
    options = parser(__doc__).parse_args()
    total = agreed = 0
    for copy, start in starts(options):
        blocked = 0
        for fix in earlier(copy, start, 80):
            stage(copy, fix, tested=True)
            listed = outcomes(mutate(options.binary, copy, "list"))
            if len(listed) not in MUTANTS:
                continue
            only = [f"--only={mutant}" for mutant in listed]
            first = mutate(options.binary, copy, "-j1", *only)
            if first["blocked"]:
                print(fix.repository, fix.commit, first["blocked"][0]["message"][:200], flush=True)
                blocked += 1
                if blocked < MOST_BLOCKED:
                    continue
                break
            others = [mutate(options.binary, copy, it, *only) for it in ("-j8", "--engine=plain")]
            each = [outcomes(report) for report in (first, *others)]
            different = {m: [run[m] for run in each] for m in listed}
            different = {m: seen for m, seen in different.items() if len(set(seen)) > 1}
            seconds = [round(report["stats"]["seconds"], 1) for report in (first, *others)]
            print(fix.repository, fix.commit, len(listed), seconds, different, flush=True)
            total, agreed = total + len(listed), agreed + len(listed) - len(different)
            break
    print(f"{agreed} of {total} agree")


if __name__ == "__main__":
    main()
