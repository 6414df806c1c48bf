#!/usr/bin/env python3
"""Runs mutate in a checkout, and prints how long its jobs took, as a line of the engine's
durations.txt. Further arguments go to mutate.
"""

import argparse
import os
import re
import statistics
import subprocess
from pathlib import Path

JOB = re.compile(r"([\d.]+)s TRACE (starts|ends) (.*) (project=\d+ worker=\d+)")
ONE_TEST = re.compile(r"purpose: (Try|Control|Baseline).* tests: \[(\d+)\]")
QUANTILES = 20


def jobs(log: str) -> list[tuple[str, float]]:
    """Each job as the log words it, with its milliseconds."""
    begun, ended = {}, []
    for time, event, job, worker in JOB.findall(log):
        if event == "starts":
            begun[worker] = job, float(time)
        else:
            ended.append((begun[worker][0], 1000 * (float(time) - begun[worker][1])))
    return ended


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("checkout", type=Path)
    options, rest = parser.parse_known_args()
    env = os.environ | {"MUTATE_LOG": "trace"}
    command = [options.binary, *rest]
    run = subprocess.run(command, cwd=options.checkout, env=env, capture_output=True, check=False)
    ended = jobs(run.stderr.decode(errors="replace"))
    first, *later = (time for job, time in ended if "Woven, action: Start" in job)
    by_test: dict[str, list[float]] = {}
    for job, time in ended:
        if found := ONE_TEST.search(job):
            by_test.setdefault(found[2], []).append(time)
    times = [statistics.median(each) for each in by_test.values()]
    tests = statistics.quantiles(times, n=QUANTILES + 1, method="inclusive")
    figures = [first, statistics.median(later), min(times), *(it - min(times) for it in tests)]
    print(options.checkout.resolve().name, *(round(it) for it in figures))


if __name__ == "__main__":
    main()
