#!/usr/bin/env python3
"""Runs the gate on bug fixes whose tests still run the code, and assert nothing. None may pass.

It takes the fixes of faults.txt in the repositories named, which use libtest or Minitest.
"""

import argparse
import re
from pathlib import Path

from faults import NO_DOCTESTS, read_fixes, stage
from fixes import TEST_FILE
from history import check_out, clone, mutate
from releases import git

RUST = """
macro_rules! assert { ($a:expr $(, $($rest:tt)*)?) => {{ let _ = $a; }} }
macro_rules! assert_eq { ($a:expr, $b:expr $(, $($rest:tt)*)?) => {{ let _ = $a == $b; }} }
macro_rules! assert_ne { ($a:expr, $b:expr $(, $($rest:tt)*)?) => {{ let _ = $a == $b; }} }
"""
RUBY = """
Minitest::Assertions.prepend(Module.new do
  def assert(*) = true
  def assert_raises(*)
    yield
    RuntimeError.new
  rescue Exception => error
    error
  end
end)
"""


def strip(copy: Path) -> None:
    """Doctests assert too, and are left out."""
    for path in [*copy.glob("src/**/*.rs"), *copy.glob("tests/*.rs")]:
        start = (
            r"\A(#!.*\n|\n)*" if TEST_FILE.search(str(path.relative_to(copy))) else r"mod tests? \{"
        )
        path.write_text(re.sub(start, lambda found: found[0] + RUST, path.read_text()))
    for path in copy.glob("test/*helper.rb"):
        path.write_text(path.read_text() + RUBY)
    (copy / "mutate.toml").write_text(NO_DOCTESTS)


def strip_both_sides(copy: Path) -> None:
    """So that the change is still the fix alone, and loses no kill by this."""
    parents: list[str] = []
    for commit in git(copy, "rev-parse", "HEAD~1", "HEAD").split():
        check_out(copy, commit)
        strip(copy)
        git(copy, "add", "--all", "--", ".")
        tree = git(copy, "write-tree").strip()
        parents = ["-p", git(copy, "commit-tree", "-m", "stripped", *parents, tree).strip()]
    check_out(copy, parents[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(), help="mutate itself")
    parser.add_argument("work", type=lambda text: Path(text).resolve(), help="a scratch folder")
    parser.add_argument("repositories", type=Path, nargs="+")
    options = parser.parse_args()
    for fix in read_fixes(Path(__file__).with_name("faults.txt")):
        for repository in options.repositories:
            if repository.name == Path(fix.repository).name:
                copy = clone(repository, options.work)
                stage(copy, fix, tested=True)
                strip_both_sides(copy)
                report = mutate(options.binary, copy)
                print(fix.repository, fix.commit, report["status"], report["score"], flush=True)
                for mutant in report["mutants"] if report["status"] == "passed" else []:
                    print(" ", mutant["line"], mutant["original"], "->", mutant["replacement"])


if __name__ == "__main__":
    main()
