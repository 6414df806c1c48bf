"""Takes a commit that fixes a fault apart, into the fix and its tests."""

import re
import subprocess
from pathlib import Path

from history import check_out
from releases import git

TEST_FILE = re.compile(r"(^|/)(tests?|spec)(/|\.rs$)|_(test|spec)\.rb$")
# From the attribute to the brace that is indented as far.
INLINE_TESTS = re.compile(
    r"^( *)#\[(cfg\(test\)\]\s*mod \w+ \{|test\]).*?^\1\}", re.MULTILINE | re.DOTALL
)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def changed(copy: Path, commit: str) -> list[str]:
    return git(copy, "diff", "--name-only", "--no-renames", f"{commit}~1", commit).splitlines()


def read_at(copy: Path, commit: str, path: str) -> bytes | None:
    command = ["git", "show", f"{commit}:{path}"]
    shown = subprocess.run(command, cwd=copy, capture_output=True, check=False)
    return None if shown.returncode else shown.stdout


def undo(copy: Path, commit: str, *, tests: bool) -> bool:
    """Checks the commit out without its tests, or else without its fix. Says if it had any."""
    check_out(copy, commit)
    undone = False
    for path in changed(copy, commit):
        old, new = read_at(copy, f"{commit}~1", path), read_at(copy, commit, path)
        if TEST_FILE.search(path):
            kept = old if tests else new
        elif path.endswith((".rs", ".rb")) and old is not None and new is not None:
            diff = git(copy, "diff", "--unified=0", f"{commit}~1", commit, "--", path)
            kept = undo_hunks(old, new, diff, tests=tests)
        else:
            continue
        undone |= kept != new
        (copy / path).unlink(missing_ok=True)
        if kept is not None:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(kept)
    return undone


def undo_hunks(old: bytes, new: bytes, diff: str, *, tests: bool) -> bytes:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    text = new.decode(errors="replace")
    spans = [[text.count("\n", 0, at) for at in it.span()] for it in INLINE_TESTS.finditer(text)]
    for hunk in reversed(HUNK.findall(diff)):
        old_start, old_length, new_start, new_length = (int(number or 1) for number in hunk)
        start, source = new_start - bool(new_length), old_start - bool(old_length)
        if any(first <= start + new_length and start <= last for first, last in spans) == tests:
            after[start : start + new_length] = before[source : source + old_length]
    return b"".join(after)
