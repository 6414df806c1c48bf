"""Reads the list of bug fixes, and checks a fix out with or without its tests."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benches.git import check_out, check_out_change, git, write_tree

TEST_FILE = re.compile(r"(^|/)(tests?|spec)(/|\.rs$)|_(test|spec)\.rb$")
# From the attribute to the brace that is indented as far.
INLINE_TESTS = re.compile(
    r"^( *)#\[(cfg\(test\)\]\s*mod \w+ \{|test\]).*?^\1\}", re.MULTILINE | re.DOTALL
)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# Without them, the tests use the machine's gems.
BUNDLE = ["Gemfile", "Gemfile.lock"]
NO_DOCTESTS = '[rust]\ntest-args = ["--lib", "--tests"]\n'


class Fix(NamedTuple):
    language: str
    repository: str
    commit: str
    # Test files, or "doctests", that are red here with the fix too, and are left out of every run.
    red: list[str]
    held_out: bool

    @property
    def name(self) -> str:
        """That of its clone's folder."""
        return Path(self.repository).name


def read_fixes(listing: Path) -> list[Fix]:
    seen = Counter[str]()
    fixes = []
    for line in listing.read_text().splitlines():
        if line and not line.startswith("#"):
            language, repository, commit, *red = line.split()
            seen[language] += 1
            fixes.append(Fix(language, repository, commit, red, seen[language] % 3 == 0))
    return fixes


def stage(copy: Path, commit: str, red: list[str], *, tested: bool) -> None:
    """Checks out the commit on its parent, with the red tests and the bundle left out of both."""

    def tree() -> str:
        if "doctests" in red:
            (copy / "mutate.toml").write_text(NO_DOCTESTS)
        git(copy, "rm", "-qf", "--ignore-unmatch", *BUNDLE, *red)
        return write_tree(copy)

    check_out(copy, f"{commit}~1")
    before = tree()
    check_out(copy, commit)
    if not tested:
        undo_tests(copy, commit)
    check_out_change(copy, before, tree())


def changed(copy: Path, commit: str) -> list[str]:
    return git(copy, "diff", "--name-only", "--no-renames", f"{commit}~1", commit).splitlines()


def read_at(copy: Path, commit: str, path: str) -> bytes | None:
    command = ["git", "show", f"{commit}:{path}"]
    shown = subprocess.run(command, cwd=copy, capture_output=True, check=False)
    return None if shown.returncode else shown.stdout


def undo_tests(copy: Path, commit: str) -> None:
    """Takes back what the checked-out commit did to tests."""
    for path in changed(copy, commit):
        old, new = read_at(copy, f"{commit}~1", path), read_at(copy, commit, path)
        if TEST_FILE.search(path):
            kept = old
        elif path.endswith((".rs", ".rb")) and old is not None and new is not None:
            diff = git(copy, "diff", "--unified=0", f"{commit}~1", commit, "--", path)
            kept = undo_inline_tests(old, new, diff)
        else:
            continue
        (copy / path).unlink(missing_ok=True)
        if kept is not None:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(kept)


def undo_inline_tests(old: bytes, new: bytes, diff: str) -> bytes:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    text = new.decode(errors="replace")
    spans = [[text.count("\n", 0, at) for at in it.span()] for it in INLINE_TESTS.finditer(text)]
    for hunk in reversed(HUNK.findall(diff)):
        old_start, old_length, new_start, new_length = (int(number or 1) for number in hunk)
        start, source = new_start - bool(new_length), old_start - bool(old_length)
        if any(first <= start + new_length and start <= last for first, last in spans):
            after[start : start + new_length] = before[source : source + old_length]
    return b"".join(after)
