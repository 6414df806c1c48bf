"""Runs the gate on bug fixes whose tests still run the code, and assert nothing.

It takes the listed fixes of the repositories named, which must use libtest or Minitest.
"""

import argparse
import re
from pathlib import Path

from benches.arguments import add_binary_and_work, add_fixes
from benches.fixes import NO_DOCTESTS, TEST_FILE, read_fixes, stage
from benches.git import check_out, check_out_change, clone, git, write_tree
from benches.reports import mutate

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
    trees = []
    for commit in git(copy, "rev-parse", "HEAD~1", "HEAD").split():
        check_out(copy, commit)
        strip(copy)
        trees.append(write_tree(copy))
    check_out_change(copy, *trees)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary_and_work(parser)
    parser.add_argument("repositories", type=Path, nargs="+")
    add_fixes(parser)


def run(options: argparse.Namespace) -> None:
    for fix in read_fixes(options.fixes):
        for repository in options.repositories:
            if repository.name == fix.name:
                copy = clone(repository, options.work)
                stage(copy, fix.commit, fix.red, tested=True)
                strip_both_sides(copy)
                report = mutate(options.binary, copy)
                print(fix.repository, fix.commit, report["status"], report["score"], flush=True)
                for mutant in report["mutants"] if report["status"] == "passed" else []:
                    print(" ", mutant["line"], mutant["original"], "->", mutant["replacement"])
