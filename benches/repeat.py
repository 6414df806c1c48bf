#!/usr/bin/env python3
"""Times a first run and three repeats on a checkout's last commit, against one run of its tests."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from timing import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("tests", nargs=argparse.REMAINDER, help="the project's test command")
    options = parser.parse_args()
    suite = timed(options.tests, options.checkout)
    print(f"the tests: {suite.seconds:.1f} s, exit code {suite.code}", flush=True)
    command, ratios = [str(options.binary), "--since=HEAD~1", "--format=json"], []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(4):
            run = timed(command, options.checkout, {"MUTATE_CACHE_DIR": cache})
            report = json.loads(run.output)
            codes = [it["code"] for it in report["blocked"] + report["notices"]]
            print(
                f"{run.seconds:.1f} s", len(report["mutants"]), report["score"], *codes, flush=True
            )
            ratios.append(run.seconds / suite.seconds)
    print(f"over the tests: first {ratios[0]:.2f}, repeat {statistics.median(ratios[1:]):.2f}")


if __name__ == "__main__":
    main()
