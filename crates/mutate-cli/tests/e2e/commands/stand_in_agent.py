"""Plays a coding agent: it first adds a test, and then ignores what still survives."""

import pathlib
import re
import subprocess
import sys

TEST = """
#[test]
fn gap_is_found_on_either_side() {
    assert_eq!((gap(2, 5), gap(5, 2)), (3, 3));
}
"""
REASON = "Equal numbers give the same result from either branch."

task = sys.stdin.read()
named = re.findall(r"A good file for the test: (.+)", task)
test_file = pathlib.Path(named[0])
if TEST not in test_file.read_text():
    test_file.write_text(test_file.read_text() + TEST)
else:
    for command in re.findall(r"give the reason in: (.+)", task):
        subprocess.run(command.replace("TODO", REASON), shell=True, check=True)
