"""Prints how long the jobs of one run took, for the engine's simulation.

The output is a line of crates/mutate-engine/tests/scripted/durations.txt.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from benches.arguments import add_binary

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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary(parser)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="arguments for mutate")


def run(options: argparse.Namespace) -> None:
    env = os.environ | {"MUTATE_LOG": "trace"}
    command = [options.binary, *options.rest]
    traced = subprocess.run(
        command, cwd=options.checkout, env=env, capture_output=True, check=False
    )
    ended = jobs(traced.stderr.decode(errors="replace"))
    boots = [time for job, time in ended if "Woven, action: Start" in job]
    by_test: dict[str, list[float]] = {}
    for job, time in ended:
        if found := ONE_TEST.search(job):
            by_test.setdefault(found[2], []).append(time)
    times = [statistics.median(each) for each in by_test.values()]
    if len(boots) < 2 or len(times) < 2:
        sys.exit(f"The log shows {len(boots)} boots and {len(times)} tests. It needs two of each.")
    first, *later = boots
    tests = statistics.quantiles(times, n=QUANTILES + 1, method="inclusive")
    figures = [first, statistics.median(later), min(times), *(it - min(times) for it in tests)]
    print(options.checkout.resolve().name, *(round(it) for it in figures))
