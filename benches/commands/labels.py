"""Prepares the scoreboard's survivors for labelling, and counts the labels.

A survivor here is any missed mutant, whether it survived or no test reached it.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benches.arguments import add_clones
from benches.git import git
from benches.reports import Mutant, Report, detected, missed

REPORT_NAME = re.compile(r"(?P<project>.+)-(?P<commit>[0-9a-f]{7,40})\.json")
FUNCTION_START = re.compile(
    r'\s*((pub(\(.*?\))?|default|const|async|unsafe|extern( "\w+")?|private\w*|protected) )*'
    r"(fn|def) "
)
FUNCTION_END = re.compile(r"\s*(\}|end\b)")
MOST_DIFF_LINES = 400
MOST_FUNCTION_LINES = 150
LINES_AROUND = 25
THRESHOLD = 90
KINDS_SHOWN = 5

# A line of labels.jsonl.
LabelledCommit = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    sheets = actions.add_parser("sheets", help="write a Markdown sheet for each saved report")
    sheets.add_argument("work", type=Path, help="the scoreboard's scratch folder")
    add_clones(sheets)
    sheets.add_argument("out", type=Path, help="the folder for the sheets")
    tally = actions.add_parser("tally", help="count the labels")
    tally.add_argument("file", type=Path, help="such as benches/data/labels.jsonl")


def run(options: argparse.Namespace) -> None:
    if options.action == "sheets":
        write_sheets(options.work, options.clones, options.out)
    else:
        print_tally(options.file)


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def enclosing_function(lines: list[str], at: int) -> range | None:
    """Found by indentation, as formatted code has it. Lines are counted from 0."""
    starts = (it for it in range(at, -1, -1) if FUNCTION_START.match(lines[it]))
    for start in starts:
        for end in range(start + 1, len(lines)):
            if indentation(lines[end]) > indentation(lines[start]):
                continue
            if FUNCTION_END.match(lines[end]) and end >= at:
                return range(start, end + 1)
            if FUNCTION_END.match(lines[end]) or FUNCTION_START.match(lines[end]):
                break
    return None


def lines_to_show(lines: list[str], mutant: Mutant) -> range:
    at = min(mutant["line"], len(lines)) - 1
    function = enclosing_function(lines, at) if mutant["function"] else None
    if function and len(function) <= MOST_FUNCTION_LINES:
        return function
    return range(max(at - LINES_AROUND // 2, 0), min(at + LINES_AROUND // 2 + 1, len(lines)))


def fenced(lines: list[str], language: str = "") -> str:
    """The fence is longer than those in doc comments."""
    return "\n".join([f"`````{language}", *lines, "`````"])


def describe_survivor(mutant: Mutant) -> str:
    place = f"line {mutant['line']}, column {mutant['column']}"
    edit = [f"- {line}" for line in mutant["original"].splitlines()]
    edit += [f"+ {line}" for line in mutant["replacement"].splitlines()]
    heading = f"### {mutant['id']}: {mutant['status']}, {mutant['operator']}, {place}"
    return f"{heading}\n\n{fenced(edit, 'diff')}"


def describe_survivors(report: Report) -> list[str]:
    """Each stretch of source is shown once, with its survivors under it."""
    sources = {path: file["source"].split("\n") for path, file in report["files"].items()}
    groups = defaultdict[tuple[str, range], list[Mutant]](list)
    for mutant in missed(report):
        groups[mutant["path"], lines_to_show(sources[mutant["path"]], mutant)].append(mutant)
    parts = []
    for (path, shown), mutants in groups.items():
        numbered = [f"{at + 1:5} {sources[path][at]}".rstrip() for at in shown]
        parts += [f"## {path}", fenced(numbered), *map(describe_survivor, mutants)]
    return parts


def describe_change(repository: Path, commit: str, report: Report) -> str:
    """Files with survivors come first, so that the bound cuts the others."""
    paths = sorted({mutant["path"] for mutant in missed(report)})
    diff = ["diff", "--no-ext-diff", "--no-color", f"{commit}~1", commit, "--"]
    lines = git(repository, *diff, *paths).splitlines() if paths else []
    lines += git(repository, *diff, ".", *(f":!{path}" for path in paths)).splitlines()
    if len(lines) > MOST_DIFF_LINES:
        lines[MOST_DIFF_LINES:] = [f"[{len(lines) - MOST_DIFF_LINES} more lines are left out]"]
    return fenced(lines, "diff")


def sheet(repository: Path, commit: str, report: Report) -> str:
    subject = git(repository, "log", "-1", "--format=%s", commit).strip()
    counts = f"Detected: {len(detected(report))}. Missed: {len(missed(report))}."
    parts = [
        f"# {repository.name} {commit}: {subject}",
        f"Status: {report['status']}. {counts}",
        describe_change(repository, commit, report),
        *describe_survivors(report),
    ]
    return "\n\n".join(parts) + "\n"


def write_sheets(work: Path, clones: Path, out: Path) -> None:
    names = [name for path in sorted(work.iterdir()) if (name := REPORT_NAME.fullmatch(path.name))]
    if not names:
        sys.exit(f"{work} holds no report named PROJECT-COMMIT.json. Run the scoreboard first.")
    out.mkdir(parents=True, exist_ok=True)
    for name in names:
        report: Report = json.loads((work / name[0]).read_text())
        if "status" not in report:
            print(f"{name[0]}: no sheet, since the run was stopped at its limit")
            continue
        path = (out / name[0]).with_suffix(".md")
        path.write_text(sheet(clones / name["project"], name["commit"], report))
        print(f"{path}: {len(missed(report))} missed")


def passes(detected_count: int, missed_count: int) -> bool:
    return 100 * detected_count >= THRESHOLD * (detected_count + missed_count)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"


def describe_labels(commits: list[LabelledCommit]) -> list[str]:
    survivors = [survivor for commit in commits for survivor in commit["survivors"]]
    rest = Counter(survivor["kind"] for survivor in survivors if not survivor["worth"])
    kinds = ", ".join(f"{kind} ({count})" for kind, count in rest.most_common(KINDS_SHOWN))
    failing = [it for it in commits if not passes(it["detected"], len(it["survivors"]))]
    needlessly = sum(
        passes(commit["detected"], sum(survivor["worth"] for survivor in commit["survivors"]))
        for commit in failing
    )
    return [
        f"{len(survivors)} survivors in {len(commits)} commits",
        f"worth a test: {share(len(survivors) - rest.total(), len(survivors))}",
        f"most common among the rest: {kinds or 'none'}",
        f"commits that fail at {THRESHOLD}%: {share(len(failing), len(commits))}",
        f"commits that fail, and would pass without the rest: {share(needlessly, len(commits))}",
    ]


def print_tally(file: Path) -> None:
    commits = [json.loads(line) for line in file.read_text().splitlines() if line.strip()]
    if not commits:
        sys.exit(f"{file} holds no labels.")
    for round_name in sorted({commit["round"] for commit in commits}):
        in_round = [commit for commit in commits if commit["round"] == round_name]
        for language in [*sorted({commit["language"] for commit in in_round}), "all"]:
            chosen = [commit for commit in in_round if language in (commit["language"], "all")]
            print(f"{round_name}, {language}:", "\n  ".join(describe_labels(chosen)))
