#!/usr/bin/env python3
"""Measures mutate on Ruby projects. Name the cases to run.

liquid, addressable, shop   the fast engine against the plain one: time, and every verdict
large                       a 20-line change in an app of 5,000 tests, against one run of its suite
sleepy                      a suite that mostly sleeps, at several numbers of jobs
hot                         a test that passes a changed line 12 million times
mutineer-liquid,            the time of a run against Mutineer, on Ruby 3.4
mutineer-addressable,       (these need --mutineer and --ruby34)
mutineer-shop               (and this needs the example's gems for that Ruby)
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import reports
import ruby_projects
from timing import Timed, timed

PROJECTS = ["liquid", "addressable", "shop"]
CASES = [*PROJECTS, "large", "sleepy", "hot", *(f"mutineer-{name}" for name in PROJECTS)]
SINCE = ["--since", "main"]


def show(label: str, run: Timed, mutants: int = 0) -> None:
    each = f", {mutants} mutants at {1000 * run.seconds / mutants:.0f} ms" if mutants else ""
    print(
        f"  {label}: {run.seconds:.1f} s, {run.cpu_seconds:.1f} CPU s, {run.own_mb:.0f} MB{each}",
        flush=True,
    )


def show_ratio(label: str, over: Timed, under: Timed, scale: float = 1) -> None:
    wall, cpu = over.seconds / under.seconds, over.cpu_seconds / under.cpu_seconds
    print(f"  {label}: {wall * scale:.2f} by the clock, {cpu * scale:.2f} by CPU", flush=True)


@dataclass(frozen=True)
class Bench:
    binary: Path
    work: Path
    jobs: int
    mutineer: Path | None
    ruby34: Path | None

    def mutate(
        self, label: str, project: Path, args: list[str], env: dict[str, str] | None = None
    ) -> tuple[Timed, dict[str, str]]:
        """Gives each mutant's outcome by id. Runs with one label share a sandbox."""
        cache = {"MUTATE_CACHE_DIR": str(self.work / f"cache-{label.split(',')[0]}")}
        command = [str(self.binary), *args, f"-j{self.jobs}", "--format", "json"]
        run = timed(command, project, cache | (env or {}))
        report: reports.Report = json.loads(run.output)
        if report["blocked"]:
            sys.exit(f"{project.name} is blocked: {report['blocked'][0]['message']}")
        outcomes = reports.outcomes(report)
        missed = list(outcomes.values()).count("missed")
        show(f"{label} ({missed} missed)", run, len(outcomes))
        return run, outcomes

    def engines(self, name: str) -> bool:
        if name == "shop":
            project, scope = ruby_projects.shop(self.work / name, {}), ["--all"]
        else:
            project, scope = ruby_projects.gem(name, self.work / name), SINCE
        first, ours = self.mutate("fast, first run", project, scope)
        again, _ = self.mutate("fast, repeat", project, scope)
        plain, theirs = self.mutate("plain", project, [*scope, "--engine", "plain"])
        show_ratio("plain over fast, first run", plain, first)
        show_ratio("plain over fast, repeat", plain, again)
        different = [mutant for mutant in theirs if ours.get(mutant) != theirs[mutant]]
        print(f"  verdicts that differ: {' '.join(different) or 'none'}")
        return not different

    def large(self) -> bool:
        project = ruby_projects.large_app(self.work / "large")
        rails, workers = ["bin/rails", "test"], {"PARALLEL_WORKERS": str(self.jobs)}
        # This fills Bootsnap's cache and makes the databases, as earlier runs would have.
        timed([*rails, "test/models/order_test.rb"], project, workers)
        suite = timed(rails, project, workers)
        show("the suite", suite)
        for label, well_tested in [
            ("with survivors, first run", False),
            *[("with survivors, repeat", False)] * 3,
            ("well tested, first run", True),
        ]:
            ruby_projects.change_large_app(project, well_tested)
            run, _ = self.mutate(label, project, SINCE)
            show_ratio("over the suite", run, suite)
        return suite.code == 0

    def sleepy(self) -> bool:
        project = ruby_projects.small(self.work / "sleepy", "sleep 0.2")
        env = {"MUTATE_CACHE_DIR": str(self.work / "cache")}
        command = [str(self.binary), "--all"]
        one, eight, usual = (timed(command + jobs, project, env) for jobs in (["-j1"], ["-j8"], []))
        show("-j8", eight)
        show_ratio("-j1 over -j8", one, eight)
        show_ratio("the default over -j8", usual, eight)
        return one.code == eight.code == usual.code

    def hot(self) -> bool:
        project = ruby_projects.small(self.work / "hot", "12_000_000.times { fee0(_1) }", methods=1)
        suite = timed(["ruby", "-Ilib", "test/fees_test.rb"], project)
        show_ratio("over the suite", self.mutate("fast", project, ["--all"])[0], suite)
        return suite.code == 0

    def peer(self, name: str) -> bool:
        if not (self.mutineer and self.ruby34):
            sys.exit("this case needs --mutineer and --ruby34")
        project = self.work / f"{name}-3.4"
        env = {"PATH": f"{self.ruby34}:{os.environ['PATH']}"}
        if name == "shop":
            env["RAILS_ENV"] = "test"
            ruby_projects.shop(project, env)
            # Mutineer uses the database and the Bootsnap cache that this leaves.
            timed(["bin/rails", "test"], project, env)
            scope, args = ["--all"], ["app", "--rails", "--daemon"]
        else:
            env |= ruby_projects.modernize(name, ruby_projects.gem(name, project))
            args = [ruby_projects.GEMS[name][1]]
            scope = ["--all", *args]
        ours, outcomes = self.mutate("fast, first run", project, scope, env)

        mutineer = ["ruby", str(self.mutineer / "bin/mutineer")]
        version = timed([*mutineer, "--version"], project, env).output.strip()
        tests = sorted([*project.glob("test/**/*_test.rb"), *project.glob("spec/**/*_spec.rb")])
        command = [*mutineer, "run", *args, "--jobs", str(self.jobs)]
        command += [word for test in tests for word in ("--test", str(test.relative_to(project)))]
        if name == "liquid":
            # Its mutated file cannot be loaded alone.
            command += ["--boot", "lib/liquid.rb"]
        # It does not put the tests' own folder on the load path.
        env["RUBYLIB"] = ":".join(filter(None, ["lib", "test", "spec", env.get("RUBYLIB")]))
        theirs = timed([*command, "--format", "json"], project, env)
        if "{" not in theirs.output:
            sys.exit(f"Mutineer gave no report:\n{theirs.errors[-2000:]}")
        summary = json.loads(theirs.output[theirs.output.rindex('{"schema_version"') :])["summary"]
        show(f"Mutineer {version} ({summary['killed']} killed)", theirs, summary["total"])
        show_ratio("theirs over ours", theirs, ours)
        show_ratio("theirs over ours, each mutant", theirs, ours, len(outcomes) / summary["total"])
        return bool(summary["killed"])

    def run(self, case: str) -> bool:
        print(case, flush=True)
        if case.startswith("mutineer-"):
            return self.peer(case.removeprefix("mutineer-"))
        own = {"large": self.large, "sleepy": self.sleepy, "hot": self.hot}
        return own[case]() if case in own else self.engines(case)


def main() -> int:
    def path(text: str) -> Path:
        return Path(text).resolve()

    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("cases", nargs="+", choices=CASES, metavar="CASE")
    built = Path(__file__).resolve().parent.parent / "target/release/mutate"
    parser.add_argument("--mutate", type=path, default=built, help="the binary to measure")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--mutineer", type=path, help="an existing copy of Mutineer's source")
    parser.add_argument("--ruby34", type=path, help="the bin folder of Ruby 3.4")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args.mutate, Path(work), args.jobs, args.mutineer, args.ruby34)
        held = [bench.run(case) for case in args.cases]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
