#!/usr/bin/env python3
"""Runs mutate, with no config, on the changes between releases of crates of many kinds.

Wherever `cargo test` is green it must give a score. A seeded sample of each crate's verdicts is
then judged again with `--engine plain`. Exits with 1 on a blocked run or a disagreement.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from pathlib import Path

from releases import between
from reports import Report, outcomes

# Each crate's old release, its new one, and what it is here for.
CRATES = {
    "arrayvec": ("0.7.4", "0.7.6", "no_std, const fn"),
    "async-channel": ("2.1.1", "2.3.1", "async"),
    "autocfg": ("1.1.0", "1.3.0", "edition 2015, tests that run rustc"),
    "cassette": ("0.2.3", "0.3.0", "async, no_std"),
    "dunce": ("1.0.3", "1.0.5", "code built only for tests"),
    "either": ("1.9.0", "1.10.0", "macro bodies, features that are off"),
    "expect-test": ("1.4.1", "1.5.0", "inline snapshots"),
    "fs-err": ("2.9.0", "2.11.0", "code for other platforms"),
    "fastrand": ("2.0.0", "2.1.0", "macro bodies, features"),
    "heck": ("0.4.1", "0.5.0", "no_std, tests made by macros"),
    "hexyl": ("0.14.0", "0.15.0", "command-line tool, assert_cmd"),
    "httpdate": ("1.0.2", "1.0.3", "parser"),
    "indenter": ("0.3.2", "0.3.3", "features that are off"),
    "itoa": ("1.0.10", "1.0.15", "no_std, macros"),
    "lazycell": ("1.2.1", "1.3.0", "features that are off"),
    "lexopt": ("0.2.1", "0.3.0", "examples"),
    "maplit": ("0.1.6", "1.0.2", "macro bodies"),
    "nb": ("0.1.1", "1.1.0", "macro bodies, features"),
    "pathdiff": ("0.1.0", "0.2.3", "features that are off"),
    "pkg-config": ("0.3.27", "0.3.30", "tests that set the environment"),
    "rustc-hash": ("1.1.0", "2.1.0", "constants"),
    "scopeguard": ("1.0.0", "1.2.0", "macro bodies, features"),
    "seq-macro": ("0.2.2", "0.3.5", "proc-macro"),
    "shell-words": ("0.1.0", "1.1.0", "edition 2015, parser"),
    "slab": ("0.4.7", "0.4.9", "build script that sets cfg"),
    "smallvec": ("1.11.2", "1.13.2", "no_std, unsafe"),
    "strfmt": ("0.2.2", "0.2.4", "macro bodies"),
    "target-lexicon": ("0.12.15", "0.12.16", "build script that includes the library"),
    "termcolor": ("1.2.0", "1.4.1", "code for other platforms"),
    "version_check": ("0.9.1", "0.9.5", "edition 2015"),
    "walkdir": ("2.3.3", "2.5.0", "file system"),
    "xmlparser": ("0.13.3", "0.13.6", "no_std, tests made by macros"),
}


def mutate(options: argparse.Namespace, repository: Path, *args: str) -> Report:
    command = [str(options.binary), "--since", "main", "--format", "json", *args]
    env = os.environ | {"MUTATE_CACHE_DIR": str(options.work / "cache")}
    run = subprocess.run(command, cwd=repository, env=env, capture_output=True, check=False)
    report: Report = json.loads(run.stdout)
    return report


def survey(options: argparse.Namespace, repository: Path) -> bool:
    """Prints one line about the repository, and says whether all was well."""
    fast = mutate(options, repository)
    (options.work / f"{repository.name}.json").write_text(json.dumps(fast))
    # The rest were built one by one already, or not at all.
    switched = [
        m["id"]
        for m in fast["mutants"]
        if m["evidence"]["engine"] != "plain" and m["status"] != "not_built"
    ]
    sample = random.Random(0).sample(sorted(switched), min(options.sample, len(switched)))
    plain: Report = {"blocked": [], "mutants": []}
    if sample and not fast["blocked"]:
        plain = mutate(options, repository, "--engine=plain", *(f"--only={id}" for id in sample))
    if blocked := fast["blocked"] + plain["blocked"]:
        print(f"{repository.name}: blocked: {blocked[0]['message']}", flush=True)
        return False
    differing = sorted(id for id, _ in outcomes(plain).items() - outcomes(fast).items())
    print(
        f"{repository.name}: score {fast['score']}, {len(fast['mutants'])} mutants,",
        f"{len(sample) - len(differing)} of {len(sample)} agree",
        *differing,
        flush=True,
    )
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="a scratch folder")
    parser.add_argument(
        "names",
        nargs="*",
        default=list(CRATES),
        help="some of the crates, or repositories of your own in the scratch folder",
    )
    parser.add_argument("--sample", type=int, default=6, help="mutants to compare in each")
    options = parser.parse_args()
    well = True
    for name in options.names:
        repository = options.work / name
        try:
            if name in CRATES:
                between(name, *CRATES[name][:2], repository)
        except subprocess.CalledProcessError:
            print(f"{name}: it cannot be downloaded, or `cargo test` is not green here", flush=True)
        else:
            well &= survey(options, repository)
    return 0 if well else 1


if __name__ == "__main__":
    sys.exit(main())
